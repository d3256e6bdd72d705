//! Runs the measuring tools. Those that draw by themselves do so with a renderer of their own, from a copy of the scene.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use egui::{ColorImage, Context, TextureOptions};
use vgeo_frame::ViewOptions;
use vgeo_gpu::Gpu;
use vgeo_import::{Allowed, Cause, ImportError};
use vgeo_measure::{Audit, Capture, Comparison, Folder, MeasureError, Measurement, Pose, Side, Stage, Sweep};
use vgeo_measure::{Timing, Watcher};

use super::jobs::{Ended, Jobs, Message};
use super::reopening::revisit;
use crate::command::{Command, Commands};
use crate::files::{Purpose, Task};
use crate::measuring::{Audited, Job, Occasion, Outcome, Plan, Swept, Viewpoints};
use crate::panels::Pane;
use crate::render::{Device, SideB};
use crate::state::{Dialog, NOT_ON_A_PREVIEW, Severity, State};
use crate::ui::{counted, sentence};

const WRITERS: [&str; 2] = ["capture", "report"];

#[derive(Default)]
pub struct Measuring {
    /// Held by the one job that is drawing, so that none disturbs another's times or claims its folder.
    turn: Arc<Mutex<()>>,
}

/// What a job found, and what the validation layers said of it.
pub struct Measured {
    finding: Finding,
    complaints: Vec<String>,
}

enum Finding {
    Audit {
        audit: Arc<Audit>,
        maps: [ColorImage; 2],
        of: Occasion,
    },
    Sweep(Swept),
    Outcome(Outcome),
    /// The folder of an audit or a sweep that was saved.
    Written(PathBuf),
}

/// What a job starts from.
struct Bench {
    stage: Stage,
    options: ViewOptions,
    plan: Plan,
    results: PathBuf,
}

impl Bench {
    fn poses(&self) -> Result<Vec<Pose>, MeasureError> {
        self.plan.poses(&self.stage.scene, self.options.camera)
    }
}

/// Claims `KIND-1` in a folder, or the first such name that is free.
fn claim(results: &Path, kind: &str) -> Result<(PathBuf, Folder), MeasureError> {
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

impl Measuring {
    pub fn start(&self, state: &mut State, jobs: &mut Jobs, device: Device, job: Job, out: &mut Commands) {
        if state.sources.has_previews() && !matches!(job, Job::SaveAudit | Job::SaveSweep | Job::Replay(_)) {
            return state.say(Severity::Error, NOT_ON_A_PREVIEW);
        }
        // A job that can fail is often a second try, and then the first one's error has been dealt with.
        if state.stopped.is_none() && !matches!(job, Job::Explain(_) | Job::Compare | Job::Revisit(_)) {
            state.banner = None;
        }
        match job {
            Job::Explain(about) => out.push(Command::Explain(about)),
            Job::Audit => {
                out.push(Command::Reveal(Pane::Audit));
                let of = Occasion::now(state);
                self.on_a_bench(state, jobs, device, "audit", |bench, watcher| audit(bench, of, watcher));
            }
            Job::Compare => {
                let viewing = &mut state.viewing;
                (viewing.cameras[0], viewing.active, viewing.split) = (viewing.camera(), 0, false);
                viewing.comparing ^= true;
                viewing.comparing.then(|| out.push(Command::Reveal(Pane::Compare)));
            }
            Job::CompareWith(input) => out.push(Command::OpenSideB(input)),
            Job::Report => {
                let side_b = state.plan.side_b(state.stage());
                self.on_a_bench(state, jobs, device, "report", |bench, watcher| report(bench, side_b, watcher));
            }
            Job::Sweep => {
                if let Err(error) = Sweep::check(&state.plan.variations()) {
                    return state.say(Severity::Error, error.to_string());
                }
                let of = Occasion::now(state);
                self.on_a_bench(state, jobs, device, "sweep", |bench, watcher| sweep(bench, of, watcher));
            }
            Job::Capture => self.on_a_bench(state, jobs, device, "capture", capture),
            Job::CaptureWith(path) => {
                state.plan.allowed.push(path);
                out.measure(Job::Capture);
            }
            Job::Replay(path) => {
                self.on_a_device(state, jobs, device, "replay", |gpu, watcher| replay(gpu, path, watcher))
            }
            Job::Revisit(index) => revisit(state, index),
            Job::SaveAudit => {
                let Some(audit) = state.findings.audited.as_ref().map(|it| it.audit.clone()) else { return };
                write(state, jobs, "audit", move |folder| audit.save(folder));
            }
            Job::SaveSweep => {
                let Some(sweep) = state.findings.swept.as_ref().map(|it| it.sweep.clone()) else { return };
                let Plan { max_flip, cost, .. } = state.plan;
                write(state, jobs, "sweep", move |folder| sweep.save(max_flip, cost, folder));
            }
        }
    }

    /// A later job cancels an earlier one of the same name, unless that writes files.
    fn on_a_device(
        &self,
        state: &mut State,
        jobs: &mut Jobs,
        device: Device,
        name: &'static str,
        job: impl FnOnce(&Gpu, Watcher<'_>) -> Result<Finding, MeasureError> + Send + 'static,
    ) {
        let turn = self.turn.clone();
        let job = move |task: &Task| {
            let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
            if task.is_cancelled() {
                return Err(MeasureError::Cancelled);
            }
            let gpu = device.open().map_err(vgeo_frame::RenderError::from)?;
            let finding = job(&gpu, &|progress| task.hear(progress))?;
            // The render thread passes on those of the shared device.
            Ok(Measured {
                finding,
                complaints: if device.is_shared() { Vec::new() } else { gpu.validation_messages() },
            })
        };
        let purpose = (!WRITERS.contains(&name)).then_some(Purpose::Measure(name));
        jobs.start(state, Task::new(purpose, name), job, |ended| Message::Measured(Box::new(ended)));
    }

    fn on_a_bench(
        &self,
        state: &mut State,
        jobs: &mut Jobs,
        device: Device,
        name: &'static str,
        job: impl FnOnce(Bench, Watcher<'_>) -> Result<Finding, MeasureError> + Send + 'static,
    ) {
        if state.viewing.frozen_streaming {
            let doubt = format!("The {name} loads its own pages, so frozen streaming does not hold for it.");
            state.say(Severity::Warning, doubt);
        }
        let is_frozen = state.viewing.frozen_culling.or(state.viewing.frozen_lod).is_some();
        if is_frozen && state.plan.from != Viewpoints::View && name != "audit" {
            state.say(Severity::Warning, format!("Every picture of the {name} shows the frozen camera's cut."));
        }
        let (shown, options, plan, results) =
            (state.stage(), state.options(), state.plan.clone(), state.results_folder());
        let file = state.file.clone().filter(|_| !state.is_unsaved());
        self.on_a_device(state, jobs, device, name, move |gpu, watcher| {
            let mut scene = shown.to_scene()?;
            scene.file = file;
            job(Bench { stage: Stage::new(gpu, scene)?, options, plan, results }, watcher)
        });
    }
}

/// Shows what a job found.
pub fn take(state: &mut State, ended: Ended<Measured>, context: &Context, out: &mut Commands) {
    let Measured { finding, complaints } = match ended.result(state) {
        Ok(measured) => measured,
        Err(MeasureError::Cancelled) => return,
        Err(MeasureError::Unshareable(ImportError { path: mesh, cause: Cause::Outside(file), .. })) => {
            return out.when_free(Command::Dialog(Some(Dialog::Outside { mesh, file })));
        }
        Err(error) => return state.say(Severity::Error, error.to_string()),
    };
    complaints.iter().for_each(|it| state.say(Severity::Warning, format!("validation: {it}")));
    match finding {
        Finding::Audit { audit, maps, of } => {
            let maps = maps.map(|map| context.load_texture("audit", map, TextureOptions::LINEAR));
            state.findings.audited = Some(Audited { audit, maps, of });
        }
        Finding::Sweep(swept) => {
            swept.doubts().for_each(|doubt| state.say(Severity::Warning, doubt));
            state.findings.swept = Some(swept);
        }
        Finding::Outcome(outcome) => {
            for (is_bad, line) in &outcome.lines {
                let severity = if *is_bad { Severity::Warning } else { Severity::Note };
                state.say(severity, format!("{}: {line}", outcome.path.display()));
            }
            state.findings.outcome = Some(outcome);
            out.push(Command::Reveal(Pane::Capture));
        }
        Finding::Written(path) => state.say(Severity::Note, format!("Wrote {}.", path.display())),
    }
}

fn write(
    state: &mut State,
    jobs: &mut Jobs,
    kind: &'static str,
    save: impl FnOnce(Folder) -> Result<(), MeasureError> + Send + 'static,
) {
    let results = state.results_folder();
    let job = move |_: &Task| {
        let (path, folder) = claim(&results, kind)?;
        save(folder).map(|()| Measured { finding: Finding::Written(path), complaints: Vec::new() })
    };
    jobs.start(state, Task::new(None, kind), job, |ended| Message::Measured(Box::new(ended)));
}

fn audit(mut bench: Bench, of: Occasion, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let audit = Audit::take(&mut bench.stage, &bench.options, watcher)?;
    let size = audit.shot.options.size.map(|side| side as usize);
    let maps = [audit.picture.map(), audit.heat_map()].map(|map| ColorImage::from_rgba_premultiplied(size, &map));
    Ok(Finding::Audit { audit: Arc::new(audit), maps, of })
}

fn sweep(mut bench: Bench, of: Occasion, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    bench.stage.timing.frames = Timing::COMPARED_FRAMES;
    let poses = bench.poses()?;
    let sweep = Sweep::take(&mut bench.stage, &bench.options, &poses, &bench.plan.variations(), watcher)?;
    Ok(Finding::Sweep(Swept { sweep: Arc::new(sweep), of, from: bench.plan.from }))
}

fn capture(mut bench: Bench, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let (poses, (path, folder)) = (bench.poses()?, claim(&bench.results, "capture")?);
    bench.options.size = bench.plan.size.unwrap_or(bench.options.size);
    let bundle = bench.plan.bundle.then_some(Allowed::Beside(bench.plan.allowed));
    let shots = vgeo_measure::capture(&mut bench.stage, &bench.options, &poses, bundle.as_ref(), folder, watcher)?;
    let mut lines: Vec<(bool, String)> = vec![(false, format!("Wrote {}.", counted(shots.len() as u64, "picture")))];
    let empty = shots.iter().filter(|shot| shot.empty).take(10);
    lines.extend(empty.map(|shot| (true, format!("{} is empty, as no surface is in view.", shot.picture))));
    lines.extend(doubts(shots.iter().map(|shot| &shot.measurement)));
    Ok(Finding::Outcome(Outcome { path, lines }))
}

fn report(bench: Bench, side_b: SideB, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let (poses, (path, folder)) = (bench.poses()?, claim(&bench.results, "compare")?);
    let stage: Stage = Stage::new(bench.stage.gpu(), side_b.stage.to_scene()?)?;
    let mut sides: [Side; 2] = [bench.stage, stage].map(|stage| Side { stage, options: bench.options.clone() });
    sides[1].options.settings = side_b.settings;
    sides.iter_mut().for_each(|side| side.stage.timing.frames = Timing::COMPARED_FRAMES);
    let moving: bool = bench.plan.moving && matches!(bench.plan.from, Viewpoints::Path(_));
    let comparison: Comparison = Comparison::take(&mut sides, &poses, moving, watcher)?;
    comparison.save(&mut sides, folder)?;
    let (flip, worst) = (comparison.difference.flip_mean, &comparison.steps[comparison.worst].name);
    let at: String = if poses.len() > 1 { format!(" at '{worst}', the worst step") } else { String::new() };
    let mut lines: Vec<(bool, String)> = vec![(false, format!("Wrote report.html. The mean FLIP is {flip:.5}{at}."))];
    lines.extend(doubts(comparison.steps.iter().flat_map(|step| &step.sides)));
    Ok(Finding::Outcome(Outcome { path, lines }))
}

fn replay(gpu: &Gpu, path: PathBuf, watcher: Watcher<'_>) -> Result<Finding, MeasureError> {
    let replay = Capture::open(&path, watcher)?.replay(gpu, Timing::default(), None, watcher)?;
    let verdict: &str =
        if replay.is_same() { "Every pixel is as it was." } else { "The picture is not the one that was captured." };
    let mut lines: Vec<(bool, String)> = vec![(!replay.is_same(), verdict.to_owned())];
    lines.extend(replay.differences.iter().take(100).map(|difference| (true, difference.clone())));
    Ok(Finding::Outcome(Outcome { path, lines }))
}
