//! Input that reaches the editor all in one frame must do what it does when it comes slowly.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};

use super::rig::Rig;

fn button(pos: Pos2, button: PointerButton, pressed: bool) -> Vec<Event> {
    vec![Event::PointerMoved(pos), Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }]
}

fn click(pos: Pos2) -> Vec<Event> {
    [true, false].map(|pressed| button(pos, PointerButton::Primary, pressed)).concat()
}

fn click_on(rig: &Rig, label: &str) -> Vec<Event> {
    click(rig.node(label).rect().center())
}

fn key(key: Key) -> Vec<Event> {
    let event = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers: Modifiers::NONE };
    let text = (key.name().len() == 1).then(|| Event::Text(key.name().to_lowercase()));
    [event(true)].into_iter().chain(text).chain([event(false)]).collect()
}

fn holding(modifiers: Modifiers) -> Vec<Event> {
    vec![Event::ModifiersChanged(modifiers)]
}

/// From "middle" selected, the input has one outcome slowly and at once, and it is not where it began.
#[track_caller]
fn acts_alike(input: impl Fn(&mut Rig) -> Vec<Vec<Event>>) {
    let outcome = |rig: &Rig| {
        let (document, viewing) = (rig.state().document(), &rig.state().viewing);
        let selected: Vec<_> = document.objects.iter().map(|(key, _)| viewing.selection.contains(&key)).collect();
        let objects: Vec<_> = document.objects.iter().map(|(_, it)| (&it.name, it.hidden, it.position)).collect();
        format!("{objects:?} {selected:?} {:.2?} {:?}", viewing.camera(), viewing.tool)
    };
    let [slowly, at_once] = [false, true].map(|at_once| {
        let mut rig = Rig::open(&["row.toml"]);
        rig.click("middle");
        let events = input(&mut rig).concat();
        let before = outcome(&rig);
        match at_once {
            true => rig.harness.input_mut().events.extend(events),
            false => events.into_iter().for_each(|event| rig.send(event)),
        }
        rig.harness.run_steps(15);
        assert_ne!(outcome(&rig), before, "at once: {at_once}");
        outcome(&rig)
    });
    assert_eq!(at_once, slowly);
}

#[test]
fn a_key_acts_on_what_was_selected_before_a_later_click() {
    acts_alike(|rig| vec![key(Key::Delete), click_on(rig, "right")]);
    // Enter ends a frame's keys, so H is still waiting when the click's turn comes.
    acts_alike(|rig| vec![key(Key::Enter), key(Key::Enter), key(Key::H), click_on(rig, "right")]);
}

#[test]
fn letters_after_a_click_on_a_field_are_text_and_not_shortcuts() {
    acts_alike(|rig| vec![click_on(rig, "Name"), key(Key::H), key(Key::U), key(Key::Enter)]);
    acts_alike(|rig| vec![click_on(rig, "Position X"), key(Key::Num7), key(Key::Enter)]);
}

#[test]
fn a_click_keeps_its_modifiers_and_its_place() {
    acts_alike(|rig| vec![holding(Modifiers::COMMAND), click_on(rig, "right"), holding(Modifiers::NONE)]);
    acts_alike(|rig| vec![click_on(rig, "right"), vec![Event::PointerGone]]);
}

#[test]
fn a_click_on_a_menu_that_has_just_opened_does_not_fall_through() {
    acts_alike(|rig| {
        rig.click("Edit");
        let item = rig.node("Duplicate Ctrl+D").rect().center();
        rig.key(Key::Escape);
        vec![click_on(rig, "Edit"), click(item)]
    });
}

#[test]
fn a_drag_keeps_its_gesture_and_ends_at_its_release() {
    for modifiers in [Modifiers::NONE, Modifiers::SHIFT] {
        acts_alike(|rig| {
            let from = rig.view().center() + vec2(-100.0, 150.0);
            let (to, after) = (from + vec2(80.0, 0.0), from + vec2(200.0, -60.0));
            vec![
                holding(modifiers),
                button(from, PointerButton::Primary, true),
                holding(Modifiers::NONE),
                button(to, PointerButton::Primary, false),
                vec![Event::PointerMoved(after)],
            ]
        });
    }
}

#[test]
fn a_double_click_takes_one_frame_though_the_hand_shakes_and_the_modifiers_are_repeated() {
    let mut rig = Rig::open(&["row.toml"]);
    let at = rig.node("left").rect().center();
    let steps = [(0.0, true), (1.0, false), (2.0, true), (1.0, false)];
    let events = steps.map(|(shake, pressed)| button(at + vec2(shake, 0.0), PointerButton::Primary, pressed));
    rig.harness.input_mut().events.extend(events.join(&Event::ModifiersChanged(Modifiers::NONE)));
    rig.harness.step();
    assert!((rig.state().viewing.camera().target.x + 3.0).abs() < 1e-3);
}

#[test]
fn a_press_and_release_in_one_frame_moves_a_slider() {
    let mut rig = Rig::open(&["row.toml"]);
    let events = click(rig.node("lod.threshold slider").rect().lerp_inside([0.8, 0.5]));
    rig.harness.input_mut().events.extend(events);
    rig.steps();
    assert!(rig.state().document().settings.lod_threshold > 8.0);
}

#[test]
fn a_turn_of_the_wheel_acts_whole_and_where_it_was_made_though_the_pointer_has_left() {
    let mut rig = Rig::open(&["row.toml"]);
    let (unit, modifiers) = (egui::MouseWheelUnit::Point, Modifiers::NONE);
    let wheel = |delta, phase| Event::MouseWheel { unit, delta: vec2(0.0, delta), phase, modifiers };
    let (over, away) =
        (Event::PointerMoved(rig.view().center()), Event::PointerMoved(rig.node("left").rect().center()));
    let events = [over, wheel(280.0, egui::TouchPhase::Move), wheel(0.0, egui::TouchPhase::End), away];
    rig.harness.input_mut().events.extend(events);
    rig.harness.run_steps(15);
    let eye = rig.state().viewing.camera().eye;
    assert!((eye.z - 1.0 - 7.0 / std::f64::consts::E).abs() < 0.03, "{eye}");
}
