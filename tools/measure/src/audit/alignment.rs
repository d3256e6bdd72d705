//! The move and turn that lay one scan on another, by point-to-plane iterative closest points.
//!
//! It starts from where the scan lies, and from each way of matching the two surfaces' principal axes. Those runs are on
//! thinned points; the best is then finished against the reference's own triangles.

use std::convert::Infallible;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use rayon::prelude::*;
use serde_json::{Value, json};
use vgeo_scene::World;

use super::patches::{Cache, Reader};
use super::sampling::{groups_of, points_on, require_meshes, shown};
use super::surfaces::Surfaces;
use super::tree::{Tree, squared_to_box};
use crate::progress::tell;
use crate::{MeasureError, Watcher};

/// Points of the reference, of the scan, and of the scan in the first runs.
const POINTS: [usize; 3] = [20_000, 3000, 300];
const STEPS: usize = 40;
/// A pair counts if it is within so many times the distance that this share of them is within. The rest are taken for what
/// only one of the scans has.
const INLIERS: (f64, f64) = (3.0, 0.4);
/// Another start must fit this much better than the scan's own place, so that a symmetric thing is not turned over.
const CLEARLY_BETTER: f64 = 0.7;

/// A point, and its unit normal.
type Sample = [DVec3; 2];

/// How a scan was laid on a reference.
#[derive(Clone, Copy, Debug)]
pub struct Alignment {
    /// What moves the scan there.
    pub motion: DAffine3,
    /// The median distance of the scan's points from the reference, before and after.
    pub medians: [f64; 2],
}

impl Alignment {
    /// The first world is the reference.
    pub fn find(worlds: [&World; 2], watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        require_meshes(worlds, "aligning")?;
        tell(watcher, "sampling", "the scans", [0, 1])?;
        let origin = shown(worlds[0]).next().map_or(DVec3::ZERO, |instance| instance.position);
        let ((mut fixed, area), (mut moving, _)) =
            (cloud(worlds[0], POINTS[0], origin)?, cloud(worlds[1], POINTS[1], origin)?);
        if fixed.is_empty() || moving.is_empty() {
            return Err(MeasureError::Impossible("aligning needs a surface with some area on each side".into()));
        }
        let middle = mean(&fixed);
        fixed.iter_mut().chain(&mut moving).for_each(|[point, _]| *point -= middle);
        let (origin, spacing) = (origin + middle, (area / fixed.len() as f64).sqrt());
        let mut motion = roughly(&fixed, &moving, spacing);

        let (surfaces, cache) =
            (Surfaces::of(worlds[0], shown(worlds[0]).map(|it| (it, &[][..])), origin), Cache::default());
        let pairs = |motion: DAffine3| -> Result<Vec<_>, MeasureError> {
            let pairs = moving.par_iter().map_init(
                || Reader::new(worlds[0], &cache),
                |reader, &[point, _]| {
                    let point = motion.transform_point3(point);
                    Ok(surfaces.nearest(reader, point)?.map(|[way, normal]| Pair {
                        point,
                        way,
                        normal: normal.normalize_or_zero(),
                    }))
                },
            );
            pairs.filter_map(Result::transpose).collect()
        };
        let before = within(&pairs(DAffine3::IDENTITY)?, 0.5);
        for nth in 0..STEPS {
            tell(watcher, "aligning", "the scans", [nth, STEPS])?;
            let (step, moved) = improved(&pairs(motion)?);
            motion = step * motion;
            if moved < spacing * 1e-5 {
                break;
            }
        }
        let [there, back] = [origin, -origin].map(DAffine3::from_translation);
        Ok(Self { motion: there * motion * back, medians: [before, within(&pairs(motion)?, 0.5)] })
    }

    /// What `vgeo compare --json` prints of it.
    pub fn json(&self) -> Value {
        let (rotation, [before, after]) = (DQuat::from_mat3(&self.motion.matrix3).to_array(), self.medians);
        json!({ "rotation": rotation, "position": self.motion.translation.to_array(), "median_before": before, "median": after })
    }
}

/// About so many points of a world, from an origin, that each stand for the same area; and its whole area.
fn cloud(world: &World, count: usize, origin: DVec3) -> Result<(Vec<Sample>, f64), MeasureError> {
    let groups = groups_of(world);
    let each = (4 * count).div_ceil(groups.len().max(1));
    let sampled = groups.par_iter().map(|&(instance, group)| Ok((instance, points_on(world, instance, group, each)?)));
    let sampled = sampled.collect::<Result<Vec<_>, MeasureError>>()?;
    let all = || {
        sampled.iter().flat_map(|(it, (points, area))| points.iter().map(|point| (it.position - origin, point, *area)))
    };
    let (total, mut passed, mut kept) = (all().map(|(.., area)| area).sum::<f64>(), 0.0, Vec::new());
    for (offset, [point, normal], area) in all() {
        passed += area;
        if passed > (kept.len() as f64 + 0.5) * total / count as f64 {
            kept.push([point + offset, normal.normalize_or_zero()]);
        }
    }
    // Each area is that of a parallelogram.
    Ok((kept, total / 2.0))
}

fn mean(cloud: &[Sample]) -> DVec3 {
    cloud.iter().map(|[point, _]| point).sum::<DVec3>() / cloud.len() as f64
}

fn outer(column: DVec3, row: DVec3) -> DMat3 {
    DMat3::from_cols(column * row.x, column * row.y, column * row.z)
}

/// The frame at a cloud's middle whose x is the way in which it spreads most, and whose z is that of the least.
fn principal_axes(cloud: &[Sample]) -> DAffine3 {
    let middle = mean(cloud);
    let spread: DMat3 = cloud.iter().map(|[point, _]| outer(point - middle, point - middle)).sum();
    let widest = |spread: DMat3| {
        let power = (0..12).fold(spread, |it, _| it * it / (it * it).diagonal().element_sum());
        (power * DVec3::new(0.53, 0.31, 0.79)).try_normalize()
    };
    let x = widest(spread).unwrap_or(DVec3::X);
    let across = DMat3::IDENTITY - outer(x, x);
    let y = widest(across * spread * across)
        .and_then(|y| (across * y).try_normalize())
        .unwrap_or(x.any_orthonormal_vector());
    DAffine3::from_cols(x, y, x.cross(y), middle)
}

/// The best of the runs on thinned points. `spacing` is that of the fixed ones.
fn roughly(fixed: &[Sample], moving: &[Sample], spacing: f64) -> DAffine3 {
    let tree = Tree::new(&fixed.iter().map(|[point, _]| [point.as_vec3(); 2]).collect::<Vec<_>>());
    let pair = |point: DVec3| {
        let (mut nearest, outside) = (0, |bounds| squared_to_box(point, bounds));
        let Ok(_) = tree.least::<Infallible>(f64::INFINITY, &outside, &mut |index, best| {
            let squared = fixed[index][0].distance_squared(point);
            nearest = if squared < best { index } else { nearest };
            Ok(squared)
        });
        Pair { point, way: fixed[nearest][0] - point, normal: fixed[nearest][1] }
    };
    let pairs = |motion: DAffine3| -> Vec<_> {
        moving.iter().step_by(POINTS[1] / POINTS[2]).map(|&[point, _]| pair(motion.transform_point3(point))).collect()
    };
    let run = |start: DAffine3| {
        let motion = (0..STEPS).fold(start, |motion, _| improved(&pairs(motion)).0 * motion);
        let miss = |it: &Pair| {
            if it.way.length() < 2.0 * spacing { it.way.dot(it.normal).abs().min(spacing) } else { spacing }
        };
        (pairs(motion).iter().map(miss).sum::<f64>(), motion)
    };
    let (to, from) = (principal_axes(fixed), principal_axes(moving));
    let ways = || DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let turns =
        ways().flat_map(|x| ways().filter(move |y| x.dot(*y) == 0.0).map(move |y| DMat3::from_cols(x, y, x.cross(y))));
    let matched = turns.map(|turn| to * DAffine3::from_mat3(turn) * from.inverse());
    let starts =
        [DAffine3::IDENTITY, DAffine3::from_translation(to.translation - from.translation)].into_iter().chain(matched);
    let runs: Vec<_> = starts.collect::<Vec<_>>().into_par_iter().map(run).collect();
    // Thinned points fit no better than about this.
    let noise = spacing * POINTS[2] as f64 / 100.0;
    runs.into_iter()
        .reduce(|best, next| if next.0 + noise < best.0 * CLEARLY_BETTER { next } else { best })
        .unwrap_or_default()
        .1
}

/// A point of the scan, the way to the nearest point of the reference, and the normal there.
struct Pair {
    point: DVec3,
    way: DVec3,
    normal: DVec3,
}

/// The distance that a share of the pairs are within.
fn within(pairs: &[Pair], share: f64) -> f64 {
    let mut distances: Vec<_> = pairs.iter().map(|pair| pair.way.length()).collect();
    distances.sort_by(f64::total_cmp);
    distances.get((pairs.len() as f64 * share) as usize).copied().unwrap_or(0.0)
}

/// The small motion that brings the points nearest to their planes, by least squares, and about how far it moves them.
fn improved(pairs: &[Pair]) -> (DAffine3, f64) {
    let most = INLIERS.0 * within(pairs, INLIERS.1);
    let kept: Vec<_> = pairs.iter().filter(|pair| pair.way.length() <= most).collect();
    let count = kept.len() as f64;
    let centre = kept.iter().map(|pair| pair.point).sum::<DVec3>() / count;
    let radius = (kept.iter().map(|pair| pair.point.distance_squared(centre)).sum::<f64>() / count).sqrt();
    // What a plane or a sphere leaves free stays as it is.
    let damping = DMat3::IDENTITY * (1e-4 * count);
    let (mut turns, mut both, mut moves, mut to_turn, mut to_move) =
        (damping, DMat3::ZERO, damping, DVec3::ZERO, DVec3::ZERO);
    for &Pair { point, way, normal } in kept {
        let arm = (point - centre).cross(normal) / radius;
        (turns, both, moves) = (turns + outer(arm, arm), both + outer(arm, normal), moves + outer(normal, normal));
        (to_turn, to_move) = (to_turn + arm * way.dot(normal), to_move + normal * way.dot(normal));
    }
    let through = both * moves.inverse();
    let turn = (turns - through * both.transpose()).inverse() * (to_turn - through * to_move);
    let shift = moves.inverse() * (to_move - both.transpose() * turn);
    let rotation = DQuat::from_scaled_axis(turn / radius);
    let step = DAffine3::from_rotation_translation(rotation, centre + shift - rotation * centre);
    if step.is_finite() { (step, turn.length() + shift.length()) } else { (DAffine3::IDENTITY, 0.0) }
}
