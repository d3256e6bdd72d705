//! Puts the editor as it was when a capture or a comparison was taken.

use std::sync::Arc;

use vgeo_frame::ViewOptions;
use vgeo_measure::CapturedView;
use vgeo_scene::Settings;

use super::Editor;
use crate::document::Key;
use crate::measuring::{Findings, Reopened, Viewpoints};
use crate::panels::Pane;

impl Editor {
    /// Forgets what was measured of the last scene, and shows the new one's capture if it came from one.
    pub(super) fn reopen(&mut self, capture: Option<Arc<Reopened>>) {
        let state = &mut self.state;
        (state.findings, state.plan.from, state.plan.b_input) = (Findings::default(), Viewpoints::View, None);
        let Some(capture) = capture else { return };
        self.dock.reveal(if capture.is_comparison { Pane::Compare } else { Pane::Capture });
        state.findings.reopened = Some((capture, 0));
        self.revisit(0);
    }

    pub(super) fn revisit(&mut self, index: usize) {
        let Some((capture, shown)) = &mut self.state.findings.reopened else { return };
        let Some(CapturedView { seconds, options, .. }) = capture.views.get(index).cloned() else { return };
        let ViewOptions {
            camera,
            size,
            settings,
            mode,
            cull_camera,
            lod_camera,
            category_mask,
            sections,
            outlined,
            ..
        } = options;
        *shown = index;
        self.state.viewing.comparing = capture.is_comparison;
        if let [a, b] = &capture.views[..]
            && capture.is_comparison
        {
            let differing =
                Settings::TABLE.iter().filter(|it| it.get(&a.options.settings) != it.get(&b.options.settings));
            self.state.plan.b_settings = differing.map(|it| (it.key, it.get(&b.options.settings))).collect();
            self.state.plan.b_input = capture.other.clone();
        }
        let viewing = &mut self.state.viewing;
        (viewing.split, viewing.active, viewing.playhead, viewing.animating) = (false, 0, None, false);
        viewing.look_through(camera);
        (viewing.fixed_size, viewing.mode, viewing.seconds) = (Some(size), mode, seconds);
        (viewing.frozen_culling, viewing.frozen_lod) = (cull_camera, lod_camera.or(cull_camera));
        (viewing.planes, viewing.clip_box, viewing.categories) = (sections, None, category_mask);
        viewing.select(outlined.iter().map(|object| Key(object.index())));
        self.edit("Take the capture's settings", |document| document.settings = settings);
        self.watch();
    }
}
