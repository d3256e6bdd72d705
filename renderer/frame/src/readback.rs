//! Reads a view's last frame back: its picture, depth and cut. Each call waits for the GPU.

use bytemuck::Pod;
use glam::DVec3;
use vgeo_container::PageId;
use vgeo_gpu::{Buffer, Memory};
use vgeo_shaders::constants::{
    IN_PAGE_BITS, LAUNCH_PLACED, NONE, PLACED_BITS, TAG_CLAMPED, TAG_CULLED_SHIFT, TAG_LATE, TAG_STAND_IN,
};
use vgeo_shaders::layout::{Placed, State};

use crate::store::Store;
use crate::view::Last;
use crate::{RenderError, Renderer, View};

/// Bits of a sample that name a triangle in its cluster.
const TRIANGLE_BITS: u32 = vgeo_container::MAX_CLUSTER_TRIANGLES.ilog2();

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
    /// It is a root cluster that shows through a stand-in, and no part of the cut.
    pub stand_in: bool,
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

impl Renderer {
    /// The picture, as sRGB bytes: red, green, blue and alpha, row by row from the top.
    pub fn read_picture(&mut self, view: &View) -> Result<Vec<u8>, RenderError> {
        self.read(&view.memory.targets.picture, 0, self.last_of(view)?.setup.pixels() * 4)
    }

    /// The distance along the view axis to the nearest surface at each pixel's centre, glass included; 0 where there is none.
    pub fn read_depth(&mut self, view: &View) -> Result<Vec<f32>, RenderError> {
        let last: &Last = self.last_of(view)?;
        let range = last.seen_through.ranges();
        Ok(self.nearest(view, 0, last.setup.pixels())?.into_iter().map(|[_, depth]| range(depth) as f32).collect())
    }

    /// The clusters that were drawn, in ascending order.
    pub fn read_cut(&mut self, view: &View) -> Result<Vec<DrawnCluster>, RenderError> {
        let (last, targets) = (self.last_of(view)?, &view.memory.targets);
        let state: State = self.read(&targets.state, 0, 1)?[0];
        let visible: Vec<[u32; 2]> =
            self.read(&targets.visible, 0, state.visible_count.min(last.setup.capacity).into())?;
        let placed: Vec<Placed> =
            self.read(&targets.placed, 0, state.launches.0[LAUNCH_PLACED as usize].count.into())?;
        let drawn = visible.into_iter().filter(|[tags, _]| tags >> TAG_CULLED_SHIFT == 0);
        let mut cut: Vec<DrawnCluster> =
            drawn.map(|entry| self.named(last, entry, &placed[place_of(entry) as usize])).collect::<Result<_, _>>()?;
        cut.sort_unstable();
        Ok(cut)
    }

    /// What is at a pixel, counted from the top left; `None` for the backdrop, or outside the picture.
    pub fn pick(&mut self, view: &View, [x, y]: [u32; 2]) -> Result<Option<Pick>, RenderError> {
        let (last, targets) = (self.last_of(view)?, &view.memory.targets);
        let [width, height]: [u32; 2] = last.setup.size;
        if x >= width || y >= height {
            return Ok(None);
        }
        let [id, depth]: [u32; 2] = self.nearest(view, u64::from(y) * u64::from(width) + u64::from(x), 1)?[0];
        if depth == 0 || id == NONE {
            return Ok(None);
        }
        let entry: [u32; 2] = self.read(&targets.visible, (id >> TRIANGLE_BITS).into(), 1)?[0];
        let placed: Placed = self.read(&targets.placed, place_of(entry).into(), 1)?[0];
        Ok(Some(picked(last, [x, y], [id, depth], self.named(last, entry, &placed)?)))
    }

    /// Each pixel whose nearest surface is a stand-in, row by row from the top.
    #[doc(hidden)]
    pub fn read_stand_ins(&mut self, view: &View) -> Result<Vec<([u32; 2], Pick)>, RenderError> {
        let (last, targets) = (self.last_of(view)?, &view.memory.targets);
        let state: State = self.read(&targets.state, 0, 1)?[0];
        let first: u32 = state.visible_count.min(last.setup.capacity);
        let count: u32 = state.stand_in_count.min(last.setup.visible_room() - first);
        if count == 0 {
            return Ok(Vec::new());
        }
        let entries: Vec<[u32; 2]> = self.read(&targets.visible, first.into(), count.into())?;
        let placed: Vec<Placed> =
            self.read(&targets.placed, 0, state.launches.0[LAUNCH_PLACED as usize].count.into())?;
        let mut found: Vec<([u32; 2], Pick)> = Vec::new();
        for (at, [id, depth]) in (0..).zip(self.nearest(view, 0, last.setup.pixels())?) {
            let nth: Option<u32> = (id >> TRIANGLE_BITS).checked_sub(first).filter(|_| depth != 0);
            if let Some(&entry) = nth.and_then(|nth| entries.get(nth as usize)) {
                let pixel: [u32; 2] = [at % last.setup.size[0], at / last.setup.size[0]];
                let cluster: DrawnCluster = self.named(last, entry, &placed[place_of(entry) as usize])?;
                found.push((pixel, picked(last, pixel, [id, depth], cluster)));
            }
        }
        Ok(found)
    }

    pub(crate) fn last_of<'a>(&self, view: &'a View) -> Result<&'a Last, RenderError> {
        view.memory.last.as_ref().filter(|_| view.memory.stock == self.stock.id).ok_or(RenderError::NotDrawn)
    }

    fn named(&self, last: &Last, [tags, reference]: [u32; 2], placed: &Placed) -> Result<DrawnCluster, RenderError> {
        let page: Option<PageId> =
            self.stock.residency.page_in(&self.stock.models, reference >> IN_PAGE_BITS, last.ticket.frame);
        Ok(DrawnCluster {
            instance: placed.instance,
            page: page.ok_or(RenderError::NotDrawn)?,
            cluster: (reference % (1 << IN_PAGE_BITS)) as u16,
            clamped: tags & TAG_CLAMPED != 0,
            late: tags & TAG_LATE != 0,
            stand_in: tags & TAG_STAND_IN == TAG_STAND_IN,
        })
    }

    /// The samples of the nearest surfaces, opaque or blended.
    fn nearest(&mut self, view: &View, first: u64, count: u64) -> Result<Vec<[u32; 2]>, RenderError> {
        let targets = &view.memory.targets;
        let mut samples: Vec<[u32; 2]> = self.read(&targets.opaque, first, count)?;
        if targets.blended[0].get().is_some() {
            let glass: Vec<[u32; 2]> = self.read(&targets.blended[0], first, count)?;
            samples
                .iter_mut()
                .zip(glass)
                .filter(|(behind, glass)| glass[1] > behind[1])
                .for_each(|(behind, glass)| *behind = glass);
        }
        Ok(samples)
    }

    pub(crate) fn read<T: Pod>(&mut self, store: &Store, first: u64, count: u64) -> Result<Vec<T>, RenderError> {
        let size: u64 = size_of::<T>() as u64;
        let copy = Buffer::new(&self.tools.gpu, "a copy for the host", count * size, Memory::Host)?;
        let mut frame = self.frames.begin()?;
        frame.copy((store.buffer(), first * size), (&copy, 0), count * size);
        frame.submit()?;
        self.frames.wait_all()?;
        Ok(copy.read(|bytes| bytemuck::cast_slice(&bytes[..(count * size) as usize]).to_vec()))
    }
}

fn place_of([tags, _]: [u32; 2]) -> u32 {
    tags % (1 << PLACED_BITS)
}

fn picked(last: &Last, pixel: [u32; 2], [id, depth]: [u32; 2], cluster: DrawnCluster) -> Pick {
    let range: f64 = last.seen_through.ranges()(depth);
    let (origin, direction) = last.seen_through.camera.ray(last.setup.size, pixel.map(|at| f64::from(at) + 0.5));
    Pick {
        cluster,
        triangle: (id % (1 << TRIANGLE_BITS)) as u8,
        depth: range as f32,
        position: origin + direction * range,
    }
}
