//! From the bins to the visibility buffers, and from those to the pyramid.

use std::mem::offset_of;

use vgeo_gpu::{GpuError, Groups};
use vgeo_scene::Mode;
use vgeo_shaders::Shader;
use vgeo_shaders::constants::*;
use vgeo_shaders::layout::{Draw, State};
use vgeo_shaders::resources::Resource;

use super::Passes;
use crate::uniforms::flags;

impl Passes<'_, '_> {
    /// Empties the layer that is bound.
    pub(super) fn clear(&mut self) {
        self.frame.pass(c"clear");
        for buffer in [self.bound[Resource::Layer as usize], self.targets.overdraw.get()].into_iter().flatten() {
            self.frame.fill(buffer, 0);
        }
    }

    /// Draws the opaque and masked clusters that have been binned since the last draw.
    pub(super) fn draw_solids(&mut self) -> Result<(), GpuError> {
        self.frame.pass(c"raster");
        self.control(STEP_DRAW)?;
        self.draw_class(CLASS_OPAQUE, 0)?;
        if self.setup.has_masks {
            self.draw_class(CLASS_MASKED, 0)?;
        }
        Ok(())
    }

    /// Peels the blended surfaces into their layers, from the front.
    pub(super) fn draw_blended(&mut self) -> Result<(), GpuError> {
        let targets = self.targets;
        self.bind(Resource::Opaque, &targets.opaque);
        for (layer, store) in (0..self.setup.blend_layers).zip(&targets.blended) {
            self.frame.pass(c"blend");
            self.frame.fill(store.buffer(), 0);
            self.bind(Resource::Layer, store);
            self.draw_class(CLASS_BLENDED, layer)?;
            self.bind(Resource::Nearer, store);
        }
        Ok(())
    }

    fn draw_class(&mut self, class: u32, layer: u32) -> Result<(), GpuError> {
        let extras: u32 = flags([
            (self.setup.mode == Mode::Overdraw, RASTER_COUNTS_OVERDRAW),
            (self.setup.has_sections && class != CLASS_OPAQUE, RASTER_HAS_SECTIONS),
        ]);
        let constants: [u32; 3] = [class, extras, 0];
        self.bind(Resource::Bins, &self.targets.bins[class as usize]);
        if self.setup.compute_edge_px > 0.0 {
            self.launch((Shader::Raster, constants), [layer, 0, 0, 0], LAUNCH_RASTER + class)?;
        }
        let (shader, draws): (Shader, u32) =
            if self.setup.has_atomics_64 { (Shader::Fragment, 1) } else { (Shader::FragmentInTwoPasses, 2) };
        let arguments =
            (self.targets.state.buffer(), (offset_of!(State, draws) + class as usize * size_of::<Draw>()) as u64);
        for draw in 0..draws {
            self.frame.draw(
                self.pipelines.get((shader, constants))?,
                &self.bound,
                [layer, draw, 0, 0],
                self.setup.size,
                arguments,
            )?;
        }
        Ok(())
    }

    pub(super) fn build_pyramid(&mut self) -> Result<(), GpuError> {
        self.frame.pass(c"hzb");
        for mip in (0..self.setup.mips()).step_by(2) {
            let [x, y]: [u32; 2] = self.setup.mip_size(mip + 1).map(|side| side.div_ceil(8));
            self.dispatch((Shader::Reduce, [(mip == 0).into(), 0, 0]), [mip, 0, 0, 0], Groups::Direct(x, y))?;
        }
        Ok(())
    }
}
