//! Holds the host's layouts against the offsets that the compiler put in the SPIR-V.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::dr::{Module, Operand};
use rspirv::spirv::{Decoration, Op};
use vgeo_shaders::Shader;
use vgeo_shaders::glsl::Layout;
use vgeo_shaders::layout::layouts;

/// Each named struct that has offsets, with those offsets and the stride of any array of it.
fn compiled_structs(module: &Module) -> Vec<(String, Vec<usize>, Option<usize>)> {
    let mut offsets: BTreeMap<u32, BTreeMap<u32, usize>> = BTreeMap::new();
    let mut strides = BTreeMap::new();
    for note in &module.annotations {
        match note.operands[..] {
            [
                Operand::IdRef(id),
                Operand::LiteralBit32(member),
                Operand::Decoration(Decoration::Offset),
                Operand::LiteralBit32(offset),
            ] => {
                offsets.entry(id).or_default().insert(member, offset as usize);
            }
            [Operand::IdRef(array), Operand::Decoration(Decoration::ArrayStride), Operand::LiteralBit32(stride)] => {
                let array = module.types_global_values.iter().find(|value| value.result_id == Some(array)).unwrap();
                strides.insert(array.operands[0].id_ref_any(), stride as usize);
            }
            _ => {}
        }
    }
    let names = module.debug_names.iter().filter(|name| name.class.opcode == Op::Name);
    names
        .filter_map(|name| {
            let id = name.operands[0].unwrap_id_ref();
            let offsets = offsets.get(&id)?.values().copied().collect();
            Some((name.operands[1].unwrap_literal_string().to_owned(), offsets, strides.get(&Some(id)).copied()))
        })
        .collect()
}

/// The names of the layouts that some shader agrees with, and of those that some shader contradicts.
fn compare(layouts: &[Layout]) -> (BTreeSet<String>, BTreeSet<String>) {
    let (mut agreed, mut contradicted) = (BTreeSet::new(), BTreeSet::new());
    for shader in Shader::ALL {
        for (name, offsets, stride) in compiled_structs(&rspirv::dr::load_words(shader.code().spirv.as_ref()).unwrap())
        {
            if let Some(layout) = layouts.iter().find(|layout| layout.name == name) {
                let same =
                    layout.fields.iter().map(|field| field.2).eq(offsets) && stride.is_none_or(|s| s == layout.size);
                if same { &mut agreed } else { &mut contradicted }.insert(name);
            }
        }
    }
    (agreed, contradicted)
}

#[test]
fn every_shared_struct_has_the_hosts_offsets_in_every_shader() {
    let (agreed, contradicted) = compare(&layouts());
    assert_eq!(contradicted, BTreeSet::new());
    assert_eq!(agreed, layouts().iter().map(|layout| layout.name.to_owned()).collect());
}

#[test]
fn moved_field_is_reported() {
    let mut layouts = layouts();
    layouts.iter_mut().find(|layout| layout.name == "Placed").unwrap().fields[2].2 += 4;
    assert_eq!(compare(&layouts).1, BTreeSet::from(["Placed".to_owned()]));
}
