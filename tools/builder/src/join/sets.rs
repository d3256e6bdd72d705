//! Which meshes of several containers come to lie on one grid, and where their borders meet.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DMat3, DVec3, IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vgeo_container::{Aabb, BvhNode, ClusterRecord, Container, Mesh, Page, PageId};

use super::Tile;
use crate::error::Result;
use crate::gather::{Candidate, gather};
use crate::patch::Shared;
use crate::progress::{MATCHING, Reporter};
use crate::seams::Seams;
use crate::source::chunk::share;
use crate::source::grid::{GRID_LIMIT, Grid, ROUNDING, finest_exponent};
use crate::source::merge::SOURCE_ROUNDING;
use crate::source::survey::Bounds;

/// A vertex of a container's mesh, by the bits of its position.
pub(super) type Spot = [u32; 3];

pub(super) fn spot(position: Vec3) -> Spot {
    position.to_array().map(f32::to_bits)
}

/// The points that a mesh has in common with others, as they lie on the grid of them all.
pub(super) type Seam = FxHashMap<Spot, Shared>;

/// A container's mesh that is placed once.
pub(super) struct Member<'a> {
    /// An index into the containers.
    pub input: usize,
    container: &'a Container,
    pub placement: u32,
    /// From its own space to its set's.
    pub offset: DVec3,
    pub seam: Seam,
    /// The farthest that a point of its seam moves.
    pub moved: f64,
}

/// Meshes whose transforms differ only by translation.
pub(super) struct Set<'a> {
    linear: DMat3,
    pub grid: Grid,
    pub members: Vec<Member<'a>>,
}

pub(super) fn bounds_of(aabb: Aabb, offset: DVec3) -> Bounds {
    Bounds { min: Vec3::from(aabb.min).as_dvec3() + offset, max: Vec3::from(aabb.max).as_dvec3() + offset }
}

/// The grid that a container's mesh lies on.
pub(super) fn grid_of(mesh: &Mesh) -> Grid {
    let usual_steps = f64::from(mesh.rounding / mesh.step) / ROUNDING / 2.0;
    Grid::of_steps(DVec3::ZERO, mesh.step.into(), ((1.001 * usual_steps) as u32).clamp(1, 1 << 16).ilog2())
}

impl<'a> Member<'a> {
    pub fn mesh_index(&self) -> u32 {
        self.container.placements()[self.placement as usize].mesh
    }

    fn mesh(&self) -> &'a Mesh {
        &self.container.meshes()[self.mesh_index() as usize]
    }

    fn bounds(&self) -> Bounds {
        bounds_of(self.mesh().aabb, self.offset)
    }

    fn candidate(&self, index: usize) -> Candidate {
        let (bounds, mesh) = (self.bounds(), self.mesh());
        let usual = Candidate::new(index, bounds, bounds.diagonal() / (mesh.triangles as f64).sqrt(), None);
        let is_exact = self.container.summary().build_options.is_some_and(|built| built.precision.is_some());
        Candidate { step: if is_exact { 0.0 } else { usual.step }.max(mesh.step.into()), ..usual }
    }

    /// The points of its finest level that lie on an open edge, and are near.
    fn border(&self, is_near: impl Fn(Bounds) -> bool + Sync) -> Result<Vec<Spot>> {
        let is_near = |aabb: Aabb| is_near(bounds_of(aabb, self.offset));
        let (mut groups, mut nodes) = (BTreeMap::<u32, Vec<u16>>::new(), vec![self.mesh().bvh_root]);
        while let Some(node) = nodes.pop().map(|node| self.container.nodes()[node as usize]) {
            match node.count_or_group {
                _ if node.least_distance > 0.0 || !is_near(node.aabb) => {}
                group @ BvhNode::LEAF.. => groups.entry(node.link).or_default().push(group - BvhNode::LEAF),
                count => nodes.extend(node.link..node.link + u32::from(count)),
            }
        }
        let of_pages = groups.into_par_iter().map(|(page, groups)| {
            let page = self.container.read_page(PageId(page))?;
            Ok(open(groups.into_iter().flat_map(|group| edges(&page, group)).collect()))
        });
        let ends = open(of_pages.collect::<Result<Vec<_>>>()?.concat()).into_iter().flatten();
        let point = |spot: &Spot| Aabb { min: spot.map(f32::from_bits), max: spot.map(f32::from_bits) };
        Ok(Vec::from_iter(ends.filter(|spot| is_near(point(spot))).collect::<BTreeSet<_>>()))
    }
}

/// Of a group's finest triangles.
fn edges(page: &Page, group: u16) -> Vec<[Spot; 2]> {
    let (mut edges, clusters) = (Vec::new(), page.groups().get(usize::from(group)).map(|group| group.clusters()));
    for cluster in clusters.unwrap_or_default().filter(|&it| page.clusters()[it].child_ref == ClusterRecord::LEAF) {
        let geometry = page.geometry(cluster);
        for triangle in &geometry.triangles {
            let [a, b, c] = triangle.map(|vertex| spot(geometry.position(vertex.into())));
            edges.extend([[a, b], [b, c], [c, a]].map(|[from, to]| [from.min(to), from.max(to)]));
        }
    }
    edges
}

/// Those that occur an odd number of times.
fn open(mut edges: Vec<[Spot; 2]>) -> Vec<[Spot; 2]> {
    edges.sort_unstable();
    edges.chunk_by(|a, b| a == b).filter(|same| same.len() % 2 == 1).map(|same| same[0]).collect()
}

impl<'a> Set<'a> {
    fn new(linear: DMat3, members: Vec<Member<'a>>) -> Self {
        let whole = members.iter().fold(Bounds::EMPTY, |all, member| all.union(member.bounds()));
        let size = (whole.max - whole.min).max_element();
        let grids = members.iter().map(|member| grid_of(member.mesh()));
        let usuals = grids.clone().map(|grid| grid.step * f64::from(1 << grid.usual_bits));
        let step = grids.map(|grid| grid.step).fold(f64::MAX, f64::min).max(2.0_f64.powi(finest_exponent(size)));
        let usual_bits = ((usuals.fold(f64::MAX, f64::min) / step) as u32).max(1).ilog2();
        // A round origin leaves the low bits of coordinates free, and seldom changes when a member comes or goes.
        let unit = step * f64::from(1 << ((f64::from(GRID_LIMIT) - size / 2.0 / step) as u32).max(1).ilog2());
        Self { linear, grid: Grid::of_steps((whole.centre() / unit).round() * unit + 0.0, step, usual_bits), members }
    }

    /// Of the members of a container that lies so far from its own place.
    pub fn world_from_mesh(&self, shift: DVec3) -> DAffine3 {
        DAffine3::from_mat3_translation(self.linear, self.linear * self.grid.origin - shift)
    }

    /// How far apart rounding may have put one point of two members, along an axis.
    fn tolerance(&self) -> f64 {
        let mut steps: Vec<_> = self.members.iter().map(|member| f64::from(member.mesh().step)).collect();
        steps.sort_by(f64::total_cmp);
        let of_steps = steps[steps.partition_point(|&step| step <= 8.0 * steps[steps.len() / 2]) - 1];
        let least_rounding = self.members.iter().map(|member| member.mesh().rounding).fold(f32::MAX, f32::min);
        let farthest = self.members.iter().map(|member| member.offset.abs().max_element()).fold(0.0, f64::max);
        (1.05 * of_steps + (SOURCE_ROUNDING * farthest).min(4.0 * of_steps)).max(least_rounding.into())
    }

    fn find_seams(&mut self, mut report: impl FnMut() -> Result<()>) -> Result<()> {
        let (mut seams, grid) = (Seams::new(self.members.iter().map(Member::bounds), self.tolerance()), self.grid);
        let place = |member: &Member, spot: Spot| Vec3::from(spot.map(f32::from_bits)).as_dvec3() + member.offset;
        let mut points: Vec<([i32; 3], u32, Spot)> = Vec::new();
        for (nth, member) in self.members.iter().enumerate() {
            report()?;
            for spot in member.border(|bounds| seams.may_meet(nth, bounds))? {
                let met = seams.meet(nth, place(member, spot));
                points.extend(
                    met.map(|met| (((met - grid.origin) / grid.step).round().as_ivec3().into(), nth as u32, spot)),
                );
            }
        }
        points.par_sort_unstable();
        for same in points.chunk_by(|a, b| a.0 == b.0).filter(|same| same[0].1 != same[same.len() - 1].1) {
            for &(position, nth, spot) in same {
                let (member, users) = (&mut self.members[nth as usize], same.iter().map(|it| it.1).collect());
                let moved_to = IVec3::from(position).as_dvec3() * grid.step + grid.origin;
                member.moved = member.moved.max(moved_to.distance(place(member, spot)));
                member.seam.insert(spot, Shared { position, share: share(position.into(), nth, users) });
            }
        }
        Ok(())
    }
}

/// Every set of two or more, with its members' seams.
pub(super) fn sets<'a>(tiles: &[Tile<'a>], reporter: &Reporter) -> Result<Vec<Set<'a>>> {
    let mut by_linear = BTreeMap::<_, Vec<Member>>::new();
    for (input, &Tile { container, shift }) in tiles.iter().enumerate() {
        let mut uses = vec![0; container.meshes().len()];
        container.placements().iter().for_each(|placed| uses[placed.mesh as usize] += 1);
        for (placement, placed) in (0..).zip(container.placements()) {
            let DAffine3 { matrix3: linear, translation } = placed.world_from_mesh;
            if uses[placed.mesh as usize] == 1 && placed.colour == [u8::MAX; 4] && linear.determinant().is_normal() {
                let (offset, key) =
                    (linear.inverse() * (translation + shift), linear.to_cols_array().map(|it| (it + 0.0).to_bits()));
                let member = Member { input, container, placement, offset, seam: Seam::default(), moved: 0.0 };
                by_linear.entry(key).or_default().push(member);
            }
        }
    }
    let mut sets = Vec::new();
    for (linear, members) in by_linear {
        let candidates = members.iter().enumerate().map(|(index, member)| member.candidate(index));
        let candidates = candidates.filter(|candidate| candidate.bounds.diagonal().is_normal()).collect();
        let mut members: Vec<_> = members.into_iter().map(Some).collect();
        for set in gather(candidates) {
            let members = set.into_iter().filter_map(|index| members[index].take()).collect();
            sets.push(Set::new(DMat3::from_cols_array(&linear.map(f64::from_bits)), members));
        }
    }
    let (all, mut done) = (sets.iter().map(|set| set.members.len()).sum::<usize>() as f32, 0.0);
    for set in &mut sets {
        set.find_seams(|| {
            done += 1.0;
            reporter.report(MATCHING, done / all)
        })?;
    }
    Ok(sets)
}
