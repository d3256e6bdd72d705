//! Mountains: sharp ridges, cut by gullies that run down the slope and branch.
//!
//! No water is simulated. Each octave of gullies is a wave across the slope of everything before it.

use super::exact::mix;
use super::ground::Shore;
use super::noise::Octave;
use super::real::{Real, Single, reach};
use crate::recipe::{Land, Mountains};

/// The share of the height that each octave of ridges gives. The rest is the massif under them.
const RIDGES: [f64; 2] = [0.56, 0.2];
/// How many octaves of gullies turn those after them. Each one loosens the bounds over small boxes.
const BRANCHINGS: usize = 2;
const GULLY_RATIO: f64 = 2.15;
/// The first gullies' wavelength, as a share of the ridges'.
const GULLY_WAVELENGTH: f64 = 0.27;

#[derive(Clone, Debug)]
pub(super) struct Ranges {
    recipe: Mountains,
    cover: Octave,
    ridges: [Octave; 2],
    gullies: [Octave; 4],
}

pub(super) struct Mountain<T> {
    pub height: T,
    /// What it adds to the biome's.
    pub roughness: T,
    pub crest: T,
}

impl Ranges {
    pub fn new(land: &Land) -> Self {
        let wavelength: f64 = land.mountains.wavelength;
        Self {
            recipe: land.mountains.clone(),
            cover: Octave::new(mix(land.seed, 6), wavelength * 4.0),
            ridges: Octave::series(mix(land.seed, 7), wavelength, 2.1),
            gullies: Octave::series(mix(land.seed, 8), wavelength * GULLY_WAVELENGTH, GULLY_RATIO),
        }
    }

    /// How much of the full height stands at a place, and about the slope of that.
    #[inline]
    fn massif<T: Real>(&self, at: [T; 2], shore: &Shore<T>, beach: f64) -> (T, [T; 2]) {
        let ([foot, top], (inland, rise)) = (self.recipe.inland, shore.broadly);
        let part: T = ((inland - foot) * (1.0 / (top - foot))).within(0.0, 1.0);
        let steepness: T = ((part - 0.5).squared() * -6.0 + 1.5) * (1.0 / (top - foot));
        let (mut massif, mut slope): (T, [T; 2]) = (part.step(0.0, 1.0), rise.map(|it| it * steepness));
        if self.recipe.cover < 1.0 {
            let (noise, rise) = self.cover.sloped(at);
            let part: T = (noise + (self.recipe.cover - 0.5) * 2.0 + 0.5).within(0.0, 1.0);
            let (cover, steepness): (T, T) = (part.step(0.0, 1.0), (part - 0.5).squared() * -6.0 + 1.5);
            slope = [0, 1].map(|axis| slope[axis] * cover + rise[axis] * steepness * massif);
            massif = massif * cover;
        }
        (massif * shore.inland.step(beach, beach + 1.0 + self.recipe.height / 2.0), slope)
    }

    #[inline]
    pub fn sample<T: Real>(&self, at: [T; 2], shore: &Shore<T>, beach: f64, warp: [T; 2]) -> Mountain<T> {
        let Mountains { height, wavelength, erosion, .. } = self.recipe;
        let zero: T = T::exactly(0.0);
        let (massif, massif_slope) = self.massif(at, shore, beach);
        if height == 0.0 || massif.ends()[1] <= 0.0 {
            return Mountain { height: zero, roughness: zero, crest: zero };
        }
        let bent: [T; 2] = [at[0] + warp[0] * (wavelength * 0.03), at[1] + warp[1] * (wavelength * 0.03)];
        let (mut ridges, mut slope): (T, [T; 2]) = (zero + (1.0 - RIDGES[0] - RIDGES[1]), [zero; 2]);
        for (octave, share) in self.ridges.iter().zip(RIDGES) {
            let (noise, rise) = octave.sloped(bent);
            let ridge: T = noise.abs() * -1.0 + 1.0;
            // The side of the ridge changes gradually, or the gullies would break along its crest.
            let side: T = (noise * 7.0).within(-1.0, 1.0) * ridge * (-2.0 * share);
            ridges = ridges + ridge.squared() * share;
            slope = [slope[0] + rise[0] * side, slope[1] + rise[1] * side];
        }
        // From here on the slope is in heights for each wavelength, so that one shape serves every scale.
        slope = [0, 1].map(|axis| (slope[axis] * massif + massif_slope[axis] * ridges) * wavelength);

        // What is worn from the ridges fills the valleys, so gullies are shallow there.
        let strength: T = massif.ease(0.7) * (ridges.step(0.35, 0.8) * 0.72 + 0.28) * erosion;
        let (mut carved, mut crest, mut depth, mut weight): (T, T, f64, f64) = (zero, zero, 0.17, 0.6);
        let mut across: [T; 2] = T::each(slope, contour);
        for (nth, octave) in self.gullies.iter().enumerate() {
            let [wave, behind] = octave.stripes(at, across);
            let ridge: T =
                (wave.abs() * -1.0 + 0.5) * ((across[0].squared() + across[1].squared()).within(0.0, 1.0) * 0.6 + 0.4);
            if nth < BRANCHINGS {
                let side: T = (wave * 2.5).within(-1.0, 1.0) * behind * strength * 1.6;
                slope = [slope[0] + across[0] * side, slope[1] + across[1] * side];
                across = T::each(slope, contour);
            }
            (carved, crest) = (carved + ridge * depth, crest + ridge * weight);
            (depth, weight) = (depth * 0.44, weight * 0.75);
        }
        Mountain {
            height: (massif * ridges + carved * strength) * height,
            roughness: strength * (height * 0.007),
            crest: crest * strength * 2.0,
        }
    }
}

/// The direction square to a slope: of length 1 on steep ground, and shrinking to nothing on the level.
#[inline]
fn contour<T: Single>(slope: [T; 2]) -> [T; 2] {
    const LEVEL: f64 = 0.1;
    let [x, z] = slope.map(T::middle);
    let scale: f64 = 1.0 / (x * x + z * z + LEVEL).sqrt();
    let gentlest: f64 = (slope[0].squared() + slope[1].squared()).ends()[0];
    let slack: f64 = reach(slope) / (gentlest + LEVEL).sqrt();
    [-z * scale, x * scale].map(|it| T::near(it, slack, [-1.0, 1.0]))
}
