//! Rulers and sections are part of the scene.

use egui::{Key, Modifiers};
use glam::DVec3;
use vgeo_measure::Scene;

use super::rig::Rig;
use crate::command::Command;
use crate::panels::Pane;

/// `ROW`, with a ruler of length 3 from the middle ball to the right one, and cut across Z.
fn annotated() -> Rig {
    let mut rig = Rig::open(&["row.toml"]);
    rig.measure([[0.0, 0.0, 1.0], [3.0, 0.0, 1.0]]);
    rig.reveal(Pane::Sections);
    rig.click("Z");
    rig.reveal(Pane::Measure);
    rig
}

#[track_caller]
fn assert_lengths<const N: usize>(rig: &Rig, wanted: [f64; N]) {
    let found = rig.lengths();
    assert!(
        found.len() == N && found.iter().zip(wanted).all(|(it, wanted)| (it / wanted - 1.0).abs() < 0.02),
        "{found:?}"
    );
}

fn is_cut(rig: &mut Rig) -> bool {
    rig.settle();
    rig.picture().depth_at([0.5, 0.5]).map(f64::round) == Some(8.0)
}

#[test]
fn rulers_and_sections_are_undone_saved_and_reopened() {
    let mut rig = annotated();
    assert!(rig.state().is_unsaved() && rig.shows(&crate::ui::number(rig.lengths()[0])));
    rig.enter("Called", "<b>\"span\"");
    let kept = rig.state().document().annotations.clone();
    for button in ["Remove <b>\"span\"", "Remove plane 1", "Clip box", "Keep the other side of plane 1"] {
        rig.click(button);
        rig.reveal(Pane::Sections);
        assert_ne!(rig.state().document().annotations, kept, "{button}");
        rig.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(rig.state().document().annotations, kept, "{button}");
    }
    // The ruler's objects now have other places in the file.
    rig.click("left");
    rig.key(Key::Delete);
    rig.press(Modifiers::COMMAND, Key::S);
    rig.until(|rig| !rig.state().is_unsaved());

    let inputs = ["ball.vgeo", "row.toml"].map(|name| rig.path(name).display().to_string());
    Scene::open(&inputs, &|_| true).unwrap().duplicate().unwrap().save(&rig.path("again.toml")).unwrap();
    for scene in ["row.toml", "again.toml"] {
        rig = rig.restart(&[scene]);
        assert_lengths(&rig, [3.0]);
        assert!(is_cut(&mut rig) && rig.state().document().annotations.gauges[0].name == "<b>\"span\"");
    }
    rig.run(Command::Add(vec![inputs[1].clone()]));
    rig.settle();
    assert_lengths(&rig, [3.0, 3.0]);
}

#[test]
fn rulers_and_sections_are_recovered_and_captured() {
    let mut rig = annotated();
    let kept = rig.state().document().annotations.clone();
    rig.key(Key::F12);
    rig.settle();
    rig.until(|rig| {
        std::fs::read_dir(rig.path("state/recovery"))
            .into_iter()
            .flatten()
            .any(|entry| std::fs::read_to_string(entry.unwrap().path()).is_ok_and(|text| text.contains("[[section]]")))
    });
    let mut rig = rig.restart(&["vgeo-captures/capture-1"]);
    assert!(rig.state().document().annotations == kept && !rig.state().is_unsaved());
    rig.click("Recover");
    assert!(is_cut(&mut rig) && rig.state().document().annotations == kept && rig.state().is_unsaved());
}

#[test]
fn a_ruler_follows_its_objects_and_goes_with_them() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.measure([[-0.6, 0.0, 0.8], [0.6, 0.0, 0.8]]);
    rig.measure([[-3.0, 0.0, 1.0], [3.0, 0.0, 1.0]]);
    assert_lengths(&rig, [1.2, 6.0]);
    rig.click("middle");
    rig.enter("Scale on all axes", "2");
    rig.enter("Rotation Z", "40");
    rig.click("right");
    rig.enter("Position Y", "8");
    assert_lengths(&rig, [2.4, 10.0]);
    rig.key(Key::Delete);
    assert_lengths(&rig, [2.4]);
    rig.press(Modifiers::COMMAND, Key::Z);
    assert_lengths(&rig, [2.4, 10.0]);
}

#[test]
fn a_plane_and_the_clip_box_are_placed_in_the_selection() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("right");
    rig.reveal(Pane::Sections);
    rig.click("X");
    assert_eq!(rig.sees([0.0, 2.3, 3.7]), [false, false, true]);
    rig.click("Keep the other side of plane 1");
    rig.enter("Place of plane 1", "-1.5");
    assert_eq!(rig.sees([-3.0, 0.0, 2.5]), [true, false, false]);
    rig.click("Clip box");
    let [min, max] = rig.state().document().annotations.sections.clip_box.unwrap();
    assert!(min.midpoint(max).abs_diff_eq(DVec3::X * 3.0, 1e-3) && max.x - min.x < 2.0);
}
