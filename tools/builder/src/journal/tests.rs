use std::sync::Mutex;

use super::*;
use crate::{BuildError, BuildOptions, Built, Progress, build_file};

/// A textured sheet with a loose square over it, which is long enough to have a journal.
fn write_mesh(folder: &Path, height: u32) -> PathBuf {
    let mut text = String::from("mtllib a.mtl\nusemtl map\n");
    for (x, y) in (0..111 * 111).map(|index| (index % 111, index / 111)) {
        text += &format!("v {x} {y} {}e-2\nvt {x}e-2 {y}e-2\n", (x * x + 3 * x * y) % height);
    }
    for at in (1..110 * 111).filter(|at| at % 111 != 0) {
        text += &format!("f {}\n", [at, at + 1, at + 112, at + 111].map(|at| format!("{at}/{at}")).join(" "));
    }
    fs::write(folder.join("a.mtl"), "newmtl map\nmap_Kd a.png\n").unwrap();
    fs::write(folder.join("a.png"), include_bytes!("../../../../tests/fixtures/version-1/ramp.png")).unwrap();
    fs::write(folder.join("a.obj"), text + "o lid\nv 0 0 9\nv 9 0 9\nv 0 9 9\nf -3 -2 -1\n").unwrap();
    folder.join("a.obj")
}

/// Stops at the `nth` report of a stage.
fn build_until(mesh: &Path, output: &Path, stage: &str, nth: u32) -> Result<Built, BuildError> {
    let heard = Mutex::new(0);
    build_file(mesh, output, &BuildOptions::default(), &|progress: Progress| {
        let mut heard = heard.lock().unwrap();
        *heard += u32::from(progress.stage == stage);
        *heard < nth
    })
}

#[test]
fn a_build_that_is_stopped_anywhere_and_has_its_logs_torn_resumes_to_the_same_bytes() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(3));
    let (mesh, output) = (write_mesh(folder.path(), 400), folder.path().join("a.vgeo"));
    assert!(!build_until(&mesh, &output, "never", 1).unwrap().resumed && !folder_of(&output).exists());
    let whole = fs::read(&output).unwrap();
    let stops = [("clustering", 1), ("simplifying", 1), ("simplifying", 2), ("simplifying", 4), ("writing", 1)];
    for ((stage, nth), torn) in
        stops.into_iter().flat_map(|stop| ["", "groups", "front", "textures"].map(|it| (stop, it)))
    {
        assert!(matches!(build_until(&mesh, &output, stage, nth), Err(BuildError::Cancelled)));
        assert!(fs::read(&output).unwrap() == whole, "the earlier container");
        let logs: Vec<_> = Journal::existing(&output).unwrap().logs().collect();
        for log in
            logs.iter().filter(|log| !torn.is_empty() && log.file_name().unwrap().to_str().unwrap().starts_with(torn))
        {
            let file = File::options().write(true).open(log).unwrap();
            file.set_len(random.u64(..=file.metadata().unwrap().len())).unwrap();
        }
        let built = build_until(&mesh, &output, "never", 1).unwrap();
        assert!(built.resumed || torn == "textures", "{stage} {nth} {torn}");
        assert!(fs::read(&output).unwrap() == whole && !folder_of(&output).exists(), "{stage} {nth} {torn}");
    }
}

#[test]
fn a_source_that_has_changed_starts_afresh_and_a_strangers_folder_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, output) = (write_mesh(folder.path(), 400), folder.path().join("a.vgeo"));
    build_until(&mesh, &output, "writing", 1).unwrap_err();
    write_mesh(folder.path(), 40);
    assert!(!build_until(&mesh, &output, "never", 1).unwrap().resumed);

    fs::create_dir(folder_of(&output)).unwrap();
    fs::write(folder_of(&output).join("key"), "my own notes").unwrap();
    build_until(&mesh, &output, "never", 1).unwrap();
    assert_eq!(fs::read(folder_of(&output).join("key")).unwrap(), b"my own notes");
}
