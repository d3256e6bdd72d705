//! From the visibility buffers to the picture.

use vgeo_gpu::{GpuError, Groups};
use vgeo_scene::Mode;
use vgeo_shaders::Shader;
use vgeo_shaders::constants::{LAUNCH_TILES, TILE};
use vgeo_shaders::resources::Resource;

use super::{Passes, launch_offset, over};
use crate::uniforms::NO_LAUNCH;

impl Passes<'_, '_> {
    pub(super) fn shade(&mut self) -> Result<(), GpuError> {
        let (targets, recipe) = (self.targets, self.recipe);
        let shader: Shader = if recipe.mode == Mode::Shaded { Shader::Shade } else { Shader::ShadeOverlay };
        let covers_all: bool = matches!(recipe.mode, Mode::Hzb | Mode::Horizon);
        self.frame.pass(c"backdrop");
        for picture in [&targets.shaded, &targets.picture].into_iter().filter_map(|store| store.get()) {
            self.frame.copy((targets.backdrop.buffer(), 0), (picture, 0), picture.size());
        }
        let from_behind = [&targets.opaque].into_iter().chain(targets.blended.iter().rev()).chain([&targets.culled]);
        let mut layers: u32 = 0;
        for store in from_behind.filter(|store| store.get().is_some()) {
            let is_opaque: bool = layers == 0;
            self.bind(Resource::Layer, store);
            self.find_tiles(false, is_opaque && covers_all)?;
            self.frame.pass(c"shade");
            self.launch((shader, [is_opaque.into(), recipe.has_textures.into(), recipe.sky]), [0; 4], LAUNCH_TILES)?;
            layers += 1;
        }
        self.bind(Resource::Layer, &targets.opaque);
        self.bind(Resource::Nearer, &targets.blended[0]);
        if recipe.antialiases {
            if layers > 1 {
                self.find_tiles(true, covers_all || recipe.has_culled_layer())?;
            }
            self.frame.pass(c"antialias");
            self.launch((Shader::Antialias, [0; 3]), [0; 4], LAUNCH_TILES)?;
        }
        if recipe.outlines {
            self.frame.pass(c"outline");
            let [x, y]: [u32; 2] = recipe.size.map(|side| side.div_ceil(TILE));
            self.dispatch((Shader::Outline, [0; 3]), [recipe.blend_layers, 0, 0, 0], Groups::Direct(x, y))?;
        }
        Ok(())
    }

    fn find_tiles(&mut self, with_glass: bool, takes_all: bool) -> Result<(), GpuError> {
        self.frame.pass(c"tiles");
        self.frame
            .upload(self.targets.state.buffer(), [(launch_offset(LAUNCH_TILES), bytemuck::bytes_of(&NO_LAUNCH))])?;
        self.dispatch(
            (Shader::FindTiles, [(with_glass && !takes_all).into(), 0, 0]),
            [takes_all.into(), 0, 0, 0],
            over(self.recipe.tiles()),
        )
    }

    pub fn paint_backdrop(&mut self) -> Result<(), GpuError> {
        self.frame.pass(c"backdrop");
        let held = (self.bound[Resource::Lens as usize], self.bound[Resource::Picture as usize]);
        self.bind(Resource::Lens, &self.targets.lens);
        self.bind(Resource::Picture, &self.targets.backdrop);
        self.dispatch((Shader::Backdrop, [0, 0, self.recipe.sky]), [0; 4], over(self.recipe.pixels() as u32))?;
        (self.bound[Resource::Lens as usize], self.bound[Resource::Picture as usize]) = held;
        Ok(())
    }
}
