//! Finds the points that meshes share, when rounding has put them a little apart.

use glam::{DVec3, I64Vec3};
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::boxes::{Boxes, about, overlap, sort_spatially};
use crate::surface::NONE;

/// A cell is so many tolerances wide, so that most points are looked for in one cell.
const CELL: f64 = 8.0;
/// A point is compared with no more of one cell.
const MOST_IN_CELL: usize = 256;
/// With more meshes near one, all its points are taken to be near another.
pub(crate) const MOST_NEIGHBOURS: usize = 32;
/// Points past so many are only looked for, which bounds the memory where meshes overlap all over.
const MOST_POINTS: usize = 1 << 23;

/// For each box, the others that it overlaps, up to `most` of them.
pub(crate) fn neighbours(boxes: &[Bounds], most: usize) -> Vec<Vec<usize>> {
    let (mut order, centre): (Vec<_>, _) = ((0..boxes.len()).collect(), boxes.first().map_or(DVec3::ZERO, |it| it.min));
    sort_spatially(&mut order, &|&index| (boxes[index].centre() - centre).as_vec3a());
    let tree = Boxes::new(order.iter().map(|&index| about(boxes[index], centre)));
    let of = |(own, &bounds): (usize, &Bounds)| {
        let (near, found) = (about(bounds, centre), std::cell::RefCell::new(Vec::new()));
        tree.each(
            |extent| found.borrow().len() < most && overlap(extent, near),
            |nth| found.borrow_mut().extend(Some(order[nth]).filter(|&it| it != own && boxes[it].overlaps(bounds))),
        );
        found.into_inner()
    };
    boxes.iter().enumerate().map(of).collect()
}

/// A triangle's edges, each with its lesser end first.
pub(crate) fn edges_of<T: Copy + Ord>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)])
}

/// The edges that occur an odd number of times.
pub(crate) fn open<T: Copy + Ord>(mut edges: Vec<[T; 2]>) -> Vec<[T; 2]> {
    edges.sort_unstable();
    edges.chunk_by(|a, b| a == b).filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect()
}

pub(crate) struct Seams {
    tolerance: f64,
    boxes: Vec<Bounds>,
    neighbours: Vec<Vec<usize>>,
    points: Vec<Noted>,
    /// The latest point in each cell.
    latest: FxHashMap<I64Vec3, u32>,
}

/// A point as the first mesh to have it has it.
#[derive(Clone, Copy)]
struct Noted {
    position: DVec3,
    mesh: u32,
    /// The one before it in its cell, or [`NONE`].
    earlier: u32,
}

impl Seams {
    /// Of the meshes in these boxes. Points are one if they are within `tolerance` on each axis.
    pub fn new(boxes: impl Iterator<Item = Bounds>, tolerance: f64) -> Self {
        let boxes: Vec<_> = boxes.map(|bounds| bounds.widened(tolerance)).collect();
        let neighbours = neighbours(&boxes, MOST_NEIGHBOURS);
        Self { tolerance, neighbours, boxes, points: Vec::new(), latest: FxHashMap::default() }
    }

    /// Whether another mesh may have a point in a box of this one's.
    pub fn may_meet(&self, mesh: usize, bounds: Bounds) -> bool {
        let near = &self.neighbours[mesh];
        near.len() >= MOST_NEIGHBOURS || near.iter().any(|&other| self.boxes[other].overlaps(bounds))
    }

    /// Where a mesh's point belongs: at the nearest that another mesh has had, or where it is. Nothing if no other is near.
    pub fn meet(&mut self, mesh: usize, position: DVec3) -> Option<DVec3> {
        let is_near = self.may_meet(mesh, Bounds { min: position, max: position });
        is_near.then(|| self.note(mesh, position).map_or(position, |known| known.position))
    }

    /// The mesh that had a point before this one has it.
    pub fn first_to_have(&mut self, mesh: usize, position: DVec3) -> Option<usize> {
        self.note(mesh, position).map(|known| known.mesh as usize)
    }

    /// The point that this one is, unless it is new.
    fn note(&mut self, mesh: usize, position: DVec3) -> Option<Noted> {
        let cell = |offset: f64| ((position + offset) / (CELL * self.tolerance)).floor().as_i64vec3();
        let (low, high) = (cell(-self.tolerance), cell(self.tolerance));
        let rows = (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (y, z)));
        let cells = rows.flat_map(|(y, z)| (low.x..=high.x).map(move |x| I64Vec3::new(x, y, z)));
        let near = cells.filter_map(|cell| self.latest.get(&cell)).flat_map(|&latest| {
            let earlier = |noted: &&Noted| self.points.get(noted.earlier as usize);
            std::iter::successors(self.points.get(latest as usize), earlier).take(MOST_IN_CELL)
        });
        let reach = |noted: &Noted| if noted.mesh == mesh as u32 { 0.0 } else { self.tolerance };
        let known = near.filter(|noted| noted.position.abs_diff_eq(position, reach(noted))).copied();
        let range = |noted: &Noted| noted.position.distance_squared(position);
        let known = known.min_by(|a, b| range(a).total_cmp(&range(b)));
        if known.is_none() && self.points.len() < MOST_POINTS {
            let earlier = self.latest.insert(cell(0.0), self.points.len() as u32).unwrap_or(NONE);
            self.points.push(Noted { position, mesh: mesh as u32, earlier });
        }
        known
    }
}
