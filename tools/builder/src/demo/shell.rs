//! A closed surface made of rings of vertices, from one pole to the other.

use std::io;

use glam::Vec3;
use vgeo_import::{MeshSink, Vertices};

/// A position, and a colour in sRGB.
pub(super) type Point = (Vec3, Vec3);

/// Each ring runs anticlockwise as seen from the last. The first and the last are single points. Rings may differ in
/// length, so that triangles stay even where the surface narrows.
pub(super) struct Shell(pub Vec<Vec<Point>>);

impl Shell {
    /// Adds the shell to a mesh that has `first_vertex` vertices already, and returns how many it added.
    pub fn send(&self, sink: &mut dyn MeshSink, first_vertex: u32, material: u16) -> io::Result<u32> {
        let points = self.0.concat();
        let mut triangles = self.triangles();
        let mut normals = vec![Vec3::ZERO; points.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|vertex| points[vertex as usize].0);
            let normal = (b - a).cross(c - a);
            triangle.iter().for_each(|&vertex| normals[vertex as usize] += normal);
        }
        let positions: Vec<_> = points.iter().map(|point| point.0.as_dvec3().to_array()).collect();
        let normals: Vec<_> = normals.iter().map(|normal| normal.normalize_or_zero().to_array()).collect();
        let colours: Vec<_> =
            points.iter().map(|point| (point.1 * 255.0).extend(255.0).as_u8vec4().to_array()).collect();
        sink.vertices(Vertices { positions: &positions, normals: &normals, colours: &colours, ..Vertices::default() })?;
        triangles.as_flattened_mut().iter_mut().for_each(|vertex| *vertex += first_vertex);
        sink.triangles(material, &triangles)?;
        Ok(points.len() as u32)
    }

    /// Walks round each pair of rings, always taking the step on the ring that is behind.
    fn triangles(&self) -> Vec<[u32; 3]> {
        let (mut triangles, mut start) = (Vec::new(), 0);
        for pair in self.0.windows(2) {
            let (lower, upper) = (pair[0].len() as u32, pair[1].len() as u32);
            let (on_lower, on_upper) = (|step: u32| start + step % lower, |step: u32| start + lower + step % upper);
            // A pole has no edge to step along.
            let (mut below, mut above) = (u32::from(lower == 1), u32::from(upper == 1));
            while below < lower || above < upper {
                if above == upper || below < lower && (2 * below + 1) * upper <= (2 * above + 1) * lower {
                    triangles.push([on_lower(below), on_lower(below + 1), on_upper(above)]);
                    below += 1;
                } else {
                    triangles.push([on_lower(below), on_upper(above + 1), on_upper(above)]);
                    above += 1;
                }
            }
            start += lower;
        }
        triangles
    }
}
