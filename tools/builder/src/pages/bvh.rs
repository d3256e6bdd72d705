//! Builds a mesh's BVH: a subtree for each level, with the coarsest levels directly under the root.

use std::collections::VecDeque;

use glam::Vec3;
use vgeo_container::{Aabb, BvhNode, MAX_NODE_CHILDREN, Sphere};

use super::tiling::longest_axis;

/// An inner node's radius and errors exceed its children's by this factor, so that rounding in the cut cannot prune
/// a node whose leaf would pass.
const MARGIN: f32 = 1.0 + 1.0 / 4096.0;

struct Tree {
    node: BvhNode,
    children: Vec<Tree>,
}

/// Appends the BVH over the leaves of each level, coarsest first, to `nodes`, breadth first. Returns its depth.
pub(super) fn append(levels: impl Iterator<Item = Vec<BvhNode>>, nodes: &mut Vec<BvhNode>) -> u32 {
    let mut trees: Vec<Tree> = levels.map(|mut leaves| subtree(&mut leaves)).collect();
    while trees.len() > MAX_NODE_CHILDREN {
        trees = fold_finest(trees);
    }
    let mut queue = VecDeque::from([(inner(trees), 1)]);
    let mut deepest = 0;
    while let Some((Tree { mut node, children }, depth)) = queue.pop_front() {
        if !children.is_empty() {
            node.link = (nodes.len() + 1 + queue.len()) as u32;
        }
        nodes.push(node);
        queue.extend(children.into_iter().map(|child| (child, depth + 1)));
        deepest = depth;
    }
    deepest
}

/// Puts runs of trees under one more node each, from the finest, but no more than it takes to fit the root.
fn fold_finest(mut trees: Vec<Tree>) -> Vec<Tree> {
    let mut folded = Vec::new();
    while trees.len() > 1 && trees.len() + folded.len() > MAX_NODE_CHILDREN {
        let excess = trees.len() + folded.len() - MAX_NODE_CHILDREN;
        let run = (excess + 1).min(MAX_NODE_CHILDREN).min(trees.len());
        folded.push(inner(trees.split_off(trees.len() - run)));
    }
    trees.extend(folded.into_iter().rev());
    trees
}

/// The shallowest tree over the leaves.
fn subtree(leaves: &mut [BvhNode]) -> Tree {
    if let [node] = *leaves {
        return Tree { node, children: Vec::new() };
    }
    let each = MAX_NODE_CHILDREN.pow((leaves.len() - 1).ilog(MAX_NODE_CHILDREN));
    let mut children = Vec::new();
    divide(leaves, each, &mut children);
    inner(children)
}

/// Halves the leaves across their longest axis until each part has at most `each`. All parts but one are full.
fn divide(leaves: &mut [BvhNode], each: usize, trees: &mut Vec<Tree>) {
    if leaves.len() <= each {
        return trees.push(subtree(leaves));
    }
    let axis = longest_axis(leaves.iter().map(|leaf| leaf.aabb.centre()));
    leaves.sort_by(|a, b| a.aabb.centre()[axis].total_cmp(&b.aabb.centre()[axis]));
    let (left, right) = leaves.split_at_mut(leaves.len().div_ceil(each) / 2 * each);
    divide(left, each, trees);
    divide(right, each, trees);
}

fn inner(children: Vec<Tree>) -> Tree {
    let nodes = || children.iter().map(|child| &child.node);
    let above = |of: fn(&BvhNode) -> f32| (nodes().map(of).fold(0.0, f32::max) * MARGIN).min(f32::MAX);
    let centre = Aabb::round(nodes().map(|node| box_round(node.sphere))).centre().into();
    let radius = nodes().map(|node| node.sphere.reach_from(centre)).fold(0.0, f64::max);
    let node = BvhNode {
        aabb: Aabb::round(nodes().map(|node| node.aabb)),
        sphere: Sphere { centre, radius: radius as f32 * MARGIN },
        error: above(|node| node.error),
        distance: above(|node| node.distance),
        count_or_group: children.len() as u16,
        ..BvhNode::default()
    };
    Tree { node, children }
}

fn box_round(sphere: Sphere) -> Aabb {
    let centre = Vec3::from(sphere.centre);
    Aabb { min: (centre - sphere.radius).into(), max: (centre + sphere.radius).into() }
}
