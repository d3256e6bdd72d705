//! The work on one group: pack its clusters, simplify them, and cut the result into the next level's patches.

use std::io;

use glam::{IVec3, Vec3A};
use vgeo_container::{Geometry, MAX_CLUSTER_TRIANGLES, PackedCluster, ROOT_ERROR, Sphere};

#[cfg(feature = "baseline")]
use crate::baseline::simplify;
use crate::hierarchy::{Front, Root};
use crate::pages::{Assembler, ClusterDraft, GroupDraft, Lod};
use crate::patch::{self, Patch, StoredPatch};
use crate::pipeline::Context;
#[cfg(not(feature = "baseline"))]
use crate::simplify::simplify;
use crate::sphere::{GROWTH, enclose, in_mesh_units};

/// A group that keeps more than this share of its triangles is reported as stuck.
const STUCK: f32 = 0.7;

/// The least error, in steps, of a group that has let go of a seam: 65,536 times the width of a grid.
///
/// A root has to fit a page, and a long seam does not. With this error, every cut passes such groups by, and draws them only
/// while the pages below are on their way.
const UNSEWN_ERROR: f32 = (1_u64 << 40) as f32;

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
    pub level: u16,
    pub fate: Fate,
    pub patches: Vec<StoredPatch>,
    /// Not used twice in one mesh.
    pub seed: u64,
}

/// Returns the group, and the patches that it was simplified into.
pub(crate) fn process(
    context: &Context,
    front: &Front,
    assembler: &Assembler,
    job: Job,
) -> io::Result<(GroupDraft, Vec<StoredPatch>)> {
    let step = front.grid.step as f32;
    let patches: Vec<Patch> = job.patches.iter().map(StoredPatch::load).collect::<io::Result<_>>()?;
    let triangles: usize = patches.iter().map(Patch::len).sum();
    let children: Vec<_> = job.patches.into_iter().map(|patch| patch.child).collect();

    let (mut clusters, mut balls) = (Vec::new(), Vec::new());
    for (patch, &child) in patches.iter().zip(&children) {
        for ((material, _, rank), geometry) in patch.clusters(step, context.uv_step) {
            let sphere = child.map_or_else(|| leaf_sphere(&geometry), |child| assembler.lod(child).sphere);
            balls.push((Vec3A::from(sphere.centre) / step, sphere.radius / step));
            let mut packed = PackedCluster::new(&geometry);
            (packed.record.rank, packed.record.recess) = (rank, front.recesses[usize::from(rank)] * step);
            clusters.push(ClusterDraft { packed, material, child, leaf_sphere: sphere });
        }
    }
    let group =
        |lod: Lod, stuck: Option<String>| GroupDraft { mesh: job.mesh as u32, level: job.level, lod, clusters, stuck };
    let mut ball = enclose(&balls, 96);
    if job.fate == Fate::Root {
        let lod = Lod { sphere: in_mesh_units(ball, step), error: ROOT_ERROR, distance: ROOT_ERROR };
        return Ok((group(lod, None), Vec::new()));
    }

    let mut surface = patch::weld(&patches);
    if job.fate == Fate::Tear {
        surface.points.iter_mut().for_each(|point| point.share = 0);
    }
    let (points, locked) = (surface.points.len(), surface.points.iter().filter(|point| point.share != 0).count());
    let simplified = simplify(surface, target(triangles), context, front.grid.usual_bits);
    let surface = &simplified.surface;

    let corners = surface.triangles.iter().flat_map(|triangle| surface.corners(triangle));
    ball.1 = ball.1.max(corners.map(|corner| corner.distance_squared(ball.0)).fold(0.0, f32::max).sqrt() * GROWTH);
    let below = |of: fn(&Lod) -> f32| {
        children.iter().flatten().map(|&child| of(&assembler.lod(child)) / step).fold(0.0, f32::max)
    };
    let bound = surface.triangles.iter().map(|triangle| triangle.bound.two_sided()).fold(0.0, f32::max);
    let least = if job.fate == Fate::Tear && front.root == Root::Sewn { UNSEWN_ERROR } else { 1.0 };
    let distance = (bound + front.grid.rounding()).max(below(|lod| lod.distance)).max(least);
    let error = simplified.error.max(below(|lod| lod.error)).max(distance);
    let lod =
        Lod { sphere: in_mesh_units(ball, step), error: error * GROWTH * step, distance: distance * GROWTH * step };

    let kept = surface.triangles.len();
    let stuck = if front.root == Root::Sewn {
        None
    } else if job.fate == Fate::Tear {
        Some("nearly every point was shared with other groups, so its border was unlocked and may crack".into())
    } else {
        (kept as f32 > STUCK * triangles as f32).then(|| {
            format!("it kept {kept} triangles, as {locked} of its {points} points are shared with other groups")
        })
    };
    let parents = patch::cut_and_store(surface, job.seed, &context.store)?;
    Ok((group(lod, stuck), parents))
}

/// Half, or the nearest whole number of clusters if that is near half.
fn target(triangles: usize) -> usize {
    let full = (triangles / 2 + MAX_CLUSTER_TRIANGLES / 2 - 1) / MAX_CLUSTER_TRIANGLES * MAX_CLUSTER_TRIANGLES;
    let near_half = (44 * triangles..=53 * triangles).contains(&(100 * full));
    if near_half { full } else { (triangles / 2).max(1) }
}

pub(crate) fn leaf_sphere(geometry: &Geometry) -> Sphere {
    let points: Vec<_> = geometry.positions.iter().map(|&position| (IVec3::from(position).as_vec3a(), 0.0)).collect();
    in_mesh_units(enclose(&points, 0), geometry.step)
}
