//! The name by which a model refers to another file. It is kept as bytes, since no text format here states an encoding.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode;
use unicode_normalization::UnicodeNormalization;

use crate::error::quoted;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reference {
    /// With `/` between folders: what it means, and then what a careless writer may have meant.
    spellings: Vec<Vec<u8>>,
}

impl Reference {
    /// A name in an OBJ, MTL or PLY file.
    pub fn written(name: &[u8]) -> Self {
        let name = unquoted(name);
        if strip_file_scheme(name).is_some() { Self::uri(name) } else { Self::of([name.to_vec()]) }
    }

    /// A URI, which some exporters do not encode.
    pub fn uri(uri: &[u8]) -> Self {
        let path = strip_file_scheme(uri).unwrap_or(uri);
        Self::of([percent_decode(path).collect(), path.to_vec()])
    }

    fn of(spellings: impl Into<Vec<Vec<u8>>>) -> Self {
        let mut spellings = spellings.into();
        // In Shift JIS and its like, the byte of a backslash is also the second half of some letters.
        let is_legacy = |name: &&Vec<u8>| cfg!(unix) && str::from_utf8(name).is_err();
        let as_written: Vec<_> = spellings.iter().filter(is_legacy).cloned().collect();
        spellings.iter_mut().flatten().filter(|byte| **byte == b'\\').for_each(|byte| *byte = b'/');
        spellings.extend(as_written);
        spellings.dedup();
        Self { spellings }
    }

    /// The paths to try, in order. One that leads nowhere is tried as a bare name beside the referrer.
    pub fn candidates(&self, referrer: &Path) -> Vec<PathBuf> {
        let folder = referrer.parent().unwrap_or(Path::new(""));
        let whole = self.spellings.iter().map(Vec::as_slice).filter(|name| !is_remote(name));
        let bare = self.spellings.iter().filter(|name| name.contains(&b'/')).map(|name| bare_name(name));
        whole.chain(bare).filter(|name| !name.is_empty()).map(|name| folder.join(path_of(name))).collect()
    }

    /// The start of a sentence about a file that was not found.
    pub fn absence(&self) -> String {
        let name = &self.spellings[0];
        let reason = if is_remote(name) { "is a network address, which is never fetched" } else { "is missing" };
        format!("{} {reason}", quoted(self.shown()))
    }

    /// For warnings, which containers keep: with no folder from outside the model's own, and no part of an address
    /// that may be secret.
    pub fn shown(&self) -> String {
        let name = &self.spellings[0][..];
        let shown = if is_remote(name) {
            let path = name.split(|byte| b"?#".contains(byte)).next().unwrap_or_default();
            path.rsplit(|byte| b"/@".contains(byte)).next().unwrap_or_default()
        } else if name.starts_with(b"/")
            || name.starts_with(b"~")
            || name.contains(&b':')
            || name.split(|&byte| byte == b'/').any(|folder| folder == b"..")
        {
            bare_name(name)
        } else {
            name
        };
        String::from_utf8_lossy(shown).into_owned()
    }
}

/// Without the quotes that some programs put round a name.
pub(crate) fn unquoted(name: &[u8]) -> &[u8] {
    match name {
        [first @ (b'"' | b'\''), inner @ .., last] if first == last && !inner.contains(first) => inner,
        _ => name,
    }
}

/// What two spellings of a name have in common, whatever their letter case and composition.
pub(crate) fn folded(name: &[u8]) -> Vec<u8> {
    match str::from_utf8(name) {
        Ok(text) => text.to_lowercase().nfc().collect::<String>().into_bytes(),
        Err(_) => name.to_ascii_lowercase(),
    }
}

/// The path of a `file:` URI. One on another host comes out as a Windows share.
fn strip_file_scheme(uri: &[u8]) -> Option<&[u8]> {
    let (_, rest) = uri.split_at_checked(5).filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"file:"))?;
    let path = rest.strip_prefix(b"//localhost").or(rest.strip_prefix(b"//")).filter(|path| path.starts_with(b"/"));
    Some(match path.unwrap_or(rest) {
        with_drive @ [b'/', _, b':', ..] => &with_drive[1..],
        path => path,
    })
}

/// An address with a scheme, or a Windows share, which the system would reach over the network.
fn is_remote(name: &[u8]) -> bool {
    name.windows(3).any(|part| part == b"://") || name.starts_with(b"//") || name.starts_with(b"/??/")
}

fn bare_name(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

/// The path that these bytes spell: any bytes on Unix, and UTF-8 elsewhere.
pub fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name);
    #[cfg(not(unix))]
    let name = String::from_utf8_lossy(name).into_owned();
    name.into()
}
