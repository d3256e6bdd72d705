//! Small enclosing spheres. The cut measures range to a sphere's surface, so a loose one costs triangles.

use glam::{Vec3, Vec3A};
use vgeo_container::Sphere;

/// A parent's radius, error and distance are at least this times its children's, so that rounding in the cut cannot
/// put them in the wrong order.
pub(crate) const GROWTH: f32 = 1.0 + 1.0 / 2048.0;

/// A sphere round `balls`, which are centres and radii in grid steps. `rounds` trades time for tightness.
pub(crate) fn enclose(balls: &[(Vec3A, f32)], rounds: u32) -> (Vec3A, f32) {
    let low = balls.iter().fold(Vec3A::INFINITY, |low, &(centre, radius)| low.min(centre - radius));
    let high = balls.iter().fold(Vec3A::NEG_INFINITY, |high, &(centre, radius)| high.max(centre + radius));
    let mut centre = low.midpoint(high);
    let mut best = (centre, f32::INFINITY);
    // Badoiu and Clarkson: ever shorter steps towards the farthest point.
    for round in 0..=rounds {
        let reaches = balls.iter().map(|&(at, radius)| (at, at.distance(centre) + radius));
        let (farthest, reach) = reaches.fold((centre, 0.0), |far, ball| if ball.1 > far.1 { ball } else { far });
        if reach < best.1 {
            best = (centre, reach);
        }
        centre += (farthest - centre).normalize_or_zero() * reach / (round + 8) as f32;
    }
    (best.0, best.1 * GROWTH)
}

/// A ball in grid steps as a sphere in the mesh's units. The step is a power of two, so this is exact.
pub(crate) fn in_mesh_units((centre, radius): (Vec3A, f32), step: f32) -> Sphere {
    Sphere { centre: Vec3::from(centre * step).into(), radius: radius * step }
}
