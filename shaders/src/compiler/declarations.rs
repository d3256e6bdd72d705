//! The GLSL that the host writes: the shared layouts, and the declarations of a shader's inputs.

use super::includes::Wishes;
use crate::constants::{ADDRESS_COLUMNS, CONSTANTS, MAX_SHADOW_VIEWS, VIEWS_IN_DISPATCH};
use crate::records::{FORMAT, MODES, RECORDS};
use crate::resources::{Declared, Kind, RESOURCES, Resource, Usage};

/// Joins what the stages of a program ask for, and says how each input reaches them.
///
/// A buffer goes by address if it may be too large to bind, may be absent, or differs between the views of a dispatch.
/// So does one that is used atomically: the validation layer takes every write through a descriptor for a hazard.
pub fn assign(stages: &[Wishes]) -> Vec<Declared> {
    let mut all = Wishes::default();
    stages.iter().flat_map(|wishes| wishes.0.values()).for_each(|wish| all.add(*wish));
    // The first word of the push constants is always 0.
    let (mut words, mut taken) = (1.., 0);
    let mut column = |count: u32| {
        taken += count;
        assert!(taken <= ADDRESS_COLUMNS, "a program reaches too many buffers by address");
        taken - count
    };
    let slotted = |wish: &Declared| {
        let Resource { kind, is_of_view, .. } = RESOURCES[wish.resource];
        let varies = is_of_view && all.serves_several_views();
        let slot = match kind {
            Kind::Parameter => words.next(),
            Kind::Large(_) => Some(column(1)),
            Kind::Several(_) => Some(column(MAX_SHADOW_VIEWS)),
            Kind::Single(_) | Kind::Array(_) if wish.is_optional || varies || wish.usage == Usage::Atomics => {
                Some(column(1))
            }
            _ => None,
        };
        Declared { slot, ..*wish }
    };
    all.0.values().map(slotted).collect()
}

/// Declares the inputs that one stage asks for.
pub fn glsl(inputs: &[Declared], wishes: &Wishes) -> String {
    // Given a constant offset into uniforms, older lavapipes compile the shader again for each dispatch, with the
    // values in it. So the only view's index is a push constant.
    let (views, view) = match wishes.serves_several_views() {
        true => (VIEWS_IN_DISPATCH, "(SEVERAL_VIEWS ? gl_WorkGroupID.z : push.words[0])"),
        false => (1, "push.words[0]"),
    };
    let head = format!(
        "layout(push_constant, scalar) uniform Push {{ uint words[8]; }} push;\n\
         layout(binding = 0, scalar) uniform Addresses {{ uvec2 addresses[{views}][{ADDRESS_COLUMNS}]; }};\n\
         #define VIEW_COUNT {views}\n#define VIEW_INDEX {view}\n\
         bool is_on(uint value) {{ return value != 0; }}\n"
    );
    let asked = inputs.iter().filter(|input| wishes.0.contains_key(&input.resource));
    head + &asked.map(declaration).collect::<String>()
}

fn declaration(input: &Declared) -> String {
    let Resource { name, kind, .. } = RESOURCES[input.resource];
    let (id, binding, capitals) = (input.resource, input.resource + 1, name.to_uppercase());
    let readonly = if input.usage == Usage::Reads { "readonly " } else { "" };
    let (element, brackets) = match kind {
        Kind::Parameter => return format!("#define {capitals} push.words[{}]\n", input.slot.unwrap_or(0)),
        Kind::Number => return format!("layout(constant_id = {id}) const uint {capitals} = 0;\n"),
        // glslang compiles logic on specialisation constants wrongly, unless it passes through a function.
        Kind::Switch => {
            return format!("layout(constant_id = {id}) const uint {name} = 0;\n#define {capitals} is_on({name})\n");
        }
        Kind::Size => return format!("#define {capitals}_ID {id}\n"),
        Kind::Image(format) => {
            return format!("layout(binding = {binding}, {format}) uniform {readonly}image2D {name};\n");
        }
        Kind::Sampled => return format!("layout(binding = {binding}) uniform sampler2D {name};\n"),
        Kind::Uniform(element) => {
            return format!(
                "layout(binding = {binding}, scalar) uniform {name}_block {{ {element} each_{name}[VIEW_COUNT]; }};\n\
                 #define {name} each_{name}[VIEW_INDEX]\n"
            );
        }
        Kind::Single(element) => (element, ""),
        Kind::Array(element) | Kind::Large(element) | Kind::Several(element) => (element, "[]"),
    };
    let Some(column) = input.slot else {
        return format!(
            "layout(binding = {binding}, scalar) {readonly}buffer {name}_block {{ {element} {name}{brackets}; }};\n"
        );
    };
    let alignment = if matches!(element, "uvec2" | "SAMPLE") { 8 } else { 4 };
    let names = match kind {
        Kind::Several(_) => format!("#define {name}(nth) {name}_block(addresses[VIEW_INDEX][{column} + (nth)]).at"),
        _ => format!(
            "#define {name}_address addresses[VIEW_INDEX][{column}]\n#define {name} {name}_block({name}_address).at"
        ),
    };
    format!(
        "layout(buffer_reference, buffer_reference_align = {alignment}, scalar) {readonly}buffer {name}_block {{ {element} at{brackets}; }};\n{names}\n"
    )
}

/// The constants, structs, records and modes.
pub fn layouts() -> String {
    let define = |name: &str, value: usize| format!("#define {} {value}u\n", name.to_uppercase().replace('-', "_"));
    let constants = CONSTANTS.iter().chain(FORMAT).map(|&(name, value)| define(name, value as usize));
    let offsets = RECORDS.iter().flat_map(|&(record, bytes, fields)| {
        let fields = fields.iter().copied().chain([("bytes", bytes)]);
        fields.map(move |(field, offset)| define(&format!("{record}_{field}"), offset))
    });
    let modes = MODES.split_whitespace().enumerate().map(|(index, word)| define(&format!("mode_{word}"), index));
    let structs = crate::layout::layouts().into_iter().map(|layout| {
        let fields: String = layout.fields.iter().map(|(name, glsl, _)| format!("{glsl} {name}; ")).collect();
        format!("struct {} {{ {fields}}};\n", layout.name)
    });
    constants.chain(offsets).chain(modes).chain(structs).collect()
}
