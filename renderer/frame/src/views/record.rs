//! Adds the frames that an update planned to the graph. Nothing here changes the world, compiles or waits.

use vgeo_gpu::{Gpu, GpuError, Graph, MAX_VIEWS, Recorded, Sampler};

use super::plan::Frame;
use super::{Target, View};
use crate::RenderError;
use crate::passes::{self, PerShadow, PerView, SceneInputs, ViewInputs};
use crate::scene::GpuScene;

/// Refuses views that the last update did not plan, or whose images are not of the kind that it planned for.
pub(crate) fn check_planned(views: &[&mut View], gpu: &Gpu, scene: &GpuScene, update: u64) -> Result<(), RenderError> {
    views.iter().try_for_each(|view| {
        let frame = view.planned(update).filter(|_| view.state.scene == scene.id).ok_or(RenderError::NotUpdated)?;
        view.target.iter().try_for_each(|target| target.check(&frame.options, gpu))?;
        let is_alike = Target::formats(view.target.as_ref()) == [frame.setup.colour_target, frame.setup.depth_target];
        is_alike
            .then_some(())
            .ok_or_else(|| RenderError::Target("its formats have changed since the update".to_owned()))
    })
}

/// Adds the planned frames, with those whose cuts have one shape together, after their shadow views.
pub(crate) fn add_frames(
    graph: &mut Graph,
    scene: &SceneInputs<'_>,
    sampler: &Sampler,
    views: &[&mut View],
    update: u64,
) -> Result<(), GpuError> {
    let planned = |nth: usize| Some((&*views[nth], views[nth].planned(update)?));
    for (view, _) in (0..views.len()).filter_map(planned) {
        let due = view.state.shadows.views().filter_map(|it| Some(it.inputs(it.planned(update)?, sampler)));
        due.collect::<PerShadow<_>>().chunks(MAX_VIEWS).try_for_each(|batch| passes::shadows(graph, scene, batch))?;
    }
    for (nth, (_, first)) in (0..views.len()).filter_map(|nth| Some((nth, planned(nth)?))) {
        let alike = |among: std::ops::Range<usize>| {
            among.filter_map(planned).filter(|(_, frame)| frame.setup.shares_cut_with(&first.setup))
        };
        if alike(0..nth).count().is_multiple_of(MAX_VIEWS) {
            let batch = alike(nth..views.len()).take(MAX_VIEWS).map(|(view, frame)| view.inputs(frame, sampler));
            passes::frame(graph, scene, &batch.collect::<PerView<_>>())?;
        }
    }
    Ok(())
}

impl View {
    fn planned(&self, update: u64) -> Option<&Frame> {
        self.state.planned.as_ref().filter(|frame| frame.update == update)
    }

    fn inputs<'a>(&'a self, frame: &'a Frame, sampler: &'a Sampler) -> ViewInputs<'a> {
        let target = self.target.as_ref();
        ViewInputs {
            setup: &frame.setup,
            kernels: &frame.kernels,
            uniforms: &frame.uniforms,
            buffers: &self.state.buffers,
            read_back: self.state.feedback.next(),
            colour_target: target.and_then(|target| target.colour.as_ref()),
            depth_target: target.and_then(|target| Some((&target.depth.as_ref()?.image, sampler))),
            shadow_maps: self.state.shadows.views().map(|shadow| shadow.state.buffers.raster.opaque.buffer()).collect(),
            steps: frame.steps,
        }
    }

    /// Makes the frame that has just been added its last one, and adds the picks that wait for a picture.
    pub(crate) fn advance(&mut self, graph: &mut Graph, update: u64) -> Result<(), GpuError> {
        let state = &mut self.state;
        state.shadows.all_mut().try_for_each(|shadow| shadow.advance(graph, update))?;
        if let Some(mut frame) = state.planned.take_if(|frame| frame.update == update) {
            std::mem::swap(&mut state.buffers.cut.frontier, &mut state.buffers.cut.last_frontier);
            frame.record.frame = graph.number();
            state.last = Some(frame);
        }
        self.add_picks(graph)
    }

    pub(crate) fn add_picks(&mut self, graph: &mut Graph) -> Result<(), GpuError> {
        let state = &mut self.state;
        if let Some(last) = state.last.as_mut().filter(|last| last.steps.is_shown && state.planned.is_none()) {
            last.record.pick_bytes = state.picks.add(graph, last, &state.buffers)?;
        }
        Ok(())
    }

    /// Hears what the commands of a frame came to. If it drew this view, its feedback is now on its way.
    pub(crate) fn sent(&mut self, frame: u64, recorded: Recorded) {
        self.state.shadows.all_mut().for_each(|shadow| shadow.sent(frame, recorded));
        if let Some(last) = self.state.last.as_mut().filter(|last| last.record.frame == frame) {
            last.record.recorded = recorded;
            self.state.feedback.send(last.record);
        }
    }
}
