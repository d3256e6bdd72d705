//! Every variant of every kernel that a device could be asked to run.

use std::collections::BTreeMap;

use vgeo_gpu::ash::vk::Format;
use vgeo_gpu::{Gpu, GpuError, Statistic};
use vgeo_scene::{DeviceTuning, Mode, Traversal};
use vgeo_shaders::constants::{SKY_HAZY, SKY_NONE, SKY_PANORAMA, SKY_PLAIN};
use vgeo_shaders::constants::{
    TEXTURING_BLOCKS, TEXTURING_DATA_MAPS, TEXTURING_NORMAL_MAPS, TEXTURING_PROBES, TEXTURING_SECOND_SET,
};
use vgeo_shaders::kernels::probe;

use super::{HDR_FORMAT, Kernels, Pipelines, Setup, Tuning};

/// A kernel variant, as the driver compiled it.
#[derive(Clone, Debug)]
pub struct CompiledKernel {
    /// The kernel, its source and its constants.
    pub name: String,
    /// Empty unless the device was opened to keep them, and can.
    pub statistics: Vec<Statistic>,
}

const ALL_MAPS: u32 = TEXTURING_DATA_MAPS | TEXTURING_NORMAL_MAPS | TEXTURING_SECOND_SET;

/// The changes to a setup that choose other kernels. Every combination of them is compiled.
const CHOICES: &[&[fn(&mut Setup)]] = &[
    &[|it| it.traversal = Traversal::Descent, |it| it.traversal = Traversal::Frontier],
    &[|it| it.is_one_of_several = true],
    &[|it| it.mode = Mode::Overdraw, |it| it.mode = Mode::Culled],
    &[|it| (it.has_sections, it.has_caps) = (true, true)],
    &[
        |it| it.has_textures = true,
        |it| (it.has_textures, it.texturing) = (true, ALL_MAPS),
        |it| (it.has_textures, it.texturing) = (true, ALL_MAPS | TEXTURING_BLOCKS | TEXTURING_PROBES),
    ],
    &[|it| (it.has_blending, it.fragment_room) = (true, 1)],
    &[|it| it.has_mesh_shaders = false],
    &[
        |it| it.sky = SKY_PLAIN,
        |it| it.sky = SKY_HAZY,
        |it| it.sky = SKY_PANORAMA,
        |it| it.sky = SKY_HAZY | SKY_PANORAMA,
    ],
    &[|it| (it.has_shadows, it.has_ambient_occlusion, it.accumulates) = (true, true, true)],
    &[
        |it| it.colour_target = Some(Format::B8G8R8A8_UNORM),
        |it| it.colour_target = Some(Format::B8G8R8A8_SRGB),
        |it| (it.colour_target, it.depth_target) = (Some(HDR_FORMAT), Some(Format::D32_SFLOAT)),
    ],
];

/// Compiles them all, and draws nothing.
pub fn compile_kernels(gpu: &Gpu, tuning: DeviceTuning) -> Result<Vec<CompiledKernel>, GpuError> {
    let (device, tuning) = (gpu.info(), Tuning::of(tuning, gpu.info()));
    let plainest = Setup {
        size: [1, 1],
        cut_size: [1, 1],
        room_size: [0; 2],
        casts: false,
        mode: Mode::Shaded,
        tuning,
        is_one_of_several: false,
        traversal: Traversal::Bvh,
        dispatches: 1,
        capacity: 1,
        has_occlusion: true,
        has_masks: true,
        has_sections: false,
        has_caps: false,
        has_textures: false,
        texturing: 0,
        has_one_sided: true,
        has_two_sided: true,
        has_blending: false,
        fragment_room: 0,
        is_frozen: false,
        tracks_seen: false,
        impostor_room: device.atomics_64.into(),
        has_atomics_64: device.atomics_64,
        has_mesh_shaders: tuning.uses_mesh_shaders(device),
        compute_edge_px: u32::from(device.atomics_64).into(),
        has_colour: true,
        has_backdrop: true,
        sky: SKY_NONE,
        has_shadows: false,
        has_ground: false,
        has_ambient_occlusion: false,
        accumulates: false,
        antialiases: true,
        outlines: true,
        colour_target: None,
        depth_target: None,
        instances: 0,
        instance_room: 0,
        blocks: 0,
        objects: 0,
        pages: 0,
        texture_tiles: 0,
    };
    let mut pipelines = Pipelines::new(gpu);
    pipelines.get(probe::Variant {});
    ask_for_each(&mut pipelines, plainest, CHOICES);
    pipelines.compile()?;
    let by_key: BTreeMap<_, _> = pipelines.made().collect();
    by_key
        .into_iter()
        .map(|(key, it)| Ok(CompiledKernel { name: key.to_string(), statistics: it.statistics()? }))
        .collect()
}

fn ask_for_each(pipelines: &mut Pipelines, setup: Setup, choices: &[&[fn(&mut Setup)]]) {
    let Some((changes, rest)) = choices.split_first() else { return drop(Kernels::new(pipelines, &setup)) };
    ask_for_each(pipelines, setup, rest);
    for change in *changes {
        let mut changed = setup;
        change(&mut changed);
        ask_for_each(pipelines, changed, rest);
    }
}
