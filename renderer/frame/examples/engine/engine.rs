//! A frame: the program draws its ring, and vgeo draws the world into the same two images.

use std::rc::Rc;

use ash::vk;
use glam::dcamera::rh::{proj::vulkan::perspective_infinite_reverse, view::look_at_mat4};
use glam::{DMat4, DQuat, DVec3};
use vgeo_frame::{DepthTarget, Renderer, Target, View, ViewOptions};
use vgeo_gpu::{CommandBuffer, Gpu};
use vgeo_scene::{Camera, Projection, World};

use super::attachment::render_pass;
use super::device::Device;
use super::frames::Frames;
use super::instance::Result;
use super::ring::Ring;
use super::swapchain::{Surface, Swapchain};

const FRAMES_IN_FLIGHT: u32 = 3;
const FOV_DEGREES: f64 = 40.0;
const SKY: [f32; 4] = [0.02, 0.04, 0.08, 1.0];

/// The fields are dropped in this order: the frames wait for the queue, and vgeo goes before the device.
pub struct Engine {
    frames: Frames,
    pub view: View,
    renderer: Renderer,
    ring: Ring,
    swapchain: Option<Swapchain>,
    gpu: Gpu,
    device: Rc<Device>,
    pub surface: Surface,
    world: World,
    bounds: [DVec3; 2],
}

impl Engine {
    pub fn new(surface: Surface, world: World) -> Result<Self> {
        let bounds = world.bounds().ok_or("the container is empty")?;
        let device = Device::new(
            surface.instance.clone(),
            |physical, family| surface.is_served_by(physical, family),
            |features| features.extensions.push(ash::khr::swapchain::NAME),
        )?;
        // SAFETY: the order of the fields drops all of vgeo before the device.
        let gpu = unsafe { device.lend() }?;
        Ok(Self {
            frames: Frames::new(&device, FRAMES_IN_FLIGHT)?,
            view: View::new(ViewOptions::new(Camera::framing(bounds, 1.0), [1, 1])),
            renderer: Renderer::new(&gpu)?,
            ring: Ring::new(&device, surface.srgb_format(&device)?)?,
            swapchain: Swapchain::new(&device, &gpu, &surface)?,
            gpu,
            device,
            surface,
            world,
            bounds,
        })
    }

    pub fn fit_window(&mut self) -> Result<()> {
        self.frames.wait_idle()?;
        (self.view.target, self.swapchain) = (None, None);
        self.swapchain = Swapchain::new(&self.device, &self.gpu, &self.surface)?;
        Ok(())
    }

    pub fn draw(&mut self, seconds: f64) -> Result<()> {
        let Some(swapchain) = &self.swapchain else { return Ok(()) };
        let slot = self.frames.begin()?;
        let (commands, acquired) = (slot.commands, slot.acquired);
        let Some(index) = swapchain.acquire(acquired)? else { return self.fit_window() };
        let (colour, depth) = (&swapchain.colours[index], &swapchain.depth);

        // One camera serves both: vgeo takes it as it is, and the ring as two matrices.
        let (size, [lower, upper]) = (colour.own.raw.size, self.bounds);
        let (aspect, near) = (f64::from(size[0]) / f64::from(size[1]), 0.01 * lower.distance(upper));
        let camera = Camera {
            projection: Projection::Perspective { fov_degrees: FOV_DEGREES },
            ..Camera::looking_at(DVec3::new(0.6 * (0.2 * seconds).sin(), 0.3, 1.0), DVec3::ZERO)
        };
        let camera = camera.framed(self.bounds, aspect);
        let clip_from_view = perspective_infinite_reverse(FOV_DEGREES.to_radians(), aspect, near);
        let view_from_ring = look_at_mat4(camera.eye, camera.target, camera.up) * world_from_ring(self.bounds, seconds);

        // Update: the world's changes, the pages that have come, and what the finished frames asked for.
        let mut target = Target::default();
        target.colour = Some(colour.image.clone());
        target.depth = Some(DepthTarget { image: depth.image.clone(), near, far: f64::INFINITY, reversed: true });
        (self.view.options.camera, self.view.options.size, self.view.target) = (camera, size, Some(target));
        self.renderer.update(&mut self.world, &mut [&mut self.view])?;
        self.renderer.messages().iter().for_each(|message| eprintln!("{message}"));

        // Record: the program's opaque geometry first, so that its depth hides and culls the world.
        render_pass(commands, (&colour.own, SKY), (&depth.own, 0.0), |area| {
            self.ring.draw(commands, area, clip_from_view, view_from_ring);
        });
        // SAFETY: the command buffer is recording outside any rendering, and is submitted next.
        let in_flight = self.renderer.record(unsafe { CommandBuffer::from_raw(commands) }, &mut [&mut self.view])?;
        colour.own.transition(commands, colour.own.raw.layout, vk::ImageLayout::PRESENT_SRC_KHR);

        let any_stage = vk::SemaphoreSubmitInfo::default().stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
        let (waits, signals) = ([any_stage.semaphore(acquired)], [any_stage.semaphore(swapchain.drawn[index])]);
        self.frames.submit(Some(in_flight), &waits, &signals)?;
        self.surface.window.pre_present_notify();
        if swapchain.present(index)? { Ok(()) } else { self.fit_window() }
    }
}

/// The ring leans, turns, and swings through the model from side to side.
fn world_from_ring([lower, upper]: [DVec3; 2], seconds: f64) -> DMat4 {
    let radius = 0.25 * lower.distance(upper);
    let turn = DQuat::from_rotation_y(0.5 * seconds) * DQuat::from_rotation_z(0.5);
    let middle = lower.midpoint(upper) + DVec3::X * 0.5 * radius * (0.7 * seconds).sin();
    DMat4::from_scale_rotation_translation(DVec3::splat(radius), turn, middle)
}
