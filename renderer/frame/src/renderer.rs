//! The order of a frame: listen to the last ones, update the stock, record the views.

use std::time::{Duration, Instant};

use vgeo_container::PageId;
use vgeo_gpu::{FRAMES_IN_FLIGHT, Frames, Gpu};
use vgeo_scene::{ModelId, Viewer, World};

use crate::faults::Messages;
use crate::passes::Tools;
use crate::stock::Stock;
use crate::{RenderError, ResidentPage, View};

/// Draws views of a world, and streams the pages that they need through one pool.
///
/// It holds one world at a time: given another, it starts again with an empty pool.
pub struct Renderer {
    pub(crate) frames: Frames,
    pub(crate) tools: Tools,
    pub(crate) stock: Stock,
    messages: Messages,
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
            frames: Frames::new(gpu)?,
            tools: Tools::new(gpu)?,
            stock: Stock::new(),
            messages: Messages::default(),
        })
    }

    /// Starts a frame of these views, and does not wait for it. Only their requests keep pages in the pool, so give all
    /// the views that are on show in one call.
    pub fn render(&mut self, world: &mut World, views: &mut [&mut View]) -> Result<(), RenderError> {
        self.draw(world, views, false)
    }

    /// Waits for the frames that were started, and brings these views' reports up to date.
    pub fn finish(&mut self, views: &mut [&mut View]) -> Result<(), RenderError> {
        self.frames.wait_all()?;
        self.listen(views)
    }

    /// Draws until the views have all that they need. Whatever the outcome, each then holds a whole picture.
    pub fn settle(
        &mut self,
        world: &mut World,
        views: &mut [&mut View],
        timeout: Duration,
    ) -> Result<Settled, RenderError> {
        let started: Instant = Instant::now();
        let mut frames: u32 = 0;
        loop {
            let is_last: bool = started.elapsed() >= timeout;
            self.draw(world, views, !is_last)?;
            self.finish(views)?;
            frames += 1;
            let is_still: bool = views.iter().all(|view| view.report().settled && !view.is_changed(world))
                && (self.stock.residency.is_frozen || world.terrain_reports().all(|(_, report)| report.pending == 0));
            if is_still || is_last {
                return Ok(Settled { settled: is_still && self.stock.backlog().failed == 0, frames });
            }
            world.wait_for_terrain(timeout.saturating_sub(started.elapsed()));
            self.wait(timeout.saturating_sub(started.elapsed()), true);
        }
    }

    /// Sleeps until another frame would have a page or a mip to install, but not if none is on its way.
    pub fn wait_for_pages(&mut self, timeout: Duration) {
        if !self.stock.has_arrivals() {
            self.wait(timeout, false);
        }
    }

    /// Takes the sentences that the user has not been shown: pages that would not load, and memory that ran short.
    pub fn messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages.unread)
    }

    /// While frozen, no page enters or leaves the pool, other than the roots of a new model, and terrain keeps its tiles.
    pub fn freeze_streaming(&mut self, frozen: bool) {
        self.stock.residency.is_frozen = frozen;
    }

    /// Loads a page, with its ancestors, and keeps it until it is unpinned.
    pub fn pin_page(&mut self, model: ModelId, page: PageId, pinned: bool) {
        self.stock.residency.pin((model, page), pinned);
        self.stock.floor.unlock();
    }

    /// What each slot of the pool holds.
    pub fn slots(&self) -> impl Iterator<Item = Option<ResidentPage>> + '_ {
        self.stock.residency.slots(&self.stock.models, self.tools.started)
    }

    /// The shaders that frames have used, each with its variant's constants.
    #[doc(hidden)]
    pub fn variants(&self) -> impl Iterator<Item = (vgeo_shaders::Shader, [u32; 3])> + '_ {
        self.tools.pipelines.variants()
    }

    /// Draws from now on with the GLSL in a copy of the `shaders` folder. If it does not compile, nothing changes.
    #[cfg(feature = "reload")]
    pub fn reload_shaders(&mut self, folder: &std::path::Path) -> Result<(), RenderError> {
        let codes = vgeo_shaders::compile_folder(folder).map_err(RenderError::Shader)?;
        self.tools.pipelines = self.tools.pipelines.remade(codes)?;
        self.stock.revision += 1;
        Ok(())
    }

    fn wait(&self, timeout: Duration, for_all: bool) {
        let backlog = self.stock.backlog();
        if !self.stock.loader.wait(timeout, for_all)
            && backlog.coming == 0
            && let Some(due) = backlog.retry_at.filter(|_| backlog.has_hope)
        {
            std::thread::sleep(due.saturating_duration_since(Instant::now()).min(timeout));
        }
    }

    fn draw(&mut self, world: &mut World, views: &mut [&mut View], may_skip: bool) -> Result<(), RenderError> {
        views.iter().try_for_each(|view| view.options.check(self.tools.gpu.info()))?;
        if self.stock.world.is_some_and(|(id, _)| id != world.id()) {
            self.start_again();
        }
        // A frame that stopped half way leaves the host's tables and the GPU's apart.
        self.record(world, views, may_skip).inspect_err(|_| self.start_again())
    }

    fn start_again(&mut self) {
        // A device that is lost has nothing to wait for.
        let _ = self.frames.wait_all();
        let old: Stock = std::mem::replace(&mut self.stock, Stock::new());
        old.models.iter().for_each(|model| self.messages.forget(&model.container));
        self.stock.residency.is_frozen = old.residency.is_frozen;
    }

    fn record(&mut self, world: &mut World, views: &mut [&mut View], may_skip: bool) -> Result<(), RenderError> {
        self.frames.wait(self.frames.next_number().saturating_sub(FRAMES_IN_FLIGHT as u64))?;
        self.listen(views)?;
        let Some(first) = views.first() else { return Ok(()) };
        if views.iter().any(|view| view.options.streams && view.is_changed(world)) {
            self.stock.floor.unlock();
        }
        if world.has_terrain() {
            let mut viewers: Vec<Viewer> =
                views.iter().filter(|view| view.options.streams).map(|view| view.options.viewer()).collect();
            let is_frozen: bool = self.stock.residency.is_frozen || viewers.is_empty();
            viewers.extend(viewers.is_empty().then(|| first.options.viewer()));
            // A new view starts with no history, so that it settles on the same tiles as it would alone.
            let afresh: bool = views.iter().any(|view| view.memory.last.is_none());
            world.follow_terrain(&viewers, &first.options.settings, afresh, is_frozen);
        }
        let mut frame = self.frames.begin()?;
        self.stock.update(
            &self.tools.gpu,
            &mut frame,
            world,
            (&first.options.settings, self.tools.now()),
            &mut self.messages,
        )?;
        // A picture that is still to be split further is of no use yet, and a software device would take the tiles' cores.
        let is_early: bool = may_skip
            && !self.stock.residency.is_frozen
            && world.terrain_reports().any(|(_, report)| report.transitions > 0);
        for view in views.iter_mut().filter(|view| !is_early || view.memory.last.is_none()) {
            view.record(&mut frame, &mut self.tools, (world, &self.stock), may_skip)?;
            view.conclude(&self.stock);
        }
        Ok(frame.submit().map(drop)?)
    }

    fn listen(&mut self, views: &mut [&mut View]) -> Result<(), RenderError> {
        let mut has_news: bool = false;
        for view in views.iter_mut() {
            view.join(&self.stock);
            has_news |= view.listen(&self.frames, &mut self.stock)?;
        }
        if has_news {
            let layout: u64 = self.stock.layout;
            let streaming = || views.iter().filter(|view| view.options.streams).map(|view| &view.memory.feedback);
            let heard = || streaming().filter(|feedback| feedback.ticket.is_some_and(|ticket| ticket.layout == layout));
            if let Some(lowest) =
                heard().filter_map(|feedback| feedback.ticket).min_by(|one, other| one.asked.total_cmp(&other.asked))
            {
                self.stock.residency.want(heard().flat_map(|feedback| &feedback.wanted));
                self.stock.request(&mut self.messages);
                self.stock.ease_pressure(lowest.asked, lowest.pool_floor);
            }
        }
        views.iter_mut().for_each(|view| view.conclude(&self.stock));
        Ok(())
    }
}
