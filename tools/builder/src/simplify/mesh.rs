//! A surface while its edges collapse.

use glam::{IVec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::patch::spare_bits;
use crate::shape::Shape;
use crate::source::grid::GRID_LIMIT;
use crate::surface::{Bound, NONE, Point, Surface, Triangle};
use crate::topology::{are_distinct, least_rotation};
use crate::wedge::Wedge;

pub(super) struct Mesh {
    /// A multiple of the usual step.
    origin: IVec3,
    usual_bits: u32,
    /// Whole numbers of grid steps from `origin`.
    pub positions: Vec<Vec3A>,
    /// Whether a point is used outside the surface, and so must stay as it is.
    pub locked: Vec<bool>,
    pub corner_points: Vec<u32>,
    pub corner_wedges: Vec<u32>,
    pub wedges: Vec<Wedge>,
    /// A live triangle's own index. Of a dead one, a triangle that took its place, or [`NONE`].
    pub heirs: Vec<u32>,
    pub live: usize,
    /// The corners at each point, as linked lists. They may still hold dead triangles' corners.
    first_corner: Vec<u32>,
    next_corner: Vec<u32>,
}

impl Mesh {
    pub fn new(surface: &Surface, shape: &Shape, origin: IVec3, usual_bits: u32) -> Self {
        let corner_points = shape.triangles.as_flattened().to_vec();
        let mut first_corner = vec![NONE; surface.points.len()];
        let link = |(corner, &point): (u32, &u32)| std::mem::replace(&mut first_corner[point as usize], corner);
        let next_corner = (0..).zip(&corner_points).map(link).collect();
        Self {
            origin,
            usual_bits,
            positions: shape.positions.clone(),
            locked: surface.points.iter().map(|point| point.share != 0).collect(),
            corner_points,
            corner_wedges: surface.triangles.iter().flat_map(|triangle| triangle.wedges).collect(),
            wedges: surface.wedges.clone(),
            heirs: (0..surface.triangles.len() as u32).collect(),
            live: surface.triangles.len(),
            first_corner,
            next_corner,
        }
    }

    pub fn is_live(&self, triangle: usize) -> bool {
        self.heirs[triangle] == triangle as u32
    }

    pub fn kill(&mut self, triangle: usize, heir: u32) {
        self.heirs[triangle] = heir;
        self.live -= 1;
    }

    /// Keeps one of each set of triangles that have the same points and face the same way.
    pub fn kill_repeats(&mut self) {
        let mut firsts = FxHashMap::default();
        for triangle in 0..self.heirs.len() {
            if self.is_live(triangle) {
                let points = least_rotation(self.corner_points.as_chunks().0[triangle]);
                let first = *firsts.entry(points).or_insert(triangle);
                if first != triangle {
                    self.kill(triangle, first as u32);
                }
            }
        }
    }

    /// The corners of live triangles at a point.
    pub fn fan(&self, point: u32) -> impl Iterator<Item = usize> {
        let linked = |corner: u32| (corner != NONE).then_some(corner as usize);
        std::iter::successors(linked(self.first_corner[point as usize]), move |&c| linked(self.next_corner[c]))
            .filter(|corner| self.is_live(corner / 3))
    }

    /// Makes these corners, and no others, the point's.
    pub fn set_fan(&mut self, point: u32, corners: impl Iterator<Item = usize>) {
        let mut first = NONE;
        for corner in corners {
            self.corner_points[corner] = point;
            self.next_corner[corner] = std::mem::replace(&mut first, corner as u32);
        }
        self.first_corner[point as usize] = first;
    }

    pub fn position(&self, corner: usize) -> Vec3A {
        self.positions[self.corner_points[corner] as usize]
    }

    pub fn corners(&self, triangle: usize) -> [Vec3A; 3] {
        [0, 1, 2].map(|k| self.position(3 * triangle + k))
    }

    pub fn wedge(&self, corner: usize) -> &Wedge {
        &self.wedges[self.corner_wedges[corner] as usize]
    }

    /// The low bits that are 0 in all of these points' coordinates, up to those of the mesh's usual step.
    pub fn spare_bits(&self, points: [u32; 2]) -> u32 {
        let positions = points.map(|point| (self.positions[point as usize].as_ivec3() + self.origin).into());
        spare_bits(&positions).min(self.usual_bits)
    }

    /// The nearest position on the grid whose lowest `bits` are 0, of at most the usual step's.
    pub fn snap(&self, position: Vec3A, bits: u32) -> Vec3A {
        let step = (1 << bits.min(self.usual_bits)) as f32;
        let (origin, limit) = (self.origin.as_vec3a(), Vec3A::splat(GRID_LIMIT as f32));
        ((position / step).round() * step).clamp(-limit - origin, limit - origin)
    }

    /// Brings each point into a box.
    pub fn confine(&mut self, [low, high]: [Vec3A; 2]) {
        self.positions.iter_mut().for_each(|position| *position = position.clamp(low.floor(), high.ceil()));
    }

    /// The live triangles as a surface with `source`'s points, moved, and the index here of each.
    pub fn to_surface(&self, source: &Surface) -> (Surface, Vec<u32>) {
        let moved =
            |(point, position): (&Point, &Vec3A)| Point { position: position.as_ivec3() + self.origin, ..*point };
        let points = source.points.iter().zip(&self.positions).map(moved).collect();
        // Two points that came to one position are one point to whoever reads the container.
        let kept: Vec<u32> = (0..self.heirs.len())
            .filter(|&t| self.is_live(t) && are_distinct(self.corners(t)))
            .map(|t| t as u32)
            .collect();
        let triangles = kept.iter().map(|&triangle| Triangle {
            points: self.corner_points.as_chunks().0[triangle as usize],
            wedges: self.corner_wedges.as_chunks().0[triangle as usize],
            bound: Bound::default(),
        });
        (Surface { points, wedges: self.wedges.clone(), triangles: triangles.collect() }, kept)
    }
}
