//! The maps of an MTL file, as the programs that write them mean them.

use std::io::Cursor;

use image::{ImageFormat, Rgb32FImage};
use vgeo_container::{Alpha, Wrap};

use crate::support::*;

const TRIANGLE: &str = "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 0 1 0 1 0 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";

fn with(statements: &str, images: &[(&str, Vec<u8>)]) -> Loaded {
    let folder = Folder::new();
    images.iter().for_each(|(name, bytes)| _ = folder.write(name, bytes));
    folder.write(
        "a.mtl",
        if statements.contains("newmtl") { statements.into() } else { format!("newmtl m\n{statements}") },
    );
    let mut loaded = folder.load("a.obj", format!("mtllib a.mtl\n{TRIANGLE}"));
    loaded.folder = Some(folder);
    loaded
}

fn grey(value: u8) -> Vec<u8> {
    png(1, 1, |_, _| [value, value, value, 255])
}

#[test]
fn a_name_may_be_quoted_and_options_may_follow_it() {
    for statement in ["-s 2 2 \"a b.png\"", "'a b.png' -s 2 2", "a b.png  -clamp off -s 2 2 1", "-S 2 2\ta b.png"] {
        let loaded = with(&format!("newmtl \"m\"\nmap_Kd {statement}"), &[("a b.png", grey(7))]);
        assert_eq!(loaded.texels(0, 0), [[7, 7, 7, 255]], "{statement}");
        assert_eq!(loaded.model.materials[0].textures[0].unwrap().transform[0][0], 2.0);
    }
    let folder = Folder::new();
    folder.write("a b.mtl", "newmtl other\n");
    folder.write("c d.mtl", "newmtl m\nPm 0.5\n");
    let loaded = folder.load("a.obj", format!("{TRIANGLE}mtllib \"a b.mtl\" \"c d.mtl\"\n"));
    assert_eq!((loaded.model.materials[0].metallic, loaded.model.warnings.len()), (0.5, 0));
}

#[test]
fn vertex_colours_stay_where_no_texture_replaces_them() {
    let colour = |statements| with(statements, &[("a.png", grey(90))]).corners(0)[0].colour;
    let red = Some([255, 0, 0, 255]);
    assert_eq!(["map_Kd a.png", "map_Kd gone.png", "map_d a.png"].map(colour), [None, red, red]);

    let folder = Folder::new();
    folder.write("a.png", grey(90));
    folder.write("a.mtl", "newmtl m\nmap_Kd a.png\nnewmtl bare\n");
    let loaded = folder.load("a.obj", format!("mtllib a.mtl\n{TRIANGLE}usemtl bare\nf 1/1 3/1 2/1\n"));
    assert_eq!([0, 1].map(|triangle| loaded.corners(triangle)[0].colour), [None, red]);
}

#[test]
fn an_opacity_map_cuts_out_or_blends_by_what_it_holds() {
    let across = |amount: fn(u32) -> u8| png(32, 4, |x, _| [amount(x), amount(x), amount(x), 255]);
    let soft_edge = across(|x| (x.saturating_sub(14) * 64).min(255) as u8);
    let window = across(|x| [0, 255, 255, 90][x as usize / 8]);
    for (image, alpha) in [(soft_edge, Alpha::Mask(0.5)), (window, Alpha::Blend), (grey(90), Alpha::Blend)] {
        let expected: Vec<_> = image::load_from_memory(&image).unwrap().to_luma8().into_raw();
        let loaded = with("Kd 0 1 0\nmap_d a.png", &[("a.png", image)]);
        assert_eq!(
            (loaded.model.materials[0].alpha, loaded.model.materials[0].base_colour),
            (alpha, [0.0, 1.0, 0.0, 1.0])
        );
        assert_eq!(loaded.texels(0, 0), expected.into_iter().map(|alpha| [255, 255, 255, alpha]).collect::<Vec<_>>());
    }
    assert_eq!(with("map_d a.png", &[("a.png", grey(255))]).model.materials[0].alpha, Alpha::Opaque);
}

#[test]
fn roughness_and_metalness_share_a_texture() {
    let images = [("r.png", grey(40)), ("m.png", grey(200)), ("both.png", png(1, 1, |_, _| [0, 40, 200, 255]))];
    for statements in [
        "Pm 0\nmap_Pr r.png\nmap_Pm m.png",
        "map_Pr -imfchan g both.png\nmap_Pm -imfchan b both.png",
        "# Blender 4.1 MTL File\nnewmtl m\nNs 250\nmap_Ns r.png\nmap_refl m.png",
    ] {
        let loaded = with(statements, &images);
        assert_eq!((loaded.model.materials[0].roughness, loaded.model.materials[0].metallic), (1.0, 1.0));
        assert_eq!(loaded.texels(0, 1), [[255, 40, 200, 255]], "{statements}");
    }
    assert_eq!(with("map_Pr r.png", &images).model.materials[0].metallic, 0.0);
    assert_eq!(with("map_Ns r.png", &images).model.textures.len(), 0);
}

#[test]
fn a_bump_map_is_used_only_if_it_holds_normals() {
    let images = [("flat.png", png(1, 1, |_, _| [128, 128, 255, 255])), ("heights.png", grey(200))];
    let loaded = with("bump flat.png -bm 0.5", &images);
    assert_eq!((loaded.texels(0, 2), loaded.model.materials[0].normal_scale), (vec![[128, 128, 255, 255]], 0.5));
    let loaded = with("map_bump heights.png", &images);
    assert!(loaded.model.textures.is_empty() && loaded.warns("\"heights.png\" holds heights"));
}

#[test]
fn a_missing_emissive_map_leaves_no_glow() {
    assert_eq!(with("Ke 1 1 1\nmap_Ke gone.png", &[]).model.materials[0].emissive, [0.0; 3]);
}

#[test]
fn floating_point_texels_are_light_in_a_colour_and_numbers_in_data() {
    for (name, format) in [("a.exr", ImageFormat::OpenExr), ("a.tif", ImageFormat::Tiff)] {
        let mut encoded = Cursor::new(Vec::new());
        Rgb32FImage::from_pixel(1, 1, [0.216, 0.502, 7.0].into()).write_to(&mut encoded, format).unwrap();
        let loaded = with(&format!("map_Kd {name}\nnorm {name}"), &[(name, encoded.into_inner())]);
        assert_eq!([loaded.texels(0, 0), loaded.texels(0, 2)], [[[128, 188, 255, 255]], [[55, 128, 255, 255]]]);
    }
}

#[test]
fn each_face_takes_the_tile_that_it_lies_in() {
    for (mark, names) in [("<UDIM>", ["1001", "1012"]), ("<udim>", ["1001", "1012"]), ("<UVTILE>", ["u1_v1", "u2_v2"])]
    {
        let folder = Folder::new();
        folder.write(&format!("a.{}.png", names[0]), grey(10));
        folder.write(&format!("a.{}.png", names[1]), grey(20));
        folder.write("a.mtl", format!("newmtl m\nmap_Kd a.{mark}.png\n"));
        let uvs = "vt 0 0\nvt 1 0\nvt 1 1\nvt 2 1\nvt 1.25 2\nvt 5.5 0.5\n";
        let faces = "f 1/1 2/2 3/3\nf 1/3 2/4 3/5\nf 1/3 2/2 3/1\nf 1/6 2/6 3/6\n";
        let loaded = folder.load("a.obj", format!("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n{uvs}usemtl m\n{faces}"));
        assert_eq!(loaded.meshes[0].materials, [0, 1, 0, 2]);
        assert_eq!([0, 1].map(|material| loaded.texels(material, 0)[0][0]), [10, 20]);
        // The top of the second tile, a quarter of the way along.
        let (used, [u, v]) = (loaded.model.materials[1].textures[0].unwrap(), loaded.corners(1)[2].uvs[0].unwrap());
        assert_eq!((used.transform.map(|[a, b, c]| a * u + b * v + c), used.wrap), ([0.25, 0.0], [Wrap::Clamp; 2]));
        assert!(loaded.model.warnings.len() == 1 && loaded.warns("is missing"));
    }
}
