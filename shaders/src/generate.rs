//! Writes, for the build script, the Rust that goes with a kernel: a struct of its variants and one of its inputs.

use std::collections::BTreeSet;
use std::fmt::{Result, Write};

use crate::compiler::Compiled;
use crate::compiler::table::Source;
use crate::resources::{Kind, RESOURCES, Resource};

/// An input of some of a kernel's sources.
struct Field {
    index: usize,
    resource: Resource,
    /// Some source does without it.
    is_optional: bool,
}

/// Writes a kernel's module. `first_shader` is the index of its first source among all.
pub fn kernel(out: &mut String, name: &str, sources: &[(&Source, Compiled)], first_shader: usize) -> Result {
    let all: BTreeSet<_> = sources.iter().flat_map(|(_, code)| &code.inputs).map(|input| input.resource).collect();
    let fields = all.into_iter().map(|index| {
        let needs = |code: &Compiled| code.inputs.iter().any(|input| input.resource == index && !input.is_optional);
        Field { index, resource: RESOURCES[index], is_optional: !sources.iter().all(|(_, code)| needs(code)) }
    });
    let (constants, inputs): (Vec<_>, Vec<_>) = fields.partition(|field| field.resource.kind.is_constant());
    let is_batched = constants.iter().any(|field| field.resource.name == "several_views");
    let (of_view, shared): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|it| is_batched && it.resource.is_of_view);

    writeln!(out, "/// `{}`\npub mod {name} {{", sources[0].0.files.join("`, `"))?;
    variant(out, sources, &constants, first_shader)?;
    let shared_type = input_struct(out, "Inputs", "What it takes.", &shared)?;
    let view_type = if is_batched {
        input_struct(out, "ViewInputs", "What it takes of each view.", &of_view)?
    } else {
        "()".into()
    };
    writeln!(
        out,
        "impl crate::Kernel for Variant {{ type Inputs<'a> = {shared_type}; type ViewInputs<'a> = {view_type};"
    )?;
    writeln!(out, "fn key(&self) -> crate::Key {{ self.own_key() }} }} }}")
}

fn variant(out: &mut String, sources: &[(&Source, Compiled)], constants: &[Field], first_shader: usize) -> Result {
    let has_choice = sources.len() > 1;
    if has_choice {
        writeln!(
            out,
            "/// What it is compiled from.\n#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub enum Source {{"
        )?;
        for (source, _) in sources {
            writeln!(out, "/// {:?} with the macros {:?}.\n{},", source.files, source.macros, source.name)?;
        }
        writeln!(out, "}}")?;
    }
    writeln!(out, "/// What its pipeline is compiled for.\n#[derive(Clone, Copy, Debug)]\npub struct Variant {{")?;
    if has_choice {
        writeln!(out, "/// What it is compiled from.\npub source: Source,")?;
    }
    for Field { resource, .. } in constants {
        let kind = if resource.kind == Kind::Switch { "bool" } else { "u32" };
        writeln!(out, "///{}\npub {}: {kind},", resource.meaning, resource.name)?;
    }
    let shader = if has_choice { format!("{first_shader} + self.source as usize") } else { first_shader.to_string() };
    let values: String =
        constants.iter().map(|it| format!("({}, self.{}.into()),", it.index, it.resource.name)).collect();
    writeln!(out, "}}\nimpl Variant {{ fn own_key(&self) -> crate::Key {{ crate::Key::new({shader}, &[{values}]) }} }}")
}

/// Gives the struct's type.
fn input_struct(
    out: &mut String,
    name: &str,
    meaning: &str,
    fields: &[Field],
) -> std::result::Result<String, std::fmt::Error> {
    let borrows = fields.iter().any(|field| field.resource.kind != Kind::Parameter);
    let full_name = if borrows { format!("{name}<'a>") } else { name.to_owned() };
    let mut arms = String::new();
    writeln!(out, "/// {meaning}\n#[derive(Clone, Copy)]\npub struct {full_name} {{")?;
    for Field { index, resource, is_optional } in fields {
        let (kind, value) = match resource.kind {
            Kind::Parameter => ("u32".to_owned(), "Word(it)"),
            Kind::Uniform(of) => (format!("&'a crate::layout::{of}"), "Bytes(bytemuck::bytes_of(it))"),
            Kind::Several(_) => ("&'a [&'a vgeo_gpu::Buffer]".to_owned(), "Buffers(it)"),
            Kind::Image(_) => ("&'a vgeo_gpu::Image".to_owned(), "Image(it)"),
            Kind::Sampled => ("(&'a vgeo_gpu::Image, &'a vgeo_gpu::Sampler)".to_owned(), "Sampled(it.0, it.1)"),
            _ => ("&'a vgeo_gpu::Buffer".to_owned(), "Buffer(it)"),
        };
        let field = resource.name;
        let (kind, given) = match *is_optional && resource.kind != Kind::Parameter {
            true => (format!("Option<{kind}>"), format!("self.{field}?")),
            false => (kind, format!("self.{field}")),
        };
        writeln!(out, "///{}\npub {field}: {kind},", resource.meaning)?;
        writeln!(arms, "{index} => {{ let it = {given}; Some(vgeo_gpu::Input::{value}) }}")?;
    }
    let anonymous = full_name.replace("'a", "'_");
    writeln!(out, "}}\nimpl vgeo_gpu::Inputs for {anonymous} {{")?;
    writeln!(
        out,
        "fn get(&self, input: u32) -> Option<vgeo_gpu::Input<'_>> {{ match input {{ {arms} _ => None }} }} }}"
    )?;
    Ok(full_name)
}
