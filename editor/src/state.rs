//! All that the panels draw.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use egui::TextureId;
use glam::DVec3;
use vgeo_container::{Container, Location, is_url};
use vgeo_frame::{Report, ViewOptions};
use vgeo_scene::{Object, path_of};

use crate::app::arriving::Arriving;
use crate::document::{Document, History, Key, Sources};
use crate::files::{Opened, Orphan, Stamp, Task};
use crate::inspect::Inspection;
use crate::measuring::{Findings, Plan};
use crate::render::{Frame, Probed, Stage};
use crate::viewing::Viewing;

/// Why a tool is refused while a mesh is still being built.
pub const NOT_ON_A_PREVIEW: &str = "A preview cannot be measured or captured. Wait for the build, or cancel it.";

const MOST_RECENT: usize = 10;
const MOST_MESSAGES: usize = 500;
const LONGEST_MESSAGE: usize = 1200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

pub struct Message {
    pub severity: Severity,
    pub text: String,
}

/// What waits for unsaved work to be saved or given up.
#[derive(Clone)]
pub enum Next {
    Nothing,
    Quit,
    Show(Arc<Opened>),
}

#[derive(Clone)]
pub enum Dialog {
    Open,
    Add,
    SaveAs(Next),
    /// Asks for a path again, starting from one that could not be used.
    SaveAgain {
        path: PathBuf,
        why: String,
        next: Next,
    },
    /// Saving would replace a file that the user has not seen.
    Replace(Stamp, Next),
    /// The scene's file has changed to this, under unsaved edits.
    Changed(Arc<Opened>),
    Unsaved(Next),
    Recover(Arc<Orphan>),
    /// A bundle would pack a file that this mesh names, from outside its folders.
    Outside {
        mesh: PathBuf,
        file: PathBuf,
    },
    Help,
}

/// One frame's figures, for the plots.
pub struct Sample {
    pub number: u64,
    pub frame_ms: f32,
    pub report: Report,
}

#[derive(Default)]
pub struct State {
    pub history: History,
    /// What `inputs` hold, as far as is known.
    pub saved: Arc<Document>,
    /// What was opened, or else the file that was last saved.
    pub inputs: Vec<Location>,
    /// The scene file that saving writes.
    pub file: Option<PathBuf>,
    pub sources: Sources,
    pub arriving: Arriving,
    pub viewing: Viewing,
    /// A button of the pointer is down, so edits join into one step.
    pub dragging: bool,
    /// Of each half of the view, in pixels; none while it is not shown.
    pub sizes: Vec<[u32; 2]>,

    pub device: String,
    pub frame: Option<Frame>,
    /// Another frame is on its way.
    pub drawing: bool,
    /// The frame's pictures, and then a comparison's maps.
    pub textures: Vec<TextureId>,
    /// The surface under the pointer, where the picture's depth is not read back.
    pub probed: Option<Probed>,
    pub samples: VecDeque<Sample>,
    /// Why the renderer has stopped.
    pub stopped: Option<String>,
    /// Why the last frame was refused.
    pub undrawn: Option<String>,
    pub shader_error: Option<String>,

    pub inspection: Option<Arc<Inspection>>,
    /// The validator's findings; `None` while it runs. A damaged copy has the same hash, so they go by identity.
    pub validations: Vec<(Weak<Container>, Option<Vec<String>>)>,
    pub plan: Plan,
    pub findings: Findings,
    pub tasks: Vec<Arc<Task>>,
    pub messages: VecDeque<Message>,
    /// The last error, until it is dismissed.
    pub banner: Option<String>,
    pub dialog: Option<Dialog>,
    /// What has been typed into the dialog.
    pub typed: String,
    pub recent: Vec<Location>,
}

impl State {
    pub fn document(&self) -> &Arc<Document> {
        self.history.present()
    }

    /// Whether closing would lose work. Settings count only where there is a scene file to keep them.
    pub fn is_unsaved(&self) -> bool {
        let (now, saved): (&Document, &Document) = (self.document(), &self.saved);
        !now.has_same_world(saved)
            || now.cameras != saved.cameras
            || now.paths != saved.paths
            || self.file.is_some() && now.settings != saved.settings
    }

    /// The first input, unless it is a URL or built in.
    pub fn first_file(&self) -> Option<PathBuf> {
        self.inputs.first().map(|input| path_of(input.public())).filter(|path| path.is_absolute())
    }

    /// The document, if closing would lose it.
    pub fn unsaved(&self) -> Option<Arc<Document>> {
        self.is_unsaved().then(|| self.document().clone())
    }

    /// What there is to draw.
    pub fn stage(&self) -> Stage {
        let (document, sources): (Arc<Document>, Sources) = (self.document().clone(), self.sources.clone());
        Stage { document, sources, isolated: self.viewing.isolated.clone(), seconds: self.viewing.seconds }
    }

    /// What the active half of the view is asked to show.
    pub fn options(&self) -> ViewOptions {
        self.viewing.options(self.viewing.active, self.size(), self.document().settings)
    }

    /// The first selected object, which the gizmo and the panels show.
    pub fn primary(&self) -> Option<(Key, &Object)> {
        self.viewing.selection.iter().find_map(|&key| Some((key, self.document().objects.get(key)?)))
    }

    pub fn selection_bounds(&self) -> Option<[DVec3; 2]> {
        let objects = self.viewing.selection.iter().filter_map(|&key| Some((key, self.document().objects.get(key)?)));
        self.sources.bounds_of(objects, self.viewing.seconds)
    }

    /// The box round the scene, as it was last drawn.
    pub fn bounds(&self) -> Option<[DVec3; 2]> {
        self.frame.as_ref()?.bounds
    }

    /// Of the active half of the view.
    pub fn size(&self) -> [u32; 2] {
        self.sizes.get(self.viewing.active).copied().unwrap_or([1258, 646])
    }

    pub fn aspect(&self) -> f64 {
        f64::from(self.size()[0]) / f64::from(self.size()[1])
    }

    /// Of the active half of the view.
    pub fn report(&self) -> Option<&Report> {
        let pictures = &self.frame.as_ref()?.pictures;
        pictures.get(self.viewing.active).or(pictures.first()).map(|picture| &picture.report)
    }

    pub fn say(&mut self, severity: Severity, text: impl Into<String>) {
        let mut text: String = text.into();
        // Anything can be pasted, and an error repeats it.
        if text.len() > LONGEST_MESSAGE {
            text.replace_range(
                text.floor_char_boundary(LONGEST_MESSAGE / 2)
                    ..text.floor_char_boundary(text.len() - LONGEST_MESSAGE / 2),
                " … ",
            );
        }
        if severity == Severity::Error {
            self.banner = Some(text.clone());
        }
        if self.messages.back().is_none_or(|last| last.text != text) {
            self.messages.push_back(Message { severity, text });
        }
        if self.messages.len() > MOST_MESSAGES {
            self.messages.pop_front();
        }
    }

    /// A URL takes the place of one that differs from it only in its secrets, as when it has been signed again.
    pub fn note_recent(&mut self, input: &Location) {
        self.recent.retain(|other| other.public() != input.public());
        self.recent.insert(0, input.clone());
        self.recent.truncate(MOST_RECENT);
    }

    pub fn title(&self) -> String {
        let name = self.inputs.first().map(|input| file_name(input.public()));
        match name.or(self.is_unsaved().then_some("untitled".into())) {
            Some(name) => format!("{name}{} - vgeo", if self.is_unsaved() { "*" } else { "" }),
            None => "vgeo".to_owned(),
        }
    }
}

/// The last part of a path or URL, with none of a URL's secrets.
pub fn file_name(input: &str) -> Cow<'_, str> {
    fn last(text: &str) -> &str {
        text.rsplit(['/', std::path::MAIN_SEPARATOR]).find(|part| !part.is_empty()).unwrap_or(text)
    }
    if is_url(input) { last(Location::new(input).public()).to_owned().into() } else { last(input).into() }
}
