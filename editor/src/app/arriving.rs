//! What goes on after a scene is first shown: previews are built, the rest of its sources opened, and its tiles sewn.

use std::time::{Duration, Instant};

use vgeo_measure::{MeasureError, Sewn, Tiles, open_source};
use vgeo_scene::{Camera, Model};

use super::jobs::{Ended, Jobs, Message};
use crate::document::{Objects, Sources};
use crate::files::{Opened, Purpose, Task};
use crate::state::{NOT_ON_A_PREVIEW, Severity, State, file_name};

/// Sources that wait are handed over this often...
const BATCH: Duration = Duration::from_millis(500);
/// ...and less often in a larger scene, as each hand-over visits all of it.
const BATCH_PER_OBJECT: Duration = Duration::from_micros(100);

#[derive(Default)]
pub struct Arriving {
    /// The camera that framed what had come, until the user moves it.
    framing: Option<Camera>,
    /// The tiles that were last sewn, and what they were found in.
    sewn: Option<(Tiles, Objects, Sources)>,
    /// A capture is shown as it was taken.
    is_final: bool,
}

impl Arriving {
    pub fn of(opened: &Opened, camera: Camera) -> Self {
        Self {
            framing: opened.document.cameras.is_empty().then_some(camera),
            sewn: None,
            is_final: opened.capture.is_some(),
        }
    }
}

pub enum Arrived {
    /// The end of the build that a preview stood for.
    Built {
        source: String,
        preview: Option<Model>,
        ended: Ended<Model>,
    },
    /// Some of the sources that waited.
    Opened(Ended<Vec<(String, Result<Model, String>)>>),
    Sewn(Ended<Sewn>),
}

/// Starts the next of those jobs, unless one is under way.
pub fn go_on(state: &mut State, jobs: &mut Jobs) {
    if !state.sources.has_previews() {
        return sew(state, jobs);
    }
    state.viewing.comparing = false;
    if state.tasks.iter().any(|task| task.purpose == Some(Purpose::Build)) {
        return;
    }
    let waiting: Vec<_> = state.sources.waiting().map(str::to_owned).collect();
    let previewed = state.sources.previewed().next().map(str::to_owned);
    if let Some(first) = waiting.first() {
        let (task, span) = (
            Task::new(Some(Purpose::Build), first),
            BATCH.max(BATCH_PER_OBJECT * state.document().objects.len() as u32),
        );
        let open = move |task: &Task| {
            let began = Instant::now();
            let due = waiting
                .into_iter()
                .enumerate()
                .take_while(|&(nth, _)| nth == 0 || began.elapsed() < span && !task.is_cancelled());
            let open = |source: &str| open_source(source, &|progress| task.hear(progress)).map_err(|it| it.to_string());
            Ok(due.map(|(_, source)| (source.clone(), open(&source))).collect())
        };
        jobs.start(state, task, open, |ended| Message::Arrived(Arrived::Opened(ended)));
    } else if let Some(source) = previewed {
        let (preview, name) = (state.sources.get(&source).cloned(), source.clone());
        let build = move |task: &Task| open_source(&name, &|progress| task.hear(progress));
        let task = Task::new(Some(Purpose::Build), &source);
        jobs.start(state, task, build, |ended| Message::Arrived(Arrived::Built { source, preview, ended }));
    }
}

fn sew(state: &mut State, jobs: &mut Jobs) {
    let objects = state.document().objects.clone();
    let is_known =
        |(_, known, sources): &(Tiles, Objects, Sources)| known.is_same(&objects) && *sources == state.sources;
    if state.dragging || state.arriving.is_final || state.arriving.sewn.as_ref().is_some_and(is_known) {
        return;
    }
    let tiles = if state.sources.names().nth(1).is_some() { state.sources.tiles(&objects) } else { Tiles::default() };
    let before = state.arriving.sewn.replace((tiles.clone(), objects, state.sources.clone()));
    if before.unwrap_or_default().0 == tiles {
        return;
    }
    if tiles.is_empty() {
        state.tasks.iter().filter(|task| task.purpose == Some(Purpose::Sew)).for_each(|task| task.cancel());
        return state.sources.set_sewn(Default::default());
    }
    let sew = move |task: &Task| tiles.sew(&|progress| task.hear(progress));
    jobs.start(state, Task::new(Some(Purpose::Sew), "tiles"), sew, |ended| Message::Arrived(Arrived::Sewn(ended)));
}

pub fn take(state: &mut State, arrived: Arrived) {
    match arrived {
        Arrived::Built { source, preview, ended } => take_built(state, &source, preview, ended),
        Arrived::Opened(ended) => take_opened(state, ended),
        Arrived::Sewn(ended) => {
            let Some(Sewn { models, warnings }) = ended.success(state) else { return };
            warnings.into_iter().for_each(|warning| state.say(Severity::Warning, warning));
            state.sources.set_sewn(models);
        }
    }
    if !state.sources.has_previews() {
        state.banner.take_if(|text| text == NOT_ON_A_PREVIEW);
    }
}

fn take_built(state: &mut State, source: &str, preview: Option<Model>, ended: Ended<Model>) {
    let built = ended.result(state);
    // Another scene, or a reload, may have taken the preview's place.
    if state.sources.get(source) != preview.as_ref() {
        return;
    }
    state.samples.clear();
    match built {
        Ok(model) => {
            state.say(Severity::Note, format!("Built {}.", file_name(source)));
            take_model(state, source, model);
        }
        Err(MeasureError::Cancelled) => {
            let why = format!("{source}: its build was cancelled; reopen the scene to build it");
            state.sources.set_missing(source, why);
        }
        Err(error) => state.sources.set_missing(source, error.to_string()),
    }
}

fn take_model(state: &mut State, source: &str, model: Model) {
    for warning in model.container().iter().flat_map(|built| &built.summary().warnings) {
        state.say(Severity::Warning, format!("{source}: {warning}"));
    }
    state.sources.set(source, model);
}

fn take_opened(state: &mut State, ended: Ended<Vec<(String, Result<Model, String>)>>) {
    let is_replaced = ended.is_replaced();
    let Ok(opened) = ended.result(state) else {
        for source in state.sources.waiting().filter(|_| !is_replaced).map(str::to_owned).collect::<Vec<_>>() {
            state
                .sources
                .set_missing(&source, format!("{source}: its opening was cancelled; reopen the scene to see it"));
        }
        return;
    };
    for (source, model) in opened {
        match model {
            _ if !state.sources.is_waiting(&source) => {}
            Ok(model) => take_model(state, &source, model),
            Err(why) => {
                state.say(Severity::Warning, format!("a source is missing, and its objects are not drawn: {why}"));
                state.sources.set_missing(&source, why);
            }
        }
    }
    let shown = state.document().objects.iter().filter(|(_, object)| !object.hidden);
    let bounds = state.sources.bounds_of(shown, state.viewing.seconds);
    if let Some(bounds) = bounds.filter(|_| state.arriving.framing == Some(state.viewing.camera())) {
        state.viewing.look_through(Camera::framing(bounds, state.aspect()));
        state.arriving.framing = Some(state.viewing.camera());
    }
}
