//! What a build leaves behind, however it is run or stopped.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, Mutex};

use vgeo_builder::{BuildError, BuildOptions, Progress, build_file};

use crate::models::{ball, bolts, panel};

#[test]
fn the_bytes_depend_on_neither_the_threads_nor_the_memory() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out.vgeo");
    for source in [ball(120, 2), bolts(500)] {
        let built = [(1, None), (8, None), (16, None), (2, Some(1 << 20))].map(|(threads, memory_bytes)| {
            let mut options = BuildOptions::default();
            (options.threads, options.memory_bytes) = (Some(threads), memory_bytes);
            source.write(&output, &options, &|_| true).unwrap();
            fs::read(&output).unwrap()
        });
        assert!(built.iter().all(|bytes| *bytes == built[0]));
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn progress_rises_through_the_stages_to_one() {
    let (folder, heard) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let watcher = |progress: Progress| {
        heard.lock().unwrap().push(progress);
        true
    };
    panel(200).write(&folder.path().join("out.vgeo"), &BuildOptions::default(), &watcher).unwrap();
    let mut heard = heard.into_inner().unwrap();
    assert!(heard.is_sorted_by_key(|progress| progress.fraction) && heard[heard.len() - 1].fraction == 1.0);
    heard.dedup_by_key(|progress| progress.stage);
    let stages: Vec<_> = heard.iter().map(|progress| progress.stage).collect();
    assert_eq!(stages, ["reading", "clustering", "simplifying", "writing"]);
}

#[test]
fn another_thread_cancels_at_any_stage_and_the_folder_is_as_it_was_throughout() {
    let (folder, source) = (tempfile::tempdir().unwrap(), panel(100));
    let output = folder.path().join("out.vgeo");
    let old = b"\x89vGeoC\r\nthe old one";
    fs::write(&output, old).unwrap();
    let is_untouched = || fs::read_dir(&folder).unwrap().count() == 1 && fs::read(&output).unwrap() == old;
    for stage in ["reading", "clustering", "simplifying", "writing"] {
        let (meeting, stop) = (Barrier::new(2), AtomicBool::new(false));
        let watcher = |progress: Progress| {
            if progress.stage == stage {
                meeting.wait();
                meeting.wait();
            }
            !stop.load(Ordering::Relaxed)
        };
        let mut spilling = BuildOptions::default();
        spilling.memory_bytes = Some(1 << 16);
        std::thread::scope(|scope| {
            let build = scope.spawn(|| source.write(&output, &spilling, &watcher));
            meeting.wait();
            // This is all that a process that was killed now would leave.
            let was_untouched = is_untouched();
            stop.store(true, Ordering::Relaxed);
            meeting.wait();
            assert!(matches!(build.join().unwrap(), Err(BuildError::Cancelled)), "{stage}");
            assert!(was_untouched && is_untouched(), "{stage}");
        });
    }
}

#[test]
fn a_build_never_overwrites_its_source_and_names_an_output_that_it_cannot_write() {
    let folder = tempfile::tempdir().unwrap();
    let (mesh, text) = (folder.path().join("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    fs::write(&mesh, text).unwrap();
    let refusal = |output| build_file(&mesh, output, &BuildOptions::default(), &|_| true).unwrap_err().to_string();
    assert!(refusal(&mesh).contains("would overwrite") && fs::read_to_string(&mesh).unwrap() == text);
    let nowhere = folder.path().join("absent/out.vgeo");
    assert!(refusal(&nowhere).contains("out.vgeo"));
}
