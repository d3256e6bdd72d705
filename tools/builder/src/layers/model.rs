//! A model's placed meshes, sorted for rays, and the gaps that the rays mark on their triangles.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};

use glam::DVec3;
use vgeo_container::MAX_CLUSTER_TRIANGLES;

use super::Placed;
use crate::bounds::Bounds;
use crate::boxes::{Boxes, about, sort_spatially};
use crate::leaves::Drawn;
use crate::look::Look;

/// What lies on one side of a triangle.
pub(super) enum Gap {
    None,
    Flush,
    Steps(f32),
}

/// For the front and back of each triangle of a patch: 255 for no gap, 0 for a flush one, and otherwise its logarithm.
/// They only fall, so the order of the rays does not matter.
pub(super) struct Marks([[AtomicU8; 2]; MAX_CLUSTER_TRIANGLES]);

impl Marks {
    pub fn gaps(&self, triangle: usize) -> [Gap; 2] {
        self.0[triangle].each_ref().map(|code| match code.load(Ordering::Relaxed) {
            u8::MAX => Gap::None,
            0 => Gap::Flush,
            code => Gap::Steps((f32::from(code - 1) / 4.0).exp2()),
        })
    }
}

/// The marks of each patch of a mesh that has any.
pub(super) type MeshMarks = Vec<OnceLock<Box<Marks>>>;

/// A placed mesh.
pub(super) struct Body<'a> {
    pub placed: &'a Placed,
    pub bounds: Bounds,
    /// The length in the world of a step of its grid.
    pub step: f64,
    /// How far in the world rounding may have moved its vertices, the source's own in `f32` included.
    pub rounding: f64,
    /// The diagonal in the world of its largest part.
    pub largest_part: f64,
}

pub(super) struct Model<'a> {
    pub meshes: &'a [Drawn],
    pub looks: &'a [Look],
    /// In spatial order. Their boxes are about `centre`.
    pub bodies: Vec<Body<'a>>,
    pub body_boxes: Boxes,
    pub centre: DVec3,
    pub patch_boxes: Vec<Boxes>,
    pub marks: Vec<MeshMarks>,
}

impl<'a> Model<'a> {
    pub fn new(meshes: &'a [Drawn], placed: &'a [Placed], looks: &'a [Look]) -> Self {
        let body = |placed: &'a Placed| {
            let Drawn { grid, bounds: own, parts, .. } = &meshes[placed.mesh];
            let step = placed.world_from_grid.matrix3.determinant().abs().cbrt();
            let [min, max] = [own.min, own.max].map(|corner| (corner - grid.origin) / grid.step);
            // A source that lies farther out than this cannot be in `f32`.
            let reach = own.min.abs().max(own.max.abs()).max_element().min(64.0 * own.diagonal()) / grid.step;
            let rounding = (f64::from(grid.rounding()) + reach * f64::from(f32::EPSILON)) * step;
            let bounds = Bounds { min, max }.placed(&placed.world_from_grid);
            let largest = parts.values().map(|part| part.diagonal / grid.step * step).reduce(f64::max);
            Body { placed, bounds, step, rounding, largest_part: largest.unwrap_or(bounds.diagonal()) }
        };
        let mut bodies: Vec<_> = placed.iter().map(body).filter(|body| body.step.is_normal()).collect();
        let centre = bodies.first().map_or(DVec3::ZERO, |body| body.bounds.min);
        sort_spatially(&mut bodies, &|body| (body.bounds.centre() - centre).as_vec3a());
        let patch_boxes = |mesh: &Drawn| Boxes::new(mesh.patches.iter().map(|it| it.extent.map(|at| at.as_vec3a())));
        Self {
            meshes,
            looks,
            body_boxes: Boxes::new(bodies.iter().map(|body| about(body.bounds, centre))),
            bodies,
            centre,
            patch_boxes: meshes.iter().map(patch_boxes).collect(),
            marks: meshes.iter().map(|mesh| mesh.patches.iter().map(|_| OnceLock::new()).collect()).collect(),
        }
    }

    /// The diagonal in the world and the triangles of a part. For none in particular, the diagonal is the largest's.
    pub fn part(&self, body: &Body, part: u32) -> (f64, u64) {
        let mesh = &self.meshes[body.placed.mesh];
        let Some(part) = mesh.parts.get(&part) else { return (body.largest_part, mesh.triangles) };
        (part.diagonal / mesh.grid.step * body.step, part.triangles)
    }

    /// `gap` is in steps, and positive in front.
    pub fn mark(&self, [mesh, patch, triangle]: [usize; 3], gap: Option<f64>) {
        let unmarked = || Box::new(Marks(std::array::from_fn(|_| [u8::MAX; 2].map(AtomicU8::new))));
        let sides = &self.marks[mesh][patch].get_or_init(unmarked).0[triangle];
        let code = gap.map_or(0, |gap| 1 + (4.0 * gap.abs().log2()).clamp(0.0, 250.0) as u8);
        sides[usize::from(gap.is_some_and(|gap| gap < 0.0))].fetch_min(code, Ordering::Relaxed);
    }
}
