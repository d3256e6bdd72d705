//! The editor without its window: one state, the commands that change it, and the threads that work for it.

mod actions;
mod browsing;
mod commands;
mod copying;
mod drawing;
mod input;
mod keeping;
mod loading;
mod measuring;
mod pacing;
mod previewing;
mod questions;
mod reloading;
mod reopening;
mod saving;

use std::collections::{BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::{CentralPanel, Context, Ui};

use crate::Launch;
use crate::command::{Command, Commands};
use crate::document::Document;
use crate::files::{
    KnownFile, Orphan, Queue, Recovery, Remembered, Watched, Watcher, WindowPlace, state_folder, yield_to_panels,
};
use crate::measuring::OtherInput;
use crate::panels::Scratch;
use crate::render::{Ask, RenderThread};
use crate::state::{Dialog, Severity, State};
use crate::ui::{self, Dock};

/// Builds come after the panels and the picture.
const NICENESS: i32 = 10;

/// What another thread wants done to the editor.
type Letter = Box<dyn FnOnce(&mut Editor) + Send>;

#[derive(Clone)]
struct Post {
    letters: Sender<Letter>,
    context: Context,
}

impl Post {
    fn send(&self, letter: impl FnOnce(&mut Editor) + Send + 'static) {
        // Nobody is left to tell once the editor has closed.
        _ = self.letters.send(Box::new(letter));
        self.context.request_repaint();
    }
}

pub struct Editor {
    pub state: State,
    /// Where the window is, for remembering.
    pub window: Option<WindowPlace>,
    pub closed: bool,
    dock: Dock,
    pub scratch: Scratch,
    launch: Launch,
    folder: PathBuf,
    context: Context,
    post: Post,
    letters: Receiver<Letter>,
    renderer: RenderThread,
    watcher: Watcher,
    jobs: Vec<JoinHandle<()>>,
    /// Held by the one measuring job that is drawing.
    bench_turn: Arc<Mutex<()>>,
    disk: Queue,
    known_file: KnownFile,
    /// Saves that are under way.
    saves: usize,
    /// What is done once the dialog has closed and the saves have ended.
    waiting: VecDeque<Letter>,
    keys: input::Keys,
    recovery: Arc<Mutex<Recovery>>,
    /// The unsaved document that the recovery file holds.
    recoverable: Option<Arc<Document>>,
    /// Writes of the recovery file that are under way. A large scene takes longer to write than to edit again.
    recovery_writes: usize,
    remembered: Remembered,
    /// When the recovery file and the remembered state are next brought up to date.
    keep_at: Option<Instant>,
    /// The keys went to a text field or a menu in the last frame.
    typing: bool,
    zoomed_at: Option<Instant>,
}

impl Editor {
    pub fn new(context: &Context, launch: Launch) -> Self {
        let (sender, letters) = channel::<Letter>();
        let post = Post { letters: sender, context: context.clone() };
        let folder: PathBuf = launch.state.clone().unwrap_or_else(state_folder);
        let mut state: State = State::default();
        let remembered: Remembered =
            Remembered::read(&folder).map_err(|why| state.say(Severity::Warning, why)).unwrap_or_default();
        state.recent = remembered.recent.clone();
        state.dialog = Orphan::find(&folder).map(|orphan| Dialog::Recover(Arc::new(orphan)));
        ui::dress(context);
        context.add_plugin(pacing::Pacer::default());
        context.set_zoom_factor(remembered.zoom);
        let changes: Post = post.clone();
        let mut editor = Self {
            state,
            window: remembered.window,
            closed: false,
            dock: Dock::new(&remembered.layout),
            scratch: Scratch::default(),
            context: context.clone(),
            letters,
            renderer: drawing::start(&launch, &post),
            watcher: Watcher::start(move |change| changes.send(move |editor| editor.file_changed(change))),
            jobs: Vec::new(),
            bench_turn: Arc::default(),
            disk: Queue::start(),
            known_file: KnownFile::default(),
            saves: 0,
            waiting: VecDeque::new(),
            keys: input::Keys::default(),
            recovery: Arc::new(Mutex::new(Recovery::new(&folder))),
            recoverable: None,
            recovery_writes: 0,
            remembered,
            keep_at: None,
            typing: false,
            zoomed_at: None,
            post,
            folder,
            launch,
        };
        editor.watch();
        editor.apply_launch_settings();
        if !editor.launch.inputs.is_empty() {
            editor.open(editor.launch.inputs.clone(), None);
        }
        editor
    }

    /// Draws the panels, and does what they ask.
    pub fn frame(&mut self, ui: &mut Ui) {
        self.read_letters();
        let mut out: Commands = Commands::default();
        let keyed: Commands = self.hear_input();
        ui::menu_bar(ui, &self.state, &mut self.dock, &mut out);
        ui::status_bar(ui, &self.state, &mut out);
        CentralPanel::no_frame().show(ui, |ui| self.dock.show(ui, &self.state, &mut self.scratch, &mut out));
        ui::dialog(&self.context, &self.state, &mut out);
        if !self.dock.shows_view() && !self.state.sizes.is_empty() {
            out.push(Command::Resize(Vec::new()));
        }
        out.0.into_iter().chain(keyed.0).for_each(|command| self.run(command));
        self.do_what_waits();
        if !self.context.input(|input| input.pointer.any_down()) {
            self.state.history.end_drag();
        }
        self.typing = self.context.text_edit_focused() || self.context.any_popup_open();
        self.let_time_pass();
        self.request_frame();
        self.keep_soon();
    }

    /// Takes in what the other threads have done.
    pub fn read_letters(&mut self) {
        while let Ok(letter) = self.letters.try_recv() {
            letter(self);
        }
    }

    /// Runs a job on a thread of its own, and hands the result to `then`, on this one.
    fn spawn<T: Send + 'static>(
        &mut self,
        job: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let post: Post = self.post.clone();
        self.jobs.retain(|job| !job.is_finished());
        self.jobs.push(std::thread::spawn(move || {
            yield_to_panels(NICENESS);
            match catch_unwind(AssertUnwindSafe(job)) {
                Ok(result) => post.send(|editor| then(editor, result)),
                Err(_) => post.send(|editor| editor.state.say(Severity::Error, "a job met a bug, and was given up")),
            }
        }));
    }

    fn watch(&self) {
        let other: Option<&OtherInput> = self.state.plan.b_input.as_ref();
        let inputs = self.state.inputs.iter().chain(other.map(|other| &other.name));
        let names: BTreeSet<&str> =
            self.state.sources.names().chain(other.into_iter().flat_map(|other| other.sources.names())).collect();
        // A recipe is a source.
        let is_scene = |input: &&String| vgeo_measure::is_toml(input) && !names.contains(input.as_str());
        let scenes = inputs.filter(is_scene).cloned().map(Watched::Scene);
        let sources = names.iter().flat_map(|&name| [Watched::Source(name.into()), Watched::Beside(name.into())]);
        let all: BTreeSet<Watched> =
            scenes.chain(sources).chain(self.launch.shaders.clone().map(Watched::Shaders)).collect();
        self.watcher.watch(all);
    }

    fn file_changed(&mut self, change: Result<Watched, String>) {
        match change {
            Ok(Watched::Scene(scene)) => {
                if self.state.inputs.contains(&scene) {
                    self.reload_scene();
                }
                if self.state.plan.b_input.as_ref().is_some_and(|other| other.name == scene) {
                    self.compare_with(scene);
                }
            }
            Ok(Watched::Source(source)) => self.reload_source(source, true),
            Ok(Watched::Beside(source)) => self.reload_source(source, false),
            Ok(Watched::Shaders(folder)) => self.renderer.ask(Ask::ReloadShaders(folder)),
            Err(why) => self.state.say(Severity::Warning, why),
        }
    }
}

impl Drop for Editor {
    /// Gives cancelled builds a moment to remove their temporary files. A job that waits on a server is left behind.
    fn drop(&mut self) {
        self.state.tasks.iter().for_each(|task| task.cancel());
        let began: Instant = Instant::now();
        while !self.jobs.iter().all(JoinHandle::is_finished) && began.elapsed().as_secs() < 3 {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}
