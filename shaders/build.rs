//! Compiles every shader and writes the table that embeds them.

#![allow(dead_code, reason = "the shared modules are written for the library, which uses the rest of them")]

#[path = "src/compiler/mod.rs"]
mod compiler;
#[path = "src/constants.rs"]
mod constants;
#[path = "src/glsl.rs"]
mod glsl;
#[path = "src/layout.rs"]
mod layout;
#[path = "src/resources.rs"]
mod resources;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() {
    for folder in ["common", "cull", "cut", "far", "hzb", "raster", "shade"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    if let Err(error) = embed() {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn embed() -> Result<(), Box<dyn Error>> {
    let (mut variants, mut all, mut codes): (String, String, String) = Default::default();
    for (name, file, variant) in compiler::SHADERS {
        let (spirv, uses) =
            compiler::compile(Path::new("."), file, variant).map_err(|error| format!("{name}: {error}"))?;
        let uses: Vec<String> = uses.iter().map(|(used, writes)| format!("(Resource::{used:?}, {writes})")).collect();
        writeln!(variants, "/// `{file}` {variant}\n{name},")?;
        write!(all, "Self::{name},")?;
        writeln!(
            codes,
            "Self::{name} => Code {{ spirv: Cow::Borrowed(&{spirv:?}), uses: Cow::Borrowed(&[{}]) }},",
            uses.join(",")
        )?;
    }
    let table: String = format!(
        "/// A shader.\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum Shader {{ {variants} }}\n\
         impl Shader {{\n/// All of them.\npub const ALL: &[Self] = &[{all}];\n\
         /// Its code.\npub fn code(self) -> Code {{ match self {{ {codes} }} }} }}\n"
    );
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("embedded.rs"), table)?)
}
