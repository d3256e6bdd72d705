//! `vgeo bench`, at a small size. Its times are held against each other, never against a limit.

use serde_json::Value;

use crate::support::{Folder, counter, number};

const SMALL: &str = "--size 160x100 --triangles 20000 --frames 4";

fn frames_ms(run: &Value) -> Vec<f64> {
    run["frames_ms"].as_array().unwrap().iter().map(number).collect()
}

#[test]
fn every_scene_is_drawn_still_and_moving_and_its_figures_follow_from_its_frames() {
    let folder = Folder::with_ring();
    let report = folder.json(&format!("bench {SMALL} --seconds 0 --model ring.vgeo -o pictures"));
    assert_eq!(report["build"]["triangles"], 20_000);
    assert_eq!(report["device"], folder.json("render ring.vgeo --size 8x8 -o out.png")["device"]);
    let runs = report["runs"].as_array().unwrap();
    let instances = [
        ("close", 1),
        ("whole", 1),
        ("crowd", 3375),
        ("million", 1_000_000),
        ("terrain", 0),
        ("ten-thousand", 10_000),
        ("caves", 0),
        ("blocks", 0),
    ];
    assert_eq!(runs.len(), 2 * instances.len());
    for (pair, (scene, instances)) in runs.chunks(2).zip(instances) {
        for (run, motion) in pair.iter().zip(["still", "moving"]) {
            assert_eq!((&run["scene"], &run["moving"]), (&scene.into(), &(motion == "moving").into()));
            assert!(instances == 0 || counter(run, "instances_total") == instances);
            assert_eq!(counter(run, "tiles_shown") > 0, instances == 0);
            assert_eq!(run["settled_ms"].as_f64() > Some(0.0), motion == "still");
            let times = ["shown_ms", "afresh_ms"].map(|key| run["edit"][key].as_f64() > Some(0.0));
            assert_eq!(times, [motion == "still" && ["caves", "blocks"].contains(&scene); 2]);
            let mut frames = frames_ms(run);
            frames.sort_by(f64::total_cmp);
            assert_eq!(frames.len(), 4);
            assert!((number(&run["ms"]["frame"]) - (frames[1] + frames[2]) / 2.0).abs() < 1e-9);
            assert_eq!(number(&run["frame_spread_ms"]["max"]), frames[3]);
            assert!(number(&run["ms"]["raster"]) > 0.0 && number(&run["triangles"]) > 0.0);
            assert!(number(&run["device_bytes"]) > 160.0 * 100.0 * 12.0 && number(&run["covered_pixels"]) > 1600.0);
            assert_eq!(folder.picture(&format!("pictures/{scene}-{motion}.png")).dimensions(), (160, 100));
        }
    }
    assert_eq!(runs[0]["covered_pixels"], 160 * 100);
    assert!(runs.chunks(2).all(|pair| pair[0]["camera"] != pair[1]["camera"]));
}

#[test]
fn the_lowest_rate_is_what_sliding_a_second_along_the_frames_finds() {
    let report = Folder::new().json(&format!("bench {SMALL} --scene WHOLE --seconds 1.2"));
    for run in report["runs"].as_array().unwrap() {
        let frames = frames_ms(run);
        let length: f64 = frames.iter().sum();
        assert!(length >= 1200.0 && frames.len().is_multiple_of(4));
        let in_second_from = |from: f64| {
            let (mut start, mut count) = (0.0, 0.0);
            for ms in &frames {
                count += ((start + ms).min(from + 1000.0) - f64::max(start, from)).max(0.0) / ms;
                start += ms;
            }
            count
        };
        let tried = (0..=10_000).map(|step| in_second_from((length - 1000.0) * f64::from(step) / 1e4));
        let (least, lowest) = (tried.fold(f64::MAX, f64::min), number(&run["lowest_fps"]));
        assert!(lowest <= least + 1e-6 && lowest > 0.99 * least, "{lowest} against {least}");
    }
}

#[test]
fn the_text_has_a_row_for_each_run_and_what_cannot_be_run_is_refused() {
    let folder = Folder::new();
    let text = folder.run(&format!("bench {SMALL} --scene whole --seconds 0")).out;
    for words in ["Driver", "20,000 triangles", "Lowest fps", "raster", "whole, still", "whole, moving"] {
        assert!(text.contains(words), "{words}: {text}");
    }
    folder.run("bench --scene dragon").failed(2, &["dragon"]);
    folder.run("bench --scene whole --model demo").failed(2, &["crowd, million and ten-thousand"]);
    folder.run("bench --model absent.ply -o pictures").failed(1, &["absent.ply"]);
    assert!(folder.list("").is_empty());
}
