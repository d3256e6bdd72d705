//! A file that has no name until it is whole, so that a writer that dies leaves nothing behind.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Naming, check_writable};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Who may read a finished file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Readers {
    /// Those who could read the file that it replaces, or else any new file.
    AsBefore,
    Owner,
}

pub(crate) struct StagedFile {
    pub file: File,
    /// Where the output's links lead.
    target: PathBuf,
    readers: Readers,
}

impl StagedFile {
    pub fn create(output: &Path, readers: Readers) -> io::Result<Self> {
        check_writable(output)?;
        let target = through_links(output)?;
        let folder = folder_of(&target);
        let file = linux::create_linkable(folder).or_else(|_| tempfile::tempfile_in(folder))?;
        Ok(Self { file, target, readers })
    }

    /// The folder that the file will be in.
    pub fn folder(&self) -> &Path {
        folder_of(&self.target)
    }

    /// Gives the file a temporary name, by a link where the system can and else by a copy, then renames it.
    pub fn commit(&mut self) -> io::Result<()> {
        check_writable(&self.target)?;
        self.set_access(&self.file)?;
        self.file.sync_all()?;
        let _naming = Naming::begin()?;
        let mut names = tempfile::Builder::new();
        names.prefix(".vgeo-");
        let named = match names.make_in(self.folder(), |path| linux::link(&self.file, path)) {
            Ok(linked) => linked.into_temp_path(),
            Err(_) => {
                // Whoever opens the copy early could read it later, so it starts private if it may end so.
                let mut copy = match self.readers == Readers::Owner || self.target.exists() {
                    true => names.tempfile_in(self.folder())?,
                    false => names.make_in(self.folder(), |path| File::create_new(path))?,
                };
                self.file.rewind()?;
                io::copy(&mut self.file, copy.as_file_mut())?;
                self.set_access(copy.as_file())?;
                copy.as_file().sync_all()?;
                copy.into_temp_path()
            }
        };
        match named.persist(&self.target) {
            Err(denied) if cfg!(windows) && self.target.is_file() => self.replace_open_file(denied.path),
            renamed => Ok(renamed?),
        }
    }

    /// Windows renames nothing over a file that is open, but lets that file itself be renamed and deleted. Its readers go
    /// on with what they had.
    fn replace_open_file(&self, new: TempPath) -> io::Result<()> {
        let aside = new.with_extension("old");
        fs::rename(&self.target, &aside)?;
        let Err(failed) = new.persist(&self.target) else {
            _ = fs::remove_file(&aside);
            return Ok(());
        };
        let stranded = |_| io::Error::other(format!("{}, and the old file is now {}", failed.error, aside.display()));
        fs::rename(&aside, &self.target).map_err(stranded)?;
        Err(failed.error)
    }

    #[cfg(unix)]
    fn set_access(&self, file: &File) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

        let mut mode = None;
        if let Ok(old) = fs::metadata(&self.target) {
            // Only an administrator can give a file away, and only a member can give it to a group.
            _ = fchown(file, Some(old.uid()), None);
            let has_group = fchown(file, None, Some(old.gid())).is_ok();
            linux::copy_attributes(&self.target, file);
            // Another group gets no more than everyone had.
            mode = Some(old.mode() & if has_group { 0o777 } else { 0o707 | (old.mode() & 0o7) << 3 });
        }
        let Some(mode) = (if self.readers == Readers::Owner { Some(0o600) } else { mode }) else { return Ok(()) };
        // A file system that has no modes may refuse to set one, and then gives every file the same.
        let has_no_modes = |error: &io::Error| {
            matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported)
                && self.readers == Readers::AsBefore
        };
        file.set_permissions(fs::Permissions::from_mode(mode)).or_else(|error| match has_no_modes(&error) {
            true => Ok(()),
            false => Err(error),
        })
    }

    /// A file takes its readers from its folder.
    #[cfg(not(unix))]
    fn set_access(&self, _: &File) -> io::Result<()> {
        Ok(())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Unlike `canonicalize`, it also follows a link to a file that does not exist yet.
fn through_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path = folder_of(&path).join(next);
    }
    Err(io::Error::other("its links lead round in a circle"))
}

#[cfg(target_os = "linux")]
mod linux {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, XattrFlags};

    use super::{File, Path, io};

    pub fn create_linkable(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        Ok(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into())
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        let open = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    /// Copies the access list and the user's own extended attributes, as far as the system allows.
    pub fn copy_attributes(from: &Path, to: &File) {
        const MAX_BYTES: usize = 1 << 16;
        const ACCESS_LIST: &[u8] = b"system.posix_acl_access";
        // The new file may have inherited a list from its folder that the old one did not have.
        _ = rustix::fs::fremovexattr(to, ACCESS_LIST);
        let (mut names, mut value) = (vec![0_u8; MAX_BYTES], vec![0_u8; MAX_BYTES]);
        let length = rustix::fs::listxattr(from, &mut names[..]).unwrap_or(0);
        let names = names[..length].split(|&byte| byte == 0);
        for name in names.filter(|&name| name == ACCESS_LIST || name.starts_with(b"user.")) {
            if let Ok(length) = rustix::fs::getxattr(from, name, &mut value[..]) {
                _ = rustix::fs::fsetxattr(to, name, &value[..length], XattrFlags::empty());
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod linux {
    use super::{File, Path, io};

    pub fn create_linkable(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    #[cfg(unix)]
    pub fn copy_attributes(_: &Path, _: &File) {}
}
