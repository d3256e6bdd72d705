//! What the measuring tools found, and whether it still fits the view.

use std::path::PathBuf;
use std::sync::Arc;

use egui::TextureHandle;
use vgeo_frame::ViewOptions;
use vgeo_measure::{Audit, CapturedView, Explanation, Sweep};
use vgeo_scene::Settings;

use super::{AuditMap, OtherInput, Viewpoints};
use crate::render::Stage;
use crate::state::State;

/// A capture that was opened as the scene.
pub struct Reopened {
    pub path: PathBuf,
    pub views: Vec<CapturedView>,
    pub is_comparison: bool,
    /// Side b's input, where it is not side a's.
    pub other: Option<OtherInput>,
}

/// What the view was asked to show when something was measured.
pub struct Occasion {
    stage: Stage,
    options: ViewOptions,
}

impl Occasion {
    pub fn now(state: &State) -> Self {
        Self { stage: state.stage(), options: state.options() }
    }

    /// Whether the view is the same, apart from the selection and what `overlook` copies from then to now.
    fn lasts(&self, state: &State, overlook: impl FnOnce(&ViewOptions, &mut ViewOptions)) -> bool {
        let mut options: ViewOptions = state.options();
        options.outlined = self.options.outlined.clone();
        overlook(&self.options, &mut options);
        self.stage == state.stage() && self.options == options
    }
}

pub struct Explained {
    pub explanation: Explanation,
    pub of: Occasion,
}

impl Explained {
    pub fn fits(&self, state: &State) -> bool {
        self.of.lasts(state, |then, now| now.mode = then.mode)
    }
}

pub struct Swept {
    pub sweep: Arc<Sweep>,
    pub of: Occasion,
    pub from: Viewpoints,
}

impl Swept {
    /// Why its figures may not be what was asked, a sentence each.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let all = [(self.sweep.empty, "The pictures are empty."), (!self.sweep.settled, "Streaming did not settle.")];
        let own = all.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned());
        own.chain(self.sweep.warnings.iter().cloned())
    }

    /// Applying one of its points changes nothing that it measured.
    pub fn fits(&self, state: &State) -> bool {
        let is_varied = |key: &str| self.sweep.points[0].settings.iter().any(|(varied, _)| varied == key);
        self.of.lasts(state, |then, now| {
            for setting in Settings::TABLE.iter().filter(|setting| is_varied(setting.key)) {
                _ = now.settings.set(setting.key, &setting.get(&then.settings));
            }
            if self.from != Viewpoints::View {
                now.camera = then.camera;
            }
        })
    }
}

pub struct Audited {
    pub audit: Arc<Audit>,
    /// In the order of [`AuditMap`].
    pub maps: [TextureHandle; 2],
    pub of: Occasion,
}

impl Audited {
    /// The map that lies over the view, if one does.
    pub fn shown(&self, state: &State) -> Option<&TextureHandle> {
        Some(self.map(state.plan.audit_map)).filter(|_| state.plan.shows_audit && self.fits(state))
    }

    pub fn map(&self, which: AuditMap) -> &TextureHandle {
        &self.maps[which as usize]
    }

    /// Whether the heat map lies pixel for pixel on the view as it is now.
    pub fn fits(&self, state: &State) -> bool {
        let is_of_this_camera: bool = self.of.options.camera == self.audit.shot.options.camera;
        self.of.lasts(state, |_, _| {}) && is_of_this_camera && !state.viewing.comparing
    }
}

/// What was last written or replayed.
pub struct Outcome {
    pub path: PathBuf,
    /// A sentence each, with whether it is bad news.
    pub lines: Vec<(bool, String)>,
}

#[derive(Default)]
pub struct Findings {
    pub explained: Option<Explained>,
    /// The fraction of the width and height that Explain was last asked about, if it was a pixel.
    pub asked_at: Option<[f32; 2]>,
    pub audited: Option<Audited>,
    pub swept: Option<Swept>,
    pub outcome: Option<Outcome>,
    /// With the index of the picture that was last shown.
    pub reopened: Option<(Arc<Reopened>, usize)>,
}
