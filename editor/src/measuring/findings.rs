//! What the measuring tools found, and whether it still fits the view.

use std::path::PathBuf;
use std::sync::Arc;

use egui::TextureHandle;
use vgeo_frame::ViewOptions;
use vgeo_measure::{Audit, CapturedView, Column, Explanation, Profile, Shares, Sweep};
use vgeo_scene::Settings;

use super::{AuditMap, Deviated, OtherInput, Scans, Viewpoints};
use crate::panels::Pane;
use crate::render::{Priced, Stage};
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
#[derive(Clone)]
pub struct Occasion {
    stage: Stage,
    options: ViewOptions,
}

impl Occasion {
    pub fn now(state: &State) -> Self {
        Self { stage: state.stage(), options: state.options() }
    }

    pub fn is_now(&self, state: &State) -> bool {
        self.lasts(state, |_, _| {})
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

/// The triangles that each cull removes from a view.
pub struct Counted {
    pub shares: Shares,
    pub of: Occasion,
}

pub struct Profiled {
    pub profile: Arc<Profile>,
    /// Why its figures may not be what was asked, a sentence each.
    pub doubts: Vec<String>,
    pub of: Occasion,
    pub from: Viewpoints,
}

impl Profiled {
    pub fn fits(&self, state: &State) -> bool {
        self.of
            .lasts(state, |then, now| now.camera = if self.from == Viewpoints::View { now.camera } else { then.camera })
    }
}

/// A column of costs as colours.
pub struct Heat {
    pub of: Arc<Priced>,
    /// The table, and the column.
    pub shows: (usize, Column),
    pub texture: TextureHandle,
    pub range: [u64; 2],
}

impl Heat {
    /// Whether it is to lie over the picture that is on show.
    pub fn is_shown(&self, state: &State) -> bool {
        let priced = state.frame.as_ref().and_then(|frame| frame.priced.as_ref());
        state.plan.costs.shows_heat && priced.is_some_and(|priced| Arc::ptr_eq(priced, &self.of))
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
        self.of.is_now(state) && is_of_this_camera && !state.viewing.comparing
    }
}

/// What was last written or replayed.
pub struct Outcome {
    pub path: PathBuf,
    /// A sentence each, with whether it is bad news.
    pub lines: Vec<(bool, String)>,
    /// The panel that shows it.
    pub pane: Pane,
    /// A comparison's summary.
    pub markdown: Option<String>,
}

impl Outcome {
    pub fn of_capture(path: PathBuf, lines: Vec<(bool, String)>) -> Self {
        Self { path, lines, pane: Pane::Capture, markdown: None }
    }
}

#[derive(Default)]
pub struct Findings {
    pub explained: Option<Explained>,
    /// The fraction of the width and height that Explain was last asked about, if it was a pixel.
    pub asked_at: Option<[f32; 2]>,
    pub audited: Option<Audited>,
    pub swept: Option<Swept>,
    /// What the tables of costs show.
    pub priced: Option<Arc<Priced>>,
    pub heat: Option<Heat>,
    pub counted: Option<Counted>,
    pub profiled: Option<Profiled>,
    /// What a deviation was last asked of, so that one that fails or is cancelled is not asked for again.
    pub deviation_asked: Option<(Occasion, Scans)>,
    pub deviated: Option<Deviated>,
    pub outcome: Option<Outcome>,
    /// With the index of the picture that was last shown.
    pub reopened: Option<(Arc<Reopened>, usize)>,
}
