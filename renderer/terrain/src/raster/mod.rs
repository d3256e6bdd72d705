//! Elevation rasters: a PNG or a GeoTIFF, read into one grid of heights.

pub(crate) mod anonymous;
mod coding;
mod footprint;
mod fringe;
mod gdal;
mod geo;
mod grid;
mod png;
mod system;
mod tiff;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use crate::TerrainError;
use footprint::Footprint;
pub(crate) use fringe::Fringe;

/// The extensions of elevation rasters, in lower case and with no dot.
pub const RASTER_EXTENSIONS: &[&str] = &["png", "tif", "tiff"];

/// Why a file is refused, as the rest of a sentence that starts with its name.
type Cause = String;

const CUT_SHORT: &str = "the file is cut short";

/// Whether a path has one of [`RASTER_EXTENSIONS`], in any case.
pub fn is_raster_path(path: &Path) -> bool {
    path.extension().is_some_and(|found| RASTER_EXTENSIONS.iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// A grid of heights. If the file says where it lies, north is at the top and west on the left.
#[derive(Clone, Debug)]
pub struct Raster {
    /// Columns and rows, each at least 2.
    pub size: [u32; 2],
    /// Row by row from the top. NaN is no data, and at least one sample is data. They are as stored, but for the scale,
    /// offset, vertical unit and direction that a GeoTIFF states.
    pub samples: Vec<f32>,
    /// The sample values that a scene's `height_range` maps to its two ends, the lesser first and never equal. For
    /// unsigned 8-bit and 16-bit data they are the ends of the type's range, and otherwise those of the samples.
    pub full_scale: [f64; 2],
    /// Whether the samples are heights in metres already: a GeoTIFF's, or floating-point or signed data.
    pub is_metric: bool,
    /// Metres between columns and between rows, if the file says. Degrees are converted at the middle latitude.
    pub spacing: Option<[f64; 2]>,
    /// Where it lies on its map.
    footprint: Option<Footprint>,
    /// XXH3 of the file's bytes.
    pub hash: u64,
    /// What was assumed or left out, a sentence each, without the file's name.
    pub warnings: Vec<String>,
}

impl Raster {
    /// Reads a PNG or a TIFF, which is told by its content and not by its extension.
    pub fn load(path: &Path) -> Result<Self, TerrainError> {
        Self::read(path).map_err(|cause| TerrainError::File { path: path.into(), cause })
    }

    fn read(path: &Path) -> Result<Self, Cause> {
        let mut file: BufReader<File> = BufReader::new(File::open(path).map_err(unreadable)?);
        let file_bytes: u64 = file.get_ref().metadata().map_err(unreadable)?.len();
        let mut grid: grid::Grid = match file.fill_buf().map_err(unreadable)? {
            [] => return Err("the file is empty".into()),
            [0x89, b'P', b'N', b'G', ..] => png::read(&mut file, file_bytes)?,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::read(&mut file, file_bytes)?,
            start if start.starts_with(b"version https://git-lfs") => {
                return Err("it is a Git LFS pointer, so fetch the raster itself with `git lfs pull`".into());
            }
            _ => return Err("it is neither a PNG nor a TIFF".into()),
        };
        if path.with_added_extension("msk").is_file() {
            grid.warnings
                .push("the .msk file beside it is not read, so give it an internal mask or a no-data value".into());
        }
        grid.finish(hash(&mut file).map_err(unreadable)?)
    }
}

fn hash(file: &mut BufReader<File>) -> io::Result<u64> {
    let mut hasher: Xxh3 = Xxh3::new();
    file.rewind()?;
    while let bytes @ [_, ..] = file.fill_buf()? {
        hasher.update(bytes);
        let count: usize = bytes.len();
        file.consume(count);
    }
    Ok(hasher.digest())
}

fn unreadable(error: io::Error) -> Cause {
    if error.kind() == io::ErrorKind::UnexpectedEof { CUT_SHORT.into() } else { format!("it cannot be read: {error}") }
}
