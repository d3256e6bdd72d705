//! What a GeoTIFF's tags do to its samples and its spacing.

use glam::{DVec2, dvec2};

use crate::write::{FLOAT, SIGNED, Tiff, UNSIGNED};
use crate::{assert_warns, heights, load};

fn square() -> Tiff {
    Tiff::new([2, 2], UNSIGNED, &[&[10_u16, 20, 30, 40]])
}

#[test]
fn gaps_and_infinities_are_no_data() {
    let floats = |gap: f32| Tiff::new([2, 2], FLOAT, &[&[-3.0, gap, 7.0, gap]]);
    for tiff in [
        Tiff::new([2, 2], SIGNED, &[&[-3_i16, -32768, 7, -32768]]).text(42113, "-32768"),
        Tiff::new([2, 2], SIGNED, &[&[-3_i16, -32768, 7, -32768]]),
        floats(-9999.9).text(42113, "-9999.9"),
        floats(f32::NAN).text(42113, "nan"),
        floats(f32::MIN).text(42113, "-3.4e38"),
        floats(f32::INFINITY),
    ] {
        let raster = load(&tiff.bytes()).unwrap();
        assert_eq!(heights(&raster), [Some(-3.0), None, Some(7.0), None]);
        assert_eq!((raster.full_scale, raster.is_metric), ([-3.0, 7.0], true));
    }
}

#[test]
fn a_flat_raster_has_a_full_scale_with_two_ends() {
    assert_eq!(load(&Tiff::new([2, 2], FLOAT, &[&[5.0_f64; 4]]).bytes()).unwrap().full_scale, [5.0, 6.0]);
}

#[test]
fn tiles_lose_their_padding_and_one_left_out_is_no_data() {
    let tile = |left: i32, top: i32| (0..256).map(|at| (top + at / 16) * 100 + left + at % 16).collect::<Vec<_>>();
    let tiff = Tiff::new([20, 18], SIGNED, &[&tile(0, 0), &tile(16, 0), &[], &tile(16, 16)]);
    let raster = load(&tiff.shorts(322, &[16]).shorts(323, &[16]).text(42113, "-1").bytes()).unwrap();
    let expected = (0..360).map(|at| (at / 20 < 16 || at % 20 >= 16).then_some((at / 20 * 100 + at % 20) as f32));
    assert_eq!(heights(&raster), expected.collect::<Vec<_>>());
}

#[test]
fn the_first_of_several_bands_is_taken_with_a_warning() {
    let interleaved = Tiff::new([2, 2], SIGNED, &[&[1_i16, 9, 2, 9, 3, 9, 4, 9]]);
    let planar = Tiff::new([2, 2], SIGNED, &[&[1_i16, 2, 3, 4], &[9; 4]]).shorts(284, &[2]);
    for tiff in [interleaved, planar] {
        let raster = load(&tiff.shorts(277, &[2]).shorts(338, &[0]).bytes()).unwrap();
        assert_eq!(raster.samples, [1.0, 2.0, 3.0, 4.0]);
        assert_warns(&raster, &["2 bands"]);
    }
}

#[test]
fn scale_offset_and_unit_give_metres() {
    let metadata = r#"<GDALMetadata><Item name="SCALE" sample="1" role="scale">9</Item>
        <Item name="OFFSET" sample="0" role="offset">-100</Item><Item name="SCALE" sample="0" role="scale">0.5</Item>
        </GDALMetadata>"#;
    let raster = load(&square().text(42112, metadata).bytes()).unwrap();
    assert_eq!(raster.samples, [-95.0, -90.0, -85.0, -80.0]);
    assert_eq!((raster.full_scale, raster.is_metric), ([-100.0, 32667.5], true));
    for feet in [
        square().geo_keys(&[[4099, 9002]]),
        square().geo_keys(&[[4096, 8228]]),
        square().text(42112, r#"<Item name="UNITTYPE" sample="0" role="unittype">ft</Item>"#),
    ] {
        assert_eq!(load(&feet.bytes()).unwrap().samples, [3.048, 6.096, 9.144, 12.192]);
    }
}

#[test]
fn spacing_is_in_metres_whatever_the_map_is_in() {
    for (keys, step, north, expected) in [
        ([[1024, 1], [3076, 9001]], [30.0, 10.0], 0.0, [30.0, 10.0]),
        ([[1024, 1], [3076, 9002]], [10.0, 100.0], 0.0, [3.048, 30.48]),
        // A degree at 60 degrees north, which is also where the Web Mercator raster lies.
        ([[1024, 2], [2054, 9102]], [1.0, 1.0], 61.0, [55_800.0, 111_412.0]),
        ([[1024, 1], [3072, 3857]], [10.0, 10.0], 8_399_748.0, [5.0, 5.0]),
    ] {
        let tiff = square().geo_keys(&keys).doubles(33550, &[step[0], step[1], 0.0]);
        let raster = load(&tiff.doubles(33922, &[0.0, 0.0, 0.0, 0.0, north, 0.0]).bytes()).unwrap();
        let spacing = raster.spacing.unwrap();
        assert!((0..2).all(|axis| (spacing[axis] / expected[axis] - 1.0).abs() < 1e-5), "{spacing:?}");
        assert!(raster.is_metric);
    }
    let raster = load(&square().doubles(33550, &[0.0, f64::NAN, 0.0]).bytes()).unwrap();
    assert_eq!(raster.spacing, None);
    assert_warns(&raster, &["spacing"]);
}

#[test]
fn north_comes_out_at_the_top() {
    for ([a, b, c, d], expected) in [
        ([5.0, 0.0, 0.0, -5.0], [10.0, 20.0, 30.0, 40.0]),
        ([5.0, 0.0, 0.0, 5.0], [30.0, 40.0, 10.0, 20.0]),
        ([-5.0, 0.0, 0.0, -5.0], [20.0, 10.0, 40.0, 30.0]),
        ([-5.0, 0.0, 0.0, 5.0], [40.0, 30.0, 20.0, 10.0]),
    ] {
        let matrix = [[a, b, 0.0, 0.0], [c, d, 0.0, 0.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        let raster = load(&square().doubles(34264, matrix.as_flattened()).bytes()).unwrap();
        assert_eq!((&raster.samples[..], raster.spacing), (&expected[..], Some([5.0, 5.0])));
        assert_warns(&raster, &[]);
    }
}

#[test]
fn a_turned_raster_keeps_each_height_at_its_place_on_the_map() {
    for degrees in [30.0_f64, 90.0, 200.0] {
        let (across, ground) = (DVec2::from_angle(degrees.to_radians()) * 10.0, |at: DVec2| at.x + 3.0 * at.y);
        let place = |at: u32| across * f64::from(at % 30) - across.perp() * f64::from(at / 30);
        let samples: Vec<_> = (0..30 * 20).map(|at| ground(place(at))).collect();
        let matrix = [[across.x, across.y, 0.0, 0.0], [across.y, -across.x, 0.0, 0.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        let raster =
            load(&Tiff::new([30, 20], FLOAT, &[&samples]).doubles(34264, matrix.as_flattened()).bytes()).unwrap();
        assert_warns(&raster, &["resampled"]);

        let north_west =
            (0..30 * 20).map(place).fold(DVec2::ZERO, |most, at| dvec2(most.x.min(at.x), most.y.max(at.y)));
        let place = |at: u32| north_west + dvec2((at % raster.size[0]).into(), -f64::from(at / raster.size[0])) * 10.0;
        let errors =
            (0..).zip(heights(&raster)).filter_map(|(at, it)| Some((f64::from(it?) - ground(place(at))).abs()));
        let errors: Vec<_> = errors.collect();
        // It covers as much ground as before. The outermost samples hold their heights to the edges of their cells.
        assert!(errors.len().abs_diff(600) < 15 && errors.iter().all(|&error| error < 23.0), "{degrees}: {errors:?}");
        assert!(errors.iter().filter(|&&error| error < 1e-3).count() > 530, "{degrees}");
    }
}

#[test]
fn an_undeclared_gap_is_told_from_a_deep_sea() {
    let with = |samples: [i32; 4], keys| load(&Tiff::new([2, 2], SIGNED, &[&samples]).geo_keys(keys).bytes()).unwrap();
    for void in [-999, -9999, -32767, -99999, 32767, 65535] {
        assert_eq!(heights(&with([10, void, 0, 0], &[[4099, 9002]]))[..2], [Some(3.048), None]);
    }
    let unsigned = Tiff::new([2, 2], UNSIGNED, &[&[10_u16, 65535, 0, 0]]);
    assert_eq!(heights(&load(&unsigned.clone().geo_keys(&[[3072, 32610]]).bytes()).unwrap())[1], None);
    assert_eq!(heights(&load(&unsigned.bytes()).unwrap())[1], Some(65535.0));
    assert_eq!(with([-9999, -9800, 0, 0], &[]).samples, [-9999.0, -9800.0, 0.0, 0.0]);
}

#[test]
fn heights_follow_the_vertical_system_or_else_the_ground() {
    for (keys, expected, warnings) in [
        (&[[3072, 2222]][..], 3.048, &["ground's unit"][..]),
        (&[[3072, 2222], [4096, 5703]], 10.0, &[]),
        (&[[3072, 32610], [4096, 8051]], -3.048, &[]),
    ] {
        let raster = load(&square().geo_keys(keys).bytes()).unwrap();
        assert_eq!(raster.samples[0], expected);
        assert_warns(&raster, warnings);
    }
}

#[test]
fn a_mercator_map_is_true_at_its_own_parallel() {
    // EPSG's 3994 is true at 41 degrees south, and a file may describe such a map by keys of its own.
    let by_code = square().geo_keys(&[[1024, 1], [3072, 3994]]);
    let by_keys = square().shorts(34735, &[1, 1, 0, 2, 3075, 0, 1, 7, 3078, 34736, 1, 0]).doubles(34736, &[-41.0]);
    for tiff in [by_code, by_keys] {
        let tiff = tiff.doubles(33550, &[10.0, 10.0, 0.0]).doubles(33922, &[0.0, 0.0, 0.0, 0.0, -3_767_122.0, 0.0]);
        let spacing = load(&tiff.bytes()).unwrap().spacing.unwrap();
        assert!((spacing[0] - 10.0).abs() < 1e-3, "{spacing:?}");
    }
}
