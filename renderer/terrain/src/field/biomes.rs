//! The map of biomes: Voronoi cells, each of which takes the biome nearest to the climate at its site.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use glam::{DVec2, Vec3};

use super::exact::{mix, split};
use super::noise::{Octave, cell_hash, fraction};
use super::real::{Real, Single, reach};
use crate::recipe::{Biome, Land};

/// A site lies in the middle half of its square, so none beyond the nine about a point is nearer than this.
const FARTHEST: f64 = 1.25;
/// Along each side of the squares about the origin whose biomes are remembered.
const REMEMBERED: u64 = 128;

/// What the biomes about a point come to, once blended.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blend {
    pub strongest: usize,
    pub relief: [f64; 3],
    pub colours: [Vec3; 2],
}

/// Places on it are in cells, not metres.
#[derive(Clone, Debug)]
pub(super) struct BiomeMap {
    seed: u64,
    blend: f64,
    climate: [Octave; 2],
    biomes: Vec<Biome>,
    /// For each remembered square, 1 more than its biome; 0 until it is asked for.
    known: Arc<[AtomicU8]>,
}

impl BiomeMap {
    pub fn new(land: &Land) -> Self {
        Self {
            seed: mix(land.seed, 0xB10),
            blend: land.climate.blend,
            climate: Octave::series(mix(land.seed, 0xC11), land.climate.wavelength / land.climate.cell, 1.0),
            biomes: land.biomes.clone(),
            known: (0..REMEMBERED * REMEMBERED).map(|_| AtomicU8::new(0)).collect(),
        }
    }

    /// The site of a square, from its corner.
    #[inline]
    fn jitter(&self, [column, row]: [i64; 2]) -> DVec2 {
        let hash: u64 = cell_hash(self.seed, column as u64, row as u64);
        DVec2::new(fraction(hash, 48), fraction(hash, 32)) * 0.5 + 0.25
    }

    /// The site of a square, and its biome.
    pub fn site(&self, square: [i64; 2]) -> (DVec2, usize) {
        let site: DVec2 = DVec2::new(square[0] as f64, square[1] as f64) + self.jitter(square);
        let climate: DVec2 = DVec2::new(self.climate[0].noise(site.into()), self.climate[1].noise(site.into())) + 0.5;
        let mut best: (f64, usize) = (f64::INFINITY, 0);
        for (index, biome) in self.biomes.iter().enumerate() {
            let distance: f64 = biome.climate.distance_squared(climate);
            best = if distance < best.0 { (distance, index) } else { best };
        }
        (site, best.1)
    }

    #[inline]
    fn biome(&self, square: [i64; 2]) -> usize {
        let [column, row] = square.map(|at| (at as u64).wrapping_add(REMEMBERED / 2));
        let known = (column.max(row) < REMEMBERED).then(|| &self.known[(row * REMEMBERED + column) as usize]);
        known.and_then(|known| usize::from(known.load(Relaxed)).checked_sub(1)).unwrap_or_else(|| {
            let (_, biome) = self.site(square);
            known.inspect(|known| known.store(u8::try_from(biome + 1).unwrap_or(0), Relaxed));
            biome
        })
    }

    /// Calls `each` with the squares of a block `SIDE` wide, and by how much each site is near enough to count. Its
    /// weight is the square of that margin, where it is positive.
    #[inline]
    fn margins<const SIDE: usize>(&self, at: DVec2, mut each: impl FnMut([i64; 2], f64)) {
        let ((column, x), (row, z)) = (split(at.x), split(at.y));
        let offset = |nth: usize| nth as i64 - SIDE as i64 / 2;
        let square = |right, up| [(column as i64).wrapping_add(offset(right)), (row as i64).wrapping_add(offset(up))];
        let (mut squared, mut least): ([[f64; SIDE]; SIDE], f64) = ([[0.0; SIDE]; SIDE], f64::INFINITY);
        for (up, line) in squared.iter_mut().enumerate() {
            for (right, squared) in line.iter_mut().enumerate() {
                let corner: DVec2 = DVec2::new(offset(right) as f64 - x, offset(up) as f64 - z);
                *squared = (corner + self.jitter(square(right, up))).length_squared();
                least = if *squared < least { *squared } else { least };
            }
        }
        let limit: f64 = (least + self.blend).min(FARTHEST * FARTHEST);
        for (up, line) in squared.iter().enumerate() {
            line.iter().enumerate().for_each(|(right, squared)| each(square(right, up), limit - squared));
        }
    }

    pub fn blend(&self, at: DVec2) -> Blend {
        let (mut sum, mut total, mut greatest): (Blend, f64, f64) = Default::default();
        self.margins::<3>(at, |square, margin| {
            if margin > 0.0 {
                let (index, weight): (usize, f64) = (self.biome(square), margin * margin);
                let biome: &Biome = &self.biomes[index];
                sum.relief = std::array::from_fn(|nth| sum.relief[nth] + biome.relief[nth] * weight);
                sum.colours = std::array::from_fn(|nth| sum.colours[nth] + biome.colours[nth] * weight as f32);
                total += weight;
                if weight > greatest {
                    (greatest, sum.strongest) = (weight, index);
                }
            }
        });
        let scale: f64 = 1.0 / total;
        Blend { relief: sum.relief.map(|it| it * scale), colours: sum.colours.map(|it| it * scale as f32), ..sum }
    }

    /// The blended relief anywhere in `at`, given the blend at its middle.
    ///
    /// A weighted mean moves by at most the spread of its terms, times the change of the weights over their sum.
    #[inline]
    pub fn relief<T: Single>(&self, at: [T; 2], middle: &Blend) -> [T; 3] {
        if T::IS_POINT {
            return middle.relief.map(T::exactly);
        }
        let mut ranges: [[f64; 2]; 3] = middle.relief.map(|it| [it; 2]);
        let mut admit = |biome: &Biome| {
            for (range, value) in ranges.iter_mut().zip(biome.relief) {
                *range = [range[0].min(value), range[1].max(value)];
            }
        };
        let (radius, mut total, mut change): (f64, f64, f64) = (reach(at), 0.0, 0.0);
        if radius < 0.5 {
            // Both a site's squared distance and the limit move by up to half of this.
            let shift: f64 = 2.0 * radius * (2.0 * FARTHEST + 3.0 * radius);
            self.margins::<5>(DVec2::new(at[0].middle(), at[1].middle()), |square, margin| {
                if margin + shift > 0.0 {
                    admit(&self.biomes[self.biome(square)]);
                    total += margin.max(0.0).squared();
                    change += (margin + shift).squared() - margin.max(0.0).squared();
                }
            });
        } else {
            self.biomes.iter().for_each(admit);
            (total, change) = (1.0, 1.0);
        }
        let slack = |[low, high]: [f64; 2]| (high - low) * change / total;
        std::array::from_fn(|nth| T::near(middle.relief[nth], slack(ranges[nth]), ranges[nth]))
    }
}
