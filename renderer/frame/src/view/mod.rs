//! One picture of the world, with its own cut and counters.

mod listen;
mod record;

use vgeo_scene::{Camera, Horizon, ObjectId, World};

use crate::feedback::{Feedback, Ticket};
use crate::floor::Floor;
use crate::projector::Projector;
use crate::setup::Setup;
use crate::stock::Stock;
use crate::targets::Targets;
use crate::{Report, ViewOptions};

/// A picture that a [`Renderer`](crate::Renderer) draws. It owns its buffers, and remembers its last frame.
pub struct View {
    /// May be changed between frames.
    pub options: ViewOptions,
    report: Report,
    pub(crate) memory: Memory,
}

/// All that a view keeps from frame to frame, which means something only with one stock.
#[derive(Default)]
pub(crate) struct Memory {
    pub stock: u64,
    pub targets: Targets,
    pub feedback: Feedback,
    pub last: Option<Last>,
    /// The length that the lists have grown to.
    grown: u32,
    /// The threshold at which the cut fits lists that can grow no more.
    floor: Floor,
    /// A bit for each object.
    vetoed: Vec<u32>,
    bits: Vec<u32>,
    pub horizon: Horizon,
    /// The camera and the world's time of its first frame.
    first: Option<(Camera, f64)>,
    has_moved: bool,
    backdrop: Option<Backdrop>,
}

/// What the backdrop was painted for: a size, under the sky a camera, an exposure and that sky, and a version of the shaders.
type Backdrop = ([u32; 2], Option<(Camera, f32, u32)>, u32);

/// The last frame that was recorded.
pub(crate) struct Last {
    options: ViewOptions,
    pub setup: Setup,
    pub ticket: Ticket,
    pub seen_through: Projector,
    pub culled_through: Projector,
    pub world_version: u64,
    topology_version: u64,
    /// Frames in a row before it that had the same inputs.
    repeats: u32,
}

impl View {
    /// A view that has not been drawn.
    pub fn new(options: ViewOptions) -> Self {
        Self { options, report: Report::default(), memory: Memory::default() }
    }

    /// Of the last frame that is known to have finished: see [`Renderer::finish`](crate::Renderer::finish).
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether that frame drew any cluster of an object. Always false without [`ViewOptions::track_seen`].
    pub fn seen(&self, object: ObjectId) -> bool {
        self.memory.feedback.seen.get(object.index() / 32).is_some_and(|word| word >> (object.index() % 32) & 1 != 0)
    }

    /// Forgets all that it knew of another stock.
    pub(crate) fn join(&mut self, stock: &Stock) {
        if self.memory.stock != stock.id {
            (self.memory, self.report) = (Memory { stock: stock.id, ..Memory::default() }, Report::default());
        }
    }

    /// Whether the user has changed the view or the world since its last frame.
    pub(crate) fn is_changed(&self, world: &World) -> bool {
        self.memory
            .last
            .as_ref()
            .is_none_or(|last| last.options != self.options || last.world_version != world.version())
    }
}
