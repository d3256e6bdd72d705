//! A feature: rounded blocks run together, perhaps with a tunnel through them, and weathered by noise.

use glam::{DVec2, DVec3, Vec3};

use super::noise::{BANDS_SLOPE, SOLID_SLOPE, bands, solid};
use super::paint::Rock;
use super::real::Real;
use crate::recipe::Kind;

/// The wavelength and amplitude of each octave of weathering, as shares of the feature's size.
const WEATHER: [[f64; 2]; 3] = [[0.36, 0.027], [0.14, 0.015], [0.05, 0.006]];
/// The same for the ribs that hard layers leave.
const RIBS: [f64; 2] = [0.022, 0.005];
/// The width of the fillet between blocks, likewise.
const FILLET: f64 = 0.1;
/// What weathering leaves of the thinnest block, likewise.
const THINNEST: f64 = 0.1;

/// Rock that is added to the ground, and may overhang it.
#[derive(Clone, Debug)]
pub struct Feature {
    /// The same on every run, and from whichever area it is found.
    pub id: u64,
    /// The x and z at which it stands.
    pub anchor: DVec2,
    /// Its density is negative on and outside this box.
    pub bounds: [DVec3; 2],
    /// Of its thinnest part.
    pub thickness: f64,
    kind: Kind,
    shape: Shape,
    ceiling: f64,
    rock: Rock,
}

/// A feature's form, in its own frame: x is forward, y up, and the unit is its size.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub origin: DVec3,
    pub forward: DVec2,
    pub size: f64,
    pub blocks: Vec<Block>,
    /// The top of the axis of a slot that runs along z and opens downwards, and its radius.
    pub tunnel: Option<(DVec2, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub centre: DVec3,
    pub half: DVec3,
    pub rounding: f64,
    /// Its own x axis, in the plane of x and y.
    pub pitch: DVec2,
}

impl Block {
    fn depth(&self, at: DVec3) -> f64 {
        let at: DVec3 = at - self.centre;
        let turned: DVec3 = DVec3::new(self.pitch.dot(at.truncate()), self.pitch.perp_dot(at.truncate()), at.z);
        let out: DVec3 = turned.abs() - self.half + self.rounding;
        self.rounding - out.max(DVec3::ZERO).length() - out.max_element().min(0.0)
    }
}

/// A maximum with a fillet. It exceeds the true one by at most a quarter of [`FILLET`], and is no steeper.
fn join(one: f64, other: f64) -> f64 {
    let overlap: f64 = (FILLET - (one - other).abs()).max(0.0);
    one.max(other) + overlap * overlap * (0.25 / FILLET)
}

impl Shape {
    fn local(&self, at: DVec3) -> DVec3 {
        let at: DVec3 = (at - self.origin) * (1.0 / self.size);
        let flat: DVec2 = DVec2::new(at.x, at.z);
        DVec3::new(self.forward.dot(flat), at.y, self.forward.perp_dot(flat))
    }

    /// How far inside the unweathered rock a point is. Its slope is at most 1.
    fn depth(&self, local: DVec3) -> f64 {
        let depth: f64 =
            self.blocks[1..].iter().fold(self.blocks[0].depth(local), |sum, it| join(sum, it.depth(local)));
        self.tunnel.map_or(depth, |(top, radius)| {
            -join(-depth, radius - DVec2::new(local.x - top.x, (local.y - top.y).max(0.0)).length())
        })
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        let weather: f64 = WEATHER.iter().map(|[_, amplitude]| amplitude).sum::<f64>() + RIBS[1];
        // However many blocks are joined, the fillets add less than their width.
        let margin: f64 = weather + FILLET * (0.25 * (self.blocks.len() - 1) as f64).min(1.0) + 0.005;
        let mut bounds: [DVec3; 2] = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        for (block, corner) in self.blocks.iter().flat_map(|block| (0..8).map(move |corner| (block, corner))) {
            let signs: DVec3 = DVec3::from_array([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
            let core: DVec3 = (block.half - block.rounding) * signs;
            let local: DVec3 = block.centre + block.pitch.rotate(core.truncate()).extend(core.z);
            let flat: DVec2 = self.forward.rotate(DVec2::new(local.x, local.z));
            let at: DVec3 = self.origin + DVec3::new(flat.x, local.y, flat.y) * self.size;
            let reach: f64 = (block.rounding + margin) * self.size;
            bounds = [bounds[0].min(at - reach), bounds[1].max(at + reach)];
        }
        bounds
    }
}

impl Feature {
    pub(super) fn new(id: u64, kind: Kind, shape: Shape, ceiling: Option<f64>, rock: Rock) -> Self {
        let (anchor, thickness) = (DVec2::new(shape.origin.x, shape.origin.z), THINNEST * shape.size);
        let ceiling: f64 = ceiling.unwrap_or(f64::INFINITY);
        Self { id, anchor, bounds: shape.bounds(), thickness, kind, shape, ceiling, rock }
    }

    /// `arch`, `ledge` or `stack`.
    pub fn kind(&self) -> &'static str {
        self.kind.name()
    }

    /// Bounds on the density within `radius` of a point.
    #[inline(always)]
    fn around(&self, at: DVec3, radius: f64) -> [f64; 2] {
        let (local, reach): (DVec3, f64) = (self.shape.local(at), radius / self.shape.size);
        let depth: f64 = self.shape.depth(local);
        let mut sum: [f64; 2] = [depth - reach, depth + reach];
        let mut add = |noise: f64, slope: f64, [wavelength, amplitude]: [f64; 2]| {
            let slack: f64 = reach * (slope / wavelength);
            sum = [sum[0] + (noise - slack).max(-1.0) * amplitude, sum[1] + (noise + slack).min(1.0) * amplitude];
        };
        // Each octave is turned from the last, which hides the lattice.
        let mut turned: DVec3 = local;
        for (nth, octave) in WEATHER.into_iter().enumerate() {
            turned = DVec3::new(0.8 * turned.z + 0.6 * turned.y, turned.x, 0.8 * turned.y - 0.6 * turned.z);
            let noise: f64 = solid(self.id.wrapping_add(nth as u64), turned * (1.0 / octave[0]));
            // Folding the noise leaves sharp edges between hollows, as breaking does.
            add(1.0 - 2.0 * noise.abs(), 2.0 * SOLID_SLOPE, octave);
        }
        add(bands(self.id, (local.y + 0.07 * local.x) * (1.0 / RIBS[0])), BANDS_SLOPE * 1.01, RIBS);
        let headroom: f64 = self.ceiling - at.y;
        [(sum[0] * self.shape.size).min(headroom - radius), (sum[1] * self.shape.size).min(headroom + radius)]
    }

    /// About the distance to its surface, positive inside.
    pub fn density(&self, at: DVec3) -> f64 {
        self.around(at, 0.0)[0]
    }

    /// Bounds that the density keeps to throughout a box.
    pub fn interval(&self, [low, high]: [DVec3; 2]) -> [f64; 2] {
        let [least, most] = self.around((low + high) / 2.0, low.distance(high) / 2.0);
        [least - super::PAD, most + super::PAD]
    }

    /// Its linear colour, where `up` is the y of its unit normal.
    pub(crate) fn paint(&self, at: DVec3, up: f64) -> Vec3 {
        let mottle: f64 = solid(self.rock.seed, (at - self.shape.origin) * 0.35);
        let turf: f64 = (up + mottle * 0.12).step(0.8, 0.92) * self.rock.shelter(at.y);
        // Hollows are darker than edges, which stands in for the light that does not reach them.
        let hollow: f64 = self.shape.depth(self.shape.local(at)).step(-0.05, 0.035);
        (self.rock.paint(at, mottle * 0.7) * (1.3 - 0.65 * hollow) as f32)
            .lerp(self.rock.turf, turf as f32)
            .min(Vec3::ONE)
    }
}
