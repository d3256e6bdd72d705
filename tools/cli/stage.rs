//! What every command that draws starts and ends with.

use std::fmt::Display;
use std::thread;

use anyhow::bail;
use serde_json::Value;
use vgeo_container::Location;
use vgeo_frame::ViewOptions;
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_measure::{Measurement, Scene, Stage};

use crate::options::{CameraArgs, Inputs, PictureArgs};
use crate::output::{Outcome, warn};
use crate::progress::open_scene;
use crate::text::{count, counted, facts, plain, table};

/// Opens a device while it opens inputs. If both fail, the input's error is the one given.
pub fn open(inputs: &[Location], picture: &PictureArgs, options: &GpuOptions) -> anyhow::Result<Stage> {
    picture.check()?;
    let start = || -> anyhow::Result<Stage> { Ok(Stage::new(&Gpu::new(options)?, Scene::default())?) };
    let (scene, started) = thread::scope(|scope| {
        let starting = scope.spawn(start);
        (open_drawable(inputs, picture), starting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let (scene, mut stage): (Scene, Stage) = (scene?, started?);
    stage.scene = scene;
    stage.timing = picture.timing(1);
    Ok(stage)
}

/// Opens inputs as a scene that has all its sources or, with `--allow-missing`, at least one.
pub fn open_drawable(inputs: &[Location], picture: &PictureArgs) -> anyhow::Result<Scene> {
    let environment = picture.light.open()?;
    let mut scene = open_scene(inputs, Some(picture.timeout))?;
    environment.into_iter().for_each(|light| scene.set_panorama(light.into()));
    let (names, lacking) = (Inputs { each: inputs.to_vec() }, scene.lacking());
    if let Some(why) = lacking.first() {
        let more = if lacking.len() > 1 { format!(" (and {} more)", lacking.len() - 1) } else { String::new() };
        if scene.sources().all(|(_, model)| model.is_err()) {
            bail!("{names}: there is nothing to draw, as every source is missing: {why}{more}");
        }
        if !picture.allow_missing {
            bail!("{names}: a source is missing: {why}{more}; mend that, or go on without it with --allow-missing");
        }
    }
    scene.warnings().iter().for_each(|warning| warn(warning));
    scene.world.set_time(picture.time);
    Ok(scene)
}

/// [`open`] for all of a picture's inputs, with its view of them.
pub fn open_view(
    camera: &CameraArgs,
    picture: &PictureArgs,
    options: &GpuOptions,
) -> anyhow::Result<(Stage, ViewOptions)> {
    camera.check()?;
    let stage: Stage = open(&picture.inputs.each, picture, options)?;
    let view: ViewOptions = picture.options(&stage.scene, camera.camera(&stage.scene, picture.size)?)?;
    Ok((stage, view))
}

/// Gives the measurements' warnings, puts all warnings in the JSON, and fails if one did not settle or the validation layer spoke.
pub fn conclude<'a>(
    gpu: &Gpu,
    subject: &dyn Display,
    measurements: impl IntoIterator<Item = &'a Measurement>,
    outcome: Outcome,
) -> Outcome {
    let measurements: Vec<&Measurement> = measurements.into_iter().collect();
    measurements.iter().flat_map(|measured| &measured.warnings).for_each(|warning| warn(warning));
    let unsettled = measurements.iter().find(|measured| !measured.settled).map(|measured| {
        let cause = match ["pages_failed", "texture_tiles_failed"].map(|name| measured.counter(name)) {
            [0, 0] => "within --timeout",
            [0, _] => "as tiles of textures could not be read",
            _ => "as pages could not be read",
        };
        format!("{subject}: streaming did not settle {cause}, so the result is coarser than asked")
    });
    let messages: usize = gpu.validation_messages().len();
    let invalid: Option<String> = (messages > 0).then(|| format!("messages from the validation layer: {messages}"));
    outcome.with_warnings().failing(invalid).failing(unsettled)
}

/// A still view's JSON, and its main numbers for people.
pub fn describe(headline: &str, measured: &Measurement, json: Value) -> Outcome {
    let counters = |names: &[(&str, &str)]| -> String {
        let parts = names.iter().map(|(key, label)| format!("{} {label}", count(measured.counter(key))));
        parts.collect::<Vec<String>>().join(", ")
    };
    let times: Vec<String> = measured.ms.iter().map(|(name, ms)| format!("{name} {ms:.2}")).collect();
    let drawn =
        ["triangle", "cluster", "instance"].map(|noun| counted(measured.counter(&format!("{noun}s_drawn")), noun));
    let others = [("instances_far", "impostor"), ("tiles_shown", "tile")].into_iter();
    let others =
        others.filter(|(key, _)| measured.counter(key) > 0).map(|(key, noun)| counted(measured.counter(key), noun));
    let culled = [
        ("culled_sphere", "by sphere"),
        ("culled_box", "by box"),
        ("culled_backface", "by back face"),
        ("culled_occlusion", "by occlusion"),
        ("culled_distance", "by distance"),
        ("culled_horizon", "by horizon"),
    ];
    let pages = [("pages_needed", "needed"), ("pages_resident", "resident"), ("pages_fetched", "fetched")];
    let tiles = [
        ("texture_tiles_wanted", "wanted"),
        ("texture_tiles_resident", "resident"),
        ("texture_tiles_fetched", "fetched"),
    ];
    let tiles = (measured.counter("texture_tiles_fetched") > 0).then(|| ("Texture tiles", counters(&tiles)));
    let rows = [
        ("Device", json["device"].as_str().unwrap_or_default().into()),
        ("Threshold", measured.threshold_text()),
        ("Drawn", drawn.into_iter().chain(others).collect::<Vec<String>>().join(", ")),
        ("Culled", counters(&culled)),
        ("Pages", counters(&pages)),
    ];
    let shadows = [("shadow_view", "view"), ("shadow_texel", "texel"), ("shadow_triangle", "triangle")]
        .map(|(key, noun)| counted(measured.counter(&format!("{key}s")), noun));
    let shadows = (measured.counter("shadow_views") > 0).then(|| ("Shadows", shadows.join(", ")));
    let rows = rows.into_iter().chain(tiles).chain(shadows).chain([("Time, ms", times.join(", "))]);
    Outcome::new(json, format!("{}\n{}", plain(headline), facts(rows)))
}

/// A row of times for each measurement, and a column for each pass that any of them has.
pub fn pass_times(measured: &[(&str, &Measurement)]) -> String {
    let mut passes: Vec<&str> = Vec::new();
    for &(pass, _) in measured.iter().flat_map(|(_, row)| &row.ms) {
        passes.extend((!passes.contains(&pass)).then_some(pass));
    }
    let mut rows: Vec<Vec<String>> = vec![["Time, ms"].iter().chain(&passes).map(|&name| name.to_owned()).collect()];
    rows.extend(measured.iter().map(|&(name, row)| {
        let time = |pass: &&str| row.pass_ms(pass).map(|ms| format!("{ms:.2}"));
        [name.to_owned()].into_iter().chain(passes.iter().map(|pass| time(pass).unwrap_or_default())).collect()
    }));
    table(&rows)
}
