//! The editor's side of the render thread.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Context, TextureHandle, TextureId, TextureOptions};
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_scene::DeviceTuning;

use super::jobs::{Jobs, Message};
use super::pinning;
use crate::Launch;
use crate::command::{Command, Commands};
use crate::measuring::{Explained, Occasion};
use crate::panels::{Pane, Scratch};
use crate::render::{Aim, Ask, Device, Event, Frame, RenderThread, Request};
use crate::state::{Sample, Severity, State};
use crate::view::navigate;

/// Frames that the plots show.
const MOST_SAMPLES: usize = 240;
/// The wheel counts as turning for this long after each notch.
const WHEEL_PAUSE: Duration = Duration::from_millis(200);

pub struct Drawing {
    context: Context,
    options: GpuOptions,
    shaders: Option<PathBuf>,
    /// The window's device, if that is the best.
    window_gpu: Option<Gpu>,
    /// The thread, which starts with the first request, and whether it is on the window's device.
    running: Option<(RenderThread, bool)>,
    /// Counts the threads, so that one that has been replaced is not heard.
    generation: u32,
    /// Of the pictures that were read back.
    textures: Vec<TextureHandle>,
    zoomed_at: Option<Instant>,
}

impl Drawing {
    pub fn new(launch: &Launch, context: &Context) -> Self {
        Self {
            context: context.clone(),
            options: launch.gpu.clone(),
            shaders: launch.shaders.clone(),
            window_gpu: None,
            running: None,
            generation: 0,
            textures: Vec::new(),
            zoomed_at: None,
        }
    }

    /// What the view and the measuring jobs draw with. A software driver gets a device apart from the window's.
    pub fn device(&self, state: &State) -> Device {
        let is_shared = |gpu: &Gpu| match state.document().settings.device_tuning {
            DeviceTuning::Gpu => true,
            DeviceTuning::Software => false,
            _ => !gpu.info().is_software(),
        };
        self.window_gpu.clone().filter(is_shared).map_or_else(|| Device::Own(self.options.clone()), Device::Shared)
    }

    /// Takes the device of a window that has just been made, or made again after its last device was lost.
    pub fn use_window(&mut self, gpu: Option<Gpu>, state: &mut State, jobs: &mut Jobs) {
        self.window_gpu = gpu;
        if self.running.as_ref().is_some_and(|(_, is_shared)| *is_shared) {
            self.restart(state, jobs);
            state.frame = None;
        }
        self.show_pictures(state);
    }

    /// Ends the thread. The next request starts another.
    pub fn restart(&mut self, state: &mut State, jobs: &mut Jobs) {
        (state.stopped, state.probed) = (None, None);
        self.generation += 1;
        if let Some(old) = self.running.take() {
            jobs.spawn(move || {
                drop(old);
                None
            });
        }
    }

    pub fn ask(&self, ask: Ask) {
        if let Some((thread, _)) = &self.running {
            thread.ask(ask);
        }
    }

    /// The thread, on the device that the settings now call for.
    fn thread(&mut self, state: &mut State, jobs: &mut Jobs) -> &mut RenderThread {
        let device = self.device(state);
        if self.running.as_ref().is_some_and(|(_, is_shared)| *is_shared != device.is_shared()) {
            self.restart(state, jobs);
        }
        let start = || {
            let (post, generation, is_shared) = (jobs.post(), self.generation, device.is_shared());
            let thread = RenderThread::start(device, move |event| post.send(Message::Renderer { generation, event }));
            self.shaders.clone().into_iter().for_each(|folder| thread.ask(Ask::ReloadShaders(folder)));
            (thread, is_shared)
        };
        &mut self.running.get_or_insert_with(start).0
    }

    pub fn let_time_pass(&self, state: &mut State) {
        let elapsed: f64 = self.context.input(|input| input.stable_dt).min(0.5).into();
        let document = state.document().clone();
        let viewing = &mut state.viewing;
        let animates: bool = viewing.animating && state.frame.as_ref().is_some_and(|frame| frame.has_motion);
        if animates {
            viewing.seconds += elapsed;
            self.context.request_repaint();
        }
        if let Some(mut walk) = viewing.walk.take() {
            walk.done += elapsed / walk.seconds;
            let along: f64 = walk.done * walk.stops.len().saturating_sub(1) as f64;
            vgeo_scene::fly(&walk.stops, along).into_iter().for_each(|camera| viewing.look_through(camera));
            viewing.walk = Some(walk).filter(|walk| walk.done < 1.0);
            self.context.request_repaint();
        }
        if let Some(head) = viewing.playhead.as_mut().filter(|head| head.playing) {
            let (length, is_loop) = document.paths.get(head.path).map_or((0.0, false), |it| (it.seconds(), it.is_loop));
            head.seconds =
                if is_loop { (head.seconds + elapsed) % length } else { (head.seconds + elapsed).min(length) };
            head.playing = head.seconds < length;
            navigate::on_path(&document, *head).into_iter().for_each(|camera| viewing.look_through(camera));
            self.context.request_repaint();
        }
    }

    pub fn request_frame(&mut self, state: &mut State, scratch: &mut Scratch, jobs: &mut Jobs) {
        let dragging: bool =
            self.context.input(|input| input.pointer.any_down() && input.pointer.is_decidedly_dragging());
        self.zoomed_at = std::mem::take(&mut scratch.view.zoomed).then(Instant::now).or(self.zoomed_at);
        self.zoomed_at.take_if(|at| at.elapsed() >= WHEEL_PAUSE);
        self.zoomed_at.inspect(|_| self.context.request_repaint_after(WHEEL_PAUSE));
        let (viewing, document) = (&state.viewing, state.document().clone());
        let playing: bool = viewing.playhead.is_some_and(|head| head.playing)
            || viewing.walk.is_some()
            || viewing.animating && state.frame.as_ref().is_some_and(|frame| frame.has_motion);
        let views = state.sizes.iter().enumerate().map(|(half, &size)| viewing.options(half, size, &document));
        let request = Request {
            views: views.collect(),
            stage: state.stage(),
            side_b: viewing.comparing.then(|| state.plan.side_b(state.stage())),
            // An outline would go round the whole of an instance's object.
            selection: if viewing.member.is_some() { Default::default() } else { viewing.selection.clone() },
            lines: viewing.lines.clone(),
            priced_half: (state.plan.costs.is_wanted() && !viewing.comparing).then_some(viewing.active),
            frozen_streaming: viewing.frozen_streaming,
            adaptive: viewing.adaptive,
            moving: dragging || playing || self.zoomed_at.is_some(),
        };
        let thread = self.thread(state, jobs);
        thread.draw(request);
        let can_draw: bool = !state.sizes.is_empty() && state.stopped.is_none() && state.undrawn.is_none();
        let drawing: bool = can_draw && !state.frame.as_ref().is_some_and(|frame| thread.is_answered_by(frame));
        if std::mem::replace(&mut state.drawing, drawing) != drawing {
            self.context.request_repaint();
        }
    }

    pub fn hear(&mut self, state: &mut State, jobs: &mut Jobs, generation: u32, event: Event, out: &mut Commands) {
        if generation != self.generation {
            return;
        }
        match event {
            Event::Started(device) => state.device = device,
            Event::Frame(frame) => {
                (state.frame, state.undrawn) = (Some(*frame), None);
                take_sample(state);
                self.show_pictures(state);
            }
            Event::Reported(reports) => {
                if let Some(frame) = state.frame.as_mut().filter(|frame| frame.pictures[0].depth.is_empty()) {
                    frame.pictures.iter_mut().zip(reports).for_each(|(picture, report)| picture.report = report);
                    frame.is_reported = true;
                    take_sample(state);
                }
            }
            Event::Probed(probed) => state.probed = Some(probed),
            Event::Picked { subject, aim: Aim::Pin, seconds } => {
                subject.into_iter().for_each(|subject| pinning::clicked(state, jobs, subject, seconds, out))
            }
            Event::Picked { subject, aim: Aim::Cut, .. } => subject.iter().for_each(|it| pinning::cut(state, it)),
            Event::Placed(_) | Event::Touched(..) => unreachable!("the placer hears of these"),
            Event::Picked { subject, aim, .. } => {
                let (key, extend) = (subject.as_ref().map(|subject| subject.key), aim == Aim::Extend);
                match key {
                    Some(key) if extend => state.viewing.toggle_selected(key),
                    None if extend => return,
                    _ => state.viewing.select(key),
                }
                out.push(Command::Inspect(subject));
            }
            Event::Explained(explanation) => {
                state.findings.explained = Some(Explained { explanation, of: Occasion::now(state) });
                out.push(Command::Reveal(Pane::Explain));
            }
            Event::Shaders(error) => {
                match &error {
                    Some(error) => state.say(Severity::Warning, error),
                    None => state.say(Severity::Note, "Compiled the shaders."),
                }
                state.shader_error = error;
            }
            Event::Warning(text) => state.say(Severity::Warning, text),
            Event::Refused(why) => state.undrawn = Some(why),
            Event::Stopped(why) => {
                state.stopped = Some(why.clone());
                out.push(Command::Rescue(why));
            }
        }
    }

    /// Gives the view its textures: the last frame's pictures on the device, or else copies of those that were read back.
    fn show_pictures(&mut self, state: &mut State) {
        let images: Vec<_> = state.frame.iter().flat_map(Frame::images).collect();
        self.textures.truncate(images.len());
        for (nth, image) in images.into_iter().enumerate() {
            match self.textures.get_mut(nth) {
                Some(texture) => texture.set(image, TextureOptions::LINEAR),
                None => self.textures.push(self.context.load_texture("view", image, TextureOptions::LINEAR)),
            }
        }
        let pictures = (0..).zip(state.frame.iter().flat_map(|frame| &frame.pictures));
        let on_device = pictures.filter(|(_, picture)| picture.image().is_none()).map(|(nth, _)| TextureId::User(nth));
        state.textures = on_device.chain(self.textures.iter().map(TextureHandle::id)).collect();
    }
}

/// Adds the frame's figures to the plots, once it has any.
fn take_sample(state: &mut State) {
    let Some(frame) = state.frame.as_ref().filter(|frame| frame.is_reported && frame.bounds.is_some()) else { return };
    if let Some(picture) = frame.pictures.get(state.viewing.active) {
        let number = state.samples.back().map_or(0, |last| last.number + 1);
        state.samples.push_back(Sample { number, frame_ms: frame.ms(), report: picture.report.clone() });
    }
    state.samples.drain(..state.samples.len().saturating_sub(MOST_SAMPLES));
}
