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

    /// Keeps what is on the positive side of a plane, given each corner's height over it, and returns the rest.
    /// `None`, with nothing changed, if a side would be empty or have too many corners.
    pub fn cut(&mut self, height: impl Fn(usize) -> f32) -> Option<Self> {
        let count = self.count;
        let below = (0..count).fold(0_u32, |bits, corner| bits | u32::from(height(corner) < 0.0) << corner);
        // The corners that are below while the one before is not, and the other way round.
        let before = (below << 1 | below >> (count - 1)) & ((1 << count) - 1);
        let (enters, leaves) = (below & !before, before & !below);
        if !enters.is_power_of_two() || count == MAX_CORNERS {
            return None;
        }
        let (enters, leaves) = (enters.trailing_zeros() as usize, leaves.trailing_zeros() as usize);
        let wrap = |corner: usize| if corner >= count { corner - count } else { corner };
        let old = self.corners;
        let crossing = |corner: usize| {
            let before = wrap(corner + count - 1);
            old[before] + (old[corner] - old[before]) * (height(before) / (height(before) - height(corner)))
        };
        let (entry, exit) = (crossing(enters), crossing(leaves));
        let lost = wrap(leaves + count - enters);
        // Both sides are filled to the end whatever their length: that is faster than two loops that stop.
        let side = |first: Vec3A, second: Vec3A, from: usize, count: usize| Self {
            corners: std::array::from_fn(|k| match k {
                0 => first,
                1 => second,
                _ => old[wrap(from + k - 2) % MAX_CORNERS],
            }),
            count: count + 2,
        };
        *self = side(entry, exit, leaves, count - lost);
        Some(side(exit, entry, enters, lost))
    }

    /// Two pieces that make up this one and are smaller, for when no plane suggests itself.
    pub fn halves(&self) -> [Self; 2] {
        let corners = self.corners();
        let pairs = corners.iter().flat_map(|&a| corners.iter().map(move |&b| (a, b)));
        let (a, b) =
            pairs.max_by(|p, q| p.0.distance_squared(p.1).total_cmp(&q.0.distance_squared(q.1))).unwrap_or_default();
        let mut kept = *self;
        if let Some(rest) = kept.cut(|corner| (corners[corner] - a.midpoint(b)).dot(b - a)) {
            return [kept, rest];
        }
        // Along a diagonal, which always works and lessens the corners.
        let mut halves = [Self::EMPTY; 2];
        corners[..=self.count / 2].iter().for_each(|&corner| halves[0].push(corner));
        corners[self.count / 2..].iter().chain(&corners[..1]).for_each(|&corner| halves[1].push(corner));
        halves
    }
}
