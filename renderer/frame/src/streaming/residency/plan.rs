//! Decides which pages should be in the pool: what must stay, then what is wanted most, for as long as there is room.

use std::collections::BTreeSet;
use std::time::Instant;

use vgeo_container::PageId;
use vgeo_scene::{Hold, ModelId};
use vgeo_shaders::constants::{WANT_NEEDED, WANT_PROBE, WANT_RANK_SHIFT, WANT_SHADOW};

use super::pages::Pages;
use crate::scene::models::Models;
use crate::streaming::faults::Backlog;

/// All that asks for pages.
#[derive(Default)]
pub(super) struct Demands {
    /// A want as the cut writes it, and its page; the strongest first.
    pub wants: Vec<(u32, u32)>,
    pub held: Vec<(ModelId, Hold)>,
    pub pins: BTreeSet<(ModelId, PageId)>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub number: u64,
    /// Most urgent first, and each after its parents.
    pub pages: Vec<u32>,
    /// How many of them, from the first, are roots.
    pub roots: usize,
    /// How many, from the first, are roots, pinned or held.
    pub kept: usize,
    /// How many, from the first, are wanted for more than a preload margin.
    pub in_view: usize,
    /// The error in pixels of the first page that a view asked for and that did not fit.
    pub first_refused_px: Option<f32>,
    /// Whether any page that a view asked for did not fit.
    pub is_full: bool,
    /// Whether pins ask for more than the pool.
    pub pins_overflow: bool,
    /// The needed pages that a failure bars.
    pub backlog: Backlog,
}

enum Outcome {
    Planned,
    Barred,
    NoRoom,
}

impl Plan {
    pub fn remake(&mut self, pages: &mut Pages, models: &Models, demands: &Demands, slots: usize) {
        self.pages.clear();
        *self = Self { number: self.number + 1, pages: std::mem::take(&mut self.pages), ..Self::default() };
        let now: Instant = Instant::now();
        for page in models.iter().flat_map(|model| model.pages().take(model.container.root_pages() as usize)) {
            self.take(pages, models, (page, true), slots, now);
        }
        self.roots = self.pages.len();

        let pinned = demands.pins.iter().filter_map(|&(id, page)| models.get(id)?.pages().nth(page.0 as usize));
        let held = demands.held.iter().filter_map(|&(id, hold)| Some((models.get(id)?.pages(), hold)));
        let held = held.flat_map(|(all, hold)| all.map(move |page| (page, hold)));
        for (page, hold) in pinned.map(|page| (page, Hold::Pinned)).chain(held) {
            if hold == Hold::Pinned || pages[page].slot().is_some() {
                self.pins_overflow = matches!(self.take(pages, models, (page, true), slots, now), Outcome::NoRoom);
                if self.pins_overflow {
                    break;
                }
            }
        }
        self.kept = self.pages.len();
        self.in_view = self.kept;

        for &(want, page) in &demands.wants {
            let rank: u32 = want >> WANT_RANK_SHIFT;
            let is_needed = matches!(rank, WANT_NEEDED | WANT_SHADOW);
            if let Outcome::NoRoom = self.take(pages, models, (page, is_needed), slots, now) {
                self.is_full = rank >= WANT_SHADOW;
                self.first_refused_px = (rank >= WANT_PROBE).then(|| f32::from_bits(want << 2 >> 1));
                break;
            }
            if rank >= WANT_SHADOW {
                self.in_view = self.pages.len();
            }
        }
    }

    pub fn has(&self, pages: &Pages, page: u32) -> bool {
        pages[page].planned == self.number
    }

    /// Plans a page with all its ancestors, or none of them.
    fn take(
        &mut self,
        pages: &mut Pages,
        models: &Models,
        (page, is_needed): (u32, bool),
        slots: usize,
        now: Instant,
    ) -> Outcome {
        let before: usize = self.pages.len();
        let mut barred_by = None;
        pages.walk_up(models, [page], |page, state| {
            let is_new: bool = state.planned != self.number;
            if is_new {
                self.pages.push(page);
                barred_by = barred_by.or(Some(state.failure).filter(|failure| failure.bars(now)));
            }
            is_new
        });
        if barred_by.is_some() || self.pages.len() > slots {
            self.pages.truncate(before);
            barred_by.iter().filter(|_| is_needed).for_each(|failure| self.backlog.add_failure(failure));
            return if barred_by.is_some() { Outcome::Barred } else { Outcome::NoRoom };
        }
        // A page's parents have smaller ids than it.
        self.pages[before..].sort_unstable();
        self.pages[before..].iter().for_each(|&page| pages[page].planned = self.number);
        Outcome::Planned
    }
}
