//! `capture` and `replay`.

use std::fs;

use serde_json::Value;

use crate::mesh::Mesh;
use crate::server::{Reply, serve_signed};
use crate::support::{CLOSE, Folder, WHOLE, counter};

fn record(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(&format!("{name}/capture.json"))).unwrap()
}

#[test]
fn a_capture_holds_what_render_draws_and_replays_after_moving_with_its_inputs() {
    let folder = Folder::with_yard();
    let view = "yard.toml --eye 0.123456789012345,1.1,3.3 --target 0,0,0 --fov 41 --size 333x177 --mode clusters \
                --set lod.threshold=0.7 --cull-camera front --section 0.5,0,0:-1,0.2,0 --outline ring";
    folder.json(&format!("capture {view} -o shots/one"));
    let (report, depth) = folder.render(view);
    assert_eq!(folder.list("shots/one"), ["capture.json", "picture.exr", "picture.png", "scene.toml"]);
    assert!(
        folder.read("shots/one/picture.png") == folder.read("out.png")
            && folder.depth("shots/one/picture.exr") == depth
    );
    let record = record(&folder, "shots/one");
    let (shot, settings) = (&record["shots"][0], folder.json("settings")["settings"].as_array().unwrap().len());
    assert!(record["version"] == 1 && record["scenes"][0]["inputs"][0]["content_hash"].is_string());
    assert!(shot["settings"].as_object().unwrap().len() == settings && shot["ms"]["frame"].is_f64());
    assert!(
        shot["device"] == report["device"] && counter(shot, "triangles_drawn") == counter(&report, "triangles_drawn")
    );

    fs::create_dir(folder.at("moved")).unwrap();
    for name in ["shots", "ring.vgeo", "yard.toml"] {
        fs::rename(folder.at(name), folder.at("moved").join(name)).unwrap();
    }
    let replay = folder.json("replay moved/shots/one");
    assert!(replay["same"] == true && replay["differences"] == serde_json::json!([]), "{replay}");
}

#[test]
fn replay_names_the_input_device_counter_and_pixels_that_differ() {
    let folder = Folder::with_yard();
    folder.json("capture yard.toml --camera front --size 160x100 -o shot");
    let mut edited = record(&folder, "shot");
    edited["shots"][0]["device"] = "an abacus".into();
    folder.write("shot/capture.json", edited.to_string());
    folder.write("yard.toml", "version = 1");
    let ran = folder.run("replay shot");
    assert!(
        ran.status == Some(0) && ran.out.contains("device was an abacus") && ran.out.contains("yard.toml has changed")
    );

    folder.write("other.ply", Mesh::torus(40, 20).ply());
    folder.json("build other.ply -o ring.vgeo");
    let ran = folder.run("replay shot -o now").failed(1, &["not the one that was captured"]);
    for words in ["ring.vgeo has changed", "triangles_drawn was", "differ in colour", "differ in depth"] {
        assert!(ran.out.contains(words), "{words}: {}", ran.out);
    }
    assert_eq!(folder.list("now"), ["picture.flip.png", "picture.png"]);
    fs::remove_file(folder.at("ring.vgeo")).unwrap();
    folder.run("replay shot").failed(1, &["an input of the capture", "ring.vgeo", "no such file", "--bundle"]);
}

#[test]
fn a_bundle_is_small_and_replays_without_its_inputs() {
    let folder = Folder::with_yard();
    let views = [
        format!("{CLOSE} --set lod.threshold=0.5"),
        format!("{WHOLE} --set cut.traversal=descent"),
        format!("{CLOSE} --set lod.threshold=0 --set stream.slots=10"),
        "--path rise --steps 3 --size 80x50".into(),
    ];
    for (nth, view) in views.iter().enumerate() {
        folder.json(&format!("capture yard.toml {view} --bundle -o {nth}"));
    }
    let whole = folder.read("ring.vgeo").len();
    fs::remove_file(folder.at("ring.vgeo")).unwrap();
    for nth in 0..views.len() {
        let part = record(&folder, &nth.to_string())["scenes"][0]["inputs"][0]["bundle"].clone();
        let kept = folder.read(&format!("{nth}/{}", part.as_str().unwrap())).len();
        assert!(kept < whole * 2 / 3, "{nth}: {kept} of {whole}");
        assert_eq!(folder.json(&format!("replay {nth}"))["differences"], serde_json::json!([]), "{nth}");
    }
}

#[test]
fn a_bundle_holds_the_textures_in_view_and_no_others() {
    let folder = Folder::new();
    for (name, seed) in [("near", 7), ("far", 11)] {
        let noise = |x: u32, y: u32| {
            image::Rgb([0, 8, 16].map(|shift| {
                (((x * 977 + y).wrapping_mul(seed * 2_654_435) ^ (x * y * 131)).wrapping_pow(3) >> (shift + 4)) as u8
            }))
        };
        image::RgbImage::from_fn(256, 256, noise).save(folder.at(&format!("{name}.png"))).unwrap();
    }
    folder.write("two.mtl", "newmtl near\nmap_Kd near.png\nnewmtl far\nmap_Kd far.png\n");
    let vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 50 0 0\nv 51 0 0\nv 50 1 0\nvt 0 0\nvt 1 0\nvt 0 1";
    folder.write(
        "two.obj",
        format!("mtllib two.mtl\n{vertices}\nusemtl near\nf 1/1 2/2 3/3\nusemtl far\nf 4/1 5/2 6/3\n"),
    );
    folder.json("build two.obj -o two.vgeo");
    folder.json("capture two.vgeo --eye 0.3,0.3,1 --target 0.3,0.3,0 --size 200x200 --bundle -o shot");
    let (whole, part) = (folder.read("two.vgeo").len(), &record(&folder, "shot")["scenes"][0]["inputs"][0]["bundle"]);
    assert!((whole / 3..whole * 2 / 3).contains(&folder.read(&format!("shot/{}", part.as_str().unwrap())).len()));
    fs::remove_file(folder.at("two.vgeo")).unwrap();
    assert_eq!(folder.json("replay shot")["differences"], serde_json::json!([]));
}

#[test]
fn all_cameras_and_a_path_give_a_picture_each() {
    let folder = Folder::with_yard();
    let cameras = folder.json("capture yard.toml --all-cameras --size 80x50 -o cameras");
    let path = folder.json("capture yard.toml --path rise --steps 4 --size 80x50 -o path");
    assert_eq!([folder.list("cameras").len(), folder.list("path").len()], [6, 10]);
    let picture = |name: &str, shot: &Value| folder.read(&format!("{name}/{}", shot["picture"].as_str().unwrap()));
    assert!(picture("cameras", &cameras["shots"][0]) == picture("path", &path["shots"][0]));
    assert!(picture("cameras", &cameras["shots"][1]) == picture("path", &path["shots"][3]));
    assert!(picture("path", &path["shots"][1]) != picture("path", &path["shots"][2]));
    assert_eq!(folder.json("replay path")["shots"].as_array().unwrap().len(), 4);
    folder.run("capture ring.vgeo --all-cameras -o none").failed(1, &["no camera"]);
}

#[test]
fn an_empty_or_unsettled_capture_is_no_success() {
    let folder = Folder::with_ring();
    folder.run("capture ring.vgeo --eye 5,0,0 --target 9,0,0 --size 64x64 -o empty").failed(1, &["picture is empty"]);
    folder.run(&format!("capture ring.vgeo {WHOLE} --timeout 0 -o hasty")).failed(1, &["did not settle"]);
    assert!(
        record(&folder, "empty")["shots"][0]["empty"] == true
            && record(&folder, "hasty")["shots"][0]["settled"] == false
    );
}

#[test]
fn no_folder_is_overwritten_or_left_half_written() {
    let folder = Folder::with_ring();
    folder.write("taken/notes", "mine");
    fs::create_dir(folder.at("vacant")).unwrap();
    for command in ["capture", "compare", "audit", "sweep --vary lod.threshold=1"] {
        for taken in ["taken", "ring.vgeo"] {
            folder.run(&format!("{command} ring.vgeo -o {taken}")).failed(1, &[taken, "exists"]);
        }
        folder.run(&format!("{command} absent.vgeo -o new")).failed(1, &["absent.vgeo"]);
    }
    // Here the pictures' paths are the longest that Linux takes, so only the record, whose name is longer, fails. A
    // limit on the size of files would not do: newer lavapipes keep their memory in one.
    let (far, length) = (Folder::new(), 4095 - "/.vgeo-0123456789abcdef-XXXXXX/picture.png".len());
    let mut deep = far.at("").canonicalize().unwrap();
    while let room @ 1.. = length - deep.as_os_str().len() {
        deep.push("d".repeat(if room > 200 { 100 } else { room - 1 }));
    }
    fs::create_dir_all(&deep).unwrap();
    for output in [deep.join("new"), deep.clone()] {
        folder
            .run(&format!("capture ring.vgeo -o {}", output.display()))
            .failed(1, &["capture.json", "cannot be written"]);
        assert_eq!(fs::read_dir(&deep).unwrap().count(), 0);
    }
    assert_eq!(folder.list(""), ["ring.vgeo", "taken", "vacant"]);
    assert!(folder.list("taken") == ["notes"] && folder.list("vacant").is_empty());
    folder.json("capture ring.vgeo --size 32x32 -o vacant");
    assert_eq!(folder.json("replay vacant")["same"], true);
}

#[test]
fn a_record_that_cannot_be_used_is_named_with_the_cause() {
    let folder = Folder::with_ring();
    folder.json("capture ring.vgeo --size 32x32 -o shot");
    let sound = record(&folder, "shot");
    for (pointer, value, words) in [
        ("/version", Value::from(2), "its version is 2"),
        ("/scenes", vec![sound["scenes"][0].clone(); 3].into(), "3 scenes, and the limit is 2"),
        ("/shots/0/scene", 5.into(), "each shot's scene"),
        ("/shots/0/picture", "../ring.vgeo".into(), "not the name of a file in"),
        ("/shots/0/settings/lod.threshold", "soft".into(), "lod.threshold cannot be 'soft'"),
        ("/shots/0/size/0", 31.into(), "it is 32x32"),
        ("/shots/0/camera", Value::Null, "cannot be read"),
    ] {
        let mut edited = sound.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        folder.write("shot/capture.json", edited.to_string());
        folder.run("replay shot").failed(1, &["shot/", words]);
    }
    fs::File::create(folder.at("shot/capture.json")).unwrap().set_len((1 << 30) + 1).unwrap();
    folder.run("replay shot").failed(1, &["shot/capture.json", "over the limit of 1024 MiB"]);
    folder.run("replay absent").failed(1, &["absent/capture.json"]);
}

#[test]
fn a_urls_signature_is_saved_nowhere_and_replay_takes_it_again() {
    let folder = Folder::with_ring();
    let url = serve_signed(folder.read("ring.vgeo"), "sig=s3cret", |_| Reply::Range);
    let signed = format!("{url}?sig=s3cret");
    let with_password = signed.replace("://", "://me:s3cret@");
    let objects = format!("{{ source = '{signed}' }}, {{ source = '{signed}&v=2' }}, {{ source = '{with_password}' }}");
    folder.write("scene.toml", format!("object = [{objects}]"));
    for (name, call) in [
        ("plain", format!("capture '{signed}'")),
        ("bundled", "capture scene.toml --bundle".into()),
        ("compared", format!("compare '{signed}'")),
        ("audited", "audit scene.toml".into()),
        ("swept", "sweep scene.toml --vary lod.threshold=1".into()),
    ] {
        let ran = folder.run(&format!("{call} --size 64x64 --frames 1 -o {name} --json"));
        assert!(ran.status == Some(0) && !(ran.out + &ran.err).contains("s3cret"), "{name}: {}", ran.err);
        for file in folder.list(name) {
            assert!(!String::from_utf8_lossy(&folder.read(&format!("{name}/{file}"))).contains("s3cret"), "{file}");
        }
    }
    assert_eq!(folder.json("replay bundled")["same"], true);
    folder.run("replay plain").failed(1, &[&url, "403", "--url"]);
    folder.run(&format!("replay plain --url '{url}2?sig=s3cret'")).failed(1, &["has no input"]);
    assert_eq!(folder.json(&format!("replay plain --url '{signed}'"))["differences"], serde_json::json!([]));
}

#[test]
fn replay_says_why_the_page_age_mode_differs() {
    let folder = Folder::with_ring();
    folder.json("capture ring.vgeo --size 64x64 --mode page-age -o shot");
    // As if the clock had given every pixel another colour.
    image::RgbImage::new(64, 64).save(folder.at("shot/picture.png")).unwrap();
    let ran = folder.run("replay shot").failed(1, &["not the one"]);
    assert!(ran.out.contains("page-age colours by the clock") && ran.out.contains("depth is as it was"), "{}", ran.out);
}
