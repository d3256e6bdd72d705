//! The editor's side of the render thread.

use std::time::{Duration, Instant};

use egui::{Context, TextureOptions};

use super::jobs::{Jobs, Message};
use crate::Launch;
use crate::command::{Command, Commands};
use crate::measuring::{Explained, Occasion};
use crate::panels::{Pane, Scratch};
use crate::render::{Ask, Event, Frame, RenderThread, Request};
use crate::state::{Sample, Severity, State};
use crate::view::navigate;

/// Frames that the plots show.
const MOST_SAMPLES: usize = 240;
/// The wheel counts as turning for this long after each notch.
const WHEEL_PAUSE: Duration = Duration::from_millis(200);

pub struct Drawing {
    renderer: RenderThread,
    context: Context,
    zoomed_at: Option<Instant>,
}

impl Drawing {
    pub fn start(launch: &Launch, context: &Context, jobs: &Jobs) -> Self {
        let post = jobs.post();
        let renderer = RenderThread::start(launch.gpu.clone(), move |event| post.send(Message::Renderer(event)));
        launch.shaders.clone().into_iter().for_each(|folder| renderer.ask(Ask::ReloadShaders(folder)));
        Self { renderer, context: context.clone(), zoomed_at: None }
    }

    pub fn restart(&mut self, state: &mut State, launch: &Launch, jobs: &mut Jobs) {
        (state.stopped, state.banner) = (None, None);
        let new = Self::start(launch, &self.context, jobs);
        let old = std::mem::replace(self, new);
        jobs.spawn(move || {
            drop(old);
            None
        });
    }

    pub fn ask(&self, ask: Ask) {
        self.renderer.ask(ask);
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
            let length: f64 = document.paths.get(head.path).map_or(0.0, |path| path.seconds);
            head.seconds = (head.seconds + elapsed).min(length);
            head.playing = head.seconds < length;
            navigate::on_path(&document, *head).into_iter().for_each(|camera| viewing.look_through(camera));
            self.context.request_repaint();
        }
    }

    pub fn request_frame(&mut self, state: &mut State, scratch: &mut Scratch) {
        let dragging: bool =
            self.context.input(|input| input.pointer.any_down() && input.pointer.is_decidedly_dragging());
        self.zoomed_at = std::mem::take(&mut scratch.view.zoomed).then(Instant::now).or(self.zoomed_at);
        self.zoomed_at.take_if(|at| at.elapsed() >= WHEEL_PAUSE);
        self.zoomed_at.inspect(|_| self.context.request_repaint_after(WHEEL_PAUSE));
        let (viewing, document) = (&state.viewing, state.document().clone());
        let playing: bool = viewing.playhead.is_some_and(|head| head.playing)
            || viewing.walk.is_some()
            || viewing.animating && state.frame.as_ref().is_some_and(|frame| frame.has_motion);
        let views = state.sizes.iter().enumerate().map(|(half, &size)| viewing.options(half, size, document.settings));
        self.renderer.draw(Request {
            views: views.collect(),
            stage: state.stage(),
            side_b: viewing.comparing.then(|| state.plan.side_b(state.stage())),
            selection: viewing.selection.clone(),
            lines: viewing.lines.clone(),
            frozen_streaming: viewing.frozen_streaming,
            adaptive: viewing.adaptive,
            moving: dragging || playing || self.zoomed_at.is_some(),
        });
        let can_draw: bool = !state.sizes.is_empty() && state.stopped.is_none() && state.undrawn.is_none();
        let drawing: bool = can_draw && !state.frame.as_ref().is_some_and(|frame| self.renderer.is_answered_by(frame));
        if std::mem::replace(&mut state.drawing, drawing) != drawing {
            self.context.request_repaint();
        }
    }

    pub fn hear(&mut self, state: &mut State, event: Event, out: &mut Commands) {
        match event {
            Event::Started(device) => state.device = device,
            Event::Frame(frame) => self.take_frame(state, *frame),
            Event::Picked { subject, extend } => {
                let key = subject.as_ref().map(|subject| subject.key);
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

    fn take_frame(&self, state: &mut State, frame: Frame) {
        if let Some(picture) = frame.pictures.get(state.viewing.active).filter(|_| frame.bounds.is_some()) {
            let number: u64 = state.samples.back().map_or(0, |last| last.number + 1);
            state.samples.push_back(Sample { number, frame_ms: frame.ms, report: picture.report.clone() });
        }
        state.samples.drain(..state.samples.len().saturating_sub(MOST_SAMPLES));
        (state.frame, state.undrawn) = (Some(frame), None);
        self.upload_pictures(state);
    }

    /// Gives egui the last frame's pictures, as a window that has just been made needs too.
    pub fn upload_pictures(&self, state: &mut State) {
        for (half, image) in state.frame.iter().flat_map(Frame::images).enumerate() {
            match state.textures.get_mut(half) {
                Some(texture) => texture.set(image, TextureOptions::LINEAR),
                None => state.textures.push(self.context.load_texture("view", image, TextureOptions::LINEAR)),
            }
        }
    }
}
