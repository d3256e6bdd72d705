use egui::{Event, Key, Modifiers, PointerButton, pos2};
use vgeo_scene::SceneFile;

use super::rig::{self, Rig};
use crate::action::Action;
use crate::command::Command;
use crate::files::Orphan;
use crate::panels::Pane;

#[test]
fn a_bad_file_gives_a_message_that_names_it_and_the_model_stays() {
    let mut rig = Rig::open(&["row.toml"]);
    let mut altered = rig::BALL.clone();
    *altered.last_mut().unwrap() ^= 1;
    let files: [(&str, &[u8], &str); 6] = [
        ("empty.vgeo", b"", "empty"),
        ("short.vgeo", &rig::BALL[..1000], "1000"),
        ("altered.vgeo", &altered, "hash"),
        ("foreign.vgeo", b"VGEO\x03\0\0\0 of another engine", "another"),
        ("typo.toml", b"version = 1\n[[object]]\nsorce = 'x'", "line"),
        ("notes.txt", b"hello", "not a container"),
    ];
    files.iter().for_each(|(name, bytes, _)| std::fs::write(rig.path(name), bytes).unwrap());
    for (name, _, cause) in files.into_iter().chain([("absent.vgeo", &b""[..], "")]) {
        for command in [Command::Open, Command::Add] {
            rig.run(command(vec![rig.path(name).display().to_string()]));
            rig.settle();
            let said = rig.state().banner.clone().unwrap();
            assert!(said.contains(name) && said.contains(cause) && rig.shows(&said), "{said}");
            assert!(rig.counters().instances_drawn == 3 && !rig.state().is_unsaved());
            rig.click("Dismiss");
        }
    }
}

#[test]
fn unsaved_work_is_recovered_after_a_crash() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("Hide left");
    let edited = rig.state().document().clone();
    rig.until(|rig| rig.recovery_files() == 1);
    assert!(Orphan::find(&rig.path("state")).is_none(), "a running editor's file is not offered");
    let mut rig = rig.restart(&[]);
    rig.click("Recover");
    rig.settle();
    assert!(*rig.state().document() == edited && rig.state().title() == "row.toml* - vgeo");
    rig.press(Modifiers::COMMAND, Key::S);
    rig.until(|rig| !rig.state().is_unsaved() && rig.recovery_files() == 0);
    assert!(SceneFile::load(&rig.path("row.toml")).unwrap().objects[1].hidden);
}

#[test]
fn a_recovery_file_can_be_discarded() {
    let folder = tempfile::tempdir().unwrap();
    rig::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/version-1").as_ref(), folder.path());
    let mut rig = Rig::start(folder, &[], |_| {});
    rig.click("Discard");
    rig.until(|rig| rig.recovery_files() == 0);
}

#[test]
fn a_view_that_the_device_has_no_room_for_says_so_and_comes_back() {
    let mut rig = Rig::start(rig::folder(), &["row.toml"], |launch| launch.gpu.memory_limit_bytes = Some(400 << 20));
    rig.harness.set_size([9000.0, 9000.0].into());
    rig.until(|rig| rig.shows("cannot be drawn"));
    rig.harness.set_size([1280.0, 720.0].into());
    rig.until(|rig| !rig.shows("cannot be drawn") && rig.counters().instances_drawn == 3);
}

#[test]
fn a_window_of_no_size_or_at_another_scale_comes_back_with_its_picture() {
    let mut rig = Rig::open(&["row.toml"]);
    let first = rig.image().clone();
    rig.harness.set_size([0.0, 0.0].into());
    rig.steps();
    let show_at = |rig: &mut Rig, scale| {
        let input = rig.harness.set_size([1280.0, 720.0].into()).input_mut();
        input.viewports.get_mut(&egui::ViewportId::ROOT).unwrap().native_pixels_per_point = Some(scale);
    };
    show_at(&mut rig, 2.0);
    rig.until(|rig| rig.image().width().abs_diff(2 * first.width()) <= 8);
    show_at(&mut rig, 1.0);
    rig.until(|rig| *rig.image() == first);
}

#[test]
fn no_run_of_actions_clicks_and_sizes_breaks_it_or_its_history() {
    let mut rig = Rig::open(&["row.toml"]);
    let start = rig.state().document().clone();
    let left_out = [
        Action::Restart,
        Action::New,
        Action::OpenDemo,
        Action::Quit,
        Action::Save,
        Action::SaveAs,
        Action::Open,
        Action::Add,
    ];
    let actions: Vec<Action> =
        Action::MENUS.iter().flat_map(|menu| menu.1).copied().filter(|it| !left_out.contains(it)).collect();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..400 {
        let size = rig.harness.ctx.content_rect().size();
        // Below the menus, which can open and save files.
        let mut anywhere = || pos2(random.f32() * size.x, 30.0 + random.f32() * size.y);
        let (from, to) = (anywhere(), anywhere());
        match random.u8(..12) {
            0..4 => rig.run(Command::Act(*random.choice(&actions).unwrap())),
            4..6 => rig.click_at(from),
            6..8 => rig.drag(
                [PointerButton::Primary, PointerButton::Secondary, PointerButton::Middle][random.usize(..3)],
                from,
                to,
            ),
            8 => rig.reveal(random.choice(Pane::ALL).unwrap()),
            9 => rig.send(Event::Text(["-1e308", "0", "nan", "é"][random.usize(..4)].into())),
            10 => rig.key(Key::Enter),
            _ => {
                _ = rig.harness.set_size(
                    [[1.0, 1.0], [200.0, 120.0], [700.0, 450.0], [1280.0, 720.0], [1280.0, 720.0]][random.usize(..5)]
                        .into(),
                )
            }
        }
        rig.run(Command::Dialog(None));
        rig.editor().state.tasks.iter().for_each(|task| task.cancel());
    }
    rig.state().document().to_file().save(&rig.path("after.toml")).unwrap();
    while rig.state().history.undo_label().is_some() {
        rig.editor().run(Command::Act(Action::Undo));
    }
    assert!(*rig.state().document() == start && rig.state().stopped.is_none());
}
