//! The editor under a headless Wayland compositor.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::desktop::{Running, calls, watched_editor};
use super::rig;

#[track_caller]
fn until(holds: impl Fn() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed().as_secs() < 90, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn built(folder: &Path) -> Vec<Vec<u8>> {
    let files = fs::read_dir(folder.join("cache")).into_iter().flatten().flatten().map(|file| file.path());
    files.filter(|path| path.extension() == Some("vgeo".as_ref())).filter_map(|path| fs::read(path).ok()).collect()
}

#[test]
fn a_hidden_window_is_not_painted_and_its_editor_goes_on_working() {
    let folder = rig::folder();
    let (folder, socket) = (folder.path(), folder.path().join("wayland"));
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--use-pixman", "--socket=wayland"]);
    weston.args(["--no-config", "--width=800", "--height=500"]).env("XDG_RUNTIME_DIR", folder);
    let weston = Running(weston.stderr(Stdio::null()).spawn().expect("weston is installed"));
    let signal = |name: &str| {
        let kill = format!("kill -{name} {}", weston.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    };
    until(|| socket.exists());
    let presented = || calls(folder, "vkQueuePresentKHR");
    fs::write(folder.join("egg.obj"), rig::sphere_obj(1.0, 8)).unwrap();
    let _editor = Running(watched_editor(folder, "egg.obj", "gpu").env("WAYLAND_DISPLAY", &socket).spawn().unwrap());
    until(|| presented() > 5 && !built(folder).is_empty());

    // A compositor hides a window by asking it for no frames and keeping its buffers. So does one that is stopped.
    signal("STOP");
    let mut counts = Vec::new();
    for sides in [9, 10, 11] {
        let before = built(folder);
        // Again each time, since the editor may not have been watching the file yet.
        until(|| {
            fs::write(folder.join("egg.obj"), rig::sphere_obj(1.0, sides)).unwrap();
            std::thread::sleep(Duration::from_millis(1500));
            built(folder).iter().any(|container| !before.contains(container))
        });
        counts.push(presented());
    }
    assert_eq!(counts[1], counts[2], "the window was still painted");
    signal("CONT");
    until(|| presented() > counts[2]);
}
