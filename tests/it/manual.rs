//! The manual is held to the program: its reference is generated, its examples run, and its links resolve.
//!
//! Each `vgeo` line of an `sh` block runs. Those of a `bash` block need a window or a server, so they are only parsed. A
//! `toml` block starts with a comment that names its file, which is written and opened.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use glam::DVec3;
use serde_json::Value;

use crate::mesh::Mesh;
use crate::support::{Folder, Ran};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Flags that keep an example cheap, each with the word that calls for it. A line's own value of a flag stays.
const SHRINK: &[(&str, &str, &str)] = &[
    ("--size", "--size", "160x96"),
    ("--turntable", "--steps", "2"),
    ("bench", "--scene", "close"),
    ("bench", "--triangles", "2000"),
    ("bench", "--frames", "1"),
    ("bench", "--seconds", "0"),
];

const INTRODUCTION: &str = "\
# Reference

This page is generated from the program. `vgeo COMMAND --help` adds examples.
";

fn vgeo(folder: &Folder, words: &[&str]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_vgeo"));
    command.args(words).current_dir(folder.at("")).env("VGEO_CACHE", folder.at("cache"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap().into()
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|page| page.is_file()).chain(["README.md", "CHANGELOG.md"].map(|it| Path::new(ROOT).join(it))).collect()
}

/// The language and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// The entries under every heading of a short help, each as its name and its meaning.
fn entries(help: &str) -> Vec<(String, String)> {
    let mut entries = Vec::<(String, String)>::new();
    let mut is_listed = false;
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        let text = line.trim_start();
        match line.len() - text.len() {
            0 => is_listed = line.ends_with(':') && !line.starts_with("Example"),
            _ if !is_listed => {}
            1..=6 => {
                let (name, meaning) = text.split_once("  ").unwrap_or((text, ""));
                entries.push((name.into(), meaning.trim().into()));
            }
            // A long name has its meaning on the next line.
            _ => entries.last_mut().unwrap().1 += text,
        }
    }
    entries
}

/// The tables of commands and of flags. Flags that several commands share stand once.
fn commands_and_flags(folder: &Folder) -> String {
    let cell = |text: &str| text.replace('|', "\\|");
    let mut text = String::from("\n## Commands\n\n| Command | Job |\n|---|---|\n");
    let mut flags = Vec::<(String, Vec<String>)>::new();
    let (mut waiting, mut commands) = (vec![String::new()], 0);
    while let Some(command) = waiting.pop() {
        let help = vgeo(folder, &command.split_whitespace().chain(["-h"]).collect::<Vec<_>>()).out;
        assert!(help.contains(&format!(":\n  vgeo {command}")), "vgeo {command} has no example");
        let (mut arguments, first_inner) = (String::new(), waiting.len());
        commands += 1;
        for (name, meaning) in entries(&help) {
            let name = name.replace(['<', '>'], "");
            if name.starts_with('-') {
                // The modes have a table of their own.
                let end = meaning.find(" [possible values: shaded").unwrap_or(meaning.len());
                let meaning = meaning[..end].replace(" (see more with '--help')", "").replace("possible values: ", "");
                let row = format!("`{}` | {}", cell(&name), cell(&meaning));
                let user = if command.is_empty() { "vgeo".into() } else { command.clone() };
                match flags.iter_mut().find(|(known, _)| *known == row) {
                    Some((_, users)) => users.push(user),
                    None => flags.push((row, vec![user])),
                }
            } else if !name.starts_with(char::is_lowercase) {
                arguments += &format!(" {name}");
            } else if name != "help" {
                waiting.insert(first_inner, format!("{command} {name}").trim().into());
            }
        }
        let usage = format!("vgeo {command}").trim().to_owned() + &arguments;
        text += &format!("| `{usage}` | {} |\n", help.lines().next().unwrap());
    }

    text += "\n## Flags\n\n| Commands | Flag | Meaning |\n|---|---|---|\n";
    let mut sets = Vec::<&Vec<String>>::new();
    for (_, users) in &flags {
        if !sets.contains(&users) {
            sets.push(users);
        }
    }
    sets.sort_by_key(|users| std::cmp::Reverse(users.len()));
    for users in sets {
        let mut heading = if users.len() == commands { "All".into() } else { users.join(", ") };
        for (row, _) in flags.iter().filter(|(_, own)| own == users) {
            text += &format!("| {} | {row} |\n", std::mem::take(&mut heading));
        }
    }
    text
}

fn settings_modes_and_counters(folder: &Folder) -> String {
    let mut text = String::from(
        "\n## Settings\n\n`--set` wins over a scene's `[settings]`. Keys match in any letter case.\n\n\
         | Key | Default | Takes | Meaning |\n|---|---|---|---|\n",
    );
    let word = |value: &Value| value.as_str().map_or_else(|| value.as_f64().unwrap().to_string(), String::from);
    for setting in vgeo(folder, &["settings", "--json"]).json()["settings"].as_array().unwrap() {
        let takes = match setting["values"].as_array() {
            Some(values) => values.iter().map(word).collect::<Vec<_>>().join("/"),
            None => format!("{}…{}", word(&setting["min"]), word(&setting["max"])),
        };
        let [key, default, meaning] = ["key", "default", "meaning"].map(|field| word(&setting[field]));
        text += &format!("| `{key}` | {default} | {takes} | {meaning} |\n");
    }
    text += "\n## Modes\n\n| `--mode` | Shows |\n|---|---|\n";
    text.extend(vgeo_scene::Mode::ALL.iter().map(|mode| format!("| `{}` | {} |\n", mode.word(), mode.meaning())));
    text += "\n## Counters\n\n| Key | Meaning |\n|---|---|\n";
    text.extend(vgeo_frame::Counters::MEANINGS.iter().map(|(name, meaning)| format!("| `{name}` | {meaning} |\n")));
    text
}

#[test]
fn the_reference_is_generated_from_the_program() {
    let (folder, path) = (Folder::new(), Path::new(ROOT).join("docs/reference.md"));
    let page = [INTRODUCTION.into(), commands_and_flags(&folder), settings_modes_and_counters(&folder)].concat();
    if std::env::var_os("VGEO_UPDATE_MANUAL").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "it is stale: run VGEO_UPDATE_MANUAL=1 tools/test manual::");
}

/// A folder with tiny stand-ins for the files that the examples name.
fn with_inputs() -> Folder {
    let (folder, ring) = (Folder::new(), Mesh::torus(48, 24));
    folder.write("statue.ply", ring.ply());
    folder.write("scan.ply", ring.mapped(|at| at * 1.01 + 0.02).ply());
    for (name, z) in [("north", -2.0), ("south", 2.0)] {
        folder.write(&format!("tiles/{name}.ply"), ring.mapped(|at| at + DVec3::Z * z).ply());
    }
    folder.write("west.tif", include_bytes!("../fixtures/files/tif/west.tif"));
    folder.write("east.tif", include_bytes!("../fixtures/files/tif/east.tif"));
    image::Rgb32FImage::from_pixel(16, 8, image::Rgb([0.5; 3])).save(folder.at("sky.hdr")).unwrap();
    folder
}

/// Runs a page's blocks in order, and describes those that fail.
fn failures_of(page: &str) -> Vec<String> {
    let (folder, mut failures) = (with_inputs(), Vec::new());
    let mut run = |words: &[&str], may_warn: bool| {
        let ran = vgeo(&folder, words);
        if ran.status != Some(0) || !may_warn && ran.err.contains("warning") {
            failures.push(format!("vgeo {}: {}", words.join(" "), ran.err));
        }
    };
    for (language, block) in blocks(page) {
        assert!(["sh", "bash", "toml", "text"].contains(&language), "nothing checks a block of '{language}'");
        if language == "toml" {
            let name = block.lines().next().unwrap().strip_prefix("# ").expect("a toml block names its file");
            folder.write(name, block);
            run(&["info", name], false);
        }
        for line in block.lines().filter(|line| line.split(' ').next() == Some("vgeo")) {
            let mut words: Vec<_> = line.split_whitespace().skip(1).take_while(|it| !["#", ">"].contains(it)).collect();
            if language == "sh" {
                let help = vgeo(&folder, &[words[0], "-h"]).out;
                for &(cause, flag, value) in SHRINK {
                    let applies = words.contains(&cause) || cause == flag && help.contains(&format!("{flag} <"));
                    if applies && !words.contains(&flag) {
                        words.extend([flag, value]);
                    }
                }
            } else {
                words.push("--help");
            }
            run(&words, true);
        }
    }
    failures
}

#[test]
fn every_command_and_file_in_the_manual_works() {
    let of_page = |page: &PathBuf| failures_of(&fs::read_to_string(page).unwrap());
    let failures: Vec<_> = pages().iter().flat_map(of_page).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_wrong_example_is_caught() {
    let page = "```sh\nvgeo info none.ply\n```\n```bash\nvgeo --sett a=1\n```\n\
                ```toml\n# a.toml\n[[object]]\nsource = 'none.ply'\n```";
    assert_eq!(failures_of(page).len(), 3);
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let letters = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        letters.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
    };
    prose(&fs::read_to_string(page).unwrap()).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_resolves_and_every_page_and_picture_is_linked() {
    let (mut broken, mut linked) = (Vec::new(), Vec::new());
    for page in pages() {
        let text = prose(&fs::read_to_string(&page).unwrap());
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|it| !it.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            match target.canonicalize() {
                Ok(target) if anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor) => {
                    linked.push(target)
                }
                _ => broken.push(format!("{}: {link}", page.display())),
            }
        }
    }
    let files = ["docs", "docs/images"].into_iter().flat_map(|it| fs::read_dir(Path::new(ROOT).join(it)).unwrap());
    let unused = files.map(|it| it.unwrap().path().canonicalize().unwrap()).filter(|it| !linked.contains(it));
    broken.extend(unused.filter(|it| it.is_file()).map(|it| format!("nothing links to {}", it.display())));
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_default_that_settings_lists_can_be_set() {
    let folder = Folder::with_ring();
    let listed = folder.json("settings");
    let flag = |setting: &serde_json::Value| format!("--set {}={} ", setting["key"], setting["default"]);
    let flags: String = listed["settings"].as_array().unwrap().iter().map(flag).collect();
    assert!(flags.contains(r#""stream.slots"="4096""#));
    assert!(folder.render(&format!("ring.vgeo --size 64x64 {flags}")).1 == folder.render("ring.vgeo --size 64x64").1);
}

#[test]
fn bash_completes_commands_and_flags_and_the_version_prints() {
    let folder = Folder::new();
    folder.write("vgeo.bash", folder.run("completions bash").out);
    for (words, nth, completed) in [
        ("vgeo ren", 1, "render"),
        ("vgeo render --dep", 2, "--depth"),
        ("vgeo render --mode wire", 3, "wireframe"),
        ("vgeo render --depth vg", 3, "vgeo.bash"),
        ("vgeo render --set vg", 3, "vg"),
    ] {
        let script = format!(
            "source vgeo.bash; COMP_WORDS=({words}); COMP_CWORD={nth}; \
             _vgeo vgeo ${{COMP_WORDS[{nth}]}} ${{COMP_WORDS[{nth}-1]}}; echo ${{COMPREPLY[@]}}"
        );
        let ran = Ran::from(folder.shell(&format!("bash -c '{script}'")).output().unwrap());
        assert_eq!(ran.out.trim(), completed, "{}", ran.err);
    }
    assert_eq!(folder.run("--version").out, concat!("vgeo ", env!("CARGO_PKG_VERSION"), "\n"));
}
