//! The most memory that this process has held.

/// Its peak resident bytes, where the system tells: on Linux.
pub fn resident_bytes() -> Option<u64> {
    let status: String = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib: &str = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    kib.parse::<u64>().ok().map(|kib| kib * 1024)
}
