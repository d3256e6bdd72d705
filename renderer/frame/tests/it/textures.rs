//! Tiles of textures: which are loaded, and what is drawn from them.

use glam::{DQuat, DVec2, DVec3};
use image::{Rgba, RgbaImage};
use serde_json::json;
use vgeo_scene::{Camera, Mode, Projection};

use crate::materials::{head_on, is_near, sampled_square, square, srgb, unlit};
use crate::raster::each_rasteriser;
use crate::rig::{Rig, covered};

/// Waves that a coarser mip would flatten, under a little grain.
fn ripples([width, height]: [u32; 2]) -> RgbaImage {
    let mut random = fastrand::Rng::with_seed(9);
    RgbaImage::from_fn(width, height, |x, y| {
        let grey = 110.0 + 6.0 * random.f64() + 60.0 * (f64::from(x) / 1.3).sin() * (f64::from(y) / 1.7).cos();
        Rgba([grey + f64::from(x) / 50.0, grey, grey + f64::from(y) / 50.0, 255.0].map(|part| part as u8))
    })
}

/// The square's point at these texture coordinates is in the middle, and the picture is so much of the texture high.
fn look_at(rig: &mut Rig, [u, v]: [f64; 2], share: f64) -> &mut Rig {
    let target = DVec3::new(2.0 * u - 1.0, 1.0 - 2.0 * v, 0.0);
    let projection = Projection::Orthographic { height: 2.0 * share };
    head_on(rig).look(Camera { projection, ..Camera::looking_at(target + DVec3::Z, target) })
}

/// Against the 128 by 128 texels from `corner`.
fn decibels(picture: &[[u8; 4]], image: &RgbaImage, corner: [u32; 2]) -> f64 {
    let errors = (0..).zip(picture).flat_map(|(at, shown)| {
        let texel = image[(corner[0] + at % 128, corner[1] + at / 128)];
        (0..3).map(move |channel| f64::from(shown[channel].abs_diff(texel[channel])).powi(2))
    });
    10.0 * (255.0 * 255.0 * 3.0 * 128.0 * 128.0 / errors.sum::<f64>()).log10()
}

#[test]
fn any_texel_is_sharp_on_a_small_budget_as_bytes_and_as_blocks() {
    let image = ripples([2048; 2]);
    let model = square(unlit("OPAQUE"), &image);
    for tuning in ["software", "gpu"] {
        let mut rig = Rig::with(&model);
        rig.set(&format!("stream.texture_mib=2 device.tuning={tuning}"));
        for corner in [[0, 0], [1920, 1920], [700, 1100], [1500, 60], [190, 1730], [0, 0]] {
            let middle = corner.map(|at| f64::from(at + 64) / 2048.0);
            let db = decibels(&look_at(&mut rig, middle, 1.0 / 16.0).settle().picture(), &image, corner);
            assert!(db >= 38.0 && rig.counters().texture_bytes <= 2 << 20, "{tuning} at {corner:?}: {db} dB");
            assert!(rig.view.report().warnings().is_empty() && rig.counters().texture_tiles_wanted <= 18);
        }
        let has_blocks = rig.renderer.texture_slots().flatten().any(|tile| tile.is_compressed);
        assert_eq!(has_blocks, tuning == "gpu" && rig.gpu.info().block_compression);
    }
}

#[test]
fn only_the_tiles_that_show_are_loaded_and_a_budget_too_small_gives_coarser_mips() {
    let stripes = RgbaImage::from_fn(1024, 1024, |x, _| Rgba(if x / 256 % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let mut rig = Rig::with(&square(unlit("OPAQUE"), &stripes));
    rig.add(&square(unlit("OPAQUE"), &ripples([512; 2])), |hidden| {
        (hidden.position.z, hidden.scale) = (-1.0, DVec3::splat(0.9))
    });
    // Mips 3 and 4 and a tail, and the tail of the hidden one.
    assert_eq!(head_on(&mut rig).settle().counters().texture_tiles_fetched, 4);
    rig.view.options.size = [1024, 1024];
    assert!(rig.settle().counters().texture_bytes > 5 << 20 && rig.view.report().warnings().is_empty());
    let row = &rig.set("stream.texture_mib=0.4").settle().picture()[..1024];
    assert!(rig.counters().texture_bytes <= 419_430 && rig.view.report().warnings()[0].contains("stream.texture_mib"));
    assert_eq!((row[128][0], row[384][0]), (255, 0));
}

#[test]
fn magnified_texels_blend_across_tile_borders_and_wrap_as_the_sampler_says() {
    let mut random = fastrand::Rng::with_seed(2);
    let image = RgbaImage::from_fn(200, 200, |_, _| Rgba([random.u8(60..), 0, 0, 255]));
    for wrap in [10497, 33071, 33648] {
        let wrapped = |at: i64| match wrap {
            10497 => at.rem_euclid(200),
            33071 => at.clamp(0, 199),
            _ => at.rem_euclid(400).min(399 - at.rem_euclid(400)),
        };
        let mut material = unlit("OPAQUE");
        material["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
            json!({"KHR_texture_transform": {"scale": [2, 2]}});
        let mut rig = Rig::with(&sampled_square(material, &image, json!({"wrapS": wrap, "wrapT": wrap})));
        // Where four tiles meet, and where the texture ends.
        for middle in [128.0, 200.0] {
            let picture = look_at(&mut rig, [middle / 400.0; 2], 16.0 / 400.0).settle().picture();
            for (at, shown) in (0..).zip(picture) {
                let point = (DVec2::new(f64::from(at % 128), f64::from(at / 128)) + 0.5) / 8.0 + middle - 8.5;
                let light = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| {
                    let corner = point.floor() + DVec2::new(f64::from(x), f64::from(y));
                    let red =
                        f64::from(image[(wrapped(corner.x as i64) as u32, wrapped(corner.y as i64) as u32)][0]) / 255.0;
                    (1.0 - (corner - point).abs()).element_product() * ((red + 0.055) / 1.055).powf(2.4)
                });
                assert!(is_near(shown, [srgb(light.iter().sum()), 0, 0, 255], 3), "{wrap} at {point}: {shown:?}");
            }
        }
    }
}

#[test]
fn a_picture_does_not_depend_on_the_slots_that_its_tiles_are_in() {
    let model = square(unlit("OPAQUE"), &ripples([1024; 2]));
    let (mut fresh, mut travelled) = (Rig::with(&model), Rig::with(&model));
    for middle in [0.9, 0.7, 0.5] {
        look_at(travelled.set("stream.texture_mib=5"), [middle; 2], 0.17).settle();
    }
    let [one, other] = [&mut fresh, &mut travelled].map(|rig| look_at(rig, [0.2; 2], 0.17).settle().picture());
    assert_eq!(crate::rig::differing(&one, &other), 0);
}

#[test]
fn a_slanted_texture_has_no_seam_between_its_tiles() {
    // Each row is a shift of the last, so that any long footprint averages to grey.
    let checks = RgbaImage::from_fn(1024, 1024, |x, y| Rgba(if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let mut rig = Rig::new();
    rig.add(&square(unlit("OPAQUE"), &checks), |object| {
        object.rotation = DQuat::from_rotation_x((1.0_f64 / 6.0).acos())
    });
    let grey = srgb(0.5);
    let picture = look_at(&mut rig, [0.5; 2], 0.125).settle().picture();
    assert_eq!(picture.into_iter().filter(|&shown| !is_near(shown, [grey, grey, grey, 255], 24)).count(), 0);
}

#[test]
fn normals_are_filtered_as_numbers_and_never_compressed() {
    let mut random = fastrand::Rng::with_seed(4);
    let ridges =
        RgbaImage::from_fn(512, 512, |x, _| Rgba([if x % 2 == 0 { 38 } else { 217 }, random.u8(126..130), 218, 255]));
    let mut rig = Rig::with(&square(json!({"normalTexture": {"index": 0}}), &ridges));
    rig.view.options.mode = Mode::Normals;
    let picture = look_at(rig.set("device.tuning=gpu"), [0.5; 2], 1.0 / 32.0).settle().picture();
    let mean = picture.iter().map(|pixel| f64::from(pixel[0])).sum::<f64>() / picture.len() as f64;
    assert!(
        (mean - 127.5).abs() < 1.5 && rig.renderer.texture_slots().flatten().all(|tile| !tile.is_compressed),
        "{mean}"
    );
}

#[test]
fn blocks_out_of_view_leave_the_budget_to_bytes_in_view() {
    let mut image = ripples([1024; 2]);
    let opaque = square(unlit("OPAQUE"), &ripples([2048; 2]));
    image.pixels_mut().for_each(|texel| texel[3] = 200);
    let mut rig = Rig::with(&square(unlit("MASK"), &image));
    rig.add(&opaque, |object| object.position.x = 100.0);
    head_on(rig.set("device.tuning=gpu stream.texture_mib=9")).view.options.size = [1024, 1024];
    assert!(rig.settle().counters().texture_tiles_wanted == 87 && rig.view.report().warnings().is_empty());
}

#[test]
fn a_grating_covers_as_much_from_afar_as_near_by() {
    let is_wire = |x: u32, y: u32| (x + y) % 64 < 5 || (x + 512 - y) % 64 < 5;
    let image = RgbaImage::from_fn(512, 512, |x, y| Rgba([220, 0, 0, 255 * u8::from(is_wire(x, y))]));
    let share = image.pixels().filter(|texel| texel[3] > 0).count() as f64 / (512.0 * 512.0);
    let fence = square(unlit("MASK"), &image);
    each_rasteriser(|rig, name| {
        rig.add(&fence, |object| object.rotation = DQuat::from_rotation_z(0.1));
        for side in [110.0, 70.0, 41.0, 25.0] {
            let ratio = covered(&look_at(rig, [0.5; 2], 128.0 / side).settle().depth()) as f64 / (side * side * share);
            assert!((0.8..1.2).contains(&ratio), "{name}, {side} pixels across: {ratio}");
        }
        let with_no_tile = covered(&look_at(rig.set("stream.texture_mib=0"), [0.5; 2], 1.25).settle().depth());
        assert!((0.8..1.2).contains(&(with_no_tile as f64 / (102.4 * 102.4 * share))), "{name}: {with_no_tile}");
    });
}

#[test]
fn the_overlays_show_coordinates_and_the_mip_drawn() {
    let mut rig = Rig::with(&square(unlit("OPAQUE"), &ripples([512; 2])));
    rig.view.options.mode = Mode::Uv;
    let picture = head_on(&mut rig).settle().picture();
    assert!(
        is_near(picture[4 * 128 + 100], [200, 9, 0, 255], 2)
            && is_near(picture[100 * 128 + 12], [25, 200, 128, 255], 2)
    );
    rig.view.options.mode = Mode::TextureMip;
    let [near, far] = [0.1, 32.0].map(|share| look_at(&mut rig, [0.5; 2], share).settle().picture()[64 * 128 + 64]);
    assert!(near[2] > 2 * near[0] && far[0] > far[2], "{near:?} {far:?}");
}
