//! The thread that draws. It is told the latest state of things, and sends pictures back when it has them.

mod canvas;
mod lines;
mod mirror;
mod pace;
mod rival;
mod worker;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use egui::ColorImage;
use glam::DVec3;
use vgeo_frame::{Report, ResidentPage, ViewOptions};
use vgeo_gpu::{Gpu, GpuError, GpuOptions, Image};
use vgeo_measure::{ClusterOfInstance, Costs, Explanation, Loaded, MeasureError, Scene};
use vgeo_scene::{Object, SceneFile, TerrainReport};

use crate::document::{Brush, Document, Key, Member, Placed, Placing, Sources, Touch};
use crate::files::yield_to_panels;
use crate::inspect::Subject;
pub use lines::{Figure, Figures, Lines};
pub use rival::{Compared, SideB};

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

/// What there is to draw.
#[derive(Clone, Default)]
pub struct Stage {
    pub document: Arc<Document>,
    pub sources: Sources,
    pub isolated: Option<Arc<BTreeSet<Key>>>,
    pub isolated_member: Option<Member>,
    pub seconds: f64,
}

impl Stage {
    /// One of the document's objects, as isolation leaves it.
    pub fn shown(&self, key: Key, object: &Object) -> Object {
        let alone = self.isolated_member.filter(|only| only.key == key);
        alone.and_then(|only| only.alone(&self.document, &self.sources)).unwrap_or_else(|| Object {
            hidden: self.isolated.as_ref().map_or(object.hidden, |shown| !shown.contains(&key)),
            ..object.clone()
        })
    }

    /// The document, with whatever isolation leaves out hidden.
    pub fn to_file(&self) -> SceneFile {
        let mut file: SceneFile = self.document.to_file();
        if self.isolated.is_some() {
            file.objects = self.document.objects.iter().map(|(key, object)| self.shown(key, object)).collect();
        }
        file
    }

    /// The same as a scene of its own, for a job that draws beside the view.
    pub fn to_scene(&self) -> Result<Scene, MeasureError> {
        let missing = |source: &str| self.sources.why_missing(source).unwrap_or(source).to_owned();
        let mut loaded =
            Loaded::of(self.to_file(), |source| self.sources.get(source).cloned().ok_or_else(|| missing(source)));
        loaded.panorama.clone_from(&self.document.panorama);
        let mut scene = Scene::of(loaded)?;
        scene.world.set_time(self.seconds);
        Ok(scene)
    }
}

impl PartialEq for Stage {
    fn eq(&self, other: &Self) -> bool {
        self.document.objects.is_same(&other.document.objects)
            && self.document.has_same_world(&other.document)
            && self.document.panorama == other.document.panorama
            && self.isolated_member == other.isolated_member
            && (&self.sources, &self.isolated, self.seconds) == (&other.sources, &other.isolated, other.seconds)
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
        origin: glam::DVec3,
        direction: glam::DVec3,
        brush: Brush,
    },
    ReloadShaders(PathBuf),
}

pub enum Pixels {
    /// Its frame may still be running. Whatever is submitted later sees it whole.
    Device(Image),
    Host(Arc<ColorImage>),
}

pub struct Picture {
    /// What it was drawn with, at the size that it was drawn.
    pub options: ViewOptions,
    pub pixels: Pixels,
    /// Empty unless it was read back.
    pub depth: Vec<f32>,
    pub report: Report,
}

impl Picture {
    /// Its pixels, if they were read back.
    pub fn image(&self) -> Option<&Arc<ColorImage>> {
        if let Pixels::Host(image) = &self.pixels { Some(image) } else { None }
    }

    /// The depth at a fraction of the width and height, where something was drawn and the depth was read back.
    pub fn depth_at(&self, at: [f32; 2]) -> Option<f64> {
        let [x, y]: [u32; 2] = pixel_at(self.options.size, at)?;
        Some(f64::from(*self.depth.get(y as usize * self.options.size[0] as usize + x as usize)?))
            .filter(|&depth| depth > 0.0)
    }

    /// The point of the surface at a fraction of the width and height.
    pub fn point_at(&self, at: [f32; 2]) -> Option<DVec3> {
        let centre: [f64; 2] = pixel_at(self.options.size, at)?.map(|pixel| f64::from(pixel) + 0.5);
        let (origin, direction): (DVec3, DVec3) = self.options.camera.ray(self.options.size, centre);
        Some(origin + direction * self.depth_at(at)?)
    }
}

pub fn pixel_at(size: [u32; 2], at: [f32; 2]) -> Option<[u32; 2]> {
    let pixel = |axis: usize| ((at[axis] * size[axis] as f32) as u32).min(size[axis] - 1);
    at.iter().all(|part| (0.0..=1.0).contains(part)).then(|| [0, 1].map(pixel))
}

/// What the parts, meshes and materials cost in a frame.
pub struct Priced {
    pub costs: Costs,
    /// By the index of an object's id.
    pub keys: Vec<Key>,
    pub size: [u32; 2],
}

pub struct Frame {
    request: Request,
    /// Of each half, or of sides a and b.
    pub pictures: Vec<Picture>,
    pub compared: Option<Compared>,
    pub priced: Option<Arc<Priced>>,
    /// Each side of a picture was divided by this, to keep up.
    pub reduction: u32,
    /// By the clock, with the GPU's work finished. A picture that stays on the device is not waited for, and has none.
    pub wall_ms: Option<f32>,
    /// False until a frame has been reported since this one was handed over.
    pub is_reported: bool,
    pub slots: Vec<Option<ResidentPage>>,
    pub texture_slots: Vec<Option<vgeo_frame::ResidentTile>>,
    pub figures: Arc<Vec<Figures>>,
    pub bounds: Option<[DVec3; 2]>,
    /// Whether time changes anything in the scene.
    pub has_motion: bool,
    pub terrains: Vec<(Key, TerrainReport)>,
}

impl Frame {
    /// By the clock, or else the sum of the GPU's passes.
    pub fn ms(&self) -> f32 {
        self.wall_ms.unwrap_or_else(|| self.pictures[0].report.passes.iter().map(|(_, ms)| ms).sum())
    }

    /// Its pictures that were read back, and then a comparison's maps.
    pub fn images(&self) -> impl Iterator<Item = Arc<ColorImage>> {
        let maps = self.compared.iter().flat_map(|compared| &compared.maps).flat_map(|maps| &maps.images);
        self.pictures.iter().filter_map(Picture::image).chain(maps).cloned()
    }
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
