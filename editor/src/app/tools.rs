//! What each measuring tool does on its own thread, with a copy of the scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::ColorImage;
use vgeo_frame::ViewOptions;
use vgeo_gpu::Gpu;
use vgeo_import::Allowed;
use vgeo_measure::{
    Alignment, Audit, Capture, Comparison, Deviation, FILM, Folder, MeasureError, Measurement, Outlines, Pose,
};
use vgeo_measure::{Profile, Reel, Shares, Shot, Side, Stage, Sweep, Timing, Watcher, tell};
use vgeo_scene::Quantity;

use crate::measuring::{Counted, Occasion, Outcome, Plan, Profiled, ScanPair, Swept, Viewpoints};
use crate::panels::Pane;
use crate::render::{self, SideB};
use crate::ui::{counted, sentence};

pub enum Finding {
    Audit {
        audit: Arc<Audit>,
        maps: [ColorImage; 2],
        of: Occasion,
    },
    Sweep(Swept),
    Count(Counted),
    Profile(Profiled),
    Deviation {
        measured: Arc<(Deviation, Shot)>,
        map: ColorImage,
    },
    Alignment(ScanPair, Alignment),
    Outcome(Outcome),
    /// The folder into which a finding was saved.
    Written(PathBuf),
}

/// What a job starts from.
pub struct Bench {
    pub stage: Stage,
    pub options: ViewOptions,
    pub plan: Plan,
    pub results: PathBuf,
}

impl Bench {
    fn poses(&self) -> Result<Vec<Pose>, MeasureError> {
        self.plan.poses(&self.stage.scene, self.options.camera)
    }
}

/// Claims `KIND-1` in a folder, or the first such name that is free.
pub fn claim(results: &Path, kind: &str) -> Result<(PathBuf, Folder), MeasureError> {
    let mut names = (1_u64..).map(|number| results.join(format!("{kind}-{number}")));
    let path: PathBuf = names.find(|path| path.symlink_metadata().is_err()).expect("there are more numbers than files");
    Folder::create(&path).map(|folder| (path, folder))
}

/// Why pictures are not all that was asked, each reason once.
fn doubts<'a>(measurements: impl IntoIterator<Item = &'a Measurement>) -> Vec<(bool, String)> {
    let mut all: Vec<(bool, String)> = Vec::new();
    for measured in measurements {
        let unsettled = (!measured.settled).then_some("streaming did not settle, so a picture is coarser than asked");
        for doubt in measured.warnings.iter().map(String::as_str).chain(unsettled).map(|text| (true, sentence(text))) {
            all.extend((!all.contains(&doubt)).then_some(doubt));
        }
    }
    all
}

pub fn audit(mut bench: Bench, of: Occasion, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let audit = Audit::take(&mut bench.stage, &bench.options, watcher)?;
    let size = audit.shot.options.size.map(|side| side as usize);
    let maps = [audit.picture.map(), audit.heat_map()].map(|map| ColorImage::from_rgba_premultiplied(size, &map));
    Ok(Finding::Audit { audit: Arc::new(audit), maps, of })
}

pub fn sweep(mut bench: Bench, of: Occasion, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    bench.stage.timing.frames = Timing::COMPARED_FRAMES;
    let poses = bench.poses()?;
    let sweep = Sweep::take(&mut bench.stage, &bench.options, &poses, &bench.plan.variations(), watcher)?;
    Ok(Finding::Sweep(Swept { sweep: Arc::new(sweep), of, from: bench.plan.from }))
}

pub fn capture(mut bench: Bench, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let (poses, (path, folder)) = (bench.poses()?, claim(&bench.results, "capture")?);
    bench.options.size = bench.plan.size.unwrap_or(bench.options.size);
    let bundle = bench.plan.bundle.then_some(Allowed::Beside(bench.plan.allowed));
    let shots = vgeo_measure::capture(&mut bench.stage, &bench.options, &poses, bundle.as_ref(), folder, watcher)?;
    let mut lines: Vec<(bool, String)> = vec![(false, format!("Wrote {}.", counted(shots.len() as u64, "picture")))];
    let empty = shots.iter().filter(|shot| shot.empty).take(10);
    lines.extend(empty.map(|shot| (true, format!("{} is empty, as no surface is in view.", shot.picture))));
    lines.extend(doubts(shots.iter().map(|shot| &shot.measurement)));
    Ok(Finding::Outcome(Outcome::of_capture(path, lines)))
}

pub fn report(bench: Bench, side_b: SideB, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let (poses, (path, folder)) = (bench.poses()?, claim(&bench.results, "compare")?);
    let stage: Stage = Stage::new(bench.stage.gpu(), side_b.stage.to_scene()?)?;
    let mut sides: [Side; 2] = [bench.stage, stage].map(|stage| Side { stage, options: bench.options.clone() });
    sides[1].options.settings = side_b.settings;
    sides.iter_mut().for_each(|side| side.stage.timing.frames = Timing::COMPARED_FRAMES);
    let moving: bool = bench.plan.moving && matches!(bench.plan.from, Viewpoints::Path(_));
    let mut comparison = Comparison::take(&mut sides, &poses, moving, watcher)?;
    comparison.summary_size = bench.plan.summary_size;
    comparison.save(&mut sides, folder)?;
    let (flip, worst) = (comparison.difference.flip_mean, &comparison.steps[comparison.worst].name);
    let at: String = if poses.len() > 1 { format!(" at '{worst}', the worst step") } else { String::new() };
    let mut lines: Vec<(bool, String)> =
        vec![(false, format!("Wrote report.html, summary.png and summary.md. The mean FLIP is {flip:.5}{at}."))];
    lines.extend(doubts(comparison.steps.iter().flat_map(|step| &step.sides)));
    let markdown = std::fs::read_to_string(path.join("summary.md")).ok();
    Ok(Finding::Outcome(Outcome { markdown, ..Outcome::of_capture(path, lines) }))
}

pub fn replay(gpu: &Gpu, path: PathBuf, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let replay = Capture::open(&path, watcher)?.replay(gpu, Timing::default(), None, watcher)?;
    let verdict: &str =
        if replay.is_same() { "Every pixel is as it was." } else { "The picture is not the one that was captured." };
    let mut lines: Vec<(bool, String)> = vec![(!replay.is_same(), verdict.to_owned())];
    lines.extend(replay.differences.iter().take(100).map(|difference| (true, difference.clone())));
    Ok(Finding::Outcome(Outcome::of_capture(path, lines)))
}

pub fn count_culls(mut bench: Bench, of: Occasion, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let poses = Plan::default().poses(&bench.stage.scene, bench.options.camera)?;
    Ok(Finding::Count(Counted { shares: Shares::count(&mut bench.stage, &bench.options, &poses, watcher)?, of }))
}

pub fn profile(mut bench: Bench, of: Occasion, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    bench.stage.timing.frames = Timing::COMPARED_FRAMES;
    let poses = bench.poses()?;
    let profile = Profile::take(&mut bench.stage, &bench.options, &poses, watcher)?;
    let doubts = doubts(&profile.measurements).into_iter().map(|(_, text)| text).collect();
    Ok(Finding::Profile(Profiled { profile: Arc::new(profile), doubts, of, from: bench.plan.from }))
}

pub fn still(mut bench: Bench, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let (path, folder) = claim(&bench.results, "still")?;
    let size @ [width, height] = bench.plan.size.unwrap_or(bench.options.size);
    bench.options.size = size;
    let (_, mut shot) = bench.stage.shoot(&bench.options)?;
    if bench.plan.present.is_labelled {
        shot.label(&bench.stage.scene);
    }
    tell(watcher, "writing", "still.png", [1, 1])?;
    folder.keep_picture("still.png", size, &shot.picture)?;
    let lines = [(false, format!("Wrote still.png, {width}×{height}."))].into_iter().chain(doubts([&shot.measurement]));
    Ok(Finding::Outcome(Outcome { path, lines: lines.collect(), pane: Pane::Present, markdown: None }))
}

pub fn film(mut bench: Bench, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let (present, scene) = (&bench.plan.present, &bench.stage.scene);
    let poses = match &present.path {
        Some(name) => Pose::along(scene, name, Some(Pose::frames_in(scene.path(name)?.seconds(), present.fps)?))?,
        None => {
            let frames = Pose::frames_in(present.turn_seconds, present.fps)?;
            Pose::round(&bench.options.camera, [scene.world.time(), present.turn_seconds], frames)
        }
    };
    bench.options.size = bench.plan.size.unwrap_or(bench.options.size.map(|side| side & !1));
    let (reel, (path, folder)) =
        (Reel { poses: &poses, fps: present.fps, is_labelled: present.is_labelled }, claim(&bench.results, "film")?);
    let frames = vgeo_measure::film(&mut bench.stage, &bench.options, reel, folder, watcher)?;
    let lines = [(false, format!("Wrote {FILM}, {}.", counted(frames.len() as u64, "frame")))]
        .into_iter()
        .chain(doubts(&frames));
    Ok(Finding::Outcome(Outcome { path, lines: lines.collect(), pane: Pane::Present, markdown: None }))
}

/// The bench shows the reference alone.
pub fn deviation(mut bench: Bench, scan: render::Stage, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    (bench.options.samples, bench.options.mode) = (1, Default::default());
    let (scan, (_, shot)) = (scan.to_scene()?, bench.stage.shoot(&bench.options)?);
    let deviation =
        Deviation::measure([&bench.stage.scene.world, &scan.world], &shot, bench.plan.scans.range, watcher)?;
    let map = ColorImage::from_rgba_premultiplied(
        shot.options.size.map(|side| side as usize),
        &deviation.colours(&shot, [0; 4]),
    );
    Ok(Finding::Deviation { measured: Arc::new((deviation, shot)), map })
}

pub fn align(pair: ScanPair, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let [reference, scan] = [pair.alone(0).to_scene()?, pair.alone(1).to_scene()?];
    Ok(Finding::Alignment(pair, Alignment::find([&reference.world, &scan.world], watcher)?))
}

pub fn outlines(
    shown: render::Stage,
    view: &ViewOptions,
    results: &Path,
    watcher: Watcher<'_>,
) -> Result<Finding, MeasureError> {
    let (scene, (path, folder)) = (shown.to_scene()?, claim(results, "section")?);
    let outlines = Outlines::cut(&scene.world, &view.sections, view.category_mask, watcher)?;
    outlines.save_both(scene.annotations.unit, folder)?;
    let text = |kind: Quantity, value: f64| scene.annotations.text_of(kind, value);
    let longest = outlines.lines.iter().take(8).map(|line| {
        let inside = line.area().map_or("open".to_owned(), |area| format!("round {}", text(Quantity::Area, area)));
        format!("Plane {}: {} long, {inside}", line.plane + 1, text(Quantity::Length, line.length()))
    });
    let wrote = format!("Wrote outlines.svg and outlines.dxf, with {}.", counted(outlines.lines.len() as u64, "line"));
    let lines = [wrote].into_iter().chain(longest).map(|line| (false, line)).collect();
    Ok(Finding::Outcome(Outcome { path, lines, pane: Pane::Sections, markdown: None }))
}
