//! Triangles in the world to clusters on a tile's grid.

use glam::DVec3;
use vgeo_container::{Geometry, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, Material, PackedCluster, linear_to_srgb};

use crate::ground::Vertex;

/// Indices into [`materials`].
pub(crate) const GROUND: u16 = 0;
pub(crate) const WATER: u16 = 1;

pub(crate) fn materials() -> Vec<Material> {
    let material = |name: &str, roughness: f32| Material {
        name: name.into(),
        base_colour: [1.0; 4],
        roughness,
        ..Material::default()
    };
    vec![material("ground", 1.0), material("water", 0.22)]
}

/// A tile's own space.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// On the grid, so that two tiles round a point alike.
    pub origin: DVec3,
    pub step: f64,
}

impl Grid {
    pub fn new(near: DVec3, step: f64) -> Self {
        Self { origin: (near / step).round() * step, step }
    }

    /// The point of the grid that stands for a point, in steps from the origin.
    pub fn steps(&self, point: DVec3) -> DVec3 {
        // Adding this leaves an f64 no bits for a fraction, which rounds it without a call to the system's library.
        const WHOLE: f64 = (3_u64 << 51) as f64;
        let steps: f64 = self.step.recip();
        (point * steps + WHOLE) - WHOLE - self.origin * steps
    }

    /// Packs triangles in the order given, which should keep neighbours together. Those with no data are left out.
    pub fn pack(
        &self,
        vertices: &[Vertex],
        triangles: impl Iterator<Item = [usize; 3]>,
        material: u16,
    ) -> Vec<PackedCluster> {
        let empty = || Geometry {
            step: self.step as f32,
            positions: Vec::with_capacity(MAX_CLUSTER_VERTICES),
            triangles: Vec::with_capacity(MAX_CLUSTER_TRIANGLES),
            normals: Vec::with_capacity(MAX_CLUSTER_VERTICES),
            colours: Vec::with_capacity(MAX_CLUSTER_VERTICES),
            ..Geometry::default()
        };
        let (mut packed, mut geometry): (Vec<Geometry>, Geometry) = (Vec::new(), empty());
        // For each vertex: the last cluster that used it, counted from 1, and its index there.
        let mut used: Vec<(usize, u8)> = vec![(0, 0); vertices.len()];
        for triangle in triangles.filter(|corners| corners.iter().all(|&at| !vertices[at].position.y.is_nan())) {
            if geometry.triangles.len() == MAX_CLUSTER_TRIANGLES || geometry.positions.len() + 3 > MAX_CLUSTER_VERTICES
            {
                packed.push(std::mem::replace(&mut geometry, empty()));
            }
            let corners: [u8; 3] = triangle.map(|at| {
                if used[at].0 != packed.len() + 1 {
                    let Vertex { position, normal, colour, daylit } = vertices[at];
                    used[at] = (packed.len() + 1, geometry.positions.len() as u8);
                    geometry.positions.push(self.steps(position).as_ivec3().to_array());
                    geometry.normals.push(normal.into());
                    let [red, green, blue]: [u8; 3] = colour.to_array().map(linear_to_srgb);
                    geometry.colours.push([red, green, blue, (daylit * 255.0 + 0.5) as u8]);
                }
                used[at].1
            });
            geometry.triangles.push(corners);
        }
        let with_material = |geometry: &Geometry| {
            let mut cluster: PackedCluster = PackedCluster::plain(geometry);
            cluster.record.material = material;
            cluster
        };
        packed.iter().chain([&geometry]).filter(|it| !it.triangles.is_empty()).map(with_material).collect()
    }
}
