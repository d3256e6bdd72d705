//! Environments, samples and shadows, through the command.

use image::{Rgb, Rgb32FImage};

use crate::support::{Folder, WHOLE};

/// Red on one side, with a sun.
fn with_panoramas() -> Folder {
    let folder = Folder::with_yard();
    let light =
        |x: u32, y: u32| Rgb(if (x, y) == (40, 8) { [128.0; 3] } else { [0.25 + f32::from(x < 32), 0.25, 0.25] });
    for name in ["sky.hdr", "Sky.EXR"] {
        Rgb32FImage::from_fn(64, 32, light).save(folder.at(name)).unwrap();
    }
    folder
}

fn picture(folder: &Folder, arguments: &str) -> Vec<u8> {
    folder.render(&format!("{arguments} {WHOLE}"));
    folder.read("out.png")
}

#[test]
fn a_panorama_lights_alike_from_either_format_by_flag_as_an_input_or_in_a_scene() {
    let folder = with_panoramas();
    folder.write("lit/scene.toml", "environment = '..\\sky.hdr'\r\n[[object]]\r\nsource = '../ring.vgeo'\r\n");
    folder.write("rgbe.hdr", [b"#?RGBE", &folder.read("sky.hdr")[10..]].concat());
    let lit = picture(&folder, "ring.vgeo --environment sky.hdr");
    assert!(lit != picture(&folder, "ring.vgeo"));
    for inputs in ["ring.vgeo --environment Sky.EXR", "ring.vgeo sky.hdr", "ring.vgeo rgbe.hdr", "lit/scene.toml"] {
        assert!(picture(&folder, inputs) == lit, "{inputs}");
    }
    let before = folder.read("Sky.EXR");
    folder.run("render ring.vgeo --environment Sky.EXR --depth Sky.EXR -o out.png").failed(1, &["Sky.EXR"]);
    assert!(folder.read("Sky.EXR") == before);
}

#[test]
fn a_damaged_or_oversized_panorama_is_refused_by_name() {
    let folder = with_panoramas();
    for name in ["sky.hdr", "Sky.EXR"] {
        let whole = folder.read(name);
        folder.write(&format!("cut-{name}"), &whole[..whole.len() - 40]);
    }
    folder.write("empty.hdr", "");
    folder.write("huge.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n");
    for (name, cause) in [
        ("cut-sky.hdr", "cut short"),
        ("cut-Sky.EXR", ""),
        ("empty.hdr", ""),
        ("huge.hdr", "16384x8192"),
        ("ring.vgeo", "neither"),
        ("none.hdr", ""),
    ] {
        let words = [name, "the panorama cannot be read", cause];
        folder.run(&format!("render ring.vgeo --environment {name} -o out.png")).failed(1, &words);
    }
    folder.write("lit.toml", "environment = 'empty.hdr'\n[[object]]\nsource = 'ring.vgeo'\n");
    folder.run("render lit.toml -o out.png").failed(1, &["empty.hdr", "--allow-missing"]);
    assert!(!folder.at("out.png").exists());
    assert!(picture(&folder, "lit.toml --allow-missing") == picture(&folder, "ring.vgeo"));
}

#[test]
fn a_capture_keeps_its_samples_shadows_and_panorama_and_a_bundle_has_no_notes_of_it() {
    let folder = with_panoramas();
    let noted = [b"#?RADIANCE\n# from /private/place\n", &folder.read("sky.hdr")[11..]].concat();
    folder.write("sky.hdr", noted);
    let view = "yard.toml --camera front --size 160x100 --environment sky.hdr --samples 5";
    folder.json(&format!("capture {view} -o plain"));
    folder.json(&format!("capture {view} --bundle -o bundle"));
    let replayed = folder.json("replay plain");
    assert!(replayed["same"] == true && replayed["differences"] == serde_json::json!([]), "{replayed}");
    assert!(replayed["shots"][0]["counters"]["shadow_views"].as_u64() > Some(0));

    for name in ["sky.hdr", "ring.vgeo"] {
        std::fs::remove_file(folder.at(name)).unwrap();
    }
    let replayed = folder.json("replay bundle");
    assert!(replayed["same"] == true && replayed["differences"] == serde_json::json!([]), "{replayed}");
    let place = folder.at("").display().to_string();
    let holds = |bytes: &[u8], text: &str| bytes.windows(text.len()).any(|part| part == text.as_bytes());
    assert!(!folder.contents("bundle").values().any(|bytes| holds(bytes, "private") || holds(bytes, &place)));
}

#[test]
fn the_audit_holds_the_shadow_views_against_the_same_with_no_culls() {
    let audit = Folder::with_yard().json("audit yard.toml --camera front --size 160x100");
    assert!(
        audit["shadows"]["texels"].as_u64() > Some(1000) && audit["shadows"]["wrongly_culled_texels"] == 0,
        "{audit}"
    );
}

#[test]
fn a_sun_under_the_horizon_gives_no_light_and_has_no_shadow_views() {
    let folder = Folder::with_ring();
    let below = "ring.vgeo --eye 0,-3,1 --target 0,0,0 --size 96x64 --set shade.lighting=sun";
    let (report, depth) = folder.render(&format!("{below} --set shade.light_elevation=-40"));
    let picture = folder.picture("out.png");
    assert!(picture.pixels().zip(depth).all(|(pixel, depth)| depth == 0.0 || pixel[1] < 80));
    assert_eq!(report["counters"]["shadow_views"], 0);
}

#[test]
fn a_bundle_of_several_models_replays_the_colours_of_their_clusters() {
    let folder = Folder::new();
    let models = [("a.ply", 90), ("b.ply", 70), ("c.ply", 50), ("d.ply", 30)];
    for (name, around) in models {
        let ring = crate::mesh::Mesh::torus(around, 20);
        folder.write(name, ring.mapped(|point| point + glam::DVec3::Y * f64::from(around) / 30.0).ply());
    }
    folder.write("a/z.ply", folder.read("a.ply"));
    folder.json("capture a/z.ply b.ply c.ply d.ply --size 96x64 --mode clusters --bundle -o bundle");
    assert_eq!(folder.json("replay bundle")["same"], true);
}
