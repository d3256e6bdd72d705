//! Compiles every shader and writes the table that embeds them.

#![allow(dead_code, reason = "the shared modules are written for the library, which uses the rest of them")]

#[path = "../src/constants.rs"]
mod constants;
#[path = "../src/glsl.rs"]
mod glsl;
mod includes;
#[path = "../src/layout.rs"]
mod layout;
#[path = "../src/resources.rs"]
mod resources;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use glslang::{
    Compiler, CompilerOptions, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target, VulkanVersion,
};
use includes::Includes;

/// Each shader's name, its file, and a macro that picks its variant.
const SHADERS: &[(&str, &str, &str)] = &[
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
    ("ClearLayer", "raster/clear.comp", ""),
    ("Raster", "raster/small.comp", "ATOMICS_64"),
    ("Vertex", "raster/large.vert", ""),
    ("Fragment", "raster/large.frag", "ATOMICS_64"),
    ("FragmentInTwoPasses", "raster/large.frag", ""),
    ("Reduce", "hzb/reduce.comp", ""),
    ("FindTiles", "shade/tiles.comp", ""),
    ("Shade", "shade/shade.comp", ""),
    ("ShadeOverlay", "shade/shade.comp", "OVERLAY"),
    ("Antialias", "shade/antialias.comp", ""),
];

fn main() {
    for folder in ["common", "cull", "cut", "hzb", "raster", "shade"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    if let Err(error) = embed() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn embed() -> Result<(), Box<dyn Error>> {
    let (mut variants, mut all, mut codes): (String, String, String) = Default::default();
    for (name, file, variant) in SHADERS {
        let mut includes = Includes::default();
        let spirv: Vec<u32> = compile(file, variant, &mut includes).map_err(|error| format!("{name}: {error}"))?;
        let uses: Vec<String> = includes.uses.iter().map(|(used, writes)| format!("(Resource::{used:?}, {writes})")).collect();
        writeln!(variants, "/// `{file}` {variant}\n{name},")?;
        write!(all, "Self::{name},")?;
        writeln!(codes, "Self::{name} => Code {{ spirv: &{spirv:?}, uses: &[{}] }},", uses.join(","))?;
    }
    let table: String = format!(
        "/// A shader.\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum Shader {{ {variants} }}\n\
         impl Shader {{\n/// All of them.\npub const ALL: &[Self] = &[{all}];\n\
         /// Its code.\npub fn code(self) -> Code {{ match self {{ {codes} }} }} }}\n"
    );
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("embedded.rs"), table)?)
}

fn compile(file: &str, variant: &str, includes: &mut Includes) -> Result<Vec<u32>, Box<dyn Error>> {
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
    let input = ShaderInput::new::<(&str, Option<&str>)>(&source, stage, &options, None, Some(includes))?;
    Ok(Compiler::acquire().ok_or("glslang did not start")?.create_shader(input)?.compile()?)
}
