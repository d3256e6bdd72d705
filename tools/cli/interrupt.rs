//! Ctrl-C and SIGTERM end the process as they would have, but never while a file has a temporary name.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// A flag is all that a signal handler can set on every system, so it is polled.
const POLL: Duration = Duration::from_millis(25);

/// The signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

pub fn listen() -> io::Result<()> {
    thread::Builder::new().name("signals".into()).spawn(|| {
        loop {
            thread::sleep(POLL);
            obey();
        }
    })?;
    [SIGINT, SIGTERM].into_iter().try_for_each(|it| flag::register_usize(it, SIGNAL.clone(), it as usize).map(drop))
}

/// Ends the process if a signal has come.
pub fn obey() {
    if let signal @ 1.. = SIGNAL.load(Ordering::SeqCst) {
        vgeo_container::output::end_writing();
        _ = low_level::emulate_default_handler(signal as i32);
    }
}
