//! Holds any number of files on disk, end to end in a few that have no name.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// A reel past this takes no further file, since some file systems allow only 4 GiB.
const REEL_BYTES: u64 = 1 << 30;

pub(super) struct Spool {
    folder: PathBuf,
    reels: Vec<File>,
    /// Each file's name, its reel, and where it starts there.
    files: Vec<(String, usize, u64)>,
}

impl Spool {
    /// Fails if nothing can be written in `folder`.
    pub fn new(folder: PathBuf) -> io::Result<Self> {
        Ok(Self { reels: vec![tempfile::tempfile_in(&folder)?], folder, files: Vec::new() })
    }

    /// `fill` must only append.
    pub fn push(&mut self, name: &str, fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> io::Result<()> {
        if self.reels[self.reels.len() - 1].metadata()?.len() > REEL_BYTES {
            self.reels.push(tempfile::tempfile_in(&self.folder)?);
        }
        let last = self.reels.len() - 1;
        let mut out = BufWriter::new(&self.reels[last]);
        self.files.push((name.to_owned(), last, out.seek(SeekFrom::End(0))?));
        fill(&mut out)?;
        out.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    }

    /// Moves the last file into a folder. Its room is given back at once, so the disk never holds all of them twice.
    pub fn pop_into(&mut self, folder: &Path) -> Option<(String, io::Result<()>)> {
        let (name, reel, start) = self.files.pop()?;
        let mut reel = &self.reels[reel];
        let moved = File::create_new(folder.join(&name)).and_then(|mut file| {
            reel.seek(SeekFrom::Start(start))?;
            io::copy(&mut reel, &mut file)?;
            reel.set_len(start)?;
            file.sync_all()
        });
        Some((name, moved))
    }
}
