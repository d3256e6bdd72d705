//! Rasters that are plain images.

use std::path::Path;

use png::BitDepth::{Eight, Sixteen};
use png::ColorType::{Grayscale, GrayscaleAlpha, Rgb, Rgba};

use crate::write::{Tiff, UNSIGNED, png};
use crate::{assert_warns, heights, load};

#[test]
fn extensions_match_in_any_case() {
    let matches =
        ["a.png", "a.TIF", "a.Tiff", "a.toml", "png"].map(|name| vgeo_terrain::is_raster_path(Path::new(name)));
    assert_eq!(matches, [true, true, true, false, false]);
}

#[test]
fn sixteen_bit_grey_is_read_as_stored() {
    let samples = [0, 1, 256, 4660, 65534, 65535];
    let tiff = Tiff::new([3, 2], UNSIGNED, &[&samples]);
    let zero_is_white = tiff.clone().shorts(262, &[0]);
    for file in [png([3, 2], Grayscale, Sixteen, &samples, None), tiff.bytes(), zero_is_white.bytes()] {
        let raster = load(&file).unwrap();
        assert_eq!(raster.samples, samples.map(f32::from));
        assert_eq!((raster.size, raster.full_scale), ([3, 2], [0.0, 65535.0]));
        assert_eq!((raster.is_metric, raster.spacing), (false, None));
        assert_eq!(raster.hash, xxhash_rust::xxh3::xxh3_64(&file));
        assert_warns(&raster, &[]);
    }
}

#[test]
fn transparent_samples_are_no_data() {
    let with_alpha = [5, 1, 700, 0, 9, 65535, 0, 65535];
    for file in [
        png([2, 2], Grayscale, Sixteen, &[5, 700, 9, 0], Some(700)),
        png([2, 2], GrayscaleAlpha, Sixteen, &with_alpha, None),
        Tiff::new([2, 2], UNSIGNED, &[&with_alpha]).shorts(277, &[2]).shorts(338, &[2]).bytes(),
    ] {
        assert_eq!(heights(&load(&file).unwrap()), [Some(5.0), None, Some(9.0), Some(0.0)]);
    }
}

#[test]
fn eight_bit_grey_and_grey_stored_as_colour_are_taken_with_a_warning() {
    let raster = load(&png([2, 2], Grayscale, Eight, &[0, 1, 2, 255], None)).unwrap();
    assert_eq!((&raster.samples[..], raster.full_scale), (&[0.0, 1.0, 2.0, 255.0][..], [0.0, 255.0]));
    assert_warns(&raster, &["8-bit"]);

    let red_but_unseen = [1, 1, 1, 9, 900, 0, 0, 0, 3, 3, 3, 9, 4, 4, 4, 9];
    let raster = load(&png([2, 2], Rgba, Sixteen, &red_but_unseen, None)).unwrap();
    assert_eq!(heights(&raster), [Some(1.0), None, Some(3.0), Some(4.0)]);
    assert_warns(&raster, &["read as grey"]);
}

#[test]
fn a_coloured_picture_is_refused_with_the_place() {
    let samples = [1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 5, 5];
    let tiff = Tiff::new([2, 2], UNSIGNED, &[&samples]).shorts(262, &[2]).shorts(277, &[3]);
    for file in [png([2, 2], Rgb, Eight, &samples, None), tiff.bytes()] {
        let cause = load(&file).unwrap_err();
        assert!(cause.contains("colour") && cause.contains("column 0, row 1"), "{cause}");
    }
}
