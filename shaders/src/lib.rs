//! The shaders of vgeo as embedded SPIR-V, and the layouts that they share with the host.
//!
//! It serves `vgeo-frame` alone, and any of it may change.

#![doc(hidden)]

#[cfg(feature = "compiler")]
mod compiler;
pub mod constants;
pub mod glsl;
pub mod layout;
pub mod resources;

use std::borrow::Cow;

use resources::Resource;

/// A compiled shader.
#[derive(Clone, Debug)]
pub struct Code {
    /// Its SPIR-V.
    pub spirv: Cow<'static, [u32]>,
    /// The buffers that it declares, each with whether it writes them.
    pub uses: Cow<'static, [(Resource, bool)]>,
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Compiles every shader from a copy of this crate's GLSL. An error is the compiler's, with its file and line.
#[cfg(feature = "compiler")]
pub fn compile_folder(folder: &std::path::Path) -> Result<std::collections::HashMap<Shader, Code>, String> {
    let compile = |(&shader, (_, file, variant)): (&Shader, &(&str, &str, &str))| {
        let (spirv, uses) = compiler::compile(folder, file, variant).map_err(|error| error.to_string())?;
        Ok((shader, Code { spirv: spirv.into(), uses: uses.into() }))
    };
    Shader::ALL.iter().zip(compiler::SHADERS).map(compile).collect()
}
