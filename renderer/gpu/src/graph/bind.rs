//! Dispatches and draws: each input that a pipeline declares is bound, and noted for the barriers.

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::Graph;
use super::command::{Arguments, Bound, DrawCall, Operation, Rendering, Scope};
use super::frame::Held;
use crate::{Access, Binding, Buffer, GpuError, Image, Input, Inputs, Pipeline, Use};
use crate::{MAX_ADDRESSES, MAX_PARAMETERS, MAX_VIEWS};

/// How many workgroups a dispatch has.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// Along x and y. Along z there is one for each view.
    Direct(u32, u32),
    /// As three words at this offset in a buffer say.
    Indirect(&'a Buffer, u64),
}

/// What a draw draws. Arguments lie at an offset in a buffer.
#[derive(Clone, Copy)]
pub enum Primitives<'a> {
    /// Three vertices.
    FullScreen,
    /// Vertices in order.
    Unindexed(&'a Buffer, u64),
    /// Vertices by the 32-bit indices in the last buffer.
    Indexed(&'a Buffer, u64, &'a Buffer),
    /// Workgroups of a mesh shader.
    Mesh(&'a Buffer, u64),
}

/// What a draw draws into.
#[derive(Clone, Copy)]
pub enum Attachments<'a> {
    /// Nothing of this size: its fragment shader writes buffers.
    None([u32; 2]),
    /// A colour image.
    Colour(&'a Image),
    /// A depth image.
    Depth(&'a Image),
}

/// A draw, apart from its pipeline and inputs.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// What it draws.
    pub primitives: Primitives<'a>,
    /// Into what.
    pub attachments: Attachments<'a>,
    /// Pixels by which the viewport passes the attachments on each side.
    pub guard_band: u32,
    /// Whether back faces are culled.
    pub culls_back_faces: bool,
}

impl Graph {
    /// Runs a kernel. An input that `shared` lacks is taken from each of `views`, of which there is at least one.
    pub fn dispatch(
        &mut self,
        pipeline: &Pipeline,
        shared: &dyn Inputs,
        views: &[impl Inputs],
        groups: Groups<'_>,
    ) -> Result<(), GpuError> {
        let bound = self.bind(pipeline, shared, views)?;
        let operation = match groups {
            Groups::Direct(x, y) => Operation::Dispatch(bound, [x, y, views.len() as u32]),
            Groups::Indirect(buffer, offset) => Operation::DispatchIndirect(bound, self.arguments(buffer, offset)),
        };
        self.add(operation);
        Ok(())
    }

    /// Runs a graphics pipeline.
    pub fn draw(&mut self, pipeline: &Pipeline, inputs: &dyn Inputs, draw: Draw<'_>) -> Result<(), GpuError> {
        let bound = self.bind(pipeline, inputs, &[()])?;
        let call = match draw.primitives {
            Primitives::FullScreen => DrawCall::FullScreen,
            Primitives::Unindexed(buffer, offset) => DrawCall::Unindexed(self.arguments(buffer, offset)),
            Primitives::Mesh(buffer, offset) => DrawCall::Mesh(self.arguments(buffer, offset)),
            Primitives::Indexed(buffer, offset, indices) => {
                self.touch(
                    indices,
                    Access::Read,
                    Scope { stages: Stages::VERTEX_INPUT, flags: Flags::INDEX_READ },
                    None,
                );
                DrawCall::Indexed { arguments: self.arguments(buffer, offset), indices: indices.0.raw }
            }
        };
        let (size, colour, depth) = match draw.attachments {
            Attachments::None(size) => (size, None, None),
            Attachments::Colour(image) => {
                let flags = Flags::COLOR_ATTACHMENT_READ | Flags::COLOR_ATTACHMENT_WRITE;
                let scope = Scope { stages: Stages::COLOR_ATTACHMENT_OUTPUT, flags };
                self.touch_image(image, Access::Write, scope, Layout::COLOR_ATTACHMENT_OPTIMAL);
                (image.size(), Some(image.0.view), None)
            }
            Attachments::Depth(image) => {
                let flags = Flags::DEPTH_STENCIL_ATTACHMENT_READ | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE;
                let scope = Scope { stages: Stages::EARLY_FRAGMENT_TESTS | Stages::LATE_FRAGMENT_TESTS, flags };
                self.touch_image(image, Access::Write, scope, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
                (image.size(), None, Some(image.0.view))
            }
        };
        let cull_mode = if draw.culls_back_faces { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE };
        self.add(Operation::Draw(
            bound,
            Rendering { size, guard_band: draw.guard_band, colour, depth, cull_mode },
            call,
        ));
        Ok(())
    }

    fn arguments(&mut self, buffer: &Buffer, offset: u64) -> Arguments {
        let scope = Scope { stages: Stages::DRAW_INDIRECT, flags: Flags::INDIRECT_COMMAND_READ };
        self.touch(buffer, Access::Read, scope, None);
        Arguments { buffer: buffer.0.raw, offset }
    }

    fn bind(&mut self, pipeline: &Pipeline, shared: &dyn Inputs, views: &[impl Inputs]) -> Result<Bound, GpuError> {
        assert!((1..=MAX_VIEWS).contains(&views.len()), "a command serves from one to MAX_VIEWS views");
        let set = self.frame.descriptors.take(pipeline.0.set_layout)?;
        let mut parameters = [0; MAX_PARAMETERS];
        let mut addresses = [[0_u64; MAX_ADDRESSES]; MAX_VIEWS];
        for used in &pipeline.0.uses {
            let value = |view: usize| shared.get(used.input).or_else(|| views[view].get(used.input));
            let scope = scope_of(used, pipeline.0.stages);
            let missing = || GpuError::NoSuchInput(used.name);
            match (used.binding, value(0)) {
                (Binding::Parameter(index), Some(Input::Word(word))) => parameters[index as usize] = word,
                (Binding::Uniform(number), Some(Input::Bytes(first))) => {
                    let bytes = |view| if let Some(Input::Bytes(bytes)) = value(view) { bytes } else { first };
                    self.bind_uniforms(set, number, (0..views.len()).map(bytes))?;
                }
                (Binding::Storage(_), Some(Input::Buffer(buffer))) => {
                    self.touch(buffer, used.access, scope, None);
                    let whole = [vk::DescriptorBufferInfo::default().buffer(buffer.0.raw).range(vk::WHOLE_SIZE)];
                    self.describe(set, used.binding, vk::WriteDescriptorSet::default().buffer_info(&whole));
                }
                (Binding::Address(first), Some(Input::Buffers(buffers))) => {
                    for (column, buffer) in (first as usize..).zip(buffers) {
                        self.touch(buffer, used.access, scope, None);
                        addresses[0][column] = buffer.0.address;
                    }
                }
                (Binding::Address(column), _) => {
                    for (view, row) in addresses[..views.len()].iter_mut().enumerate() {
                        if let Some(Input::Buffer(buffer)) = value(view) {
                            self.touch(buffer, used.access, scope, None);
                            row[column as usize] = buffer.0.address;
                        } else if !used.is_optional {
                            return Err(missing());
                        }
                    }
                }
                (Binding::StorageImage(_), Some(Input::Image(image))) => {
                    self.bind_image(set, used, scope, image, None);
                }
                (Binding::SampledImage(_), Some(Input::Sampled(image, sampler))) => {
                    self.frame.held.push(Held::Sampler(sampler.clone()));
                    self.bind_image(set, used, scope, image, Some(sampler));
                }
                _ => return Err(missing()),
            }
        }
        self.bind_uniforms(set, 0, addresses[..views.len()].iter().map(bytemuck::bytes_of))?;
        self.frame.held.push(Held::Pipeline(pipeline.clone()));
        Ok(Bound { pipeline: pipeline.clone(), set, parameters })
    }

    /// Binds an array with an element for each view. The host writes it before the frame is submitted, so it needs no
    /// barrier.
    fn bind_uniforms<'a>(
        &mut self,
        set: vk::DescriptorSet,
        number: u32,
        views: impl ExactSizeIterator<Item = &'a [u8]>,
    ) -> Result<(), GpuError> {
        let mut views = views.peekable();
        let stride = views.peek().map_or(0, |first| first.len());
        let range = (stride * views.len()).next_multiple_of(16);
        let (buffer, offset) = self.frame.uniforms.take(&self.gpu, range)?;
        (offset..).step_by(stride).zip(views).for_each(|(at, bytes)| buffer.write(at, bytes));
        let block = [vk::DescriptorBufferInfo { buffer: buffer.0.raw, offset, range: range as u64 }];
        self.describe(set, Binding::Uniform(number), vk::WriteDescriptorSet::default().buffer_info(&block));
        Ok(())
    }

    fn bind_image(
        &mut self,
        set: vk::DescriptorSet,
        used: &Use,
        scope: Scope,
        image: &Image,
        sampler: Option<&crate::Sampler>,
    ) {
        let is_sampled = matches!(used.binding, Binding::SampledImage(_));
        let image_layout = if is_sampled { Layout::SHADER_READ_ONLY_OPTIMAL } else { Layout::GENERAL };
        self.touch_image(image, used.access, scope, image_layout);
        let image_view = if sampler.is_none_or(|it| it.decodes_srgb) { image.0.view } else { image.0.undecoded_view };
        let sampler = sampler.map(crate::Sampler::raw).unwrap_or_default();
        let described = [vk::DescriptorImageInfo { sampler, image_view, image_layout }];
        self.describe(set, used.binding, vk::WriteDescriptorSet::default().image_info(&described));
    }

    fn describe(&self, set: vk::DescriptorSet, binding: Binding, write: vk::WriteDescriptorSet<'_>) {
        let (number, kind) = binding.descriptor().expect("it has a descriptor");
        let write = write.dst_set(set).dst_binding(number).descriptor_type(kind);
        // SAFETY: the set is new and has this binding, and the frame holds what is written to it.
        unsafe { self.gpu.0.raw.update_descriptor_sets(&[write], &[]) };
    }
}

fn scope_of(used: &Use, stages: Stages) -> Scope {
    let flags = if used.access == Access::Read { Flags::SHADER_READ } else { Flags::SHADER_READ | Flags::SHADER_WRITE };
    Scope { stages, flags }
}
