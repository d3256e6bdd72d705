//! The real window.

use std::f64::consts::PI;
use std::fs;

use egui::{Pos2, Rect};
use glam::DVec3;
use vgeo_scene::SceneFile;

use super::desktop::{Desktop, editor, has_a_model};
use super::rig::{self, Rig};

#[test]
fn the_window_opens_orbits_toggles_a_cull_saves_a_camera_saves_and_reopens() {
    // The same layout with no window says where things are, and what the picture should be.
    let mut rig = Rig::open(&["ball.vgeo"]);
    let (view, switch) = (rig.view(), rig.node("cull.box").rect().center());
    let (middle, folder) = (view.shrink(80.0), rig::folder());
    let path = |name: &str| folder.path().join(name);
    fs::write(path("egg.obj"), rig::sphere_obj(1.0, 40) + "v 0 0 0\nv 1.5 0 0\nv 0 1.5 0\nf -3 -2 -1\n").unwrap();
    let mut desktop = Desktop::new(folder.path());
    desktop.start(editor(folder.path(), ""));
    desktop.until(|desktop| desktop.pixels(view).iter().any(|green| *green > 200));

    desktop.answered("key ctrl+o");
    desktop.xdotool(&format!("type {}", path("egg.obj").display()));
    desktop.xdotool("key Return");
    desktop.until(|desktop| desktop.title() == "egg.obj - vgeo" && has_a_model(&desktop.pixels(middle)));
    let Pos2 { x, y } = view.center();
    desktop.answered(&format!(
        "mousemove {x:.0} {y:.0} sleep 0.3 mousedown 1 sleep 0.5 mousemove {:.0} {y:.0}",
        x + 150.0
    ));
    desktop.xdotool("mouseup 1");
    desktop.click(switch);
    desktop.xdotool("mousemove 600 10 key k");
    desktop.until(|desktop| desktop.title() == "egg.obj* - vgeo");
    desktop.answered("key ctrl+s");
    desktop.xdotool("key Return");
    desktop.until(|desktop| desktop.title() == "egg.toml - vgeo");
    desktop.quit();
    let saved = SceneFile::load(&path("egg.toml")).unwrap();
    assert!(!saved.settings.cull_box && saved.cameras[0].camera.basis().z_axis.x < -0.5, "{saved:?}");

    let built = fs::read_dir(path("cache"))
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .find(|path| path.extension().is_some_and(|end| end == "vgeo"));
    fs::copy(built.unwrap(), rig.path("egg.vgeo")).unwrap();
    fs::write(rig.path("egg.toml"), fs::read_to_string(path("egg.toml")).unwrap().replace("egg.obj", "egg.vgeo"))
        .unwrap();
    rig.send(egui::Event::Paste(rig.path("egg.toml").display().to_string()));
    rig.settle();
    let image = rig.image().region(&middle.translate(-view.min.to_vec2()), None);
    let is_the_picture = |desktop: &Desktop| {
        desktop.pixels(middle).iter().zip(&image.pixels).all(|(shown, drawn)| shown.abs_diff(drawn.g()) <= 1)
    };
    desktop.start(editor(folder.path(), "egg.toml"));
    desktop.until(is_the_picture);

    let window = desktop.window.clone();
    for size in ["1 1", "700 300", "33 900", "1279 719", "2 2", "1280 720"] {
        desktop.xdotool(&format!("windowsize {window} {size} sleep 0.1"));
    }
    desktop.xdotool(&format!("windowunmap {window} sleep 0.2 windowmap --sync {window} windowfocus {window}"));
    desktop.until(is_the_picture);
    desktop.set_dpi(48);
    desktop.until(|desktop| desktop.xdotool(&format!("getwindowgeometry {window}")).ends_with("640x360"));
    desktop.until(|desktop| has_a_model(&desktop.pixels(middle * 0.5)));
    desktop.set_dpi(96);
    desktop.until(is_the_picture);
    fs::write(path("egg.obj"), rig::sphere_obj(0.05, 8)).unwrap();
    desktop.until(|desktop| !has_a_model(&desktop.pixels(middle)));
    desktop.quit();
    assert!(!desktop.log().contains("validation"), "{}", desktop.log());
}

#[test]
fn a_slow_frame_keeps_a_drag_and_a_click_where_they_were_made() {
    let (rig, folder) = (Rig::open(&["row.toml"]), rig::folder());
    let (Pos2 { x, y }, switch) = (rig.view().center().round(), rig.node("cull.box").rect().center().round());
    let mut desktop = Desktop::new(folder.path());
    desktop.start(editor(folder.path(), "row.toml"));
    desktop.until(|desktop| has_a_model(&desktop.pixels(Rect::from_center_size(Pos2 { x, y }, [100.0; 2].into()))));

    let drag = format!("mousemove {x} {y} mousedown 1 mousemove {} {y} mouseup 1", x + 150.0);
    desktop.in_one_frame(&format!("{drag} mousemove {} {} click 1 mousemove 600 10 key k", switch.x, switch.y));
    desktop.until(|desktop| desktop.title() == "row.toml* - vgeo");
    desktop.xdotool("key ctrl+s");
    desktop.until(|desktop| desktop.title() == "row.toml - vgeo");
    desktop.quit();
    let saved = SceneFile::load(&folder.path().join("row.toml")).unwrap();
    // 450 points are half a turn.
    let (back, turned) = (saved.cameras.last().unwrap().camera.basis().z_axis, DVec3::Z.rotate_y(-PI / 3.0));
    assert!(back.abs_diff_eq(turned, 1e-3) && !saved.settings.cull_box, "{back}, {}", saved.settings.cull_box);
}

#[test]
fn with_no_display_it_points_to_render() {
    let folder = rig::folder();
    let output = editor(folder.path(), "row.toml").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("`vgeo render INPUT"));
}
