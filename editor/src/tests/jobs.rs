//! Finding what costs, tuning the culls, summing up a comparison and showing a model, each from start to end.

use std::process;

use egui::Key;
use egui_kittest::kittest::Queryable;

use super::rig::{self, Rig, json};
use crate::panels::Pane;

/// A fine ball on the left and a coarse one on the right, as the parts of one model.
fn two_balls() -> String {
    let (mut text, mut first) = (String::new(), 0);
    for (name, rings, x) in [("=fine", 40, -2.0), ("coarse, too", 10, 2.0)] {
        text += &format!("o {name}\n");
        for line in rig::sphere_obj(1.0, rings).lines() {
            let numbers: Vec<f64> = line.split(' ').skip(1).map(|word| word.parse().unwrap()).collect();
            let by = if line.starts_with('v') { [x, 0.0, 0.0, 0.0] } else { [first as f64; 4] };
            let words: Vec<_> = numbers.iter().zip(by).map(|(number, by)| (number + by).to_string()).collect();
            text += &format!("{} {}\n", &line[..1], words.join(" "));
        }
        first += 2 * rings * (rings + 1);
    }
    text
}

#[test]
fn the_part_that_costs_most_is_found_isolated_and_given_another_material() {
    let mut rig = Rig::with(&[("two", &two_balls())], "[[object]]\nname = 'two'\nsource = 'two.vgeo'");
    rig.reveal(Pane::Costs);
    rig.until(|rig| rig.shows("=fine of two"));
    rig.click("Sort by Source triangles");
    rig.click("Heat map");
    rig.until(|rig| rig.shows("Parts: source triangles") && rig.shows("6,400") && rig.state().findings.heat.is_some());
    rig.click("Sort by Source triangles");
    rig.run_job("Save the table");
    let table = rig.saved("costs-1/parts.csv");
    let rows: Vec<_> = table.lines().skip(1).collect();
    assert!(rows[0].starts_with("\"coarse, too\",two,400,") && rows[1].starts_with("'=fine,two,6400,"), "{table}");
    let pixels: usize = rows.iter().map(|row| row.rsplit(',').nth(2).unwrap().parse::<usize>().unwrap()).sum();
    let [width, height] = rig.image().size;
    let at = |nth: usize| [((nth % width) as f32 + 0.5) / width as f32, ((nth / width) as f32 + 0.5) / height as f32];
    assert_eq!(pixels, (0..width * height).filter(|&nth| rig.picture().depth_at(at(nth)).is_some()).count());

    rig.click("Heat map");
    rig.click("=fine of two");
    assert!((rig.state().viewing.camera().target.x + 2.0).abs() < 0.01);
    rig.look_from([0.0, 0.0, 8.0], [0.0; 3]);
    rig.key(Key::I);
    assert_eq!(rig.sees([-2.0, 2.0]), [true, false]);
    rig.key(Key::I);
    let mut rig = rig.keeps(
        "scene.toml",
        &[&|rig| rig.enter("Offset X", "2"), &|rig| {
            assert_eq!(rig.sees([-2.0, 0.0, 2.0]), [false, true, true]);
            rig.click_at(rig.view().center());
            rig.until(|rig| rig.shows("Colours and maps"));
            rig.click("Colours and maps");
            rig.enter("Base colour Y", "0");
        }],
    );
    assert_eq!(rig.sees([-2.0, 0.0, 2.0]), [false, true, true]);
    let colour = rig.image()[(width / 2, height / 2)];
    assert!(colour.r() / 2 > colour.g(), "{colour:?}");
}

#[test]
fn the_culls_are_counted_and_profiled_and_the_settings_kept_as_a_preset() {
    let row = "[[object]]\nsource = 'ball.vgeo'\nposition = [0, 0, 4]\nscale = 2\n\
        [[object]]\nsource = 'ball.vgeo'\ngrid = { count = [3, 1, 1], spacing = 30 }\n[settings]\nshade.shadows = false";
    let mut rig = Rig::with(&[], row);
    let drawn = rig.counters().triangles_drawn;
    rig.run_job("Count what each removes");
    let beside = |key: &str| {
        let counts = rig.harness.get_all_by_label_contains(" triangles");
        let mut counts = counts.filter(|count| count.rect().y_range().contains(rig.node(key).rect().center().y));
        let text = counts.find(|count| count.rect().min.x > rig.node(key).rect().min.x).unwrap().value().unwrap();
        text.replace(|it: char| !it.is_ascii_digit(), "").parse::<u64>().unwrap()
    };
    let each = ["cull.sphere", "cull.box", "cull.backface", "cull.occlusion", "cull.distance"].map(beside);
    let all = beside("cull.enabled");
    assert!(each[0] > 0 && each[3] > 0 && each.iter().sum::<u64>() == all, "{each:?} {all}");

    rig.reveal(Pane::Profile);
    rig.run_job("Profile the culls");
    rig.run_job("Save the trace");
    let trace = json(&rig.path("vgeo-captures/profile-1/trace.json"));
    let frames = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == "frame").count();
    let profile = &rig.state().findings.profiled.as_ref().unwrap().profile;
    assert_eq!((frames, profile.shares.unculled), (14 * profile.culls.len(), drawn + all));

    let edits: [&dyn Fn(&mut Rig); 3] =
        [&|rig| rig.click("cull.enabled"), &|rig| rig.enter("Keep as preset", "<all>"), &|rig| rig.click("Reset all")];
    let mut rig = rig.keeps("scene.toml", &edits);
    rig.run_job("<all>");
    assert_eq!(rig.counters().triangles_drawn, drawn + all);
}

#[test]
fn a_comparison_is_summed_up_for_a_pull_request() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.key(Key::C);
    rig.enter("Summary Width", "800");
    rig.enter("Summary Height", "500");
    rig.run_job("Save a report");
    rig.click("Copy the summary");
    let (text, report) = (rig.copied(), &json(&rig.path("vgeo-captures/compare-1/capture.json"))["comparison"]);
    assert_eq!(text, rig.saved("compare-1/summary.md"));
    let [a, b] = ["a", "b"].map(|side| &report[side]["counters"]["triangles_drawn"]);
    for words in
        ["a: lod.threshold=1\nb: lod.threshold=4\n", &format!("| {a} | {b} |"), "\nvgeo compare row.toml --eye"]
    {
        assert!(text.contains(words), "{words}: {text}");
    }
    assert_eq!(image::image_dimensions(rig.path("vgeo-captures/compare-1/summary.png")).unwrap(), (800, 500));
}

#[test]
fn a_still_shows_what_its_guide_does_and_a_film_loops_through_its_legs() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.measure([[0.0, 0.0, 1.0], [3.0, 0.0, 1.0]]);
    rig.reveal(Pane::Present);
    rig.enter("Width", "160");
    rig.enter("Height", "120");
    ["Guide", "With measurements"].into_iter().for_each(|label| rig.click(label));
    rig.choose("Background", "transparent");
    rig.run_job("Save a still");
    let still = image::open(rig.path("vgeo-captures/still-1/still.png")).unwrap().into_rgba8();
    let is_seen =
        |x: u32, y: u32| rig.picture().depth_at([(x as f32 + 0.5) / 160.0, (y as f32 + 0.5) / 120.0]).is_some();
    let apart = (0..160).filter(|&x| is_seen(x, 68) != (still[(x, 68)][3] > 127)).count();
    assert!(still.dimensions() == (160, 120) && apart <= 6 && still[(0, 0)][3] == 0, "{apart}");
    // Between two balls, there is only the ruler.
    assert!((58..62).any(|y| still[(100, y)][3] > 100) && !is_seen(100, 60));

    rig.look_from([8.0, 0.0, 0.0], [0.0; 3]);
    rig.reveal(Pane::Cameras);
    let edits: [&dyn Fn(&mut Rig); 4] = [
        &|rig| rig.key(Key::K),
        &|rig| rig.click("Join the cameras into a path"),
        &|rig| ["path 1: 2 stops", "Loop"].into_iter().for_each(|label| rig.click(label)),
        &|rig| rig.enter("Seconds of leg 1", "0.5"),
    ];
    let mut rig = rig.keeps("row.toml", &edits);
    rig.reveal(Pane::Present);
    for (label, value) in [("Width", "160"), ("Height", "120"), ("Frames a second", "2")] {
        rig.enter(label, value);
    }
    rig.choose("Film of", "path 1");
    rig.run_job("Save a film");
    let mut decode = process::Command::new("ffmpeg");
    decode.args("-v error -i video.mp4 -f rawvideo -pix_fmt gray -".split(' '));
    let frames = decode.current_dir(rig.path("vgeo-captures/film-1")).output().unwrap().stdout;
    // The second frame is from the side, where the nearest ball hides the others.
    let is_beside: Vec<_> = frames.chunks(160 * 120).map(|frame| frame[56 * 160 + 128] > 110).collect();
    assert!(is_beside.len() == 5 && is_beside[0] && !is_beside[1], "{is_beside:?}");

    rig.enter("Frames a second", "120");
    rig.click("Save a film");
    rig.until(|rig| rig.shows("Cancel"));
    rig.click("Cancel");
    rig.settle();
    rig.until(|rig| !rig.path("vgeo-captures/film-2").exists());
}
