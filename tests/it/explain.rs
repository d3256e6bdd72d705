//! `explain`.

use serde_json::Value;

use crate::mesh::Mesh;
use crate::planted::{plant, shrink};
use crate::support::{CLOSE, Folder, number};

const FRONT: &str = "yard.toml --camera front --size 320x200";

fn last_decision(chain: &Value) -> &Value {
    chain["decisions"].as_array().unwrap().last().unwrap()
}

#[test]
fn each_object_is_stopped_by_its_own_test_with_true_numbers() {
    let (folder, [min, max]) = (Folder::with_yard(), Mesh::ring().bounds());
    let stop = |name: &str, test: &str| {
        let chain = folder.json(&format!("explain {FRONT} --object {name}"))["chains"][0].clone();
        assert!(chain["verdict"] == test && last_decision(&chain)["passed"] == (test == "drawn"), "{chain}");
        last_decision(&chain).clone()
    };
    stop("ring", "drawn");
    assert_eq!(stop("hidden", "mask")["hidden"], true);
    assert!((number(&stop("distant", "distance")["range"]) - (2.0 + min.y).hypot(9.0 - max.z)).abs() < 0.02);

    let (aside, half_angle) = (stop("aside", "frustum"), (25_f64.to_radians().tan() * 1.6).atan());
    let clearance = (max.x - 20.0) * half_angle.cos() + (3.0 - min.z) * half_angle.sin();
    // The bound holds the coarse levels too, which may reach a hundredth of the diagonal past the source.
    let spare = number(&aside["clearance"]) - clearance;
    assert!(aside["plane"] == "left" && (-1e-3..0.01 * min.distance(max)).contains(&spare), "{aside} {clearance}");

    let covered = stop("covered", "occlusion");
    assert!(covered["mip"].is_u64() && (number(&covered["nearest"]) - (3.0 - 0.04 * max.z)).abs() < 0.01, "{covered}");
    assert!((3.0 - max.z..1.85).contains(&number(&covered["farthest"])), "{covered}");
    folder.run(&format!("explain {FRONT} --object rnig")).failed(1, &["did you mean 'ring'?"]);
}

#[test]
fn a_pixel_tells_of_its_cluster_and_of_what_its_ray_meets() {
    let folder = Folder::with_yard();
    let chains = &folder.json(&format!("explain {FRONT} --pixel 160,100"))["chains"];
    assert_eq!([&chains[0]["object"], &chains[0]["verdict"]], ["ring", "drawn"]);
    assert_eq!([&chains[1]["object"], &chains[1]["verdict"]], ["covered", "occlusion"]);
    let errors = chains[0]["decisions"].as_array().unwrap().iter().filter(|decision| decision["test"] == "error");
    let errors: Vec<f64> = errors.map(|decision| number(&decision["error_px"])).collect();
    assert!(errors.len() == 2 && errors[0] > 1.0 && errors[1] <= 1.0, "{errors:?}");

    let far = folder.json(&format!("explain {FRONT} --pixel 160,47"));
    assert!(
        far["drawn"] == false && far["chains"][0]["object"] == "distant" && far["chains"][0]["verdict"] == "distance"
    );
    assert_eq!(folder.json(&format!("explain {FRONT} --pixel 0,0"))["chains"], serde_json::json!([]));
    folder.run(&format!("explain {FRONT} --pixel 320,0")).failed(2, &["outside a picture of 320x200"]);
    folder.run(&format!("explain {FRONT} --cluster 9,0,0")).failed(1, &["no instance 9"]);
    folder.run(&format!("explain {FRONT} --cluster 0,9999,0")).failed(1, &["no page 9999"]);
}

#[test]
fn every_cluster_is_drawn_just_if_it_passes_every_test() {
    let folder = Folder::new();
    Mesh::torus(150, 60).write_gltf(&folder, "sided");
    folder.json("build sided.gltf -o sided.vgeo");
    let scene = vgeo_measure::Scene::open(&[folder.at("sided.vgeo").to_str().unwrap()], &|_| true).unwrap();
    let container = scene.world.models().next().unwrap().1.clone();
    let mut options = vgeo_gpu::GpuOptions::default();
    options.validate = true;
    let gpu = vgeo_gpu::Gpu::new(&options).unwrap();
    let mut stage = vgeo_measure::Stage::new(&gpu, scene).unwrap();
    let camera = vgeo_scene::Camera::looking_at(glam::DVec3::new(0.7, 0.1, 2.2), glam::DVec3::X * 0.9);
    let mut verdicts = std::collections::BTreeSet::new();
    for (traversal, occlusion, threshold) in [("bvh", "on", 1.0), ("descent", "off", 0.0)] {
        let mut options = vgeo_frame::ViewOptions::new(camera, [200, 200]);
        options
            .settings
            .set("cut.traversal", traversal)
            .and(options.settings.set("cull.occlusion", occlusion))
            .unwrap();
        options.settings.lod_threshold = threshold;
        let (view, _) = stage.shoot(&options).unwrap();
        for page in (0..container.page_count()).map(vgeo_container::PageId) {
            for cluster in 0..container.entry(page).cluster_count {
                let subject = vgeo_measure::Subject::Cluster((0, page, cluster));
                let told = vgeo_measure::explain(&mut stage.renderer, &stage.scene.world, &view, &subject).unwrap();
                assert_eq!(told.drawn, told.chains[0].decisions.iter().all(|decision| decision.passed), "{told:#?}");
                verdicts.insert(told.chains[0].verdict);
            }
        }
    }
    assert_eq!(Vec::from_iter(verdicts), ["backface", "box", "drawn", "error", "occlusion", "sphere"]);
    assert_eq!(gpu.validation_messages(), [""; 0]);
}

#[test]
fn a_frozen_view_tells_why_what_is_clicked_from_outside_was_culled() {
    let frozen = "--eye -20,1,4 --target -20,0,1 --cull-camera front --size 320x200 --pixel 160,100";
    let chain = &Folder::with_yard().json(&format!("explain yard.toml {frozen}"))["chains"][0];
    assert_eq!([&chain["object"], &chain["verdict"], &last_decision(chain)["plane"]], ["aside", "frustum", "left"]);
}

#[test]
fn a_hole_is_laid_to_the_planted_box_that_made_it() {
    let folder = Folder::with_ring();
    plant(&folder, ["ring.vgeo", "box.vgeo"], |_| {}, |node| shrink(&mut node.aabb));
    let view = format!("box.vgeo {CLOSE} --set cull.occlusion=off");
    let (holed, whole) = (folder.render(&view).1, folder.render(&format!("{view} --set cull.enabled=off")).1);
    let holes: Vec<usize> = (0..whole.len()).filter(|&at| holed[at] == 0.0 && whole[at] > 0.0).collect();
    let hole = holes[holes.len() / 2];
    let chain = &folder.json(&format!("explain {view} --pixel {},{}", hole % 320, hole / 320))["chains"][0];
    assert!(chain["verdict"] == "box" && last_decision(chain)["of"] == "node", "{chain}");
}

#[test]
fn a_clamped_cluster_names_the_page_that_it_waits_for() {
    let folder = Folder::with_ring();
    folder.write("still.toml", "[[object]]\nname = 'ring'\nsource = 'ring.vgeo'\noverrides = { streaming = false }");
    let chain = &folder.json(&format!("explain still.toml {CLOSE} --object ring"))["chains"][0];
    let waiting = chain["decisions"].as_array().unwrap().iter().find(|decision| decision["test"] == "page");
    assert!(chain["verdict"] == "drawn" && number(&waiting.unwrap()["missing_page"]) > 0.0, "{chain}");
}
