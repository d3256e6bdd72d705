//! What a bundle may hold. It is made to be passed on, so it has nothing private that its pictures do not show.

use std::collections::BTreeSet;

use vgeo_builder::{Allowed, check_companions};
use vgeo_container::Location;
use vgeo_frame::ViewOptions;
use vgeo_scene::{ObjectId, is_demo, path_of, source_of};

use super::bundle::PART_EXTENSION;
use crate::source::is_mesh;
use crate::{MeasureError, Scene, Stage};

/// A stage and a view without the sources that the view hides altogether. Nothing if it hides none.
///
/// The pictures are drawn from that stage, so that they replay to the last bit without those sources.
pub(super) fn without_hidden(
    stage: &Stage,
    options: &ViewOptions,
) -> Result<Option<(Stage, ViewOptions)>, MeasureError> {
    let world = &stage.scene.world;
    let is_shown = |id: ObjectId| {
        let rules = world.rules(id);
        !rules.hidden && (rules.always_visible || rules.category & options.category_mask != 0)
    };
    let shown: BTreeSet<&str> = world.objects().filter(|&(id, _)| is_shown(id)).map(|(_, it)| &*it.source).collect();
    if world.objects().all(|(_, object)| shown.contains(&*object.source)) {
        return Ok(None);
    }
    let mut smaller = Stage::new(stage.gpu(), stage.scene.duplicate_only(|object| shown.contains(&*object.source))?)?;
    smaller.timing = stage.timing;
    let kept = world.objects().filter(|(_, object)| shown.contains(&*object.source)).zip(0..);
    let outlined = kept.filter(|((id, _), _)| options.outlined.contains(id)).map(|(_, nth)| ObjectId::from_index(nth));
    let mut options_there = options.clone();
    options_there.outlined = outlined.collect();
    Ok(Some((smaller, options_there)))
}

/// Refuses a scene with a mesh that names a file outside its own folders.
pub(super) fn check(scene: &Scene, allowed: &Allowed) -> Result<(), MeasureError> {
    // What came from another bundle has been passed on already, and its mesh is not here.
    let mut meshes = scene.containers();
    meshes.retain(|source, container| is_mesh(source) && !container.name().ends_with(PART_EXTENSION));
    meshes.keys().try_for_each(|mesh| check_companions(&path_of(mesh), allowed)).map_err(MeasureError::Unshareable)
}

/// What a bundle calls a source: a file has no folder, and a URL no secrets.
pub(super) fn name(source: &str) -> String {
    let location = Location::new(source);
    if location.is_url() || is_demo(source) {
        return location.public().to_owned();
    }
    source_of(path_of(&source.replace('\\', "/")).file_name().unwrap_or("unnamed".as_ref()).as_ref())
}
