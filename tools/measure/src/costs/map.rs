//! The heat map of a table.

use super::{Column, Costed};
use crate::heat;

/// A column's numbers as colours on the pixels of their rows.
pub struct CostMap {
    /// RGBA8, multiplied by its alpha. The picture shows through enough to give the shapes.
    pub rgba: Vec<u8>,
    /// The numbers at the ends of its scale, which follows their square roots.
    pub range: [u64; 2],
}

impl CostMap {
    /// Of a table of a view of this size.
    pub fn of(rows: &[Costed], column: Column, [width, height]: [u32; 2]) -> Self {
        const OPACITY: f32 = 0.75;
        let seen = || rows.iter().filter(|row| row.pixels > 0).filter_map(|row| Some((row, column.of(row)?)));
        let range = [seen().map(|it| it.1).min(), seen().map(|it| it.1).max()].map(Option::unwrap_or_default);
        let (root, mut rgba) = (|value: u64| (value as f32).sqrt(), vec![[0; 4]; width as usize * height as usize]);
        for (row, value) in seen() {
            let part = if range[0] == range[1] {
                1.0
            } else {
                (root(value) - root(range[0])) / (root(range[1]) - root(range[0]))
            };
            let colour = Self::colour(part).map(|channel| (f32::from(channel) * OPACITY) as u8);
            row.covers.iter().for_each(|&pixel| rgba[pixel as usize] = colour);
        }
        Self { rgba: rgba.into_flattened(), range }
    }

    /// From the least at 0 to the greatest at 1.
    pub fn colour(part: f32) -> [u8; 4] {
        heat(0.2 + 0.8 * part)
    }

    /// Lays it over the view's picture.
    pub fn cover(&self, picture: &mut [u8]) {
        for (under, over) in picture.as_chunks_mut::<4>().0.iter_mut().zip(self.rgba.as_chunks::<4>().0) {
            *under = [0, 1, 2, 3].map(|at| over[at] + (u16::from(under[at]) * u16::from(255 - over[3]) / 255) as u8);
        }
    }
}
