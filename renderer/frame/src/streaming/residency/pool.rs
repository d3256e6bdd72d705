//! The slots on the GPU, and the order in which pages leave them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use vgeo_container::PAGE_BYTES;
use vgeo_gpu::{Buffer, Gpu, GpuError, Graph, Location};
use vgeo_scene::Eviction;

use super::pages::Pages;
use super::plan::Plan;
use crate::scene::models::Models;
use crate::scene::store::Store;

pub(super) const SLOT_BYTES: u64 = PAGE_BYTES as u64;
/// A shader reads whole words, up to a few past the end of a payload.
const SLACK_BYTES: u64 = 64;

#[derive(Clone, Copy)]
pub(super) struct Tenant {
    pub page: u32,
    /// The frame that put it in this slot.
    pub frame: u64,
    /// Both in seconds since the renderer started.
    pub installed_at: f64,
    pub wanted_at: f64,
    pub is_kept: bool,
}

#[derive(Default)]
pub(super) struct Pool {
    pub store: Store,
    pub slots: Vec<Option<Tenant>>,
    pub free: Vec<u16>,
    /// The unplanned pages with no resident child, the first to go on top.
    leaving: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Pool {
    /// A buffer for `slots` or, if the device has no room for that, for as many as halving leaves, down to `least`.
    pub fn allocate(gpu: &Gpu, mut slots: usize, least: usize) -> Result<(Buffer, usize), GpuError> {
        loop {
            match Buffer::new(gpu, "the page pool", slots as u64 * SLOT_BYTES + SLACK_BYTES, Location::Device) {
                Err(GpuError::OutOfMemory { .. }) if slots > least => slots = (slots / 2).max(least),
                result => return Ok((result?, slots)),
            }
        }
    }

    pub fn resident(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Moves every page into another buffer, which has room for them.
    pub fn move_to(&mut self, graph: &mut Graph, (buffer, slots): (Buffer, usize), pages: &mut Pages, models: &Models) {
        let tenants: Vec<(u64, Tenant)> =
            (0..).zip(&self.slots).filter_map(|(at, slot)| Some((at, (*slot)?))).collect();
        let mut to: u64 = 0;
        for run in tenants.chunk_by(|one, next| one.0 + 1 == next.0) {
            let bytes: u64 = run.len() as u64 * SLOT_BYTES;
            graph.copy((self.store.buffer(), run[0].0 * SLOT_BYTES), (&buffer, to), bytes);
            to += bytes;
        }
        self.store.replace(buffer);
        self.slots = vec![None; slots];
        self.free = (tenants.len()..slots).rev().map(|slot| slot as u16).collect();
        for (slot, (_, tenant)) in tenants.into_iter().enumerate() {
            self.slots[slot] = Some(Tenant { frame: graph.number(), ..tenant });
            pages.set_slot(models, tenant.page, Some(slot as u16));
        }
    }

    pub fn vacate(&mut self, slot: u16) {
        self.slots[usize::from(slot)] = None;
        self.free.push(slot);
    }

    /// Starts a round of evictions, of pages that were last wanted no later than `idle_since`.
    pub fn line_up(&mut self, pages: &Pages, rule: &Rule<'_>) {
        self.leaving.clear();
        self.leaving.extend(self.slots.iter().flatten().filter_map(|tenant| rule.place_in_line(pages, tenant)));
    }

    /// Evicts the next page of the round; false if there is none.
    pub fn evict(&mut self, pages: &mut Pages, rule: &Rule<'_>) -> bool {
        let Some(Reverse((_, page))) = self.leaving.pop() else { return false };
        self.vacate(pages[page].slot().expect("only resident pages line up"));
        pages.set_slot(rule.models, page, None);
        let parents =
            pages.parents(rule.models, page).filter_map(|parent| self.slots[usize::from(pages[parent].slot()?)]);
        self.leaving.extend(parents.filter_map(|tenant| rule.place_in_line(pages, &tenant)));
        true
    }
}

/// Which pages may go, and in what order.
pub(super) struct Rule<'a> {
    pub models: &'a Models,
    pub plan: &'a Plan,
    pub order: Eviction,
    pub idle_since: f64,
}

impl Rule<'_> {
    fn place_in_line(&self, pages: &Pages, tenant: &Tenant) -> Option<Reverse<(u64, u32)>> {
        if self.plan.has(pages, tenant.page)
            || tenant.wanted_at > self.idle_since
            || pages[tenant.page].resident_children > 0
        {
            return None;
        }
        let (model, id) = pages.owner(self.models, tenant.page);
        let key: u64 = match self.order {
            Eviction::Largest => SLOT_BYTES - u64::from(model.container.entry(id).decoded_size),
            _ => pages[tenant.page].planned,
        };
        Some(Reverse((key, tenant.page)))
    }
}
