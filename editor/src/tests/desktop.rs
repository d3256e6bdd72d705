//! An X server of a test's own, and an editor on it that xdotool drives.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use egui::{Pos2, Rect};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{AtomEnum, PropMode};
use x11rb::wrapper::ConnectionExt;

use super::rig;

const SIZE: [usize; 2] = [1280, 720];

/// A process that ends with the test.
pub struct Running(pub Child);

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
    let mut launch = rig::launch(folder.as_ref(), &inputs.split_whitespace().collect::<Vec<_>>());
    launch.settings.extend(std::env::var("VGEO_TEST_TUNING").map(|tuning| ("device.tuning".into(), tuning)));
    crate::run(launch).unwrap_or_else(|error| panic!("{error}"));
}

pub fn editor(folder: &Path, inputs: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "tests::desktop::editor_process", "--ignored", "--nocapture"]);
    command.env("VGEO_TEST_FOLDER", folder).env("VGEO_TEST_INPUTS", inputs).env("VGEO_CACHE", folder.join("cache"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command.env_remove("WINIT_X11_SCALE_FACTOR").stdout(Stdio::null());
    command
}

/// The same with a tuning, and with the loader of `fixtures/watching_loader.cpp`.
pub fn watched_editor(folder: &Path, inputs: &str, tuning: &str) -> Command {
    fs::write(folder.join("loader.cpp"), include_str!("fixtures/watching_loader.cpp")).unwrap();
    let mut compiler = Command::new("g++");
    compiler.current_dir(folder).args(["-shared", "-fPIC", "loader.cpp", "-ldl", "-o", "loader.so"]);
    assert!(compiler.status().unwrap().success());
    let mut command = editor(folder, inputs);
    command.env("LD_PRELOAD", folder.join("loader.so")).env("VGEO_TEST_TUNING", tuning);
    command
}

/// How often the watched editor of a folder has called a Vulkan function.
pub fn calls(folder: &Path, name: &str) -> usize {
    fs::read_to_string(folder.join("calls")).unwrap_or_default().lines().filter(|line| *line == name).count()
}

pub struct Desktop {
    editor: Option<Running>,
    _server: Running,
    display: String,
    folder: PathBuf,
    pub window: String,
}

impl Desktop {
    pub fn new(folder: &Path) -> Self {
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
    pub fn set_dpi(&self, dpi: u32) {
        let (server, screen) = x11rb::connect(Some(&self.display)).unwrap();
        for window in [server.setup().roots[screen].root].into_iter().chain(self.window.parse()) {
            let (name, text) = (AtomEnum::RESOURCE_MANAGER, format!("Xft.dpi: {dpi}\n"));
            let change = server.change_property8(PropMode::REPLACE, window, name, AtomEnum::STRING, text.as_bytes());
            change.unwrap().check().unwrap();
        }
    }

    pub fn start(&mut self, mut command: Command) {
        let log = File::options().create(true).append(true).open(self.folder.join("log")).unwrap();
        self.editor = Some(Running(command.env("DISPLAY", &self.display).stderr(log).spawn().unwrap()));
        self.until(|desktop| !desktop.xdotool("search --onlyvisible --name vgeo").is_empty());
        self.window = self.xdotool("search --onlyvisible --name vgeo");
        self.xdotool(&format!("windowfocus {}", self.window));
    }

    pub fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8(output.expect("xdotool is installed").stdout).unwrap().trim().to_owned()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap()
    }

    #[track_caller]
    pub fn until(&self, holds: impl Fn(&Self) -> bool) {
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

    pub fn calls(&self, name: &str) -> usize {
        calls(&self.folder, name)
    }

    /// Waits until a watched editor has stopped painting.
    pub fn until_idle(&self) {
        self.until(|desktop| {
            let before = desktop.calls("vkQueuePresentKHR");
            std::thread::sleep(Duration::from_millis(1500));
            desktop.calls("vkQueuePresentKHR") == before
        });
    }

    pub fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.window))
    }

    /// The green of a part of the screen, from the server's own file, which ends with the pixels.
    pub fn pixels(&self, rect: Rect) -> Vec<u8> {
        let dump = fs::read(self.folder.join("Xvfb_screen0")).unwrap();
        let rows = dump[dump.len() - SIZE[0] * SIZE[1] * 4..]
            .chunks(SIZE[0] * 4)
            .take(rect.max.y as usize)
            .skip(rect.min.y as usize);
        rows.flat_map(|row| (rect.min.x as usize..rect.max.x as usize).map(|x| row[x * 4 + 1])).collect()
    }

    /// Presses keys, and waits for the screen to answer.
    pub fn answered(&self, words: &str) {
        let everything = Rect::from_min_size(Pos2::ZERO, [1280.0, 690.0].into());
        let before = self.pixels(everything);
        self.xdotool(words);
        self.until(|desktop| desktop.pixels(everything) != before);
        std::thread::sleep(Duration::from_millis(400));
    }

    pub fn click(&self, at: Pos2) {
        self.answered(&format!("mousemove {:.0} {:.0} sleep 0.3 click 1", at.x, at.y));
    }

    /// Does all of it while the editor stands still, as it does in a slow frame.
    pub fn in_one_frame(&self, words: &str) {
        let editor = self.editor.as_ref().unwrap().0.id();
        let signal = |name: &str| Command::new("sh").args(["-c", &format!("kill -{name} {editor}")]).status();
        assert!(signal("STOP").unwrap().success());
        self.xdotool(words);
        assert!(signal("CONT").unwrap().success());
    }

    pub fn quit(&mut self) {
        self.xdotool("key ctrl+q");
        self.until(|desktop| desktop.xdotool("search --onlyvisible --name vgeo").is_empty());
        assert!(self.editor.as_mut().unwrap().0.wait().unwrap().success(), "{}", self.log());
    }
}

pub fn has_a_model(pixels: &[u8]) -> bool {
    pixels.iter().filter(|green| **green > 130).count() > pixels.len() / 20
}
