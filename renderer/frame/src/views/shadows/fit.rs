//! Where a picture's shadow views lie.
//!
//! The frustum is cut into slices, each twice as deep as the last, and each gets a view along the light with texels twice
//! as wide. A texel's width is a power of two, and its place is fixed in the world, so no shadow swims as the camera moves.
//! Nothing here has a memory, so a picture does not depend on those before it.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec2, DVec3, DVec4, Vec3Swizzles};
use vgeo_scene::{Camera, Projection, Settings};
use vgeo_shaders::constants::{MAX_SHADOW_VIEWS, SHADOW_FADE_PERCENT};

use crate::passes::PerShadow;
use crate::views::light::Light;

/// Texels round a slice that the filter reads.
const MARGIN: f64 = 3.0;
/// A view's edges lie on a grid of this many steps along its greatest side, so that small moves leave it as it is.
const STEPS: u32 = 16;

/// A view along the light. Its eye lies under all that it shades, and depth is the height over that: so floats are finest
/// at the receivers, however far off the casters are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Caster {
    pub camera: Camera,
    pub size: [u32; 2],
    /// The height at a depth of 1.
    pub height: f64,
    /// The longest side that a view of its picture can have.
    pub room_side: u32,
    /// Tells it from the other views of its picture, from frame to frame.
    pub level: i32,
    /// The camera of its picture, if that decides which objects there are.
    pub viewer: Option<Camera>,
}

impl Caster {
    pub fn texel(&self) -> f64 {
        self.camera.focal_px(self.size[1]).recip()
    }

    /// The size that its buffers need, where they had this one. They grow in a few steps, so that a moving camera seldom
    /// allocates.
    pub fn room_after(&self, room: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| room[axis].min(self.room_side).max(self.size[axis].next_multiple_of(self.room_side / 8)))
    }

    /// Tells whether a sphere may reach into the view, widened by `margin`. It errs towards yes by more than the GPU does.
    pub fn meeting(&self, margin: f64) -> impl Fn(DVec4) -> bool + use<> {
        let (eye, from_world) = (self.camera.eye, self.camera.basis().transpose());
        let half = DVec2::from(self.size.map(f64::from)) * self.texel() / 2.0 + margin;
        move |sphere| {
            let centre = from_world * (sphere.truncate() - eye);
            let radius = sphere.w * 1.001 + centre.length() * 1e-4;
            (centre.xy().abs() - half).max_element() <= radius && centre.z >= -radius - margin
        }
    }
}

/// What decides a picture's shadow views.
pub(crate) struct Fit<'a> {
    pub camera: &'a Camera,
    pub size: [u32; 2],
    pub settings: &'a Settings,
    pub light: &'a Light,
    pub bounds: [DVec3; 2],
    /// The height of a floor that is not drawn, but takes shadows.
    pub floor: Option<f64>,
    /// Nothing shows past this depth.
    pub reach: f64,
    /// The least and greatest depth in the picture, if they are known.
    pub seen: Option<[f64; 2]>,
    /// The longest side that the device can draw.
    pub device_side: u32,
}

impl Fit<'_> {
    /// From the finest. It has none if the frustum misses the world.
    pub fn casters(&self) -> PerShadow<Caster> {
        let [lower, upper] = self.bounds.map(|corner| corner - self.camera.eye);
        let farthest = lower.abs().max(upper.abs()).length().min(self.reach);
        let ahead = -self.camera.basis().z_axis;
        let Some([front, back]) = self.extent([0.0, farthest], DMat3::from_cols(ahead, ahead, ahead)) else {
            return PerShadow::new();
        };
        let [front, back] = [front.x.max(0.0), back.x.max(f64::MIN_POSITIVE)];
        if self.camera.is_orthographic() {
            return self.caster(self.level_at(1.0), [front, back]).into_iter().collect();
        }
        let guess = self.camera.eye.distance(self.camera.target).min(back) / 2.0;
        let nearest = self.seen.map_or(guess, |[nearest, _]| nearest).clamp(front.min(back), back);
        let last = self.level_at(back);
        let first = self.level_at(nearest).clamp(last + 1 - MAX_SHADOW_VIEWS as i32, last);
        let fade = f64::from(SHADOW_FADE_PERCENT) / 100.0;
        // The finest reaches to the eye, for what has come nearer since the depths were measured.
        let slice =
            |level: i32| [if level == first { 0.0 } else { fade * self.start_of(level) }, self.start_of(level + 1)];
        let fitted = |level: i32| self.caster(level, slice(level).map(|depth| depth.min(back)));
        (first..=last).map(fitted).skip_while(Option::is_none).map_while(|caster| caster).collect()
    }

    /// The depth from which a level serves.
    pub fn start_of(&self, level: i32) -> f64 {
        f64::from(level).exp2() * self.camera.focal_px(self.size[1]) / f64::from(self.settings.shadow_texel)
    }

    fn level_at(&self, depth: f64) -> i32 {
        (depth / self.start_of(0)).log2().floor().clamp(-200.0, 200.0) as i32
    }

    fn room_side(&self) -> u32 {
        let diagonal = DVec2::from(self.size.map(f64::from)).length();
        let wanted = (3.0 * diagonal / f64::from(self.settings.shadow_texel)).clamp(256.0, 1e6) as u32;
        wanted.min(self.settings.shadow_size).min(self.device_side) / STEPS * STEPS
    }

    fn caster(&self, level: i32, slice: [f64; 2]) -> Option<Caster> {
        let basis = Camera { up: self.light.up, ..Camera::looking_at(self.light.direction, DVec3::ZERO) }.basis();
        let (room_side, eye) = (self.room_side(), basis.transpose() * self.camera.eye);
        let snapped = |[lower, upper]: [DVec3; 2], texel: f64| {
            let step = texel * f64::from(room_side / STEPS);
            let [lower, upper] =
                [((eye + lower - MARGIN * texel) / step).floor(), ((eye + upper + MARGIN * texel) / step).ceil()];
            ((upper - lower).xy().max_element() <= f64::from(STEPS)).then_some((lower * step, upper * step, texel))
        };
        let (whole, texel) = (self.extent(slice, basis)?, f64::from(level).exp2());
        // A slice that is far deeper than wide, as through a long lens, is cut down to what the picture shows of it.
        let (lower, upper, texel) = snapped(whole, texel).or_else(|| {
            let shown = self.seen.and_then(|[nearest, farthest]| {
                let spare = (farthest - nearest) / 4.0 + 32.0 * texel;
                let [from, to] = [slice[0].max(nearest - spare), slice[1].min(farthest + spare)];
                self.extent([from, to], basis).filter(|_| from < to)
            });
            (0..64).find_map(|coarser| snapped(shown.unwrap_or(whole), texel * f64::from(coarser).exp2()))
        })?;
        let [least, most] = self.bounds;
        let top = (basis.z_axis * least).max(basis.z_axis * most).element_sum().max(upper.z);
        let (height, size) = (((top - lower.z) * 1.01).log2().ceil().exp2(), ((upper - lower).xy() / texel).round());
        let eye = basis * lower.midpoint(upper).with_z(lower.z);
        // A distant target keeps the direction exact, wherever the eye is.
        let target = eye - basis.z_axis * (eye.length() + height);
        let projection = Projection::Orthographic { height: size.y * texel };
        let camera = Camera { eye, target, up: basis.y_axis, projection };
        Some(Caster { camera, size: size.as_uvec2().into(), height, room_side, level, viewer: None })
    }

    /// The box, along three axes and from the eye, round what a slice of the frustum and the world's bounds share.
    fn extent(&self, slice: [f64; 2], axes: DMat3) -> Option<[DVec3; 2]> {
        let camera = Camera { eye: DVec3::ZERO, target: self.camera.target - self.camera.eye, ..*self.camera };
        let (picture, basis) = (DVec2::from(self.size.map(f64::from)), camera.basis());
        let padding = 1e-6 * self.bounds[0].distance(self.bounds[1]);
        let bounds = [self.bounds[0] - self.camera.eye - padding, self.bounds[1] - self.camera.eye + padding];
        let corners: [DVec3; 8] = std::array::from_fn(|nth| {
            let pixel = DVec2::new((nth & 1) as f64, (nth >> 1 & 1) as f64) * picture;
            let (origin, direction) = camera.ray(self.size, pixel.into());
            origin + direction * slice[nth >> 2]
        });
        let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        let on_faces = faces.into_iter().flat_map(|face| clipped(face.map(|nth| corners[nth]), bounds));
        let is_in_slice = |point: &DVec3| {
            let seen = basis.transpose() * *point;
            let half =
                picture / 2.0 / camera.focal_px(self.size[1]) * if camera.is_orthographic() { 1.0 } else { -seen.z };
            (slice[0]..=slice[1]).contains(&-seen.z) && seen.xy().abs().cmple(half).all()
        };
        let of_bounds = (0..8).map(|nth| DVec3::from_array([0, 1, 2].map(|axis| bounds[nth >> axis & 1][axis])));
        let points = on_faces.chain(of_bounds.filter(is_in_slice)).map(|point| [axes.transpose() * point; 2]);
        points.reduce(vgeo_scene::union)
    }
}

/// What lies in a box of a quad.
fn clipped(quad: [DVec3; 4], bounds: [DVec3; 2]) -> ArrayVec<DVec3, 16> {
    let mut polygon: ArrayVec<_, 16> = quad.into_iter().collect();
    for (side, axis) in (0..6).map(|nth| (nth / 3, nth % 3)) {
        let inside = |point: DVec3| (point[axis] - bounds[side][axis]) * [1.0, -1.0][side];
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let kept = edges.flat_map(|(&from, &to)| {
            let crosses = (inside(from) >= 0.0) != (inside(to) >= 0.0);
            let crossing = crosses.then(|| from.lerp(to, inside(from) / (inside(from) - inside(to))));
            (inside(from) >= 0.0).then_some(from).into_iter().chain(crossing)
        });
        polygon = kept.take(16).collect();
    }
    polygon
}
