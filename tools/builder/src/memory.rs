//! What a build holds in memory however much it spills, and so the least cap that it can keep to.

use crate::error::{Fault, Result};

/// The program, one thread's chunk, and the pages that are encoded together.
const FIXED_BYTES: u64 = 80_000_000;
/// The lists of patches, groups and BVH nodes, which never spill.
const BYTES_PER_TRIANGLE: u64 = 3;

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
