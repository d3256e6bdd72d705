//! Parts that would not load: when each is tried again, and what the user is told.

use std::time::{Duration, Instant};

use vgeo_container::{Container, ContainerError};

/// Failures after which waiting for a part to load is given up, though it is still retried.
const PATIENCE: u32 = 4;

/// The record of a part that would not load.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Failure {
    count: u32,
    /// `None` if asking again is of no use.
    pub retry_at: Option<Instant>,
}

impl Failure {
    /// Counts one more, and doubles the wait before the next try, up to 8 seconds.
    pub fn note(&mut self, error: &ContainerError) {
        self.retry_at = error.is_transient().then(|| Instant::now() + Duration::from_millis(125 << self.count.min(6)));
        self.count += 1;
    }

    pub fn bars(&self, now: Instant) -> bool {
        self.count > 0 && self.retry_at.is_none_or(|due| now < due)
    }

    pub fn is_hopeless(&self) -> bool {
        self.count >= PATIENCE || (self.count > 0 && self.retry_at.is_none())
    }
}

/// What stands between the parts that are wanted and the GPU.
#[derive(Clone, Copy, Default)]
pub(crate) struct Backlog {
    /// Parts that are on their way.
    pub coming: u32,
    /// Parts that are barred by a failure.
    pub failed: u32,
    /// Whether any of those is still worth waiting for.
    pub has_hope: bool,
    /// When the first of them is tried again.
    pub retry_at: Option<Instant>,
}

impl Backlog {
    pub fn add_failure(&mut self, failure: &Failure) {
        *self = self.and(Self { coming: 0, failed: 1, has_hope: !failure.is_hopeless(), retry_at: failure.retry_at });
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            coming: self.coming + other.coming,
            failed: self.failed + other.failed,
            has_hope: self.has_hope || other.has_hope,
            retry_at: self.retry_at.into_iter().chain(other.retry_at).min(),
        }
    }
}

/// Sentences for the user. A container's faults are told once for each kind, however many parts they touch.
#[derive(Default)]
pub(crate) struct Messages {
    pub unread: Vec<String>,
    told: Vec<(u64, bool)>,
}

impl Messages {
    pub fn fault(&mut self, container: &Container, error: &ContainerError) {
        let kind: (u64, bool) = (container.content_hash(), error.is_transient());
        if !self.told.contains(&kind) {
            self.told.push(kind);
            self.unread.push(error.to_string());
        }
    }

    /// Lets a container that is opened again be told of again.
    pub fn forget(&mut self, container: &Container) {
        self.told.retain(|(hash, _)| *hash != container.content_hash());
    }
}
