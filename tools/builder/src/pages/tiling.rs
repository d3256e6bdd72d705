//! Divides the groups of one level into compact pages, by halving them and then annealing the result.

use glam::Vec3;
use vgeo_container::Aabb;

use super::GroupId;
use super::annealing::anneal;

/// The most groups that are annealed together, in one thread.
const BLOCK_GROUPS: usize = 2048;

/// A group, as tiling sees it.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub id: GroupId,
    pub centre: Vec3,
    /// Round all that cannot be drawn without it: itself, and the pages below it with all that they hold.
    pub footprint: Aabb,
    pub bytes: usize,
}

/// Sets of at most `room` bytes each, in an order that keeps neighbours close.
pub(super) fn tile(items: &mut [Item], room: usize) -> Vec<Vec<Item>> {
    if items.len() > BLOCK_GROUPS {
        let (left, right) = halve(items, 2);
        let (left, right) = rayon::join(|| tile(left, room), || tile(right, room));
        return left.into_iter().chain(right).collect();
    }
    let mut lengths = Vec::new();
    divide(items, room, &mut lengths);
    anneal(items, &lengths, room)
}

/// Sorts the items into runs that each fit a page, and appends the lengths of the runs.
fn divide(items: &mut [Item], room: usize, lengths: &mut Vec<usize>) {
    let total: usize = items.iter().map(|item| item.bytes).sum();
    if total <= room {
        return lengths.push(items.len());
    }
    let (left, right) = halve(items, total.div_ceil(room - total / items.len() / 2).max(2));
    divide(left, room, lengths);
    divide(right, room, lengths);
}

/// Cuts across the longest axis, leaving on the left the bytes of half of `parts`, rounded down.
fn halve(items: &mut [Item], parts: usize) -> (&mut [Item], &mut [Item]) {
    let axis = longest_axis(items.iter().map(|item| item.centre));
    items.sort_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (wanted, mut taken) = (items.iter().map(|item| item.bytes).sum::<usize>() * (parts / 2) / parts, 0);
    let count = items.iter().take_while(|item| {
        taken += item.bytes;
        taken - item.bytes / 2 <= wanted
    });
    let count = count.count().clamp(1, items.len() - 1);
    items.split_at_mut(count)
}

/// The axis along which the points spread farthest.
pub(super) fn longest_axis(points: impl Iterator<Item = Vec3>) -> usize {
    let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
    (max - min).max_position()
}
