//! What ends up in the caller's colour and depth images.

use ash::vk::{self, Format};
use glam::DVec3;
use vgeo_container::{Alpha, Material};
use vgeo_scene::{Camera, Projection};

use crate::engine_rig::{Canvas, Engine, Planes, SIZE, WALL_EDGE};
use crate::models::{BALL, PEBBLE, wall};
use crate::rays::{Eye, agreement};
use crate::rig::{NO_EFFECTS, covered, from};

type Texel = [u8; 4];

/// The rig's two colours, as bytes.
const SKY: Texel = [0, 0, 255, 255];
const PAINT: Texel = [0, 255, 0, 255];

fn at(x: u32, y: u32) -> usize {
    (y * SIZE[0] + x) as usize
}

fn is_on_wall(index: usize) -> bool {
    index as u32 % SIZE[0] < WALL_EDGE
}

fn is_near(one: Texel, other: Texel) -> bool {
    one.into_iter().zip(other).all(|(one, other)| one.abs_diff(other) <= 2)
}

/// Of a half float that is not negative.
fn widen(bits: u16) -> f32 {
    f32::from_bits(u32::from(bits) << 13) * 2_f32.powi(112)
}

fn each_path(test: impl Fn(&mut Engine, &str)) {
    let mut engine = Engine::new(|_| {});
    for tuning in ["device.tuning=software", "device.tuning=gpu"] {
        engine.world = Default::default();
        test(engine.set(tuning), tuning);
    }
    test(&mut Engine::new(|features| features.vulkan_12.shader_buffer_int64_atomics = vk::FALSE), "no 64-bit atomics");
}

#[test]
fn a_colour_image_of_bytes_gets_the_picture() {
    let mut engine = Engine::new(|_| {});
    engine.add(&PEBBLE.container, DVec3::ZERO);
    engine.view.target = None;
    engine.settle();
    let picture: Vec<Texel> = bytemuck::pod_collect_to_vec(&engine.renderer.read_picture(&engine.view).unwrap());
    assert!(picture[0] != picture[at(48, 32)] && picture[0] != SKY);
    type Decode = fn(u32) -> Texel;
    let rgba: Decode = u32::to_le_bytes;
    let bgra: Decode = |word| word.swap_bytes().rotate_right(8).to_le_bytes();
    let ten_bits: Decode = |word| [word >> 2, word >> 12, word >> 22, (word >> 30) * 85].map(|it| it as u8);
    for (format, decode) in [
        (Format::R8G8B8A8_UNORM, rgba),
        (Format::R8G8B8A8_SRGB, rgba),
        (Format::B8G8R8A8_UNORM, bgra),
        (Format::B8G8R8A8_SRGB, bgra),
        (Format::A2B10G10R10_UNORM_PACK32, ten_bits),
    ] {
        engine.draw_on(Canvas::plain(&engine.device, format)).target().backdrop = true;
        let drawn = engine.settle().colour().into_iter().map(decode);
        assert_eq!(drawn.zip(&picture).find(|&(drawn, &read)| !is_near(drawn, read)), None, "{format:?}");
    }
}

#[test]
fn a_colour_image_of_floats_gets_linear_light() {
    let black = Material { base_colour: [0.0, 0.0, 0.0, 1.0], metallic: 1.0, roughness: 1.0, ..Material::default() };
    let lamp = wall("lamp", Material { emissive: [8.0, 2.0, 0.5], ..black });
    let mut engine = Engine::new(|_| {});
    engine.add(&lamp.container, DVec3::ZERO);
    engine.draw_on(Canvas::plain(&engine.device, Format::R16G16B16A16_SFLOAT));
    for tuning in ["device.tuning=software", "device.tuning=gpu"] {
        let light: Vec<_> =
            engine.set(tuning).settle().colour::<[u16; 4]>().into_iter().map(|it| it.map(widen)).collect();
        let middle = light[at(48, 32)];
        assert!(middle.iter().zip([8.0, 2.0, 0.5, 1.0]).all(|(one, other)| (one - other).abs() < 0.05), "{middle:?}");
        assert_eq!(light[0], crate::engine_rig::SKY, "{tuning}");
    }
}

#[test]
fn depth_is_read_and_written_through_the_callers_projection() {
    let mut engine = Engine::new(|_| {});
    engine.add(&PEBBLE.container, DVec3::ZERO);
    let (instance, physical) = (&engine.device.instance.raw, engine.device.physical);
    #[allow(unsafe_code)]
    // SAFETY: the device is of this instance.
    let d24 = unsafe { instance.get_physical_device_format_properties(physical, Format::D24_UNORM_S8_UINT) };
    let has_d24 = d24.optimal_tiling_features.contains(vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT);
    let with_stencil = if has_d24 { Format::D24_UNORM_S8_UINT } else { Format::D32_SFLOAT_S8_UINT };
    let perspective = from([1.0, 2.0, 2.0]);
    let parallel = Camera { projection: Projection::Orthographic { height: 2.5 }, ..perspective };
    for (camera, format, near, far, reversed) in [
        (perspective, Format::D32_SFLOAT, 0.1, f64::INFINITY, true),
        (perspective, Format::D32_SFLOAT, 0.1, f64::INFINITY, false),
        (perspective, Format::D32_SFLOAT, 0.5, 8.0, true),
        (perspective, with_stencil, 0.1, 100.0, false),
        (perspective, Format::D16_UNORM, 1.0, 10.0, false),
        (parallel, Format::D32_SFLOAT, 0.0, 50.0, true),
        (parallel, Format::D16_UNORM, -2.0, 6.0, false),
    ] {
        let planes = Planes { near, far, reversed };
        engine.view.options.camera = camera;
        engine
            .draw_on(Canvas { wall: Some(2.3), ..Canvas::new(&engine.device, Format::R8G8B8A8_SRGB, format, planes) });
        let mut traced = Eye::new(&camera, SIZE).trace(&PEBBLE.triangles, false);
        let hidden =
            traced.iter_mut().enumerate().filter(|(index, range)| is_on_wall(*index) && !(0.1..2.3).contains(*range));
        hidden.for_each(|(_, range)| *range = 2.3);
        let agreed = agreement(&engine.set("lod.threshold=0").settle().ranges(), &traced, 2e-3);
        assert!(agreed > 0.997, "{agreed} for {format:?} {planes:?}");
    }
}

/// The wall cuts through the ball. Each pixel is the wall's, or what it is without the wall.
fn assert_hidden_exactly(engine: &mut Engine, name: &str) {
    const RANGE: f32 = 2.2;
    engine.canvas.wall = None;
    let (open, open_ranges) = (engine.settle().colour::<Texel>(), engine.ranges());
    engine.canvas.wall = Some(RANGE.into());
    let (walled, ranges) = (engine.settle().colour::<Texel>(), engine.ranges());
    let own_ranges = engine.renderer.read_depth(&engine.view).unwrap();
    let (mut behind, mut before) = (0, 0);
    for (index, &range) in open_ranges.iter().enumerate().filter(|(_, range)| (*range - RANGE).abs() > 1e-5) {
        let is_hidden = is_on_wall(index) && !(0.1..RANGE).contains(&range);
        let (colour, nearest, own) = if is_hidden { (PAINT, RANGE, 0.0) } else { (open[index], range, range) };
        assert_eq!(walled[index], colour, "{name}: pixel {index}");
        assert!((ranges[index] - nearest).abs() < 1e-5 && (own_ranges[index] - own).abs() < 1e-5, "{name}: {index}");
        assert_eq!(range == 0.0, open[index] == SKY, "{name}: pixel {index}");
        behind += u32::from(is_hidden && range > 0.0);
        before += u32::from(!is_hidden && is_on_wall(index));
    }
    assert!(behind > 100 && before > 100, "{name}: {behind} {before}");
}

#[test]
fn the_callers_depth_hides_and_culls_the_world() {
    each_path(|engine, name| {
        engine.add(&BALL.container, DVec3::ZERO);
        // The wall would darken the ball where they meet.
        assert_hidden_exactly(engine.set(NO_EFFECTS).set("shade.antialias=off lod.threshold=0.2"), name);

        engine.canvas.wall = None;
        let open = engine.settle().view.report().counters;
        engine.canvas.wall = Some(1.0);
        let pixels = [[40, 32], [60, 32]];
        let walled = engine.settle().view.report().counters;
        assert!(
            walled.culled_occlusion > 0 && walled.clusters_drawn < open.clusters_drawn * 4 / 5,
            "{name}: {walled:?} {open:?}"
        );
        pixels.into_iter().for_each(|pixel| engine.view.request_pick(pixel));
        let hits: Vec<_> = engine.settle().view.take_picks().map(|picked| picked.pick.is_some()).collect();
        assert_eq!(hits, [false, true], "{name}: the wall is not the world's");
        assert_eq!(engine.renderer.pick(&engine.view, pixels[0]).unwrap(), None, "{name}");

        // What the last frame's wall hid is back in the very next frame.
        engine.canvas.wall = None;
        engine.update().and_then(|()| engine.record(&[])).unwrap();
        let (at_once, settled) = (covered(&engine.ranges()), covered(&engine.settle().ranges()));
        assert!(at_once.abs_diff(settled) < 20, "{name}: {at_once} {settled}");
    });
}

#[test]
fn the_callers_depth_outlasts_a_rescue() {
    each_path(|engine, name| {
        engine.add(&BALL.container, DVec3::ZERO);
        engine.canvas.wall = None;
        let whole = engine.set("shade.antialias=off lod.threshold=0.2 cut.list_size=65536").settle().ranges();
        // A new view has short lists again, and finds all the pages in the pool.
        let mut fresh = vgeo_frame::View::new(engine.view.options.clone());
        (fresh.target, engine.canvas.wall) = (engine.view.target.take(), Some(1.0));
        engine.view = fresh;
        engine.set("cut.list_size=64").update().and_then(|()| engine.record(&[])).unwrap();
        assert!(engine.drain().view.report().counters.rescues > 0, "{name}");
        let (colours, ranges) = (engine.colour::<Texel>(), engine.ranges());
        for index in 0..whole.len() {
            if is_on_wall(index) {
                assert!(colours[index] == PAINT && (ranges[index] - 1.0).abs() < 1e-5, "{name}: pixel {index}");
            } else if (0.1..2.15).contains(&whole[index]) {
                assert!(colours[index] != SKY && (ranges[index] - whole[index]).abs() < 0.2, "{name}: pixel {index}");
            }
        }
    });
}

#[test]
fn glass_is_blended_over_the_callers_colour_and_writes_no_depth() {
    let red = Material { base_colour: [1.0, 0.0, 0.0, 0.5], alpha: Alpha::Blend, unlit: true, ..Material::default() };
    let pane = wall("callers-pane", red);
    each_path(|engine, name| {
        engine.add(&pane.container, DVec3::ZERO);
        // Half of full light is 188 in sRGB.
        for (range, left) in [(4.0, [188, 188, 0, 255]), (2.0, PAINT)] {
            engine.canvas.wall = Some(range);
            let (colours, ranges) = (engine.settle().colour::<Texel>(), engine.ranges());
            let shown = [at(40, 32), at(60, 32), at(2, 2), at(90, 2)].map(|index| colours[index]);
            let expected = [left, [188, 0, 188, 255], PAINT, SKY];
            assert!(shown.into_iter().zip(expected).all(|(one, other)| is_near(one, other)), "{name}: {shown:?}");
            assert!((f64::from(ranges[at(40, 32)]) - range).abs() < 1e-5 && ranges[at(60, 32)] == 0.0, "{name}");
        }
    });
}

#[test]
fn the_backdrop_and_smooth_edges_leave_what_the_caller_drew() {
    let mut engine = Engine::new(|_| {});
    engine.add(&PEBBLE.container, DVec3::ZERO);
    (engine.canvas.wall, engine.target().backdrop) = (Some(1.0), true);
    for tuning in ["device.tuning=software", "device.tuning=gpu"] {
        for (index, colour) in engine.set(tuning).settle().colour::<Texel>().into_iter().enumerate() {
            let is_clear_of_edge = index as u32 % SIZE[0] + 1 < WALL_EDGE;
            assert!(colour != SKY && (colour == PAINT || !is_clear_of_edge), "{tuning}: {colour:?} at {index}");
        }
    }
}
