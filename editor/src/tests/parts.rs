//! Models of many parts, and scenes of many files.

use std::fs;

use egui::Key;
use vgeo_scene::SceneFile;

use super::rig::{self, Rig};
use crate::command::Command;

/// A square of two triangles that faces +Z.
fn square(x: f32, y: f32, side: f32) -> String {
    let corners = [[x, y], [x + side, y], [x + side, y + side], [x, y + side]];
    corners.map(|[x, y]| format!("v {x} {y} 0\n")).concat() + "f -4 -3 -2 -1\n"
}

/// Two squares that are merged into one mesh, at x = -1.5 and 1.5.
fn doors() -> Rig {
    let folder = rig::folder();
    let doors = [("west", -2.0), ("east", 1.0)].map(|(name, x)| {
        let path = folder.path().join(name).with_extension("obj");
        fs::write(&path, square(x, -0.5, 1.0)).map(|()| path).unwrap()
    });
    vgeo_builder::build_files(&doors, &folder.path().join("doors.vgeo"), &Default::default(), &|_| true).unwrap();
    let scene = "[[object]]\nsource = 'doors.vgeo'\n[[camera]]\nname = 'front'\neye = [0, 0, 8]\ntarget = [0, 0, 0]";
    fs::write(folder.path().join("doors.toml"), scene).unwrap();
    Rig::start(folder, &["doors.toml"], |_| {})
}

fn seen(rig: &mut Rig) -> [bool; 3] {
    rig.sees([-1.5, 0.0, 1.5])
}

#[test]
fn the_row_of_an_instance_selects_it_alone_for_hiding_and_isolating() {
    let mut rig = doors();
    rig.click_at(rig.place_of([1.5, 0.0, 0.0]));
    rig.until(|rig| rig.state().inspection.is_some());
    rig.click("Instances of doors.vgeo");
    rig.click("#0 west");
    assert!(rig.state().inspection.is_none() && rig.state().viewing.camera().target.x == -1.5);
    rig.look_from([0.0, 0.0, 8.0], [0.0; 3]);
    for (key, shown) in
        [(Key::H, [false, false, true]), (Key::I, [true, false, false]), (Key::Delete, [true, false, true])]
    {
        rig.key(key);
        assert_eq!(seen(&mut rig), shown, "{key:?}");
        rig.key(key);
        assert_eq!(seen(&mut rig), [true, false, true], "{key:?}");
    }
}

#[test]
fn a_ruler_follows_the_part_that_it_is_on() {
    let mut rig = doors();
    rig.measure([[-1.5, 0.0, 0.0], [1.5, 0.0, 0.0]]);
    rig.click("Instances of doors.vgeo");
    rig.click("#1 east");
    rig.enter("Offset Y", "4");
    assert!((rig.lengths()[0] - 5.0).abs() < 0.03, "{:?}", rig.lengths());
}

#[test]
fn a_merged_part_is_picked_moved_hidden_and_saved() {
    let mut rig = doors();
    rig.click_at(rig.place_of([1.5, 0.0, 0.0]));
    rig.until(|rig| rig.shows("#1 east"));
    rig.enter("Offset X", "-1.5");
    assert_eq!(seen(&mut rig), [true, true, false]);
    rig.click("Instances of doors.vgeo");
    rig.click("Hide #0 west");
    assert_eq!(seen(&mut rig), [false, true, false]);

    rig.run(Command::SaveAs(rig.path("saved.toml"), crate::state::Next::Nothing));
    rig.until(|rig| !rig.state().is_unsaved());
    let parts = SceneFile::load(&rig.path("saved.toml")).unwrap().objects.remove(0).parts;
    let parts: Vec<_> = parts.iter().map(|part| (part.name.as_str(), part.hidden, part.offset.x)).collect();
    assert_eq!(parts, [("east", false, -1.5), ("west", true, 0.0)]);
}

#[test]
fn a_scene_of_many_files_is_shown_before_all_are_open_and_names_the_one_that_is_not() {
    let folder = rig::folder();
    let tile = |nth: u8| {
        let (name, [x, y]) = (format!("{nth:02}.vgeo"), [nth % 9, nth / 9].map(|at| f32::from(at) * 1.5));
        fs::write(folder.path().join(&name), rig::container_of(&square(x, y, 1.0))).unwrap();
        format!("[[object]]\nsource = '{name}'\n")
    };
    fs::write(folder.path().join("many.toml"), (0..81).map(tile).collect::<String>()).unwrap();
    fs::write(folder.path().join("77.vgeo"), "broken").unwrap();
    let mut rig = Rig::start(folder, &[], |_| {});
    let inputs = [rig.path("many.toml").display().to_string()];
    let first = crate::files::Opened::read_soon(&inputs, &crate::files::Task::new(None, "")).unwrap();
    assert!(first.sources.waiting().count() >= 17 && first.warnings.is_empty());

    rig.run(Command::Open(inputs.into()));
    rig.until(|rig| rig.state().document().objects.len() == 81 && !rig.state().sources.has_previews());
    rig.settle();
    assert!(rig.counters().instances_drawn == 80 && rig.shows("77.vgeo") && !rig.state().is_unsaved());
}
