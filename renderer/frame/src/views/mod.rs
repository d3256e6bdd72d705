//! One picture of the world, with its own cut and counters.

mod feedback;
mod host_bits;
mod light;
mod options;
mod picks;
mod plan;
mod probe;
mod projector;
mod readback;
mod record;
mod report;
mod reporting;
mod setup;
mod shadows;
mod target;
mod temporal;
mod uniforms;

use vgeo_scene::{Camera, ObjectId, World};

use crate::passes::ViewBuffers;
use crate::scene::GpuScene;
use crate::streaming::floor::Floor;
pub(crate) use feedback::Feedback;
use host_bits::HostBits;
pub use options::{Background, Output, Section, ViewOptions};
use picks::Picks;
pub use picks::{DrawnCluster, Pick, Picked};
use plan::Frame;
pub(crate) use plan::Update;
pub use probe::{Answer, Clearance, Facing, Occlusion, Question};
pub use readback::Covering;
pub(crate) use readback::Reader;
pub(crate) use record::{add_frames, check_planned};
pub use report::{Counters, Report, ShadowReport};
use shadows::Shadows;
pub use target::{DepthTarget, Target};

/// A picture that a [`Renderer`](crate::Renderer) draws. It owns its buffers, and remembers its last frame.
pub struct View {
    /// May be changed between frames.
    pub options: ViewOptions,
    /// The caller's images, which each frame is also drawn into. Between an update and its recording, an image may be
    /// exchanged for another of its format.
    pub target: Option<Target>,
    report: Report,
    state: ViewState,
}

/// All that a view keeps from frame to frame, which means something only with one GPU scene.
#[derive(Default)]
struct ViewState {
    scene: u64,
    buffers: ViewBuffers,
    host_bits: HostBits,
    /// The camera and the world's time of the first frame.
    first_pose: Option<(Camera, f64)>,
    has_moved: bool,
    /// What the last update made ready, until it is recorded.
    planned: Option<Frame>,
    /// The last frame that was recorded.
    last: Option<Frame>,
    feedback: Feedback,
    picks: Picks,
    room: Room,
    shadows: Shadows,
    /// Drawing the last finished frame again would change nothing, though more samples may be due.
    is_steady: bool,
}

/// What a view has learnt of how much its cuts need.
#[derive(Default)]
struct Room {
    /// The length that the lists have grown to.
    clusters: u32,
    /// The most clusters that one bin of the graphics pipeline has had.
    indexed_clusters: u32,
    /// The most instances that its culls could have passed.
    instances: u32,
    /// The size that it has room for as a shadow view.
    texels: [u32; 2],
    /// The blended fragments that there must be room for, since a frame had too many.
    fragments: u32,
    /// The threshold at which the cut fits lists that can grow no more.
    floor: Floor,
}

impl View {
    /// A view that has not been drawn.
    pub fn new(options: ViewOptions) -> Self {
        Self { options, target: None, report: Report::default(), state: ViewState::default() }
    }

    /// Of the last frame that is known to have finished: see [`Renderer::finish`](crate::Renderer::finish).
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Whether that frame drew any cluster of an object. Always false without [`ViewOptions::track_seen`].
    pub fn seen(&self, object: ObjectId) -> bool {
        self.state.feedback.seen.get(object.index() / 32).is_some_and(|word| word >> (object.index() % 32) & 1 != 0)
    }

    /// Asks what is at a pixel, counted from the top left, in the next frame that is recorded. It waits for nothing.
    pub fn request_pick(&mut self, pixel: [u32; 2]) {
        self.state.picks.requested.push_back(pixel);
    }

    /// Takes the answers whose frames are known to have finished: one for each request, in their order.
    pub fn take_picks(&mut self) -> impl Iterator<Item = Picked> + '_ {
        self.state.picks.answered.drain(..)
    }

    /// Forgets all that it knew of another GPU scene.
    pub(crate) fn join(&mut self, scene: &GpuScene) {
        if self.state.scene != scene.id {
            let picks = std::mem::take(&mut self.state.picks).asked_again();
            (self.state, self.report) =
                (ViewState { scene: scene.id, picks, ..ViewState::default() }, Report::default());
        }
    }

    pub(crate) fn has_been_drawn(&self) -> bool {
        self.state.last.is_some()
    }

    pub(crate) fn feedback(&self) -> &Feedback {
        &self.state.feedback
    }

    pub(crate) fn shadow_feedback(&self) -> impl Iterator<Item = &Feedback> {
        self.state.shadows.views().map(Self::feedback)
    }

    /// The options that each cut of its last frame was made with: its own, and its shadow views'.
    #[doc(hidden)]
    pub fn cuts(&self) -> impl Iterator<Item = &ViewOptions> {
        let frames = [self].into_iter().chain(self.state.shadows.views()).flat_map(|view| &view.state.last);
        frames.map(|frame| frame.looked_at.as_ref().unwrap_or(&frame.options))
    }

    /// Whether the user has changed the view or the world since its last frame.
    pub(crate) fn is_changed(&self, world: &World) -> bool {
        self.state
            .last
            .as_ref()
            .is_none_or(|last| last.options != self.options || last.world_version != world.version())
    }
}
