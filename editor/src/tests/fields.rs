//! What is typed is used, or else refused aloud.

use egui::Key;

use super::rig::{Rig, json};
use crate::panels::Pane;

fn click_with_the_pointer(rig: &mut Rig, label: &str) {
    rig.click_at(rig.node(label).rect().center());
    rig.settle();
}

#[test]
fn a_button_uses_the_value_that_is_still_being_typed() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.type_in("lod.threshold", "2");
    click_with_the_pointer(&mut rig, "Copy as command");
    assert!(rig.copied().contains("--set lod.threshold=2 "), "{}", rig.copied());

    rig.reveal(Pane::Capture);
    rig.type_in("Width", "123");
    click_with_the_pointer(&mut rig, "Take a capture");
    assert_eq!(json(&rig.path("vgeo-captures/capture-1/capture.json"))["shots"][0]["size"][0], 123);

    rig.reveal(Pane::Overlays);
    rig.reveal(Pane::Compare);
    rig.type_in("lod.threshold", "8");
    rig.run_job("Save a report");
    let report = json(&rig.path("vgeo-captures/compare-1/capture.json"));
    assert_eq!(["a", "b"].map(|side| report["comparison"][side]["threshold_used"].as_f64()), [Some(2.0), Some(8.0)]);
}

#[test]
fn a_decimal_comma_is_taken_and_other_text_is_refused_until_the_next_edit() {
    let mut rig = Rig::open(&["row.toml"]);
    let x = |rig: &Rig| rig.state().primary().unwrap().1.position.x;
    rig.click("middle");
    for (field, text, why) in [
        ("Position X", "1,500", "Position X takes a number such as 1500 or 0.5, not '1,500'"),
        ("Category", "xyz", "Category takes up to eight hexadecimal digits"),
        ("Scale X", "0", "cannot be zero"),
    ] {
        rig.enter("Position X", "0,5");
        assert_eq!(x(&rig), 0.5);
        rig.enter(field, text);
        assert!(rig.state().banner.as_ref().unwrap().contains(why) && x(&rig) == 0.5);
        rig.enter("Position X", "-0,125");
        assert!(rig.state().banner.is_none() && x(&rig) == -0.125);
    }
    rig.type_in("Position X", "7");
    rig.key(Key::Escape);
    assert_eq!(x(&rig), -0.125);
}
