//! Chooses the meshes that are merged into one, so that they simplify together and their shared borders stay closed.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::bounds::Bounds;
use crate::error::Result;
use crate::seams::{MOST_NEIGHBOURS, Seams, neighbours};
use crate::source::apart::FEWEST_STEPS;
use crate::source::grid::finest_exponent;
use crate::topology::Sets;

/// A merged mesh's grid has at least so many steps in a usual edge of each part. Gaps between layers are that narrow.
const STEPS_IN_EDGE: f64 = 128.0;
/// And so many across each part, which then has its shape until it fills a screen.
const STEPS_ACROSS: f64 = 2048.0;

/// Whether another mesh may have a point in a box.
pub(crate) type IsNear<'a> = &'a (dyn Fn(Bounds) -> bool + Sync);

/// A mesh that is placed once. All candidates have their lengths in one space.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// The source mesh or the container that it is of. Two of one were parted on purpose, whatever border they share.
    pub origin: usize,
    pub bounds: Bounds,
    /// The coarsest grid that suits it.
    pub step: f64,
    /// The coarsest that it takes for the sake of a border.
    pub last_step: f64,
}

impl Candidate {
    /// `exact_step` is the one that a given precision asks for.
    pub fn new(origin: usize, bounds: Bounds, usual_edge: f64, exact_step: Option<f64>) -> Self {
        let step = (usual_edge / STEPS_IN_EDGE).min(bounds.diagonal() / STEPS_ACROSS);
        Self {
            origin,
            bounds,
            step: exact_step.unwrap_or(step),
            last_step: exact_step.unwrap_or(usual_edge / FEWEST_STEPS),
        }
    }

    fn with(self, other: Self) -> Self {
        let (step, last_step) = (self.step.min(other.step), self.last_step.min(other.last_step));
        Self { bounds: self.bounds.union(other.bounds), step, last_step, ..self }
    }
}

/// It names candidates by their indices.
pub(crate) struct Gathered {
    /// Two or more that one grid can hold, each ascending.
    pub sets: Vec<Vec<usize>>,
    /// Those that share a border, and yet are not in one set.
    pub apart: Vec<[usize; 2]>,
}

/// Those too fine for the whole are gathered by region, and those that share a border stay together if they can.
/// `border` gives the points of a candidate's open edges that are near. They are one if they are within `tolerance`.
pub(crate) fn gather(
    candidates: &[Candidate],
    tolerance: f64,
    border: impl FnMut(usize, IsNear) -> Result<Vec<DVec3>>,
) -> Result<Gathered> {
    let mut sets = by_region(candidates);
    let mut apart = Vec::new();
    if any_touch(candidates, &sets, tolerance) {
        let shared = shared_borders(candidates, tolerance, border)?;
        let (units, members): (Vec<_>, Vec<_>) = units(candidates, &shared).into_iter().unzip();
        let members_of = |set: Vec<usize>| set.into_iter().flat_map(|unit| members[unit].iter().copied()).collect();
        sets = by_region(&units).into_iter().map(members_of).collect();
        sets.iter_mut().for_each(|set| set.sort_unstable());
        let set_of = set_of_each(&sets);
        apart.extend(shared.into_iter().filter(|&[one, other]| set_of[one] != set_of[other]));
    }
    sets.retain(|set| set.len() > 1);
    Ok(Gathered { sets, apart })
}

/// What to tell of the things that are left [apart](Gathered::apart), given in a list.
pub(crate) fn warning_of_apart(names: &str) -> String {
    format!(
        "{names} share borders that may crack, as one grid cannot hold their detail over their width: build their meshes \
         together with a --precision of a four-millionth of that width, or more"
    )
}

fn finest_step(bounds: Bounds) -> f64 {
    2.0_f64.powi(finest_exponent((bounds.max - bounds.min).max_element()))
}

/// Sets that one grid can hold, each ascending. Every candidate is in one, if need be by itself.
fn by_region(candidates: &[Candidate]) -> Vec<Vec<usize>> {
    let (mut sets, mut regions) = (Vec::new(), vec![Vec::from_iter(0..candidates.len())]);
    let centre = |index: usize| candidates[index].bounds.centre();
    while let Some(region) = regions.pop().filter(|region| !region.is_empty()) {
        let step = finest_step(region.iter().fold(Bounds::EMPTY, |all, &it| all.union(candidates[it].bounds)));
        let (held, too_fine): (Vec<usize>, Vec<_>) = region.iter().partition(|&&it| candidates[it].step >= step);
        if !held.is_empty() {
            sets.push(held);
            regions.extend((!too_fine.is_empty()).then_some(too_fine));
            continue;
        }
        let centres = Bounds::of(too_fine.iter().map(|&it| centre(it)));
        let axis = (centres.max - centres.min).max_position();
        let (below, above): (Vec<_>, Vec<_>) =
            too_fine.iter().partition(|&&it| centre(it)[axis] < centres.centre()[axis]);
        if below.is_empty() || above.is_empty() {
            sets.extend(too_fine.into_iter().map(|alone| vec![alone]));
        } else {
            regions.extend([above, below]);
        }
    }
    sets
}

fn set_of_each(sets: &[Vec<usize>]) -> Vec<usize> {
    let mut set_of = vec![0; sets.iter().map(Vec::len).sum()];
    sets.iter().enumerate().for_each(|(nth, set)| set.iter().for_each(|&index| set_of[index] = nth));
    set_of
}

/// Whether the boxes of two candidates in different sets may touch.
fn any_touch(candidates: &[Candidate], sets: &[Vec<usize>], tolerance: f64) -> bool {
    sets.len() > 1 && {
        let (boxes, set_of) =
            (Vec::from_iter(candidates.iter().map(|it| it.bounds.widened(tolerance))), set_of_each(sets));
        let touches = |(near, &set): (Vec<usize>, &usize)| {
            near.len() >= MOST_NEIGHBOURS || near.iter().any(|&other| set_of[other] != set)
        };
        neighbours(&boxes, MOST_NEIGHBOURS).into_iter().zip(&set_of).any(touches)
    }
}

fn shared_borders(
    candidates: &[Candidate],
    tolerance: f64,
    mut border: impl FnMut(usize, IsNear) -> Result<Vec<DVec3>>,
) -> Result<BTreeSet<[usize; 2]>> {
    let (mut seams, mut shared) = (Seams::new(candidates.iter().map(|it| it.bounds), tolerance), BTreeSet::new());
    for index in 0..candidates.len() {
        for point in border(index, &|bounds| seams.may_meet(index, bounds))? {
            let other =
                seams.first_to_have(index, point).filter(|&it| candidates[it].origin != candidates[index].origin);
            shared.extend(other.map(|other| [other, index]));
        }
    }
    Ok(shared)
}

/// One candidate in place of all that are connected by borders, if one grid can hold them; each with its members.
fn units(candidates: &[Candidate], shared: &BTreeSet<[usize; 2]>) -> Vec<(Candidate, Vec<usize>)> {
    let mut sets = Sets::new(candidates.len());
    for &[one, other] in shared {
        sets.join(one as u32, other as u32);
    }
    let units = sets.into_members().into_iter().flat_map(|members| {
        let all = members.iter().fold(candidates[members[0]], |all, &index| all.with(candidates[index]));
        match finest_step(all.bounds) {
            step if step <= all.last_step => vec![(Candidate { step: all.step.max(step), ..all }, members)],
            _ => members.into_iter().map(|index| (candidates[index], vec![index])).collect(),
        }
    });
    units.collect()
}
