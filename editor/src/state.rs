//! All that the panels draw.

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use egui::TextureId;
use glam::DVec3;
use vgeo_container::{Container, Location, is_url};
use vgeo_frame::{Report, ViewOptions};
use vgeo_scene::{Object, Pin, path_of};

use crate::app::arriving::Arriving;
use crate::document::{Document, History, Key, Member, Sources};
use crate::files::{Opened, Orphan, Stamp, Task};
use crate::inspect::Inspection;
use crate::measuring::{Findings, Plan};
use crate::render::{Frame, Probed, Stage};
use crate::viewing::{Pivot, Viewing};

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
    /// Going on would cancel a job that is writing its results.
    Working(Next),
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
    /// A button of the pointer is down, or a placement that it asked for is on its way, so edits join into one step.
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
    /// Why the last edit was refused. Its banner goes with the next that is made.
    pub refusal: Option<String>,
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
            || now.presets != saved.presets
            || now.annotations != saved.annotations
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
        let Viewing { ref isolated, isolated_member, seconds, .. } = self.viewing;
        Stage { document, sources, isolated: isolated.clone(), isolated_member, seconds }
    }

    /// What the active half of the view is asked to show.
    pub fn options(&self) -> ViewOptions {
        self.viewing.options(self.viewing.active, self.size(), self.document())
    }

    /// The first selected object, which the gizmo and the panels show.
    pub fn primary(&self) -> Option<(Key, &Object)> {
        self.selected().next()
    }

    /// The point that an object turns and scales about, unless it shares one.
    pub fn pivot_of(&self, object: &Object) -> DVec3 {
        match (self.viewing.pivot, self.sources.bounds(object, self.viewing.seconds)) {
            (Pivot::Origin, _) | (_, None) => object.world_from_model(self.viewing.seconds).translation,
            (Pivot::Base, Some([min, max])) => min.midpoint(max).with_y(min.y),
            (_, Some([min, max])) => min.midpoint(max),
        }
    }

    /// The one that all the selected objects share, if they do.
    pub fn shared_pivot(&self) -> Option<DVec3> {
        let is_shared = self.viewing.pivot == Pivot::Selection || self.viewing.member.is_some();
        is_shared.then(|| self.selection_bounds()).flatten().map(|[min, max]| min.midpoint(max))
    }

    pub fn selected(&self) -> impl Iterator<Item = (Key, &Object)> {
        self.viewing.selection.iter().filter_map(|&key| Some((key, self.document().objects.get(key)?)))
    }

    /// The selection, or every object if nothing is selected.
    pub fn selection_or_all(&self) -> Arc<BTreeSet<Key>> {
        let all = || Arc::new(self.document().objects.iter().map(|(key, _)| key).collect());
        self.primary().map_or_else(all, |_| self.viewing.selection.clone())
    }

    /// Where a pin is in the world, unless its object is not shown.
    pub fn shown_place(&self, pin: &Pin) -> Option<DVec3> {
        let (key, document) = (Key(pin.object), self.document());
        let is_shown = document.objects.get(key).is_some_and(|object| self.shows(key, object));
        document.place_of(pin, &self.sources, self.viewing.seconds).filter(|_| is_shown)
    }

    /// Whether an object is not hidden by its eye, its layer, isolation or its category.
    pub fn shows(&self, key: Key, object: &Object) -> bool {
        self.viewing.isolated.as_ref().map_or(!object.hidden, |shown| shown.contains(&key))
            && !self.document().hides_layer_of(object)
            && (object.category & self.viewing.categories != 0 || self.document().is_always_visible(object))
    }

    /// The same for one instance, which may also be hidden as a part.
    pub fn shows_member(&self, member: Member) -> bool {
        member.find(self.document(), &self.sources).is_some_and(|(object, container)| {
            let only = self.viewing.isolated_member.filter(|only| only.key == member.key);
            self.shows(member.key, object)
                && only.map_or(!object.part(container, member.part).hidden, |only| only == member)
        })
    }

    /// The box that sections are placed in: the selection's, or else the scene's.
    pub fn focus_bounds(&self) -> Option<[DVec3; 2]> {
        self.selection_bounds().or(self.bounds())
    }

    pub fn selection_bounds(&self) -> Option<[DVec3; 2]> {
        if let Some(member) = self.viewing.member {
            return member.bounds(self.document(), &self.sources, self.viewing.seconds);
        }
        self.sources.bounds_of(self.selected(), self.viewing.seconds)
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

    pub fn refuse(&mut self, why: impl Into<String>) {
        self.say(Severity::Error, why);
        self.refusal.clone_from(&self.banner);
    }

    /// Takes down a refusal's banner, as something else has been done since.
    pub fn forget_refusal(&mut self) {
        let refusal = self.refusal.take();
        self.banner.take_if(|text| Some(&*text) == refusal.as_ref());
    }

    /// A job whose files would be lost if the scene were closed.
    pub fn writer(&self) -> Option<&Task> {
        self.tasks.iter().find(|task| task.writes && !task.is_cancelled()).map(|task| &**task)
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
