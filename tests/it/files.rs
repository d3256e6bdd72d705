//! Files of other programs, where only a build or a picture shows that they were read right.

use std::collections::BTreeSet;

use crate::support::*;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/files");
/// The square from -1 to 1 fills the picture.
const FRONT: &str = "--eye 0,0,5 --target 0,0,0 --ortho 2 --size 96x96 --set shade.antialias=off -o out.png";

/// How many colours a picture has along its middle row, away from its ends.
fn shades(folder: &Folder, arguments: &str) -> usize {
    folder.json(&format!("render {arguments} {FRONT}"));
    let picture = folder.picture("out.png");
    (2..94).map(|x| picture[(x, 30)].0).collect::<BTreeSet<_>>().len()
}

#[test]
fn sides_with_no_normals_are_flat_where_the_file_says_so() {
    let folder = Folder::new();
    let prism = std::fs::read_to_string(format!("{SAMPLES}/obj/prism_s_off.obj")).unwrap();
    folder.write("flat.obj", &prism);
    folder.write("smooth.obj", prism.replace("s off", "s 1"));
    let faces = prism.lines().filter(|line| line.starts_with("f ")).enumerate();
    let groups: String = faces.map(|(nth, face)| format!("s {}\n{face}\n", 1 + nth / 2)).collect();
    folder.write("groups.obj", prism.split("s off").next().unwrap().to_owned() + &groups);
    // Six of its twelve sides face the eye.
    for name in ["flat.obj", "groups.obj", &format!("'{SAMPLES}/gltf/no_normals_prism.gltf'")] {
        assert_eq!(shades(&folder, &format!("{name} --mode normals")), 6, "{name}");
    }
    assert!(shades(&folder, "smooth.obj --mode normals") > 50);
}

#[test]
fn a_container_goes_without_a_damaged_texture_and_names_no_folder() {
    let folder = Folder::new();
    folder.write("anna/glow.gltf", std::fs::read(format!("{SAMPLES}/gltf/emissive_missing.gltf")).unwrap());
    folder.write("anna/not_there.png", "no picture");
    folder.json(&format!("build '{}' -o out.vgeo", folder.at("anna/glow.gltf").display()));
    let container = vgeo_container::Container::open_path(&folder.at("out.vgeo")).unwrap();
    let [warning] = &container.summary().warnings[..] else { panic!("there is one warning") };
    assert!(warning.starts_with("not_there.png: it cannot be decoded"), "{warning}");
    assert_eq!((container.materials()[0].emissive, container.materials()[0].textures[4]), ([0.0; 3], None));
}

#[test]
fn rasters_of_two_maps_are_not_laid_on_top_of_each_other() {
    let ran = Folder::new().run(&format!("render '{SAMPLES}/tif/west.tif' '{SAMPLES}/tif/merc3395.tif' -o out.png"));
    ran.failed(1, &["merc3395.tif: its coordinate system", "west.tif"]);
}

#[test]
fn rasters_of_one_map_lie_side_by_side_with_no_gap() {
    let folder = Folder::new();
    let [west, east] = ["west", "east"].map(|name| format!("{SAMPLES}/tif/{name}.tif"));
    let terrain = |source: &str, x: f64| format!("[[terrain]]\nsource = '{source}'\nposition = [{x}, 0, 0]\n");
    folder.write("saved.toml", terrain(&west, 0.0) + &terrain(&east, 410.0));
    // From above, at two units a pixel, along a strip that is 1,000 wide and within their rows.
    for (inputs, middle) in
        [(format!("'{west}' '{east}'"), 405), (format!("'{east}' '{west}'"), -5), ("saved.toml".into(), 405)]
    {
        let view = format!("--eye {middle},900,180 --target {middle},0,180 --up 0,0,-1 --ortho 16 --size 500x8");
        let (_, depth) = folder.render(&format!("{inputs} {view}"));
        for row in depth.chunks(500) {
            let first = row.iter().position(|&depth| depth != 0.0).unwrap();
            assert!((47..=48).contains(&first) && covered(&row[first..first + 404]) == 404, "{inputs}: {row:?}");
            assert!((404..=406).contains(&covered(row)), "{inputs}");
        }
    }
}
