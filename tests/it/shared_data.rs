//! Real models, from the folder that `VGEO_SHARED_DATA` names.

use glam::DVec3;

use crate::mesh::Mesh;
use crate::model::Drawn;
use crate::support::{Folder, agreement, counter, number};

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn real_scans_are_drawn_truly_from_a_quarter_of_their_triangles() {
    let data = std::env::var("VGEO_SHARED_DATA").unwrap();
    for name in ["stanford_dragon", "three_graces"] {
        let (folder, input) = (Folder::new(), format!("'{data}/large/{name}.ply'"));
        let source = number(&folder.json(&format!("info {input}"))["source_triangles"]);
        let (report, _) = folder.render(&input);
        assert!(counter(&report, "triangles_drawn") as f64 <= source / 4.0, "{name}: {report}");

        folder.json(&format!("export {input} --set cull.enabled=off --set lod.threshold=0 -o all.ply"));
        let point = |key: &str| DVec3::from_array([0, 1, 2].map(|axis| number(&report["camera"][key][axis])));
        let traced = Mesh::from_ply(&folder.read("all.ply")).trace(point("eye"), point("target"), [1258, 646]);
        for raster in ["hardware", "compute"] {
            let (_, depth) = folder.render(&format!("{input} --set lod.threshold=0 --set raster.mode={raster}"));
            assert!(agreement(&depth, &traced, 1e-4) >= 0.997, "{name}, {raster}");
        }
    }
}

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn models_with_basis_textures_look_like_their_twins_with_png_and_jpeg() {
    let (data, folder) = (std::env::var("VGEO_SHARED_DATA").unwrap(), Folder::new());
    let lamp = ["lamp/ktx2/StainedGlassLamp", "lamp/jpg_png/StainedGlassLamp"];
    // Only the lamps' feet have the same material.
    for (twins, view) in [(["duck/etc1s/Duck", "duck/png/Duck"], ""), (lamp, "--eye 0,0.1,0.3 --target 0,0.05,0")] {
        let [basis, plain] = twins.map(|name| format!("'{data}/basisu/{name}.gltf'"));
        assert_eq!(folder.json(&format!("info {basis}"))["warnings"], serde_json::json!([]));
        let [drawn, twin] = [&basis, &plain].map(|model| Drawn::of(&folder, &format!("{model} {view}")));
        let off = drawn.off(&twin, 24);
        assert!(drawn.covered > 2000.0 && off <= 0.03, "{basis}: {off}");
    }
}

#[test]
#[ignore = "needs VGEO_SHARED_DATA"]
fn a_building_of_thousands_of_parts_keeps_its_picture_from_afar() {
    let (data, folder) = (std::env::var("VGEO_SHARED_DATA").unwrap(), Folder::new());
    let audit = folder.json(&format!("audit '{data}/bim/hospital_electrical.gltf' --size 480x320"));
    assert!(number(&audit["picture"]["off_share"]) < 0.02, "{audit}");
}
