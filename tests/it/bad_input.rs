//! What the command says of files and calls that it cannot use.

use crate::support::{Folder, Ran};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a2146\nsize 12345\n";

#[test]
fn every_command_names_a_bad_container_and_the_cause() {
    let folder = Folder::with_ring();
    let mut ring = folder.read("ring.vgeo");
    folder.write("empty.vgeo", "");
    folder.write("cut.vgeo", &ring[..ring.len() / 2]);
    folder.write("foreign.vgeo", [b"VGEO", &[7; 400][..]].concat());
    folder.write("pointer.vgeo", LFS_POINTER);
    *ring.last_mut().unwrap() ^= 1;
    folder.write("altered.vgeo", ring);
    let before = folder.list("");
    for (file, cause) in [
        ("absent.vgeo", "no such file"),
        ("empty.vgeo", "is empty"),
        ("cut.vgeo", "truncated"),
        ("foreign.vgeo", "another engine"),
        ("altered.vgeo", "damaged"),
        ("pointer.vgeo", "Git LFS pointer"),
    ] {
        for command in ["info", "validate", "render -o out.png", "export -o out.ply", "tour"] {
            let ran = folder.run(&format!("{command} {file} --json")).failed(1, &[file, cause]);
            assert!(ran.err.lines().count() == 1 && ran.json()["error"].is_string(), "{}", ran.err);
        }
    }
    assert_eq!(folder.list(""), before);
    folder.write("empty.toml", "");
    folder.run("info empty.toml").failed(1, &["empty.toml", "is empty"]);
}

#[test]
fn a_mesh_that_cannot_be_built_is_named_with_its_line() {
    let folder = Folder::new();
    let huge = "ply\nformat binary_little_endian 1.0\nelement vertex 900000000\nproperty float x\nproperty float y\n\
                property float z\nelement face 9\nproperty list uchar int vertex_indices\nend_header\n";
    let extension = r#"{"asset":{"version":"2.0"},"extensionsRequired":["ACME_secret"]}"#;
    for (file, text, words) in [
        ("index.obj", &*TRIANGLE.replace("1 2 3", "1 2 9"), &["line 4", "9"][..]),
        ("lines.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n", &["lines"]),
        ("empty.stl", "", &["empty"]),
        ("huge.ply", huge, &["header"]),
        ("secret.gltf", extension, &["ACME_secret"]),
        ("pointer.obj", LFS_POINTER, &["Git LFS pointer"]),
        ("pointer.glb", LFS_POINTER, &["Git LFS pointer"]),
        ("notes.txt", "some notes", &["ply"]),
    ] {
        folder.write(file, text);
        folder.run(&format!("build {file} -o out.vgeo")).failed(1, &[&[file], words].concat());
        folder.run(&format!("info {file}")).failed(1, &[&[file], words].concat());
        assert!(!folder.at("out.vgeo").exists());
    }
}

#[test]
fn a_missing_material_file_and_a_triangle_that_is_not_finite_are_warnings() {
    let folder = Folder::new();
    folder.write("model.obj", format!("mtllib gone.mtl\n{TRIANGLE}v nan 0 0\nf 1 2 4\n"));
    for command in ["build model.obj -o out.vgeo --json", "info model.obj --json"] {
        let ran = folder.run(command);
        assert!(
            ran.status == Some(0) && ran.err.starts_with("warning: ") && ran.err.contains("gone.mtl"),
            "{}",
            ran.err
        );
        assert_eq!(ran.json()["non_finite_triangles"], 1);
    }
}

#[test]
fn faces_that_index_attributes_which_the_file_lacks_load_with_a_warning() {
    let folder = Folder::new();
    folder.write("model.obj", TRIANGLE.replace("f 1 2 3", "vn 0 0 1\nf 1/1/1 2/2/1 3/3/1"));
    let ran = folder.run("build model.obj -o out.vgeo");
    assert!(ran.out.contains("1 triangle, 1 level, 1 page,") && ran.err.contains("no vt line"), "{}", ran.err);
}

#[test]
fn a_scene_of_more_root_clusters_than_a_cut_can_hold_is_refused() {
    let folder = Folder::new();
    let part = |nth: u32| format!("usemtl m{nth}\nv {nth} 0 0\nv {nth}.5 0 0\nv {nth} 1 0\nf -3 -2 -1\n");
    let material = |nth: u32| format!("newmtl m{nth}\nKd 0.{nth:03} 0 0\n");
    folder.write("parts.mtl", (0..200).map(material).collect::<String>());
    folder.write("parts.obj", "mtllib parts.mtl\n".to_owned() + &(0..200).map(part).collect::<String>());
    folder.write("many.toml", "[[object]]\nsource = 'parts.obj'\ngrid = { count = [300, 1, 300], spacing = 300 }");
    folder
        .run("render many.toml --size 8x8 -o out.png")
        .failed(1, &["too many root clusters", "parts.obj has the most"]);
}

#[test]
fn a_wrong_call_exits_with_2_and_says_what_is_right() {
    let folder = Folder::with_ring();
    for (flags, words) in [
        ("--set lod.treshold=1", "did you mean 'lod.threshold'? The settings are"),
        ("--set cut.traversal=up", "one of bvh, descent, frontier"),
        ("--set lod.threshold=nan", "a number from 0"),
        ("--mode pretty", "pretty"),
        ("--size 0x10", "each from 1"),
        ("--size 16385x1", "each from 1 to 16384"),
        ("--frames 1000001", "1000000"),
        ("--time 2e12", "within ±1e12"),
        ("--timeout 2e9", "from 0 to 1e9"),
        ("--eye 2e15,0,0 --target 0,0,0", "within ±1e15"),
        ("--eye 1,2 --target 0,0,0", "three numbers"),
        ("--eye nan,0,0 --target 0,0,0", "finite"),
        ("--eye 1,2,3 --target 1,2,3", "eye is on its target"),
        ("--fov 180", "fov is 180"),
        ("--fov 40 --ortho 2", "cannot be used with"),
    ] {
        assert_eq!(folder.run(&format!("render ring.vgeo -o out.png {flags}")).failed(2, &[words]).out, "");
    }
    folder.run("rendr ring.vgeo").failed(2, &["did you mean 'render'?"]);
    folder.run("export ring.vgeo -o out.obj").failed(2, &[".ply, .glb"]);
    folder.run("build ring.ply -o ring.ply").failed(2, &["ends in .vgeo"]);
    assert_eq!(folder.list(""), ["ring.vgeo"]);
}

#[test]
fn an_output_never_replaces_an_input_and_needs_its_folder() {
    let folder = Folder::with_ring();
    folder.write("torus.ply", crate::mesh::Mesh::torus(9, 5).ply());
    folder.write("scene.toml", "[[object]]\nsource = 'torus.ply'");
    for input in ["torus.ply", "scene.toml"] {
        folder.run(&format!("export {input} -o ./torus.ply")).failed(1, &["would overwrite an input"]);
    }
    folder.run("render ring.vgeo -o absent/out.png").failed(1, &["no folder absent"]);
}

#[test]
fn with_no_driver_device_or_display_the_remedy_is_given() {
    let folder = Folder::with_ring();
    for arguments in ["devices", "render ring.vgeo -o out.png"] {
        let mut command = folder.command(arguments);
        command.env("VK_ICD_FILENAMES", folder.at("none.json")).env("VK_DRIVER_FILES", folder.at("none.json"));
        Ran::from(command.output().unwrap()).failed(1, &["no Vulkan driver", "mesa-vulkan-drivers"]);
    }
    let name = folder.json("devices")["devices"][0]["name"].as_str().unwrap().to_owned();
    folder.run("render ring.vgeo -o out.png --device abacus").failed(1, &["abacus", &name]);
    folder.run("ring.vgeo").failed(1, &["vgeo render"]);
}
