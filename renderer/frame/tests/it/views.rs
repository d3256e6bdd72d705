//! Several views, frozen cuts, and the modes.

use std::collections::HashSet;

use glam::DVec3;
use vgeo_frame::{RenderError, View, ViewOptions};
use vgeo_scene::{Camera, Mode};

use crate::models::{BALL, PEBBLE, WALL};
use crate::raster::each_rasteriser;
use crate::rays::{Eye, agreement};
use crate::rig::{Decoded, PATIENCE, Rig, differing, from, set};

#[test]
fn views_of_one_frame_have_their_own_cuts() {
    let mut rig = Rig::with(&BALL.container);
    let mut far = View::new(ViewOptions::new(from([0.0, 9.0, -9.0]), [100, 90]));
    assert!(matches!(rig.renderer.read_depth(&far), Err(RenderError::NotDrawn)));
    assert!(rig.renderer.settle(&mut rig.world, &mut [&mut rig.view, &mut far], PATIENCE).unwrap().settled);
    for view in [&rig.view, &far] {
        let mut alone = Rig::with(&BALL.container);
        alone.view.options = view.options.clone();
        assert_eq!(alone.settle().counters().triangles_drawn, view.report().counters.triangles_drawn);
        assert_eq!(differing(&alone.depth(), &rig.renderer.read_depth(view).unwrap()), 0);
    }
}

#[test]
fn a_view_can_be_kept_from_streaming() {
    let mut rig = Rig::with(&BALL.container);
    let mut close = View::new(ViewOptions::new(from([0.0, 0.0, 1.5]), [256, 160]));
    close.options.streams = false;
    set(&mut close.options, "lod.threshold=0");
    let fetched = rig.look(from([0.0, 0.0, 30.0])).settle().counters().pages_fetched;
    assert!(rig.renderer.settle(&mut rig.world, &mut [&mut rig.view, &mut close], PATIENCE).unwrap().settled);
    assert!(close.report().counters.clamped > 0 && rig.counters().pages_fetched == fetched);
}

#[test]
fn a_frozen_cut_is_seen_from_outside() {
    let (decoded, inside) = (Decoded::new(&BALL.container), from([0.0, 0.0, 1.6]));
    each_rasteriser(|rig, name| {
        rig.add(&BALL.container, |_| {});
        let cut = rig.look(inside).settle().cut();
        rig.view.options.cull_camera = Some(inside);
        let outside = from([2.0, 1.0, 2.5]);
        assert_eq!(rig.look(outside).settle().cut(), cut, "{name}");
        let origin = BALL.container.placements()[0].world_from_mesh.translation;
        let geometries = cut.iter().map(|drawn| &decoded.0[&(drawn.page, drawn.cluster)]);
        let triangles = geometries.flat_map(|geometry| {
            geometry.triangles.iter().map(|corners| corners.map(|at| geometry.position(at.into()).as_dvec3() + origin))
        });
        let traced = Eye::new(&outside, [256, 160]).trace(&triangles.collect::<Vec<_>>(), true);
        assert!(agreement(&rig.depth(), &traced, 2e-3) > 0.995, "{name}");

        let drawn = rig.depth();
        rig.view.options.mode = Mode::Culled;
        assert_eq!(rig.settle().cut().len(), cut.len());
        assert!(differing(&rig.depth(), &drawn) > 1000, "the culled clusters are shown too");
    });
}

#[test]
fn detail_can_follow_another_camera() {
    let mut rig = Rig::with(&BALL.container);
    let far = from([0.0, 0.0, 12.0]);
    let coarse = rig.set("cull.enabled=off").look(far).settle().cut();
    rig.view.options.lod_camera = Some(far);
    assert_eq!(rig.look(from([0.0, 2.0, 1.0])).settle().cut(), coarse);
}

#[test]
fn every_mode_gives_its_own_picture_and_leaves_the_depth_alone() {
    let mut rig = Rig::with(&BALL.container);
    rig.add(&WALL.container, |object| object.position = DVec3::new(1.5, 0.0, 0.9));
    for x in [2.2, -2.2] {
        rig.add(&PEBBLE.container, |object| object.position = DVec3::new(x, 0.0, -1.5));
    }
    let depth = rig.settle().depth();
    let mut pictures = HashSet::new();
    for &mode in Mode::ALL {
        rig.view.options.mode = mode;
        let needs_more = matches!(mode, Mode::TileLevel | Mode::Ownership | Mode::Horizon | Mode::TextureMip);
        assert!(pictures.insert(rig.settle().picture()) || needs_more, "{mode:?} looks like another mode");
        assert_eq!(differing(&rig.depth(), &depth), 0, "{mode:?}");
    }
    rig.view.options.mode = Mode::Hzb;
    assert!(rig.set("cull.occlusion=off").settle().picture().into_iter().collect::<HashSet<_>>().len() > 20);
}

#[test]
fn an_outline_runs_along_the_edge_of_its_object() {
    let mut rig = Rig::new();
    let [id, _] = [-1.2, 1.2].map(|x| rig.add(&WALL.container, |object| object.position.x = x));
    rig.look(Camera { projection: vgeo_scene::Projection::Orthographic { height: 4.0 }, ..from([0.0, 0.0, 3.0]) });
    let plain = rig.settle().picture();
    rig.view.options.outlined = vec![id];
    assert_eq!(differing(&rig.settle().picture(), &plain), 80 * 80 - 76 * 76);
}

#[test]
fn a_pick_names_the_triangle_under_the_pixel() {
    let (mut rig, decoded) = (Rig::with(&BALL.container), Decoded::new(&BALL.container));
    rig.settle();
    assert_eq!([[0, 0], [256, 0]].map(|pixel| rig.renderer.pick(&rig.view, pixel).unwrap()), [None; 2]);
    let pick = rig.renderer.pick(&rig.view, [140, 70]).unwrap().unwrap();
    let geometry = &decoded.0[&(pick.cluster.page, pick.cluster.cluster)];
    let origin = BALL.container.placements()[0].world_from_mesh.translation;
    let triangle =
        geometry.triangles[usize::from(pick.triangle)].map(|at| geometry.position(at.into()).as_dvec3() + origin);
    let eye = Eye::new(&rig.view.options.camera, [256, 160]);
    assert!((eye.trace(&[triangle], true)[70 * 256 + 140] - f64::from(pick.depth)).abs() < 1e-3);
    assert!(eye.pixel(pick.position).unwrap().distance([140.5, 70.5].into()) < 1e-3);
}
