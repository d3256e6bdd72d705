//! The render thread's loop.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use egui::ColorImage;
use glam::DVec3;
use vgeo_frame::{Pick, RenderError, Renderer, View};
use vgeo_gpu::Gpu;
use vgeo_measure::{Costs, Explanation, Ground, MeasureError, explain};
use vgeo_scene::{Mode, ObjectId};

use super::canvas::{Canvas, Purpose};
use super::lines::Tracer;
use super::mirror::Mirror;
use super::pace::Pace;
use super::rival::Rival;
use super::{
    Ask, Compared, Device, Event, Figures, Frame, Picture, Pixels, Priced, Probed, Question, Request, pixel_at,
};
use crate::document::{Key, Placed, Placing, Touch, nth_copy};
use crate::inspect::Subject;

/// The least time between frames that nothing new has asked for.
const STREAMING_PAUSE: Duration = Duration::from_millis(15);
/// How often the GPU is asked whether it has finished, while it has work.
const POLLING_PAUSE: Duration = Duration::from_millis(1);
/// How long the page-age overlay keeps changing, and how often it is drawn meanwhile.
const AGEING_SECONDS: f32 = 10.5;
const AGEING_PAUSE: Duration = Duration::from_millis(400);

struct Worker<'a> {
    tell: &'a dyn Fn(Event),
    gpu: Gpu,
    /// The device is the window's, so pictures can stay on it.
    is_shared: bool,
    /// How many of the validation layer's messages have been passed on.
    complaints: usize,
    renderer: Renderer,
    mirror: Mirror,
    halves: Vec<Canvas>,
    rival: Option<Rival>,
    request: Request,
    /// When the next frame is to be drawn.
    due: Option<Instant>,
    pace: Pace,
    tracer: Tracer,
    figures: Arc<Vec<Figures>>,
}

/// Draws until nobody is left to ask, or the device is lost.
pub fn run(device: Device, asks: &Receiver<Ask>, tell: &dyn Fn(Event)) -> Result<(), RenderError> {
    let gpu = device.open()?;
    let mut worker = Worker {
        tell,
        gpu: gpu.clone(),
        is_shared: device.is_shared(),
        complaints: gpu.validation_messages().len(),
        renderer: Renderer::new(&gpu)?,
        mirror: Mirror::default(),
        halves: Vec::new(),
        rival: None,
        request: Request::default(),
        due: None,
        pace: Pace::default(),
        tracer: Tracer::default(),
        figures: Arc::default(),
    };
    tell(Event::Started(gpu.info().name.clone()));
    loop {
        let first = match asks.recv_timeout(worker.pause()) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            heard => heard.ok(),
        };
        for ask in first.into_iter().chain(asks.try_iter()) {
            if let Err(error) = worker.hear(ask) {
                tell(Event::Warning(unless_lost(error)?));
            }
        }
        if let Err(error) = worker.work() {
            tell(Event::Refused(unless_lost(error)?));
            // Their picks would never be answered.
            worker.halves.clear();
            worker.due = None;
        }
    }
}

/// The sentence of an error that the worker outlives.
fn unless_lost(error: MeasureError) -> Result<String, RenderError> {
    match error {
        MeasureError::Render(error) if error.is_device_lost() => Err(error),
        error => Ok(error.to_string()),
    }
}

fn views(halves: &mut [Canvas]) -> Vec<&mut View> {
    halves.iter_mut().map(|half| &mut half.view).collect()
}

impl Worker<'_> {
    fn asked(&self) -> impl Iterator<Item = Purpose> {
        self.halves.iter().flat_map(Canvas::asked)
    }

    /// How long it may sleep if nothing is asked.
    fn pause(&self) -> Duration {
        match self.asked().next() {
            Some(_) => POLLING_PAUSE,
            None => self.due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now())),
        }
    }

    fn hear(&mut self, ask: Ask) -> Result<(), MeasureError> {
        match ask {
            Ask::Draw(request) => {
                let old = std::mem::replace(&mut self.request, *request);
                let is_full = self.halves.iter().zip(&old.views).all(|(it, asked)| it.view.options.size == asked.size);
                // The start of a drag changes nothing by itself, and nor does its end if the picture is already sharp.
                let only_the_drag = Request { moving: self.request.moving, ..old } == self.request;
                self.rival.iter_mut().filter(|_| !only_the_drag || !is_full).for_each(Rival::time_afresh);
                if !(only_the_drag && (self.request.moving || is_full && !self.request.reads_the_cut())) {
                    self.due = Some(Instant::now());
                }
            }
            Ask::Pick { half, at, aim } => self.pick(half, Purpose::Click(aim), at)?,
            Ask::Probe { half, at } => {
                self.halves.iter_mut().enumerate().for_each(|(nth, it)| it.probe = (nth == half).then_some(at));
                self.pick(half, Purpose::Probe(at), at)?;
            }
            Ask::Explain { half, about } => {
                self.explain(half, about)?.map(Event::Explained).into_iter().for_each(self.tell)
            }
            Ask::Place(placing) => (self.tell)(Event::Placed(self.place(placing).map_err(|error| error.to_string()))),
            Ask::Touch { origin, direction, brush } => {
                (self.tell)(Event::Touched(brush, self.touch(origin, direction)))
            }
            Ask::ReloadShaders(folder) => {
                (self.tell)(Event::Shaders(self.renderer.reload_shaders(&folder).err().map(|error| error.to_string())));
                self.due = Some(Instant::now());
            }
        }
        Ok(())
    }

    /// Passes on what the GPU has finished, and draws if that is due.
    fn work(&mut self) -> Result<(), MeasureError> {
        if self.asked().next().is_some() {
            self.renderer.poll(&mut views(&mut self.halves))?;
            self.pass_on_answers();
        }
        // A click is of the world that was drawn, so that stays until the click is answered.
        let is_selecting = self.asked().any(|purpose| matches!(purpose, Purpose::Click(_)));
        if self.due.take_if(|due| *due <= Instant::now() && !is_selecting).is_some() {
            self.draw()?;
        }
        Ok(())
    }

    fn pick(&mut self, half: usize, purpose: Purpose, at: [f32; 2]) -> Result<(), RenderError> {
        let Some(canvas) = self.halves.get_mut(half) else {
            self.answer(half, purpose, None);
            return Ok(());
        };
        canvas.ask(purpose, Some(at));
        self.renderer.submit_picks(&mut [&mut canvas.view]).inspect_err(|_| {
            self.halves.clear();
            self.due = Some(Instant::now());
        })
    }

    fn pass_on_answers(&mut self) {
        let mut has_ended = false;
        for half in 0..self.halves.len() {
            for (purpose, pick) in self.halves[half].take_answers() {
                has_ended |= purpose == Purpose::FrameEnd;
                self.answer(half, purpose, pick);
            }
        }
        if has_ended {
            (self.tell)(Event::Reported(self.halves.iter().map(|half| half.view.report().clone()).collect()));
            if self.due.is_none() && self.asked().all(|purpose| purpose != Purpose::FrameEnd) {
                self.plan_next(self.halves.iter().all(|half| half.view.report().settled), false);
            }
        }
    }

    fn answer(&self, half: usize, purpose: Purpose, pick: Option<Pick>) {
        match purpose {
            Purpose::Click(aim) => {
                let (subject, seconds) = (pick.and_then(|pick| self.subject(pick)), self.mirror.world.time());
                (self.tell)(Event::Picked { subject, aim, seconds });
            }
            Purpose::Probe(at) => (self.tell)(Event::Probed(Probed { half, at, point: pick.map(|it| it.position) })),
            Purpose::FrameEnd => {}
        }
    }

    fn subject(&self, pick: Pick) -> Option<Subject> {
        let (world, drawn) = (&self.mirror.world, pick.cluster);
        let instance = world.instances().get(drawn.instance as usize)?.as_ref()?;
        let (all, object) = (world.instances_of(instance.object), world.object(instance.object)?);
        let (key, nth) = (self.mirror.key(instance.object), all.iter().position(|&index| index == drawn.instance)?);
        let only = self.request.stage.isolated_member.filter(|only| only.key == key);
        Some(Subject {
            key,
            copy: only.map_or_else(|| nth_copy(object, nth * object.copies() as usize / all.len()), |only| only.copy),
            placement: instance.placement,
            part: None,
            instance: drawn.instance,
            in_terrain: instance.place_in_terrain(),
            container: world.model(instance.model)?.clone(),
            page: drawn.page,
            cluster: drawn.cluster,
            pick: Some(pick),
        })
    }

    fn place(&self, placing: Placing) -> Result<Placed, MeasureError> {
        let own: BTreeSet<_> = placing.objects.iter().filter_map(|it| self.mirror.id(it.key)).collect();
        placing.on(&self.ground(&|id| !own.contains(&id)))
    }

    fn ground<'a>(&'a self, counts: &'a dyn Fn(ObjectId) -> bool) -> Ground<'a> {
        let view = self.request.views.first();
        let (sections, categories) = view.map_or((&[][..], u32::MAX), |view| (&view.sections, view.category_mask));
        Ground { world: &self.mirror.world, sections, categories, counts }
    }

    /// A tile is in memory, so reading it cannot fail.
    fn touch(&self, origin: DVec3, direction: DVec3) -> Option<(Key, Touch)> {
        let world = &self.mirror.world;
        let landing = self
            .ground(&|id| world.object(id).is_some_and(|it| it.terrain.is_some()))
            .along(origin, direction)
            .ok()??;
        let point = landing.point - world.object(landing.object)?.position;
        Some((
            self.mirror.key(landing.object),
            Touch { point, normal: landing.normal, direction: direction.normalize() },
        ))
    }

    /// Of a frame that has settled. Should that fail, the picture still stands.
    fn price(&mut self, half: usize) -> Result<Arc<Priced>, String> {
        let view = &self.halves[half].view;
        let costs = Costs::of(&mut self.renderer, &self.mirror.world, view).map_err(|error| error.to_string())?;
        Ok(Arc::new(Priced { costs, keys: self.mirror.keys.clone(), size: view.options.size }))
    }

    fn explain(&mut self, half: usize, about: Question) -> Result<Option<Explanation>, MeasureError> {
        use vgeo_measure::Subject::{Cluster, Objects, Pixel};
        self.renderer.finish(&mut views(&mut self.halves))?;
        let Some(Canvas { view, .. }) = self.halves.get(half) else { return Ok(None) };
        let subject = match about {
            Question::At(at) => pixel_at(view.options.size, at).map(Pixel),
            Question::Objects(keys) => Some(Objects(keys.iter().filter_map(|&key| self.mirror.id(key)).collect())),
            Question::Cluster(cluster) => Some(Cluster(cluster)),
        };
        subject.map(|subject| explain(&mut self.renderer, &self.mirror.world, view, &subject)).transpose()
    }

    /// Gives each half the request's options, and says whether their pictures stay on the device.
    fn set_up(&mut self, reduction: u32) -> Result<bool, RenderError> {
        let request = &self.request;
        // A comparison needs the pixels of both sides.
        let stays = self.is_shared && request.side_b.is_none();
        self.halves.resize_with(request.views.len(), || Canvas::new(request.views[0].clone()));
        for (half, options) in self.halves.iter_mut().zip(&request.views) {
            half.view.options = options.clone();
            half.view.options.size = options.size.map(|side| side.div_ceil(reduction));
            // An outline would cover what a comparison is there to show.
            let outlined = request.selection.iter().filter(|_| request.side_b.is_none());
            half.view.options.outlined = outlined.filter_map(|&key| self.mirror.id(key)).collect();
            if stays {
                half.aim_at_next_image(&self.gpu)?;
                half.probe.into_iter().for_each(|at| half.ask(Purpose::Probe(at), Some(at)));
            } else {
                half.drop_images();
            }
        }
        self.renderer.freeze_streaming(request.frozen_streaming);
        Ok(stays)
    }

    /// Draws the request. A picture that stays on the device is handed over at once, and its report follows.
    fn draw(&mut self) -> Result<(), MeasureError> {
        let mut warnings = self.mirror.follow(&self.request.stage);
        if self.request.views.is_empty() {
            return Ok(());
        }
        // Another size would need other buffers, and on the window's device a drag allocates nothing.
        let may_reduce = self.request.moving && self.request.adaptive && !self.is_shared;
        let reduction = if may_reduce { self.pace.reduction() } else { 1 };
        let stays = self.set_up(reduction)?;
        let request = &self.request;
        // Traced lines need the cut, and the depth to fade behind.
        let waits = !stays || !request.moving && request.reads_the_cut();

        let began = Instant::now();
        if let Some(side_b) = &request.side_b {
            let view = &mut self.halves[0].view;
            let rival = match &mut self.rival {
                Some(rival) => rival,
                none => none.insert(Rival::new(&self.gpu, &view.options)?),
            };
            warnings.extend(rival.follow(side_b, &view.options, request.frozen_streaming));
            rival.draw_both((&mut self.renderer, &mut self.mirror.world, view))?;
        } else {
            self.rival = None;
            if !waits {
                self.halves[0].ask(Purpose::FrameEnd, None);
            }
            self.renderer.render(&mut self.mirror.world, &mut views(&mut self.halves))?;
            if waits {
                self.renderer.finish(&mut views(&mut self.halves))?;
            }
        }
        let wall_ms = began.elapsed().as_secs_f32() * 1e3;
        self.pace.record(reduction, wall_ms);

        if !request.moving {
            let first = &self.halves[0].view;
            self.figures =
                Arc::new(self.tracer.trace(&request.lines, &mut self.renderer, &self.mirror.world, first)?);
        }
        let pictures = self.halves.iter().map(|half| picture(&mut self.renderer, &half.view, half.image(), waits));
        let mut pictures: Vec<_> = pictures.collect::<Result<_, _>>()?;
        warnings.extend(self.renderer.messages());
        let mut compared: Option<Compared> = None;
        if let Some((rival, side_b)) = self.rival.as_mut().zip(request.side_b.as_ref()) {
            pictures.truncate(1);
            pictures.push(picture(&mut rival.renderer, &rival.view, None, true)?);
            warnings.extend(rival.renderer.messages().into_iter().map(|message| format!("side b: {message}")));
            let mapped = !request.moving || side_b.maps_while_moving;
            compared = Some(rival.compare((&mut self.renderer, &self.halves[0].view), &pictures, mapped)?);
        }
        let settled = pictures.iter().all(|picture| picture.report.settled);
        let is_timing = !request.moving && compared.as_ref().is_some_and(|compared| !compared.is_timed());
        let priced_half = request.priced_half.filter(|&half| half < self.halves.len() && settled && !request.moving);
        let priced = priced_half.and_then(|half| self.price(half).map_err(|why| warnings.push(why)).ok());
        for complaint in self.gpu.validation_messages().iter().skip(self.complaints) {
            warnings.push(format!("validation: {complaint}"));
            self.complaints += 1;
        }
        warnings.into_iter().take(20).for_each(|warning| (self.tell)(Event::Warning(warning)));
        let terrains = self.mirror.world.terrain_reports().map(|(id, report)| (self.mirror.key(id), report.clone()));
        (self.tell)(Event::Frame(Box::new(Frame {
            request: self.request.clone(),
            priced,
            is_reported: waits,
            wall_ms: (!stays).then_some(wall_ms),
            pictures,
            compared,
            reduction,
            slots: self.renderer.slots().collect(),
            texture_slots: self.renderer.texture_slots().collect(),
            figures: self.figures.clone(),
            bounds: self.mirror.bounds,
            has_motion: self.mirror.world.is_moving(),
            terrains: terrains.collect(),
        })));
        if waits {
            self.plan_next(settled, is_timing);
        }
        Ok(())
    }

    /// After the last frame has finished: says when to draw the request again if nothing else is asked.
    fn plan_next(&mut self, settled: bool, is_timing: bool) {
        if !settled {
            self.renderer.wait_for_pages(STREAMING_PAUSE * 2);
        }
        let is_ageing = self.request.views.first().is_some_and(|first| first.mode == Mode::PageAge)
            && self.renderer.slots().flatten().any(|page| page.age_seconds < AGEING_SECONDS);
        let pause = if settled && !is_timing { is_ageing.then_some(AGEING_PAUSE) } else { Some(STREAMING_PAUSE) };
        self.due = pause.map(|pause| Instant::now() + pause);
    }
}

/// A view's last frame. Its pixels are read back unless it was drawn into an `image`, and its depth if it has `finished`.
fn picture(
    renderer: &mut Renderer,
    view: &View,
    image: Option<&vgeo_gpu::Image>,
    finished: bool,
) -> Result<Picture, RenderError> {
    let (options, mut report) = (view.options.clone(), view.report().clone());
    let depth = if finished { renderer.read_depth(view)? } else { Vec::new() };
    report.counters.bytes_read_back += size_of_val(&depth[..]) as u64;
    let pixels = match image {
        Some(image) => Pixels::Device(image.clone()),
        None => {
            let rgba = renderer.read_picture(view)?;
            report.counters.bytes_read_back += rgba.len() as u64;
            Pixels::Host(Arc::new(ColorImage::from_rgba_premultiplied(options.size.map(|side| side as usize), &rgba)))
        }
    };
    Ok(Picture { options, pixels, depth, report })
}
