//! Files that cannot be terrain.

use png::BitDepth::Sixteen;
use png::ColorType::Grayscale;

use crate::load;
use crate::write::{FLOAT, SIGNED, Tiff, UNSIGNED, png};

fn png_header(size: [u32; 2]) -> Vec<u8> {
    let mut file = Vec::new();
    drop(png::Encoder::new(&mut file, size[0], size[1]).write_header().unwrap());
    file
}

/// A PNG whose one byte of data is never reached.
fn png_start(side: u32, colour: png::ColorType, palette_bytes: usize) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, side, side);
    encoder.set_color(colour);
    encoder.set_palette(vec![0; palette_bytes]);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0]).unwrap();
    file
}

fn sound_files() -> [Vec<u8>; 2] {
    let samples: Vec<u16> = (0..64).map(|at| at * at).collect();
    let tiff = Tiff::new([8, 8], SIGNED, &[&samples[..32], &samples[32..]]).shorts(278, &[4]).text(42113, "-9999");
    let tiff = tiff.geo_keys(&[[1024, 2], [4096, 5703]]).doubles(33550, &[1.0; 3]).doubles(33922, &[0.0; 6]);
    [png([8, 8], Grayscale, Sixteen, &samples, None), tiff.bytes()]
}

#[test]
fn each_refusal_gives_its_reason() {
    let tiff = |size| Tiff::new(size, FLOAT, &[&[f32::NAN; 4]]);
    for (file, reason) in [
        (Vec::new(), "empty"),
        (b"ncols 4".to_vec(), "neither a PNG nor a TIFF"),
        (b"version https://git-lfs.github.com/spec/v1".to_vec(), "Git LFS"),
        (png_header([1, 9]), "at least 2"),
        (png_header([65_537, 2]), "at most 65536"),
        (png_header([16_385, 16_384]), "268435456"),
        (tiff([4, 1]).bytes(), "at least 2"),
        (tiff([65_536, 65_536]).bytes(), "268435456"),
        (tiff([2, 2]).bytes(), "no data"),
        (png([2, 2], Grayscale, Sixteen, &[7; 4], Some(7)), "no data"),
        (tiff([2, 2]).shorts(259, &[34925]).bytes(), "LZMA"),
        (tiff([2, 2]).shorts(258, &[12]).bytes(), "12-bit"),
        (tiff([2, 2]).shorts(262, &[3]).bytes(), "palette"),
        (png_start(2, png::ColorType::Indexed, 4), "whole colours"),
        (png_start(1024, png::ColorType::Rgba, 3), "the file is cut short"),
        (png_header([16_384, 16_384]), "bytes cannot hold so many"),
        (Tiff::new::<u8>([16_384, 16_384], UNSIGNED, &[&[]]).bytes(), "bytes cannot hold so many"),
        (tiff([1024, 1024]).shorts(277, &[100]).bytes(), "larger than the file can hold"),
        (tiff([1024, 1024]).shorts(277, &[1000]).bytes(), "smaller tiles"),
        (Tiff::new([2, 2], FLOAT, &[&[0.0, 1.0, 2.0, 4e19_f32]]).bytes(), "sample of 4e19, and the limit is ±1e12"),
    ] {
        let cause = load(&file).unwrap_err();
        assert!(cause.contains(reason), "{cause}");
    }
}

#[test]
fn a_truncated_file_is_called_so() {
    for file in sound_files() {
        // A PNG's last 12 bytes only say that it ends.
        for length in 4..file.len() - 12 {
            assert_eq!(load(&file[..length]).unwrap_err(), "the file is cut short", "at {length}");
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_keeps_every_promise() {
    let mut random = fastrand::Rng::with_seed(1);
    for file in sound_files() {
        for _ in 0..500 {
            let mut damaged = file.clone();
            (0..2).for_each(|_| damaged[random.usize(..file.len())] = random.u8(..) >> random.u8(..8));
            let Ok(raster) = load(&damaged) else { continue };
            assert_eq!(raster.samples.len(), (raster.size[0] * raster.size[1]) as usize);
            assert!(raster.samples.iter().any(|sample| sample.is_finite()));
            assert!(raster.full_scale[0] < raster.full_scale[1]);
            assert!(raster.spacing.iter().flatten().all(|step| step.is_finite() && *step > 0.0));
        }
    }
}

#[test]
fn a_spacing_that_no_scene_could_give_is_ignored() {
    for spacing in [1e-7, 1e10] {
        let raster = load(&Tiff::new([2, 2], FLOAT, &[&[0.0_f32; 4]]).doubles(33550, &[spacing; 3]).bytes()).unwrap();
        assert_eq!(raster.spacing, None);
        crate::assert_warns(&raster, &["is ignored"]);
    }
}
