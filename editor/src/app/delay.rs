//! The pause before something is written unasked, so that a run of changes makes one write.

use std::time::{Duration, Instant};

use egui::Context;

/// How long a change may go unkept.
const KEEP_WITHIN: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Delay(Option<Instant>);

impl Delay {
    /// Whether a file has been behind for long enough to be written. Until then it asks for a frame at that time.
    pub fn has_passed(&mut self, is_behind: bool, context: &Context) -> bool {
        let Some(due) = is_behind.then(|| self.0.unwrap_or_else(|| Instant::now() + KEEP_WITHIN)) else {
            self.0 = None;
            return false;
        };
        let wait = due.checked_duration_since(Instant::now());
        wait.inspect(|&wait| context.request_repaint_after(wait + Duration::from_millis(30)));
        self.0 = wait.map(|_| due);
        wait.is_none()
    }
}
