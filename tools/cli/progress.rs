//! A progress bar on standard error, with the time that is left. It shows only on a terminal.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use vgeo_container::Location;
use vgeo_measure::{MeasureError, Progress, Scene, Watcher};

use crate::text::plain;

const STEPS: u64 = 1000;
/// A job shows the time that it has left once it has run this long.
const SETTLING: Duration = Duration::from_secs(3);
/// Between two lines of a log.
const LOG_EVERY: Duration = Duration::from_secs(30);
/// A leap of so much of a job at once is work that it found done.
const LEAP: f32 = 0.1;

/// It leaves the screen when it is dropped.
pub struct Bar {
    bar: ProgressBar,
    pace: Mutex<Pace>,
}

/// How fast a job goes, since it began or last leapt.
struct Pace {
    since: Instant,
    from: f32,
    latest: f32,
    /// When a line was last written, if lines are to be written.
    logged: Option<Instant>,
}

impl Pace {
    fn left(&mut self, fraction: f32) -> Option<Duration> {
        if !(0.0..LEAP).contains(&(fraction - std::mem::replace(&mut self.latest, fraction))) {
            (self.since, self.from) = (Instant::now(), fraction);
        }
        let taken = Some(self.since.elapsed()).filter(|&taken| taken > SETTLING)?;
        Duration::try_from_secs_f32(taken.as_secs_f32() * (1.0 - fraction) / (fraction - self.from)).ok()
    }
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("[{bar:30}] {percent:>3}% {elapsed:>4} {wide_msg}");
        let bar = ProgressBar::new(STEPS).with_style(style.expect("the template is valid").progress_chars("=> "));
        Self { bar, pace: Mutex::new(Pace { since: Instant::now(), from: 0.0, latest: 0.0, logged: None }) }
    }

    /// One that writes a line now and then where there is no terminal, as in a batch system's log.
    pub fn logged() -> Self {
        let this = Self::new();
        this.pace().logged = this.bar.is_hidden().then(Instant::now);
        this
    }

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn show(&self, doing: &str, to: &str, fraction: f32) {
        let mut pace = self.pace();
        let left = pace.left(fraction).map(|left| format!("about {} left, ", HumanDuration(left))).unwrap_or_default();
        let message = plain(&format!("{left}{doing} {to}"));
        if let Some(logged) = pace.logged.as_mut().filter(|logged| logged.elapsed() > LOG_EVERY) {
            *logged = Instant::now();
            _ = writeln!(io::stderr(), "{:.0}% done, {message}", 100.0 * fraction);
        }
        self.bar.set_position((fraction * STEPS as f32) as u64);
        self.bar.set_message(message);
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
