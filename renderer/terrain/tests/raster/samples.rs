//! The files that GDAL wrote, in `tests/fixtures/files`.

use std::path::{Path, PathBuf};

use vgeo_terrain::Raster;

use crate::{assert_warns, heights};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/files/tif")
}

fn sample(name: &str) -> Raster {
    Raster::load(&folder().join(name).with_extension("tif")).unwrap()
}

#[test]
fn each_has_its_width_and_heights_in_metres() {
    let (plain, feet) = ([100.0, 212.0], [30.48, 64.62]);
    for (name, width, range, warnings) in [
        ("west", 400.0, plain, &[][..]),
        ("c_LERC", 400.0, plain, &[]),
        ("stateplane_ft_no_vertical", 121.92, feet, &["read in the ground's unit"]),
        ("nad27_ft_vertical_ft", 121.92, feet, &[]),
        ("merc3857_esri", 200.0, plain, &[]),
        // At 60 degrees, the ellipsoid's parallel is a quarter of a percent longer than the sphere's.
        ("merc3395", 200.5, plain, &[]),
        ("depth", 400.0, [-212.0, -100.0], &[]),
        ("undeclared_9999", 400.0, plain, &["-9999"]),
        ("geo_nocrs", 0.011, plain, &["looks like degrees"]),
    ] {
        let raster = sample(name);
        let [least, most] = [f32::min, f32::max].map(|pick| raster.samples.iter().copied().reduce(pick).unwrap());
        let found = [raster.spacing.unwrap()[0] as f32 * 40.0, least, most];
        assert!(glam::Vec3::from(found).abs_diff_eq([width, range[0], range[1]].into(), 0.02), "{name}: {found:?}");
        assert_warns(&raster, warnings);
    }
    assert_eq!(sample("c_LERC").samples, sample("west").samples);
    assert_eq!(heights(&sample("undeclared_9999")).iter().filter(|height| height.is_none()).count(), 16);
}

#[test]
fn lzw_tiles_are_read_to_their_ends() {
    // GDAL gives this sum of each sample times its index.
    let weighted = (0..).zip(sample("tiled_lzw").samples).map(|(index, sample)| index * sample as i64);
    assert_eq!(weighted.sum::<i64>(), 4_952_304);
}

#[test]
fn every_coding_gives_the_same_samples() {
    let paths: Vec<_> = folder().join("codings").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 8);
    for path in paths {
        let has_holes = path.file_name().unwrap().to_str().unwrap().starts_with("holes");
        let height = |row, column| (!has_holes || row != column).then_some((7 * column + 100 * row - 500) as f32);
        let expected: Vec<_> = (0..18 * 19).map(|at| height(at / 19, at % 19)).collect();
        assert_eq!(heights(&Raster::load(&path).unwrap()), expected, "{path:?}");
    }
}

#[test]
fn a_mask_in_a_file_of_its_own_is_warned_of() {
    let scratch = tempfile::tempdir().unwrap();
    ["a.tif", "a.tif.msk"]
        .iter()
        .for_each(|name| _ = std::fs::copy(folder().join("west.tif"), scratch.path().join(name)));
    assert_warns(&Raster::load(&scratch.path().join("a.tif")).unwrap(), &[".msk"]);
}
