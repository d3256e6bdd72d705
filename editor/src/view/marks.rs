//! All that is drawn over the picture in the world's own space.

use std::cell::RefCell;

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, vec2};
use glam::{DAffine3, DVec3, Vec3};
use vgeo_scene::{Camera, Label, Plane};

use super::Half;
use crate::document::{Key, name_of};
use crate::inspect::{Cluster, Inspection};
use crate::panels::Relative;
use crate::render::{Figure, Lines};
use crate::state::State;
use crate::ui::{ACCENT, CHILD, FROZEN, PARENT, SELECTED, line_colour, translucent};

/// How strong a line is where a surface hides it.
const HIDDEN: f32 = 0.1;
/// A cluster that spans more of the view's height than this is only outlined, as its fill would hide the picture.
const MOST_FILLED: f32 = 0.4;
const PATH_STEPS: usize = 96;
/// Of the selected objects.
const MOST_BOXES: usize = 32;

pub struct Marks<'a> {
    pub half: &'a Half<'a>,
    pub painter: &'a Painter,
    pub state: &'a State,
    /// Where labels stand already.
    pub labels: RefCell<Vec<Rect>>,
}

impl Marks<'_> {
    pub fn paint(&self, lit: Option<Relative>) {
        let viewing = &self.state.viewing;
        let traced = self.state.frame.iter().flat_map(|frame| frame.figures.iter());
        for figures in traced.filter(|figures| viewing.lines.contains(&figures.kind)) {
            let stroke: Stroke = Stroke::new(1.0, translucent(line_colour(figures.kind), viewing.line_opacity));
            figures.shown.iter().for_each(|figure| self.figure(figure, stroke));
        }
        self.rulers();
        if viewing.lines.contains(&Lines::Frusta) {
            self.cameras();
        }
        let sections = &self.state.document().annotations.sections;
        sections.clip_box.iter().for_each(|&corners| self.figure(&Figure::between(corners), Stroke::new(1.0, ACCENT)));
        sections.planes.iter().for_each(|plane| self.plane(plane));
        match viewing.member.and_then(|_| self.state.selection_bounds()).map(Figure::between) {
            Some(Figure::Box(corners)) => {
                edges(corners).for_each(|ends| self.segment(ends, Stroke::new(1.5, SELECTED)))
            }
            _ => self.buried(),
        }
        self.state.inspection.iter().for_each(|inspection| self.inspection(inspection, lit));
    }

    fn segment(&self, ends: [DVec3; 2], stroke: Stroke) {
        self.half.drawn.segment(ends).map(|ends| self.painter.line_segment(ends, stroke));
    }

    /// Fades a stroke whose point lies behind the picture's surface.
    fn faded_at(&self, point: DVec3, slack: f64, stroke: Stroke) -> Stroke {
        let lens = &self.half.drawn;
        let surface: Option<f64> = lens.point(point).and_then(|at| self.half.picture?.depth_at(lens.fraction(at)));
        let hidden: bool = surface.is_some_and(|depth| depth + slack < lens.depth(point));
        Stroke { color: translucent(stroke.color, if hidden { HIDDEN } else { 1.0 }), ..stroke }
    }

    fn figure(&self, figure: &Figure, stroke: Stroke) {
        match *figure {
            Figure::Box(corners) => {
                for [from, to] in edges(corners) {
                    self.segment([from, to], self.faded_at(from.midpoint(to), from.distance(to) / 8.0, stroke));
                }
            }
            // From nearer than this a sphere has no outline that a circle could stand for.
            Figure::Sphere(centre, radius) if self.half.drawn.depth(centre) > radius * 1.2 => {
                if let Some(at) = self.half.drawn.point(centre) {
                    let shown: f32 = (radius / self.half.drawn.unit_at(centre)).min(1e4) as f32;
                    self.painter.circle_stroke(at, shown, self.faded_at(centre, radius, stroke));
                }
            }
            Figure::Sphere(..) => {}
        }
    }

    fn label(&self, at: Pos2, text: &str, colour: Color32) {
        let galley = self.painter.layout_no_wrap(text.to_owned(), FontId::proportional(12.0), colour);
        let first: Rect = Align2::CENTER_BOTTOM.anchor_size(at - vec2(0.0, 9.0), galley.size());
        let mut labels = self.labels.borrow_mut();
        // A label climbs over those in its way, and is left out of a crowd.
        let mut places = (0..6).map(|step| first.translate(vec2(0.0, -10.0 * step as f32)));
        let Some(rect) = places.find(|place| !labels.iter().any(|other| other.expand(4.0).intersects(*place))) else {
            return;
        };
        labels.push(rect);
        self.painter.rect_filled(rect.expand2(vec2(4.0, 1.5)), 3.0, Color32::from_black_alpha(215));
        self.painter.galley(rect.min, galley, colour);
    }

    fn cameras(&self) {
        let (viewing, document) = (&self.state.viewing, self.state.document());
        let colour: Color32 = translucent(line_colour(Lines::Frusta), viewing.line_opacity);
        match (viewing.frozen_culling, viewing.frozen_lod) {
            (Some(culling), Some(lod)) if culling == lod => self.frustum(&lod, 1.5, "frozen culling and LOD", FROZEN),
            (culling, lod) => {
                culling.iter().for_each(|camera| self.frustum(camera, 1.5, "frozen culling", FROZEN));
                lod.iter().for_each(|camera| self.frustum(camera, 0.2, "frozen LOD", FROZEN));
            }
        }
        if viewing.split {
            self.frustum(&viewing.cameras[1 - self.half.index], 0.2, "other half", ACCENT);
        }
        for (index, named) in document.cameras.iter().enumerate() {
            let colour: Color32 = if viewing.selected_camera == Some(index) { SELECTED } else { colour };
            self.frustum(&named.camera, 0.2, &named.name, colour);
        }
        for (path, flight) in
            document.paths.iter().filter_map(|path| Some((path, path.flight(&document.cameras).ok()?)))
        {
            let along = |step: usize| step as f64 / PATH_STEPS as f64 * path.seconds();
            let eyes: Vec<DVec3> = (0..=PATH_STEPS).filter_map(|step| Some(flight.at(along(step))?.eye)).collect();
            if !eyes.iter().any(|eye| self.is_here(*eye)) && viewing.playhead.is_none_or(|head| !head.playing) {
                eyes.chunks_exact(2).for_each(|dash| self.segment([dash[0], dash[1]], Stroke::new(1.0, colour)));
            }
        }
    }

    fn is_here(&self, eye: DVec3) -> bool {
        let here: &Camera = &self.half.drawn.camera;
        eye.distance(here.eye) < here.eye.distance(here.target) * 0.02
    }

    /// As deep as `part` of the way to its target.
    fn frustum(&self, camera: &Camera, part: f64, name: &str, colour: Color32) {
        if self.is_here(camera.eye) {
            return;
        }
        let (size, depth): ([u32; 2], f64) = (self.state.size(), camera.eye.distance(camera.target) * part);
        self.figure(
            &Figure::Box(std::array::from_fn(|corner| {
                let (origin, direction) =
                    camera.ray(size, [0, 1].map(|axis| f64::from(size[axis] * (corner as u32 >> axis & 1))));
                origin + direction * depth * (corner >> 2) as f64
            })),
            Stroke::new(1.2, colour),
        );
        if let Some(at) = self.half.drawn.point(camera.eye) {
            self.painter.circle_filled(at, 4.0, colour);
            self.label(at, name, colour);
        }
    }

    fn plane(&self, plane: &Plane) {
        let (Some([min, max]), Some(normal)) = (self.state.focus_bounds(), plane.normal.as_dvec3().try_normalize())
        else {
            return;
        };
        let centre: DVec3 = min.midpoint(max) - normal * normal.dot(min.midpoint(max) - plane.point);
        let (first, second): (DVec3, DVec3) = normal.any_orthonormal_pair();
        let [first, second]: [DVec3; 2] = [first, second].map(|way| way * way.abs().dot(max - min) * 0.55);
        let corners: [DVec3; 5] = [first + second, first - second, -first - second, second - first, first + second];
        corners
            .windows(2)
            .for_each(|ends| self.segment([centre + ends[0], centre + ends[1]], Stroke::new(1.0, ACCENT)));
    }

    fn shows(&self, key: Key) -> bool {
        self.state.document().objects.get(key).is_some_and(|object| self.state.shows(key, object))
    }

    fn inspection(&self, inspection: &Inspection, lit: Option<Relative>) {
        let subject = &inspection.subject;
        let is_shown =
            subject.member().map_or_else(|| self.shows(subject.key), |member| self.state.shows_member(member));
        let Some(placed) = inspection.transform(self.state).filter(|_| is_shown) else { return };
        let (relatives, colour, only): (&[Cluster], Color32, Option<usize>) = match lit {
            Some(Relative::Parents(only)) => (&inspection.parents, PARENT, only),
            Some(Relative::Children(only)) => (&inspection.children, CHILD, only),
            None => (&[], PARENT, None),
        };
        for (index, relative) in relatives.iter().enumerate() {
            self.cluster(relative, &placed, colour, only.is_none_or(|only| only == index));
        }
        self.cluster(&inspection.cluster, &placed, SELECTED, lit.is_none());
        let container = &inspection.subject.container;
        if let Some(part) = inspection.subject.part.filter(|_| container.part_count() > 1) {
            self.figure(&Figure::of_aabb(&placed, &container.part(part).aabb), Stroke::new(1.0, ACCENT));
        }
    }

    fn cluster(&self, cluster: &Cluster, world_from_mesh: &DAffine3, colour: Color32, filled: bool) {
        let placed = |point: Vec3| world_from_mesh.transform_point3(point.as_dvec3());
        let mut mesh: Mesh = Mesh::default();
        for triangle in cluster.triangles.iter().filter(|_| filled) {
            if let [Some(a), Some(b), Some(c)] = triangle.map(|corner| self.half.drawn.point(placed(corner))) {
                let first: u32 = mesh.vertices.len() as u32;
                [a, b, c].into_iter().for_each(|at| mesh.colored_vertex(at, translucent(colour, 0.4)));
                mesh.add_triangle(first, first + 1, first + 2);
            }
        }
        let is_whole = mesh.indices.len() == 3 * cluster.triangles.len();
        if is_whole && mesh.calc_bounds().size().max_elem() < MOST_FILLED * self.half.drawn.rect.height() {
            self.painter.add(Shape::mesh(mesh));
        }
        cluster.border.iter().for_each(|edge| self.segment(edge.map(placed), Stroke::new(1.5, colour)));
    }

    fn rulers(&self) {
        let mut labels = self.state.document().annotations.labels(|pin| self.state.shown_place(pin));
        let points: Vec<_> = self.state.viewing.draft.iter().filter_map(|pin| self.state.shown_place(pin)).collect();
        labels.push(Label { points, at: DVec3::ZERO, text: String::new() });
        for Label { points, at, text } in &labels {
            for stroke in [Stroke::new(3.5, Color32::BLACK), Stroke::new(1.5, SELECTED)] {
                points.windows(2).for_each(|ends| self.segment([ends[0], ends[1]], stroke));
            }
            for dot in points.iter().filter_map(|&point| self.half.drawn.point(point)) {
                self.painter.circle(dot, 3.5, SELECTED, Stroke::new(1.0, Color32::BLACK));
            }
            self.half
                .drawn
                .point(*at)
                .filter(|_| !text.is_empty())
                .into_iter()
                .for_each(|at| self.label(at, text, SELECTED));
        }
    }

    /// The outline shows only what is seen of an object, so one that is hidden gets its box and its name.
    fn buried(&self) {
        let (State { sources, viewing, .. }, lens) = (self.state, &self.half.drawn);
        let models =
            self.state.selected().filter(|&(key, object)| object.terrain.is_none() && self.state.shows(key, object));
        for (_, object) in models.take(MOST_BOXES) {
            let Some(corners @ [min, max]) = sources.bounds(object, viewing.seconds) else { continue };
            let Some(at) = lens.point(min.midpoint(max)) else { continue };
            let is_hidden = |point: DVec3| {
                let seen = lens.point(point).and_then(|at| self.half.picture?.point_at(lens.fraction(at)));
                let is_own = |seen: DVec3| seen.clamp(min, max).distance(seen) <= 3.0 * lens.unit_at(seen);
                seen.is_some_and(|seen| !is_own(seen) && lens.depth(seen) < lens.depth(point))
            };
            // A picture that stays on the device has no depth here, so the box is always drawn.
            let is_buried =
                is_hidden(min.midpoint(max)) && is_hidden(min.midpoint(max).with_y(min.y + (max.y - min.y) * 0.8));
            if is_buried || self.half.picture.is_some_and(|picture| picture.depth.is_empty()) {
                let Figure::Box(corners) = Figure::between(corners) else { continue };
                edges(corners).for_each(|ends| self.segment(ends, Stroke::new(1.0, SELECTED)));
            }
            if is_buried {
                self.label(at, &format!("{}, out of sight", name_of(object)), SELECTED);
            }
        }
    }
}

fn edges(corners: [DVec3; 8]) -> impl Iterator<Item = [DVec3; 2]> {
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit])).filter(|[from, to]| from != to);
    edges.map(move |edge| edge.map(|corner| corners[corner]))
}
