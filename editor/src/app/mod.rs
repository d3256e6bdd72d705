//! The editor without its window. [`Editor`] hands each command from a panel, and each message from a thread, to the
//! part whose job it is. A part that needs another's help asks for it with a command.

mod actions;
pub(crate) mod arriving;
mod browsing;
mod brushing;
mod copying;
mod costing;
mod delay;
mod drawing;
mod editing;
mod input;
mod inspecting;
mod jobs;
mod loading;
mod measuring;
mod pacing;
mod pinning;
mod placing;
mod recovering;
mod remembering;
mod reopening;
mod saving;
mod tools;
mod watching;

use std::collections::VecDeque;
use std::sync::Arc;

use egui::{CentralPanel, Context, Ui};
use vgeo_container::Location;
use vgeo_gpu::Gpu;
use vgeo_measure::is_panorama;
use vgeo_scene::{absolute_source, source_of};

use crate::Launch;
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::document::{Document, History};
use crate::files::{KnownFile, Opened, Orphan, Remembered, Watched, WindowPlace, state_folder};
use crate::measuring::Job;
use crate::panels::{Pane, Scratch};
use crate::render::{Ask, Event, Question};
use crate::state::{Dialog, Next, State};
use crate::ui::{self, Dock};
use browsing::Browser;
use drawing::Drawing;
use input::Keys;
use jobs::{Jobs, Message};
use loading::Loader;
use measuring::Measuring;
use placing::Placer;
use recovering::Recovering;
use remembering::Remembering;
use saving::Saving;
use watching::Watching;

pub struct Editor {
    pub state: State,
    /// Where the window is, for remembering.
    pub window: Option<WindowPlace>,
    pub closed: bool,
    pub scratch: Scratch,
    dock: Dock,
    launch: Launch,
    context: Context,
    keys: Keys,
    browser: Browser,
    /// What is done once the dialog has closed and the saves have ended.
    waiting: VecDeque<Command>,
    drawing: Drawing,
    watching: Watching,
    measuring: Measuring,
    placer: Placer,
    saving: Saving,
    recovering: Recovering,
    remembering: Remembering,
    jobs: Jobs,
}

impl Editor {
    pub fn new(context: &Context, launch: Launch) -> Self {
        let (mut state, jobs) = (State::default(), Jobs::new(context));
        let remembering = Remembering::start(launch.state.clone().unwrap_or_else(state_folder), &mut state, &jobs);
        state.dialog = Orphan::find(remembering.folder()).map(|orphan| Dialog::Recover(Arc::new(orphan)));
        state.viewing.samples = launch.samples.unwrap_or(state.viewing.samples);
        ui::dress(context);
        context.add_plugin(pacing::Pacer::default());
        context.set_zoom_factor(remembering.written().zoom);
        let mut editor = Self {
            state,
            window: remembering.written().window,
            closed: false,
            scratch: Scratch::default(),
            dock: Dock::with_newer_panes(&remembering.written().layout, remembering.written().panes),
            context: context.clone(),
            keys: Keys::default(),
            browser: Browser::default(),
            waiting: VecDeque::new(),
            drawing: Drawing::new(&launch, context),
            watching: Watching::start(launch.shaders.clone(), &jobs),
            measuring: Measuring::default(),
            placer: Placer::default(),
            saving: Saving::default(),
            recovering: Recovering::new(remembering.folder()),
            remembering,
            jobs,
            launch,
        };
        editor.apply_launch_settings();
        editor.run(Command::Open(editor.launch.inputs.clone()));
        editor
    }

    /// Draws the panels, and does what they ask.
    pub fn frame(&mut self, ui: &mut Ui) {
        self.state.dragging = self.context.input(|input| input.pointer.any_down()) || self.placer.is_waiting();
        self.read_messages();
        let mut out = Commands::default();
        let keyed = self.keys.hear(&self.context, self.state.dialog.is_some());
        ui::menu_bar(ui, &self.state, &mut self.dock, &mut out);
        ui::status_bar(ui, &self.state, &mut out);
        CentralPanel::no_frame().show(ui, |ui| self.dock.show(ui, &self.state, &mut self.scratch, &mut out));
        if !self.browser.show(&self.context, &self.state, &mut out) {
            ui::dialog(&self.context, &self.state, &mut out);
        }
        out.0.extend(ui::take_complaint(&self.context).map(Command::Refuse));
        if !self.dock.shows(Pane::View) && !self.state.sizes.is_empty() {
            out.push(Command::Resize(Vec::new()));
        }
        out.0.into_iter().chain(keyed.0).for_each(|command| self.run(command));
        self.run_what_waits();
        if !self.state.dragging && !self.placer.is_waiting() {
            self.state.history.end_drag();
        }
        self.state.inspection.take_if(|it| !self.state.viewing.selection.contains(&it.subject.key));
        self.keys.note_focus(&self.context);
        let is_held = self.scratch.view.surface.take_awaited();
        self.context.with_plugin(|pacer: &mut pacing::Pacer| pacer.is_held = is_held);
        self.follow_sources();
        self.drawing.let_time_pass(&mut self.state);
        self.state.plan.costs.is_in_sight = self.dock.shows(Pane::Costs);
        self.drawing.request_frame(&mut self.state, &mut self.scratch, &mut self.jobs);
        costing::follow(&mut self.state, &self.context);
        if self.state.lacks_deviation() {
            self.run(Command::Measure(Job::Deviation));
        }
        self.keep_files();
    }

    /// Does all of a frame's work that needs no panels, for a window that is hidden or has no area.
    pub fn work_unseen(&mut self) {
        self.read_messages();
        self.run_what_waits();
        self.follow_sources();
        self.keep_files();
    }

    pub fn run(&mut self, command: Command) {
        self.context.request_repaint();
        let is_free = self.is_free();
        let (state, mut out) = (&mut self.state, Commands::default());
        match command {
            Command::Edit(label, edit) => _ = editing::edit(state, &label, edit),
            Command::EditMember(label, member, edit) => editing::edit_member(state, label, member, edit),
            Command::Rescale(gauge, length) => editing::rescale(state, gauge, length),
            Command::CloseArea => pinning::close(state),
            Command::WriteNote => self.scratch.writes_note = true,
            Command::Place(placement) => self.placer.ask(state, &self.drawing, placement),
            Command::View(change) => change(&mut state.viewing),
            Command::Act(action) if action.is_enabled(state) => actions::perform(state, action, &mut out),
            Command::Act(_) => {}
            Command::Open(inputs) | Command::Add(inputs) if inputs.is_empty() => {}
            Command::Open(inputs) if inputs.iter().all(|input| is_panorama(input)) => self.loader().add(inputs),
            Command::Open(inputs) => self.loader().open(inputs, None),
            Command::Add(inputs) => self.loader().add(inputs),
            Command::OpenSideB(input) => self.loader().open_side_b(input),
            Command::ReloadScene => self.loader().reload_scene(),
            Command::Reload(opened) => loading::take_reloaded(state, &self.saving, &opened),
            Command::WalkRoute => self.loader().walk_route(),
            Command::Save(next) => match state.file.clone() {
                Some(path) => self.saving.start(state, &self.jobs, path, None, next),
                None => self.show_dialog(Some(Dialog::SaveAs(next))),
            },
            Command::SaveAs(path, next) => self.saving.start(state, &self.jobs, path, None, next),
            Command::Replace(found, next) => {
                self.saving.start(state, &self.jobs, found.path.clone(), Some(found), next)
            }
            Command::OnceSaved(Next::Nothing) | Command::Proceed(Next::Nothing) => {}
            Command::Abandon(next) => {
                state.tasks.iter().filter(|task| task.writes).for_each(|task| task.cancel());
                out.push(Command::OnceSaved(next));
            }
            Command::OnceSaved(next) if state.writer().is_some() => self.show_dialog(Some(Dialog::Working(next))),
            Command::OnceSaved(next) if state.is_unsaved() => self.show_dialog(Some(Dialog::Unsaved(next))),
            Command::OnceSaved(next) => out.push(Command::Proceed(next)),
            Command::Proceed(Next::Show(opened)) => self.show(&opened, &mut out),
            Command::Proceed(Next::Quit) => self.quit(),
            Command::WhenFree(command) if is_free => out.push(*command),
            Command::WhenFree(command) => self.waiting.push_back(*command),
            Command::Refuse(why) => state.refuse(why),
            Command::Dialog(dialog) => self.show_dialog(dialog),
            Command::Type(text) => state.typed = text,
            Command::Browse => self.browser = Browser::open(state),
            Command::Recover(orphan) => self.loader().open(vec![source_of(&orphan.scene)], Some(orphan)),
            Command::DiscardRecovery(orphan) => self.jobs.write(move || {
                orphan.discard();
                None
            }),
            Command::Rescue(why) => self.rescue(why),
            Command::Copy => copying::copy_command(state, &self.jobs, self.remembering.folder(), &self.context),
            Command::Pick { half, at, aim } => self.drawing.ask(Ask::Pick { half, at, aim }),
            Command::Probe { half, at } => self.drawing.ask(Ask::Probe { half, at }),
            Command::Explain(about) => {
                state.findings.asked_at = if let Question::At(at) = about { Some(at) } else { None };
                self.drawing.ask(Ask::Explain { half: state.viewing.active, about });
            }
            Command::RestartRenderer => {
                state.banner = None;
                self.drawing.restart(state, &mut self.jobs);
            }
            Command::Inspect(subject) => inspecting::inspect(state, &mut self.jobs, subject),
            Command::Validate(container) => inspecting::validate(state, &mut self.jobs, container),
            Command::Plan(change) => {
                state.forget_refusal();
                change(&mut state.plan);
            }
            Command::Measure(job) => {
                let device = self.drawing.device(state);
                self.measuring.start(state, &mut self.jobs, device, job, &mut out);
            }
            Command::Resize(sizes) => state.sizes = sizes,
            Command::Reveal(pane) => self.dock.reveal(pane),
            Command::DismissBanner => state.banner = None,
        }
        out.0.into_iter().for_each(|command| self.run(command));
    }

    /// Quits as Ctrl+Q does.
    pub fn close(&mut self) {
        if self.state.dialog.is_none() && self.keys.quit_after_typing() {
            return self.context.request_repaint();
        }
        self.run(Command::Act(Action::Quit));
    }

    /// Writes the recovery file now, and says so along with why.
    pub fn rescue(&mut self, why: String) {
        self.recovering.rescue(&mut self.state, &self.saving, &self.jobs, why);
    }

    /// The same, for an editor that cannot go on: it waits for the file, and gives the sentence.
    pub fn rescue_and_wait(&mut self, why: &str) -> String {
        self.recovering.rescue_and_wait(&self.state, &self.saving, &mut self.jobs, why)
    }

    /// Takes the device of a window that has just been made, if that is the best one.
    pub fn use_window(&mut self, gpu: Option<Gpu>) {
        self.drawing.use_window(gpu, &mut self.state, &mut self.jobs);
    }

    fn read_messages(&mut self) {
        while let Some(message) = self.jobs.next_message() {
            self.hear(message);
        }
    }

    fn run_what_waits(&mut self) {
        if let Some(Dialog::Working(next)) = self.state.dialog.clone().filter(|_| self.state.writer().is_none()) {
            self.show_dialog(None);
            // A job that failed, or has a question, must be heard.
            if self.state.banner.is_none() && self.waiting.is_empty() {
                self.run(Command::OnceSaved(next));
            }
        }
        while self.is_free()
            && !self.closed
            && let Some(command) = self.waiting.pop_front()
        {
            self.run(command);
        }
    }

    fn keep_files(&mut self) {
        if !self.closed {
            self.recovering.follow(&self.state, &self.saving, &self.jobs, &self.context);
            self.remembering.follow(self.to_remember(), &self.jobs, &self.context);
        }
    }

    fn hear(&mut self, message: Message) {
        let (state, mut out) = (&mut self.state, Commands::default());
        match message {
            Message::Say(severity, text) => state.say(severity, text),
            Message::Renderer { event: Event::Placed(placed), .. } => self.placer.take(state, &self.drawing, placed),
            Message::Renderer { event: Event::Touched(brush, touched), .. } => {
                if self.placer.is_waiting() {
                    brushing::apply(state, &mut self.jobs, brush, touched);
                }
                self.placer.take(state, &self.drawing, Ok(Default::default()));
            }
            Message::Renderer { generation, event } => {
                if matches!(event, Event::Started(_) | Event::Stopped(_)) {
                    self.placer = Placer::default();
                }
                self.drawing.hear(state, &mut self.jobs, generation, event, &mut out)
            }
            Message::FileChanged(Watched::Scene(scene)) => {
                if state.inputs.iter().any(|input| input.public() == scene) {
                    out.push(Command::ReloadScene);
                }
                if state.plan.b_input.as_ref().is_some_and(|other| other.name.public() == scene) {
                    out.push(Command::OpenSideB(scene));
                }
            }
            Message::FileChanged(Watched::Source(source)) if state.document().is_lit_by(&source) => {
                self.loader().reload_panorama(source)
            }
            Message::FileChanged(Watched::Source(source)) => self.loader().reload_source(source, true),
            Message::FileChanged(Watched::Beside(source)) => self.loader().reload_source(source, false),
            Message::FileChanged(Watched::Shaders(folder)) => self.drawing.ask(Ask::ReloadShaders(folder)),
            Message::Loaded(ended) => {
                ended
                    .success(state)
                    .into_iter()
                    .for_each(|loaded| loading::take(state, &self.saving, loaded, &mut out));
            }
            Message::Arrived(arrived) => arriving::take(state, arrived),
            Message::Measured(ended) => measuring::take(state, *ended, &self.context, &mut out),
            Message::Saved(saved) => self.saving.finish(state, saved, &mut out),
            Message::Recovered(recovered) => self.recovering.finish(state, recovered),
            Message::Copied(line) => copying::copy(state, line, &self.context),
            Message::Inspected(inspection) => state.inspection = inspection,
            Message::Pinned { subject, seconds } => pinning::take(state, &subject, seconds, &mut out),
            Message::Validated(subject, findings) => inspecting::validated(state, &subject, findings),
        }
        out.0.into_iter().for_each(|command| self.run(command));
    }

    fn loader(&mut self) -> Loader<'_> {
        Loader { state: &mut self.state, jobs: &mut self.jobs }
    }

    fn follow_sources(&mut self) {
        arriving::go_on(&mut self.state, &mut self.jobs);
        let State { plan, history, sources, .. } = &mut self.state;
        plan.b_input.iter_mut().for_each(|other| other.follow(history.present(), sources));
        self.watching.follow(&self.state);
    }

    /// Whether no dialog is open, and no save under way that may open one.
    fn is_free(&self) -> bool {
        self.state.dialog.is_none() && !self.saving.is_under_way()
    }

    fn show_dialog(&mut self, dialog: Option<Dialog>) {
        // An error from before would be taken for the job's.
        self.state.banner.take_if(|_| matches!(dialog, Some(Dialog::Working(_))));
        self.state.typed = match &dialog {
            Some(Dialog::SaveAgain { path, .. }) => source_of(path),
            Some(Dialog::SaveAs(_)) => source_of(&saving::suggested_path(&self.state)),
            _ => String::new(),
        };
        (self.state.dialog, self.browser) = (dialog, Browser::default());
        self.keys.wait_for_dialog();
    }

    fn show(&mut self, opened: &Opened, out: &mut Commands) {
        loading::show(&mut self.state, opened);
        self.state.viewing.samples = self.launch.samples.unwrap_or(self.state.viewing.samples);
        (self.scratch, self.placer) = (Scratch::default(), Placer::default());
        self.saving.known = KnownFile::new(opened.stamp.clone());
        reopening::reopen(&mut self.state, opened.capture.clone(), out);
        match opened.orphan.clone() {
            Some(orphan) => self.recovering.adopt(&mut self.state, &self.saving, &self.jobs, orphan),
            None => loading::announce(&mut self.state, "Opened", opened),
        }
        let launched = self.launch.inputs.iter().map(|input| Location::new(absolute_source(input)));
        if launched.eq(opened.inputs.iter().cloned()) {
            self.apply_launch_settings();
        }
    }

    fn apply_launch_settings(&mut self) {
        let mut document = Document::clone(self.state.document());
        for (key, value) in &self.launch.settings {
            // `run` has refused those that do not apply.
            _ = document.settings.set(key, value);
        }
        self.state.history = History::new(Arc::new(document));
    }

    fn quit(&mut self) {
        self.closed = true;
        self.recovering.clear(&self.jobs);
        self.remembering.write(self.to_remember(), &self.jobs);
    }

    fn to_remember(&self) -> Remembered {
        Remembered::new(self.window, self.context.zoom_factor(), self.dock.layout(), &self.state.recent)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.state.tasks.iter().for_each(|task| task.cancel());
    }
}
