//! The render thread's loop.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use egui::ColorImage;
use vgeo_frame::{RenderError, Renderer, View};
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_measure::{Explanation, MeasureError, explain};
use vgeo_scene::Mode;

use super::lines::Tracer;
use super::mirror::Mirror;
use super::pace::Pace;
use super::rival::Rival;
use super::{Ask, Compared, Event, Figures, Frame, Picture, Question, Request, pixel_at};
use crate::inspect::Subject;

/// The least time between frames that nothing new has asked for.
const STREAMING_PAUSE: Duration = Duration::from_millis(15);
/// How long the page-age overlay keeps changing.
const AGEING_SECONDS: f32 = 10.5;

struct Worker<'a> {
    tell: &'a dyn Fn(Event),
    gpu: Gpu,
    /// How many of the validation layer's messages have been passed on.
    complaints: usize,
    renderer: Renderer,
    mirror: Mirror,
    views: Vec<View>,
    rival: Option<Rival>,
    request: Request,
    pace: Pace,
    tracer: Tracer,
    figures: Arc<Vec<Figures>>,
}

/// Draws until nobody is left to ask, or the device is lost.
pub fn run(options: &GpuOptions, asks: &Receiver<Ask>, tell: &dyn Fn(Event)) -> Result<(), RenderError> {
    let gpu: Gpu = Gpu::new(options)?;
    let mut worker = Worker {
        tell,
        gpu: gpu.clone(),
        complaints: 0,
        renderer: Renderer::new(&gpu)?,
        mirror: Mirror::default(),
        views: Vec::new(),
        rival: None,
        request: Request::default(),
        pace: Pace::default(),
        tracer: Tracer::default(),
        figures: Arc::default(),
    };
    tell(Event::Started(gpu.info().name.clone()));
    let mut again: Option<Duration> = None;
    loop {
        let first: Option<Ask> = match asks.recv_timeout(again.unwrap_or(Duration::MAX)) {
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
            heard => heard.ok(),
        };
        let mut due: bool = first.is_none();
        for ask in first.into_iter().chain(asks.try_iter()) {
            due |= worker.hear(ask)?;
        }
        if due {
            again = match worker.draw() {
                Ok(again) => again,
                Err(error) => {
                    tell(Event::Refused(unless_lost(error)?));
                    None
                }
            };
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

impl Worker<'_> {
    /// Returns whether the picture must be drawn again.
    fn hear(&mut self, ask: Ask) -> Result<bool, RenderError> {
        match ask {
            Ask::Draw(request) => {
                let old: Request = std::mem::replace(&mut self.request, *request);
                let is_full: bool =
                    self.views.iter().zip(&old.views).all(|(view, asked)| view.options.size == asked.size);
                // The start of a drag changes nothing by itself, and nor does its end if the picture is already sharp.
                let only_the_drag: bool = Request { moving: self.request.moving, ..old } == self.request;
                self.rival.iter_mut().filter(|_| !only_the_drag || !is_full).for_each(Rival::time_afresh);
                Ok(!(only_the_drag
                    && (self.request.moving || is_full && self.request.lines.iter().all(|lines| !lines.is_traced()))))
            }
            Ask::Pick { half, at, extend } => {
                match self.pick(half, at) {
                    Ok(subject) => (self.tell)(Event::Picked { subject, extend }),
                    Err(error) => (self.tell)(Event::Warning(unless_lost(error.into())?)),
                }
                Ok(false)
            }
            Ask::Explain { half, about } => {
                match self.explain(half, about) {
                    Ok(explanation) => explanation.map(Event::Explained).into_iter().for_each(self.tell),
                    Err(error) => (self.tell)(Event::Warning(unless_lost(error)?)),
                }
                Ok(false)
            }
            Ask::ReloadShaders(folder) => {
                (self.tell)(Event::Shaders(self.renderer.reload_shaders(&folder).err().map(|error| error.to_string())));
                Ok(true)
            }
        }
    }

    fn pick(&mut self, half: usize, at: [f32; 2]) -> Result<Option<Subject>, RenderError> {
        let Some((view, pixel)) = self.views.get(half).and_then(|view| Some((view, pixel_at(view.options.size, at)?)))
        else {
            return Ok(None);
        };
        let world = &self.mirror.world;
        Ok(self.renderer.pick(view, pixel)?.and_then(|pick| {
            let drawn = pick.cluster;
            let instance = world.instances().get(drawn.instance as usize)?.as_ref()?;
            Some(Subject {
                key: self.mirror.key(instance.object),
                nth: world.instances_of(instance.object).iter().position(|&index| index == drawn.instance)?,
                instance: drawn.instance,
                as_part: instance.place_as_part(),
                container: world.model(instance.model)?.clone(),
                page: drawn.page,
                cluster: drawn.cluster,
                pick: Some(pick),
            })
        }))
    }

    fn explain(&mut self, half: usize, about: Question) -> Result<Option<Explanation>, MeasureError> {
        use vgeo_measure::Subject::{Cluster, Objects, Pixel};
        let Some(view) = self.views.get(half) else { return Ok(None) };
        let subject: Option<vgeo_measure::Subject> = match about {
            Question::At(at) => pixel_at(view.options.size, at).map(Pixel),
            Question::Objects(keys) => Some(Objects(keys.iter().filter_map(|&key| self.mirror.id(key)).collect())),
            Question::Cluster(cluster) => Some(Cluster(cluster)),
        };
        subject.map(|subject| explain(&mut self.renderer, &self.mirror.world, view, &subject)).transpose()
    }

    /// Draws the request, and says when to draw it again if nothing else is asked.
    fn draw(&mut self) -> Result<Option<Duration>, MeasureError> {
        let request: &Request = &self.request;
        let mut warnings: Vec<String> = self.mirror.follow(&request.stage);
        let Some(first) = request.views.first() else { return Ok(None) };
        let reduction: u32 = if request.moving && request.adaptive { self.pace.reduction() } else { 1 };
        self.views.resize_with(request.views.len(), || View::new(first.clone()));
        for (view, options) in self.views.iter_mut().zip(&request.views) {
            view.options = options.clone();
            view.options.size = options.size.map(|side| side.div_ceil(reduction));
            // An outline would cover what a comparison is there to show.
            let outlined = request.selection.iter().filter(|_| request.side_b.is_none());
            view.options.outlined = outlined.filter_map(|&key| self.mirror.id(key)).collect();
        }
        self.renderer.freeze_streaming(request.frozen_streaming);

        let began: Instant = Instant::now();
        if let Some(side_b) = &request.side_b {
            let rival: &mut Rival = match &mut self.rival {
                Some(rival) => rival,
                none => none.insert(Rival::new(&self.gpu, first)?),
            };
            warnings.extend(rival.follow(side_b, &self.views[0].options, request.frozen_streaming));
            rival.draw_both((&mut self.renderer, &mut self.mirror.world, &mut self.views[0]))?;
        } else {
            self.rival = None;
            let mut views: Vec<&mut View> = self.views.iter_mut().collect();
            self.renderer.render(&mut self.mirror.world, &mut views)?;
            self.renderer.finish(&mut views)?;
        }
        let ms: f32 = began.elapsed().as_secs_f32() * 1e3;
        self.pace.record(reduction, ms);

        if !request.moving {
            let traced = self.tracer.trace(&request.lines, &mut self.renderer, &self.mirror.world, &self.views[0])?;
            self.figures = Arc::new(traced);
        }
        let pictures = self.views.iter().map(|view| read(&mut self.renderer, view));
        let mut pictures: Vec<Picture> = pictures.collect::<Result<_, _>>()?;
        let slots: Vec<_> = self.renderer.slots().collect();
        let ageing: bool =
            first.mode == Mode::PageAge && slots.iter().flatten().any(|page| page.age_seconds < AGEING_SECONDS);
        warnings.extend(self.renderer.messages());
        let mut compared: Option<Compared> = None;
        if let Some((rival, side_b)) = self.rival.as_mut().zip(request.side_b.as_ref()) {
            pictures.truncate(1);
            pictures.push(read(&mut rival.renderer, &rival.view)?);
            warnings.extend(rival.renderer.messages().into_iter().map(|message| format!("side b: {message}")));
            let mapped: bool = !request.moving || side_b.maps_while_moving;
            compared = Some(rival.compare((&mut self.renderer, &self.views[0]), &pictures, mapped)?);
        }
        let settled: bool = pictures.iter().all(|picture| picture.report.settled);
        let is_timing: bool = !request.moving && compared.as_ref().is_some_and(|compared| !compared.is_timed());
        for complaint in self.gpu.validation_messages().iter().skip(self.complaints) {
            warnings.push(format!("validation: {complaint}"));
            self.complaints += 1;
        }
        warnings.into_iter().take(20).for_each(|warning| (self.tell)(Event::Warning(warning)));
        let (bounds, has_motion) = (self.mirror.bounds, self.mirror.world.is_moving());
        (self.tell)(Event::Frame(Box::new(Frame {
            request: request.clone(),
            pictures,
            compared,
            reduction,
            ms,
            slots,
            figures: self.figures.clone(),
            bounds,
            has_motion,
            terrains: self
                .mirror
                .world
                .terrain_reports()
                .map(|(id, report)| (self.mirror.key(id), report.clone()))
                .collect(),
        })));
        if !settled {
            self.renderer.wait_for_pages(STREAMING_PAUSE * 2);
        }
        Ok(if settled && !is_timing { ageing.then_some(Duration::from_millis(400)) } else { Some(STREAMING_PAUSE) })
    }
}

fn read(renderer: &mut Renderer, view: &View) -> Result<Picture, RenderError> {
    let image =
        ColorImage::from_rgba_premultiplied(view.options.size.map(|side| side as usize), &renderer.read_picture(view)?);
    let depth: Vec<f32> = renderer.read_depth(view)?;
    Ok(Picture { options: view.options.clone(), image: Arc::new(image), depth, report: view.report().clone() })
}
