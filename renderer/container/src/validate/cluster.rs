//! The rules that one cluster must keep by itself.

use glam::DVec3;

use super::Findings;
use crate::geometry::{OPEN_CONE, longest_edge_code};
use crate::{Aabb, ClusterRecord, Container, Defect, Geometry, Page, Sphere, encoding};

pub(super) fn check_all(container: &Container, page: &Page) -> Vec<Defect> {
    let mut defects = Vec::new();
    for (index, cluster) in (0..).zip(page.clusters()) {
        let mut findings = Findings { defects: &mut defects, page: Some(page.header().id), cluster: Some(index) };
        let geometry = page.geometry(index.into());
        check_bounds(cluster, &geometry, &mut findings);
        check_errors(cluster, &mut findings);
        check_parts(container, &geometry, &mut findings);
    }
    defects
}

fn check_parts(container: &Container, geometry: &Geometry, findings: &mut Findings) {
    let is_of_one = |&triangle: &[u8; 3]| {
        triangle.iter().all(|&vertex| geometry.parts.get(usize::from(vertex)).copied() == geometry.part_of(triangle))
    };
    findings.require(geometry.triangles.iter().all(is_of_one), "part", "a triangle's corners are of several parts");
    let is_held = |(vertex, &part): (usize, &u32)| {
        let (part, point) = (container.part(part), geometry.position(vertex).to_array());
        part.is_merged && part.reach.union(&Aabb { min: point, max: point }) == part.reach
    };
    findings.require(geometry.parts.iter().enumerate().all(is_held), "part", "a vertex lies outside its part's reach");
}

fn check_bounds(cluster: &ClusterRecord, geometry: &Geometry, findings: &mut Findings) {
    let mut points = (0..geometry.positions.len()).map(|vertex| geometry.position(vertex).to_array());
    let aabb = Aabb::round(points.clone().map(|point| Aabb { min: point, max: point }));
    findings.require(aabb == cluster.aabb, "aabb", "its box is not the smallest round its vertices");
    let held = points.all(|centre| cluster.self_sphere.contains(&Sphere { centre, radius: 0.0 }));
    findings.require(held, "sphere", "a vertex lies outside its self_sphere");

    let code = (cluster.encoding_flags >> encoding::LONGEST_EDGE_SHIFT) & 31;
    findings.require(
        code <= longest_edge_code(&geometry.positions, &geometry.triangles),
        "longest-edge",
        "an edge is longer than its flags say",
    );

    let [x, y, z, cutoff] = cluster.normal_cone.map(f64::from);
    let cosine = (1.0 - (cutoff / 127.0).powi(2)).sqrt();
    let inside = |axis: DVec3| geometry.face_normals().all(|normal| normal.dot(axis) >= cosine - 1e-12);
    let open = cluster.normal_cone[3] == OPEN_CONE;
    let kept = open || (cutoff >= 0.0 && DVec3::new(x, y, z).try_normalize().is_some_and(inside));
    findings.require(kept, "cone", "a triangle faces out of its normal cone");
}

fn check_errors(cluster: &ClusterRecord, findings: &mut Findings) {
    let own = [cluster.self_error, cluster.self_distance];
    if cluster.child_ref == ClusterRecord::LEAF {
        findings.require(own == [0.0; 2], "error", "a leaf's error and distance must be 0");
    } else {
        findings.require(own[0].min(own[1]) > 0.0, "error", "only a leaf's error or distance may be 0");
    }
    let rising = cluster.parent_error >= own[0] && cluster.parent_distance >= own[1];
    findings.require(rising, "error", "its parents' error or distance is less than its own");
    let nested = cluster.parent_sphere.contains(&cluster.self_sphere);
    findings.require(nested, "nesting", "its self_sphere reaches outside its parent_sphere");
}
