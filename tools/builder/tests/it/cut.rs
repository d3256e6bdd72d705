//! A whole container in memory, and the cut of it that a view draws.

use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine3, DVec3, Vec3};
use vgeo_builder::{BuildError, Built};
use vgeo_container::{ClusterRecord, Container, Geometry, PageId, Sphere};

use crate::nearest::Triangle;

/// Of a picture 646 pixels high with a field of 50 degrees.
pub const FOCAL_PX: f64 = 692.676;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    Appearance,
    Distance,
}

#[derive(Clone, Copy, Debug)]
pub struct View {
    pub eye: DVec3,
    pub threshold_px: f64,
    pub metric: Metric,
}

impl View {
    /// How large a length at a point looks.
    pub fn pixels(&self, length: f64, at: DVec3) -> f64 {
        FOCAL_PX * length / at.distance(self.eye)
    }

    /// Whether an error projects over the threshold from the near side of its sphere.
    pub fn refines(&self, world_from_mesh: &DAffine3, sphere: Sphere, error: f32, distance: f32) -> bool {
        let eye = world_from_mesh.inverse().transform_point3(self.eye);
        let range = eye.distance(Vec3::from(sphere.centre).as_dvec3()) - f64::from(sphere.radius);
        let length = if self.metric == Metric::Distance { distance } else { error };
        length > 0.0 && FOCAL_PX * f64::from(length) > self.threshold_px * range
    }
}

pub struct Cluster {
    pub record: ClusterRecord,
    pub geometry: Geometry,
    pub world_from_mesh: DAffine3,
}

impl Cluster {
    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        let corner = |vertex: u8| self.world_from_mesh.transform_point3(self.geometry.position(vertex.into()).into());
        self.geometry.triangles.iter().map(move |triangle| triangle.map(corner))
    }
}

pub struct Dag {
    pub container: Container,
    /// Of each mesh, at its first placement.
    pub clusters: Vec<Cluster>,
    _folder: tempfile::TempDir,
}

impl Dag {
    /// Builds into a temporary folder, and reads back what the validator has passed.
    pub fn of(build: impl FnOnce(&Path) -> Result<Built, BuildError>) -> Result<Self, BuildError> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("built.vgeo");
        build(&path)?;
        let container = Container::open_path(&path).unwrap();
        assert_eq!(container.validate().unwrap(), []);
        let mut clusters = Vec::new();
        for page in (0..container.page_count()).map(|page| container.read_page(PageId(page)).unwrap()) {
            for group in page.groups() {
                let placement = container.placements().iter().find(|placement| placement.mesh == group.mesh).unwrap();
                clusters.extend(group.clusters().map(|at| Cluster {
                    record: page.clusters()[at],
                    geometry: page.geometry(at),
                    world_from_mesh: placement.world_from_mesh,
                }));
            }
        }
        Ok(Self { container, clusters, _folder: folder })
    }

    pub fn cut(&self, view: View) -> impl Iterator<Item = &Cluster> {
        self.clusters.iter().filter(move |Cluster { record, world_from_mesh, .. }| {
            view.refines(world_from_mesh, record.parent_sphere, record.parent_error, record.parent_distance)
                && !view.refines(world_from_mesh, record.self_sphere, record.self_error, record.self_distance)
        })
    }

    pub fn drawn(&self, view: View) -> Vec<Triangle> {
        self.cut(view).flat_map(Cluster::triangles).collect()
    }

    pub fn leaves(&self) -> Vec<Triangle> {
        self.drawn(View { eye: DVec3::ZERO, threshold_px: 0.0, metric: Metric::Appearance })
    }

    /// At one pixel, from so many bounding radii away.
    pub fn view(&self, direction: DVec3, radii: f64, metric: Metric) -> View {
        let [low, high] = self.container.summary().bounds;
        View { eye: low.midpoint(high) + direction * radii * low.distance(high) / 2.0, threshold_px: 1.0, metric }
    }

    /// The farthest that rounding to the grid moves a vertex.
    pub fn rounding(&self) -> f64 {
        self.container.meshes()[0].rounding.into()
    }
}

/// Whether each edge is used as often one way as the other, by vertices that are equal to the bit.
pub fn is_closed(triangles: &[Triangle]) -> bool {
    let mut balance = HashMap::<_, i32>::new();
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| corner.to_array().map(f64::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    !triangles.is_empty() && balance.values().all(|&uses| uses == 0)
}
