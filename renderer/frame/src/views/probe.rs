//! Asks the GPU why it decided as it did: a kernel makes the cut's own tests again, on a view's last frame.

use std::collections::BTreeSet;

use vgeo_container::{Aabb, Sphere};
use vgeo_gpu::{Buffer, Location};
use vgeo_scene::World;
use vgeo_shaders::constants::{CULL_BACKFACE, CULL_BOX, CULL_DISTANCE, CULL_OCCLUSION, CULL_SPHERE, NONE};
use vgeo_shaders::{kernels, layout};

use super::plan::Frame;
use super::{Reader, View};
use crate::RenderError;
use crate::passes::feedback::{self, Probe};
use crate::passes::{Pipelines, SceneInputs};

/// The frustum's planes, in the shaders' order.
const PLANES: [&str; 5] = ["left", "right", "top", "bottom", "near"];

/// Bounds of part of an instance, in its mesh's space, as a BVH node or a cluster holds them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Question {
    /// An index into [`World::instances`].
    pub instance: u32,
    /// For the sphere test, and to project `error` from.
    pub sphere: Sphere,
    /// For the box, back-face and occlusion tests.
    pub aabb: Aabb,
    /// An error, by the view's metric.
    pub error: f32,
    /// A cluster's normal cone.
    pub cone: Option<[i8; 4]>,
}

/// What each test makes of a [`Question`]. A cull that is off, for the view or the object, gives `None`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The instance is hidden, vetoed or in no category of the view.
    pub masked: bool,
    /// It is a tile that lies below the horizon.
    pub below_horizon: bool,
    /// It is small enough to be drawn by its impostor.
    pub far: bool,
    /// From the eye to the instance's bounds, and whether that is within its distances.
    pub range: Option<(f32, bool)>,
    /// The instance's bounds against the frustum; it passes within the preload margin.
    pub instance_frustum: Option<Clearance>,
    /// The instance's bounds against the HZB.
    pub instance_occlusion: Option<Occlusion>,
    /// The sphere against the frustum.
    pub sphere: Option<Clearance>,
    /// The box against the frustum.
    pub aabb: Option<Clearance>,
    /// The cone against the line of sight, whatever the material.
    pub facing: Option<Facing>,
    /// The box against the HZB.
    pub occlusion: Option<Occlusion>,
    /// The error in pixels, which is vast from inside the sphere.
    pub error_px: f32,
    /// Whether that is over the threshold of the cut that stood.
    pub too_coarse: bool,
}

/// The outcome of a frustum test.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Clearance {
    /// Whether the test culls.
    pub outside: bool,
    /// The plane that the bound reaches least far past.
    pub plane: &'static str,
    /// How far it reaches past it, in world units; negative if it falls short.
    pub distance: f32,
}

/// The outcome of a back-face test.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Facing {
    /// Whether all its triangles face away.
    pub away: bool,
    /// The cosine from the line of sight to the cone's axis, and the one above which they do; `None` with no cone.
    pub cosines: Option<[f32; 2]>,
}

/// The outcome of the second phase's occlusion test.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Occlusion {
    /// Whether the test culls.
    pub hidden: bool,
    /// The mip that was read; `None` if the box crosses the near plane or covers no pixel.
    pub mip: Option<u32>,
    /// The depth of the box's nearest point, along the view axis.
    pub nearest: f32,
    /// The farthest depth drawn in the texels that it covers; infinite where there is backdrop.
    pub farthest: f32,
}

impl Reader<'_> {
    pub fn probe(
        &mut self,
        pipelines: &mut Pipelines,
        world: &World,
        view: &View,
        questions: &[Question],
    ) -> Result<Vec<Answer>, RenderError> {
        let last = self.last_of(view)?;
        if self.scene.world.is_none_or(|(id, _)| id != world.id()) || last.world_version != world.version() {
            return Err(RenderError::NotDrawn);
        }
        let pack = |&Question { instance, sphere, aabb, error, cone }: &Question| {
            let (block, [x, y, z]) = (world.instances().get(instance as usize)?.as_ref()?.block, sphere.centre);
            let (sphere, cone): ([f32; 4], u32) =
                ([x, y, z, sphere.radius], bytemuck::cast(cone.unwrap_or([0, 0, 127, 127])));
            Some(layout::Question { instance, block, sphere, lower: aabb.min, upper: aabb.max, error, cone })
        };
        let packed: Vec<layout::Question> =
            questions.iter().map(pack).collect::<Option<_>>().ok_or(RenderError::NotDrawn)?;
        let mut answers: Vec<Answer> = Vec::with_capacity(packed.len());
        let (kernel, scene) =
            (&pipelines.get(kernels::probe::Variant {}), SceneInputs::new(self.scene, self.streaming));
        pipelines.compile()?;
        // Few enough at a time that any device can bind them.
        for some in packed.chunks(1 << 16) {
            let buffer = |label, bytes: usize| Buffer::new(self.graph.gpu(), label, bytes as u64, Location::Device);
            let questions = &buffer("questions", size_of_val(some))?;
            let answered = &buffer("answers", some.len() * size_of::<layout::Answer>())?;
            self.graph.upload(questions, 0, bytemuck::cast_slice(some))?;
            let probe = Probe { kernel, item_count: some.len() as u32, questions, answers: answered };
            feedback::probe(self.graph, &scene, &last.uniforms, &view.state.buffers, probe)?;
            answers.extend(self.read(answered, 0, some.len() as u64)?.iter().map(|answer| unpack(answer, last)));
        }
        let below_horizon: BTreeSet<_> = view.state.host_bits.horizon.instances.iter().collect();
        answers
            .iter_mut()
            .zip(questions)
            .for_each(|(answer, question)| answer.below_horizon = below_horizon.contains(&question.instance));
        Ok(answers)
    }
}

fn unpack(answer: &layout::Answer, last: &Frame) -> Answer {
    let range = last.culled_through.ranges();
    let depth = |depth: f32| if depth > 0.0 { range(depth.to_bits()) as f32 } else { f32::INFINITY };
    let occlusion = |layout::Occlusion { hidden, mip, nearest, farthest }| Occlusion {
        hidden: hidden != 0,
        mip: (mip != NONE).then_some(mip),
        nearest: depth(nearest),
        farthest: depth(farthest),
    };
    let nearest_plane =
        |heights: [f32; 5]| (0..5).min_by(|&one, &other| heights[one].total_cmp(&heights[other])).unwrap_or(0);
    let clearance =
        |distance: f32, heights| Clearance { outside: distance < 0.0, plane: PLANES[nearest_plane(heights)], distance };
    let own_height: f32 = answer.own_heights.0[nearest_plane(answer.own_heights.0)];
    let (own, culls) = (|bits: u32| answer.own_culls & bits != 0, |bits: u32| answer.culls & bits != 0);
    let [along, needed, length]: [f32; 3] = answer.facing;
    let cosines: Option<[f32; 2]> = (needed < length).then(|| [along / length, needed / length]);
    Answer {
        masked: answer.masked != 0,
        below_horizon: false,
        far: answer.far != 0,
        range: own(CULL_DISTANCE).then_some((answer.range, answer.in_range != 0)),
        instance_frustum: own(CULL_SPHERE | CULL_BOX)
            .then(|| Clearance { outside: answer.outside != 0, ..clearance(own_height, answer.own_heights.0) }),
        instance_occlusion: own(CULL_OCCLUSION).then(|| occlusion(answer.own_occlusion)),
        sphere: culls(CULL_SPHERE).then(|| clearance(answer.sphere_clearance, answer.sphere_heights.0)),
        aabb: culls(CULL_BOX).then(|| clearance(answer.box_clearance, answer.box_heights.0)),
        facing: culls(CULL_BACKFACE).then_some(Facing { away: answer.faces_away != 0, cosines }),
        occlusion: culls(CULL_OCCLUSION).then(|| occlusion(answer.occlusion)),
        error_px: answer.error_px,
        too_coarse: answer.too_coarse != 0,
    }
}
