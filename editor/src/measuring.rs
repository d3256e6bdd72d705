//! What the measuring tools are set to do, and what they found. The tools themselves are `vgeo-measure`'s.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use egui::TextureHandle;
use vgeo_frame::ViewOptions;
use vgeo_measure::{Audit, CapturedView, Cost, Explanation, MeasureError, Pose, Scene, Sweep, Variation};
use vgeo_scene::{Camera, Settings};

use crate::document::{Document, Sources};
use crate::render::{Question, SideB, Stage};
use crate::state::State;

pub enum Job {
    Explain(Question),
    Audit,
    SaveAudit,
    /// Starts or ends the live comparison.
    Compare,
    /// Gives side b an input of its own.
    CompareWith(String),
    /// Takes the comparison at rest or along a path, and writes its folder.
    Report,
    Sweep,
    SaveSweep,
    Capture,
    Replay(PathBuf),
    /// Shows one of the reopened capture's pictures.
    Revisit(usize),
}

/// How the two sides of a comparison share the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Display {
    SideBySide,
    Wipe,
    Flicker,
    Difference,
    Flip,
}

/// Where a job looks from.
#[derive(Clone, Debug, PartialEq)]
pub enum Viewpoints {
    View,
    Cameras,
    Path(String),
}

/// What side b draws in place of the document.
#[derive(Clone)]
pub struct OtherInput {
    pub name: String,
    pub document: Arc<Document>,
    pub sources: Sources,
}

#[derive(Clone)]
pub struct Plan {
    pub from: Viewpoints,
    /// Along a path.
    pub steps: u32,
    /// Each result gets a new folder in this one. If it is empty, see [`State::results_folder`].
    pub folder: String,
    /// Of a capture, if not the view's.
    pub size: Option<[u32; 2]>,
    pub bundle: bool,

    /// The settings in which side b differs from the document's.
    pub b_settings: BTreeMap<&'static str, String>,
    /// What side b draws, if not the document.
    pub b_input: Option<OtherInput>,
    pub display: Display,
    /// The part of the width that shows side a.
    pub wipe: f32,
    pub magnifier: bool,
    /// A report along a path does not wait for pages.
    pub moving: bool,

    /// The settings of a sweep, each with its values as they were typed.
    pub varied: Vec<(&'static str, String)>,
    pub max_flip: f64,
    pub cost: Cost,
    /// The audit's heat map covers the view that it is of.
    pub shows_audit: bool,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            from: Viewpoints::View,
            steps: 25,
            folder: String::new(),
            size: None,
            bundle: false,
            b_settings: BTreeMap::from([("lod.threshold", "4".to_owned())]),
            b_input: None,
            display: Display::Wipe,
            wipe: 0.5,
            magnifier: true,
            moving: false,
            varied: vec![("lod.threshold", "0.5, 1, 2, 4, 8".to_owned())],
            max_flip: 0.02,
            cost: Cost::Time,
            shows_audit: true,
        }
    }
}

impl Plan {
    pub fn side_b(&self, a: Stage) -> SideB {
        let mut settings: Settings = a.document.settings;
        // Each value came from its setting's own control, or from a capture that was checked.
        self.b_settings.iter().for_each(|(key, value)| _ = settings.set(key, value));
        let stage: Stage = match &self.b_input {
            Some(OtherInput { document, sources, .. }) => {
                Stage { document: document.clone(), sources: sources.clone(), isolated: None, seconds: a.seconds }
            }
            None => a,
        };
        SideB { stage, settings, maps_while_moving: matches!(self.display, Display::Difference | Display::Flip) }
    }

    pub fn poses(&self, scene: &Scene, camera: Camera) -> Result<Vec<Pose>, MeasureError> {
        match &self.from {
            Viewpoints::View => Ok(vec![Pose { name: "view".to_owned(), camera, seconds: scene.world.time() }]),
            Viewpoints::Cameras => Ok(Pose::of_cameras(scene)),
            Viewpoints::Path(name) => Pose::along(scene, name, Some(self.steps)),
        }
    }

    /// Values may be parted by commas, spaces or both.
    pub fn variations(&self) -> Vec<Variation> {
        let values = |text: &str| text.replace(',', " ").split_whitespace().map(str::to_owned).collect();
        self.varied.iter().map(|(key, text)| ((*key).to_owned(), values(text))).collect()
    }
}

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
    pub heat_map: TextureHandle,
    pub of: Occasion,
}

impl Audited {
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

impl State {
    /// The plan's folder, or else `vgeo-captures`: beside the first input if that is a file, or in the home folder.
    pub fn results_folder(&self) -> PathBuf {
        let typed: Option<PathBuf> = crate::files::inputs_of(&self.plan.folder).first().map(PathBuf::from);
        let input: Option<PathBuf> = self.inputs.first().map(PathBuf::from).filter(|input| input.is_absolute());
        let beside: Option<PathBuf> = input.and_then(|input| Some(input.parent()?.to_owned())).or_else(dirs::home_dir);
        let beside: PathBuf = beside.unwrap_or_default();
        const NAME: &str = "vgeo-captures";
        typed.unwrap_or_else(|| beside.ancestors().find(|it| it.ends_with(NAME)).map_or(beside.join(NAME), Into::into))
    }
}
