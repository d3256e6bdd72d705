//! A terrain's edits in a scene file.

use std::path::Path;

use glam::{DVec3, I64Vec3};
use vgeo_scene::{SceneFile, Shape, Voxel};

const EDITS: &str = "[[terrain]]\nsource = 'land.toml'\n\
    [[terrain.edit]]\nshape = 'Capsule'\nat = [1, 2, 3]\nto = [4, 5, 6]\nradius = 0.5\n\
    [[terrain.edit]]\nshape = 'box'\nfill = true\nat = [0, 0, 0]\nsize = 2\n\
    [[terrain.cube]]\nat = [-1, 0, 2]\ncells = [[17, 3, 0], [256, 1, 265]]\n";

fn parse(text: &str) -> Result<SceneFile, String> {
    SceneFile::parse(text, Path::new("/scenes/land.toml")).map_err(|error| error.to_string())
}

#[test]
fn edits_are_read_and_written_in_order_and_only_changed_cubes_are_kept() {
    let mut scene = parse(EDITS).unwrap();
    let edits = scene.objects[0].edits_mut();
    assert_eq!(
        edits.strokes.iter().map(|it| (it.shape, it.fills)).collect::<Vec<_>>(),
        [(Shape::Capsule(DVec3::new(4.0, 5.0, 6.0), 0.5), false), (Shape::Box(DVec3::splat(2.0)), true)]
    );
    let cells = [[-13, 0, 33], [-12, 0, 33], [-16, 1, 32]].map(|at| edits.cell(at.into()));
    assert_eq!(cells, [Some(Voxel::AIR), None, Some(Voxel::SOURCE)]);
    [Some(Voxel(9)), None].into_iter().for_each(|voxel| edits.set_cell(I64Vec3::splat(100), voxel));
    let text = scene.to_text(Path::new("/scenes/land.toml"));
    assert!(text.matches("[[terrain.cube]]").count() == 1 && text.contains("[[17, 3, 0], [256, 1, 265]]"), "{text}");
    assert_eq!(parse(&text).unwrap().objects, scene.objects);
}

#[test]
fn a_wrong_edit_is_refused_with_its_line_and_key() {
    for (right, wrong, words) in [
        ("'box'", "'cone'", "line 9: 'shape'"),
        ("radius = 0.5", "radius = -1", "line 7: 'radius'"),
        ("size = 2", "radius = 2", "line 12: unknown key 'radius'"),
        ("[4, 5, 6]", "[nan, 5, 6]", "'radius'"),
        ("[17, 3, 0]", "[17, 300, 0]", "line 15: 'cells'"),
        ("[256, 1, 265]", "[4095, 2, 1]", "line 15: 'cells'"),
        ("265]", "266]", "'cube'"),
    ] {
        let error = parse(&EDITS.replace(right, wrong)).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
