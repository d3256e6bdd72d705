//! Why a file could not be read.

use std::io;
use std::path::{Path, PathBuf};

/// A file that could not be read, as one sentence: the file, the line where there is one, and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct ImportError {
    /// The file.
    pub path: PathBuf,
    /// The line of a text file, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: Cause,
}

/// The kinds of [`ImportError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system could not read the file.
    #[error("it cannot be read: {0}")]
    Unreadable(io::Error),
    /// The file breaks the rules of its format, or is cut short.
    #[error("{0}")]
    Malformed(String),
    /// The file needs a format or a feature that is not read.
    #[error("{0}")]
    Unsupported(String),
    /// The file passes a limit of the manual.
    #[error("it has more than the limit of {limit} {what}")]
    TooLarge {
        /// The most that is read.
        limit: u64,
        /// What was counted.
        what: &'static str,
    },
    /// The file is sound, but there is nothing to draw. The text says what it has instead.
    #[error("it has no triangles{0}")]
    NoTriangles(&'static str),
    /// The model names this file, which is not [`Allowed`](crate::Allowed).
    #[error(
        "it names {}, which is hidden or lies outside its folder, and would be packed with it: if that file may be shared, \
         name it or its folder with --allow-files-from",
        .0.display()
    )]
    Outside(PathBuf),
    /// The sink, or a temporary file, failed or asked to stop.
    #[error("reading stopped: {0}")]
    Stopped(io::Error),
}

/// An error that does not know its file yet. Boxed, so that the readers' inner loops return in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<(Cause, Option<u64>)>);

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn stopped(error: io::Error) -> Self {
        Cause::Stopped(error).into()
    }

    /// Names the line, if the fault is one that a line can have.
    pub fn at_line(mut self, line: u64) -> Self {
        if matches!(self.0.0, Cause::Malformed(_) | Cause::Unsupported(_) | Cause::TooLarge { .. }) {
            self.0.1.get_or_insert(line);
        }
        self
    }

    /// Says which part of the file is at fault.
    pub fn within(mut self, part: impl std::fmt::Display) -> Self {
        if let Cause::Malformed(text) | Cause::Unsupported(text) = &mut self.0.0 {
            *text = format!("in {part}, {text}");
        }
        self
    }

    pub fn cause(&self) -> &Cause {
        &self.0.0
    }

    pub fn in_file(self, path: &Path) -> ImportError {
        let (cause, line) = *self.0;
        ImportError { path: path.to_owned(), line, cause }
    }
}

impl From<Cause> for Fault {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new((cause, None)))
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Cause::Unreadable(error).into()
    }
}

/// A [`Cause::Malformed`] fault, from the arguments of `format!`.
macro_rules! malformed {
    ($($text:tt)*) => {
        $crate::error::Fault::from($crate::error::Cause::Malformed(format!($($text)*)))
    };
}
pub(crate) use malformed;

/// A word of a file, made short and printable enough for a one-line message.
pub(crate) fn quoted(word: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 120;
    let word = word.as_ref();
    let shown = String::from_utf8_lossy(&word[..word.len().min(LONGEST)]).replace(char::is_control, "?");
    format!("\"{shown}{}\"", if word.len() > LONGEST { "…" } else { "" })
}
