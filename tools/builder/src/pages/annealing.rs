//! Moves groups between neighbouring pages, so that a view needs fewer of them.
//!
//! Every view that touches a page's footprint needs that page, so a page costs the area of its footprint grown by the
//! size of a view. As the sum of the costs falls, pages fill up, some empty, and their borders come to follow those
//! of the pages below.

use glam::Vec3A;

use super::tiling::Item;

/// How many of the nearest groups' pages a group may move to.
const NEIGHBOURS: usize = 10;
/// Tries for each group. Ten times as many save about one page in a hundred.
const ROUNDS: u32 = 600;
/// The most that a change may add to the cost in the first round, as a share of a mean page's.
const HEAT: f32 = 0.15;

struct Page {
    members: Vec<usize>,
    bytes: usize,
    cost: f32,
}

/// What happens to one page.
#[derive(Clone, Copy)]
struct Change {
    page: usize,
    leaves: Option<usize>,
    enters: Option<usize>,
}

struct Annealer<'a> {
    items: &'a [Item],
    room: usize,
    /// The items' footprints, in units of the mean one's longest side, which also stands for the size of a view.
    boxes: Vec<(Vec3A, Vec3A)>,
    pages: Vec<Page>,
    page_of: Vec<usize>,
}

/// Improves a division of `items` into runs of these `lengths`, keeping each page within `room` bytes.
pub(super) fn anneal(items: &[Item], lengths: &[usize], room: usize) -> Vec<Vec<Item>> {
    let mut annealer = Annealer::new(items, lengths, room);
    if lengths.len() > 1 {
        annealer.run();
    }
    let pages = annealer.pages.iter().filter(|page| !page.members.is_empty());
    pages.map(|page| page.members.iter().map(|&member| items[member]).collect()).collect()
}

impl<'a> Annealer<'a> {
    fn new(items: &'a [Item], lengths: &[usize], room: usize) -> Self {
        let boxes = items.iter().map(|item| (Vec3A::from(item.footprint.min), Vec3A::from(item.footprint.max)));
        let unit = boxes.clone().map(|(low, high)| (high - low).max_element()).sum::<f32>() / items.len() as f32;
        let boxes = boxes.map(|(low, high)| (low / unit, high / unit)).collect();
        let mut this = Self { items, room, boxes, pages: Vec::new(), page_of: Vec::new() };
        for &length in lengths {
            let members: Vec<usize> = (this.page_of.len()..).take(length).collect();
            let bytes = members.iter().map(|&member| items[member].bytes).sum();
            this.page_of.extend(std::iter::repeat_n(this.pages.len(), length));
            this.pages.push(Page { cost: this.cost(members.iter().copied()), members, bytes });
        }
        this
    }

    fn cost(&self, members: impl Iterator<Item = usize>) -> f32 {
        let union = members.map(|member| self.boxes[member]).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        union.map_or(0.0, |(low, high)| {
            // For a flat box, this is its area once each side has grown by one.
            let size = high - low;
            size.x * size.y + size.y * size.z + size.z * size.x + size.element_sum() + 1.0
        })
    }

    fn neighbours(&self, of: usize) -> Vec<usize> {
        let mut nearest = [(f32::INFINITY, of); NEIGHBOURS];
        for (other, item) in self.items.iter().enumerate() {
            let gap = item.centre.distance_squared(self.items[of].centre);
            if other != of && gap < nearest[NEIGHBOURS - 1].0 {
                nearest[NEIGHBOURS - 1] = (gap, other);
                nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        nearest.map(|(_, other)| other).into()
    }

    fn run(&mut self) {
        let neighbours: Vec<Vec<usize>> = (0..self.items.len()).map(|item| self.neighbours(item)).collect();
        let heat = HEAT * self.pages.iter().map(|page| page.cost).sum::<f32>() / self.pages.len() as f32;
        let mut random = fastrand::Rng::with_seed(1);
        for round in (0..ROUNDS).rev() {
            for (item, near) in neighbours.iter().enumerate() {
                let (from, to) = (self.page_of[item], self.page_of[pick(near, &mut random)]);
                if from == to {
                    continue;
                }
                let swaps = self.pages[to].bytes + self.items[item].bytes > self.room || random.u8(..4) == 0;
                let back = swaps.then(|| pick(&self.pages[to].members, &mut random));
                let changes = [
                    Change { page: from, leaves: Some(item), enters: back },
                    Change { page: to, leaves: back, enters: Some(item) },
                ];
                self.try_changes(changes, heat * random.f32() * round as f32 / ROUNDS as f32);
            }
        }
    }

    /// Makes both changes if they fit, and add no more than `allowed` to the cost.
    fn try_changes(&mut self, changes: [Change; 2], allowed: f32) {
        let size = |item: Option<usize>| item.map_or(0, |item| self.items[item].bytes);
        let bytes = changes.map(|change| self.pages[change.page].bytes + size(change.enters) - size(change.leaves));
        if bytes.iter().any(|&bytes| bytes > self.room) {
            return;
        }
        let costs = changes.map(|Change { page, leaves, enters }| {
            self.cost(self.pages[page].members.iter().copied().filter(|&member| Some(member) != leaves).chain(enters))
        });
        if costs[0] + costs[1] > self.pages[changes[0].page].cost + self.pages[changes[1].page].cost + allowed {
            return;
        }
        for (side, change) in changes.into_iter().enumerate() {
            let page = &mut self.pages[change.page];
            page.members.retain(|&member| Some(member) != change.leaves);
            page.members.extend(change.enters);
            (page.bytes, page.cost) = (bytes[side], costs[side]);
            if let Some(item) = change.enters {
                self.page_of[item] = change.page;
            }
        }
    }
}

fn pick(choices: &[usize], random: &mut fastrand::Rng) -> usize {
    choices[random.u32(..choices.len() as u32) as usize]
}
