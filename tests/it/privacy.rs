//! No secret, private file or folder name leaves in what a command prints or writes.

use serde_json::json;

use crate::project::{TRIANGLE, corners, gltf, project, ramp, recipe};
use crate::server::{Reply, serve};
use crate::support::Folder;

const SMALL: &str = "--size 16x16 --frames 1";

#[track_caller]
fn assert_nowhere(folder: &Folder, under: &str, words: &str) {
    for (path, bytes) in folder.contents(under) {
        let text = format!("{} {}", path.display(), String::from_utf8_lossy(&bytes));
        assert!(!text.contains(words), "{} holds {words}", path.display());
    }
}

/// Every command, on an input. `OUT` starts the name of each output.
fn calls(input: &str) -> Vec<String> {
    let drawing = [
        "render -o OUT.png --depth OUT.exr",
        "export -o OUT.glb",
        "tour --leg-frames 0",
        "audit -o OUT-audit",
        "explain --pixel 8,8",
        "capture -o OUT-plain",
        "capture --bundle -o OUT-bundle",
        "compare -o OUT-compare",
        "sweep --vary lod.threshold=1 -o OUT-sweep",
        "bench --scene crowd --seconds 0 -o OUT-bench --model",
    ];
    let others =
        ["info", "validate", "build -o OUT.vgeo", "terrain hash", "replay", "replay OUT-plain -o OUT-replay --url"];
    let drawing = drawing.map(|call| format!("{call} '{input}' {SMALL}"));
    drawing.into_iter().chain(others.map(|call| format!("{call} '{input}'"))).collect()
}

#[test]
fn no_command_prints_or_writes_the_secrets_of_a_url() {
    let folder = project();
    let url = serve(folder.read("torus.vgeo"), |_| Reply::Range);
    let signed = url.replace("://", "://s3cret:s3cret@") + "?sig=s3cret#s3cret";
    folder.write("out/keep", "");
    for call in calls(&signed) {
        let ran = folder.run(&format!("{} --json", call.replace("OUT", "out/a")));
        let takes_urls = !["build", "terrain", "replay '"].iter().any(|start| call.starts_with(start));
        assert!(ran.status == Some(if takes_urls { 0 } else { 2 }), "{call}: {}", ran.err);
        assert!(!(ran.out + &ran.err).contains("s3cret"), "{call}: {}", ran.err);
    }
    folder.write("far.toml", format!("# from {signed}\n{}", recipe(&signed)));
    folder.json(&format!("capture far.toml {SMALL} --bundle -o out/recipe"));
    assert_eq!(folder.json("replay out/recipe")["differences"], json!([]));
    assert_nowhere(&folder, "out", "s3cret");
    assert_nowhere(&folder, "cache", "s3cret");

    let heard = std::sync::Mutex::new(String::new());
    let watcher = |progress: vgeo_measure::Progress| {
        heard.lock().unwrap().push_str(progress.source);
        true
    };
    vgeo_measure::Scene::open(&[&signed], &watcher).unwrap();
    assert!(heard.into_inner().is_ok_and(|heard| heard.contains(&url) && !heard.contains("s3cret")));
}

#[test]
fn nor_those_of_one_that_is_mistyped_or_misplaced() {
    let folder = project();
    let url = serve(Vec::new(), |_| Reply::Status(403));
    let place = url.trim_start_matches("http://");
    let slips = [
        format!("http://me:s3cret s3cret@{place}"),
        format!("http://{place}?sig=a s3cret"),
        format!(" http://me:s3cret@{place}"),
        format!("ftp://me:s3cret@{place}?s3cret"),
        format!("http://me:s3cret/s3cret@{place}"),
        format!("http:/me:s3cret@{place}"),
        format!("http://{place}%3Fsig=s3cret"),
        "model.vgeo?sig=s3cret".to_owned(),
    ];
    let misplaced = [
        "validate torus.vgeo ",
        "render torus.vgeo -o ",
        "tour torus.vgeo --size=",
        "capture torus.vgeo -o ",
        "tour torus.vgeo --set ",
    ];
    for (nth, slip) in slips.iter().enumerate() {
        // The commands share their opening, so one slip goes to all of them and the others to a few.
        let some = calls(slip).into_iter().filter(|call| nth == 0 || !call.contains(SMALL));
        for call in some.chain(misplaced.map(|call| format!("{call}'{slip}'"))) {
            let ran = folder.run(&format!("{call} --json"));
            assert!(ran.status != Some(0) && !(ran.out + &ran.err).contains("s3cret"), "{call}: {}", ran.err);
        }
    }
    let objects: String = slips.iter().map(|slip| format!("[[object]]\nsource = '{slip}'\n")).collect();
    folder.write("slips.toml", objects + "[[object]]\nsource = 'torus.vgeo'");
    for (nth, call) in ["capture", "capture --bundle", "compare", "audit"].into_iter().enumerate() {
        let ran = folder.run(&format!("{call} slips.toml {SMALL} --allow-missing -o out/{nth} --json"));
        assert!(ran.status == Some(0) && !(ran.out + &ran.err).contains("s3cret"), "{call}: {}", ran.err);
    }
    assert_nowhere(&folder, "out", "s3cret");
}

#[test]
fn a_file_from_outside_a_models_folders_is_packed_only_when_it_is_allowed() {
    let folder = Folder::new();
    for home in ["private", "downloads/model", "downloads/textures"] {
        folder.write(&format!("{home}/notes.txt"), corners());
        folder.write(&format!("{home}/photo.png"), ramp());
    }
    let model = "downloads/model/a.gltf";
    folder.write("scene.toml", format!("[[object]]\nsource = '{model}'"));
    folder.write("land.toml", recipe(model));
    let bundle = |input: &str| format!("capture {input} {SMALL} --bundle -o out-{}", input.len());
    let calls = [format!("build {model} -o out.vgeo"), bundle(model), bundle("scene.toml"), bundle("land.toml")];
    for (buffer, texture, named) in
        [("../../private/notes.txt", "photo.png", "notes.txt"), ("notes.txt", "../../private/photo.png", "photo.png")]
    {
        folder.write(model, gltf(buffer, texture));
        for call in &calls {
            folder.run(call).failed(1, &[named, "--allow-files-from"]);
        }
        assert_eq!(folder.list(""), ["downloads", "land.toml", "private", "scene.toml"]);
    }
    folder.json(&format!("render {model} {SMALL} -o out.png"));
    calls[..2].iter().for_each(|call| _ = folder.json(&format!("{call} --allow-files-from private")));
    folder.write(model, gltf("notes.txt", "../textures/photo.png"));
    assert_eq!(folder.json(&calls[2])["warnings"], json!([]));
}

#[test]
fn a_bundle_leaves_out_hidden_sources() {
    let folder = project();
    folder.write(
        "some.toml",
        "layer = [{ name = 'off', hidden = true }]\n\
         terrain = [{ source = 'dem.png', hidden = true }]\n\
         object = [{ source = 'model.obj', layer = 'off' }, { source = 'model.gltf', category = 2 },\n\
                   { source = 'torus.vgeo', name = 'seen' }, { source = 'gone.ply', hidden = true }]",
    );
    folder.json("capture some.toml --size 64x64 --categories 1 --outline seen --mode instances --bundle -o shot");
    let files = folder.list("shot");
    assert!(files.len() == 5 && files.iter().filter(|name| name.ends_with(".vgeo-part")).count() == 1, "{files:?}");
    ["dem.png", "model.", "gone.ply"].into_iter().for_each(|name| assert_nowhere(&folder, "shot", name));
    let record: serde_json::Value = serde_json::from_slice(&folder.read("shot/capture.json")).unwrap();
    assert_eq!(record["shots"][0]["outlined"], json!([0]));
    assert_eq!(folder.json("replay shot")["differences"], json!([]));
}

/// A PNG with a comment after its header.
fn noted(png: Vec<u8>, comment: &str) -> Vec<u8> {
    let chunk = format!("tEXtComment\0{comment}");
    let shift = |crc: u32, _| crc >> 1 ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
    let crc = !chunk.bytes().fold(!0, |crc, byte| (0..8).fold(crc ^ u32::from(byte), shift));
    [&png[..33], &(chunk.len() as u32 - 4).to_be_bytes(), chunk.as_bytes(), &crc.to_be_bytes(), &png[33..]].concat()
}

#[test]
fn bundles_and_reports_hold_no_folder_names() {
    let folder = Folder::new();
    let home = "Acme: merger/client";
    folder.write(&format!("{home}/a.obj"), format!("mtllib gone.mtl\n{TRIANGLE}"));
    folder.write(&format!("{home}/dem.png"), noted(ramp(), home));
    let [mesh, gone] = ["a.obj", "gone.ply"].map(|name| folder.at(&format!("{home}/{name}")).display().to_string());
    folder.write(&format!("{home}/land.toml"), recipe(&mesh) + &format!("[[scatter]]\nsource = '{gone}' # {gone}"));
    let scene = "object = [{ source = 'a.obj' }, { source = 'gone.ply' }]\n\
                 terrain = [{ source = 'dem.png' }, { source = 'land.toml' }, { source = 'dem.tif' }]";
    folder.write(&format!("{home}/dem.tif"), include_bytes!("../fixtures/files/tif/noted.tif"));
    folder.write(&format!("{home}/scene.toml"), scene);
    for (call, output) in [
        ("capture --bundle", "out/bundle"),
        ("audit", "out/audit"),
        ("sweep --vary lod.threshold=8 --set terrain.memory_mib=4", "out/sweep"),
        ("compare", "compared"),
    ] {
        let ran = folder.run(&format!("{call} '{home}/scene.toml' {SMALL} --allow-missing -o {output}"));
        assert!(folder.at(output).exists() && ran.err.replace('\\', "/").contains(home), "{call}: {}", ran.err);
    }
    folder.write("out/report.html", folder.read("compared/report.html"));
    folder.json(&format!("build '{mesh}' -o out/a.vgeo"));
    let root = folder.at("").file_name().unwrap().to_string_lossy().into_owned();
    ["Acme", "merger", "client", &root].into_iter().for_each(|name| assert_nowhere(&folder, "out", name));
    assert!(String::from_utf8(folder.read("out/audit/audit.json")).unwrap().contains("\"a.obj: "));
    assert_eq!(folder.json("replay out/bundle")["same"], true);
}
