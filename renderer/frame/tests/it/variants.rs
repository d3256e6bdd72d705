//! Every shader and every constant that only some setting, mode or device reaches is run, and held against another.

use std::collections::HashSet;

use glam::DVec3;
use image::{Rgba, RgbaImage};
use vgeo_frame::{Question, Section};
use vgeo_scene::{Grid, Mode};
use vgeo_shaders::Shader;

use crate::cut::TRAVERSALS;
use crate::materials::{square, unlit};
use crate::models::{BALL, PEBBLE};
use crate::rig::{Rig, covered, differing, from};

/// A ball behind a mask and a pane of glass, before a crowd that is far enough for stand-ins, on a picture of odd size.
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

#[test]
fn the_variants_of_a_gpu_draw_what_those_of_a_software_device_do() {
    let mut rigs = [false, true].map(|as_hardware| Rig::on(|options| options.as_hardware = as_hardware));
    rigs.iter_mut().for_each(everything);
    for settings in ["raster.mode=compute", "lod.threshold=12 shade.lighting=sun"] {
        let [software, hardware] = rigs.each_mut().map(|rig| (rig.set(settings).settle().depth(), rig.picture()));
        assert!(covered(&software.0) > 8000);
        assert_eq!((differing(&software.0, &hardware.0), differing(&software.1, &hardware.1)), (0, 0), "{settings}");
    }
    // Each hands over at its own size, and the pipeline covers the same pixels.
    let [software, hardware] = rigs.each_mut().map(|rig| {
        let depth = rig.set("raster.mode=auto").settle().depth();
        (depth.iter().map(|&depth| depth > 0.0).collect::<Vec<_>>(), rig.counters().clusters_hardware)
    });
    assert_eq!(differing(&software.0, &hardware.0), 0);
    assert!(hardware.1 > software.1 || !rigs[0].gpu.info().is_software(), "{} {}", hardware.1, software.1);
}

#[test]
fn every_shader_runs_and_none_but_a_section_changes_what_is_covered() {
    let mut ran = HashSet::new();
    for without_atomics_64 in [false, true] {
        let mut rig = Rig::on(|options| options.without_atomics_64 = without_atomics_64);
        everything(&mut rig);
        let depth = rig.settle().depth();
        assert_eq!(rig.counters().instances_far > 0, !without_atomics_64);
        for traversal in TRAVERSALS {
            assert_eq!(differing(&rig.set(traversal).settle().depth(), &depth), 0, "{traversal}");
        }
        let answer = rig.renderer.probe(&rig.world, &rig.view, &[Question::default()]).unwrap().remove(0);
        assert!(!answer.masked && !answer.far);

        rig.view.options.mode = Mode::Overdraw;
        rig.view.options.outlined = rig.world.objects().map(|(id, _)| id).take(1).collect();
        assert_eq!(differing(&rig.settle().depth(), &depth), 0);
        rig.view.options.sections.push(Section { point: DVec3::ZERO, normal: glam::Vec3::X });
        rig.view.options.cull_camera = Some(from([0.2, 0.1, 3.6]));
        assert!((0.3..0.7).contains(&(covered(&rig.settle().depth()) as f64 / covered(&depth) as f64)));
        ran.extend(rig.renderer.variants());
    }
    // The vertex shader is part of both fragment shaders' pipelines.
    let idle =
        Shader::ALL.iter().filter(|&&shader| shader != Shader::Vertex && ran.iter().all(|(it, _)| *it != shader));
    assert_eq!(idle.collect::<Vec<_>>(), [&Shader::Vertex; 0]);
    for shader in [Shader::Raster, Shader::Fragment, Shader::FragmentInTwoPasses] {
        // The opaque, masked and blended classes: plain, counting overdraw, and but for the first with sections too.
        for [class, extras] in [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1], [1, 3], [2, 3]] {
            assert!(ran.contains(&(shader, [class, extras, 0])), "{shader:?} {class} {extras}");
        }
    }
}
