//! Simplifies a group by collapsing its cheapest edges, with its shared points locked.
//!
//! Quadrics place each new point and give a first cost. When an edge comes up, the damage that it really does is
//! measured, and it goes back in the queue if that is worse. Nothing but a lock forbids a collapse, so seams, borders
//! and odd topology raise the error but never stop a level from halving.

mod clearance;
mod collapse;
mod mesh;
mod parts;
mod quadric;
mod shading;
mod thin;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3A;

use crate::bounds::grid_extent;
use crate::distance::{Kin, Overlay};
use crate::look::Look;
use crate::pipeline::Context;
use crate::shape::Shape;
use crate::surface::{NONE, Surface};
use crate::topology::{next, previous};
use collapse::Collapse;
use mesh::Mesh;
use parts::Parts;
use quadric::Quadric;
use thin::Thin;

/// A quadric gives a root mean square distance, and the greatest is about this many times that.
const PEAK_OVER_MEAN: f32 = 1.5;
/// Of an edge's length. Small enough to matter only where the damage is next to none.
const LENGTH_HANDICAP: f32 = 0.002;
/// Of the distance from the source that an edge's ends already have.
const INHERITED_HANDICAP: f32 = 0.3;
/// A point with more triangles is a hub. Every collapse there has to look at them all.
const HUB: usize = 64;
/// A move may cost this many times the dearest so far without being queued again.
const NEARLY_CHEAPEST: f32 = 1.1;
/// Of an edge's length, where its collapse turns a triangle over.
const FLIP_SURCHARGE: f32 = 0.25;
/// How far a level may reach out of the box of the one below, as a share of its diagonal. A flat fence needs some room to
/// widen in, but a long part that moves to its neighbour's place would stick far out.
const OUTGROWTH: f32 = 0.01;
/// Nearly every pixel of a thin thing is on its outline, where a shift of about a fifth of a pixel shows.
const OUTLINE_WEIGHT: f32 = 4.6;
/// A group that is fewer pixels wide has no outlines to see, and only its coverage counts.
const OUTLINED_PIXELS: f32 = 8.0;

pub(crate) struct Simplified {
    /// Never empty, and with every triangle's bound.
    pub surface: Surface,
    /// The size of pixel that hides how its shading and coverage have changed, in grid steps.
    pub error: f32,
}

/// Reduces a surface to at most `target` triangles, if its locks allow.
pub(crate) fn simplify(surface: Surface, target: usize, context: &Context, usual_bits: u32) -> Simplified {
    let (low, high) = grid_extent(surface.points.iter().map(|point| point.position));
    let origin = ((low + high) / 2) >> usual_bits << usual_bits;
    let shape = Shape::new(&surface, origin);
    let mut simplifier =
        Simplifier::new(&surface, &shape, Mesh::new(&surface, &shape, origin, usual_bits), &context.looks);
    simplifier.run(target);
    let Simplifier { mut mesh, parts, mut thin, moved, worn, .. } = simplifier;
    let diagonal = (high - low).as_vec3a().length();
    let outline = (OUTLINE_WEIGHT * thin.share().sqrt() * moved).min(diagonal / OUTLINED_PIXELS);
    let painted = parts.paint(&mut mesh, &context.looks);
    parts.grow(&mut mesh, &mut thin);
    thin.widen(&mut mesh);
    let margin = diagonal * OUTGROWTH;
    mesh.confine([(low - origin).as_vec3a() - margin, (high - origin).as_vec3a() + margin]);

    let overlaid = |mesh: &Mesh| {
        let (simpler, kept) = mesh.to_surface(&surface);
        let kin = Kin { heirs: resolve(mesh.heirs.clone(), &kept), origins: kept };
        (!kin.origins.is_empty()).then(|| (Overlay::new(&shape, Shape::new(&simpler, origin), kin, moved), simpler))
    };
    let first = overlaid(&mesh);
    let is_pushed = first.as_ref().is_some_and(|(overlay, _)| clearance::push(overlay, &surface, &mut mesh));
    let Some((overlay, mut simpler)) = (if is_pushed { overlaid(&mesh) } else { first }) else {
        return Simplified { surface, error: 0.0 };
    };
    overlay.bound(&surface, &mut simpler);
    let unmended = clearance::carry(&overlay, &surface, &mut simpler);
    let shading = shading::refit(&overlay, &surface, &mut simpler, &painted, &context.looks, 2.0 * context.uv_step);
    Simplified { surface: simpler, error: shading.max(worn).max(outline).max(unmended) }
}

/// For each old triangle, the new one at the end of its line of heirs.
fn resolve(mut heirs: Vec<u32>, kept: &[u32]) -> Vec<u32> {
    let mut renumbered = vec![NONE; heirs.len()];
    (0..).zip(kept).for_each(|(new, &old)| renumbered[old as usize] = new);
    for triangle in 0..heirs.len() {
        while heirs[triangle] != NONE && heirs[heirs[triangle] as usize] != heirs[triangle] {
            heirs[triangle] = heirs[heirs[triangle] as usize];
        }
    }
    heirs.iter().map(|&heir| renumbered.get(heir as usize).copied().unwrap_or(NONE)).collect()
}

#[derive(Clone, Copy)]
enum Move {
    /// If one end is locked, it is the second.
    Collapse {
        ends: [u32; 2],
        to: [f32; 3],
        estimate: f32,
    },
    Remove {
        part: usize,
    },
}

struct Simplifier<'a> {
    mesh: Mesh,
    looks: &'a [Look],
    parts: Parts,
    thin: Thin,
    quadrics: Vec<Quadric>,
    /// Of an edge's length, for each end.
    length_handicaps: Vec<f32>,
    /// How far from the source the surface round each point was to begin with.
    inherited: Vec<f32>,
    moves: Vec<Move>,
    /// A cost's bits above an index into `moves`.
    queue: BinaryHeap<Reverse<u64>>,
    /// How many moves there were when each point last changed. Those before are stale.
    changed: Vec<u32>,
    /// The neighbours of the point that changed last.
    ring: Vec<u32>,
    /// How many triangles were live when each point was last put in `ring`.
    listed: Vec<usize>,
    /// The highest cost accepted so far.
    ceiling: f32,
    /// The farthest that a move has taken the surface.
    moved: f32,
    /// The most that one has cost a thin thing.
    worn: f32,
}

fn entry(cost: f32, index: usize) -> Reverse<u64> {
    Reverse(u64::from(cost.abs().to_bits()) << 32 | index as u64)
}

impl<'a> Simplifier<'a> {
    fn new(surface: &Surface, shape: &Shape, mesh: Mesh, looks: &'a [Look]) -> Self {
        let mut inherited = vec![0.0_f32; surface.points.len()];
        for triangle in &surface.triangles {
            for point in triangle.points {
                inherited[point as usize] = inherited[point as usize].max(triangle.bound.two_sided());
            }
        }
        let is_hub = |point: u32| mesh.fan(point).nth(HUB).is_some();
        let length_handicaps =
            (0..surface.points.len() as u32).map(|it| if is_hub(it) { 1.0 } else { LENGTH_HANDICAP });
        let mut this = Self {
            length_handicaps: length_handicaps.collect(),
            parts: Parts::new(&mesh, shape, looks),
            thin: Thin::new(&mesh, shape),
            mesh,
            looks,
            quadrics: quadric::of_points(surface, shape),
            inherited,
            moves: Vec::with_capacity(4 * surface.triangles.len()),
            queue: BinaryHeap::new(),
            changed: vec![0; surface.points.len()],
            ring: Vec::new(),
            listed: vec![0; surface.points.len()],
            ceiling: 0.0,
            moved: 0.0,
            worn: 0.0,
        };
        let mut entries = Vec::with_capacity(4 * surface.triangles.len());
        for (edge, &twin) in shape.twins.iter().enumerate() {
            let (start, end) = (this.mesh.corner_points[edge], this.mesh.corner_points[next(edge)]);
            if start < end || twin == NONE {
                entries.extend(this.propose(start, end));
            }
        }
        for (part, cost) in this.parts.specks() {
            entries.push(entry(cost, this.moves.len()));
            this.moves.push(Move::Remove { part });
        }
        this.queue = entries.into();
        this
    }

    /// Places the collapse of an edge, and gives its entry for the queue.
    fn propose(&mut self, a: u32, b: u32) -> Option<Reverse<u64>> {
        let ends = if self.mesh.locked[a as usize] { [b, a] } else { [a, b] };
        let [a, b] = ends.map(|end| end as usize);
        if self.mesh.locked[a] {
            return None;
        }
        let quadric = self.quadrics[a] + self.quadrics[b];
        let (from, mut to) = (self.mesh.positions[a], self.mesh.positions[b]);
        if !self.mesh.locked[b] {
            let middle = from.midpoint(to);
            let (descent, reach) = (quadric.descent(middle), from.distance_squared(to));
            let is_near: bool = descent.length_squared() <= reach;
            let descent = if is_near { descent } else { descent.normalize_or_zero() * reach.sqrt() };
            to = self.mesh.snap(middle + descent, self.mesh.spare_bits(ends));
        }
        let estimate = quadric.error(to) * PEAK_OVER_MEAN;
        self.moves.push(Move::Collapse { ends, to: to.into(), estimate });
        Some(entry(estimate + self.handicap(ends), self.moves.len() - 1))
    }

    /// What orders collapses beside their damage: short edges go first where it is flat, and the spokes of a hub and
    /// ground that is already far from the source go last.
    fn handicap(&self, ends: [u32; 2]) -> f32 {
        let [a, b] = ends.map(|end| end as usize);
        self.length_handicaps[a].max(self.length_handicaps[b]) * self.mesh.positions[a].distance(self.mesh.positions[b])
            + INHERITED_HANDICAP * self.inherited[a].max(self.inherited[b])
    }

    fn run(&mut self, target: usize) {
        let mut collapse = Collapse::default();
        while self.mesh.live > target
            && let Some(Reverse(top)) = self.queue.pop()
        {
            let index = top as u32;
            self.ceiling = self.ceiling.max(f32::from_bits((top >> 32) as u32));
            match self.moves[index as usize] {
                Move::Collapse { ends, to, estimate } => {
                    if ends.iter().all(|&end| self.changed[end as usize] <= index) {
                        self.try_collapse(&mut collapse, index as usize, ends, to.into(), estimate);
                    }
                }
                Move::Remove { part } => self.try_removal(index as usize, part),
            }
        }
        if self.mesh.live > target {
            // No collapse thins a stack of triangles on the same three points: it would take them all.
            self.mesh.kill_repeats();
        }
    }

    /// Whether a move is as cheap as any. If not, it goes back in the queue.
    fn accepts(&mut self, cost: f32, index: usize) -> bool {
        let dearer = cost > self.ceiling * NEARLY_CHEAPEST;
        if dearer {
            self.queue.push(entry(cost, index));
        }
        !dearer
    }

    fn try_collapse(&mut self, collapse: &mut Collapse, index: usize, ends: [u32; 2], to: Vec3A, estimate: f32) {
        let part = self.parts.of(ends[0]);
        if self.parts.is_gone(part) {
            return;
        }
        let damage = collapse.consider(&self.mesh, self.looks, ends, to, self.moved);
        let deaths = collapse.deaths();
        let surcharge = self.parts.surcharge(part, deaths, || collapse.lost_area());
        let Some(mut surcharge) = surcharge.filter(|_| 0 < deaths && deaths < self.mesh.live) else { return };
        let (moved, lost) = (estimate.max(damage.distance), self.thin.has(ends).then(|| collapse.lost_area()));
        let worn = lost.map_or(0.0, |lost| collapse.wear(lost));
        let error = moved.max(damage.shading).max(worn);
        if damage.flips {
            let length = self.mesh.positions[ends[0] as usize].distance(self.mesh.positions[ends[1] as usize]);
            surcharge += error + FLIP_SURCHARGE * length;
        }
        if !self.accepts(error + surcharge + self.handicap(ends), index) {
            return;
        }
        collapse.apply(&mut self.mesh);
        (self.moved, self.worn) = (self.moved.max(moved), self.worn.max(worn));
        lost.into_iter().for_each(|lost| self.thin.lose(ends[1], lost));
        let [gone, kept] = ends.map(|end| end as usize);
        self.quadrics[kept] = self.quadrics[kept] + self.quadrics[gone];
        self.inherited[kept] = self.inherited[kept].max(self.inherited[gone]);
        (self.changed[gone], self.changed[kept]) = (NONE, self.moves.len() as u32);
        self.propose_round(ends[1]);
        if let Some(cost) = self.parts.shrink(part, deaths) {
            self.queue.push(entry(cost, self.moves.len()));
            self.moves.push(Move::Remove { part });
        }
    }

    fn propose_round(&mut self, point: u32) {
        let mut ring = std::mem::take(&mut self.ring);
        ring.clear();
        for corner in self.mesh.fan(point) {
            for neighbour in [next(corner), previous(corner)].map(|corner| self.mesh.corner_points[corner]) {
                if std::mem::replace(&mut self.listed[neighbour as usize], self.mesh.live) != self.mesh.live {
                    ring.push(neighbour);
                }
            }
        }
        for &neighbour in &ring {
            if let Some(entry) = self.propose(neighbour, point) {
                self.queue.push(entry);
            }
        }
        self.ring = ring;
    }

    fn try_removal(&mut self, index: usize, part: usize) {
        if self.parts.is_gone(part) || self.parts.live(part) == self.mesh.live {
            return;
        }
        let removal = self.parts.consider(&self.mesh, part);
        if self.accepts(removal.error, index) {
            self.parts.apply(&mut self.mesh, &removal);
            self.moved = self.moved.max(removal.error);
            self.worn = self.worn.max(removal.error);
            self.queue.push(entry(removal.error, index));
        }
    }
}
