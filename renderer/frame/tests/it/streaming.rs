//! Pages that come late, out of order or never.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use glam::{DQuat, DVec3};
use vgeo_container::{Container, PageId, PageSource, SourceError};
use vgeo_scene::Camera;

use crate::cut::{TRAVERSALS, assert_is_reference};
use crate::models::{BALL, PEBBLE, scratch};
use crate::rays::agreement;
use crate::rig::{COARSEST, Decoded, Rig, covered, from};

/// The ball's bytes, from a host that dawdles and fails one read in `100 / failing`.
struct Host {
    bytes: Vec<u8>,
    rng: Mutex<Rng>,
    failing: Arc<AtomicU8>,
}

impl PageSource for Host {
    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        let (delay, luck) = self.rng.lock().map(|mut rng| (rng.u64(..30), rng.u8(..100))).unwrap();
        std::thread::sleep(Duration::from_millis(delay));
        if luck < self.failing.load(Ordering::Relaxed) {
            return Err(SourceError::Unavailable("the host is busy".into()));
        }
        into.copy_from_slice(&self.bytes[offset as usize..][..into.len()]);
        Ok(())
    }
}

fn hosted(seed: u64) -> (Arc<Container>, Arc<AtomicU8>) {
    let failing = Arc::new(AtomicU8::new(0));
    let host = Host {
        bytes: std::fs::read(&BALL.path).unwrap(),
        rng: Mutex::new(Rng::with_seed(seed)),
        failing: failing.clone(),
    };
    (Arc::new(Container::from_source("hosted", Box::new(host)).unwrap()), failing)
}

fn damaged(name: &str, page: u32) -> Arc<Container> {
    let mut bytes = std::fs::read(&BALL.path).unwrap();
    bytes[BALL.container.entry(PageId(page)).offset as usize + 20] ^= 1;
    std::fs::write(scratch(name), bytes).unwrap();
    Arc::new(Container::open_path(&scratch(name)).unwrap())
}

#[test]
fn every_frame_is_whole_while_pages_are_delayed_failed_and_evicted() {
    let decoded = Decoded::new(&BALL.container);
    for (seed, traversal) in (40..).zip(TRAVERSALS) {
        let ((container, failing), mut rng) = (hosted(seed), Rng::with_seed(seed));
        let mut rig = Rig::with(&container);
        rig.set(traversal).set("cull.enabled=off lod.threshold=0.1").frame();
        failing.store(20, Ordering::Relaxed);
        let mut clamped = 0;
        for frame in 0..70 {
            if frame % 7 == 0 {
                let (slots, order, grace) =
                    (rng.u32(3..container.page_count()), ["lru", "largest"][rng.usize(..2)], rng.u8(..2));
                rig.set(&format!("stream.slots={slots} stream.eviction={order} stream.grace={grace}"));
                rig.set(&format!("stream.installs={} stream.evictions={}", rng.u8(1..6), rng.u8(1..6)));
            }
            let range = 1.2 + 6.0 * (f64::from(frame) * 0.12).sin().powi(4);
            rig.look(Camera::looking_at(
                DQuat::from_rotation_y(f64::from(frame) * 0.2) * DVec3::Z * range,
                DVec3::ZERO,
            ))
            .frame();
            decoded.assert_closed(&rig.cut(), BALL.volume());
            let resident = rig.resident();
            assert!(resident.iter().all(|&(model, page)| {
                container.parents(page).iter().all(|&parent| resident.contains(&(model, parent)))
            }));
            clamped += rig.counters().clamped;
            rig.renderer.wait_for_pages(Duration::from_millis(10));
        }
        assert!(
            clamped > 0 && rig.counters().pages_failed > 0 && rig.counters().pages_evicted > 0,
            "{:?}",
            rig.counters()
        );
    }
}

#[test]
fn a_host_that_fails_is_named_once_and_asked_again() {
    let (container, failing) = hosted(50);
    let mut rig = Rig::with(&container);
    rig.set("lod.threshold=1000").settle().set("lod.threshold=0");
    failing.store(100, Ordering::Relaxed);
    assert!(!rig.try_settle() && rig.counters().clamped > 0 && covered(&rig.depth()) > 9000);
    assert!(matches!(&rig.renderer.messages()[..], [only] if only.contains("hosted") && only.contains("busy")));
    failing.store(0, Ordering::Relaxed);
    while !rig.try_settle() {
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(rig.counters().clamped, 0);
}

#[test]
fn a_damaged_page_leaves_its_parent_on_screen() {
    let mut rig = Rig::with(&damaged("damaged-leaf.vgeo", BALL.container.page_count() - 1));
    assert!(!rig.set("lod.threshold=0 cull.enabled=off").try_settle());
    assert!(rig.counters().pages_failed == 1 && rig.counters().clamped > 0 && rig.view.report().warnings().len() == 1);
    assert!(matches!(&rig.renderer.messages()[..], [only] if only.contains("damaged-leaf.vgeo")));
    Decoded::new(&BALL.container).assert_closed(&rig.cut(), BALL.volume());
}

#[test]
fn a_damaged_root_costs_only_its_own_model() {
    let mut rig = Rig::with(&damaged("damaged-root.vgeo", 0));
    rig.add(&PEBBLE.container, |_| {});
    for traversal in TRAVERSALS {
        assert!(!rig.set(traversal).try_settle());
        assert_eq!(rig.counters().instances_drawn, 1);
    }
}

#[test]
fn frames_keep_within_their_limits() {
    let mut rig = Rig::with(&BALL.container);
    let mut before = rig.set("lod.threshold=0 cull.enabled=off stream.installs=3 stream.loads=2").frame().counters();
    let mut step = |rig: &mut Rig, most_installs: u64, most_evictions: u64| {
        rig.renderer.wait_for_pages(Duration::from_secs(5));
        let now = rig.frame().counters();
        assert!(
            now.pages_installed - before.pages_installed <= most_installs
                && now.pages_evicted - before.pages_evicted <= most_evictions
        );
        assert!(now.pages_loading <= 2);
        before = now;
        !rig.view.report().settled
    };
    (0..3).for_each(|_| assert!(step(&mut rig, 3, 0)));
    rig.set("stream.upload_mib=0");
    while step(&mut rig, 1, 0) {}
    assert_eq!(rig.counters().pages_resident, u64::from(BALL.container.page_count()));
    rig.set(COARSEST);
    (0..4).for_each(|_| _ = step(&mut rig, 0, 0));
    rig.set("stream.grace=0 stream.evictions=2");
    (0..BALL.container.page_count()).for_each(|_| _ = step(&mut rig, 0, 2));
    assert_eq!(rig.counters().pages_resident, u64::from(BALL.container.root_pages()));
}

#[test]
fn requests_that_go_stale_are_cancelled() {
    let mut rig = Rig::with(&hosted(51).0);
    rig.set("lod.threshold=0 stream.loads=1")
        .frame()
        .look(from([0.0, 0.0, 1e4]))
        .set("lod.threshold=100")
        .frame()
        .settle();
    assert!(rig.counters().requests_cancelled > 0);
    assert!(rig.counters().pages_installed < u64::from(BALL.container.page_count()) / 2);
}

#[test]
fn pinned_pages_come_with_their_ancestors_and_stay() {
    let mut rig = Rig::with(&BALL.container);
    let (model, leaf) = (rig.model(&BALL.container), PageId(BALL.container.page_count() - 1));
    rig.renderer.pin_page(model, leaf, true);
    rig.set(COARSEST).set("stream.grace=0").settle().frame();
    assert!(BALL.container.parents(leaf).iter().chain([&leaf]).all(|&page| rig.resident().contains(&(model, page))));
    rig.renderer.pin_page(model, leaf, false);
    assert_eq!(rig.frame().frame().resident().len(), BALL.container.root_pages() as usize);
}

#[test]
fn a_preload_margin_loads_pages_that_are_not_drawn() {
    let camera = Camera::looking_at(DVec3::Z * 3.0, DVec3::X * 6.0);
    let [bare, wide] = ["stream.preload=0", "stream.preload=40"].map(|margin| {
        let mut rig = Rig::with(&BALL.container);
        rig.set(margin).set("lod.threshold=0").look(camera).settle().counters()
    });
    assert!(
        wide.pages_resident > 2 * bare.pages_resident && wide.clusters_drawn == bare.clusters_drawn,
        "{bare:?} {wide:?}"
    );
    assert_eq!((bare.pages_preloaded, wide.pages_preloaded), (0, wide.pages_resident - bare.pages_resident));
}

#[test]
fn pages_in_their_grace_period_are_counted_as_idle() {
    let mut rig = Rig::with(&BALL.container);
    let fine = rig.set("lod.threshold=0 cull.occlusion=off stream.grace=86400").settle().counters();
    let spare = fine.pages_resident - u64::from(BALL.container.root_pages());
    assert!(spare > 0 && fine.pages_idle == 0, "{fine:?}");
    assert_eq!(rig.set(COARSEST).settle().frame().counters().pages_idle, spare);
    rig.set("stream.grace=0");
    (0..spare + 2).for_each(|_| _ = rig.frame());
    assert_eq!(rig.counters().pages_idle, 0);
}

#[test]
fn pages_are_read_from_slots_past_128_mib() {
    let mut rig = Rig::new();
    rig.set("lod.threshold=0 cull.occlusion=off cull.backface=off stream.slots=3200");
    let copies = (200 << 20) / vgeo_container::PAGE_BYTES as u32 / BALL.container.page_count();
    for copy in 0..copies {
        rig.add(&Arc::new(Container::open_path(&BALL.path).unwrap()), |object| {
            object.position.x = f64::from(copy) * 50.0
        });
    }
    let first = rig.pin_all().depth();
    assert!(rig.counters().pages_resident * vgeo_container::PAGE_BYTES as u64 > 150 << 20);
    let last = DVec3::X * f64::from(copies - 1) * 50.0;
    let depth = rig.look(Camera::looking_at(last + DVec3::Z * 3.0, last)).settle().depth();
    assert!(agreement(&depth, &first.into_iter().map(f64::from).collect::<Vec<_>>(), 1e-4) > 0.999);
    assert_is_reference(&mut rig, "the last copy");
}

#[test]
fn a_still_view_allocates_nothing() {
    let mut rig = Rig::with(&BALL.container);
    rig.settle().frame().frame();
    let device_bytes = rig.gpu.allocated_bytes();
    let host = allocation_counter::measure(|| (0..5).for_each(|_| _ = rig.frame()));
    assert_eq!((host.count_total, rig.gpu.allocated_bytes()), (0, device_bytes));
    assert!(allocation_counter::measure(|| _ = rig.depth()).count_total > 0);
}
