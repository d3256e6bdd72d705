use egui::{Key, Modifiers, PointerButton, vec2};
use glam::DVec3;
use vgeo_scene::Object;

use super::rig::{self, Rig};
use crate::panels::Pane;

fn object<'a>(rig: &'a Rig, name: &str) -> &'a Object {
    rig.state().document().objects.iter().find(|(_, object)| object.name == name).unwrap().1
}

fn drawn(rig: &mut Rig) -> u64 {
    rig.settle();
    rig.counters().instances_drawn
}

#[test]
fn a_click_selects_and_outlines_and_the_background_clears_it() {
    let mut rig = Rig::open(&["row.toml"]);
    let plain = rig.image().clone();
    rig.click_at(rig.place_of([3.0, 0.0, 0.9]));
    rig.until(|rig| rig.state().primary().is_some());
    assert_eq!(rig.state().primary().unwrap().1.name, "right");
    rig.settle();
    let changed = plain.pixels.iter().zip(&rig.image().pixels).enumerate().filter(|(_, (old, new))| old != new);
    let columns: Vec<usize> = changed.map(|(index, _)| index % plain.width()).collect();
    assert!(columns.len() > 200 && columns.iter().all(|column| *column > plain.width() * 6 / 10));
    rig.click_at(rig.place_of([0.0, 2.5, 0.0]));
    rig.until(|rig| rig.state().primary().is_none());
}

#[test]
fn the_outliner_searches_hides_and_isolates() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("Hide middle");
    assert_eq!(drawn(&mut rig), 2);
    rig.click("Show middle");
    rig.click("Hide layer sides");
    assert_eq!(drawn(&mut rig), 1);
    rig.click("Show layer sides");
    rig.enter("Search", " RIG");
    assert!(rig.shows("Hide right") && !rig.shows("Hide left") && !rig.shows("Hide middle"));
    rig.click("right");
    rig.key(Key::I);
    assert_eq!(drawn(&mut rig), 1);
    rig.key(Key::I);
    assert_eq!(drawn(&mut rig), 3);
    assert!(!rig.state().is_unsaved());
}

#[test]
fn each_gizmo_follows_the_pointer_and_a_drag_is_one_step() {
    let mut rig = Rig::open(&["row.toml"]);
    let (start, centre) = (rig.state().document().clone(), rig.view().center());
    rig.click("middle");
    let mut drag = |key, from, to| {
        rig.key(key);
        rig.drag(PointerButton::Primary, centre + from, centre + to);
        let dragged = object(&rig, "middle").clone();
        rig.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(*rig.state().document(), start);
        (dragged, rig.place_of([1.0, 0.0, 0.0]).x - centre.x)
    };
    let (moved, points_per_unit) = drag(Key::W, vec2(50.0, 0.0), vec2(150.0, 30.0));
    assert!(moved.position.abs_diff_eq(DVec3::X * f64::from(100.0 / points_per_unit), 0.03), "{}", moved.position);
    let (turned, _) = drag(Key::E, vec2(56.6, -56.6), vec2(-56.6, -56.6));
    assert!((turned.rotation * DVec3::X).abs_diff_eq(DVec3::Y, 0.02), "{}", turned.rotation);
    let (scaled, _) = drag(Key::R, vec2(0.0, -70.0), vec2(0.0, -130.0));
    assert!(scaled.scale.y > 1.5 && (scaled.scale.x, scaled.scale.z) == (1.0, 1.0), "{}", scaled.scale);
}

#[test]
fn every_edit_is_undone_and_redone() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("middle");
    let edits: [&dyn Fn(&mut Rig); 12] = [
        &|rig| rig.enter("Position Y", "2.5"),
        &|rig| rig.enter("Rotation Z", "90"),
        &|rig| rig.enter("Scale X", "-2"),
        &|rig| rig.enter("Name", "centre"),
        &|rig| rig.key(Key::U),
        &|rig| rig.press(Modifiers::COMMAND, Key::G),
        &|rig| rig.press(Modifiers::COMMAND, Key::D),
        &|rig| rig.click("New layer, holding the selection"),
        &|rig| rig.key(Key::H),
        &|rig| rig.key(Key::Delete),
        &|rig| rig.key(Key::K),
        &|rig| rig.click("cull.box"),
    ];
    let mut documents = vec![rig.state().document().clone()];
    for (index, edit) in edits.into_iter().enumerate() {
        edit(&mut rig);
        assert_ne!(Some(rig.state().document()), documents.last(), "edit {index}");
        documents.push(rig.state().document().clone());
    }
    let centre = object(&rig, "centre");
    assert_eq!((centre.position.y, centre.scale.x, centre.grid.count), (2.5, -2.0, [3, 1, 3]));
    for document in documents.iter().rev().skip(1) {
        rig.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(rig.state().document(), document);
    }
    assert_eq!(drawn(&mut rig), 3);
    for document in &documents[1..] {
        rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert_eq!(rig.state().document(), document);
    }
    rig.settle();
    assert_eq!(rig.counters().instances_total, 11);
}

#[test]
fn standing_upright_turns_z_to_y_and_leaves_the_model_in_front_of_the_camera() {
    let folder = rig::folder();
    let far = rig::container_of("v 0 0 100\nv 1 0 100\nv 0 1 102\nf 1 2 3\n");
    std::fs::write(folder.path().join("far.vgeo"), far).unwrap();
    let mut rig = Rig::start(folder, &["far.vgeo"], |_| {});
    rig.key(Key::Num3);
    let centre = |rig: &Rig| rig.state().bounds().map(|[min, max]| min.midpoint(max)).unwrap();
    let (camera, before) = (rig.state().viewing.camera(), centre(&rig));
    rig.click("Stand upright");
    rig.settle();
    assert!((object(&rig, "far").rotation * DVec3::Z).abs_diff_eq(DVec3::Y, 1e-12));
    assert!(rig.state().viewing.camera() == camera && centre(&rig).abs_diff_eq(before, 1e-9));
}

#[test]
fn framing_everything_leaves_out_what_is_hidden() {
    let mut rig = Rig::open(&["row.toml"]);
    for (label, x) in [("Hide left", 1.5), ("Hide layer sides", 0.0)] {
        rig.click(label);
        rig.key(Key::Home);
        assert!((rig.state().viewing.camera().target.x - x).abs() < 0.01, "{label}");
    }
}

#[test]
fn the_uniform_scale_keeps_the_proportions() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("middle");
    rig.enter("Scale Y", "2");
    rig.enter("Scale on all axes", "6");
    assert_eq!(object(&rig, "middle").scale, DVec3::new(3.0, 6.0, 3.0));
}

#[test]
fn the_search_finds_instances_by_name() {
    let folder = rig::folder();
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"mesh": 0}, {"name": "window", "mesh": 0, "translation": [2, 0, 0]}],
        "meshes": [{"name": "door", "primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "house.bin", "byteLength": 36}]}"#;
    let path = |name: &str| folder.path().join(name);
    std::fs::write(path("house.gltf"), gltf).unwrap();
    std::fs::write(path("house.bin"), [0_f32, 0., 0., 1., 0., 0., 0., 1., 0.].map(f32::to_le_bytes).concat()).unwrap();
    vgeo_builder::build_file(&path("house.gltf"), &path("house.vgeo"), &Default::default(), &|_| true).unwrap();
    let mut rig = Rig::start(folder, &["ball.vgeo", "house.vgeo"], |_| {});
    rig.click("house 2");
    rig.enter("Copies X", "2");
    rig.enter("Search", "WIND");
    assert!(rig.shows("#1 window") && rig.shows("#3 window") && !rig.shows("door") && !rig.shows("Hide ball"));
    rig.enter("Search", "DOOR");
    assert!(rig.shows("#0 door") && !rig.shows("window"), "a node with no name has its mesh's");
}

#[test]
fn an_edit_that_cannot_be_drawn_is_refused() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("middle");
    for (field, text, why) in
        [("Scale Y", "0", "cannot be zero"), ("Copies X", "99999999", "limit"), ("Position X", "1e300", "1e15")]
    {
        rig.enter(field, text);
        assert!(rig.state().banner.as_ref().unwrap().contains(why) && !rig.state().is_unsaved());
    }
    ["nan", "inf", "", "one"].into_iter().for_each(|text| rig.enter("Position Y", text));
    assert!(!rig.state().is_unsaved());
}

#[test]
fn an_override_shows_the_level_that_it_comes_from() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.reveal(Pane::Overrides);
    rig.click("Pinned");
    rig.click("left");
    assert!(rig.shows("from scene") && rig.shows("from layer") && !rig.shows("from object"));
    rig.click("Never unload");
    assert!(rig.shows("from object") && !rig.shows("from layer"));
    assert_eq!(object(&rig, "left").overrides.never_unload, Some(false));
    rig.click("Unset Never unload on the object");
    assert!(rig.shows("from layer"));
}

#[test]
fn the_outliner_lists_a_million_instances_and_draws_only_those_in_sight() {
    let folder = rig::folder();
    let grid = "[[object]]\nname = 'crowd'\nsource = 'ball.vgeo'\ngrid = { count = [1000, 1, 1000], spacing = 3 }";
    let camera = "[[camera]]\nname = 'above'\neye = [0, 9, 0]\ntarget = [0, 0, 0]";
    std::fs::write(folder.path().join("crowd.toml"), format!("version = 1\n{grid}\n{camera}")).unwrap();
    let mut rig = Rig::start(folder, &["crowd.toml"], |_| {});
    assert_eq!(rig.counters().instances_total, 1_000_000);
    rig.click("Instances of crowd");
    assert!(rig.shows("#5") && !rig.shows("#50"));
    rig.harness.hover_at(rig.node("#3 in").rect().center());
    let (unit, phase) = (egui::MouseWheelUnit::Page, egui::TouchPhase::Move);
    rig.send(egui::Event::MouseWheel { unit, delta: vec2(0.0, -1e6), phase, modifiers: Modifiers::NONE });
    rig.until(|rig| rig.shows("#999,999"));
    (0..10).for_each(|_| rig.steps());
    rig.click("#999,999 in");
    let target = rig.state().viewing.camera().target;
    assert!(target.abs_diff_eq(DVec3::new(1498.5, 0.0, 1498.5), 0.2), "{target}");
}
