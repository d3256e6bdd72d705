//! The grid on which a mesh's positions lie, at every level.
//!
//! Its step is as fine as `f32` allows, but most vertices lie on a coarser multiple of it, which takes fewer bits. Only
//! those that need to are rounded more finely, so precision follows the detail.

use glam::{DVec3, IVec3};

use super::survey::Survey;

/// The greatest grid coordinate. Up to here, `f32` holds every coordinate and every difference of two exactly.
pub(crate) const GRID_LIMIT: i32 = (1 << 23) - 1;
/// The farthest that rounding to a grid moves a point, in its steps: half of a cell's diagonal, rounded up.
pub(crate) const ROUNDING: f64 = 0.866_03;
/// A mesh of fewer triangles gets a finer grid: it costs few bytes, and its typical edge says little of its detail.
const SMALL_MESH: u64 = 1 << 14;
/// The facets of two curved layers would cross if their gap were a smaller part of an edge.
const EDGE_PER_GAP: f64 = 256.0;
/// Half a millimetre, where units are metres.
const MOST_MOVEMENT: f64 = 0.0005;
/// A position keeps this many bits within the cell that it is welded in.
const RESIDUE_BITS: i32 = 7;
/// Steps for which the squares of a mesh's lengths stay well inside `f32`.
pub(crate) const STEP_EXPONENTS: std::ops::RangeInclusive<i32> = -70..=36;

#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// A whole number of usual steps from zero, so that round numbers in the source stay exact.
    pub origin: DVec3,
    /// A power of two.
    pub step: f64,
    /// Vertices are welded in cells of 2 to this power steps.
    weld_bits: u32,
    /// The usual step, to which ordinary vertices are rounded, is 2 to this power steps.
    pub usual_bits: u32,
    /// An edge that is shorter than this, in steps, belongs to something far smaller than the rest of the mesh.
    pub detail_edge: f32,
    /// A triangle with no longer edge, in steps, lies along two axes only by chance.
    pub chance_edge: f32,
    /// Whether the mesh is too wide for the step that it should have had.
    pub coarsened: bool,
}

/// The exponent of the finest step on which a mesh of this size fits.
pub(crate) fn finest_exponent(size: f64) -> i32 {
    // Rounding the origin and the vertices to the usual step takes a little room.
    (size / 2.0 * 1.001 / f64::from(GRID_LIMIT)).log2().ceil() as i32
}

impl Grid {
    /// With a `precision`, the coarsest grid on which no vertex moves by more. A mesh that `may_have_layers` gets a
    /// finer one by default, as its gaps may be far narrower than its edges. `triangles` are those of the mesh, or of a
    /// usual part of it. `None` if its size is out of range.
    pub fn choose(survey: &Survey, triangles: u64, precision: Option<f64>, may_have_layers: bool) -> Option<Self> {
        let size = survey.bounds.max - survey.bounds.min;
        let exponent_for = |movement: f64| (movement / ROUNDING).log2().floor() as i32;
        let default = (size.length() / 65536.0).min(survey.typical_edge.unwrap_or(f64::INFINITY) / 16.0);
        let (needed, finest) = (exponent_for(precision.unwrap_or(default)), finest_exponent(size.max_element()));
        let [usual, weld, exponent] = if precision.is_some() {
            [needed; 3]
        } else {
            let narrowest_gap = survey.typical_edge.unwrap_or(0.0) / EDGE_PER_GAP;
            let movement = match (triangles < SMALL_MESH, may_have_layers) {
                (true, _) => default / 16.0,
                (false, true) => default.min(narrowest_gap).max(default / 16.0),
                (false, false) => default,
            };
            let usual = exponent_for(movement.min(MOST_MOVEMENT));
            let weld = usual.min(exponent_for(survey.shortest_edge / 4.0));
            [usual, weld, weld.saturating_sub(RESIDUE_BITS)]
        }
        .map(|exponent| exponent.max(finest));
        (STEP_EXPONENTS.contains(&exponent) && STEP_EXPONENTS.contains(&usual)).then(|| {
            let usual_step = 2.0_f64.powi(usual);
            let typical_edge = (survey.typical_edge.unwrap_or(0.0) / 2.0_f64.powi(exponent)) as f32;
            Self {
                origin: ((survey.bounds.min + size / 2.0) / usual_step).round() * usual_step + 0.0,
                step: 2.0_f64.powi(exponent),
                weld_bits: (weld - exponent) as u32,
                usual_bits: (usual - exponent) as u32,
                detail_edge: typical_edge / 8.0,
                chance_edge: if survey.is_quantised && triangles >= SMALL_MESH { 4.0 * typical_edge } else { 0.0 },
                coarsened: finest > needed,
            }
        })
    }

    /// For positions that are on a grid already, and only have to be simplified.
    pub fn of_steps(origin: DVec3, step: f64, usual_bits: u32) -> Self {
        Self { origin, step, weld_bits: 0, usual_bits, detail_edge: 0.0, chance_edge: 0.0, coarsened: false }
    }

    /// The farthest that a vertex moves, in steps. One that is welded to another may move with that, by a whole cell.
    pub fn rounding(&self) -> f32 {
        (ROUNDING * if self.usual_bits == 0 { 1.0 } else { f64::from(2 << self.usual_bits) }) as f32
    }

    /// The middle of the cell that a position is welded in, and the way back from there in 128ths of the cell.
    pub fn snap(&self, position: DVec3) -> (IVec3, [i8; 3]) {
        /// Makes every coordinate positive, so that truncation rounds down.
        const SHIFT: i32 = 1 << 24;
        let exact = (position - self.origin) * (self.step * f64::from(1 << self.weld_bits)).recip();
        let cell = (exact + (f64::from(SHIFT) + 0.5)).as_ivec3().saturating_sub(IVec3::splat(SHIFT));
        let residue = ((exact - cell.as_dvec3()) * 128.0 + 64.5).to_array().map(|part| (part as i32).min(128) - 64);
        (cell.saturating_mul(IVec3::splat(1 << self.weld_bits)), residue.map(|part| part as i8))
    }

    /// A residue of [`Self::snap`], in steps.
    pub fn residue_steps(&self) -> f32 {
        (1 << self.weld_bits) as f32 / 128.0
    }

    /// A position that [`Self::snap`] gave, rounded to 2 to the power `bits` steps.
    pub fn rounded(&self, cell: IVec3, residue: [i8; 3], bits: u32) -> IVec3 {
        if bits == self.weld_bits {
            return cell;
        }
        let exact =
            (cell.as_i64vec3() << RESIDUE_BITS) + (glam::I64Vec3::from(residue.map(i64::from)) << self.weld_bits);
        let shift = RESIDUE_BITS as u32 + bits;
        ((exact + (1 << (shift - 1))) >> shift << bits).as_ivec3()
    }
}
