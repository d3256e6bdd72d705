//! The thread that draws. It is told the latest state of things, and sends pictures back when it has them.

mod canvas;
mod frame;
mod lines;
mod mirror;
mod pace;
mod rival;
mod stage;
mod worker;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use glam::DVec3;
use vgeo_frame::{Report, ViewOptions};
use vgeo_gpu::{Gpu, GpuError, GpuOptions};
use vgeo_measure::{ClusterOfInstance, Explanation};

use crate::document::{Brush, Key, Placed, Placing, Touch};
use crate::files::yield_to_panels;
use crate::inspect::Subject;
pub use frame::{Frame, Picture, Pixels, Priced, pixel_at};
pub use lines::{Figure, Figures, Lines};
pub use rival::{Compared, SideB};
pub use stage::Stage;

/// A software device shares the cores with the panels. Any more, and a drag would starve the picture that it moves.
const NICENESS: i32 = 2;

/// What a thread draws with.
#[derive(Clone)]
pub enum Device {
    /// The window's. Pictures stay on it.
    Shared(Gpu),
    /// One that the thread opens. Pictures reach the window through the host's memory, and the panels never queue behind
    /// a slow frame.
    Own(GpuOptions),
}

impl Device {
    pub fn open(&self) -> Result<Gpu, GpuError> {
        match self {
            Self::Shared(gpu) => Ok(gpu.clone()),
            Self::Own(options) => Gpu::new(options),
        }
    }

    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Shared(_))
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Request {
    pub stage: Stage,
    pub views: Vec<ViewOptions>,
    /// What the first view is compared with.
    pub side_b: Option<SideB>,
    pub selection: Arc<BTreeSet<Key>>,
    pub lines: BTreeSet<Lines>,
    /// The half whose costs are counted once it rests.
    pub priced_half: Option<usize>,
    pub frozen_streaming: bool,
    pub adaptive: bool,
    /// A drag or a flight is under way, so more changes are coming.
    pub moving: bool,
}

impl Request {
    /// Whether a frame that rests is read back for more than its picture.
    fn reads_the_cut(&self) -> bool {
        self.priced_half.is_some() || self.lines.iter().any(|lines| lines.is_traced())
    }
}

/// The surface at a fraction of the width and height of a half of the view, a frame or two ago.
#[derive(Clone, Copy, PartialEq)]
pub struct Probed {
    pub half: usize,
    pub at: [f32; 2],
    pub point: Option<DVec3>,
}

/// What to explain, of the last frame.
pub enum Question {
    /// A fraction of the width and height.
    At([f32; 2]),
    Objects(Arc<BTreeSet<Key>>),
    Cluster(ClusterOfInstance),
}

/// What a click in the view is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    Select,
    /// Adds to the selection, or takes from it.
    Extend,
    /// Pins a point of a ruler, or a note.
    Pin,
    /// Puts a section plane there.
    Cut,
}

pub enum Ask {
    Draw(Box<Request>),
    Pick {
        half: usize,
        at: [f32; 2],
        aim: Aim,
    },
    /// Asks for the surface at a place, in the last frame and in each after it.
    Probe {
        half: usize,
        at: [f32; 2],
    },
    Explain {
        half: usize,
        about: Question,
    },
    Place(Placing),
    /// Asks where a ray meets a terrain.
    Touch {
        origin: DVec3,
        direction: DVec3,
        brush: Brush,
    },
    ReloadShaders(PathBuf),
}

pub enum Event {
    /// The device is open, and has this name.
    Started(String),
    Frame(Box<Frame>),
    /// For each half, of a frame that was handed over before it had finished.
    Reported(Vec<Report>),
    Probed(Probed),
    Picked {
        subject: Option<Subject>,
        aim: Aim,
        /// The world's time in the frame that was clicked.
        seconds: f64,
    },
    Explained(Explanation),
    Placed(Result<Placed, String>),
    Touched(Brush, Option<(Key, Touch)>),
    /// The compiler's error, if there was one.
    Shaders(Option<String>),
    Warning(String),
    /// This request cannot be drawn; another may be.
    Refused(String),
    /// The thread has ended, for this reason.
    Stopped(String),
}

pub struct RenderThread {
    asks: Option<Sender<Ask>>,
    thread: Option<JoinHandle<()>>,
    last: Request,
}

impl RenderThread {
    pub fn start(device: Device, tell: impl Fn(Event) + Send + 'static) -> Self {
        let (asks, heard) = channel::<Ask>();
        let thread: JoinHandle<()> = std::thread::spawn(move || {
            yield_to_panels(NICENESS);
            match catch_unwind(AssertUnwindSafe(|| worker::run(device, &heard, &tell))) {
                Ok(Ok(())) => {}
                Ok(Err(error)) => tell(Event::Stopped(error.to_string())),
                Err(_) => tell(Event::Stopped("the renderer met a bug".to_owned())),
            }
        });
        Self { asks: Some(asks), thread: Some(thread), last: Request::default() }
    }

    /// Asks for a frame, unless nothing differs from the last request.
    pub fn draw(&mut self, request: Request) {
        if request != self.last {
            self.last = request.clone();
            self.ask(Ask::Draw(Box::new(request)));
        }
    }

    /// Whether a frame is the last that the latest request will bring.
    pub fn is_answered_by(&self, frame: &Frame) -> bool {
        let is_final: bool =
            frame.is_reported && frame.reduction == 1 && frame.pictures.iter().all(|picture| picture.report.settled);
        let is_timed: bool = frame.compared.as_ref().is_none_or(Compared::is_timed);
        is_final && is_timed && Request { moving: self.last.moving, ..frame.request.clone() } == self.last
    }

    pub fn ask(&self, ask: Ask) {
        // A thread that has stopped has already said why.
        _ = self.asks.as_ref().map(|asks| asks.send(ask));
    }
}

impl Drop for RenderThread {
    /// Waits for the frame in hand, as a driver may crash if the process ends under it.
    fn drop(&mut self) {
        self.asks = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}
