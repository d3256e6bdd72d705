//! From the far cells and instances to the visibility buffer.

use vgeo_gpu::GpuError;
use vgeo_scene::Mode;
use vgeo_shaders::Shader;
use vgeo_shaders::constants::{LAUNCH_FAR_CELLS, LAUNCH_FAR_INSTANCES, LAUNCH_TRACED_CELLS};

use super::Passes;

impl Passes<'_, '_> {
    /// Needs the pyramid, and settles the counters.
    pub(super) fn sort_far_cells(&mut self) -> Result<(), GpuError> {
        self.frame.pass(c"far");
        self.launch((Shader::SortCells, [0; 3]), [0; 4], LAUNCH_FAR_CELLS)
    }

    /// Comes after the solids, which no stand-in behind them is then listed for.
    pub(super) fn draw_stand_ins(&mut self) -> Result<(), GpuError> {
        self.frame.pass(c"far");
        let constants: [u32; 3] = [(self.setup.mode == Mode::Overdraw).into(), 0, 0];
        self.launch((Shader::DrawStandIns, constants), [0; 4], LAUNCH_FAR_INSTANCES)?;
        self.launch((Shader::TraceCells, constants), [0; 4], LAUNCH_TRACED_CELLS)
    }
}
