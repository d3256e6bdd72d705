use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use glam::DVec3;

use super::rig::Rig;
use crate::panels::Pane;

/// How far a point lies from the ray through a place in the view, by the scene crate's own camera.
fn miss(rig: &Rig, at: Pos2, point: DVec3) -> f64 {
    let pixel = at - rig.view().min;
    let (origin, direction) = rig.state().viewing.camera().ray(rig.state().size(), [pixel.x.into(), pixel.y.into()]);
    (point - origin).reject_from(direction).length()
}

#[test]
fn the_point_under_the_pointer_stays_there_through_orbit_pan_and_zoom() {
    for orthographic in [false, true] {
        let mut rig = Rig::open(&["row.toml"]);
        let point = DVec3::new(3.0, 0.0, 1.0);
        let at = rig.place_of([3.0, 0.0, if orthographic { 0.0 } else { 1.0 }]);
        if orthographic {
            rig.key(Key::Num5);
            rig.settle();
        }
        rig.drag(PointerButton::Primary, at, at + vec2(-60.0, 40.0));
        let orbited = rig.state().viewing.camera();
        assert!(orbited.basis().z_axis.x > 0.3 && orbited.basis().z_axis.y > 0.2 && miss(&rig, at, point) < 0.03);
        rig.settle();
        let to = at + vec2(-200.0, 50.0);
        rig.drag(PointerButton::Middle, at, to);
        assert!(miss(&rig, to, point) < 0.05);
        rig.settle();
        let covered = |rig: &Rig| rig.picture().depth.iter().filter(|depth| **depth > 0.0).count();
        let (before, unit, phase) = (covered(&rig), egui::MouseWheelUnit::Line, egui::TouchPhase::Move);
        rig.send(Event::MouseWheel { unit, delta: vec2(0.0, 8.0), phase, modifiers: Modifiers::NONE });
        (0..5).for_each(|_| rig.steps());
        rig.settle();
        assert!(miss(&rig, to, point) < 0.07 && covered(&rig) > before * 2);
    }
}

#[test]
fn flying_needs_the_right_button_and_takes_the_letters_from_the_tools() {
    let mut rig = Rig::open(&["row.toml"]);
    let tool = rig.state().viewing.tool;
    rig.button(rig.view().center(), PointerButton::Secondary, true);
    rig.harness.key_down(Key::W);
    rig.steps();
    rig.harness.key_up(Key::W);
    rig.button(rig.view().center(), PointerButton::Secondary, false);
    let eye = rig.state().viewing.camera().eye;
    assert!(eye.z < 7.5 && eye.x == 0.0 && rig.state().viewing.tool == tool, "{eye}");
}

#[test]
fn framing_and_axis_views_look_at_the_selection() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("left");
    rig.key(Key::F);
    for (modifiers, key, side) in
        [(Modifiers::NONE, Key::Num7, DVec3::Y), (Modifiers::COMMAND, Key::Num3, DVec3::NEG_X)]
    {
        rig.press(modifiers, key);
        let camera = rig.state().viewing.camera();
        assert!(camera.target.abs_diff_eq(DVec3::X * -3.0, 1e-3) && camera.basis().z_axis.abs_diff_eq(side, 1e-9));
    }
}

#[test]
fn cameras_are_saved_renamed_moved_and_flown_through() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.reveal(Pane::Cameras);
    rig.key(Key::Num3);
    rig.click("Save camera");
    rig.click("Join the cameras into a path");
    rig.click("camera 1");
    rig.enter("Name", "front");
    assert!(rig.state().banner.as_ref().unwrap().contains("already a camera called 'front'"));
    rig.enter("Name", "side");
    assert_eq!(rig.state().document().paths[0].cameras, ["front", "side"]);
    rig.key(Key::Num7);
    let above = rig.state().viewing.camera();
    rig.click("Move side to this view");
    rig.click("side");

    rig.click_at(rig.node("Scrub path 1").rect().center());
    let halfway = rig.state().viewing.camera().eye;
    assert!(halfway.abs_diff_eq(DVec3::new(0.0, 1.0, 1.0).normalize() * 8.0, 0.3), "{halfway}");
    rig.click("Play path 1");
    rig.until(|rig| !rig.state().viewing.playhead.unwrap().playing);
    assert_eq!(rig.state().viewing.camera(), above);
    rig.click("Delete front");
    assert_eq!(rig.state().document().paths[0].cameras, ["side"]);
}

#[test]
fn a_split_view_has_two_cameras() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.key(Key::V);
    let second = rig.node("Second picture").rect().center();
    let first = rig.state().viewing.cameras[0];
    rig.drag(PointerButton::Primary, second, second + vec2(0.0, 60.0));
    rig.settle();
    let pictures = &rig.state().frame.as_ref().unwrap().pictures;
    assert!(pictures[0].options.camera == first && pictures[1].options.camera.eye.y > 1.0);
    assert_ne!(pictures[0].depth, pictures[1].depth);
}

#[test]
fn each_freeze_holds_only_its_own_part() {
    let mut rig = Rig::open(&["row.toml"]);
    let far = rig.state().viewing.camera();
    let near = vgeo_scene::Camera::looking_at(DVec3::Z * 1.3, DVec3::ZERO);
    let from = |rig: &mut Rig, camera| {
        rig.editor().state.viewing.look_through(camera);
        rig.steps();
        rig.settle();
        rig.counters()
    };
    let from_afar = rig.counters();
    rig.press(Modifiers::SHIFT, Key::P);
    let starved = from(&mut rig, near);
    assert!(starved.clamped > 0 && starved.pages_fetched == from_afar.pages_fetched && rig.shows("Coarser than asked"));
    rig.press(Modifiers::SHIFT, Key::P);
    assert_eq!(from(&mut rig, near).clamped, 0);

    rig.press(Modifiers::SHIFT, Key::L);
    let detailed = from(&mut rig, far);
    assert!(detailed.instances_drawn == 3 && detailed.triangles_drawn > from_afar.triangles_drawn);
    rig.press(Modifiers::SHIFT, Key::L);

    let close_up = from(&mut rig, near);
    rig.press(Modifiers::SHIFT, Key::C);
    let kept = from(&mut rig, far);
    assert!(
        kept.instances_drawn == 1 && kept.triangles_drawn < close_up.triangles_drawn && rig.shows("Frozen: culling")
    );
}

#[test]
fn a_target_that_zooming_left_just_ahead_is_moved_out_to_what_is_seen() {
    for (modifiers, key) in [(Modifiers::NONE, Key::Num5), (Modifiers::SHIFT, Key::F)] {
        let mut rig = Rig::open(&["row.toml"]);
        rig.look_from([0.0, 0.0, 8.0], [0.0, 0.0, 7.998]);
        rig.press(modifiers, key);
        assert_eq!(rig.sees([-3.0, -1.5, 0.0, 1.5, 3.0]), [true, false, true, false, true]);
        let camera = rig.state().viewing.frozen_culling.unwrap_or(rig.state().viewing.camera());
        assert!((6.9..8.0).contains(&camera.eye.distance(camera.target)), "{camera:?}");
    }
}
