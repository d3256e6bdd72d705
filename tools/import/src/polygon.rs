//! Splits a polygon, concave or not, into triangles.

use std::collections::BTreeSet;

use earcut::Earcut;
use glam::DVec3;

/// Keeps its buffers from one polygon to the next.
#[derive(Default)]
pub(crate) struct Splitter {
    earcut: Earcut<f64>,
    ears: Vec<u32>,
    triangles: Vec<[usize; 3]>,
}

impl Splitter {
    /// Triangles of corner numbers, wound as the polygon is: always two fewer than the corners, and using every
    /// edge of the outline, so that a closed mesh stays closed.
    pub fn split(&mut self, corners: &[[f64; 3]]) -> &[[usize; 3]] {
        self.triangles.clear();
        let count = corners.len();
        if count < 3 {
            return &[];
        }
        let point = |corner: usize| DVec3::from(corners[corner]) - DVec3::from(corners[0]);
        let fan_area = |corner: usize| point(corner).cross(point(corner + 1));
        let normal: DVec3 = (1..count - 1).map(fan_area).sum();
        let has_plane = normal.is_finite() && normal != DVec3::ZERO;
        if count == 3 || !has_plane || (1..count - 1).all(|corner| fan_area(corner).dot(normal) > 0.0) {
            self.triangles.extend((1..count - 1).map(|corner| [0, corner, corner + 1]));
        } else if count == 4 {
            self.triangles.extend([[0, 1, 3], [1, 2, 3]]);
        } else {
            let axis = normal.abs().max_position();
            let flat = (0..count).map(|corner| [point(corner)[(axis + 1) % 3], point(corner)[(axis + 2) % 3]]);
            self.earcut.earcut(flat, &[], &mut self.ears);
            self.complete(count);
        }
        &self.triangles
    }

    /// Earcut skips corners that repeat or lie in line, which would open cracks against the neighbouring polygons.
    /// So only its diagonals are kept, and the whole outline is divided along them.
    fn complete(&mut self, count: usize) {
        let diagonals: BTreeSet<(usize, usize)> = (self.ears.chunks_exact(3))
            .flat_map(|ear| [(ear[0], ear[1]), (ear[1], ear[2]), (ear[2], ear[0])])
            .map(|(a, b)| (a.min(b) as usize, a.max(b) as usize))
            .collect();
        let mut spans = vec![(0, count - 1)];
        while let Some((first, last)) = spans.pop() {
            if last - first >= 2 {
                let longest = diagonals.range((first, first + 1)..(first, last)).next_back();
                let apex = longest.map_or(first + 1, |diagonal| diagonal.1);
                self.triangles.push([first, apex, last]);
                spans.extend([(apex, last), (first, apex)]);
            }
        }
    }
}
