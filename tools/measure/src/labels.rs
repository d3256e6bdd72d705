//! A scene's measurements, its notes and a scale bar, drawn into a picture.

use glam::{DVec2, DVec3, Vec3Swizzles};
use tiny_skia::{FillRule, LineCap, Paint, PathBuilder, PixmapMut, Stroke, Transform};
use vgeo_frame::ViewOptions;
use vgeo_scene::{ObjectId, Pin};

use crate::sheet::{INK, PAPER, Sheet, picture};
use crate::{Scene, Shot};

const AMBER: [u8; 4] = [255, 196, 64, 255];

impl Shot {
    /// Draws them into its picture, as the scene now stands.
    pub fn label(&mut self, scene: &Scene) {
        let (world, ViewOptions { camera, size, category_mask, .. }) = (&scene.world, &self.options);
        let is_shown = |id: ObjectId| world.rules(id).is_shown(*category_mask);
        let place_of = |pin: &Pin| scene.place_of(pin).filter(|_| is_shown(ObjectId::from_index(pin.object as u32)));
        let (mut sheet, lens) = (Sheet::new([1, 1], (size[1] / 40).max(14)), Lens(&self.options));
        sheet.image = picture(*size, &self.picture);
        let labels = scene.annotations.labels(place_of);
        for label in &labels {
            let segments = label.points.windows(2).filter_map(|ends| lens.segment([ends[0], ends[1]]));
            stroke(&mut sheet, segments, label.points.iter().filter_map(|&point| lens.point(point)), AMBER);
        }
        for label in labels.iter().filter(|label| !label.text.is_empty()) {
            lens.point(label.at).into_iter().for_each(|at| caption(&mut sheet, at, &label.text, AMBER));
        }
        let centre = f64::from(self.depth[(size[1] / 2 * size[0] + size[0] / 2) as usize]);
        let (depth, name) =
            if centre > 0.0 { (centre, "centre") } else { (camera.eye.distance(camera.target), "target") };
        let unit = lens.divisor(depth) / camera.focal_px(size[1]);
        let (length, words) = scene.annotations.scale_bar(unit * f64::from(size[0]) / 5.0);
        let words = if camera.is_orthographic() { words } else { format!("{words} at the {name}") };
        let half = (length / unit).max(words.chars().count() as f64 * f64::from(sheet.pitch())) / 2.0;
        let middle = DVec2::new(half, f64::from(size[1])) + DVec2::new(1.0, -1.0) * f64::from(sheet.line);
        let ends = [-0.5, 0.5].map(|side| middle + DVec2::X * side * length / unit);
        stroke(&mut sheet, [ends], ends, INK);
        caption(&mut sheet, middle, &words, INK);
        self.picture = sheet.image.into_raw();
    }
}

struct Lens<'a>(&'a ViewOptions);

impl Lens<'_> {
    fn divisor(&self, depth: f64) -> f64 {
        if self.0.camera.is_orthographic() { 1.0 } else { depth }
    }

    /// How far a point lies beyond a plane just before the eye.
    fn ahead(&self, point: DVec3) -> f64 {
        let camera = &self.0.camera;
        (camera.eye - point).dot(camera.basis().z_axis) - camera.eye.distance(camera.target) * 1e-3
    }

    fn pixel(&self, point: DVec3) -> DVec2 {
        let ViewOptions { camera, size, .. } = self.0;
        let seen = camera.basis().transpose() * (point - camera.eye);
        let offset = seen.xy() * DVec2::new(1.0, -1.0) * camera.focal_px(size[1]) / self.divisor(-seen.z);
        DVec2::from(size.map(f64::from)) / 2.0 + offset
    }

    /// `None` outside the picture.
    fn point(&self, point: DVec3) -> Option<DVec2> {
        let is_inside = |at: &DVec2| at.cmpge(DVec2::ZERO).all() && at.cmplt(self.0.size.map(f64::from).into()).all();
        Some(self.pixel(point)).filter(|at| self.ahead(point) > 0.0 && is_inside(at))
    }

    /// The part of it that lies before the eye.
    fn segment(&self, ends: [DVec3; 2]) -> Option<[DVec2; 2]> {
        let [from, to] = ends.map(|end| self.ahead(end));
        let kept = |end: DVec3| if self.ahead(end) > 0.0 { end } else { ends[0].lerp(ends[1], from / (from - to)) };
        (from.max(to) > 0.0).then(|| ends.map(|end| self.pixel(kept(end))))
    }
}

/// Lines and dots, with a dark edge.
fn stroke(
    sheet: &mut Sheet,
    lines: impl IntoIterator<Item = [DVec2; 2]>,
    dots: impl IntoIterator<Item = DVec2>,
    colour: [u8; 4],
) {
    let (thin, mut path, mut discs) = (sheet.line as f32 / 9.0, PathBuilder::new(), PathBuilder::new());
    for [from, to] in lines.into_iter().map(|ends| ends.map(|end| end.as_vec2())) {
        path.move_to(from.x, from.y);
        path.line_to(to.x, to.y);
    }
    dots.into_iter().for_each(|at| discs.push_circle(at.x as f32, at.y as f32, 1.5 * thin));
    let ((width, height), paths) = (sheet.image.dimensions(), [path.finish(), discs.finish()]);
    let mut pixels = PixmapMut::from_bytes(&mut sheet.image, width, height).expect("it has four bytes for each pixel");
    for (width, [red, green, blue, alpha]) in [(2.2 * thin, PAPER), (thin, colour)] {
        let (mut paint, pen) = (Paint::default(), Stroke { width, line_cap: LineCap::Round, ..Stroke::default() });
        paint.set_color_rgba8(red, green, blue, alpha);
        paths.iter().flatten().for_each(|path| pixels.stroke_path(path, &paint, &pen, Transform::identity(), None));
        paths[1]
            .iter()
            .for_each(|discs| pixels.fill_path(discs, &paint, FillRule::Winding, Transform::identity(), None));
    }
}

/// Words on a dark ground, just over a place.
fn caption(sheet: &mut Sheet, at: DVec2, text: &str, colour: [u8; 4]) {
    let (line, pad) = (sheet.line, sheet.line / 4);
    let width = (text.chars().count() as f32 * sheet.pitch()).ceil() as u32 + 2 * pad;
    let left = (at.x as u32).saturating_sub(width / 2).min(sheet.image.width().saturating_sub(width));
    let top = (at.y as u32).saturating_sub(line * 3 / 2);
    sheet.fill([left, top, width, line], PAPER);
    sheet.write([left + pad, top, width], text, colour);
}
