//! How soon a small edit of a terrain is on screen, against building the same view afresh.

use std::time::Instant;

use vgeo_frame::View;
use vgeo_scene::{Shape, Stroke, Voxel};

use crate::{MeasureError, Scene, Stage, Stopwatch};

const STROKES: usize = 5;
/// In metres.
const RADIUS: f64 = 1.0;

/// In milliseconds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EditTime {
    /// The median from a stroke to the end of the first frame that shows it.
    pub shown_ms: f64,
    /// From a new renderer, whose kernels have been compiled, to the settled view with all the strokes.
    pub afresh_ms: f64,
}

impl EditTime {
    /// Carves spheres where the middle of a settled view meets the ground, and undoes them. `fresh` is the same scene, never drawn.
    pub(super) fn take(stage: &mut Stage, view: &mut View, mut fresh: Scene) -> Result<Self, MeasureError> {
        let impossible = |why: String| MeasureError::Impossible(format!("the benchmark's edit failed: {why}"));
        let (camera, timeout, mut times) = (view.options.camera, stage.timing.timeout, [0.0; STROKES]);
        let Stage { scene: Scene { world, .. }, renderer, .. } = stage;
        let (id, mut object) = world.objects().next().map(|(id, it)| (id, it.clone())).expect("it has a terrain");
        let terrain = object.model.and_then(|model| world.kind(model)?.terrain().cloned()).expect("it is a terrain");
        let unedited = object.clone();
        for time in &mut times {
            let built = view.report().counters.tiles_built;
            let ahead = camera.target - camera.eye;
            let hit = world.query(u32::MAX).cast_ray(camera.eye, ahead)?;
            let at = camera.eye + ahead * hit.ok_or_else(|| impossible("no ground is ahead".into()))?.steps;
            let (stroke, start) = (Stroke { at, shape: Shape::Sphere(RADIUS), fills: false }, Instant::now());
            match terrain.cell_size() {
                Some(_) => terrain.set_blocks(object.edits_mut(), &stroke, Voxel::AIR).map_err(impossible)?,
                None => object.edits_mut().strokes.push(stroke),
            }
            world.replace(id, object.clone()).map_err(|why| impossible(why.to_string()))?;
            Stopwatch::default().time(renderer, world, view)?;
            *time = start.elapsed().as_secs_f64() * 1e3;
            if view.report().counters.tiles_built == built {
                return Err(impossible("the next frame had no new tile".into()));
            }
            renderer.settle(world, &mut [&mut *view], timeout)?;
        }
        world.replace(id, unedited).map_err(|why| impossible(why.to_string()))?;
        renderer.settle(world, &mut [&mut *view], timeout)?;
        times.sort_by(f64::total_cmp);

        fresh.world.replace(id, object).map_err(|why| impossible(why.to_string()))?;
        let (mut fresh, start) = (Stage::new(stage.gpu(), fresh)?, Instant::now());
        fresh.renderer.settle(&mut fresh.scene.world, &mut [&mut View::new(view.options.clone())], timeout)?;
        Ok(Self { shown_ms: times[STROKES / 2], afresh_ms: start.elapsed().as_secs_f64() * 1e3 })
    }
}
