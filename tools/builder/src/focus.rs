//! What a view of a model should frame, when a stray lies far from all the rest.

use glam::DVec3;

use crate::bounds::Bounds;

/// A stray makes a model at least this many times as wide.
pub(crate) const FAR: f64 = 8.0;
/// A marker, such as a small box, has up to this many triangles.
const MARKER_TRIANGLES: u64 = 32;

/// A placed mesh.
pub(crate) struct Body {
    pub bounds: Bounds,
    pub triangles: u64,
    pub area: f64,
}

/// Whether something would cover next to nothing of a picture of the whole.
pub(crate) fn is_speck(area: f64, whole_diagonal: f64) -> bool {
    area < (whole_diagonal / 100.0).powi(2)
}

/// How many of `all` triangles may be strays: one in so many, or in a small model a marker's, up to a quarter.
pub(crate) fn most_strays(all: u64, one_in: u64) -> u64 {
    (all / one_in).max(MARKER_TRIANGLES.min(all / 4))
}

/// `None` if the `whole` should be framed.
pub(crate) fn focus(bodies: &mut [Body], whole: Bounds) -> Option<[DVec3; 2]> {
    // The core is the box that leaves out the outermost triangles on each side.
    let outer = most_strays(bodies.iter().map(|body| body.triangles).sum(), 10);
    let mut first_past_outer = |key: &dyn Fn(&Body) -> f64| {
        bodies.sort_by(|one, other| key(one).total_cmp(&key(other)));
        let mut passed = 0;
        let is_past = |body: &&Body| {
            passed += body.triangles;
            passed > outer
        };
        bodies.iter().find(is_past).map_or(f64::NAN, key)
    };
    let core = Bounds {
        min: [0, 1, 2].map(|axis| first_past_outer(&|body| body.bounds.min[axis])).into(),
        max: [0, 1, 2].map(|axis| -first_past_outer(&|body| -body.bounds.max[axis])).into(),
    };
    let near = core.widened(2.0 * core.diagonal());
    let (kept, strays): (Vec<&Body>, Vec<&Body>) =
        bodies.iter().partition(|body| near.holds(body.bounds.min) && near.holds(body.bounds.max));
    let kept = kept.iter().fold(Bounds::EMPTY, |all, body| all.union(body.bounds));
    let are_specks = is_speck(strays.iter().map(|body| body.area).sum(), whole.diagonal());
    (are_specks && whole.diagonal() > FAR * kept.diagonal()).then_some([kept.min, kept.max])
}
