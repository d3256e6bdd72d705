//! The order of a frame: hear from the last ones, update, record.

use std::time::{Duration, Instant};

use vgeo_container::PageId;
use vgeo_gpu::ash::vk;
use vgeo_gpu::{CommandBuffer, Gpu, GpuError, Graph, InFlight, Recorded, Sampler, Submitter};
use vgeo_scene::{ModelId, Settings, World};

use crate::passes::{Pipelines, SceneInputs, Tuning};
use crate::scene::GpuScene;
use crate::streaming::Streaming;
use crate::streaming::textures::TextureOptions;
use crate::views::{self, Feedback, Reader, Update};
use crate::{Answer, DrawnCluster, Pick, Question, RenderError, ResidentPage, ResidentTile, View};

/// Draws views of a world, and streams the pages that they need through one pool.
///
/// It holds one world at a time: given another, it starts again with an empty pool.
pub struct Renderer {
    // Dropped before the graph, so that it has waited for its own frames.
    submitter: Submitter,
    /// For picks with no frame, so that they take no frame's place.
    picker: Submitter,
    graph: Graph,
    pipelines: Pipelines,
    sampler: Sampler,
    scene: GpuScene,
    streaming: Streaming,
    updates: u64,
    started: Instant,
}

/// How [`Renderer::settle`] ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settled {
    /// False if time ran out, or if something that a view needs would not load.
    pub settled: bool,
    /// The frames that it took.
    pub frames: u32,
}

impl Renderer {
    /// A renderer that holds nothing yet.
    pub fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        Ok(Self {
            submitter: Submitter::new(gpu)?,
            picker: Submitter::new(gpu)?,
            graph: Graph::new(gpu)?,
            pipelines: Pipelines::new(gpu),
            sampler: Sampler::new(gpu, vk::Filter::NEAREST)?,
            scene: GpuScene::new(),
            streaming: Streaming::default(),
            updates: 0,
            started: Instant::now(),
        })
    }

    /// Updates, records and submits a frame of these views, and does not wait for it. Only their requests keep pages in
    /// the pool, so give all the views that are on show in one call.
    pub fn render(&mut self, world: &mut World, views: &mut [&mut View]) -> Result<(), RenderError> {
        self.draw(world, views, false)
    }

    /// Makes a frame of these views ready for [`Self::record`]: hears from the frames that have finished, moves terrain,
    /// takes the world's changes and the pages that have come, and compiles what the views need. It submits nothing,
    /// and does not wait for the GPU.
    pub fn update(&mut self, world: &mut World, views: &mut [&mut View]) -> Result<(), RenderError> {
        self.prepare(world, views, false)
    }

    /// Records the frame of the last update into the caller's command buffer. It waits for nothing. An error leaves the
    /// command buffer as it was; otherwise the bound pipelines, descriptor sets and dynamic state are not kept.
    pub fn record(&mut self, commands: CommandBuffer, views: &mut [&mut View]) -> Result<InFlight, RenderError> {
        views::check_planned(views, self.graph.gpu(), &self.scene, self.updates)?;
        self.send(views, |graph, _| graph.record(commands))
    }

    /// Brings these views' reports and picks up to date with the frames that have finished. It does not wait.
    pub fn poll(&mut self, views: &mut [&mut View]) -> Result<(), RenderError> {
        self.submitter.poll()?;
        self.picker.poll()?;
        let mut has_news = false;
        for view in views.iter_mut() {
            view.join(&self.scene);
            has_news |= view.collect(&self.graph, &self.scene, &mut self.streaming)?;
        }
        self.graph.retire();
        if has_news {
            self.follow_requests(views);
        }
        views.iter_mut().for_each(|view| view.conclude(&self.scene, &self.streaming));
        Ok(())
    }

    /// Submits the picks that have been requested of these views' last frames, with no new frame and no wait for them.
    pub fn submit_picks(&mut self, views: &mut [&mut View]) -> Result<(), RenderError> {
        views.iter_mut().for_each(|view| view.join(&self.scene));
        let added = views.iter_mut().try_for_each(|view| view.add_picks(&mut self.graph));
        let submitted = added.and_then(|()| self.picker.submit(&mut self.graph));
        Ok(submitted.map(drop).inspect_err(|_| self.start_again())?)
    }

    /// Waits for the frames that the renderer submitted, and brings these views' reports up to date.
    pub fn finish(&mut self, views: &mut [&mut View]) -> Result<(), RenderError> {
        self.submitter.wait_all()?;
        self.picker.wait_all()?;
        self.poll(views)
    }

    /// Draws until the views have all that they need. Whatever the outcome, each then holds a whole picture.
    pub fn settle(
        &mut self,
        world: &mut World,
        views: &mut [&mut View],
        timeout: Duration,
    ) -> Result<Settled, RenderError> {
        let (started, mut frames) = (Instant::now(), 0);
        loop {
            let is_last = started.elapsed() >= timeout;
            self.draw(world, views, !is_last)?;
            self.finish(views)?;
            frames += 1;
            let is_still = views.iter().all(|view| view.report().settled && !view.is_changed(world))
                && (self.streaming.residency.is_frozen || world.terrain_reports().all(|(_, it)| it.pending == 0));
            if is_still || is_last {
                return Ok(Settled { settled: is_still && self.streaming.backlog().failed == 0, frames });
            }
            world.wait_for_terrain(timeout.saturating_sub(started.elapsed()));
            self.streaming.wait(timeout.saturating_sub(started.elapsed()), true);
        }
    }

    /// Sleeps until another frame would have a page or a tile to install, but not if none is on its way.
    pub fn wait_for_pages(&mut self, timeout: Duration) {
        if !self.streaming.has_arrivals(&self.scene.models) {
            self.streaming.wait(timeout, false);
        }
    }

    /// Takes the sentences that the user has not been shown: pages that would not load, and memory that ran short.
    pub fn messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.streaming.messages.unread)
    }

    /// While frozen, no page enters or leaves the pool, other than the roots of a new model, and terrain keeps its tiles.
    pub fn freeze_streaming(&mut self, frozen: bool) {
        self.streaming.residency.is_frozen = frozen;
    }

    /// Loads a page, with its ancestors, and keeps it until it is unpinned.
    pub fn pin_page(&mut self, model: ModelId, page: PageId, pinned: bool) {
        self.streaming.residency.pin((model, page), pinned);
        self.streaming.floor.unlock();
    }

    /// What each slot of the pool holds.
    pub fn slots(&self) -> impl Iterator<Item = Option<ResidentPage>> + '_ {
        self.streaming.residency.slots(&self.scene.models, self.started)
    }

    /// What each slot of the pools of textures holds.
    pub fn texture_slots(&self) -> impl Iterator<Item = Option<ResidentTile>> + '_ {
        self.streaming.textures.slots(&self.scene.models)
    }

    /// A view's last picture, as sRGB bytes: red, green, blue and alpha, row by row from the top. Like the other reads,
    /// it submits, and waits for the GPU.
    pub fn read_picture(&mut self, view: &View) -> Result<Vec<u8>, RenderError> {
        self.reader().0.picture(view)
    }

    /// The distance along the view axis to the nearest surface at each pixel's centre, glass included; 0 where there is none.
    pub fn read_depth(&mut self, view: &View) -> Result<Vec<f32>, RenderError> {
        self.reader().0.depth(view)
    }

    /// The clusters that were drawn, in ascending order.
    pub fn read_cut(&mut self, view: &View) -> Result<Vec<DrawnCluster>, RenderError> {
        self.reader().0.cut(view)
    }

    /// What is at a pixel, counted from the top left; `None` for the backdrop, or outside the picture.
    /// [`View::request_pick`] asks the same with no wait.
    pub fn pick(&mut self, view: &View, pixel: [u32; 2]) -> Result<Option<Pick>, RenderError> {
        self.reader().0.pick(view, pixel)
    }

    /// Each pixel whose nearest surface is an impostor, row by row from the top.
    #[doc(hidden)]
    pub fn read_impostors(&mut self, view: &View) -> Result<Vec<([u32; 2], Pick)>, RenderError> {
        self.reader().0.impostors(view)
    }

    /// Each triangle that is the nearest at some pixels.
    #[doc(hidden)]
    pub fn read_coverage(&mut self, view: &View) -> Result<Vec<crate::Covering>, RenderError> {
        self.reader().0.coverage(view)
    }

    /// For each of a view's shadow views, from the nearest: each texel's height over the view's floor, or 0.
    #[doc(hidden)]
    pub fn read_shadows(&mut self, view: &View) -> Result<Vec<Vec<f32>>, RenderError> {
        self.reader().0.shadows(view)
    }

    /// Answers each question as the view's last frame decided it. The world must not have changed since.
    #[doc(hidden)]
    pub fn probe(&mut self, world: &World, view: &View, questions: &[Question]) -> Result<Vec<Answer>, RenderError> {
        let (mut reader, pipelines) = self.reader();
        reader.probe(pipelines, world, view, questions)
    }

    /// The names of the kernel variants that it has compiled.
    #[doc(hidden)]
    pub fn variants(&self) -> impl Iterator<Item = String> + '_ {
        self.pipelines.made().map(|(key, _)| key.to_string())
    }

    /// Draws from now on with the GLSL in a copy of the `shaders` folder. If it does not compile, nothing changes.
    #[cfg(feature = "reload")]
    pub fn reload_shaders(&mut self, folder: &std::path::Path) -> Result<(), RenderError> {
        let codes = vgeo_shaders::compile_folder(folder).map_err(RenderError::Shader)?;
        self.pipelines = self.pipelines.remade(codes)?;
        self.streaming.revision += 1;
        Ok(())
    }

    fn reader(&mut self) -> (Reader<'_>, &mut Pipelines) {
        let Self { graph, submitter, scene, streaming, pipelines, .. } = self;
        (Reader { graph, submitter, scene, streaming }, pipelines)
    }

    fn draw(&mut self, world: &mut World, views: &mut [&mut View], may_skip: bool) -> Result<(), RenderError> {
        self.submitter.wait_for_room()?;
        self.prepare(world, views, may_skip)?;
        self.send(views, |graph, submitter| Ok(((), submitter.submit(graph)?)))
    }

    fn prepare(&mut self, world: &mut World, views: &mut [&mut View], may_skip: bool) -> Result<(), RenderError> {
        for view in views.iter() {
            view.options.check(self.graph.gpu().info())?;
            view.target.iter().try_for_each(|target| target.check(&view.options, self.graph.gpu()))?;
        }
        if self.scene.world.is_some_and(|(id, _)| id != world.id()) {
            self.start_again();
        }
        self.updates += 1;
        // An update that stopped half way leaves the host's tables and the GPU's apart.
        self.follow_world(world, views, may_skip).inspect_err(|_| self.start_again())
    }

    fn follow_world(&mut self, world: &mut World, views: &mut [&mut View], may_skip: bool) -> Result<(), RenderError> {
        self.poll(views)?;
        let Some(settings) = views.first().map(|first| first.options.settings) else { return Ok(()) };
        if views.iter().any(|view| view.options.streams && view.is_changed(world)) {
            self.streaming.floor.unlock();
        }
        let is_frozen = self.streaming.residency.is_frozen;
        if world.has_terrain() {
            follow_terrain(world, views, &settings, is_frozen);
        }
        let now = self.started.elapsed().as_secs_f64();
        let changes = self.scene.update(&mut self.graph, world)?;
        if views.iter().any(|view| view.options.has_caps()) {
            self.scene.models.find_solids(&mut self.graph, world)?;
        }
        self.streaming.exchange_models(&self.scene.models, &changes);
        let device = self.graph.gpu().info();
        let compresses = Tuning::of(settings.device_tuning, device).compresses_textures(device);
        let textures = TextureOptions { budget_mib: settings.stream_texture_mib, compresses };
        self.streaming.update(&mut self.graph, &self.scene.models, world, &settings, textures, now)?;

        // A picture that still lacks tiles or scatter is of no use yet, and a software device would take the tiles' cores.
        let is_early = may_skip && !is_frozen && world.terrain_reports().any(|(_, report)| report.pending > 0);
        let (scene, streaming, view_count) = (&self.scene, &self.streaming, views.len());
        let update = Update { number: self.updates, world, scene, streaming, view_count, now, may_skip };
        let mut due = views.iter_mut().filter(|view| !is_early || !view.has_been_drawn());
        due.try_for_each(|view| view.plan(&mut self.graph, &mut self.pipelines, &update))?;
        Ok(self.pipelines.compile()?)
    }

    /// Adds the planned frames to the graph, and has `write` put that into a command buffer.
    fn send<T>(
        &mut self,
        views: &mut [&mut View],
        write: impl FnOnce(&mut Graph, &mut Submitter) -> Result<(T, Recorded), GpuError>,
    ) -> Result<T, RenderError> {
        let frame = self.graph.number();
        let written = self.add_frames(views).and_then(|()| write(&mut self.graph, &mut self.submitter));
        let (result, recorded) = written.inspect_err(|_| self.start_again())?;
        for view in views {
            view.sent(frame, recorded);
            view.conclude(&self.scene, &self.streaming);
        }
        Ok(result)
    }

    fn add_frames(&mut self, views: &mut [&mut View]) -> Result<(), GpuError> {
        if !views.is_empty() {
            let scene = SceneInputs::new(&self.scene, &self.streaming);
            views::add_frames(&mut self.graph, &scene, &self.sampler, views, self.updates)?;
        }
        views.iter_mut().try_for_each(|view| view.advance(&mut self.graph, self.updates))
    }

    fn follow_requests(&mut self, views: &[&mut View]) {
        let layout = self.streaming.layout;
        let streaming = || views.iter().filter(|view| view.options.streams).map(|view| view.feedback());
        let is_current = |feedback: &&Feedback| feedback.record.is_some_and(|record| record.layout == layout);
        let heard = || streaming().filter(is_current);
        let records = heard().filter_map(|feedback| feedback.record);
        let lowest = records.min_by(|one, other| one.asked.total_cmp(&other.asked));
        if lowest.is_some() {
            let shadows = views.iter().filter(|view| view.options.streams).flat_map(|view| view.shadow_feedback());
            let all = heard().chain(shadows.filter(is_current));
            self.streaming.residency.want(all.flat_map(|feedback| &feedback.wanted));
        }
        let all = views.iter().flat_map(|view| view.shadow_feedback().chain([view.feedback()]));
        self.streaming.textures.want(&self.scene.models, all.map(|feedback| &feedback.sampled[..]));
        self.streaming.request(&self.scene.models);
        // The few pages that a sample's jitter brings into sight must not change the threshold under the others.
        if let Some(lowest) = lowest.filter(|lowest| !lowest.is_still_sample) {
            self.streaming.ease_pressure(lowest.asked, lowest.pool_floor);
        }
    }

    fn start_again(&mut self) {
        // A device that is lost has nothing to wait for, and needs nothing reset.
        let _ = (self.submitter.wait_all(), self.picker.wait_all(), self.graph.discard());
        self.graph.retire();
        self.streaming = std::mem::take(&mut self.streaming).emptied(&self.scene.models);
        self.scene = GpuScene::new();
    }
}

fn follow_terrain(world: &mut World, views: &[&mut View], settings: &Settings, is_frozen: bool) {
    let mut viewers: Vec<_> =
        views.iter().filter(|view| view.options.streams).map(|view| view.options.viewer()).collect();
    let is_frozen = is_frozen || viewers.is_empty();
    viewers.extend(viewers.is_empty().then(|| views[0].options.viewer()));
    // A new view starts with no history, so that it settles on the same tiles as it would alone.
    let afresh = views.iter().any(|view| !view.has_been_drawn());
    world.follow_terrain(&viewers, settings, afresh, is_frozen);
}
