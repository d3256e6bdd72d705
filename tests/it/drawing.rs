//! `render` and `export`.

use std::collections::HashSet;

use glam::DVec3;

use crate::mesh::Mesh;
use crate::support::{CLOSE, Folder, WHOLE, agreement, counter, covered, number};

#[test]
fn each_rasteriser_draws_the_depth_that_a_ray_tracer_finds() {
    let folder = Folder::with_ring();
    let traced = Mesh::ring().trace(DVec3::new(0.4, 1.6, 3.0), DVec3::ZERO, [320, 200]);
    for raster in ["auto", "hardware", "compute"] {
        let (_, depth) = folder.render(&format!("ring.vgeo {WHOLE} --set lod.threshold=0 --set raster.mode={raster}"));
        assert!(agreement(&depth, &traced, 1e-3) >= 0.997, "{raster}: {}", agreement(&depth, &traced, 1e-3));
    }
    let (_, coarse) = folder.render(&format!("ring.vgeo {WHOLE} --set lod.threshold=8"));
    assert!(agreement(&coarse, &traced, 1e-3) < 0.9);
}

#[test]
fn render_frames_the_whole_input_and_prints_every_promised_key() {
    let folder = Folder::with_ring();
    let (report, depth) = folder.render("ring.vgeo --frames 3");
    assert_eq!(folder.picture("out.png").dimensions(), (1258, 646));
    let on_border = |at: usize| [0, 1257].contains(&(at % 1258)) || [0, 645].contains(&(at / 1258));
    assert!(covered(&depth) > 80_000 && depth.iter().enumerate().all(|(at, &depth)| depth == 0.0 || !on_border(at)));
    assert!(report["device"].is_string() && report["settled"] == true && report["threshold_used"] == 1.0);
    assert!(number(&report["ms"]["frame"]) > 0.0 && report["ms"].as_object().unwrap().len() > 3);
    let names = "clusters_drawn triangles_drawn instances_drawn clamped culled_sphere culled_box culled_backface \
                 culled_occlusion culled_distance culled_horizon drawn_late queue_remaining pages_visited pages_needed \
                 pages_resident pages_fetched pages_evicted installs_refused";
    assert!(names.split(' ').all(|name| report["counters"][name].is_u64()), "{report}");
    assert!((1..Mesh::RING_TRIANGLES / 2).contains(&counter(&report, "triangles_drawn")));
}

#[test]
fn every_mode_gives_a_picture_of_the_same_depth() {
    let folder = Folder::with_ring();
    let modes = "shaded triangles wireframe clusters groups pages level instances materials normals depth error \
                 triangle-size overdraw rasteriser phase clamped page-age hzb culled uv texture-mip";
    let (_, sharp) = folder.render(&format!("ring.vgeo {WHOLE} --set shade.antialias=off"));
    let mut pictures = HashSet::from([folder.read("out.png")]);
    for mode in modes.split(' ') {
        let (_, depth) = folder.render(&format!("ring.vgeo {WHOLE} --mode {mode}"));
        assert!(depth == sharp || mode == "culled", "{mode}");
        pictures.insert(folder.read("out.png"));
    }
    // Modes that tell only two states apart may agree on this view.
    assert!(pictures.len() >= 17, "{}", pictures.len());
}

#[test]
fn an_exported_cut_is_what_was_drawn_and_is_closed() {
    let (folder, volume) = (Folder::with_ring(), Mesh::ring().volume());
    for (view, setting) in [(WHOLE, "lod.threshold=0"), (CLOSE, "cut.traversal=descent"), (CLOSE, "stream.slots=6")] {
        let report = folder.json(&format!("export ring.vgeo {view} --set cull.enabled=off --set {setting} -o cut.ply"));
        let cut = Mesh::from_ply(&folder.read("cut.ply"));
        assert_eq!(cut.triangles.len() as u64, counter(&report, "triangles_drawn"));
        assert_eq!(cut.triangles.len() as u64 == Mesh::RING_TRIANGLES, setting == "lod.threshold=0");
        assert!(cut.open_edges() == 0 && (cut.volume() / volume - 1.0).abs() < 0.05, "{setting}");
    }
}

#[test]
fn an_exported_glb_can_be_read_again() {
    let folder = Folder::with_ring();
    let report = folder.json(&format!("export ring.vgeo {WHOLE} -o cut.glb"));
    assert_eq!(folder.json("info cut.glb")["source_triangles"], counter(&report, "triangles_drawn"));
    let (_, again) = folder.render(&format!("cut.glb {WHOLE} --set lod.threshold=0"));
    assert!(agreement(&again, &folder.render(&format!("ring.vgeo {WHOLE}")).1, 1e-3) > 0.997);
}

#[test]
fn looking_straight_down_or_up_works_and_orthographic_detail_follows_the_zoom() {
    let folder = Folder::with_ring();
    let look =
        |eye: &str, lens: &str| folder.render(&format!("ring.vgeo --eye {eye} --target 0,0,0 {lens} --size 200x200"));
    for eye in ["0,4,0", "0,-4,0"] {
        let (_, depth) = look(eye, "");
        assert!(covered(&depth) > 8000 && depth[100 * 200 + 100] == 0.0);
    }
    let [near, far, wide] = [("0,4,0", "--ortho 3"), ("0,400,0", "--ortho 3"), ("0,4,0", "--ortho 30")]
        .map(|(eye, lens)| counter(&look(eye, &format!("{lens} --set cull.enabled=off")).0, "triangles_drawn"));
    assert!(near == far && wide < near / 2, "{near}, {far}, {wide}");
}

#[test]
fn an_empty_picture_is_reported() {
    let ran = Folder::with_ring().run("render ring.vgeo --eye -5,0,0 --target -9,0,0 --size 1x1 -o out.png --json");
    assert!(ran.json()["empty"] == true && ran.err.contains("the picture is empty"), "{}", ran.err);
}

#[test]
fn the_line_that_the_editor_copies_draws_the_same_view() {
    let folder = Folder::with_ring();
    let name = "-it's $(a) \"ring\".vgeo";
    folder.write(name, folder.read("ring.vgeo"));
    let camera = vgeo_scene::Camera::looking_at(DVec3::new(-0.4, 1.6, 3.0), DVec3::ZERO);
    let mut view = vgeo_frame::ViewOptions::new(camera, [160, 100]);
    view.mode = vgeo_scene::Mode::Clusters;
    view.settings.lod_threshold = 0.3;
    view.lod_camera = Some(vgeo_scene::Camera::looking_at(DVec3::X * -9.0, DVec3::ZERO));
    view.sections.push(vgeo_frame::Section { point: DVec3::X * -0.2, normal: glam::Vec3::X });
    let line = vgeo_measure::render_command(&[name], &Default::default(), &view, 0.0, "copied.png");
    assert!(folder.shell(&line).output().unwrap().status.success(), "{line}");
    folder.json(
        "render ring.vgeo --eye -0.4,1.6,3 --target 0,0,0 --size 160x100 --mode clusters --set lod.threshold=0.3 \
         --lod-camera eye=-9,0,0:target=0,0,0 --section -0.2,0,0:1,0,0 -o typed.png",
    );
    assert!(folder.read("copied.png") == folder.read("typed.png"));
}

#[test]
fn the_demo_is_a_few_million_triangles_and_its_scene_draws() {
    let folder = Folder::new();
    assert!((2e6..9e6).contains(&number(&folder.json("info demo")["source_triangles"])));
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo.toml");
    let (report, depth) = folder.render(&format!("'{scene}' --camera aisle --size 320x200"));
    assert!(counter(&report, "instances_drawn") > 50 && covered(&depth) > 8000, "{report}");
}

#[test]
fn a_scenes_sections_cut_every_picture_unless_flags_give_others() {
    let folder = Folder::with_ring();
    folder.write("cut.toml", "[[object]]\nsource = 'ring.vgeo'\n[[section]]\npoint = [0, 0, 0]\nnormal = [1, 0, 0]");
    let draw = |call: &str| {
        folder.json(&format!("render {call} --eye 0,1.6,3 --target 0,0,0 --size 160x100 -o out.png"));
        folder.read("out.png")
    };
    let (kept, other) = ("--section 0,0,0:1,0,0", "--section 0,0,0:-1,0,0");
    assert!(draw("cut.toml") == draw(&format!("ring.vgeo {kept}")) && draw("cut.toml") != draw("ring.vgeo"));
    assert!(draw(&format!("cut.toml {other}")) == draw(&format!("ring.vgeo {other}")));
}

#[test]
fn the_line_that_the_editor_copies_for_a_comparison_has_both_sides() {
    let folder = Folder::with_ring();
    let camera = vgeo_scene::Camera::looking_at(DVec3::new(0.0, 1.6, 3.0), DVec3::ZERO);
    let mut view = vgeo_frame::ViewOptions::new(camera, [64, 64]);
    let mut of_b = view.settings;
    (view.settings.lod_threshold, of_b.cull_enabled) = (0.5, false);
    let line = vgeo_measure::compare_command(&["ring.vgeo"], &Default::default(), &view, &of_b, 0.0, "both");
    assert!(folder.shell(&line).output().unwrap().status.success(), "{line}");
    let record: serde_json::Value = serde_json::from_slice(&folder.read("both/capture.json")).unwrap();
    let [a, b] = ["a", "b"].map(|side| &record["comparison"][side]);
    assert!(a["threshold_used"] == 0.5 && b["threshold_used"] == 1.0 && b["counters"]["culled_backface"] == 0);
}
