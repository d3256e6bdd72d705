//! Runs one input and keeps it if it panics, is slow, or allocates more than it pays for. The fuzzer then goes on,
//! so that one fault does not hide the others. Time is the process's CPU time, which a busy machine does not stretch.

use std::alloc::{GlobalAlloc, Layout, System};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use libfuzzer_sys::Corpus;

use crate::{FOLDER, Target, setting};

const SLOW_SECONDS: f64 = 1.0;
/// An allocation that any input may ask for.
const FREE_BYTES: usize = 64 << 20;
/// The `tiff` crate reserves up to this for a tag before it can be given a limit, and touches none of it.
const TIFF_BYTES: usize = 256 << 20;

static LARGEST: AtomicUsize = AtomicUsize::new(0);
/// The place and the message of the first panic, on any thread.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);
/// The size of the smallest input that has shown each fault.
static KEPT: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
static BUDGET_SECONDS: LazyLock<f64> = LazyLock::new(|| setting("FUZZ_CPU_SECONDS").parse().unwrap());

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every call goes to the system's allocator as it came.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        LARGEST.fetch_max(layout.size(), Relaxed);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        LARGEST.fetch_max(size, Relaxed);
        unsafe { System.realloc(old, layout, size) }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        unsafe { System.dealloc(old, layout) }
    }
}

fn cpu_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it writes only to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

pub fn start() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|at| format!("{}-{}", at.file().rsplit('/').next().unwrap(), at.line()));
        PANIC.lock().unwrap().get_or_insert((place.unwrap_or_default(), panic.to_string()));
    }));
}

fn timed(target: &Target, input: &[u8]) -> f64 {
    let began: f64 = cpu_seconds();
    _ = std::panic::catch_unwind(|| (target.run)(input));
    cpu_seconds() - began
}

pub fn run(target: &Target, input: &[u8]) -> Corpus {
    if cpu_seconds() > *BUDGET_SECONDS {
        // SAFETY: libFuzzer handles this signal, by printing its counts and stopping.
        unsafe { libc::raise(libc::SIGUSR1) };
    }
    LARGEST.store(0, Relaxed);
    let (seconds, largest): (f64, usize) = (timed(target, input), LARGEST.load(Relaxed));
    let paid: usize = target.expansion * input.len() + if target.name == "raster" { TIFF_BYTES } else { FREE_BYTES };
    let panic: Option<(String, String)> = PANIC.lock().unwrap().take();
    let (name, detail): (String, String) = match panic {
        Some((place, message)) => (format!("panic-{place}"), message),
        None if largest > paid => ("memory".into(), format!("{largest} bytes")),
        // A virtual machine may charge a process for time that its host took, so it must happen twice.
        None if seconds > SLOW_SECONDS && timed(target, input) > SLOW_SECONDS => {
            ("slow".into(), format!("{seconds:.1} s"))
        }
        None => return Corpus::Keep,
    };
    let mut kept = KEPT.lock().unwrap();
    if kept.get(&name).is_none_or(|&size| input.len() < size) {
        eprintln!("FAULT {name}, from {} bytes: {detail:.600}", input.len());
        std::fs::write(FOLDER.join("faults").join(&name), input).unwrap();
        kept.insert(name, input.len());
    }
    Corpus::Reject
}
