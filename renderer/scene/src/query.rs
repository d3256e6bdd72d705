//! Rays, overlaps and neighbours among a world's instances. Cells and their masks rule out most; the rest are tested
//! by their finest triangles, in f64 and relative to the query.

use std::cell::Cell;

use glam::{DAffine3, DVec3};
use vgeo_container::{Aabb, ContainerError};

use crate::surface::{Triangle, corners, enter, hit, least, placed, squared_from_origin};
use crate::{Instance, World, transformed};

/// Which instances of a world a question is about. Hidden objects never count, and a terrain counts as it was last drawn.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    world: &'a World,
    categories: u32,
    filter: &'a dyn Fn(&Instance) -> bool,
}

/// Where a ray met a triangle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Hit {
    /// In lengths of the ray's direction.
    pub steps: f64,
    /// An index into [`World::instances`].
    pub instance: u32,
    /// Of unit length, and on the ray's side.
    pub normal: DVec3,
}

impl World {
    /// Asks about the objects whose category shares a bit with a mask.
    pub fn query(&self, categories: u32) -> Query<'_> {
        Query { world: self, categories, filter: &|_| true }
    }
}

impl<'a> Query<'a> {
    /// Also leaves out the instances that fail a test.
    pub fn filter(self, filter: &'a dyn Fn(&Instance) -> bool) -> Self {
        Self { filter, ..self }
    }

    /// The first triangle that a ray meets, from either side.
    pub fn cast_ray(&self, origin: DVec3, direction: DVec3) -> Result<Option<Hit>, ContainerError> {
        let (found, bound) = (Cell::new(None::<Hit>), |bounds: [DVec3; 2]| enter(bounds, DVec3::ZERO, direction));
        let nearest = || found.get().map_or(f64::INFINITY, |hit| hit.steps);
        for (entry, instance) in self.candidates(origin, &bound, f64::MAX) {
            if entry >= nearest() {
                break;
            }
            self.least(instance, origin, nearest(), &bound, &|triangle @ [a, b, c]: Triangle| {
                let (steps, face) = (hit(&triangle, DVec3::ZERO, direction), (b - a).cross(c - a));
                if steps < nearest() {
                    found.set(Some(Hit {
                        steps,
                        instance,
                        normal: (face * -face.dot(direction).signum()).normalize(),
                    }));
                }
                steps
            })?;
        }
        Ok(found.get())
    }

    /// The instances that have a triangle in a box, or across it, by ascending index.
    pub fn overlap_box(&self, [min, max]: [DVec3; 2]) -> Result<Vec<u32>, ContainerError> {
        let half = (max - min) / 2.0;
        let meets = |[low, high]: [DVec3; 2]| low.cmple(half).all() && high.cmpge(-half).all();
        self.overlaps(min + half, &meets, &|triangle| crosses_box(triangle, half))
    }

    /// The same for a sphere.
    pub fn overlap_sphere(&self, centre: DVec3, radius: f64) -> Result<Vec<u32>, ContainerError> {
        let reaches = |triangle: Triangle| squared_from_origin(triangle).sqrt() <= radius;
        self.overlaps(centre, &|bounds| distance_to(bounds) <= radius, &reaches)
    }

    /// The `count` instances whose surfaces are nearest to a point, nearest first, each with its distance.
    pub fn nearest(&self, point: DVec3, count: usize) -> Result<Vec<(u32, f64)>, ContainerError> {
        let mut found = Vec::<(u32, f64)>::new();
        for (at_least, instance) in self.candidates(point, &distance_to, f64::MAX) {
            let to_beat = if found.len() < count { f64::INFINITY } else { found.last().map_or(0.0, |it| it.1) };
            if at_least >= to_beat {
                break;
            }
            let distance = self.least(instance, point, to_beat, &distance_to, &|it| squared_from_origin(it).sqrt())?;
            if distance < to_beat {
                found.insert(found.partition_point(|it| it.1 <= distance), (instance, distance));
                found.truncate(count);
            }
        }
        Ok(found)
    }

    fn overlaps(
        &self,
        centre: DVec3,
        meets: &dyn Fn([DVec3; 2]) -> bool,
        crosses: &dyn Fn(Triangle) -> bool,
    ) -> Result<Vec<u32>, ContainerError> {
        let (bound, mut found) = (|bounds: [DVec3; 2]| f64::from(!meets(bounds)), Vec::new());
        for (_, instance) in self.candidates(centre, &bound, 0.0) {
            let is_met = self.least(instance, centre, 1.0, &bound, &|triangle| f64::from(!crosses(triangle)))? == 0.0;
            found.extend(is_met.then_some(instance));
        }
        found.sort_unstable();
        Ok(found)
    }

    /// The instances whose boxes, relative to `centre`, have a `bound` of at most `most`; by ascending bound.
    fn candidates(&self, centre: DVec3, bound: &dyn Fn([DVec3; 2]) -> f64, most: f64) -> Vec<(f64, u32)> {
        let mut found = Vec::new();
        for block in self.world.blocks().iter().filter(|block| block.mask & self.categories != 0) {
            let of = |aabb: &Aabb| bound(corners(aabb).map(|corner| corner + (block.origin - centre)));
            for &index in if of(&block.bounds) <= most { block.members() } else { &[] } {
                let (instance, rules) = (self.instance(index), self.world.rules(self.instance(index).object));
                let counts = !rules.hidden && rules.category & self.categories != 0 && (self.filter)(instance);
                found.extend(counts.then(|| (of(&instance.bounds), index)).filter(|it| it.0 <= most));
            }
        }
        found.sort_by(|one, other| one.0.total_cmp(&other.0));
        found
    }

    fn instance(&self, index: u32) -> &Instance {
        self.world.instances()[index as usize].as_ref().expect("a block lists live instances")
    }

    /// The least `value` of an instance's triangles, relative to `centre`, or `best` if that is less.
    fn least(
        &self,
        index: u32,
        centre: DVec3,
        best: f64,
        bound: &dyn Fn([DVec3; 2]) -> f64,
        value: &dyn Fn(Triangle) -> f64,
    ) -> Result<f64, ContainerError> {
        let instance = self.instance(index);
        let (container, world_from_mesh) = placed(self.world, instance);
        let place = DAffine3 { translation: world_from_mesh.translation - centre, ..world_from_mesh };
        let bound = |bounds: [DVec3; 2]| bound(transformed(place.matrix3, bounds).map(|it| it + place.translation));
        let value = |triangle: &Triangle| value(triangle.map(|corner| place.transform_point3(corner)));
        least(container, instance.mesh, &|part| self.world.shows(instance, part), best, bound, value)
    }
}

fn distance_to([low, high]: [DVec3; 2]) -> f64 {
    low.max(-high).max(DVec3::ZERO).length()
}

/// Whether no axis separates a triangle from a box about the origin.
fn crosses_box(triangle @ [a, b, c]: Triangle, half: DVec3) -> bool {
    let across_edges = [b - a, c - b, a - c].into_iter().flat_map(|edge| DVec3::AXES.map(|axis| axis.cross(edge)));
    DVec3::AXES.into_iter().chain([(b - a).cross(c - a)]).chain(across_edges).all(|axis| {
        let (along, reach) = (DVec3::from(triangle.map(|corner| corner.dot(axis))), half.dot(axis.abs()));
        along.min_element() <= reach && along.max_element() >= -reach
    })
}
