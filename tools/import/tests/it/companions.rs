//! Which files a model may bring with it, and how they are found and named.

use std::path::Path;

use serde_json::json;
use vgeo_import::{Allowed, Cause, check_companions, locate, named_files};

use crate::gltf::File;
use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n";

fn dot() -> Vec<u8> {
    png(1, 1, |_, _| [9, 8, 7, 255])
}

/// A model of each format in `pack/model`, whose one texture is `reference`.
fn models(folder: &Folder, reference: &str) -> [std::path::PathBuf; 3] {
    let mut file = File::textured(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}), &[]);
    file.json["images"][0] = json!({"uri": reference});
    folder.write("pack/model/a.mtl", format!("newmtl m\nmap_Kd {reference}\n"));
    let ply = format!(
        "ply\nformat ascii 1.0\ncomment TextureFile {reference}\nelement vertex 3\nproperty float x\nproperty float y\n\
         property float z\nproperty float s\nproperty float t\nelement face 1\nproperty list uchar int vertex_indices\n\
         end_header\n0 0 0 0 0\n1 0 0 0 0\n0 1 0 0 0\n3 0 1 2\n"
    );
    [("glb", file.glb()), ("obj", format!("mtllib a.mtl\n{TRIANGLE}").into()), ("ply", ply.into())]
        .map(|(extension, bytes)| folder.write(&format!("pack/model/a.{extension}"), bytes))
}

#[track_caller]
fn assert_stops_at(model: &Path, file: &Path) {
    let error = check_companions(model, &Allowed::default()).expect_err("it must stop");
    assert!(matches!(&error.cause, Cause::Outside(named) if *named == file.canonicalize().unwrap()), "{error}");
    let message = error.to_string();
    assert!(message.contains(file.file_name().unwrap().to_str().unwrap()) && message.contains("--allow-files-from"));
    for allowed in [file, file.parent().unwrap()] {
        check_companions(model, &Allowed::Beside(vec![allowed.into()])).unwrap();
    }
    assert_eq!(load(model).unwrap().model.warnings, [""; 0], "it is still drawn");
}

#[test]
fn a_texture_may_lie_below_the_model_or_in_a_folder_of_textures_beside_it() {
    for place in ["model/a.png", "model/deep/er/a.png", "Textures/a.png", "4k_textures/oak/a.png", "tex/a.png"] {
        let folder = Folder::new();
        let texture = folder.write(&format!("pack/{place}"), dot());
        for reference in [format!("../{place}"), texture.display().to_string(), format!("file://{}", texture.display())]
        {
            for model in models(&folder, &reference) {
                check_companions(&model, &Allowed::default()).unwrap();
                assert_eq!(load(&model).unwrap().texels(0, 0), [[9, 8, 7, 255]], "{reference}");
            }
        }
    }
}

#[test]
fn any_other_texture_stops_a_build_however_it_is_spelled() {
    let folder = Folder::new();
    let photo = folder.write("pack/private/me.png", dot());
    folder.write("pack/textures/wood.png", dot());
    let whole = photo.display().to_string();
    let spellings = ["../private/me.png", "..\\PRIVATE\\Me.png", "../textures/../private/me.png", &whole];
    for reference in spellings.map(String::from).into_iter().chain([format!("file://localhost{whole}")]) {
        models(&folder, &reference).iter().for_each(|model| assert_stops_at(model, &photo));
    }
    assert_stops_at(&models(&folder, "%2e%2e%2fprivate%2fme.png")[0], &photo);
    for place in ["textures.png", "model2/a.png", "model/.secret/a.png", "../textures/a.png", "Pictures/a.png"] {
        let file = folder.write(&format!("pack/{place}"), dot());
        models(&folder, &format!("../{place}")).iter().for_each(|model| assert_stops_at(model, &file));
    }
}

#[cfg(unix)]
#[test]
fn a_link_counts_where_it_leads() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    let photo = folder.write("private/me.png", dot());
    let home = folder.write("pack/model/own.png", dot()).with_file_name("");
    symlink(&photo, home.join("link.png")).unwrap();
    symlink(photo.parent().unwrap(), home.join("../textures")).unwrap();
    for reference in ["link.png", "../textures/me.png"] {
        models(&folder, reference).iter().for_each(|model| assert_stops_at(model, &photo));
    }
    let shortcut = photo.with_file_name("shortcut");
    symlink(&home, &shortcut).unwrap();
    models(&folder, "own.png");
    check_companions(&shortcut.join("a.obj"), &Allowed::default()).unwrap();
}

#[test]
fn buffers_and_libraries_are_held_to_the_rule_too() {
    let (folder, file) = (Folder::new(), File::square());
    for place in ["private", "textures"] {
        let notes = folder.write(&format!("{place}/notes.txt"), &file.binary);
        assert_stops_at(&folder.write("model/a.gltf", file.with_buffer(Some(format!("../{place}/notes.txt")))), &notes);
    }
    let library = folder.write("private/b.mtl", "newmtl m\n");
    assert_stops_at(&folder.write("model/a.obj", format!("mtllib ../private/b.mtl\n{TRIANGLE}")), &library);

    // An image in a buffer of its own.
    let mut file = File::textured(json!({"emissiveTexture": {"index": 0}}), &[]);
    let photo = folder.write("private/me.png", dot());
    file.json["images"][0]["bufferView"] =
        file.push("bufferViews", json!({"buffer": 1, "byteLength": dot().len()})).into();
    let text = file.gltf().replace("{\"byteLength\":1000}", "{\"uri\":\"../private/me.png\"}");
    assert_stops_at(&folder.write("model/b.gltf", text), &photo);
}

#[test]
fn warnings_name_no_folder_outside_the_model_and_no_secret() {
    let folder = Folder::new();
    let damaged = folder.write("pack/textures/bad.png", "no picture");
    let root = damaged.ancestors().nth(3).unwrap().file_name().unwrap().to_str().unwrap();
    let gone = ["/home/anna/a.png", "C:\\Users\\anna\\a.png", "../anna/a.png", "https://anna:x@host/a.png?key=anna"];
    for reference in gone.into_iter().chain([damaged.to_str().unwrap()]) {
        for model in models(&folder, reference) {
            let model = load(&model).unwrap().model;
            let errors = model.textures.iter().map(|texture| decoded(texture).unwrap_err().to_string());
            let [said] = &errors.chain(model.warnings).collect::<Vec<_>>()[..] else { panic!("{reference}") };
            assert!(said.contains(".png") && !said.contains("anna") && !said.contains(root), "{said}");
        }
    }
    folder.write("a.mtl", "newmtl m\nKd red\n");
    assert!(folder.load("a.obj", format!("mtllib a.mtl\n{TRIANGLE}")).model.warnings[0].starts_with("a.mtl, line 2"));
}

#[test]
fn named_files_include_those_that_are_not_drawn() {
    let folder = Folder::new();
    let library = "newmtl unused\nmap_Ks shine.png\ndisp -mm 0 1 deep.png\nmap_Kd a.<UDIM>.png\nmap_Ke gone.png\n";
    let files = [("a.1012.png", ""), ("a.mtl", library), ("deep.png", ""), ("shine.png", "")];
    let files = files.map(|(name, text)| folder.write(name, text));
    assert_eq!(named_files(&folder.write("a.obj", format!("{TRIANGLE}mtllib a.mtl\n"))), files);

    let mut file = File::square();
    file.json["images"] = json!([{"uri": "SHINE.png"}]);
    let gltf = folder.write("a.gltf", file.with_buffer(Some("deep.png".into())));
    assert_eq!(named_files(&gltf), files[2..]);
    let texture = folder.write("pack/model/b.png", "");
    assert_eq!(named_files(&models(&folder, "b.png")[2]), [texture]);
}

#[test]
fn a_file_is_found_in_any_case_and_composition_once_it_appears() {
    for (written, stored) in [("Bäume/É.png", "ba\u{308}ume/e\u{301}.PNG"), ("a\u{308}.png", "ä.png")] {
        let folder = Folder::new();
        let sought = load(&models(&folder, written)[0]).unwrap().model.companions;
        assert!(!sought.is_empty() && sought.iter().all(|path| locate(path).is_none()));
        folder.write(&format!("pack/model/{stored}"), dot());
        assert!(sought.iter().any(|path| locate(path).is_some()));
        for model in models(&folder, written) {
            assert_eq!(load(&model).unwrap().texels(0, 0), [[9, 8, 7, 255]]);
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_are_bytes() {
    use std::os::unix::ffi::OsStrExt;
    let folder = Folder::new();
    let home = folder.write("x", "").with_file_name(std::ffi::OsStr::from_bytes(b"\xc4\xee\xec"));
    std::fs::create_dir(&home).unwrap();
    let write = |name: &[u8], bytes: &[u8]| {
        let path = home.join(std::ffi::OsStr::from_bytes(name));
        std::fs::write(&path, bytes).map(|()| path).unwrap()
    };
    write(b"\xe0.PNG", &png(1, 1, |_, _| [0; 4]));
    write(b"\xe1\x95\\.PNG", &dot());
    write(b"\xe2.mtl", b"newmtl m\nmap_Kd \xe1\x95\\.png\n");
    let model = write(b"\xe3.obj", &[b"mtllib \xe2.mtl\n", TRIANGLE.as_bytes()].concat());
    assert_eq!(load(&model).unwrap().texels(0, 0), [[9, 8, 7, 255]]);
    check_companions(&model, &Allowed::default()).unwrap();
}
