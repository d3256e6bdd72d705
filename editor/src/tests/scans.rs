//! Inspecting a scan, from start to end.

use std::f64::consts::PI;

use egui::{Event, Key, Modifiers};

use super::rig::{self, Rig, json};
use crate::panels::Pane;

#[track_caller]
fn assert_near(found: f64, right: f64, share: f64) {
    assert!((found / right - 1.0).abs() < share, "{found}, not {right}");
}

#[test]
fn a_scan_is_scaled_measured_noted_and_cut() {
    let edits: [&dyn Fn(&mut Rig); 7] = [
        &|rig| rig.measure([[-0.6, 0.0, 0.8], [0.6, 0.0, 0.8]]),
        &|rig| {
            rig.click("Angle");
            rig.pin(&[[-0.6, 0.0, 0.8], [0.0, 0.6, 0.8], [0.6, 0.0, 0.8]]);
        },
        &|rig| {
            rig.click("Area");
            rig.pin(&[[-0.6, 0.0, 0.8], [0.0, 0.6, 0.8], [0.6, 0.0, 0.8], [0.0, -0.6, 0.8], [-0.6, 0.0, 0.8]]);
        },
        &|rig| rig.choose("Unit", "mm"),
        &|rig| {
            rig.key(Key::N);
            rig.click_at(rig.place_of([0.0, 0.0, 1.0]));
            rig.until(|rig| rig.shows("Text of note 1"));
        },
        &|rig| rig.enter("Text of note 1", "=1+1, <b>"),
        &|rig| rig.enter("True length of length 1", "120"),
    ];
    let mut rig = Rig::with(&[], "[[object]]\nname = '<ball>'\nsource = 'ball.vgeo'");
    rig.reveal(Pane::Measure);
    let mut rig = rig.keeps("scene.toml", &edits);
    let radius = rig.object("<ball>").scale.x;
    assert_near(radius, 100.0, 0.03);
    rig.reveal(Pane::Notes);
    rig.click("Go to note 1");
    assert_near(rig.state().viewing.camera().eye.z, 8.0 * radius, 1e-9);
    rig.run_job("Save as a table");
    let table = rig.saved("measurements-1/measurements.csv");
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|line| line.split(',').collect()).collect();
    for (row, (right, unit, share)) in
        rows.iter().zip([(120.0, "mm", 1e-9), (90.0, "degrees", 0.04), (7200.0, "mm2", 0.06)])
    {
        assert_near(row[2].parse().unwrap(), right, share);
        assert_eq!(row[3], unit);
    }
    assert!(table.contains("\nnote,\"'=1+1, <b>\","), "{table}");

    rig.reveal(Pane::Sections);
    rig.press(Modifiers::SHIFT, Key::X);
    rig.click_at(rig.place_of([0.0, 0.6, 0.8]));
    rig.until(|rig| rig.shows("Plane 1"));
    rig.run_job("Save the outlines");
    let height = rig.state().document().annotations.sections.planes[0].point.y;
    assert_near(height, 0.6 * radius, 0.04);
    let drawing = rig.saved("section-1/outlines.svg");
    let points = drawing.split('"').skip_while(|text| !text.ends_with("<polygon points=")).nth(1).unwrap();
    let points: Vec<Vec<f64>> =
        points.split_whitespace().map(|pair| pair.split(',').map(|it| it.parse().unwrap()).collect()).collect();
    let twice = points.iter().zip(points.iter().cycle().skip(1)).map(|(from, to)| from[0] * to[1] - from[1] * to[0]);
    assert_near(twice.sum::<f64>().abs() / 2.0, PI * (radius * radius - height * height), 0.002);
    assert!(drawing.contains("<title>&lt;ball&gt;</title>"), "{drawing}");
}

#[test]
fn a_second_scan_is_aligned_and_its_deviation_is_the_known_offset() {
    let objects = "[[object]]\nname = 'first'\nsource = 'ball.vgeo'\n\
        [[object]]\nname = 'second'\nsource = 'second.vgeo'\nposition = [3, 1, -2]";
    let mut rig = Rig::with(&[("second", &rig::sphere_obj(1.08, 80))], objects);
    rig.reveal(Pane::Deviation);
    let mut rig = rig.keeps("scene.toml", &[&|rig| rig.click("Align")]);
    assert!(rig.object("second").position.length() < 5e-4, "{}", rig.object("second").position);
    rig.reveal(Pane::Deviation);
    rig.click("Show the deviation");
    rig.until(|rig| rig.shows("The histogram"));
    rig.send(Event::PointerMoved(rig.view().center()));
    rig.until(|rig| rig.shows("At the pointer: 0.0"));
    rig.run_job("Save it");
    let figures = json(&rig.path("vgeo-captures/deviation-1/deviation.json"));
    ["min", "median", "max"].into_iter().for_each(|key| assert_near(figures[key].as_f64().unwrap(), 0.08, 0.01));
}
