//! Carries a capsule along a walk, asking only the density whether it fits and whether it stands.

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::field::direction;
use crate::{Feature, Field};

/// The radius of a walker.
pub const CAPSULE_RADIUS: f64 = 0.34;
/// The height of a walker.
pub const CAPSULE_HEIGHT: f64 = 1.76;
/// The bumps that a walker steps over, and the gap under the feet that still counts as standing.
const SKIN: f64 = 0.08;

/// What a capsule met.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sweep {
    /// Places at which it stood.
    pub stations: usize,
    /// Those at which some of it was in rock.
    pub blocked: usize,
    /// Those with no dry rock under its feet.
    pub unsupported: usize,
    /// The first that was either.
    pub first: Option<DVec3>,
}

impl Sweep {
    pub(super) fn at(foot: DVec3, is_blocked: bool, is_unsupported: bool) -> Self {
        let first = (is_blocked || is_unsupported).then_some(foot);
        Self { stations: 1, blocked: is_blocked.into(), unsupported: is_unsupported.into(), first }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            stations: self.stations + other.stations,
            blocked: self.blocked + other.blocked,
            unsupported: self.unsupported + other.unsupported,
            first: self.first.or(other.first),
        }
    }
}

/// How far above the feet the capsule's lowest point is, so that its round end clears a slope.
pub(super) fn lift(max_slope: f64) -> f64 {
    CAPSULE_RADIUS * (1.0 / direction(max_slope).x - 1.0) + SKIN
}

/// Stands a capsule on each of `feet`, on ground that is at most `max_slope` degrees steep.
pub fn sweep(field: &Field, feet: &[DVec3], max_slope: f64) -> Sweep {
    let lift: f64 = lift(max_slope);
    // Rings of columns, each with how far up the round end it meets the capsule.
    let ring = |share: f64| {
        let inset: f64 = CAPSULE_RADIUS * (1.0 - (1.0 - share * share).sqrt());
        (0..8).map(move |nth| (direction(f64::from(nth) * 45.0) * (CAPSULE_RADIUS * share), inset))
    };
    let columns: Vec<(DVec2, f64)> = [(DVec2::ZERO, 0.0)].into_iter().chain(ring(0.6)).chain(ring(1.0)).collect();
    let stand = |&foot: &DVec3| {
        let features: Vec<Feature> = field.features_over([foot.xz() - CAPSULE_RADIUS, foot.xz() + CAPSULE_RADIUS]);
        let blocked: bool = columns.iter().any(|&(offset, inset)| {
            let at: DVec2 = foot.xz() + offset;
            let (column, length) = (field.column(at.x, at.y), CAPSULE_HEIGHT - 2.0 * inset);
            let mut heights = (0..=8).map(|nth| foot.y + lift + inset + length * f64::from(nth) / 8.0);
            heights.any(|y| field.density_among(&features, &column, DVec3::new(at.x, y, at.y)) > 0.0)
        });
        let column = field.column(foot.x, foot.z);
        let depth = field.depth_over(&column);
        let is_wet = depth > 0.0 && (column.height - 1.0..column.height + depth).contains(&foot.y);
        Sweep::at(foot, blocked, is_wet || field.density_among(&features, &column, foot - DVec3::Y * SKIN) <= 0.0)
    };
    feet.par_iter().map(stand).reduce(Sweep::default, Sweep::plus)
}
