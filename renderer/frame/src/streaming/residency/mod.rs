//! Keeps the pool filled with the pages that the views want.
//!
//! A page is resident only while all its parent pages are. That alone keeps every cut closed, whatever arrives late or
//! never, so pages are installed parents first and evicted children first.

mod install;
mod pages;
mod plan;
mod pool;

use std::sync::Arc;
use std::time::Instant;

use vgeo_container::{ContainerError, Page, PageId};
use vgeo_scene::{ModelId, World};
use vgeo_shaders::constants::{WANT_NEEDED, WANT_RANK_SHIFT};
use vgeo_shaders::layout::Wanted;

use crate::scene::models::{Model, Models};
use crate::scene::store::Store;
use crate::streaming::faults::{Backlog, Messages};
use crate::streaming::loader::{Request, Work};
use pages::{Pages, Status};
use plan::{Demands, Plan};
use pool::Pool;

/// The most pages that are being read or are waiting for a slot, which bounds the host's memory for them.
const MAX_UNDER_WAY: usize = 1024;

/// A page in a slot of the pool.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ResidentPage {
    /// Its container.
    pub model: ModelId,
    /// Its id there.
    pub page: PageId,
    /// Its lowest level.
    pub level: u16,
    /// Since it was installed.
    pub age_seconds: f32,
    /// Since a view last wanted it.
    pub idle_seconds: f32,
    /// It stays whether it is wanted or not: it is a root, is pinned, or is never unloaded.
    pub pinned: bool,
}

/// Counts since the renderer started.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    pub fetched: u64,
    pub installed: u64,
    pub evicted: u64,
    pub refused: u64,
    pub cancelled: u64,
    pub failed: u64,
    pub bytes_uploaded: u64,
}

#[derive(Default)]
pub(crate) struct Residency {
    pages: Pages,
    demands: Demands,
    plan: Plan,
    pool: Pool,
    /// The slots last asked of the device, which may have given fewer.
    slots_asked: usize,
    /// The pages that have arrived and are not installed.
    arrived: Vec<u32>,
    /// Those that left the queue to be put in order again.
    requeued: Vec<u32>,
    /// The pages, with their slots, that go up in this frame.
    uploads: Vec<(u16, Page)>,
    times: Vec<f32>,
    pub under_way: usize,
    pub is_frozen: bool,
    pub page_table: Store,
    pub slot_times: Store,
    pub totals: Totals,
}

impl Residency {
    /// Takes in a model, and waits for its roots, so that no frame is drawn without them.
    pub fn add_model(&mut self, model: &Model, messages: &mut Messages) {
        self.pages.add(model);
        let roots: Vec<PageId> = (0..model.container.root_pages()).map(PageId).collect();
        for (id, page) in std::iter::zip(&roots, model.container.read_pages(&roots)) {
            self.under_way += 1;
            self.receive(model, *id, page, messages);
        }
    }

    pub fn remove_model(&mut self, model: &Model) {
        for page in model.pages() {
            match std::mem::take(&mut self.pages[page]).status {
                Status::Resident(slot) => self.pool.vacate(slot),
                Status::Requested | Status::Arrived(_) => self.under_way -= 1,
                Status::Absent => {}
            }
        }
        self.arrived.retain(|page| !model.pages().contains(page));
        self.demands.wants.retain(|(_, page)| !model.pages().contains(page));
        self.demands.pins.retain(|(id, _)| *id != model.id);
    }

    pub fn pin(&mut self, page: (ModelId, PageId), pinned: bool) {
        _ = if pinned { self.demands.pins.insert(page) } else { self.demands.pins.remove(&page) };
    }

    pub fn hold(&mut self, world: &World) {
        self.demands.held.clear();
        self.demands.held.extend_from_slice(world.held_models());
    }

    /// Replaces what the views want.
    pub fn want<'a>(&mut self, wanted: impl Iterator<Item = &'a Wanted>) {
        self.demands.wants.clear();
        self.demands
            .wants
            .extend(wanted.map(|wanted| (wanted.demand.want, wanted.page)).filter(|&(want, _)| want != 0));
        self.demands.wants.retain(|&(_, page)| self.pages[page].model.is_some());
        self.demands.wants.sort_unstable_by(|one, other| other.0.cmp(&one.0).then(one.1.cmp(&other.1)));
    }

    /// Takes what has been loaded, plans again, and queues what the plan lacks in place of what was queued.
    pub fn request(&mut self, models: &Models, work: &mut Work, messages: &mut Messages) {
        let model_of = |request: &Request<PageId>| {
            models.get(request.model).filter(|model| Arc::ptr_eq(&model.container, &request.container))
        };
        for (request, page) in work.loaded_pages.drain(..) {
            let is_awaited =
                |model: &&Model| matches!(self.pages[model.first_page() + request.part.0].status, Status::Requested);
            if let Some(model) = model_of(&request).filter(is_awaited) {
                self.receive(model, request.part, page, messages);
            }
        }
        self.plan.remake(&mut self.pages, models, &self.demands, self.pool.slots.len());
        self.requeued
            .extend(work.pages.drain(..).filter_map(|request| Some(model_of(&request)?.first_page() + request.part.0)));
        let is_stale = |page: &mut u32| !self.plan.has(&self.pages, *page);
        self.requeued.extend(self.arrived.extract_if(.., is_stale));
        for page in self.requeued.drain(..) {
            if matches!(self.pages[page].status, Status::Requested | Status::Arrived(_)) {
                self.pages[page].status = Status::Absent;
                self.under_way -= 1;
                self.totals.cancelled += u64::from(!self.plan.has(&self.pages, page));
            }
        }
        for &page in self.plan.pages.iter().filter(|_| !self.is_frozen) {
            // A page that has arrived may be waiting for any before it in the plan, so the first that lacks always goes.
            let has_room: bool = self.under_way < MAX_UNDER_WAY
                || work.pages.is_empty() && self.under_way == self.arrived.len() && self.can_install(models, page);
            if has_room && matches!(self.pages[page].status, Status::Absent) {
                let (model, part) = self.pages.owner(models, page);
                work.pages.push_back(Request { model: model.id, container: model.container.clone(), part });
                self.pages[page].status = Status::Requested;
                self.under_way += 1;
            }
        }
    }

    fn can_install(&self, models: &Models, page: u32) -> bool {
        self.pages.parents(models, page).all(|parent| self.pages[parent].slot().is_some())
    }

    fn receive(&mut self, model: &Model, id: PageId, loaded: Result<Page, ContainerError>, messages: &mut Messages) {
        let page: u32 = model.first_page() + id.0;
        let state = &mut self.pages[page];
        match loaded {
            Ok(decoded) => {
                (state.status, state.failure) = (Status::Arrived(decoded), Default::default());
                self.arrived.push(page);
                self.totals.fetched += 1;
            }
            Err(error) => {
                state.status = Status::Absent;
                state.failure.note(&error);
                messages.fault(&model.container, &error);
                self.under_way -= 1;
                self.totals.failed += 1;
            }
        }
    }

    /// What the plan still lacks.
    pub fn backlog(&self) -> Backlog {
        let coming: usize = self.plan.pages.iter().filter(|&&page| self.pages[page].slot().is_none()).count();
        if self.is_frozen { Backlog::default() } else { Backlog { coming: coming as u32, ..self.plan.backlog } }
    }

    /// Whether a planned page has arrived and only waits for a frame.
    pub fn has_arrivals(&self, models: &Models) -> bool {
        !self.is_frozen && self.arrived.iter().any(|&page| self.can_install(models, page))
    }

    /// The error in pixels above which all that the views want fits the pool; `None` if all of it does.
    pub fn first_refused_px(&self) -> Option<f32> {
        self.plan.first_refused_px
    }

    pub fn is_full(&self) -> bool {
        self.plan.is_full
    }

    pub fn pins_overflow(&self) -> bool {
        self.plan.pins_overflow
    }

    /// Counts the pages that a cut read or needs, with all that must stay resident for them.
    pub fn count_needed(&mut self, models: &Models, wanted: &[Wanted]) -> u64 {
        let needed =
            wanted.iter().filter(|each| each.demand.visited != 0 || each.demand.want >> WANT_RANK_SHIFT == WANT_NEEDED);
        let mut count: u64 = 0;
        self.pages.walk_up(models, needed.map(|each| each.page), |_, state| {
            count += u64::from(state.model.is_some());
            state.model.is_some()
        });
        count
    }

    /// Entries in the page table.
    pub fn page_count(&self) -> usize {
        self.pages.table.len()
    }

    pub fn resident(&self) -> usize {
        self.pool.resident()
    }

    /// The resident pages that nothing wants.
    pub fn idle(&self) -> usize {
        self.pool.slots.iter().flatten().filter(|tenant| !self.plan.has(&self.pages, tenant.page)).count()
    }

    /// The resident pages that only a preload margin wants.
    pub fn preloaded(&self) -> usize {
        self.plan.pages[self.plan.in_view..].iter().filter(|&&page| self.pages[page].slot().is_some()).count()
    }

    pub fn pool(&self) -> &Store {
        &self.pool.store
    }

    /// The page that a slot held in a frame, unless it has since left.
    pub fn page_in(&self, models: &Models, slot: u32, frame: u64) -> Option<PageId> {
        let tenant = (*self.pool.slots.get(slot as usize)?).filter(|tenant| tenant.frame <= frame)?;
        Some(self.pages.owner(models, tenant.page).1)
    }

    pub fn slots<'a>(
        &'a self,
        models: &'a Models,
        started: Instant,
    ) -> impl Iterator<Item = Option<ResidentPage>> + 'a {
        let now: f64 = started.elapsed().as_secs_f64();
        self.pool.slots.iter().map(move |slot| {
            let tenant = slot.as_ref()?;
            let (model, page) = self.pages.owner(models, tenant.page);
            Some(ResidentPage {
                model: model.id,
                page,
                level: model.container.entry(page).lowest_level,
                age_seconds: (now - tenant.installed_at) as f32,
                idle_seconds: if self.plan.has(&self.pages, tenant.page) {
                    0.0
                } else {
                    (now - tenant.wanted_at) as f32
                },
                pinned: tenant.is_kept,
            })
        })
    }
}
