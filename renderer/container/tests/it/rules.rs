//! The validator names the page, cluster and rule of each defect.

use vgeo_container::{ClusterRecord, Codec, PageId, encoding};

use crate::fixture::{Fixture, STEP};

type Found = (Option<u32>, Option<u16>, &'static str);

fn defects(alter: impl FnOnce(&mut Fixture)) -> Vec<Found> {
    let mut fixture = Fixture::new();
    alter(&mut fixture);
    let found = fixture.write(Codec::Zstd).open().validate().unwrap();
    found.iter().map(|defect| (defect.page.map(|page| page.0), defect.cluster, defect.rule)).collect()
}

/// Alters cluster 1 of a page, and expects the rule to be reported there.
#[track_caller]
fn assert_reported(page: u32, rule: &'static str, alter: impl FnOnce(&mut ClusterRecord)) {
    let found = defects(|fixture| alter(&mut fixture.pages[page as usize].clusters[1]));
    assert!(found.contains(&(Some(page), Some(1), rule)), "{found:?}");
}

#[test]
fn vertex_outside_its_box_or_sphere_is_reported() {
    assert_reported(2, "aabb", |cluster| cluster.aabb.max[0] -= STEP);
    assert_reported(2, "aabb", |cluster| cluster.aabb.min[0] += STEP / 2.0);
    assert_reported(2, "sphere", |cluster| cluster.self_sphere.radius = 0.1);
}

#[test]
fn shrunk_or_grown_subtree_box_is_reported_at_that_cluster_alone() {
    for change in [-STEP, STEP] {
        let found = defects(|fixture| fixture.pages[0].clusters[1].subtree_aabb.max[2] += change);
        assert_eq!(found, [(Some(0), Some(1), "subtree")]);
    }
    assert_eq!(defects(|fixture| fixture.pages[1].groups[0].bounds.min[1] -= 1.0), [(Some(1), None, "subtree")]);
}

#[test]
fn falling_error_and_loose_sphere_are_reported() {
    assert_reported(1, "error", |leaf| leaf.self_error = STEP);
    assert_reported(0, "error", |cluster| cluster.self_error = 0.0);
    assert_reported(0, "error", |cluster| cluster.self_distance = 5.0);
    assert_reported(1, "nesting", |leaf| leaf.self_sphere.radius = 2.5);
}

#[test]
fn one_bit_between_a_group_and_its_parent_is_reported() {
    assert_reported(0, "agreement", |parent| parent.self_error = parent.self_error.next_up());
    assert_reported(0, "agreement", |parent| parent.self_sphere.centre[1] = -0.0);
    assert_reported(1, "agreement", |leaf| leaf.parent_distance = leaf.parent_distance.next_up());
}

#[test]
fn wrong_links_and_cycles_are_reported() {
    assert_reported(0, "links", |cluster| cluster.child_ref = 1);
    assert_reported(0, "links", |cluster| cluster.child_ref = 2);
    assert_reported(0, "links", |cluster| cluster.child_group = 1);
    assert_reported(0, "links", |cluster| cluster.child_ref = ClusterRecord::SAME_PAGE);
    assert_reported(1, "links", |cluster| cluster.material = 1);
    let found = defects(|fixture| fixture.pages[1].parents[0].cluster = 2);
    assert_eq!(found, [(Some(0), Some(1), "links"), (Some(1), None, "links")]);
    assert_eq!(defects(|fixture| fixture.pages[0].children[1] = PageId(0)), [(Some(0), None, "links")]);
    assert!(defects(|fixture| fixture.pages[1].groups[0].level = 1).contains(&(Some(0), Some(1), "levels")));
}

#[test]
fn reserved_bytes_and_numbers_that_are_not_finite_are_reported() {
    assert_reported(2, "reserved", |cluster| cluster.reserved[1] = 1);
    assert_reported(2, "finite", |cluster| cluster.parent_error = f32::NAN);
    assert_reported(2, "payload", |cluster| cluster.triangle_count = 129);
}

#[test]
fn cone_or_edge_code_that_promises_too_much_is_reported() {
    assert_reported(1, "cone", |cluster| cluster.normal_cone[3] -= 2);
    assert_reported(1, "cone", |cluster| cluster.normal_cone[2] *= -1);
    assert_reported(1, "longest-edge", |cluster| cluster.encoding_flags += 1 << encoding::LONGEST_EDGE_SHIFT);
}

#[test]
fn bvh_or_summary_that_misdescribes_the_pages_is_reported() {
    assert_eq!(defects(|fixture| fixture.tables.nodes[4].aabb.max[0] -= STEP), [(Some(2), None, "bvh")]);
    assert_eq!(defects(|fixture| fixture.tables.nodes[2].child_mask = 1), [(Some(0), None, "bvh")]);
    assert_eq!(defects(|fixture| fixture.tables.nodes[0].error = 1.0), [(None, None, "bvh")]);
    assert_eq!(defects(|fixture| fixture.tables.nodes[0].sphere.radius = 1.0), [(None, None, "bvh")]);
    assert_eq!(defects(|fixture| fixture.tables.summary.levels[1].triangles += 1), [(None, None, "summary")]);
    assert_eq!(defects(|fixture| fixture.tables.meshes[0].aabb.min[0] -= 1.0), [(Some(0), None, "mesh")]);
}
