//! From the fuzzer's bytes to the files that a parser reads.

use std::path::PathBuf;

use crate::FOLDER;

/// Parts an input into files or streams. Unlike a length, it stays true when bytes are put in or taken out.
const BORDER: &[u8] = b"\x01PART\x01";

pub fn joined(parts: &[&[u8]]) -> Vec<u8> {
    parts.join(BORDER)
}

pub fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window[0] == wanted[0] && window == wanted)
}

/// Those that are missing are empty.
pub fn parts<const N: usize>(mut rest: &[u8]) -> [&[u8]; N] {
    std::array::from_fn(|_| {
        let part: &[u8];
        (part, rest) = find(rest, BORDER).map_or((rest, &[][..]), |at| (&rest[..at], &rest[at + BORDER.len()..]));
        part
    })
}

/// Text in which no name leads out of its own folder. A slash is kept only where an OBJ face has one, after a digit,
/// and a backslash only at the end of a line; with those go the escapes that could spell either.
pub fn confined(text: &[u8]) -> Vec<u8> {
    let mut kept: Vec<u8> = Vec::with_capacity(text.len());
    for (at, &byte) in text.iter().enumerate() {
        let is_safe: bool = match byte {
            b'/' => matches!(kept.last(), Some(b'0'..=b'9' | b'/')),
            b'\\' => text.get(at + 1) == Some(&b'\n'),
            byte => byte != b'%',
        };
        kept.push(if is_safe { byte } else { b'_' });
    }
    kept
}

/// TOML in which no source has a backslash, which would make the reader look for a file of that name.
pub fn toml_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\\', "/")
}

/// Writes a file in a folder that holds nothing but such files.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    use std::io::Write;
    let path: PathBuf = FOLDER.join("files").join(name);
    // Emptying a file first makes some file systems flush it.
    let open = || std::fs::File::options().write(true).create(true).truncate(false).open(&path);
    let mut file = open().or_else(|_| std::fs::create_dir_all(FOLDER.join("files")).and_then(|()| open())).unwrap();
    file.write_all(bytes).unwrap();
    file.set_len(bytes.len() as u64).unwrap();
    path
}
