//! What a recipe's tables hold. Lengths are in metres, angles in degrees, and colours linear.

use glam::{DVec2, Vec3};

/// Everything that the height of the ground depends on.
#[derive(Clone, Debug)]
pub(crate) struct Land {
    pub seed: u64,
    pub ceiling: Option<f64>,
    /// A world has a sea exactly when it has a coast.
    pub coast: Option<Coast>,
    pub relief: Relief,
    pub mountains: Mountains,
    pub climate: Climate,
    /// Never empty.
    pub biomes: Vec<Biome>,
}

#[derive(Clone, Debug)]
pub(crate) struct Coast {
    pub sea_level: f64,
    /// Of the island. Without one there are continents.
    pub radius: Option<f64>,
    pub wavelength: f64,
    pub raggedness: f64,
    pub land: f64,
    pub shelf_width: f64,
    pub shelf_depth: f64,
    pub depth: f64,
    pub beach_width: f64,
    pub beach_height: f64,
    pub cliff_share: f64,
    pub cliff_height: f64,
    pub cliff_width: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Relief {
    pub wavelength: f64,
    pub detail: f64,
    pub rise: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Mountains {
    pub height: f64,
    pub wavelength: f64,
    pub inland: [f64; 2],
    pub cover: f64,
    pub erosion: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Climate {
    pub cell: f64,
    pub warp: f64,
    pub blend: f64,
    pub wavelength: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Biome {
    pub name: String,
    /// Temperature and moisture.
    pub climate: DVec2,
    /// Lift, hills and roughness.
    pub relief: [f64; 3],
    /// The main colour, and that of its patches.
    pub colours: [Vec3; 2],
}

#[derive(Clone, Debug)]
pub(crate) struct Palette {
    pub sand: Vec3,
    pub rock: Vec3,
    pub strata: Vec3,
    pub alpine: Vec3,
    pub snow: Vec3,
    pub rock_slope: f64,
    pub tree_line: Option<f64>,
    pub snow_line: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Arch,
    Ledge,
    Stack,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Arch, Self::Ledge, Self::Stack];

    pub fn name(self) -> &'static str {
        ["arch", "ledge", "stack"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FeatureRule {
    pub kind: Kind,
    pub size: [f64; 2],
    pub heading: Option<f64>,
    pub seed: u64,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    At(DVec2),
    Lattice(Lattice),
}

#[derive(Clone, Debug)]
pub(crate) struct Lattice {
    pub spacing: f64,
    pub chance: f64,
    /// The distances inland to which a candidate moves.
    pub shore: Option<[f64; 2]>,
    /// Only on a coast of cliffs.
    pub cliffs: bool,
    pub height: [f64; 2],
    pub slope: [f64; 2],
}

/// Where copies of a model stand.
#[derive(Clone, Debug)]
pub(crate) struct ScatterRule {
    pub source: String,
    /// Empty for all.
    pub biomes: Vec<usize>,
    /// Of the lattice of candidates.
    pub spacing: f64,
    pub chance: f64,
    pub slope: [f64; 2],
    /// Above the sea.
    pub height: [f64; 2],
    pub scale: [f64; 2],
    pub seed: u64,
}

/// The ends of a walk, and how steep it may be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    pub ends: Option<[DVec2; 2]>,
    pub max_slope: f64,
}
