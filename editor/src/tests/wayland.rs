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
    let (back, front) = (rig::folder(), rig::folder());
    let socket = back.path().join("wayland");
    // This shell shows only the newest window, and asks the others for no frames.
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--shell=kiosk-shell.so", "--use-pixman", "--socket=wayland"]);
    weston.args(["--no-config", "--width=800", "--height=500"]).env("XDG_RUNTIME_DIR", back.path());
    let _weston = Running(weston.stderr(Stdio::null()).spawn().expect("weston is installed"));
    until(|| socket.exists());
    let presented = |folder: &Path| calls(folder, "vkQueuePresentKHR");
    let start = |folder: &Path| {
        fs::write(folder.join("egg.obj"), rig::sphere_obj(1.0, 8)).unwrap();
        let editor = watched_editor(folder, "egg.obj", "gpu").env("WAYLAND_DISPLAY", &socket).spawn();
        let editor = Running(editor.unwrap());
        until(|| presented(folder) > 2 && !built(folder).is_empty());
        editor
    };
    let (_hidden, cover) = (start(back.path()), start(front.path()));

    let mut counts = Vec::new();
    for sides in [9, 10, 11] {
        let before = built(back.path());
        fs::write(back.path().join("egg.obj"), rig::sphere_obj(1.0, sides)).unwrap();
        until(|| built(back.path()).iter().any(|container| !before.contains(container)));
        counts.push(presented(back.path()));
    }
    assert_eq!(counts[1], counts[2], "the window was not hidden");
    drop(cover);
    until(|| presented(back.path()) > counts[2]);
}
