//! Reading a text file of bounded size. Scenes, recipes and captures share it.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The text of a plain file of at most `most_mib`. A larger one is refused unread, as is a pipe or a device.
pub fn read_text(path: &Path, most_mib: u64) -> io::Result<String> {
    let found: Metadata = fs::metadata(path)?;
    if !found.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    check_size(found.len(), most_mib)?;
    let (file, mut bytes) = (File::open(path)?.take(found.len()), Vec::with_capacity(found.len() as usize));
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file).read_to_end(&mut bytes)?;
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not text in UTF-8"))
}

/// Refuses a size over `most_mib`.
pub fn check_size(bytes: u64, most_mib: u64) -> io::Result<()> {
    if bytes > most_mib << 20 {
        Err(io::Error::other(format!("it is over the limit of {most_mib} MiB")))
    } else {
        Ok(())
    }
}
