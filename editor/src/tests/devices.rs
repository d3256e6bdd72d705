//! Which devices the real window and its view are on, as the Vulkan loader sees it.

use std::fs;
use std::path::Path;

use egui::{Pos2, Rect};
use glam::DVec3;
use vgeo_scene::SceneFile;

use super::desktop::{Desktop, has_a_model, watched_editor};
use super::rig::{self, Rig};

const ALLOCATIONS: [&str; 3] = ["vkAllocateMemory", "vkCreateBuffer", "vkCreateImage"];

/// Whether the middle of the window's view is the picture of an editor with no window, which reads its own back.
fn shows(desktop: &Desktop, rig: &Rig) -> bool {
    let middle = Rect::from_center_size(rig.view().center().round(), [500.0, 200.0].into());
    let image = rig.image().region(&middle.translate(-rig.view().min.to_vec2()), None);
    desktop.pixels(middle).iter().zip(&image.pixels).all(|(shown, drawn)| shown.abs_diff(drawn.g()) <= 2)
}

fn save(desktop: &Desktop, folder: &Path) -> SceneFile {
    desktop.until(|desktop| desktop.title() == "row.toml* - vgeo");
    desktop.xdotool("key ctrl+s");
    desktop.until(|desktop| desktop.title() == "row.toml - vgeo");
    SceneFile::load(&folder.join("row.toml")).unwrap()
}

#[test]
fn with_the_gpu_tuning_there_is_one_device_and_a_drag_allocates_nothing() {
    let (rig, folder) = (Rig::open(&["row.toml"]), rig::folder());
    let pixels = u64::from(rig.state().size()[0] * rig.state().size()[1]);
    assert!(rig.counters().bytes_read_back > 8 * pixels, "pictures and depths that are read back are counted");
    let mut desktop = Desktop::new(folder.path());
    desktop.start(watched_editor(folder.path(), "row.toml", "gpu"));
    desktop.until(|desktop| shows(desktop, &rig));

    // The press comes with the move to its place, so it has to wait for its pick. A read-back would need a buffer.
    let (Pos2 { x, y }, pressed) = (rig.place_of([3.0, 0.0, 1.0]).round(), DVec3::new(3.0, 0.0, 1.0));
    desktop.until_idle();
    let (allocated, presented) = (ALLOCATIONS.map(|name| desktop.calls(name)), desktop.calls("vkQueuePresentKHR"));
    desktop.xdotool(&format!("mousemove {x} {y} mousedown 1"));
    (1..=6).for_each(|step| desktop.answered(&format!("mousemove {} {y}", x - 10.0 * step as f32)));
    desktop.xdotool("mouseup 1");
    desktop.until_idle();
    assert!(desktop.calls("vkQueuePresentKHR") > presented + 6 && !shows(&desktop, &rig));
    assert_eq!(ALLOCATIONS.map(|name| desktop.calls(name)), allocated);

    // The point that was pressed has stayed under that place, so a click there selects its ball.
    desktop.click(Pos2 { x, y });
    desktop.until_idle();
    desktop.xdotool("key h key k");
    let saved = save(&desktop, folder.path());
    assert_eq!(saved.objects.iter().map(|object| object.hidden).collect::<Vec<_>>(), [false, false, true]);
    let [before, after] = [0, 1].map(|nth| saved.cameras[nth].camera.eye);
    assert!(
        before.distance(after) > 1.0 && (before.distance(pressed) - after.distance(pressed)).abs() < 0.05,
        "{after}"
    );

    desktop.xdotool("key F12");
    desktop.until(|_| folder.path().join("vgeo-captures/capture-1/picture.png").exists());
    assert_eq!(desktop.calls("vkCreateDevice"), 1);

    fs::write(folder.path().join("row.toml"), format!("{}[settings]\n'device.tuning' = 'software'\n", rig::ROW))
        .unwrap();
    desktop.until(|desktop| desktop.calls("vkCreateDevice") == 2);
    desktop.quit();
    assert!(!desktop.log().contains("validation"), "{}", desktop.log());
}

#[test]
fn after_a_lost_device_the_scene_is_in_a_recovery_file_and_drawing_starts_again() {
    let view = Rig::open(&["row.toml"]).view();
    // The window's own device comes back by itself, and the view with it.
    for (tuning, keys) in [("software", "sleep 1 key F5 key 3"), ("gpu", "key 3")] {
        let folder = rig::folder();
        let path = |name: &str| folder.path().join(name);
        let mut desktop = Desktop::new(folder.path());
        desktop.start(watched_editor(folder.path(), "row.toml", tuning));
        let middle = Rect::from_center_size(view.center(), [100.0, 100.0].into());
        desktop.until(|desktop| has_a_model(&desktop.pixels(middle)));

        fs::write(path("lose"), "").unwrap();
        desktop.xdotool("key 7 key k");
        let recovery =
            || fs::read_dir(path("state/recovery")).ok()?.flatten().find_map(|it| SceneFile::load(&it.path()).ok());
        desktop.until(|_| recovery().is_some_and(|scene| scene.objects.len() == 3 && scene.cameras.len() == 2));
        desktop.xdotool(keys);
        // From the side, the nearest ball is much larger than the middle one was.
        let beside = Rect::from_center_size(view.center() + egui::vec2(-70.0, -20.0), [10.0, 10.0].into());
        desktop.until(|desktop| has_a_model(&desktop.pixels(beside)));
        assert_eq!(save(&desktop, folder.path()).cameras.len(), 2);
        desktop.quit();
    }
}

#[test]
fn where_the_best_device_cannot_present_another_shows_its_picture() {
    let (rig, folder) = (Rig::open(&["row.toml"]), rig::folder());
    // Two copies of lavapipe are two devices.
    let manifests = fs::read_dir("/usr/share/vulkan/icd.d").unwrap().flatten();
    let lavapipe = manifests.map(|it| it.path()).find(|path| path.to_string_lossy().contains("/lvp_")).unwrap();
    let copies = ["first.json", "second.json"].map(|name| folder.path().join(name));
    copies.iter().for_each(|copy| _ = fs::copy(&lavapipe, copy).unwrap());
    fs::write(folder.path().join("remote"), "").unwrap();
    let mut command = watched_editor(folder.path(), "row.toml", "gpu");
    command.env("VK_ICD_FILENAMES", std::env::join_paths(copies).unwrap()).env_remove("VK_DRIVER_FILES");
    let mut desktop = Desktop::new(folder.path());
    desktop.start(command);
    desktop.until(|desktop| shows(desktop, &rig));
    // The one that was tried, the window's, and the view's.
    assert_eq!(desktop.calls("vkCreateDevice"), 3);
}
