//! Puts the editor as it was when a capture or a comparison was taken.

use std::sync::Arc;

use vgeo_frame::ViewOptions;
use vgeo_measure::CapturedView;
use vgeo_scene::{Mode, Settings};

use super::editing::edit;
use crate::command::{Command, Commands};
use crate::document::Key;
use crate::files::cut_as;
use crate::measuring::{Findings, Reopened, Viewpoints};
use crate::panels::Pane;
use crate::state::State;

/// Forgets what was measured of, and allowed for, the last scene, and shows the new one's capture if it came from one.
pub fn reopen(state: &mut State, capture: Option<Arc<Reopened>>, out: &mut Commands) {
    (state.findings, state.plan.from, state.plan.b_input) = (Findings::default(), Viewpoints::View, None);
    state.plan.allowed.clear();
    (state.plan.scans, state.plan.costs.is_held, state.plan.present.path) = (Default::default(), false, None);
    let Some(capture) = capture else { return };
    out.push(Command::Reveal(if capture.is_comparison { Pane::Compare } else { Pane::Capture }));
    state.findings.reopened = Some((capture, 0));
    revisit(state, 0);
}

pub fn revisit(state: &mut State, index: usize) {
    let Some((capture, shown)) = &mut state.findings.reopened else { return };
    let Some(CapturedView { seconds, options, .. }) = capture.views.get(index).cloned() else { return };
    let ViewOptions { camera, size, settings, mode, cull_camera, lod_camera, category_mask, outlined, samples, .. } =
        options.clone();
    *shown = index;
    state.viewing.comparing = capture.is_comparison;
    if let [a, b] = &capture.views[..]
        && capture.is_comparison
    {
        let differing = Settings::TABLE.iter().filter(|it| it.get(&a.options.settings) != it.get(&b.options.settings));
        state.plan.b_settings = differing.map(|it| (it.key, it.get(&b.options.settings))).collect();
        state.plan.b_input = capture.other.clone();
    }
    let viewing = &mut state.viewing;
    (viewing.split, viewing.active, viewing.playhead, viewing.animating) = (false, 0, None, false);
    viewing.look_through(camera);
    (viewing.fixed_size, viewing.mode, viewing.seconds) = (Some(size), mode, seconds);
    (viewing.frozen_culling, viewing.frozen_lod) = (cull_camera, lod_camera.or(cull_camera));
    (viewing.categories, viewing.background) = (category_mask, options.background);
    viewing.samples = if settings.shade_temporal && mode == Mode::Shaded { samples } else { viewing.samples };
    viewing.select(outlined.iter().map(|object| Key(object.index())));
    edit(state, "Take the capture's settings", |document| {
        document.settings = settings;
        cut_as(&mut document.annotations.sections, &options);
    });
}
