//! The cut by its definition: every cluster of every page is asked, with no traversal.

use std::collections::BTreeMap;

use glam::{Mat3, Vec3, Vec4};
use vgeo_container::{ClusterRecord, ContainerError, Page, PageId, Sphere};

use crate::{Camera, Foreshortening, Metric, ModelId, Settings, World, frustum};

/// A cluster of a [`reference_cut`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CutCluster {
    /// An index into [`World::instances`].
    pub instance: u32,
    /// Its page in that instance's container.
    pub page: PageId,
    /// Its index in the page.
    pub cluster: u16,
    /// It is there only because its child group's page is not resident.
    pub clamped: bool,
}

/// The clusters that the GPU must select while it holds just the pages that are `resident`, in ascending order.
///
/// Of the culls it applies the two frustum tests, to each cluster's own sphere and box. For a moved part it lists the
/// clusters of the whole mesh, of which the GPU's sphere test leaves out those far from the part. It reads every resident page
/// and makes the shaders' operations in their order, so it is exact, and slow.
pub fn reference_cut(
    world: &World,
    camera: &Camera,
    size: [u32; 2],
    settings: &Settings,
    resident: impl Fn(ModelId, PageId) -> bool,
) -> Result<Vec<CutCluster>, ContainerError> {
    let mut pages: BTreeMap<ModelId, Vec<Page>> = BTreeMap::new();
    for (model, container) in world.models() {
        let held: Vec<PageId> = (0..container.page_count()).map(PageId).filter(|&id| resident(model, id)).collect();
        pages.insert(model, container.read_pages(&held).into_iter().collect::<Result<_, _>>()?);
    }
    let planes: [Vec4; 5] = frustum::planes(camera, size, frustum::near(camera, world));
    let eye: [Vec3; 3] = frustum::split(camera.eye);
    let foreshortening = Foreshortening::new(camera, size, settings);
    let mut cut: Vec<CutCluster> = Vec::new();
    for (instance, index) in world.instances().iter().zip(0..).filter_map(|(slot, index)| Some((slot.as_ref()?, index)))
    {
        let rules = world.rules(instance.object);
        let origin: [Vec3; 3] = frustum::split(instance.position);
        let placed = VisibleInstance {
            linear: instance.linear,
            position: ((origin[0] - eye[0]) + (origin[1] - eye[1])) + (origin[2] - eye[2]),
            scale: instance.scale,
            reach: frustum::reach(camera.focal_px(size[1]), settings.lod_threshold),
            foreshortening,
            orthographic: camera.is_orthographic(),
        };
        let culls: bool = settings.cull_enabled && rules.culling;
        for page in pages[&instance.model].iter().filter(|_| !rules.hidden) {
            let groups = page.groups().iter().filter(|group| group.mesh == instance.mesh);
            for cluster in groups.flat_map(|group| group.first_cluster..group.first_cluster + group.cluster_count) {
                let record: &ClusterRecord = &page.clusters()[usize::from(cluster)];
                let [own, parent]: [f32; 2] = match settings.lod_metric {
                    Metric::Appearance => [record.self_error, record.parent_error],
                    Metric::Distance => [record.self_distance, record.parent_distance],
                };
                let finer = page.child_of(record).filter(|_| placed.is_too_coarse(own, record.self_sphere));
                let selected: bool = placed.is_too_coarse(parent, record.parent_sphere)
                    && !finer.is_some_and(|(child, _)| resident(instance.model, child));
                let is_outside = |plane: &Vec4| {
                    settings.cull_sphere && placed.sphere_is_outside(record.self_sphere, *plane)
                        || settings.cull_box && placed.box_is_outside(record, *plane)
                };
                if selected && !(culls && planes.iter().any(is_outside)) {
                    cut.push(CutCluster { instance: index, page: page.header().id, cluster, clamped: finer.is_some() });
                }
            }
        }
    }
    Ok(cut)
}

/// An instance about the eye, and how its detail is chosen.
struct VisibleInstance {
    linear: Mat3,
    position: Vec3,
    scale: f32,
    reach: f32,
    foreshortening: Foreshortening,
    orthographic: bool,
}

fn dot(a: Vec3, b: Vec3) -> f32 {
    (a.x * b.x + a.y * b.y) + a.z * b.z
}

impl VisibleInstance {
    fn view_from_local(&self, [x, y, z]: [f32; 3]) -> Vec3 {
        ((self.linear.x_axis * x + self.linear.y_axis * y) + self.linear.z_axis * z) + self.position
    }

    fn rounding(&self) -> f32 {
        dot(self.position.abs(), Vec3::splat(1e-6))
    }

    fn is_too_coarse(&self, error: f32, sphere: Sphere) -> bool {
        let range: f32 = (error.min(1e30) * self.scale * self.reach).min(1e18);
        let ([twice, square, least, slope], offset) =
            (self.foreshortening.terms(), self.view_from_local(sphere.centre));
        let (outer, depth) = (range + sphere.radius * self.scale * slope, dot(offset, self.foreshortening.ahead));
        let is_beyond = |share: f32, limit: f32| limit <= 0.0 || share * share * dot(offset, offset) >= limit * limit;
        let is_near =
            !is_beyond(least, outer) && is_beyond(1.0, 2.0 * depth - outer) && is_beyond(square, twice * depth - outer);
        if self.orthographic { range > 1.0 } else { is_near }
    }

    fn sphere_is_outside(&self, sphere: Sphere, plane: Vec4) -> bool {
        let height: f32 = dot(plane.truncate(), self.view_from_local(sphere.centre)) + plane.w;
        height + (sphere.radius * self.scale + self.rounding()) < 0.0
    }

    fn box_is_outside(&self, cluster: &ClusterRecord, plane: Vec4) -> bool {
        let normal: Vec3 = Vec3::from_array([0, 1, 2].map(|axis| dot(self.linear.col(axis), plane.truncate())));
        let corner: Vec3 = Vec3::select(normal.cmpgt(Vec3::ZERO), cluster.aabb.max.into(), cluster.aabb.min.into());
        dot(normal, corner) + (dot(plane.truncate(), self.position) + plane.w) + self.rounding() < 0.0
    }
}
