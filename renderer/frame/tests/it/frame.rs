//! What a frame costs, and how its views share it.

use std::collections::BTreeSet;

use glam::DVec3;
use vgeo_frame::{Output, RenderError, View, ViewOptions};
use vgeo_scene::{Camera, Grid};

use crate::cut::TRAVERSALS;
use crate::models::{BALL, PEBBLE};
use crate::rig::{Decoded, PATIENCE, Rig, covered, differing, from, set};

/// Views from all round, with the rig's settings, that make depth alone.
fn shadows(rig: &Rig, count: u32) -> Vec<View> {
    let view = |nth: u32| {
        let turn = f64::from(nth) * 2.4;
        let mut options = ViewOptions::new(from([3.0 * turn.sin(), 1.0, 3.0 * turn.cos()]), [64 + nth, 48]);
        (options.settings, options.output) = (rig.view.options.settings, Output::Depth);
        View::new(options)
    };
    (0..count).map(view).collect()
}

fn settle_with(rig: &mut Rig, others: &mut [View]) {
    let mut views: Vec<_> = [&mut rig.view].into_iter().chain(others).collect();
    assert!(rig.renderer.settle(&mut rig.world, &mut views, PATIENCE).unwrap().settled);
}

#[test]
fn a_frame_on_a_gpu_has_at_most_30_barriers_and_reads_no_pixel_back() {
    let mut rig = Rig::with(&BALL.container);
    rig.view.options.size = [1258, 646];
    let counters = rig.set("device.tuning=gpu").settle().counters();
    assert!((15..=30).contains(&counters.barriers) && counters.dispatches <= 30, "{counters:?}");
    assert!((100..4096).contains(&counters.bytes_read_back), "{counters:?}");
    let shadowed = rig.set("shade.shadows=on shadow.cache=off").settle().counters();
    assert!(shadowed.shadow_views_drawn >= 2 && shadowed.barriers <= counters.barriers + 1, "{shadowed:?}");
}

#[test]
fn further_views_add_no_barrier_and_no_dispatch_to_the_cut() {
    let mut rig = Rig::with(&BALL.container);
    rig.set("device.tuning=gpu cull.occlusion=off raster.mesh_shaders=off");
    let alone = rig.settle().counters();
    let mut others = shadows(&rig, 5);
    settle_with(&mut rig, &mut others);
    // Each has only its compute rasteriser, and the indices of its one bin.
    assert_eq!((rig.counters().barriers, rig.counters().dispatches), (alone.barriers, alone.dispatches + 5 * 2));
}

#[test]
fn views_that_share_a_cut_draw_what_they_would_alone() {
    for (traversal, count) in TRAVERSALS.into_iter().zip([18, 3, 3]) {
        let mut rig = Rig::with(&BALL.container);
        rig.add(&PEBBLE.container, |it| it.grid = Grid { count: [2, 1, 2], spacing: DVec3::splat(3.5) });
        let mut others = shadows(rig.set(traversal), count);
        set(&mut others[1].options, "lod.threshold=0.3");
        set(&mut others[2].options, "cull.occlusion=off");
        settle_with(&mut rig, &mut others);
        let together = others.iter().map(|view| (rig.renderer.read_depth(view).unwrap(), view.report().counters));
        for (view, (depth, counters)) in others.iter().zip(together.collect::<Vec<_>>()) {
            rig.view = View::new(view.options.clone());
            assert!(covered(&depth) > 300);
            assert_eq!(differing(&rig.settle().depth(), &depth), 0, "{traversal}");
            assert_eq!(rig.counters().triangles_drawn, counters.triangles_drawn, "{traversal}");
        }
    }
}

#[test]
fn one_view_is_rescued_and_the_others_of_its_cut_are_not() {
    let mut rig = Rig::with(&BALL.container);
    let mut short = shadows(rig.set("cull.enabled=off").pin_all(), 1).remove(0);
    set(&mut short.options, "lod.threshold=0 cut.list_size=64");
    let cut = rig.cut();
    rig.frame_with(&mut short);
    assert_eq!((rig.counters().rescues, short.report().counters.rescues > 0), (0, true));
    assert_eq!(rig.cut(), cut);
    Decoded::new(&BALL.container).assert_closed(&rig.renderer.read_cut(&short).unwrap(), BALL.volume());
}

#[test]
fn a_view_of_depth_alone_does_no_colour_work() {
    let mut rig = Rig::with(&BALL.container);
    rig.set("device.tuning=gpu").view.options.output = Output::Depth;
    let (depth, bytes) = (rig.settle().depth(), rig.gpu.allocated_bytes());
    let passes: BTreeSet<_> = rig.view.report().passes.iter().map(|(name, _)| *name).collect();
    assert!(passes.contains("raster") && passes.is_disjoint(&["shade", "tone_map", "antialias"].into()), "{passes:?}");
    assert!(!rig.renderer.variants().any(|kernel| kernel.starts_with("shade")));
    assert!(matches!(rig.renderer.read_picture(&rig.view), Err(RenderError::NoPicture)));

    rig.view.options.output = Output::Picture;
    assert_eq!(differing(&rig.settle().depth(), &depth), 0);
    assert!(rig.gpu.allocated_bytes() >= bytes + 256 * 160 * 16);
}

#[test]
fn picks_come_back_in_order_with_no_wait() {
    let mut rig = Rig::with(&BALL.container);
    let pixels = [[140, 70], [0, 0], [256, 0], [100, 100]];
    rig.settle();
    let waited = pixels.map(|pixel| (pixel, rig.renderer.pick(&rig.view, pixel).unwrap()));
    assert_eq!(waited.map(|(_, pick)| pick.is_some()), [true, false, false, true]);
    for with_a_frame in [true, false] {
        pixels.into_iter().for_each(|pixel| rig.view.request_pick(pixel));
        match with_a_frame {
            true => rig.renderer.render(&mut rig.world, &mut [&mut rig.view]).unwrap(),
            false => rig.renderer.submit_picks(&mut [&mut rig.view]).unwrap(),
        }
        assert_eq!(rig.view.take_picks().count(), 0);
        rig.renderer.finish(&mut [&mut rig.view]).unwrap();
        assert_eq!(rig.view.take_picks().map(|it| (it.pixel, it.pick)).collect::<Vec<_>>(), waited);
    }
}

#[test]
fn a_moving_camera_allocates_nothing_with_frames_in_flight() {
    let mut rig = Rig::with(&BALL.container);
    let lap = |rig: &mut Rig| {
        let before = rig.gpu.allocations();
        for step in 0..12 {
            let turn = f64::from(step) * 0.3;
            rig.look(Camera::looking_at(DVec3::new(turn.sin(), 0.2, turn.cos()) * (3.0 - turn / 2.0), DVec3::ZERO));
            rig.view.request_pick([128, 80]);
            rig.renderer.render(&mut rig.world, &mut [&mut rig.view]).unwrap();
        }
        rig.gpu.allocations() - before
    };
    assert_eq!(lap(rig.set("device.tuning=gpu").pin_all().frame().frame()), 0);
    assert!(rig.view.take_picks().filter(|picked| picked.pick.is_some()).count() >= 10);

    // Shadow views are made as the range of depths first grows.
    rig.set("shade.shadows=on shade.ambient_occlusion=on").view.options.samples = 8;
    lap(&mut rig);
    assert_eq!(lap(rig.settle()), 0);
}
