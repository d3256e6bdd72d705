//! The real window, on an X server of the test's own, driven by xdotool.

use std::f64::consts::PI;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use egui::{Pos2, Rect};
use glam::DVec3;
use vgeo_scene::SceneFile;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, PropMode};
use x11rb::wrapper::ConnectionExt;

use super::rig::{self, Rig};

const SIZE: [usize; 2] = [1280, 720];

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Not a test: the editor that the others start, in a process of its own.
#[test]
#[ignore = "started by the window tests"]
fn editor_process() {
    let Some(folder) = std::env::var_os("VGEO_TEST_FOLDER") else { return };
    let inputs = std::env::var("VGEO_TEST_INPUTS").unwrap();
    let outcome = crate::run(rig::launch(folder.as_ref(), &inputs.split_whitespace().collect::<Vec<_>>()));
    outcome.unwrap_or_else(|error| panic!("{error}"));
}

fn editor(folder: &Path, inputs: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "tests::window::editor_process", "--ignored", "--nocapture"]);
    command.env("VGEO_TEST_FOLDER", folder).env("VGEO_TEST_INPUTS", inputs).env("VGEO_CACHE", folder.join("cache"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command.env_remove("WINIT_X11_SCALE_FACTOR").stdout(Stdio::null());
    command
}

struct Desktop {
    editor: Option<Running>,
    _server: Running,
    display: String,
    folder: PathBuf,
    window: String,
}

impl Desktop {
    fn new(folder: &Path) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x720x24", "-fbdir"])
            .arg(folder);
        let mut server =
            Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let desktop = Self {
            editor: None,
            _server: server,
            display: format!(":{number}"),
            folder: folder.into(),
            window: String::new(),
        };
        desktop.set_dpi(96);
        desktop
    }

    /// With no settings daemon to tell it, the editor's window hears of it by a property of its own.
    fn set_dpi(&self, dpi: u32) {
        let (server, screen) = x11rb::connect(Some(&self.display)).unwrap();
        for window in [server.setup().roots[screen].root].into_iter().chain(self.window.parse()) {
            let (name, text) = (AtomEnum::RESOURCE_MANAGER, format!("Xft.dpi: {dpi}\n"));
            let change = server.change_property8(PropMode::REPLACE, window, name, AtomEnum::STRING, text.as_bytes());
            change.unwrap().check().unwrap();
        }
    }

    fn start(&mut self, mut command: Command) {
        let log = File::options().create(true).append(true).open(self.folder.join("log")).unwrap();
        self.editor = Some(Running(command.env("DISPLAY", &self.display).stderr(log).spawn().unwrap()));
        self.until(|desktop| !desktop.xdotool("search --onlyvisible --name vgeo").is_empty());
        self.window = self.xdotool("search --onlyvisible --name vgeo");
        self.xdotool(&format!("windowfocus {}", self.window));
    }

    fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap().trim().to_owned()
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap()
    }

    #[track_caller]
    fn until(&self, holds: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            assert!(
                began.elapsed().as_secs() < 60,
                "it never happened; the title is '{}'\n{}",
                self.title(),
                self.log()
            );
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.window))
    }

    /// The green of a part of the screen, from the server's own file, which ends with the pixels.
    fn pixels(&self, rect: Rect) -> Vec<u8> {
        let dump = fs::read(self.folder.join("Xvfb_screen0")).unwrap();
        let rows = dump[dump.len() - SIZE[0] * SIZE[1] * 4..]
            .chunks(SIZE[0] * 4)
            .take(rect.max.y as usize)
            .skip(rect.min.y as usize);
        rows.flat_map(|row| (rect.min.x as usize..rect.max.x as usize).map(|x| row[x * 4 + 1])).collect()
    }

    /// Presses keys, and waits for the screen to answer.
    fn answered(&self, words: &str) {
        let everything = Rect::from_min_size(Pos2::ZERO, [1280.0, 690.0].into());
        let before = self.pixels(everything);
        self.xdotool(words);
        self.until(|desktop| desktop.pixels(everything) != before);
        std::thread::sleep(Duration::from_millis(400));
    }

    fn click(&self, at: Pos2) {
        self.answered(&format!("mousemove {:.0} {:.0} sleep 0.3 click 1", at.x, at.y));
    }

    /// Does all of it while the editor stands still, as it does in a slow frame.
    fn in_one_frame(&self, words: &str) {
        let editor = self.editor.as_ref().unwrap().0.id();
        let signal = |name: &str| Command::new("sh").args(["-c", &format!("kill -{name} {editor}")]).status();
        assert!(signal("STOP").unwrap().success());
        self.xdotool(words);
        assert!(signal("CONT").unwrap().success());
    }

    fn quit(&mut self) {
        self.xdotool("key ctrl+q");
        assert!(self.editor.as_mut().unwrap().0.wait().unwrap().success(), "{}", self.log());
    }
}

fn has_a_model(pixels: &[u8]) -> bool {
    pixels.iter().filter(|green| **green > 130).count() > pixels.len() / 20
}

#[test]
fn the_window_opens_orbits_toggles_a_cull_saves_a_camera_saves_and_reopens() {
    // The same layout with no window says where things are, and what the picture should be.
    let mut rig = Rig::open(&["ball.vgeo"]);
    let (view, switch) = (rig.view(), rig.node("cull.box").rect().center());
    let (middle, folder) = (view.shrink(80.0), rig::folder());
    let path = |name: &str| folder.path().join(name);
    fs::write(path("egg.obj"), rig::sphere_obj(1.0, 40) + "v 0 0 0\nv 1.5 0 0\nv 0 1.5 0\nf -3 -2 -1\n").unwrap();
    let mut desktop = Desktop::new(folder.path());
    desktop.start(editor(folder.path(), ""));
    desktop.until(|desktop| desktop.pixels(view).iter().any(|green| *green > 200));

    desktop.answered("key ctrl+o");
    desktop.xdotool(&format!("type {}", path("egg.obj").display()));
    desktop.xdotool("key Return");
    desktop.until(|desktop| desktop.title() == "egg.obj - vgeo" && has_a_model(&desktop.pixels(middle)));
    let Pos2 { x, y } = view.center();
    desktop.answered(&format!(
        "mousemove {x:.0} {y:.0} sleep 0.3 mousedown 1 sleep 0.5 mousemove {:.0} {y:.0}",
        x + 150.0
    ));
    desktop.xdotool("mouseup 1");
    desktop.click(switch);
    desktop.xdotool("mousemove 600 10 key k");
    desktop.until(|desktop| desktop.title() == "egg.obj* - vgeo");
    desktop.answered("key ctrl+s");
    desktop.xdotool("key Return");
    desktop.until(|desktop| desktop.title() == "egg.toml - vgeo");
    desktop.quit();
    let saved = SceneFile::load(&path("egg.toml")).unwrap();
    assert!(!saved.settings.cull_box && saved.cameras[0].camera.basis().z_axis.x < -0.5, "{saved:?}");

    let built = fs::read_dir(path("cache"))
        .unwrap()
        .flatten()
        .map(|entry| entry.path())
        .find(|path| path.extension().is_some_and(|end| end == "vgeo"));
    fs::copy(built.unwrap(), rig.path("egg.vgeo")).unwrap();
    fs::write(rig.path("egg.toml"), fs::read_to_string(path("egg.toml")).unwrap().replace("egg.obj", "egg.vgeo"))
        .unwrap();
    rig.send(egui::Event::Paste(rig.path("egg.toml").display().to_string()));
    rig.settle();
    let image = rig.picture().image.region(&middle.translate(-view.min.to_vec2()), None);
    let is_the_picture = |desktop: &Desktop| {
        desktop.pixels(middle).iter().zip(&image.pixels).all(|(shown, drawn)| shown.abs_diff(drawn.g()) <= 1)
    };
    desktop.start(editor(folder.path(), "egg.toml"));
    desktop.until(is_the_picture);

    let window = desktop.window.clone();
    for size in ["1 1", "700 300", "33 900", "1279 719", "2 2", "1280 720"] {
        desktop.xdotool(&format!("windowsize {window} {size} sleep 0.1"));
    }
    desktop.xdotool(&format!("windowunmap {window} sleep 0.2 windowmap --sync {window} windowfocus {window}"));
    desktop.until(is_the_picture);
    desktop.set_dpi(48);
    desktop.until(|desktop| desktop.xdotool(&format!("getwindowgeometry {window}")).ends_with("640x360"));
    desktop.until(|desktop| has_a_model(&desktop.pixels(middle * 0.5)));
    desktop.set_dpi(96);
    desktop.until(is_the_picture);
    fs::write(path("egg.obj"), rig::sphere_obj(0.05, 8)).unwrap();
    desktop.until(|desktop| !has_a_model(&desktop.pixels(middle)));
    desktop.quit();
    assert!(!desktop.log().contains("validation"), "{}", desktop.log());
}

#[test]
fn a_slow_frame_keeps_a_drag_and_a_click_where_they_were_made() {
    let (rig, folder) = (Rig::open(&["row.toml"]), rig::folder());
    let (Pos2 { x, y }, switch) = (rig.view().center().round(), rig.node("cull.box").rect().center().round());
    let mut desktop = Desktop::new(folder.path());
    desktop.start(editor(folder.path(), "row.toml"));
    desktop.until(|desktop| has_a_model(&desktop.pixels(Rect::from_center_size(Pos2 { x, y }, [100.0; 2].into()))));

    let drag = format!("mousemove {x} {y} mousedown 1 mousemove {} {y} mouseup 1", x + 150.0);
    desktop.in_one_frame(&format!("{drag} mousemove {} {} click 1 mousemove 600 10 key k", switch.x, switch.y));
    desktop.until(|desktop| desktop.title() == "row.toml* - vgeo");
    desktop.xdotool("key ctrl+s");
    desktop.until(|desktop| desktop.title() == "row.toml - vgeo");
    desktop.quit();
    let saved = SceneFile::load(&folder.path().join("row.toml")).unwrap();
    // 450 points are half a turn.
    let (back, turned) = (saved.cameras.last().unwrap().camera.basis().z_axis, DVec3::Z.rotate_y(-PI / 3.0));
    assert!(back.abs_diff_eq(turned, 1e-3) && !saved.settings.cull_box, "{back}, {}", saved.settings.cull_box);
}

#[test]
fn after_a_lost_device_the_scene_is_in_a_recovery_file_and_drawing_starts_again() {
    let (view, folder) = (Rig::open(&["row.toml"]).view(), rig::folder());
    let path = |name: &str| folder.path().join(name);
    fs::write(path("loader.cpp"), include_str!("fixtures/losing_loader.cpp")).unwrap();
    let compiled = Command::new("g++")
        .current_dir(folder.path())
        .args(["-shared", "-fPIC", "loader.cpp", "-ldl", "-o", "loader.so"])
        .status();
    assert!(compiled.unwrap().success());
    let mut command = editor(folder.path(), "row.toml");
    command.env("LD_PRELOAD", path("loader.so")).env("LOSE_DEVICES_WHEN", path("lose"));
    let mut desktop = Desktop::new(folder.path());
    desktop.start(command);
    let middle = Rect::from_center_size(view.center(), [100.0, 100.0].into());
    desktop.until(|desktop| has_a_model(&desktop.pixels(middle)));

    fs::write(path("lose"), "").unwrap();
    desktop.xdotool("key 7");
    let recovery =
        || fs::read_dir(path("state/recovery")).ok()?.flatten().find_map(|entry| SceneFile::load(&entry.path()).ok());
    desktop.until(|_| recovery().is_some_and(|scene| scene.objects.len() == 3));
    desktop.xdotool("sleep 1 key F5 key 3");
    // From the side, the nearest ball is much larger than the middle one was.
    let beside = Rect::from_center_size(view.center() + egui::vec2(-70.0, -20.0), [10.0, 10.0].into());
    desktop.until(|desktop| has_a_model(&desktop.pixels(beside)));
    desktop.quit();
}

#[test]
fn with_no_display_it_points_to_render() {
    let folder = rig::folder();
    let output = editor(folder.path(), "row.toml").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("`vgeo render INPUT"));
}
