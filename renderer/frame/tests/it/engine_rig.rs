//! A program with its own device and images, made of the `engine` example's parts. Any validation message fails its
//! test, even one of an object that is left when the device is destroyed.

#![allow(unsafe_code)]

#[path = "../../examples/engine/attachment.rs"]
pub mod attachment;
#[path = "../../examples/engine/device.rs"]
pub mod device;
#[path = "../../examples/engine/frames.rs"]
mod frames;
#[path = "../../examples/engine/instance.rs"]
mod instance;

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk::{self, Format, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
use glam::dcamera::rh::proj::vulkan as projection;
use glam::{DMat4, DVec3};
use vgeo_container::Container;
use vgeo_frame::{DepthTarget, RenderError, Renderer, Target, View, ViewOptions};
use vgeo_gpu::gpu_allocator::MemoryLocation;
use vgeo_gpu::gpu_allocator::vulkan::{AllocationCreateDesc, AllocationScheme};
use vgeo_gpu::{CommandBuffer, Features, Gpu, Image};
use vgeo_scene::{Camera, Object, ObjectId, Projection, World};

use crate::rig::{PATIENCE, from, set};
use attachment::{Attachment, describe, render_pass};
use device::Device;
use frames::Frames;
use instance::Instance;

pub const SIZE: [u32; 2] = [96, 64];
pub const FRAMES_IN_FLIGHT: u32 = 4;
/// The program clears its colour image to the first, and paints its wall with the second.
pub const SKY: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
pub const PAINT: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
/// The wall covers the columns left of this one, which is on no tile's edge.
pub const WALL_EDGE: u32 = 53;

/// How the program's own projection fills its depth image.
#[derive(Clone, Copy, Debug)]
pub struct Planes {
    pub near: f64,
    pub far: f64,
    pub reversed: bool,
}

impl Planes {
    fn clip_from_view(self, camera: &Camera) -> DMat4 {
        let (zero, one) = if self.reversed { (self.far, self.near) } else { (self.near, self.far) };
        match camera.projection {
            Projection::Orthographic { .. } => projection::orthographic(-1.0, 1.0, -1.0, 1.0, zero, one),
            _ if zero.is_infinite() => projection::perspective_infinite_reverse(1.0, 1.0, one),
            _ if one.is_infinite() => projection::perspective_infinite(1.0, 1.0, zero),
            _ => projection::perspective(1.0, 1.0, zero, one),
        }
    }

    fn farthest(self) -> f32 {
        f32::from(!self.reversed)
    }
}

/// The program's two images, and what it draws into them itself.
pub struct Canvas {
    pub colour: Attachment,
    pub depth: Attachment,
    pub planes: Planes,
    /// The range of a wall that faces the eye.
    pub wall: Option<f64>,
}

impl Canvas {
    pub fn new(device: &Rc<Device>, colour: Format, depth: Format, planes: Planes) -> Self {
        let make =
            |format, usage| Attachment::new(device, describe(SIZE, format, usage | Usage::TRANSFER_SRC)).unwrap();
        let depth = make(depth, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED);
        Self { colour: make(colour, Usage::COLOR_ATTACHMENT), depth, planes, wall: None }
    }

    pub fn plain(device: &Rc<Device>, colour: Format) -> Self {
        Self::new(device, colour, Format::D32_SFLOAT, Planes { near: 0.1, far: f64::INFINITY, reversed: true })
    }

    pub fn target(&self, gpu: &Gpu) -> Target {
        let (mut target, Planes { near, far, reversed }) = (Target::default(), self.planes);
        target.colour = Some(lend(&self.colour, gpu));
        target.depth = Some(DepthTarget { image: lend(&self.depth, gpu), near, far, reversed });
        target
    }

    fn draw(&self, device: &Device, commands: vk::CommandBuffer, camera: &Camera) {
        render_pass(commands, (&self.colour, SKY), (&self.depth, self.planes.farthest()), |mut rect| {
            let Some(range) = self.wall else { return };
            let depth = self.planes.clip_from_view(camera).project_point3(DVec3::NEG_Z * range).z as f32;
            let values = [
                (Aspect::COLOR, vk::ClearValue { color: vk::ClearColorValue { float32: PAINT } }),
                (Aspect::DEPTH, vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 } }),
            ];
            let clears = values.map(|(aspect_mask, clear_value)| vk::ClearAttachment {
                aspect_mask,
                color_attachment: 0,
                clear_value,
            });
            rect.extent.width = WALL_EDGE;
            let rects = [vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 }];
            // SAFETY: the rectangle is within the rendering.
            unsafe { device.raw.cmd_clear_attachments(commands, &clears, &rects) };
        });
    }
}

pub fn lend(attachment: &Attachment, gpu: &Gpu) -> Image {
    // SAFETY: the tests replace a view's target before they draw it again.
    unsafe { attachment.lend(gpu) }.unwrap()
}

pub fn open(edit: impl FnOnce(&mut Features)) -> Rc<Device> {
    Device::new(Rc::new(Instance::new(&[], true).unwrap()), |_, _| true, edit).unwrap()
}

/// The fields are dropped in this order.
pub struct Engine {
    pub frames: Frames,
    pub world: World,
    pub view: View,
    pub renderer: Renderer,
    pub canvas: Canvas,
    pub gpu: Gpu,
    pub device: Rc<Device>,
    _silence: Silence,
}

struct Silence(Arc<AtomicU32>);

impl Drop for Silence {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.0.load(Ordering::Relaxed) == 0, "the validation layer complained");
    }
}

impl Engine {
    pub fn new(edit: impl FnOnce(&mut Features)) -> Self {
        let device = open(edit);
        // SAFETY: the order of the fields drops all of vgeo before the device.
        let gpu = unsafe { device.lend() }.unwrap();
        let canvas = Canvas::plain(&device, Format::R8G8B8A8_SRGB);
        let mut view = View::new(ViewOptions::new(from([0.0, 0.0, 3.0]), SIZE));
        set(
            &mut view.options,
            &format!("stream.slots=256 {}", std::env::var("VGEO_TEST_SETTINGS").unwrap_or_default()),
        );
        view.target = Some(canvas.target(&gpu));
        let (frames, renderer) = (Frames::new(&device, FRAMES_IN_FLIGHT).unwrap(), Renderer::new(&gpu).unwrap());
        let _silence = Silence(device.instance.complaints.clone());
        Self { frames, world: World::new(), view, renderer, canvas, gpu, device, _silence }
    }

    pub fn add(&mut self, container: &Arc<Container>, position: DVec3) -> ObjectId {
        let model = self.world.add_model(container.clone());
        self.world.add(Object { position, ..Object::new(model) }).unwrap()
    }

    pub fn set(&mut self, pairs: &str) -> &mut Self {
        set(&mut self.view.options, pairs);
        self
    }

    pub fn target(&mut self) -> &mut Target {
        self.view.target.as_mut().unwrap()
    }

    /// Draws on this canvas from now on, and gives back the last, which frames in flight may still use.
    pub fn exchange(&mut self, canvas: Canvas) -> Canvas {
        self.view.target = Some(canvas.target(&self.gpu));
        std::mem::replace(&mut self.canvas, canvas)
    }

    pub fn draw_on(&mut self, canvas: Canvas) -> &mut Self {
        self.frames.wait_idle().unwrap();
        self.exchange(canvas);
        self
    }

    pub fn update(&mut self) -> Result<(), RenderError> {
        self.renderer.update(&mut self.world, &mut [&mut self.view])
    }

    /// Draws the program's part, has vgeo record its own, and submits the command buffer even after an error.
    pub fn record(&mut self, waits: &[vk::SemaphoreSubmitInfo<'_>]) -> Result<(), RenderError> {
        let commands = self.frames.begin().unwrap().commands;
        self.canvas.draw(&self.device, commands, &self.view.options.camera);
        // SAFETY: the command buffer is recording, and is submitted next.
        match self.renderer.record(unsafe { CommandBuffer::from_raw(commands) }, &mut [&mut self.view]) {
            Ok(frame) => self.frames.submit(Some(frame), waits, &[]).unwrap(),
            Err(error) => return self.frames.submit(None, waits, &[]).map(|()| Err(error)).unwrap(),
        }
        Ok(())
    }

    /// Draws with the ring full until the view has settled. It uses no call of vgeo's that submits.
    pub fn settle(&mut self) -> &mut Self {
        // Until the ring has gone round, a report is of a frame before the program's own drawing last changed.
        for frame in 0..1000 {
            self.update().unwrap();
            self.record(&[]).unwrap();
            if frame > FRAMES_IN_FLIGHT + 2 && self.view.report().settled {
                return self;
            }
            self.renderer.wait_for_pages(PATIENCE);
        }
        panic!("{:?} {:?}", self.view.report(), self.renderer.messages());
    }

    /// Waits for every frame, and lets vgeo hear of them.
    pub fn drain(&mut self) -> &mut Self {
        self.frames.wait_idle().unwrap();
        self.renderer.poll(&mut [&mut self.view]).unwrap();
        self
    }

    /// The colour image, as it lies in memory.
    pub fn colour<T: bytemuck::Pod>(&mut self) -> Vec<T> {
        read(&self.device, &mut self.frames, &self.canvas.colour, Aspect::COLOR)
    }

    /// The depth image, taken back through the program's projection; 0 where it is still clear.
    pub fn ranges(&mut self) -> Vec<f32> {
        let (device, frames, Canvas { depth, planes, .. }) = (&self.device, &mut self.frames, &self.canvas);
        let unorm = |value: u32, most: u32| f64::from(value & most) / f64::from(most);
        let depths: Vec<_> = match depth.raw.format {
            Format::D16_UNORM => read::<u16>(device, frames, depth, Aspect::DEPTH)
                .into_iter()
                .map(|it| unorm(it.into(), 0xffff))
                .collect(),
            Format::D24_UNORM_S8_UINT => {
                read(device, frames, depth, Aspect::DEPTH).into_iter().map(|it| unorm(it, 0xff_ffff)).collect()
            }
            _ => read::<f32>(device, frames, depth, Aspect::DEPTH).into_iter().map(f64::from).collect(),
        };
        let view_from_clip = planes.clip_from_view(&self.view.options.camera).inverse();
        let range = |depth| -view_from_clip.project_point3(DVec3::Z * depth).z as f32;
        depths.into_iter().map(|depth| if depth == f64::from(planes.farthest()) { 0.0 } else { range(depth) }).collect()
    }
}

/// Copies an image to the host. That it is still in the layout that it was lent in is checked by validation.
fn read<T: bytemuck::Pod>(device: &Device, frames: &mut Frames, image: &Attachment, aspect_mask: Aspect) -> Vec<T> {
    let ([width, height], source) = (SIZE, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
    let bytes = (width * height) as usize * size_of::<T>();
    let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(vk::BufferUsageFlags::TRANSFER_DST);
    let region = vk::BufferImageCopy::default()
        .image_subresource(vk::ImageSubresourceLayers { aspect_mask, layer_count: 1, ..Default::default() })
        .image_extent(vk::Extent3D { width, height, depth: 1 });
    let to_host = [vk::MemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::ALL_TRANSFER)
        .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::HOST)
        .dst_access_mask(vk::AccessFlags2::HOST_READ)];
    // SAFETY: the buffer holds the image, and is read and destroyed only once the queue is idle.
    unsafe {
        let buffer = device.raw.create_buffer(&info, None).unwrap();
        let request = AllocationCreateDesc {
            name: "copy",
            requirements: device.raw.get_buffer_memory_requirements(buffer),
            location: MemoryLocation::GpuToCpu,
            linear: true,
            allocation_scheme: AllocationScheme::DedicatedBuffer(buffer),
        };
        let memory = device.allocator.lock().unwrap().allocate(&request).unwrap();
        device.raw.bind_buffer_memory(buffer, memory.memory(), memory.offset()).unwrap();
        let commands = frames.begin().unwrap().commands;
        image.transition(commands, image.raw.layout, source);
        device.raw.cmd_copy_image_to_buffer(commands, image.raw.image, source, buffer, &[region]);
        image.transition(commands, source, image.raw.layout);
        device.raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
        frames.submit(None, &[], &[]).and_then(|()| frames.wait_idle()).unwrap();
        let texels = bytemuck::pod_collect_to_vec(&memory.mapped_slice().unwrap()[..bytes]);
        device.raw.destroy_buffer(buffer, None);
        device.allocator.lock().unwrap().free(memory).unwrap();
        texels
    }
}
