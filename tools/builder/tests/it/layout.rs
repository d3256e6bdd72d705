//! What a container costs to store, and to look at closely.

use std::collections::BTreeSet;

use glam::{DVec3, Vec3};
use vgeo_builder::{BuildOptions, Codec, Model, build_with};
use vgeo_container::{BvhNode, Container, PageId};

use crate::cut::{Dag, FOCAL_PX, Metric, View};
use crate::models::{ball, panel, placed};

/// The pages of the groups that a picture of 1258 by 646 down the Z axis needs, and all of their ancestors.
pub fn pages_needed(container: &Container, view: View) -> BTreeSet<PageId> {
    let world_from_mesh = container.placements()[0].world_from_mesh;
    let is_seen = |node: &BvhNode| {
        let corner = |corner: [f32; 3]| world_from_mesh.transform_point3(Vec3::from(corner).into()) - view.eye;
        let (low, high) = (corner(node.aabb.min), corner(node.aabb.max));
        let (half_width, half_height) = (-low.z * 629.0 / FOCAL_PX, -low.z * 323.0 / FOCAL_PX);
        low.x <= half_width && high.x >= -half_width && low.y <= half_height && high.y >= -half_height
    };
    let groups = container.nodes().iter().filter(|node| node.count_or_group & BvhNode::LEAF != 0 && is_seen(node));
    let wanted = groups.filter(|node| view.refines(&world_from_mesh, node.sphere, node.error, node.distance));
    let (mut waiting, mut needed): (Vec<PageId>, _) = (wanted.map(|node| PageId(node.link)).collect(), BTreeSet::new());
    while let Some(page) = waiting.pop() {
        if needed.insert(page) {
            waiting.extend(container.parents(page));
        }
    }
    needed
}

#[test]
fn a_carved_sheet_is_small_and_a_close_view_needs_little_of_it() {
    let dag = panel(600).build();
    assert!(dag.container.bytes() < 9 * 720_000, "{}", dag.container.bytes());
    // It sees a fortieth of the sheet.
    let view = View { eye: DVec3::new(0.13, 0.07, 0.24), threshold_px: 0.0, metric: Metric::Appearance };
    let (needed, all) = (pages_needed(&dag.container, view).len(), dag.container.page_count() as usize);
    assert!(all / 40 < needed && needed < all / 3, "{needed} of {all}");
}

#[test]
fn small_meshes_share_pages() {
    let small = ball(4, 1);
    // What is placed once would be merged.
    let twice =
        || Model { placements: [200, 200].into_iter().flat_map(|it| placed(it).placements).collect(), ..placed(0) };
    let dag = Dag::of(|output| {
        let produce = |sink: &mut dyn vgeo_builder::MeshSink| (0..200).try_for_each(|_| small.send(sink));
        build_with("many", |sink| produce(sink).map(|()| twice()), output, &BuildOptions::default(), &|_| true)
    });
    let container = dag.unwrap().container;
    assert!(container.meshes().len() == 200 && container.page_count() <= 20, "{}", container.page_count());
}

#[test]
fn the_codec_changes_the_size_and_the_precision_the_grid() {
    let source = panel(100);
    let build = |codec, precision| {
        let mut options = BuildOptions::default();
        (options.codec, options.precision) = (codec, precision);
        source.try_build(&options)
    };
    let [packed, plain, coarse] = [(Codec::Zstd, None), (Codec::None, None), (Codec::Zstd, Some(1e-3))]
        .map(|(codec, precision)| build(codec, precision).unwrap());
    assert!(plain.leaves() == packed.leaves() && plain.container.bytes() > packed.container.bytes());
    assert!((5e-4..=1e-3).contains(&coarse.rounding()) && coarse.container.bytes() < packed.container.bytes());
    assert!(packed.rounding() <= 2.0 * 8.0_f64.sqrt() / 65536.0 * 1.01);
    for precision in [0.0, -1.0, f64::NAN] {
        assert!(build(Codec::Zstd, Some(precision)).err().unwrap().to_string().contains("a length above zero"));
    }
}
