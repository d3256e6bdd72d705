//! A progress bar on standard error, which shows only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use vgeo_container::Location;
use vgeo_measure::{MeasureError, Progress, Scene, Watcher};

use crate::text::plain;

const STEPS: u64 = 1000;

/// It leaves the screen when it is dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("[{bar:30}] {percent:>3}% {elapsed:>4} {wide_msg}");
        Self(ProgressBar::new(STEPS).with_style(style.expect("the template is valid").progress_chars("=> ")))
    }

    pub fn show(&self, doing: &str, to: &str, fraction: f32) {
        self.0.set_position((fraction * STEPS as f32) as u64);
        self.0.set_message(plain(&format!("{doing} {to}")));
    }

    /// [`Self::show`] for a watcher. It never cancels, since a signal ends the process.
    pub fn hear(&self, doing: &str, to: &str, fraction: f32) -> bool {
        self.show(doing, to, fraction);
        true
    }
}

/// Runs a job with a bar that shows how far it has come.
pub fn watched<T>(job: impl FnOnce(Watcher<'_>) -> T) -> T {
    let bar: Bar = Bar::new();
    job(&|Progress { source, stage, fraction, .. }: Progress<'_>| bar.hear(stage, source, fraction))
}

/// Opens inputs as one scene, showing any build.
pub fn open_scene(inputs: &[Location], timeout: Option<Duration>) -> Result<Scene, MeasureError> {
    watched(|watcher| Scene::open_within(inputs, timeout, watcher))
}
