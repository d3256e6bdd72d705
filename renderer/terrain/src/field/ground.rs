//! The height of the ground: sea bed, beach, cliffs, hills and mountains, added in that order.
//!
//! Each term fades to exactly zero before the place where it is skipped, so the ground is continuous.

use glam::DVec2;

use super::biomes::{BiomeMap, Blend};
use super::exact::mix;
use super::lanes::{LANES, Lanes};
use super::mountains::Ranges;
use super::noise::Octave;
use super::real::{Real, Single};
use crate::recipe::{Coast, Land};

/// How far inland every place is in a world with no sea.
const LANDLOCKED: f64 = 1e6;
/// How many widths of the shelf from the shore the sea bed becomes flat.
const DEEP: f64 = 3.5;

#[derive(Clone, Debug)]
pub(super) struct Ground {
    pub land: Land,
    pub biomes: BiomeMap,
    ranges: Ranges,
    coast: [Octave; 7],
    cliffs: [Octave; 2],
    warp: [Octave; 2],
    hills: [Octave; 3],
    detail: [Octave; 5],
}

/// Where a place lies with respect to the coast.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shore<T> {
    /// Roughly the distance to the water's edge, negative at sea.
    pub inland: T,
    /// The same without the small bays, and its slope.
    pub broadly: (T, [T; 2]),
    /// From 0 on a coast of beaches to 1 on a coast of cliffs.
    pub cliff: T,
}

/// The ground at a place, with the noises that its paint uses again.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample<T> {
    pub height: T,
    pub shore: Shore<T>,
    /// From broad to fine.
    pub patches: [T; 4],
    /// Positive on the crests between gullies, and negative in them.
    pub crest: T,
    /// No bay or cape takes [`Shore::inland`] above this.
    most_inland: T,
}

impl Ground {
    pub fn new(land: &Land) -> Self {
        let coast: f64 = land.coast.as_ref().map_or(1.0, |coast| coast.wavelength);
        Self {
            land: land.clone(),
            biomes: BiomeMap::new(land),
            ranges: Ranges::new(land),
            coast: Octave::series(mix(land.seed, 1), coast, 2.1),
            cliffs: Octave::series(mix(land.seed, 2), coast * 0.6, 4.3),
            warp: Octave::series(mix(land.seed, 3), land.climate.cell * 0.9, 1.0),
            hills: Octave::series(mix(land.seed, 4), land.relief.wavelength, 2.3),
            detail: Octave::series(mix(land.seed, 5), land.relief.detail, 2.4),
        }
    }

    /// The level from which the land rises.
    pub fn datum(&self) -> f64 {
        self.land.coast.as_ref().map_or(0.0, |coast| coast.sea_level)
    }

    pub fn shore<T: Real>(&self, at: [T; 2]) -> Shore<T> {
        self.bays(at, self.outline(at))
    }

    /// [`Shore::broadly`], and the amplitude of the first octave that it leaves out.
    #[inline]
    fn outline<T: Real>(&self, at: [T; 2]) -> ((T, [T; 2]), f64) {
        let zero: T = T::exactly(0.0);
        let Some(coast) = &self.land.coast else { return ((zero + LANDLOCKED, [zero; 2]), 0.0) };
        let (mut amplitude, mut inland, mut slope): (f64, T, [T; 2]) = match coast.radius {
            Some(radius) => {
                // The cone's tip is rounded, so that its slope is continuous.
                let out: T = (at[0].squared() + at[1].squared() + radius * radius / 400.0).rising(f64::sqrt);
                let inverse: T = out.rising(|out| -1.0 / out);
                let slope: [T; 2] = at.map(|it| (it * inverse).within(-1.0, 1.0));
                (coast.raggedness * 0.7 * coast.wavelength.min(radius), out * -1.0 + radius, slope)
            }
            None => (0.6 * coast.wavelength, zero + (coast.land - 0.5) * 0.8 * coast.wavelength, [zero; 2]),
        };
        for octave in &self.coast[..2] {
            let (noise, rise) = octave.sloped(at);
            inland = inland + noise * amplitude;
            slope = [slope[0] + rise[0] * amplitude, slope[1] + rise[1] * amplitude];
            amplitude *= 0.5;
        }
        ((inland, slope), if coast.radius.is_some() { amplitude } else { amplitude * coast.raggedness })
    }

    #[inline]
    fn bays<T: Real>(&self, at: [T; 2], (broadly, mut amplitude): ((T, [T; 2]), f64)) -> Shore<T> {
        let mut inland: T = broadly.0;
        let Some(coast) = &self.land.coast else { return Shore { inland, broadly, cliff: T::exactly(0.0) } };
        let cliff: T = (self.cliffs[0].noise(at) + (coast.cliff_share - 0.5) * 1.2).step(-0.1, 0.1)
            * (coast.cliff_share * 10.0).min(1.0);
        let cliff: T = cliff.within((coast.cliff_share * 10.0 - 9.0).max(0.0), 1.0);
        for (nth, octave) in self.coast[2..].iter().enumerate() {
            // Surf smooths a beach, and leaves rock ragged.
            let noise: T = octave.noise(at) * amplitude;
            inland = inland + if nth < 2 { noise } else { noise * (cliff * 0.85 + 0.15) };
            amplitude *= 0.5;
        }
        Shore { inland, broadly, cliff }
    }

    /// The ground and its biomes at a point.
    pub fn point(&self, at: [f64; 2]) -> (Sample<f64>, Blend) {
        let mut blend = Blend::default();
        (self.sample(at, |found| blend = found), blend)
    }

    /// The same at several points, and sooner if they are near each other.
    pub fn points(&self, at: [Lanes; 2]) -> impl Iterator<Item = (Sample<f64>, Blend)> {
        let (mut blends, mut count) = ([Blend::default(); LANES], 0);
        let Sample { height, shore, patches, crest, most_inland } = self.sample(at, |found| {
            blends[count] = found;
            count += 1;
        });
        let is_all_deep = self.is_deep(most_inland.ends()[1]);
        (0..LANES).map(move |lane| {
            // In a batch that is not all deep, the deep lanes have been given a shore that they lack.
            if !is_all_deep && self.is_deep(most_inland.0[lane]) {
                return self.point(at.map(|it| it.0[lane]));
            }
            let of = |lanes: &Lanes| lanes.0[lane];
            let broadly = (of(&shore.broadly.0), shore.broadly.1.each_ref().map(of));
            let shore = Shore { inland: of(&shore.inland), broadly, cliff: of(&shore.cliff) };
            let patches = patches.each_ref().map(of);
            (
                Sample { height: of(&height), shore, patches, crest: of(&crest), most_inland: of(&most_inland) },
                blends[lane],
            )
        })
    }

    fn is_deep(&self, most_inland: f64) -> bool {
        self.land.coast.as_ref().is_some_and(|coast| most_inland < -DEEP * coast.shelf_width)
    }

    /// `blended` is given the biomes at the middle of each lane, in order.
    pub fn sample<T: Real>(&self, at: [T; 2], mut blended: impl FnMut(Blend)) -> Sample<T> {
        let zero: T = T::exactly(0.0);
        let (cell, bend): (f64, f64) = (self.land.climate.cell, self.land.climate.warp);
        let (broadly, amplitude) = self.outline(at);
        let most_inland = broadly.0 + 2.0 * amplitude;
        if let Some(coast) = &self.land.coast
            && self.is_deep(most_inland.ends()[1])
        {
            T::each(at, |[x, z]| {
                blended(self.biomes.blend(DVec2::new(x.middle(), z.middle()) / cell));
                []
            });
            return Sample {
                height: zero + (coast.sea_level - (coast.shelf_depth + coast.depth)),
                shore: Shore { inland: broadly.0, broadly, cliff: zero },
                patches: [zero; 4],
                crest: zero,
                most_inland,
            };
        }
        let shore: Shore<T> = self.bays(at, (broadly, amplitude));
        let warp: [T; 2] = [self.warp[0].noise(at), self.warp[1].noise(at)];
        let mut sample = Sample { height: zero, shore, patches: [zero; 4], crest: zero, most_inland };
        let hills: [T; 3] = [self.hills[0].noise(at), self.hills[1].noise(at), self.hills[2].noise(at)];
        let shelf = self.land.coast.as_ref().map_or(0.0, |coast| coast.shelf_width);
        let ([seaward, landward], mut detail) = (shore.inland.ends(), [zero; 5]);
        for ((noise, octave), from) in detail.iter_mut().zip(&self.detail).zip([-shelf, -shelf, 0.0, 0.0, 0.0]) {
            if landward > from {
                *noise = octave.noise(at);
                if seaward <= from {
                    // The paint and the biomes read it too, so a lane that would skip it alone must not have it.
                    let kept = |[noise, inland]: [T::Lane; 2]| {
                        [if inland.ends()[1] > from { noise } else { Real::exactly(0.0) }]
                    };
                    [*noise] = T::each([*noise, shore.inland], kept);
                }
            }
        }
        sample.patches = [hills[1] * 0.6 + hills[2] * 0.6, detail[0], detail[1], detail[2] * 0.6 + detail[4] * 0.5];

        let on_map: [T; 2] = [
            at[0] * (1.0 / cell) + (warp[0] + hills[2] * 0.22 + detail[1] * 0.03) * bend,
            at[1] * (1.0 / cell) + (warp[1] + hills[1] * 0.3 + detail[0] * 0.08) * bend,
        ];
        let [lift, amplitude, roughness] = T::each(on_map, |at| {
            let blend = self.biomes.blend(DVec2::new(at[0].middle(), at[1].middle()));
            blended(blend);
            self.biomes.relief(at, &blend)
        });

        let mut height: T = zero + self.datum();
        if let Some(coast) = self.land.coast.as_ref().filter(|_| seaward < 0.0) {
            height = height - depth(coast, &shore, sample.patches[0]);
        }
        if landward > 0.0 {
            if let Some(coast) = &self.land.coast {
                height = height + shore.inland.ease(coast.beach_width * 1.5) * coast.beach_height;
                height = height + self.cliff(coast, at, &shore, &detail);
            }
            let beach: f64 = self.land.coast.as_ref().map_or(0.0, |coast| coast.beach_width);
            let rolling: T = hills[0] * 0.5 + hills[1] * 0.19 + hills[2] * 0.06 + 0.5;
            height =
                height + (lift + amplitude * rolling) * shore.inland.step(beach / 2.0, beach + self.land.relief.rise);

            let mountain = self.ranges.sample(at, &shore, beach, warp);
            sample.crest = mountain.crest;
            let bumps: T = detail[0] * 0.8 + detail[1] * 0.4 + detail[2] * 0.2 + detail[3] * 0.09 + detail[4] * 0.035;
            let firm: T =
                shore.inland.step(0.0, beach + 1.0) * 0.15 + shore.inland.step(beach, beach * 2.0 + 1.0) * 0.85;
            height = height + mountain.height + bumps * (roughness + mountain.roughness) * firm;
        }
        sample.height = self.land.ceiling.map_or(height, |ceiling| height.within(f64::NEG_INFINITY, ceiling));
        sample
    }

    /// Two faces with a bench between them. The noise moves them in and out, which makes buttresses.
    #[inline]
    fn cliff<T: Real>(&self, coast: &Coast, at: [T; 2], shore: &Shore<T>, detail: &[T; 5]) -> T {
        if shore.cliff.ends()[1] <= 0.0 {
            return T::exactly(0.0);
        }
        let across: T = shore.inland * (1.0 / coast.cliff_width);
        let crags: T = detail[1].abs() * 0.24 + detail[2].abs() * 0.1 + detail[3] * 0.025 + 0.025;
        let lower: T = (across - crags).step(0.0, 0.45);
        let upper: T = (across - crags - detail[0] * 0.35).step(0.45, 0.95);
        // The top sinks inland, so that the land behind a cliff meets that behind a beach gently.
        let headland: T = shore.inland.step(coast.cliff_width, coast.cliff_width + self.land.relief.rise) * -0.8 + 1.0;
        let tall: T = (self.cliffs[1].noise(at) * 0.5 + 1.0) * coast.cliff_height;
        (lower * 0.55 + upper * 0.45) * shore.cliff * headland * tall
    }
}

/// A shelf with sandbars, narrower under cliffs, and then the drop to the deep.
#[inline]
fn depth<T: Real>(coast: &Coast, shore: &Shore<T>, bars: T) -> T {
    let out: T = shore.inland * (shore.cliff * -1.5 - 1.0);
    let deep: T = out.step(coast.shelf_width * 0.7, coast.shelf_width * DEEP);
    out.ease(coast.shelf_width) * (bars * (deep * -0.4 + 0.4) + 1.0) * coast.shelf_depth + deep * coast.depth
}
