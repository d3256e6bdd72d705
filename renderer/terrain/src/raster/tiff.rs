//! Reads the samples of a TIFF's first image, and its mask, a strip or a tile at a time.

use std::io::{Read, Seek, SeekFrom};

use tiff::TiffError;
use tiff::decoder::{ChunkType, Decoder};
use tiff::tags::{ByteOrder, Tag};

use super::coding::{Coding, Compression, Number, Predictor};
use super::gdal::Notes;
use super::geo::Georeference;
use super::grid::{Channel, Grid, MAX_SIDE, Storage, check_size};
use super::{CUT_SHORT, Cause, unreadable};

/// Holds the largest raster as a single strip of `f64`.
const MAX_CHUNK_BYTES: u64 = 1 << 31;
/// Zstandard, the tightest of the codecs, at best stores a block of 128 KiB in four bytes.
const MAX_RATIO: u64 = 1 << 15;
/// More than a mask and the overviews of the largest raster come to.
const MAX_IMAGES: usize = 64;

const LERC: u64 = 34887;
/// Its version, and what the blobs are compressed with in turn.
const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

/// How an image's samples are arranged.
struct Layout {
    size: [u32; 2],
    coding: Coding,
    channels: Vec<Channel>,
    /// The offset and the length of each chunk. The length is 0 for one that a sparse file leaves out.
    chunks: Vec<(u64, u64)>,
}

pub(super) fn read<R: Read + Seek>(file: R, file_bytes: u64) -> Result<Grid, Cause> {
    let mut decoder = Decoder::new(file).map_err(cause)?;
    let layout = Layout::read(&mut decoder, file_bytes, false)?;
    let notes = Notes::read(&mut decoder).map_err(cause)?;
    let georeference = Georeference::read(&mut decoder).map_err(cause)?;

    let Coding { number, bits, .. } = layout.coding;
    let storage = if number == Number::Unsigned { Storage::Unsigned { bits } } else { Storage::SignedOrFloat };
    let mut grid = Grid::new(layout.size, storage, &layout.channels);
    grid.note_depth(bits);
    grid.is_georeferenced = georeference.is_present();
    grid.footprint = georeference.footprint(layout.size, &mut grid.warnings);
    grid.calibration = notes.calibration(&georeference, &mut grid.warnings);
    // The tag is text, which seldom has the digits to name an `f32` exactly.
    let no_data = (notes.no_data(&mut grid.warnings))
        .map(|value| if (number, bits) == (Number::Float, 32) { f64::from(value as f32) } else { value });
    layout.read_into(&mut grid, decoder.inner(), no_data)?;

    if seek_mask(&mut decoder, layout.size) {
        Layout::read(&mut decoder, file_bytes, true)?.read_into(&mut grid, decoder.inner(), None)?;
    }
    Ok(grid)
}

impl Layout {
    fn read<R: Read + Seek>(decoder: &mut Decoder<R>, file_bytes: u64, is_mask: bool) -> Result<Self, Cause> {
        let size = decoder.dimensions().map_err(cause)?.into();
        check_size(size, file_bytes)?;
        let (chunk_columns, chunk_rows) = decoder.chunk_dimensions();
        let (places, chunk_rows) = match decoder.get_chunk_type() {
            ChunkType::Strip => ([Tag::StripOffsets, Tag::StripByteCounts], chunk_rows.min(size[1])),
            ChunkType::Tile => ([Tag::TileOffsets, Tag::TileByteCounts], chunk_rows),
        };
        let is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
        let mut list =
            |tag: Tag| decoder.find_tag_unsigned_vec::<u64>(tag).map(Option::unwrap_or_default).map_err(cause);
        let chunks: Vec<_> = list(places[0])?.into_iter().zip(list(places[1])?).collect();
        if chunks.iter().any(|&(offset, bytes)| offset.saturating_add(bytes) > file_bytes) {
            return Err(CUT_SHORT.into());
        }
        let (extras, lerc) = (list(Tag::ExtraSamples)?, list(LERC_PARAMETERS)?);
        let mut first = |tag: Tag| list(tag).map(|values| values.first().copied().unwrap_or(1));

        let bits = match first(Tag::BitsPerSample)? {
            bits @ (8 | 16 | 32 | 64) => bits as u8,
            1 if is_mask => 1,
            bits => return Err(format!("its samples are {bits}-bit, and only 8, 16, 32 and 64 bits are read")),
        };
        let number = match first(Tag::SampleFormat)? {
            1 => Number::Unsigned,
            2 => Number::Signed,
            3 if bits >= 16 => Number::Float,
            _ => return Err("its samples are complex or untyped numbers, and not heights".into()),
        };
        let bands = first(Tag::SamplesPerPixel)? as usize;
        let channels = match is_mask {
            true => (0..bands).map(|band| if band == 0 { Channel::Alpha } else { Channel::Ignored }).collect(),
            false => channels(first(Tag::PhotometricInterpretation)?, bands, &extras)?,
        };
        let depth = if first(Tag::PlanarConfiguration)? == 2 { 1 } else { bands };
        let method = first(Tag::Compression)?;
        let compression = match (method, lerc.get(1)) {
            (LERC, Some(1)) => Compression::Deflate,
            (LERC, Some(2)) => Compression::Zstandard,
            (LERC, _) => Compression::None,
            _ => Compression::numbered(method)?,
        };
        let predictor = match first(Tag::Predictor)? {
            2 => Predictor::Samples,
            3 => Predictor::Bytes,
            _ => Predictor::None,
        };

        // A LERC blob is decoded whole, to 64-bit numbers.
        let (rows, sample_bits) = if method == LERC { (chunk_rows, 64) } else { (chunk_rows.min(size[1]), bits) };
        let pixels = u64::from(chunk_columns) * u64::from(rows);
        let decoded_bytes = |bits: u8| pixels.saturating_mul(depth as u64 * u64::from(bits)) / 8;
        // One row is held as 64-bit numbers, twice.
        let row_bytes = u64::from(chunk_columns) * depth as u64 * 16;
        if chunk_columns > MAX_SIDE || decoded_bytes(sample_bits).max(row_bytes) > MAX_CHUNK_BYTES {
            return Err("its strips or tiles are too large, so write it again with smaller tiles".into());
        }
        if decoded_bytes(bits) > file_bytes.saturating_mul(MAX_RATIO) {
            return Err("a strip or tile of it is larger than the file can hold, so it may be cut short".into());
        }
        let (is_lerc, chunk_size) = (method == LERC, [chunk_columns as usize, chunk_rows as usize]);
        let coding = Coding { compression, is_lerc, predictor, is_big_endian, number, bits, size: chunk_size, depth };
        Ok(Self { size, coding, channels, chunks })
    }

    fn read_into(&self, grid: &mut Grid, file: &mut (impl Read + Seek), no_data: Option<f64>) -> Result<(), Cause> {
        let [columns, rows] = self.size.map(|side| side as usize);
        let [chunk_columns, chunk_rows] = self.coding.size;
        let across = columns.div_ceil(chunk_columns);
        let planes =
            self.chunks.chunks(across * rows.div_ceil(chunk_rows)).zip(self.channels.chunks(self.coding.depth));
        for (chunks, channels) in planes.filter(|plane| plane.1.iter().any(|&channel| channel != Channel::Ignored)) {
            for (nth, &(offset, length)) in chunks.iter().enumerate() {
                let (left, top) = (nth % across * chunk_columns, nth / across * chunk_rows);
                let (width, height) = (chunk_columns.min(columns - left), chunk_rows.min(rows - top));
                let mut place = |row: usize, samples: &[f64]| {
                    let pixels = samples.chunks_exact(channels.len()).take(width);
                    for (index, pixel) in ((top + row) * columns + left..).zip(pixels) {
                        for (&channel, &stored) in channels.iter().zip(pixel) {
                            grid.put(index, channel, stored, Some(stored) == no_data);
                        }
                    }
                };
                if length == 0 {
                    let blank = vec![no_data.unwrap_or(0.0); width * channels.len()];
                    (0..height).for_each(|row| place(row, &blank));
                } else {
                    let mut packed = vec![0; length as usize];
                    file.seek(SeekFrom::Start(offset))
                        .and_then(|_| file.read_exact(&mut packed))
                        .map_err(unreadable)?;
                    self.coding.decode(packed, height, place)?;
                }
            }
        }
        Ok(())
    }
}

/// What each band is, from the tags PhotometricInterpretation, SamplesPerPixel and ExtraSamples.
fn channels(photometric: u64, bands: usize, extras: &[u64]) -> Result<Vec<Channel>, Cause> {
    let first_extra = bands.saturating_sub(extras.len());
    let channel = |band: usize| match band {
        0 => Channel::Height,
        1 | 2 if photometric == 2 => Channel::Echo,
        _ if band >= first_extra && matches!(extras.get(band - first_extra), Some(1 | 2)) => Channel::Alpha,
        _ => Channel::Ignored,
    };
    match photometric {
        0..=2 => Ok((0..bands).map(channel).collect()),
        3 => Err("it is a picture with a palette and not heights, so export the elevation as 16-bit grey".into()),
        _ => Err("it is a colour picture and not heights, so export the elevation as 16-bit grey".into()),
    }
}

/// Moves on to the first image's transparency mask, if it has one. Those of its overviews are smaller.
fn seek_mask<R: Read + Seek>(decoder: &mut Decoder<R>, size: [u32; 2]) -> bool {
    const MASK_BIT: u32 = 4;
    let mut is_next_the_mask = || {
        decoder.next_image()?;
        let kind = decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)?.unwrap_or(0);
        Ok::<_, TiffError>(kind & MASK_BIT != 0 && decoder.dimensions()? == size.into())
    };
    (0..MAX_IMAGES).map_while(|_| is_next_the_mask().ok()).any(|is_mask| is_mask)
}

fn cause(error: TiffError) -> Cause {
    match error {
        TiffError::IoError(error) => unreadable(error),
        TiffError::UnsupportedError(error) => format!("it is a kind of TIFF that is not read: {error}"),
        error => format!("it is a damaged TIFF: {error}"),
    }
}
