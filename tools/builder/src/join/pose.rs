//! Where a container's mesh lies in a space that it shares with others.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use vgeo_container::{Aabb, Geometry};

use crate::bounds::Bounds;
use crate::wedge::Wedge;

/// From a mesh's own space to the shared one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    pub transform: DAffine3,
    /// No length grows by more. It is exact unless the mesh is sheared.
    pub stretch: f64,
}

impl Pose {
    pub const IDENTITY: Self = Self { transform: DAffine3::IDENTITY, stretch: 1.0 };

    pub fn new(linear: DMat3, offset: DVec3) -> Self {
        let stretch = ((linear.transpose() * linear).abs() * DVec3::ONE).max_element().sqrt();
        Self { transform: DAffine3::from_mat3_translation(linear, offset), stretch }
    }

    /// Into the same space, with its origin here.
    pub fn about(self, origin: DVec3) -> Self {
        Self::new(self.transform.matrix3, self.transform.translation - origin)
    }

    /// Whether it is more than a translation.
    pub fn is_turned(&self) -> bool {
        self.transform.matrix3 != DMat3::IDENTITY
    }

    /// The most that a point moves along an axis, if it moves by up to 1 along each of the mesh's.
    pub fn spread(&self) -> f64 {
        (self.transform.matrix3.abs() * DVec3::ONE).max_element()
    }

    pub fn point(&self, position: Vec3) -> DVec3 {
        self.transform.transform_point3(position.as_dvec3())
    }

    /// At least what a length of the mesh becomes.
    pub fn length(&self, length: f32) -> f32 {
        (f64::from(length) * self.stretch) as f32
    }

    pub fn bounds(&self, aabb: Aabb) -> Bounds {
        Bounds { min: Vec3::from(aabb.min).as_dvec3(), max: Vec3::from(aabb.max).as_dvec3() }.placed(&self.transform)
    }

    /// A cluster with the normals, tangents and windings that it has in the shared space. Its positions stay.
    pub fn turned(&self, mut geometry: Geometry) -> Geometry {
        if !self.is_turned() {
            return geometry;
        }
        let linear = self.transform.matrix3 / self.stretch;
        let [for_tangents, for_normals] = [linear, linear.inverse().transpose()].map(|it| it.as_mat3().into());
        for vertex in 0..geometry.positions.len() {
            let wedge = Wedge::of_vertex(&geometry, vertex).turned(for_tangents, for_normals);
            geometry.normals.get_mut(vertex).into_iter().for_each(|normal| *normal = wedge.direction().into());
            geometry.tangents.get_mut(vertex).into_iter().for_each(|tangent| *tangent = wedge.signed_tangent());
        }
        if linear.determinant() < 0.0 {
            geometry.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        geometry
    }
}
