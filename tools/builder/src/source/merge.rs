//! Copies meshes into one, in which each is a part.

use std::io;

use glam::{DAffine3, DMat3, DVec3};

use super::batch::{Batch, spans};
use super::sink::{MeshWriter, SourceMesh};
use crate::bounds::Bounds;
use crate::error::{Fault, Result};
use crate::pipeline::Context;
use crate::progress::CLUSTERING;
use crate::seams::Seams;

/// Twice what `f32` can move a number by, for its size: once in a mesh's own space, and once in its transform.
pub(crate) const SOURCE_ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// A mesh on its way into a merged one.
pub(crate) struct Member {
    pub mesh: SourceMesh,
    pub part: u32,
    pub world_from_mesh: DAffine3,
    /// In its own space.
    pub bounds: Bounds,
    /// The coarsest grid that it can lie on, in the world.
    pub step: f64,
}

/// The space in which members are merged, as its transform to the world. It is the widest member's unless that is
/// stretched or mirrored, so that those placed alike keep their coordinates exactly.
pub(crate) fn frame(members: &[Member]) -> DAffine3 {
    let is_even = |linear: DMat3| {
        let square = linear.x_axis.length_squared();
        linear.determinant() > 0.0 && (linear.transpose() * linear / square).abs_diff_eq(DMat3::IDENTITY, 1e-5)
    };
    let even = members.iter().rev().filter(|member| is_even(member.world_from_mesh.matrix3));
    let width = |member: &Member| member.bounds.diagonal() * member.world_from_mesh.matrix3.x_axis.length();
    even.max_by(|one, other| width(one).total_cmp(&width(other)))
        .map_or(DAffine3::IDENTITY, |member| member.world_from_mesh)
}

impl Member {
    pub fn frame_from_mesh(&self, frame: DAffine3) -> DAffine3 {
        let (inverse, DAffine3 { matrix3, translation }) = (frame.matrix3.inverse(), self.world_from_mesh);
        let linear = if matrix3 == frame.matrix3 { DMat3::IDENTITY } else { inverse * matrix3 };
        DAffine3::from_mat3_translation(linear, inverse * (translation - frame.translation))
    }
}

/// Where members have transforms of their own, a border that they share was rounded differently in each.
fn seams(members: &[Member], frame: DAffine3) -> Option<Seams> {
    members.iter().find(|member| member.world_from_mesh != frame)?;
    let rounding = |Member { bounds, world_from_mesh, .. }: &Member| {
        let reach = world_from_mesh.matrix3.abs() * bounds.min.abs().max(bounds.max.abs());
        SOURCE_ROUNDING * reach.max(world_from_mesh.translation.abs()).max_element()
    };
    let finest = members.iter().map(|member| member.step).fold(f64::MAX, f64::min);
    let tolerance = members.iter().map(rounding).fold(0.0, f64::max).min(finest) / frame.matrix3.x_axis.length();
    let boxes = members.iter().map(|member| member.bounds.placed(&member.frame_from_mesh(frame)));
    tolerance.is_normal().then(|| Seams::new(boxes, tolerance))
}

pub(crate) fn merge(context: &Context, members: Vec<Member>, frame: DAffine3) -> Result<SourceMesh> {
    let (mut seams, mut writer, mut parts) = (seams(&members, frame), MeshWriter::new(&context.store), Vec::new());
    for (nth, member) in members.into_iter().enumerate() {
        let placed = member.frame_from_mesh(frame);
        for span in spans(&member.mesh, context.batch_bytes) {
            context.reporter.report(CLUSTERING, 0.0)?;
            let mut batch = Batch::gather(&member.mesh, span, true)?;
            if writer.vertices() + batch.positions.len() as u64 > u32::MAX.into() {
                return Err(Fault::Unbuildable(format!("its meshes have more than {} vertices in all", u32::MAX)));
            }
            transform(&mut batch, placed);
            let met = |position: &mut DVec3| {
                let seams = seams.as_mut().filter(|_| position.is_finite());
                *position = seams.and_then(|seams| seams.meet(nth, *position)).unwrap_or(*position);
            };
            batch.positions.iter_mut().for_each(met);
            write(batch, &mut writer)?;
        }
        parts.push((parts.last().map_or(0, |&(end, _)| end) + member.mesh.triangles, member.part));
    }
    Ok(SourceMesh { parts, ..writer.finish()? })
}

fn transform(batch: &mut Batch, placed: DAffine3) {
    if placed != DAffine3::IDENTITY {
        batch.positions.iter_mut().for_each(|position| *position = placed.transform_point3(*position));
    }
    if placed.matrix3 != DMat3::IDENTITY {
        let linear = placed.matrix3 / placed.matrix3.determinant().abs().cbrt();
        let [linear, for_normals] = [linear, linear.inverse().transpose()].map(|matrix| matrix.as_mat3().into());
        batch.wedges.iter_mut().for_each(|wedge| *wedge = wedge.turned(linear, for_normals));
    }
    if placed.matrix3.determinant() < 0.0 {
        batch.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}

fn write(batch: Batch, writer: &mut MeshWriter) -> io::Result<()> {
    let first = writer.vertices() as u32;
    for (nth, &position) in batch.positions.iter().enumerate() {
        writer.add_vertex(position, batch.wedges.get(nth).copied())?;
    }
    batch.triangles.iter().try_for_each(|&[a, b, c, look]| writer.add_triangle([first + a, first + b, first + c, look]))
}
