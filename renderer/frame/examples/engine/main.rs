//! An ash program with its own device, window and geometry, which has vgeo draw a container into its own frames.
//! `engine.rs` is the frame; `device.rs`, `attachment.rs` and `frames.rs` each lend or tell vgeo one thing.
//!
//! `cargo run --release -p vgeo-frame --example engine -- MODEL.vgeo [FRAMES]`
//!
//! It ends after so many frames, or when its window is closed. `VGEO_VALIDATE=1` runs the validation layer.

#![allow(unsafe_code)]

mod attachment;
mod device;
mod engine;
mod frames;
mod instance;
mod ring;
mod swapchain;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use vgeo_container::Container;
use vgeo_scene::{Object, World};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use engine::Engine;
use instance::Result;
use swapchain::Surface;

struct App {
    /// Until there is a window to draw it in.
    world: Option<World>,
    engine: Option<Engine>,
    frames_left: u64,
    started: Instant,
    outcome: Result<()>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let Some(world) = self.world.take() else { return Ok(()) };
        let window = events.create_window(Window::default_attributes().with_title("vgeo in an engine"))?;
        let surface = Surface::new(window, std::env::var_os("VGEO_VALIDATE").is_some_and(|value| value == "1"))?;
        self.engine.insert(Engine::new(surface, world)?).surface.window.request_redraw();
        Ok(())
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        let Some(engine) = self.engine.as_mut().filter(|_| self.frames_left > 0) else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => self.frames_left = 0,
            WindowEvent::Resized(_) => engine.fit_window()?,
            WindowEvent::RedrawRequested => {
                engine.draw(self.started.elapsed().as_secs_f64())?;
                engine.surface.window.request_redraw();
                self.frames_left -= 1;
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops the engine while the event loop still has its connection to the display.
    fn close(&mut self) -> Result<()> {
        let Some(engine) = self.engine.take() else { return Ok(()) };
        println!("{} triangles in the last finished frame", engine.view.report().counters.triangles_drawn);
        let complaints = engine.surface.instance.complaints.clone();
        drop(engine);
        match complaints.load(Ordering::Relaxed) {
            0 => Ok(()),
            count => Err(format!("the validation layer gave {count} messages").into()),
        }
    }

    fn go_on(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if (outcome.is_err() || self.frames_left == 0) && !events.exiting() {
            self.outcome = outcome.and(self.close());
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.go_on(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.handle(event);
        self.go_on(events, outcome);
    }
}

fn run() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let input = arguments.next().ok_or("give a container, and if you like a number of frames")?;
    let frames_left = arguments.next().map_or(Ok(u64::MAX), |count| count.parse());
    let frames_left = frames_left.map_err(|_| "the number of frames must be a whole number")?;

    let mut world = World::new();
    let model = world.add_model(Arc::new(Container::open(&input)?));
    world.add(Object::new(model))?;

    let mut app = App { world: Some(world), engine: None, frames_left, started: Instant::now(), outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
