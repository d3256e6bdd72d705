//! What takes rock from the ground or adds to it: caves, the cavern, and then edits in their order.
//!
//! Each thing counts only inside its own box. So a list that is narrowed to a region gives the same density there as the
//! whole, bit for bit, and neighbouring tiles agree where they meet. One formula gives both the density and its bounds.

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_scene::Stroke;

use super::body::{Body, Role, roughness};
use super::caves::Caves;
use super::noise::{SOLID_SLOPE, solid};
use super::real::{Real, Span};
use crate::recipe::Cavern;

/// The rock that stays under water's bed, and how high over its level the ground must be to be carved.
const LINING: (f64, f64) = (3.0, 2.0);
/// The most by which the cavern's floor, walls and roof are rough.
const CAVERN_ROUGHNESS: f64 = 2.5;
/// How far daylight reaches from an opening, and down from the ground.
const DAYLIGHT: (f64, f64) = (38.0, 6.0);
/// Rock that reaches this far over a point keeps the daylight from it.
const ROOF: f64 = 2.0;
/// A mesh is within about this part of a cell of its surface.
const CELL_ERROR: f64 = 0.25;
const NOTHING: Span = Span(f64::NEG_INFINITY, f64::NEG_INFINITY);

/// A box, with bounds on how it lies to the ground.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Zone {
    pub bounds: [DVec3; 2],
    /// Under the ground.
    pub depth: [f64; 2],
    /// How high the ground is over any water near it.
    pub shore: [f64; 2],
}

/// A point, likewise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub at: DVec3,
    pub depth: f64,
    pub shore: f64,
}

impl Spot {
    /// The `shore` of ground with no water near.
    pub const DRY: f64 = 1e6;

    pub fn lerp(self, to: Self, part: f64) -> Self {
        let between = |from: f64, to: f64| from + (to - from) * part;
        Self {
            at: self.at.lerp(to.at, part),
            depth: between(self.depth, to.depth),
            shore: between(self.shore, to.shore),
        }
    }

    pub fn raised(self, by: f64) -> Self {
        Self { at: self.at + DVec3::Y * by, depth: self.depth - by, ..self }
    }
}

pub(crate) fn meets(one: [DVec3; 2], other: [DVec3; 2]) -> bool {
    one[0].cmple(other[1]).all() && one[1].cmpge(other[0]).all()
}

/// All that lies over or under an area of x and z.
pub(crate) fn column_of([low, high]: [DVec2; 2]) -> [DVec3; 2] {
    [low.extend(f64::NEG_INFINITY).xzy(), high.extend(f64::INFINITY).xzy()]
}

/// Positive in the bed and the bank that water keeps, so that it never stands against air.
pub(super) fn lining(depth: Span, shore: Span) -> Span {
    depth.min(depth.negated() + LINING.0).min(shore.negated() + LINING.1).min(depth - shore + 1.0)
}

/// The box in which a stroke counts.
pub(crate) fn reach_of(stroke: &Stroke) -> [DVec3; 2] {
    let ([low, high], margin) = (stroke.bounds(), stroke.thickness() / 4.0);
    [low - margin, high + margin]
}

impl Cavern {
    pub(super) fn bounds(&self) -> [DVec3; 2] {
        let corner =
            |side: f64, y: f64| (self.centre + side * self.radius).extend(y).xzy() + side * (CAVERN_ROUGHNESS + 2.0);
        [corner(-1.0, self.heights[0]), corner(1.0, self.heights[1])]
    }

    /// Its pillars are where a noise of x and z is low, and they widen towards the floor and the roof.
    fn around(&self, seed: u64, at: DVec3, reach: f64, noise: Span) -> Span {
        let near = |value: f64, slope: f64| Span(value - slope * reach, value + slope * reach);
        let headroom = (at.y - self.heights[0]).min(self.heights[1] - at.y);
        let plan = solid(!seed, at.with_y(0.0) / self.wavelength) + 1.6 * (self.open - 0.5);
        let flare = 1.0 - (headroom / 6.0).within(0.0, 1.0);
        let walls = near(plan * self.wavelength / SOLID_SLOPE * 1.5 - 2.0 * flare * flare, 1.5 + 4.0 / 6.0);
        let rim = near(self.radius - at.xz().distance(self.centre), 1.0);
        near(headroom, 1.0).min(walls).min(rim) + noise * CAVERN_ROUGHNESS
    }
}

/// The things that reach into some box.
#[derive(Clone, Default)]
pub(crate) struct Sculpt<'a> {
    caves: Option<&'a Caves>,
    bodies: Vec<&'a Body>,
    cavern: Option<&'a Cavern>,
    strokes: Vec<([DVec3; 2], &'a Stroke)>,
}

impl<'a> Sculpt<'a> {
    pub fn new(caves: Option<&'a Caves>, strokes: &'a [Stroke], region: [DVec3; 2]) -> Self {
        let near = caves.iter().flat_map(|caves| &caves.each).filter(|cave| meets(cave.bounds, region));
        Self {
            caves,
            bodies: near.flat_map(|cave| &cave.bodies).filter(|body| meets(body.bounds, region)).collect(),
            cavern: caves.and_then(|caves| caves.cavern.as_ref()).filter(|cavern| meets(cavern.bounds(), region)),
            strokes: strokes.iter().map(|stroke| (reach_of(stroke), stroke)).filter(|it| meets(it.0, region)).collect(),
        }
    }

    pub fn within(&self, region: [DVec3; 2]) -> Self {
        Self {
            caves: self.caves,
            bodies: self.bodies.iter().copied().filter(|body| meets(body.bounds, region)).collect(),
            cavern: self.cavern.filter(|cavern| meets(cavern.bounds(), region)),
            strokes: self.strokes.iter().copied().filter(|it| meets(it.0, region)).collect(),
        }
    }

    pub fn strokes(&self) -> impl Iterator<Item = &'a Stroke> {
        self.strokes.iter().map(|it| it.1)
    }

    /// The box and the thickness of each thing that changes the ground. The cavern is nowhere thin.
    fn things(&self) -> impl Iterator<Item = ([DVec3; 2], f64)> {
        let air = self.bodies.iter().filter(|body| body.role == Role::Air).map(|body| (body.bounds, body.thickness()));
        let cavern = self.cavern.map(|cavern| (cavern.bounds(), f64::INFINITY));
        air.chain(cavern).chain(self.strokes.iter().map(|(bounds, stroke)| (*bounds, stroke.thickness())))
    }

    pub fn is_empty(&self) -> bool {
        self.things().next().is_none()
    }

    /// The least and the greatest y that it changes.
    pub fn heights(&self) -> Option<[f64; 2]> {
        self.things().map(|(bounds, _)| bounds.map(|it| it.y)).reduce(|all, it| [all[0].min(it[0]), all[1].max(it[1])])
    }

    /// How far off a mesh of cells of some size is. What is under two cells thick may be missing altogether.
    pub fn error(&self, step: f64) -> f64 {
        self.things().map(|(_, thick)| if thick < 2.0 * step { thick } else { CELL_ERROR * step }).fold(0.0, f64::max)
    }

    /// Positive in rock. It is the depth itself where nothing else is nearer.
    pub fn density(&self, Spot { at, depth, shore }: Spot) -> f64 {
        self.bounds(&Zone { bounds: [at; 2], depth: [depth; 2], shore: [shore; 2] })[0]
    }

    /// Bounds that the density keeps to throughout a zone.
    pub fn bounds(&self, zone: &Zone) -> [f64; 2] {
        let [depth, shore] = [zone.depth, zone.shore].map(|[least, most]| Span(least, most));
        let (at, reach) = (zone.bounds[0].midpoint(zone.bounds[1]), zone.bounds[0].distance(zone.bounds[1]) / 2.0);
        // A thing whose box holds only part of the zone counts for nothing in the rest.
        let inside = |bounds: [DVec3; 2], value: Span| {
            let holds = bounds[0].cmple(zone.bounds[0]).all() && bounds[1].cmpge(zone.bounds[1]).all();
            if holds { value } else { Span(NOTHING.0, value.1) }
        };
        let (seed, mut found) = (self.caves.map_or(0, |caves| caves.seed), None);
        let mut noise = || *found.get_or_insert_with(|| roughness(seed, at, reach));
        let mut of_role = [NOTHING; 3];
        for body in self.bodies.iter().filter(|body| meets(body.bounds, zone.bounds)) {
            of_role[body.role as usize] =
                of_role[body.role as usize].max(inside(body.bounds, body.around(at, reach, noise())));
        }
        let [mut air, pillars, causeways] = of_role;
        if let Some(cavern) = self.cavern.filter(|cavern| meets(cavern.bounds(), zone.bounds)) {
            let layer = inside(cavern.bounds(), cavern.around(seed, at, reach, noise()));
            air = air.max(layer.min(depth - cavern.cap).min(causeways.negated()));
        }
        let lining = lining(depth, shore);
        let carved = |density: Span, air: Span| density.min(air.negated().max(lining));
        let strokes = self.strokes.iter().filter(|it| meets(it.0, zone.bounds));
        let Span(least, most) =
            strokes.fold(carved(depth, air.min(pillars.negated())), |density, &(bounds, stroke)| {
                let depth = inside(bounds, Span(-reach, reach) + stroke.depth(at));
                if stroke.fills { density.max(depth) } else { carved(density, depth) }
            });
        [least, most]
    }

    /// A feature's density, less what the strokes carve. What they fill is meshed with the ground.
    pub fn carve(&self, density: f64, at: DVec3) -> f64 {
        let carving = self.strokes.iter().filter(|(bounds, stroke)| !stroke.fills && meets(*bounds, [at; 2]));
        carving.fold(density, |density, (_, stroke)| density.min(-stroke.depth(at)))
    }

    /// How far a point is inside what the strokes fill.
    pub fn filled(&self, at: DVec3) -> f64 {
        let filling = self.strokes.iter().filter(|(bounds, stroke)| stroke.fills && meets(*bounds, [at; 2]));
        filling.map(|(_, stroke)| stroke.depth(at)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The share of daylight that reaches a point of a surface. It needs all the things over that point.
    pub fn daylight(&self, spot: Spot) -> f64 {
        let fading = |distance: f64, reach: f64| (1.0 - distance.ease(reach)).squared();
        let near = self.caves.iter().flat_map(|caves| &caves.each);
        let near = near.filter(|cave| meets(cave.bounds, [spot.at - DAYLIGHT.0, spot.at + DAYLIGHT.0]));
        let from = |&([low, high], radius): &([DVec3; 2], f64)| spot.at.clamp(low, high).distance(spot.at) - radius;
        let distance = near.flat_map(|cave| &cave.openings).map(from).fold(DAYLIGHT.0, f64::min);
        let cover = spot.depth.max(self.filled(spot.at));
        let light = fading(cover, 2.0 * DAYLIGHT.1).max(1.0 - distance.ease(DAYLIGHT.0));
        let pits = self.strokes.iter().filter(|(bounds, stroke)| !stroke.fills && meets(*bounds, [spot.at; 2]));
        let Some(width) = pits.map(|it| it.1.thickness()).reduce(f64::max).filter(|_| cover > 0.0) else {
            return light;
        };
        // A pit is as light as the way up from it is wide, until it is far deeper than that.
        let fills = self.strokes().filter(|stroke| stroke.fills && stroke.depth(spot.at) > 0.0);
        let rise = fills.map(|stroke| stroke.bounds()[1].y - spot.at.y).fold(cover, f64::max);
        let ups = (1..=7).map(|nth| rise * f64::from(nth) / 7.0);
        let clear = ups.map(|up| -self.density(spot.raised(up)) / up.min(ROOF));
        let reached = 1.0 - cover.step(2.0 * width, 2.0 * width + 2.0 * DAYLIGHT.0);
        light.max(clear.fold(1.0, f64::min).step(-0.8, 0.25) * reached)
    }
}
