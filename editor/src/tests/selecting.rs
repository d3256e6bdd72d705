//! What a selection shows, and what acts on it.

use egui::{Event, Key, Modifiers, PointerButton, Shape, vec2};
use glam::DVec3;

use super::rig::{self, Rig};
use crate::ui::{SELECTED, translucent};

fn painted(rig: &Rig) -> impl Iterator<Item = &Shape> {
    rig.harness.output().shapes.iter().map(|clipped| &clipped.shape)
}

/// Whether the inspected cluster is filled, and whether it is outlined.
fn lit(rig: &mut Rig) -> [bool; 2] {
    rig.settle();
    let is_fill = |it: &Shape| matches!(it, Shape::Mesh(mesh) if mesh.vertices.iter().any(|it| it.color == translucent(SELECTED, 0.4)));
    let is_border = |it: &Shape| matches!(it, Shape::LineSegment { stroke, .. } if stroke.color == SELECTED);
    [painted(rig).any(is_fill), painted(rig).any(is_border)]
}

#[test]
fn the_lit_cluster_never_washes_the_view_and_goes_with_its_object() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click_at(rig.view().center());
    rig.until(|rig| rig.state().inspection.is_some());
    assert_eq!(lit(&mut rig), [true, true]);
    rig.key(Key::H);
    assert_eq!(lit(&mut rig), [false, false]);
    rig.key(Key::H);
    rig.look_from([0.0, 0.0, 1.2], [0.0; 3]);
    assert!(!lit(&mut rig)[0]);
    rig.look_from([0.0, 0.0, 8.0], [0.0; 3]);
    rig.click("left");
    assert_eq!(lit(&mut rig), [false, false]);
}

#[test]
fn one_copy_of_a_grid_is_hidden_and_isolated_alone() {
    let folder = rig::folder();
    let scene = rig::ROW
        .replace("\"middle\"", "'row'\ngrid = { count = [3, 1, 1], spacing = 3 }")
        .replace("name = \"sides\"", "name = 'sides'\nhidden = true");
    std::fs::write(folder.path().join("row.toml"), scene).unwrap();
    let mut rig = Rig::start(folder, &["row.toml"], |_| {});
    rig.click("Instances of row");
    rig.click("#2 in");
    rig.look_from([0.0, 0.0, 8.0], [0.0; 3]);
    rig.key(Key::H);
    assert_eq!(rig.sees([-3.0, 0.0, 3.0]), [true, true, false]);
    rig.press(Modifiers::COMMAND, Key::Z);
    rig.click("#2 in");
    rig.look_from([0.0, 0.0, 8.0], [0.0; 3]);
    rig.key(Key::I);
    assert_eq!(rig.sees([-3.0, 0.0, 3.0]), [false, false, true]);
    rig.measure([[2.6, 0.0, 0.9], [3.4, 0.0, 0.9]]);
    assert_eq!(rig.state().document().annotations.gauges[0].points[0].copy, [2, 0, 0]);
}

#[test]
fn the_gizmo_and_the_numbers_scale_about_one_pivot() {
    let folder = rig::folder();
    std::fs::write(folder.path().join("off.vgeo"), rig::container_of("v 1 0 0\nv 3 0 0\nv 1 2 0\nf 1 2 3\n")).unwrap();
    let mut rig = Rig::start(folder, &["off.vgeo"], |_| {});
    rig.look_from([0.0, 0.0, 8.0], [0.0; 3]);
    rig.click("off");
    rig.key(Key::R);
    for (pivot, at) in [("its centre", [2.0, 1.0, 0.0]), ("its origin", [0.0; 3])] {
        rig.click("Pivot");
        rig.click_at(rig.node(pivot).rect().center());
        let (from, fixed) = (rig.place_of(at), DVec3::from(at.map(f64::from)));
        rig.drag(PointerButton::Primary, from, from + vec2(40.0, 0.0));
        let dragged = rig.state().primary().unwrap().1.clone();
        rig.press(Modifiers::COMMAND, Key::Z);
        rig.enter("Scale on all axes", &dragged.scale.x.to_string());
        let typed = rig.state().primary().unwrap().1.clone();
        assert!(dragged.scale.x > 1.3 && typed.position.abs_diff_eq(dragged.position, 1e-6), "{pivot}");
        assert!(typed.world_from_model(0.0).transform_point3(fixed).abs_diff_eq(fixed, 1e-3), "{pivot}");
        rig.press(Modifiers::COMMAND, Key::Z);
    }
}

#[test]
fn escape_takes_back_a_drag_and_keeps_the_selection() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("middle");
    rig.key(Key::W);
    let start = rig.state().document().clone();
    for from in [rig.view().center() + vec2(50.0, 0.0), rig.node("lod.threshold slider").rect().center()] {
        rig.button(from, PointerButton::Primary, true);
        (1..4).for_each(|step| rig.send(Event::PointerMoved(from + vec2(10.0 * step as f32, 0.0))));
        assert_ne!(*rig.state().document(), start);
        rig.key(Key::Escape);
        rig.button(from + vec2(45.0, 0.0), PointerButton::Primary, false);
        assert!(*rig.state().document() == start && rig.state().primary().is_some());
        assert_eq!((rig.state().history.undo_label(), rig.state().history.redo_label()), (None, None));
    }
}

#[test]
fn a_long_name_keeps_its_end() {
    let folder = rig::folder();
    let long = "north_wing_second_floor_structural_steel_column_assembly";
    let scene = rig::ROW.replace("left", &format!("{long}_017")).replace("right", &format!("{long}_018"));
    std::fs::write(folder.path().join("row.toml"), scene).unwrap();
    let rig = Rig::start(folder, &["row.toml"], |_| {});
    let texts = painted(&rig).filter_map(|it| if let Shape::Text(text) = it { Some(&text.galley) } else { None });
    let rows: Vec<_> = texts.filter(|it| it.text().starts_with("north")).map(|it| (it.elided, it.text())).collect();
    assert!(
        matches!(rows[..], [(false, one), (false, other)] if one.ends_with("_017") && other.ends_with("_018")),
        "{rows:?}"
    );
}
