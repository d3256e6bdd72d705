//! The small files of `tests/fixtures/files`, most of them against a twin that says the same thing plainly.

use std::path::{Path, PathBuf};

use vgeo_container::{Alpha, Material};
use vgeo_import::Smoothing;

use crate::support::*;

fn path(name: &str) -> PathBuf {
    let folder = name.rsplit_once('.').unwrap().1;
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/files").join(folder).join(name)
}

fn sample(name: &str) -> Loaded {
    load(&path(name)).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn each_file_gives_what_its_plain_twin_does() {
    for (name, twin) in [
        ("tiff_texture.obj", "texture_only.obj"),
        ("quoted_library.obj", "texture_only.obj"),
        ("quoted_texture.obj", "texture_only.obj"),
        ("texture_and_colours.obj", "texture_only.obj"),
        ("texture_and_colours.ply", "texture_only.ply"),
        ("names_cp1251.obj", "names_utf8.obj"),
        ("blender_bump.obj", "norm.obj"),
        ("float_255.ply", "colours_only.ply"),
        ("face_and_white_vertex.ply", "colours_only.ply"),
        ("transmission_texture_zero.gltf", "transmission_none.gltf"),
    ] {
        let look = |name: &str| {
            let loaded = sample(name);
            assert_eq!(loaded.model.warnings, [""; 0], "{name}");
            let materials = loaded.model.materials.iter();
            let materials: Vec<_> = materials.map(|it| Material { name: String::new(), ..it.clone() }).collect();
            let mips: Vec<_> =
                loaded.model.textures.iter().map(|texture| crate::support::decoded(texture).unwrap()).collect();
            ([0, 1].map(|triangle| (loaded.corners(triangle), loaded.meshes[0].materials[triangle])), materials, mips)
        };
        assert_eq!(look(name), look(twin), "{name}");
    }
    assert_eq!(sample("texture_only.obj").texels(0, 0), [[160, 110, 80, 255]; 4]);
    assert_eq!(sample("colours_only.ply").corners(0)[0].colour, Some([160, 110, 80, 255]));
    assert_eq!(sample("norm.obj").texels(0, 2), [[218, 128, 218, 255]]);
    let colours = sample("names_cp1251.obj").model.materials.into_iter().map(|material| material.base_colour);
    assert_eq!(colours.collect::<Vec<_>>(), [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    assert_eq!(sample("transmission_none.gltf").model.materials[0].alpha, Alpha::Opaque);
}

#[test]
fn maps_make_metal_and_glass() {
    let metal = sample("map_pm.obj");
    assert_eq!((metal.model.materials[0].metallic, metal.model.materials[0].roughness), (1.0, 1.0));
    assert_eq!(metal.texels(0, 1), [[255; 4]]);
    let glass = sample("map_d_glass.obj");
    assert_eq!((glass.model.materials[0].alpha, glass.texels(0, 0)), (Alpha::Blend, vec![[120, 180, 255, 90]]));
}

#[test]
fn specular_gold_is_metallic_gold() {
    let [old, new] = ["specgloss_gold.gltf", "metalrough_gold.gltf"].map(|name| {
        let material = sample(name).model.materials.remove(0);
        [&material.base_colour[..], &[material.metallic, material.roughness]].concat()
    });
    assert!(old.iter().zip(&new).all(|(old, new)| (old - new).abs() < 1e-5), "{old:?}, not {new:?}");
}

#[test]
fn prisms_ask_for_flat_sides() {
    for name in ["prism_s_off.obj", "no_normals_prism.gltf"] {
        assert_eq!(sample(name).meshes[0].smoothings, [Smoothing::Flat; 24], "{name}");
    }
}

#[test]
fn each_model_lies_where_its_file_puts_it() {
    for (name, triangles, expected) in [
        ("crlf_after_end_header.ply", 1, [[0.0; 3], [1.0, 1.0, 0.0]]),
        ("skin_under_scaled_root.gltf", 2, [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]),
        ("morph_default_weight.gltf", 2, [[-1.0, -1.0, 0.0], [1.0, 4.0, 0.0]]),
        ("node_hidden.gltf", 2, [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]),
        ("node_hidden_required.gltf", 2, [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]),
        ("cesium_rtc.gltf", 2, [[499_999.0, 3_999_999.0, 0.0], [500_001.0, 4_000_001.0, 0.0]]),
        ("integer_as_decimal.gltf", 2, [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]]),
    ] {
        let loaded = sample(name);
        let rounded = loaded.bounds().map(|corner| corner.map(|part| (part * 1e5).round() / 1e5));
        assert_eq!((loaded.triangles().len(), rounded), (triangles, expected), "{name}");
    }
}

#[test]
fn a_sampler_may_ask_for_the_nearest_texel() {
    let is_nearest = |name| sample(name).model.materials[0].textures[0].unwrap().nearest;
    assert_eq!(["nearest.gltf", "emissive_missing.gltf"].map(is_nearest), [true, false]);
}

#[test]
fn a_surface_does_not_glow_without_its_emissive_texture() {
    let loaded = sample("emissive_missing.gltf");
    assert!(loaded.warns("\"not_there.png\" is missing"));
    assert_eq!(loaded.model.materials[0].emissive, [0.0; 3]);
}

#[test]
fn a_file_that_needs_a_later_reader_is_refused() {
    let message = load(&path("min_version.gltf")).unwrap_err().to_string();
    assert!(message.contains("min_version.gltf: it needs a reader of glTF 2.1"), "{message}");
}
