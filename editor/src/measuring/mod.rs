//! What the measuring tools are set to do. The tools themselves are `vgeo-measure`'s.

mod findings;
mod other;
mod scans;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use vgeo_measure::{Column, Comparison, Cost, MeasureError, Pose, Scene, Variation};
use vgeo_scene::{Camera, Settings, path_of};

use crate::render::{Question, SideB, Stage};
use crate::state::State;
pub use findings::{Audited, Counted, Explained, Findings, Heat, Occasion, Outcome, Profiled, Reopened, Swept};
pub use other::OtherInput;
pub use scans::{Deviated, ScanPair, Scans};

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
    /// Writes these rows of the table that is shown.
    SaveCosts(Arc<[usize]>),
    /// Finds the triangles that each cull removes from the view.
    CountCulls,
    Profile,
    SaveTrace,
    SaveGauges,
    SaveOutlines,
    Align,
    Deviation,
    SaveDeviation,
    Still,
    Film,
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

/// The tables of costs, in the order of `Costs::tables`.
pub const TABLES: [&str; 3] = ["Parts", "Meshes", "Materials"];

#[derive(Clone, Copy)]
pub struct CostPlan {
    /// An index into [`TABLES`].
    pub table: usize,
    /// The one that the heat map shows.
    pub column: Column,
    pub shows_heat: bool,
    pub is_in_sight: bool,
    /// The tables stay as they are while their rows are looked at one after another.
    pub is_held: bool,
}

impl CostPlan {
    pub fn is_wanted(&self) -> bool {
        self.shows_heat || self.is_in_sight && !self.is_held
    }
}

/// How stills and films are made.
#[derive(Clone)]
pub struct Present {
    /// The view takes the shape of the plan's size.
    pub has_guide: bool,
    pub is_labelled: bool,
    /// Without one, a film is of a turntable.
    pub path: Option<String>,
    pub turn_seconds: f64,
    pub fps: u32,
}

#[derive(Clone)]
pub struct Plan {
    pub from: Viewpoints,
    /// Along a path.
    pub steps: u32,
    /// Each result gets a new folder in this one. If it is empty, see [`State::results_folder`].
    pub folder: String,
    /// Of a capture, a still or a film, if not the view's.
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
    pub summary_size: [u32; 2],

    /// The settings of a sweep, each with its values as they were typed.
    pub varied: Vec<(&'static str, String)>,
    pub max_flip: f64,
    pub cost: Cost,
    /// The audit's heat map covers the view that it is of.
    pub shows_audit: bool,
    pub audit_map: AuditMap,
    pub costs: CostPlan,
    pub scans: Scans,
    pub present: Present,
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
            summary_size: Comparison::SUMMARY_SIZE,
            varied: vec![("lod.threshold", "0.5, 1, 2, 4, 8".to_owned())],
            max_flip: 0.02,
            cost: Cost::Time,
            shows_audit: true,
            audit_map: AuditMap::Picture,
            costs: CostPlan { table: 0, column: Column::DRAWN, shows_heat: false, is_in_sight: false, is_held: false },
            scans: Scans::default(),
            present: Present { has_guide: false, is_labelled: false, path: None, turn_seconds: 8.0, fps: 30 },
        }
    }
}

impl Plan {
    /// Gives side b an input. The settings that it starts with are there only to show some difference, and this is one.
    pub fn compare_with(&mut self, other: OtherInput) {
        if self.b_input.replace(other).is_none() && self.b_settings == Self::default().b_settings {
            self.b_settings.clear();
        }
    }

    pub fn side_b(&self, a: Stage) -> SideB {
        let mut settings: Settings = a.document.settings;
        // Each value came from its setting's own control, or from a capture that was checked.
        self.b_settings.iter().for_each(|(key, value)| _ = settings.set(key, value));
        let stage: Stage = match &self.b_input {
            Some(other) => {
                let own = Stage { document: other.document.clone(), sources: other.sources.clone(), ..a };
                if other.follows_a() { own } else { Stage { isolated: None, isolated_member: None, ..own } }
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
    /// The size whose shape the view takes, if it does.
    pub fn guide(&self) -> Option<[u32; 2]> {
        self.plan.size.filter(|_| self.plan.present.has_guide && self.viewing.fixed_size.is_none())
    }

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
