//! Turns cameras and settings into what the shaders read.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3};
use vgeo_scene::{Camera, Horizon, Metric, Mode, Settings, World, frustum};
use vgeo_shaders::constants::*;
use vgeo_shaders::glsl::Array;
use vgeo_shaders::layout::{Launch, Lens, Look, State, View};

use crate::ViewOptions;
use crate::instances::split;
use crate::projector::Projector;
use crate::setup::Setup;

pub(crate) const NO_LAUNCH: Launch = Launch { x: 0, y: 1, z: 1, count: 0 };

/// What a cut takes from outside its options.
pub(crate) struct Circumstances {
    pub threshold: f32,
    /// The lower threshold whose pages the host wants to hear of.
    pub probe: f32,
    /// What the pyramid was drawn through, if it holds a frame.
    pub history: Option<Projector>,
    pub has_frontier: bool,
    pub has_vetoes: bool,
    pub has_horizon: bool,
    /// Until then stand-ins need no hysteresis, and with it a picture would depend on the order in which tiles came.
    pub has_moved: bool,
    pub widest_preload: f32,
}

/// The threshold of the cut that a stage makes.
pub(crate) fn stage_threshold(threshold: f32, stage: u32) -> f32 {
    match stage {
        STAGE_EARLY | STAGE_LATE => threshold,
        STAGE_RESCUE => (4.0 * threshold).max(0.5),
        STAGE_ROOTS => f32::MAX,
        _ => (32.0 * threshold).max(8.0),
    }
}

pub(crate) fn first_state() -> State {
    State { launches: Array([NO_LAUNCH; LAUNCHES as usize]), ..State::zeroed() }
}

pub(crate) fn view(options: &ViewOptions, setup: &Setup, culling: &Projector, given: &Circumstances) -> View {
    let (settings, detail): (&Settings, &Camera) = (&options.settings, options.detail_camera());
    let (eye, focal): (DVec3, f64) = (culling.camera.eye, detail.focal_px(options.size[1]));
    let culls: u32 = flags([
        (settings.cull_sphere, CULL_SPHERE),
        (settings.cull_box, CULL_BOX),
        (settings.cull_backface, CULL_BACKFACE),
        (settings.cull_occlusion, CULL_OCCLUSION),
        (settings.cull_distance, CULL_DISTANCE),
    ]);
    let preload: f32 = settings.stream_preload.to_radians().sin();
    View {
        eye: split(eye),
        planes: Array(frustum::planes(&culling.camera, options.size, culling.near).map(|plane| plane.to_array())),
        lod_eye: (detail.eye - eye).as_vec3().to_array(),
        lod_focal: focal as f32,
        reach: Array(std::array::from_fn(|stage| {
            frustum::reach(focal, stage_threshold(given.threshold, stage as u32))
        })),
        probe_reach: frustum::reach(focal, given.probe),
        far_reach: frustum::reach(focal, settings.far_size * settings.lod_threshold.min(1.0)),
        far_hysteresis: if given.has_moved { settings.far_hysteresis } else { 0.0 },
        visible_room: setup.visible_room(),
        flags: flags([
            (setup.has_stand_ins(), VIEW_HAS_STAND_INS),
            (given.has_horizon, VIEW_HAS_HORIZON),
            (settings.cull_enabled, culls),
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
        last_pixel_from_view: given.history.as_ref().unwrap_or(culling).matrix(eye),
        mip_offsets: Array(std::array::from_fn(|mip| setup.texels_before(mip as u32))),
    }
}

pub(crate) fn lens(options: &ViewOptions, setup: &Setup, projector: &Projector) -> Lens {
    let (origin, camera): (DVec3, &Camera) = (options.culling_camera().eye, &projector.camera);
    // Perspective stretches an edge most just past the picture's corner.
    let farthest_px: f64 = DVec2::from(options.size.map(f64::from)).length() / 2.0 + f64::from(MAX_COMPUTE_EDGE + 16);
    let stretch: f64 = if camera.is_orthographic() { projector.focal() } else { projector.focal().hypot(farthest_px) };
    let mut sections: [[f32; 4]; MAX_SECTIONS as usize] = Default::default();
    for (plane, section) in sections.iter_mut().zip(&options.sections) {
        let normal: DVec3 = section.normal.as_dvec3().normalize();
        *plane = normal.extend(normal.dot(origin - section.point)).as_vec4().to_array();
    }
    Lens {
        pixel_from_view: projector.matrix(origin),
        size: options.size,
        eye: (camera.eye - origin).as_vec3().to_array(),
        basis: camera.basis().as_mat3().to_cols_array_2d(),
        orthographic: camera.is_orthographic().into(),
        focal: projector.focal() as f32,
        compute_edge: (setup.compute_edge_px / stretch) as f32,
        sections: Array(sections),
        section_count: options.sections.len() as u32,
    }
}

pub(crate) fn look(
    options: &ViewOptions,
    setup: &Setup,
    projector: &Projector,
    (threshold, now): (f32, f64),
    (world, horizon): (&World, &Horizon),
) -> Look {
    let is_hazy: bool = options.settings.shade_haze > 0.0 && !options.camera.is_orthographic();
    let haze_range: Option<f64> = world.haze_range(&options.camera).filter(|_| is_hazy);
    let settings: &Settings = &options.settings;
    let [azimuth, elevation] =
        [settings.shade_light_azimuth, settings.shade_light_elevation].map(|degrees| f64::from(degrees).to_radians());
    let light = DVec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos());
    Look {
        light: if setup.is_outdoors() { light } else { options.camera.basis() * light }.as_vec3().to_array(),
        exposure: settings.shade_exposure.exp2(),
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

/// The OR of the bits whose conditions hold.
pub(crate) fn flags<const N: usize>(bits: [(bool, u32); N]) -> u32 {
    bits.into_iter().filter(|(holds, _)| *holds).fold(0, |all, (_, bit)| all | bit)
}
