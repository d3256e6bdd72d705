//! The manual keeps up with the command.

use crate::support::{Folder, Ran};

#[test]
fn the_page_of_settings_is_the_one_that_the_command_prints() {
    let printed = Folder::new().run("settings --markdown").out;
    assert!(printed == include_str!("../../docs/settings.md"), "run: vgeo settings --markdown > docs/settings.md");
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
fn every_command_and_flag_is_in_the_manual_and_every_command_has_examples() {
    let (folder, manual) = (Folder::new(), include_str!("../../docs/command-line.md"));
    let help = folder.run("--help").out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.contains(&"render"));
    for command in commands.into_iter().chain([""]) {
        assert!(manual.contains(&format!("`vgeo {command}")), "{command}");
        let help = folder.run(&format!("{command} --help")).out;
        assert!(help.contains(&format!("Examples:\n  vgeo {command}")), "{command} has no examples");
        let words = help.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        words.filter(|word| word.starts_with("--")).for_each(|flag| assert!(manual.contains(flag), "{command} {flag}"));
    }
}

#[test]
fn every_link_and_picture_of_the_manual_exists() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut broken = Vec::new();
    for page in pages.filter(|page| page.is_file()).chain([root.join("README.md")]) {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let absent = links.filter(|link| !link.contains("://") && !page.parent().unwrap().join(link).exists());
        broken.extend(absent.map(|link| format!("{}: {link}", page.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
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
