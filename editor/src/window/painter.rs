//! Shows what egui painted, with the view's pictures among its textures.

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::{Primitive, Vertex};
use egui::{ClippedPrimitive, ImageData, Mesh, Rect, TextureId, TexturesDelta};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer, RendererError};
use vgeo_gpu::ash::vk::{self, Format, ImageLayout, ImageUsageFlags as Usage};
use vgeo_gpu::{Gpu, GpuError, GpuOptions, Image, Paint, Screen, Upload};
use winit::window::Window;

use crate::render::{Picture, Pixels};

/// The vertices that there is room for at first: several times what the panels take.
const LEAST_VERTICES: usize = 1 << 16;
const INDICES_PER_VERTEX: usize = 6;

pub struct Painter {
    // Dropped in this order: the screen waits for its frame, and the device outlives the pipeline.
    screen: Screen,
    meshes: Renderer<DefaultAllocator>,
    gpu: Gpu,
    window: Arc<Window>,
    /// What `meshes` calls each of the screen's descriptor sets.
    sets: Vec<TextureId>,
    /// egui's own textures.
    textures: HashMap<TextureId, Image>,
    /// The vertices that the buffers of `meshes` hold.
    room: usize,
}

/// One frame of egui's.
pub struct Painting<'a> {
    pub pixels_per_point: f32,
    pub primitives: Vec<ClippedPrimitive>,
    pub textures: &'a TexturesDelta,
    /// `TextureId::User(n)` is the nth of these, if that is on the device.
    pub pictures: &'a [Picture],
}

fn failure(error: RendererError) -> GpuError {
    match error {
        RendererError::Vulkan(result) => result.into(),
        _ => GpuError::Vulkan(vk::Result::ERROR_UNKNOWN),
    }
}

impl Painter {
    pub fn new(options: &GpuOptions, window: Arc<Window>) -> Result<Self, GpuError> {
        let screen = Screen::new(options, window.clone(), window.inner_size().into())?;
        let mode = RenderMode::DynamicRendering(DynamicRendering {
            color_attachment_format: screen.format(),
            depth_attachment_format: None,
            stencil_attachment_format: None,
        });
        let options = Options { srgb_framebuffer: screen.is_srgb(), ..Options::default() };
        let (instance, physical_device, device) = screen.raw();
        let mut meshes = Renderer::with_default_allocator(instance, physical_device, device.clone(), mode, options)
            .map_err(failure)?;
        let sets = screen.texture_sets().iter().map(|&set| meshes.add_user_texture(set)).collect();
        Ok(Self { gpu: screen.gpu().clone(), screen, meshes, window, sets, textures: HashMap::new(), room: 0 })
    }

    /// Its device, if that is also the one to draw the view with.
    pub fn shareable_gpu(&self) -> Option<Gpu> {
        self.screen.is_on_best_device().then(|| self.gpu.clone())
    }

    /// Returns false if the window must be painted again.
    pub fn paint(&mut self, painting: Painting<'_>) -> Result<bool, GpuError> {
        let Painting { pixels_per_point, mut primitives, textures, pictures } = painting;
        let uploads = self.uploads(textures)?;
        let sampled = self.bind(&mut primitives, pictures);
        let room = self.make_room(&mut primitives);
        let paint = Paint {
            size: self.window.inner_size().into(),
            uploads: &uploads,
            textures: &sampled,
            // Wayland then asks for no frame while the window is hidden, where presenting one could wait for ever.
            before_presenting: &|| self.window.pre_present_notify(),
        };
        let is_shown = self.screen.paint(&paint, |commands, extent| {
            self.room = room;
            self.meshes.cmd_draw(commands, extent, pixels_per_point, &primitives).map_err(failure)
        })?;
        textures.free.iter().for_each(|id| _ = self.textures.remove(id));
        Ok(is_shown)
    }

    /// A texture keeps its image for as long as it keeps its size.
    fn uploads<'a>(&mut self, textures: &'a TexturesDelta) -> Result<Vec<Upload<'a>>, GpuError> {
        let mut uploads = Vec::new();
        for (id, delta) in textures.set.iter().flat_map(|(id, deltas)| deltas.iter().map(move |delta| (id, delta))) {
            let ImageData::Color(texels) = &delta.image;
            let size = texels.size.map(|side| side as u32);
            if delta.pos.is_none() && self.textures.get(id).is_none_or(|image| image.size() != size) {
                self.textures.remove(id);
                // A picture that another device drew may be too large for this one.
                if size.iter().all(|side| (1..=self.gpu.info().max_picture_side).contains(side)) {
                    let (usage, layout) = (Usage::SAMPLED | Usage::TRANSFER_DST, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
                    let image = Image::new(&self.gpu, "a texture", size, Format::R8G8B8A8_SRGB, usage, Some(layout))?;
                    self.textures.insert(*id, image);
                }
            }
            let at = delta.pos.unwrap_or_default().map(|side| side as u32);
            let image = self.textures.get(id).cloned();
            uploads.extend(image.map(|image| Upload { image, at, size, texels: texels.as_raw() }));
        }
        Ok(uploads)
    }

    /// Gives each mesh the descriptor set of its image, and returns those images in the sets' order. A mesh whose
    /// image went with a lost device is left out.
    fn bind(&self, primitives: &mut Vec<ClippedPrimitive>, pictures: &[Picture]) -> Vec<Image> {
        let image_of = |id: TextureId| match id {
            TextureId::Managed(_) => self.textures.get(&id),
            TextureId::User(nth) => match &pictures.get(nth as usize)?.pixels {
                Pixels::Device(image) => Some(image).filter(|image| image.is_of(&self.gpu)),
                Pixels::Host(_) => None,
            },
        };
        let (mut ids, mut images) = (Vec::new(), Vec::new());
        let mut set_of = |id: TextureId| {
            if !ids.contains(&id) && ids.len() < self.sets.len() {
                images.push(image_of(id)?.clone());
                ids.push(id);
            }
            Some(self.sets[ids.iter().position(|&known| known == id)?])
        };
        primitives.retain_mut(|clipped| match &mut clipped.primitive {
            Primitive::Mesh(mesh) => set_of(mesh.texture_id).map(|set| mesh.texture_id = set).is_some(),
            Primitive::Callback(_) => false,
        });
        images
    }

    /// The mesh buffers grow to just what a frame takes, and so would be made again in most frames of a drag. A frame
    /// that outgrows them is therefore padded with an empty mesh. Returns the vertices that they then hold.
    fn make_room(&self, primitives: &mut Vec<ClippedPrimitive>) -> usize {
        let (mut vertices, mut indices) = (0, 0);
        for clipped in primitives.iter() {
            if let Primitive::Mesh(mesh) = &clipped.primitive {
                (vertices, indices) = (vertices + mesh.vertices.len(), indices + mesh.indices.len());
            }
        }
        let needed = vertices.max(indices.div_ceil(INDICES_PER_VERTEX));
        if needed <= self.room {
            return self.room;
        }
        let room = (2 * needed).max(LEAST_VERTICES);
        let padding = Mesh {
            vertices: vec![Vertex::default(); room - vertices],
            indices: vec![0; room * INDICES_PER_VERTEX - indices],
            texture_id: self.sets[0],
        };
        primitives.push(ClippedPrimitive { clip_rect: Rect::ZERO, primitive: Primitive::Mesh(padding) });
        room
    }
}
