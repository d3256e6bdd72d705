//! Telling the caller how far a job has come, and hearing that it should stop.

use crate::MeasureError;

/// How far a job, or the opening of one source, has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The path, the URL without its secrets, or the name of what is being drawn.
    pub source: &'a str,
    /// What is being done to it.
    pub stage: &'static str,
    /// Of all the work on this source or job, from 0 to 1.
    pub fraction: f32,
}

/// Hears progress, from any thread, and returns false to cancel.
pub type Watcher<'a> = &'a (dyn Fn(Progress<'_>) -> bool + Sync);

/// Tells a watcher that the next of `count` steps begins, and gives its wish to cancel as an error.
pub fn tell(
    watcher: Watcher<'_>,
    stage: &'static str,
    source: &str,
    [done, count]: [usize; 2],
) -> Result<(), MeasureError> {
    watcher(Progress { source, stage, fraction: done as f32 / count as f32 })
        .then_some(())
        .ok_or(MeasureError::Cancelled)
}
