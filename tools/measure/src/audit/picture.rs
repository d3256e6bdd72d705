//! How far the picture is from the source's, with aliasing averaged out of both.

use vgeo_frame::{RenderError, ViewOptions};

use crate::difference::heat;
use crate::progress::tell;
use crate::{Difference, MeasureError, Shot, Stage, Watcher};

/// Samples along each side of a pixel, where the device can draw so large a picture.
const SAMPLES: u32 = 3;
/// A pixel is off if a channel differs by more than this, out of 255.
pub const OFF: u8 = 16;
/// A scene of more triangles is not drawn at its finest level, but with this share of the error.
const MOST_TRIANGLES: u64 = 1 << 25;
const FINER: f32 = 1.0 / 3.0;

/// A view's picture, held against the same view of the finest level.
#[derive(Clone, Debug, Default)]
pub struct PictureError {
    /// The pixels that are off, over the area that is covered. Wires can take it past 1.
    pub off_share: f64,
    /// The pixels that the source covers in part, over the same area.
    pub outline_share: f64,
    /// The mean FLIP over the pixels that either picture covers.
    pub flip_covered: f64,
    /// In each pixel.
    pub samples: u32,
    /// The error that the finer picture was left with, in pixels: 0, unless the scene is too large for that.
    pub reference_threshold: f32,
    /// Whether both pictures settled.
    pub settled: bool,
    /// The pixel that differs most, if any is off; of those with a surface at their centre, if any has.
    pub worst_pixel: Option<[u32; 2]>,
    /// RGBA8 of the finer picture.
    pub source: Vec<u8>,
    /// For each pixel, the most that a channel differs; `None` where neither picture has a surface.
    differences: Vec<Option<u8>>,
}

impl PictureError {
    pub(super) fn measure(
        stage: &mut Stage,
        options: &ViewOptions,
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        tell(watcher, "drawing", "the picture's samples", [0, 2])?;
        let mut side = SAMPLES;
        let drawn = loop {
            match stage.shoot_untimed(&enlarged(options, side)) {
                Err(MeasureError::Render(RenderError::Size { .. })) if side > 1 => side -= 1,
                drawn => break drawn?.1,
            }
        };
        tell(watcher, "drawing", "the source", [1, 2])?;
        let (world, mut finer) = (&stage.scene.world, drawn.options.clone());
        let instances = world.instances().iter().flatten();
        let triangles = instances.filter_map(|it| Some(world.model(it.model)?.meshes()[it.mesh as usize].triangles));
        finer.settings.lod_threshold *=
            if world.has_terrain() || triangles.sum::<u64>() > MOST_TRIANGLES { FINER } else { 0.0 };
        finer.settings.far_size = options.settings.far_size;
        let finer = stage.shoot_untimed(&finer)?.1;

        let ([(picture, covered), (source, source_covered)], width) =
            ([&drawn, &finer].map(|it| averaged(it, side)), options.size[0]);
        let pixels = picture.as_chunks::<4>().0.iter().zip(source.as_chunks::<4>().0);
        let apart = pixels.map(|(one, other)| (0..3).map(|channel| one[channel].abs_diff(other[channel])).max());
        let is_covered = || covered.iter().zip(&source_covered).map(|(one, other)| one + other > 0);
        let differences: Vec<_> =
            apart.zip(is_covered()).map(|(apart, is_covered)| apart.filter(|_| is_covered)).collect();
        let area = [&covered, &source_covered].map(|it| it.iter().map(|&samples| u64::from(samples)).sum::<u64>());
        let off = differences.iter().zip(0..).filter(|(apart, _)| **apart > Some(OFF));
        let share = |pixels: usize| pixels as f64 * f64::from(side * side) / area[0].max(area[1]).max(1) as f64;
        let shows_surface = |at: u32| {
            let [x, y] = [at % width, at / width].map(|it| (it * side + side / 2) as usize);
            drawn.depth[y * (width * side) as usize + x] != 0.0
        };
        Ok(Self {
            off_share: share(off.clone().count()),
            outline_share: share(source_covered.iter().filter(|&&it| (1..side * side).contains(&it.into())).count()),
            flip_covered: Difference::between(options.size, &source, &picture)?.mean_over(is_covered()),
            samples: side * side,
            reference_threshold: finer.measurement.threshold_used / side as f32,
            settled: drawn.measurement.settled && finer.measurement.settled,
            worst_pixel: off
                .max_by_key(|&(apart, at)| (shows_surface(at), *apart))
                .map(|(_, at)| [at % width, at / width]),
            source,
            differences,
        })
    }

    /// RGBA8: the source in dim grey, and the pixels that are off from red to pale yellow.
    pub fn map(&self) -> Vec<u8> {
        let colour = |(apart, source): (&Option<u8>, &[u8; 4])| match *apart {
            Some(apart) if apart > OFF => heat((0.55 + 0.15 * f32::from(apart - OFF) / f32::from(OFF)).min(1.0)),
            Some(_) => [40 + source[1] / 4, 40 + source[1] / 4, 40 + source[1] / 4, u8::MAX],
            None => [16, 16, 16, u8::MAX],
        };
        self.differences.iter().zip(self.source.as_chunks().0).flat_map(colour).collect()
    }
}

/// The same view and the same cut, with so many samples along each side of a pixel.
fn enlarged(options: &ViewOptions, side: u32) -> ViewOptions {
    let mut enlarged = options.clone();
    enlarged.size = options.size.map(|length| length * side);
    let settings = &mut enlarged.settings;
    settings.far_size = (settings.far_size * settings.lod_threshold.min(1.0) * side as f32).min(16.0);
    settings.lod_threshold = (settings.lod_threshold * side as f32).min(10_000.0);
    enlarged
}

/// The mean of each pixel's samples as RGBA8, and how many of them show a surface.
fn averaged(shot: &Shot, side: u32) -> (Vec<u8>, Vec<u8>) {
    let (side, width) = (side as usize, shot.options.size[0] as usize);
    let mut sums = vec![[0_u16; 5]; shot.depth.len() / (side * side)];
    for (at, (colour, &depth)) in shot.picture.as_chunks::<4>().0.iter().zip(&shot.depth).enumerate() {
        let sum = &mut sums[at / width / side * (width / side) + at % width / side];
        sum.iter_mut()
            .zip(colour.iter().chain(&[u8::from(depth != 0.0)]))
            .for_each(|(sum, &part)| *sum += u16::from(part));
    }
    let samples = (side * side) as u16;
    let means = sums.iter().flat_map(|sum| sum[..4].iter().map(|part| ((part + samples / 2) / samples) as u8));
    (means.collect(), sums.iter().map(|sum| sum[4] as u8).collect())
}
