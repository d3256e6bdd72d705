//! From the world to a rectangle of the screen, and back.

use egui::{Pos2, Rect, vec2};
use glam::{DMat3, DVec3};
use vgeo_scene::Camera;

#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    pub rect: Rect,
    pub basis: DMat3,
    /// Points for each world unit, at a depth of 1 in perspective.
    focal: f64,
}

impl Lens {
    pub fn new(camera: Camera, rect: Rect) -> Self {
        Self { camera, rect, basis: camera.basis(), focal: camera.focal_px(1) * f64::from(rect.height()) }
    }

    /// Right, up and depth.
    fn in_view(&self, point: DVec3) -> DVec3 {
        self.basis.transpose() * (point - self.camera.eye) * DVec3::new(1.0, 1.0, -1.0)
    }

    fn divisor(&self, depth: f64) -> f64 {
        if self.camera.is_orthographic() { 1.0 } else { depth }
    }

    fn on_screen(&self, seen: DVec3) -> Pos2 {
        let flat: DVec3 = seen * self.focal / self.divisor(seen.z);
        self.rect.center() + vec2(flat.x as f32, -flat.y as f32)
    }

    fn near(&self) -> f64 {
        self.camera.eye.distance(self.camera.target) * 1e-3
    }

    pub fn depth(&self, point: DVec3) -> f64 {
        self.in_view(point).z
    }

    /// The length in the world of one point of the screen, at a place.
    pub fn unit_at(&self, point: DVec3) -> f64 {
        self.divisor(self.depth(point)) / self.focal
    }

    /// `None` behind the eye.
    pub fn point(&self, point: DVec3) -> Option<Pos2> {
        let seen: DVec3 = self.in_view(point);
        (seen.z > self.near()).then(|| self.on_screen(seen)).filter(|at| at.is_finite())
    }

    /// The part of a segment that is in view.
    pub fn segment(&self, ends: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let [from, to]: [DVec3; 2] = ends.map(|end| self.in_view(end));
        let [across, up]: [f64; 2] =
            [self.rect.width(), self.rect.height()].map(|side| f64::from(side) / 2.0 / self.focal);
        let clearances = |seen: DVec3| {
            let (across, up): (f64, f64) = (across * self.divisor(seen.z), up * self.divisor(seen.z));
            [seen.z - self.near(), across - seen.x, across + seen.x, up - seen.y, up + seen.y]
        };
        let (mut start, mut end): (f64, f64) = (0.0, 1.0);
        for (first, second) in clearances(from).into_iter().zip(clearances(to)) {
            match (first < 0.0, second < 0.0) {
                (true, true) => return None,
                (true, false) => start = start.max(first / (first - second)),
                (false, true) => end = end.min(first / (first - second)),
                (false, false) => {}
            }
        }
        let shown: [Pos2; 2] = [start, end].map(|part| self.on_screen(from.lerp(to, part)));
        (start < end && shown.iter().all(|at| at.is_finite())).then_some(shown)
    }

    /// An origin, and a direction that gains one in depth at each step.
    pub fn ray(&self, at: Pos2) -> (DVec3, DVec3) {
        let flat = at - self.rect.center();
        let across: DVec3 = self.basis * DVec3::new(flat.x.into(), (-flat.y).into(), 0.0) / self.focal;
        match self.camera.is_orthographic() {
            true => (self.camera.eye + across, -self.basis.z_axis),
            false => (self.camera.eye, across - self.basis.z_axis),
        }
    }

    /// The point under `at` that is as deep as another.
    pub fn beside(&self, at: Pos2, other: DVec3) -> DVec3 {
        let (origin, direction): (DVec3, DVec3) = self.ray(at);
        origin + direction * self.depth(other)
    }

    /// As a fraction of the width and the height.
    pub fn fraction(&self, at: Pos2) -> [f32; 2] {
        ((at - self.rect.min) / self.rect.size()).into()
    }
}
