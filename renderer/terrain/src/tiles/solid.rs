//! Meshes the 3D field round a feature, by surface nets. The interval prunes an octree down to the cells near the surface.

use glam::{DVec3, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use vgeo_scene::Stroke;

use crate::field::Sculpt;
use crate::ground::Vertex;
use crate::{Feature, Field};

/// The most cells across a feature.
const MOST_CELLS: f64 = 160.0;
/// Cells along the side of the octree's leaves.
const LEAF: i32 = 2;
/// From this size down, asking whether a block is under ground costs more than it saves.
const LEAST_BURIED: i32 = 8;

pub(super) struct Solid<'a> {
    field: &'a Field,
    feature: &'a Feature,
    /// The strokes that reach it.
    sculpt: Sculpt<'a>,
    origin: DVec3,
    cell: f64,
    /// How far under the true ground the drawn ground may lie.
    slack: f64,
    densities: FxHashMap<IVec3, f64>,
    indices: FxHashMap<IVec3, usize>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[usize; 3]>,
}

impl<'a> Solid<'a> {
    /// Meshes a feature with cells of about `step`, but never so coarse that its thinnest part is lost.
    pub fn new(field: &'a Field, feature: &'a Feature, strokes: &'a [Stroke], step: f64) -> Self {
        let longest: f64 = (feature.bounds[1] - feature.bounds[0]).max_element();
        let cell: f64 = step.min(feature.thickness / 2.0).max(longest / MOST_CELLS);
        let mut solid = Self {
            field,
            feature,
            sculpt: field.sculpt(strokes, feature.bounds),
            origin: feature.bounds[0] - cell,
            cell,
            slack: 1.0 + 2.0 * step,
            densities: FxHashMap::default(),
            indices: FxHashMap::default(),
            vertices: Vec::new(),
            triangles: Vec::new(),
        };
        solid.descend(IVec3::ZERO, ((longest / cell) as u32 + 3).next_power_of_two() as i32);
        solid
    }

    pub fn cell(&self) -> f64 {
        self.cell
    }

    fn point(&self, corner: IVec3) -> DVec3 {
        self.origin + corner.as_dvec3() * self.cell
    }

    fn descend(&mut self, first: IVec3, size: i32) {
        let [low, high]: [DVec3; 2] = [self.point(first), self.point(first + size)];
        if low.cmpgt(self.feature.bounds[1]).any() {
            return;
        }
        let [least, most]: [f64; 2] = self.feature.interval([low, high]);
        let is_buried = || self.field.height_interval([low.xz(), high.xz()])[0] - high.y > self.slack;
        let is_untouched = || self.sculpt.within([low, high]).is_empty();
        if most < 0.0 || (least > 0.0 || (size >= LEAST_BURIED && is_buried())) && is_untouched() {
            return;
        }
        for nth in 0..8 {
            let offset = IVec3::new(nth & 1, nth >> 1 & 1, nth >> 2);
            if size > LEAF { self.descend(first + offset * (size / 2), size / 2) } else { self.join(first + offset) }
        }
    }

    fn density(&mut self, corner: IVec3) -> f64 {
        let point: DVec3 = self.point(corner);
        *self.densities.entry(corner).or_insert_with(|| self.sculpt.carve(self.feature.density(point), point))
    }

    /// Gives each edge from a corner that crosses the surface a quad, between the four cells round it.
    fn join(&mut self, corner: IVec3) {
        let is_inside: bool = self.density(corner) > 0.0;
        for axis in 0..3 {
            if is_inside != (self.density(corner + IVec3::AXES[axis]) > 0.0) {
                let (one, other): (IVec3, IVec3) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
                let [a, b, c, d] =
                    [corner - one - other, corner - other, corner, corner - one].map(|it| self.vertex(it));
                self.triangles.extend(if is_inside { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
            }
        }
    }

    /// The mean of where the surface crosses a cell's edges, moved on to the surface.
    fn vertex(&mut self, cell: IVec3) -> usize {
        if let Some(&index) = self.indices.get(&cell) {
            return index;
        }
        let offset = |nth: usize| IVec3::new(nth as i32 & 1, nth as i32 >> 1 & 1, nth as i32 >> 2);
        let densities: [f64; 8] = std::array::from_fn(|nth| self.density(cell + offset(nth)));
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit)));
        let crossing = |(from, to): (usize, usize)| {
            let part: f64 = densities[from] / (densities[from] - densities[to]);
            offset(from).as_dvec3().lerp(offset(to).as_dvec3(), part).extend(1.0)
        };
        let sum: glam::DVec4 =
            edges.filter(|&(from, to)| (densities[from] > 0.0) != (densities[to] > 0.0)).map(crossing).sum();
        let mean: DVec3 = self.point(cell) + sum.truncate() / sum.w * self.cell;

        let at = |point: DVec3| self.sculpt.carve(self.feature.density(point), point);
        let (density, nudge): (f64, f64) = (at(mean), self.cell / 4.0);
        let inward = DVec3::from(DVec3::AXES.map(|axis| at(mean + axis * nudge) - density)) / nudge;
        let shift: DVec3 = (-inward * density / inward.length_squared().max(0.01)).clamp_length_max(self.cell / 2.0);
        let (position, normal): (DVec3, DVec3) = (mean + shift, -inward.normalize_or(DVec3::NEG_Y));
        self.vertices.push(Vertex::new(position, normal.as_vec3(), self.feature.paint(position, normal.y)));
        self.indices.insert(cell, self.vertices.len() - 1);
        self.vertices.len() - 1
    }
}
