//! The window, and the loop that paints it only when something has changed.

mod painter;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::epaint::ImageDelta;
use egui::{Context, FullOutput, TextureId, TextureOptions, ViewportId};
use vgeo_gpu::{GpuError, GpuOptions};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowAttributes, WindowId};

use crate::app::Editor;
use crate::files::WindowPlace;
use crate::{EditorError, Launch};
use painter::{Painter, Painting};

const USUAL_SIZE: [u16; 2] = [1600, 900];
const LEAST_SIZE: [u16; 2] = [640, 400];
/// Every Vulkan 1.3 device has images this large.
const TEXTURE_SIDE: usize = 4096;
/// A window that is not asked to paint within this, though it wants to, is taken to be hidden.
const HIDDEN_AFTER: Duration = Duration::from_millis(250);

struct Shown {
    painter: Option<Painter>,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    /// The painter is new, and holds no textures yet.
    bare: bool,
}

struct Host {
    editor: Editor,
    context: Context,
    gpu: GpuOptions,
    shown: Option<Shown>,
    paint_at: Option<Instant>,
    /// When the editor goes on without a frame, if the one that it has asked for has not come.
    hidden_at: Option<Instant>,
    outcome: Result<(), EditorError>,
}

pub fn run(launch: Launch) -> Result<(), EditorError> {
    let mut builder = EventLoop::<Instant>::with_user_event();
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    // The system's own menu would take Cmd+Q, and end the program with no question.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let events: EventLoop<Instant> = builder.build().map_err(no_display)?;
    let (context, proxy) = (Context::default(), events.create_proxy());
    context.set_request_repaint_callback(move |asked| {
        _ = Instant::now().checked_add(asked.delay).map(|at| proxy.send_event(at))
    });
    let gpu: GpuOptions = launch.gpu.clone();
    let mut host = Host {
        editor: Editor::new(&context, launch),
        context,
        gpu,
        shown: None,
        paint_at: None,
        hidden_at: None,
        outcome: Ok(()),
    };
    let why: String = match catch_unwind(AssertUnwindSafe(|| events.run_app(&mut host))) {
        Ok(Ok(())) if host.editor.closed || host.outcome.is_err() => return host.outcome,
        Ok(Ok(())) => "the window was destroyed".to_owned(),
        Ok(Err(error)) => format!("the display was lost ({error})"),
        Err(_) => "the editor met a bug".to_owned(),
    };
    Err(EditorError::Stopped(host.editor.rescue_and_wait(&why)))
}

/// winit's sentence starts with a place in its own source, which tells a user nothing.
fn no_display(error: impl ToString) -> EditorError {
    EditorError::NoDisplay(error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').to_owned())
}

impl Host {
    fn show(&mut self, events: &ActiveEventLoop) -> Result<Shown, EditorError> {
        let monitors: Vec<_> = events.available_monitors().collect();
        let place = self.editor.window.unwrap_or(WindowPlace { size: USUAL_SIZE, position: None, maximised: false });
        let rooms = monitors.iter().map(|monitor| monitor.size().to_logical::<u16>(monitor.scale_factor()));
        let room: [u16; 2] =
            rooms.max_by_key(|size| size.width).filter(|size| size.width > 0).map_or(USUAL_SIZE, Into::into);
        let size: [u16; 2] = [0, 1].map(|axis| place.size[axis].min(room[axis]).max(LEAST_SIZE[axis]));
        let mut attributes: WindowAttributes = Window::default_attributes()
            .with_title("vgeo")
            .with_inner_size(LogicalSize::<u16>::from(size))
            .with_min_inner_size(LogicalSize::<u16>::from(LEAST_SIZE))
            .with_maximized(place.maximised);
        let is_on_a_monitor = |&[x, y]: &[i32; 2]| {
            monitors.iter().map(|monitor| (monitor.position(), monitor.size())).any(|(corner, size)| {
                (corner.x..corner.x + size.width as i32).contains(&x)
                    && (corner.y..corner.y + size.height as i32).contains(&y)
            })
        };
        attributes.position = place.position.filter(is_on_a_monitor).map(|at| PhysicalPosition::<i32>::from(at).into());
        let window: Arc<Window> = Arc::new(events.create_window(attributes).map_err(no_display)?);
        let scale: Option<f32> = Some(window.scale_factor() as f32);
        let input =
            egui_winit::State::new(self.context.clone(), ViewportId::ROOT, &*window, scale, None, Some(TEXTURE_SIDE));
        let painter = Painter::new(&self.gpu, window.clone())?;
        self.editor.use_window(painter.shareable_gpu());
        Ok(Shown { painter: Some(painter), input, window, title: String::new(), bare: true })
    }

    fn paint(&mut self) -> Result<(), GpuError> {
        let Some(Shown { painter: Some(painter), input, window, title, bare }) = &mut self.shown else { return Ok(()) };
        if <[u32; 2]>::from(window.inner_size()).contains(&0) {
            self.work_unseen();
            return Ok(());
        }
        let maximised: bool = window.is_maximized();
        self.editor.window = Some(match self.editor.window {
            Some(place) if maximised => WindowPlace { maximised, ..place },
            _ => WindowPlace {
                size: window.inner_size().to_logical::<u16>(window.scale_factor()).into(),
                position: window.outer_position().ok().map(Into::into),
                maximised,
            },
        });
        let FullOutput { platform_output, mut textures_delta, shapes, pixels_per_point, .. } =
            self.context.run_ui(input.take_egui_input(window), |ui| self.editor.frame(ui));
        input.handle_platform_output(window, platform_output);
        if *title != self.editor.state.title() {
            *title = self.editor.state.title();
            window.set_title(title);
        }
        if *bare {
            let glyphs = ImageDelta::full(self.context.fonts(|fonts| fonts.image()), TextureOptions::LINEAR);
            textures_delta.push(TextureId::default(), glyphs);
        }
        let primitives = self.context.tessellate(shapes, pixels_per_point);
        let pictures = self.editor.state.frame.as_ref().map_or(&[][..], |frame| &frame.pictures);
        let painted = painter.paint(Painting { pixels_per_point, primitives, textures: &textures_delta, pictures });
        textures_delta.clear();
        if !painted? {
            window.request_redraw();
        }
        *bare = false;
        Ok(())
    }

    /// egui passes on no further request to paint until it has had a frame, so this repeats by the clock.
    fn work_unseen(&mut self) {
        self.editor.work_unseen();
        self.hidden_at = Some(Instant::now() + HIDDEN_AFTER);
    }

    /// Opens the window's device again. One that fails before it has painted anything is given up.
    fn revive(&mut self, error: &GpuError) -> bool {
        let Some(shown) = self.shown.as_mut().filter(|shown| !shown.bare) else { return false };
        // A window can have only one swapchain.
        shown.painter = None;
        (shown.painter, shown.bare) = (Painter::new(&self.gpu, shown.window.clone()).ok(), true);
        let Some(painter) = &shown.painter else { return false };
        self.editor.use_window(painter.shareable_gpu());
        self.editor.rescue(error.to_string());
        shown.window.request_redraw();
        true
    }
}

impl ApplicationHandler<Instant> for Host {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.shown.is_none() {
            self.outcome = self.show(events).map(|shown| self.shown = Some(shown));
            self.paint_at = Some(Instant::now());
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, at: Instant) {
        self.paint_at = Some(self.paint_at.map_or(at, |sooner| sooner.min(at)));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(shown) = self.shown.as_mut().filter(|_| !events.exiting()) else { return };
        match event {
            WindowEvent::CloseRequested => {
                self.editor.close();
                // The question about unsaved work must be seen.
                if !self.editor.closed {
                    shown.window.set_minimized(false);
                }
            }
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                (self.paint_at, self.hidden_at) = (None, None);
                if let Err(error) = self.paint()
                    && !self.revive(&error)
                {
                    self.outcome = Err(EditorError::Stopped(self.editor.rescue_and_wait(&error.to_string())));
                }
            }
            _ if shown.input.on_window_event(&shown.window, &event).repaint => shown.window.request_redraw(),
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        // Wayland asks a hidden window for no frames, and saves and the recovery file must not wait for one.
        if self.hidden_at.is_some_and(|at| at <= Instant::now()) {
            self.work_unseen();
        }
        if self.editor.closed || self.outcome.is_err() {
            return events.exit();
        }
        if self.paint_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.shown.iter().for_each(|shown| shown.window.request_redraw());
            self.hidden_at.get_or_insert_with(|| Instant::now() + HIDDEN_AFTER);
        }
        let wake_at = self.paint_at.into_iter().chain(self.hidden_at).min();
        events.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface and the clipboard must go while the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Quitting from the Dock cannot be refused, and does not return from the loop.
        if cfg!(target_os = "macos") && !self.editor.closed && self.outcome.is_ok() {
            eprintln!("{}", self.editor.rescue_and_wait("the system ended the editor"));
        }
        self.shown = None;
    }
}
