//! Orders the faces that lie in one plane. A door, a sign or a marking is smaller than what it is set in, so the smaller
//! shows.

use std::collections::BTreeMap;
use std::io;

use rayon::prelude::*;

use super::Placed;
use crate::leaves::Drawn;
use crate::patch;
use crate::pipeline::Context;
use crate::surface::Surface;
use crate::wedge::{MAX_RANK, Wedge};

/// For each rank, how far behind themselves a mesh's clusters are drawn, in grid steps.
pub(crate) type Recesses = [f32; MAX_RANK as usize + 1];

/// Triangles that are ranked as one, since a search cannot find every pair that overlaps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Class {
    mesh: usize,
    material: u16,
    /// White, unless all its corners have this one.
    colour: [u8; 4],
}

impl Class {
    pub fn of(mesh: usize, surface: &Surface, triangle: usize) -> Self {
        Self::of_corners(mesh, surface.triangles[triangle].wedges.map(|wedge| &surface.wedges[wedge as usize]))
    }

    pub fn of_corners(mesh: usize, [a, b, c]: [&Wedge; 3]) -> Self {
        let colour = if a.colour == b.colour && a.colour == c.colour { a.colour } else { Wedge::PLAIN.colour };
        Self { mesh, material: a.material, colour }
    }
}

/// For each two classes that share a plane, how far apart rounding may have put them in the world.
pub(super) type Contacts = BTreeMap<[Class; 2], f64>;

pub(super) struct Ranks {
    /// Those over 0.
    ranks: BTreeMap<Class, u8>,
    pub recesses: Vec<Recesses>,
}

impl Ranks {
    pub fn new(context: &Context, meshes: &[Drawn], placed: &[Placed], contacts: &Contacts) -> io::Result<Self> {
        let mut scales = vec![f64::INFINITY; meshes.len()];
        for Placed { mesh, world_from_grid } in placed {
            scales[*mesh] = scales[*mesh].min(world_from_grid.matrix3.determinant().abs().cbrt());
        }
        let mut touching: BTreeMap<Class, Vec<(Class, f64)>> = BTreeMap::new();
        for (&[one, other], &apart) in contacts {
            touching.entry(one).or_default().push((other, apart));
            touching.entry(other).or_default().push((one, apart));
        }
        let mut areas: BTreeMap<Class, f64> = touching.keys().map(|&class| (class, 0.0)).collect();
        let mut involved: Vec<usize> = touching.keys().map(|class| class.mesh).collect();
        involved.dedup();
        for mesh in involved {
            let of_patches = meshes[mesh].patches.par_iter().map(|stored| {
                let (surface, mut own) = (patch::weld(&[stored.load()?]), BTreeMap::new());
                for (index, triangle) in surface.triangles.iter().enumerate() {
                    let (class, [a, b, c]) = (Class::of(mesh, &surface, index), surface.corners(triangle));
                    if touching.contains_key(&class) {
                        *own.entry(class).or_insert(0.0) += f64::from((b - a).cross(c - a).length());
                    }
                }
                Ok(Vec::from_iter(own))
            });
            for (class, area) in of_patches.collect::<io::Result<Vec<_>>>()?.into_iter().flatten() {
                *areas.entry(class).or_default() += area * scales[mesh].powi(2);
            }
        }

        // What can be seen through comes first, so that both show. Of equals, the later in the file is on top.
        let key = |class: &Class| (context.looks[usize::from(class.material)].is_opaque, areas[class] as f32);
        let mut order: Vec<Class> = areas.keys().rev().copied().collect();
        order.sort_by(|one, other| key(one).partial_cmp(&key(other)).unwrap_or(std::cmp::Ordering::Equal));
        let (mut settled, mut recesses) = (BTreeMap::new(), vec![Recesses::default(); meshes.len()]);
        for class in order {
            let (mut rank, mut recess) = (0, 0.0_f64);
            for (other, apart) in &touching[&class] {
                if let Some(&(its_rank, its_recess)) = settled.get(other) {
                    (rank, recess) = (rank.max(MAX_RANK.min(its_rank + 1)), recess.max(its_recess + 1.5 * apart));
                }
            }
            settled.insert(class, (rank, recess));
            let stored = &mut recesses[class.mesh][usize::from(rank)];
            *stored = stored.max((recess / scales[class.mesh]).min(1e7) as f32);
        }
        let ranks = settled.into_iter().map(|(class, (rank, _))| (class, rank)).filter(|&(_, rank)| rank > 0);
        Ok(Self { ranks: ranks.collect(), recesses })
    }

    pub fn of(&self, class: Class) -> u8 {
        self.ranks.get(&class).copied().unwrap_or(0)
    }

    pub fn has_any(&self, mesh: usize) -> bool {
        self.recesses[mesh].iter().any(|&recess| recess > 0.0)
    }
}
