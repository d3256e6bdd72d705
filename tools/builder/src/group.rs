//! The work on one group: pack its clusters, simplify them, and cut the result into the next level's patches.

use std::io;

use glam::{IVec3, Vec3A};
use vgeo_container::{MAX_CLUSTER_TRIANGLES, PackedCluster, ROOT_ERROR, Sphere};

#[cfg(feature = "baseline")]
use crate::baseline::simplify;
use crate::hierarchy::{Child, Waiting};
use crate::layers::Recesses;
use crate::pages::{ClusterDraft, Lod};
use crate::patch::{self, Patch, StoredPatch};
use crate::pipeline::Context;
#[cfg(not(feature = "baseline"))]
use crate::simplify::simplify;
use crate::source::grid::Grid;
use crate::sphere::{GROWTH, enclose, in_mesh_units};

/// A group that keeps more than this share of its triangles is reported as stuck.
const STUCK: f32 = 0.7;

/// What becomes of a group.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Simplify,
    /// Simplify it with nothing locked, which opens cracks: the last resort for a mesh that is all border.
    Tear,
    Root,
}

pub(crate) struct Job {
    pub mesh: usize,
    pub grid: Grid,
    pub recesses: Recesses,
    pub fate: Fate,
    pub patches: Vec<Waiting>,
    /// Not used twice in one mesh.
    pub seed: u64,
}

pub(crate) struct Outcome {
    pub clusters: Vec<ClusterDraft>,
    pub lod: Lod,
    pub parents: Vec<StoredPatch>,
    pub triangles: u32,
    /// Why it did not halve, if it did not.
    pub stuck: Option<String>,
}

pub(crate) fn process(context: &Context, job: Job) -> io::Result<Outcome> {
    let step = job.grid.step as f32;
    let patches: Vec<Patch> = job.patches.iter().map(|waiting| waiting.patch.load()).collect::<io::Result<_>>()?;
    let triangles = job.patches.iter().map(|waiting| waiting.patch.triangles).sum();
    let children: Vec<Option<Child>> = job.patches.into_iter().map(|waiting| waiting.child).collect();

    let (mut clusters, mut balls) = (Vec::new(), Vec::new());
    for (patch, child) in patches.iter().zip(&children) {
        for ((material, _, rank), geometry) in patch.clusters(step, context.uv_step) {
            let sphere =
                child.map_or_else(|| leaf_sphere(&geometry.positions, geometry.step), |child| child.lod.sphere);
            balls.push((Vec3A::from(sphere.centre) / step, sphere.radius / step));
            let mut packed = PackedCluster::new(&geometry);
            (packed.record.rank, packed.record.recess) = (rank, job.recesses[usize::from(rank)] * step);
            clusters.push(ClusterDraft {
                packed,
                material,
                child: child.map(|child| child.group),
                leaf_sphere: sphere,
            });
        }
    }
    let mut ball = enclose(&balls, 96);
    if job.fate == Fate::Root {
        let lod = Lod { sphere: in_mesh_units(ball, step), error: ROOT_ERROR, distance: ROOT_ERROR };
        return Ok(Outcome { clusters, lod, parents: Vec::new(), triangles, stuck: None });
    }

    let mut surface = patch::weld(&patches);
    if job.fate == Fate::Tear {
        surface.points.iter_mut().for_each(|point| point.share = 0);
    }
    let (points, locked) = (surface.points.len(), surface.points.iter().filter(|point| point.share != 0).count());
    let simplified = simplify(surface, target(triangles as usize), context, job.grid.usual_bits);
    let surface = &simplified.surface;

    let corners = surface.triangles.iter().flat_map(|triangle| surface.corners(triangle));
    ball.1 = ball.1.max(corners.map(|corner| corner.distance_squared(ball.0)).fold(0.0, f32::max).sqrt() * GROWTH);
    let below = |of: fn(&Lod) -> f32| children.iter().flatten().map(|child| of(&child.lod) / step).fold(0.0, f32::max);
    let bound = surface.triangles.iter().map(|triangle| triangle.bound.two_sided()).fold(0.0, f32::max);
    let distance = (bound + job.grid.rounding()).max(below(|lod| lod.distance)).max(1.0);
    let error = simplified.error.max(below(|lod| lod.error)).max(distance);
    let lod =
        Lod { sphere: in_mesh_units(ball, step), error: error * GROWTH * step, distance: distance * GROWTH * step };

    let kept = surface.triangles.len();
    let stuck = if job.fate == Fate::Tear {
        Some("nearly every point was shared with other groups, so its border was unlocked and may crack".into())
    } else {
        (kept as f32 > STUCK * triangles as f32).then(|| {
            format!("it kept {kept} triangles, as {locked} of its {points} points are shared with other groups")
        })
    };
    let parents = patch::cut_and_store(surface, job.seed, &context.store)?;
    Ok(Outcome { clusters, lod, parents, triangles, stuck })
}

/// Half, or the nearest whole number of clusters if that is near half.
fn target(triangles: usize) -> usize {
    let full = (triangles / 2 + MAX_CLUSTER_TRIANGLES / 2 - 1) / MAX_CLUSTER_TRIANGLES * MAX_CLUSTER_TRIANGLES;
    let near_half = (44 * triangles..=53 * triangles).contains(&(100 * full));
    if near_half { full } else { (triangles / 2).max(1) }
}

fn leaf_sphere(positions: &[[i32; 3]], step: f32) -> Sphere {
    let points: Vec<_> = positions.iter().map(|&position| (IVec3::from(position).as_vec3a(), 0.0)).collect();
    in_mesh_units(enclose(&points, 0), step)
}
