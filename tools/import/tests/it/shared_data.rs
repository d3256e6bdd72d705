//! Real files from many exporters, against the counts and bounds on which other readers agree.

use std::path::PathBuf;

use glam::DVec3;
use serde_json::Value;
use vgeo_import::{Cause, is_mesh_path};

use crate::support::load;

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn every_file_of_the_manifest_gives_its_triangles_and_bounds() {
    let folder = std::env::var_os("VGEO_SHARED_DATA").map(PathBuf::from).unwrap();
    let manifest: Value = serde_json::from_slice(&std::fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    let mut checked = 0;
    for entry in manifest["files"].as_array().unwrap() {
        let path = folder.join(entry["path"].as_str().unwrap());
        let Some(triangles) = entry["triangles"].as_u64() else { continue };
        assert!(is_mesh_path(&path));
        checked += 1;
        if triangles == 0 {
            assert!(matches!(load(&path).unwrap_err().cause, Cause::NoTriangles(_)));
            continue;
        }
        let loaded = load(&path).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(loaded.triangles().len() as u64, triangles, "{path:?}");
        let [min, max] = ["bbox_min", "bbox_max"]
            .map(|key| DVec3::from_array([0, 1, 2].map(|axis| entry[key][axis].as_f64().unwrap())));
        for (found, expected) in loaded.bounds().into_iter().zip([min, max]) {
            assert!(
                expected.abs_diff_eq(found.into(), 1e-5 * min.distance(max)),
                "{path:?}: {found:?}, not {expected}"
            );
        }
        if let Some(area) = entry["surface_area"].as_f64() {
            assert!((loaded.area() / area - 1.0).abs() < 1e-5, "{path:?}: an area of {}, not {area}", loaded.area());
        }
        for texture in &loaded.model.textures {
            assert!(!crate::support::decoded(texture).unwrap().is_empty());
        }
    }
    assert!(checked > 50);
}
