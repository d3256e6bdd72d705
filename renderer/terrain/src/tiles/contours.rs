//! The cases of marching cubes, worked out by following the surface round the faces of a cell.
//!
//! A corner's number is x + 2y + 4z. On a face with two corners of each kind the rock is joined, as the cell beyond finds too.

use std::sync::LazyLock;

/// Its first corner, and its axis.
pub(super) type Edge = (u8, u8);

/// For each set of corners that are in rock: loops of edges, anticlockwise from the air.
pub(super) static LOOPS: LazyLock<[Vec<Vec<Edge>>; 256]> =
    LazyLock::new(|| std::array::from_fn(|rock| loops(rock as u8)));

/// The corners of a face, anticlockwise from outside.
pub(super) fn face(axis: u8, is_far: bool) -> [u8; 4] {
    let [across, up] = [1, 2].map(|next| 1 << ((axis + next) % 3));
    if is_far { [0, across, across | up, up].map(|corner| corner | 1 << axis) } else { [0, up, across | up, across] }
}

pub(super) fn edge(one: u8, other: u8) -> Edge {
    (one & other, (one ^ other).trailing_zeros() as u8)
}

fn loops(rock: u8) -> Vec<Vec<Edge>> {
    let mut segments = Vec::new();
    for corners in (0..6).map(|nth| face(nth / 2, nth % 2 == 1)) {
        let (corner, is_rock) = (|nth: usize| corners[nth % 4], |nth: usize| rock >> corners[nth % 4] & 1 == 1);
        for before in (0..4).filter(|&nth| is_rock(nth) && !is_rock(nth + 1)) {
            let after = (before + 2..).find(|&nth| is_rock(nth)).expect("it comes round to the first");
            segments.push([edge(corner(after - 1), corner(after)), edge(corner(before), corner(before + 1))]);
        }
    }
    let mut loops = Vec::new();
    while let Some([first, mut next]) = segments.pop() {
        let mut edges = vec![first];
        while let Some(nth) = segments.iter().position(|segment| segment[0] == next) {
            edges.push(std::mem::replace(&mut next, segments.swap_remove(nth)[1]));
        }
        loops.push(edges);
    }
    loops
}
