//! Colours on a sphere, by longitude and latitude.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

pub(super) struct Sphere {
    pub size: [usize; 2],
    colours: Vec<Vec3>,
}

impl Sphere {
    /// Each texel is the mean of the source's that fall in it, by their solid angles.
    pub fn resized(from: [usize; 2], source: impl Fn(usize) -> Vec3, size: [usize; 2]) -> Self {
        let span = |at: usize, axis: usize| {
            let first = at * from[axis] / size[axis];
            first..((at + 1) * from[axis] / size[axis]).max(first + 1)
        };
        let weights: Vec<f32> = (0..from[1]).map(|row| polar_angle(row, from[1]).sin()).collect();
        let mean = |x: usize, y: usize| {
            let each = span(y, 1).flat_map(|row| span(x, 0).map(move |column| (row, column)));
            let sum = each.map(|(row, column)| source(row * from[0] + column).extend(1.0) * weights[row]);
            let sum = sum.sum::<glam::Vec4>();
            sum.truncate() / sum.w
        };
        Self { size, colours: (0..size[0] * size[1]).map(|at| mean(at % size[0], at / size[0])).collect() }
    }

    pub fn resampled(&self, size: [usize; 2]) -> Self {
        Self::resized(self.size, |at| self.colours[at], size)
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Vec3]> {
        self.colours.chunks(self.size[0])
    }

    /// Each texel's direction, solid angle and colour.
    pub fn texels(&self) -> impl Iterator<Item = (Vec3, f32, Vec3)> {
        places(self.size).zip(&self.colours).map(|((direction, solid_angle), &colour)| (direction, solid_angle, colour))
    }

    pub fn edit(&mut self, mut edit: impl FnMut(Vec3, f32, &mut Vec3)) {
        places(self.size)
            .zip(&mut self.colours)
            .for_each(|((way, solid_angle), colour)| edit(way, solid_angle, colour));
    }

    /// Bilinear, at a place that [`place_of`] gave.
    pub fn at(&self, [across, down]: [f32; 2]) -> Vec3 {
        let [width, height] = self.size;
        let (x, y) = ((across + 1.0) * width as f32 - 0.5, (down * height as f32 - 0.5).max(0.0));
        let in_row = |row: usize| {
            let row = &self.colours[row.min(height - 1) * width..];
            row[x as usize % width].lerp(row[(x as usize + 1) % width], x.fract())
        };
        in_row(y as usize).lerp(in_row(y as usize + 1), y.fract())
    }
}

/// How far across and down a direction lies, from 0 to 1.
pub(super) fn place_of(direction: Vec3) -> [f32; 2] {
    [direction.x.atan2(-direction.z) / TAU + 0.5, direction.y.clamp(-1.0, 1.0).acos() / PI]
}

fn polar_angle(row: usize, rows: usize) -> f32 {
    (row as f32 + 0.5) / rows as f32 * PI
}

fn places([width, height]: [usize; 2]) -> impl Iterator<Item = (Vec3, f32)> {
    (0..height).flat_map(move |row| {
        let (sine, cosine) = polar_angle(row, height).sin_cos();
        let solid_angle = 2.0 * sine * (PI / 2.0 / height as f32).sin() * TAU / width as f32;
        (0..width).map(move |column| {
            let (x, z) = (((column as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos();
            (Vec3::new(x * sine, cosine, -z * sine), solid_angle)
        })
    })
}
