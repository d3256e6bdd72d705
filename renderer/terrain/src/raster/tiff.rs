//! Reads the samples of a TIFF's first image, a strip or a tile at a time.

use std::io::{Read, Seek};

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{TiffError, TiffUnsupportedError};

use super::gdal::Notes;
use super::geo::Georeference;
use super::grid::{Channel, Grid, MAX_SIDE, Storage, check_size};
use super::{CUT_SHORT, Cause, unreadable};

/// Holds the largest raster as a single strip of `f64`.
const MAX_CHUNK_BYTES: usize = 1 << 31;
/// Zstandard, the tightest of the codecs, at best stores a block of 128 KiB in four bytes.
const MAX_RATIO: u64 = 1 << 15;
/// More than a mask and the overviews of the largest raster come to.
const MAX_IMAGES: usize = 64;

/// How the first image's samples are arranged.
struct Layout {
    size: [u32; 2],
    bits: u8,
    storage: Storage,
    is_single_float: bool,
    /// The greatest sample, if 0 is white. The decoder then takes each sample from it, which is wrong for heights.
    inverted_from: Option<f64>,
    channels: Vec<Channel>,
    /// All of the channels, or one if each has a plane of its own.
    channels_in_chunk: usize,
    chunk_size: [u32; 2],
    /// 0 for a chunk that a sparse file leaves out.
    chunk_bytes: Vec<u64>,
}

pub(super) fn read<R: Read + Seek>(file: R, file_bytes: u64) -> Result<Grid, Cause> {
    let mut decoder: Decoder<R> = Decoder::new(file).map_err(cause)?;
    let layout: Layout = Layout::read(&mut decoder, file_bytes)?;
    let notes: Notes = Notes::read(&mut decoder).map_err(cause)?;
    let georeference: Georeference = Georeference::read(&mut decoder).map_err(cause)?;

    let mut grid: Grid = Grid::new(layout.size, layout.storage, &layout.channels);
    grid.note_depth(layout.bits);
    grid.is_georeferenced = georeference.is_present();
    grid.spacing = georeference.spacing(layout.size, &mut grid.warnings);
    grid.calibration = notes.calibration(&georeference, &mut grid.warnings);
    // The tag is text, which seldom has the digits to name an `f32` exactly.
    let no_data: Option<f64> = (notes.no_data(&mut grid.warnings))
        .map(|value| if layout.is_single_float { f64::from(value as f32) } else { value });

    // The tags are read under the decoder's own limits, which are tighter.
    let mut limits: Limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_CHUNK_BYTES, MAX_CHUNK_BYTES);
    decoder = decoder.with_limits(limits);
    for chunk in 0..layout.chunk_bytes.len() {
        layout.read_chunk(&mut decoder, chunk, no_data, &mut grid)?;
    }
    grid.mirror(georeference.mirrored());
    if has_mask(&mut decoder.with_limits(Limits::default())) {
        grid.warnings.push("its mask is not read, so give it a no-data value to leave samples out".into());
    }
    Ok(grid)
}

impl Layout {
    fn read<R: Read + Seek>(decoder: &mut Decoder<R>, file_bytes: u64) -> Result<Self, Cause> {
        let size: [u32; 2] = decoder.dimensions().map_err(cause)?.into();
        check_size(size, file_bytes)?;
        let chunk_size: [u32; 2] = decoder.chunk_dimensions().into();
        let places: [Tag; 2] = match decoder.get_chunk_type() {
            ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
            ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        };
        let mut list =
            |tag: Tag| decoder.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(cause);
        let (offsets, chunk_bytes): (Vec<u64>, Vec<u64>) = (list(places[0])?, list(places[1])?);
        if offsets.iter().zip(&chunk_bytes).any(|(offset, &bytes)| offset.saturating_add(bytes) > file_bytes) {
            return Err(CUT_SHORT.into());
        }
        let extras: Vec<u64> = list(Tag::ExtraSamples)?;
        let mut first = |tag: Tag| list(tag).map(|values| values.first().copied().unwrap_or(1));

        let bits: u8 = match first(Tag::BitsPerSample)? {
            bits @ (8 | 16 | 32 | 64) => bits as u8,
            bits => return Err(format!("its samples are {bits}-bit, and only 8, 16, 32 and 64 bits are read")),
        };
        let (storage, is_single_float): (Storage, bool) = match first(Tag::SampleFormat)? {
            1 => (Storage::Unsigned { bits }, false),
            format @ (2 | 3) => (Storage::SignedOrFloat, format == 3 && bits == 32),
            _ => return Err("its samples are complex or untyped numbers, and not heights".into()),
        };
        let bands: usize = first(Tag::SamplesPerPixel)? as usize;
        let is_planar: bool = first(Tag::PlanarConfiguration)? == 2;
        let photometric: u64 = first(Tag::PhotometricInterpretation)?;
        let inverted_from: Option<f64> = (photometric == 0).then(|| match storage {
            Storage::Unsigned { bits } => (u64::MAX >> (64 - bits)) as f64,
            Storage::SignedOrFloat => 1.0,
        });
        let channels: Vec<Channel> = channels(photometric, bands, &extras)?;
        let channels_in_chunk: usize = if is_planar { 1 } else { channels.len() };
        let chunk_samples: u64 = u64::from(chunk_size[0].min(MAX_SIDE)) * u64::from(chunk_size[1].min(size[1]));
        let decoded_bytes: u64 = chunk_samples * bands as u64 * u64::from(bits / 8);
        if chunk_size[0] > MAX_SIDE || decoded_bytes > MAX_CHUNK_BYTES as u64 {
            return Err("its strips or tiles are too large, so write it again with smaller tiles".into());
        }
        if decoded_bytes > file_bytes.saturating_mul(MAX_RATIO) {
            return Err("a strip or tile of it is larger than the file can hold, so it may be cut short".into());
        }
        Ok(Self {
            size,
            bits,
            storage,
            is_single_float,
            inverted_from,
            channels,
            channels_in_chunk,
            chunk_size,
            chunk_bytes,
        })
    }

    fn read_chunk<R: Read + Seek>(
        &self,
        decoder: &mut Decoder<R>,
        chunk: usize,
        no_data: Option<f64>,
        grid: &mut Grid,
    ) -> Result<(), Cause> {
        let [columns, rows]: [usize; 2] = self.size.map(|side| side as usize);
        let [chunk_columns, chunk_rows]: [usize; 2] = self.chunk_size.map(|side| side as usize);
        let across: usize = columns.div_ceil(chunk_columns);
        let in_plane: usize = across * rows.div_ceil(chunk_rows);
        let channels: &[Channel] =
            self.channels.chunks(self.channels_in_chunk).nth(chunk / in_plane).unwrap_or_default();
        if channels.iter().all(|&channel| channel == Channel::Ignored) {
            return Ok(());
        }
        let (left, top): (usize, usize) = (chunk % across * chunk_columns, chunk % in_plane / across * chunk_rows);
        let (width, height): (usize, usize) = (chunk_columns.min(columns - left), chunk_rows.min(rows - top));
        let is_left_out: bool = self.chunk_bytes[chunk] == 0;
        let inverted_from: Option<f64> = self.inverted_from.filter(|_| !is_left_out);
        let mut place = |values: &mut dyn Iterator<Item = f64>| {
            for index in (top..top + height).flat_map(|row| row * columns + left..row * columns + left + width) {
                for (&channel, decoded) in channels.iter().zip(&mut *values) {
                    let stored: f64 = inverted_from.map_or(decoded, |greatest| greatest - decoded);
                    grid.put(index, channel, stored, Some(stored) == no_data);
                }
            }
        };
        if is_left_out {
            place(&mut std::iter::repeat(no_data.unwrap_or(0.0)));
            return Ok(());
        }
        match decoder.read_chunk(chunk as u32).map_err(cause)? {
            DecodingResult::U8(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::I8(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::U16(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::I16(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::U32(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::I32(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::U64(values) => place(&mut values.into_iter().map(|value| value as f64)),
            DecodingResult::I64(values) => place(&mut values.into_iter().map(|value| value as f64)),
            DecodingResult::F16(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::F32(values) => place(&mut values.into_iter().map(f64::from)),
            DecodingResult::F64(values) => place(&mut values.into_iter()),
        }
        Ok(())
    }
}

/// The channels that the decoder yields, from the tags PhotometricInterpretation, SamplesPerPixel and ExtraSamples.
fn channels(photometric: u64, bands: usize, extras: &[u64]) -> Result<Vec<Channel>, Cause> {
    let first_extra: usize = bands.saturating_sub(extras.len());
    let is_alpha = |band: usize| band >= first_extra && matches!(extras.get(band - first_extra), Some(1 | 2));
    let other = |band: usize| if is_alpha(band) { Channel::Alpha } else { Channel::Ignored };
    match photometric {
        0 | 1 => Ok([Channel::Height].into_iter().chain((1..bands).map(other)).collect()),
        // The decoder drops what follows blue, unless it is alpha or undeclared.
        2 => Ok([Channel::Height, Channel::Echo, Channel::Echo]
            .into_iter()
            .chain((is_alpha(3) || first_extra > 3).then(|| other(3)))
            .collect()),
        3 => Err("it is a picture with a palette and not heights, so export the elevation as 16-bit grey".into()),
        _ => Err("it is a colour picture and not heights, so export the elevation as 16-bit grey".into()),
    }
}

/// Whether a later image is a transparency mask, which the decoder cannot read.
fn has_mask<R: Read + Seek>(decoder: &mut Decoder<R>) -> bool {
    const MASK_BIT: u32 = 4;
    (0..MAX_IMAGES)
        .map_while(|_| decoder.next_image().and_then(|()| decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)).ok())
        .any(|kind| kind.unwrap_or(0) & MASK_BIT != 0)
}

fn cause(error: TiffError) -> Cause {
    match error {
        TiffError::IoError(error) => unreadable(error),
        TiffError::UnsupportedError(TiffUnsupportedError::UnsupportedCompressionMethod(method)) => {
            let name: String = match method.to_u16() {
                6 | 7 => "JPEG".into(),
                34887 => "LERC".into(),
                34925 => "LZMA".into(),
                50001 => "WebP".into(),
                code => format!("method {code}"),
            };
            format!("it is compressed with {name}, and only LZW, deflate, Zstandard and PackBits are read")
        }
        TiffError::UnsupportedError(error) => format!("it is a kind of TIFF that is not read: {error}"),
        error => format!("it is a damaged TIFF: {error}"),
    }
}
