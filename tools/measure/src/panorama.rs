//! HDR and EXR files, as the environments that light scenes.

use std::io::{self, Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use image::codecs::{
    hdr::HdrDecoder,
    openexr::{OpenExrDecoder, OpenExrEncoder},
};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb32FImage};
use vgeo_container::Location;
use vgeo_scene::{Environment, absolute_source, path_of};

use crate::MeasureError;
use crate::source::has_extension;

/// What the name of a panorama ends in.
pub const PANORAMA_EXTENSIONS: &[&str] = &["hdr", "exr"];
/// Decoding the largest takes 3.7 GB.
const LARGEST: (u32, u32) = (16_384, 8192);

/// The environment that a scene names.
#[derive(Clone, Debug, PartialEq)]
pub struct Panorama {
    /// Its file.
    pub source: String,
    /// Or why it is missing.
    pub light: Result<Arc<Environment>, String>,
}

impl Panorama {
    /// Reads a file, which may turn out to be missing.
    pub fn open(source: &str) -> Self {
        Self { source: absolute_source(source), light: open_environment(source).map_err(|why| why.to_string()) }
    }
}

impl From<Arc<Environment>> for Panorama {
    fn from(light: Arc<Environment>) -> Self {
        Self { source: absolute_source(light.name()), light: Ok(light) }
    }
}

/// Whether an input is one, by its name.
pub fn is_panorama(input: &str) -> bool {
    PANORAMA_EXTENSIONS.iter().any(|known| has_extension(Path::new(input), known))
}

/// Reads a Radiance HDR or OpenEXR panorama, for [`World::set_environment`](vgeo_scene::World::set_environment).
pub fn open_environment(source: &str) -> Result<Arc<Environment>, MeasureError> {
    let open = || -> Result<_, Box<dyn std::error::Error>> {
        let image = decode(&path_of(source))?;
        let size = [image.width() as usize, image.height() as usize];
        Ok(Arc::new(Environment::new(&absolute_source(source), size, image.into_raw())?))
    };
    open().map_err(|cause| MeasureError::Panorama { name: Location::new(source).to_string(), cause: cause.to_string() })
}

fn decode(path: &Path) -> Result<Rgb32FImage, Box<dyn std::error::Error>> {
    // A pipe or a device would never end.
    if !path.metadata()?.is_file() {
        return Err("it is not a file".into());
    }
    let reader = ImageReader::open(path)?.with_guessed_format()?;
    let decoder: Box<dyn ImageDecoder> = match reader.format() {
        // Programs start the file with names of their own, such as `#?RGBE`.
        Some(ImageFormat::Hdr) => Box::new(HdrDecoder::new_nonstrict(reader.into_inner()).map_err(explained)?),
        Some(ImageFormat::OpenExr) => Box::new(OpenExrDecoder::new(reader.into_inner()).map_err(explained)?),
        _ => return Err("it is neither Radiance HDR nor OpenEXR".into()),
    };
    let (width, height) = decoder.dimensions();
    if width > LARGEST.0 || height > LARGEST.1 {
        return Err(format!("it is {width}x{height}, and the limit is {}x{}", LARGEST.0, LARGEST.1).into());
    }
    Ok(DynamicImage::from_decoder(decoder).map_err(explained)?.into_rgb32f())
}

fn explained(error: ImageError) -> String {
    match error {
        ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => "it is cut short".into(),
        error => error.to_string(),
    }
}

/// Writes a panorama's pixels as OpenEXR, without the notes of its file.
pub(crate) fn write_bare(mut out: impl Write, source: &str) -> io::Result<()> {
    let image = decode(&path_of(source)).map_err(|cause| io::Error::other(format!("{source}: {cause}")))?;
    let mut encoded = Cursor::new(Vec::new());
    image.write_with_encoder(OpenExrEncoder::new(&mut encoded)).map_err(io::Error::other)?;
    out.write_all(encoded.get_ref())
}
