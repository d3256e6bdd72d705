//! All of a world that the GPU holds, which the views of a frame share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use vgeo_gpu::{Gpu, Recorder};
use vgeo_scene::{Settings, World};

use crate::RenderError;
use crate::faults::{Backlog, Messages};
use crate::floor::{Floor, STEP};
use crate::instances::Instances;
use crate::limits;
use crate::loader::Loader;
use crate::models::{Features, Models};
use crate::residency::Residency;
use crate::textures::Textures;

const HIGHEST_FITTING_PX: f32 = 64.0;

pub(crate) struct Stock {
    /// No other stock has it.
    pub id: u64,
    /// The world's id, and the version of its models.
    pub world: Option<(u64, u64)>,
    /// Counts the removals of models, after which an older frame's page numbers mean nothing.
    pub layout: u64,
    /// Counts the changes to pages and textures.
    pub revision: u64,
    pub models: Models,
    pub instances: Instances,
    pub residency: Residency,
    pub textures: Textures,
    pub loader: Loader,
    /// The threshold at which the views fit the pool.
    pub floor: Floor,
    /// Reads that may run at once, and that do.
    pub load_limit: usize,
    pub loading: usize,
}

impl Stock {
    pub fn new() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            id: MADE.fetch_add(1, Ordering::Relaxed) + 1,
            world: None,
            layout: 0,
            revision: 0,
            models: Models::new(),
            instances: Instances::default(),
            residency: Residency::default(),
            textures: Textures::default(),
            loader: Loader::default(),
            floor: Floor::default(),
            load_limit: 1,
            loading: 0,
        }
    }

    /// Brings the GPU up to date with the world, and installs what has been loaded.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        frame: &mut Recorder<'_>,
        world: &mut World,
        (settings, now): (&Settings, f64),
        messages: &mut Messages,
    ) -> Result<(), RenderError> {
        limits::check_instances(world)?;
        frame.pass(c"upload");
        if self.world.replace((world.id(), world.models_version())) != self.world {
            limits::check_models(world)?;
            self.exchange_models(gpu, frame, world, messages)?;
        }
        self.instances.update(gpu, frame, world, &self.models)?;
        self.residency.hold(world);
        let evicted: u64 = self.residency.totals.evicted;
        let mut has_changed: bool = self.residency.fit_pool(gpu, frame, &self.models, settings, messages)?;
        has_changed |= self.textures.fit(gpu, frame, &self.models, settings.stream_texture_mib, messages)?;
        self.load_limit = settings.stream_loads as usize;
        self.request(messages);

        let mut bytes_left: u64 = (f64::from(settings.stream_upload_mib) * 1_048_576.0) as u64;
        has_changed |= self.residency.install(gpu, frame, &self.models, (settings, now), &mut bytes_left)?;
        let texture_bytes: u64 = self.textures.install(gpu, frame, &self.models, bytes_left)?;
        self.residency.totals.bytes_uploaded += texture_bytes;
        self.revision += u64::from(has_changed || texture_bytes > 0 || evicted != self.residency.totals.evicted);
        Ok(())
    }

    fn exchange_models(
        &mut self,
        gpu: &Gpu,
        frame: &mut Recorder<'_>,
        world: &World,
        messages: &mut Messages,
    ) -> Result<(), RenderError> {
        let mut has_textures: bool = false;
        for gone in
            self.models.retain(|model| world.model(model.id).is_some_and(|kept| Arc::ptr_eq(kept, &model.container)))
        {
            self.residency.remove_model(&gone);
            messages.forget(&gone.container);
            self.instances.far.remove_model(frame, &gone)?;
            // A tile has only roots, so an old want of its pages can at worst keep another page a frame longer.
            self.layout += u64::from(!gone.container.placements().is_empty());
            has_textures |= !gone.container.textures().is_empty();
        }
        for (id, container) in world.models() {
            if self.models.get(id).is_none() {
                self.residency.add_model(self.models.add(gpu, frame, id, container)?, messages);
                has_textures |= !container.textures().is_empty();
            }
        }
        self.textures.budget_mib.take_if(|_| has_textures);
        Ok(())
    }

    /// Takes what the loader has finished, and gives it what is wanted now.
    pub fn request(&mut self, messages: &mut Messages) {
        let mut work = self.loader.work();
        self.residency.request(&self.models, &mut work, messages);
        self.textures.request(&self.models, &mut work, messages);
        drop(work);
        self.loading = self.loader.start(self.load_limit);
    }

    pub fn features(&self) -> Features {
        Features { stand_ins: self.instances.far.has_any(), ..self.models.features }
    }

    pub fn backlog(&self) -> Backlog {
        self.residency.backlog().and(self.textures.backlog)
    }

    pub fn has_arrivals(&self) -> bool {
        self.residency.has_arrivals(&self.models) || self.textures.has_arrivals()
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
