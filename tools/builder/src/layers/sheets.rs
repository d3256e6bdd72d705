//! Sheets: connected triangles of one material, with no jump of colour. A sign may share an atlas with its wall, and only
//! this tells them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::patch::{Patch, StoredPatch};
use crate::topology::Sets;
use crate::wedge::Wedge;

/// In a mesh of more patches, a sheet is followed only through those that touch something, which bounds the memory.
const MOST_PATCHES: usize = 1 << 16;
/// An inset is narrower than its host by this factor.
const NARROWER: f64 = 1.5;

/// A part's triangles of one material and colour.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Class {
    pub mesh: usize,
    part: u32,
    pub material: u16,
    /// `None` where it varies.
    colour: Option<[u8; 4]>,
}

impl Class {
    fn varied(self) -> Self {
        Self { colour: None, ..self }
    }
}

/// What one patch holds of a sheet.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Piece {
    pub class: Class,
    patch: usize,
    first_triangle: u32,
}

/// The piece of each triangle of a mesh's `nth` patch.
pub(super) fn pieces(mesh: usize, nth: usize, patch: &Patch) -> Vec<Piece> {
    let (mut sets, mut firsts) = (Sets::new(patch.len()), FxHashMap::default());
    for triangle in 0..patch.len() {
        for joint in joints(patch, triangle) {
            sets.join(triangle as u32, *firsts.entry(joint).or_insert(triangle as u32));
        }
    }
    let roots: Vec<_> = (0..patch.len() as u32).map(|triangle| sets.find(triangle)).collect();
    let mut colours: Vec<_> = (0..patch.len()).map(|triangle| Some(patch.wedges(triangle)[0].colour)).collect();
    for (triangle, &root) in roots.iter().enumerate() {
        colours[root as usize].take_if(|colour| patch.wedges(triangle).iter().any(|wedge| wedge.colour != *colour));
    }
    let class = |root: usize| {
        let &Wedge { part, material, .. } = patch.wedges(root)[0];
        Class { mesh, part, material, colour: colours[root] }
    };
    roots.into_iter().map(|root| Piece { class: class(root as usize), patch: nth, first_triangle: root }).collect()
}

/// A corner, with its part, material and colour. Triangles that share one are of one sheet.
type Joint = ([i32; 3], u32, u16, [u8; 4]);

fn joints(patch: &Patch, triangle: usize) -> [Joint; 3] {
    let (corners, wedges) = (patch.corners(triangle), patch.wedges(triangle));
    [0, 1, 2].map(|k| (corners[k].into(), wedges[k].part, wedges[k].material, wedges[k].colour))
}

/// In the world.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub area: f64,
    bounds: Bounds,
}

impl Size {
    const NONE: Self = Self { area: 0.0, bounds: Bounds::EMPTY };

    fn add(&mut self, other: Self) {
        *self = Self { area: self.area + other.area, bounds: self.bounds.union(other.bounds) };
    }

    /// Whether it is shorter and narrower, as a sign is than its wall, and a paving slab is not than a line painted over it.
    pub fn fits_in(self, host: Self) -> bool {
        let [own, other] = [self, host].map(|it| it.bounds.diagonal());
        own <= other && NARROWER * self.area / own <= host.area / other
    }
}

/// The sheets of the classes that touch anything. Each is named by its first piece, with the class of the whole.
#[derive(Default)]
pub(super) struct Sheets {
    pub of_piece: BTreeMap<Piece, Piece>,
    pub sizes: BTreeMap<Piece, Size>,
    pub class_areas: BTreeMap<Class, f64>,
}

impl Sheets {
    /// Adds those of a mesh, whose grid has a `step` in the world.
    pub fn add(&mut self, mesh: usize, patches: &[StoredPatch], step: f64, touching: &[Piece]) -> io::Result<()> {
        let classes: BTreeSet<_> = touching.iter().map(|piece| piece.class).collect();
        let touched: BTreeSet<_> = touching.iter().map(|piece| piece.patch).collect();
        let is_followed = |nth: usize| patches.len() <= MOST_PATCHES || touched.contains(&nth);
        let of_patches = patches.par_iter().enumerate().map(|(nth, stored)| {
            let (patch, mut sizes, mut links) = (stored.load()?, BTreeMap::new(), Vec::new());
            let is_on_border = |joint: &Joint| patch.shares(joint.0) && is_followed(nth);
            for (triangle, piece) in pieces(mesh, nth, &patch).into_iter().enumerate() {
                if classes.contains(&piece.class) || classes.contains(&piece.class.varied()) {
                    let [a, b, c] = patch.corners(triangle).map(|corner| corner.as_dvec3() * step);
                    let size = Size { area: (b - a).cross(c - a).length() / 2.0, bounds: Bounds::of([a, b, c]) };
                    sizes.entry(piece).or_insert(Size::NONE).add(size);
                    let border = joints(&patch, triangle).into_iter().filter(is_on_border);
                    links.extend(border.map(|joint| (joint, piece.first_triangle)));
                }
            }
            links.sort_unstable();
            links.dedup();
            Ok((Vec::from_iter(sizes), links.into_boxed_slice()))
        });
        let (mut all, mut sets, mut firsts) = (Vec::new(), Sets::new(0), FxHashMap::default());
        for (sizes, links) in of_patches.collect::<io::Result<Vec<_>>>()? {
            for (piece, size) in sizes {
                let number = sets.add();
                for (joint, _) in links.iter().filter(|link| link.1 == piece.first_triangle) {
                    sets.join(number, *firsts.entry(*joint).or_insert(number));
                }
                all.push((piece, size));
            }
        }
        let mut names: Vec<_> = all.iter().map(|it| it.0).collect();
        for (number, (piece, _)) in (0..).zip(&all) {
            let class = &mut names[sets.find(number) as usize].class;
            *class = if *class == piece.class { *class } else { class.varied() };
        }
        for (number, &(piece, size)) in (0..).zip(&all) {
            let sheet = names[sets.find(number) as usize];
            *self.class_areas.entry(sheet.class).or_default() += size.area;
            if is_followed(piece.patch) {
                self.of_piece.insert(piece, sheet);
                self.sizes.entry(sheet).or_insert(Size::NONE).add(size);
            }
        }
        Ok(())
    }
}
