//! Holds the host's layouts against the offsets that the compiler put in the SPIR-V.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::dr::{Module, Operand};
use rspirv::spirv::{Decoration, Op};
use vgeo_container::{BvhNode, ClusterRecord, GroupRecord, PageHeader, ParentRecord, encoding};
use vgeo_shaders::glsl::Layout;
use vgeo_shaders::layout::layouts;
use vgeo_shaders::{SHADERS, records};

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
    for (_, spirv) in SHADERS.iter().flat_map(|shader| shader.code().stages) {
        for (name, offsets, stride) in compiled_structs(&rspirv::dr::load_words(spirv).unwrap()) {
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
    layouts.iter_mut().find(|layout| layout.name == "VisibleInstance").unwrap().fields[2].2 += 4;
    assert_eq!(compare(&layouts).1, BTreeSet::from(["VisibleInstance".to_owned()]));
}

#[test]
fn the_records_and_modes_are_those_of_their_own_crates() {
    macro_rules! record {
        ($prefix:literal, $record:ty: $($field:ident)+) => {
            ($prefix, size_of::<$record>(), &[$((stringify!($field), std::mem::offset_of!($record, $field))),+][..])
        };
    }
    let expected = [
        record!("HEADER", PageHeader: id group_count groups_offset children_offset parents_offset),
        record!("GROUP", GroupRecord: first_cluster cluster_count first_parent parent_count level bounds),
        record!("PARENT", ParentRecord: page group),
        record!("NODE", BvhNode: aabb sphere error distance least_error least_distance link count_or_group child_mask),
        record!("CLUSTER", ClusterRecord: self_sphere self_error parent_error parent_sphere subtree_aabb aabb child_ref
            child_group encoding_flags payload_offset payload_size vertex_count triangle_count material normal_cone self_distance
            parent_distance extras rank recess),
    ];
    assert_eq!(records::RECORDS, expected);
    let format = [
        ("PAGE_BYTES", vgeo_container::PAGE_BYTES as u32),
        ("MAX_CLUSTER_TRIANGLES", vgeo_container::MAX_CLUSTER_TRIANGLES as u32),
        ("MAX_CLUSTER_VERTICES", vgeo_container::MAX_CLUSTER_VERTICES as u32),
        ("MAX_NODE_CHILDREN", vgeo_container::MAX_NODE_CHILDREN as u32),
        ("NORMAL_BITS", vgeo_container::NORMAL_BITS),
        ("LEAF_NODE", BvhNode::LEAF.into()),
        ("LEAF_CLUSTER", ClusterRecord::LEAF.into()),
        ("SAME_PAGE", ClusterRecord::SAME_PAGE.into()),
        ("WIDTH_BITS", encoding::WIDTH_BITS),
        ("HAS_NORMALS", encoding::NORMALS),
        ("HAS_UV0", encoding::UV0),
        ("HAS_UV1", encoding::UV1),
        ("HAS_COLOURS", encoding::COLOURS),
        ("HAS_TANGENTS", ClusterRecord::TANGENTS.into()),
        ("HAS_PARTS", ClusterRecord::PARTS.into()),
        ("LONGEST_EDGE_SHIFT", encoding::LONGEST_EDGE_SHIFT),
        ("STEP_SHIFT", encoding::STEP_SHIFT),
        ("TEXTURE_TILE_SIDE", vgeo_container::TILE_SIDE),
        ("TEXTURE_BORDER", vgeo_container::TILE_BORDER),
        ("TEXTURE_TAIL_MIPS", vgeo_container::TAIL_MIPS),
    ];
    assert_eq!(records::FORMAT, format);
    assert_eq!(records::MODES.split_whitespace().collect::<Vec<_>>(), vgeo_scene::Mode::WORDS);
}
