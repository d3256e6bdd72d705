//! Thin things: wires, ribbons and the rims of plates.
//!
//! One that is far under a pixel wide can vanish within any distance, and yet a fence of them covers much. What such a thing
//! covers from a random side is in proportion to its area, so it is widened by the area that collapses take from it.

use std::ops::Add;

use glam::{Vec2, Vec3A, Vec4};

use super::mesh::Mesh;
use crate::shape::Shape;
use crate::surface::NONE;
use crate::topology::{Sets, is_open, next, previous};

/// A point is on a wire if the faces round it add up to under this share of their area...
const ENCLOSING: f32 = 0.4;
/// ...within this many edges, which reach round a wire of eight sides. One of more sides loses little area by halving.
const WIRE_RINGS: usize = 6;
/// A point is on a ribbon if over this share of the area round it is at points on an open border...
const BORDERING: f32 = 0.5;
/// ...within this many edges.
const RIBBON_RINGS: usize = 2;

/// Gives each point the sum of its triangles' points' values, `rings` times over.
fn spread<T: Copy + Default + Add<Output = T>>(mut values: Vec<T>, shape: &Shape, rings: usize) -> Vec<T> {
    for _ in 0..rings {
        let mut wider = vec![T::default(); values.len()];
        for points in shape.triangles.iter().map(|points| points.map(|point| point as usize)) {
            let sum = values[points[0]] + values[points[1]] + values[points[2]];
            points.iter().for_each(|&point| wider[point] = wider[point] + sum);
        }
        values = wider;
    }
    values
}

pub(super) struct Thin {
    /// For each point, the first of the connected thin points that it is among, or [`NONE`].
    region_of: Vec<u32>,
    /// The area that each such region has lost.
    debts: Vec<f32>,
}

impl Thin {
    pub fn new(mesh: &Mesh, shape: &Shape) -> Self {
        // For each point, its faces' area vector beside their area.
        let mut faces = vec![Vec4::ZERO; shape.positions.len()];
        for (triangle, points) in shape.triangles.iter().enumerate() {
            // Scaled down, so that the sums below can be squared.
            let face = shape.normals[triangle].extend(1.0) * (shape.areas[triangle] * 1e-12);
            points.iter().for_each(|&point| faces[point as usize] += face);
        }
        let is_on_border = |point: usize| !mesh.locked[point] && is_open(mesh.fan(point as u32), &mesh.corner_points);
        let bordering =
            |(point, face): (usize, &Vec4)| Vec2::new(if is_on_border(point) { face.w } else { 0.0 }, face.w);
        let borders: Vec<_> = faces.iter().enumerate().map(bordering).collect();
        let borders = if borders.iter().any(|it| it.x != 0.0) { spread(borders, shape, RIBBON_RINGS) } else { borders };
        let is_thin = |(faces, border): (Vec4, Vec2)| {
            faces.truncate().length() < ENCLOSING * faces.w || border.x > BORDERING * border.y
        };
        let is_thin: Vec<bool> = spread(faces, shape, WIRE_RINGS).into_iter().zip(borders).map(is_thin).collect();
        let mut sets = Sets::new(is_thin.len());
        for (edge, &from) in mesh.corner_points.iter().enumerate() {
            let to = mesh.corner_points[next(edge)];
            if is_thin[from as usize] && is_thin[to as usize] {
                sets.join(from, to);
            }
        }
        let region_of = (0..).zip(&is_thin).map(|(point, &is_thin)| if is_thin { sets.find(point) } else { NONE });
        Self { region_of: region_of.collect(), debts: vec![0.0; is_thin.len()] }
    }

    /// The share of the points that are on thin things.
    pub fn share(&self) -> f32 {
        self.region_of.iter().filter(|&&region| region != NONE).count() as f32 / self.region_of.len() as f32
    }

    /// Whether an edge lies along or across a thin thing.
    pub fn has(&self, ends: [u32; 2]) -> bool {
        ends.iter().all(|&end| self.region_of[end as usize] != NONE)
    }

    /// Notes what the collapse of such an edge took.
    pub fn lose(&mut self, end: u32, area: f32) {
        self.debts[self.region_of[end as usize] as usize] += area;
    }

    /// Makes these points a region by themselves, whatever they were.
    pub fn owe(&mut self, points: impl Iterator<Item = u32>, area: f32) {
        points.for_each(|point| self.region_of[point as usize] = self.debts.len() as u32);
        self.debts.push(area);
    }

    /// Moves each point the way that adds area soonest, in proportion to its shortest edge, which is a wire's thickness.
    pub fn widen(&self, mesh: &mut Mesh) {
        let (mut gains, mut moves) = (vec![0.0; self.debts.len()], Vec::new());
        for (point, &region) in (0..).zip(&self.region_of) {
            if region == NONE || self.debts[region as usize] == 0.0 || mesh.locked[point as usize] {
                continue;
            }
            let (at, mut slope, mut shortest, mut longest) =
                (mesh.positions[point as usize], Vec3A::ZERO, f32::MAX, 0.0_f32);
            for corner in mesh.fan(point) {
                let [b, c] = [next(corner), previous(corner)].map(|far| mesh.position(far) - at);
                slope += b.cross(c).normalize_or_zero().cross(c - b) / 2.0;
                (shortest, longest) =
                    (shortest.min(b.length()).min(c.length()), longest.max(b.length()).max(c.length()));
            }
            if longest > 0.0 {
                let way = (slope * 2.0 / longest).clamp_length_max(1.0) * shortest;
                gains[region as usize] += slope.dot(way);
                moves.push((point as usize, region as usize, way, shortest));
            }
        }
        for (point, region, way, shortest) in moves.into_iter().filter(|it| gains[it.1] > 0.0) {
            let moved = way * (self.debts[region] / gains[region]).clamp(-0.25, 1.0);
            if moved.length() > shortest / 256.0 {
                mesh.positions[point] =
                    mesh.snap(mesh.positions[point] + moved, ((shortest / 256.0) as u32).max(1).ilog2());
            }
        }
    }
}
