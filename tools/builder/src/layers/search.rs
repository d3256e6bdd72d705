//! Casts a short ray both ways from each triangle, and notes the gap to whatever it meets that would show if they crossed.

use std::cell::OnceCell;
use std::io;
use std::rc::Rc;

use glam::{DAffine3, DVec3, IVec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Placed;
use super::model::{Body, MeshMarks, Model};
use super::ranks::Contacts;
use super::sheets::{Piece, pieces};
use crate::bounds::Bounds;
use crate::boxes::{Boxes, Extent, about, extent_of, overlap};
use crate::error::Result;
use crate::leaves::Drawn;
use crate::patch::Patch;
use crate::pipeline::Context;
use crate::progress::CLUSTERING;

/// A gap is a layer's if it is under this share of the larger part's diagonal, and under the next of the smaller's. A
/// wider one is crossed only where the whole is a few dozen pixels wide.
const REACH: [f64; 2] = [1.0 / 64.0, 1.0 / 8.0];
/// The cosine within which two faces lie over each other, rather than meet.
const PARALLEL: f64 = 0.85;
/// Vertex colours that differ by less, out of 255, look alike.
const LIKE_COLOUR: f32 = 24.0;
/// Rays start from this many placements of each mesh, and are cast at this many placed meshes from each patch.
const MOST_PLACEMENTS: usize = 8;
const MOST_TARGETS: usize = 256;
/// Where all that is near has one material, one triangle in so many is tried first.
const PROBE_STRIDE: usize = 16;
/// A part of fewer triangles also casts from near their corners, as they may overlap others only there.
const COARSE_MESH: u64 = 1 << 12;
/// Patches that a task casts from, and that it keeps unpacked.
const TASK_PATCHES: usize = 64;
const KEPT_PATCHES: usize = 512;

/// How far in the world a layer of one part may lie from one of another, given their diagonals.
fn reach_between(one: f64, other: f64) -> f64 {
    (REACH[0] * one.max(other)).min(REACH[1] * one.min(other))
}

pub(super) fn search(context: &Context, meshes: &[Drawn], placed: &[Placed]) -> Result<(Vec<MeshMarks>, Contacts)> {
    let model = Model::new(meshes, placed, &context.looks);
    let mut of_meshes = vec![Vec::new(); meshes.len()];
    model.bodies.iter().for_each(|body| of_meshes[body.placed.mesh].push(body));
    let casting = of_meshes.iter().flat_map(|all| all.iter().step_by(all.len().div_ceil(MOST_PLACEMENTS).max(1)));
    let runs = |body: &&Body| (0..meshes[body.placed.mesh].patches.len()).step_by(TASK_PATCHES);
    let tasks: Vec<_> = casting.flat_map(|body| runs(body).map(move |first| (*body, first))).collect();
    let found = tasks.into_par_iter().map(|(body, first)| -> Result<Contacts> {
        context.reporter.report(CLUSTERING, 1.0)?;
        let mut task = Task { model: &model, body, unpacked: FxHashMap::default(), contacts: Contacts::new() };
        (first..meshes[body.placed.mesh].patches.len()).take(TASK_PATCHES).try_for_each(|it| task.cast_from(it))?;
        Ok(task.contacts)
    });
    let mut contacts = Contacts::new();
    for (pair, apart) in found.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        note(&mut contacts, pair, apart);
    }
    Ok((model.marks, contacts))
}

fn note(contacts: &mut Contacts, [one, other]: [Piece; 2], apart: f64) {
    let known = contacts.entry([one.min(other), one.max(other)]).or_insert(apart);
    *known = known.max(apart);
}

/// A patch, ready for rays.
struct Unpacked {
    mesh: usize,
    index: usize,
    patch: Patch,
    boxes: Boxes,
    pieces: OnceCell<Vec<Piece>>,
}

impl Unpacked {
    fn piece(&self, triangle: usize) -> Piece {
        self.pieces.get_or_init(|| pieces(self.mesh, self.index, &self.patch))[triangle]
    }
}

/// A placed mesh that the rays of one patch may meet.
struct Target<'a> {
    body: &'a Body<'a>,
    from_source: DAffine3,
    /// In the source's steps: how far a ray goes, and within what a gap is none.
    reach: f64,
    flush: f64,
}

struct Task<'a> {
    model: &'a Model<'a>,
    body: &'a Body<'a>,
    unpacked: FxHashMap<[usize; 2], Rc<Unpacked>>,
    contacts: Contacts,
}

impl<'a> Task<'a> {
    fn unpack(&mut self, mesh: usize, index: usize) -> io::Result<Rc<Unpacked>> {
        if let Some(known) = self.unpacked.get(&[mesh, index]) {
            return Ok(known.clone());
        }
        if self.unpacked.len() == KEPT_PATCHES {
            self.unpacked.clear();
        }
        let patch = self.model.meshes[mesh].patches[index].load()?;
        let boxes = Boxes::new((0..patch.len()).map(|it| extent_of(patch.corners(it).map(|at| at.as_vec3a()))));
        let unpacked = Unpacked { mesh, index, patch, boxes, pieces: OnceCell::new() };
        Ok(self.unpacked.entry([mesh, index]).or_insert(Rc::new(unpacked)).clone())
    }

    /// The placed meshes that have something near a patch that may look different, and whether any has another material.
    fn targets(&self, index: usize, own_size: f64) -> (Vec<Target<'a>>, bool) {
        let (Self { model, body: source, .. }, mut targets, mut has_other) = (self, Vec::new(), false);
        let own = &model.meshes[source.placed.mesh].patches[index];
        let [min, max] = own.extent.map(|corner| corner.as_dvec3());
        let own_bounds = Bounds { min, max };
        let near = about(own_bounds.placed(&source.placed.world_from_grid).widened(REACH[1] * own_size), model.centre);
        let consider = |nth: usize| {
            let body = &model.bodies[nth];
            let (size, is_tinted) = (body.largest_part, body.placed.colour != source.placed.colour);
            let flush = (source.rounding + body.rounding) / source.step;
            let reach = (reach_between(size, own_size) / source.step).max(flush);
            let from_source = body.placed.world_from_grid.inverse() * source.placed.world_from_grid;
            let (around, is_near) =
                (about(own_bounds.widened(reach).placed(&from_source), DVec3::ZERO), std::cell::Cell::new(None));
            model.patch_boxes[body.placed.mesh].each(
                |extent| is_near.get() != Some(true) && overlap(extent, around),
                |other| {
                    let other = &model.meshes[body.placed.mesh].patches[other];
                    let look = own.plain_look(model.looks);
                    if is_tinted || look.is_none() || other.plain_look(model.looks) != look {
                        is_near.set(Some(is_tinted || own.material.is_none() || own.material != other.material));
                    }
                },
            );
            if let Some(is_other) = is_near.get().filter(|_| targets.len() < MOST_TARGETS) {
                has_other |= is_other;
                targets.push(Target { body, from_source, reach, flush });
            }
        };
        model.body_boxes.each(|extent| overlap(extent, near), consider);
        (targets, has_other)
    }

    fn cast_from(&mut self, index: usize) -> io::Result<()> {
        let (model, body) = (self.model, self.body);
        // Most patches have no target even at the largest size that their parts can have, and stay packed.
        let (largest, _) = model.part(body, model.meshes[body.placed.mesh].patches[index].part);
        let (mut targets, mut is_promising) = self.targets(index, largest);
        if targets.is_empty() {
            return Ok(());
        }
        let source = self.unpack(body.placed.mesh, index)?;
        let part = |triangle: usize| model.part(body, source.patch.wedges(triangle)[0].part);
        let parts: Vec<_> = (0..source.patch.len()).map(part).collect();
        let size = parts.iter().map(|part| part.0).fold(0.0, f64::max);
        if size < largest {
            (targets, is_promising) = self.targets(index, size);
        }
        let is_coarse = |triangle: usize| parts[triangle].1 < COARSE_MESH;
        let places =
            [DVec3::ONE / 3.0, DVec3::new(0.9, 0.05, 0.05), DVec3::new(0.05, 0.9, 0.05), DVec3::new(0.05, 0.05, 0.9)];
        let (probes, rest): (Vec<usize>, Vec<usize>) = (0..source.patch.len()).partition(|it| it % PROBE_STRIDE == 0);
        for (triangles, is_probe) in [(probes, true), (rest, false)] {
            for triangle in triangles.into_iter().filter(move |&it| is_probe || is_promising || is_coarse(it)) {
                let [a, b, c] = source.patch.corners(triangle).map(|corner| corner.as_dvec3());
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                let width = (b - a).cross(c - a).length() / a.distance(b).max(b.distance(c)).max(c.distance(a));
                for weights in &places[..if is_coarse(triangle) { 4 } else { 1 }] {
                    let origin = a * weights.x + b * weights.y + c * weights.z;
                    let ray = Ray { source: &source, triangle, origin, normal, width, part_size: parts[triangle].0 };
                    for target in &targets {
                        is_promising |= self.cast(&ray, target)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// True if it met a layer.
    fn cast(&mut self, ray: &Ray, target: &Target) -> io::Result<bool> {
        let (model, own_mesh, mesh) = (self.model, self.body.placed.mesh, target.body.placed.mesh);
        let origin = target.from_source.transform_point3(ray.origin);
        let direction = target.from_source.transform_vector3(ray.normal);
        let (start, slowness) =
            (origin.as_vec3a(), direction.as_vec3a().recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20)));
        let is_met = |[low, high]: Extent| {
            // Two steps cover the rounding of `start`.
            let (one, other) = ((low - 2.0 - start) * slowness, (high + 2.0 - start) * slowness);
            one.min(other).max_element().max(-target.reach as f32)
                <= one.max(other).min_element().min(target.reach as f32)
        };
        let own_wedges = ray.source.patch.wedges(ray.triangle);
        let own_look = &model.looks[usize::from(own_wedges[0].material)];
        let is_tinted = target.body.placed.colour != self.body.placed.colour;
        let is_plain =
            !is_tinted && !own_look.is_textured && own_wedges.iter().all(|wedge| wedge.colour == [u8::MAX; 4]);
        let mut patches = Vec::new();
        model.patch_boxes[mesh].each(is_met, |index| {
            let is_alike = is_plain && model.meshes[mesh].patches[index].plain_look(model.looks) == Some(own_look.id);
            patches.extend((!is_alike).then_some(index));
        });
        let mut has_met = false;
        for index in patches {
            let other = self.unpack(mesh, index)?;
            other.boxes.each(is_met, |triangle| {
                let is_itself =
                    std::ptr::eq(target.body, self.body) && [index, triangle] == [ray.source.index, ray.triangle];
                let met = meet(origin, direction, other.patch.corners(triangle)).filter(|_| !is_itself);
                let Some((along, rise)) = met.filter(|(along, _)| along.abs() <= target.reach) else { return };
                let wedges = other.patch.wedges(triangle);
                let reach = reach_between(ray.part_size, model.part(target.body, wedges[0].part).0) / self.body.step;
                if along.abs() > reach.max(target.flush) {
                    return;
                }
                let look = &model.looks[usize::from(wedges[0].material)];
                let colours = (0..3).map(|k| own_wedges[k].rgba() - wedges[k].rgba()).sum::<glam::Vec4>() / 3.0;
                let differs = is_tinted
                    || look.id != own_look.id
                    || look.is_textured
                    || colours.abs().max_element() > LIKE_COLOUR;
                // Of one-sided faces that point opposite ways, none is ever seen from the other's side.
                if !differs || rise < 0.0 && !look.is_two_sided && !own_look.is_two_sided {
                    return;
                }
                // The far wall of a stem, or the other side of a groove, is the same surface bent round.
                if rise < 0.0 && look.id == own_look.id && !is_tinted && along.abs() > ray.width {
                    return;
                }
                let marked = ([own_mesh, ray.source.index, ray.triangle], [mesh, index, triangle]);
                if along.abs() > target.flush {
                    model.mark(marked.0, Some(along));
                    model.mark(marked.1, Some(-along * rise));
                    has_met = true;
                } else if let pair @ [own, met] = [ray.source.piece(ray.triangle), other.piece(triangle)]
                    && own != met
                {
                    note(&mut self.contacts, pair, target.flush * self.body.step);
                    [marked.0, marked.1].into_iter().filter(|_| rise > 0.0).for_each(|it| model.mark(it, None));
                    has_met = true;
                }
            });
        }
        Ok(has_met)
    }
}

/// The normal through a point of a triangle, in the steps of its own mesh.
struct Ray<'a> {
    source: &'a Unpacked,
    triangle: usize,
    origin: DVec3,
    normal: DVec3,
    /// The triangle's least altitude.
    width: f64,
    /// The diagonal of its part, in the world.
    part_size: f64,
}

/// Where a line meets a triangle that lies across it: the steps along it, and how far each rises over the triangle.
fn meet(origin: DVec3, direction: DVec3, corners: [IVec3; 3]) -> Option<(f64, f64)> {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - origin);
    let sides = DVec3::new(b.cross(c).dot(direction), c.cross(a).dot(direction), a.cross(b).dot(direction));
    let normal =
        (sides.min_element() >= 0.0 || sides.max_element() <= 0.0).then(|| (b - a).cross(c - a).try_normalize())??;
    let rise = normal.dot(direction);
    (rise.abs() >= PARALLEL * direction.length()).then(|| (normal.dot(a) / rise, rise))
}
