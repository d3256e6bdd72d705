//! Compute and graphics pipelines, with the inputs that they declare.

use std::sync::Arc;

use ash::vk::{self, PipelineStageFlags2 as Stages, ShaderStageFlags as Shaders};

use crate::{Binding, Gpu, GpuError, MAX_PARAMETERS, Use};

/// What a shader is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderStage {
    /// A kernel.
    Compute,
    /// It pulls its own vertices.
    Vertex,
    /// It runs with no task shader.
    Mesh,
    /// It follows one of those two.
    Fragment,
}

/// All that a pipeline is made from.
pub struct Program<'a> {
    /// Its name.
    pub label: &'a str,
    /// Valid SPIR-V for a kernel, or for a fragment shader and the stage before it.
    pub stages: &'a [(ShaderStage, Vec<u32>)],
    /// What they declare between them.
    pub uses: &'a [Use],
    /// Specialisation constants, by id from 0.
    pub constants: &'a [u32],
    /// The format of a colour attachment, over which it blends by alpha; `UNDEFINED` for none.
    pub colour: vk::Format,
    /// The format of a depth attachment, which it writes with no test; `UNDEFINED` for none.
    pub depth: vk::Format,
}

/// One figure that the driver gives of a compiled shader.
#[derive(Clone, Debug)]
pub struct Statistic {
    /// The driver's name for the shader, within its pipeline.
    pub shader: String,
    /// The driver's name for the figure.
    pub name: String,
    /// Its value.
    pub value: f64,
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
    pub shaders: Shaders,
    pub stages: Stages,
    pub uses: Vec<Use>,
    modules: Vec<vk::ShaderModule>,
}

impl ShaderStage {
    fn flags(self) -> (Shaders, Stages) {
        match self {
            Self::Compute => (Shaders::COMPUTE, Stages::COMPUTE_SHADER),
            Self::Vertex => (Shaders::VERTEX, Stages::VERTEX_SHADER),
            Self::Mesh => (Shaders::MESH_EXT, Stages::MESH_SHADER_EXT),
            Self::Fragment => (Shaders::FRAGMENT, Stages::FRAGMENT_SHADER),
        }
    }
}

impl Binding {
    pub(crate) fn descriptor(self) -> Option<(u32, vk::DescriptorType)> {
        match self {
            Self::Parameter(_) | Self::Address(_) => None,
            Self::Uniform(number) => Some((number, vk::DescriptorType::UNIFORM_BUFFER)),
            Self::Storage(number) => Some((number, vk::DescriptorType::STORAGE_BUFFER)),
            Self::StorageImage(number) => Some((number, vk::DescriptorType::STORAGE_IMAGE)),
            Self::SampledImage(number) => Some((number, vk::DescriptorType::COMBINED_IMAGE_SAMPLER)),
        }
    }
}

impl Pipeline {
    /// Compiles a program. A graphics pipeline draws triangle lists, counter-clockwise being the front.
    pub fn new(gpu: &Gpu, program: &Program<'_>) -> Result<Self, GpuError> {
        let device = &gpu.0.raw;
        let flags = || program.stages.iter().map(|(stage, _)| stage.flags());
        let shaders = flags().fold(Shaders::empty(), |all, (shader, _)| all | shader);
        let is_compute = shaders == Shaders::COMPUTE;
        let bindings: Vec<_> = (program.uses.iter().map(|used| used.binding).chain([Binding::Uniform(0)]))
            .filter_map(Binding::descriptor)
            .map(|(number, kind)| {
                let binding = vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(1);
                binding.descriptor_type(kind).stage_flags(shaders)
            })
            .collect();
        // Null handles may be destroyed, so dropping `inner` undoes however much has been done.
        let mut inner = Inner {
            gpu: gpu.clone(),
            raw: vk::Pipeline::null(),
            layout: vk::PipelineLayout::null(),
            set_layout: vk::DescriptorSetLayout::null(),
            bind_point: if is_compute { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS },
            shaders,
            stages: flags().fold(Stages::NONE, |all, (_, stage)| all | stage),
            uses: program.uses.to_vec(),
            modules: Vec::new(),
        };
        let push = [vk::PushConstantRange::default().stage_flags(shaders).size(4 * MAX_PARAMETERS as u32)];
        // SAFETY: all that each info points to outlives its call.
        unsafe {
            let set_layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            inner.set_layout = device.create_descriptor_set_layout(&set_layout, None)?;
            let sets = [inner.set_layout];
            let layout = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
            inner.layout = device.create_pipeline_layout(&layout, None)?;
            for (_, words) in program.stages {
                let module = vk::ShaderModuleCreateInfo::default().code(words);
                inner.modules.push(device.create_shader_module(&module, None)?);
            }
        }
        let entries: Vec<_> = (0..program.constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let special =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(program.constants));
        let stages: Vec<_> = std::iter::zip(flags(), &inner.modules)
            .map(|((shader, _), module)| {
                let stage = vk::PipelineShaderStageCreateInfo::default().stage(shader).module(*module);
                stage.name(c"main").specialization_info(&special)
            })
            .collect();
        let made = if is_compute {
            let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(inner.layout);
            // SAFETY: the module and layout are live.
            unsafe { device.create_compute_pipelines(gpu.0.pipeline_cache.raw, &[info.flags(inner.flags())], None) }
        } else {
            inner.create_graphics(program, &stages)
        };
        inner.raw = made.map_err(|(_, result)| result)?[0];
        gpu.label(inner.raw, program.label);
        Ok(Self(Arc::new(inner)))
    }

    /// What the driver says of its shaders: nothing, unless [`GpuOptions::statistics`](crate::GpuOptions) was set.
    pub fn statistics(&self) -> Result<Vec<Statistic>, GpuError> {
        use vk::PipelineExecutableStatisticFormatKHR as Format;
        let Some(driver) = &self.0.gpu.0.statistics else { return Ok(Vec::new()) };
        let text = |text: Result<&std::ffi::CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        let mut all = Vec::new();
        // SAFETY: the pipeline was made to keep its statistics, and each value is read in the format that it states.
        unsafe {
            let shaders =
                driver.get_pipeline_executable_properties(&vk::PipelineInfoKHR::default().pipeline(self.0.raw))?;
            for (index, shader) in (0..).zip(shaders) {
                let which = vk::PipelineExecutableInfoKHR::default().pipeline(self.0.raw).executable_index(index);
                all.extend(driver.get_pipeline_executable_statistics(&which)?.iter().map(|figure| Statistic {
                    shader: text(shader.name_as_c_str()),
                    name: text(figure.name_as_c_str()),
                    value: match figure.format {
                        Format::BOOL32 => figure.value.b32.into(),
                        Format::INT64 => figure.value.i64 as f64,
                        Format::UINT64 => figure.value.u64 as f64,
                        _ => figure.value.f64,
                    },
                }));
            }
        }
        Ok(all)
    }
}

impl Inner {
    fn flags(&self) -> vk::PipelineCreateFlags {
        self.gpu.0.statistics.as_ref().map_or(Default::default(), |_| vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR)
    }

    fn create_graphics(
        &self,
        program: &Program<'_>,
        stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
        let colours = usize::from(program.colour != vk::Format::UNDEFINED);
        let has_depth = program.depth != vk::Format::UNDEFINED;
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(has_depth)
            .depth_write_enable(has_depth)
            .depth_compare_op(vk::CompareOp::ALWAYS);
        let over = [vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
            .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .src_alpha_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&over[..colours]);
        let states = [vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR, vk::DynamicState::CULL_MODE];
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&states);
        let formats = [program.colour];
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats[..colours])
            .depth_attachment_format(program.depth);
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags())
            .stages(stages)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut rendering);
        if self.shaders.contains(Shaders::VERTEX) {
            info = info.vertex_input_state(&input).input_assembly_state(&assembly);
        }
        // SAFETY: the modules and layout are live, and all that `info` points to outlives the call.
        unsafe { self.gpu.0.raw.create_graphics_pipelines(self.gpu.0.pipeline_cache.raw, &[info], None) }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let device = &self.gpu.0.raw;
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
