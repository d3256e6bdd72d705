//! Laying out a scene, from start to end.

use egui::{Key, Modifiers, PointerButton, vec2};
use glam::DVec3;

use super::rig::Rig;
use crate::panels::Pane;

/// A ball of radius 0.25 under ground that rises away from the camera, and a second over it.
fn on_a_slope() -> Rig {
    let slope = "v -9 -4 6\nv 9 -4 6\nv 9 2 -6\nv -9 2 -6\nf 1 2 3 4\n";
    let ball = |name: &str, at: &str| {
        format!("[[object]]\nname = '{name}'\nsource = 'ball.vgeo'\nscale = 0.25\nposition = {at}\n")
    };
    let objects = ball("under", "[1, -5, 0]") + &ball("over", "[-1, 3, 2]") + "[[object]]\nsource = 'slope.vgeo'";
    Rig::with(&[("slope", slope)], &objects)
}

/// How far a point lies over the slope, straight up.
fn height(point: DVec3) -> f64 {
    point.y - (-1.0 - point.z / 2.0)
}

#[test]
fn objects_are_dropped_put_snapped_locked_and_scattered_on_the_ground() {
    let mut rig = on_a_slope();
    rig.click("under");
    rig.reveal(Pane::Place);
    let edits: [&dyn Fn(&mut Rig); 6] = [
        &|rig| {
            rig.key(Key::End);
            rig.until(|rig| rig.object("under").position.abs_diff_eq(DVec3::new(1.0, -0.75, 0.0), 1e-3));
        },
        &|rig| {
            rig.click("over");
            rig.click("Lean with the slope");
            rig.key(Key::G);
            rig.click_at(rig.place_of([-2.0, -1.0, 0.0]));
            let normal = DVec3::new(0.0, 2.0, 1.0).normalize();
            rig.until(|rig| rig.object("over").position.abs_diff_eq(DVec3::new(-2.0, -1.0, 0.0) + normal / 4.0, 0.02));
            assert!((rig.object("over").rotation * DVec3::Y).abs_diff_eq(normal, 1e-3));
        },
        &|rig| {
            rig.click("under");
            [Key::S, Key::W].into_iter().for_each(|key| rig.key(key));
            let (from, by) = (rig.place_of([1.0, -0.75, 0.0]), rig.place_of([1.8, 0.0, 0.0]) - rig.view().center());
            rig.drag(PointerButton::Primary, from + vec2(50.0, 0.0), from + vec2(50.0, 0.0) + by);
            assert!(rig.object("under").position.x == 3.0 && rig.object("under").position.y != -1.0);
        },
        &|rig| rig.press(Modifiers::COMMAND, Key::L),
        &|rig| {
            for key in [Key::Delete, Key::U] {
                rig.key(key);
                assert!(rig.shows("locked") && rig.object("under").rotation.w == 1.0);
            }
            rig.click("Lean with the slope");
            rig.enter("Count", "12");
            rig.click("Scatter copies");
        },
        &|rig| ["under", "Scatter copies"].into_iter().for_each(|label| rig.click(label)),
    ];
    let rig = rig.keeps("scene.toml", &edits);
    let copies: Vec<_> = rig.state().document().objects.iter().skip(3).map(|(_, object)| object).collect();
    assert!(copies.len() > 18 && copies.iter().all(|copy| std::ptr::eq(rig.object(&copy.name), *copy)));
    for (nth, copy) in copies.iter().enumerate() {
        assert!((height(copy.position) - copy.scale.y).abs() < 1e-3 && (0.2..=0.3).contains(&copy.scale.y), "{copy:?}");
        let apart = |other: &&vgeo_scene::Object| other.position.distance(copy.position) - other.scale.x;
        assert!(copies[..nth].iter().all(|other| apart(other) > copy.scale.x - 1e-3));
    }
}

#[test]
fn a_typed_value_holds_for_all_that_are_selected_and_leaves_their_other_axes() {
    let mut rig = on_a_slope();
    let both: Vec<_> = rig.state().document().objects.iter().take(2).map(|(key, _)| key).collect();
    rig.run(crate::command::Command::View(Box::new(|viewing| viewing.select(both))));
    let positions = |rig: &Rig| {
        ["under", "over"].map(|name| rig.object(name).position.to_array().map(|it| (it * 1e3).round() / 1e3))
    };
    rig.enter("Position Y", "1");
    assert_eq!(positions(&rig), [[1.0, 1.0, 0.0], [-1.0, 1.0, 2.0]]);
    for (pivot, scale, moved) in [
        ("its base", "0.5", [[1.0, 1.25, 0.0], [-1.0, 1.25, 2.0]]),
        ("the selection's centre", "1", [[2.0, 1.25, -1.0], [-2.0, 1.25, 3.0]]),
    ] {
        rig.choose("Pivot", pivot);
        rig.enter("Scale on all axes", scale);
        assert_eq!(positions(&rig), moved);
    }
    rig.choose("Pivot", "its base");
    rig.enter("Rotation X", "90");
    assert_eq!(positions(&rig), [[2.0, 0.25, 0.0], [-2.0, 0.25, 4.0]]);
    rig.key(Key::G);
    rig.click_at(rig.place_of([2.0, -1.0, 0.0]));
    rig.until(|rig| ["under", "over"].iter().all(|name| (height(rig.object(name).position) - 1.0).abs() < 0.01));
}
