//! Who touches whom in a list of triangles. Corner `3 t + k` also names the edge from it to the next corner.

use glam::Vec3A;

use crate::surface::NONE;

pub(crate) fn next(corner: usize) -> usize {
    if corner % 3 == 2 { corner - 2 } else { corner + 1 }
}

pub(crate) fn previous(corner: usize) -> usize {
    if corner.is_multiple_of(3) { corner + 2 } else { corner - 1 }
}

/// Whether no two of a triangle's corners are the same.
pub(crate) fn are_distinct<T: PartialEq>([a, b, c]: [T; 3]) -> bool {
    a != b && b != c && c != a
}

/// Equal for two triangles only if they have the same points and face the same way.
pub(crate) fn least_rotation([a, b, c]: [u32; 3]) -> [u32; 3] {
    [a, b, c].min([b, c, a]).min([c, a, b])
}

/// Whether an odd number of a fan's triangles share one of its edges, however they are wound.
pub(crate) fn is_open(fan: impl Iterator<Item = usize>, corner_points: &[u32]) -> bool {
    let hash = |corner: usize| {
        (u64::from(corner_points[corner]) + 1)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(29)
            .wrapping_mul(0xBF58_476D_1CE4_E5B9)
    };
    fan.fold(0, |all, corner| all ^ hash(next(corner)) ^ hash(previous(corner))) != 0
}

/// The corners at each point, in ascending order.
pub(crate) struct Fans {
    starts: Vec<u32>,
    corners: Vec<u32>,
}

impl Fans {
    pub fn new(point_count: usize, corner_points: &[u32]) -> Self {
        let mut starts = vec![0; point_count + 2];
        for &point in corner_points {
            starts[point as usize + 2] += 1;
        }
        for point in 2..starts.len() {
            starts[point] += starts[point - 1];
        }
        let mut corners = vec![0; corner_points.len()];
        for (corner, &point) in corner_points.iter().enumerate() {
            let cursor = &mut starts[point as usize + 1];
            corners[*cursor as usize] = corner as u32;
            *cursor += 1;
        }
        Self { starts, corners }
    }

    /// How many points there are.
    pub fn len(&self) -> usize {
        self.starts.len() - 2
    }

    pub fn at(&self, point: usize) -> &[u32] {
        &self.corners[self.starts[point] as usize..self.starts[point + 1] as usize]
    }

    /// For each edge, one that runs the other way between the same points, or [`NONE`]. Of several, it is the one whose
    /// triangle bends least, so that each side of a doubled sheet keeps to itself.
    pub fn twins(&self, corner_points: &[u32], normals: &[Vec3A]) -> Vec<u32> {
        /// Enough to find the way on through any real junction, and a limit on the cost of a huge one.
        const CANDIDATES: usize = 8;
        let mut twins = vec![NONE; corner_points.len()];
        let mut arriving: Vec<(u32, u32)> = Vec::new();
        for point in 0..self.len() {
            let fan = self.at(point);
            arriving.clear();
            arriving.extend(fan.iter().map(|&corner| previous(corner as usize)).map(|e| (corner_points[e], e as u32)));
            let large = fan.len() > 32;
            if large {
                arriving.sort_unstable();
            }
            for &edge in fan {
                let edge = edge as usize;
                let end = corner_points[next(edge)];
                let mut near = &arriving[..];
                if large {
                    near = &near[near.partition_point(|&(start, _)| start < end)..];
                    near = &near[..near.len().min(CANDIDATES)];
                }
                // Written to compile without branches: nearly always there is one match, at no place that can be foreseen.
                let (mut count, mut found) = (0, NONE);
                for &(start, twin) in near {
                    count += u32::from(start == end);
                    found = found.min(twin | u32::from(start != end).wrapping_neg());
                }
                if count > 1 {
                    let agreement = |twin: u32| normals[edge / 3].dot(normals[twin as usize / 3]);
                    let matches = near.iter().filter(|&&(start, _)| start == end).map(|&(_, twin)| twin);
                    found = matches.max_by(|&a, &b| agreement(a).total_cmp(&agreement(b))).unwrap_or(NONE);
                }
                twins[edge] = found;
            }
        }
        twins
    }
}

/// Union-find. A set is named by its least member.
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The points of each connected part as one set.
    pub fn of_parts(point_count: usize, triangles: impl Iterator<Item = [u32; 3]>) -> Self {
        let mut sets = Self::new(point_count);
        for [a, b, c] in triangles {
            sets.join(a, b);
            sets.join(a, c);
        }
        sets
    }

    /// Makes a new member, in a set by itself.
    pub fn add(&mut self) -> u32 {
        self.0.push(self.0.len() as u32);
        self.0.len() as u32 - 1
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let above = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = above;
            member = above;
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The members of each set, ascending, with the sets in the order of their names.
    pub fn into_members(mut self) -> Vec<Vec<usize>> {
        let mut all = vec![Vec::new(); self.0.len()];
        (0..self.0.len()).for_each(|member| all[self.find(member as u32) as usize].push(member));
        all.retain(|members| !members.is_empty());
        all
    }
}
