//! A copy of a raster's file for others. The programs that make rasters note their inputs' paths in them.

use std::io::Cursor;

use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

const PNG_SIGNATURE_BYTES: usize = 8;
const PNG_NOTES: [&[u8]; 4] = [b"tEXt", b"zTXt", b"iTXt", b"eXIf"];
const XMP: Tag = Tag::Unknown(700);
/// No shorter text names a folder, and it might be found among the samples by chance.
const SHORTEST_NOTE: usize = 6;

/// A PNG without its chunks of text.
pub(crate) fn png(file: &[u8]) -> Vec<u8> {
    let (signature, mut rest) = file.split_at(PNG_SIGNATURE_BYTES);
    let mut kept = signature.to_vec();
    while let Some((chunk, after)) =
        rest.first_chunk().and_then(|length| rest.split_at_checked(u32::from_be_bytes(*length) as usize + 12))
    {
        if !PNG_NOTES.contains(&&chunk[4..8]) {
            kept.extend(chunk);
        }
        rest = after;
    }
    kept
}

/// A TIFF with spaces in place of each text that could be a path, whether it is a whole tag or lies between XML tags.
pub(crate) fn tiff(mut file: Vec<u8>) -> Vec<u8> {
    for note in notes(&file).into_iter().filter(|note| note.len() >= SHORTEST_NOTE) {
        let mut blanked = note.clone();
        for text in
            blanked.split_mut(|&byte| byte == b'>').filter_map(|part| part.split_mut(|&byte| byte == b'<').next())
        {
            if text.iter().any(|byte| b"/\\".contains(byte)) {
                text.fill(b' ');
            }
        }
        let places: Vec<_> = memchr::memmem::find_iter(&file, &note).collect();
        places.into_iter().for_each(|at| file[at..at + note.len()].copy_from_slice(&blanked));
    }
    file
}

/// All the texts of the first image but the name of its coordinate system, which tells one map from another.
fn notes(file: &[u8]) -> Vec<Vec<u8>> {
    let Ok(mut decoder) = Decoder::new(Cursor::new(file)) else { return Vec::new() };
    let note = |(tag, value): (Tag, Value)| match value {
        Value::Ascii(text) if tag != Tag::GeoAsciiParamsTag => Some(text.into_bytes()),
        value => (tag == XMP).then(|| value.into_u8_vec().ok())?,
    };
    decoder.tag_iter().flatten().filter_map(note).collect()
}
