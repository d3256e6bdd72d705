//! No edit is lost, whether it was made in the editor or outside it.

use std::fs;

use egui::{Event, Key, Modifiers};
use vgeo_scene::SceneFile;

use super::rig::{self, Rig};
use crate::command::Command;
use crate::state::{Dialog, Next};

fn renamed() -> String {
    rig::ROW.replace("middle", "centre").replace('\n', "\r\n")
}

fn text_of(rig: &Rig, name: &str) -> String {
    fs::read_to_string(rig.path(name)).unwrap()
}

fn pressed(modifiers: Modifiers, key: Key) -> [Event; 2] {
    [true, false].map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers })
}

/// All in one frame, as a quick typist's keys reach a slow device.
fn type_at_once(rig: &mut Rig, before: &[Event], text: &str, after: &[Event]) {
    let letters = text.chars().map(|letter| Event::Text(letter.into()));
    rig.harness.input_mut().events.extend(before.iter().cloned().chain(letters).chain(after.iter().cloned()));
    rig.steps();
}

fn start_typing(rig: &mut Rig, label: &str) {
    rig.node(label).focus();
    rig.steps();
    rig.press(Modifiers::COMMAND, Key::A);
}

/// With "left" hidden here, and "middle" renamed in the file.
fn in_conflict() -> Rig {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("Hide left");
    fs::write(rig.path("row.toml"), renamed()).unwrap();
    rig.until(|rig| rig.shows("Keep mine"));
    rig
}

#[test]
fn a_changed_scene_with_no_edits_reloads_unasked_and_saves_unasked() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.key(Key::Num3);
    let camera = rig.state().viewing.camera();
    fs::write(rig.path("row.toml"), renamed()).unwrap();
    rig.until(|rig| rig.shows("Hide centre"));
    assert!(rig.state().viewing.camera() == camera && !rig.state().is_unsaved());
    rig.key(Key::K);
    let twice = [pressed(Modifiers::COMMAND, Key::S), pressed(Modifiers::COMMAND, Key::S)].concat();
    type_at_once(&mut rig, &twice, "", &[]);
    rig.until(|rig| !rig.state().is_unsaved());
    rig.press(Modifiers::COMMAND, Key::Q);
    assert!(rig.state().dialog.is_none() && rig.editor().closed);
}

#[test]
fn edits_outlive_an_outside_change_and_saving_asks_before_it_replaces_that() {
    let mut rig = in_conflict();
    rig.key(Key::Enter);
    rig.click("Keep mine");
    assert!(rig.shows("Show left") && rig.shows("Hide middle") && rig.state().title() == "row.toml* - vgeo");

    rig.press(Modifiers::COMMAND, Key::Q);
    rig.click("Save changes");
    rig.until(|rig| rig.shows("has been changed outside"));
    rig.key(Key::Enter);
    assert!(!rig.editor().closed && text_of(&rig, "row.toml") == renamed());
    rig.click("Replace");
    rig.until(|rig| rig.harness.state().as_ref().unwrap().closed);
    let saved = SceneFile::load(&rig.path("row.toml")).unwrap();
    assert!(saved.objects[0].name == "middle" && saved.objects[1].hidden);
}

#[test]
fn edits_in_conflict_are_recovered_and_still_do_not_replace_the_file_unasked() {
    let mut rig = in_conflict();
    let is_scene = |entry: fs::DirEntry| entry.path().extension().is_some_and(|end| end == "toml");
    rig.until(|rig| fs::read_dir(rig.path("state/recovery")).into_iter().flatten().flatten().any(is_scene));
    let mut rig = rig.restart(&[]);
    rig.click("Recover");
    rig.until(|rig| rig.shows("Show left"));
    rig.press(Modifiers::COMMAND, Key::S);
    rig.until(|rig| rig.shows("has been changed outside"));
    assert_eq!(text_of(&rig, "row.toml"), renamed());
}

#[test]
fn reload_takes_the_outside_change_and_undo_brings_the_edits_back() {
    let mut rig = in_conflict();
    let edited = rig.state().document().clone();
    rig.click("Reload");
    assert!(rig.shows("Hide centre") && rig.shows("Hide left") && !rig.state().is_unsaved());
    rig.press(Modifiers::COMMAND, Key::Z);
    assert!(*rig.state().document() == edited && rig.state().is_unsaved());
}

#[test]
fn saving_asks_before_it_replaces_an_outside_edit_that_does_not_load() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("Hide left");
    fs::write(rig.path("row.toml"), format!("{}\n[[half done", rig::ROW)).unwrap();
    rig.press(Modifiers::COMMAND, Key::S);
    rig.until(|rig| rig.shows("has been changed outside"));
    rig.click("Cancel");
    assert!(text_of(&rig, "row.toml").ends_with("half done") && rig.state().is_unsaved());
}

#[test]
fn enter_does_not_replace_another_scene() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    fs::write(rig.path("ball.toml"), rig::ROW).unwrap();
    rig.press(Modifiers::COMMAND, Key::S);
    rig.key(Key::Enter);
    rig.until(|rig| rig.shows("Replace ball.toml?"));
    rig.key(Key::Enter);
    rig.click("Choose another name");
    assert_eq!(rig.state().typed, rig.path("ball.toml").display().to_string());
    rig.enter("Path", &rig.path("other").display().to_string());
    rig.until(|rig| rig.state().title() == "other.toml - vgeo");
    assert_eq!(text_of(&rig, "ball.toml"), rig::ROW);
}

#[test]
fn a_read_only_scene_and_a_file_of_another_kind_are_never_replaced() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("Hide left");
    let mut permissions = fs::metadata(rig.path("row.toml")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(rig.path("row.toml"), permissions).unwrap();
    let others = [("recipe.toml", "[world]\nseed = 1\n"), ("Cargo.toml", "[package]\nname = 'mine'\n")];
    others.iter().for_each(|(name, text)| fs::write(rig.path(name), text).unwrap());
    for (name, text) in others.into_iter().chain([("row.toml", rig::ROW)]) {
        rig.run(Command::SaveAs(rig.path(name), Next::Nothing));
        rig.until(|rig| rig.state().dialog.is_some());
        assert!(matches!(rig.state().dialog, Some(Dialog::SaveAgain { .. })), "{name}");
        assert!(text_of(&rig, name) == text && rig.state().is_unsaved());
        rig.click("Cancel");
    }
}

#[test]
fn a_failed_save_as_keeps_the_typed_path_and_says_why() {
    let mut rig = Rig::open(&["row.toml"]);
    let path = rig.path("new/scene.toml").display().to_string();
    rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    rig.enter("Path", &path);
    rig.until(|rig| rig.shows("Save the scene") && rig.shows("cannot be written"));
    assert_eq!(rig.state().typed, path);
    fs::create_dir(rig.path("new")).unwrap();
    rig.key(Key::Enter);
    rig.until(|rig| rig.state().title() == "scene.toml - vgeo");
}

#[test]
fn saving_takes_the_value_that_is_being_typed() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("middle");
    let saved = |rig: &Rig| SceneFile::load(&rig.path("row.toml")).unwrap().objects.remove(0);
    start_typing(&mut rig, "Position Y");
    type_at_once(&mut rig, &[], "2.5", &pressed(Modifiers::COMMAND, Key::S));
    rig.until(|rig| saved(rig).position.y == 2.5);
    start_typing(&mut rig, "Name");
    rig.send(Event::Text("centre".into()));
    rig.press(Modifiers::COMMAND, Key::S);
    rig.until(|rig| saved(rig).name == "centre");
}

#[test]
fn quitting_asks_about_the_value_that_is_being_typed() {
    let ways: [fn(&mut Rig); 2] = [|rig| rig.press(Modifiers::COMMAND, Key::Q), |rig| rig.editor().close()];
    for quit in ways {
        let mut rig = Rig::open(&["row.toml"]);
        rig.click("middle");
        start_typing(&mut rig, "Position X");
        rig.send(Event::Text("7".into()));
        quit(&mut rig);
        rig.steps();
        assert!(!rig.editor().closed && rig.shows("Save the changes first?"));
        assert_eq!(rig.state().primary().unwrap().1.position.x, 7.0);
    }
}

#[test]
fn a_dialog_gets_the_keys_that_come_with_its_shortcut() {
    let mut rig = Rig::open(&[]);
    let enter = pressed(Modifiers::NONE, Key::Enter);
    let (ball, scene) = (rig.path("ball.vgeo").display().to_string(), rig.path("quick").display().to_string());
    type_at_once(&mut rig, &pressed(Modifiers::COMMAND, Key::O), &ball, &enter);
    rig.until(|rig| rig.state().title() == "ball.vgeo - vgeo");
    rig.key(Key::K);
    type_at_once(&mut rig, &[pressed(Modifiers::COMMAND, Key::Q), enter.clone()].concat(), &scene, &enter);
    rig.until(|rig| rig.harness.state().as_ref().unwrap().closed);
    assert_eq!(SceneFile::load(&rig.path("quick.toml")).unwrap().cameras.len(), 1);
}

#[test]
fn a_load_that_ends_waits_for_the_open_dialog() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("Hide left");
    rig.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    rig.run(Command::Open(vec![rig.path("ball.vgeo").display().to_string()]));
    rig.settle();
    assert!(matches!(rig.state().dialog, Some(Dialog::SaveAs(_))));
    rig.enter("Path", &rig.path("kept").display().to_string());
    rig.until(|rig| rig.state().title() == "ball.vgeo - vgeo");
    assert!(SceneFile::load(&rig.path("kept.toml")).unwrap().objects[1].hidden);
}
