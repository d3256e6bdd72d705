//! The signed distance from one scene's surface to another's.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use serde_json::{Value, json};
use vgeo_scene::World;

use super::patches::{Cache, Reader};
use super::sampling::{groups_of, points_on, require_meshes, shown};
use super::surfaces::Surfaces;
use crate::measurement::rounded_to;
use crate::progress::tell;
use crate::sheet::{INK, PAPER, Sheet, picture};
use crate::{Folder, MeasureError, Shot, Watcher};

/// About so many points of the first surface are measured.
const SAMPLES: usize = 100_000;
const BINS: usize = 64;

/// How far the second of two surfaces lies from the first, at their finest levels. It is positive in front of the first.
#[derive(Clone, Debug)]
pub struct Deviation {
    /// Over points that are spread by area across all of the first surface, in view or not.
    pub min: f64,
    /// Of the same.
    pub median: f64,
    /// The 99th percentile of the same.
    pub p99: f64,
    /// Of the same.
    pub max: f64,
    /// Where the colours end: as asked, or else at the 99th percentile of their magnitude.
    pub range: f64,
    /// The share of the area in each even step from minus `range` to `range`. The ends take what lies beyond.
    pub histogram: Vec<f64>,
    /// At each pixel of the first; NaN where it has no surface.
    map: Vec<f32>,
}

impl Deviation {
    /// `shot` is of the first world. `range` may choose where the colours end.
    pub fn measure(
        worlds: [&World; 2],
        shot: &Shot,
        range: Option<f64>,
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        require_meshes(worlds, "a deviation")?;
        let (camera, size) = (shot.options.camera, shot.options.size);
        let surfaces = worlds.map(|world| Surfaces::of(world, shown(world).map(|it| (it, &[][..])), camera.eye));
        let caches = [Cache::default(), Cache::default()];
        let readers = || [0, 1].map(|side| Reader::new(worlds[side], &caches[side]));
        let from = |reader: &mut Reader<'_>, point: DVec3, normal: DVec3| -> Result<_, MeasureError> {
            Ok(surfaces[1].nearest(reader, point)?.map_or(f64::NAN, |[way, _]| way.length().copysign(way.dot(normal))))
        };

        let (groups, done) = (groups_of(worlds[0]), AtomicUsize::new(0));
        let step =
            |work: usize| tell(watcher, "measuring", "the deviation", [done.fetch_add(1, Ordering::Relaxed), work]);
        let (work, each) = (groups.len() + size[1] as usize, SAMPLES.div_ceil(groups.len().max(1)));
        let sampled = groups.par_iter().map_init(readers, |[_, reader], &(instance, group)| {
            step(work)?;
            let (points, area) = points_on(worlds[0], instance, group, each)?;
            let at = |[point, normal]: [DVec3; 2]| {
                Ok([from(reader, point + (instance.position - camera.eye), normal)?, area])
            };
            points.into_iter().map(at).collect::<Result<Vec<_>, MeasureError>>()
        });
        let mut samples = sampled.collect::<Result<Vec<_>, _>>()?.concat();

        let rows = shot.depth.par_chunks(size[0] as usize).enumerate().map_init(readers, |[own, other], (y, row)| {
            step(work)?;
            let at = |(x, &depth): (usize, &f32)| {
                let (origin, direction) = camera.ray(size, [x as f64 + 0.5, y as f64 + 0.5]);
                let drawn = origin - camera.eye + direction * f64::from(depth);
                let source = if depth > 0.0 { surfaces[0].nearest(own, drawn)? } else { None };
                source.map_or(Ok(f32::NAN), |[way, normal]| Ok(from(other, drawn + way, normal)? as f32))
            };
            row.iter().enumerate().map(at).collect::<Result<Vec<_>, MeasureError>>()
        });
        let map = rows.collect::<Result<Vec<_>, _>>()?.concat();

        let [usual] =
            quantiles(&mut samples.iter().map(|&[value, area]| [value.abs(), area]).collect::<Vec<_>>(), [0.99]);
        let total = samples.iter().map(|[_, area]| area).sum::<f64>();
        // Surfaces that are the same differ by rounding, which must not look like a finding.
        let range = range.unwrap_or(usual.max(total.sqrt() * 1e-5));
        let [min, median, p99, max] = quantiles(&mut samples, [0.0, 0.5, 0.99, 1.0]);
        let mut histogram = vec![0.0; BINS];
        for [value, area] in samples {
            histogram[(((share(value, range) + 1.0) / 2.0 * BINS as f64) as usize).min(BINS - 1)] += area / total;
        }
        Ok(Self { min, median, p99, max, range, histogram, map })
    }

    /// What `vgeo compare --json` prints of it.
    pub fn json(&self) -> Value {
        let Self { min, median, p99, max, range, histogram, .. } = self;
        json!({ "min": min, "median": median, "p99": p99, "max": max, "range": range, "histogram": histogram })
    }

    /// RGBA8 of the first side in the deviation's colours, with `elsewhere` where it has no surface.
    pub fn colours(&self, shot: &Shot, elsewhere: [u8; 4]) -> Vec<u8> {
        let paint = |(&value, lit): (&f32, &[u8; 4])| match value.is_nan() {
            true => elsewhere,
            false => colour(share(value.into(), self.range), 0.55 + 0.45 * (f32::from(lit[1]) / 200.0).min(1.0)),
        };
        self.map.iter().zip(shot.picture.as_chunks().0).flat_map(paint).collect()
    }

    /// At a pixel, counted row by row, if the first side has a surface there.
    pub fn at(&self, pixel: usize) -> Option<f64> {
        self.map.get(pixel).map(|&value| value.into()).filter(|value: &f64| !value.is_nan())
    }

    /// The colour of a distance, from -1 for the range behind to 1 for the range in front.
    pub fn colour(share: f64) -> [u8; 4] {
        colour(share, 1.0)
    }

    /// Writes the picture and the JSON.
    pub fn save(&self, shot: &Shot, mut folder: Folder) -> Result<(), MeasureError> {
        let (size, picture) = self.picture(shot);
        folder.write_png("deviation.png", size, &picture)?;
        folder.write_json("deviation.json", &self.json())?;
        folder.finish()
    }

    /// The size and RGBA8 of the first side in the deviation's colours, over their legend and histogram.
    pub(crate) fn picture(&self, shot: &Shot) -> ([u32; 2], Vec<u8>) {
        let [width, height] = shot.options.size;
        let line = (width / 60).clamp(12, 64);
        let size = [width.max(30 * line), height + 7 * line];
        let painted = self.colours(shot, PAPER);
        let mut sheet = Sheet::new(size, line);
        sheet.place([(size[0] - width) / 2, 0, width, height], &picture(shot.options.size, &painted));
        let (bar, most) = ((size[0] - 2 * line) / BINS as u32, self.histogram.iter().copied().fold(0.0, f64::max));
        let (left, base) = ((size[0] - bar * BINS as u32) / 2, height + 4 * line);
        for (nth, area) in (0..).zip(&self.histogram) {
            let (tall, ink) = (
                (area / most * 3.5 * f64::from(line)).ceil() as u32,
                colour((f64::from(nth) + 0.5) / BINS as f64 * 2.0 - 1.0, 1.0),
            );
            sheet.fill([left + nth * bar, base - tall, bar - 1, tall], ink);
            sheet.fill([left + nth * bar, base + 2, bar, line - 2], ink);
        }
        let range = rounded_to(self.range as f32, 3);
        for (text, along) in
            [(format!("-{range}, behind"), 0.0), ("0".into(), 0.5), (format!("in front, {range}"), 1.0)]
        {
            let room = (bar * BINS as u32) as f32 - text.len() as f32 * sheet.pitch();
            sheet.write([left + (room * along) as u32, base + line * 3 / 2, size[0]], &text, INK);
        }
        (size, sheet.image.into_raw())
    }
}

/// Of values that each come with a weight.
fn quantiles<const N: usize>(samples: &mut [[f64; 2]], shares: [f64; N]) -> [f64; N] {
    samples.sort_by(|one, other| one[0].total_cmp(&other[0]));
    let total = samples.iter().map(|[_, weight]| weight).sum::<f64>();
    shares.map(|share| {
        let mut passed = 0.0;
        let reached = samples.iter().find(|[_, weight]| {
            passed += weight;
            passed >= share * total
        });
        reached.or(samples.last()).map_or(0.0, |[value, _]| *value)
    })
}

/// From -1 to 1.
fn share(value: f64, range: f64) -> f64 {
    (value / range.max(f64::MIN_POSITIVE)).clamp(-1.0, 1.0)
}

/// Blue, pale grey and red.
fn colour(share: f64, brightness: f32) -> [u8; 4] {
    let end = if share < 0.0 { Vec3::new(35.0, 90.0, 215.0) } else { Vec3::new(215.0, 45.0, 35.0) };
    (Vec3::splat(228.0).lerp(end, share.abs() as f32) * brightness).extend(255.0).to_array().map(|it| it as u8)
}
