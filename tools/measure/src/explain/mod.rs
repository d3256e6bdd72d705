//! Why something was drawn or was not. Every number and verdict here is the GPU's: see [`Renderer::probe`].
//!
//! The numbers come from a kernel that calls the cut's own functions on the finished frame. Whether a cluster was drawn is
//! read back from the cut itself, so a verdict that disagrees with its tests is `unexplained`.

mod chain;
mod sentences;
mod subjects;

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use vgeo_container::PageId;
use vgeo_frame::{DrawnCluster, Renderer, View};
use vgeo_scene::{ModelId, ObjectId, World};

use crate::{ClusterOfInstance, MeasureError};

/// What to explain.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// What is drawn at a pixel, counted from the top left, and the other instances that its ray meets.
    Pixel([u32; 2]),
    /// The instances of these objects.
    Objects(Vec<ObjectId>),
    /// One cluster.
    Cluster(ClusterOfInstance),
}

/// The answer to [`explain`].
#[derive(Clone, Debug)]
pub struct Explanation {
    /// All of it in a sentence.
    pub summary: String,
    /// Whether any of the subject was drawn.
    pub drawn: bool,
    /// For a pixel, the nearest first; for objects, one for each way that an instance fared.
    pub chains: Vec<Chain>,
}

/// The decisions about one cluster of one instance, in the order in which they were made.
#[derive(Clone, Debug)]
pub struct Chain {
    /// The object, instance, page and cluster, for people.
    pub title: String,
    /// The object's name.
    pub object: String,
    /// The cluster.
    pub cluster: ClusterOfInstance,
    /// `drawn`, or the [`Decision::test`] that ended the chain.
    pub verdict: &'static str,
    /// Up to the first that it did not pass.
    pub decisions: Vec<Decision>,
}

/// One test.
#[derive(Clone, Debug)]
pub struct Decision {
    /// What was tested: `instance`, `node`, `ancestor` or `cluster`.
    pub of: &'static str,
    /// One of `mask`, `distance`, `frustum`, `horizon`, `far`, `sphere`, `box`, `backface`, `occlusion`, `error` and `page`.
    pub test: &'static str,
    /// Whether the cut went on.
    pub passed: bool,
    /// The test and its numbers, for people.
    pub sentence: String,
    numbers: Value,
}

/// A view's last frame, as the GPU left it.
struct Frame<'a> {
    renderer: &'a mut Renderer,
    world: &'a World,
    view: &'a View,
    cut: Vec<DrawnCluster>,
    resident: BTreeSet<(ModelId, PageId)>,
}

/// Explains part of a view's last frame, which should have finished. The world must not have changed since.
pub fn explain(
    renderer: &mut Renderer,
    world: &World,
    view: &View,
    subject: &Subject,
) -> Result<Explanation, MeasureError> {
    let resident = renderer.slots().flatten().map(|slot| (slot.model, slot.page)).collect();
    let mut frame = Frame { cut: renderer.read_cut(view)?, renderer, world, view, resident };
    match subject {
        Subject::Pixel(pixel) => frame.pixel(*pixel),
        Subject::Objects(objects) => frame.objects(objects),
        Subject::Cluster(cluster) => frame.cluster(*cluster),
    }
}

impl Chain {
    /// The verdict in a few words.
    pub fn outcome(&self) -> &'static str {
        outcome(self.verdict)
    }
}

fn outcome(verdict: &str) -> &'static str {
    match verdict {
        "drawn" => "drawn",
        "mask" => "masked",
        "distance" => "culled by distance",
        "frustum" => "outside the frustum",
        "horizon" => "below the horizon",
        "far" => "left to its impostor",
        "sphere" => "culled by the sphere test",
        "box" => "culled by the box test",
        "backface" => "culled as facing away",
        "occlusion" => "culled by occlusion",
        "error" => "not of the level that the threshold chose",
        "page" => "waiting for a page",
        _ => "left out, though every test passes",
    }
}

impl Explanation {
    /// The object that `vgeo explain --json` prints.
    pub fn json(&self) -> Value {
        let decision = |Decision { of, test, passed, sentence, numbers }: &Decision| {
            let mut json: Value = json!({ "of": of, "test": test, "passed": passed, "sentence": sentence });
            numbers.as_object().into_iter().flat_map(Map::iter).for_each(|(key, value)| json[key] = value.clone());
            json
        };
        let chain = |Chain { object, cluster: (instance, page, cluster), verdict, decisions, .. }: &Chain| {
            let decisions: Value = decisions.iter().map(decision).collect();
            json!({ "object": object, "instance": instance, "page": page.0, "cluster": cluster, "verdict": verdict, "decisions": decisions })
        };
        json!({ "summary": self.summary, "drawn": self.drawn, "chains": self.chains.iter().map(chain).collect::<Value>() })
    }
}
