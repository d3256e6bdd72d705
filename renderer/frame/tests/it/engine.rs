//! Frames on the caller's device: in flight, streaming, and refused.

#![allow(unsafe_code)]

use ash::vk::{self, Format, ImageUsageFlags as Usage};
use glam::{DAffine3, DQuat, DVec3};
use vgeo_frame::{Output, RenderError, View, ViewOptions};
use vgeo_gpu::{CommandBuffer, Features, RawImage};

use crate::engine_rig::attachment::{Attachment, describe};
use crate::engine_rig::{Canvas, Engine, FRAMES_IN_FLIGHT, SIZE, lend, open};
use crate::models::{BALL, PEBBLE};
use crate::rays::{Eye, agreement};
use crate::rig::{differing, from};

#[test]
fn pages_stream_and_the_view_settles_through_update_and_record_alone() {
    let mut engine = Engine::new(|_| {});
    engine.add(&BALL.container, DVec3::ZERO);
    engine.set("lod.threshold=0").update().unwrap();
    // The program may find that it has no image to draw into, and update again.
    engine.update().unwrap();
    engine.record(&[]).unwrap();
    let first = engine.drain().view.report().counters;
    let last = engine.settle().view.report().counters;
    assert!(first.clamped > 0 && last.clamped == 0 && last.pages_resident > first.pages_resident + 10, "{last:?}");
    let traced = Eye::new(&engine.view.options.camera, SIZE).trace(&BALL.triangles, true);
    assert!(agreement(&engine.ranges(), &traced, 2e-3) > 0.99);

    let made = engine.settle().gpu.allocations();
    engine.view.options.camera = from([0.1, 0.0, 3.0]);
    assert_eq!(engine.settle().gpu.allocations(), made, "a full ring needs no more");
}

#[test]
fn frames_in_flight_each_keep_their_own_world_and_pick() {
    let mut engine = Engine::new(|features| features.vulkan_12.timeline_semaphore = vk::TRUE);
    let pebble = engine.add(&PEBBLE.container, DVec3::ZERO);
    engine.set("lod.threshold=0 cull.enabled=off").settle().drain();
    let (device, mut kind) = (engine.device.raw.clone(), vk::SemaphoreTypeCreateInfo::default());
    kind.semaphore_type = vk::SemaphoreType::TIMELINE;
    // SAFETY: the device has timeline semaphores.
    let gate =
        unsafe { device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None) }.unwrap();

    // No frame can start until all have been submitted, so a call that waited for one would never return.
    let wait =
        vk::SemaphoreSubmitInfo::default().semaphore(gate).value(1).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
    let places: Vec<_> = (0..FRAMES_IN_FLIGHT).map(|nth| DVec3::new(0.1, 0.0, -0.3) * f64::from(nth)).collect();
    let (mut canvases, pixel) = (Vec::new(), [50, 30]);
    for &place in &places {
        engine.world.set_transform(pebble, place, DQuat::IDENTITY, DVec3::ONE).unwrap();
        engine.view.request_pick(pixel);
        engine.update().unwrap();
        canvases.push(engine.exchange(Canvas::plain(&engine.device, Format::R8G8B8A8_SRGB)));
        engine.record(&[wait]).unwrap();
    }
    let early = engine.view.take_picks().count();
    // SAFETY: the value rises, and the semaphore is destroyed once the queue is idle.
    unsafe {
        device.signal_semaphore(&vk::SemaphoreSignalInfo::default().semaphore(gate).value(1)).unwrap();
        engine.drain();
        device.destroy_semaphore(gate, None);
    }

    let picks: Vec<_> = engine.view.take_picks().collect();
    assert_eq!((early, picks.len()), (0, places.len()));
    for (&place, picked) in places.iter().zip(picks).rev() {
        let triangles = PEBBLE.moved(DAffine3::from_translation(place));
        let traced = Eye::new(&engine.view.options.camera, SIZE).trace(&triangles, false);
        assert!(agreement(&engine.ranges(), &traced, 2e-3) > 0.99, "{place}");
        let range = traced[(pixel[1] * SIZE[0] + pixel[0]) as usize];
        assert!((f64::from(picked.pick.unwrap().depth) - range).abs() < 2e-3, "{place}");
        engine.draw_on(canvases.pop().unwrap());
    }
}

#[test]
fn a_depth_view_fills_its_own_image_and_shares_the_dispatches_of_the_cut() {
    let mut engine = Engine::new(|_| {});
    engine.add(&PEBBLE.container, DVec3::ZERO);
    engine.set("lod.threshold=0").view.options.output = Output::Depth;
    assert!(matches!(engine.update(), Err(RenderError::Target(_))), "it has no colour to give");
    engine.target().colour = None;
    let alone = engine.settle().view.report().clone();
    assert!(alone.passes.iter().all(|(name, _)| *name != "shade"), "{alone:?}");
    let ranges = engine.ranges();
    assert!(
        agreement(&ranges, &Eye::new(&engine.view.options.camera, SIZE).trace(&PEBBLE.triangles, false), 2e-3) > 0.99
    );
    assert!(matches!(engine.renderer.read_picture(&engine.view), Err(RenderError::NoPicture)));

    let mut other = View::new(ViewOptions::new(from([3.0, 0.0, 0.0]), [40, 40]));
    (other.options.settings, other.options.output) = (engine.view.options.settings, Output::Depth);
    let views = &mut [&mut engine.view, &mut other];
    let commands = engine.frames.begin().unwrap().commands;
    engine.renderer.update(&mut engine.world, views).unwrap();
    // SAFETY: the command buffer is recording, and is submitted next.
    let frame = engine.renderer.record(unsafe { CommandBuffer::from_raw(commands) }, views).unwrap();
    engine.frames.submit(Some(frame), &[], &[]).and_then(|()| engine.frames.wait_idle()).unwrap();
    engine.renderer.poll(views).unwrap();
    let (one, both) = (alone.counters, other.report().counters);
    assert!(both.triangles_drawn > 0 && both.dispatches < 2 * one.dispatches - 8, "{one:?} {both:?}");
}

#[test]
fn a_device_that_was_created_without_a_feature_is_refused_by_its_name() {
    type Edit = fn(&mut Features);
    let cases: [(&str, Edit); 6] = [
        ("fragmentStoresAndAtomics", |it| it.core.fragment_stores_and_atomics = vk::FALSE),
        ("bufferDeviceAddress", |it| it.vulkan_12.buffer_device_address = vk::FALSE),
        ("scalarBlockLayout", |it| it.vulkan_12.scalar_block_layout = vk::FALSE),
        ("synchronization2", |it| it.vulkan_13.synchronization2 = vk::FALSE),
        ("dynamicRendering", |it| it.vulkan_13.dynamic_rendering = vk::FALSE),
        ("maintenance4", |it| it.vulkan_13.maintenance4 = vk::FALSE),
    ];
    for (name, edit) in cases {
        let device = open(edit);
        // SAFETY: the result is dropped first.
        let message = unsafe { device.lend() }.err().expect(name).to_string();
        assert!(message.ends_with(&format!("lacks {name}")), "{message}");
    }
}

#[test]
fn a_wrong_image_or_a_missing_update_is_an_error_that_spoils_nothing() {
    let mut engine = Engine::new(|_| {});
    engine.add(&PEBBLE.container, DVec3::ZERO);
    assert!(matches!(engine.record(&[]), Err(RenderError::NotUpdated)));
    let before = engine.settle().colour::<[u8; 4]>();
    let fetched = engine.drain().view.report().counters.pages_fetched;
    assert!(matches!(engine.record(&[]), Err(RenderError::NotUpdated)), "one update serves one recording");

    let colour = describe(SIZE, Format::R8G8B8A8_SRGB, Usage::COLOR_ATTACHMENT);
    let depth = describe(SIZE, Format::D32_SFLOAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED);
    for (raw, why) in [
        (RawImage { samples: vk::SampleCountFlags::TYPE_4, ..colour }, "several samples"),
        (RawImage { usage: Usage::SAMPLED, ..colour }, "attachment"),
        (RawImage { layout: vk::ImageLayout::UNDEFINED, ..colour }, "layout"),
    ] {
        let image = Attachment::new(&engine.device, raw).unwrap();
        // SAFETY: no frame is recorded with it.
        let message = unsafe { image.lend(&engine.gpu) }.err().expect(why).to_string();
        assert!(message.contains(why), "{message}");
    }

    let good = engine.target().clone();
    let mut refuse = |edit: &dyn Fn(&mut Engine), why: &str| {
        engine.update().unwrap();
        edit(&mut engine);
        for error in [engine.record(&[]).unwrap_err(), engine.update().unwrap_err()] {
            assert!(matches!(&error, RenderError::Target(message) if message.contains(why)), "{error}");
        }
        *engine.target() = good.clone();
    };
    for (raw, is_depth, why) in [
        (RawImage { size: [96, 63], ..colour }, false, "colour image is 96x63, and the view 96x64"),
        (RawImage { size: [128, 64], ..depth }, true, "depth image is 128x64"),
        (RawImage { format: Format::R8_UNORM, ..colour }, false, "R8_UNORM"),
        (depth, false, "D32_SFLOAT"),
        (colour, true, "R8G8B8A8_SRGB"),
        (RawImage { usage: Usage::DEPTH_STENCIL_ATTACHMENT, ..depth }, true, "SAMPLED"),
    ] {
        let image = std::cell::OnceCell::new();
        let edit = |engine: &mut Engine| {
            let lent = lend(image.get_or_init(|| Attachment::new(&engine.device, raw).unwrap()), &engine.gpu);
            match is_depth {
                true => engine.target().depth.as_mut().unwrap().image = lent,
                false => engine.target().colour = Some(lent),
            }
        };
        refuse(&edit, why);
    }
    for near in [0.0, f64::NAN, f64::INFINITY] {
        refuse(&|engine| engine.target().depth.as_mut().unwrap().near = near, "near and far planes");
    }
    engine.update().unwrap();
    engine.target().depth = None;
    assert!(engine.record(&[]).unwrap_err().to_string().contains("changed since the update"));

    *engine.target() = good;
    assert_eq!(differing(&engine.settle().colour(), &before), 0);
    assert_eq!(engine.view.report().counters.pages_fetched, fetched, "the pool was kept");
}
