//! A convex piece of a triangle.

use glam::Vec3A;

pub(super) const MAX_CORNERS: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    corners: [Vec3A; MAX_CORNERS],
    count: usize,
}

impl Piece {
    pub const EMPTY: Self = Self { corners: [Vec3A::ZERO; MAX_CORNERS], count: 0 };

    pub fn new(triangle: [Vec3A; 3]) -> Self {
        let mut piece = Self::EMPTY;
        triangle.into_iter().for_each(|corner| piece.push(corner));
        piece
    }

    fn push(&mut self, corner: Vec3A) {
        self.corners[self.count] = corner;
        self.count += 1;
    }

    pub fn corners(&self) -> &[Vec3A] {
        &self.corners[..self.count]
    }

    pub fn centre(&self) -> Vec3A {
        self.corners().iter().sum::<Vec3A>() / self.count as f32
    }

    /// Appends its corners. Copying all and dropping the spare ones is faster than copying a few.
    pub fn append_to(&self, all: &mut Vec<Vec3A>) {
        all.extend_from_slice(&self.corners);
        all.truncate(all.len() - (MAX_CORNERS - self.count));
    }

    /// Keeps what is on the positive side of a plane, given each corner's height over it, and puts the other side in `rest`.
    /// False, with nothing changed, if a side would be empty or have too many corners.
    #[inline]
    pub fn cut(&mut self, height: impl Fn(usize) -> f32, rest: &mut Self) -> bool {
        let count = self.count;
        let below = (0..count).fold(0_u32, |bits, corner| bits | u32::from(height(corner) < 0.0) << corner);
        // The corners that are below while the one before is not, and the other way round.
        let before = (below << 1 | below >> (count - 1)) & ((1 << count) - 1);
        let (enters, leaves) = (below & !before, before & !below);
        if !enters.is_power_of_two() || count == MAX_CORNERS {
            return false;
        }
        let (enters, leaves) =
            (enters.trailing_zeros() as usize % MAX_CORNERS, leaves.trailing_zeros() as usize % MAX_CORNERS);
        // Twice round, so that each side is one run, which is copied whole whatever its length.
        let mut ring = [Vec3A::ZERO; 2 * MAX_CORNERS];
        ring[..MAX_CORNERS].copy_from_slice(&self.corners);
        ring[count % MAX_CORNERS..][..MAX_CORNERS].copy_from_slice(&self.corners);
        let crossing = |corner: usize| {
            let before = (if corner == 0 { count } else { corner } - 1) % MAX_CORNERS;
            ring[before] + (ring[corner] - ring[before]) * (height(before) / (height(before) - height(corner)))
        };
        let (entry, exit) = (crossing(enters), crossing(leaves));
        let lost = if leaves < enters { leaves + count } else { leaves } - enters;
        for (side, ends, from, count) in
            [(self, [entry, exit], leaves, count - lost), (rest, [exit, entry], enters, lost)]
        {
            side.corners[..2].copy_from_slice(&ends);
            side.corners[2..].copy_from_slice(&ring[from..][..MAX_CORNERS - 2]);
            side.count = count + 2;
        }
        true
    }

    /// Two pieces that make up this one and are smaller, for when no plane suggests itself.
    pub fn halves(&self) -> [Self; 2] {
        let corners = self.corners();
        let pairs = corners.iter().flat_map(|&a| corners.iter().map(move |&b| (a, b)));
        let (a, b) =
            pairs.max_by(|p, q| p.0.distance_squared(p.1).total_cmp(&q.0.distance_squared(q.1))).unwrap_or_default();
        let (mut kept, mut rest) = (*self, Self::EMPTY);
        if kept.cut(|corner| (corners[corner] - a.midpoint(b)).dot(b - a), &mut rest) {
            return [kept, rest];
        }
        // Along a diagonal, which always works and lessens the corners.
        let mut halves = [Self::EMPTY; 2];
        corners[..=self.count / 2].iter().for_each(|&corner| halves[0].push(corner));
        corners[self.count / 2..].iter().chain(&corners[..1]).for_each(|&corner| halves[1].push(corner));
        halves
    }
}
