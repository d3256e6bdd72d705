//! The figures of a comparison and a sweep can be trusted.

use egui::{Key, Modifiers};
use vgeo_measure::Cost;
use vgeo_scene::SceneFile;

use super::rig::{self, Rig, json};
use crate::command::Command;
use crate::panels::Pane;

#[test]
fn every_count_in_the_live_table_is_the_reports_whatever_was_open_before() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    rig.look_from([0.0, 0.0, 1.3], [0.0; 3]);
    rig.run(Command::Open(vec![rig.path("row.toml").display().to_string()]));
    rig.settle();
    rig.key(Key::C);
    rig.settle();
    rig.run_job("Save a report");
    let report = &json(&rig.path("vgeo-captures/compare-1/capture.json"))["comparison"];
    let table = &rig.state().frame.as_ref().unwrap().compared.as_ref().unwrap().table;
    let counts: Vec<_> = table.iter().filter(|row| !report["a"]["counters"][&row.name].is_null()).collect();
    assert!(counts.iter().any(|row| row.name == "triangles_drawn"));
    for row in counts {
        assert_eq!(row.values, ["a", "b"].map(|side| report[side]["counters"][&row.name].to_string()), "{}", row.name);
    }
}

#[test]
fn a_copy_of_a_model_takes_its_place_in_side_b_and_in_the_copied_command() {
    let mut rig = Rig::open(&["row.toml"]);
    std::fs::write(rig.path("copy.vgeo"), &*rig::BALL).unwrap();
    rig.key(Key::C);
    rig.press(Modifiers::COMMAND, Key::K);
    let line = rig.copied();
    assert!(line.starts_with(&format!("vgeo compare {} --eye", rig.path("row.toml").display())), "{line}");
    assert!(line.ends_with(" --b lod.threshold=4 -o comparison"), "{line}");

    rig.enter("Input of b", &rig.path("copy.vgeo").display().to_string());
    rig.settle();
    let before = rig.pixels(1);
    rig.click("middle");
    rig.enter("Scale on all axes", "1.5");
    rig.settle();
    assert!(rig.pixels(0) == rig.pixels(1) && rig.pixels(1) != before && rig.shows("0 pixels changed"));

    rig.press(Modifiers::COMMAND, Key::K);
    rig.until(|rig| rig.copied().contains("views"));
    let line = rig.copied();
    let [a, b] = [2, 3].map(|nth| SceneFile::load(line.split(' ').nth(nth).unwrap().as_ref()).unwrap().objects);
    assert!(a[0].source.ends_with("ball.vgeo") && b.iter().all(|it| it.source.ends_with("copy.vgeo")));
    assert!(b.len() == 3 && b[0].scale.x == 1.5 && !line.contains("--b"), "{line}");
}

#[test]
fn a_sweep_of_equal_work_names_no_winner_and_shows_its_spreads() {
    let mut rig = Rig::open(&["row.toml"]);
    let varied = vec![("cull.backface", "on, off".to_owned()), ("cull.enabled", "off, off".to_owned())];
    rig.run(Command::Plan(Box::new(|plan| (plan.varied, plan.max_flip) = (varied, 1.0))));
    rig.reveal(Pane::Sweep);
    rig.run_job("Run the sweep");
    let sweep = &rig.state().findings.swept.as_ref().unwrap().sweep;
    for point in &sweep.points {
        let [least, most] = point.spread(Cost::Time);
        assert!(0.0 < least && least < point.cost(Cost::Time) && point.cost(Cost::Time) < most);
        assert!(rig.shows(&format!(" to {})", crate::ui::number((most * 100.0).round() / 100.0))));
    }
    assert!(sweep.recommend(1.0, Cost::Time).is_none() && rig.shows("no winner, as the times of these overlap"));
}
