//! What the measuring tools are set to do. The tools themselves are `vgeo-measure`'s.

mod findings;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use vgeo_container::Location;
use vgeo_measure::{Cost, MeasureError, Pose, Scene, Variation};
use vgeo_scene::{Camera, Settings, path_of};

use crate::document::{Document, Sources};
use crate::render::{Question, SideB, Stage};
use crate::state::State;
pub use findings::{Audited, Explained, Findings, Occasion, Outcome, Reopened, Swept};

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
    /// Lets bundles pack from a file or a folder, and takes the capture that lacked it.
    CaptureWith(PathBuf),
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
    pub name: Location,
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
    /// The files and folders outside a mesh's own that the user has let this scene's bundles pack.
    pub allowed: Vec<PathBuf>,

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
    pub audit_map: AuditMap,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            from: Viewpoints::View,
            steps: 25,
            folder: String::new(),
            size: None,
            bundle: false,
            allowed: Vec::new(),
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
            audit_map: AuditMap::Picture,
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

impl State {
    /// The plan's folder, or else `vgeo-captures`: beside the first input if that is a file, or in the home folder.
    pub fn results_folder(&self) -> PathBuf {
        let typed: Option<PathBuf> = crate::files::inputs_of(&self.plan.folder).first().map(|typed| path_of(typed));
        let beside: Option<PathBuf> =
            self.first_file().and_then(|input| Some(input.parent()?.to_owned())).or_else(dirs::home_dir);
        let beside: PathBuf = beside.unwrap_or_default();
        const NAME: &str = "vgeo-captures";
        typed.unwrap_or_else(|| beside.ancestors().find(|it| it.ends_with(NAME)).map_or(beside.join(NAME), Into::into))
    }
}

/// What an audit's map shows.
#[derive(Clone, Copy, PartialEq)]
pub enum AuditMap {
    /// Where the picture differs from the source's.
    Picture,
    /// How far the surface is from the source's.
    Distance,
}
