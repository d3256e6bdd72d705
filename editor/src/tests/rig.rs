//! An editor with no window, on the real Vulkan driver, with validation on.

use std::f64::consts::PI;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use egui::{ColorImage, Event, Id, Key, Modifiers, PointerButton, Pos2, Rect};
use egui_kittest::kittest::Queryable;
use egui_kittest::{Harness, Node};
use tempfile::TempDir;
use vgeo_frame::Counters;
use vgeo_gpu::GpuOptions;
use vgeo_scene::{Object, SceneFile};

use crate::Launch;
use crate::action::Action;
use crate::app::Editor;
use crate::command::Command;
use crate::panels::Pane;
use crate::render::Picture;
use crate::state::State;

/// A sphere about the origin, of `4 * rings * rings` triangles or a few fewer.
pub fn sphere_obj(radius: f64, rings: usize) -> String {
    let (mut text, around) = (String::new(), 2 * rings);
    for (ring, step) in (0..=rings).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        let (down, round) = (PI * ring as f64 / rings as f64, PI * step as f64 / rings as f64);
        let [x, y, z] = [down.sin() * round.sin(), down.cos(), down.sin() * round.cos()].map(|unit| unit * radius);
        writeln!(text, "v {x:.6} {y:.6} {z:.6}").unwrap();
    }
    for (ring, step) in (0..rings).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        let at = |down: usize, round: usize| (ring + down) * around + (step + round) % around + 1;
        writeln!(text, "f {} {} {} {}", at(0, 0), at(1, 0), at(1, 1), at(0, 1)).unwrap();
    }
    text
}

pub fn container_of(obj: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let (mesh, built) = (folder.path().join("in.obj"), folder.path().join("out.vgeo"));
    std::fs::write(&mesh, obj).unwrap();
    vgeo_builder::build_file(&mesh, &built, &Default::default(), &|_| true).unwrap();
    std::fs::read(built).unwrap()
}

/// A unit sphere with several levels and pages.
pub static BALL: LazyLock<Vec<u8>> = LazyLock::new(|| container_of(&sphere_obj(1.0, 80)));

/// Three balls in a row, and a camera that looks at the middle one.
pub const ROW: &str = r#"version = 1
[[layer]]
name = "sides"
overrides = { never_unload = true }
[[object]]
name = "middle"
source = "ball.vgeo"
[[object]]
name = "left"
source = "ball.vgeo"
position = [-3, 0, 0]
layer = "sides"
[[object]]
name = "right"
source = "ball.vgeo"
position = [3, 0, 0]
layer = "sides"
[[camera]]
name = "front"
eye = [0, 0, 8]
target = [0, 0, 0]
"#;

/// A folder that holds `ball.vgeo` and `row.toml`.
pub fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("ball.vgeo"), &*BALL).unwrap();
    std::fs::write(folder.path().join("row.toml"), ROW).unwrap();
    folder
}

pub fn json(path: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Copies a folder, with all that is in it.
pub fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            _ = std::fs::copy(entry.path(), target).unwrap()
        }
    }
}

pub fn launch(folder: &Path, inputs: &[&str]) -> Launch {
    let mut gpu = GpuOptions::default();
    gpu.validate = true;
    Launch {
        inputs: inputs.iter().map(|name| folder.join(name).display().to_string()).collect(),
        gpu,
        state: Some(folder.join("state")),
        samples: Some(1),
        ..Default::default()
    }
}

pub struct Rig {
    pub harness: Harness<'static, Option<Editor>>,
    pub folder: TempDir,
}

impl Rig {
    pub fn open(inputs: &[&str]) -> Self {
        Self::start(folder(), inputs, |_| {})
    }

    /// On `scene.toml`, which has these objects and `ROW`'s camera. Each mesh is an OBJ's name and text.
    pub fn with(meshes: &[(&str, &str)], objects: &str) -> Self {
        let (folder, camera) = (folder(), &ROW[ROW.find("[[camera]]").unwrap()..]);
        for (name, obj) in meshes {
            std::fs::write(folder.path().join(name).with_extension("vgeo"), container_of(obj)).unwrap();
        }
        std::fs::write(folder.path().join("scene.toml"), format!("{objects}\n{camera}")).unwrap();
        Self::start(folder, &["scene.toml"], |_| {})
    }

    pub fn start(folder: TempDir, inputs: &[&str], change: impl FnOnce(&mut Launch)) -> Self {
        let mut launch = launch(folder.path(), inputs);
        change(&mut launch);
        let harness = Harness::builder().with_size([1280.0, 720.0]).with_step_dt(0.05).build_ui_state(
            move |ui, editor: &mut Option<Editor>| match editor {
                // The harness puts a margin round what it is given, and the window does not.
                Some(editor) => {
                    editor.frame(&mut ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect())));
                    // One step of the harness may be several frames, and it keeps only the last one's output.
                    for command in ui.output(|output| output.commands.clone()) {
                        if let egui::OutputCommand::CopyText(text) = command {
                            ui.data_mut(|data| data.insert_temp(Id::new("copied"), text));
                        }
                    }
                }
                None => *editor = Some(Editor::new(ui.ctx(), launch.clone())),
            },
            None,
        );
        let mut rig = Self { harness, folder };
        rig.steps();
        rig.settle();
        rig
    }

    /// Ends the editor as a crash would, and starts another on the same folder.
    pub fn restart(mut self, inputs: &[&str]) -> Self {
        *self.harness.state_mut() = None;
        Self::start(std::mem::replace(&mut self.folder, TempDir::new().unwrap()), inputs, |_| {})
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn editor(&mut self) -> &mut Editor {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn state(&self) -> &State {
        &self.harness.state().as_ref().unwrap().state
    }

    pub fn object(&self, name: &str) -> &Object {
        self.state().document().objects.iter().map(|(_, object)| object).find(|object| object.name == name).unwrap()
    }

    pub fn picture(&self) -> &Picture {
        &self.state().frame.as_ref().unwrap().pictures[0]
    }

    pub fn image(&self) -> &Arc<ColorImage> {
        self.picture().image().unwrap()
    }

    pub fn counters(&self) -> Counters {
        self.picture().report.counters
    }

    pub fn steps(&mut self) {
        self.harness.run_steps(3);
    }

    /// The last text that was put on the clipboard.
    pub fn copied(&self) -> String {
        self.harness.ctx.data(|data| data.get_temp(Id::new("copied"))).unwrap_or_default()
    }

    #[track_caller]
    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            let said: Vec<_> = self.state().messages.iter().map(|message| &message.text).collect();
            assert!(began.elapsed().as_secs() < 180, "it never happened; the editor said {said:?}");
            std::thread::sleep(Duration::from_millis(15));
            self.steps();
        }
        self.steps();
    }

    /// Waits for the loads, and then for a settled picture of all that has been asked.
    #[track_caller]
    pub fn settle(&mut self) {
        self.until(|rig| rig.state().tasks.is_empty());
        self.until(|rig| !rig.state().drawing);
        assert_eq!((&self.state().undrawn, &self.state().stopped), (&None, &None));
    }

    pub fn run(&mut self, command: Command) {
        self.editor().run(command);
        self.steps();
    }

    pub fn reveal(&mut self, pane: Pane) {
        self.run(Command::Reveal(pane));
    }

    /// The last, since a dialog, a menu or a panel comes after the tool bar.
    #[track_caller]
    pub fn node<'a>(&'a self, label: &'a str) -> Node<'a> {
        self.harness.get_all_by_label(label).last().unwrap()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.node(label).click_accesskit();
        self.steps();
    }

    #[track_caller]
    pub fn enter(&mut self, label: &str, text: &str) {
        self.type_in(label, text);
        self.key(Key::Enter);
    }

    /// Types, and stays in the field.
    #[track_caller]
    pub fn type_in(&mut self, label: &str, text: &str) {
        self.node(label).focus();
        self.steps();
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(text.to_owned()));
    }

    pub fn choose(&mut self, list: &str, word: &str) {
        self.click(list);
        self.harness.get_all_by_role_and_label(egui::accesskit::Role::Button, word).last().unwrap().click_accesskit();
        self.steps();
    }

    pub fn run_job(&mut self, button: &str) {
        self.click(button);
        self.settle();
        assert_eq!(self.state().banner, None);
    }

    pub fn look_from(&mut self, eye: [f64; 3], target: [f64; 3]) {
        let camera = vgeo_scene::Camera::looking_at(eye.into(), target.into());
        self.run(Command::View(Box::new(move |viewing| viewing.look_through(camera))));
        self.settle();
    }

    pub fn pixels(&self, side: usize) -> Vec<u8> {
        let image = self.state().frame.as_ref().unwrap().pictures[side].image().unwrap();
        image.pixels.iter().flat_map(|it| it.to_array()).collect()
    }

    /// Whether `ROW`'s camera sees a surface where it would see each of these points of the X axis.
    pub fn sees<const N: usize>(&mut self, along: [f32; N]) -> [bool; N] {
        self.settle();
        along.map(|x| {
            let at = (self.place_of([x, 0.0, 0.0]) - self.view().min) / self.view().size();
            self.picture().depth_at(at.into()).is_some()
        })
    }

    /// Clicks two points with the ruler.
    pub fn measure(&mut self, ends: [[f32; 3]; 2]) {
        self.key(Key::M);
        self.pin(&ends);
    }

    /// Clicks points, each once the one before has been taken.
    pub fn pin(&mut self, points: &[[f32; 3]]) {
        for &point in points {
            let count = self.state().viewing.draft.len();
            self.click_at(self.place_of(point));
            self.until(|rig| rig.state().viewing.draft.len() != count);
        }
    }

    /// Of each ruler.
    pub fn lengths(&self) -> Vec<f64> {
        let State { history, sources, viewing, .. } = self.state();
        let place = |pin| history.present().place_of(pin, sources, viewing.seconds).unwrap();
        history
            .present()
            .annotations
            .gauges
            .iter()
            .map(|it| place(&it.points[0]).distance(place(&it.points[1])))
            .collect()
    }

    /// Each edit changes the document, and is one step to undo and to redo. Then all of them survive a crash, and saving.
    #[track_caller]
    pub fn keeps(mut self, scene: &str, edits: &[&dyn Fn(&mut Self)]) -> Self {
        let text = |rig: &Self| rig.state().document().to_file().to_text(&rig.path(scene));
        for (nth, edit) in edits.iter().enumerate() {
            let before = text(&self);
            edit(&mut self);
            self.until(|rig| text(rig) != before);
            self.settle();
            let after = text(&self);
            for (action, wanted) in [(Action::Undo, before), (Action::Redo, after)] {
                self.run(Command::Act(action));
                self.settle();
                assert_eq!(text(&self), wanted, "edit {nth}");
            }
        }
        let kept = text(&self);
        self.until(|rig| {
            let mut files = std::fs::read_dir(rig.path("state/recovery")).into_iter().flatten();
            files.any(|it| SceneFile::load(&it.unwrap().path()).is_ok_and(|it| it.to_text(&rig.path(scene)) == kept))
        });
        self = self.restart(&[scene]);
        self.run_job("Recover");
        assert_eq!(text(&self), kept);
        self.press(Modifiers::COMMAND, Key::S);
        self.until(|rig| !rig.state().is_unsaved());
        assert_eq!(std::fs::read_to_string(self.path(scene)).unwrap(), kept);
        self
    }

    /// A file that a panel has saved.
    #[track_caller]
    pub fn saved(&self, name: &str) -> String {
        std::fs::read_to_string(self.path("vgeo-captures").join(name)).unwrap()
    }

    pub fn recovery_files(&self) -> usize {
        let entries = std::fs::read_dir(self.path("state/recovery")).into_iter().flatten().flatten();
        entries.filter(|entry| entry.path().extension().is_some_and(|end| end == "toml")).count()
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.steps();
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.steps();
    }

    pub fn view(&self) -> Rect {
        self.node("Picture").rect()
    }

    /// Where the default lens at `ROW`'s camera shows a point, worked out apart from the editor.
    pub fn place_of(&self, [x, y, z]: [f32; 3]) -> Pos2 {
        let focal = self.view().height() / 2.0 / 25_f32.to_radians().tan();
        self.view().center() + egui::vec2(x, -y) * focal / (8.0 - z)
    }

    pub fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.harness.event(Event::PointerMoved(pos));
        self.send(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    pub fn click_at(&mut self, at: Pos2) {
        [true, false].into_iter().for_each(|pressed| self.button(at, PointerButton::Primary, pressed));
    }

    pub fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        self.button(from, button, true);
        (1..=4).for_each(|step| self.send(Event::PointerMoved(from.lerp(to, step as f32 / 4.0))));
        self.button(to, button, false);
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        let said = self.harness.state().iter().flat_map(|editor| &editor.state.messages).map(|message| &message.text);
        let complaints: Vec<_> = said.filter(|text| text.starts_with("validation")).collect();
        assert!(complaints.is_empty() || std::thread::panicking(), "{complaints:?}");
    }
}
