//! Work and files are not lost from sight.

use std::fs;

use egui::{Key, Modifiers};

use super::rig::{self, Rig, json};
use crate::command::Command;
use crate::measuring::Viewpoints;
use crate::state::Dialog;

/// An editor that has begun to capture a path of so many steps.
fn capturing(steps: u32) -> Rig {
    let folder = rig::folder();
    let path = "[[camera]]\nname = 'side'\neye = [8, 0, 0]\ntarget = [0, 0, 0]\n[[path]]\nname = 'p'\ncameras = ['front', 'side']";
    fs::write(folder.path().join("row.toml"), format!("{}{path}", rig::ROW)).unwrap();
    let mut rig = Rig::start(folder, &["row.toml"], |_| {});
    rig.run(Command::Plan(Box::new(move |plan| {
        (plan.from, plan.steps, plan.size) = (Viewpoints::Path("p".into()), steps, Some([64, 64]))
    })));
    rig.editor().run(Command::Measure(crate::measuring::Job::Capture));
    rig
}

#[test]
fn quitting_during_a_capture_asks_and_waits_for_every_frame() {
    let mut rig = capturing(20);
    rig.editor().close();
    assert!(matches!(rig.state().dialog, Some(Dialog::Working(_))) && !rig.editor().closed);
    rig.until(|rig| rig.harness.state().as_ref().unwrap().closed);
    assert_eq!(json(&rig.path("vgeo-captures/capture-1/capture.json"))["shots"].as_array().unwrap().len(), 20);
}

#[test]
fn opening_a_file_during_a_capture_asks_before_it_gives_that_up() {
    let mut rig = capturing(50_000);
    for answer in ["Stay in this scene", "Give them up"] {
        assert!(rig.state().writer().is_some() && rig.state().document().objects.len() == 3);
        rig.run(Command::Open(vec![rig.path("ball.vgeo").display().to_string()]));
        rig.until(|rig| rig.shows("Wait for the files"));
        rig.click(answer);
    }
    rig.settle();
    assert!(rig.state().document().objects.len() == 1 && !rig.path("vgeo-captures/capture-1").exists());
}

#[test]
fn a_file_is_reloaded_when_its_folder_is_made_again() {
    let folder = rig::folder();
    let (models, ball) = (folder.path().join("out/models"), folder.path().join("out/models/ball.vgeo"));
    let make = |radius: f64| {
        let bytes = rig::container_of(&rig::sphere_obj(radius, 8));
        fs::create_dir_all(&models).and_then(|()| fs::write(&ball, bytes)).unwrap();
    };
    let has_radius =
        |radius: f64| move |rig: &Rig| rig.state().bounds().is_some_and(|it| (it[1].y - radius).abs() < 0.01);
    make(1.0);
    let mut rig = Rig::start(folder, &["out/models/ball.vgeo"], |_| {});
    fs::remove_dir_all(&models).unwrap();
    rig.until(|rig| rig.shows("models is gone"));
    make(2.0);
    rig.until(has_radius(2.0));
    // No event tells of a folder above it that is moved.
    fs::rename(rig.path("out"), rig.path("old")).unwrap();
    make(3.0);
    rig.until(has_radius(3.0));
    fs::remove_dir_all(&models).unwrap();
    make(4.0);
    rig.until(has_radius(4.0));
}

#[test]
fn the_browser_needs_no_desktop_and_lists_a_mesh_in_any_letter_case() {
    let mut rig = Rig::open(&["row.toml"]);
    let facet = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid a";
    fs::write(rig.path("PART.STL"), facet).and(fs::write(rig.path("notes.txt"), "")).unwrap();
    rig.press(Modifiers::COMMAND, Key::O);
    rig.click("Browse…");
    rig.until(|rig| rig.shows("PART.STL"));
    assert!(!rig.shows("notes.txt"));
    for label in ["PART.STL", "🗀  Open"] {
        rig.click_at(egui_kittest::kittest::Queryable::get_by_label_contains(&rig.harness, label).rect().center());
    }
    rig.until(|rig| rig.state().title() == "PART.STL - vgeo");
    rig.settle();
    assert!(rig.counters().triangles_drawn == 1 && rig.state().dialog.is_none());
}

#[test]
fn recovery_names_the_model_and_the_time_and_keeps_the_camera() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    rig.key(Key::U);
    rig.until(|rig| rig.recovery_files() == 1);
    rig.look_from([1.0, 2.0, 3.0], [0.0; 3]);
    let camera = rig.state().viewing.camera();
    let files = fs::read_dir(rig.path("state/recovery")).unwrap().map(|entry| entry.unwrap().path());
    let scene = files.filter(|path| path.extension().is_some_and(|end| end == "toml")).last().unwrap();
    let note = scene.with_extension("json");
    rig.until(|_| json(&note)["camera"]["eye"][2] == 3.0);
    let then = std::time::SystemTime::now() - std::time::Duration::from_secs(2 * 3600 + 5);
    fs::File::options().write(true).open(&scene).unwrap().set_modified(then).unwrap();

    let mut rig = rig.restart(&[]);
    assert!(rig.shows(&format!("a scene of {}. It was last changed 2 hours ago.", rig.path("ball.vgeo").display())));
    // NFS locks only a file that is open for writing, and Linux shows that in the mode of its link.
    #[cfg(target_os = "linux")]
    {
        let mut open = fs::read_dir("/proc/self/fd").unwrap().flatten().map(|entry| entry.path());
        let held = open.find(|link| link.read_link().is_ok_and(|target| target == note)).unwrap();
        assert!(!held.symlink_metadata().unwrap().permissions().readonly());
    }
    rig.click("Recover");
    rig.settle();
    assert!(rig.state().viewing.camera() == camera && rig.state().title() == "ball.vgeo* - vgeo");
}
