//! Real elevation, from the folder that `VGEO_SHARED_DATA` names.

use std::path::Path;

use vgeo_terrain::Raster;

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn real_rasters_have_their_published_size_and_range() {
    let folder = std::env::var_os("VGEO_SHARED_DATA").unwrap();
    for (name, size, offset, range) in [
        ("mount_st_helens.png", [315, 456], 0.0, [698.0, 2543.0]),
        ("etopo5_world.png", [4320, 2161], -11_000.0, [-10_376.0, 7833.0]),
    ] {
        let raster = Raster::load(&Path::new(&folder).join("terrain").join(name)).unwrap();
        let found = [f32::min, f32::max].map(|pick| raster.samples.iter().copied().reduce(pick).unwrap() + offset);
        assert_eq!((raster.size, found), (size, range));
        crate::assert_warns(&raster, &[]);
    }
}
