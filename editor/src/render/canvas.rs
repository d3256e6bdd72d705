//! One half of the view on the render thread: its images, and the picks that are on their way.

use std::collections::VecDeque;

use vgeo_frame::{Pick, Target, View, ViewOptions};
use vgeo_gpu::ash::vk::{Format, ImageLayout, ImageUsageFlags as Usage};
use vgeo_gpu::{Gpu, GpuError, Image};

use super::{Aim, pixel_at};

/// The one on show, and those of the frames in flight. All is on one queue, so reuse needs no wait.
const RING: usize = 3;
/// A pixel of no picture. Its pick costs the GPU nothing.
const NOWHERE: [u32; 2] = [u32::MAX; 2];

/// Why a pick was asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Click(Aim),
    /// For the surface under the pointer, at this fraction of the width and height.
    Probe([f32; 2]),
    /// Its answer says that its frame has finished.
    FrameEnd,
}

pub struct Canvas {
    pub view: View,
    /// Where each frame is probed.
    pub probe: Option<[f32; 2]>,
    ring: Vec<Image>,
    asked: VecDeque<Purpose>,
}

impl Canvas {
    pub fn new(options: ViewOptions) -> Self {
        Self { view: View::new(options), probe: None, ring: Vec::new(), asked: VecDeque::new() }
    }

    /// The image that the last frame was aimed at.
    pub fn image(&self) -> Option<&Image> {
        self.view.target.as_ref()?.colour.as_ref()
    }

    /// Has the next frame drawn into the next image of the ring. A size that the device refuses gets none.
    pub fn aim_at_next_image(&mut self, gpu: &Gpu) -> Result<(), GpuError> {
        let size = self.view.options.size;
        if self.ring.first().is_none_or(|image| image.size() != size) {
            self.drop_images();
            if size.iter().any(|side| !(1..=gpu.info().max_picture_side).contains(side)) {
                return Ok(());
            }
            let (usage, layout) = (Usage::COLOR_ATTACHMENT | Usage::SAMPLED, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            let image = |_| Image::new(gpu, "the view's picture", size, Format::R8G8B8A8_SRGB, usage, Some(layout));
            self.ring = (0..RING).map(image).collect::<Result<_, _>>()?;
        }
        self.ring.rotate_left(1);
        let mut target = Target::default();
        (target.colour, target.backdrop) = (self.ring.first().cloned(), true);
        self.view.target = Some(target);
        Ok(())
    }

    pub fn drop_images(&mut self) {
        self.ring.clear();
        self.view.target = None;
    }

    /// Asks of the next frame, or of the last one if picks alone are submitted first.
    pub fn ask(&mut self, purpose: Purpose, at: Option<[f32; 2]>) {
        self.view.request_pick(at.and_then(|at| pixel_at(self.view.options.size, at)).unwrap_or(NOWHERE));
        self.asked.push_back(purpose);
    }

    /// The picks that have yet to be answered.
    pub fn asked(&self) -> impl Iterator<Item = Purpose> {
        self.asked.iter().copied()
    }

    pub fn take_answers(&mut self) -> Vec<(Purpose, Option<Pick>)> {
        self.view.take_picks().filter_map(|picked| Some((self.asked.pop_front()?, picked.pick))).collect()
    }
}
