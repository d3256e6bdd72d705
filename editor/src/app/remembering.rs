//! Keeps the layout, the window and the recent files for the next run.

use std::path::{Path, PathBuf};

use egui::Context;

use super::delay::Delay;
use super::jobs::{Jobs, Message};
use crate::files::{Remembered, make_private};
use crate::state::{Severity, State};

pub struct Remembering {
    folder: PathBuf,
    written: Remembered,
    delay: Delay,
}

impl Remembering {
    /// Reads what the last run kept.
    pub fn start(folder: PathBuf, state: &mut State, jobs: &Jobs) -> Self {
        let written = Remembered::read(&folder).map_err(|why| state.say(Severity::Warning, why)).unwrap_or_default();
        state.recent = written.recent.iter().map(Into::into).collect();
        let kept = folder.clone();
        jobs.write(move || make_private(&kept).err().map(|why| Message::Say(Severity::Warning, why)));
        Self { folder, written, delay: Delay::default() }
    }

    /// The state folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn written(&self) -> &Remembered {
        &self.written
    }

    /// Writes a moment after the file falls behind.
    pub fn follow(&mut self, now: Remembered, jobs: &Jobs, context: &Context) {
        if self.delay.has_passed(now != self.written, context) {
            self.write(now, jobs);
        }
    }

    pub fn write(&mut self, now: Remembered, jobs: &Jobs) {
        if std::mem::replace(&mut self.written, now.clone()) != now {
            let folder = self.folder.clone();
            jobs.write(move || {
                let why =
                    format!("{}: the layout cannot be remembered: {}", folder.display(), now.write(&folder).err()?);
                Some(Message::Say(Severity::Warning, why))
            });
        }
    }
}
