//! Ctrl-C lets a command that has half-written files clear them up, and then ends the process as it would have.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::SIGINT;
use signal_hook::{flag, low_level};

static PENDING: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on the first Ctrl-C only cancels the job that is being watched. A second one ends the process at once.
pub fn defer() -> io::Result<()> {
    flag::register_conditional_default(SIGINT, PENDING.clone())?;
    flag::register(SIGINT, PENDING.clone()).map(drop)
}

pub fn is_pending() -> bool {
    PENDING.load(Ordering::Relaxed)
}

/// Ends the process if a Ctrl-C was deferred.
pub fn resume() {
    if is_pending() {
        _ = low_level::emulate_default_handler(SIGINT);
    }
}
