//! Cuts a triangle into pieces, and gives each to a near triangle of another surface.
//!
//! The quick way walks over that surface, cutting along the walls that stand on its edges. A piece that this leaves
//! too far away is searched for, and cut further until its bound is close to a distance that really occurs.

use std::cell::Cell;

use glam::{Mat4, Vec3A, Vec4};

use super::piece::{MAX_CORNERS, Piece};
use crate::boxes::{Boxes, extent_of};
use crate::shape::{Shape, squared_distance};
use crate::surface::NONE;

/// The most triangles that one piece walks over.
const LONGEST_WALK: usize = 48;
/// The most cuts of one piece in a search.
const DEEPEST_SEARCH: u32 = 12;
/// How far over a distance that really occurs a bound may be.
const SLACK: f32 = 1.1;

/// A triangle as four planes.
struct Prism {
    /// Takes a point to its heights over the three walls, positive inwards, and over the face.
    heights: Mat4,
    /// A point that is at most `h` outside every wall is at most `h` times this from the prism.
    sharpness: f32,
}

impl Prism {
    fn new([a, b, c]: [Vec3A; 3], normal: Vec3A) -> Self {
        let along = [b - a, c - b, a - c].map(|edge| edge / edge.length());
        let plane = |normal: Vec3A, through: Vec3A| normal.extend(-normal.dot(through));
        let [x, y, z] = along.map(|along| normal.cross(along));
        // Twice the sine of half of the least angle is the least chord between a corner's two edges.
        let chord = (0..3).map(|k| (along[k] + along[(k + 1) % 3]).length_squared()).fold(4.0, f32::min).sqrt();
        Self {
            heights: Mat4::from_cols(plane(x, a), plane(y, b), plane(z, c), plane(normal, a)).transpose(),
            sharpness: if normal == Vec3A::ZERO || chord < 1e-3 { f32::INFINITY } else { 2.01 / chord },
        }
    }

    fn heights(&self, point: Vec3A) -> Vec4 {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = self.heights;
        x_axis * point.x + w_axis + (y_axis * point.y + z_axis * point.z)
    }
}

/// Takes each piece, the triangle that it is given to, and a bound on the distance of all its points from that.
pub(super) trait Taker: FnMut(&Piece, u32, f32) {}

impl<T: FnMut(&Piece, u32, f32)> Taker for T {}

pub(super) struct Cover<'a> {
    shape: &'a Shape,
    prisms: Vec<Prism>,
    boxes: Option<Boxes>,
    /// A piece may reach this far past a wall without being cut.
    margin: f32,
    /// A piece that is this near its triangle needs no better one.
    tolerance: f32,
    rounding: f32,
    /// The triangles that the piece in hand has come over.
    trail: Vec<u32>,
}

impl<'a> Cover<'a> {
    pub fn new(shape: &'a Shape, expected: f32, rounding: f32) -> Self {
        let prisms =
            shape.normals.iter().enumerate().map(|(t, &normal)| Prism::new(shape.corners(t), normal)).collect();
        let tolerance = expected.max(0.25).max(16.0 * rounding);
        Self { shape, prisms, boxes: None, margin: tolerance * (SLACK - 1.0), tolerance, rounding, trail: vec![] }
    }

    /// Hands out the pieces of a triangle.
    pub fn triangle(&mut self, corners: [Vec3A; 3], start: u32, take: &mut impl Taker) {
        if start == NONE {
            self.search(&Piece::new(corners), 0, 0, take);
        } else if self.shape.corners(start as usize) == corners {
            take(&Piece::new(corners), start, 0.0);
        } else {
            self.walk(&mut Piece::new(corners), start, take);
        }
    }

    fn walk(&mut self, piece: &mut Piece, mut triangle: u32, take: &mut impl Taker) {
        let trail_length = self.trail.len();
        let (mut heights, mut beyond) = ([Vec4::ZERO; MAX_CORNERS], Piece::EMPTY);
        // The walls of this triangle that have been dealt with.
        let mut closed = 0;
        loop {
            let prism = &self.prisms[triangle as usize];
            let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
            for (height, &corner) in heights.iter_mut().zip(piece.corners()) {
                *height = prism.heights(corner);
                (low, high) = (low.min(*height), high.max(*height));
            }
            let crossed = low.cmplt(Vec4::splat(-self.margin)).bitmask() & 7 & !closed;
            if crossed == 0 || self.trail.len() >= LONGEST_WALK {
                self.settle(piece, triangle, [low, high], take);
                break;
            }
            let passed = crossed & high.cmple(Vec4::splat(self.margin)).bitmask();
            let wall = if passed != 0 { passed } else { crossed }.trailing_zeros() as usize;
            closed |= 1 << wall;
            let twin = self.shape.twins[3 * triangle as usize + wall];
            if twin == NONE || self.trail.contains(&(twin / 3)) {
                continue;
            }
            self.trail.push(triangle);
            if passed != 0 {
                (triangle, closed) = (twin / 3, 1 << (twin % 3));
                continue;
            }
            if piece.cut(|corner| heights[corner % MAX_CORNERS].as_ref()[wall], &mut beyond) {
                self.walk(&mut beyond, twin / 3, take);
            }
            self.trail.pop();
        }
        self.trail.truncate(trail_length);
    }

    /// Gives a piece to a triangle, knowing the least and the greatest of its heights.
    fn settle(&mut self, piece: &Piece, triangle: u32, [low, high]: [Vec4; 2], take: &mut impl Taker) {
        let outside = (-Vec3A::from_vec4(low).min_element()).max(0.0) + self.rounding;
        let (aside, above) = (outside * self.prisms[triangle as usize].sharpness, high.w.max(-low.w));
        let distance = if aside <= 2.0 * self.margin {
            (aside * aside + above * above).sqrt()
        } else {
            self.farthest(piece, triangle).0
        };
        if distance <= self.tolerance {
            take(piece, triangle, distance + self.rounding);
        } else {
            self.search(piece, triangle, 0, take);
        }
    }

    /// The distance from a triangle of the piece's farthest corner, and that corner.
    fn farthest(&self, piece: &Piece, triangle: u32) -> (f32, Vec3A) {
        let corners = self.shape.corners(triangle as usize);
        let squares = piece.corners().iter().map(|&corner| (squared_distance(corner, corners), corner));
        let (squared, corner) = squares.fold((-1.0, Vec3A::ZERO), |far, next| if next.0 > far.0 { next } else { far });
        (squared.sqrt(), corner)
    }

    fn nearest(&mut self, point: Vec3A, guess: u32) -> u32 {
        let shape = self.shape;
        let all = || Boxes::new((0..shape.triangles.len()).map(|triangle| extent_of(shape.corners(triangle))));
        let (mut best, least) = (guess, Cell::new(squared_distance(point, shape.corners(guess as usize))));
        let may_be_nearer = |[low, high]: [Vec3A; 2]| point.distance_squared(point.max(low).min(high)) < least.get();
        self.boxes.get_or_insert_with(all).each(may_be_nearer, |triangle| {
            let squared = squared_distance(point, shape.corners(triangle));
            if squared < least.get() {
                best = triangle as u32;
                least.set(squared);
            }
        });
        self.tolerance = self.tolerance.max(least.get().sqrt() * SLACK);
        best
    }

    #[inline(never)]
    fn search(&mut self, piece: &Piece, guess: u32, depth: u32, take: &mut impl Taker) {
        let triangle = self.nearest(piece.centre(), guess);
        let (distance, corner) = self.farthest(piece, triangle);
        if distance > self.tolerance {
            self.nearest(corner, triangle);
        }
        if distance <= self.tolerance || depth == DEEPEST_SEARCH {
            return take(piece, triangle, distance + self.rounding);
        }
        // Along the wall that the far corner is most outside of, if that parts the piece well.
        let prism = &self.prisms[triangle as usize];
        let wall = Vec3A::from_vec4(prism.heights(corner)).min_position();
        let height = |point: Vec3A| prism.heights(point)[wall];
        let (mut within, mut beyond) = (*piece, Piece::EMPTY);
        let parts_well = height(corner) < -self.tolerance / 2.0 && height(piece.centre()) > 0.0;
        let is_cut = parts_well && within.cut(|corner| height(piece.corners()[corner]), &mut beyond);
        for half in if is_cut { [within, beyond] } else { piece.halves() } {
            let distance = self.farthest(&half, triangle).0;
            if distance <= self.tolerance {
                take(&half, triangle, distance + self.rounding);
            } else {
                self.search(&half, triangle, depth + 1, take);
            }
        }
    }
}
