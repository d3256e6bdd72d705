use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use egui::{Event, Key, Modifiers};
use vgeo_scene::SceneFile;

use super::rig::{self, Rig};
use crate::command::Command;
use crate::files::inputs_of;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn objects(rig: &mut Rig) -> usize {
    rig.settle();
    rig.state().document().objects.len()
}

#[test]
fn inputs_are_typed_added_dropped_and_pasted() {
    let mut rig = Rig::open(&[]);
    assert!(rig.shows("Open the demo") && rig.state().title() == "vgeo");
    rig.press(Modifiers::COMMAND, Key::O);
    rig.enter("Path", &format!("'{}' ", rig.path("ball.vgeo").display()));
    assert!(objects(&mut rig) == 1 && rig.state().title() == "ball.vgeo - vgeo");
    let row = Dropped(rig.path("row.toml"));
    rig.harness.input_mut().dropped_files.push(Arc::new(row));
    rig.steps();
    assert_eq!(objects(&mut rig), 3);
    rig.send(Event::Paste(format!("file://{}\r\n", rig.path("ball%2Evgeo").display())));
    assert_eq!(objects(&mut rig), 1);
    for _ in 0..2 {
        rig.click("Add…");
        rig.enter("Path", &rig.path("row.toml").display().to_string());
        rig.settle();
    }
    let cameras: Vec<_> = rig.state().document().cameras.iter().map(|named| &named.name).collect();
    assert!(cameras == ["front", "front 2"] && rig.counters().instances_total == 7);
}

#[test]
fn paths_are_read_as_people_paste_them() {
    assert_eq!(
        inputs_of("\t\"a b.ply\" \r\n\r\nfile:///c%20d.obj\nhttp://e/f%20g.vgeo"),
        ["a b.ply", "/c d.obj", "http://e/f%20g.vgeo"]
    );
    assert_eq!(Path::new(&inputs_of("~/h.stl")[0]), dirs::home_dir().unwrap().join("h.stl"));
}

#[test]
fn a_load_can_be_cancelled_while_the_panels_go_on() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut rig = Rig::open(&["row.toml"]);
    rig.send(Event::Paste(format!("http://{}/slow.vgeo", silent.local_addr().unwrap())));
    rig.click("Hide left");
    assert!(rig.shows("slow.vgeo: opening") && rig.shows("Show left"));
    rig.click("Cancel");
    assert!(!rig.shows("slow.vgeo"));
    drop(silent);
    assert!(objects(&mut rig) == 3 && rig.state().banner.is_none());
}

#[test]
fn a_container_reloads_when_renamed_over_or_written_in_pieces_and_the_camera_stays() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.key(Key::Num7);
    let camera = rig.state().viewing.camera();
    let has_radius = |radius: f64| {
        move |rig: &Rig| rig.picture().depth_at([0.5, 0.5]).is_some_and(|depth| (8.0 - depth - radius).abs() < 0.05)
    };
    std::fs::write(rig.path("new"), rig::container_of(&rig::sphere_obj(0.5, 20))).unwrap();
    std::fs::rename(rig.path("new"), rig.path("ball.vgeo")).unwrap();
    rig.until(has_radius(0.5));
    let mut file = std::fs::File::create(rig.path("ball.vgeo")).unwrap();
    for (index, piece) in rig::BALL.chunks(rig::BALL.len() / 4).enumerate() {
        file.write_all(piece).unwrap();
        // One pause is long enough for the half-written file to be tried.
        if index == 1 {
            rig.until(|rig| rig.state().banner.is_some());
            assert!(has_radius(0.5)(&rig));
        }
        std::thread::sleep(Duration::from_millis(40));
    }
    rig.until(has_radius(1.0));
    assert!(rig.state().viewing.camera() == camera && rig.state().banner.is_none() && !rig.state().is_unsaved());
}

#[test]
fn an_added_scene_leaves_the_settings_and_overrides_and_says_so() {
    let mut rig = Rig::open(&["row.toml"]);
    let mut other = SceneFile::load(&rig.path("row.toml")).unwrap();
    (other.settings.lod_threshold, other.overrides.max_distance) = (9.0, Some(1.0));
    other.layers.get_mut("sides").unwrap().hidden = true;
    other.save(&rig.path("other.toml")).unwrap();
    let before = rig.state().document().clone();
    rig.run(Command::Add(vec![rig.path("other.toml").display().to_string()]));
    assert_eq!(objects(&mut rig), 6);
    let after = rig.state().document();
    assert_eq!((after.settings, &after.overrides, &after.layers), (before.settings, &before.overrides, &before.layers));
    assert!(rig.shows("other.toml without its lod.threshold, scene overrides, rules for the layer 'sides'"));
}

#[test]
fn a_missing_source_keeps_its_object_and_loads_when_it_comes() {
    let folder = rig::folder();
    std::fs::rename(folder.path().join("ball.vgeo"), folder.path().join("away")).unwrap();
    let mut rig = Rig::start(folder, &["row.toml"], |_| {});
    assert!(objects(&mut rig) == 3 && rig.shows("A source is missing, so"));
    assert!(rig.view().contains_rect(rig.node("A source is missing, so its objects are not drawn.").rect()));
    std::fs::rename(rig.path("away"), rig.path("ball.vgeo")).unwrap();
    rig.until(|rig| rig.counters().instances_drawn == 3);
    assert!(!rig.shows("A source is missing, so") && !rig.shows("Preparing the first picture"));
}

#[test]
fn unsaved_work_is_asked_about_and_saving_never_replaces_a_mesh() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    rig.key(Key::K);
    rig.run(Command::Open(vec![rig.path("row.toml").display().to_string()]));
    rig.settle();
    rig.click("Cancel");
    assert!(objects(&mut rig) == 1 && rig.state().title() == "ball.vgeo* - vgeo");

    rig.press(Modifiers::COMMAND, Key::Q);
    rig.click("Save changes");
    rig.enter("Path", &rig.path("no/such/folder").display().to_string());
    rig.until(|rig| rig.shows("cannot be written"));
    assert!(!rig.editor().closed && rig.state().is_unsaved());
    rig.click("Cancel");

    rig.press(Modifiers::COMMAND, Key::Q);
    rig.key(Key::Enter);
    rig.enter("Path", &rig.path("ball.vgeo").display().to_string());
    rig.until(|rig| rig.harness.state().as_ref().unwrap().closed);
    assert_eq!(SceneFile::load(&rig.path("ball.vgeo.toml")).unwrap().cameras.len(), 1);
    assert_eq!(std::fs::read(rig.path("ball.vgeo")).unwrap(), *rig::BALL);
    assert!(rig.restart(&[]).state().dialog.is_none());
}

#[test]
fn changed_shaders_are_used_and_a_broken_one_leaves_the_last_good() {
    let folder = rig::folder();
    let shaders = folder.path().join("shaders");
    rig::copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../shaders"), &shaders);
    let mut rig = Rig::start(folder, &["row.toml"], |launch| launch.shaders = Some(shaders.clone()));
    rig.editor().state.viewing.mode = vgeo_scene::Mode::Normals;
    let middle = |rig: &Rig| rig.image()[(rig.image().width() / 2, rig.image().height() / 2)];
    rig.until(|rig| middle(rig).b() > 250);

    let file = shaders.join("shade/overlay.comp");
    let flipped = std::fs::read_to_string(&file).unwrap().replace("normal / 2 + 0.5", "0.5 - normal / 2");
    std::fs::write(&file, &flipped).unwrap();
    rig.until(|rig| middle(rig).b() < 5);
    std::fs::write(&file, format!("{flipped}\nnot glsl")).unwrap();
    rig.until(|rig| rig.shows("does not compile") && rig.shows("overlay.comp"));
    rig.click("Hide left");
    rig.settle();
    assert!(middle(&rig).b() < 5 && rig.counters().instances_drawn == 2);
    std::fs::write(&file, flipped).unwrap();
    rig.until(|rig| !rig.shows("does not compile"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_scene_in_a_folder_whose_name_is_not_utf8_is_dropped_recovered_and_saved() {
    use std::os::unix::ffi::OsStrExt;
    let mut rig = Rig::open(&[]);
    let folder = rig.folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    rig::copy(rig::folder().path(), &folder);
    rig.harness.input_mut().dropped_files.push(Arc::new(Dropped(folder.join("row.toml"))));
    rig.until(|rig| rig.shows("Hide left"));
    rig.click("Hide left");
    rig.until(|rig| std::fs::read_dir(rig.path("state/recovery")).is_ok_and(|entries| entries.count() == 2));
    let mut rig = rig.restart(&[]);
    rig.click("Recover");
    assert!(objects(&mut rig) == 3 && rig.counters().instances_drawn == 2);
    rig.press(Modifiers::COMMAND, Key::S);
    rig.until(|rig| !rig.state().is_unsaved());
    assert!(SceneFile::load(&folder.join("row.toml")).unwrap().objects[1].hidden);
}
