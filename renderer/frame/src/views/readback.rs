//! Reads a view's last frame back: its picture, depth and cut. Each call submits, and waits for the GPU.

use bytemuck::Pod;
use vgeo_gpu::{Buffer, Graph, Location, Submitter};
use vgeo_shaders::constants::{INSTANCE_BITS, NONE, TAG_CULLED_SHIFT, TRIANGLE_BITS};
use vgeo_shaders::layout::{CullCounts, CutCounts, PickedSample, VisibleInstance};

use super::plan::Frame;
use super::{DrawnCluster, Pick, View};
use crate::RenderError;
use crate::passes::feedback::{self, PickAt};
use crate::scene::GpuScene;
use crate::streaming::Streaming;

pub(crate) struct Reader<'a> {
    pub graph: &'a mut Graph,
    pub submitter: &'a mut Submitter,
    pub scene: &'a GpuScene,
    pub streaming: &'a Streaming,
}

/// A triangle, and where it is the nearest surface.
#[derive(Clone, Debug)]
pub struct Covering {
    /// Its cluster.
    pub cluster: DrawnCluster,
    /// Its index there.
    pub triangle: u8,
    /// Counted row by row.
    pub pixels: Vec<u32>,
}

/// A frame's lists.
struct Lists {
    instances: Vec<VisibleInstance>,
    /// The cut's entries, and then the impostors'.
    clusters: Vec<[u32; 2]>,
    cut_length: usize,
}

impl Reader<'_> {
    pub fn picture(&mut self, view: &View) -> Result<Vec<u8>, RenderError> {
        let bytes = self.last_of(view)?.setup.pixels() * 4;
        let picture = view.state.buffers.colour.picture.as_ref().ok_or(RenderError::NoPicture)?;
        let copy = self.host_buffer(bytes)?;
        self.graph.read_image(picture, &copy);
        self.wait_for(&copy, bytes)
    }

    pub fn depth(&mut self, view: &View) -> Result<Vec<f32>, RenderError> {
        let range = self.last_of(view)?.seen_through.ranges();
        Ok(self.nearest(view)?.into_iter().map(|[_, depth]| range(depth) as f32).collect())
    }

    pub fn shadows(&mut self, view: &View) -> Result<Vec<Vec<f32>>, RenderError> {
        self.last_of(view)?;
        // What lies under the floor is drawn at the least depth, if no cull has removed it.
        let heights =
            |ranges: Vec<f32>| ranges.into_iter().map(|range| if range < -1e-20 { -range } else { 0.0 }).collect();
        view.state.shadows.views().map(|shadow| self.depth(shadow).map(heights)).collect()
    }

    pub fn cut(&mut self, view: &View) -> Result<Vec<DrawnCluster>, RenderError> {
        let (last, lists) = (self.last_of(view)?, self.lists(view)?);
        let drawn = lists.clusters[..lists.cut_length].iter().filter(|[tags, _]| tags >> TAG_CULLED_SHIFT == 0);
        let mut cut: Vec<_> = drawn.map(|&entry| self.named(last, &lists, entry)).collect::<Result<_, _>>()?;
        cut.sort_unstable();
        Ok(cut)
    }

    pub fn pick(&mut self, view: &View, pixel: [u32; 2]) -> Result<Option<Pick>, RenderError> {
        let last = self.last_of(view)?;
        let Some(pixel_index) = last.drawn().index_of(pixel) else { return Ok(None) };
        let picks = &self.host_buffer(size_of::<PickedSample>() as u64)?;
        feedback::pick(
            self.graph,
            &last.kernels.feedback,
            &view.state.buffers,
            PickAt { pixel_index, picks, slot: 0 },
        )?;
        let PickedSample { found, entry, instance } = self.wait_for(picks, 1)?[0];
        if found[1] == 0 {
            return Ok(None);
        }
        let cluster = last.drawn().cluster(self.scene, self.streaming, entry, instance).ok_or(RenderError::NotDrawn)?;
        Ok(Some(last.drawn().pick(pixel, found, cluster)))
    }

    pub fn impostors(&mut self, view: &View) -> Result<Vec<([u32; 2], Pick)>, RenderError> {
        let (last, lists) = (self.last_of(view)?, self.lists(view)?);
        let (width, mut found) = (last.setup.size[0], Vec::new());
        if lists.clusters.len() == lists.cut_length {
            return Ok(found);
        }
        for (at, [id, depth]) in (0..).zip(self.nearest(view)?) {
            let index = (id >> TRIANGLE_BITS) as usize;
            if let Some(&entry) = lists.clusters.get(index).filter(|_| depth != 0 && index >= lists.cut_length) {
                let pixel = [at % width, at / width];
                found.push((pixel, last.drawn().pick(pixel, [id, depth], self.named(last, &lists, entry)?)));
            }
        }
        Ok(found)
    }

    pub fn coverage(&mut self, view: &View) -> Result<Vec<Covering>, RenderError> {
        let (last, lists) = (self.last_of(view)?, self.lists(view)?);
        let covered = self.nearest(view)?.into_iter().zip(0..).filter(|([_, depth], _)| *depth != 0);
        let mut ids: Vec<_> = covered.map(|([id, _], pixel)| (id, pixel)).collect();
        ids.sort_unstable();
        let covering = |run: &[(u32, u32)]| {
            let entry = *lists.clusters.get((run[0].0 >> TRIANGLE_BITS) as usize).ok_or(RenderError::NotDrawn)?;
            let (triangle, pixels) = ((run[0].0 % (1 << TRIANGLE_BITS)) as u8, run.iter().map(|it| it.1).collect());
            Ok(Covering { cluster: self.named(last, &lists, entry)?, triangle, pixels })
        };
        ids.chunk_by(|one, next| one.0 == next.0).map(covering).collect()
    }

    /// An update may have replaced the buffers of the last frame.
    pub(super) fn last_of<'v>(&self, view: &'v View) -> Result<&'v Frame, RenderError> {
        let is_intact = view.state.scene == self.scene.id && view.state.planned.is_none();
        view.state.last.as_ref().filter(|_| is_intact).ok_or(RenderError::NotDrawn)
    }

    fn lists(&mut self, view: &View) -> Result<Lists, RenderError> {
        let (setup, buffers) = (&self.last_of(view)?.setup, &view.state.buffers);
        let cull: CullCounts = self.read(buffers.cull.counts.buffer(), 0, 1)?[0];
        let cut: CutCounts = self.read(buffers.cut.counts.buffer(), 0, 1)?[0];
        let cut_length = cut.cluster_counts.0[cut.failed as usize].min(setup.capacity);
        let length = cut_length + cull.impostor_entries.min(setup.visible_room() - cut_length);
        Ok(Lists {
            instances: self.read(buffers.cull.visible_instances.buffer(), 0, cull.instance_count.into())?,
            clusters: self.read(buffers.cut.visible_clusters.buffer(), 0, length.into())?,
            cut_length: cut_length as usize,
        })
    }

    fn named(&self, last: &Frame, lists: &Lists, entry: [u32; 2]) -> Result<DrawnCluster, RenderError> {
        let instance = lists.instances[entry[0] as usize % (1 << INSTANCE_BITS)].instance;
        last.drawn().cluster(self.scene, self.streaming, entry, instance).ok_or(RenderError::NotDrawn)
    }

    /// The samples of the world's nearest surfaces, opaque or blended.
    fn nearest(&mut self, view: &View) -> Result<Vec<[u32; 2]>, RenderError> {
        let (pixels, layers) = (self.last_of(view)?.setup.pixels(), &view.state.buffers.raster);
        let mut samples: Vec<[u32; 2]> = self.read(layers.opaque.buffer(), 0, pixels)?;
        samples.iter_mut().filter(|[id, _]| *id == NONE).for_each(|callers| *callers = [0; 2]);
        if let Some(blended) = layers.blended.get() {
            let pairs = samples.iter_mut().zip(self.read::<[u32; 2]>(blended, 0, pixels)?);
            pairs.filter(|(behind, glass)| glass[1] > behind[1]).for_each(|(behind, glass)| *behind = glass);
        }
        Ok(samples)
    }

    pub(super) fn read<T: Pod>(&mut self, from: &Buffer, first: u64, count: u64) -> Result<Vec<T>, RenderError> {
        let size = size_of::<T>() as u64;
        let copy = self.host_buffer(count * size)?;
        self.graph.copy((from, first * size), (&copy, 0), count * size);
        self.wait_for(&copy, count)
    }

    fn host_buffer(&self, bytes: u64) -> Result<Buffer, RenderError> {
        Ok(Buffer::new(self.graph.gpu(), "a copy for the host", bytes, Location::Host)?)
    }

    /// Runs the graph, and gives the first elements that it left in a host buffer.
    fn wait_for<T: Pod>(&mut self, buffer: &Buffer, count: u64) -> Result<Vec<T>, RenderError> {
        self.submitter.submit(self.graph)?;
        self.submitter.wait_all()?;
        self.graph.retire();
        Ok(buffer.read(|bytes| bytemuck::cast_slice(&bytes[..count as usize * size_of::<T>()]).to_vec()))
    }
}
