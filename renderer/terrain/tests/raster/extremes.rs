//! Rasters at the ends of what is allowed still make tiles that the GPU can be given.

use std::sync::Arc;

use glam::DVec3;
use vgeo_container::PageId;
use vgeo_scene::{Camera, Object, Settings, Survey, Viewer, World};

use crate::write::{FLOAT, Tiff};

#[test]
fn the_greatest_heights_make_sound_tiles_at_any_spacing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (samples, spacing) in
        [[1e12_f32; 4], [-1e12, 0.0, 1.0, 1e12]].into_iter().flat_map(|it| [(it, 1e-6), (it, 1e9)])
    {
        std::fs::write(&file, Tiff::new([2, 2], FLOAT, &[&samples]).bytes()).unwrap();
        let mut world = World::new();
        let model = world.add_model(Arc::new(vgeo_terrain::open_raster(file.path()).unwrap()));
        let terrain = Some(Survey { spacing: Some(spacing), ..Survey::default() });
        world.add(Object { terrain, ..Object::new(model) }).unwrap();
        let camera = Camera::looking_at(DVec3::Y * 2e12, DVec3::ZERO);
        let viewers = [Viewer { camera, size: [64; 2], threshold_px: 1.0, quad_px: 6.0 }];
        for _ in 0..10 {
            world.follow_terrain(&viewers, &Settings::default(), true, false);
        }
        let tile = world.model(world.instances()[0].unwrap().model).unwrap();
        let page = tile.read_page(PageId(0)).unwrap();
        let [low, high] = tile.summary().bounds;
        let relief = f64::from(samples[3] - samples[0]);
        assert!(!page.clusters().is_empty() && high.y - low.y >= relief * 0.999, "{samples:?} at {spacing}");
    }
}
