//! A long run of everything at once, on a small pool. It is a program of its own, so that the memory is its alone.

#![allow(dead_code, reason = "it shares the rig of the other tests, and needs only part of it")]

#[path = "it/models.rs"]
mod models;
#[path = "it/rays.rs"]
mod rays;
#[path = "it/rig.rs"]
mod rig;

use std::alloc::System;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use glam::{DQuat, DVec3};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use vgeo_container::{Alpha, Container, Material};
use vgeo_frame::{View, ViewOptions};
use vgeo_scene::{Grid, Mode};
use vgeo_terrain::{Recipe, open_recipe};

use models::{BALL, PEBBLE, wall};
use rig::{Rig, any_camera, any_turn, differing, from, in_cube};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const ROUNDS: u32 = 10;
const SETTINGS: &[(&str, &[&str])] = &[
    ("lod.threshold", &["0", "0.3", "1", "4"]),
    ("lod.metric", &["appearance", "distance"]),
    ("cut.traversal", &["bvh", "descent", "frontier"]),
    ("cut.list_size", &["64", "4096"]),
    ("cull.enabled", &["on", "off"]),
    ("cull.occlusion", &["on", "off"]),
    ("raster.mode", &["auto", "hardware", "compute"]),
    ("raster.blend_layers", &["1", "3"]),
    ("far.enabled", &["on", "off"]),
    ("shade.antialias", &["on", "off"]),
    ("stream.slots", &["12", "24", "48"]),
    ("stream.eviction", &["lru", "largest"]),
    ("stream.preload", &["0", "20"]),
];

/// Bytes held, with the renderer back where it started.
#[derive(Clone, Copy, Debug)]
struct Held {
    device: u64,
    heap: usize,
    resident: usize,
}

struct Soak {
    rig: Rig,
    rng: Rng,
    files: Vec<PathBuf>,
    second: Option<View>,
    models_opened: u32,
}

impl Soak {
    fn open_a_model(&mut self) {
        let hills = "[world]\nview_distance = 100\n[mountains]\nheight = 2\nwavelength = 50\n";
        let is_terrain = self.rng.u8(..10) == 0 && !self.rig.world.has_terrain();
        let model: vgeo_scene::Model = match is_terrain {
            true => open_recipe("hills", Recipe::parse(hills, Path::new("hills.toml")).unwrap(), |_, _| unreachable!())
                .into(),
            false => Container::open_path(self.rng.choice(&self.files).unwrap()).unwrap().into(),
        };
        let (position, rotation, side) = (in_cube(&mut self.rng) * 2.0, any_turn(&mut self.rng), self.rng.u32(1..8));
        self.rig.add(&model, |object| match is_terrain {
            true => object.position.y = -20.0,
            false if side < 6 => (object.position, object.rotation) = (position, rotation),
            false => {
                (object.position, object.scale) = (position, DVec3::splat(0.05));
                object.grid = Grid { count: [side, 1, side], spacing: DVec3::splat(0.3) };
            }
        });
        self.models_opened += 1;
    }

    fn close_a_model(&mut self) {
        let others = self.rig.world.objects().skip(1).map(|(id, object)| (id, object.model.unwrap()));
        if let Some((object, model)) = self.rng.choice(others.collect::<Vec<_>>()) {
            self.rig.world.remove(object);
            self.rig.world.remove_model(model);
        }
    }

    /// It waits for no frame, so that things go while the GPU still uses them.
    fn frame(&mut self) {
        let options = &mut self.rig.view.options;
        options.camera.eye = DQuat::from_rotation_y(0.05) * options.camera.eye;
        match self.rng.u8(..40) {
            0..3 => options.camera = any_camera(&mut self.rng, 2.5),
            3..6 => options.size = [self.rng.u32(1..160), self.rng.u32(1..120)],
            6..14 => {
                let (key, values) = self.rng.choice(SETTINGS).unwrap();
                options.settings.set(key, self.rng.choice(*values).unwrap()).unwrap();
            }
            14 => options.mode = self.rng.choice([Mode::Shaded, Mode::Shaded, Mode::Hzb, Mode::Culled]).unwrap(),
            15 => self.second = self.rng.bool().then(|| View::new(ViewOptions::new(from([3.0, 1.0, 0.0]), [40, 30]))),
            16..18 if self.rig.world.object_count() < 5 => self.open_a_model(),
            16..20 => self.close_a_model(),
            _ => {}
        }
        let mut views: Vec<_> = [&mut self.rig.view].into_iter().chain(&mut self.second).collect();
        self.rig.renderer.render(&mut self.rig.world, &mut views).unwrap();
    }

    /// Goes back to the first model and view, and gives their depth.
    fn rest(&mut self) -> (Vec<f32>, Held) {
        while self.rig.world.object_count() > 1 {
            self.close_a_model();
        }
        self.second = None;
        self.rig.view.options = ViewOptions::new(from([0.0, 0.0, 3.0]), [128, 96]);
        let depth = self.rig.set("stream.slots=24 cut.list_size=4096").settle().depth();
        let heap = HEAP.stats();
        let resident = memory_stats::memory_stats().unwrap().physical_mem;
        (
            depth,
            Held {
                device: self.rig.gpu.allocated_bytes(),
                heap: heap.bytes_allocated - heap.bytes_deallocated,
                resident,
            },
        )
    }
}

/// What was held after each round. Each ends with the picture that the first began with.
fn soak(frames: u32) -> Vec<Held> {
    let glass = Material { alpha: Alpha::Blend, base_colour: [0.2, 0.5, 0.9, 0.4], ..Material::default() };
    let files = vec![BALL.path.clone(), PEBBLE.path.clone(), wall("soak-glass", glass).path];
    let rig = Rig::with(&BALL.container);
    let mut soak = Soak { rig, rng: Rng::with_seed(9), files, second: None, models_opened: 0 };
    let (first, _) = soak.rest();
    let round = |round: u32| {
        (0..frames / ROUNDS).for_each(|_| soak.frame());
        let (depth, held) = soak.rest();
        println!("after {} frames: {held:?}", (round + 1) * frames / ROUNDS);
        assert_eq!(differing(&depth, &first), 0);
        held
    };
    let held = (0..ROUNDS).map(round).collect();
    println!("{} containers opened, {} pages evicted", soak.models_opened, soak.rig.counters().pages_evicted);
    assert!(soak.models_opened > frames / 50 && soak.rig.counters().pages_evicted > u64::from(frames) / 20);
    held
}

/// How much more the second half held at its most than the first did.
fn growth(held: &[Held], bytes: fn(&Held) -> usize) -> usize {
    let [early, late] =
        [0, 1].map(|half| held.chunks(held.len() / 2).nth(half).unwrap().iter().map(bytes).max().unwrap());
    late.saturating_sub(early)
}

#[test]
#[ignore = "takes minutes: cargo test --release --workspace --test soak -- --ignored --nocapture"]
fn memory_stays_flat_over_10_000_frames() {
    let held = soak(10_000);
    assert!(growth(&held, |held| held.device as usize) < 1 << 20);
    assert!(growth(&held, |held| held.heap) < 1 << 18);
    assert!(growth(&held, |held| held.resident) < 32 << 20);
}

/// The driver is still compiling shaders when this ends, so only vgeo's own memory is held to account.
#[test]
fn memory_stays_flat_over_500_frames() {
    let held = soak(500);
    assert!(growth(&held, |held| held.device as usize) < 4 << 20);
    assert!(growth(&held, |held| held.heap) < 2 << 20);
}
