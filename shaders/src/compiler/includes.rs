//! Answers a shader's includes: files, the shared layouts, and declarations of buffers. Each is given only once.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::offset_of;
use std::path::Path;

use glslang::include::{IncludeHandler, IncludeResult, IncludeType};
use vgeo_container::{BvhNode, ClusterRecord, GroupRecord, PageHeader, ParentRecord, encoding};
use vgeo_scene::Mode;

use crate::resources::{Reach, Resource};

pub struct Includes<'a> {
    folder: &'a Path,
    given: BTreeSet<String>,
    /// The buffers declared, each with whether it is written.
    pub uses: BTreeMap<Resource, bool>,
}

impl IncludeHandler for Includes<'_> {
    fn include(&mut self, _: IncludeType, name: &str, _: &str, _: usize) -> Option<IncludeResult> {
        let data: String = match name.split_once('/') {
            _ if !self.given.insert(name.to_owned()) => String::new(),
            Some(("reads", buffer)) => self.declare(buffer, false)?,
            Some(("writes", buffer)) => self.declare(buffer, true)?,
            Some(("shared", "layouts")) => layouts() + &records() + &modes(),
            _ => std::fs::read_to_string(self.folder.join(name)).ok()?,
        };
        Some(IncludeResult { name: name.to_owned(), data: data + "\n" })
    }
}

impl<'a> Includes<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, given: BTreeSet::new(), uses: BTreeMap::new() }
    }

    fn declare(&mut self, buffer: &str, writes: bool) -> Option<String> {
        let resource: Resource = Resource::ALL.iter().copied().find(|resource| resource.declaration().0 == buffer)?;
        match self.uses.get(&resource) {
            Some(false) if writes => return Some(format!("#error writes/{buffer} must come before reads/{buffer}")),
            Some(_) => return Some(String::new()),
            None => self.uses.insert(resource, writes),
        };
        let (name, reach, element): (&str, Reach, &str) = resource.declaration();
        let bound: String = format!("layout(binding = {}, scalar)", resource as u32);
        let storage: &str = if writes { "buffer" } else { "readonly buffer" };
        Some(match reach {
            // Given a constant offset, older lavapipes compile the shader again for each dispatch, with the values in it.
            Reach::Uniform => format!(
                "{bound} uniform {name}_block {{ {element} only_{name}[1]; }};\n#define {name} only_{name}[push.parameters.w]"
            ),
            Reach::Single => format!("{bound} {storage} {name}_block {{ {element} {name}; }};"),
            Reach::Array => format!("{bound} {storage} {name}_block {{ {element} {name}[]; }};"),
            Reach::Address(index) => format!(
                "layout(buffer_reference, buffer_reference_align = 4, scalar) {storage} {name}_block {{ {element} at[]; }};\n\
                 #define {name}_address push.addresses[{index}]\n#define {name} {name}_block({name}_address).at"
            ),
        })
    }
}

fn define(name: &str, value: impl std::fmt::Display) -> String {
    format!("#define {name} {value}u\n")
}

fn layouts() -> String {
    let constants = crate::constants::CONSTANTS.iter().map(|(name, value)| define(name, value));
    let structs = crate::layout::layouts().into_iter().map(|layout| {
        let fields: String = layout.fields.iter().map(|(name, glsl, _)| format!("{glsl} {name}; ")).collect();
        format!("struct {} {{ {fields}}};\n", layout.name)
    });
    constants.chain(structs).collect()
}

fn modes() -> String {
    let name = |mode: &Mode| format!("MODE_{}", mode.word().to_uppercase().replace('-', "_"));
    Mode::ALL.iter().map(|mode| define(&name(mode), *mode as u32)).collect()
}

/// The container's records, as byte offsets: shaders load only the words that they need.
fn records() -> String {
    macro_rules! offsets {
        ($prefix:literal, $record:ty: $($field:ident)+) => {
            define(concat!($prefix, "_BYTES"), size_of::<$record>())
                $(+ &define(&concat!($prefix, "_", stringify!($field)).to_uppercase(), offset_of!($record, $field)))+
        };
    }
    [
        offsets!("HEADER", PageHeader: id group_count groups_offset children_offset parents_offset),
        offsets!("GROUP", GroupRecord: first_cluster cluster_count first_parent parent_count level bounds),
        offsets!("PARENT", ParentRecord: page group),
        offsets!("NODE", BvhNode: aabb sphere error distance least_error least_distance link count_or_group child_mask),
        offsets!("CLUSTER", ClusterRecord: self_sphere self_error parent_error parent_sphere subtree_aabb aabb child_ref
            child_group encoding_flags payload_offset vertex_count triangle_count material normal_cone self_distance
            parent_distance),
        define("PAGE_BYTES", vgeo_container::PAGE_BYTES),
        define("MAX_CLUSTER_TRIANGLES", vgeo_container::MAX_CLUSTER_TRIANGLES),
        define("MAX_CLUSTER_VERTICES", vgeo_container::MAX_CLUSTER_VERTICES),
        define("MAX_NODE_CHILDREN", vgeo_container::MAX_NODE_CHILDREN),
        define("NORMAL_BITS", vgeo_container::NORMAL_BITS),
        define("LEAF_NODE", BvhNode::LEAF),
        define("LEAF_CLUSTER", ClusterRecord::LEAF),
        define("SAME_PAGE", ClusterRecord::SAME_PAGE),
        define("WIDTH_BITS", encoding::WIDTH_BITS),
        define("HAS_NORMALS", encoding::NORMALS),
        define("HAS_UV0", encoding::UV0),
        define("HAS_UV1", encoding::UV1),
        define("HAS_COLOURS", encoding::COLOURS),
        define("LONGEST_EDGE_SHIFT", encoding::LONGEST_EDGE_SHIFT),
        define("STEP_SHIFT", encoding::STEP_SHIFT),
    ]
    .concat()
}
