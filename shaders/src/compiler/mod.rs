//! Compiles the GLSL: for the build script, and with the `compiler` feature for a running renderer.

mod includes;

use std::error::Error;
use std::path::Path;

use glslang::{Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion};
use includes::Includes;

use crate::resources::Resource;

/// SPIR-V, and the buffers that it declares, each with whether it writes them.
pub type Compiled = (Vec<u32>, Vec<(Resource, bool)>);

/// Each shader's name, its file, and a macro that picks its variant.
pub const SHADERS: &[(&str, &str, &str)] = &[
    ("CullBlocks", "cull/blocks.comp", ""),
    ("CullInstances", "cull/instances.comp", ""),
    ("Control", "cut/control.comp", ""),
    ("ClearClaims", "cut/clear_claims.comp", ""),
    ("SeedBvh", "cut/seed.comp", "BVH"),
    ("SeedDescent", "cut/seed.comp", "DESCENT"),
    ("SeedFrontier", "cut/seed.comp", "FRONTIER"),
    ("WalkBvh", "cut/walk.comp", "BVH"),
    ("WalkDescent", "cut/walk.comp", "DESCENT"),
    ("WalkFrontier", "cut/walk.comp", "FRONTIER"),
    ("Select", "cut/select.comp", ""),
    ("Retest", "cut/retest.comp", ""),
    ("Rebin", "cut/rebin.comp", ""),
    ("Gather", "cut/gather.comp", ""),
    ("Probe", "cut/probe.comp", ""),
    ("ClearLayer", "raster/clear.comp", ""),
    ("Raster", "raster/small.comp", "ATOMICS_64"),
    ("Vertex", "raster/large.vert", ""),
    ("Fragment", "raster/large.frag", "ATOMICS_64"),
    ("FragmentInTwoPasses", "raster/large.frag", ""),
    ("SortCells", "far/sort.comp", ""),
    ("TraceCells", "far/cells.comp", "ATOMICS_64"),
    ("DrawStandIns", "far/instances.comp", "ATOMICS_64"),
    ("Reduce", "hzb/reduce.comp", ""),
    ("Backdrop", "shade/backdrop.comp", ""),
    ("FindTiles", "shade/tiles.comp", ""),
    ("Shade", "shade/shade.comp", ""),
    ("ShadeOverlay", "shade/shade.comp", "OVERLAY"),
    ("Outline", "shade/outline.comp", ""),
    ("Antialias", "shade/antialias.comp", ""),
];

/// Compiles a shader of the sources in `folder`.
pub fn compile(folder: &Path, file: &str, variant: &str) -> Result<Compiled, Box<dyn Error>> {
    let mut includes = Includes::new(folder);
    let stage: ShaderStage = match Path::new(file).extension().and_then(|extension| extension.to_str()) {
        Some("vert") => ShaderStage::Vertex,
        Some("frag") => ShaderStage::Fragment,
        _ => ShaderStage::Compute,
    };
    let define: String = if variant.is_empty() { String::new() } else { format!("#define {variant}\n") };
    let source = ShaderSource::from(format!(
        "#version 460\n#extension GL_GOOGLE_include_directive : require\n{define}\
         #include \"common/prelude.glsl\"\n#include \"{file}\"\n"
    ));
    let options = CompilerOptions {
        target: Target::Vulkan { version: VulkanVersion::Vulkan1_2, spirv_version: SpirvVersion::SPIRV1_5 },
        ..CompilerOptions::default()
    };
    let input = ShaderInput::new::<(&str, Option<&str>)>(&source, stage, &options, None, Some(&mut includes))?;
    let spirv: Vec<u32> = Compiler::acquire().ok_or("glslang did not start")?.create_shader(input)?.compile()?;
    Ok((spirv, includes.uses.into_iter().collect()))
}
