//! Lets a process end at any time and leave no temporary file.
//!
//! Outputs have no name while they are written. Only putting one in place needs a temporary name, so only that is
//! waited for.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

static NAMES: RwLock<()> = RwLock::new(());
static ENDING: AtomicBool = AtomicBool::new(false);

/// Held for as long as a temporary name exists. A thread holds one at a time.
pub struct Naming {
    _held: RwLockReadGuard<'static, ()>,
}

impl Naming {
    /// Refused once the process is ending.
    pub fn begin() -> io::Result<Self> {
        let naming = Self { _held: NAMES.read().unwrap_or_else(PoisonError::into_inner) };
        naming.go_on().map(|()| naming)
    }

    /// Fails once the process is ending, so that a long job can clear up early.
    pub fn go_on(&self) -> io::Result<()> {
        if ENDING.load(Ordering::SeqCst) { Err(io::Error::other("the program was told to stop")) } else { Ok(()) }
    }
}

/// Returns when no temporary name exists. No file can be written after it.
pub fn end_writing() {
    ENDING.store(true, Ordering::SeqCst);
    drop(NAMES.write());
}
