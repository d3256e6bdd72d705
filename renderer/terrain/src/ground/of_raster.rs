//! An elevation raster as a terrain.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2, UVec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vgeo_scene::{Camera, Edits, NamedCamera, Origin, Site, Surroundings, Survey, Terrain, TerrainSource, Tiling};

use super::{Ground, Layout, Relief, Vertex, within_quad};
use crate::raster::{Fringe, anonymous};
use crate::tiles::{Key, QUADS, Tile, Tiler};
use crate::{Raster, TerrainError};

/// A raster with no scale of its own gets at most this much relief for each unit of its shorter side...
const ASSUMED_RELIEF: f64 = 0.15;
/// ...and at most this slope along its rows, on average.
const ASSUMED_SLOPE: f64 = 0.15;
/// The haze closes at this many times its diagonal.
const VIEW_DIAGONALS: f64 = 10.0;
/// Linear colours from the lowest land to the highest, at even steps.
const TINTS: [[f32; 3]; 6] = [
    [0.08, 0.17, 0.05],
    [0.17, 0.24, 0.08],
    [0.33, 0.29, 0.13],
    [0.28, 0.21, 0.14],
    [0.33, 0.31, 0.29],
    [0.75, 0.76, 0.78],
];
const ROCK: Vec3 = Vec3::new(0.2, 0.18, 0.16);

/// A raster with what is known of its tiles, in its own units.
struct Samples {
    raster: Arc<Raster>,
    path: PathBuf,
    mosaic: Mosaic,
    /// Of the raster's own samples.
    range: [f64; 2],
    /// The mean difference between neighbours in a row.
    rise: f64,
    /// With a step of 1.
    layout: Layout,
    /// Of each tile above the finest: its greatest difference from a sample, and whether only part of it has data.
    errors: FxHashMap<Key, (f64, bool)>,
}

/// What a raster has from the others that it is joined to.
#[derive(PartialEq)]
struct Mosaic {
    fringe: Fringe,
    spacing: Option<[f64; 2]>,
    /// The samples that get the first tint and the last.
    tinted: [f64; 2],
}

/// Samples placed in the world: y = `offset` + `scale` × sample.
struct Surveyed {
    samples: Arc<Samples>,
    layout: Layout,
    scale: f64,
    offset: f64,
}

/// Reads a raster as a model for a [`World`](vgeo_scene::World); an object of it is a terrain.
pub fn open_raster(path: &Path) -> Result<Terrain, TerrainError> {
    let raster = Arc::new(Raster::load(path)?);
    let range = widened([f64::MAX, f64::MIN], raster.samples.iter().copied());
    let pairs = raster.samples.chunks(raster.size[0] as usize).flat_map(|row| row.windows(2));
    let rises = pairs.map(|pair| f64::from((pair[1] - pair[0]).abs())).filter(|rise| !rise.is_nan());
    let (sum, count): (f64, f64) = rises.fold((0.0, 0.0), |(sum, count), rise| (sum + rise, count + 1.0));
    let mosaic = Mosaic { fringe: Fringe::default(), spacing: raster.spacing, tinted: range };
    Ok(terrain(raster, path, mosaic, range, sum / count.max(1.0)))
}

/// `min` and `max` pass over NaN.
fn widened(range: [f64; 2], samples: impl Iterator<Item = f32>) -> [f64; 2] {
    samples.map(f64::from).fold(range, |[least, most], sample| [least.min(sample), most.max(sample)])
}

fn terrain(raster: Arc<Raster>, path: &Path, mosaic: Mosaic, range: [f64; 2], rise: f64) -> Terrain {
    let last = mosaic.fringe.last(&raster);
    let layout = Layout {
        step: DVec2::ONE,
        top: (last.max_element() as u64).div_ceil(QUADS as u64).next_power_of_two().ilog2() as u8,
        last: Some(last),
        is_centred: false,
        view_distance: f64::INFINITY,
        heights: widened(range, mosaic.fringe.samples()),
        sea_level: None,
        has_holes: raster.samples.iter().copied().chain(mosaic.fringe.samples()).any(f32::is_nan),
    };
    let keys = (1..=layout.top).flat_map(|level| {
        let end: I64Vec2 = layout.key_at((last - 1).as_dvec2(), level).at;
        (0..=end.y).flat_map(move |z| (0..=end.x).map(move |x| Key { level, at: I64Vec2::new(x, z) }))
    });
    let (keys, hash): (Vec<Key>, u64) = (keys.collect(), raster.hash);
    let mut samples =
        Samples { raster, path: path.to_owned(), mosaic, range, rise, layout, errors: FxHashMap::default() };
    samples.errors = keys.into_par_iter().map(|key| (key, samples.measure(key))).collect();
    Terrain::new(&path.display().to_string(), hash, Shared(Arc::new(samples)))
}

impl Samples {
    fn at(&self, sample: I64Vec2) -> f64 {
        self.mosaic.fringe.at(&self.raster, sample).into()
    }

    fn corners(&self, low: I64Vec2, high: I64Vec2) -> [f64; 4] {
        [low, low.with_x(high.x), low.with_y(high.y), high].map(|corner| self.at(corner))
    }

    /// Holds a tile against every sample under it. Doing this once, here, keeps coarse tiles as cheap as fine ones.
    fn measure(&self, key: Key) -> (f64, bool) {
        let (mut error, mut is_ragged): (f64, bool) = (0.0, false);
        for quad in (0..QUADS as i64).flat_map(|z| (0..QUADS as i64).map(move |x| I64Vec2::new(x, z))) {
            let (low, high): (I64Vec2, I64Vec2) = (self.layout.sample(key, quad), self.layout.sample(key, quad + 1));
            if low.cmpeq(high).any() {
                continue;
            }
            let (corners, shrink): ([f64; 4], DVec2) = (self.corners(low, high), (high - low).as_dvec2().recip());
            for sample in (low.y..=high.y).flat_map(|z| (low.x..=high.x).map(move |x| I64Vec2::new(x, z))) {
                let (drawn, given) = (within_quad(corners, (sample - low).as_dvec2() * shrink), self.at(sample));
                error = error.max((drawn - given).abs());
                is_ragged |= drawn.is_nan() != given.is_nan();
            }
        }
        (error, is_ragged)
    }

    /// The spacing, and the heights of the two ends of the full scale.
    fn resolve(&self, survey: &Survey) -> (DVec2, [f64; 2]) {
        let (Raster { full_scale, is_metric, size, .. }, spacing) = (&*self.raster, self.mosaic.spacing);
        let step: DVec2 = survey.spacing.map(DVec2::splat).or(spacing.map(DVec2::from)).unwrap_or(DVec2::ONE);
        let relief: f64 = (UVec2::from(*size).as_dvec2() * step).min_element() * ASSUMED_RELIEF;
        let scale: f64 = (relief / (self.range[1] - self.range[0]).max(1.0)).min(ASSUMED_SLOPE * step.x / self.rise);
        let assumed = |sample: f64| (sample - self.range[0]) * scale;
        (step, survey.height_range.unwrap_or(if *is_metric { *full_scale } else { full_scale.map(assumed) }))
    }

    fn surveyed(self: &Arc<Self>, survey: &Survey) -> Surveyed {
        let ((step, [low, high]), [first, last]) = (self.resolve(survey), self.raster.full_scale);
        let scale: f64 = (high - low) / (last - first);
        let offset: f64 = low - scale * first;
        let [one, other]: [f64; 2] = self.layout.heights.map(|sample| offset + scale * sample);
        let sea_level: Option<f64> = survey.sea_level.filter(|&level| level > one.min(other));
        let heights: [f64; 2] = [one.min(other), one.max(other).max(sea_level.unwrap_or(f64::MIN))];
        let diagonal: f64 = (UVec2::from(self.raster.size).as_dvec2() * step).extend(heights[1] - heights[0]).length();
        let layout = Layout { step, heights, sea_level, view_distance: diagonal * VIEW_DIAGONALS, ..self.layout };
        Surveyed { samples: self.clone(), layout, scale, offset }
    }
}

impl Ground for Surveyed {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn height(&self, at: DVec2) -> f64 {
        let last: I64Vec2 = self.layout.last.expect("a raster ends");
        let at: DVec2 = (at / self.layout.step).clamp(DVec2::ZERO, last.as_dvec2());
        let low: I64Vec2 = at.as_i64vec2().min(last - 1);
        self.offset + self.scale * within_quad(self.samples.corners(low, low + 1), at - low.as_dvec2())
    }

    fn tile(&self, key: Key, edits: &Edits) -> Tile {
        Tile::of_relief(self, key, edits)
    }
}

impl Relief for Surveyed {
    fn vertices(&self, key: Key) -> Vec<Vertex> {
        let [one, other] = self.samples.mosaic.tinted.map(|sample| self.offset + self.scale * sample);
        let (lowest, highest) = (one.min(other), one.max(other));
        let shore: f64 = self.layout.sea_level.unwrap_or(lowest);
        let paint = |_: &f64, at: DVec3, up: f64| {
            let place: f32 =
                ((at.y - shore) / (highest - shore).max(1e-30)).clamp(0.0, 1.0) as f32 * (TINTS.len() - 1) as f32;
            let below: usize = (place as usize).min(TINTS.len() - 2);
            let tint: Vec3 = Vec3::from(TINTS[below]).lerp(TINTS[below + 1].into(), place - below as f32);
            tint.lerp(ROCK, ((0.85 - up as f32) * 3.0).clamp(0.0, 0.7))
        };
        let heights =
            |samples: &[I64Vec2]| samples.iter().map(|&it| self.offset + self.scale * self.samples.at(it)).collect();
        self.layout.grid(key, heights, |&height| height, paint)
    }

    fn error(&self, key: Key, _: &[Vertex]) -> f64 {
        let (error, is_ragged): (f64, bool) = self.samples.errors.get(&key).copied().unwrap_or_default();
        // Where the data ends, a tile's edge may be out by a whole quad.
        (error * self.scale.abs()).max(if is_ragged { self.layout.step_at(key.level) } else { 0.0 })
    }

    fn bare_rock(&self, _: DVec3) -> Vec3 {
        ROCK
    }
}

struct Shared(Arc<Samples>);

impl TerrainSource for Shared {
    fn bounds(&self, survey: &Survey) -> [DVec3; 2] {
        let Layout { step, last, heights, .. } = self.0.surveyed(survey).layout;
        let end: DVec2 = last.expect("a raster ends").as_dvec2() * step;
        [DVec3::new(0.0, heights[0], 0.0), DVec3::new(end.x, heights[1], end.y)]
    }

    fn surveyed(&self, survey: &Survey) -> Option<Survey> {
        let (step, range): (DVec2, [f64; 2]) = self.0.resolve(survey);
        Some(Survey { spacing: Some(step.x), height_range: Some(range), ..*survey })
    }

    fn warnings(&self, survey: &Survey) -> Vec<String> {
        let raster: &Raster = &self.0.raster;
        let no_spacing = (survey.spacing.is_none() && raster.spacing.is_none()).then_some(
            "it does not say how far apart its samples are, so they are 1 apart; [[terrain]] takes 'spacing'",
        );
        let no_heights = (survey.height_range.is_none() && !raster.is_metric).then_some(
            "it does not say what its values mean, so its relief is a guess; [[terrain]] takes 'height_range'",
        );
        raster.warnings.iter().cloned().chain(no_spacing.into_iter().chain(no_heights).map(str::to_owned)).collect()
    }

    fn describe(&self, survey: &Survey) -> String {
        let (Layout { step, top, .. }, Raster { size: [columns, rows], samples, .. }) =
            (self.0.surveyed(survey).layout, &*self.0.raster);
        let (levels, holes): (u8, usize) = (top + 1, samples.iter().filter(|sample| sample.is_nan()).count());
        format!(
            "a raster of {columns} by {rows} samples, {} by {} apart, {holes} with no data, in {levels} levels",
            step.x, step.y
        )
    }

    fn cameras(&self) -> &[NamedCamera] {
        &[]
    }

    fn walk(&self) -> Result<Vec<Camera>, String> {
        Err("only a recipe has a route".to_owned())
    }

    fn origin(&self) -> io::Result<Origin> {
        let bytes: Vec<u8> = std::fs::read(&self.0.path)?;
        if xxhash_rust::xxh3::xxh3_64(&bytes) != self.0.raster.hash {
            return Err(io::Error::other(format!("{} has changed since it was opened", self.0.path.display())));
        }
        let (extension, bytes) = if bytes.starts_with(b"\x89PNG") {
            ("png", anonymous::png(&bytes))
        } else {
            ("tif", anonymous::tiff(bytes))
        };
        Ok(Origin { extension, bytes, models: Vec::new() })
    }

    fn surface(&self, survey: &Survey, x: f64, z: f64) -> Option<f64> {
        let surveyed: Surveyed = self.0.surveyed(survey);
        Some(surveyed.layout.awash(surveyed.height(DVec2::new(x, z)))).filter(|height| !height.is_nan())
    }

    fn is_water(&self, survey: &Survey, x: f64, z: f64) -> bool {
        self.surface(survey, x, z).is_some_and(|top| top > self.0.surveyed(survey).height(DVec2::new(x, z)))
    }

    fn start(&self, survey: &Survey) -> Box<dyn Tiling> {
        Box::new(Tiler::start(Arc::new(self.0.surveyed(survey))))
    }

    fn site(&self) -> Option<Site> {
        self.0.raster.site(self.0.range)
    }

    fn height_on_map(&self, at: DVec2) -> Option<f64> {
        self.0.raster.height_on_map(at)
    }

    fn joined(&self, around: &Surroundings<'_>) -> Option<Terrain> {
        let (Samples { raster, path, range, rise, .. }, site) = (&*self.0, self.site()?);
        let spacing =
            if around.metres == site.metres { raster.spacing } else { Some((site.step * around.metres).abs().into()) };
        let mosaic = Mosaic { fringe: Fringe::of(raster, &site, around), spacing, tinted: around.heights };
        (mosaic != self.0.mosaic).then(|| terrain(raster.clone(), path, mosaic, *range, *rise))
    }
}
