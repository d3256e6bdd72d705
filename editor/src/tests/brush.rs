//! Carving, filling and placing blocks.

use egui::{Key, PointerButton, vec2};

use super::rig::{self, Rig};

/// Level ground at y = 0 with a route along X, from 20 above the middle of a cell.
fn plain(world: &str) -> Rig {
    let (folder, land) = (
        rig::folder(),
        "biome = [{ name = 'flat', hills = 0, roughness = 0 }]\nroute = { from = [-9, 6], to = [9, 6] }",
    );
    std::fs::write(folder.path().join("plain.toml"), format!("world = {{ view_distance = 100, {world} }}\n{land}"))
        .unwrap();
    let camera = "[[camera]]\nname = 'down'\neye = [0.5, 20, 0.5]\ntarget = [0.5, 0, 0.5]\nup = [0, 0, -1]";
    std::fs::write(
        folder.path().join("scene.toml"),
        format!("[[terrain]]\nsource = 'plain.toml'\n{camera}\n[settings]\nshade.shadows = false"),
    )
    .unwrap();
    let mut rig = Rig::start(folder, &["scene.toml"], |_| {});
    rig.key(Key::B);
    rig
}

fn touch(rig: &mut Rig) {
    rig.click_at(rig.view().center());
}

#[track_caller]
fn assert_height(rig: &mut Rig, height: f64) {
    rig.settle();
    let found = 20.0 - rig.picture().depth_at([0.5; 2]).unwrap();
    assert!((found - height).abs() < 0.1, "{found}: {:?}", rig.state().document().to_file().objects[0].edits);
}

#[test]
fn the_brush_carves_and_fills_and_says_when_it_blocks_a_route() {
    let edits: [&dyn Fn(&mut Rig); 4] = [
        &touch,
        &|rig| {
            assert_height(rig, -2.0);
            rig.click("Fill");
            rig.choose("Shape", "box");
            rig.enter("Width", "6");
            touch(rig);
        },
        &|rig| {
            assert_height(rig, 1.0);
            rig.click_at(rig.view().center() + vec2(0.0, 0.3 * rig.view().height()));
            rig.until(|rig| rig.shows("An edit blocks the route 'route'"));
        },
        &|rig| rig.click("Remove edit 2"),
    ];
    let mut rig = plain("step = 0.5").keeps("scene.toml", &edits);
    assert_height(&mut rig, -2.0);
    rig.key(Key::B);
    let from = rig.view().center() - vec2(200.0, 100.0);
    rig.drag(PointerButton::Primary, from, from + vec2(200.0, 0.0));
    rig.until(|rig| rig.state().document().objects.iter().all(|(_, it)| it.edits.as_ref().unwrap().strokes.len() > 3));
}

#[test]
fn blocks_are_removed_and_placed_and_water_flows() {
    let edits: [&dyn Fn(&mut Rig); 4] = [
        &touch,
        &|rig| {
            assert_height(rig, -1.0);
            rig.choose("Block", "brick");
            touch(rig);
        },
        &touch,
        &|rig| {
            assert_height(rig, 1.0);
            rig.choose("Block", "water");
            touch(rig);
        },
    ];
    let mut rig = plain("blocks = true").keeps("scene.toml", &edits);
    assert_height(&mut rig, 1.94);
    let edits = rig.state().document().objects.iter().next().unwrap().1.edits.clone().unwrap();
    assert_eq!([[1, 1, 0], [1, 0, 0], [8, 0, 0]].map(|at| edits.cell(at.into()).unwrap().level()), [7, 8, 1]);
}
