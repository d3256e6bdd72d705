//! Mips and tiles, as they are read back.

use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use vgeo_builder::{BuildOptions, TextureStorage, build_file};
use vgeo_container::{Container, TILE_BORDER, TILE_SIDE};

/// A triangle that shows all of an image. Gives the container with its bytes.
fn built_with(material: Value, image: &RgbaImage, edit: impl FnOnce(&mut BuildOptions)) -> (Container, Vec<u8>) {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), BuildOptions::default());
    let vertices = [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0_f32]].map(|[x, y]| [x, y, 0.0, x, y]);
    std::fs::write(folder.path().join("a.bin"), bytemuck::bytes_of(&vertices)).unwrap();
    image.save(folder.path().join("a.png")).unwrap();
    let accessor =
        |kind, offset| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 3, "type": kind});
    let gltf = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "accessors": [accessor("VEC3", 0), accessor("VEC2", 12)],
        "bufferViews": [{"buffer": 0, "byteLength": 60, "byteStride": 20}], "buffers": [{"uri": "a.bin", "byteLength": 60}],
        "materials": [material], "images": [{"uri": "a.png"}], "textures": [{"source": 0}],
    });
    let (source, output) = (folder.path().join("a.gltf"), folder.path().join("a.vgeo"));
    std::fs::write(&source, gltf.to_string()).unwrap();
    edit(&mut options);
    build_file(&source, &output, &options, &|_| true).unwrap();
    (Container::open_path(&output).unwrap(), std::fs::read(output).unwrap())
}

fn mips_of(container: &Container) -> Vec<Vec<[u8; 4]>> {
    (0..container.textures()[0].mips).map(|mip| container.read_mip(0, mip).unwrap().as_chunks().0.to_vec()).collect()
}

fn mips(material: Value, image: &RgbaImage) -> Vec<Vec<[u8; 4]>> {
    mips_of(&built_with(material, image, |_| {}).0)
}

fn image(width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba(texel(x, y)))
}

/// Smooth colours with some grain, and with `has_alpha` an alpha of noise.
fn photograph(width: u32, height: u32, has_alpha: bool) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(3);
    image(width, height, |x, y| {
        let grain = 100.0 + 8.0 * random.f32();
        let [red, green, blue] =
            [17.0, 23.0, 31.0].map(|wave| (grain + 90.0 * (x as f32 / wave).sin() * (y as f32 / wave).cos()) as u8);
        [red, green, blue, if has_alpha { random.u8(..) } else { 255 }]
    })
}

fn base_colour(alpha_mode: &str) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": alpha_mode, "alphaCutoff": 0.6})
}

#[test]
fn colours_are_averaged_as_light_and_data_as_numbers() {
    let image = image(2, 2, |x, _| if x == 0 { [255; 4] } else { [0, 0, 0, 255] });
    assert_eq!(mips(base_colour("OPAQUE"), &image)[1], [[188, 188, 188, 255]]);
    assert_eq!(mips(json!({"normalTexture": {"index": 0}}), &image)[1], [[128, 128, 128, 255]]);
}

#[test]
fn a_flat_colour_is_the_same_at_every_level() {
    let mips = mips(base_colour("OPAQUE"), &image(512, 2, |x, _| [(x / 2) as u8; 4]));
    assert_eq!(mips[1], (0..=255).map(|value| [value, value, value, 255]).collect::<Vec<_>>());
}

#[test]
fn odd_sides_halve_down_to_one_texel_and_lose_no_row() {
    let mips = mips(json!({"occlusionTexture": {"index": 0}}), &image(11, 5, |_, y| [if y == 4 { 250 } else { 0 }; 4]));
    assert_eq!(mips.iter().map(Vec::len).collect::<Vec<_>>(), [11 * 5, 5 * 2, 2, 1]);
    assert_eq!(mips[3], [[50, 50, 50, 255]]);
}

#[test]
fn invisible_texels_lend_no_colour() {
    let image = image(2, 1, |x, _| if x == 0 { [0, 255, 0, 255] } else { [255, 0, 0, 0] });
    assert_eq!(mips(base_colour("BLEND"), &image)[1], [[0, 255, 0, 128]]);
}

#[test]
fn a_mask_keeps_its_coverage_where_a_plain_average_loses_it() {
    let coverage = |mip: &[[u8; 4]]| {
        mip.iter().filter(|texel| f32::from(texel[3]) / 255.0 >= 0.6).count() as f32 / mip.len() as f32
    };
    let mut random = fastrand::Rng::with_seed(5);
    let speckled = image(128, 128, |_, _| [0, 99, 0, if random.f32() < 0.3 { 255 } else { 0 }]);
    let striped = image(128, 128, |x, _| [0, 99, 0, if x % 4 == 0 { 255 } else { 0 }]);
    for image in [speckled, striped] {
        let masked = mips(base_colour("MASK"), &image);
        for mip in &masked[..4] {
            assert!((coverage(mip) - coverage(&masked[0])).abs() <= 0.01 + 1.0 / mip.len() as f32, "{}", mip.len());
        }
        assert!(coverage(&mips(base_colour("BLEND"), &image)[3]) < 0.01);
    }
}

#[test]
fn a_solid_mask_keeps_a_straight_edge() {
    let mip = &mips(base_colour("MASK"), &image(256, 256, |x, _| [0, 99, 0, if x < 101 { 255 } else { 0 }]))[2];
    assert!(mip.chunks(64).all(|row| row.iter().zip(0..).all(|(texel, x)| (texel[3] >= 153) == (x < 25))));
}

#[test]
fn a_lossless_tile_is_its_part_of_the_image_with_a_border_that_repeats() {
    let source = photograph(301, 270, true);
    let container = built_with(base_colour("BLEND"), &source, |it| it.textures = TextureStorage::Lossless).0;
    assert!(mips_of(&container)[0].as_flattened() == source.as_raw());
    let count = container.tile_count() as u32;
    for (nth, tile) in (0..).zip(container.read_tiles(count - 9..count)) {
        let (tile, corner) =
            (tile.unwrap(), [nth % 3, nth / 3].map(|at| i64::from(at * TILE_SIDE) - i64::from(TILE_BORDER)));
        for (at, texel) in (0..).zip(&tile.texels) {
            let [x, y] = [
                (corner[0] + i64::from(at % tile.size[0])).rem_euclid(301),
                (corner[1] + i64::from(at / tile.size[0])).rem_euclid(270),
            ];
            assert_eq!(*texel, source[(x as u32, y as u32)].0);
        }
    }
}

#[test]
fn compact_tiles_are_small_and_near_with_exact_alpha_and_normals_nearer_still() {
    let normal_map = json!({"normalTexture": {"index": 0}});
    for (material, has_alpha, least_db, most_size) in [
        (base_colour("OPAQUE"), false, 40.5, 0.4),
        (base_colour("BLEND"), true, 40.5, 0.7),
        (normal_map, false, 44.0, 0.7),
    ] {
        let source = photograph(640, 400, has_alpha);
        let exact = built_with(material.clone(), &source, |it| it.textures = TextureStorage::Lossless).1;
        let (container, bytes) = built_with(material, &source, |_| {});
        assert!((bytes.len() as f64) < most_size * exact.len() as f64, "{} of {}", bytes.len(), exact.len());
        let (finest, mut squares) = (&mips_of(&container)[0], 0.0);
        for (stored, texel) in finest.iter().zip(source.pixels()) {
            assert_eq!(stored[3], texel[3]);
            squares += (0..3).map(|channel| f64::from(stored[channel].abs_diff(texel[channel])).powi(2)).sum::<f64>();
        }
        let db = 10.0 * (255.0 * 255.0 * 3.0 * finest.len() as f64 / squares).log10();
        assert!(db >= least_db, "{db} dB");
    }
}

#[test]
fn threads_and_memory_change_no_byte_of_a_texture() {
    let source = photograph(1500, 1400, false);
    let tight =
        built_with(base_colour("OPAQUE"), &source, |it| (it.threads, it.memory_bytes) = (Some(1), Some(90_000_000)));
    assert!(tight.1 == built_with(base_colour("OPAQUE"), &source, |_| {}).1);
}
