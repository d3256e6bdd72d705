//! The window, and the loop that paints it only when something has changed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use egui::epaint::ImageDelta;
use egui::{Context, FullOutput, TextureId, TextureOptions, ViewportId};
use vgeo_gpu::{GpuError, GpuOptions, Screen};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalPosition};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowAttributes, WindowId};

use crate::app::Editor;
use crate::files::WindowPlace;
use crate::{EditorError, Launch};

const USUAL_SIZE: [u16; 2] = [1600, 900];
const LEAST_SIZE: [u16; 2] = [640, 400];
/// Every Vulkan 1.3 device has images this large.
const TEXTURE_SIDE: usize = 4096;

struct Shown {
    screen: Option<Screen>,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    /// The screen is new, and holds no textures yet.
    bare: bool,
}

struct Host {
    editor: Editor,
    context: Context,
    gpu: GpuOptions,
    shown: Option<Shown>,
    paint_at: Option<Instant>,
    outcome: Result<(), EditorError>,
}

pub fn run(launch: Launch) -> Result<(), EditorError> {
    let mut builder = EventLoop::<Instant>::with_user_event();
    #[cfg(target_os = "linux")]
    winit::platform::x11::EventLoopBuilderExtX11::with_any_thread(&mut builder, true);
    let events: EventLoop<Instant> = builder.build().map_err(no_display)?;
    let (context, proxy) = (Context::default(), events.create_proxy());
    context.set_request_repaint_callback(move |asked| {
        _ = Instant::now().checked_add(asked.delay).map(|at| proxy.send_event(at))
    });
    let gpu: GpuOptions = launch.gpu.clone();
    let mut host =
        Host { editor: Editor::new(&context, launch), context, gpu, shown: None, paint_at: None, outcome: Ok(()) };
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
        Ok(Shown {
            screen: Some(Screen::new(&self.gpu, window.clone())?),
            input,
            window,
            title: String::new(),
            bare: true,
        })
    }

    fn paint(&mut self) -> Result<(), GpuError> {
        let Some(Shown { screen: Some(screen), input, window, title, bare }) = &mut self.shown else { return Ok(()) };
        let size: [u32; 2] = window.inner_size().into();
        if size.contains(&0) {
            self.editor.read_letters();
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
        // The painter's partial update lets a driver discard the rest of the image, so the glyphs always go whole.
        if *bare || textures_delta.set.contains_key(&TextureId::default()) {
            let glyphs = ImageDelta::full(self.context.fonts(|fonts| fonts.image()), TextureOptions::LINEAR);
            textures_delta.push(TextureId::default(), glyphs);
        }
        let primitives = self.context.tessellate(shapes, pixels_per_point);
        let painted: Result<bool, GpuError> = screen.paint(size, pixels_per_point, &primitives, &textures_delta);
        textures_delta.clear();
        if !painted? {
            window.request_redraw();
        }
        *bare = false;
        Ok(())
    }

    /// Opens the window's device again. One that fails before it has painted anything is given up.
    fn revive(&mut self, error: &GpuError) -> bool {
        let Some(shown) = self.shown.as_mut().filter(|shown| !shown.bare) else { return false };
        shown.screen = None;
        (shown.screen, shown.bare) = (Screen::new(&self.gpu, shown.window.clone()).ok(), true);
        if shown.screen.is_some() {
            self.editor.upload_pictures();
            self.editor.rescue(error.to_string());
            shown.window.request_redraw();
        }
        shown.screen.is_some()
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
                self.paint_at = None;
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
        if self.editor.closed || self.outcome.is_err() {
            return events.exit();
        }
        if self.paint_at.take_if(|at| *at <= Instant::now()).is_some() {
            self.shown.iter().for_each(|shown| shown.window.request_redraw());
        }
        events.set_control_flow(self.paint_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface and the clipboard must go while the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}
