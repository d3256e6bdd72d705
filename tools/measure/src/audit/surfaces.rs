//! A cut and the finest level of the same instances, as two surfaces to cast rays at and to measure distances to.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::{DMat3, DVec3, Vec3};
use vgeo_container::{BvhNode, ClusterRecord, Container, ContainerError, PageId};
use vgeo_frame::DrawnCluster;
use vgeo_scene::surface::{
    Triangle, corners, enter, finest_groups, hit, nearest_to_origin, placed, squared_from_origin,
};
use vgeo_scene::{Instance, ModelId, World, transformed};

use super::patches::{Patch, Reader};
use super::tree::{Bounds, Tree, round, squared_to_box};

type Searched = Result<f64, ContainerError>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surface {
    Cut,
    Finest,
}

/// An instance with its drawn clusters. Points about it are in view space: the world's axes, from the eye.
pub(super) struct Body<'a> {
    world: &'a World,
    pub instance: &'a Instance,
    pub container: &'a Container,
    pub drawn: &'a [DrawnCluster],
    position: DVec3,
    linear: DMat3,
    inverse: DMat3,
    /// No more than the least that `linear` lengthens any vector.
    least_stretch: f64,
    tree: OnceLock<Result<Tree, ContainerError>>,
}

/// Where a ray met a surface.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub body: usize,
    pub page: PageId,
    pub cluster: u16,
    pub record: ClusterRecord,
    pub point: DVec3,
}

pub(super) struct Surfaces<'a> {
    pub bodies: Vec<Body<'a>>,
    tree: Tree,
    finest: BTreeMap<(ModelId, u32), (Vec<&'a BvhNode>, Tree)>,
}

impl<'a> Surfaces<'a> {
    /// `cut` is sorted by instance.
    pub fn new(world: &'a World, cut: &'a [DrawnCluster], eye: DVec3) -> Self {
        let runs = cut.chunk_by(|one, other| one.instance == other.instance);
        Self::of(
            world,
            runs.filter_map(|drawn| Some((world.instances()[drawn[0].instance as usize].as_ref()?, drawn))),
            eye,
        )
    }

    /// Of some instances, each with its drawn clusters.
    pub fn of(
        world: &'a World,
        instances: impl Iterator<Item = (&'a Instance, &'a [DrawnCluster])>,
        eye: DVec3,
    ) -> Self {
        let body = |(instance, drawn): (&'a Instance, &'a [DrawnCluster])| {
            let (container, world_from_mesh) = placed(world, instance);
            let (linear, position): (DMat3, DVec3) = (world_from_mesh.matrix3, instance.position - eye);
            let inverse: DMat3 = linear.determinant().is_normal().then(|| linear.inverse())?;
            // The greatest row sum of a symmetric matrix bounds its greatest eigenvalue.
            let least_stretch: f64 = ((inverse * inverse.transpose()).abs() * DVec3::ONE).max_element().sqrt().recip();
            Some(Body {
                world,
                instance,
                container,
                drawn,
                position,
                linear,
                inverse,
                least_stretch,
                tree: OnceLock::new(),
            })
        };
        let bodies: Vec<Body> = instances.filter_map(body).collect();
        let (mut finest, mut boxes): (BTreeMap<_, _>, Vec<Bounds>) = Default::default();
        for Body { instance, container, position, linear, .. } in &bodies {
            let [min, max] = transformed(*linear, corners(&container.meshes()[instance.mesh as usize].aabb));
            let slack: f64 = 1e-6 * (position.length() + min.length() + max.length());
            boxes.push([min - slack, max + slack].map(|corner| (corner + position).as_vec3()));
            finest.entry((instance.model, instance.mesh)).or_insert_with(|| {
                let groups: Vec<&BvhNode> = finest_groups(container, instance.mesh);
                let boxes: Vec<Bounds> = groups.iter().copied().map(surely_round).collect();
                (groups, Tree::new(&boxes))
            });
        }
        Self { bodies, tree: Tree::new(&boxes), finest }
    }

    /// The first point of a surface within `steps` of `direction` from `origin`. One-sided materials have no back.
    pub fn cast(
        &self,
        reader: &mut Reader<'_>,
        surface: Surface,
        (origin, direction): (DVec3, DVec3),
        steps: f64,
    ) -> Result<Option<Hit>, ContainerError> {
        let mut first: Option<Hit> = None;
        self.tree.least(steps, &|bounds| enter(bounds, origin, direction), &mut |index, best| {
            let body: &Body = &self.bodies[index];
            let (from, along): (DVec3, DVec3) = (body.inverse * (origin - body.position), body.inverse * direction);
            let bound = |bounds: [DVec3; 2]| enter(bounds, from, along);
            self.each_patch(reader, body, surface, best, &bound, &mut |(page, cluster), patch, best| {
                let two_sided: bool = body.container.materials()[usize::from(patch.record.material)].two_sided;
                let meet = |triangle: Triangle| match hit(&triangle, from, along) {
                    steps if steps < best && (two_sided || faces(&triangle, along)) => steps,
                    _ => f64::INFINITY,
                };
                let steps: f64 = body.least_in(patch, best, &bound, meet);
                if steps < best {
                    first = Some(Hit {
                        body: index,
                        page,
                        cluster,
                        record: patch.record,
                        point: origin + direction * steps,
                    });
                }
                steps
            })
        })?;
        Ok(first)
    }

    /// How far a point is from one body's surface, or `limit` if that is less.
    pub fn distance(
        &self,
        reader: &mut Reader<'_>,
        surface: Surface,
        body: usize,
        point: DVec3,
        limit: f64,
    ) -> Searched {
        let body: &Body = &self.bodies[body];
        let local: DVec3 = body.inverse * (point - body.position);
        let stretch_squared: f64 = body.least_stretch.powi(2);
        let bound = |bounds| squared_to_box(local, bounds) * stretch_squared;
        let squared = |triangle: Triangle| squared_from_origin(triangle.map(|corner| body.linear * (corner - local)));
        let search = &mut |_, patch: &Patch, best| body.least_in(patch, best, &bound, squared);
        self.each_patch(reader, body, surface, limit * limit, &bound, search).map(f64::sqrt)
    }

    /// The way from a point to the nearest point of the finest level, and the normal of the front there.
    pub fn nearest(&self, reader: &mut Reader<'_>, point: DVec3) -> Result<Option<[DVec3; 2]>, ContainerError> {
        let found = Cell::new(None::<[DVec3; 2]>);
        self.tree.least(f64::INFINITY, &|bounds| squared_to_box(point, bounds), &mut |index, best| {
            let body = &self.bodies[index];
            let local = body.inverse * (point - body.position);
            let bound = |bounds| squared_to_box(local, bounds) * body.least_stretch.powi(2);
            let squared = |triangle: Triangle| {
                let triangle @ [a, b, c] = triangle.map(|corner| body.linear * (corner - local));
                let way = nearest_to_origin(triangle);
                if found.get().is_none_or(|[least, _]| way.length_squared() < least.length_squared()) {
                    found.set(Some([way, (b - a).cross(c - a) * body.linear.determinant().signum()]));
                }
                way.length_squared()
            };
            let search = &mut |_, patch: &Patch, best| body.least_in(patch, best, &bound, squared);
            self.each_patch(reader, body, Surface::Finest, best, &bound, search)
        })?;
        Ok(found.get())
    }

    /// The least `value` of the clusters of a body's surface, where `bound` works in its mesh's space.
    fn each_patch(
        &self,
        reader: &mut Reader<'_>,
        body: &Body,
        surface: Surface,
        best: f64,
        bound: &impl Fn([DVec3; 2]) -> f64,
        value: &mut impl FnMut((PageId, u16), &Patch, f64) -> f64,
    ) -> Searched {
        let (model, at_least) =
            (body.instance.model, |patch: &Patch| bound(patch.bounds.map(|corner| corner.as_dvec3())));
        if surface == Surface::Cut {
            let tree = body.tree.get_or_init(|| {
                let bounds = |drawn: &DrawnCluster| {
                    Ok(reader.page((model, drawn.page))?.patches[usize::from(drawn.cluster)].bounds)
                };
                body.drawn.iter().map(bounds).collect::<Result<Vec<Bounds>, _>>().map(|boxes| Tree::new(&boxes))
            });
            return tree.as_ref().map_err(Clone::clone)?.least(best, bound, &mut |index, best| {
                let DrawnCluster { page, cluster, .. } = body.drawn[index];
                let patch: &Patch = &reader.page((model, page))?.patches[usize::from(cluster)];
                Ok(if at_least(patch) < best { value((page, cluster), patch, best) } else { best })
            });
        }
        let (groups, tree) = &self.finest[&(model, body.instance.mesh)];
        tree.least(best, bound, &mut |index, mut best| {
            let (leaf, page): (&BvhNode, PageId) = (groups[index], PageId(groups[index].link));
            if bound(surely_round(leaf).map(|corner| corner.as_dvec3())) >= best {
                return Ok(best);
            }
            let decoded = reader.page((model, page))?;
            let (clusters, bounds) = decoded.groups[usize::from(leaf.count_or_group & !BvhNode::LEAF)].clone();
            if bound(bounds.map(|corner| corner.as_dvec3())) >= best {
                return Ok(best);
            }
            let leaves = clusters.filter(|&cluster| decoded.patches[cluster].record.child_ref == ClusterRecord::LEAF);
            let near =
                leaves.map(|cluster| (at_least(&decoded.patches[cluster]), cluster)).filter(|&(near, _)| near < best);
            let mut near: Vec<(f64, usize)> = near.collect();
            near.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
            for (at_least, cluster) in near {
                if at_least < best {
                    best = best.min(value((page, cluster as u16), &decoded.patches[cluster], best));
                }
            }
            Ok(best)
        })
    }
}

/// A box round a BVH leaf's group, even if its box or its sphere is wrong.
fn surely_round(leaf: &BvhNode) -> Bounds {
    let (centre, radius): (Vec3, f32) = (leaf.sphere.centre.into(), leaf.sphere.radius);
    round([[leaf.aabb.min.into(), leaf.aabb.max.into()], [centre - radius, centre + radius]])
}

impl Body<'_> {
    /// Over those of a patch's triangles that it draws.
    fn least_in(
        &self,
        patch: &Patch,
        best: f64,
        bound: &impl Fn([DVec3; 2]) -> f64,
        value: impl Fn(Triangle) -> f64,
    ) -> f64 {
        let Ok(least) = patch.tree().least::<std::convert::Infallible>(best, bound, &mut |index, best| {
            Ok(if self.world.shows(self.instance, patch.part(index)) { value(patch.triangle(index)) } else { best })
        });
        least
    }
}

/// Whether a ray in this direction meets the triangle's front.
pub(super) fn faces([a, b, c]: &Triangle, direction: DVec3) -> bool {
    (b - a).cross(c - a).dot(direction) < 0.0
}
