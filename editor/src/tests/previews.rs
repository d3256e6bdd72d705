//! A large mesh that is opened for the first time.

use std::fs::{self, File};
use std::path::PathBuf;

use egui::{Key, Modifiers};
use vgeo_scene::SceneFile;

use super::rig::{self, Rig};
use crate::command::Command;
use crate::panels::Pane;
use crate::state::NOT_ON_A_PREVIEW;

const LABEL: &str = "Coarse preview of large.obj";

/// Runs the test below in a process that has a cache of its own.
#[test]
fn a_preview_is_labelled_is_never_measured_or_kept_and_gives_way_with_the_camera_still() {
    let cache = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "tests::previews::with_an_empty_cache", "--ignored"]);
    let output = command.env("VGEO_CACHE", cache.path()).env("VGEO_TEST_CACHE", cache.path()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("ok. 1 passed"), "{said}");
}

#[test]
#[ignore = "started by the test above"]
fn with_an_empty_cache() {
    let Some(cache) = std::env::var_os("VGEO_TEST_CACHE") else { return };
    let cached = || {
        fs::read_dir(&cache)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.is_file() && !path.ends_with("vgeo-usage"))
            .collect::<Vec<PathBuf>>()
    };
    let mut rig = Rig::open(&[]);
    let mesh = rig.path("large.obj");
    let open = || Command::Open(vec![mesh.display().to_string()]);

    // The build waits while its entry is locked, as it would for another process. A small mesh makes the entry.
    fs::write(&mesh, rig::sphere_obj(1.0, 4)).unwrap();
    let entry = vgeo_builder::cached(&mesh, &|_| true).unwrap();
    let (small, lock) = (fs::read(&entry).unwrap(), File::open(entry.with_extension("vgeo-sources")).unwrap());
    lock.lock().unwrap();
    fs::write(&mesh, rig::sphere_obj(2.0, 504)).unwrap();
    let shows_the_sphere = |rig: &Rig| {
        let front = rig.state().viewing.camera().eye.length() - 2.0;
        !rig.state().drawing && rig.picture().depth_at([0.5, 0.5]).is_some_and(|depth| (depth - front).abs() < 0.02)
    };

    rig.run(open());
    rig.until(|rig| rig.shows(LABEL) && rig.shows("large.obj: waiting"));
    rig.click("Cancel");
    rig.until(|rig| rig.shows("its build was cancelled") && !rig.shows(LABEL));
    rig.run(open());
    rig.until(|rig| rig.shows(LABEL) && shows_the_sphere(rig));
    assert!([[0.5, 0.02], [0.5, 0.98]].iter().all(|&edge| rig.picture().depth_at(edge).is_none()));

    for (modifiers, key) in [(Modifiers::NONE, Key::F12), (Modifiers::SHIFT, Key::A), (Modifiers::NONE, Key::C)] {
        rig.run(Command::DismissBanner);
        rig.press(modifiers, key);
        assert!(rig.shows(NOT_ON_A_PREVIEW) && rig.state().tasks.len() == 1 && !rig.state().viewing.comparing);
    }
    rig.key(Key::M);
    rig.click_at(rig.view().center());
    rig.reveal(Pane::Container);
    assert!(rig.state().viewing.draft.is_empty() && rig.shows("still being built"));
    rig.run(Command::SaveAs(rig.path("saved.toml"), crate::state::Next::Nothing));
    rig.until(|rig| rig.state().file.is_some());
    assert!(SceneFile::load(&rig.path("saved.toml")).unwrap().objects[0].source.ends_with("large.obj"));
    assert!(cached().len() == 2 && fs::read(&entry).unwrap() == small, "{:?}", cached());

    rig.key(Key::Num3);
    let camera = rig.state().viewing.camera();
    drop(lock);
    rig.settle();
    assert!(!rig.shows(LABEL) && !rig.shows(NOT_ON_A_PREVIEW) && rig.shows("1,016,064"));
    assert!(shows_the_sphere(&rig) && rig.state().viewing.camera() == camera && !rig.state().is_unsaved());
    assert!(vgeo_builder::preview(&mesh, &|_| false).unwrap().is_none(), "it now comes from the cache");
}
