//! The surfaces of lakes and rivers on a tile. Each is cut where it meets the tile's own triangles, so its edge lies on its bank.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::sheets::{RECIPE_OPAQUE_DEPTH, border, patches, water_colour};
use crate::Field;
use crate::field::Water;
use crate::ground::Vertex;

const FOAM: Vec3 = Vec3::new(0.72, 0.8, 0.84);

pub(super) struct Pools<'a> {
    ground: &'a [Vertex],
    /// At each of the ground's vertices; negative where it is dry.
    depths: Vec<f64>,
    /// A river that has come down to the sea's level is left to the sea.
    is_above_sea: Vec<bool>,
    /// By the wet and the dry end of an edge.
    edges: FxHashMap<[usize; 2], usize>,
    /// The first are over the ground's.
    pub vertices: Vec<Vertex>,
}

impl<'a> Pools<'a> {
    pub fn new(field: &Field, ground: &'a [Vertex], waters: &[Option<Water>], step: f64) -> Self {
        let pairs = || ground.iter().zip(waters);
        let depths: Vec<_> = pairs().map(|(bed, water)| water.map_or(-step, |it| it.depth(bed.position.y))).collect();
        let surface = |((bed, water), &depth): ((&Vertex, &Option<Water>), &f64)| {
            let Some(water) = water.filter(|_| depth > 0.0) else { return *bed };
            let level = |by: DVec2| field.waters.at(bed.position.xz() + by).map_or(water.level, |it| it.level);
            let slope = DVec2::from(DVec2::AXES.map(|axis| (level(axis * 0.7) - level(axis * -0.7)) / 1.4));
            let streak = 0.68 + 0.32 * field.mottle((bed.position * 5.0).with_y(0.0));
            let foam = (((slope.length() - 0.15) / 0.8).clamp(0.0, 1.0) * streak) as f32;
            let colour = water_colour((depth + 0.6) / RECIPE_OPAQUE_DEPTH, bed.colour).lerp(FOAM, foam);
            Vertex::new(bed.position.with_y(water.level), (-slope).extend(1.0).xzy().normalize().as_vec3(), colour)
        };
        let is_above = |water: &Water| field.sea_level().is_none_or(|sea| water.level > sea + 0.01);
        let is_above_sea = waters.iter().map(|water| water.as_ref().is_some_and(is_above)).collect();
        let vertices = pairs().zip(&depths).map(surface).collect();
        Self { ground, depths, is_above_sea, edges: FxHashMap::default(), vertices }
    }

    /// The wet part of a triangle of the ground, or of one of its edges.
    fn wet_part(&mut self, corners: &[usize]) -> Vec<usize> {
        let mut outline = Vec::new();
        if corners.iter().any(|&at| self.depths[at] > 0.0 && self.is_above_sea[at]) {
            for (&at, &next) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                outline.extend((self.depths[at] > 0.0).then_some(at));
                if (self.depths[at] > 0.0) != (self.depths[next] > 0.0) {
                    outline.push(self.shore(if self.depths[at] > 0.0 { [at, next] } else { [next, at] }));
                }
            }
        }
        outline
    }

    fn shore(&mut self, [wet, dry]: [usize; 2]) -> usize {
        *self.edges.entry([wet, dry]).or_insert_with(|| {
            let part = self.depths[wet] / (self.depths[wet] - self.depths[dry]);
            let position = self.ground[wet].position.lerp(self.ground[dry].position, part);
            self.vertices.push(Vertex { position, ..self.vertices[wet] });
            self.vertices.len() - 1
        })
    }

    pub fn surface(&mut self) -> Vec<[usize; 3]> {
        let fan = |outline: Vec<usize>| (2..outline.len()).map(move |nth| [outline[0], outline[nth - 1], outline[nth]]);
        patches().flatten().flat_map(super::sheets::halves).flat_map(|corners| fan(self.wet_part(&corners))).collect()
    }

    /// A wall from the surface down to the bed, whose foot leans out.
    pub fn skirt(&mut self, side: usize, lean: DVec3) -> Vec<[usize; 3]> {
        let mut triangles = Vec::new();
        for ends in border(side).windows(2) {
            let [from, to, ..] = self.wet_part(ends)[..] else { continue };
            let [under_from, under_to] = [from, to].map(|top| {
                let bed = self.ground.get(top).unwrap_or(&self.vertices[top]).position;
                self.vertices.push(Vertex { position: bed + lean, ..self.vertices[top] });
                self.vertices.len() - 1
            });
            let outward = |[a, b, c]: [usize; 3]| if matches!(side, 0 | 3) { [a, b, c] } else { [a, c, b] };
            triangles.extend([[from, under_from, to], [to, under_from, under_to]].map(outward));
        }
        triangles
    }
}
