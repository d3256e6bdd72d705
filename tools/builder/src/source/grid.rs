//! The one grid on which all of a mesh's positions lie, at every level.

use glam::{DVec3, IVec3};

use super::survey::Survey;

/// The greatest grid coordinate. Up to here, `f32` holds every coordinate and every difference of two exactly.
pub(crate) const GRID_LIMIT: i32 = (1 << 23) - 1;
/// The farthest that rounding to the grid moves a point, in steps: half of a cell's diagonal, rounded up.
pub(crate) const ROUNDING: f32 = 0.866_03;
/// A mesh of fewer triangles gets a finer grid: it costs few bytes, and its typical edge says little of its detail.
const SMALL_MESH: u64 = 1 << 14;
/// Steps for which the squares of a mesh's lengths stay well inside `f32`.
const STEP_EXPONENTS: std::ops::RangeInclusive<i32> = -70..=36;

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// A whole number of steps from zero, so that round numbers in the source stay exact.
    pub origin: DVec3,
    /// A power of two.
    pub step: f64,
    /// Whether the mesh is too wide for the step that it should have had.
    pub coarsened: bool,
}

impl Grid {
    /// The coarsest grid on which no vertex moves by more than `precision`. `None` if the mesh's size is out of range.
    pub fn choose(survey: &Survey, triangles: u64, precision: Option<f64>) -> Option<Self> {
        let size = survey.bounds.max - survey.bounds.min;
        let exponent_for = |movement: f64| (movement / f64::from(ROUNDING)).log2().floor() as i32;
        let default = (size.length() / 65536.0).min(survey.typical_edge.unwrap_or(f64::INFINITY) / 16.0);
        let needed = exponent_for(precision.unwrap_or(default));
        let wanted = if precision.is_none() && triangles < SMALL_MESH { exponent_for(default / 16.0) } else { needed };
        let finest = (size.max_element() / 2.0 / f64::from(GRID_LIMIT - 2)).log2().ceil() as i32;
        let exponent = wanted.max(finest);
        STEP_EXPONENTS.contains(&exponent).then(|| {
            let step = 2.0_f64.powi(exponent);
            let origin = ((survey.bounds.min + size / 2.0) / step).round() * step + 0.0;
            Self { origin, step, coarsened: finest > needed }
        })
    }

    /// The nearest grid point, and the way back from it to `position` in 128ths of a step.
    pub fn snap(&self, position: DVec3) -> (IVec3, [i8; 3]) {
        /// Makes every coordinate positive, so that truncation rounds down.
        const SHIFT: i32 = 1 << 24;
        let exact = (position - self.origin) * self.step.recip();
        let snapped = (exact + (f64::from(SHIFT) + 0.5)).as_ivec3().saturating_sub(IVec3::splat(SHIFT));
        (snapped, ((exact - snapped.as_dvec3()) * 128.0).to_array().map(|part| part as i8))
    }
}
