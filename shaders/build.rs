//! Compiles every shader, and writes the table that embeds them and the typed inputs of each kernel.

#![allow(dead_code, reason = "the shared modules are written for the library, which uses the rest of them")]

#[path = "src/compiler/mod.rs"]
mod compiler;
#[path = "src/constants.rs"]
mod constants;
#[path = "src/generate.rs"]
mod generate;
#[path = "src/glsl.rs"]
mod glsl;
#[path = "src/layout.rs"]
mod layout;
#[path = "src/records.rs"]
mod records;
#[path = "src/resources.rs"]
mod resources;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use compiler::Compiled;
use compiler::table::{KERNELS, Source};

fn main() {
    for folder in ["common", "cull", "cut", "far", "feedback", "hzb", "post", "raster", "shade"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    if let Err(error) = embed() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn embed() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let (mut modules, mut shaders, mut count) = (String::new(), String::new(), 0);
    for &(kernel, sources) in KERNELS {
        let mut compiled = Vec::new();
        for source in sources {
            let name = [kernel, source.name].join(" ").trim_end().to_owned();
            let code = compiler::compile(Path::new("."), source).map_err(|error| format!("{name}: {error}"))?;
            write_shader(&mut shaders, &out, &name, source, &code)?;
            compiled.push((source, code));
        }
        generate::kernel(&mut modules, kernel, &compiled, count)?;
        count += sources.len();
    }
    std::fs::write(out.join("kernels.rs"), modules)?;
    Ok(std::fs::write(out.join("shaders.rs"), format!("&[{shaders}]"))?)
}

fn write_shader(
    table: &mut String,
    out: &Path,
    name: &str,
    source: &Source,
    code: &Compiled,
) -> Result<(), Box<dyn Error>> {
    write!(table, "Shader {{ name: {name:?}, files: &{:?}, spirv: &[", source.files)?;
    for (stage, words) in code.stages.iter().enumerate() {
        let path = out.join(format!("{}-{stage}.spv", name.replace(' ', "-")));
        std::fs::write(&path, bytemuck::cast_slice(words))?;
        write!(table, "include_bytes!({path:?}),")?;
    }
    Ok(writeln!(table, "], inputs: &{:?} }},", code.inputs)?)
}
