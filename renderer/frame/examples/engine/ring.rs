//! The program's own geometry: an ordinary pipeline, which knows nothing of vgeo.

use std::rc::Rc;

use ash::vk::{self, ShaderStageFlags as Stage};
use glam::DMat4;
use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage};

use super::device::Device;
use super::instance::Result;
use super::swapchain::DEPTH_FORMAT;

/// Six for each of the quads in `ring.vert`.
const VERTICES: u32 = 6 * 96 * 16;

pub struct Ring {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    device: Rc<Device>,
}

fn compile(device: &Device, stage: ShaderStage, glsl: &str) -> Result<vk::ShaderModule> {
    let source = ShaderSource::from(glsl);
    let input = ShaderInput::new::<(&str, Option<&str>)>(&source, stage, &CompilerOptions::default(), None, None)?;
    let code = Compiler::acquire().ok_or("there is no GLSL compiler")?.create_shader(input)?.compile()?;
    // SAFETY: glslang makes valid SPIR-V.
    Ok(unsafe { device.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None) }?)
}

impl Ring {
    pub fn new(device: &Rc<Device>, colour: vk::Format) -> Result<Self> {
        let stages = [
            (Stage::VERTEX, compile(device, ShaderStage::Vertex, include_str!("ring.vert"))?),
            (Stage::FRAGMENT, compile(device, ShaderStage::Fragment, include_str!("ring.frag"))?),
        ]
        .map(|(stage, module)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        let no_vertices = Default::default();
        let triangles =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
        let depth = depth.depth_compare_op(vk::CompareOp::GREATER);
        let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
        let dynamic = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&dynamic);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(std::slice::from_ref(&colour))
            .depth_attachment_format(DEPTH_FORMAT);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_vertices)
            .input_assembly_state(&triangles)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .push_next(&mut formats);
        let pose = [vk::PushConstantRange { stage_flags: Stage::VERTEX, offset: 0, size: 128 }];
        let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&pose);
        // SAFETY: all that the infos point to outlives the calls, and a pipeline does not need its modules.
        unsafe {
            let layout = device.raw.create_pipeline_layout(&layout, None)?;
            let made = device.raw.create_graphics_pipelines(vk::PipelineCache::null(), &[info.layout(layout)], None);
            stages.iter().for_each(|stage| device.raw.destroy_shader_module(stage.module, None));
            Ok(Self { pipeline: made.map_err(|(_, error)| error)?[0], layout, device: device.clone() })
        }
    }

    pub fn draw(&self, commands: vk::CommandBuffer, area: vk::Rect2D, clip_from_view: DMat4, view_from_ring: DMat4) {
        let pose = [clip_from_view * view_from_ring, view_from_ring].map(|matrix| matrix.as_mat4());
        let (width, height) = (area.extent.width as f32, area.extent.height as f32);
        let device = &self.device.raw;
        // SAFETY: the command buffer is in a rendering with the pipeline's formats.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_set_viewport(
                commands,
                0,
                &[vk::Viewport { width, height, max_depth: 1.0, ..Default::default() }],
            );
            device.cmd_set_scissor(commands, 0, &[area]);
            device.cmd_push_constants(commands, self.layout, Stage::VERTEX, 0, bytemuck::bytes_of(&pose));
            device.cmd_draw(commands, VERTICES, 1, 0, 0);
        }
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        // SAFETY: the frames have been dropped, which waited for the queue.
        unsafe {
            self.device.raw.destroy_pipeline(self.pipeline, None);
            self.device.raw.destroy_pipeline_layout(self.layout, None);
        }
    }
}
