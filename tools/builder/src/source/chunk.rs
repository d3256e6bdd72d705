//! Welds one chunk into a surface with normals.

use std::io;

use glam::{IVec3, Vec3A};

use super::normals::{self, Faces};
use super::route::{Chunk, RoutedTriangle, RoutedVertex};
use crate::store::take_array;
use crate::surface::{Bound, Surface, Triangle, Welder};
use crate::topology::Fans;
use crate::wedge::Wedge;

/// The triangles that chunk number `index` owns.
pub(crate) fn weld(chunk: Chunk, index: u32) -> io::Result<Surface> {
    let mut welder = Welder::with_capacity(chunk.iter().map(|blob| blob.len()).sum::<usize>() / 48);
    let (mut corner_points, mut wedges, mut vectors, mut owners) = (vec![], vec![], vec![], vec![]);
    let mut groups = Vec::new();
    for blob in chunk {
        let bytes = blob.read()?;
        let bytes = &mut &bytes[..];
        let (vertices, given) = (take_array::<RoutedVertex>(bytes), take_array::<Wedge>(bytes));
        for triangle in take_array::<RoutedTriangle>(bytes) {
            let [a, b, c] = triangle.vertices.map(|vertex| &vertices[vertex as usize]);
            vectors.push(edge(a, b).cross(edge(a, c)));
            owners.push(triangle.owner);
            groups.push((triangle.material >> 16) as u16);
            corner_points.extend([a, b, c].map(|vertex| welder.point(vertex.position)));
            wedges.extend(triangle.vertices.map(|vertex| Wedge {
                material: triangle.material as u16,
                ..*given.get(vertex as usize).unwrap_or(&Wedge::PLAIN)
            }));
        }
    }

    let fans = Fans::new(welder.surface.points.len(), &corner_points);
    for (point, at) in welder.surface.points.iter_mut().enumerate() {
        let users = fans.at(point).iter().map(|&corner| owners[corner as usize / 3]);
        if users.clone().any(|owner| owner != index) {
            at.share = share(at.position, index, users.collect());
        }
    }
    let faces = Faces::new(&vectors, &corner_points, &fans);
    normals::fill_missing(&faces, &groups, &mut wedges);
    normals::drop_where_flat(&faces, &mut wedges);

    for triangle in (0..owners.len()).filter(|&triangle| owners[triangle] == index) {
        let corners = [0, 1, 2].map(|k| 3 * triangle + k);
        let points = corners.map(|corner| corner_points[corner]);
        let wedges = corners.map(|corner| welder.wedge(corner_points[corner], &wedges[corner]));
        welder.surface.triangles.push(Triangle { points, wedges, bound: Bound::default() });
    }
    Ok(welder.surface)
}

/// The edge as the source has it, in grid steps.
fn edge(from: &RoutedVertex, to: &RoutedVertex) -> Vec3A {
    let residue = |vertex: &RoutedVertex| Vec3A::from(vertex.residue.map(f32::from));
    (IVec3::from(to.position) - IVec3::from(from.position)).as_vec3a() + (residue(to) - residue(from)) / 128.0
}

/// A chunk's share in a point. Its users stand in a ring, and each takes its own hash and the next one's.
fn share(position: IVec3, chunk: u32, mut users: Vec<u32>) -> u64 {
    users.sort_unstable();
    users.dedup();
    let hash = |user: u32| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&position.extend(user as i32)));
    users.binary_search(&chunk).map_or(0, |at| hash(chunk) ^ hash(users[(at + 1) % users.len()]))
}
