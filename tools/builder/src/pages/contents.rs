//! What a container says outside its pages, and the tables that are made of that.

use glam::DVec3;
use vgeo_container::{BuiltWith, Level, Material, MergedPart, Mesh, Placement, Summary, Tables};

use super::bvh;
use super::dag::Dag;
use super::links::Links;

/// What the assembler cannot learn of a mesh from its groups.
#[derive(Clone, Debug)]
pub(crate) struct MeshDraft {
    pub name: String,
    pub step: f32,
    pub rounding: f32,
    pub triangles: u64,
}

/// All of a container but its groups and textures.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    pub meshes: Vec<MeshDraft>,
    pub placements: Vec<Placement>,
    /// Their boxes are the assembler's to find.
    pub merged: Vec<MergedPart>,
    pub materials: Vec<Material>,
    /// How many of those, from the last, are kept only if a cluster has them.
    pub spare_materials: usize,
    pub source_triangles: u64,
    pub unique_triangles: u64,
    pub non_finite_triangles: u64,
    pub bounds: [DVec3; 2],
    pub focus: Option<[DVec3; 2]>,
    pub warnings: Vec<String>,
    pub built_with: BuiltWith,
}

impl Contents {
    pub fn warn(&mut self, warning: String) {
        vgeo_import::add_warning(&mut self.warnings, warning);
    }
}

pub(super) fn tables(dag: &Dag, links: &Links, levels: Vec<Level>, contents: Contents) -> Tables {
    let mut nodes = Vec::new();
    let mut meshes = Vec::new();
    let mut root_triangles = 0;
    for (MeshDraft { name, step, rounding, triangles }, groups) in contents.meshes.into_iter().zip(&links.meshes) {
        let (root, place) = (dag.group(groups[0]), links.place(groups[0]));
        root_triangles += u64::from(root.triangles);
        let bvh_root = nodes.len() as u32;
        let by_level = groups.chunk_by(|&a, &b| dag.group(a).level == dag.group(b).level);
        let leaves = by_level.map(|level| level.iter().map(|&group| links.leaf(group)).collect());
        meshes.push(Mesh {
            name,
            aabb: root.subtree,
            step,
            rounding,
            root_page: place.page,
            root_group: place.group,
            root_clusters: root.clusters.len() as u32,
            bvh_root,
            bvh_depth: bvh::append(leaves, &mut nodes),
            levels: root.level + 1,
            triangles,
        });
    }
    let summary = Summary {
        source_triangles: contents.source_triangles,
        unique_triangles: contents.unique_triangles,
        non_finite_triangles: contents.non_finite_triangles,
        bounds: contents.bounds,
        focus: contents.focus,
        root_triangles,
        levels,
        warnings: contents.warnings,
        build_options: Some(contents.built_with),
        ..Summary::default()
    };
    let Contents { placements, merged, materials, .. } = contents;
    Tables { summary, meshes, placements, merged, materials, nodes, root_pages: links.root_pages }
}
