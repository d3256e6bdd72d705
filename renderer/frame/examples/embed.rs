//! Embeds the renderer: a ring of copies of one container turns while copies come and go, and the last frame is saved.
//!
//! `cargo run --release -p vgeo-frame --example embed -- MODEL.vgeo OUT.png`

use std::error::Error;
use std::f64::consts::TAU;
use std::sync::Arc;
use std::time::Duration;

use vgeo_container::Container;
use vgeo_frame::{Renderer, View, ViewOptions};
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_scene::glam::{DQuat, DVec3};
use vgeo_scene::{Camera, ModelId, Object, ObjectId, World};

const SIZE: [u32; 2] = [1280, 720];
const COPIES: u32 = 12;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, input, output]: [String; 3] =
        std::env::args().collect::<Vec<String>>().try_into().map_err(|_| "give a container and a PNG to write")?;

    // The world is plain data. Opening a container reads only its index.
    let mut world = World::new();
    let model: ModelId = world.add_model(Arc::new(Container::open(&input)?));
    let middle: ObjectId = world.add(Object::new(model))?;
    let [lower, upper]: [DVec3; 2] = world.bounds().ok_or("the container is empty")?;
    let radius: f64 = 1.6 * lower.distance(upper);
    let ring: Vec<ObjectId> = (0..COPIES).map(|_| world.add(Object::new(model))).collect::<Result<_, _>>()?;

    let gpu: Gpu = Gpu::new(&GpuOptions::default())?;
    let mut renderer: Renderer = Renderer::new(&gpu)?;
    let target: DVec3 = lower.midpoint(upper);
    let mut view =
        View::new(ViewOptions::new(Camera::looking_at(target + DVec3::new(0.0, 0.7, 1.9) * radius, target), SIZE));

    for frame in 0..30 {
        for (nth, &copy) in (0..).zip(&ring) {
            let turn = DQuat::from_rotation_y(TAU * f64::from(nth) / f64::from(COPIES) + f64::from(frame) * 0.02);
            world.set_transform(copy, turn * DVec3::Z * radius, turn, DVec3::ONE)?;
        }
        if frame == 15 {
            world.remove(middle);
        }
        // This returns at once. Only the instances that moved are uploaded, and pages arrive over the next frames.
        renderer.render(&mut world, &mut [&mut view])?;
    }

    // For a still, wait until the view has every page that it needs.
    if !renderer.settle(&mut world, &mut [&mut view], Duration::from_secs(60))?.settled {
        return Err(format!("the view did not settle: {}", renderer.messages().join("; ")).into());
    }
    let counters = &view.report().counters;
    println!("{} instances, {} triangles", counters.instances_drawn, counters.triangles_drawn);
    if let Some(pick) = renderer.pick(&view, [SIZE[0] / 2, SIZE[1] * 3 / 4])? {
        println!("instance {} is at {}", pick.cluster.instance, pick.position);
    }
    image::save_buffer(output, &renderer.read_picture(&view)?, SIZE[0], SIZE[1], image::ColorType::Rgba8)?;
    Ok(())
}
