//! Divides the groups of one level into compact, well-filled pages.

use glam::Vec3;
use vgeo_container::Aabb;

use super::GroupId;

/// A group, as tiling sees it.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub id: GroupId,
    pub aabb: Aabb,
    pub bytes: usize,
}

/// Sets of at most `room` bytes each, in an order that keeps neighbours close.
pub(super) fn tile(mut items: Vec<Item>, room: usize) -> Vec<Vec<GroupId>> {
    let mut tiles = Vec::new();
    split(&mut items, room, &mut tiles);
    tiles
}

fn split(items: &mut [Item], room: usize, tiles: &mut Vec<Vec<GroupId>>) {
    let total: usize = items.iter().map(|item| item.bytes).sum();
    if total <= room {
        tiles.push(items.iter().map(|item| item.id).collect());
        return;
    }
    let pages = total.div_ceil(room - total / items.len() / 2).max(2);
    let axis = longest_axis(items.iter().map(|item| item.aabb.centre()));
    items.sort_by(|a, b| a.aabb.centre()[axis].total_cmp(&b.aabb.centre()[axis]));
    let (wanted, mut taken) = (total * (pages / 2) / pages, 0);
    let count = items.iter().take_while(|item| {
        taken += item.bytes;
        taken - item.bytes / 2 <= wanted
    });
    let count = count.count().clamp(1, items.len() - 1);
    let (left, right) = items.split_at_mut(count);
    split(left, room, tiles);
    split(right, room, tiles);
}

/// The axis along which the points spread farthest.
pub(super) fn longest_axis(points: impl Iterator<Item = Vec3>) -> usize {
    let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
    (max - min).max_position()
}
