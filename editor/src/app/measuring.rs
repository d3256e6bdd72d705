//! Runs the measuring tools. Those that draw by themselves do so with a renderer of their own, from a copy of the scene.

use std::sync::{Arc, Mutex, PoisonError};

use egui::{Context, TextureOptions};
use vgeo_gpu::Gpu;
use vgeo_import::{Cause, ImportError};
use vgeo_measure::{Alignment, Folder, MeasureError, Stage, Sweep, Watcher, write_costs};
use vgeo_scene::Quantity;

use super::editing::edit;
use super::jobs::{Ended, Jobs, Message};
use super::reopening::revisit;
use super::tools::{self, Bench, Finding, audit, capture, claim, replay, report, sweep};
use crate::command::{Command, Commands};
use crate::files::{Purpose, Task};
use crate::measuring::{Audited, Counted, Deviated, Job, Occasion, Plan, ScanPair, TABLES, Viewpoints};
use crate::panels::Pane;
use crate::render::Device;
use crate::state::{Dialog, NOT_ON_A_PREVIEW, Severity, State};

const WRITERS: [&str; 4] = ["capture", "report", "still", "film"];
/// These look from the plan's viewpoints.
const TRAVELLERS: [&str; 4] = ["capture", "report", "sweep", "profile"];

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

impl Measuring {
    pub fn start(&self, state: &mut State, jobs: &mut Jobs, device: Device, job: Job, out: &mut Commands) {
        if state.sources.has_previews() && !matches!(job, Job::SaveAudit | Job::SaveSweep | Job::Replay(_)) {
            return state.say(Severity::Error, NOT_ON_A_PREVIEW);
        }
        // A job that can fail is often a second try, and then the first one's error has been dealt with.
        if state.stopped.is_none() && !matches!(job, Job::Explain(_) | Job::Compare | Job::Revisit(_) | Job::Deviation)
        {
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
                    return state.refuse(error.to_string());
                }
                let of = Occasion::now(state);
                self.on_a_bench(state, jobs, device, "sweep", |bench, watcher| sweep(bench, of, watcher));
            }
            Job::CountCulls => {
                let of = Occasion::now(state);
                self.on_a_bench(state, jobs, device, "count", |bench, watcher| tools::count_culls(bench, of, watcher));
            }
            Job::Profile => {
                let of = Occasion::now(state);
                self.on_a_bench(state, jobs, device, "profile", |bench, watcher| tools::profile(bench, of, watcher));
            }
            Job::Deviation => {
                let Some(pair) = state.scan_pair() else { return };
                state.findings.deviation_asked = Some((Occasion::now(state), state.plan.scans));
                let job = move |bench, watcher: Watcher<'_>| tools::deviation(bench, pair.alone(1), watcher);
                self.on_a_bench(state, jobs, device, "deviation", job);
            }
            Job::Align => {
                let Some(pair) = state.scan_pair() else { return };
                without_a_device(state, jobs, Task::new(Some(Purpose::Measure("align")), "align"), |it| {
                    tools::align(pair, it)
                });
            }
            Job::Still => self.on_a_bench(state, jobs, device, "still", tools::still),
            Job::Film => self.on_a_bench(state, jobs, device, "film", tools::film),
            Job::SaveOutlines => {
                let (shown, view, results) = (state.stage(), state.options(), state.results_folder());
                without_a_device(state, jobs, Task::writing("section"), move |it| {
                    tools::outlines(shown, &view, &results, it)
                });
            }
            Job::SaveCosts(order) => {
                let Some(priced) = state.findings.priced.clone() else { return };
                let table = state.plan.costs.table;
                write(state, jobs, "costs", move |folder| {
                    let rows = order.iter().filter_map(|&row| priced.costs.tables()[table].get(row));
                    folder.keep(&format!("{}.csv", TABLES[table].to_lowercase()), |out| write_costs(out, rows))
                });
            }
            Job::SaveTrace => {
                let Some(profile) = state.findings.profiled.as_ref().map(|it| it.profile.clone()) else { return };
                write(state, jobs, "profile", move |folder| folder.keep("trace.json", |out| profile.write_trace(out)));
            }
            Job::SaveDeviation => {
                let Some(measured) = state.findings.deviated.as_ref().map(|it| it.measured.clone()) else { return };
                write(state, jobs, "deviation", move |folder| measured.0.save(&measured.1, folder));
            }
            Job::SaveGauges => {
                let shown = state.stage();
                write(state, jobs, "measurements", move |folder| {
                    let scene = shown.to_scene()?;
                    folder.keep("measurements.csv", |out| scene.write_gauges(out))
                });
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
        let task =
            if WRITERS.contains(&name) { Task::writing(name) } else { Task::new(Some(Purpose::Measure(name)), name) };
        jobs.start(state, task, job, |ended| Message::Measured(Box::new(ended)));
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
        if is_frozen && state.plan.from != Viewpoints::View && TRAVELLERS.contains(&name) {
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
        Finding::Count(counted) => state.findings.counted = Some(counted),
        Finding::Profile(profiled) => {
            if profiled.from == Viewpoints::View {
                state.findings.counted =
                    Some(Counted { shares: profiled.profile.shares.clone(), of: profiled.of.clone() });
            }
            state.findings.profiled = Some(profiled);
        }
        Finding::Deviation { measured, map } => {
            let (map, asked) = (
                context.load_texture("deviation", map, TextureOptions::LINEAR),
                state.findings.deviation_asked.clone(),
            );
            state.findings.deviated = asked.map(|(of, scans)| Deviated { measured, map, of, scans });
        }
        Finding::Alignment(pair, alignment) => take_alignment(state, &pair, alignment),
        Finding::Outcome(outcome) => {
            for (is_bad, line) in
                outcome.lines.iter().enumerate().filter(|(nth, line)| *nth == 0 || line.0).map(|it| it.1)
            {
                let severity = if *is_bad { Severity::Warning } else { Severity::Note };
                state.say(severity, format!("{}: {line}", outcome.path.display()));
            }
            out.push(Command::Reveal(outcome.pane));
            state.findings.outcome = Some(outcome);
        }
        Finding::Written(path) => state.say(Severity::Note, format!("Wrote {}.", path.display())),
    }
}

fn take_alignment(state: &mut State, pair: &ScanPair, Alignment { motion, medians }: Alignment) {
    let (now, then) = (&state.document().objects, &pair.stage.document.objects);
    let Some(mut scan) =
        now.get(pair.keys[1]).filter(|_| pair.keys.iter().all(|&key| now.get(key) == then.get(key))).cloned()
    else {
        return state.refuse("A scan changed while it was being aligned, so nothing was moved.");
    };
    if let Err(why) = scan.carry(motion) {
        return state.refuse(format!("Align was refused: {why}"));
    }
    if edit(state, "Align", |document| _ = document.objects.get_mut(pair.keys[1]).map(|old| *old = scan)) {
        let [before, after] = medians.map(|median| state.document().annotations.text_of(Quantity::Length, median));
        state.say(Severity::Note, format!("Aligned: the median distance went from {before} to {after}."));
    }
}

fn without_a_device(
    state: &mut State,
    jobs: &mut Jobs,
    task: Task,
    job: impl FnOnce(Watcher<'_>) -> Result<Finding, MeasureError> + Send + 'static,
) {
    let job = |task: &Task| Ok(Measured { finding: job(&|progress| task.hear(progress))?, complaints: Vec::new() });
    jobs.start(state, task, job, |ended| Message::Measured(Box::new(ended)));
}

fn write(
    state: &mut State,
    jobs: &mut Jobs,
    kind: &'static str,
    save: impl FnOnce(Folder) -> Result<(), MeasureError> + Send + 'static,
) {
    let results = state.results_folder();
    without_a_device(state, jobs, Task::writing(kind), move |_| {
        let (path, folder) = claim(&results, kind)?;
        save(folder).map(|()| Finding::Written(path))
    });
}
