//! No output harms a file, however it is named and however the command ends.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use vgeo_scene::SceneFile;

use crate::project::{READS, project};
use crate::support::Folder;

/// Each flag that names a file to write, with that file's extension.
const FILE_FLAGS: [(&str, &str); 5] = [
    ("build INPUT -o", "vgeo"),
    ("render INPUT --size 8x8 -o", "png"),
    ("render INPUT --size 8x8 -o picture.png --depth", "exr"),
    ("export INPUT --size 8x8 -o", "ply"),
    ("export INPUT --size 8x8 -o", "glb"),
];
/// Each flag that names a folder.
const FOLDER_FLAGS: [&str; 6] = [
    "capture INPUT -o",
    "compare INPUT -o",
    "audit INPUT -o",
    "sweep INPUT --vary lod.threshold=1 -o",
    "bench --scene crowd --model INPUT -o",
    "replay shot -o",
];

fn mode(folder: &Folder, name: &str) -> u32 {
    fs::metadata(folder.at(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn no_output_flag_replaces_any_file_that_an_input_reads() {
    let folder = project();
    folder.json("capture torus.vgeo --size 8x8 -o shot");
    let before = folder.contents("");
    for &(input, read) in READS {
        // `build` reads meshes alone.
        let is_read = |call: &str| !call.starts_with("build") || !input.ends_with(".toml");
        for (call, extension) in FILE_FLAGS.into_iter().filter(|(call, _)| is_read(call)) {
            let (call, alias) = (call.replace("INPUT", input), format!("alias.{extension}"));
            let ran = folder.run(&format!("{call} ./maps/../{read}"));
            assert!(
                ran.status == Some(2) || ran.err.contains("would overwrite an input"),
                "{call} {read}: {}",
                ran.err
            );
            for link in [symlink, fs::hard_link] {
                link(folder.at(read), folder.at(&alias)).unwrap();
                folder.run(&format!("{call} {alias}")).failed(1, &[&alias, "would overwrite an input"]);
                fs::remove_file(folder.at(&alias)).unwrap();
            }
        }
        for call in FOLDER_FLAGS {
            for output in [read, "."] {
                folder.run(&format!("{} {output}", call.replace("INPUT", input))).failed(1, &["not an empty folder"]);
            }
        }
    }
    assert!(folder.contents("") == before);
}

#[test]
fn an_output_replaces_only_a_writable_file_of_its_own_kind_and_keeps_its_mode_and_links() {
    let folder = project();
    folder.write("letter.docx", b"PK\x03\x04 a letter");
    folder.run("build torus.ply -o letter.docx").failed(1, &["letter.docx", "is not a vgeo container"]);
    for (call, extension) in FILE_FLAGS {
        let call = call.replace("INPUT", "torus.ply");
        let [other, link, real] = ["other", "link", "maps/real"].map(|stem| format!("{stem}.{extension}"));
        folder.write(&other, "my notes");
        folder.run(&format!("{call} {other}")).failed(1, &[&other, "it exists and is not"]);
        assert_eq!(folder.read(&other), b"my notes");

        symlink(&real, folder.at(&link)).unwrap();
        folder.json(&format!("{call} {link}"));
        let whole = folder.read(&real);
        folder.write(&real, &whole[..12]);
        fs::set_permissions(folder.at(&real), Permissions::from_mode(0o444)).unwrap();
        folder.run(&format!("{call} {link}")).failed(1, &[&link, "read-only"]);
        assert_eq!(folder.read(&real), whole[..12]);

        fs::set_permissions(folder.at(&real), Permissions::from_mode(0o600)).unwrap();
        folder.json(&format!("{call} {link}"));
        assert!(
            folder.at(&link).is_symlink() && folder.read(&real) == whole && mode(&folder, &real) == 0o600,
            "{call}"
        );
    }
    folder.write("empty.tmp", "");
    folder.json("build torus.ply -o empty.tmp");
}

#[test]
fn a_scene_is_saved_only_over_a_scene_and_with_secrets_for_its_owner_alone() {
    let folder = project();
    let parse = |source: &str| SceneFile::parse(&format!("[[object]]\nsource = '{source}'"), &folder.at("x")).unwrap();
    folder.write("Cargo.toml", "[package]\nname = 'mine'");
    folder.write("slip.toml", "[world]\nseed = ");
    folder.write("unclosed.toml", "version = \"\"\"1\n[world]");
    folder.write("prose.toml", "Do not lose this, please!");
    let before = folder.contents("");
    for name in [
        "land.toml",
        "slip.toml",
        "unclosed.toml",
        "prose.toml",
        "Cargo.toml",
        "model.obj",
        "model.mtl",
        "dem.png",
        "torus.vgeo",
    ] {
        assert!(parse("demo").save(&folder.at(name)).unwrap_err().to_string().contains("is not a scene"), "{name}");
    }
    assert!(folder.contents("") == before);

    let (path, signed) = (folder.at("scene.toml"), parse("https://example.org/a.vgeo?sig=s3cret"));
    let share = || fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    share();
    parse("https://example.org/a.vgeo").save(&path).unwrap();
    assert_eq!(mode(&folder, "scene.toml"), 0o640);
    signed.save(&path).unwrap();
    assert!(mode(&folder, "scene.toml") == 0o600 && SceneFile::load(&path).unwrap().objects == signed.objects);
    share();
    signed.save(&path).unwrap();
    assert_eq!(mode(&folder, "scene.toml"), 0o640);
}

/// Waits until a command has written `bytes` to a file that has no name.
#[cfg(target_os = "linux")]
fn wait_until_spooled(child: &mut Child, folder: &Folder, bytes: u64) {
    let home = folder.at("").canonicalize().unwrap();
    let is_spool = |open: fs::DirEntry| {
        let is_nameless = |path: std::path::PathBuf| path.starts_with(&home) && !path.exists();
        fs::read_link(open.path()).is_ok_and(is_nameless) && fs::metadata(open.path()).is_ok_and(|it| it.len() >= bytes)
    };
    while !fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten().any(is_spool) {
        assert!(child.try_wait().unwrap().is_none(), "it ended by itself");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn one_signal_ends_a_command_and_leaves_nothing_in_the_way_of_the_retry() {
    let folder = Folder::with_yard();
    fs::create_dir(folder.at("vacant")).unwrap();
    for (call, bytes) in [("capture yard.toml --path rise --steps 100000", 1), ("compare yard.toml --frames 100000", 0)]
    {
        for (signal, output) in [(2, "vacant"), (15, "new/deep"), (9, "vacant"), (9, "new")] {
            let mut child =
                folder.command(&format!("{call} --size 8x8 -o {output}")).stderr(Stdio::null()).spawn().unwrap();
            wait_until_spooled(&mut child, &folder, bytes);
            assert!(folder.shell(&format!("kill -{signal} {}", child.id())).status().unwrap().success());
            assert_eq!(child.wait().unwrap().signal(), Some(signal));
            assert!(folder.list("") == ["ring.vgeo", "vacant", "yard.toml"] && folder.list("vacant").is_empty());
        }
    }
    // A kill in the moment in which the files get their names can still leave this.
    folder.write("vacant/.vgeo-Ab12Cd/picture.png", "half");
    folder.json("capture ring.vgeo --size 8x8 -o vacant");
}
