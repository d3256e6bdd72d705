//! Chooses the meshes that are merged into one, so that they simplify together and their shared borders stay closed.

use crate::source::grid::finest_exponent;
use crate::source::survey::Bounds;

/// A merged mesh's grid has at least so many steps in a usual edge of each part. Gaps between layers are that narrow.
const STEPS_IN_EDGE: f64 = 128.0;
/// And so many across each part, which then has its shape until it fills a screen.
const STEPS_ACROSS: f64 = 2048.0;

/// A mesh that is placed once. Lengths are in the world.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub index: usize,
    pub bounds: Bounds,
    /// The coarsest grid that it can lie on.
    pub step: f64,
}

impl Candidate {
    /// `precision` is the most that its vertices may move, if that was given.
    pub fn new(index: usize, bounds: Bounds, usual_edge: f64, precision: Option<f64>) -> Self {
        let step = (usual_edge / STEPS_IN_EDGE).min(bounds.diagonal() / STEPS_ACROSS);
        Self { index, bounds, step: precision.map_or(step, |precision| precision / 2.0) }
    }
}

/// Sets of two or more that one grid can hold, each ascending. Those too fine for the whole are gathered by region.
pub(crate) fn gather(candidates: Vec<Candidate>) -> Vec<Vec<usize>> {
    let (mut sets, mut regions) = (Vec::new(), vec![candidates]);
    while let Some(region) = regions.pop() {
        let whole = region.iter().fold(Bounds::EMPTY, |all, it| all.union(it.bounds));
        let step = 2.0_f64.powi(finest_exponent((whole.max - whole.min).max_element()));
        let (held, too_fine): (Vec<Candidate>, Vec<_>) = region.iter().partition(|it| it.step >= step);
        if held.len() > 1 {
            sets.push(held.iter().map(|it| it.index).collect());
        }
        if too_fine.len() < 2 {
            continue;
        }
        if !held.is_empty() {
            regions.push(too_fine);
            continue;
        }
        let centres = Bounds::of(too_fine.iter().map(|it| it.bounds.centre()));
        let axis = (centres.max - centres.min).max_position();
        let (below, above): (Vec<_>, Vec<_>) =
            too_fine.iter().partition(|it| it.bounds.centre()[axis] < centres.centre()[axis]);
        if !below.is_empty() && !above.is_empty() {
            regions.extend([above, below]);
        }
    }
    sets
}
