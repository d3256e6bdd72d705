//! Runs the measuring tools. Those that draw by themselves do so on a device of their own, from a copy of the scene.

use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use egui::{ColorImage, TextureOptions};
use vgeo_frame::ViewOptions;
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_measure::{Audit, Capture, Comparison, Folder, MeasureError, Measurement, Pose, Scene, Side, Stage, Sweep};
use vgeo_measure::{Timing, Watcher, capture};

use super::Editor;
use crate::files::{Opened, Task};
use crate::measuring::{Audited, Job, Occasion, OtherInput, Outcome, Plan, Swept, Viewpoints};
use crate::panels::Pane;
use crate::render::{Ask, Question, SideB};
use crate::state::{NOT_ON_A_PREVIEW, Severity};
use crate::ui::{counted, sentence};

const WRITERS: [&str; 2] = ["capture", "report"];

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

impl Editor {
    pub(super) fn measure(&mut self, job: Job) {
        if self.state.sources.has_previews() && !matches!(job, Job::SaveAudit | Job::SaveSweep | Job::Replay(_)) {
            return self.state.say(Severity::Error, NOT_ON_A_PREVIEW);
        }
        // A job that can fail is often a second try, and then the first one's error has been dealt with.
        if self.state.stopped.is_none() && !matches!(job, Job::Explain(_) | Job::Compare | Job::Revisit(_)) {
            self.state.banner = None;
        }
        match job {
            Job::Explain(about) => {
                self.state.findings.asked_at = if let Question::At(at) = about { Some(at) } else { None };
                self.renderer.ask(Ask::Explain { half: self.state.viewing.active, about });
            }
            Job::Audit => self.audit(),
            Job::Compare => {
                let viewing = &mut self.state.viewing;
                (viewing.cameras[0], viewing.active, viewing.split) = (viewing.camera(), 0, false);
                viewing.comparing ^= true;
                viewing.comparing.then(|| self.dock.reveal(Pane::Compare));
            }
            Job::CompareWith(input) => self.compare_with(input),
            Job::Report => self.report(),
            Job::Sweep => self.sweep(),
            Job::Capture => self.capture(),
            Job::Replay(path) => self.replay(path),
            Job::Revisit(index) => self.revisit(index),
            Job::SaveAudit => {
                let Some(audit) = self.state.findings.audited.as_ref().map(|it| it.audit.clone()) else { return };
                self.write("audit", move |folder| audit.save(folder));
            }
            Job::SaveSweep => {
                let Some(sweep) = self.state.findings.swept.as_ref().map(|it| it.sweep.clone()) else { return };
                let Plan { max_flip, cost, .. } = self.state.plan;
                self.write("sweep", move |folder| sweep.save(max_flip, cost, folder));
            }
        }
    }

    pub(super) fn compare_with(&mut self, input: String) {
        let task: Task = Task::new(Some("side b".to_owned()), &input);
        self.load(
            task,
            move |task| Opened::read(&[input], task),
            |editor, opened| {
                let Opened { mut inputs, document, sources, warnings, .. } = opened;
                warnings.iter().for_each(|warning| editor.state.say(Severity::Warning, warning));
                editor.state.plan.b_input = Some(OtherInput { name: inputs.remove(0), document, sources });
                editor.watch();
            },
        );
    }

    fn write(&mut self, kind: &'static str, save: impl FnOnce(Folder) -> Result<(), MeasureError> + Send + 'static) {
        let results: PathBuf = self.state.results_folder();
        let job = move |_: &Task| claim(&results, kind).and_then(|(path, folder)| save(folder).map(|()| path));
        self.load(Task::new(None, kind), job, |editor, path| {
            editor.state.say(Severity::Note, format!("Wrote {}.", path.display()));
        });
    }

    /// Jobs take turns, so that none disturbs another's times or claims its folder. A later job cancels an earlier one of
    /// the same name, unless that writes files.
    fn on_a_device<T: Send + 'static>(
        &mut self,
        name: &str,
        job: impl FnOnce(&Gpu, Watcher<'_>) -> Result<T, MeasureError> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let options: GpuOptions = self.launch.gpu.clone();
        let (turn, purpose) = (self.bench_turn.clone(), (!WRITERS.contains(&name)).then(|| name.to_owned()));
        let job = move |task: &Task| {
            let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
            if task.is_cancelled() {
                return Err(MeasureError::Cancelled);
            }
            let gpu: Gpu = Gpu::new(&options).map_err(vgeo_frame::RenderError::from)?;
            Ok((job(&gpu, &|progress| task.hear(progress))?, gpu.validation_messages()))
        };
        self.load(Task::new(purpose, name), job, |editor, (result, complaints)| {
            complaints.iter().for_each(|it| editor.state.say(Severity::Warning, format!("validation: {it}")));
            then(editor, result);
        });
    }

    fn on_a_bench<T: Send + 'static>(
        &mut self,
        name: &str,
        job: impl FnOnce(Bench, Watcher<'_>) -> Result<T, MeasureError> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let state = &mut self.state;
        if state.viewing.frozen_streaming {
            state.say(
                Severity::Warning,
                format!("The {name} loads its own pages, so frozen streaming does not hold for it."),
            );
        }
        let is_frozen: bool = state.viewing.frozen_culling.or(state.viewing.frozen_lod).is_some();
        if is_frozen && state.plan.from != Viewpoints::View && name != "audit" {
            state.say(Severity::Warning, format!("Every picture of the {name} shows the frozen camera's cut."));
        }
        let (shown, options, plan, results) =
            (state.stage(), state.options(), state.plan.clone(), state.results_folder());
        let file: Option<PathBuf> = state.file.clone().filter(|_| !state.is_unsaved());
        let job = move |gpu: &Gpu, watcher: Watcher<'_>| {
            let mut scene: Scene = shown.to_scene()?;
            scene.file = file;
            job(Bench { stage: Stage::new(gpu, scene)?, options, plan, results }, watcher)
        };
        self.on_a_device(name, job, then);
    }

    fn audit(&mut self) {
        self.dock.reveal(Pane::Audit);
        let of: Occasion = Occasion::now(&self.state);
        let job = |mut bench: Bench, watcher: Watcher<'_>| {
            let audit: Audit = Audit::take(&mut bench.stage, &bench.options, watcher)?;
            let size: [usize; 2] = audit.shot.options.size.map(|side| side as usize);
            Ok((ColorImage::from_rgba_premultiplied(size, &audit.heat_map()), Arc::new(audit)))
        };
        self.on_a_bench("audit", job, |editor, (image, audit)| {
            let heat_map = editor.context.load_texture("audit", image, TextureOptions::LINEAR);
            editor.state.findings.audited = Some(Audited { audit, heat_map, of });
        });
    }

    fn sweep(&mut self) {
        if let Err(error) = Sweep::check(&self.state.plan.variations()) {
            return self.state.say(Severity::Error, error.to_string());
        }
        let job = |mut bench: Bench, watcher: Watcher<'_>| {
            bench.stage.timing.frames = Timing::COMPARED_FRAMES;
            let poses: Vec<Pose> = bench.poses()?;
            Sweep::take(&mut bench.stage, &bench.options, &poses, &bench.plan.variations(), watcher)
        };
        let (of, from): (Occasion, Viewpoints) = (Occasion::now(&self.state), self.state.plan.from.clone());
        self.on_a_bench("sweep", job, |editor, sweep| {
            let swept = Swept { sweep: Arc::new(sweep), of, from };
            swept.doubts().for_each(|doubt| editor.state.say(Severity::Warning, doubt));
            editor.state.findings.swept = Some(swept);
        });
    }

    fn capture(&mut self) {
        let job = |mut bench: Bench, watcher: Watcher<'_>| {
            let (poses, (path, folder)) = (bench.poses()?, claim(&bench.results, "capture")?);
            bench.options.size = bench.plan.size.unwrap_or(bench.options.size);
            let shots = capture(&mut bench.stage, &bench.options, &poses, bench.plan.bundle, folder, watcher)?;
            let mut lines: Vec<(bool, String)> =
                vec![(false, format!("Wrote {}.", counted(shots.len() as u64, "picture")))];
            let empty = shots.iter().filter(|shot| shot.empty).take(10);
            lines.extend(empty.map(|shot| (true, format!("{} is empty, as no surface is in view.", shot.picture))));
            lines.extend(doubts(shots.iter().map(|shot| &shot.measurement)));
            Ok(Outcome { path, lines })
        };
        self.on_a_bench("capture", job, Self::conclude);
    }

    fn report(&mut self) {
        let side_b: SideB = self.state.plan.side_b(self.state.stage());
        let job = move |bench: Bench, watcher: Watcher<'_>| {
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
            let mut lines: Vec<(bool, String)> =
                vec![(false, format!("Wrote report.html. The mean FLIP is {flip:.5}{at}."))];
            lines.extend(doubts(comparison.steps.iter().flat_map(|step| &step.sides)));
            Ok(Outcome { path, lines })
        };
        self.on_a_bench("report", job, Self::conclude);
    }

    fn replay(&mut self, path: PathBuf) {
        let job = move |gpu: &Gpu, watcher: Watcher<'_>| {
            let replay = Capture::open(&path, watcher)?.replay(gpu, Timing::default(), None, watcher)?;
            let verdict: &str = if replay.is_same() {
                "Every pixel is as it was."
            } else {
                "The picture is not the one that was captured."
            };
            let mut lines: Vec<(bool, String)> = vec![(!replay.is_same(), verdict.to_owned())];
            lines.extend(replay.differences.iter().take(100).map(|difference| (true, difference.clone())));
            Ok(Outcome { path, lines })
        };
        self.on_a_device("replay", job, Self::conclude);
    }

    fn conclude(&mut self, outcome: Outcome) {
        for (is_bad, line) in &outcome.lines {
            let severity: Severity = if *is_bad { Severity::Warning } else { Severity::Note };
            self.state.say(severity, format!("{}: {line}", outcome.path.display()));
        }
        self.state.findings.outcome = Some(outcome);
        self.dock.reveal(Pane::Capture);
    }
}
