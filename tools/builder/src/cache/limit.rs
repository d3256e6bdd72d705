//! Keeping the cache within its size. A ledger holds the total, so that the folder is listed only to make room.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use vgeo_container::FileSource;

use super::{RECORD_EXTENSION, remove, size};
use crate::journal::Journal;
use crate::store::open_to_update;

const LEDGER: &str = "vgeo-usage";
/// An entry that was used this lately may have been handed out and not opened yet, so it stays.
const GRACE: Duration = Duration::from_secs(60);
/// Users and older versions add and remove entries behind the ledger's back.
const RECOUNT_AFTER: Duration = Duration::from_hours(24);

pub(super) struct Limit {
    pub bytes: u64,
    /// This process's id.
    pub process: u64,
}

struct Ledger {
    total: u64,
    /// When the folder was last listed, in seconds since 1970, and by which process.
    counted: u64,
    process: u64,
}

impl Limit {
    /// Enters that the entry of the record `spared` has grown by `growth`, and makes room if that is needed.
    pub fn apply(&self, folder: &Path, spared: &Path, growth: i64) -> io::Result<()> {
        let mut file = open_to_update(&folder.join(LEDGER))?;
        // Without locks a sum may be lost, until the next count.
        _ = file.lock();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let ledger = Ledger::read(&file).map(|old| Ledger { total: old.total.saturating_add_signed(growth), ..old });
        let ledger = ledger.filter(|ledger| {
            let age = Duration::from_secs(now.abs_diff(ledger.counted));
            // A scene of many meshes lists a full cache once, not once for each.
            age < RECOUNT_AFTER && (ledger.total <= self.bytes || ledger.process == self.process && age < GRACE)
        });
        if ledger.is_some() && growth == 0 {
            return Ok(());
        }
        let Ledger { total, counted, process } =
            ledger.unwrap_or_else(|| Ledger { total: self.trim(folder, spared), counted: now, process: self.process });
        file.set_len(0).and_then(|()| file.rewind())?;
        file.write_all(format!("{total} {counted} {process}").as_bytes())
    }

    /// Removes entries, the longest unused first, until the rest fit, and gives their size. Whatever cannot be removed
    /// now is left.
    fn trim(&self, folder: &Path, spared: &Path) -> u64 {
        let mut entries: Vec<(Option<SystemTime>, u64, PathBuf)> =
            (fs::read_dir(folder).into_iter().flatten().flatten())
                .map(|file| file.path())
                .filter(|path| path.extension().is_some_and(|extension| extension == RECORD_EXTENSION))
                .map(|record| (last_use(&record), size_with_journal(&record.with_extension("vgeo")), record))
                .collect();
        entries.sort();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        for (_, size, record) in entries {
            if total > self.bytes
                && record != spared
                && !FileSource::is_needed(&record.with_extension("vgeo"))
                && let Ok(file) = File::options().write(true).open(&record)
                && file.try_lock().is_ok()
                && last_use(&record).and_then(|used| used.elapsed().ok()).is_none_or(|idle| idle >= GRACE)
            {
                remove(&record);
                total -= size;
            }
        }
        total
    }
}

impl Ledger {
    fn read(mut file: &File) -> Option<Self> {
        let mut text = String::new();
        file.read_to_string(&mut text).ok()?;
        let mut numbers = text.split(' ').map(|number| number.parse().ok());
        Some(Self { total: numbers.next()??, counted: numbers.next()??, process: numbers.next()?? })
    }
}

/// A build that was killed has left its journal.
fn size_with_journal(container: &Path) -> u64 {
    size(container) + Journal::existing(container).map_or(0, |journal| journal.bytes())
}

fn last_use(record: &Path) -> Option<SystemTime> {
    record.metadata().ok()?.modified().ok()
}
