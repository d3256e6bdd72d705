//! Work that goes on beside the panels.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use vgeo_measure::Progress;

use crate::state::file_name;

/// Lowers the priority of this thread, and of those that it starts, so that the panels answer while every core is busy.
/// Only Linux keeps a niceness for each thread.
pub fn yield_to_panels(niceness: i32) {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(niceness);
    #[cfg(not(target_os = "linux"))]
    let _ = niceness;
}

/// What a task is for.
#[derive(PartialEq, Eq)]
pub enum Purpose {
    Open,
    SideB,
    ReloadScene,
    ReloadSource(String),
    /// The build that a preview stands for, or some of the sources that wait.
    Build,
    Sew,
    Route,
    /// The measuring tool of this name.
    Measure(&'static str),
}

/// A load that shows its progress, and can be cancelled.
pub struct Task {
    /// A later task with the same purpose cancels this one.
    pub purpose: Option<Purpose>,
    /// It makes files that the user is waiting for.
    pub writes: bool,
    progress: Mutex<(String, f32)>,
    cancelled: AtomicBool,
    replaced: AtomicBool,
}

impl Task {
    pub fn new(purpose: Option<Purpose>, input: &str) -> Self {
        Self {
            purpose,
            writes: false,
            progress: Mutex::new((format!("{}: opening", file_name(input)), 0.0)),
            cancelled: false.into(),
            replaced: false.into(),
        }
    }

    pub fn writing(name: &str) -> Self {
        Self { writes: true, ..Self::new(None, name) }
    }

    /// What it is doing, and how much of that is done.
    pub fn progress(&self) -> (String, f32) {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Notes progress, and returns whether to go on.
    pub fn hear(&self, Progress { source, stage, fraction, .. }: Progress<'_>) -> bool {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) =
            (format!("{}: {stage}", file_name(source)), fraction);
        !self.is_cancelled()
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Cancels it because its scene has gone.
    pub fn give_way(&self) {
        self.replaced.store(true, Ordering::Relaxed);
        self.cancel();
    }

    pub fn has_given_way(&self) -> bool {
        self.replaced.load(Ordering::Relaxed)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

type Job = Box<dyn FnOnce() + Send>;

/// Runs writes one after another, so that the last asked for is the last made. Dropping it waits for them all.
pub struct Queue {
    jobs: Option<Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl Queue {
    pub fn start() -> Self {
        let (jobs, waiting) = channel::<Job>();
        Self {
            jobs: Some(jobs),
            thread: Some(std::thread::spawn(move || {
                yield_to_panels(5);
                waiting.into_iter().for_each(|job| job());
            })),
        }
    }

    pub fn push(&self, job: impl FnOnce() + Send + 'static) {
        _ = self.jobs.as_ref().map(|jobs| jobs.send(Box::new(job)));
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.jobs = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}
