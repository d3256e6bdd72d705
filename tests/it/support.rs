//! A folder to run the command in, and readers for what it writes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use serde_json::Value;
use tempfile::TempDir;

use crate::mesh::Mesh;

/// All of the ring, in a small picture.
pub const WHOLE: &str = "--eye 0.4,1.6,3 --target 0,0,0 --size 320x200";
/// So near the ring that most of it is out of view.
pub const CLOSE: &str = "--eye 1.05,0.1,0.7 --target 1,0,0 --size 320x200";

pub struct Folder(TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, err }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}\n{}", self.out, self.err))
    }

    /// It ended with this status, and its last words were one line with all of `words` in it.
    #[track_caller]
    pub fn failed(self, status: i32, words: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.err);
        let errors: Vec<&str> = self.err.lines().filter(|line| line.starts_with("error: ")).collect();
        // Windows joins paths with a backslash.
        let has = |word: &&str| errors[0].contains(word) || errors[0].replace('\\', "/").contains(word);
        assert!(errors.len() == 1 && words.iter().all(has), "{words:?}: {}", self.err);
        assert!(!self.err.contains("validation layer"), "{}", self.err);
        self
    }
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `ring.vgeo` in it, built from [`Mesh::ring`].
    pub fn with_ring() -> Self {
        static BUILT: OnceLock<Vec<u8>> = OnceLock::new();
        let built = BUILT.get_or_init(|| {
            let folder = Self::new();
            folder.write("ring.ply", Mesh::ring().ply());
            folder.json("build ring.ply -o ring.vgeo");
            folder.read("ring.vgeo")
        });
        let folder = Self::new();
        folder.write("ring.vgeo", built);
        folder
    }

    /// The same with `yard.toml`: a ring, a small one hidden behind its front, one behind the camera `front`, one past
    /// its distance, and one that is hidden.
    pub fn with_yard() -> Self {
        let folder = Self::with_ring();
        folder.write("yard.toml", include_str!("../fixtures/yard.toml"));
        folder
    }

    pub fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.at(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names in one of its folders, sorted, without the cache.
    pub fn list(&self, name: &str) -> Vec<String> {
        let names = fs::read_dir(self.at(name)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|name| name != "cache").collect();
        names.sort();
        names
    }

    /// Every file in and below one of its folders, without the cache, by its path from there.
    pub fn contents(&self, name: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in self.list(name) {
            let path = Path::new(name).join(&entry).into_os_string().into_string().unwrap();
            if self.at(&path).is_dir() {
                files.extend(
                    self.contents(&path).into_iter().map(|(below, bytes)| (Path::new(&entry).join(below), bytes)),
                );
            } else {
                files.insert(entry.into(), self.read(&path));
            }
        }
        files
    }

    /// A shell that runs `script` here, with the command on its path.
    pub fn shell(&self, script: &str) -> Command {
        // `tools/wine-check` names the folder of another.
        let own = Path::new(env!("CARGO_BIN_EXE_vgeo")).parent().unwrap();
        let bin = std::env::var_os("VGEO_TEST_BIN").map_or(own.into(), PathBuf::from);
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.0.path());
        command.env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
        command.env("VGEO_CACHE", self.at("cache")).env("VGEO_VALIDATE", "1").env("NO_PROXY", "127.0.0.1");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.shell(&format!("exec vgeo {arguments}"))
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let ran = self.run(&format!("{arguments} --json"));
        assert_eq!(ran.status, Some(0), "vgeo {arguments}: {}", ran.err);
        ran.json()
    }

    pub fn picture(&self, name: &str) -> image::RgbImage {
        image::open(self.at(name)).unwrap().to_rgb8()
    }

    pub fn depth(&self, name: &str) -> Vec<f32> {
        let image = exr::prelude::read_first_flat_layer_from_file(self.at(name)).unwrap();
        let [channel] = &image.layer_data.channel_data.list[..] else { panic!("it has several channels") };
        assert_eq!(channel.name.to_string(), "Z");
        let exr::prelude::FlatSamples::F32(depths) = &channel.sample_data else { panic!("Z is not f32") };
        depths.clone()
    }

    /// Renders, and gives the report and the depth.
    #[track_caller]
    pub fn render(&self, arguments: &str) -> (Value, Vec<f32>) {
        (self.json(&format!("render {arguments} -o out.png --depth out.exr")), self.depth("out.exr"))
    }
}

#[track_caller]
pub fn counter(report: &Value, name: &str) -> u64 {
    report["counters"][name].as_u64().unwrap_or_else(|| panic!("no counter {name} in {report}"))
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

pub fn covered(depth: &[f32]) -> usize {
    depth.iter().filter(|&&depth| depth != 0.0).count()
}

/// The share of the pixels that either covers on which two depth buffers agree, to a relative `tolerance`.
pub fn agreement(one: &[f32], other: &[f32], tolerance: f32) -> f64 {
    assert_eq!(one.len(), other.len());
    let pairs = || one.iter().zip(other).filter(|(one, other)| **one != 0.0 || **other != 0.0);
    let agreeing = pairs().filter(|(one, other)| (*one - *other).abs() <= tolerance * one.max(**other)).count();
    agreeing as f64 / pairs().count() as f64
}
