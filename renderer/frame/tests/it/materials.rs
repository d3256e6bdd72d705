//! Textures, masks, glass and light, on a square that fills a picture of 128 by 128.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use vgeo_builder::{BuildOptions, build_file};
use vgeo_container::{Alpha, Container, Material};
use vgeo_frame::Section;
use vgeo_scene::{Camera, Mode, Projection};

use crate::models::{PEBBLE, WALL, wall};
use crate::raster::each_rasteriser;
use crate::rig::{Rig, covered, differing, from};

/// A glTF square from -1 to 1, with one image the right way up on it.
pub fn square(material: Value, image: &RgbaImage) -> Arc<Container> {
    sampled_square(material, image, json!({}))
}

pub fn sampled_square(material: Value, image: &RgbaImage, sampler: Value) -> Arc<Container> {
    let folder = tempfile::tempdir().unwrap();
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0_f32]];
    let vertices = corners.map(|[x, y]| [x, y, 0.0, (x + 1.0) / 2.0, (1.0 - y) / 2.0]);
    std::fs::write(folder.path().join("square.bin"), bytemuck::bytes_of(&vertices)).unwrap();
    image.save(folder.path().join("square.png")).unwrap();
    let accessor =
        |kind, offset| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 6, "type": kind});
    let gltf = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}],
        "accessors": [accessor("VEC3", 0), accessor("VEC2", 12)],
        "bufferViews": [{"buffer": 0, "byteLength": 120, "byteStride": 20}], "buffers": [{"uri": "square.bin", "byteLength": 120}],
        "materials": [material], "images": [{"uri": "square.png"}],
        "textures": [{"source": 0, "sampler": 0}], "samplers": [sampler],
    });
    let (source, output) = (folder.path().join("square.gltf"), folder.path().join("square.vgeo"));
    std::fs::write(&source, gltf.to_string()).unwrap();
    build_file(&source, &output, &BuildOptions::default(), &|_| true).unwrap();
    Arc::new(Container::open_path(&output).unwrap())
}

pub fn unlit(mode: &str) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": mode, "extensions": {"KHR_materials_unlit": {}}})
}

pub fn head_on(rig: &mut Rig) -> &mut Rig {
    rig.view.options.size = [128, 128];
    rig.set("shade.antialias=off")
        .look(Camera { projection: Projection::Orthographic { height: 2.0 }, ..from([0.0, 0.0, 3.0]) })
}

fn middle(rig: &mut Rig) -> [u8; 4] {
    rig.settle().picture()[64 * 128 + 64]
}

pub fn is_near(one: [u8; 4], other: [u8; 4], tolerance: u8) -> bool {
    one.iter().zip(other).all(|(one, other)| one.abs_diff(other) <= tolerance)
}

pub fn srgb(linear: f64) -> u8 {
    (255.0 * if linear < 0.0031308 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }).round() as u8
}

fn stripes(side: u32, width: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, _| Rgba(if (x / width).is_multiple_of(2) { [255; 4] } else { [0, 0, 0, 255] }))
}

#[test]
fn an_unlit_texture_is_shown_texel_for_texel() {
    let image =
        RgbaImage::from_fn(128, 128, |x, y| Rgba([2 * x as u8, 2 * y as u8, ((x / 8 + y / 8) % 2 * 200) as u8, 255]));
    let picture = head_on(&mut Rig::with(&square(unlit("OPAQUE"), &image))).settle().picture();
    assert!(picture.into_iter().zip(image.pixels()).all(|(shown, texel)| is_near(shown, texel.0, 2)));
}

#[test]
fn a_nearest_filter_shows_flat_squares() {
    let colour = |x: u32, y: u32| [255 * x as u8, 255 * y as u8, 90, 255];
    let image = RgbaImage::from_fn(2, 2, |x, y| Rgba(colour(x, y)));
    let mut rig = Rig::with(&sampled_square(unlit("OPAQUE"), &image, json!({"magFilter": 9728})));
    let picture = head_on(&mut rig).settle().picture();
    assert!((0..).zip(picture).all(|(at, drawn)| is_near(drawn, colour(at % 128 / 64, at / 128 / 64), 1)));
}

#[test]
fn mips_average_light_and_anisotropy_keeps_what_a_slant_does_not_squeeze() {
    let grey = srgb(0.5);
    let fine = head_on(&mut Rig::with(&square(unlit("OPAQUE"), &stripes(1024, 1)))).settle().picture();
    assert!(fine.into_iter().all(|shown| is_near(shown, [grey, grey, grey, 255], 2)));

    let mut rig = Rig::new();
    rig.add(&square(unlit("OPAQUE"), &stripes(128, 2)), |object| {
        object.rotation = DQuat::from_rotation_x((1.0_f64 / 7.0).acos())
    });
    let row = &head_on(&mut rig).settle().picture()[64 * 128..][..8];
    assert!(row[0][0] > 240 && row[2][0] < 30, "{row:?}");
}

#[test]
fn a_mask_cuts_holes_in_every_rasteriser() {
    let fence =
        square(unlit("MASK"), &RgbaImage::from_fn(32, 32, |x, _| Rgba([255, 0, 0, if x < 8 { 0 } else { 255 }])));
    each_rasteriser(|rig, name| {
        rig.add(&fence, |object| object.scale = DVec3::splat(0.25));
        assert_eq!(covered(&head_on(rig).settle().depth()), 32 * 24, "{name}");
        assert_eq!(rig.counters().clusters_compute > 0, name.ends_with("compute") && rig.gpu.info().atomics_64);
        rig.view.options.mode = Mode::Overdraw;
        assert_ne!(middle(rig), [255, 0, 0, 255]);
    });
}

#[test]
fn impostors_keep_the_holes_and_the_colour_of_a_masked_texture() {
    let fence =
        square(unlit("MASK"), &RgbaImage::from_fn(64, 64, |x, _| Rgba([255, 0, 0, if x < 32 { 0 } else { 255 }])));
    let mut rig = Rig::new();
    let grid = vgeo_scene::Grid { count: [90, 90, 1], spacing: DVec3::splat(0.0213) };
    rig.add(&fence, |object| (object.scale, object.grid) = (DVec3::splat(0.01), grid));
    let expected = 90.0 * 90.0 * (0.02_f64 * 64.0).powi(2) / 2.0;
    let red =
        head_on(&mut rig).settle().picture().into_iter().filter(|&pixel| is_near(pixel, [255, 0, 0, 255], 2)).count();
    assert!(rig.counters().instances_far == 8100 && (0.9..1.1).contains(&(red as f64 / expected)), "{red} {expected}");
}

#[test]
fn glass_is_blended_from_back_to_front_and_hides_nothing() {
    let pane = |name, [r, g, b]: [f32; 3], alpha| {
        wall(name, Material { base_colour: [r, g, b, 0.5], alpha, unlit: true, ..Material::default() })
    };
    let panes = [
        pane("red", [1.0, 0.0, 0.0], Alpha::Blend),
        pane("blue", [0.0, 0.0, 1.0], Alpha::Opaque),
        pane("green", [0.0, 1.0, 0.0], Alpha::Blend),
    ];
    each_rasteriser(|rig, name| {
        for (pane, z) in [(0, 0.2), (1, 0.0), (2, 0.1), (2, -0.1)] {
            rig.add(&panes[pane].container, |object| (object.position.z, object.scale) = (z, DVec3::splat(0.25)));
        }
        let shown = middle(head_on(rig).set("shade.antialias=on"));
        assert!(is_near(shown, [srgb(0.5), srgb(0.25), srgb(0.25), 255], 2), "{name}: {shown:?}");
        assert!((rig.depth()[64 * 128 + 64] - 2.8).abs() < 1e-4);
        rig.view.options.mode = Mode::Materials;
        assert_ne!(middle(rig), shown);
        rig.view.options.sections.push(Section { point: DVec3::Z * 0.15, normal: glam::Vec3::NEG_Z });
        assert!((rig.settle().depth()[64 * 128 + 64] - 2.9).abs() < 1e-4);
    });
}

#[test]
fn a_normal_map_follows_a_mirrored_instance() {
    let tilted =
        square(json!({"normalTexture": {"index": 0}}), &RgbaImage::from_pixel(4, 4, Rgba([189, 209, 204, 255])));
    let mut rig = Rig::new();
    let id = rig.add(&tilted, |_| {});
    head_on(&mut rig).view.options.mode = Mode::Normals;
    assert!(is_near(middle(&mut rig), [189, 209, 204, 255], 3), "{:?}", middle(&mut rig));
    rig.edit(id, |object| object.scale.x = -1.0);
    assert!(is_near(middle(&mut rig), [255 - 189, 209, 204, 255], 3), "{:?}", middle(&mut rig));
}

#[test]
fn each_map_changes_the_light_as_it_should() {
    let shown =
        |material, texel| middle(head_on(&mut Rig::with(&square(material, &RgbaImage::from_pixel(4, 4, Rgba(texel))))));
    let (matte, map) = (json!({"baseColorFactor": [0.3, 0.3, 0.3, 1], "metallicFactor": 0}), json!({"index": 0}));
    let plain = shown(json!({"pbrMetallicRoughness": matte}), [0; 4]);
    assert!(
        shown(json!({"pbrMetallicRoughness": matte, "occlusionTexture": map}), [0, 255, 255, 255])[1] < plain[1] - 5
    );
    let glowing = shown(
        json!({"pbrMetallicRoughness": matte, "emissiveTexture": map, "emissiveFactor": [1, 1, 1]}),
        [0, 200, 0, 255],
    );
    assert!(glowing[1] > plain[1] + 30 && glowing[0] <= plain[0] + 20, "{glowing:?} {plain:?}");
    let packed =
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0.3, 0.3, 0.3, 1], "metallicRoughnessTexture": map}});
    assert!(is_near(shown(packed.clone(), [0, 255, 0, 255]), plain, 1));
    assert!(!is_near(shown(packed, [0, 255, 255, 255]), plain, 10));
}

#[test]
fn the_sun_and_the_exposure_light_the_scene() {
    let mut rig = Rig::with(&WALL.container);
    let facing = middle(head_on(&mut rig).set("shade.lighting=sun shade.light_azimuth=0 shade.light_elevation=10"))[0];
    let behind = middle(rig.set("shade.light_azimuth=180"))[0];
    assert!(facing > behind + 40 && middle(rig.set("shade.exposure=1"))[0] > behind + 20);
}

#[test]
fn antialiasing_brings_an_edge_nearer_to_a_supersampled_one() {
    let mut rig = Rig::with(&PEBBLE.container);
    rig.set("lod.threshold=0 shade.antialias=off").view.options.size = [1024, 640];
    let large = rig.settle().picture();
    let truth = |at: usize| {
        (0..16).map(|nth| i32::from(large[(at / 256 * 4 + nth / 4) * 1024 + at % 256 * 4 + nth % 4][1])).sum::<i32>()
            / 16
    };
    rig.view.options.size = [256, 160];
    let [(hard, depth), (soft, same_depth)] = ["shade.antialias=off", "shade.antialias=on"].map(|setting| {
        let errors = rig
            .set(setting)
            .settle()
            .picture()
            .into_iter()
            .enumerate()
            .map(|(at, shown)| (i32::from(shown[1]) - truth(at)).pow(2));
        (errors.sum::<i32>(), rig.depth())
    });
    assert!(soft < hard * 9 / 10, "{soft} against {hard}");
    assert_eq!(differing(&depth, &same_depth), 0);
}
