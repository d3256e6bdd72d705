use std::path::Path;

use egui::{Event, Key, Modifiers, PointerButton, vec2};
use vgeo_scene::Mode;

use super::rig::{self, Rig, json};
use crate::command::Command;
use crate::measuring::{Display, Job};
use crate::panels::Pane;

fn png(path: &Path) -> Vec<u8> {
    image::open(path).unwrap().into_rgba8().into_raw()
}

#[test]
fn a_capture_is_the_view_and_reopens_as_it_was_after_moving_with_its_inputs() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.drag(PointerButton::Primary, rig.view().center(), rig.view().center() + vec2(60.0, 25.0));
    rig.press(Modifiers::SHIFT, Key::C);
    rig.drag(PointerButton::Primary, rig.view().center(), rig.view().center() - vec2(200.0, 0.0));
    rig.run(Command::View(Box::new(|viewing| viewing.mode = Mode::Clusters)));
    rig.run(Command::Edit("Set".into(), Box::new(|document| document.settings.lod_threshold = 2.5)));
    rig.settle();
    let seen = rig.pixels(0);
    rig.key(Key::F12);
    rig.settle();
    assert!(png(&rig.path("vgeo-captures/capture-1/picture.png")) == seen);
    rig.enter("Width", "1500");
    rig.choose("From", "every camera");
    rig.run_job("Take a capture");
    let second = json(&rig.path("vgeo-captures/capture-2/capture.json"));
    assert!(second["shots"][0]["size"][0] == 1500 && second["shots"][0]["name"] == "front");

    let moved = tempfile::TempDir::new().unwrap();
    for name in ["vgeo-captures", "ball.vgeo"] {
        std::fs::rename(rig.path(name), moved.path().join(name)).unwrap();
    }
    drop(rig);
    let mut rig = Rig::start(moved, &["vgeo-captures/capture-1"], |_| {});
    rig.harness.set_size(vec2(1000.0, 640.0));
    rig.steps();
    rig.settle();
    assert!(rig.pixels(0) == seen && !rig.state().is_unsaved() && rig.shows("as captured"));
    rig.run_job("Replay");
    assert!(rig.shows("Every pixel is as it was"));
    std::fs::write(rig.path("new"), rig::container_of(&rig::sphere_obj(0.8, 20))).unwrap();
    std::fs::rename(rig.path("new"), rig.path("ball.vgeo")).unwrap();
    rig.run_job("Replay");
    assert!(rig.shows("not the one that was captured") && rig.shows("ball.vgeo has changed"));
}

#[test]
fn captures_asked_for_at_once_each_get_a_folder() {
    let mut rig = Rig::open(&["row.toml"]);
    (0..3).for_each(|_| rig.editor().run(Command::Measure(Job::Capture)));
    rig.settle();
    assert_eq!(rig.state().banner, None);
    assert!((1..=3).all(|nth| png(&rig.path(&format!("vgeo-captures/capture-{nth}/picture.png"))) == rig.pixels(0)));
}

#[test]
fn a_capture_that_cannot_be_written_says_why() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.reveal(Pane::Capture);
    rig.enter("Folder", &rig.path("ball.vgeo").display().to_string());
    rig.click("Take a capture");
    rig.settle();
    assert!(rig.shows("cannot be written") && std::fs::read(rig.path("ball.vgeo")).unwrap() == *rig::BALL);
}

#[test]
fn each_side_of_a_comparison_is_what_its_settings_draw_alone() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.run(Command::View(Box::new(|viewing| viewing.mode = Mode::Triangles)));
    rig.settle();
    let a = rig.pixels(0);
    rig.run(Command::Edit("Set".into(), Box::new(|document| document.settings.lod_threshold = 4.0)));
    rig.settle();
    let (b, triangles_of_b) = (rig.pixels(0), rig.counters().triangles_drawn);
    rig.press(Modifiers::COMMAND, Key::Z);
    rig.key(Key::C);
    rig.settle();
    assert!(rig.pixels(0) == a && rig.pixels(1) == b);
    let changed = a.chunks(4).zip(b.chunks(4)).filter(|(a, b)| a != b).count();
    assert!(changed > 1000 && rig.shows(&format!("{} changed", crate::ui::counted(changed as u64, "pixel"))));
    assert!(rig.shows(&triangles_of_b.to_string()) && rig.shows("times of 7 frames") && rig.shows("spread, ms"));

    let at = rig.view().center() - vec2(20.25, 0.25);
    rig.send(Event::PointerMoved(at));
    let index = ((at.y - rig.view().min.y) as usize * rig.image().width() + (at.x - rig.view().min.x) as usize) * 4;
    assert!(rig.shows(&format!("b: {}, {}, {}", b[index], b[index + 1], b[index + 2])));
    let long = "A refusal that is as wide as the view. ".repeat(4);
    rig.run(Command::Refuse(long.clone()));
    let magnifier = egui_kittest::kittest::Queryable::get_by_label_contains(&rig.harness, "; b: ").rect();
    assert!(!magnifier.intersects(rig.view()) && rig.view().contains_rect(rig.node(&long).rect()));
    rig.run(Command::DismissBanner);
    let camera = rig.state().viewing.camera();
    rig.drag(PointerButton::Primary, rig.view().center(), rig.view().lerp_inside([0.25, 0.5]));
    assert!((rig.state().plan.wipe - 0.25).abs() < 0.01 && rig.state().viewing.camera() == camera);

    rig.run_job("Save a report");
    assert!(png(&rig.path("vgeo-captures/compare-1/b.png")) == b);
    rig.reveal(Pane::Compare);
    rig.choose("Show", "side by side");
    rig.settle();
    assert!(rig.state().plan.display == Display::SideBySide && rig.pixels(1).len() < b.len() * 51 / 100);
    rig.click("Give side b the lod.threshold of side a");
    rig.settle();
    assert!(rig.shows("Mean FLIP 0.00000; 0 pixels changed"));

    let rig = rig.restart(&["vgeo-captures/compare-1"]);
    assert!(rig.pixels(0) == a && rig.pixels(1) == b);
}

#[test]
fn side_b_can_draw_another_input() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    std::fs::write(rig.path("small.vgeo"), rig::container_of(&rig::sphere_obj(0.5, 40))).unwrap();
    rig.key(Key::C);
    rig.enter("Input of b", &rig.path("small.vgeo").display().to_string());
    rig.settle();
    let nearest =
        |rig: &Rig, side: usize| rig.state().frame.as_ref().unwrap().pictures[side].depth_at([0.5; 2]).unwrap();
    assert!((nearest(&rig, 1) - nearest(&rig, 0) - 0.5).abs() < 0.03);
    rig.run_job("Save a report");
    let mut rig = rig.restart(&["vgeo-captures/compare-1"]);
    rig.key(Key::C);
    rig.settle();
    rig.reveal(Pane::Capture);
    rig.run_job("As captured");
    assert!((nearest(&rig, 1) - nearest(&rig, 0) - 0.5).abs() < 0.03);

    std::fs::write(rig.path("new"), rig::container_of(&rig::sphere_obj(0.25, 40))).unwrap();
    std::fs::rename(rig.path("new"), rig.path("small.vgeo")).unwrap();
    rig.until(|rig| rig.shows("Reloaded small.vgeo"));
    rig.settle();
    assert!((nearest(&rig, 1) - nearest(&rig, 0) - 0.75).abs() < 0.03);
}

#[test]
fn a_click_on_what_a_frozen_camera_culled_says_why() {
    let mut rig = Rig::open(&["row.toml"]);
    let front = rig.state().viewing.camera();
    let close = vgeo_scene::Camera::looking_at([0.0, 0.0, 1.2].into(), [0.0; 3].into());
    rig.run(Command::View(Box::new(move |viewing| viewing.look_through(close))));
    rig.press(Modifiers::SHIFT, Key::F);
    rig.run(Command::View(Box::new(move |viewing| viewing.look_through(front))));
    rig.settle();
    rig.click_at(rig.place_of([3.0, 0.0, 0.9]));
    rig.until(|rig| rig.state().findings.explained.is_some());
    let chain = rig.state().findings.explained.as_ref().unwrap().explanation.chains[0].clone();
    assert_eq!((chain.object.as_str(), chain.verdict), ("right", "frustum"));
    assert!(rig.shows("shows the backdrop") && rig.shows(&chain.decisions.last().unwrap().sentence));
    assert!(!rig.shows("not of the view"));
    rig.key(Key::Num3);
    assert!(rig.shows("not of the view"));
    rig.click("left");
    rig.click("The selection");
    rig.until(|rig| rig.shows("'left' is outside the frustum"));
}

#[test]
fn an_audit_passes_a_sound_view_and_knows_when_it_is_stale() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.press(Modifiers::SHIFT, Key::A);
    rig.settle();
    let covered = rig.picture().depth.iter().filter(|depth| **depth > 0.0).count();
    let error = &rig.state().findings.audited.as_ref().unwrap().audit.error;
    assert!(error.samples.abs_diff(2 * covered) < covered / 20 && error.max > 0.0 && error.p99 < 1.0);
    assert!(rig.shows("Passed") && rig.shows("Heat map over the view"));
    rig.run_job("Save the audit");
    assert_eq!(json(&rig.path("vgeo-captures/audit-1/audit.json"))["wrongly_culled_pixels"], 0);
    rig.key(Key::Num3);
    assert!(rig.shows("not of the view as it is now"));
}

#[test]
fn a_click_on_a_point_of_a_sweep_applies_it() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.reveal(Pane::Sweep);
    rig.enter("Values", "1, many");
    rig.click("Run the sweep");
    assert!(rig.shows("many") && rig.state().tasks.is_empty());
    rig.click("Dismiss");
    rig.enter("Values", " 0.25,8 ");
    rig.choose("Cost", "Triangles drawn");
    rig.run_job("Run the sweep");
    // The coarse point is the leftmost, wherever the axes put it.
    let plot = rig.node("The sweep's plot").rect();
    for step in 0..12 {
        rig.click_at(plot.lerp_inside([0.07, step as f32 / 12.0]));
    }
    rig.settle();
    let coarse = rig.state().findings.swept.as_ref().unwrap().sweep.points[1].cost(vgeo_measure::Cost::Triangles);
    assert!(rig.state().document().settings.lod_threshold == 8.0 && rig.counters().triangles_drawn == coarse as u64);
    assert!(!rig.shows("not of the view"));
    rig.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(rig.state().document().settings.lod_threshold, 1.0);
    rig.key(Key::Num3);
    assert!(rig.shows("not of the view"));
    rig.run_job("Save the sweep");
    assert_eq!(json(&rig.path("vgeo-captures/sweep-1/sweep.json"))["points"].as_array().unwrap().len(), 2);
}
