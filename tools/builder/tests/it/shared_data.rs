//! Real meshes. These run when `VGEO_SHARED_DATA` names their folder.

use std::io;
use std::path::{Path, PathBuf};

use glam::DVec3;
use vgeo_builder::{BuildOptions, MeshSink, Vertices, build_file};

use crate::cut::{Dag, Metric};
use crate::distance::Truth;
use crate::levels::assert_no_tail;
use crate::models::Source;

fn large(name: &str) -> Option<PathBuf> {
    Some(PathBuf::from(std::env::var_os("VGEO_SHARED_DATA")?).join("large").join(name))
}

fn built_with_no_tail(mesh: &Path) -> Dag {
    let dag = Dag::of(|output| build_file(mesh, output, &BuildOptions::default(), &|_| true)).unwrap();
    assert_no_tail(&dag.container);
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
fn terrain_a_cad_surface_and_a_textured_car_have_no_tail() {
    for mesh in ["etopo5_asia.ply", "openfoam_motorbike.ply", "porsche_911.glb"].into_iter().filter_map(large) {
        built_with_no_tail(&mesh);
    }
}

#[test]
fn scans_need_few_triangles_for_their_quality() {
    for (name, limits) in [("stanford_dragon.ply", [41_660, 72_452]), ("three_graces.ply", [66_754, 116_094])] {
        let Some(mesh) = large(name) else { return };
        let mut source = Source::default();
        vgeo_import::read(&mesh, &mut source).unwrap();
        let (dag, truth) = (built_with_no_tail(&mesh), Truth::new(source.corners()));
        for (metric, limit) in [Metric::Appearance, Metric::Distance].into_iter().zip(limits) {
            let axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let counts: Vec<usize> = axes.map(|axis| dag.drawn(dag.view(axis, 2.8, metric)).len()).collect();
            let errors = truth.errors_px(&dag, dag.view(DVec3::Z, 2.8, metric));
            let [most, all] = [99, 100].map(|percent| errors.each_ref().map(|way| way[(way.len() - 1) * percent / 100]));
            println!("{name}, {metric:?}: {counts:?} triangles; 99% within {most:.2?} px, all within {all:.2?}");
            assert!(counts.iter().all(|&count| count <= limit) && most.iter().all(|&error| error <= 0.6));
            assert!(metric == Metric::Appearance || all.iter().all(|&error| error <= 1.0));
        }
    }
}
