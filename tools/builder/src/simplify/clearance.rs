//! Keeps a layer on its own side of the gap to the next, at every level. Each does so by itself, so any two levels of two
//! layers are in the right order.

use glam::Vec3A;

use super::mesh::Mesh;
use crate::distance::{Overlap, Overlay};
use crate::look::width;
use crate::shape::Barycentric;
use crate::surface::Surface;

/// Each sweep mends what the last one's later pushes undid.
const SWEEPS: usize = 2;
/// Next to a locked edge a small breach takes a long push. It is left to the next level, whose locks lie elsewhere.
const LEAST_LEVERAGE: f32 = 0.15;
/// No push is longer than this many times the breach that it mends.
const LONGEST_PUSH: f32 = 4.0;
/// Nor is a point moved by over this share of the width of its triangles. Where layers fold round each other, no push can
/// mend them, and each level would grow longer spikes than the last.
const STEEPEST_PUSH: f32 = 0.05;
/// A group with a seventh of its area layered and breached is kept until its triangles are a pixel wide.
/// With 3, a corrugated wall shows its liner.
const BREACH_WEIGHT: f32 = 7.0;

/// How far the new triangle lies in front of each corner of an overlap.
fn heights(overlay: &Overlay, overlap: &Overlap) -> impl Iterator<Item = (Vec3A, f32)> {
    let (normal, through) = (overlay.new.normals[overlap.new], overlay.new.corners(overlap.new)[0]);
    overlay.corners(overlap).iter().map(move |&corner| (corner, normal.dot(through - corner)))
}

/// The overlaps that have another layer near.
fn layered<'a>(overlay: &'a Overlay, old: &'a Surface) -> impl Iterator<Item = &'a Overlap> {
    let is_near = |overlap: &&Overlap| old.triangles[overlap.old].bound.clearance != [f32::INFINITY; 2];
    overlay.overlaps.iter().filter(is_near).filter(|overlap| overlay.is_alike(overlap))
}

/// Pushes the mesh's points along their normals until its triangles keep within the old ones' clearances. True if any moved.
pub(super) fn push(overlay: &Overlay, old: &Surface, mesh: &mut Mesh) -> bool {
    let shape = &overlay.new;
    let clearance = |overlap: &Overlap| old.triangles[overlap.old].bound.clearance;
    let layered: Vec<_> = layered(overlay, old).collect();
    if layered.is_empty() {
        return false;
    }
    let mut ways = vec![Vec3A::ZERO; shape.positions.len()];
    for (triangle, points) in shape.triangles.iter().enumerate() {
        points.iter().for_each(|&point| ways[point as usize] += shape.normals[triangle] * shape.areas[triangle]);
    }
    let limits: Vec<_> = ways.iter().map(|way| STEEPEST_PUSH * way.length().sqrt()).collect();
    ways.iter_mut()
        .zip(&mesh.locked)
        .for_each(|(way, &locked)| *way = if locked { Vec3A::ZERO } else { way.normalize_or_zero() });
    let mut pushes = vec![0.0; ways.len()];
    // A layer between two others cannot keep clear of both. Its front is what is seen, so that has the last word.
    for (side, sign) in [[(1, -1.0), (0, 1.0)]; SWEEPS].into_iter().flatten() {
        for overlap in layered.iter().filter(|it| clearance(it)[side].is_finite()) {
            let points = shape.triangles[overlap.new].map(|point| point as usize);
            let effects = Vec3A::from(points.map(|point| ways[point].dot(shape.normals[overlap.new])));
            let weights = Barycentric::new(shape.corners(overlap.new));
            for (corner, height) in heights(overlay, overlap) {
                let leverage = weights.of(corner) * effects;
                let breach =
                    sign * (height + leverage.dot(points.map(|point| pushes[point]).into())) - clearance(overlap)[side];
                let leverage = leverage.max(Vec3A::ZERO);
                if breach > 0.0 && leverage.element_sum() > LEAST_LEVERAGE {
                    let shares = (leverage / leverage.length_squared()).min(Vec3A::splat(LONGEST_PUSH));
                    for (point, share) in points.into_iter().zip(shares.to_array()) {
                        pushes[point] =
                            (pushes[point] - sign * (breach + 1.0) * share).clamp(-limits[point], limits[point]);
                    }
                }
            }
        }
    }
    for (point, push) in pushes.iter().enumerate().filter(|(_, push)| **push != 0.0) {
        mesh.positions[point] = mesh.snap(mesh.positions[point] + ways[point] * *push, 0);
    }
    pushes.iter().any(|&push| push != 0.0)
}

/// Gives the new triangles what is left of the old ones' clearances. A breach leaves less than none, for the next level to mend.
/// The least clearance holds for a whole triangle, so it spreads with each level. The layered area does not.
///
/// Returns the size of pixel that hides the breaches that no push could mend, as where one mesh is both cover and liner.
/// Whatever shows through does so over a patch about as wide as the triangle.
pub(super) fn carry(overlay: &Overlay, old: &Surface, new: &mut Surface) -> f32 {
    let (shape, mut breached) = (&overlay.new, 0.0);
    for overlap in layered(overlay, old) {
        let (before, kept) = (old.triangles[overlap.old].bound, &mut new.triangles[overlap.new].bound);
        let ([front, back], corners, mut breaches) = (before.clearance, overlay.corners(overlap), 0.0);
        for (_, height) in heights(overlay, overlap) {
            kept.clearance = [kept.clearance[0].min(front - height), kept.clearance[1].min(back + height)];
            // Two steps cover rounding, and twice a clearance is most of the gap.
            breaches += f32::from((height - 2.0 * front).max(-height - 2.0 * back) > 4.0);
        }
        let fan = corners.windows(2).map(|side| (side[0] - corners[0]).cross(side[1] - corners[0]).length() / 2.0);
        let (area, whole) = (fan.sum::<f32>() * before.layered, shape.areas[overlap.new]);
        kept.layered = (kept.layered + area / whole.max(1.0)).min(1.0);
        breached += breaches / corners.len() as f32 * area * width(shape.corners(overlap.new), whole);
    }
    BREACH_WEIGHT * breached / shape.areas.iter().sum::<f32>().max(1.0)
}
