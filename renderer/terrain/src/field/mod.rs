//! The field: what a recipe's world is at any point, and bounds on it over any box.
//!
//! It uses only arithmetic, square roots and integer hashes, so that every machine finds the same world.

mod biomes;
mod body;
mod caves;
mod exact;
mod feature;
mod ground;
mod lanes;
mod mountains;
mod noise;
mod paint;
mod place;
mod real;
mod sculpt;
mod water;

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use vgeo_scene::Stroke;

use crate::recipe::{FeatureRule, Lattice, Place, Recipe};
use biomes::Blend;
pub(crate) use caves::Caves;
pub(crate) use exact::{Dice, direction, mix};
pub use feature::Feature;
use ground::{Ground, Sample};
use lanes::{LANES, Lanes};
use paint::Painter;
use real::{Real, Span};
pub(crate) use sculpt::{Sculpt, Spot, Zone, column_of, meets, reach_of};
pub(crate) use water::{Water, Waters};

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
    pub(crate) waters: Arc<Waters>,
    pub(crate) caves: Arc<Caves>,
}

/// The ground at one x and z.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Without features and caves.
    pub height: f64,
    /// The strongest biome, by its place in the recipe.
    pub biome: usize,
    colours: [Vec3; 2],
    patches: [f32; 4],
    crest: f32,
    inland: f32,
    cliff: f32,
    pub(crate) water: Option<Water>,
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
            waters: recipe.waters.clone(),
            caves: Arc::default(),
        };
        field.caves = Arc::new(Caves::new(recipe, &|at| field.height(at.x, at.y), &|at| {
            field.spot(&field.column(at.x, at.z), at)
        }));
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
        self.column_of(DVec2::new(x, z), self.ground.point([x, z].map(|it| it.within(-EDGE, EDGE))))
    }

    /// The same at many places, and sooner if each is near the last.
    pub fn columns(&self, places: &[DVec2]) -> Vec<Column> {
        let mut columns = Vec::with_capacity(places.len());
        for batch in places.chunks(LANES) {
            let along = |axis: usize| Lanes(std::array::from_fn(|lane| batch[lane.min(batch.len() - 1)][axis]));
            let points = self.ground.points([0, 1].map(|axis| along(axis).within(-EDGE, EDGE)));
            columns.extend(batch.iter().zip(points).map(|(&at, point)| self.column_of(at, point)));
        }
        columns
    }

    #[inline]
    fn column_of(&self, at: DVec2, (sample, blend): (Sample<f64>, Blend)) -> Column {
        let water = self.waters.at(at);
        Column {
            height: water.map_or(sample.height, |water| self.waters.shape(sample.height, &water)),
            water,
            biome: blend.strongest,
            colours: blend.colours,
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

    /// How deep the sea, a lake or a river is over the ground, and 0 on land.
    pub fn water_depth(&self, x: f64, z: f64) -> f64 {
        self.depth_over(&self.column(x, z))
    }

    pub(crate) fn depth_over(&self, column: &Column) -> f64 {
        let inland = column.water.map(|water| water.depth(column.height));
        self.sea_level().map(|level| level - column.height).into_iter().chain(inland).fold(0.0, f64::max)
    }

    /// Positive in rock: the depth under the ground, less the caves; or the density of a feature whose box holds the
    /// point, if that is greater.
    pub fn density(&self, at: DVec3) -> f64 {
        self.density_among(&self.features_over([at.xz(); 2]), &self.column(at.x, at.z), at)
    }

    /// The same, for a caller who has the column and the features near by.
    pub(crate) fn density_among(&self, features: &[Feature], column: &Column, at: DVec3) -> f64 {
        let ground = self.sculpt(&[], [at; 2]).density(self.spot(column, at));
        features.iter().filter(|it| meets(it.bounds, [at; 2])).fold(ground, |density, it| density.max(it.density(at)))
    }

    /// Its caves and some strokes, as far as they reach into a box.
    pub(crate) fn sculpt<'a>(&'a self, strokes: &'a [Stroke], region: [DVec3; 2]) -> Sculpt<'a> {
        Sculpt::new(Some(&self.caves), strokes, region)
    }

    pub(crate) fn spot(&self, column: &Column, at: DVec3) -> Spot {
        Spot { at, depth: column.height - at.y, shore: shore(column.height, self.sea_level(), column.water) }
    }

    pub(crate) fn is_above_trees(&self, column: &Column) -> bool {
        self.painter.is_above_trees(column.height)
    }

    /// The linear colour of rock that has been laid bare.
    pub(crate) fn bare_rock(&self, at: DVec3) -> Vec3 {
        self.painter.rock.dry().paint(at, self.mottle(at) * 0.7)
    }

    /// A noise from -1 to 1, of patches about 3 m wide.
    pub(crate) fn mottle(&self, at: DVec3) -> f64 {
        noise::solid(self.painter.rock.seed, at * 0.35)
    }

    /// Bounds that the density keeps to throughout a box. A large box costs no more than a small one.
    pub fn interval(&self, [low, high]: [DVec3; 2]) -> [f64; 2] {
        let area: [DVec2; 2] = [low.xz(), high.xz()];
        let [lowest, highest] = self.height_interval(area);
        let [mut least, mut most] = [lowest - high.y, highest - low.y];
        let sculpt = self.sculpt(&[], [low, high]);
        if !sculpt.is_empty() {
            let is_wet = self.waters.heights(area)[0].is_finite();
            let least_shore = if is_wet { f64::MIN } else { shore(lowest, self.sea_level(), None) };
            let zone = Zone { bounds: [low, high], depth: [least, most], shore: [least_shore, Spot::DRY] };
            let [inner, outer] = sculpt.bounds(&zone);
            [least, most] = [inner - PAD, outer + PAD];
        }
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
        let Span(lowest, highest) = self.ground.sample([span(low.x, high.x), span(low.y, high.y)], drop).height;
        let [bed, bank] = self.waters.heights([low, high]);
        [lowest.min(bed) - PAD, highest.max(bank) + PAD]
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

/// The [`Spot::shore`] of ground of some height. Behind a bank, low ground is as dry as high.
pub(crate) fn shore(height: f64, sea_level: Option<f64>, water: Option<Water>) -> f64 {
    let inland = water.map(|water| (height - water.level).max(water.inland / 2.0));
    sea_level.map(|level| height - level).into_iter().chain(inland).fold(Spot::DRY, f64::min)
}

/// Points at equal distances of about `spacing` along a line, with both its ends, and at most `most` of them.
pub(crate) fn evenly(line: &[DVec3], spacing: f64, most: usize) -> Vec<DVec3> {
    let mut along: Vec<f64> = vec![0.0];
    line.windows(2).for_each(|pair| along.push(along[along.len() - 1] + pair[0].distance(pair[1])));
    let length: f64 = along[along.len() - 1];
    let legs: usize = ((length / spacing) as usize).clamp(1, most - 1);
    let point = |nth: usize| {
        let goal: f64 = length * nth as f64 / legs as f64;
        let after: usize = along.partition_point(|&it| it < goal).clamp(1, line.len() - 1);
        line[after - 1].lerp(line[after], (goal - along[after - 1]) / (along[after] - along[after - 1]).max(1e-12))
    };
    (0..=legs).map(point).collect()
}
