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
        let (targets, setup) = (self.targets, self.setup);
        let shader: Shader = if setup.mode == Mode::Shaded { Shader::Shade } else { Shader::ShadeOverlay };
        let covers_all: bool = matches!(setup.mode, Mode::Hzb | Mode::Horizon);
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
            self.launch((shader, [is_opaque.into(), setup.has_textures.into(), setup.sky]), [0; 4], LAUNCH_TILES)?;
            layers += 1;
        }
        self.bind(Resource::Layer, &targets.opaque);
        self.bind(Resource::Nearer, &targets.blended[0]);
        if setup.antialiases {
            if layers > 1 {
                self.find_tiles(true, covers_all || setup.has_culled_layer())?;
            }
            self.frame.pass(c"antialias");
            self.launch((Shader::Antialias, [0; 3]), [0; 4], LAUNCH_TILES)?;
        }
        if setup.outlines {
            self.frame.pass(c"outline");
            self.dispatch((Shader::Outline, [0; 3]), [setup.blend_layers, 0, 0, 0], self.over_tiles())?;
        }
        Ok(())
    }

    fn over_tiles(&self) -> Groups<'static> {
        Groups::Direct(self.setup.size[0].div_ceil(TILE), self.setup.size[1].div_ceil(TILE))
    }

    fn find_tiles(&mut self, with_glass: bool, takes_all: bool) -> Result<(), GpuError> {
        self.frame.pass(c"tiles");
        self.frame
            .upload(self.targets.state.buffer(), [(launch_offset(LAUNCH_TILES), bytemuck::bytes_of(&NO_LAUNCH))])?;
        self.dispatch(
            (Shader::FindTiles, [(with_glass && !takes_all).into(), 0, 0]),
            [takes_all.into(), 0, 0, 0],
            over(self.setup.tiles()),
        )
    }

    pub fn paint_backdrop(&mut self) -> Result<(), GpuError> {
        self.frame.pass(c"backdrop");
        let held = (self.bound[Resource::Lens as usize], self.bound[Resource::Picture as usize]);
        self.bind(Resource::Lens, &self.targets.lens);
        self.bind(Resource::Picture, &self.targets.backdrop);
        self.dispatch((Shader::Backdrop, [0, 0, self.setup.sky]), [0; 4], self.over_tiles())?;
        (self.bound[Resource::Lens as usize], self.bound[Resource::Picture as usize]) = held;
        Ok(())
    }
}
