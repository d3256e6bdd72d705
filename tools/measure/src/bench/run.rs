//! One run of frames, and its figures.

use serde_json::{Value, json};

use super::{BenchScene, EditTime};
use crate::Measurement;

/// What a scene cost, still or moving.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BenchRun {
    /// Which scene.
    pub scene: BenchScene,
    /// Whether the camera moved, with no wait for pages.
    pub moving: bool,
    /// The median times, and the counters of the last frame.
    pub measurement: Measurement,
    /// Each frame, by the wall clock with the GPU's work finished.
    pub frames_ms: Vec<f64>,
    /// The median over the frames.
    pub triangles: u64,
    /// The most that the device's buffers held after a frame.
    pub device_bytes: u64,
    /// Of the last frame.
    pub covered_pixels: usize,
    /// In a still run: from making the renderer to the first picture at full detail.
    pub settled_ms: Option<f64>,
    /// In a still run of caves or blocks.
    pub edit: Option<EditTime>,
}

impl BenchRun {
    /// The fewest frames in any one second, counting the part of a frame that falls in it. A run of less than a second
    /// gives its mean rate.
    pub fn lowest_fps(&self) -> f64 {
        let mut edges: Vec<f64> = vec![0.0];
        self.frames_ms.iter().for_each(|ms| edges.push(edges[edges.len() - 1] + ms / 1e3));
        let length: f64 = edges[edges.len() - 1];
        let frames_by = |time: f64| {
            let frame: usize = edges.partition_point(|&edge| edge <= time).clamp(1, edges.len() - 1) - 1;
            frame as f64 + (time - edges[frame]) / (edges[frame + 1] - edges[frame])
        };
        // The count is linear between those seconds that start or end with a frame.
        let starts =
            edges.iter().flat_map(|&edge| [edge, edge - 1.0]).filter(|start| (0.0..=length - 1.0).contains(start));
        let rates = starts.map(|start| frames_by(start + 1.0) - frames_by(start));
        rates.reduce(f64::min).unwrap_or(self.frames_ms.len() as f64 / length)
    }

    pub(super) fn json(&self, device: &str) -> Value {
        let mut json: Value = json!({
            "scene": self.scene.word(),
            "moving": self.moving,
            "lowest_fps": self.lowest_fps(),
            "triangles": self.triangles,
            "device_bytes": self.device_bytes,
            "covered_pixels": self.covered_pixels,
            "settled_ms": self.settled_ms,
            "edit": self.edit.map(|it| json!({ "shown_ms": it.shown_ms, "afresh_ms": it.afresh_ms })),
        });
        if let Value::Object(keys) = self.measurement.json(device) {
            keys.into_iter().for_each(|(key, value)| json[key] = value);
        }
        json["frames_ms"] = self.frames_ms.as_slice().into();
        json
    }
}
