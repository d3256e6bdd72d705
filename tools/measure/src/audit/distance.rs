//! The true error of a cut: at each pixel, how far it and the finest level are from each other.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec3;
use rayon::prelude::*;
use vgeo_container::{ClusterRecord, ContainerError};
use vgeo_frame::{DrawnCluster, Pick, ViewOptions};
use vgeo_scene::{Camera, Foreshortening, TerrainPart, World, frustum};

use super::patches::{Cache, Reader};
use super::surfaces::{Body, Hit, Surface, Surfaces};
use crate::ground::kept_steps;
use crate::progress::tell;
use crate::{ClusterOfInstance, MeasureError, Watcher};

/// Pixels on each side of the squares that are measured together, and so share pages.
const TILE: u32 = 32;

/// The distances between a cut and the finest level, in pixels.
#[derive(Clone, Debug, Default)]
pub struct TrueError {
    /// Of all samples, in both directions.
    pub median: f64,
    /// What 99% of them are within.
    pub p99: f64,
    /// The greatest.
    pub max: f64,
    /// How many there are: up to two for each pixel.
    pub samples: usize,
    /// Where the greatest is.
    pub worst_pixel: Option<[u32; 2]>,
    /// The greater of each pixel's samples, top row first; NaN where it has none.
    pub map: Vec<f32>,
    /// The cluster that comes nearest to the distance that its container promises, or goes farthest past it.
    pub tightest: Option<BoundCheck>,
}

/// A drawn cluster's distance from the finest level, against its own `self_distance`.
#[derive(Clone, Copy, Debug)]
pub struct BoundCheck {
    /// Which.
    pub cluster: ClusterOfInstance,
    /// Where that was seen.
    pub pixel: [u32; 2],
    /// The distance found, in world units.
    pub measured: f64,
    /// Its bound, in world units.
    pub promised: f64,
    /// Whether it is past that by more than the finest level's own distance from the source.
    pub is_broken: bool,
}

struct Sampler<'a> {
    world: &'a World,
    surfaces: Surfaces<'a>,
    impostors: HashMap<[u32; 2], Pick>,
    options: &'a ViewOptions,
    near: f64,
}

/// A pixel's distances in pixels, from the cut and from the finest level, or NaN.
type Sample = ([u32; 2], [f32; 2]);

impl TrueError {
    /// `cut` must be whole, since what is culled may still be the nearest. Pixels marked in `skipped` get no sample.
    pub(super) fn measure(
        world: &World,
        options: &ViewOptions,
        (mut cut, impostors): (Vec<DrawnCluster>, &[([u32; 2], Pick)]),
        skipped: &[bool],
        watcher: Watcher<'_>,
    ) -> Result<Self, MeasureError> {
        cut.extend(impostors.iter().map(|(_, pick)| pick.cluster));
        cut.sort_unstable();
        cut.dedup();
        let surfaces: Surfaces = Surfaces::new(world, &cut, options.camera.eye);
        let impostors: HashMap<[u32; 2], Pick> = impostors.iter().copied().collect();
        let (sampler, cache) = (
            Sampler { world, surfaces, impostors, options, near: frustum::near(&options.camera, world) },
            Cache::default(),
        );
        let [width, height]: [u32; 2] = options.size;
        let index = |[x, y]: [u32; 2]| y as usize * width as usize + x as usize;
        let starts = |side: u32| (0..side).step_by(TILE as usize);
        let tiles: Vec<[u32; 2]> = starts(height).flat_map(|top| starts(width).map(move |left| [left, top])).collect();
        let (mut error, done) = (Self { map: vec![f32::NAN; skipped.len()], ..Self::default() }, AtomicUsize::new(0));
        let measure_tile = |&[left, top]: &[u32; 2]| -> Result<(Vec<Sample>, Option<BoundCheck>), MeasureError> {
            tell(watcher, "measuring", "the true error", [done.fetch_add(1, Ordering::Relaxed), tiles.len()])?;
            let (mut reader, mut tightest): (Reader, Option<BoundCheck>) = (Reader::new(world, &cache), None);
            let pixels =
                (top..height.min(top + TILE)).flat_map(|y| (left..width.min(left + TILE)).map(move |x| [x, y]));
            let sample = |pixel: [u32; 2]| Ok((pixel, sampler.sample(&mut reader, pixel, &mut tightest)?));
            let samples: Result<Vec<Sample>, ContainerError> =
                pixels.filter(|&pixel| !skipped[index(pixel)]).map(sample).collect();
            Ok((samples?, tightest))
        };
        let mut all: Vec<f32> = Vec::new();
        // A band of tiles at a time, so that all the workers need the same pages.
        for band in tiles.chunks(width.div_ceil(TILE) as usize) {
            for (samples, tightest) in band.par_iter().map(measure_tile).collect::<Result<Vec<_>, _>>()? {
                error.tightest = worse(error.tightest, tightest);
                for (pixel, both) in samples {
                    let greater: f32 = both[0].max(both[1]);
                    error.map[index(pixel)] = greater;
                    if f64::from(greater) > error.max {
                        (error.max, error.worst_pixel) = (greater.into(), Some(pixel));
                    }
                    all.extend(both.into_iter().filter(|px| !px.is_nan()));
                }
            }
        }
        all.par_sort_unstable_by(f32::total_cmp);
        let within = |share: f64| all.get(((all.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied();
        [error.median, error.p99] = [0.5, 0.99].map(|share| within(share).map_or(0.0, f64::from));
        Ok(Self { samples: all.len(), ..error })
    }
}

fn worse(one: Option<BoundCheck>, other: Option<BoundCheck>) -> Option<BoundCheck> {
    let share = |check: &BoundCheck| check.measured / check.promised;
    one.into_iter()
        .chain(other)
        .max_by(|one, other| one.is_broken.cmp(&other.is_broken).then(share(one).total_cmp(&share(other))))
}

impl Sampler<'_> {
    fn sample(
        &self,
        reader: &mut Reader<'_>,
        pixel: [u32; 2],
        tightest: &mut Option<BoundCheck>,
    ) -> Result<[f32; 2], ContainerError> {
        let (ray, steps): ((DVec3, DVec3), f64) = self.ray(pixel);
        let drawn: Option<Hit> = self.surfaces.cast(reader, Surface::Cut, ray, steps)?;
        let impostor: Option<f32> =
            self.impostors.get(&pixel).map(|pick| self.of_impostor(reader, pick)).transpose()?;
        if let Some(px) = drawn.and_then(|hit| self.of_terrain(&hit)) {
            return Ok([impostor.unwrap_or(px), f32::NAN]);
        }
        let is_leaf = |hit: &Hit| hit.record.child_ref == ClusterRecord::LEAF;
        let finest: Option<Hit> = self.surfaces.cast(reader, Surface::Finest, ray, steps)?;
        // Each hit is a point of the other's surface, so the search need go no farther.
        let pair = drawn.zip(finest).filter(|(drawn, finest)| drawn.body == finest.body);
        let apart: f64 = pair.map_or(f64::INFINITY, |(drawn, finest)| drawn.point.distance(finest.point));
        let mut both: [f32; 2] = [f32::NAN; 2];
        if let Some(hit) = drawn {
            let measured: f64 = if is_leaf(&hit) {
                0.0
            } else {
                self.surfaces.distance(reader, Surface::Finest, hit.body, hit.point, apart)?
            };
            let Body { instance, container, drawn, .. } = &self.surfaces.bodies[hit.body];
            let (scale, rounding) = (f64::from(instance.scale), container.meshes()[instance.mesh as usize].rounding);
            let promised: f64 = f64::from(hit.record.self_distance) * scale;
            let (cluster, is_broken) =
                ((drawn[0].instance, hit.page, hit.cluster), measured > promised + f64::from(rounding) * scale);
            *tightest = worse(
                *tightest,
                (measured > 0.0).then_some(BoundCheck { cluster, pixel, measured, promised, is_broken }),
            );
            both[0] = self.in_pixels(measured, hit.point);
        }
        if let Some(hit) = finest {
            both[1] =
                self.in_pixels(self.surfaces.distance(reader, Surface::Cut, hit.body, hit.point, apart)?, hit.point);
        }
        Ok([impostor.unwrap_or(both[0]), both[1]])
    }

    /// A tile has no finer level in its container, so it is held against the field or the raster itself.
    fn of_terrain(&self, hit: &Hit) -> Option<f32> {
        let instance = Some(self.surfaces.bodies[hit.body].instance)
            .filter(|it| matches!(it.in_terrain, Some(TerrainPart::Tile { .. })))?;
        let distance: f64 = self.world.distance_from_terrain(instance.object, self.options.camera.eye + hit.point)?;
        Some(self.in_pixels(distance, hit.point))
    }

    fn of_impostor(&self, reader: &mut Reader<'_>, pick: &Pick) -> Result<f32, ContainerError> {
        let body = self.surfaces.bodies.binary_search_by_key(&pick.cluster.instance, |body| body.drawn[0].instance);
        let point: DVec3 = pick.position - self.options.camera.eye;
        let distance =
            body.ok().map(|body| self.surfaces.distance(reader, Surface::Finest, body, point, f64::INFINITY));
        Ok(distance.transpose()?.map_or(f32::NAN, |distance| self.in_pixels(distance, point)))
    }

    /// The part of a pixel's ray that the near plane and the sections leave: its start in view space, and its steps.
    fn ray(&self, pixel: [u32; 2]) -> ((DVec3, DVec3), f64) {
        let camera: &Camera = &self.options.camera;
        let (origin, direction) = camera.ray(self.options.size, pixel.map(|at| f64::from(at) + 0.5));
        let [first, last] = kept_steps(&self.options.sections, origin, direction);
        let first = first.max(self.near);
        ((origin - camera.eye + direction * first, direction), last - first)
    }

    fn in_pixels(&self, distance: f64, at: DVec3) -> f32 {
        let detail: &Camera = self.options.lod_camera.as_ref().unwrap_or(&self.options.camera);
        let foreshortening = Foreshortening::new(detail, self.options.size, &self.options.settings);
        let offset = at - (detail.eye - self.options.camera.eye);
        let range = if detail.is_orthographic() { 1.0 } else { foreshortening.range(offset, 0.0) };
        (detail.focal_px(self.options.size[1]) * distance / range) as f32
    }
}
