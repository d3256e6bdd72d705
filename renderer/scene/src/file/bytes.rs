//! A source is text, and a path need not be. Bytes that are not UTF-8 are carried as private-use characters.

use std::path::{Path, PathBuf};

/// A stray byte, which is 0x80 or more, is this character plus the byte.
const STRAY: u32 = 0x10_FE00;

/// The source that names a path. [`path_of`] gives that path back, whatever bytes it has.
pub fn source_of(path: &Path) -> String {
    let mut source = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        source += chunk.valid();
        source.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(STRAY + u32::from(byte))));
    }
    source
}

/// The path that a source names.
#[cfg(unix)]
pub fn path_of(source: &str) -> PathBuf {
    use std::os::unix::ffi::OsStringExt;

    let mut bytes = Vec::new();
    for letter in source.chars() {
        match u32::from(letter).wrapping_sub(STRAY) {
            byte @ 0x80..=0xFF => bytes.push(byte as u8),
            _ => bytes.extend(letter.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    std::ffi::OsString::from_vec(bytes).into()
}

/// The path that a source names.
#[cfg(not(unix))]
pub fn path_of(source: &str) -> PathBuf {
    source.into()
}
