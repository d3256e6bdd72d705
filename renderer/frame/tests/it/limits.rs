//! Worlds with more than one renderer can index.

use std::sync::{Arc, LazyLock};

use image::RgbaImage;
use vgeo_builder::{BuildOptions, MeshSink, Model, Placement, Vertices, build_with};
use vgeo_container::{Container, Material};
use vgeo_scene::{Object, World};

use crate::materials::{square, unlit};
use crate::models::{BALL, WALL, scratch};
use crate::rig::{Rig, covered};

static PARTS: LazyLock<Arc<Container>> = LazyLock::new(|| parts(256));

/// Meshes of one triangle, each with a material of its own.
fn parts(count: u16) -> Arc<Container> {
    let produce = |sink: &mut dyn MeshSink| {
        let mut model = Model::default();
        for nth in 0..count {
            sink.begin_mesh("")?;
            sink.vertices(Vertices {
                positions: &[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
                ..Vertices::default()
            })?;
            sink.triangles(nth, &[[0, 1, 2]])?;
            sink.end_mesh()?;
            model.materials.push(Material { roughness: f32::from(nth) / f32::from(count), ..Material::default() });
            // A colour keeps it from being merged.
            model.placements.push(Placement { mesh: nth.into(), colour: [250; 4], ..Placement::default() });
        }
        Ok(model)
    };
    let path = scratch("parts.vgeo");
    build_with("parts", produce, &path, &BuildOptions::default(), &|_| true).unwrap();
    Arc::new(Container::open_path(&path).unwrap())
}

#[test]
fn a_world_past_a_limit_is_refused_before_the_device_holds_any_of_it() {
    let textured = square(unlit("OPAQUE"), &RgbaImage::new(1, 1));
    let mut rig = Rig::with(&WALL.container);
    let empty = rig.gpu.allocated_bytes();
    for (container, each, limit, what) in [
        (&BALL.container, BALL.container.nodes().len(), 1 << 30, "BVH nodes"),
        (&BALL.container, BALL.container.page_count() as usize, 1 << 23, "pages"),
        (&*PARTS, 256, 1 << 21, "meshes"),
        (&textured, 1, 1 << 20, "textures"),
        (&*PARTS, 256, 1 << 18, "materials"),
        (&WALL.container, 1, 65_535, "root pages"),
    ] {
        let mut world = World::new();
        (0..=limit / each).for_each(|_| _ = world.add_model(container.clone()));
        let refusal = rig.renderer.render(&mut world, &mut [&mut rig.view]).unwrap_err().to_string();
        assert_eq!(refusal, format!("the scene has too many {what} for one renderer, whose limit is {limit}"));
        assert_eq!(rig.gpu.allocated_bytes(), empty);
    }
    assert!(covered(&rig.settle().depth()) > 9000);
}

#[test]
fn a_world_at_the_limit_of_materials_is_drawn() {
    let mut rig = Rig::new();
    let last = (0..1024).map(|_| rig.world.add_model(PARTS.clone())).last().unwrap();
    rig.world.add(Object::new(last)).unwrap();
    assert!(covered(&rig.settle().depth()) > 1000);
}
