//! The GPU's answers as decisions, in words.

use serde_json::{Value, json};
use vgeo_container::PageId;
use vgeo_frame::{Answer, Clearance, Facing, Occlusion};
use vgeo_scene::Rules;

use super::Decision;
use crate::measurement::{rounded_to, shortest};

/// What a decision is about: its kind, and its name for people.
pub(super) struct About(pub &'static str, pub String);

pub(super) fn rounded(number: f32) -> String {
    rounded_to(number, 4)
}

impl About {
    fn decide(&self, test: &'static str, passed: bool, finding: String, numbers: Value) -> Decision {
        Decision { of: self.0, test, passed, sentence: format!("{}: {finding}", self.1), numbers }
    }

    /// The tests of a whole instance.
    pub fn instance(&self, answer: &Answer, rules: Rules, mask: u32) -> Vec<Decision> {
        let (category, least, most) = (rules.category, rules.min_distance, rules.max_distance);
        let finding: String = match (answer.masked, rules.hidden, category & mask != 0) {
            (true, true, _) => "it or its layer is hidden".into(),
            (true, _, true) => "its visibility callback refused it".into(),
            (true, ..) => format!("its category {category:#x} shares no bit with the view's mask {mask:#x}"),
            (false, _, true) => format!("its category {category:#x} is in the view's mask {mask:#x}"),
            (false, ..) => "it is always visible".into(),
        };
        let numbers: Value = json!({ "hidden": rules.hidden, "category": category, "mask": mask });
        let mut decisions: Vec<Decision> = vec![self.decide("mask", !answer.masked, finding, numbers)];
        decisions.extend(answer.range.filter(|_| least > 0.0 || most.is_finite()).map(|(range, is_within)| {
            let side: &str = if is_within { "within" } else { "outside" };
            let finding: String = format!("it is {} away, {side} its distances of {least} to {most}", rounded(range));
            let numbers: Value =
                json!({ "range": shortest(range), "min_distance": shortest(least), "max_distance": shortest(most) });
            self.decide("distance", is_within, finding, numbers)
        }));
        decisions.extend(answer.instance_frustum.map(|clearance| self.frustum("frustum", "bound", clearance)));
        let below_horizon: &str =
            "in every azimuth bin that its tile touches, nearer ground rises above the tile's top";
        decisions.extend(answer.below_horizon.then(|| self.decide("horizon", false, below_horizon.into(), json!({}))));
        let far: &str = "it is smaller than far.size, and its impostor is fine enough to be drawn instead";
        decisions.extend(answer.far.then(|| self.decide("far", false, far.into(), json!({}))));
        decisions.extend(answer.instance_occlusion.map(|occlusion| self.occlusion(occlusion)));
        decisions
    }

    /// The culls of a node or a cluster. `one_sided` adds the back-face test.
    pub fn culls(&self, answer: &Answer, one_sided: bool) -> Vec<Decision> {
        let decisions: [Option<Decision>; 4] = [
            answer.sphere.map(|clearance| self.frustum("sphere", "sphere", clearance)),
            answer.aabb.map(|clearance| self.frustum("box", "box", clearance)),
            answer.facing.filter(|_| one_sided).map(|facing| self.facing(facing)),
            answer.occlusion.map(|occlusion| self.occlusion(occlusion)),
        ];
        decisions.into_iter().flatten().collect()
    }

    /// `whose` names the error, and `then` what follows from it.
    pub fn error(&self, whose: &str, answer: &Answer, threshold: f32, (passed, then): (bool, &str)) -> Decision {
        let side: &str = if answer.too_coarse { "over" } else { "within" };
        let size: String = match answer.error_px {
            9e5.. => "is unbounded from so near".into(),
            px => format!("projects to {} px", rounded(px)),
        };
        let numbers: Value = json!({ "error_px": shortest(answer.error_px), "threshold_px": shortest(threshold) });
        self.decide(
            "error",
            passed,
            format!("{whose} {size}, {side} the threshold of {}, so {then}", rounded(threshold)),
            numbers,
        )
    }

    /// A page that is not in the pool.
    pub fn missing(&self, page: PageId, passed: bool, then: &str) -> Decision {
        self.decide(
            "page",
            passed,
            format!("page {} is not resident, so {then}", page.0),
            json!({ "missing_page": page.0 }),
        )
    }

    fn frustum(
        &self,
        test: &'static str,
        bound: &str,
        Clearance { outside, plane, distance, .. }: Clearance,
    ) -> Decision {
        let finding: String = match (outside, distance < 0.0) {
            (true, _) => format!("its {bound} is {} outside the {plane} plane", rounded(-distance)),
            (false, true) => {
                format!("its {bound} is {} outside the {plane} plane, but in the preload margin", rounded(-distance))
            }
            (false, false) => {
                format!("its {bound} reaches into the frustum, least at the {plane} plane, by {}", rounded(distance))
            }
        };
        self.decide(test, !outside, finding, json!({ "plane": plane, "clearance": shortest(distance) }))
    }

    fn facing(&self, Facing { away, cosines, .. }: Facing) -> Decision {
        let finding: String = cosines.map_or("its normals are too spread for all to face away".into(), |cosines| {
            let [angle, limit] = cosines.map(|cosine| cosine.clamp(-1.0, 1.0).acos().to_degrees());
            format!("its normal cone points {angle:.1}° from the line of sight, and under {limit:.1}° all its triangles face away")
        });
        let numbers: Value =
            json!({ "cosine": cosines.map(|it| shortest(it[0])), "limit": cosines.map(|it| shortest(it[1])) });
        self.decide("backface", !away, finding, numbers)
    }

    fn occlusion(&self, Occlusion { hidden, mip, nearest, farthest, .. }: Occlusion) -> Decision {
        let Some(mip) = mip else {
            let finding: &str = "its box crosses the near plane or covers no pixel, so it is not taken as hidden";
            return self.decide("occlusion", !hidden, finding.into(), json!({ "mip": null }));
        };
        let behind: String = match (hidden, farthest.is_finite()) {
            (true, _) => format!("behind all that was drawn there, which ends at {}", rounded(farthest)),
            (false, true) => format!("and what was drawn there ends at {}", rounded(farthest)),
            (false, false) => "and the backdrop shows there".into(),
        };
        let finding: String = format!("in mip {mip} its box starts at depth {}, {behind}", rounded(nearest));
        self.decide(
            "occlusion",
            !hidden,
            finding,
            json!({ "mip": mip, "nearest": shortest(nearest), "farthest": shortest(farthest) }),
        )
    }
}
