//! The colour of the ground and of rock.

use glam::{DVec3, Vec3};

use super::Column;
use super::exact::{direction, mix};
use super::noise::bands;
use super::real::Real;
use crate::recipe::{Palette, Recipe};

#[derive(Clone, Debug)]
pub(super) struct Painter {
    palette: Palette,
    /// The beach's width and height, where there is a sea.
    beach: Option<[f64; 2]>,
    /// The `up` of ground that is half rock.
    rock_up: f64,
    pub rock: Rock,
}

/// Layered rock. Features share it with the ground, so that their strata line up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rock {
    pub seed: u64,
    colours: [Vec3; 2],
    /// What grows on its flat tops.
    pub turf: Vec3,
    datum: f64,
    has_sea: bool,
}

fn blend(from: Vec3, to: Vec3, part: f64) -> Vec3 {
    from + (to - from) * part as f32
}

impl Rock {
    /// `mottle` is a noise from -1 to 1.
    pub fn paint(&self, at: DVec3, mottle: f64) -> Vec3 {
        let level: f64 = at.y + 0.04 * at.x - 0.025 * at.z + mottle * 0.7;
        // Strata fade with height: from afar they would rule a mountain like a page.
        let contrast: f64 = 1.0 - 0.75 * (at.y - self.datum).step(40.0, 140.0);
        let layer: f64 =
            0.5 + contrast * (0.3 * bands(self.seed, level * 0.16) + 0.25 * bands(!self.seed, level * 0.9));
        let dry: f64 = if self.has_sea { (at.y - self.datum + mottle * 0.6).step(0.3, 2.0) } else { 1.0 };
        blend(self.colours[0], self.colours[1], layer.within(0.0, 1.0))
            * ((0.45 + 0.55 * dry) * (1.0 + 0.16 * mottle)) as f32
    }

    /// The same with no dark band where the sea wets it.
    pub fn dry(self) -> Self {
        Self { has_sea: false, ..self }
    }

    /// How well plants grow at a height, out of the spray.
    pub fn shelter(&self, y: f64) -> f64 {
        if self.has_sea { (y - self.datum).step(4.0, 9.0) } else { 1.0 }
    }
}

impl Painter {
    pub fn new(recipe: &Recipe) -> Self {
        let (palette, coast) = (recipe.palette.clone(), recipe.land.coast.as_ref());
        let rock = Rock {
            seed: mix(recipe.land.seed, 9),
            colours: [palette.rock, palette.strata],
            turf: recipe.land.biomes[0].colours[0],
            datum: coast.map_or(0.0, |coast| coast.sea_level),
            has_sea: coast.is_some(),
        };
        let beach: Option<[f64; 2]> = coast.map(|coast| [coast.beach_width, coast.beach_height]);
        Self { rock_up: direction(palette.rock_slope).x, palette, beach, rock }
    }

    pub fn is_above_trees(&self, height: f64) -> bool {
        self.palette.tree_line.is_some_and(|line| height - self.rock.datum > 0.6 * line)
    }

    pub fn paint(&self, column: &Column, x: f64, z: f64, up: f64) -> Vec3 {
        let [broad, middle, small, fine] = column.patches.map(f64::from);
        let (above, crest): (f64, f64) = (column.height - self.rock.datum, column.crest.into());
        let patch: f64 = (broad + middle * 0.45 + small * 0.25 + crest * 0.6).step(-0.45, 0.55);
        let mut colour: Vec3 = blend(column.colours[0], column.colours[1], patch);
        let mut bare: f64 = 0.0;
        if let Some(line) = self.palette.tree_line {
            let level: f64 = above + line * (broad * 0.15 + crest * 0.25);
            colour = blend(colour, self.palette.alpine, level.step(line * 0.8, line * 1.15 + 1.0));
            bare = level.step(line, line * 1.8 + 1.0) * 0.1;
        }
        colour *= (1.0 + small * 0.1 + fine * 0.16 + crest * 0.25) as f32;

        if let Some([width, height]) = self.beach {
            let edge: f64 = f64::from(column.inland) / width + middle * 0.22 + small * 0.12 + fine * 0.06;
            let sandy: f64 = (1.0 - edge.step(0.85, 1.05)) * (1.0 - above.step(height + 0.5, height + 2.0));
            if sandy > 0.0 {
                let wet: f64 = 1.0 - (above + small * 0.06).step(0.15, 0.45);
                let sand: Vec3 = self.palette.sand * (1.0 - 0.25 * wet + broad * 0.06 + fine * 0.05) as f32;
                let stony: f64 = f64::from(column.cliff) * (0.65 + 0.5 * broad).within(0.0, 1.0);
                colour = blend(colour, blend(sand, self.palette.rock * 0.6, stony), sandy);
            }
        }
        if let Some(water) = &column.water {
            let gravel = 1.0 - (water.inland + small * 1.2 + fine * 0.6).step(0.3, 1.6);
            colour = blend(colour, self.palette.sand.lerp(self.palette.rock, 0.6) * (0.7 + 0.2 * fine as f32), gravel);
        }
        let tilt: f64 = self.rock_up + bare + middle * 0.03 + small * 0.04 + fine * 0.03 + crest * 0.16 - up;
        if tilt > -0.05 {
            let rock: Vec3 = self.rock.paint(DVec3::new(x, column.height, z), small * 0.6 + fine * 0.6);
            colour =
                blend(colour, rock * (1.0 + crest * 0.6 + broad * 0.25 + middle * 0.12) as f32, tilt.step(-0.05, 0.05));
        }
        if let Some(line) = self.palette.snow_line {
            let level: f64 = above + line * (broad * 0.06 + middle * 0.02 - crest * 0.2);
            colour = blend(
                colour,
                self.palette.snow,
                level.step(line, line * 1.03 + 1.0) * (up - crest * 0.15).step(0.42, 0.56),
            );
        }
        colour.clamp(Vec3::ZERO, Vec3::ONE)
    }
}
