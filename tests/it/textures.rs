//! Textures through the commands: stored, streamed, damaged and bundled.

use glam::DVec3;
use image::{Rgb, RgbImage};
use serde_json::json;

use crate::model::{Drawn, Gltf, Part, unlit};
use crate::server::{Reply, serve};
use crate::support::{Folder, counter};

/// The last 240 by 160 texels, one to a pixel.
const CORNER: &str = "--eye 904,80,5 --target 904,80,0 --ortho 160 --set shade.antialias=off";

/// As `model.gltf`: a square of 1,024 units, with a texel for each. Gives what [`CORNER`] should show.
fn poster(folder: &Folder) -> RgbImage {
    let image = RgbImage::from_fn(1024, 1024, |x, y| {
        let grey = 128.0 + 70.0 * (f64::from(x) / 1.1).sin() * (f64::from(y * y) / 2900.0).cos();
        Rgb([grey + f64::from(x) / 30.0, grey, grey - f64::from(y) / 30.0].map(|part| part as u8))
    });
    let quad = Part::quad(DVec3::ZERO, 1024.0 * DVec3::X, 1024.0 * DVec3::Y).with("TEXCOORD_0", |u, v| [u, 1.0 - v]);
    let material = unlit(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    Gltf::new(&[&[quad]], &[material]).textured(folder, &image).write(folder);
    image::imageops::crop_imm(&image, 784, 864, 240, 160).to_image()
}

fn worst(one: &RgbImage, other: &RgbImage) -> u8 {
    one.iter().zip(other.iter()).map(|(one, other)| one.abs_diff(*other)).max().unwrap()
}

#[test]
fn lossless_textures_show_exactly_and_compact_ones_nearly_in_less_room() {
    let folder = Folder::new();
    let truth = poster(&folder);
    for (flag, storage, tolerance) in [("--textures lossless", "lossless", 1), ("", "compact", 24)] {
        folder.json(&format!("build model.gltf {flag} -o {storage}.vgeo"));
        assert_eq!(folder.json(&format!("info {storage}.vgeo"))["build_options"]["textures"], storage);
        assert!(worst(&Drawn::of(&folder, &format!("{storage}.vgeo {CORNER}")).picture, &truth) <= tolerance);
    }
    assert!(2 * folder.read("compact.vgeo").len() < folder.read("lossless.vgeo").len());
}

#[test]
fn a_url_and_a_bundle_need_only_the_tiles_of_their_view() {
    let folder = Folder::new();
    poster(&folder);
    folder.json("build model.gltf -o poster.vgeo");
    let (file, local) = (folder.read("poster.vgeo"), Drawn::of(&folder, &format!("poster.vgeo {CORNER}")).picture);
    let report =
        folder.json(&format!("render {} {CORNER} --size 240x160 -o far.png", serve(file.clone(), |_| Reply::Range)));
    assert!(folder.picture("far.png") == local && counter(&report, "texture_tiles_fetched") <= 10, "{report}");

    folder.json(&format!("capture poster.vgeo {CORNER} --size 240x160 --bundle -o shot"));
    let parts = folder.contents("shot").into_iter().filter(|(name, _)| name.extension().unwrap() == "vgeo-part");
    assert!((1..file.len() / 6).contains(&parts.map(|(_, bytes)| bytes.len()).sum()));
    std::fs::remove_file(folder.at("poster.vgeo")).unwrap();
    assert_eq!(folder.json("replay shot")["differences"], json!([]));
}

#[test]
fn a_damaged_tile_is_named_once_and_drawn_from_the_mip_above() {
    let folder = Folder::new();
    let truth = poster(&folder);
    folder.json("build model.gltf --textures lossless -o poster.vgeo");
    let mut file = folder.read("poster.vgeo");
    // The last tile lies just before the one small page, which lies just before the index.
    let index = u64::from_le_bytes(file[32..40].try_into().unwrap()) as usize;
    file[index - 2000] ^= 1;
    folder.write("poster.vgeo", file);
    let ran = folder.run(&format!("render poster.vgeo {CORNER} --size 240x160 -o out.png"));
    assert_eq!(ran.err.matches("tile 7,7 of mip 0 of texture 0").count(), 1, "{}", ran.err);
    assert!(ran.err.contains("as tiles of textures could not be read"), "{}", ran.err);
    let [sound, damaged] = [0, 120].map(|left| {
        let part = |image: &RgbImage| image::imageops::crop_imm(image, left, 40, 100, 120).to_image();
        worst(&part(&folder.picture("out.png")), &part(&truth))
    });
    assert!(sound <= 1 && (5..100).contains(&damaged), "{sound} {damaged}");
    assert!(folder.run("validate poster.vgeo").out.contains("tile 7,7 of mip 0"));
}

#[test]
fn the_fixtures_of_both_versions_keep_their_textures() {
    let folder = Folder::new();
    let colour = |x: u32, y: u32| {
        let wave = 100.0 * (f64::from(x) / 3.0).sin() * (f64::from(y) / 40.0).cos();
        Rgb([(128.0 + wave) as u8, (x / 2) as u8, (y / 2) as u8])
    };
    let truth = RgbImage::from_fn(240, 160, |x, y| colour(x + 60, y + 100));
    for (version, tolerance) in [(1, 1), (2, 24)] {
        let file = format!("'{}/tests/fixtures/version-{version}/poster.vgeo'", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(folder.json(&format!("validate {file}"))["valid"], true);
        let view = format!("{file} --eye 180,80,5 --target 180,80,0 --ortho 160 --set shade.antialias=off");
        assert!(worst(&Drawn::of(&folder, &view).picture, &truth) <= tolerance, "version {version}");
    }
}
