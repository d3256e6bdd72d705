//! Pipelines, made when a frame first needs them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use vgeo_gpu::{Gpu, GpuError, Pipeline, Route, Use};
use vgeo_shaders::resources::{Reach, Resource};
use vgeo_shaders::{Code, Shader};

use crate::tuning::Tuning;

/// A compute shader, or the fragment shader of the graphics pipeline, with its specialisation constants.
pub(crate) type Variant = (Shader, [u32; 3]);

pub(crate) struct Pipelines {
    gpu: Gpu,
    /// What stands in for the embedded shaders.
    reloaded: HashMap<Shader, Code>,
    pub reloads: u32,
    made: HashMap<Variant, Pipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), reloaded: HashMap::new(), reloads: 0, made: HashMap::new() }
    }

    pub fn get(&mut self, variant: Variant) -> Result<&Pipeline, GpuError> {
        Ok(match self.made.entry(variant) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(room) => room.insert(make(&self.gpu, &self.reloaded, variant)?),
        })
    }

    pub fn variants(&self) -> impl Iterator<Item = Variant> + '_ {
        self.made.keys().copied()
    }

    /// The same pipelines from other code.
    #[cfg(feature = "reload")]
    pub fn remade(&self, reloaded: HashMap<Shader, Code>) -> Result<Self, GpuError> {
        let mut remade = Self { reloaded, reloads: self.reloads + 1, ..Self::new(&self.gpu) };
        self.variants().try_for_each(|variant| remade.get(variant).map(drop))?;
        Ok(remade)
    }
}

fn make(gpu: &Gpu, reloaded: &HashMap<Shader, Code>, (shader, constants): Variant) -> Result<Pipeline, GpuError> {
    let code_of = |shader: Shader| reloaded.get(&shader).cloned().unwrap_or_else(|| shader.code());
    let (code, label): (Code, String) = (code_of(shader), format!("{shader:?} {constants:?}"));
    let constants: [u32; 7] = Tuning::of(gpu.info()).constants(constants);
    if matches!(shader, Shader::Fragment | Shader::FragmentInTwoPasses) {
        let vertex: Code = code_of(Shader::Vertex);
        Pipeline::graphics(gpu, &label, [&vertex.spirv, &code.spirv], uses_of(&[&vertex, &code]), &constants)
    } else {
        Pipeline::compute(gpu, &label, &code.spirv, uses_of(&[&code]), &constants)
    }
}

fn uses_of(stages: &[&Code]) -> Vec<Use> {
    let use_of = |&resource: &Resource| {
        let declared = stages.iter().flat_map(|code| code.uses.iter()).filter(|(used, _)| *used == resource);
        let route: Route = match resource.declaration().1 {
            Reach::Uniform => Route::Uniform,
            Reach::Single | Reach::Array => Route::Storage,
            Reach::Address(index) => Route::Address(index),
        };
        declared.map(|&(_, writes)| writes).max().map(|writes| Use { binding: resource as u32, route, writes })
    };
    Resource::ALL.iter().filter_map(use_of).collect()
}
