//! `vgeo shaders`.

use clap::Args;
use serde_json::{Map, Value, json};
use vgeo_frame::{CompiledKernel, compile_kernels};
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_scene::Settings;

use crate::options::values;
use crate::output::Outcome;
use crate::text::table;

/// Compile every kernel variant that this device would run, and give the driver's statistics
#[derive(Args)]
#[command(after_help = "\
Nothing is drawn. A driver without VK_KHR_pipeline_executable_properties has no statistics to give.

Examples:
  vgeo shaders
  vgeo shaders --set device.tuning=gpu --json")]
pub struct Shaders {
    /// Change a setting; device.tuning chooses the kernels
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::setting)]
    set: Vec<(String, String)>,
}

/// The statistics that the table shows are those with one of these in their names.
const OF_REGISTERS: [&str; 3] = ["gpr", "register", "spill"];

impl Shaders {
    pub fn run(self, options: &GpuOptions) -> anyhow::Result<Outcome> {
        let (mut settings, mut options) = (Settings::default(), options.clone());
        self.set.iter().try_for_each(|(key, value)| settings.set(key, value))?;
        options.statistics = true;
        let gpu = Gpu::new(&options)?;
        let kernels: Vec<_> = compile_kernels(&gpu, settings.device_tuning)?.iter().flat_map(shaders_of).collect();

        let rows = kernels.iter().map(|(name, statistics)| {
            let shown =
                statistics.iter().filter(|(name, _)| OF_REGISTERS.iter().any(|it| name.to_lowercase().contains(it)));
            [name.clone(), shown.map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")]
        });
        let rows: Vec<_> = [["Kernel".to_owned(), format!("On {}", gpu.info().name)]].into_iter().chain(rows).collect();
        let kernels = kernels.iter().map(|(name, statistics)| json!({ "name": name, "statistics": statistics }));
        Ok(Outcome::new(json!({ "device": gpu.info().name, "kernels": kernels.collect::<Value>() }), table(&rows)))
    }
}

/// The statistics of each of a kernel's shaders, by a name that tells them apart.
fn shaders_of(kernel: &CompiledKernel) -> Vec<(String, Map<String, Value>)> {
    let shaders: Vec<_> = kernel.statistics.chunk_by(|one, next| one.shader == next.shader).collect();
    let described = shaders.iter().map(|statistics| {
        let name =
            if shaders.len() == 1 { kernel.name.clone() } else { format!("{}: {}", kernel.name, statistics[0].shader) };
        let number = |value: f64| if value.fract() == 0.0 { json!(value as i64) } else { json!(value) };
        (name, statistics.iter().map(|it| (it.name.clone(), number(it.value))).collect())
    });
    described.chain(shaders.is_empty().then(|| (kernel.name.clone(), Map::new()))).collect()
}
