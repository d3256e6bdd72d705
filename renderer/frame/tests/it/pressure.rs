//! Views that want more than the pool or the device has.

use vgeo_frame::RenderError;
use vgeo_gpu::GpuError;

use crate::cut::TRAVERSALS;
use crate::models::BALL;
use crate::rig::{Rig, covered, from};

#[test]
fn a_still_view_that_wants_too_much_settles_and_stays() {
    for (traversal, culls) in
        TRAVERSALS.into_iter().flat_map(|traversal| [(traversal, "cull.enabled=on"), (traversal, "cull.enabled=off")])
    {
        let mut rig = Rig::with(&BALL.container);
        rig.set(traversal).set(culls).set(&format!("lod.threshold=0 stream.slots={}", BALL.container.page_count() / 3));
        let (cut, before) = (rig.look(from([0.0, 0.5, 2.0])).settle().cut(), rig.view.report().clone());
        assert!(before.threshold_used > 0.0 && before.counters.clamped == 0, "{traversal} {culls}: {before:?}");
        assert!(before.warnings()[0].contains("stream.slots"));
        for _ in 0..10 {
            assert_eq!(rig.frame().cut(), cut);
            assert_eq!((rig.counters(), rig.view.report().threshold_used), (before.counters, before.threshold_used));
        }
        rig.set("stream.slots=256").settle();
        assert_eq!((rig.view.report().threshold_used, rig.counters().installs_refused), (0.0, 0));
    }
}

#[test]
fn the_threshold_moves_in_small_steps() {
    let mut rig = Rig::with(&BALL.container);
    let mut last = rig.set("lod.threshold=0.02 cull.enabled=off").settle().view.report().threshold_used;
    for slots in [BALL.container.page_count() / 3, 256] {
        rig.set(&format!("stream.slots={slots}"));
        let mut is_settled = false;
        while !is_settled {
            is_settled = rig.frame().view.report().settled;
            let now = rig.view.report().threshold_used;
            assert!((1.0 / 1.26..1.26).contains(&(now / last)), "{last} to {now}");
            last = now;
        }
        assert_eq!(last > 0.02, slots < 256);
    }
}

#[test]
fn a_device_that_is_short_of_memory_gets_a_smaller_pool() {
    let mut rig = Rig::on(|options| options.memory_limit_bytes = Some(100 << 20));
    rig.add(&BALL.container, |_| {});
    assert!(covered(&rig.set("stream.slots=4096").settle().depth()) > 9000);
    assert!(matches!(&rig.renderer.messages()[..], [only] if only.contains("4096")));

    rig.view.options.size = [4000, 4000];
    let refusal = rig.renderer.render(&mut rig.world, &mut [&mut rig.view]).unwrap_err();
    assert!(matches!(refusal, RenderError::Gpu(GpuError::OutOfMemory { .. })));
    rig.view.options.size = [256, 160];
    assert!(covered(&rig.settle().depth()) > 9000);
}

#[test]
fn a_shortage_round_the_eye_leaves_the_threshold_alone() {
    let mut rig = Rig::with(&BALL.container);
    let touched = (BALL.triangles[5000][0] * 1.001).to_array();
    let report = rig.set("stream.slots=2 cull.enabled=off").look(from(touched)).settle().view.report();
    assert!(report.threshold_used == 1.0 && report.counters.clamped > 0, "{report:?}");
    assert!(report.warnings()[0].contains("nearest the eye"));
}
