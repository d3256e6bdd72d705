//! Reading over HTTP. Every server, proxy and authority is the tests' own, on loopback.

mod addresses;
mod environment;
mod faults;
mod nginx;
mod server;

use std::time::Duration;

/// Polls for what another process or thread is about to do.
fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let after_a_pause = |_| {
        std::thread::sleep(Duration::from_millis(10));
        look()
    };
    (0..3000).find_map(after_a_pause).expect("it never happened")
}
