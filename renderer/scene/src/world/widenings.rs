//! Wider bounds that other threads have asked for, until the world next changes.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use glam::DVec3;

use super::bounds::{round_outward, union};
use super::cells::Cells;

/// By instance, and relative to its position.
#[derive(Default)]
pub(super) struct Widenings(Mutex<BTreeMap<u32, [DVec3; 2]>>);

impl Widenings {
    pub fn add(&self, instance: u32, bounds: [DVec3; 2]) {
        let mut waiting = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        waiting.entry(instance).and_modify(|wide| *wide = union(*wide, bounds)).or_insert(bounds);
    }

    /// It must come before any instance is moved or removed.
    pub fn apply(&mut self, cells: &mut Cells) {
        let waiting = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        while let Some((index, wide)) = waiting.pop_first() {
            let mut instance = cells.live(index);
            instance.reach = instance.reach.union(&round_outward(wide));
            cells.update(index, instance);
        }
    }
}
