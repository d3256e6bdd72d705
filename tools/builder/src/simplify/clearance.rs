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

/// The area of an overlap that has another layer near.
fn layered_area(overlay: &Overlay, overlap: &Overlap, old: &Surface) -> f32 {
    let corners = overlay.corners(overlap);
    let fan = corners.windows(2).map(|side| (side[0] - corners[0]).cross(side[1] - corners[0]).length() / 2.0);
    fan.sum::<f32>() * old.triangles[overlap.old].bound.layered
}

/// Pushes the mesh's points along their normals until its triangles keep within the old ones' clearances. True if any moved.
pub(super) fn push(overlay: &Overlay, old: &Surface, mesh: &mut Mesh) -> bool {
    let shape = &overlay.new;
    let clearance = |overlap: &Overlap| old.triangles[overlap.old].bound.clearance;
    let layered: Vec<_> =
        overlay.overlaps.iter().filter(|it| clearance(it) != [f32::INFINITY; 2] && overlay.is_alike(it)).collect();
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

/// The size of pixel that hides the breaches that no push could mend, as where one mesh is both cover and liner. Whatever
/// shows through does so over a patch about as wide as the triangle.
pub(super) fn unmended(overlay: &Overlay, old: &Surface) -> f32 {
    let (new, mut sum) = (&overlay.new, 0.0);
    for overlap in overlay.overlaps.iter().filter(|overlap| overlay.is_alike(overlap)) {
        let ([front, back], corners) = (old.triangles[overlap.old].bound.clearance, overlay.corners(overlap));
        if front.min(back).is_finite() {
            // Two steps cover rounding, and twice a clearance is most of the gap.
            let is_breach = |height: f32| (height - 2.0 * front).max(-height - 2.0 * back) > 4.0;
            let share = heights(overlay, overlap).filter(|it| is_breach(it.1)).count() as f32 / corners.len() as f32;
            let width = width(new.corners(overlap.new), new.areas[overlap.new]);
            sum += share * layered_area(overlay, overlap, old) * width;
        }
    }
    BREACH_WEIGHT * sum / new.areas.iter().sum::<f32>().max(1.0)
}

/// Gives the new triangles what is left of the old ones' clearances. A breach leaves less than none, for the next level to mend.
///
/// The least clearance holds for a whole triangle, so it spreads with each level. The layered area does not.
pub(super) fn carry(overlay: &Overlay, old: &Surface, new: &mut Surface) {
    for overlap in overlay.overlaps.iter().filter(|overlap| overlay.is_alike(overlap)) {
        let ([front, back], kept) = (old.triangles[overlap.old].bound.clearance, &mut new.triangles[overlap.new].bound);
        if front.min(back).is_finite() {
            for (_, height) in heights(overlay, overlap) {
                kept.clearance = [kept.clearance[0].min(front - height), kept.clearance[1].min(back + height)];
            }
            let share = layered_area(overlay, overlap, old) / overlay.new.areas[overlap.new].max(1.0);
            kept.layered = (kept.layered + share).min(1.0);
        }
    }
}
