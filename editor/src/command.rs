//! What a panel, or a part of the editor, may ask for. Commands run in order, once all the panels have been drawn.

use std::path::PathBuf;
use std::sync::Arc;

use vgeo_container::Container;
use vgeo_scene::{Object, PartEdit, Settings};

use crate::action::Action;
use crate::document::{Document, Member, Placement};
use crate::files::{Opened, Orphan, Stamp};
use crate::inspect::Subject;
use crate::measuring::{Job, Plan};
use crate::panels::Pane;
use crate::render::{Aim, Question};
use crate::state::{Dialog, Next};
use crate::viewing::Viewing;

pub type MemberEdit = Box<dyn FnOnce(&mut Object, &Container)>;

pub enum Command {
    /// Changes the document, as a step that can be undone under this label.
    Edit(String, Box<dyn FnOnce(&mut Document)>),
    /// The same for one instance, whose copy first leaves its grid.
    EditMember(&'static str, Member, MemberEdit),
    /// Scales the selection, or else everything, so that this measurement has this length.
    Rescale(usize, f64),
    /// Ends the area that is being measured.
    CloseArea,
    /// Gives the keys to the newest note's text.
    WriteNote,
    /// Stands the selection, or copies of it, on the scene's surfaces.
    Place(Placement),
    View(Box<dyn FnOnce(&mut Viewing)>),
    Act(Action),
    Open(Vec<String>),
    Add(Vec<String>),
    /// Opens what side b of a comparison draws.
    OpenSideB(String),
    /// Reads the scene's inputs again. With unsaved edits, it keeps them and asks.
    ReloadScene,
    /// Plans the selected recipe's route, and starts along it.
    WalkRoute,
    SaveAs(PathBuf, Next),
    /// Saves to the scene's own file, asking for one if it has none.
    Save(Next),
    /// Saves over a file, if it is still as it was when the user was asked.
    Replace(Stamp, Next),
    /// Takes what the scene's file now holds in place of the edits.
    Reload(Arc<Opened>),
    /// Shows why something was not done.
    Refuse(String),
    /// Goes on at once, or asks first if that would lose work.
    OnceSaved(Next),
    /// Waits until no dialog is open and no save under way, so that it never takes the place of a question.
    WhenFree(Box<Command>),
    /// Cancels the jobs that are writing, and goes on as [`Self::OnceSaved`] does.
    Abandon(Next),
    /// Goes on without saving.
    Proceed(Next),
    Dialog(Option<Dialog>),
    /// Replaces the dialog's text.
    Type(String),
    /// Opens the file browser on behalf of the open dialog.
    Browse,
    Recover(Arc<Orphan>),
    DiscardRecovery(Arc<Orphan>),
    /// Writes the recovery file now, because of what this sentence says.
    Rescue(String),
    RestartRenderer,
    /// Copies the view as a command line.
    Copy,
    Explain(Question),
    /// Asks what lies at a fraction of the width and height of a half of the view.
    Pick {
        half: usize,
        at: [f32; 2],
        aim: Aim,
    },
    /// Asks for the surface at such a place, and selects nothing.
    Probe {
        half: usize,
        at: [f32; 2],
    },
    Inspect(Option<Subject>),
    /// Changes what the measuring tools are set to do.
    Plan(Box<dyn FnOnce(&mut Plan)>),
    Measure(Job),
    Validate(Arc<Container>),
    Resize(Vec<[u32; 2]>),
    Reveal(Pane),
    DismissBanner,
}

#[derive(Default)]
pub struct Commands(pub Vec<Command>);

impl Commands {
    pub fn push(&mut self, command: Command) {
        self.0.push(command);
    }

    pub fn when_free(&mut self, command: Command) {
        self.push(Command::WhenFree(Box::new(command)));
    }

    pub fn act(&mut self, action: Action) {
        self.push(Command::Act(action));
    }

    pub fn edit(&mut self, label: impl Into<String>, edit: impl FnOnce(&mut Document) + 'static) {
        self.push(Command::Edit(label.into(), Box::new(edit)));
    }

    pub fn edit_member(
        &mut self,
        label: &'static str,
        member: Member,
        edit: impl FnOnce(&mut Object, &Container) + 'static,
    ) {
        self.push(Command::EditMember(label, member, Box::new(edit)));
    }

    pub fn hide_member(&mut self, member: Member, hidden: bool) {
        self.edit_member("Hide an instance", member, move |object, container| match container.part_count() {
            1 => object.hidden = hidden,
            _ => object.set_part(PartEdit { hidden, ..object.part(container, member.part) }),
        });
    }

    pub fn plan(&mut self, change: impl FnOnce(&mut Plan) + 'static) {
        self.push(Command::Plan(Box::new(change)));
    }

    pub fn measure(&mut self, job: Job) {
        self.push(Command::Measure(job));
    }

    pub fn view(&mut self, change: impl FnOnce(&mut Viewing) + 'static) {
        self.push(Command::View(Box::new(change)));
    }

    /// Sets a setting from its text. A value that it does not take is refused, with the reason.
    pub fn set(&mut self, key: &'static str, value: impl ToString) {
        let value: String = value.to_string();
        match Settings::default().set(key, &value) {
            Ok(()) => self.edit(format!("Set {key}"), move |document| {
                document.settings.set(key, &value).expect("what a setting takes does not depend on the others");
            }),
            Err(why) => self.push(Command::Refuse(why.to_string())),
        }
    }
}
