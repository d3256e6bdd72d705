//! Where a raster lies on its map, and how its samples are brought to rows that run east, from the north.

use glam::{DAffine2, DMat2, DVec2, UVec2, dvec2};
use rayon::prelude::*;

use super::Cause;
use super::grid::{MAX_SAMPLES, MAX_SIDE};

/// The most that turning a raster may multiply its samples by, unless it stays small.
const MAX_GROWTH: f64 = 16.0;
const SMALL: f64 = (1 << 24) as f64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    /// Takes a sample's column and row to the map's own units, east and north.
    pub map_from_sample: DAffine2,
    /// Metres in those units at the raster's middle, if they are known and give a usable spacing.
    pub metres: Option<DVec2>,
    /// Its coordinate system, if the file also says where in that it lies.
    pub system: Option<u64>,
}

impl Footprint {
    /// Metres between columns and between rows.
    pub fn spacing(&self) -> Option<[f64; 2]> {
        let DMat2 { x_axis, y_axis } = self.map_from_sample.matrix2;
        self.metres.map(|metres| [x_axis, y_axis].map(|step| (step * metres).length()))
    }

    /// Mirrors or resamples a raster so that north is at its top and west on its left, and follows it.
    pub fn put_north_up(
        &mut self,
        size: &mut [u32; 2],
        samples: &mut Vec<f32>,
        warnings: &mut Vec<String>,
    ) -> Result<(), Cause> {
        let (map, last) = (self.map_from_sample, UVec2::from(*size).as_dvec2() - 1.0);
        let corners = [DVec2::ZERO, last.with_x(0.0), last.with_y(0.0), last].map(|at| map.transform_point2(at));
        let [least, most] = [DVec2::min, DVec2::max].map(|pick| corners.into_iter().fold(corners[0], pick));
        let north_up = |step: DVec2| DAffine2::from_cols_array(&[step.x, 0.0, 0.0, -step.y, least.x, most.y]);

        let is_turned =
            map.x_axis.y.abs() > 1e-6 * map.x_axis.x.abs() || map.y_axis.x.abs() > 1e-6 * map.y_axis.y.abs();
        let (Some(metres), Some([across, down]), true) = (self.metres, self.spacing(), is_turned) else {
            let (runs_west, runs_north) = (map.x_axis.x < 0.0, map.y_axis.y > 0.0);
            if runs_north {
                samples.reverse();
            }
            if runs_west != runs_north {
                samples.chunks_exact_mut(size[0] as usize).for_each(<[f32]>::reverse);
            }
            self.map_from_sample = north_up(dvec2(map.x_axis.x, map.y_axis.y).abs());
            return Ok(());
        };

        let along_row = (map.x_axis * metres).abs();
        let step = if along_row.x >= along_row.y { dvec2(across, down) } else { dvec2(down, across) } / metres;
        let sides = ((most - least) / step - 1e-6).ceil().max(DVec2::ONE) + 1.0;
        let room = (samples.len() as f64 * MAX_GROWTH).clamp(SMALL, MAX_SAMPLES as f64);
        if !(sides.max_element() <= MAX_SIDE.into() && sides.element_product() <= room) {
            return Err(format!(
                "it lies turned on the map, and would take {} by {} samples with north at the top, so crop or resample it",
                sides.x, sides.y
            ));
        }
        self.map_from_sample = north_up(step);
        let old_from_new = map.inverse() * self.map_from_sample;
        let mut turned = vec![0.0; sides.element_product() as usize];
        turned.par_chunks_mut(sides.x as usize).enumerate().for_each(|(row, turned)| {
            for (column, sample) in turned.iter_mut().enumerate() {
                *sample = between(*size, samples, old_from_new.transform_point2(dvec2(column as f64, row as f64)));
            }
        });
        (*size, *samples) = (sides.as_uvec2().into(), turned);
        warnings.push("it is rotated or sheared on the map, and is resampled with north at the top".into());
        Ok(())
    }
}

/// The bilinear mean at a column and row, or NaN off the samples' cells and beside one that is no data.
pub(super) fn between(size: [u32; 2], samples: &[f32], at: DVec2) -> f32 {
    let last = UVec2::from(size).as_dvec2() - 1.0;
    let inside = at.clamp(DVec2::ZERO, last);
    if !inside.abs_diff_eq(at, 0.5) {
        return f32::NAN;
    }
    let low = inside.floor().min(last - 1.0);
    let (mut sum, mut total) = (0.0, 0.0);
    for corner in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|offset| low + offset) {
        let weight = (1.0 - (corner - inside).abs()).element_product();
        if weight > 1e-6 {
            sum += weight * f64::from(samples[corner.y as usize * size[0] as usize + corner.x as usize]);
            total += weight;
        }
    }
    (sum / total) as f32
}
