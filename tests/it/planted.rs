//! Containers with a fault planted in them.

use vgeo_container::{Aabb, BvhNode, ClusterRecord, Codec, Container, PageDraft, PageId, Tables, Writer};

use crate::support::Folder;

/// Writes a copy of a container that has no textures, with each cluster and each BVH node changed.
pub fn plant(
    folder: &Folder,
    [from, to]: [&str; 2],
    cluster: impl Fn(&mut ClusterRecord),
    node: impl Fn(&mut BvhNode),
) {
    let sound = Container::open_path(&folder.at(from)).unwrap();
    let mut writer = Writer::create(&folder.at(to), Codec::None).unwrap();
    for id in (0..sound.page_count()).map(PageId) {
        let page = sound.read_page(id).unwrap();
        let mut draft = PageDraft {
            id,
            clusters: page.clusters().to_vec(),
            groups: page.groups().to_vec(),
            children: page.children().to_vec(),
            parents: page.parents().to_vec(),
            payloads: page.bytes()[page.clusters()[0].payload_offset as usize..].to_vec(),
        };
        draft.clusters.iter_mut().for_each(&cluster);
        writer.add_pages(&[draft]).unwrap();
    }
    let mut tables = Tables {
        merged: Vec::new(),
        summary: sound.summary().clone(),
        meshes: sound.meshes().to_vec(),
        placements: sound.placements().to_vec(),
        materials: sound.materials().to_vec(),
        nodes: sound.nodes().to_vec(),
        root_pages: sound.root_pages(),
    };
    tables.nodes.iter_mut().for_each(node);
    writer.finish(tables).unwrap();
}

/// Keeps a box's least corner, which positions are stored from.
pub fn shrink(aabb: &mut Aabb) {
    aabb.max = [0, 1, 2].map(|axis| aabb.min[axis] + (aabb.max[axis] - aabb.min[axis]) * 0.2);
}

/// Multiplies every error and distance but a root's.
pub fn scale_errors(folder: &Folder, names: [&str; 2], by: f32) {
    let scale =
        |errors: [&mut f32; 4]| errors.into_iter().filter(|error| **error < f32::MAX).for_each(|error| *error *= by);
    plant(
        folder,
        names,
        |it| scale([&mut it.self_error, &mut it.parent_error, &mut it.self_distance, &mut it.parent_distance]),
        |it| scale([&mut it.error, &mut it.distance, &mut it.least_error, &mut it.least_distance]),
    );
}
