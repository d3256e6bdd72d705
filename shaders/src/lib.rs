//! The shaders of vgeo as embedded SPIR-V, the typed inputs of each kernel, and the layouts that they share with the host.
//!
//! It serves `vgeo-frame` alone, and any of it may change.

#![doc(hidden)]

#[cfg(feature = "compiler")]
mod compiler;
pub mod constants;
pub mod glsl;
pub mod layout;
pub mod records;
pub mod resources;

use resources::Usage::{Atomics, Reads, Writes};
use resources::{CONSTANT_COUNT, Declared, Kind, RESOURCES};
use vgeo_gpu::{Access, Binding, Inputs, ShaderStage, Use};

const _: () = assert!(
    constants::VIEWS_IN_DISPATCH as usize == vgeo_gpu::MAX_VIEWS
        && constants::ADDRESS_COLUMNS as usize == vgeo_gpu::MAX_ADDRESSES
);

/// A module for each kernel, which the build writes from its includes.
#[allow(clippy::useless_conversion, reason = "a constant is a number or a switch")]
pub mod kernels {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}

/// A variant of a kernel, which ties its pipeline to the types of its inputs.
pub trait Kernel: Copy {
    /// What one command gives it.
    type Inputs<'a>: Inputs;
    /// What each view gives it besides, if one dispatch serves several.
    type ViewInputs<'a>: Inputs;

    /// Names its pipeline.
    fn key(&self) -> Key;
}

/// A shader with its specialisation constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// An index into [`SHADERS`].
    pub shader: usize,
    /// By id; 0 for those that the shader lacks.
    pub constants: [u32; CONSTANT_COUNT],
}

impl Key {
    fn new(shader: usize, given: &[(usize, u32)]) -> Self {
        let mut constants = [0; CONSTANT_COUNT];
        let is_declared = |(id, _): &&(usize, u32)| SHADERS[shader].inputs.iter().any(|input| input.resource == *id);
        given.iter().filter(is_declared).for_each(|&(id, value)| constants[id] = value);
        Self { shader, constants }
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(SHADERS[self.shader].name)?;
        let declared = SHADERS[self.shader].inputs.iter().filter(|input| input.resource < CONSTANT_COUNT);
        for (resource, value) in declared.map(|input| (RESOURCES[input.resource], self.constants[input.resource])) {
            match resource.kind {
                Kind::Switch if value == 0 => {}
                Kind::Switch => write!(out, " {}", resource.name)?,
                _ => write!(out, " {}={value}", resource.name)?,
            }
        }
        Ok(())
    }
}

/// One source of a kernel, as it was compiled with the crate.
pub struct Shader {
    /// The kernel's name, and the source's.
    pub name: &'static str,
    files: &'static [&'static str],
    spirv: &'static [&'static [u8]],
    inputs: &'static [Declared],
}

/// All of them.
pub static SHADERS: &[Shader] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// What a pipeline is made from.
#[derive(Clone, Debug)]
pub struct Code {
    /// The SPIR-V of each stage.
    pub stages: Vec<(ShaderStage, Vec<u32>)>,
    /// The inputs that they declare.
    pub uses: Vec<Use>,
}

impl Shader {
    /// Its embedded code.
    pub fn code(&self) -> Code {
        self.code_from(self.spirv.iter().map(|bytes| bytemuck::pod_collect_to_vec(bytes)).collect(), self.inputs)
    }

    fn code_from(&self, spirv: Vec<Vec<u32>>, inputs: &[Declared]) -> Code {
        let stage = |file: &&str| match file.rsplit('.').next() {
            Some("vert") => ShaderStage::Vertex,
            Some("mesh") => ShaderStage::Mesh,
            Some("frag") => ShaderStage::Fragment,
            _ => ShaderStage::Compute,
        };
        Code {
            stages: self.files.iter().map(stage).zip(spirv).collect(),
            uses: inputs.iter().filter_map(use_of).collect(),
        }
    }
}

fn use_of(&Declared { resource, usage, is_optional, slot }: &Declared) -> Option<Use> {
    let (input, number) = (resource as u32, resource as u32 + 1);
    let binding = match (RESOURCES[resource].kind, slot) {
        (Kind::Switch | Kind::Number | Kind::Size, _) => return None,
        (Kind::Parameter, word) => Binding::Parameter(word?),
        (_, Some(column)) => Binding::Address(column),
        (Kind::Uniform(_), _) => Binding::Uniform(number),
        (Kind::Image(_), _) => Binding::StorageImage(number),
        (Kind::Sampled, _) => Binding::SampledImage(number),
        _ => Binding::Storage(number),
    };
    let access = match usage {
        Reads => Access::Read,
        Atomics => Access::Atomic,
        Writes => Access::Write,
    };
    Some(Use { input, name: RESOURCES[resource].name, binding, access, is_optional })
}

/// Compiles each of [`SHADERS`] from a copy of this crate's GLSL. An error is the compiler's, with its file and line.
#[cfg(feature = "compiler")]
pub fn compile_folder(folder: &std::path::Path) -> Result<Vec<Code>, String> {
    let sources = compiler::table::KERNELS.iter().flat_map(|(_, sources)| *sources);
    let compile = |(shader, source): (&Shader, &compiler::table::Source)| {
        let compiled = compiler::compile(folder, source).map_err(|error| error.to_string())?;
        Ok(shader.code_from(compiled.stages, &compiled.inputs))
    };
    SHADERS.iter().zip(sources).map(compile).collect()
}

/// The OR of the bits whose conditions hold.
pub fn flags<const N: usize>(bits: [(bool, u32); N]) -> u32 {
    bits.into_iter().filter(|(holds, _)| *holds).fold(0, |all, (_, bit)| all | bit)
}
