//! Compute and graphics pipelines, with the buffers that they declare.

use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stages, ShaderStageFlags as Stage};

use crate::barrier::Access;
use crate::{Gpu, GpuError};

/// Bytes of push constants: four words of parameters, then device addresses.
pub(crate) const PUSH_BYTES: usize = 128;

/// How a buffer reaches a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Bound as a uniform block.
    Uniform,
    /// Bound as a storage block.
    Storage,
    /// As the device address at this index, after the parameters in the push constants.
    Address(u32),
}

/// A pipeline's use of one buffer.
#[derive(Clone, Copy, Debug)]
pub struct Use {
    /// Its index in the table given to each dispatch or draw, and its binding number.
    pub binding: u32,
    /// How it reaches the shader.
    pub route: Route,
    /// Whether the shader writes it as well as reading it.
    pub writes: bool,
}

impl Use {
    pub(crate) fn descriptor_type(&self) -> Option<vk::DescriptorType> {
        match self.route {
            Route::Uniform => Some(vk::DescriptorType::UNIFORM_BUFFER),
            Route::Storage => Some(vk::DescriptorType::STORAGE_BUFFER),
            Route::Address(_) => None,
        }
    }

    pub(crate) fn access(&self, stages: Stages) -> Access {
        let read: Flags = if self.route == Route::Uniform { Flags::UNIFORM_READ } else { Flags::SHADER_STORAGE_READ };
        Access { stages, flags: if self.writes { read | Flags::SHADER_STORAGE_WRITE } else { read } }
    }
}

/// A pipeline. Clones share it.
#[derive(Clone)]
pub struct Pipeline(pub(crate) Arc<Inner>);

pub(crate) struct Inner {
    gpu: Gpu,
    pub raw: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    pub bind_point: vk::PipelineBindPoint,
    pub shader_stages: Stage,
    pub stages: Stages,
    pub uses: Vec<Use>,
    modules: Vec<vk::ShaderModule>,
}

impl Pipeline {
    /// A compute pipeline from valid SPIR-V. `constants` are its specialisation constants, by id from 0.
    pub fn compute(gpu: &Gpu, label: &str, code: &[u32], uses: Vec<Use>, constants: &[u32]) -> Result<Self, GpuError> {
        Self::new(gpu, label, &[(Stage::COMPUTE, code)], uses, constants, |stages, layout| {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout);
            // SAFETY: the module and layout are live.
            unsafe { gpu.0.raw.create_compute_pipelines(gpu.0.pipeline_cache.raw, &[info], None) }
        })
    }

    /// A pipeline that draws triangles from both sides, counter-clockwise being the front, with no vertex buffers and
    /// no attachments: its fragment shader writes buffers.
    pub fn graphics(
        gpu: &Gpu,
        label: &str,
        [vertex, fragment]: [&[u32]; 2],
        uses: Vec<Use>,
        constants: &[u32],
    ) -> Result<Self, GpuError> {
        Self::new(
            gpu,
            label,
            &[(Stage::VERTEX, vertex), (Stage::FRAGMENT, fragment)],
            uses,
            constants,
            |stages, layout| {
                let input = vk::PipelineVertexInputStateCreateInfo::default();
                let assembly =
                    vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
                let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
                let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
                let samples = vk::PipelineMultisampleStateCreateInfo::default()
                    .rasterization_samples(vk::SampleCountFlags::TYPE_1);
                let dynamic = vk::PipelineDynamicStateCreateInfo::default()
                    .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
                let mut rendering = vk::PipelineRenderingCreateInfo::default();
                let info = vk::GraphicsPipelineCreateInfo::default()
                    .stages(stages)
                    .vertex_input_state(&input)
                    .input_assembly_state(&assembly)
                    .viewport_state(&viewport)
                    .rasterization_state(&raster)
                    .multisample_state(&samples)
                    .dynamic_state(&dynamic)
                    .layout(layout)
                    .push_next(&mut rendering);
                // SAFETY: the modules and layout are live, and all that `info` points to outlives the call.
                unsafe { gpu.0.raw.create_graphics_pipelines(gpu.0.pipeline_cache.raw, &[info], None) }
            },
        )
    }

    fn new(
        gpu: &Gpu,
        label: &str,
        code: &[(Stage, &[u32])],
        uses: Vec<Use>,
        constants: &[u32],
        create: impl FnOnce(
            &[vk::PipelineShaderStageCreateInfo<'_>],
            vk::PipelineLayout,
        ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<Self, GpuError> {
        let device: &ash::Device = &gpu.0.raw;
        let is_compute: bool = code[0].0 == Stage::COMPUTE;
        let shader_stages: Stage = code.iter().fold(Stage::empty(), |all, (stage, _)| all | *stage);
        let bindings: Vec<vk::DescriptorSetLayoutBinding<'_>> = uses
            .iter()
            .filter_map(|used| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(used.binding).descriptor_count(1);
                Some(binding.descriptor_type(used.descriptor_type()?).stage_flags(shader_stages))
            })
            .collect();
        // Null handles may be destroyed, so dropping `inner` undoes however much has been done.
        let mut inner = Inner {
            gpu: gpu.clone(),
            raw: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            set_layout: vk::DescriptorSetLayout::null(),
            bind_point: if is_compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS },
            shader_stages,
            stages: if is_compute { Stages::COMPUTE_SHADER } else { Stages::VERTEX_SHADER | Stages::FRAGMENT_SHADER },
            uses,
            modules: Vec::new(),
        };
        let push = [vk::PushConstantRange::default().stage_flags(shader_stages).size(PUSH_BYTES as u32)];
        // SAFETY: all that each info points to outlives its call.
        unsafe {
            inner.set_layout = device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?;
            let sets: [vk::DescriptorSetLayout; 1] = [inner.set_layout];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
            inner.layout = device.create_pipeline_layout(&layout, None)?;
            for (_, words) in code {
                inner
                    .modules
                    .push(device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?);
            }
        }
        let entries: Vec<vk::SpecializationMapEntry> = (0..constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let special = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
        let stages: Vec<vk::PipelineShaderStageCreateInfo<'_>> = std::iter::zip(code, &inner.modules)
            .map(|((stage, _), module)| {
                vk::PipelineShaderStageCreateInfo::default()
                    .stage(*stage)
                    .module(*module)
                    .name(c"main")
                    .specialization_info(&special)
            })
            .collect();
        inner.raw = create(&stages, inner.layout).map_err(|(_, result)| result)?[0];
        gpu.label(inner.raw, label);
        Ok(Self(Arc::new(inner)))
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let device: &ash::Device = &self.gpu.0.raw;
        // SAFETY: each frame that used the pipeline held it until the frame had finished.
        unsafe {
            device.destroy_pipeline(self.raw, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
            for module in &self.modules {
                device.destroy_shader_module(*module, None);
            }
        }
    }
}
