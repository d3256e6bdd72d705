//! Splits a surface into full, compact runs of at most one cluster's triangles, by cutting it in two again and again.

use glam::Vec3A;
use vgeo_container::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};

use crate::surface::{NONE, Surface};
use crate::topology::Sets;

/// A connected part of at most this many triangles is kept whole, so that it can be thinned out whole.
const SMALL_PART: u32 = 64;
/// Materials are parted only in runs this short, so that each one's clusters lie beside the others'.
const MATERIAL_RUN: usize = 1024;
/// A material with fewer triangles than this in a run shares its patches with others.
const OWN_PATCH: usize = 64;
/// A part with fewer triangles than this in a surface shares its runs with others.
const OWN_RUNS: usize = 64;
/// So does one that meets others at over one corner in so many. It lies in scraps among them, as the groups of a scan's
/// atlases do, and runs of its own would be all border.
const CORNERS_FOR_A_MEETING: usize = 4;

#[derive(Clone, Copy)]
struct Item {
    /// Near the least corner of the triangle's box. A cut by that keeps fans whole and so leaves a short border,
    /// where a cut by centroids would leave a saw's teeth.
    anchor: [f32; 3],
    /// The small part that it belongs to, or [`NONE`].
    part: u32,
    triangle: u32,
}

struct Splitter<'a> {
    surface: &'a Surface,
    /// How many triangles to plan for in a run.
    capacity: usize,
    /// The last count in which each wedge was seen.
    seen: Vec<u32>,
    counts: u32,
    runs: Vec<Vec<u32>>,
}

/// The triangles of each run. Runs that follow each other lie near each other.
pub(crate) fn split(surface: &Surface) -> Vec<Vec<u32>> {
    let (mut splitter, mut items) = splitter(surface);
    splitter.by_space(&mut items, true);
    splitter.runs
}

/// The same, but each of a merged mesh's larger parts has runs of its own, as it would in a mesh by itself.
pub(crate) fn split_by_part(surface: &Surface) -> Vec<Vec<u32>> {
    let (mut splitter, mut items) = splitter(surface);
    let part = |item: &Item| surface.wedges[surface.triangles[item.triangle as usize].wedges[0] as usize].part;
    if items.iter().all(|item| part(item) == part(&items[0])) {
        splitter.by_space(&mut items, true);
        return splitter.runs;
    }
    let points = |item: &Item| surface.triangles[item.triangle as usize].points.map(|point| point as usize);
    // The least and the greatest part at each point.
    let mut parts_at = vec![(NONE, 0); surface.points.len()];
    for item in &items {
        for point in points(item) {
            parts_at[point] = (parts_at[point].0.min(part(item)), parts_at[point].1.max(part(item)));
        }
    }
    let mut small = Vec::new();
    for same in items.chunk_by_mut(|a, b| part(a) == part(b)) {
        let meetings = same.iter().flat_map(points).filter(|&point| parts_at[point].0 != parts_at[point].1).count();
        let is_whole = same.len() >= OWN_RUNS && CORNERS_FOR_A_MEETING * meetings <= 3 * same.len();
        if is_whole { splitter.by_space(same, true) } else { small.extend_from_slice(same) }
    }
    splitter.by_space(&mut small, true);
    splitter.runs
}

fn splitter(surface: &Surface) -> (Splitter<'_>, Vec<Item>) {
    let (items, part_size) = items(surface);
    let mut splitter = Splitter { surface, capacity: 0, seen: vec![0; surface.wedges.len()], counts: 0, runs: vec![] };
    // Where nearly every corner has its own wedge, vertices run out before triangles do.
    let by_vertices = (MAX_CLUSTER_VERTICES - 24) * items.len() / splitter.wedges(&items).max(1);
    splitter.capacity = (by_vertices.min(MAX_CLUSTER_TRIANGLES) / part_size * part_size).max(part_size);
    (splitter, items)
}

/// The triangles with their anchors, and the size of the largest small part if most of them are in such parts.
fn items(surface: &Surface) -> (Vec<Item>, usize) {
    let mut sets = Sets::of_parts(surface.points.len(), surface.triangles.iter().map(|triangle| triangle.points));
    let mut parts = vec![(0_u32, [0.0; 3]); surface.points.len()];
    let mut items = Vec::with_capacity(surface.triangles.len());
    for (index, triangle) in (0..).zip(&surface.triangles) {
        let [a, b, c] = surface.corners(triangle);
        let anchor = a.min(b).min(c).lerp((a + b + c) / 3.0, 1.0 / 32.0).into();
        let part = sets.find(triangle.points[0]);
        parts[part as usize] = (parts[part as usize].0 + 1, anchor);
        items.push(Item { anchor, part, triangle: index });
    }
    let (mut in_small, mut largest) = (0, 1);
    for item in &mut items {
        let (size, anchor) = parts[item.part as usize];
        if size <= SMALL_PART {
            item.anchor = anchor;
            (in_small, largest) = (in_small + 1, largest.max(size as usize));
        } else {
            item.part = NONE;
        }
    }
    let part_size = if in_small * 2 > items.len() { largest } else { 1 };
    (items, part_size)
}

impl Splitter<'_> {
    fn wedges(&mut self, items: &[Item]) -> usize {
        self.counts += 1;
        let wedges = items.iter().flat_map(|item| self.surface.triangles[item.triangle as usize].wedges);
        wedges.filter(|&wedge| std::mem::replace(&mut self.seen[wedge as usize], self.counts) != self.counts).count()
    }

    fn by_space(&mut self, items: &mut [Item], mixed: bool) {
        if items.len() <= MAX_CLUSTER_TRIANGLES && self.wedges(items) <= MAX_CLUSTER_VERTICES {
            if !items.is_empty() {
                self.runs.push(items.iter().map(|item| item.triangle).collect());
            }
            return;
        }
        if mixed && items.len() <= MATERIAL_RUN {
            return self.by_material(items);
        }
        let runs = items.len().div_ceil(self.capacity).max(2);
        let mut middle = items.len() * (runs / 2) / runs;
        let axis = widest_axis(items.iter().map(|item| item.anchor.into()));
        let key = |item: &Item| u64::from(ordered(item.anchor[axis])) << 32 | u64::from(item.part);
        let pivot = *items.select_nth_unstable_by_key(middle, key).1;
        if pivot.part != NONE {
            items.sort_unstable_by_key(key);
            let start = items.partition_point(|item| key(item) < key(&pivot));
            let end = items.partition_point(|item| key(item) <= key(&pivot));
            let ends = [start, end].into_iter().filter(|&at| 0 < at && at < items.len());
            middle = ends.min_by_key(|at| at.abs_diff(middle)).unwrap_or(middle);
        }
        let (below, above) = items.split_at_mut(middle);
        self.by_space(below, mixed);
        self.by_space(above, mixed);
    }

    fn by_material(&mut self, items: &mut [Item]) {
        let surface = self.surface;
        let kind = |item: &Item| surface.kind(&surface.triangles[item.triangle as usize]);
        items.sort_by_key(kind);
        let mut scraps = Vec::new();
        for same in items.chunk_by_mut(|a, b| kind(a) == kind(b)) {
            if same.len() >= OWN_PATCH { self.by_space(same, false) } else { scraps.extend_from_slice(same) }
        }
        self.by_space(&mut scraps, false);
    }
}

/// The axis along which points vary most.
pub(crate) fn widest_axis(mut points: impl Iterator<Item = Vec3A>) -> usize {
    let first = points.next().unwrap_or_default();
    let (count, sum, squares) = points.fold((1.0, Vec3A::ZERO, Vec3A::ZERO), |(count, sum, squares), point| {
        (count + 1.0, sum + (point - first), squares + (point - first) * (point - first))
    });
    (squares - sum * sum / count).max_position()
}

/// Bits that sort as the number does.
fn ordered(number: f32) -> u32 {
    let bits = number.to_bits();
    bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
}
