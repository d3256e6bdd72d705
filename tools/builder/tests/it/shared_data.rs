//! Real meshes. These run when `VGEO_SHARED_DATA` names their folder.

use std::io;
use std::path::{Path, PathBuf};

use glam::DVec3;
use serde_json::Value;
use vgeo_builder::{BuildOptions, MeshSink, Vertices, build_file};

use crate::cut::{Dag, Metric};
use crate::distance::Truth;
use crate::levels::{assert_no_tail, assert_stays_near};
use crate::models::Source;

fn large(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("VGEO_SHARED_DATA").unwrap()).join("large").join(name)
}

fn built_with_no_tail(mesh: &Path) -> Dag {
    let dag = Dag::of(|output| build_file(mesh, output, &BuildOptions::default(), &|_| true)).unwrap();
    assert_no_tail(&dag.container);
    assert_stays_near(&dag);
    dag
}

/// Keeps the positions and triangles of a file of one mesh.
impl MeshSink for Source {
    fn begin_mesh(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }
    fn vertices(&mut self, vertices: Vertices<'_>) -> io::Result<()> {
        self.positions.extend(vertices.positions);
        Ok(())
    }
    fn triangles(&mut self, material: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
        self.triangles.extend(triangles.iter().map(|&corners| (material, corners)));
        Ok(())
    }
    fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]> {
        Ok(self.positions[vertex as usize])
    }
    fn end_mesh(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn every_file_of_the_manifest_builds_with_its_triangles_and_bounds() {
    let folder = std::env::var_os("VGEO_SHARED_DATA").map(PathBuf::from).unwrap();
    let manifest: Value = serde_json::from_slice(&std::fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    let meshes = manifest["files"].as_array().unwrap().iter().filter(|entry| entry["triangles"].as_u64() > Some(0));
    assert!(meshes.clone().count() > 50);
    for entry in meshes {
        let mesh = folder.join(entry["path"].as_str().unwrap());
        println!("{}", mesh.display());
        let dag = built_with_no_tail(&mesh);
        let summary = dag.container.summary();
        assert_eq!(summary.source_triangles, entry["triangles"]);
        let [low, high] =
            ["bbox_min", "bbox_max"].map(|key| DVec3::from([0, 1, 2].map(|axis| entry[key][axis].as_f64().unwrap())));
        let near = |found: DVec3, wanted: DVec3| found.abs_diff_eq(wanted, 1e-5 * low.distance(high));
        assert!(near(summary.bounds[0], low) && near(summary.bounds[1], high), "{:?}", summary.bounds);
    }
}

fn source_of(mesh: &Path, points: usize) -> Truth {
    let mut source = Source::default();
    vgeo_import::read(mesh, &mut source).unwrap();
    Truth::new(source.corners(), points)
}

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn the_distance_bound_holds_on_a_cad_surface() {
    let mesh = large("openfoam_motorbike.ply");
    let (dag, truth) = (built_with_no_tail(&mesh), source_of(&mesh, 200_000));
    for radii in [1.0, 10.0] {
        let worst = truth.worst(&dag, dag.view(DVec3::Y, radii, Metric::Distance));
        assert!(worst <= 1.0, "{worst} px from {radii} radii");
    }
}

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn scans_need_few_triangles_for_their_quality() {
    for (name, limits) in [("stanford_dragon.ply", [48_000, 72_452]), ("three_graces.ply", [80_000, 116_094])] {
        let mesh = large(name);
        let (dag, truth) = (built_with_no_tail(&mesh), source_of(&mesh, 1_000_000));
        for (metric, limit) in [Metric::Appearance, Metric::Distance].into_iter().zip(limits) {
            let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let counts: Vec<usize> = axes.map(|axis| dag.drawn(dag.view(axis, 2.8, metric)).len()).collect();
            let errors = truth.errors_px(&dag, dag.view(DVec3::Z, 2.8, metric));
            let [most, all] =
                [99, 100].map(|percent| errors.each_ref().map(|way| way[(way.len() - 1) * percent / 100]));
            println!("{name}, {metric:?}: {counts:?} triangles; 99% within {most:.2?} px, all within {all:.2?}");
            assert!(counts.iter().all(|&count| count <= limit) && most.iter().all(|&error| error <= 0.6));
            assert!(metric == Metric::Appearance || all.iter().all(|&error| error <= 1.0));
        }
    }
}
