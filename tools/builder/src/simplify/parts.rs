//! Loose parts: leaves, bolts and other pieces that touch nothing.
//!
//! Collapsing their edges would wear them away until the model turned transparent. So a part that is down to a few
//! triangles is merged with its nearest neighbour instead: one of the two goes, and the other grows by its area and
//! takes on its share of the colour.

use glam::{Vec3A, Vec4};

use super::mesh::Mesh;
use super::thin::Thin;
use crate::look::{Look, encoded};
use crate::shape::{Shape, squared_distance};
use crate::surface::NONE;
use crate::topology::Sets;
use crate::wedge::Kind;

/// A loose part with at most this many triangles is a speck, and may be merged or dropped.
const SPECK: usize = 24;
/// With this many loose parts in a group, what they cover together matters more than the shape of each.
const CROWD: usize = 8;
/// In a crowd, a part with at most this many triangles gets back the area that collapses took from it.
const RESTORED: usize = 64;
/// The most of a speck's area that one collapse may take before merging is preferred.
const WEAR: f32 = 0.05;

/// What merging with a part of another material costs, as a multiple.
const UNLIKE: f32 = 2.0;
/// A part whose radius squared is this many times its area is a wire, which must grow wider and not longer.
const SLENDER: f32 = 1.5;

#[derive(Default)]
struct Part {
    triangles: Vec<u32>,
    live: usize,
    /// Whether none of its points is locked.
    loose: bool,
    kind: Kind,
    area: f32,
    radius: f32,
    /// From its centre to its farthest corner.
    axis: Vec3A,
    /// The area that it stands for: its own, and that of the parts merged into it.
    owed: f32,
    /// The centre of that area.
    centre: Vec3A,
    /// The mean colour of that area in linear light, if all of it is plain.
    colour: Option<Vec3A>,
    /// Whether it stands for parts of other colours.
    is_mixed: bool,
    is_opaque: bool,
}

impl Part {
    fn is_speck(&self) -> bool {
        self.loose && (1..=SPECK).contains(&self.live)
    }

    fn grown_radius(&self) -> f32 {
        self.radius * (self.owed / self.area).sqrt()
    }

    fn is_slender(&self) -> bool {
        self.radius.powi(2) > SLENDER * self.area
    }

    /// No more than what removing it costs: its radius, or a wire's thickness.
    fn least_cost(&self) -> f32 {
        if self.is_slender() { self.radius.min(self.owed / self.radius / 8.0) } else { self.radius }
    }

    /// What it costs to merge into another. A bar that lies beside its like moves only sideways, however long it is.
    fn cost_of_joining(&self, heir: &Self) -> f32 {
        let skew = self.axis.distance(heir.axis).min(self.axis.distance(-heir.axis));
        let beside = if self.is_slender() && heir.is_slender() { skew + self.least_cost() } else { f32::INFINITY };
        let cost = self.centre.distance(heir.centre) / 2.0 + self.grown_radius().min(beside);
        if self.kind == heir.kind { cost } else { UNLIKE * cost }
    }
}

/// How a speck would go.
pub(super) struct Removal {
    pub error: f32,
    goes: usize,
    /// The part that takes on its area, if any.
    heir: Option<usize>,
}

pub(super) struct Parts {
    of_point: Vec<u32>,
    parts: Vec<Part>,
    crowded: bool,
}

impl Parts {
    pub fn new(mesh: &Mesh, shape: &Shape, looks: &[Look]) -> Self {
        let mut sets = Sets::of_parts(shape.positions.len(), shape.triangles.iter().copied());
        let mut of_point = vec![NONE; shape.positions.len()];
        let mut parts: Vec<Part> = Vec::new();
        for (triangle, points) in shape.triangles.iter().enumerate() {
            let root = sets.find(points[0]) as usize;
            if of_point[root] == NONE {
                of_point[root] = parts.len() as u32;
                parts.push(Part { loose: true, kind: mesh.wedge(3 * triangle).kind(), ..Part::default() });
            }
            let index = of_point[root];
            let part = &mut parts[index as usize];
            part.triangles.push(triangle as u32);
            part.live += 1;
            for &point in points {
                of_point[point as usize] = index;
                part.loose &= !mesh.locked[point as usize];
            }
        }
        for part in parts.iter_mut().filter(|part| part.loose) {
            (part.area, part.centre) = area_and_centre(mesh, part);
            part.owed = part.area;
            (part.colour, part.is_opaque) =
                (colour(mesh, shape, part, looks), looks[usize::from(part.kind.0)].is_opaque);
            let corners = part.triangles.iter().flat_map(|&triangle| mesh.corners(triangle as usize));
            let arms = corners.map(|corner| corner - part.centre);
            part.axis = arms.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
            part.radius = part.axis.length();
        }
        let crowded = parts.iter().filter(|part| part.loose).count() >= CROWD;
        Self { of_point, parts, crowded }
    }

    pub fn of(&self, point: u32) -> usize {
        self.of_point[point as usize] as usize
    }

    /// Each speck, and no more than what removing it costs.
    pub fn specks(&self) -> impl Iterator<Item = (usize, f32)> {
        self.parts
            .iter()
            .enumerate()
            .filter(|(_, part)| part.is_speck())
            .map(|(index, part)| (index, part.least_cost()))
    }

    pub fn is_gone(&self, part: usize) -> bool {
        self.parts[part].live == 0
    }

    pub fn live(&self, part: usize) -> usize {
        self.parts[part].live
    }

    /// What to add to the cost of a collapse in a part, so that merging comes first. `None` forbids it.
    pub fn surcharge(&self, part: usize, deaths: usize, lost_area: impl Fn() -> f32) -> Option<f32> {
        let part = &self.parts[part];
        let wears = self.crowded && part.is_speck() && lost_area() > WEAR * part.area;
        (!part.loose || deaths < part.live).then_some(if wears { 1024.0 * part.radius } else { 0.0 })
    }

    /// Notes a collapse. If that made the part a speck, returns no more than what removing it costs.
    pub fn shrink(&mut self, part: usize, deaths: usize) -> Option<f32> {
        let part = &mut self.parts[part];
        let was_speck = part.is_speck();
        part.live -= deaths;
        (part.is_speck() && !was_speck).then_some(part.least_cost())
    }

    pub fn consider(&self, mesh: &Mesh, index: usize) -> Removal {
        let part = &self.parts[index];
        let alike = |&(at, other): &(usize, &Part)| {
            at != index && other.is_speck() && (other.kind == part.kind || other.is_opaque && part.is_opaque)
        };
        let costs = self.parts.iter().enumerate().filter(alike).map(|(at, other)| (at, part.cost_of_joining(other)));
        let neighbour = costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at);
        let gap = neighbour.map_or(f32::INFINITY, |at| self.parts[at].centre.distance(part.centre));
        if gap > 8.0 * part.grown_radius() {
            // A lone speck on a larger surface covers nothing that the surface does not.
            let others = self.parts.iter().enumerate().filter(|&(at, other)| {
                at != index && (!other.loose || other.centre.distance(part.centre) - other.radius < gap / 4.0)
            });
            let triangles = others.flat_map(|(_, other)| &other.triangles).filter(|&&t| mesh.is_live(t as usize));
            let squares = triangles.map(|&triangle| squared_distance(part.centre, mesh.corners(triangle as usize)));
            let clearance = squares.fold(f32::MAX, f32::min).sqrt();
            if clearance < gap / 4.0 {
                return Removal { error: clearance + part.grown_radius(), goes: index, heir: None };
            }
        }
        let Some(neighbour) = neighbour else { return Removal { error: f32::INFINITY, goes: index, heir: None } };
        let (goes, heir) =
            if self.parts[neighbour].area < part.area / 2.0 { (neighbour, index) } else { (index, neighbour) };
        Removal { error: self.parts[goes].cost_of_joining(&self.parts[heir]), goes, heir: Some(heir) }
    }

    pub fn apply(&mut self, mesh: &mut Mesh, removal: &Removal) {
        let gone = std::mem::take(&mut self.parts[removal.goes]);
        for triangle in gone.triangles {
            if mesh.is_live(triangle as usize) {
                mesh.kill(triangle as usize, NONE);
            }
        }
        if let Some(heir) = removal.heir {
            let heir = &mut self.parts[heir];
            heir.owed += gone.owed;
            heir.centre = heir.centre.lerp(gone.centre, gone.owed / heir.owed);
            if let Some((own, other)) =
                heir.colour.zip(gone.colour).filter(|(own, other)| !own.abs_diff_eq(*other, 1e-3))
            {
                (heir.colour, heir.is_mixed) = (Some(own.lerp(other, gone.owed / heir.owed)), true);
            }
        }
    }

    /// Gives each part that stands for several colours their mean. Returns the wedges that it has painted.
    pub fn paint(&self, mesh: &mut Mesh, looks: &[Look]) -> Vec<u32> {
        let mut painted = Vec::new();
        for (part, colour) in self.parts.iter().filter(|part| part.is_mixed).filter_map(|it| Some((it, it.colour?))) {
            let first = painted.len();
            let live = part.triangles.iter().map(|&triangle| triangle as usize).filter(|&it| mesh.is_live(it));
            painted.extend(live.flat_map(|triangle| mesh.corner_wedges.as_chunks::<3>().0[triangle]));
            let Some(plain) = looks[usize::from(part.kind.0)].plain else { continue };
            for &wedge in &painted[first..] {
                let wedge = &mut mesh.wedges[wedge as usize];
                (wedge.material, wedge.colour) = (plain.family, encoded(colour));
            }
        }
        painted
    }

    /// Gives each small part the area that it stands for, and moves one that was merged into to that area's centre.
    /// None grows out of the group's box.
    pub fn grow(&self, mesh: &mut Mesh, thin: &mut Thin) {
        let empty = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        let (low, high) = mesh.positions.iter().fold(empty, |(low, high), &at| (low.min(at), high.max(at)));
        for part in self.parts.iter().filter(|part| part.loose) {
            let merged = part.owed > part.area;
            let restored = self.crowded && (1..=RESTORED).contains(&part.live) && part.live < part.triangles.len();
            if !merged && !restored {
                continue;
            }
            let live = part.triangles.iter().map(|&triangle| triangle as usize).filter(|&it| mesh.is_live(it));
            let mut points: Vec<u32> =
                live.flat_map(|triangle| mesh.corner_points.as_chunks::<3>().0[triangle]).collect();
            points.sort_unstable();
            points.dedup();
            let ((area, from), is_slender) = (area_and_centre(mesh, part), part.is_slender());
            let area = if restored { area.max(part.area / 4.0) } else { part.area };
            thin.owe(points.iter().copied(), if is_slender { part.owed - area } else { 0.0 });
            let (scale, to) =
                (if is_slender { 1.0 } else { (part.owed / area).sqrt() }, if merged { part.centre } else { from });
            let bits = ((part.area / part.radius / 256.0) as u32).max(1).ilog2();
            for point in points.into_iter().map(|point| point as usize) {
                let grown = (mesh.positions[point] - from) * scale + to;
                mesh.positions[point] = mesh.snap(if is_slender { grown } else { grown.clamp(low, high) }, bits);
            }
        }
    }
}

fn colour(mesh: &Mesh, shape: &Shape, part: &Part, looks: &[Look]) -> Option<Vec3A> {
    let mut sum = Vec4::ZERO;
    for &triangle in &part.triangles {
        for wedge in (0..3).map(|k| mesh.wedge(3 * triangle as usize + k)) {
            let colour = looks[usize::from(wedge.material)].plain?.tinted(wedge.rgba());
            sum += colour.extend(1.0) * (shape.areas[triangle as usize] + 1.0);
        }
    }
    Some(Vec3A::from_vec4(sum) / sum.w)
}

fn area_and_centre(mesh: &Mesh, part: &Part) -> (f32, Vec3A) {
    let (mut whole, mut moment) = (0.0, Vec3A::ZERO);
    for &triangle in part.triangles.iter().filter(|&&triangle| mesh.is_live(triangle as usize)) {
        let [a, b, c] = mesh.corners(triangle as usize);
        // Never zero, so that a part with no area still has a centre.
        let area = ((b - a).cross(c - a).length() / 2.0).max(1.0 / 64.0);
        whole += area;
        moment += (a + b + c) / 3.0 * area;
    }
    (whole, moment / whole)
}
