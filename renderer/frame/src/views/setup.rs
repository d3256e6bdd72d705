//! Chooses the passes and the sizes of a view's frame.

use vgeo_gpu::DeviceInfo;
use vgeo_scene::{Lighting, Mode, RasterMode, Traversal};
use vgeo_shaders::constants::*;
use vgeo_shaders::flags;

use super::{Background, Output, Target, Update, View, ViewOptions};
use crate::passes::{HDR_FORMAT, Setup, Tuning};
use crate::scene::store::room_for;
use crate::scene::touched::sphere_round;

/// A shadow view of a world with no more instances has room for them all.
const FEW_INSTANCES: u32 = 1 << 16;

/// The most instances that can pass a view's culls. A picture has many shadow views, and each sees few of a large world's.
pub(super) fn instances_in_reach(options: &ViewOptions, update: &Update<'_>) -> u32 {
    let all = update.world.instances().len() as u32;
    let is_narrow = all > FEW_INSTANCES && options.mode != Mode::Culled && update.scene.instances.widest_preload <= 0.0;
    let Some(caster) = options.caster.filter(|_| is_narrow) else { return all };
    let meets = caster.meeting(options.shadow_margin().unwrap_or(0.0));
    let blocks =
        update.world.blocks().iter().filter(|block| block.always || meets(sphere_round(block.origin, &block.bounds)));
    blocks.map(|block| block.members().len() as u32).sum::<u32>().max(FEW_INSTANCES)
}

impl View {
    /// `options` are its own, unless it shows the cut of a shadow view.
    pub(super) fn setup(&self, options: &ViewOptions, device: &DeviceInfo, update: &Update<'_>) -> Setup {
        let (settings, world, casts) = (&options.settings, update.world, options.caster.is_some());
        let (features, tuning) = (update.scene.features(), Tuning::of(settings.device_tuning, device));
        // The last rescue draws the roots, so the lists always have room for those.
        let roots = u32::try_from(world.root_clusters()).expect("the scene has checked their limit");
        // Terrain changes their number on most frames, and the lists should not follow each time.
        let least = if world.has_terrain() { room_for(roots as usize) as u32 } else { roots };
        let capacity = settings.cut_list_size.max(self.state.room.clusters).min(settings.cut_list_limit).max(least);
        let compute_edge_px = match settings.raster_mode {
            _ if !device.atomics_64 => 0,
            RasterMode::Hardware => 0,
            RasterMode::Compute => MAX_COMPUTE_EDGE,
            _ if settings.raster_compute_edge > 0 => settings.raster_compute_edge,
            _ => tuning.compute_edge_px(),
        };
        let dispatches = match settings.cut_traversal {
            Traversal::Bvh => features.bvh_depth.saturating_sub(1).div_ceil(settings.cut_steps.min(2)),
            _ => MAX_DISPATCHES,
        };
        let has_colour = options.output == Output::Picture;
        let mode = if has_colour { options.mode } else { Mode::Shaded };
        // An impostor is right only from the eye that it was chosen for, and has no clusters to show as culled.
        let has_impostors = settings.far_enabled
            && features.impostor_entries > 0
            && (update.world.has_terrain() || update.world.instance_count() >= settings.far_instances)
            && device.atomics_64
            && options.mode != Mode::Culled
            && [options.culling_camera(), options.detail_camera()] == [&options.camera; 2];
        let has_sections = features.edited_parts || !options.sections.is_empty();
        let has_caps = options.has_caps() && features.solids;
        let pixels = options.size[0] * options.size[1];
        let fragments = pixels.saturating_mul(settings.raster_blend_layers).max(self.state.room.fragments);
        let [colour_target, depth_target] = Target::formats(self.target.as_ref());
        // What is blended casts its shadow as a mask.
        let has_blending = features.blending && !casts;
        let is_lit =
            mode == Mode::Shaded || settings.overlay_opacity < 1.0 || matches!(mode, Mode::Wireframe | Mode::Horizon);
        let has_effect = |is_on: bool, shown_by: Mode| is_on && has_colour && (is_lit || mode == shown_by);
        let has_shadows = has_effect(settings.shade_shadows, Mode::Shadow) && !casts;
        let sky = match (settings.shade_lighting, world.has_terrain(), world.environment().is_some()) {
            (Lighting::Sun, true, has_panorama) => SKY_HAZY | flags([(has_panorama, SKY_PANORAMA)]),
            (.., true) => SKY_PANORAMA,
            (Lighting::Sun, ..) => SKY_PLAIN,
            _ => SKY_NONE,
        };
        Setup {
            size: options.size,
            cut_size: options.cut_size(),
            room_size: self.state.room.texels,
            casts,
            mode,
            tuning,
            // With shadows it runs the kernels that they do, so that those are compiled once.
            is_one_of_several: update.view_count > 1 || has_shadows,
            traversal: settings.cut_traversal,
            dispatches: dispatches.clamp(1, MAX_DISPATCHES),
            capacity,
            has_occlusion: settings.cull_enabled && settings.cull_occlusion,
            has_masks: features.masks || has_sections || features.blending && casts,
            has_sections,
            has_caps,
            has_textures: features.textures,
            texturing: features.texturing
                | flags([
                    (update.streaming.textures.has_blocks(), TEXTURING_BLOCKS),
                    (features.textures && device.anisotropy, TEXTURING_PROBES),
                ]),
            has_one_sided: if casts { features.outlines } else { features.one_sided },
            has_two_sided: features.two_sided || casts || has_caps,
            has_blending,
            fragment_room: if has_blending && has_colour { fragments.min(MAX_FRAGMENTS) } else { 0 },
            is_frozen: *options.culling_camera() != options.camera,
            tracks_seen: options.track_seen,
            impostor_room: if has_impostors { room_for(roots as usize) as u32 * features.impostor_entries } else { 0 },
            has_atomics_64: device.atomics_64,
            has_mesh_shaders: settings.raster_mesh_shaders
                && tuning.uses_mesh_shaders(device)
                && capacity.next_multiple_of(DISPATCH_WIDTH) <= device.max_mesh_workgroups,
            compute_edge_px: compute_edge_px.into(),
            has_colour,
            has_backdrop: options.background != Background::Transparent
                && self.target.as_ref().is_none_or(|target| target.backdrop || target.colour.is_none()),
            sky,
            has_shadows,
            has_ground: has_shadows && settings.shade_ground && !world.has_terrain(),
            has_ambient_occlusion: has_effect(settings.shade_ambient_occlusion, Mode::AmbientOcclusion),
            // The caller's depth has no jitter, and its light is not yet a picture.
            accumulates: options.samples > 1
                && has_colour
                && depth_target.is_none()
                && colour_target != Some(HDR_FORMAT),
            antialiases: settings.shade_antialias,
            outlines: !options.outlined.is_empty(),
            colour_target,
            depth_target,
            instances: world.instances().len() as u32,
            instance_room: self.state.room.instances,
            blocks: world.blocks().len() as u32,
            objects: world.object_slots(),
            pages: update.streaming.residency.page_count() as u32,
            texture_tiles: if features.textures { update.scene.models.tile_count() } else { 0 },
        }
    }
}
