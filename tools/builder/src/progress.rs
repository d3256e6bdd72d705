//! Telling the caller how far a build has come, and hearing that it should stop.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::error::{BuildError, Fault, Result};

/// How far a build has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing, in a word.
    pub stage: &'static str,
    /// The part of the whole build that is done. It never falls.
    pub fraction: f32,
}

/// Hears of progress, from any thread but from one at a time. It returns false to cancel the build.
pub type Watcher<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

/// A stage's name, and its usual share of a large build's time.
pub(crate) struct Stage(&'static str, Range<f32>);

pub(crate) const READING: Stage = Stage("reading", 0.0..0.02);
pub(crate) const PREVIEWING: Stage = Stage("previewing", 0.02..0.03);
pub(crate) const CLUSTERING: Stage = Stage("clustering", 0.03..0.22);
pub(crate) const SIMPLIFYING: Stage = Stage("simplifying", 0.22..0.92);
pub(crate) const WRITING: Stage = Stage("writing", 0.92..1.0);
pub(crate) const MATCHING: Stage = Stage("matching borders", 0.0..0.05);
pub(crate) const COPYING: Stage = Stage("copying", 0.05..0.5);

/// A pass over the source's triangles on their way to the leaves, as its share of that stage in hundredths.
pub(crate) type Pass = u64;
pub(crate) const SURVEYED: Pass = 6;
pub(crate) const ROUTED: Pass = 14;
pub(crate) const WELDED: Pass = 68;

/// Adds up those passes, over all meshes.
#[derive(Default)]
pub(crate) struct Tally {
    done: AtomicU64,
    triangles: u64,
}

impl Tally {
    pub fn of(triangles: u64) -> Self {
        Self { triangles, ..Self::default() }
    }

    pub fn count(&self, reporter: &Reporter, pass: Pass, triangles: u64) -> Result<()> {
        let done = self.done.fetch_add(pass * triangles, Ordering::Relaxed);
        reporter.report(CLUSTERING, done as f32 / (100 * self.triangles).max(1) as f32)
    }
}

pub(crate) struct Reporter<'a> {
    watcher: Watcher<'a>,
    highest: Mutex<f32>,
    /// What the textures take of the time after reading.
    textures_share: OnceLock<f32>,
    cancelled: AtomicBool,
}

impl<'a> Reporter<'a> {
    pub fn new(watcher: Watcher<'a>) -> Self {
        Self { watcher, highest: Mutex::new(0.0), textures_share: OnceLock::new(), cancelled: AtomicBool::new(false) }
    }

    /// Puts a stage for textures after reading.
    pub fn expect_textures(&self, share: f32) {
        self.textures_share.get_or_init(|| share);
    }

    pub fn report_textures(&self, done: f32) -> Result<()> {
        self.tell("textures", READING.1.end + self.textures_span() * done)
    }

    fn textures_span(&self) -> f32 {
        self.textures_share.get().map_or(0.0, |share| share * (1.0 - READING.1.end))
    }

    /// Reports that `done` of a stage is done, and fails once the watcher has cancelled.
    pub fn report(&self, Stage(stage, span): Stage, done: f32) -> Result<()> {
        let alone = span.start + (span.end - span.start) * done.clamp(0.0, 1.0);
        self.tell(stage, alone + self.textures_span() * (1.0 - alone) / (1.0 - READING.1.end))
    }

    fn tell(&self, stage: &'static str, fraction: f32) -> Result<()> {
        let mut highest = self.highest.lock().expect("a watcher does not panic");
        *highest = highest.max(fraction);
        if self.cancelled() || !(self.watcher)(Progress { stage, fraction: *highest }) {
            self.cancelled.store(true, Ordering::Relaxed);
            return Err(Fault::Named(BuildError::Cancelled));
        }
        Ok(())
    }

    pub fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}
