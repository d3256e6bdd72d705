//! A result is whole, or the command fails.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::mesh::Mesh;
use crate::project::{TRIANGLE, project, ramp, recipe};
use crate::support::{Folder, Ran, counter, number};

/// Every command that draws. `OUT` starts the name of each output.
const DRAWING: [&str; 8] = [
    "render -o OUT.png",
    "export -o OUT.ply",
    "tour --leg-frames 0",
    "audit",
    "explain --pixel 8,8",
    "capture -o OUT-capture",
    "compare -o OUT-compare",
    "sweep --vary lod.threshold=1 -o OUT-sweep",
];

#[test]
fn export_writes_the_instances_that_are_drawn_as_impostors() {
    let folder = Folder::new();
    folder.write("quad.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    folder.write("grid.toml", "[[object]]\nsource = 'quad.obj'\ngrid = { count = [60, 60, 1], spacing = 2 }");
    assert!(counter(&folder.render("grid.toml --size 200x200 --set far.instances=3600").0, "instances_far") > 3000);
    assert_eq!(
        counter(&folder.render("grid.toml --size 200x200").0, "instances_far"),
        0,
        "so few are drawn as they are"
    );
    for flags in ["--set far.instances=0", "--set cull.enabled=off --set far.enabled=on --set far.instances=0"] {
        assert_eq!(
            folder.json(&format!("export grid.toml --size 200x200 {flags} -o all.ply"))["triangles_written"],
            7200
        );
        assert_eq!(Mesh::from_ply(&folder.read("all.ply")).triangles.len(), 7200);
    }
}

#[test]
fn a_command_that_draws_fails_if_a_source_is_missing_unless_that_is_allowed() {
    let folder = project();
    folder.write("some.toml", "object = [{ source = 'gone.vgeo' }, { source = 'torus.vgeo' }]");
    folder.write("bare.toml", recipe("gone.vgeo"));
    let before = folder.list("");
    for call in DRAWING {
        for input in ["some.toml", "bare.toml"] {
            let ran = folder.run(&format!("{call} {input} --json")).failed(1, &[input, "gone.vgeo", "--allow-missing"]);
            assert!(ran.json()["passed"].is_null());
        }
    }
    folder.run("compare torus.vgeo some.toml -o OUT").failed(1, &["gone.vgeo", "--allow-missing"]);
    assert_eq!(folder.list(""), before);
    folder.write("unseen.toml", "object = [{ source = 'gone.vgeo', hidden = true }, { source = 'torus.vgeo' }]");
    folder.json("render unseen.toml --size 8x8 -o out.png");
}

#[test]
fn the_json_of_every_command_has_the_warnings_of_imports_and_of_missing_sources() {
    let folder = project();
    folder.write("model.mtl", "newmtl paint\nmap_Kd lost.png\n");
    folder.write("some.toml", "object = [{ source = 'gone.vgeo' }, { source = 'model.obj' }]");
    folder.write("land.toml", recipe("model.obj"));
    let warnings = |call: &str| folder.json(call)["warnings"].to_string();
    for call in DRAWING {
        let given = warnings(&format!("{call} some.toml --allow-missing --size 16x16 --frames 1"));
        assert!(given.matches("lost.png").count() == 1 && given.matches("gone.vgeo").count() == 1, "{call}: {given}");
    }
    for call in [
        "info model.obj",
        "info land.toml",
        "build model.obj -o out.vgeo",
        "replay OUT-capture",
        "render land.toml --size 8x8 -o out.png",
        "bench --scene crowd --model model.obj --size 64x64 --frames 1 --seconds 0",
    ] {
        assert!(warnings(call).contains("lost.png"), "{call}");
    }
    for file in ["OUT-capture/capture.json", "OUT-sweep/sweep.json"] {
        assert!(String::from_utf8(folder.read(file)).unwrap().contains("lost.png"), "{file}");
    }
}

#[test]
fn a_sweep_says_how_coarse_its_reference_is_when_terrain_is_short_of_memory() {
    let folder = Folder::new();
    let rough = image::ImageBuffer::from_fn(257, 257, |x, y| image::Luma([((x * 31 + y * y * 17) % 23) as u16]));
    rough.save(folder.at("rough.png")).unwrap();
    folder.write("s.toml", "[[terrain]]\nsource = 'rough.png'\nheight_range = [0, 65535]");
    let reference = |mib: u32| {
        let call =
            format!("sweep s.toml --size 64x64 --frames 1 --vary lod.threshold=1 --set terrain.memory_mib={mib}");
        number(&folder.json(&format!("{call} -o {mib}"))["reference_threshold"])
    };
    assert!(reference(1) > 0.1 && reference(512) == 0.0);
}

#[test]
fn two_terrains_with_the_same_bytes_are_bundled() {
    let folder = Folder::new();
    ["one/dem.png", "two/dem.png"].into_iter().for_each(|name| folder.write(name, ramp()));
    folder.write("s.toml", "terrain = [{ source = 'one/dem.png' }, { source = 'two/dem.png', position = [9, 0, 0] }]");
    folder.json("capture s.toml --size 64x64 --bundle -o shot");
    ["one", "two"].into_iter().for_each(|name| std::fs::remove_dir_all(folder.at(name)).unwrap());
    assert_eq!(folder.json("replay shot")["differences"], serde_json::json!([]));
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf_8_work_as_inputs_and_outputs() {
    let folder = Folder::new();
    let home = folder.at("").join(OsStr::from_bytes(b"caf\xe9"));
    std::fs::create_dir(&home).unwrap();
    std::fs::write(home.join("a.obj"), TRIANGLE).unwrap();
    std::fs::write(home.join("s.toml"), "[[object]]\nsource = 'a.obj'").unwrap();
    let script = "e=$(printf '\\351'); vgeo build caf$e/a.obj -o $e.vgeo && vgeo validate $e.vgeo && \
                  vgeo render $e.vgeo caf$e/s.toml --size 8x8 -o $e.png && cd caf$e && \
                  vgeo capture s.toml --size 8x8 -o ../$e && vgeo replay ../$e";
    let ran = Ran::from(folder.shell(script).output().unwrap());
    assert!(ran.status == Some(0) && ran.err.is_empty(), "{}", ran.err);
}
