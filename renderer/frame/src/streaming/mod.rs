//! Keeps the pages and tiles that the views want on the GPU.

pub(crate) mod faults;
pub(crate) mod floor;
mod loader;
pub(crate) mod residency;
pub(crate) mod textures;

use std::time::{Duration, Instant};

use vgeo_gpu::Graph;
use vgeo_scene::{Settings, World};

use crate::RenderError;
use crate::scene::ModelChanges;
use crate::scene::models::Models;
use faults::{Backlog, Messages};
use floor::{Floor, STEP};
use loader::Loader;
use residency::Residency;
use textures::{TextureOptions, Textures};

const HIGHEST_FITTING_PX: f32 = 64.0;

#[derive(Default)]
pub(crate) struct Streaming {
    /// Counts the removals of models, after which an older frame's page numbers mean nothing.
    pub layout: u64,
    /// Counts the changes to pages and textures.
    pub revision: u64,
    pub residency: Residency,
    pub textures: Textures,
    loader: Loader,
    /// The threshold at which the views fit the pool.
    pub floor: Floor,
    /// Reads that may run at once, and that do.
    load_limit: usize,
    pub loading: usize,
    pub messages: Messages,
}

impl Streaming {
    /// Lets go of the models that have left, and waits for the root pages of the new ones.
    pub fn exchange_models(&mut self, models: &Models, changes: &ModelChanges) {
        for gone in &changes.removed {
            self.residency.remove_model(gone);
            self.messages.forget(&gone.container);
            // A tile has only roots, so an old want of its pages can at worst keep another page a frame longer.
            self.layout += u64::from(!gone.container.placements().is_empty());
        }
        let added = || changes.added.iter().filter_map(|&id| models.get(id));
        added().for_each(|model| self.residency.add_model(model, &mut self.messages));
        let has_any_left = changes.removed.iter().any(|model| !model.tiles().is_empty());
        if has_any_left || added().any(|model| !model.tiles().is_empty()) {
            self.textures.note_models(has_any_left);
        }
    }

    /// Installs what has been loaded. `now` is in seconds since the renderer started.
    pub fn update(
        &mut self,
        graph: &mut Graph,
        models: &Models,
        world: &World,
        settings: &Settings,
        textures: TextureOptions,
        now: f64,
    ) -> Result<(), RenderError> {
        self.residency.hold(world);
        let evicted = self.residency.totals.evicted;
        let mut has_changed = self.residency.fit_pool(graph, models, settings, &mut self.messages)?;
        has_changed |= self.textures.fit(graph, models, textures, &mut self.messages)?;
        self.load_limit = settings.stream_loads as usize;
        self.request(models);

        let mut bytes_left = (f64::from(settings.stream_upload_mib) * 1_048_576.0) as u64;
        has_changed |= self.residency.install(graph, models, (settings, now), &mut bytes_left)?;
        let texture_bytes = self.textures.install(graph, bytes_left)?;
        self.residency.totals.bytes_uploaded += texture_bytes;
        self.revision += u64::from(has_changed || texture_bytes > 0 || evicted != self.residency.totals.evicted);
        Ok(())
    }

    /// Takes what the loader has finished, and gives it what is wanted now.
    pub fn request(&mut self, models: &Models) {
        let mut work = self.loader.work();
        self.residency.request(models, &mut work, &mut self.messages);
        self.textures.request(models, &mut work, &mut self.messages);
        drop(work);
        self.loading = self.loader.start(self.load_limit);
    }

    /// Sleeps until something has been loaded, or with `for_all` until everything has, or until a retry is due.
    pub fn wait(&self, timeout: Duration, for_all: bool) {
        let backlog = self.backlog();
        if !self.loader.wait(timeout, for_all)
            && backlog.coming == 0
            && let Some(due) = backlog.retry_at.filter(|_| backlog.has_hope)
        {
            std::thread::sleep(due.saturating_duration_since(Instant::now()).min(timeout));
        }
    }

    /// One with an empty pool, which is still frozen if this was, and keeps the messages that are unread.
    pub fn emptied(mut self, models: &Models) -> Self {
        models.iter().for_each(|model| self.messages.forget(&model.container));
        let mut empty = Self { messages: self.messages, ..Self::default() };
        empty.residency.is_frozen = self.residency.is_frozen;
        empty
    }

    pub fn backlog(&self) -> Backlog {
        self.residency.backlog().and(self.textures.backlog)
    }

    pub fn has_arrivals(&self, models: &Models) -> bool {
        self.residency.has_arrivals(models) || self.textures.has_arrivals()
    }

    /// Moves the floor a step towards the threshold at which the plan fits. `asked` is the lowest threshold of any view,
    /// and `heard_at` the floor that their requests were made under.
    pub fn ease_pressure(&mut self, asked: f32, heard_at: f32) {
        // The margin covers the rounding between the cut's test and the error that it reports.
        let fitting: Option<f32> = self.residency.first_refused_px().map(|px| px * 1.001);
        // No threshold sheds pins, or the detail round the eye. Raising it would only coarsen all else, so those clamp.
        let fitting: Option<f32> = fitting.filter(|&px| px <= HIGHEST_FITTING_PX && !self.residency.pins_overflow());
        let present: f32 = self.floor.px;
        match fitting {
            _ if self.residency.is_frozen => {}
            Some(px) if px > present.max(asked) => self.floor.rise_to(px.min(present.max(asked).max(px / 16.0) * STEP)),
            // What a lower threshold needs is known only once the pages of this one are in.
            _ if heard_at != present || self.residency.backlog().coming > 0 => {}
            Some(px) if px > present * 0.98 => {}
            _ => self.floor.fall_to(fitting.unwrap_or(0.0).max(present / STEP), asked),
        }
    }
}
