//! `vgeo devices`.

use clap::Args;
use serde_json::{Value, json};
use vgeo_gpu::{DeviceInfo, GpuError};

use crate::output::Outcome;
use crate::text::table;

/// List the Vulkan devices, and what each lacks
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo devices
  vgeo devices --json")]
pub struct Devices {}

impl Devices {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let devices: Vec<DeviceInfo> = vgeo_gpu::devices()?;
        let mut rows: Vec<[String; 5]> = vec![["Index", "Name", "Kind", "Driver", "Lacks"].map(String::from)];
        rows.extend(devices.iter().map(|device| {
            [device.index.to_string(), device.name.clone(), device.kind.into(), device.driver.clone(), lacks(device)]
        }));
        let none_usable: bool = devices.iter().all(|device| !device.missing.is_empty());
        let failure: Option<String> =
            none_usable.then(|| GpuError::Unusable("each lacks something".into()).to_string());
        let json: Value = json!({ "devices": devices.iter().map(describe).collect::<Value>() });
        Ok(Outcome::new(json, table(&rows)).failing(failure))
    }
}

fn lacks(device: &DeviceInfo) -> String {
    match (device.missing.as_slice(), device.atomics_64) {
        ([], true) => "nothing".into(),
        ([], false) => "64-bit atomics, so only the graphics pipeline rasterises".into(),
        (missing, _) => format!("{}, so it cannot be used", missing.join(", ")),
    }
}

fn describe(device: &DeviceInfo) -> Value {
    json!({
        "index": device.index,
        "name": device.name,
        "kind": device.kind,
        "driver": device.driver,
        "usable": device.missing.is_empty(),
        "missing": device.missing,
        "atomics_64": device.atomics_64,
        "subgroup_size": device.subgroup_size,
        "max_binding_bytes": device.max_binding_bytes,
        "max_picture_side": device.max_picture_side,
    })
}
