//! Which pixels culling changes, and which cull changes them.

use vgeo_frame::{Pick, View, ViewOptions};
use vgeo_scene::surface::placed;
use vgeo_scene::{Settings, World};

use super::surfaces::faces;
use crate::difference::changed;
use crate::progress::tell;
use crate::{MeasureError, Shot, Stage, Watcher};

type Switch = fn(&mut Settings) -> &mut bool;

/// The culls that promise to change no pixel.
const LOSSLESS: [(&str, Switch); 5] = [
    ("cull.sphere", |settings| &mut settings.cull_sphere),
    ("cull.box", |settings| &mut settings.cull_box),
    ("cull.backface", |settings| &mut settings.cull_backface),
    ("cull.occlusion", |settings| &mut settings.cull_occlusion),
    ("cull.horizon", |settings| &mut settings.cull_horizon),
];
/// More differing pixels than this are not looked at one by one, as they cannot all be slivers.
const MOST_SLIVERS: usize = 256;

/// Whether each pixel differs in depth or, as behind glass, in colour alone.
pub(super) fn differing(one: &Shot, other: &Shot) -> Vec<bool> {
    let depths = one.depth.iter().zip(&other.depth);
    changed(&one.picture, &other.picture).zip(depths).map(|(colour, (one, other))| colour || one != other).collect()
}

pub(super) fn count(pixels: &[bool]) -> usize {
    pixels.iter().filter(|&&marked| marked).count()
}

/// The same view with every lossless cull off, but for the one with this key.
pub(super) fn with_only(options: &ViewOptions, kept: Option<&str>) -> ViewOptions {
    let mut options: ViewOptions = options.clone();
    LOSSLESS.iter().for_each(|(key, switch)| *switch(&mut options.settings) &= kept == Some(key));
    options
}

pub(super) fn has_distances(world: &World, settings: &Settings) -> bool {
    let mut rules = world.objects().map(|(id, _)| world.rules(id));
    settings.cull_enabled
        && settings.cull_distance
        && rules.any(|rules| rules.min_distance > 0.0 || rules.max_distance.is_finite())
}

/// Clears the pixels at which `unculled` shows the back of a one-sided triangle, and gives their number. Snapping its
/// corners to sub-pixels turned such a sliver over, so it was right to cull it.
pub(super) fn forgive_slivers(stage: &mut Stage, unculled: &View, wrong: &mut [bool]) -> Result<usize, MeasureError> {
    let (before, size): (usize, [u32; 2]) = (count(wrong), unculled.options.size);
    for (at, is_wrong) in wrong.iter_mut().enumerate().filter(|(_, is_wrong)| **is_wrong && before <= MOST_SLIVERS) {
        let pixel: [u32; 2] = [(at % size[0] as usize) as u32, (at / size[0] as usize) as u32];
        let Some(Pick { cluster, triangle, .. }) = stage.renderer.pick(unculled, pixel)? else { continue };
        let Some(instance) = &stage.scene.world.instances()[cluster.instance as usize] else { continue };
        let (container, world_from_mesh) = placed(&stage.scene.world, instance);
        let (page, index) = (container.read_page(cluster.page)?, usize::from(cluster.cluster));
        let geometry = page.geometry(index);
        let corners =
            geometry.triangles[usize::from(triangle)].map(|corner| geometry.position(corner.into()).as_dvec3());
        let (camera, inverse) = (&unculled.options.camera, world_from_mesh.matrix3.inverse());
        let sight = match camera.is_orthographic() {
            true => inverse * (camera.target - camera.eye),
            false => corners[0] - inverse * (camera.eye - instance.position),
        };
        *is_wrong =
            container.materials()[usize::from(page.clusters()[index].material)].two_sided || faces(&corners, sight);
    }
    Ok(before - count(wrong))
}

/// Draws the view with each cull alone, and gives how many of the `wrong` pixels each one changes, most first.
pub(super) fn blame(
    stage: &mut Stage,
    options: &ViewOptions,
    unculled: &Shot,
    wrong: &[bool],
    watcher: Watcher<'_>,
) -> Result<Vec<(&'static str, usize)>, MeasureError> {
    let mut blamed: Vec<(&str, usize)> = Vec::new();
    for (nth, (key, switch)) in LOSSLESS.into_iter().enumerate() {
        let mut alone: ViewOptions = with_only(options, Some(key));
        if *switch(&mut alone.settings) {
            tell(watcher, "drawing with only", key, [nth, LOSSLESS.len()])?;
            let (_, shot) = stage.shoot_untimed(&alone)?;
            blamed.push((
                key,
                differing(&shot, unculled).iter().zip(wrong).filter(|(one, other)| **one && **other).count(),
            ));
        }
    }
    blamed.retain(|&(_, pixels)| pixels > 0);
    blamed.sort_by_key(|&(_, pixels)| std::cmp::Reverse(pixels));
    Ok(blamed)
}
