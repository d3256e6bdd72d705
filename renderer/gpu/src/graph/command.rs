//! A command as it waits in the graph, and the Vulkan calls that it becomes.

use std::ffi::CStr;

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use crate::image::{COLOUR, extent};
use crate::{Gpu, Image, MAX_PARAMETERS, Pipeline};

/// One side of a barrier.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scope {
    pub stages: Stages,
    pub flags: Flags,
}

impl Scope {
    pub fn and(self, other: Self) -> Self {
        Self { stages: self.stages | other.stages, flags: self.flags | other.flags }
    }
}

/// A change of layout, in the barrier before a level.
pub(super) struct Transition {
    pub level: u32,
    pub image: Image,
    pub from: Layout,
    pub to: Layout,
}

pub(super) struct Command {
    pub level: u32,
    pub order: usize,
    pub pass: &'static CStr,
    pub scope: Scope,
    pub operation: Operation,
}

/// A pipeline with all its inputs.
pub(super) struct Bound {
    pub pipeline: Pipeline,
    pub set: vk::DescriptorSet,
    pub parameters: [u32; MAX_PARAMETERS],
}

/// Where an indirect command's arguments lie.
#[derive(Clone, Copy)]
pub(super) struct Arguments {
    pub buffer: vk::Buffer,
    pub offset: u64,
}

pub(super) enum DrawCall {
    FullScreen,
    Unindexed(Arguments),
    Indexed { arguments: Arguments, indices: vk::Buffer },
    Mesh(Arguments),
}

pub(super) struct Rendering {
    pub size: [u32; 2],
    pub guard_band: u32,
    pub colour: Option<vk::ImageView>,
    pub depth: Option<vk::ImageView>,
    pub cull_mode: vk::CullModeFlags,
}

pub(super) enum Operation {
    Fill { buffer: vk::Buffer, size: u64, word: u32 },
    Copy { from: vk::Buffer, to: vk::Buffer, region: vk::BufferCopy },
    CopyImage { from: vk::Image, to: vk::Image, size: [u32; 2] },
    ReadImage { from: vk::Image, to: vk::Buffer, size: [u32; 2] },
    WriteImage { from: vk::Buffer, to: vk::Image, regions: Vec<vk::BufferImageCopy> },
    Dispatch(Bound, [u32; 3]),
    DispatchIndirect(Bound, Arguments),
    Draw(Bound, Rendering, DrawCall),
}

impl Operation {
    /// # Safety
    /// `commands` is recording outside any rendering, and the frame holds all that the operation names.
    pub unsafe fn record(&self, gpu: &Gpu, commands: vk::CommandBuffer) {
        let device = &gpu.0.raw;
        // SAFETY: as the caller promises; the graph checked each region, and has put each image in its layout.
        unsafe {
            match self {
                Self::Fill { buffer, size, word } => device.cmd_fill_buffer(commands, *buffer, 0, *size, *word),
                Self::Copy { from, to, region } => device.cmd_copy_buffer(commands, *from, *to, &[*region]),
                Self::CopyImage { from, to, size } => {
                    let whole = vk::ImageCopy::default().src_subresource(COLOUR).dst_subresource(COLOUR);
                    let (source, target) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
                    device.cmd_copy_image(commands, *from, source, *to, target, &[whole.extent(extent(size))]);
                }
                Self::ReadImage { from, to, size } => {
                    let whole = vk::BufferImageCopy::default().image_subresource(COLOUR).image_extent(extent(size));
                    device.cmd_copy_image_to_buffer(commands, *from, Layout::TRANSFER_SRC_OPTIMAL, *to, &[whole]);
                }
                Self::WriteImage { from, to, regions } => {
                    device.cmd_copy_buffer_to_image(commands, *from, *to, Layout::TRANSFER_DST_OPTIMAL, regions);
                }
                Self::Dispatch(bound, [x, y, z]) => {
                    bound.record(device, commands);
                    device.cmd_dispatch(commands, *x, *y, *z);
                }
                Self::DispatchIndirect(bound, arguments) => {
                    bound.record(device, commands);
                    device.cmd_dispatch_indirect(commands, arguments.buffer, arguments.offset);
                }
                Self::Draw(bound, rendering, call) => {
                    rendering.begin(device, commands);
                    bound.record(device, commands);
                    call.record(gpu, commands);
                    device.cmd_end_rendering(commands);
                }
            }
        }
    }
}

impl Bound {
    unsafe fn record(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        let (pipeline, parameters) = (&self.pipeline.0, bytemuck::bytes_of(&self.parameters));
        // SAFETY: the set has the pipeline's layout.
        unsafe {
            device.cmd_bind_pipeline(commands, pipeline.bind_point, pipeline.raw);
            device.cmd_bind_descriptor_sets(commands, pipeline.bind_point, pipeline.layout, 0, &[self.set], &[]);
            device.cmd_push_constants(commands, pipeline.layout, pipeline.shaders, 0, parameters);
        }
    }
}

impl Rendering {
    unsafe fn begin(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        let [width, height] = self.size;
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let band = self.guard_band as f32;
        let viewport = vk::Viewport::default().x(-band).y(-band).max_depth(1.0);
        let viewport = viewport.width(width as f32 + 2.0 * band).height(height as f32 + 2.0 * band);
        let kept = |view, layout| vk::RenderingAttachmentInfo::default().image_view(view).image_layout(layout);
        let colour = self.colour.map(|view| kept(view, Layout::COLOR_ATTACHMENT_OPTIMAL));
        let depth = self.depth.map(|view| kept(view, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL));
        let info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(colour.as_slice());
        // SAFETY: each attachment has this size.
        unsafe {
            device.cmd_begin_rendering(commands, &depth.as_ref().map_or(info, |depth| info.depth_attachment(depth)));
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_set_cull_mode(commands, self.cull_mode);
        }
    }
}

impl DrawCall {
    unsafe fn record(&self, gpu: &Gpu, commands: vk::CommandBuffer) {
        let device = &gpu.0.raw;
        // SAFETY: a pipeline of the right kind is bound.
        unsafe {
            match *self {
                Self::FullScreen => device.cmd_draw(commands, 3, 1, 0, 0),
                Self::Unindexed(at) => device.cmd_draw_indirect(commands, at.buffer, at.offset, 1, 0),
                Self::Indexed { arguments: at, indices } => {
                    device.cmd_bind_index_buffer(commands, indices, 0, vk::IndexType::UINT32);
                    device.cmd_draw_indexed_indirect(commands, at.buffer, at.offset, 1, 0);
                }
                Self::Mesh(at) => {
                    let mesh = gpu.0.mesh.as_ref().expect("the pipeline has a mesh shader");
                    mesh.cmd_draw_mesh_tasks_indirect(commands, at.buffer, at.offset, 1, 0);
                }
            }
        }
    }
}
