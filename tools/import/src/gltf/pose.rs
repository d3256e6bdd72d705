//! Skins and morph targets, which are applied once, as the file has its joints and weights with no animation.

use std::ops::Range;

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};

use super::accessor::{Accessor, matrices};
use super::buffers::Buffers;
use super::schema::item;
use crate::error::{Result, malformed};

/// What takes a skinned mesh's vertices to the world.
pub(super) struct Skeleton {
    joints: Vec<DAffine3>,
    /// Its node's transform, for a vertex that no joint moves.
    unbound: DAffine3,
}

impl Skeleton {
    pub fn new(buffers: &mut Buffers, skin: usize, world_from_nodes: &[DAffine3], unbound: DAffine3) -> Result<Self> {
        let described = item(&buffers.document.skins, skin, "skin")?;
        let count = described.joints.len();
        let binds = match described.inverse_bind_matrices {
            Some(accessor) => {
                matrices(buffers, accessor, count).map_err(|fault| fault.within(format!("skin {skin}")))?
            }
            None => vec![DMat4::IDENTITY; count],
        };
        let joints = (described.joints.iter().zip(binds))
            .map(|(&node, bind)| Ok(joint(*item(world_from_nodes, node, "node")?, DAffine3::from_mat4(bind))));
        Ok(Self { joints: joints.collect::<Result<_>>()?, unbound })
    }

    /// The transform of each vertex of a batch. `sets` are the primitive's joints and their weights.
    pub fn transforms(&self, sets: &[[Accessor; 2]], batch: Range<u64>) -> Result<Vec<DAffine3>> {
        let mut sums = vec![(DMat4::ZERO, 0.0); (batch.end - batch.start) as usize];
        for [joints, weights] in sets {
            let (joints, weights) = (joints.read(batch.clone(), |it| it)?, weights.read(batch.clone(), |it| it)?);
            for ((sum, total), (joints, weights)) in sums.iter_mut().zip(joints.into_iter().zip(weights)) {
                for (joint, weight) in joints.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
                    let missing = || malformed!("joint {joint} is out of range: its skin has {}", self.joints.len());
                    *sum += DMat4::from(*self.joints.get(joint as usize).ok_or_else(missing)?) * weight;
                    *total += weight;
                }
            }
        }
        // Quantised weights seldom add up to 1.
        let mean =
            |(sum, total): (DMat4, f64)| if total > 0.0 { DAffine3::from_mat4(sum / total) } else { self.unbound };
        Ok(sums.into_iter().map(mean).collect())
    }
}

/// A joint that is in its bind pose but for the rounding of `f32` moves nothing, so that vertices stay exact.
fn joint(world_from_joint: DAffine3, joint_from_mesh: DAffine3) -> DAffine3 {
    const ROUNDING: f64 = 1e-5;
    let moved = world_from_joint * joint_from_mesh;
    let reach = world_from_joint.transform_vector3(joint_from_mesh.translation).length().clamp(1.0, 1e3);
    let is_still =
        moved.matrix3.abs_diff_eq(DMat3::IDENTITY, ROUNDING) && moved.translation.length() <= ROUNDING * reach;
    if is_still { DAffine3::IDENTITY } else { moved }
}

/// A normal under a transform, which may have no inverse. Its length means nothing.
pub(super) fn turn_normal(transform: &DAffine3, normal: DVec3) -> DVec3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
    let turned = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * normal;
    turned.normalize_or_zero() * transform.matrix3.determinant().signum()
}

/// An attribute, and the morph targets that move it, each with its weight.
pub(super) struct Morphed {
    pub base: Accessor,
    pub targets: Vec<(Accessor, f64)>,
}

impl Morphed {
    pub fn read<T: Clone>(&self, batch: Range<u64>, convert: impl Fn([f64; 4]) -> T) -> Result<Vec<T>> {
        if self.targets.is_empty() {
            return self.base.read(batch, convert);
        }
        let mut sums = self.base.read(batch.clone(), DVec4::from)?;
        for (target, weight) in &self.targets {
            sums.iter_mut().zip(target.read(batch.clone(), DVec4::from)?).for_each(|(sum, by)| *sum += by * *weight);
        }
        Ok(sums.into_iter().map(|sum| convert(sum.into())).collect())
    }
}
