//! The fixture of the container's version 2, which every later release must read the same.

use glam::dvec3;

use crate::model::{Drawn, is_red};
use crate::support::Folder;

#[test]
fn a_container_of_version_2_keeps_its_flush_face_its_colours_its_tangents_and_its_view() {
    let (folder, file) =
        (Folder::new(), format!("'{}/tests/fixtures/version-2/wall.vgeo'", env!("CARGO_MANIFEST_DIR")));
    assert_eq!(folder.json(&format!("validate {file}"))["valid"], true);
    let view = format!("{file} --eye 0.3,0.2,5 --target 0,0,0 --ortho 2");
    let picture = Drawn::of(&folder, &view).picture;
    assert!((100..140).all(|x| is_red(&picture[(x, 80)])), "the door");
    assert_eq!([picture[(20, 80)].0, picture[(220, 80)].0], [[0, 255, 0], [0, 0, 255]]);
    assert!(Drawn::of(&folder, &format!("{view} --mode normals")).degrees_off([60, 30], dvec3(0.0, 0.6, 0.8)) < 2.0);
    assert!(Drawn::of(&folder, &file).covered > 3000.0, "the stray is framed");
}

#[test]
fn a_container_of_merged_parts_keeps_their_names_and_their_triangles() {
    let (folder, file) = (Folder::new(), format!("{}/tests/fixtures/version-2/parts.vgeo", env!("CARGO_MANIFEST_DIR")));
    assert_eq!(folder.json(&format!("validate '{file}'"))["valid"], true);
    let covered = ["", "[[object.part]]\nname = 'small'\nhidden = true"].map(|edit| {
        folder.write("scene.toml", format!("[[object]]\nsource = '{file}'\n{edit}"));
        Drawn::of(&folder, "scene.toml --eye 0,0,5 --target 0,0,0 --ortho 8").covered
    });
    assert_eq!(covered, [2000.0, 1600.0]);
}
