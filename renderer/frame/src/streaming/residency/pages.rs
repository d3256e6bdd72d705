//! What is known of every page of every model, by its index in the page table.

use std::ops::Range;

use vgeo_container::{Page, PageId};
use vgeo_scene::ModelId;
use vgeo_shaders::constants::NO_SLOT;

use crate::scene::models::{Model, Models};
use crate::streaming::faults::Failure;

#[derive(Default)]
pub(super) enum Status {
    #[default]
    Absent,
    Requested,
    /// Decoded, and waiting for its parents or its turn.
    Arrived(Page),
    Resident(u16),
}

#[derive(Default)]
pub(super) struct PageState {
    /// `None` in a gap between models.
    pub model: Option<ModelId>,
    pub status: Status,
    pub resident_children: u32,
    /// The last plan that had it.
    pub planned: u64,
    /// The last walk that met it.
    pub met: u64,
    pub failure: Failure,
}

impl PageState {
    pub fn slot(&self) -> Option<u16> {
        if let Status::Resident(slot) = self.status { Some(slot) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Pages {
    pub states: Vec<PageState>,
    /// The host's copy of the page table.
    pub table: Vec<u32>,
    /// The entries that the GPU has yet to be given.
    pub stale: Range<usize>,
    walks: u64,
    stack: Vec<u32>,
}

impl std::ops::Index<u32> for Pages {
    type Output = PageState;
    fn index(&self, page: u32) -> &PageState {
        &self.states[page as usize]
    }
}

impl std::ops::IndexMut<u32> for Pages {
    fn index_mut(&mut self, page: u32) -> &mut PageState {
        &mut self.states[page as usize]
    }
}

impl Pages {
    pub fn add(&mut self, model: &Model) {
        let length: usize = self.states.len().max(model.pages().end as usize);
        self.states.resize_with(length, PageState::default);
        self.table.resize(length, NO_SLOT);
        for page in model.pages() {
            self[page] = PageState { model: Some(model.id), ..PageState::default() };
            self.set_entry(page, u32::MAX);
        }
    }

    /// The model that a page belongs to, and its id there.
    pub fn owner<'a>(&self, models: &'a Models, page: u32) -> (&'a Model, PageId) {
        let model: &Model = self[page].model.and_then(|id| models.get(id)).expect("only a model's pages are asked for");
        (model, PageId(page - model.first_page()))
    }

    pub fn parents<'a>(&self, models: &'a Models, page: u32) -> impl Iterator<Item = u32> + use<'a> {
        let (model, id) = self.owner(models, page);
        model.container.parents(id).iter().map(|parent| model.first_page() + parent.0)
    }

    /// Puts a page in a slot or takes it out, and keeps its parents' counts and entries true.
    pub fn set_slot(&mut self, models: &Models, page: u32, slot: Option<u16>) {
        let change: i32 = i32::from(slot.is_some()) - i32::from(self[page].slot().is_some());
        self[page].status = slot.map_or(Status::Absent, Status::Resident);
        self.refresh_entry(models, page);
        for parent in self.parents(models, page).filter(|_| change != 0) {
            self[parent].resident_children = self[parent].resident_children.strict_add_signed(change);
            self.refresh_entry(models, parent);
        }
    }

    fn refresh_entry(&mut self, models: &Models, page: u32) {
        let (model, id) = self.owner(models, page);
        let children = model.container.children(id).iter().enumerate();
        let missing = children.filter(|(_, child)| self[model.first_page() + child.0].slot().is_none());
        let mask: u32 = missing.fold(0, |mask, (nth, _)| mask | 1 << (nth % 16));
        self.set_entry(page, mask << 16 | self[page].slot().map_or(NO_SLOT, u32::from));
    }

    fn set_entry(&mut self, page: u32, entry: u32) {
        let at: usize = page as usize;
        self.table[at] = entry;
        self.stale =
            if self.stale.is_empty() { at..at + 1 } else { self.stale.start.min(at)..self.stale.end.max(at + 1) };
    }

    /// Meets, once each, these pages and their ancestors, going no further from a page for which `meet` is false.
    pub fn walk_up(
        &mut self,
        models: &Models,
        from: impl IntoIterator<Item = u32>,
        mut meet: impl FnMut(u32, &PageState) -> bool,
    ) {
        self.walks += 1;
        self.stack.extend(from);
        while let Some(page) = self.stack.pop() {
            let walk: u64 = self.walks;
            if std::mem::replace(&mut self[page].met, walk) != walk && meet(page, &self[page]) {
                self.stack.extend(self.parents(models, page));
            }
        }
    }
}
