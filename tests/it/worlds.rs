//! Caves, blocks, plans and `.vox` files, as the commands take them.

use std::collections::HashSet;

use dot_vox::{DotVoxData, SceneNode};
use glam::{Affine3A, DVec3, IVec3, Mat3, Vec3};

use crate::mesh::Mesh;
use crate::support::{Folder, covered, number};

const ALL: &str = "--set cull.enabled=off --set lod.threshold=0 --size 64x64";

#[test]
fn no_cull_changes_a_pixel_inside_either_demo() {
    let folder = Folder::new();
    for demo in ["demo:caves", "demo:blocks"] {
        let audit = folder.json(&format!("audit {demo} --camera inside --size 200x120"));
        assert!(audit["wrongly_culled_pixels"] == 0 && audit["passed"] == true, "{demo}");
        assert_eq!(folder.json(&format!("terrain route {demo}"))["passed"], true);
    }
}

#[test]
fn a_plan_draws_as_its_recipe_does_and_an_edit_that_blocks_its_route_is_reported() {
    let folder = Folder::new();
    let recipe = "world = { view_distance = 300 }\ncave = [{ position = [0, 0], length = 60, chambers = 0 }]\n";
    folder.write("hill.toml", recipe);
    folder.json("terrain plan hill.toml -o hill.plan");
    let view = "--eye 0,60,10 --target 0,0,0 --size 96x64";
    let [by_recipe, by_plan] = ["hill.toml", "hill.plan"].map(|input| folder.render(&format!("{input} {view}")).1);
    assert!(by_recipe == by_plan && covered(&by_plan) > 0);

    let at = &folder.json("terrain route hill.plan")["points"][100];
    folder.write(
        "scene.toml",
        format!(
            "[[terrain]]\nsource = 'hill.plan'\nedit = [{{ shape = 'sphere', fill = true, at = {at}, radius = 2 }}]"
        ),
    );
    let warnings = folder.json(&format!("capture scene.toml {view} --bundle -o kept"))["warnings"].to_string();
    assert!(warnings.contains("an edit blocks the route 'cave 1'"), "{warnings}");
    folder.run("terrain route scene.toml").failed(1, &["'cave 1'", "drawn mesh"]);

    let saved = folder.read("hill.plan");
    folder.write("hill.toml", recipe.replace("60", "65"));
    folder.run("render hill.plan -o out.png").failed(1, &["hill.plan", "does not match"]);
    assert!(folder.read("hill.plan") == saved && folder.json("replay kept")["same"] == true);
}

/// The cells that a file fills, with Y up, by another program's reader.
fn cells_of(file: &DotVoxData) -> HashSet<IVec3> {
    let (mut cells, mut waiting) = (HashSet::new(), vec![(0, Affine3A::IDENTITY)]);
    let mut place = |model: &dot_vox::Model, above: Affine3A| {
        let half = glam::UVec3::new(model.size.x, model.size.y, model.size.z) / 2;
        let centres =
            model.voxels.iter().map(|it| Vec3::from([it.x, it.y, it.z].map(f32::from)) + 0.5 - half.as_vec3());
        cells.extend(
            centres.map(|at| above.transform_point3(at)).map(|at| Vec3::new(at.x, at.z, -at.y).floor().as_ivec3()),
        );
    };
    while let Some((id, above)) = waiting.pop() {
        match file.scenes.get(id as usize) {
            None => place(&file.models[0], above),
            Some(SceneNode::Group { children, .. }) => waiting.extend(children.iter().map(|&child| (child, above))),
            Some(SceneNode::Shape { models, .. }) => place(&file.models[models[0].model_id as usize], above),
            Some(SceneNode::Transform { attributes, frames, child, .. }) => {
                let turn = frames[0]
                    .orientation()
                    .map_or(Mat3::IDENTITY, |it| Mat3::from_cols_array_2d(&it.to_cols_array_2d()));
                let shift = frames[0].position().map_or(Vec3::ZERO, |it| IVec3::new(it.x, it.y, it.z).as_vec3());
                let is_shown = attributes.get("_hidden").is_none_or(|it| it != "1");
                waiting.extend(is_shown.then(|| (*child, above * Affine3A::from_mat3_translation(turn, shift))));
            }
        }
    }
    cells
}

/// Gives the mesh, which has just the exposed faces, and holds just the cells.
#[track_caller]
fn assert_exposed(folder: &Folder, path: &str) -> Mesh {
    let cells = cells_of(&dot_vox::load_bytes(&folder.read(path)).unwrap());
    let beside =
        cells.iter().flat_map(|&cell| IVec3::AXES.into_iter().flat_map(move |axis| [cell + axis, cell - axis]));
    folder.json(&format!("export '{path}' {ALL} -o all.ply"));
    let mesh = Mesh::from_ply(&folder.read("all.ply"));
    let area: f64 = mesh.corners().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert_eq!(
        (area, mesh.volume().round()),
        (beside.filter(|it| !cells.contains(it)).count() as f64, cells.len() as f64),
        "{path}"
    );
    mesh
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A rough ball across several tiles, a copy that is turned and touches it, and one that is hidden.
fn balls() -> Vec<u8> {
    let chunk = |name: &str, parts: &[Vec<u8>]| {
        [name.into(), words(&[parts.concat().len() as u32, 0]), parts.concat()].concat()
    };
    let attributes = |pairs: &[&str]| {
        let texts = pairs.iter().flat_map(|text| [words(&[text.len() as u32]), text.as_bytes().to_vec()]).flatten();
        [words(&[pairs.len() as u32 / 2]), texts.collect()].concat()
    };
    let transform = |id: u32, own: &[&str], child: u32, frame: &[&str]| {
        chunk("nTRN", &[words(&[id]), attributes(own), words(&[child, u32::MAX, 0, 1]), attributes(frame)])
    };
    let all = (0..41_u8).flat_map(|x| (0..36).flat_map(move |y| (0..23).map(move |z| [x, y, z, 1 + z / 12])));
    let is_in = |[x, y, z, _]: &[u8; 4]| {
        DVec3::from([*x, *y, *z].map(f64::from)).distance(DVec3::new(14.0, 18.0, 4.0)) < 24.0 + f64::from(x / 3 % 2)
    };
    let voxels: Vec<_> = all.filter(is_in).collect();
    let chunks = [
        chunk("SIZE", &[words(&[41, 36, 23])]),
        chunk("XYZI", &[words(&[voxels.len() as u32]), voxels.concat()]),
        transform(0, &[], 1, &[]),
        chunk("nGRP", &[words(&[1, 0, 3, 2, 3, 4])]),
        transform(2, &[], 5, &[]),
        transform(3, &[], 5, &["_t", "25 3 -4", "_r", "22"]),
        transform(4, &["_hidden", "1"], 5, &["_t", "90 0 0"]),
        chunk("nSHP", &[words(&[5, 0, 1, 0, 0])]),
        chunk("RGBA", &[[[255, 0, 0, 255], [0, 0, 255, 255]].repeat(128).concat()]),
    ];
    [b"VOX \x96\0\0\0MAIN".to_vec(), words(&[0, chunks.concat().len() as u32]), chunks.concat()].concat()
}

#[test]
fn a_vox_is_drawn_closed_with_just_its_exposed_faces_in_its_colours_and_keeps_its_outline_from_afar() {
    let folder = Folder::new();
    folder.write("Balls.VOX", balls());
    let mesh = assert_exposed(&folder, "Balls.VOX");
    assert!(mesh.open_edges() == 0);
    let view = "Balls.VOX --eye -10,0,300 --target -10,0,0 --ortho 80 --size 80x80 --mode base-colour";
    let fine = covered(&folder.render(view).1) as f64;
    let [under, over] = [48, 36].map(|y| folder.picture("out.png")[(36, y)].0);
    assert!(under[0] > 150 && under[2] < 9 && over[2] > 150 && over[0] < 9, "{under:?} {over:?}");
    let (report, coarse) = folder.render(&format!("{view} --set lod.threshold=2.5"));
    assert!(
        (1.0..1.2).contains(&(covered(&coarse) as f64 / fine))
            && number(&report["counters"]["triangles_drawn"]) < mesh.triangles.len() as f64 / 2.0
    );
}

#[test]
fn a_damaged_vox_is_refused_by_name() {
    let (folder, whole) = (Folder::new(), balls());
    let at = |text: &[u8]| whole.windows(text.len()).position(|it| it == text).unwrap();
    let with = |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
    for (bytes, why) in [
        (whole[..whole.len() - 9].to_vec(), "cut short"),
        (with(0, b"FOX"), "not a MagicaVoxel"),
        (with(at(b"XYZI") + 12, &words(&[u32::MAX])), "XYZI is damaged"),
        (with(at(b"SIZE") + 12, &words(&[4])), "outside its model"),
        (with(at(b"nGRP") + 24, &words(&[0])), "runs in a circle"),
        (with(at(b"nGRP") + 24, &words(&[9])), "node 9"),
        (with(at(b"nSHP") + 24, &words(&[1])), "model 1"),
        (with(at(b"25 3 -4"), b"9e9"), "nTRN is damaged"),
    ] {
        folder.write("bad.vox", bytes);
        folder.run("info bad.vox").failed(1, &["bad.vox", why]);
    }
}

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn real_vox_files_have_the_area_of_their_exposed_faces() {
    let data = std::env::var("VGEO_SHARED_DATA").unwrap();
    for name in ["scene_house6", "study", "test_multiple_model_scene"] {
        assert_exposed(&Folder::new(), &format!("{data}/vox/{name}.vox"));
    }
}
