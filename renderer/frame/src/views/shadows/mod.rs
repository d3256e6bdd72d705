//! A picture's shadow views. Each is a [`View`] of depth alone, which is drawn again only when what it shows may differ.

mod fit;

use bytemuck::Zeroable;
use glam::{DMat3, DVec3, Vec3};
use vgeo_gpu::{DeviceInfo, Graph};
use vgeo_scene::{Metric, Mode, ObjectId, Settings, World};
use vgeo_shaders::layout::{Cascade, ShadowUniforms};

use super::light::Light;
use super::options::most_samples;
use super::{Output, ShadowReport, Update, View, ViewOptions};
use crate::RenderError;
use crate::passes::Pipelines;
use crate::streaming::Streaming;
pub(crate) use fit::Caster;
use fit::Fit;

/// Views that stay allocated beyond those in use, at least and at most, so that a moving camera seldom allocates.
const SPARE: [usize; 2] = [1, 4];
/// The size under which an instance casts by its impostor, in texels, over `far.size`.
const SHADOW_FAR_SIZE: f32 = 2.0;

#[derive(Default)]
pub(super) struct Shadows {
    /// Those in use come first, from the finest.
    slots: Vec<Slot>,
    used: usize,
    /// The greatest width and height that any has had, rounded up. Each has room for that, as they exchange slices.
    room: [u32; 2],
    /// The least and greatest depth of the picture's surfaces, as they were last measured.
    pub seen: Option<[f64; 2]>,
    /// Whether any frame has been shown. Until then the first phase of an unfinished one is measured.
    pub has_been_shown: bool,
}

struct Slot {
    view: View,
    /// The world's version, and the count of reloaded shaders, that it is known to be right for.
    right_for: (u64, u32),
}

/// What a frame of a picture did about its shadows.
#[derive(Clone, Copy)]
pub(super) struct Planned {
    pub uniforms: ShadowUniforms,
    pub views_drawn: u32,
    pub fitted: Fitted,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Fitted {
    /// The frame was not to be shown, so its shadows waited.
    #[default]
    PutOff,
    /// To a range of depths, or to a guess.
    To(Option<[f64; 2]>),
}

impl Default for Planned {
    fn default() -> Self {
        Self { uniforms: ShadowUniforms::zeroed(), views_drawn: 0, fitted: Fitted::PutOff }
    }
}

impl Shadows {
    /// Those in use, from the finest.
    pub fn views(&self) -> impl Iterator<Item = &View> + Clone {
        self.slots[..self.used].iter().map(|slot| &slot.view)
    }

    /// The spare ones too, which may still have frames in flight.
    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut View> {
        self.slots.iter_mut().map(|slot| &mut slot.view)
    }

    /// Whether each has been heard from, and would come out the same again.
    pub fn are_steady(&self, streaming: &Streaming) -> bool {
        self.views().all(|view| view.is_outdated(streaming) == Some(false))
    }

    pub fn reports(&self) -> impl Iterator<Item = ShadowReport> {
        self.views().filter_map(|view| {
            let (caster, report) = (view.options.caster?, view.report());
            let (threshold_used, counters) = (report.threshold_used, report.counters);
            Some(ShadowReport { size: caster.size, texel: caster.texel(), threshold_used, counters })
        })
    }

    /// The options of a picture that shows the cut of one of its shadow views, if it asks for that and has the view.
    pub fn looked_at(&self, options: &ViewOptions, update: &Update<'_>, device: &DeviceInfo) -> Option<ViewOptions> {
        let nth = options.settings.overlay_shadow_view.checked_sub(1).filter(|_| options.caster.is_none())?;
        let light = Light::new(&options.settings, options.culling_camera(), update.world);
        // It goes on to the finest that there can be, as the picture's own depths are not drawn.
        let fit = Fit { seen: Some([0.0, f64::MAX / 2.0]), ..self.fit(options, &light, update.world, device)? };
        let casters = fit.casters();
        let caster = casters.iter().rev().nth(nth as usize).or(casters.first())?;
        Some(casting(options, *caster, update))
    }

    /// Plans a frame of each view that needs one. `has_new_vetoes` says that a callback has changed its answer.
    pub fn plan(
        &mut self,
        graph: &mut Graph,
        pipelines: &mut Pipelines,
        update: &Update<'_>,
        options: &ViewOptions,
        light: &Light,
        has_new_vetoes: bool,
    ) -> Result<Planned, RenderError> {
        let (is_lit, fitted) = (light.colour != Vec3::ZERO || options.mode == Mode::Shadow, Fitted::To(self.seen));
        let Some(fit) = self.fit(options, light, update.world, graph.gpu().info()).filter(|_| is_lit) else {
            self.used = 0;
            return Ok(Planned { fitted, ..Planned::default() });
        };
        let casters = fit.casters();
        self.assign(&casters, options, update);
        self.room = casters.iter().fold(self.room, |room, caster| caster.room_after(room));
        let (update, mut views_drawn) = (&Update { may_skip: false, view_count: 2, ..*update }, 0);
        for (slot, caster) in self.slots.iter_mut().zip(&casters) {
            let (view, now) = (&mut slot.view, (update.world.version(), pipelines.reloads));
            view.options = casting(options, *caster, update);
            (view.options.camera, view.options.size) = (caster.camera, caster.size);
            (view.options.output, view.options.mode) = (Output::Depth, Default::default());
            (view.options.track_seen, view.options.outlined, view.options.samples) = (false, Vec::new(), 1);
            view.options.background = Default::default();
            view.options.settings = without_looks(view.options.settings);
            let is_kept = options.settings.shadow_cache
                && !has_new_vetoes
                && view.state.planned.is_none()
                && view.state.last.as_ref().is_some_and(|last| last.options == view.options)
                && slot.right_for.1 == now.1
                && !update.scene.instances.touched.has_touched(slot.right_for.0, caster.meeting(0.0))
                && view.is_outdated(update.streaming) != Some(true);
            slot.right_for = now;
            if !is_kept {
                view.state.room.texels = self.room;
                view.plan(graph, pipelines, update)?;
                views_drawn += 1;
            }
        }
        let (used, spare) = self.slots.split_at_mut(self.used);
        let like = used.first().and_then(|slot| slot.view.state.planned.as_ref());
        for slot in spare.iter_mut().filter(|slot| slot.view.state.room.texels != self.room) {
            let Some(like) = like else { break };
            slot.view.state.make_room(graph, &like.setup)?;
            (slot.view.state.room.texels, slot.view.state.last) = (self.room, None);
        }
        Ok(Planned { uniforms: uniforms(&fit, &casters), views_drawn, fitted })
    }

    fn fit<'a>(
        &self,
        options: &'a ViewOptions,
        light: &'a Light,
        world: &World,
        device: &DeviceInfo,
    ) -> Option<Fit<'a>> {
        let (camera, settings) = (options.culling_camera(), &options.settings);
        let is_hazy = settings.shade_haze > 0.0 && !camera.is_orthographic();
        // The haze closes at a distance along the ground, which lies farther from an eye above it.
        let reach = world.haze_range(camera).filter(|_| is_hazy).map_or(f64::MAX, |range| range * 1.25);
        let mut bounds = world.bounds()?;
        let floor = (settings.shade_ground && !world.has_terrain()).then(|| world.extent()).flatten().map(|it| it[0].y);
        if let Some(floor) = floor {
            // As far as the top's shadow falls, unless the light is so low that it has no end.
            let cast = light.direction * (floor - bounds[1].y) / light.direction.y.max(0.1);
            bounds = vgeo_scene::union(bounds, bounds.map(|corner| (corner + cast).with_y(floor)));
        }
        let device_side = device.max_picture_side.min(most_samples(device).isqrt() as u32);
        Some(Fit { camera, size: options.size, settings, light, bounds, floor, reach, seen: self.seen, device_side })
    }

    /// Puts a view in each of the first slots: the one that had the level, or else one that no level wants.
    fn assign(&mut self, casters: &[Caster], options: &ViewOptions, update: &Update<'_>) {
        self.used = casters.len();
        let level_of = |slot: &Slot| slot.view.options.caster.map(|caster| caster.level);
        while self.slots.len() < self.used + SPARE[0] {
            let mut view = View::new(ViewOptions::new(options.camera, [1, 1]));
            view.join(update.scene);
            self.slots.push(Slot { view, right_for: (0, 0) });
        }
        for (nth, caster) in casters.iter().enumerate() {
            let is_wanted = |slot: &Slot| casters[nth..].iter().any(|wanted| Some(wanted.level) == level_of(slot));
            let rest = &self.slots[nth..];
            let own = rest.iter().position(|slot| level_of(slot) == Some(caster.level));
            let found = own.or_else(|| rest.iter().position(|slot| !is_wanted(slot))).unwrap_or(0);
            self.slots.swap(nth, nth + found);
        }
        self.slots.truncate(self.used + SPARE[1]);
    }
}

/// A picture's options, with the cut of one of its shadow views in place of its own.
fn casting(picture: &ViewOptions, caster: Caster, update: &Update<'_>) -> ViewOptions {
    let (meets, ruled) = (caster.meeting(0.0), &update.scene.instances.with_distances);
    let mut bounds = ruled.iter().flat_map(|&id| update.world.object_bounds(ObjectId::from_index(id)));
    let is_viewed = update.world.has_callbacks()
        || bounds.any(|[lower, upper]| meets(lower.midpoint(upper).extend(lower.distance(upper) / 2.0)));
    let viewer = is_viewed.then(|| *picture.culling_camera());
    let mut options = picture.clone();
    (options.caster, options.cull_camera, options.lod_camera) =
        (Some(Caster { viewer, ..caster }), Some(caster.camera), None);
    let settings = &mut options.settings;
    (settings.lod_threshold, settings.stream_preload, settings.far_hysteresis) = (settings.shadow_threshold, 0.0, 0.0);
    (settings.cull_backface, settings.cull_horizon) = (false, false);
    // A shadow shows nothing but shape, and is blurred: so an impostor serves until its own texels would show.
    settings.lod_metric = Metric::Distance;
    settings.far_size = (settings.far_size * SHADOW_FAR_SIZE).min(16.0);
    options
}

/// Gives their defaults to the settings that only colour a picture, so that a change of those keeps its shadows.
fn without_looks(mut settings: Settings) -> Settings {
    let usual = Settings::default();
    (settings.shade_exposure, settings.shade_haze) = (usual.shade_exposure, usual.shade_haze);
    (settings.shade_occlusion_radius, settings.overlay_opacity) = (usual.shade_occlusion_radius, usual.overlay_opacity);
    settings
}

fn uniforms(fit: &Fit<'_>, casters: &[Caster]) -> ShadowUniforms {
    let Some(finest) = casters.first() else { return ShadowUniforms::zeroed() };
    let axes = finest.camera.basis();
    let basis = DMat3::from_cols(axes.x_axis, -axes.y_axis, axes.z_axis);
    let mut uniforms = ShadowUniforms {
        count: casters.len() as u32,
        basis: basis.as_mat3().to_cols_array_2d(),
        ahead: (-fit.camera.basis().z_axis / fit.start_of(finest.level)).as_vec3().into(),
        has_floor: fit.floor.is_some().into(),
        floor: fit.floor.map_or(0.0, |height| (height - fit.camera.eye.y) as f32),
        ..ShadowUniforms::zeroed()
    };
    for (cascade, caster) in uniforms.cascades.0.iter_mut().zip(casters) {
        let ([width, height], texel) = (caster.size, caster.texel());
        let half = DVec3::new(width.into(), height.into(), 0.0) * texel / 2.0;
        *cascade = Cascade {
            corner: (basis.transpose() * (caster.camera.eye - fit.camera.eye) - half).as_vec3().into(),
            density: texel.recip() as f32,
            size: width | height << 16,
            height: (caster.height / texel) as f32,
        };
    }
    uniforms
}
