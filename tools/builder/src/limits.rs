//! What a build needs of memory however much it spills, and of the disk.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::error::{Fault, Result};
use crate::journal::Journal;
use crate::pipeline::folder_of;

/// The program, one thread's chunk, and the pages that are encoded together.
const FIXED_BYTES: u64 = 80_000_000;
/// The lists of patches, groups and BVH nodes, which never spill.
const BYTES_PER_TRIANGLE: u64 = 3;
/// At the peak, when the finest level lies beside the next and beside the groups made of it.
const DISK_PER_TRIANGLE: u64 = 56;
/// What normals, texture coordinates or colours in the source add to that.
const DISK_PER_WEDGE: u64 = 40;
/// The groups and the container, which go to the disk whatever memory there is.
const LEAST_DISK_PER_TRIANGLE: u64 = 24;

/// Refuses a cap that a model of so many triangles would pass.
pub(crate) fn check_cap(cap_bytes: Option<u64>, triangles: u64) -> Result<()> {
    let floor_mb = (FIXED_BYTES + BYTES_PER_TRIANGLE * triangles) / 1_000_000;
    match cap_bytes.map(|bytes| bytes / 1_000_000).filter(|&cap_mb| cap_mb < floor_mb) {
        None => Ok(()),
        Some(cap_mb) => Err(Fault::Unbuildable(format!(
            "the memory is capped at {cap_mb} MB, and this model needs at least {floor_mb} MB"
        ))),
    }
}

/// About the most that a build has on the disk at once. One that keeps no journal has much of it in memory.
pub(crate) fn disk_needed(triangles: u64, wedges: u64, has_journal: bool) -> u64 {
    if has_journal {
        DISK_PER_TRIANGLE * triangles + DISK_PER_WEDGE * wedges
    } else {
        LEAST_DISK_PER_TRIANGLE * triangles
    }
}

/// Refuses at once a build whose files are so large that it is sure to lack the room. Text takes the most bytes for a
/// triangle, and a GLB may be nearly all textures, which the container takes as well.
pub(crate) fn check_disk_for(files: &[PathBuf], output: &Path) -> io::Result<()> {
    let bytes: u64 = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    let resumed = Journal::existing(output).map_or(0, |journal| journal.bytes());
    check_disk(folder_of(output), bytes / 4, resumed)
}

/// Refuses a folder whose disk lacks the room for `needed` bytes, of which the build `holds` some already.
pub(crate) fn check_disk(folder: &Path, needed: u64, holds: u64) -> io::Result<()> {
    // A file system that cannot say is left to fail when it is full.
    let free = fs4::available_space(folder).unwrap_or(u64::MAX);
    let needed = needed.saturating_sub(holds);
    if needed <= free {
        return Ok(());
    }
    let [needed, free] = [needed.div_ceil(1_000_000), free / 1_000_000];
    let why = format!("the build needs about {needed} MB on that disk, which has {free} MB free");
    Err(io::Error::new(ErrorKind::StorageFull, why))
}
