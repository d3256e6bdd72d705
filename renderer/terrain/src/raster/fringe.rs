//! What a raster takes from its neighbours on the map.

use glam::{DVec2, I64Vec2, UVec2};
use vgeo_scene::{Site, Surroundings};

use super::Raster;
use super::footprint::between;

/// A further column and a further row of samples, which close the gaps to the rasters east and south.
#[derive(Default)]
pub(crate) struct Fringe {
    /// Each is empty if there is no such neighbour, and otherwise ends with the corner.
    east: Vec<f32>,
    south: Vec<f32>,
}

impl Fringe {
    pub fn of(raster: &Raster, site: &Site, around: &Surroundings) -> Self {
        let last = UVec2::from(raster.size).as_dvec2() - 1.0;
        let borrow = |sample: DVec2| {
            let [edge, beyond] = [sample.min(last), sample].map(|sample| site.corner + sample * site.step);
            (around.height_beyond)(edge, beyond).map_or(f32::NAN, |height| height as f32)
        };
        let side = |count: u32, sample: &dyn Fn(f64) -> DVec2| {
            let side: Vec<_> = (0..=count).map(|nth| borrow(sample(nth.into()))).collect();
            if side[..count as usize].iter().all(|sample| sample.is_nan()) { Vec::new() } else { side }
        };
        Self {
            east: side(raster.size[1], &|row| DVec2::new(last.x + 1.0, row)),
            south: side(raster.size[0], &|column| DVec2::new(column, last.y + 1.0)),
        }
    }

    /// The last sample of the raster with its fringe.
    pub fn last(&self, raster: &Raster) -> I64Vec2 {
        UVec2::from(raster.size).as_i64vec2() - I64Vec2::new(self.east.is_empty().into(), self.south.is_empty().into())
    }

    #[inline]
    pub fn at(&self, raster: &Raster, sample: I64Vec2) -> f32 {
        let ([columns, rows], column, row) =
            (raster.size.map(|side| side as usize), sample.x as usize, sample.y as usize);
        match (column < columns, row < rows) {
            (true, true) => raster.samples[row * columns + column],
            (true, false) => self.south[column],
            (false, _) => self.east[row],
        }
    }

    /// Those that are drawn.
    pub fn samples(&self) -> impl Iterator<Item = f32> {
        let unused_corner = usize::from(self.east.is_empty() || self.south.is_empty());
        [&self.east, &self.south].into_iter().flat_map(move |side| side.iter().rev().skip(unused_corner)).copied()
    }
}

/// No data equals no data.
impl PartialEq for Fringe {
    fn eq(&self, other: &Self) -> bool {
        self.east.len() == other.east.len() && self.samples().map(f32::to_bits).eq(other.samples().map(f32::to_bits))
    }
}

impl Raster {
    /// Where it lies, if its file says. `heights` are its least and greatest samples.
    pub(crate) fn site(&self, heights: [f64; 2]) -> Option<Site> {
        let footprint = self.footprint?;
        let map = footprint.map_from_sample;
        let (corner, step) = (map.translation, map.transform_vector2(DVec2::ONE));
        Some(Site { system: footprint.system?, corner, step, size: self.size, metres: footprint.metres?, heights })
    }

    /// The height at a point of the map, unless it has none there.
    pub(crate) fn height_on_map(&self, at: DVec2) -> Option<f64> {
        let sample = self.footprint?.map_from_sample.inverse().transform_point2(at);
        Some(f64::from(between(self.size, &self.samples, sample))).filter(|height| !height.is_nan())
    }
}
