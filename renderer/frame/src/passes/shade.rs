//! From the visibility buffers to the picture.

use vgeo_gpu::{GpuError, Groups};
use vgeo_scene::Mode;
use vgeo_shaders::Shader;
use vgeo_shaders::constants::{LAUNCH_TILES, TILE, WORKGROUP};
use vgeo_shaders::resources::Resource;

use super::{Passes, launch_offset};
use crate::uniforms::NO_LAUNCH;

impl Passes<'_, '_> {
    pub(super) fn shade(&mut self) -> Result<(), GpuError> {
        let (targets, recipe) = (self.targets, self.recipe);
        let shader: Shader = if recipe.mode == Mode::Shaded { Shader::Shade } else { Shader::ShadeOverlay };
        self.frame.pass(c"shade");
        let from_behind = [&targets.opaque].into_iter().chain(targets.blended.iter().rev()).chain([&targets.culled]);
        let mut layers: u32 = 0;
        for store in from_behind.filter(|store| store.get().is_some()) {
            let is_opaque: bool = layers == 0;
            self.bind(Resource::Layer, store);
            self.find_tiles(is_opaque, is_opaque && recipe.mode == Mode::Hzb)?;
            self.launch((shader, [is_opaque.into(), recipe.has_textures.into(), 0]), [0; 4], LAUNCH_TILES)?;
            layers += 1;
        }
        if recipe.antialiases {
            self.frame.pass(c"antialias");
            if layers > 1 {
                self.find_tiles(false, true)?;
            }
            self.launch((Shader::Antialias, [0; 3]), [0; 4], LAUNCH_TILES)?;
        }
        if recipe.outlines {
            self.frame.pass(c"outline");
            self.bind(Resource::Layer, &targets.opaque);
            self.bind(Resource::Nearer, &targets.blended[0]);
            let [x, y]: [u32; 2] = recipe.size.map(|side| side.div_ceil(TILE));
            self.dispatch((Shader::Outline, [0; 3]), [recipe.blend_layers, 0, 0, 0], Groups::Direct(x, y))?;
        }
        Ok(())
    }

    fn find_tiles(&mut self, is_opaque: bool, takes_all: bool) -> Result<(), GpuError> {
        self.frame
            .upload(self.targets.state.buffer(), [(launch_offset(LAUNCH_TILES), bytemuck::bytes_of(&NO_LAUNCH))])?;
        let strips = Groups::Direct(self.recipe.size[0].div_ceil(WORKGROUP), self.recipe.size[1].div_ceil(TILE));
        self.dispatch((Shader::FindTiles, [is_opaque.into(), 0, 0]), [takes_all.into(), 0, 0, 0], strips)
    }
}
