//! What is at a pixel: asked of a frame, and answered when that has finished.

use std::collections::VecDeque;

use glam::DVec3;
use vgeo_container::PageId;
use vgeo_gpu::{GpuError, Graph, Location};
use vgeo_shaders::constants::{IN_PAGE_BITS, TAG_CLAMPED, TAG_IMPOSTOR, TAG_LATE, TRIANGLE_BITS};
use vgeo_shaders::layout::PickedSample;

use super::plan::Frame;
use super::projector::Projector;
use crate::passes::ViewBuffers;
use crate::passes::feedback::{self, PickAt};
use crate::scene::GpuScene;
use crate::scene::store::Store;
use crate::streaming::Streaming;

/// Picks that can be on their way at once. Any more wait for a later frame.
const SLOTS: u32 = 256;

/// A cluster that a frame drew.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct DrawnCluster {
    /// An index into [`World::instances`](vgeo_scene::World::instances).
    pub instance: u32,
    /// Its page in that instance's container.
    pub page: PageId,
    /// Its index in the page.
    pub cluster: u16,
    /// It was drawn only because a page is missing.
    pub clamped: bool,
    /// It was drawn in the second occlusion phase.
    pub late: bool,
    /// It is a coarse cluster that shows through an impostor, and no part of the cut.
    pub impostor: bool,
}

/// The nearest surface at a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// Its cluster.
    pub cluster: DrawnCluster,
    /// Its triangle in that cluster.
    pub triangle: u8,
    /// Its distance along the view axis.
    pub depth: f32,
    /// Where it is in the world.
    pub position: DVec3,
}

/// The answer to [`View::request_pick`](crate::View::request_pick).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Picked {
    /// What was asked about.
    pub pixel: [u32; 2],
    /// `None` for the backdrop, outside the picture, or if the surface's page has since left the pool.
    pub pick: Option<Pick>,
}

/// What a frame's samples and lists mean.
#[derive(Clone, Copy)]
pub(super) struct Drawn {
    pub frame: u64,
    pub seen_through: Projector,
}

impl Drawn {
    /// `None` if the cluster's page has left its slot since.
    pub fn cluster(
        &self,
        scene: &GpuScene,
        streaming: &Streaming,
        [tags, reference]: [u32; 2],
        instance: u32,
    ) -> Option<DrawnCluster> {
        Some(DrawnCluster {
            instance,
            page: streaming.residency.page_in(&scene.models, reference >> IN_PAGE_BITS, self.frame)?,
            cluster: (reference % (1 << IN_PAGE_BITS)) as u16,
            clamped: tags & TAG_CLAMPED != 0,
            late: tags & TAG_LATE != 0,
            impostor: tags & TAG_IMPOSTOR == TAG_IMPOSTOR,
        })
    }

    pub fn pick(&self, pixel: [u32; 2], [id, depth]: [u32; 2], cluster: DrawnCluster) -> Pick {
        let Projector { camera, size, .. } = &self.seen_through;
        let range = self.seen_through.ranges()(depth);
        let (origin, direction) = camera.ray(*size, pixel.map(|at| f64::from(at) + 0.5));
        Pick {
            cluster,
            triangle: (id % (1 << TRIANGLE_BITS)) as u8,
            depth: range as f32,
            position: origin + direction * range,
        }
    }

    /// `None` outside the picture.
    pub fn index_of(&self, [x, y]: [u32; 2]) -> Option<u32> {
        let [width, height] = self.seen_through.size;
        (x < width && y < height).then(|| y * width + x)
    }
}

struct Asked {
    pixel: [u32; 2],
    of: Drawn,
    /// The frame that answers it, and where; no slot for a pixel outside the picture.
    frame: u64,
    slot: Option<u32>,
}

#[derive(Default)]
pub(super) struct Picks {
    pub requested: VecDeque<[u32; 2]>,
    in_flight: VecDeque<Asked>,
    pub answered: Vec<Picked>,
    ring: Store,
    next_slot: u32,
}

impl Picks {
    pub fn prepare(&mut self, graph: &Graph) -> Result<(), GpuError> {
        self.ring.fit(graph.gpu(), "picks", u64::from(SLOTS) * size_of::<PickedSample>() as u64, Location::Host)
    }

    /// For another GPU scene, whose first frame answers all that is open.
    pub fn asked_again(self) -> Self {
        let requested = self.in_flight.iter().map(|asked| asked.pixel).chain(self.requested).collect();
        Self { requested, answered: self.answered, ..Self::default() }
    }

    /// Adds the requests to the graph, after the frame that they are asked of. Gives the bytes of their answers.
    pub fn add(&mut self, graph: &mut Graph, frame: &Frame, buffers: &ViewBuffers) -> Result<u64, GpuError> {
        let count = self.requested.len().min(SLOTS as usize - self.in_flight.len());
        for pixel in self.requested.drain(..count) {
            let (of, index) = (frame.drawn(), frame.drawn().index_of(pixel));
            self.next_slot = (self.next_slot + 1) % SLOTS;
            self.in_flight.push_back(Asked { pixel, of, frame: graph.number(), slot: index.map(|_| self.next_slot) });
            if let Some(pixel_index) = index {
                let at = PickAt { pixel_index, picks: self.ring.buffer(), slot: self.next_slot };
                feedback::pick(graph, &frame.kernels.feedback, buffers, at)?;
            }
        }
        Ok((count * size_of::<PickedSample>()) as u64)
    }

    pub fn collect(&mut self, graph: &Graph, scene: &GpuScene, streaming: &Streaming) {
        while let Some(Asked { pixel, of, slot, .. }) =
            self.in_flight.pop_front_if(|asked| graph.is_finished(asked.frame))
        {
            let read = |slot: u32| -> PickedSample {
                let at = slot as usize * size_of::<PickedSample>();
                self.ring.buffer().read(|bytes| bytemuck::pod_read_unaligned(&bytes[at..][..size_of::<PickedSample>()]))
            };
            let pick = slot.map(read).filter(|sample| sample.found[1] != 0).and_then(|sample| {
                Some(of.pick(pixel, sample.found, of.cluster(scene, streaming, sample.entry, sample.instance)?))
            });
            self.answered.push(Picked { pixel, pick });
        }
    }
}
