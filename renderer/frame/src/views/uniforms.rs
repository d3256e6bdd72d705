//! Turns cameras and settings into what the shaders read.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use vgeo_scene::{Camera, Foreshortening, Horizon, Metric, Mode, Settings, World, frustum};
use vgeo_shaders::constants::*;
use vgeo_shaders::flags;
use vgeo_shaders::glsl::Array;
use vgeo_shaders::layout::{CutUniforms, ShadingUniforms, ViewUniforms};

use super::light::Light;
use super::projector::Projector;
use super::{Background, DepthTarget, ViewOptions};
use crate::passes::Setup;
use crate::scene::instances::split;

/// What a cut takes from outside its options.
pub(crate) struct Circumstances {
    pub threshold: f32,
    /// The lower threshold whose pages the host wants to hear of.
    pub probe: f32,
    /// What the HZB was drawn through, if it holds a frame.
    pub history: Option<Projector>,
    pub has_frontier: bool,
    pub has_vetoes: bool,
    pub has_horizon: bool,
    /// Until then impostors need no hysteresis, and with it a picture would depend on the order in which tiles came.
    pub has_moved: bool,
    pub widest_preload: f32,
}

/// The threshold of the cut that a phase makes.
pub(crate) fn phase_threshold(threshold: f32, phase: u32) -> f32 {
    match phase {
        PHASE_EARLY | PHASE_LATE => threshold,
        PHASE_RESCUE => (4.0 * threshold).max(0.5),
        PHASE_ROOTS => f32::MAX,
        _ => (32.0 * threshold).max(8.0),
    }
}

pub(crate) fn cut(options: &ViewOptions, setup: &Setup, culling: &Projector, given: &Circumstances) -> CutUniforms {
    let (settings, detail): (&Settings, &Camera) = (&options.settings, options.detail_camera());
    let (eye, focal): (DVec3, f64) = (culling.camera.eye, detail.focal_px(culling.size[1]));
    let culls: u32 = flags([
        (settings.cull_sphere, CULL_SPHERE),
        (settings.cull_box, CULL_BOX),
        (settings.cull_backface, CULL_BACKFACE),
        (settings.cull_occlusion, CULL_OCCLUSION),
        (settings.cull_distance, CULL_DISTANCE),
    ]);
    let foreshortening = Foreshortening::new(detail, culling.size, settings);
    let preload: f32 = settings.stream_preload.to_radians().sin();
    CutUniforms {
        eye: split(eye),
        planes: Array(options.cut_planes(culling.near).map(|plane| plane.to_array())),
        range_eye: (options.ruling_camera().eye - eye).as_vec3().to_array(),
        lod_eye: (detail.eye - eye).as_vec3().to_array(),
        lod_focal: focal as f32,
        lod_ahead: foreshortening.ahead.into(),
        lod_terms: foreshortening.terms(),
        lod_squares: foreshortening.terms().map(|term| term * term),
        lod_scales: Array(std::array::from_fn(|phase| {
            frustum::reach(focal, phase_threshold(given.threshold, phase as u32))
        })),
        probe_scale: frustum::reach(focal, given.probe),
        far_scale: frustum::reach(focal, settings.far_size * settings.lod_threshold.min(1.0)),
        far_hysteresis: if given.has_moved { settings.far_hysteresis } else { 0.0 },
        visible_room: setup.visible_room(),
        flags: flags([
            (setup.has_impostors(), VIEW_HAS_IMPOSTORS),
            (given.has_horizon, VIEW_HAS_HORIZON),
            (settings.cull_enabled, culls),
            (options.shadow_margin().is_some(), CULL_SPHERE),
            (settings.lod_metric == Metric::Distance, VIEW_BY_DISTANCE),
            (options.mode == Mode::Culled, VIEW_KEEPS_CULLED),
            (given.history.is_some(), VIEW_HAS_HISTORY),
            (given.has_frontier, VIEW_HAS_FRONTIER),
            (given.has_vetoes, VIEW_HAS_VETOES),
            (options.track_seen, VIEW_TRACKS_SEEN),
            (detail.is_orthographic(), VIEW_LOD_ORTHOGRAPHIC),
        ]),
        mask: options.category_mask,
        hysteresis: settings.cull_hysteresis,
        preload,
        widest_preload: given.widest_preload.max(preload),
        steps: settings.cut_steps,
        dispatches: setup.dispatches,
        capacity: setup.capacity,
        claim_count: setup.claims(),
        hzb_from_view: Array([given.history.as_ref().unwrap_or(culling).matrix(eye), culling.matrix(eye)]),
        mip_offsets: Array(std::array::from_fn(|mip| setup.texels_before(mip as u32))),
        mip_count: setup.mips(),
    }
}

pub(crate) fn view(
    options: &ViewOptions,
    setup: &Setup,
    projector: &Projector,
    depth: Option<&DepthTarget>,
) -> ViewUniforms {
    let (origin, camera): (DVec3, &Camera) = (options.culling_camera().eye, &projector.camera);
    // Perspective stretches an edge most just past the picture's corner.
    let farthest_px: f64 = DVec2::from(projector.size.map(f64::from)).length() / 2.0 + f64::from(MAX_COMPUTE_EDGE + 16);
    let stretch: f64 = if camera.is_orthographic() { projector.focal() } else { projector.focal().hypot(farthest_px) };
    let mut sections: [[f32; 4]; MAX_SECTIONS as usize] = Default::default();
    for (plane, section) in sections.iter_mut().zip(&options.sections) {
        let normal: DVec3 = section.normal.as_dvec3().normalize();
        *plane = normal.extend(normal.dot(origin - section.point)).as_vec4().to_array();
    }
    ViewUniforms {
        pixel_from_view: projector.matrix(origin),
        size: projector.size,
        centre: projector.centre().as_vec2().into(),
        casts: setup.casts.into(),
        is_shadow: setup.is_shadow().into(),
        eye: (camera.eye - origin).as_vec3().to_array(),
        basis: camera.basis().as_mat3().to_cols_array_2d(),
        orthographic: camera.is_orthographic().into(),
        focal: projector.focal() as f32,
        compute_edge: (setup.compute_edge_px / stretch) as f32,
        sections: Array(sections),
        section_count: options.sections.len() as u32,
        has_caps: setup.has_caps.into(),
        target_depth: depth.map_or([0.0; 3], |depth| depth.mapping(projector)),
    }
}

/// What shading takes from outside its options.
pub(crate) struct Surroundings<'a> {
    pub world: &'a World,
    pub horizon: &'a Horizon,
    pub light: &'a Light,
    pub threshold: f32,
    /// How far the frame turns the pattern of ambient occlusion.
    pub phase: f32,
    /// Seconds since the renderer started.
    pub now: f64,
}

pub(crate) fn shading(
    options: &ViewOptions,
    setup: &Setup,
    projector: &Projector,
    around: Surroundings<'_>,
) -> ShadingUniforms {
    let Surroundings { world, horizon, light, threshold, phase, now } = around;
    let is_hazy: bool = options.settings.shade_haze > 0.0 && !options.camera.is_orthographic();
    let haze_range: Option<f64> = world.haze_range(&options.camera).filter(|_| is_hazy);
    let settings: &Settings = &options.settings;
    ShadingUniforms {
        light: light.direction.as_vec3().into(),
        light_colour: light.colour.into(),
        zenith: light.zenith.into(),
        skyline: light.skyline.into(),
        glow: light.glow.into(),
        ground: light.ground.into(),
        bounce: light.bounce,
        turn: Vec2::from_angle(settings.shade_environment_turn.to_radians()).into(),
        shows_panorama: settings.shade_panorama.into(),
        occlusion_radius: (settings.shade_occlusion_radius * options.size[1] as f32).max(4.0),
        occlusion_phase: phase,
        cut_size: setup.cut_size,
        exposure: settings.shade_exposure.exp2(),
        backdrop: f32::from(setup.has_backdrop),
        background: match options.background {
            Background::Colour(bytes) => Vec3::from(bytes.map(f32::from)).extend(255.0) / 255.0,
            _ => Vec4::ZERO,
        }
        .into(),
        mode: options.mode as u32,
        opacity: settings.overlay_opacity,
        threshold,
        front: projector.front as f32,
        back: projector.back as f32,
        depth_scale: projector.depth_scale() as f32,
        now: now as f32,
        mip: settings.overlay_hzb_mip.min(setup.mips() - 1),
        haze_fade: haze_range.map_or(0.0, |range| range.recip() as f32),
        haze: settings.shade_haze,
        grain_origin: options.culling_camera().eye.rem_euclid(DVec3::splat(GRAIN_PERIOD.into())).as_vec3().into(),
        horizon: bytemuck::cast(horizon.slopes),
    }
}
