//! Compiles the GLSL: for the build script, and with the `compiler` feature for a running renderer.

mod declarations;
mod includes;
pub mod table;

use std::error::Error;
use std::path::Path;

use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion};
use includes::{Includes, Wishes};
use table::Source;

use crate::resources::Declared;

/// A compiled source.
pub struct Compiled {
    /// The SPIR-V of each file.
    pub stages: Vec<Vec<u32>>,
    /// The inputs that they declare between them.
    pub inputs: Vec<Declared>,
}

/// Compiles a source from the GLSL in `folder`.
pub fn compile(folder: &Path, source: &Source) -> Result<Compiled, Box<dyn Error>> {
    // How an input is declared depends on all that is asked of it, so a first reading only gathers the includes. It
    // fails for want of those declarations, and any real fault comes up again in the second.
    let gather = |file: &&str| {
        let mut includes = Includes::new(folder, String::new());
        let _ = compile_file(file, source.macros, &mut includes);
        includes.wishes
    };
    let wishes: Vec<Wishes> = source.files.iter().map(gather).collect();
    let inputs = declarations::assign(&wishes);
    let stages = source.files.iter().zip(&wishes).map(|(file, wishes)| {
        compile_file(file, source.macros, &mut Includes::new(folder, declarations::glsl(&inputs, wishes)))
    });
    Ok(Compiled { stages: stages.collect::<Result<_, _>>()?, inputs })
}

fn compile_file(file: &str, macros: &str, includes: &mut Includes<'_>) -> Result<Vec<u32>, Box<dyn Error>> {
    let stage = match Path::new(file).extension().and_then(|extension| extension.to_str()) {
        Some("vert") => ShaderStage::Vertex,
        Some("mesh") => ShaderStage::Mesh,
        Some("frag") => ShaderStage::Fragment,
        _ => ShaderStage::Compute,
    };
    let defines: String = macros.split_whitespace().map(|name| format!("#define {name}\n")).collect();
    let source = ShaderSource::from(format!(
        "#version 460\n#extension GL_GOOGLE_include_directive : require\n{defines}\
         #include \"common/prelude.glsl\"\n#include \"{file}\"\n"
    ));
    let options = CompilerOptions {
        target: Target::Vulkan { version: VulkanVersion::Vulkan1_2, spirv_version: SpirvVersion::SPIRV1_5 },
        ..CompilerOptions::default()
    };
    let input = ShaderInput::new::<(&str, Option<&str>)>(&source, stage, &options, None, Some(includes))?;
    Ok(Compiler::acquire().ok_or("glslang did not start")?.create_shader(input)?.compile()?)
}
