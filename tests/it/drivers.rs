//! Drivers other than the machine's own. `.ci/drivers` installs them, and runs the tests that are ignored here.

use serde_json::Value;

use crate::support::{Folder, Ran};

const MANIFESTS: &str = "/usr/share/vulkan/icd.d";

fn json_on(folder: &Folder, variables: &str, arguments: &str) -> Value {
    let line = format!("{variables} '{}' {arguments} --json", env!("CARGO_BIN_EXE_vgeo"));
    let ran = Ran::from(folder.shell(&line).output().unwrap());
    serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{arguments}: {}", ran.err))
}

/// The kernels that are past their registers or spill, by AMD's statistics.
fn past_the_limits(kernels: &[Value]) -> Vec<String> {
    let is_past = |kernel: &&Value| {
        let figure = |name: &str| kernel["statistics"][name].as_u64().unwrap();
        let is = |part: &str| kernel["name"].as_str().unwrap().contains(part);
        let counts_caps = is("raster_compute") && is("class=1") && is("has_sections");
        let limit = if is("has_textures") { 96 } else { 64 + 16 * u64::from(counts_caps) };
        figure("VGPRs") > limit || figure("Spilled VGPRs") + figure("Spilled SGPRs") + figure("Scratch size") > 0
    };
    kernels.iter().filter(is_past).map(Value::to_string).collect()
}

#[test]
#[ignore = "needs Debian's RADV, whose compiler the limits are stated for"]
fn every_kernel_fits_its_registers_on_navi21() {
    let radv = format!("RADV_FORCE_FAMILY=navi21 VK_ICD_FILENAMES={MANIFESTS}/radeon_icd.x86_64.json");
    let mut listed = json_on(&Folder::new(), &radv, "shaders");
    let kernels = listed["kernels"].as_array_mut().unwrap();
    assert!(
        kernels
            .iter()
            .any(|kernel| kernel["name"] == "shade Plain is_opaque has_textures texturing=31 sky=2 has_effects")
    );
    assert_eq!(past_the_limits(kernels), [""; 0]);
    kernels[0]["statistics"]["VGPRs"] = 72.into();
    assert_eq!(past_the_limits(kernels).len(), 1);
}

#[test]
#[ignore = "needs the SwiftShader of Debian's chromium"]
fn swiftshader_draws_what_lavapipe_does() {
    let folder = Folder::with_ring();
    let drivers = [format!("{MANIFESTS}/lvp_icd.x86_64.json"), "/usr/lib/chromium/vk_swiftshader_icd.json".to_owned()];
    let [(_, ours), (report, theirs)] = drivers.map(|manifest| {
        let report =
            json_on(&folder, &format!("VK_ICD_FILENAMES={manifest}"), "render ring.vgeo --size 320x200 -o out.png");
        (report, image::open(folder.at("out.png")).unwrap().into_rgba8().into_raw())
    });
    assert!(report["device"].as_str().unwrap().contains("SwiftShader") && report["counters"]["clusters_compute"] == 0);
    assert!(report["settled"] == true && report["covered_pixels"].as_u64() > Some(3000), "{report}");
    let apart = ours.iter().zip(&theirs).filter(|(ours, theirs)| ours.abs_diff(**theirs) > 8).count();
    assert!(apart < ours.len() / 500, "{apart} bytes differ");
}

#[test]
#[ignore = "needs Debian's lavapipe"]
fn a_portability_driver_is_found() {
    let folder = Folder::new();
    let mut manifest: Value =
        serde_json::from_slice(&std::fs::read(format!("{MANIFESTS}/lvp_icd.x86_64.json")).unwrap()).unwrap();
    (manifest["file_format_version"], manifest["ICD"]["is_portability_driver"]) = ("1.0.1".into(), true.into());
    folder.write("portable.json", manifest.to_string());
    assert_eq!(json_on(&folder, "VK_ICD_FILENAMES=$PWD/portable.json", "devices")["devices"][0]["usable"], true);
}

#[test]
fn shaders_lists_the_kernels_of_the_tuning() {
    let listed = Folder::new().json("shaders --set device.tuning=gpu");
    let names: Vec<_> = listed["kernels"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert!(
        names.iter().any(|name| name.starts_with("shade Plain")) && !names.iter().any(|name| name.contains("Tiled"))
    );
}
