//! Scene files. No source is opened: every object is given the same small container.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use vgeo_container::Container;
use vgeo_scene::{Object, SceneFile, World};

use crate::input::toml_text;

/// More would only be slow.
pub const MOST_COPIES: u128 = 500;

static MODEL: LazyLock<Arc<Container>> =
    LazyLock::new(|| Arc::new(crate::fixture::open_bytes(&crate::container::SOUND).unwrap()));

pub fn seeds() -> Vec<Vec<u8>> {
    let released = include_str!("../../../tests/fixtures/version-1/every-key.toml");
    [released, include_str!("../seeds/scene.toml"), include_str!("../seeds/edited.toml")].map(Vec::from).into()
}

pub fn run(input: &[u8]) {
    let path: &Path = Path::new("scene.toml");
    let Ok(scene) = SceneFile::parse(&toml_text(input), path) else { return };
    let again: SceneFile = SceneFile::parse(&scene.to_text(path), path).expect("a scene that was saved loads again");
    assert_eq!((&scene.cameras, &scene.paths, &scene.layers), (&again.cameras, &again.paths, &again.layers));
    assert_eq!((scene.settings, scene.objects.len()), (again.settings, again.objects.len()));
    for path in &scene.paths {
        let camera = path.flight(&scene.cameras).unwrap().at(0.4 * path.seconds()).unwrap();
        assert!(camera.eye.is_finite() && camera.basis().is_finite());
    }

    let mut world: World = World::new();
    let model = Some(world.add_model(MODEL.clone()));
    world.set_scene_overrides(scene.overrides).unwrap();
    scene.layers.into_iter().for_each(|(name, layer)| _ = world.set_layer(&name, Some(layer)).unwrap());
    for object in scene.objects.into_iter().filter(|object| object.grid.copies() <= MOST_COPIES) {
        _ = world.add(Object { model, ..object });
    }
    world.set_time(1234.5);
    assert_finite(&world);
}

/// All that goes to the GPU is a number.
pub fn assert_finite(world: &World) {
    for instance in world.instances().iter().flatten() {
        let mut corners = instance.bounds.min.iter().chain(&instance.bounds.max);
        let is_finite: bool = instance.linear.is_finite() && instance.position.as_vec3().is_finite();
        assert!(is_finite && instance.scale.is_finite() && corners.all(|it| it.is_finite()), "{instance:?}");
    }
}
