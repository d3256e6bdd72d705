//! The field: what a recipe's world is at any point, and bounds on it over any box.
//!
//! It uses only arithmetic, square roots and integer hashes, so that every machine finds the same world.

mod biomes;
mod exact;
mod feature;
mod ground;
mod mountains;
mod noise;
mod paint;
mod place;
mod real;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::recipe::{FeatureRule, Lattice, Place, Recipe};
pub(crate) use exact::{Dice, direction, mix};
pub use feature::Feature;
use ground::{Ground, Sample};
use paint::Painter;
use real::{Real, Span};

/// Beyond this the ground repeats its edge, which keeps every lattice's arithmetic in range.
const EDGE: f64 = 1e12;
/// What bounds are widened by, to cover rounding.
const PAD: f64 = 1e-5;
/// The most squares of a lattice of features that an interval looks through.
const MAX_SQUARES: f64 = 16.0;

/// The world of a recipe. Lengths are in metres, and +Y is up.
#[derive(Clone, Debug)]
pub struct Field {
    ground: Ground,
    painter: Painter,
    lattices: Vec<(FeatureRule, Lattice)>,
    singles: Vec<Feature>,
    largest_feature: f64,
}

/// The ground at one x and z.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Without features.
    pub height: f64,
    /// The strongest biome, by its place in the recipe.
    pub biome: usize,
    colours: [Vec3; 2],
    patches: [f32; 4],
    crest: f32,
    inland: f32,
    cliff: f32,
}

impl Field {
    /// The field of a recipe.
    pub fn new(recipe: &Recipe) -> Self {
        let mut field = Self {
            ground: Ground::new(&recipe.land),
            painter: Painter::new(recipe),
            lattices: Vec::new(),
            singles: Vec::new(),
            largest_feature: recipe.features.iter().map(|rule| place::longest_side(rule.size[1])).fold(0.0, f64::max),
        };
        for rule in &recipe.features {
            match &rule.place {
                Place::At(anchor) => field.singles.push(field.build(rule, rule.seed, *anchor)),
                Place::Lattice(lattice) => field.lattices.push((rule.clone(), lattice.clone())),
            }
        }
        field
    }

    /// The height of the ground, without features.
    pub fn height(&self, x: f64, z: f64) -> f64 {
        self.column(x, z).height
    }

    /// The height and the biome.
    pub fn column(&self, x: f64, z: f64) -> Column {
        let sample: Sample<f64> = self.ground.sample([x, z].map(|it| it.within(-EDGE, EDGE)));
        Column {
            height: sample.height,
            biome: sample.blend.strongest,
            colours: sample.blend.colours,
            patches: sample.patches.map(|it| it as f32),
            crest: sample.crest as f32,
            inland: sample.shore.inland as f32,
            cliff: sample.shore.cliff as f32,
        }
    }

    /// The linear colour of the ground, where `up` is the y of its unit normal.
    pub(crate) fn paint(&self, column: &Column, x: f64, z: f64, up: f64) -> Vec3 {
        self.painter.paint(column, x, z, up)
    }

    /// The height of the sea, if there is one.
    pub fn sea_level(&self) -> Option<f64> {
        self.ground.land.coast.as_ref().map(|coast| coast.sea_level)
    }

    /// How deep the sea is over the ground, and 0 on land.
    pub fn water_depth(&self, x: f64, z: f64) -> f64 {
        self.sea_level().map_or(0.0, |level| (level - self.height(x, z)).max(0.0))
    }

    /// Positive in rock: the greatest of the depth under the ground and the density of each feature whose box holds
    /// the point.
    pub fn density(&self, at: DVec3) -> f64 {
        density_among(&self.features_over([at.xz(); 2]), self.height(at.x, at.z), at)
    }

    /// Bounds that the density keeps to throughout a box. A large box costs no more than a small one.
    pub fn interval(&self, [low, high]: [DVec3; 2]) -> [f64; 2] {
        let area: [DVec2; 2] = [low.xz(), high.xz()];
        let [lowest, highest] = self.height_interval(area);
        let [mut least, mut most] = [lowest - high.y, highest - low.y];
        let reach: f64 = self.largest_feature;
        let squares: DVec2 = (area[1] - area[0] + 2.0 * reach) / self.feature_spacing() + 1.0;
        let features: Vec<Feature> = if self.lattices.is_empty() || squares.element_product() <= MAX_SQUARES {
            self.features_over(area)
        } else {
            // Every feature's box reaches the ground at its anchor, and no point of it is deeper in than its half.
            if low.y <= self.height_interval([area[0] - reach, area[1] + reach])[1] + reach {
                most = most.max(reach / 2.0);
            }
            Vec::new()
        };
        for feature in &features {
            let shared: [DVec3; 2] = [low.max(feature.bounds[0]), high.min(feature.bounds[1])];
            if shared[0].cmple(shared[1]).all() {
                let [inner, outer] = feature.interval(shared);
                most = most.max(outer);
                least = if shared == [low, high] { least.max(inner) } else { least };
            }
        }
        [least, most]
    }

    /// Bounds that the height keeps to over an area of x and z.
    pub(crate) fn height_interval(&self, [low, high]: [DVec2; 2]) -> [f64; 2] {
        let span = |low: f64, high: f64| {
            let Span(low, high) = Span(low, high).within(-EDGE, EDGE);
            // Far from the origin, a place on a lattice is rounded by more than the pad covers.
            let rounding: f64 = low.abs().max(high.abs()) * 1e-14;
            Span(low - rounding, high + rounding)
        };
        let Span(lowest, highest) = self.ground.sample([span(low.x, high.x), span(low.y, high.y)]).height;
        [lowest - PAD, highest + PAD]
    }

    /// The features whose anchors lie in a half-open area of x and z. The cost follows the area.
    pub fn features(&self, [low, high]: [DVec2; 2]) -> Vec<Feature> {
        let wanted = |anchor: DVec2| anchor.cmpge(low).all() && anchor.cmplt(high).all();
        let mut found: Vec<Feature> = self.singles.iter().filter(|it| wanted(it.anchor)).cloned().collect();
        for (rule, lattice) in &self.lattices {
            let square = |at: f64| (at.within(-EDGE, EDGE) / lattice.spacing).floor() as i64;
            for row in square(low.y)..=square(high.y) {
                let columns = square(low.x)..=square(high.x);
                found.extend(columns.filter_map(|column| self.candidate(rule, lattice, [column, row], wanted)));
            }
        }
        found
    }

    /// The features whose boxes reach over an area of x and z.
    pub fn features_over(&self, [low, high]: [DVec2; 2]) -> Vec<Feature> {
        let mut found: Vec<Feature> = self.features([low - self.largest_feature, high + self.largest_feature]);
        found.retain(|it| it.bounds[0].xz().cmple(high).all() && it.bounds[1].xz().cmpge(low).all());
        found
    }

    /// The least spacing of a lattice of features, and infinite with none.
    pub(crate) fn feature_spacing(&self) -> f64 {
        self.lattices.iter().map(|(_, lattice)| lattice.spacing).fold(f64::INFINITY, f64::min)
    }

    /// A bound on the longest side of any feature's box.
    pub(crate) fn largest_feature(&self) -> f64 {
        self.largest_feature
    }

    /// The features that the recipe places by position.
    pub(crate) fn singles(&self) -> &[Feature] {
        &self.singles
    }

    /// The site of a square of the map of biomes, before warping, and its biome.
    pub(crate) fn site(&self, square: [i64; 2]) -> (DVec2, usize) {
        let (site, biome) = self.ground.biomes.site(square);
        (site * self.ground.land.climate.cell, biome)
    }
}

/// [`Field::density`], for a caller who has the height and the features near by.
pub(crate) fn density_among(features: &[Feature], height: f64, at: DVec3) -> f64 {
    let holding = features.iter().filter(|it| at.cmpge(it.bounds[0]).all() && at.cmple(it.bounds[1]).all());
    holding.fold(height - at.y, |density, feature| density.max(feature.density(at)))
}
