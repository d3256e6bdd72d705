//! `vgeo bench`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::HumanBytes;
use serde_json::Value;
use vgeo_container::Location;
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_measure::{BenchReport, BenchRun, BenchScene, Folder, Measurement};

use crate::options::{LightArgs, values};
use crate::output::{Outcome, WrongCall};
use crate::peak;
use crate::progress::watched;
use crate::stage::{conclude, pass_times};
use crate::text::{count, table};

/// Time a fixed set of generated scenes, still and moving
#[derive(Args)]
#[command(after_help = "\
The scenes are a carved panel from close by and whole, a crowd of 3,375 panels, a million urns and ten thousand, the
island, and the demos of caves and blocks, which are also edited.

Examples:
  vgeo bench
  vgeo bench --scene close,crowd --set shade.antialias=off --json
  vgeo bench --scene crowd --model statue.ply --size 1920x1080 -o pictures")]
pub struct Bench {
    /// Run only these scenes [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = scenes(), ignore_case = true)]
    scene: Vec<BenchScene>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1258x646", value_parser = values::size)]
    size: [u32; 2],
    /// Change a setting, as often as needed; `vgeo settings` lists them
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::setting)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    light: LightArgs,
    /// Frames in a lap of the camera's path
    #[arg(long, value_name = "N", default_value_t = usual().frames, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,
    /// Go on with each run, a lap at a time, until its frames have taken this long [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = values::duration)]
    seconds: Option<Duration>,
    /// Triangles in the panel
    #[arg(long, value_name = "N", default_value_t = usual().triangles, value_parser = clap::value_parser!(u32).range(2..=1_000_000_000))]
    triangles: u32,
    /// A mesh or a container for the scenes crowd, million and ten-thousand to repeat
    #[arg(long, value_name = "INPUT", value_hint = clap::ValueHint::FilePath, value_parser = values::input())]
    model: Option<Location>,
    /// A new folder for a picture of the last frame of each run
    #[arg(short, long, value_name = "DIR", value_parser = values::path())]
    output: Option<PathBuf>,
}

fn usual() -> vgeo_measure::Bench {
    vgeo_measure::Bench::default()
}

fn scenes() -> impl TypedValueParser<Value = BenchScene> {
    let named = |word: String| BenchScene::ALL.iter().copied().find(|scene| scene.word().eq_ignore_ascii_case(&word));
    PossibleValuesParser::new(BenchScene::ALL.iter().map(|scene| scene.word()))
        .map(move |word: String| named(word).expect("clap has checked the word"))
}

impl Bench {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let mut bench: vgeo_measure::Bench = usual();
        bench.scenes.retain(|scene| self.scene.is_empty() || self.scene.contains(scene));
        bench.least_time = self.seconds.unwrap_or(bench.least_time);
        (bench.size, bench.settings, bench.model) = (self.size, self.set, self.model);
        (bench.environment, bench.samples) = (self.light.open()?, self.light.samples.unwrap_or(1));
        (bench.frames, bench.triangles) = (self.frames, self.triangles);
        if bench.model.is_some() && !bench.scenes.iter().any(|it| it.takes_a_model()) {
            anyhow::bail!(WrongCall::new(
                "--model is for the scenes crowd, million and ten-thousand, and --scene has none"
            ));
        }
        let pictures: Option<Folder> = self.output.as_deref().map(Folder::create).transpose()?;
        let gpu: Gpu = Gpu::new(gpu)?;
        let report: BenchReport = watched(|watcher| bench.run(&gpu, pictures, watcher))?;

        let (mut json, peak): (Value, Option<u64>) = (report.json(), peak::resident_bytes());
        json["peak_memory_bytes"] = peak.into();
        let names: Vec<String> = report.runs.iter().map(name_of).collect();
        let measured: Vec<(&str, &Measurement)> =
            names.iter().map(String::as_str).zip(report.runs.iter().map(|run| &run.measurement)).collect();
        let text: String =
            [heading(&report, peak) + &ratios(&report.runs), figures(&report.runs), pass_times(&measured)].join("\n");
        let empty = report.runs.iter().find(|run| run.covered_pixels == 0);
        let empty =
            empty.map(|run| format!("{}: the picture is empty, as {}", name_of(run), run.measurement.why_empty()));
        let outcome: Outcome = Outcome::new(json, text).failing(empty);
        Ok(conclude(&gpu, &"the benchmark", measured.into_iter().map(|(_, run)| run), outcome))
    }
}

fn name_of(run: &BenchRun) -> String {
    format!("{}, {}", run.scene.word(), if run.moving { "moving" } else { "still" })
}

fn heading(report: &BenchReport, peak: Option<u64>) -> String {
    let [width, height]: [u32; 2] = report.bench.size;
    let build = |(triangles, time): (u64, Duration)| {
        format!("{} triangles, generated and built in {:.1} s", count(triangles), time.as_secs_f64())
    };
    let rows: [(&str, Option<String>); 5] = [
        ("Device", Some(report.device.name.clone())),
        ("Driver", Some(report.device.driver.clone())),
        ("Picture", Some(format!("{width}x{height}"))),
        ("Panel", report.build.map(build)),
        ("Memory", peak.map(|bytes| format!("{} at the process's peak", HumanBytes(bytes)))),
    ];
    table(&rows.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])).collect::<Vec<[String; 2]>>())
}

/// The figures that hold one time against another.
fn ratios(runs: &[BenchRun]) -> String {
    let frame = |scene| runs.iter().find(|run| run.scene == scene).map(|run| run.measurement.frame_ms());
    let many = frame(BenchScene::Million).zip(frame(BenchScene::TenThousand));
    let many =
        many.map(|(more, fewer)| format!("A million instances take {:.1} times the frame of 10,000.\n", more / fewer));
    let edits = runs.iter().filter_map(|run| {
        let (scene, edit) = (run.scene.word(), run.edit?);
        let (shown, share) = (edit.shown_ms, edit.afresh_ms / edit.shown_ms);
        Some(format!("An edit of {scene} shows in {shown:.0} ms, 1/{share:.1} of building its view afresh.\n"))
    });
    many.into_iter().chain(edits).collect()
}

fn figures(runs: &[BenchRun]) -> String {
    let headings = [
        "Scene",
        "Frames",
        "Median, ms",
        "Worst, ms",
        "Lowest fps",
        "Triangles",
        "Device, MiB",
        "Pages",
        "Settled, ms",
    ];
    let rows = runs.iter().map(|run| {
        [
            name_of(run),
            count(run.frames_ms.len() as u64),
            format!("{:.2}", run.measurement.frame_ms()),
            format!("{:.2}", run.measurement.frame_spread_ms[1]),
            format!("{:.1}", run.lowest_fps()),
            count(run.triangles),
            count(run.device_bytes.div_ceil(1 << 20)),
            run.measurement.counters.iter().find(|it| it.0 == "pages_needed").map(|it| count(it.1)).unwrap_or_default(),
            run.settled_ms.map(|ms| format!("{ms:.0}")).unwrap_or_default(),
        ]
    });
    table(&[headings.map(String::from)].into_iter().chain(rows).collect::<Vec<[String; 9]>>())
}
