//! A tile's place in the quadtree.

use glam::I64Vec2;

/// Quads along a tile's side.
pub(crate) const QUADS: usize = 32;
/// Vertices along it.
pub(crate) const SIDE: usize = QUADS + 1;
/// From a tile to its neighbours, in the order of its skirts.
pub(super) const SIDES: [I64Vec2; 4] = [I64Vec2::NEG_X, I64Vec2::X, I64Vec2::NEG_Y, I64Vec2::Y];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// 0 is the finest.
    pub level: u8,
    /// Along x and z, in tiles of that level.
    pub at: I64Vec2,
}

impl Key {
    /// The tile of a level no finer that holds it.
    pub fn above(self, level: u8) -> Self {
        Self { level, at: self.at >> (level - self.level) }
    }

    pub fn parent(self) -> Self {
        self.above(self.level + 1)
    }

    pub fn children(self) -> [Self; 4] {
        [0, 1, 2, 3].map(|nth| Self { level: self.level - 1, at: self.at * 2 + I64Vec2::new(nth & 1, nth >> 1) })
    }

    pub fn neighbours(self) -> [Self; 4] {
        SIDES.map(|side| Self { at: self.at + side, ..self })
    }

    /// Settles ties, so that no choice depends on the order of a hash table.
    pub fn rank(self) -> (u8, [i64; 2]) {
        (self.level, self.at.to_array())
    }
}
