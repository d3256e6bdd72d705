//! Real scans. These run only when `VGEO_SHARED_DATA` names the folder of test data.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use vgeo_builder::{BuildOptions, MeshSink, Vertices, build_file};
use vgeo_container::Container;
use vgeo_scene::{Camera, Survey};

use crate::land;
use crate::models::scratch;
use crate::rays::{Eye, Triangle, agreement};
use crate::rig::Rig;

#[derive(Default)]
struct Soup {
    positions: Vec<[f64; 3]>,
    triangles: Vec<Triangle>,
}

impl MeshSink for Soup {
    fn begin_mesh(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn vertices(&mut self, vertices: Vertices<'_>) -> io::Result<()> {
        self.positions.extend(vertices.positions);
        Ok(())
    }

    fn triangles(&mut self, _: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
        self.triangles.extend(triangles.iter().map(|corners| corners.map(|at| self.positions[at as usize].into())));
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
fn scans_match_the_ray_tracer_and_shed_three_quarters_of_their_triangles() {
    let data = std::env::var_os("VGEO_SHARED_DATA").map(PathBuf::from).unwrap();
    for name in ["stanford_dragon", "three_graces"] {
        let (source, output, mut soup) =
            (data.join(format!("large/{name}.ply")), scratch(&format!("{name}.vgeo")), Soup::default());
        vgeo_import::read(&source, &mut soup).unwrap();
        build_file(&source, &output, &BuildOptions::default(), &|_| true).unwrap();
        let mut rig = Rig::with(&Arc::new(Container::open_path(&output).unwrap()));
        let (bounds, size) = (rig.world.bounds().unwrap(), [1258, 646]);
        let camera = Camera::framing(bounds, 1258.0 / 646.0);
        rig.set("stream.slots=1024").look(camera).view.options.size = size;
        let drawn = rig.set("cull.enabled=off").settle().counters().triangles_drawn;
        println!("{name}: {drawn} of {} triangles at 1 px", soup.triangles.len());
        assert!(drawn as usize * 4 <= soup.triangles.len());

        let traced = Eye::new(&camera, size).trace(&soup.triangles, false);
        for rasteriser in ["raster.mode=compute", "raster.mode=hardware"] {
            let depth = rig.set("cull.enabled=on lod.threshold=0").set(rasteriser).settle().depth();
            let part = agreement(&depth, &traced, bounds[0].distance(bounds[1]) / 2000.0);
            println!("{name}, {rasteriser}: {:.3}% of pixels agree", part * 100.0);
            assert!(part >= 0.997);
        }
    }
}

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn real_elevation_matches_a_ray_tracer() {
    let folder = std::env::var_os("VGEO_SHARED_DATA").map(PathBuf::from).unwrap();
    // The Earth is seen over the Himalaya, from near enough for the samples in view to fit the budget.
    for (name, spacing, low, eye, target) in [
        ("mount_st_helens", 30.0, 0.0, [1500.0, 5000.0, -2000.0], [4500.0, 1500.0, 6000.0]),
        ("etopo5_world", 500.0, -11_000.0, [520_000.0, 120_000.0, 420_000.0], [520_000.0, 0.0, 360_000.0]),
    ] {
        let path = folder.join(format!("terrain/{name}.png"));
        let image = image::open(&path).unwrap().into_luma16();
        let survey = Survey { spacing: Some(spacing), height_range: Some([low, low + 65_535.0]), sea_level: None };
        let size = [image.width().min(1700), image.height().min(1000)];
        let triangles = land::triangles(size, survey, |x, z| Some(image.get_pixel(x, z)[0]));
        let (mut rig, camera) = (land::raster_at(&path, survey), Camera::looking_at(eye.into(), target.into()));
        rig.view.options.size = [629, 323];
        let traced = Eye::new(&camera, [629, 323]).trace(&triangles, false);
        let exact = agreement(&rig.set("lod.threshold=0").look(camera).settle().depth(), &traced, spacing / 50.0);
        let usual = agreement(&rig.set("lod.threshold=1").settle().depth(), &traced, spacing * 2.0);
        println!("{name}: {exact:.5} agree at threshold 0, {usual:.5} at 1");
        assert!(exact > 0.998 && usual > 0.98, "{name}: {exact} {usual}");
    }
}
