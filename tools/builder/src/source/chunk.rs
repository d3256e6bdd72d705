//! Welds one chunk into a surface with normals.

use std::io;

use glam::{IVec3, Vec3A};

use super::grid::Grid;
use super::normals::{self, Faces};
use super::route::{Chunk, Hubs, RoutedTriangle, RoutedVertex};
use super::winding;
use crate::look::Look;
use crate::store::take_array;
use crate::surface::{Bound, NONE, Surface, Triangle, Welder};
use crate::topology::{Fans, are_distinct, is_open, next, previous};
use crate::wedge::Wedge;

/// The triangles that chunk number `index` owns.
pub(crate) fn weld(chunk: Chunk, index: u32, hubs: &Hubs, grid: &Grid, looks: &[Look]) -> io::Result<Surface> {
    let mut welder = Welder::with_capacity(chunk.iter().map(|blob| blob.len()).sum::<usize>() / 48);
    let (mut corner_points, mut wedges, mut vectors, mut owners) = (vec![], vec![], vec![], vec![]);
    // For each point, the first vertex that was welded into it. Every chunk that uses it meets the same one first.
    let (mut groups, mut firsts) = (Vec::new(), Vec::new());
    for blob in chunk {
        let bytes = blob.read()?;
        let bytes = &mut &bytes[..];
        let (vertices, given) = (take_array::<RoutedVertex>(bytes), take_array::<Wedge>(bytes));
        let (triangles, runs) = (take_array::<RoutedTriangle>(bytes), take_array::<[u32; 2]>(bytes));
        let mut parts = runs.into_iter().flat_map(|[length, part]| std::iter::repeat_n(part, length as usize));
        let mut points = vec![NONE; vertices.len()];
        for triangle in triangles {
            let part = parts.next().unwrap_or(NONE);
            let [a, b, c] = triangle.vertices.map(|vertex| &vertices[vertex as usize]);
            vectors.push(edge(grid, a, b).cross(edge(grid, a, c)));
            owners.push(triangle.owner);
            groups.push((triangle.material >> 16) as u16);
            for (vertex, nth) in [a, b, c].into_iter().zip(triangle.vertices) {
                let point = &mut points[nth as usize];
                if *point == NONE {
                    *point = welder.point(vertex.position);
                    firsts.extend((*point as usize == firsts.len()).then_some(*vertex));
                }
                corner_points.push(*point);
            }
            wedges.extend(triangle.vertices.map(|vertex| Wedge {
                material: triangle.material as u16,
                part,
                ..*given.get(vertex as usize).unwrap_or(&Wedge::PLAIN)
            }));
        }
    }

    let mut fans = Fans::new(firsts.len(), &corner_points);
    for (point, (at, first)) in welder.surface.points.iter_mut().zip(&firsts).enumerate() {
        if let Some(users) = hubs.get(&first.position) {
            // No chunk sees all of its fan, so it stays in the middle of its cell, on which they all agree.
            at.share = share(at.position, index, users.clone());
            continue;
        }
        let users = fans.at(point).iter().map(|&corner| owners[corner as usize / 3]);
        if users.clone().any(|owner| owner != index) {
            at.share = share(at.position, index, users.collect());
        }
        let bits = precision(grid, first, fans.at(point), &corner_points, &firsts);
        at.position = grid.rounded(at.position, first.residue, bits);
    }
    let is_two_sided = |triangle: usize| looks[usize::from(wedges[3 * triangle].material)].is_two_sided;
    let reversed = winding::reversed(&corner_points, &fans, is_two_sided);
    for &triangle in &reversed {
        corner_points.swap(3 * triangle + 1, 3 * triangle + 2);
        wedges.swap(3 * triangle + 1, 3 * triangle + 2);
        vectors[triangle] = -vectors[triangle];
        for wedge in wedges[3 * triangle..][..3].iter_mut().filter(|it| it.direction().dot(vectors[triangle]) < 0.0) {
            wedge.normal = wedge.normal.map(|part| -part);
        }
    }
    if !reversed.is_empty() {
        fans = Fans::new(firsts.len(), &corner_points);
    }
    let faces = Faces::new(&vectors, &corner_points, &fans);
    normals::fill_missing(&faces, &groups, &mut wedges);
    normals::drop_where_flat(&faces, &mut wedges);

    for triangle in (0..owners.len()).filter(|&triangle| owners[triangle] == index) {
        let corners = [0, 1, 2].map(|k| 3 * triangle + k);
        let points = corners.map(|corner| corner_points[corner]);
        if are_distinct(points.map(|point| welder.surface.points[point as usize].position)) {
            let wedges = corners.map(|corner| welder.wedge(corner_points[corner], &wedges[corner]));
            welder.surface.triangles.push(Triangle { points, wedges, bound: Bound::default() });
        }
    }
    Ok(welder.surface)
}

/// The edge as the source has it, in grid steps.
fn edge(grid: &Grid, from: &RoutedVertex, to: &RoutedVertex) -> Vec3A {
    let residue = |vertex: &RoutedVertex| Vec3A::from(vertex.residue.map(f32::from));
    (IVec3::from(to.position) - IVec3::from(from.position)).as_vec3a()
        + (residue(to) - residue(from)) * grid.residue_steps()
}

/// The bits that a point can do without. One on an open edge keeps all, as it may be part of a T-junction, and so does
/// one on a face that lies along two axes, which would otherwise tilt or leave its plane. Any other keeps the shape of
/// its triangles.
fn precision(grid: &Grid, point: &RoutedVertex, fan: &[u32], corner_points: &[u32], points: &[RoutedVertex]) -> u32 {
    if grid.usual_bits == 0 || is_open(fan.iter().map(|&corner| corner as usize), corner_points) {
        return 0;
    }
    let exact = grid.rounded(point.position.into(), point.residue, 0);
    let off_usual = (exact & IVec3::splat((1 << grid.usual_bits) - 1)).cmpne(IVec3::ZERO).bitmask();
    let (mut shortest, mut longest) = (f32::MAX, 0.0_f32);
    for corner in fan.iter().map(|&corner| corner as usize) {
        let [one, other] =
            [next(corner), previous(corner)].map(|far| edge(grid, point, &points[corner_points[far] as usize]));
        let squares = [one.length_squared(), other.length_squared()];
        let is_aligned = (one.cmpeq(Vec3A::ZERO) & other.cmpeq(Vec3A::ZERO)).bitmask() & off_usual != 0;
        if is_aligned && squares[0].max(squares[1]) >= grid.chance_edge.powi(2) {
            return 0;
        }
        (shortest, longest) = (shortest.min(squares[0]).min(squares[1]), longest.max(squares[0]).max(squares[1]));
    }
    let parts = if longest.sqrt() < grid.detail_edge { 32.0 } else { 8.0 };
    ((shortest.sqrt() / 2.0).min(longest.sqrt() / parts) as u32).max(1).ilog2().min(grid.usual_bits)
}

/// A chunk's share in a point. Its users stand in a ring, and each takes its own hash and the next one's.
pub(crate) fn share(position: IVec3, chunk: u32, mut users: Vec<u32>) -> u64 {
    users.sort_unstable();
    users.dedup();
    let hash = |user: u32| xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&position.extend(user as i32)));
    users.binary_search(&chunk).map_or(0, |at| hash(chunk) ^ hash(users[(at + 1) % users.len()]))
}
