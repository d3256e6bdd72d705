//! `tour`, small pools, and pages that do not arrive.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec3;
use vgeo_container::{Container, PageId};

use crate::mesh::Mesh;
use crate::server::{Reply, serve};
use crate::support::{CLOSE, Folder, WHOLE, counter, covered, number};

/// Where the later half of the ring's pages lies in its file. They are all of the finest levels.
fn fine_pages(folder: &Folder) -> std::ops::Range<usize> {
    let ring = Container::open_path(&folder.at("ring.vgeo")).unwrap();
    let [first, last] = [ring.page_count() / 2, ring.page_count() - 1].map(|page| ring.entry(PageId(page)).offset);
    first as usize..last as usize + 1
}

#[test]
fn the_standard_tour_goes_twice_round_close_to_the_surface() {
    let (folder, ring) = (Folder::with_ring(), Mesh::ring());
    let tour = folder.json("tour ring.vgeo --size 160x100 --leg-frames 2");
    let stops = tour["stops"].as_array().unwrap();
    let radius = ring.bounds()[0].distance(ring.bounds()[1]) / 2.0;
    let point = |value: &serde_json::Value| DVec3::from_array([0, 1, 2].map(|axis| number(&value[axis])));
    assert_eq!(stops.len(), 18);
    for (nth, stop) in stops.iter().enumerate() {
        let [eye, target] = ["eye", "target"].map(|key| point(&stop["camera"][key]));
        assert!((eye.distance(target) / radius / if nth == 17 { 2.8 } else { 0.12 } - 1.0).abs() < 1e-3);
        assert!(nth == 17 || ring.positions.iter().any(|at| at.distance(target) < 0.02));
        assert!(stop["settled"] == true && stop["threshold_used"] == 1.0 && stop["ms"]["frame"].is_f64());
        assert!(counter(stop, "triangles_drawn") > 0 && counter(stop, "clamped") == 0);
        assert!(nth >= 8 || stop["camera"] == stops[nth + 8]["camera"]);
    }
    let sum = |name: &str| stops.iter().map(|stop| counter(stop, name)).sum::<u64>();
    assert_eq!(counter(&tour["total"], "triangles_drawn"), sum("triangles_drawn"));
    assert_eq!(counter(&tour["total"], "pages_fetched"), counter(&stops[17], "pages_fetched"));
    for gauge in ["pages_needed", "pages_resident", "instances_total"] {
        assert_eq!(Some(counter(&tour["total"], gauge)), stops.iter().map(|stop| counter(stop, gauge)).max());
    }
}

#[test]
fn a_tour_of_a_path_stops_at_its_cameras() {
    let folder = Folder::with_ring();
    let cameras = "camera = [{ name = 'in', eye = [0, 1, 2], target = [0, 0, 0] }, { name = 'out', eye = [0, 9, 20], target = [0, 0, 0] }]";
    let path = "path = [{ name = 'walk', cameras = ['in', 'out'] }]";
    folder.write("scene.toml", format!("object = [{{ source = 'ring.vgeo' }}]\n{cameras}\n{path}"));
    let stops = &folder.json("tour scene.toml --path walk --size 160x100")["stops"];
    assert_eq!([&stops[0]["name"], &stops[1]["name"]], ["in", "out"]);
    let (still, _) = folder.render("scene.toml --camera out --size 160x100");
    assert_eq!(counter(&stops[1], "triangles_drawn"), counter(&still, "triangles_drawn"));
}

#[test]
fn a_small_pool_raises_the_threshold_and_says_so() {
    let folder = Folder::with_ring();
    let ran =
        folder.run(&format!("render ring.vgeo {WHOLE} --set lod.threshold=0 --set stream.slots=8 -o a.png --json"));
    let report = ran.json();
    assert!(ran.status == Some(0) && ran.err.contains("stream.slots"), "{}", ran.err);
    assert!(number(&report["threshold_used"]) > 0.0 && counter(&report, "pages_resident") <= 8);
}

#[test]
fn a_url_gives_the_picture_of_the_file_and_passing_faults_are_outlasted() {
    let folder = Folder::with_ring();
    let requests = AtomicUsize::new(0);
    let faults = [Reply::Range, Reply::Status(503), Reply::Range, Reply::Drop, Reply::Range, Reply::Status(404)];
    let decide = move |_| faults.get(requests.fetch_add(1, Ordering::Relaxed)).copied().unwrap_or(Reply::Range);
    let url = serve(folder.read("ring.vgeo"), decide);
    let (report, depth) = folder.render(&format!("{url} {CLOSE}"));
    assert!(depth == folder.render(&format!("ring.vgeo {CLOSE}")).1);
    assert!(counter(&report, "pages_fetched") < number(&folder.json(&format!("info {url}"))["pages"]) as u64);
}

#[test]
fn a_server_that_fails_leaves_the_parents_drawn_with_one_message_and_exit_1() {
    let folder = Folder::with_ring();
    let whole = covered(&folder.render(&format!("ring.vgeo {WHOLE}")).1) as f64;
    let faults = [(Reply::Status(503), "503"), (Reply::Status(404), "404"), (Reply::Drop, "connection")];
    std::thread::scope(|scope| {
        for (nth, (fault, cause)) in faults.into_iter().chain([(Reply::Replaced, "changed")]).enumerate() {
            let (folder, fine) = (&folder, fine_pages(&folder));
            let url = serve(folder.read("ring.vgeo"), move |at| if fine.contains(&at) { fault } else { Reply::Range });
            scope.spawn(move || {
                let outputs = format!("-o {nth}.png --depth {nth}.exr --json");
                let ran = folder.run(&format!("render {url} {WHOLE} --set lod.threshold=0 {outputs}"));
                let ran = ran.failed(1, &[&url, "did not settle"]);
                assert_eq!(
                    ran.err.lines().filter(|line| line.replace(&url, "").contains(cause)).count(),
                    1,
                    "{}",
                    ran.err
                );
                assert!(counter(&ran.json(), "pages_failed") > 0 && counter(&ran.json(), "clamped") > 0);
                assert!((covered(&folder.depth(&format!("{nth}.exr"))) as f64 / whole - 1.0).abs() < 0.01);
            });
        }
    });
}

#[test]
fn a_server_that_stalls_or_ignores_range_is_not_waited_for() {
    let folder = Folder::with_ring();
    let fine = fine_pages(&folder);
    let url = serve(folder.read("ring.vgeo"), move |at| if fine.contains(&at) { Reply::Stall } else { Reply::Range });
    let ran = folder.run(&format!("render {url} {WHOLE} --set lod.threshold=0 --timeout 2 -o out.png --json"));
    assert_eq!(ran.failed(1, &["did not settle"]).json()["settled"], false);
    let url = serve(folder.read("ring.vgeo"), |_| Reply::Whole);
    folder.run(&format!("render {url} -o out.png")).failed(1, &[&url, "ignores Range"]);
}

#[test]
fn a_damaged_page_leaves_a_closed_cut_and_exit_1() {
    let folder = Folder::with_ring();
    let mut ring = folder.read("ring.vgeo");
    ring[fine_pages(&folder).start + 100] ^= 1;
    folder.write("ring.vgeo", ring);
    let ran =
        folder.run("export ring.vgeo --set lod.threshold=0 --set cull.enabled=off --size 64x64 -o cut.ply --json");
    let ran = ran.failed(1, &["ring.vgeo", "did not settle"]);
    assert!(ran.err.matches("damaged").count() == 1 && counter(&ran.json(), "pages_failed") == 1, "{}", ran.err);
    let cut = Mesh::from_ply(&folder.read("cut.ply"));
    assert!(cut.open_edges() == 0 && (cut.triangles.len() as u64) < Mesh::RING_TRIANGLES);
}

#[test]
fn a_root_that_cannot_be_read_is_not_taken_for_an_empty_view() {
    let folder = Folder::with_ring();
    let root = Container::open_path(&folder.at("ring.vgeo")).unwrap().entry(PageId(0)).offset as usize;
    let mut ring = folder.read("ring.vgeo");
    ring[root + 100] ^= 1;
    folder.write("ring.vgeo", ring);
    for call in ["render -o out.png", "export -o out.ply", "audit"] {
        let ran = folder.run(&format!("{call} ring.vgeo --size 64x64")).failed(1, &["ring.vgeo"]);
        assert!(ran.err.contains("empty, as pages could not be read") && !ran.err.contains("in view\n"), "{}", ran.err);
    }
}
