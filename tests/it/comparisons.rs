//! `compare` and `sweep`.

use serde_json::Value;

use crate::mesh::Mesh;
use crate::support::{Folder, WHOLE, counter, number};

#[test]
fn flip_agrees_with_nvidias() {
    let picture = |paint: fn(u32, u32) -> [u32; 3]| -> Vec<u8> {
        (0..96 * 64).flat_map(|at| paint(at % 96, at / 96).into_iter().chain([255])).map(|part| part as u8).collect()
    };
    let one = picture(|x, y| [x * 2, y * 3, (x / 8 + y / 8) % 2 * 200]);
    let other = picture(|x, y| [x * 2, y * 3 + x / 48 * 9, ((x + 1) / 8 + y / 8) % 2 * 200]);
    // What PyPI's flip-evaluator 1.7 gives for these two.
    let expected = 0.170973;
    let difference = vgeo_measure::Difference::between([96, 64], &one, &other).unwrap();
    assert!((difference.flip_mean / expected - 1.0).abs() < 1e-3, "{}", difference.flip_mean);
}

#[test]
fn each_side_is_what_render_draws_and_the_comparison_replays() {
    let folder = Folder::with_ring();
    let sides = [("a", "lod.threshold=0"), ("b", "lod.threshold=4 lod.metric=distance")];
    let compared =
        folder.json(&format!("compare ring.vgeo {WHOLE} --a {} --b {} --max-flip 0.5 -o out", sides[0].1, sides[1].1));
    for (side, settings) in sides {
        let (report, _) = folder.render(&format!("ring.vgeo {WHOLE} --set {}", settings.replace(' ', " --set ")));
        assert!(folder.read(&format!("out/{side}.png")) == folder.read("out.png"));
        assert!(report.as_object().unwrap().keys().eq(compared[side].as_object().unwrap().keys()));
        assert_eq!(counter(&compared[side], "pages_resident"), counter(&report, "pages_resident"));
        let [min, max] = ["min", "max"].map(|end| number(&compared[side]["frame_spread_ms"][end]));
        assert!(min < max && (min..=max).contains(&number(&compared[side]["ms"]["frame"])));
    }
    let changed =
        folder.picture("out/a.png").pixels().zip(folder.picture("out/b.png").pixels()).filter(|(a, b)| a != b).count();
    assert!(compared["changed_pixels"] == changed && number(&compared["flip_mean"]) > 0.005, "{compared}");
    assert_eq!(folder.json("replay out")["differences"], serde_json::json!([]));
}

#[test]
fn two_inputs_are_the_two_sides_and_max_flip_is_a_check() {
    let folder = Folder::with_ring();
    folder.write("coarse.ply", Mesh::torus(20, 8).ply());
    let same = folder.json("compare ring.vgeo ring.vgeo --size 160x100 --max-flip 0 --frames 1 -o same");
    assert!(same["flip_mean"] == 0.0 && same["changed_pixels"] == 0);
    let ran = folder.run("compare ring.vgeo coarse.ply --size 160x100 --max-flip 0.001 --frames 1 -o other --json");
    let other = ran.failed(1, &["over --max-flip 0.001"]).json();
    assert!(counter(&other["b"], "triangles_drawn") <= 320 && other["a"]["camera"] == other["b"]["camera"]);
    assert!(folder.at("other/report.html").exists());
    folder.run("compare ring.vgeo --b lod.metric=looks -o bad").failed(2, &["one of appearance, distance"]);
}

#[test]
fn only_a_comparison_in_motion_shows_the_cost_of_streaming() {
    let folder = Folder::with_ring();
    let cameras = "camera = [{ name = 'far', eye = [0, 40, 80], target = [0, 0, 0] }, { name = 'near', eye = [0, 1, 2], target = [0, 0, 0] }]";
    folder.write(
        "dive.toml",
        format!(
            "object = [{{ source = 'ring.vgeo' }}]\n{cameras}\npath = [{{ name = 'dive', cameras = ['far', 'near'] }}]"
        ),
    );
    let call =
        "compare dive.toml --path dive --steps 3 --size 320x200 --frames 1 --b cut.traversal=descent stream.installs=1";
    let [still, moving] = ["-o still", "--moving -o moving"].map(|flags| folder.json(&format!("{call} {flags}")));
    assert!(still["changed_pixels"] == 0 && counter(&still["steps"][2]["b"], "clamped") == 0);
    assert!(moving["moving"] == true && counter(&moving["steps"][2]["b"], "clamped") > 0, "{moving}");
    assert_eq!(folder.json("replay moving")["same"], true);
    folder.run("compare dive.toml --eye 0,0,3 --target 0,0,0 --moving -o alone").failed(2, &[]);
}

/// Opens a page in headless Chromium, with a script added, and gives the screenshot and the final document.
fn browse(folder: &Folder, page: &str, script: &str) -> (image::RgbImage, String) {
    folder.write("alone/page.html", format!("{page}<script>{script}</script>"));
    let sandbox = if folder.shell("id -u").output().unwrap().stdout == b"0\n" { "--no-sandbox" } else { "" };
    let flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
                 --disable-sync --disable-quic --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' --hide-scrollbars \
                 --user-data-dir=profile --window-size=700,900 --screenshot=page.png --dump-dom";
    let shown = folder
        .shell(&format!("timeout 100 chromium {sandbox} {flags} \"file://$PWD/alone/page.html\""))
        .output()
        .unwrap();
    assert!(shown.status.success(), "{}", String::from_utf8_lossy(&shown.stderr));
    (folder.picture("page.png"), String::from_utf8(shown.stdout).unwrap())
}

#[test]
fn the_report_stands_alone_wipes_in_a_browser_and_keeps_names_as_text() {
    let folder = Folder::with_yard();
    folder.write("<b id=named>{{a}}.toml", folder.read("yard.toml"));
    folder
        .json("compare '<b id=named>{{a}}.toml' --all-cameras --size 640x200 --frames 1 --b shade.exposure=-2 -o out");
    let page = String::from_utf8(folder.read("out/report.html")).unwrap();
    let script = "Object.assign(frame.style, { position: 'fixed', left: 0, top: 0, width: '640px' });
        wipe.value = 40; wipe.dispatchEvent(new Event('input'));
        document.body.dataset.found = [document.images.length, document.getElementById('named')];";
    let (shown, document) = browse(&folder, &page, script);
    assert!(document.contains(r#"data-found="3,""#) && document.contains("&lt;b id=named&gt;{{a}}.toml</title>"));
    assert!(document.contains("<td>=1+1 &lt;img src=x") && document.contains("<td>shade.exposure</td>"));
    let [a, b] = ["out/a.png", "out/b.png"].map(|name| folder.picture(name));
    for (columns, side, other) in [(0..255, &a, &b), (258..640, &b, &a)] {
        let matches =
            |picture: &image::RgbImage| columns.clone().all(|x| (0..200).all(|y| shown[(x, y)] == picture[(x, y)]));
        assert!(matches(side) && !matches(other));
    }
}

#[test]
fn a_sweep_measures_what_compare_does_and_recommends_the_cheapest_within_the_limit() {
    let folder = Folder::with_ring();
    let at_two =
        folder.json(&format!("compare ring.vgeo {WHOLE} --a lod.threshold=0 --b lod.threshold=2 --frames 1 -o two"));
    let limit = number(&at_two["flip_mean"]);
    let varied = "--vary lod.threshold=0,0.5,2,8 --vary CULL.enabled=true,off";
    let sweep =
        folder.json(&format!("sweep ring.vgeo {WHOLE} {varied} --max-flip {limit} --cost triangles --frames 1 -o out"));
    let points = sweep["points"].as_array().unwrap();
    assert!(points.len() == 8 && points[0]["flip_mean"] == 0.0 && points[4]["flip_mean"] == limit);
    assert_eq!(points[4]["triangles_drawn"], counter(&at_two["b"], "triangles_drawn"));
    assert_eq!(sweep["recommended"]["settings"], serde_json::json!({ "lod.threshold": "2", "cull.enabled": "on" }));
    let is_best = |point: &Value| point["best_for"].as_array().unwrap().contains(&"triangles_drawn".into());
    assert!(points.iter().step_by(2).all(is_best) && !is_best(&points[1]), "{sweep}");

    let [csv, svg] = ["csv", "svg"].map(|kind| String::from_utf8(folder.read(&format!("out/sweep.{kind}"))).unwrap());
    assert!(csv.lines().count() == 9 && csv.lines().nth(5).unwrap().starts_with(&format!("2,on,{limit},")), "{csv}");
    assert_eq!(svg.matches("<circle").count(), 3 * 9);
    assert_eq!(
        serde_json::from_slice::<Value>(&folder.read("out/sweep.json")).unwrap()["recommended"]["settings"],
        sweep["recommended"]["settings"]
    );
}

#[test]
fn a_sweep_keeps_a_cameras_name_as_text_and_refuses_wrong_values_at_once() {
    let folder = Folder::with_yard();
    let camera = "--camera \"=1+1 <img src=x onerror=document.title='run'>/..\"";
    let sweep = folder
        .json(&format!("sweep yard.toml {camera} --size 64x64 --vary lod.threshold=4 --max-flip 0 --frames 1 -o out"));
    assert!(
        sweep["recommended"].is_null()
            && String::from_utf8(folder.read("out/sweep.csv")).unwrap().contains(",'=1+1 <img")
    );
    assert_eq!(sweep["nearest"], sweep["points"][0]);
    let ran = folder.run("sweep ring.vgeo --size 64x64 --vary lod.threshold=8,1 --max-flip 0 --frames 1 -o none");
    assert!(ran.out.contains("none; the nearest is lod.threshold=1,"), "{}", ran.out);
    let path =
        folder.json("sweep yard.toml --path rise --steps 2 --size 64x64 --vary lod.threshold=0,4 --frames 1 -o path");
    assert!(path["points"][0]["flip_mean"] == 0.0 && number(&path["points"][1]["flip_mean"]) > 0.0);
    for (varied, words) in [
        ("lod.treshold=1,2", "The settings are"),
        ("raster.mode=auto,fast", "one of auto"),
        ("cull.box=on --vary cull.box=off", "different"),
    ] {
        folder.run(&format!("sweep absent.vgeo --vary {varied} -o bad")).failed(2, &[words]);
    }
}
