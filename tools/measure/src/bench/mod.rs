//! The benchmark: generated scenes, each timed still and moving. `docs/performance.md` gives its method.

mod edit;
mod panel;
mod run;
mod scenes;

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use vgeo_builder::{BuildOptions, MeshSink, build_with};
use vgeo_container::{Container, Location};
use vgeo_frame::{Settled, View, ViewOptions};
use vgeo_gpu::{DeviceInfo, Gpu};
use vgeo_scene::{Camera, DEMO, Model};
use vgeo_terrain::Recipe;

use crate::progress::tell;
use crate::{Folder, MeasureError, Progress, Shot, Stage, Stopwatch, Watcher, open_source};
pub use edit::EditTime;
pub use run::BenchRun;
pub use scenes::BenchScene;
use scenes::Set;

/// What to run. Only runs with the same options can be compared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bench {
    /// In order.
    pub scenes: Vec<BenchScene>,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// Keys and values, over each scene's own settings.
    pub settings: Vec<(String, String)>,
    /// Frames in a lap of the camera's path.
    pub frames: u32,
    /// A run goes on, a lap at a time, until its frames have taken this long.
    pub least_time: Duration,
    /// Of the panel.
    pub triangles: u32,
    /// A source for the crowd and the fields of urns to repeat, in place of the panel and the urn.
    pub model: Option<Location>,
    /// Lights every scene.
    pub environment: Option<std::sync::Arc<vgeo_scene::Environment>>,
    /// Of each pixel.
    pub samples: u32,
}

/// What a benchmark measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BenchReport {
    /// What it ran on.
    pub device: DeviceInfo,
    /// What was asked for.
    pub bench: Bench,
    /// The panel's triangles, and the time that it took to generate and build, if a scene needed it.
    pub build: Option<(u64, Duration)>,
    /// Each scene, still and then moving.
    pub runs: Vec<BenchRun>,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            scenes: BenchScene::ALL.to_vec(),
            size: [1258, 646],
            settings: Vec::new(),
            frames: 40,
            least_time: Duration::from_secs(2),
            triangles: 2_800_000,
            model: None,
            environment: None,
            samples: 1,
        }
    }
}

impl Bench {
    /// Runs each scene on a renderer of its own. `pictures` gets a PNG of the last frame of each run.
    pub fn run(
        self,
        gpu: &Gpu,
        mut pictures: Option<Folder>,
        watcher: Watcher<'_>,
    ) -> Result<BenchReport, MeasureError> {
        let model = self.model.as_ref().map(|model| open_source(model.expose_secrets(), watcher)).transpose()?;
        let warnings = match (&self.model, model.as_ref().and_then(Model::container)) {
            (Some(name), Some(built)) => built.summary().warnings.iter().map(|it| format!("{name}: {it}")).collect(),
            _ => Vec::new(),
        };
        let mut built: Option<(Arc<Container>, Duration)> = None;
        let mut panel = || -> Result<Arc<Container>, MeasureError> {
            let known = built.take().map_or_else(|| self.build_panel(watcher), Ok)?;
            Ok(built.insert(known).0.clone())
        };
        let mut runs: Vec<BenchRun> = Vec::new();
        for &scene in &self.scenes {
            let repeated = || model.clone().map_or_else(|| open_source(DEMO, watcher), Ok);
            let mut open = || match scene {
                BenchScene::Close => Set::close(panel()?),
                BenchScene::Whole => Set::whole(panel()?),
                BenchScene::Crowd => Set::crowd(model.clone().map_or_else(|| panel().map(Into::into), Ok)?),
                BenchScene::Million => Set::field(repeated()?, 1000),
                BenchScene::TenThousand => Set::field(repeated()?, 100),
                BenchScene::Terrain => Set::terrain(Recipe::ISLAND, "shore", watcher),
                BenchScene::Caves => Set::terrain("demo:caves", "mouth", watcher),
                BenchScene::Blocks => Set::terrain("demo:blocks", "mouth", watcher),
            };
            let mut set = open()?;
            let (path, mut options) = (set.path(), ViewOptions::new(set.camera, self.size));
            (options.settings, options.samples) = (set.scene.settings, self.samples);
            set.scene.world.set_environment(self.environment.clone());
            self.settings.iter().try_for_each(|(key, value)| options.settings.set(key, value))?;
            let (start, mut stage, mut view) = (Instant::now(), Stage::new(gpu, set.scene)?, View::new(options));
            let settled = stage.renderer.settle(&mut stage.scene.world, &mut [&mut view], stage.timing.timeout)?;
            let settled_ms = start.elapsed().as_secs_f64() * 1e3;
            for (path, motion) in [(None, "still"), (Some(&path as &dyn Fn(f64) -> Camera), "moving")] {
                let go_on = || tell(watcher, "timing", scene.word(), [runs.len(), 2 * self.scenes.len()]);
                let (mut run, shot) = self.time(scene, (&mut stage, &mut view, settled), path, go_on)?;
                if path.is_none() {
                    run.settled_ms = Some(settled_ms);
                    if matches!(scene, BenchScene::Caves | BenchScene::Blocks) {
                        run.edit = Some(EditTime::take(&mut stage, &mut view, open()?.scene)?);
                    }
                }
                if scene.takes_a_model() {
                    run.measurement.warnings.extend_from_slice(&warnings);
                }
                if let Some(folder) = &mut pictures {
                    folder.write_png(&format!("{}-{motion}.png", scene.word()), self.size, &shot.picture)?;
                }
                runs.push(run);
            }
        }
        pictures.map(Folder::finish).transpose()?;
        let build = built.map(|(panel, time)| (panel.summary().source_triangles, time));
        Ok(BenchReport { device: gpu.info().clone(), bench: self, build, runs })
    }

    fn build_panel(&self, watcher: Watcher<'_>) -> Result<(Arc<Container>, Duration), MeasureError> {
        let (start, source): (Instant, &str) = (Instant::now(), "the panel");
        let building =
            |at: vgeo_builder::Progress| watcher(Progress { source, stage: at.stage, fraction: at.fraction });
        let generate = |sink: &mut dyn MeshSink| panel::generate(self.triangles, sink);
        // The name is in use only from the end of the build until the file is open, so no signal leaves it behind.
        let name = tempfile::Builder::new().prefix("vgeo-panel-").rand_bytes(16).make(|_| Ok(()));
        let path = name.map_err(MeasureError::writing(&std::env::temp_dir()))?.into_temp_path();
        build_with(source, generate, &path, &BuildOptions::default(), &building)?;
        let time: Duration = start.elapsed();
        Ok((Arc::new(Container::open_path(&path)?), time))
    }

    fn time(
        &self,
        scene: BenchScene,
        (stage, view, settled): (&mut Stage, &mut View, Settled),
        path: Option<&dyn Fn(f64) -> Camera>,
        go_on: impl Fn() -> Result<(), MeasureError>,
    ) -> Result<(BenchRun, Shot), MeasureError> {
        let (mut stopwatch, lap): (Stopwatch, u32) = (Stopwatch::default(), self.frames.max(1));
        let (mut frames_ms, mut triangles, mut device_bytes): (Vec<f64>, Vec<u64>, u64) = Default::default();
        while frames_ms.is_empty() || frames_ms.iter().sum::<f64>() < self.least_time.as_secs_f64() * 1e3 {
            for frame in 0..lap {
                go_on()?;
                view.options.camera = path.map_or(view.options.camera, |path| path(f64::from(frame) / f64::from(lap)));
                frames_ms.push(stopwatch.time(&mut stage.renderer, &mut stage.scene.world, view)?);
                triangles.push(view.report().counters.triangles_drawn);
                device_bytes = device_bytes.max(stage.gpu().allocated_bytes());
            }
        }
        triangles.sort_unstable();
        let measurement = stopwatch.read(&mut stage.renderer, view, settled.settled, settled.frames);
        let shot: Shot = stage.read(view, measurement)?;
        let run = BenchRun {
            scene,
            moving: path.is_some(),
            measurement: shot.measurement.clone(),
            frames_ms,
            triangles: triangles[triangles.len() / 2],
            device_bytes,
            covered_pixels: shot.covered_pixels(),
            settled_ms: None,
            edit: None,
        };
        Ok((run, shot))
    }
}

impl BenchReport {
    /// The object that `vgeo bench --json` prints.
    pub fn json(&self) -> Value {
        let settings = self.bench.settings.iter().map(|(key, value)| (key.clone(), value.clone()));
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "device": self.device.name,
            "driver": self.device.driver,
            "size": self.bench.size,
            "settings": settings.collect::<Value>(),
            "model": self.bench.model.as_ref().map(Location::public),
            "build": self.build.map(|(triangles, time)| json!({ "triangles": triangles, "seconds": time.as_secs_f64() })),
            "runs": self.runs.iter().map(|run| run.json(&self.device.name)).collect::<Value>(),
        })
    }
}
