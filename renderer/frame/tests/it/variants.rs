//! Every shader and every constant that only some setting, mode or device reaches is run, and held against another.

use std::collections::BTreeSet;

use glam::DVec3;
use image::{Rgba, RgbaImage};
use vgeo_frame::{Question, Section};
use vgeo_scene::{Grid, Mode};

use crate::cut::TRAVERSALS;
use crate::materials::{square, unlit};
use crate::models::{BALL, PEBBLE, WALL};
use crate::rig::{Rig, covered, differing, from};

/// A ball behind a mask and a pane of glass, before a crowd that is far enough for impostors, on a picture of odd size.
fn everything(rig: &mut Rig) {
    let holes = RgbaImage::from_fn(16, 16, |x, y| Rgba([200, 16 * x as u8, 40, (x / 4 + y / 4) as u8 % 2 * 200 + 30]));
    rig.add(&BALL.container, |_| {});
    for (mode, x) in [("MASK", -0.6), ("BLEND", 0.6)] {
        rig.add(&square(unlit(mode), &holes), |it| {
            (it.position, it.scale) = (DVec3::new(x, 0.0, 1.3), DVec3::splat(0.15))
        });
    }
    rig.add(&PEBBLE.container, |object| {
        object.grid = Grid { count: [60, 1, 60], spacing: DVec3::splat(5.0) };
        object.position = DVec3::new(0.0, -60.0, -400.0);
    });
    rig.view.options.size = [251, 157];
    rig.look(from([0.2, 0.1, 3.5]));
}

/// Both tunings, or on a driver that only the plain kernels are written for, those twice.
fn tunings(rig: &Rig) -> [&'static str; 2] {
    let is_foreign = rig.gpu.info().is_software() && !rig.gpu.info().is_lavapipe;
    [if is_foreign { "device.tuning=gpu" } else { "device.tuning=software" }, "device.tuning=gpu"]
}

#[test]
fn the_kernels_of_a_gpu_draw_what_those_of_a_software_device_do() {
    let (mut layered, mut bare) = (Rig::new(), Rig::with(&BALL.container));
    everything(&mut layered);
    for rig in [&mut layered, &mut bare] {
        for (mode, settings) in [
            (Mode::Shaded, "raster.mode=compute"),
            (Mode::Shaded, "lod.threshold=12 shade.lighting=sun"),
            (Mode::Shaded, "shade.shadows=on shade.ambient_occlusion=on"),
            (Mode::Clusters, "overlay.opacity=0.5"),
        ] {
            rig.set(settings).view.options.mode = mode;
            let [software, gpu] = tunings(rig).map(|tuning| (rig.set(tuning).settle().depth(), rig.picture()));
            assert!(covered(&software.0) > 8000);
            assert_eq!(differing(&software.0, &gpu.0), 0, "{settings}");
            // A compiler may fuse the two kernels' arithmetic differently.
            let apart =
                software.1.as_flattened().iter().zip(gpu.1.as_flattened()).map(|(one, other)| one.abs_diff(*other));
            assert!(apart.clone().max() <= Some(2) && apart.filter(|&by| by > 0).count() < 400, "{settings}");
        }
    }
}

#[test]
fn each_size_of_triangle_that_is_handed_to_the_pipeline_covers_the_same_pixels() {
    let mut rig = Rig::new();
    everything(&mut rig);
    let drawn = ["raster.compute_edge=64", "raster.compute_edge=8", "raster.mesh_shaders=off"].map(|setting| {
        let depth = rig.set("device.tuning=gpu lod.threshold=3").set(setting).settle().depth();
        (depth.iter().map(|&depth| depth > 0.0).collect::<Vec<_>>(), rig.counters().clusters_hardware)
    });
    assert_eq!([1, 2].map(|other| differing(&drawn[0].0, &drawn[other].0)), [0, 0]);
    assert!(drawn[1].1 > drawn[0].1 || !rig.gpu.info().atomics_64);
}

#[test]
fn clusters_that_the_indices_have_no_room_for_are_drawn_all_the_same() {
    let mut rig = Rig::new();
    rig.add(&WALL.container, |object| object.grid = Grid { count: [50, 40, 1], spacing: DVec3::splat(2.0) });
    rig.look(from([0.0, 0.0, 50.0]))
        .set("raster.mode=hardware raster.mesh_shaders=off cull.enabled=off far.enabled=off");
    let before = rig.frame().gpu.allocated_bytes();
    assert_eq!((rig.counters().clusters_hardware, covered(&rig.depth())), (2000, 256 * 160));
    assert!(rig.settle().gpu.allocated_bytes() > before + (1 << 20), "the indices have grown");
    assert_eq!(covered(&rig.depth()), 256 * 160);
}

#[test]
fn every_kernel_runs_and_none_but_a_section_changes_what_is_covered() {
    let (mut ran, mut due) = (BTreeSet::new(), BTreeSet::new());
    for (nth, without_atomics_64) in [(0, false), (1, false), (1, true)] {
        let mut rig = Rig::on(|options| options.without_atomics_64 = without_atomics_64);
        let tuning = tunings(&rig)[nth];
        everything(rig.set(tuning));
        let depth = rig.settle().depth();
        assert_eq!(rig.counters().instances_far > 0, rig.gpu.info().atomics_64);
        for traversal in TRAVERSALS {
            assert_eq!(differing(&rig.set(traversal).settle().depth(), &depth), 0, "{traversal}");
        }
        let answer = rig.renderer.probe(&rig.world, &rig.view, &[Question::default()]).unwrap().remove(0);
        assert!(!answer.masked && !answer.far);

        rig.set("shade.shadows=on shade.ambient_occlusion=on").view.options.samples = 2;
        assert_eq!(differing(&rig.settle().depth(), &depth), 0);
        assert!(rig.counters().shadow_triangles > 0);

        rig.view.options.sections.push(Section { point: DVec3::Z * 0.5, normal: glam::Vec3::NEG_Z });
        assert!((rig.settle().depth()[78 * 251 + 125] - 3.0).abs() < 0.05, "the ball has a cap");
        rig.view.options.sections.clear();

        rig.view.options.mode = Mode::Overdraw;
        rig.view.options.outlined = rig.world.objects().map(|(id, _)| id).take(1).collect();
        assert_eq!(differing(&rig.settle().depth(), &depth), 0);
        rig.view.options.sections.push(Section { point: DVec3::ZERO, normal: glam::Vec3::X });
        rig.view.options.cull_camera = Some(from([0.2, 0.1, 3.6]));
        assert!((0.3..0.7).contains(&(covered(&rig.settle().depth()) as f64 / covered(&depth) as f64)));
        ran.extend(rig.renderer.variants());
        let catalogue = vgeo_frame::compile_kernels(&rig.gpu, rig.view.options.settings.device_tuning).unwrap();
        due.extend(catalogue.into_iter().map(|kernel| kernel.name));
    }
    assert_eq!(ran.difference(&due).collect::<Vec<_>>(), [""; 0], "the catalogue lacks them");
    // Those that write a caller's images have tests of their own.
    let kernel = |variant: &String| variant.split(' ').next().unwrap().to_owned();
    let idle = &due.iter().map(kernel).collect::<BTreeSet<_>>() - &ran.iter().map(kernel).collect();
    assert_eq!(Vec::from_iter(idle), ["write_colour", "write_depth"]);
}

#[test]
#[ignore = "needs a driver with mesh shaders; .ci/drivers gives it one"]
fn mesh_shaders_draw_what_indexed_draws_do() {
    let mut rig = Rig::new();
    everything(rig.set("device.tuning=gpu raster.mode=hardware"));
    let meshed = (rig.settle().depth(), rig.picture());
    assert!(rig.renderer.variants().any(|kernel| kernel.starts_with("raster_hardware Mesh")));
    assert!(!rig.renderer.variants().any(|kernel| kernel.starts_with("write_indices")));
    let indexed = (rig.set("raster.mesh_shaders=off").settle().depth(), rig.picture());
    assert!(covered(&meshed.0) > 8000);
    // A driver may clip and interpolate the two kinds of draw with different rounding.
    let apart = meshed.0.iter().zip(&indexed.0).map(|(one, other)| (one - other).abs() / one.max(*other).max(1e-30));
    let worst = apart.fold(0.0, f32::max);
    assert!(worst < 3e-5 && differing(&meshed.1, &indexed.1) == 0, "{worst}");
}
