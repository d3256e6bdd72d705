//! Tables of costs, profiles, summaries, deviations, backgrounds and films.

use std::process::Command;

use glam::DVec3;
use serde_json::Value;

use crate::mesh::Mesh;
use crate::support::{Folder, WHOLE, counter, covered, number};

fn rows(table: &Value) -> impl Iterator<Item = &Value> {
    table.as_array().unwrap().iter()
}

fn sum(table: &Value, key: &str) -> u64 {
    rows(table).map(|row| row[key].as_u64().unwrap_or(0)).sum()
}

#[test]
fn the_costs_of_parts_add_up_to_the_source_the_cut_and_the_picture() {
    let folder = Folder::new();
    let shapes = [("=near", 120, -1.4), ("far, too", 60, 1.4), ("unseen", 30, 40.0)];
    let (mut text, mut first) = (String::from("mtllib rings.mtl\n"), 1);
    for (name, around, x) in shapes {
        let mesh = Mesh::torus(around, 20).mapped(|point| point + DVec3::X * x);
        text += &format!("o {name}\nusemtl {}\n", if x < 0.0 { "red" } else { "blue" });
        text.extend(mesh.positions.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z)));
        text.extend(mesh.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + first, b + first, c + first)));
        first += mesh.positions.len() as u32;
    }
    folder.write("rings.obj", text);
    folder.write("rings.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
    let view = "rings.obj --eye 0,3,4 --target 0,0,0 --size 240x160";
    let (costs, (drawn, depth)) = (
        folder.json(&format!("parts {view} -o parts.csv --sort source_triangles --heat heat.png")),
        folder.render(view),
    );
    for (side, (name, around, _)) in shapes.into_iter().enumerate() {
        let row = rows(&costs["parts"]).find(|row| row["name"] == name).unwrap();
        let pixels = depth.iter().enumerate().filter(|(at, depth)| **depth > 0.0 && at % 240 / 120 == side).count();
        assert!(row["source_triangles"] == around * 40 && row["pixels"] == pixels, "{row}, {pixels}");
    }
    for table in ["parts", "meshes", "materials"].map(|key| &costs[key]) {
        assert_eq!(sum(table, "pixels"), covered(&depth) as u64);
        assert_eq!(sum(table, "triangles_drawn"), counter(&drawn, "triangles_drawn"));
    }
    let bytes = sum(&costs["parts"], "bytes") as f64 / number(&folder.json("info rings.obj")["bytes"]);
    assert!((0.5..=1.0).contains(&bytes), "{bytes}");
    let [red, blue] = ["red", "blue"].map(|name| rows(&costs["materials"]).find(|row| row["name"] == name).unwrap());
    assert!(red["source_triangles"] == 4800 && blue["source_triangles"] == 3600, "{red}, {blue}");
    let share = sum(&costs["materials"], "bytes") as f64 / sum(&costs["parts"], "bytes") as f64;
    assert!((0.98..=1.001).contains(&share) && number(&red["bytes"]) > number(&blue["bytes"]), "{red}, {blue}");
    let heat = folder.picture("heat.png");
    let [hot, cold] =
        [0, 1].map(|side| depth.iter().enumerate().filter(move |(at, depth)| **depth > 0.0 && at % 240 / 120 == side));
    let green = |(at, _): (usize, &f32)| heat.as_raw()[3 * at + 1];
    assert!(hot.map(green).min() > cold.map(green).max());
    let table = String::from_utf8(folder.read("parts.csv")).unwrap();
    assert!(table.contains("\n'=near,rings,4800,") && table.contains("\n\"far, too\",rings,2400,"), "{table}");
}

#[test]
fn a_profile_gives_the_triangles_that_each_cull_saves_and_a_trace_of_its_frames() {
    let folder = Folder::with_yard();
    let view = "yard.toml --camera front --size 120x80 --set shade.shadows=off";
    let profile = folder.json(&format!("profile {view} --frames 2 -o trace.json"));
    let drawn = |flags: &str| counter(&folder.render(&format!("{view} {flags}")).0, "triangles_drawn");
    for key in ["cull.occlusion", "cull.distance", "cull.enabled"] {
        let cull = rows(&profile["culls"]).find(|cull| cull["setting"] == key).unwrap();
        let saved = drawn(&format!("--set {key}=off")) - drawn("");
        assert!(saved > 0 && cull["saved_triangles"] == saved, "{cull}, {saved}");
    }
    let all = rows(&profile["culls"]).last().unwrap();
    assert_eq!(sum(&profile["culls"], "removed_triangles"), 2 * all["saved_triangles"].as_u64().unwrap());
    let trace: Value = serde_json::from_slice(&folder.read("trace.json")).unwrap();
    let spans = || rows(&trace["traceEvents"]).filter(|event| event["ph"] == "X");
    let frames: Vec<_> = spans().filter(|span| span["name"] == "frame").collect();
    assert_eq!(frames.len(), 4 * rows(&profile["culls"]).count());
    let end = |span: &Value| number(&span["ts"]) + number(&span["dur"]);
    let holds = |frame: &Value, span: &Value| {
        frame["tid"] == span["tid"] && number(&frame["ts"]) <= number(&span["ts"]) && end(span) <= end(frame) + 0.01
    };
    assert!(spans().count() > 3 * frames.len() && spans().all(|span| frames.iter().any(|frame| holds(frame, span))));
}

#[test]
fn a_preset_takes_the_place_of_the_scenes_settings() {
    let folder = Folder::with_ring();
    let presets = "[settings]\nlod.threshold = 3\n[[preset]]\nname = 'far'\nsettings = { lod.threshold = 9 }";
    folder.write("scene.toml", format!("[[object]]\nsource = 'ring.vgeo'\n{presets}"));
    for (flags, threshold) in [("--preset far", 9.0), ("--preset far --set lod.threshold=5", 5.0)] {
        assert_eq!(folder.render(&format!("scene.toml --size 40x30 {flags}")).0["threshold_used"], threshold);
    }
    folder.run("render scene.toml --preset near -o out.png").failed(1, &["near", "far"]);
}

#[test]
fn a_summary_has_its_size_and_a_command_that_repeats_it() {
    let folder = Folder::with_ring();
    let sides = "--set shade.exposure=2 --frames 2 --a lod.threshold=0.5 --b lod.threshold=8";
    folder.json(&format!("compare ring.vgeo {WHOLE} {sides} --summary-size 900x700 -o out"));
    assert_eq!(folder.picture("out/summary.png").dimensions(), (900, 700));
    let text = String::from_utf8(folder.read("out/summary.md")).unwrap();
    assert!(text.contains("a: lod.threshold=0.5\nb: lod.threshold=8\n"), "{text}");
    folder.json(text.lines().find_map(|line| line.strip_prefix("vgeo ")).unwrap());
    for name in ["a.png", "b.png"] {
        assert!(folder.picture(&format!("out/{name}")) == folder.picture(&format!("again/{name}")), "{name}");
    }
}

#[test]
fn a_deviation_is_the_signed_distance_between_two_surfaces() {
    let (folder, steps) = (Folder::new(), 64);
    let at = |nth: u32| DVec3::new(f64::from(nth % (steps + 1)), 0.0, f64::from(nth / (steps + 1))) / f64::from(steps);
    let quad = |nth: u32| [[nth, nth + steps + 1, nth + 1], [nth + 1, nth + steps + 1, nth + steps + 2]];
    let cells = (0..steps * (steps + 1)).filter(|nth| nth % (steps + 1) < steps);
    let flat = Mesh { positions: (0..(steps + 1).pow(2)).map(at).collect(), triangles: cells.flat_map(quad).collect() };
    folder.write("flat.ply", flat.ply());
    folder.write("tilted.ply", flat.mapped(|point| point.with_y(0.04 * point.x - 0.01)).ply());
    let found = folder.json("compare flat.ply tilted.ply --deviation --size 160x100 --frames 1 -o out");
    for (key, right) in [("min", -0.01), ("median", 0.01), ("p99", 0.0296), ("max", 0.03)] {
        assert!((number(&found["deviation"][key]) / right - 1.0).abs() < 0.01, "{key}: {}", found["deviation"]);
    }
    let picture = folder.picture("out/deviation.png");
    let leaning = |by: i32| {
        picture.rows().take(100).flatten().filter(|it| (i32::from(it[0]) - i32::from(it[2])) / by > 0).count()
    };
    assert!(leaning(20) > 3 * leaning(-20) && leaning(-20) > 0);
    folder.run("compare flat.ply --deviation -o one").failed(2, &["two inputs"]);
}

#[test]
fn a_background_is_a_colour_or_nothing_and_an_unseen_floor_takes_a_shadow() {
    let folder = Folder::with_ring();
    let draw = |flags: &str| {
        let depth = folder.render(&format!("ring.vgeo {WHOLE} --set shade.antialias=off {flags}")).1;
        (image::open(folder.at("out.png")).unwrap().into_rgba8(), depth)
    };
    let [(usual, depth), (green, _), (clear, _)] = ["", "--background '#10C020'", "--background transparent"].map(draw);
    for (((usual, green), clear), depth) in usual.pixels().zip(green.pixels()).zip(clear.pixels()).zip(&depth) {
        let is_right = if *depth > 0.0 {
            usual == green && usual == clear
        } else {
            green.0 == [16, 192, 32, 255] && clear[3] == 0
        };
        assert!(is_right, "{usual:?} {green:?} {clear:?}");
    }
    // From above, and under a sun that is overhead, the floor's shadow is hidden by the ring itself.
    let shadowed = |elevation: u32| {
        let light = format!("--set shade.lighting=sun --set shade.light_elevation={elevation} --set shade.ground=on");
        let view = "--eye 0,5,0 --target 0,0,0 --up 0,0,1 --ortho 5 --size 160x160 --background transparent";
        let depth = folder.render(&format!("ring.vgeo {view} {light} --set shade.antialias=off")).1;
        let picture = image::open(folder.at("out.png")).unwrap().into_rgba8();
        picture.pixels().zip(depth).filter(|(pixel, depth)| *depth == 0.0 && pixel[3] > 120).count()
    };
    assert!(shadowed(90) < 20 && shadowed(45) > 500, "{} {}", shadowed(90), shadowed(45));
    folder.json(&format!("capture ring.vgeo {WHOLE} --background transparent -o clear"));
    assert_eq!(folder.json("replay clear")["same"], true);
}

#[test]
fn a_film_has_a_frame_for_each_step_and_shows_what_a_capture_does() {
    let folder = Folder::with_ring();
    let view = "ring.vgeo --eye 2,1,1 --target 0.6,0,0 --size 160x96 --turntable 1.5";
    assert_eq!(folder.json(&format!("capture {view} --video --fps 4 -o film"))["frames"], 6);
    folder.json(&format!("capture {view} --steps 6 -o stills"));
    let run = |program: &str, arguments: &str| {
        let ran = Command::new(program).args(arguments.split(' ')).current_dir(folder.at("film")).output().unwrap();
        assert!(ran.status.success() && ran.stderr.is_empty(), "{ran:?}");
        ran.stdout
    };
    let probed = run("ffprobe", "-v error -show_entries stream=r_frame_rate,duration -of csv=p=0 video.mp4");
    assert_eq!(String::from_utf8(probed).unwrap().trim(), "4/1,1.500000");
    let frames = run("ffmpeg", "-v error -i video.mp4 -f rawvideo -pix_fmt rgb24 -");
    let stills: Vec<_> = folder.list("stills").into_iter().filter(|name| name.ends_with(".png")).collect();
    assert_eq!((frames.len(), stills.len()), (6 * 160 * 96 * 3, 6));
    for (frame, name) in frames.chunks(160 * 96 * 3).zip(stills) {
        let still = folder.picture(&format!("stills/{name}"));
        let off = frame.iter().zip(still.iter()).map(|(one, other)| f64::from(one.abs_diff(*other))).sum::<f64>();
        assert!(off / (frame.len() as f64) < 3.0, "{name}: {}", off / frame.len() as f64);
    }
    folder.run("capture ring.vgeo --size 161x96 --turntable 1 --video -o odd").failed(1, &["even"]);
    assert!(!folder.at("odd").exists());
}
