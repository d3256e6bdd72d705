//! Elevation rasters, read from small files.

mod extremes;
mod geotiff;
mod image;
mod refusals;
mod samples;
mod shared_data;
mod write;

use vgeo_terrain::Raster;

/// The file has no extension, as its content must tell what it is. An error is given without the file's name.
fn load(bytes: &[u8]) -> Result<Raster, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let name = format!("{}: ", file.path().display());
    Raster::load(file.path()).map_err(|error| error.to_string().strip_prefix(&name).unwrap().to_owned())
}

fn heights(raster: &Raster) -> Vec<Option<f32>> {
    raster.samples.iter().map(|&sample| (!sample.is_nan()).then_some(sample)).collect()
}

#[track_caller]
fn assert_warns(raster: &Raster, words: &[&str]) {
    let matches = raster.warnings.iter().zip(words).all(|(warning, word)| warning.contains(word));
    assert!(matches && raster.warnings.len() == words.len(), "{:?}", raster.warnings);
}
