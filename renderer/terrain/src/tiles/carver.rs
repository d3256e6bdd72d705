//! Meshes a tile where caves or edits reach it, by marching cubes. The interval prunes an octree down to the cells near a surface.
//!
//! The lattice follows the ground: each column of nodes stands on a vertex of the tile, half a step off. So where nothing
//! has changed the ground, its cell gives the tile's own quad, and the two kinds of mesh share their vertices.

use glam::{DVec3, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::contours::{Edge, LOOPS, edge, face};
use super::{QUADS, SIDE};
use crate::field::{Sculpt, Spot, Zone};
use crate::ground::{Relief, Vertex};

/// Cells along the side of the octree's roots.
const ROOT: i32 = 8;
/// The layer of cells that holds the ground.
const GROUND: i32 = -1;
/// A neighbour of another level has its surface within so many cells of this tile's.
const APART: f64 = 2.0;
/// What shows of rock that no daylight reaches.
const GLOW: Vec3 = Vec3::new(0.5, 0.5, 0.52);
/// Daylight that rock has passed on, which shows most where half of it arrives.
const BOUNCE: Vec3 = Vec3::new(1.7, 2.0, 2.4);

type Triangles = Vec<[usize; 3]>;

pub(super) struct Carver<'a> {
    source: &'a dyn Relief,
    /// The [`Spot::shore`] of each of the ground's vertices.
    shores: &'a [f64],
    step: f64,
    /// The least and the greatest y that the tile's grid holds.
    limits: [f64; 2],
    densities: FxHashMap<IVec3, f64>,
    /// By node and axis; 3 stands for the node itself.
    made: FxHashMap<(IVec3, u8), usize>,
    /// The ground's come first.
    pub vertices: Vec<Vertex>,
    /// The quads of the ground that are not drawn as they were, by their first vertices.
    pub is_gone: Vec<bool>,
    /// The highest surface that was found over each of the ground's vertices.
    pub tops: Vec<f64>,
}

/// What reaches into a block, and what reaches over or under it.
#[derive(Clone, Copy)]
struct Near<'a> {
    block: &'a Sculpt<'a>,
    column: &'a Sculpt<'a>,
}

fn offset(corner: u8) -> IVec3 {
    IVec3::new((corner & 1).into(), (corner >> 1 & 1).into(), (corner >> 2).into())
}

fn index(node: IVec3) -> usize {
    node.z as usize * SIDE + node.x as usize
}

fn fan(corners: &[usize]) -> impl Iterator<Item = [usize; 3]> {
    (2..corners.len()).map(|nth| [corners[0], corners[nth - 1], corners[nth]])
}

impl<'a> Carver<'a> {
    pub fn new(source: &'a dyn Relief, ground: &[Vertex], shores: &'a [f64], step: f64, limits: [f64; 2]) -> Self {
        let (is_gone, tops) = (vec![false; ground.len()], vec![f64::NAN; ground.len()]);
        Self {
            source,
            shores,
            step,
            limits,
            densities: FxHashMap::default(),
            made: FxHashMap::default(),
            vertices: ground.to_vec(),
            is_gone,
            tops,
        }
    }

    /// Every surface but the ground's own quads.
    pub fn surfaces(&mut self, sculpt: &Sculpt<'_>) -> Triangles {
        let (mut triangles, starts) = (Vec::new(), || (0..QUADS as i32).step_by(ROOT as usize));
        for first in starts().flat_map(|z| starts().map(move |x| IVec3::new(x, 0, z))) {
            let Some((column, rows)) = self.column(first, IVec3::splat(ROOT), sculpt) else { continue };
            for y in (rows[0]..=rows[1]).step_by(ROOT as usize) {
                self.descend(first.with_y(y), ROOT, Near { block: &column, column: &column }, &mut triangles);
            }
        }
        triangles
    }

    /// What closes the rock on one side against a neighbour of another level; `None` if the ground's skirt does.
    /// `depth` is the skirt's, and its inner vertices `lean` out as the skirt's do.
    pub fn cap(&mut self, side: usize, sculpt: &Sculpt<'_>, depth: f64, lean: DVec3) -> Option<Triangles> {
        let (across, is_far) = (side / 2 * 2, side % 2 == 1);
        let (start, flat) = (IVec3::AXES[across] * QUADS as i32 * i32::from(is_far), IVec3::ONE - IVec3::AXES[across]);
        let (column, rows) = self.column(start, flat * QUADS as i32, sculpt)?;
        let rows = rows[0].min(GROUND - (depth / self.step).min(256.0) as i32)..=rows[1].max(GROUND);
        let firsts = rows.step_by(ROOT as usize).flat_map(|y| {
            (0..QUADS as i32)
                .step_by(ROOT as usize)
                .map(move |along| (start + IVec3::AXES[2 - across] * along).with_y(y))
        });
        let (mut waiting, mut triangles): (Vec<_>, _) = (firsts.map(|first| (first, ROOT)).collect(), Vec::new());
        let (corners, out) = (face(across as u8, is_far).map(|corner| corner & !(1 << across)), APART * self.step);
        while let Some((first, size)) = waiting.pop() {
            let Some(zone) = self.zone(first, flat * size) else { continue };
            let bounds = [zone.bounds[0] - out, zone.bounds[1] + out];
            let block = column.within(bounds);
            let [least, most] = block.bounds(&Zone { bounds, depth: [zone.depth[0] - depth, zone.depth[1]], ..zone });
            for cell in corners
                .map(|corner| first + offset(corner) * (size / 2))
                .into_iter()
                .filter(|_| least <= 0.0 && most >= 0.0)
            {
                if size > 2 {
                    waiting.push((cell, size / 2));
                } else {
                    triangles.extend(fan(&self.rock_of(
                        cell,
                        corners,
                        Near { block: &block, column: &column },
                        depth,
                        lean,
                    )));
                }
            }
        }
        Some(triangles)
    }

    /// The part of a cell's face that is in rock.
    fn rock_of(&mut self, cell: IVec3, corners: [u8; 4], near: Near<'_>, skirt: f64, lean: DVec3) -> Vec<usize> {
        let (densities, mut outline) = (corners.map(|corner| self.density(cell + offset(corner), near)), Vec::new());
        for nth in (0..4).filter(|_| !densities.iter().any(|density| density.is_nan())) {
            let (node, next) = (cell + offset(corners[nth]), (nth + 1) % 4);
            if densities[nth] > 0.0 {
                let (spot, ground) = (self.spot(node), self.vertices[index(node)]);
                let is_ground = densities[nth] == spot.depth && spot.depth < skirt + self.step;
                let make =
                    |this: &Self| if is_ground { ground } else { this.painted(spot, lean.normalize(), ground, near) };
                outline.push(self.made((node, 3), |this| Vertex { position: spot.at + lean, ..make(this) }));
            }
            if (densities[nth] > 0.0) != (densities[next] > 0.0) {
                outline.push(self.crossing(cell, edge(corners[nth], corners[next]), near));
            }
        }
        outline
    }

    /// What reaches over or under some cells, and the first and the last layer that it may change.
    fn column<'b>(&self, first: IVec3, size: IVec3, sculpt: &Sculpt<'b>) -> Option<(Sculpt<'b>, [i32; 2])> {
        let [low, high] = self.zone(first.with_y(0), size.with_y(0))?.bounds;
        let out = DVec3::splat((APART + 1.0) * self.step).with_y(f64::INFINITY);
        let column = sculpt.within([low - out, high + out]);
        let [least, most] = column.heights()?.map(|y| y.clamp(self.limits[0], self.limits[1]));
        Some((column, [((least - high.y) / self.step) as i32 - 2, ((most - low.y) / self.step) as i32 + 2]))
    }

    /// Round the nodes of some cells; `None` if the ground has no data there.
    fn zone(&self, first: IVec3, size: IVec3) -> Option<Zone> {
        let (mut low, mut high, mut shore) = (DVec3::INFINITY, DVec3::NEG_INFINITY, [f64::MAX, f64::MIN]);
        for at in (0..=size.z).flat_map(|z| (0..=size.x).map(move |x| index(first + IVec3::new(x, 0, z)))) {
            if let Some(position) = Some(self.vertices[at].position).filter(|it| !it.y.is_nan()) {
                (low, high) = (low.min(position), high.max(position));
                shore = [shore[0].min(self.shores[at]), shore[1].max(self.shores[at])];
            }
        }
        let [under, over] = [first.y, first.y + size.y].map(|layer| (f64::from(layer) + 0.5) * self.step);
        let bounds = [low + DVec3::Y * under, high + DVec3::Y * over];
        low.is_finite().then_some(Zone { bounds, depth: [-over, -under], shore })
    }

    fn descend(&mut self, first: IVec3, size: i32, near: Near<'_>, triangles: &mut Triangles) {
        let Some(zone) = self.zone(first, IVec3::splat(size)) else { return };
        let block = near.block.within([zone.bounds[0] - self.step, zone.bounds[1] + self.step]);
        if block.is_empty() {
            return;
        }
        let ([least, most], near, slack) = (block.bounds(&zone), Near { block: &block, ..near }, self.step * 1e-6);
        if least <= slack && most >= -slack {
            for cell in (0..8).map(|corner| first + offset(corner) * (size / 2)) {
                if size > 2 { self.descend(cell, size / 2, near, triangles) } else { self.march(cell, near, triangles) }
            }
        } else if (first.y..first.y + size).contains(&GROUND) {
            (0..size).for_each(|z| self.is_gone[index(first + IVec3::Z * z)..][..size as usize].fill(true));
        }
    }

    fn march(&mut self, cell: IVec3, near: Near<'_>, triangles: &mut Triangles) {
        let densities: [f64; 8] = std::array::from_fn(|corner| self.density(cell + offset(corner as u8), near));
        let [from, to] = [cell, cell + 1].map(|node| self.vertices[index(node)].position.xz());
        // Past a raster's last sample, cells have no width.
        if densities.iter().any(|density| density.is_nan()) || !from.cmplt(to).all() {
            return;
        }
        let rock = densities.iter().rev().fold(0, |bits, &density| bits << 1 | usize::from(density > 0.0));
        let mut is_intact = false;
        for edges in &LOOPS[rock] {
            let corners: Vec<_> = edges.iter().map(|&edge| self.crossing(cell, edge, near)).collect();
            is_intact = corners.iter().all(|&corner| corner < SIDE * SIDE);
            triangles.extend(fan(&corners).filter(|_| !is_intact));
        }
        self.is_gone[index(cell)] |= cell.y == GROUND && !is_intact;
    }

    fn spot(&self, node: IVec3) -> Spot {
        let ground = Spot { at: self.vertices[index(node)].position, depth: 0.0, shore: self.shores[index(node)] };
        ground.raised((f64::from(node.y) + 0.5) * self.step)
    }

    fn density(&mut self, node: IVec3, near: Near<'_>) -> f64 {
        let spot = self.spot(node);
        *self
            .densities
            .entry(node)
            .or_insert_with(|| if spot.at.y.is_nan() { f64::NAN } else { near.block.density(spot) })
    }

    fn made(&mut self, key: (IVec3, u8), make: impl FnOnce(&Self) -> Vertex) -> usize {
        self.made.get(&key).copied().unwrap_or_else(|| {
            self.vertices.push(make(self));
            self.made.insert(key, self.vertices.len() - 1);
            self.vertices.len() - 1
        })
    }

    /// The vertex at which the surface crosses an edge of a cell.
    fn crossing(&mut self, cell: IVec3, (corner, axis): Edge, near: Near<'_>) -> usize {
        let nodes = [IVec3::ZERO, IVec3::AXES[usize::from(axis)]].map(|on| cell + offset(corner) + on);
        if let Some(&known) = self.made.get(&(nodes[0], axis)) {
            return known;
        }
        let (densities, [from, to]) = (nodes.map(|node| self.density(node, near)), nodes.map(|node| self.spot(node)));
        let (column, is_floor) = (index(nodes[0]), axis == 1 && densities[0] > 0.0);
        let on_ground = Spot { at: self.vertices[column].position, depth: 0.0, ..from };
        let found = if is_floor && nodes[0].y == GROUND && near.block.density(on_ground) == 0.0 {
            *self.made.entry((nodes[0], axis)).or_insert(column)
        } else {
            self.made((nodes[0], axis), |this| {
                let part = root(densities, from.at.distance(to.at), |part| near.block.density(from.lerp(to, part)));
                let [one, other] = nodes.map(|node| this.vertices[index(node)]);
                let blend = |one: Vec3, other: Vec3| one.lerp(other, part as f32);
                let ground =
                    Vertex::new(one.position, blend(one.normal, other.normal), blend(one.colour, other.colour));
                let spot = from.lerp(to, part);
                this.painted(spot, this.normal(spot, ground.normal.as_dvec3(), near), ground, near)
            })
        };
        self.tops[column] = self.tops[column].max(if is_floor { self.vertices[found].position.y } else { f64::NAN });
        found
    }

    fn normal(&self, spot: Spot, of_ground: DVec3, near: Near<'_>) -> DVec3 {
        let corners = [0, 3, 5, 6].map(|corner| (offset(corner).as_dvec3() - 0.5) * (0.6 * self.step));
        let inward = corners.map(|by| {
            let beside =
                Spot { at: spot.at + by, depth: spot.depth - by.dot(of_ground) / of_ground.y.max(0.05), ..spot };
            by * near.block.density(beside).clamp(-self.step, self.step)
        });
        (-inward.into_iter().sum::<DVec3>()).normalize_or(DVec3::Y)
    }

    /// The ground's own colour runs a little way down a cut, and covers the top of a fill.
    fn painted(&self, spot: Spot, normal: DVec3, ground: Vertex, near: Near<'_>) -> Vertex {
        let turf = if spot.depth < -1e-3 * self.step { (normal.y - 0.7) * 8.0 } else { 1.0 - spot.depth / 0.25 };
        let turf = turf.min(1.0 - (near.column.filled(spot.at) - self.step / 2.0) / 0.25);
        let colour = self.source.bare_rock(spot.at).lerp(ground.colour, turf.clamp(0.0, 1.0) as f32);
        let daylight = near.column.daylight(spot) as f32;
        Vertex::new(spot.at, normal.as_vec3(), colour).lit(daylight, (GLOW + BOUNCE * daylight) * (1.0 - daylight))
    }
}

/// Where a function of 0 to 1 changes sign, by false position. Far from a surface a density says only which side it is on,
/// so each is held to the `length` that is left.
fn root(mut values: [f64; 2], length: f64, function: impl Fn(f64) -> f64) -> f64 {
    let mut ends = [0.0, 1.0];
    let guess = |ends: [f64; 2], values: [f64; 2]| {
        let most = (2.0 * length * (ends[1] - ends[0])).max(f64::MIN_POSITIVE);
        let [from, to] = values.map(|value| value.clamp(-most, most));
        ends[0] + (ends[1] - ends[0]) * (from / (from - to))
    };
    for _ in 0..2 {
        let (part, value) = (guess(ends, values), function(guess(ends, values)));
        let end = usize::from((value > 0.0) != (values[0] > 0.0));
        (ends[end], values[end]) = (part, value);
    }
    guess(ends, values)
}
