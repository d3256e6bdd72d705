//! `build`, `info` and `validate`.

use std::process::Stdio;
use std::time::Duration;

use crate::mesh::Mesh;
use crate::support::{Folder, Ran, number};

/// Enough of a container to be replaced by another.
const OLD: &[u8] = b"\x89vGeoC\r\nold";

#[test]
fn build_and_info_give_the_counts_and_bounds_of_the_source() {
    let (folder, mesh) = (Folder::new(), Mesh::torus(120, 60));
    folder.write("torus.ply", mesh.ply());
    let mut built = folder.json("build torus.ply -o torus.vgeo");
    built.as_object_mut().unwrap().retain(|key, _| key != "seconds" && key != "resumed");
    assert_eq!(built, folder.json("info torus.vgeo"));
    assert_eq!(built, folder.json("info torus.ply"));
    assert_eq!([&built["source_triangles"], &built["unique_triangles"], &built["instances"]], [14_400, 14_400, 1]);
    assert_eq!(built["bytes"], folder.read("torus.vgeo").len());
    for (side, corner) in ["min", "max"].into_iter().zip(mesh.bounds()) {
        assert!((0..3).all(|axis| (number(&built["bounds"][side][axis]) - corner[axis]).abs() < 1e-6));
    }
    let levels = built["levels"].as_array().unwrap();
    assert_eq!(levels[0]["triangles"], 14_400);
    assert_eq!(levels.iter().map(|level| number(&level["clusters"])).sum::<f64>(), number(&built["clusters"]));
    assert!(number(&built["root_triangles"]) <= 128.0 && number(&built["groups"]) >= number(&built["pages"]));
    assert!(folder.run("info torus.vgeo").out.contains("14,400"));
}

#[test]
fn threads_and_memory_change_no_byte_and_the_codec_and_precision_change_the_size() {
    let folder = Folder::new();
    folder.write("torus.ply", Mesh::torus(120, 60).ply());
    let build = |flags: &str| {
        folder.json(&format!("build torus.ply -o out.vgeo {flags}"));
        assert_eq!(folder.json("validate out.vgeo")["valid"], true);
        folder.read("out.vgeo")
    };
    let usual = build("--threads 1");
    assert!(usual == build("--threads 8") && usual == build("--threads 16 --memory 200MB"));
    assert!(build("--codec none").len() > usual.len() && build("--precision 0.002").len() < usual.len());
}

#[test]
fn too_little_memory_is_refused_and_the_least_that_is_named_holds() {
    let folder = Folder::new();
    folder.write("torus.ply", Mesh::torus(700, 300).ply());
    let ran = folder.run("build torus.ply -o out.vgeo --memory 10MB").failed(1, &["torus.ply", "10 MB", "at least"]);
    assert!(!folder.at("out.vgeo").exists());
    let least = ran.err.trim().rsplit("at least ").next().unwrap().replace(' ', "");
    let ran = folder.run(&format!("build torus.ply -o out.vgeo --memory {least}"));
    assert!(ran.status == Some(0) && ran.err.is_empty(), "{}", ran.err);
}

#[test]
fn memory_that_no_cap_reaches_is_reported() {
    let folder = Folder::new();
    image::RgbaImage::new(6000, 6000).save(folder.at("large.tga")).unwrap();
    folder.write("one.mtl", "newmtl paint\nmap_Kd large.tga\n");
    folder.write("one.obj", "mtllib one.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    let ran = folder.run("build one.obj -o out.vgeo --memory 120MB");
    assert!(ran.status == Some(0) && ran.err.contains("over the 120 MB of --memory"), "{}", ran.err);
}

#[test]
fn validate_notices_a_changed_byte_anywhere_and_names_the_page() {
    let folder = Folder::with_ring();
    let whole = folder.read("ring.vgeo");
    for at in (0..64).step_by(7).chain((1..=24).map(|step| whole.len() * step / 24 - 1)) {
        let mut altered = whole.clone();
        altered[at] ^= 0x10;
        folder.write("altered.vgeo", altered);
        let ran = folder.run("validate altered.vgeo --json").failed(1, &["altered.vgeo"]);
        if at == whole.len() / 2 - 1 {
            let defect = &ran.json()["defects"][0];
            assert!(defect["page"].is_u64() && defect["rule"] == "hash", "{defect}");
        }
    }
}

#[test]
fn an_interrupted_build_spares_the_old_file_and_leaves_no_other() {
    let folder = Folder::new();
    folder.write("large.ply", Mesh::torus(1500, 700).ply());
    folder.write("out.vgeo", OLD);
    for signal in ["INT", "KILL"] {
        let build = folder.command("build large.ply -o out.vgeo --threads 1").stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(300));
        assert!(folder.shell(&format!("kill -{signal} {}", build.id())).status().unwrap().success());
        assert_eq!(build.wait_with_output().unwrap().status.code(), None);
        assert_eq!(folder.read("out.vgeo"), OLD);
        assert_eq!(folder.list(""), ["large.ply", "out.vgeo"]);
    }
}

#[test]
fn a_build_that_cannot_be_written_spares_the_old_file() {
    let folder = Folder::new();
    folder.write("torus.ply", Mesh::torus(120, 60).ply());
    folder.write("out.vgeo", OLD);
    let limited = folder.shell("trap '' XFSZ; ulimit -f 16; exec vgeo build torus.ply -o out.vgeo").output().unwrap();
    Ran::from(limited).failed(1, &["out.vgeo", "cannot be written"]);
    assert_eq!(folder.read("out.vgeo"), OLD);
    assert_eq!(folder.list(""), ["out.vgeo", "torus.ply"]);
}

#[test]
fn a_mesh_is_built_again_when_it_changes() {
    let folder = Folder::new();
    for around in [10, 20] {
        folder.write("torus.ply", Mesh::torus(around, 5).ply());
        assert_eq!(folder.json("info torus.ply")["source_triangles"], around * 10);
    }
}
