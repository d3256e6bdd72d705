//! Which tiles a terrain shows as a view moves, and what stands on them.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_frame::View;
use vgeo_scene::{Camera, TerrainPart};

use crate::land::{self, ALPS, Owner, over};
use crate::rig::{Rig, differing};

fn areas(rig: &Rig) -> BTreeSet<(u8, [i64; 2])> {
    // Roots come and go behind the haze as the height changes.
    rig.owners()
        .iter()
        .filter(|owner| owner.level < 7)
        .map(|owner| (owner.level, owner.area[0].as_i64vec2().to_array()))
        .collect()
}

#[test]
fn every_column_has_one_owner_on_every_frame_and_each_frame_keeps_its_caps() {
    let ((mut rig, field), mut rng) = (land::recipe(ALPS), Rng::with_seed(1));
    rig.set("terrain.transitions=5 terrain.uploads=12").look(over(&field, DVec2::ZERO, 700.0, 0.0)).frame();
    let mut most = (0, 0);
    for frame in 0..80 {
        // High enough that no frame must wait for the ground under the eye.
        let at = DVec2::new(f64::from(frame) * 4.0, 10.0);
        let (owners, report) =
            (rig.look(over(&field, at, 120.0, f64::from(frame / 20))).frame().owners(), rig.terrain().1);
        for column in (0..200).map(|_| at + DVec2::from_angle(rng.f64() * 6.3) * 2900.0 * rng.f64().powi(3)) {
            assert_eq!(owners.iter().filter(|owner| owner.holds(column)).count(), 1, "{column} in frame {frame}");
        }
        most = (most.0.max(report.transitions), most.1.max(report.uploads));
    }
    assert!(most.0 == 5 && (4..=14).contains(&most.1), "{most:?}");
}

#[test]
fn equal_neighbours_share_their_border_exactly_and_skirts_stand_only_between_levels() {
    let (mut rig, field) = land::recipe(ALPS);
    let owners = rig.look(over(&field, DVec2::new(-20.0, 7.0), 2.0, 1.0)).settle().owners();
    assert!(owners.iter().map(|owner| owner.level).collect::<BTreeSet<_>>().len() >= 8);
    let along = |owner: &Owner, [low, high]: [DVec2; 2]| {
        let points =
            owner.triangles().into_iter().flatten().filter(|at| at.xz().cmpge(low).all() && at.xz().cmple(high).all());
        points.map(|at| (at + 0.0).to_array().map(f64::to_bits)).collect::<BTreeSet<_>>()
    };
    let (mut equal, mut unequal) = (0, 0);
    for (one, other) in owners.iter().flat_map(|one| owners.iter().map(move |other| (one, other))) {
        let Some([low, high]) = one.border(other) else { continue };
        let middle = low.midpoint(high);
        let has_skirt =
            one.skirts.iter().any(|[least, most]| middle.cmpge(least.xz()).all() && middle.cmple(most.xz()).all());
        assert!(has_skirt == (one.level != other.level) && one.level.abs_diff(other.level) <= 1);
        if one.level == other.level && equal < 150 {
            assert!(along(one, [low, high]).len() == 33 && along(one, [low, high]) == along(other, [low, high]));
        }
        (equal, unequal) = (equal + usize::from(!has_skirt), unequal + usize::from(has_skirt));
    }
    assert!(equal > 150 && unequal > 50);
}

#[test]
fn a_camera_that_trembles_swaps_no_tile_and_a_new_view_forgets_where_it_has_been() {
    let (mut rig, field) = land::recipe(ALPS);
    rig.view.options.size = [640, 400];
    let at = |height: f64| over(&field, DVec2::new(40.0, 40.0), height, 2.0);
    let swaps = |rig: &mut Rig| {
        [600.0, 660.0, 600.0].into_iter().for_each(|height| _ = rig.look(at(height)).settle());
        areas(&*rig).symmetric_difference(&areas(rig.look(at(660.0)).settle())).count()
    };
    let alone = areas(rig.look(at(660.0)).settle());
    let (without, with) = (swaps(rig.set("terrain.hysteresis=0")), swaps(rig.set("terrain.hysteresis=0.25")));
    assert!(without > 0 && with == 0, "{without} {with}");
    assert!(areas(&rig) != alone);
    rig.view = View::new(rig.view.options.clone());
    assert!(areas(rig.settle()) == alone);
}

#[test]
fn a_swap_moves_no_edge_by_more_than_about_the_threshold() {
    let (mut rig, field) = land::recipe(ALPS);
    let camera = over(&field, DVec2::new(500.0, 100.0), 60.0, 4.0);
    let skyline = |rig: &mut Rig| {
        let depth = rig.settle().depth();
        (0..256).map(|x| (0..160).position(|y| depth[y * 256 + x] > 0.0).unwrap()).collect::<Vec<_>>()
    };
    // Halving the threshold makes at once every swap that a step forward could.
    let (coarse, tiles) = (skyline(rig.look(camera)), rig.counters().tiles_shown);
    let fine = skyline(rig.set("lod.threshold=0.5"));
    assert!(
        rig.counters().tiles_shown > tiles * 3 / 2
            && coarse.iter().zip(fine).all(|(one, other)| one.abs_diff(other) <= 1)
    );
}

#[test]
fn over_its_budget_a_terrain_keeps_the_nearest_detail_and_says_so() {
    let (mut rig, field) = land::recipe(ALPS);
    let camera = over(&field, DVec2::ZERO, 2.0, 0.5);
    let whole = rig.set("lod.threshold=0.5").look(camera).settle().owners();
    let budget = rig.counters().terrain_bytes >> 21;
    let lean = rig.set(&format!("terrain.memory_mib={budget}")).settle().owners();
    assert!(
        rig.counters().terrain_bytes <= budget << 20 && rig.view.report().warnings()[0].contains("terrain.memory_mib")
    );
    let reach = |owners: &[Owner], level: u8| {
        owners.iter().filter(|it| it.level <= level).map(|it| it.area[0].length()).fold(0.0, f64::max)
    };
    assert!(
        lean.iter().any(|owner| owner.level == 0 && owner.holds(DVec2::ZERO)) && reach(&lean, 3) < reach(&whole, 3)
    );
    for step in 1..30 {
        rig.look(over(&field, DVec2::splat(f64::from(step) * 700.0), 30.0, 0.5)).settle();
        assert!(rig.counters().terrain_bytes <= budget << 20);
    }
    assert!(rig.world.models().all(|(id, _)| (id.index() as u64) < budget * 16));
    let id = rig.terrain().0;
    rig.world.remove(id);
    assert_eq!((rig.settle().world.kinds().count(), rig.world.instance_count(), rig.world.root_clusters()), (1, 0, 0));
}

#[test]
fn scatter_is_the_same_in_every_run_stands_on_the_drawn_ground_and_only_thins_with_distance() {
    let text = format!("{ALPS}[[scatter]]\nsource = 'pebble'\nspacing = 6\nchance = 0.6\nslope = [0, 30]\n");
    let window = |at: DVec3| at.xz().abs().max_element() < 64.0;
    let seen_from = |height: f64| {
        let (mut rig, field) = land::recipe(&text);
        let eye = over(&field, DVec2::ZERO, height, 0.0).eye;
        let owners = rig.look(Camera::looking_at(eye, eye - DVec3::new(0.0, 1.0, 0.01))).settle().owners();
        let offset = crate::models::PEBBLE.container.placements()[0].world_from_mesh.translation;
        let feet = rig
            .parts(|part| part == TerrainPart::Scatter)
            .into_iter()
            .map(|it| it.position - it.linear.as_dmat3() * offset);
        let (mut found, mut ground) = (BTreeSet::new(), BTreeMap::new());
        for foot in feet.filter(|&foot| window(foot)) {
            let owner = owners.iter().position(|owner| owner.holds(foot.xz())).unwrap();
            let is_on = |&[a, b, c]: &[DVec3; 3]| {
                let inside = [(a, b), (b, c), (c, a)]
                    .iter()
                    .all(|(from, to)| (to - from).xz().perp_dot((foot - from).xz()) <= 1e-9);
                inside && (b - a).cross(c - a).normalize().dot(foot - a).abs() < 1e-3
            };
            assert!(ground.entry(owner).or_insert_with(|| owners[owner].triangles()).iter().any(is_on), "{foot}");
            let rise =
                DVec2::AXES.map(|axis| field.height(foot.x + axis.x, foot.z + axis.y) - field.height(foot.x, foot.z));
            assert!(DVec2::from(rise).length() < 0.58);
            found.insert((foot.xz() * 100.0).round().as_i64vec2().to_array());
        }
        (found, rig.picture())
    };
    let ((near, picture), (far, _)) = (seen_from(40.0), seen_from(1700.0));
    assert!(far.is_subset(&near) && !far.is_empty() && far.len() < near.len() / 2, "{} {}", far.len(), near.len());
    let again = seen_from(40.0);
    assert!(again.0 == near && differing(&again.1, &picture) == 0);
}
