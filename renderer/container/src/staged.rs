//! A file that has no name until it is whole, so that a writer that dies leaves nothing behind.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

pub(crate) struct StagedFile {
    pub file: File,
    pub target: PathBuf,
}

impl StagedFile {
    pub fn create(target: &Path) -> io::Result<Self> {
        // Renaming would fail over a folder only after all the work, and would replace a device.
        if std::fs::metadata(target).is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("it exists and is not a plain file"));
        }
        let folder = folder_of(target);
        let file = linkable::create(folder).or_else(|_| tempfile::tempfile_in(folder))?;
        Ok(Self { file, target: target.to_owned() })
    }

    /// Gives the file a temporary name, by a link where the system can and else by a copy, then renames it.
    pub fn commit(&mut self) -> io::Result<()> {
        self.file.sync_all()?;
        let folder = folder_of(&self.target);
        let mut names = tempfile::Builder::new();
        names.prefix(".vgeo-");
        let named = match names.make_in(folder, |path| linkable::link(&self.file, path)) {
            Ok(linked) => linked.into_temp_path(),
            Err(_) => {
                let mut copy = names.make_in(folder, |path| File::create_new(path))?;
                self.file.rewind()?;
                io::copy(&mut self.file, copy.as_file_mut())?;
                copy.as_file().sync_all()?;
                copy.into_temp_path()
            }
        };
        Ok(named.persist(&self.target)?)
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
mod linkable {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, io};

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let open = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod linkable {
    use super::{File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
