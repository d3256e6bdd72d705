//! Which meshes of several containers come to lie on one grid, and where their borders meet.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DMat3, DVec3, IVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vgeo_container::{Aabb, BvhNode, ClusterRecord, Container, Mesh, Page, PageId, Placement};

use super::Tile;
use super::pose::Pose;
use crate::bounds::Bounds;
use crate::error::Result;
use crate::gather::{Candidate, Gathered, IsNear, gather};
use crate::patch::Shared;
use crate::progress::{MATCHING, Reporter};
use crate::seams::{Seams, edges_of, open};
use crate::source::chunk::share;
use crate::source::grid::{GRID_LIMIT, Grid, ROUNDING, STEP_EXPONENTS, finest_exponent};
use crate::source::merge::SOURCE_ROUNDING;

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
    /// In the space of all sets.
    pub pose: Pose,
    pub seam: Seam,
    /// The farthest that a point of its seam moves.
    pub moved: f64,
}

/// Meshes that come to lie on one grid.
pub(super) struct Set<'a> {
    pub grid: Grid,
    pub members: Vec<Member<'a>>,
}

/// How the meshes of some containers meet.
pub(super) struct Meeting<'a> {
    /// Of two or more members, with their seams.
    pub sets: Vec<Set<'a>>,
    /// The containers with a border to another that no set closes.
    pub apart: BTreeSet<usize>,
}

/// The grid that a container's mesh lies on.
pub(super) fn grid_of(mesh: &Mesh) -> Grid {
    let usual_steps = f64::from(mesh.rounding / mesh.step) / ROUNDING / 2.0;
    Grid::of_steps(DVec3::ZERO, mesh.step.into(), ((1.001 * usual_steps) as u32).clamp(1, 1 << 16).ilog2())
}

impl<'a> Member<'a> {
    fn placed(&self) -> &'a Placement {
        &self.container.placements()[self.placement as usize]
    }

    pub fn mesh_index(&self) -> u32 {
        self.placed().mesh
    }

    fn mesh(&self) -> &'a Mesh {
        &self.container.meshes()[self.mesh_index() as usize]
    }

    /// What puts its copy on a grid where it is in its own container.
    pub fn model_from_grid(&self, grid: &Grid) -> DAffine3 {
        self.placed().world_from_mesh * self.pose.about(grid.origin).transform.inverse()
    }

    fn bounds(&self) -> Bounds {
        self.pose.bounds(self.mesh().aabb)
    }

    fn point(&self, spot: Spot) -> DVec3 {
        self.pose.point(spot.map(f32::from_bits).into())
    }

    /// The exponent of about so many steps of its own grid, in its set's space.
    fn exponent(&self, steps: u32) -> i32 {
        (1.001 * f64::from(steps) * f64::from(self.mesh().step) * self.pose.stretch).log2().floor() as i32
    }

    fn candidate(&self) -> Candidate {
        let (bounds, mesh) = (self.bounds(), self.mesh());
        let own = f64::from(mesh.step) * self.pose.stretch;
        let is_exact = self.container.summary().build_options.is_some_and(|built| built.precision.is_some());
        let usual = Candidate::new(
            self.input,
            bounds,
            bounds.diagonal() / (mesh.triangles as f64).sqrt(),
            is_exact.then_some(own),
        );
        Candidate { step: usual.step.max(own), last_step: usual.last_step.max(own), ..usual }
    }

    /// The points of its finest level that lie on an open edge, and are near.
    fn border(&self, is_near: IsNear) -> Result<Vec<Spot>> {
        let is_near = |aabb: Aabb| is_near(self.pose.bounds(aabb));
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
            edges.extend(edges_of(triangle.map(|vertex| spot(geometry.position(vertex.into())))));
        }
    }
    edges
}

/// How far apart rounding may have put one point of two members, along an axis.
fn tolerance(members: &[Member]) -> f64 {
    let mut steps: Vec<_> = members.iter().map(|it| f64::from(it.mesh().step) * it.pose.spread()).collect();
    steps.sort_by(f64::total_cmp);
    // A far coarser grid than most counts only if it is fine enough for the edges of all.
    let harmless = members.iter().map(|member| member.candidate().last_step).fold(f64::MAX, f64::min);
    let of_steps = steps[steps.partition_point(|&step| step <= harmless.max(8.0 * steps[steps.len() / 2])) - 1];
    let least_rounding = members.iter().map(|it| it.pose.length(it.mesh().rounding)).fold(f32::MAX, f32::min);
    // Sources that are turned differently were rounded differently, wherever they are put.
    let are_turned = members.iter().any(|member| member.pose.is_turned());
    let reach = |member: &Member| {
        let DAffine3 { matrix3, translation } = member.placed().world_from_mesh;
        let own = (matrix3.inverse() * translation).length() * member.pose.stretch + member.bounds().diagonal();
        member.pose.transform.translation.abs().max_element().max(if are_turned { own } else { 0.0 })
    };
    let farthest = members.iter().map(reach).fold(0.0, f64::max);
    (1.05 * of_steps + (SOURCE_ROUNDING * farthest).min(4.0 * of_steps)).max(least_rounding.into())
}

impl<'a> Set<'a> {
    fn new(members: Vec<Member<'a>>) -> Self {
        let whole = members.iter().fold(Bounds::EMPTY, |all, member| all.union(member.bounds()));
        let size = (whole.max - whole.min).max_element();
        let usuals = members.iter().map(|member| member.exponent(1 << grid_of(member.mesh()).usual_bits));
        let exponent =
            members.iter().map(|member| member.exponent(1)).fold(i32::MAX, i32::min).max(finest_exponent(size));
        let (step, usual_bits) = (2.0_f64.powi(exponent), (usuals.fold(i32::MAX, i32::min) - exponent).max(0) as u32);
        // A round origin leaves the low bits of coordinates free, and seldom changes when a member comes or goes.
        let unit = step * f64::from(1 << ((f64::from(GRID_LIMIT) - size / 2.0 / step) as u32).max(1).ilog2());
        Self { grid: Grid::of_steps((whole.centre() / unit).round() * unit + 0.0, step, usual_bits), members }
    }

    fn find_seams(&mut self, mut report: impl FnMut() -> Result<()>) -> Result<()> {
        let (mut seams, grid) =
            (Seams::new(self.members.iter().map(Member::bounds), tolerance(&self.members)), self.grid);
        let mut points: Vec<([i32; 3], u32, Spot)> = Vec::new();
        for (nth, member) in self.members.iter().enumerate() {
            report()?;
            for spot in member.border(&|bounds| seams.may_meet(nth, bounds))? {
                let met = seams.meet(nth, member.point(spot));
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
                member.moved = member.moved.max(moved_to.distance(member.point(spot)));
                member.seam.insert(spot, Shared { position, share: share(position.into(), nth, users) });
            }
        }
        Ok(())
    }
}

/// The meshes that can move to another grid. Their space is turned and scaled as most of their triangles are, which so keep
/// their coordinates.
fn members<'a>(tiles: &[Tile<'a>]) -> Vec<Member<'a>> {
    let (mut found, mut triangles) = (Vec::new(), BTreeMap::<_, u64>::new());
    for (input, tile) in tiles.iter().enumerate() {
        let mut uses = vec![0; tile.container.meshes().len()];
        tile.container.placements().iter().for_each(|placed| uses[placed.mesh as usize] += 1);
        for (placement, placed) in (0..).zip(tile.container.placements()) {
            let linear = tile.world_from_model.matrix3 * placed.world_from_mesh.matrix3;
            if uses[placed.mesh as usize] == 1 && placed.colour == [u8::MAX; 4] && linear.determinant().is_normal() {
                *triangles.entry(linear.to_cols_array().map(|it| (it + 0.0).to_bits())).or_default() +=
                    tile.container.meshes()[placed.mesh as usize].triangles;
                found.push((input, placement, linear));
            }
        }
    }
    let most = triangles.into_iter().max_by_key(|&(_, triangles)| triangles);
    let frame = most.map_or(DMat3::IDENTITY, |(bits, _)| DMat3::from_cols_array(&bits.map(f64::from_bits)));
    let member = |(input, placement, linear): (usize, u32, DMat3)| {
        let Tile { container, world_from_model, .. } = tiles[input];
        let own = container.placements()[placement as usize].world_from_mesh;
        let linear = if linear == frame { DMat3::IDENTITY } else { frame.inverse() * linear };
        let shift = world_from_model.matrix3.inverse() * world_from_model.translation;
        let pose = Pose::new(linear, linear * (own.matrix3.inverse() * (own.translation + shift)));
        Member { input, container, placement, pose, seam: Seam::default(), moved: 0.0 }
    };
    let is_in_range = |it: &Member| it.bounds().diagonal().is_normal() && STEP_EXPONENTS.contains(&it.exponent(1));
    found.into_iter().map(member).filter(is_in_range).collect()
}

pub(super) fn sets<'a>(tiles: &[Tile<'a>], reporter: &Reporter) -> Result<Meeting<'a>> {
    let members = members(tiles);
    if members.is_empty() {
        return Ok(Meeting { sets: Vec::new(), apart: BTreeSet::new() });
    }
    let border = |nth: usize, is_near: IsNear| {
        reporter.report(MATCHING, 0.0)?;
        Ok(members[nth].border(is_near)?.into_iter().map(|spot| members[nth].point(spot)).collect())
    };
    let candidates: Vec<_> = members.iter().map(Member::candidate).collect();
    let Gathered { sets, apart } = gather(&candidates, tolerance(&members), border)?;
    let apart = apart.into_iter().flatten().map(|nth| members[nth].input).collect();
    let mut members: Vec<_> = members.into_iter().map(Some).collect();
    let set = |set: Vec<usize>| Set::new(set.into_iter().filter_map(|nth| members[nth].take()).collect());
    let mut sets: Vec<_> = sets.into_iter().map(set).collect();
    let (all, mut done) = (sets.iter().map(|set| set.members.len()).sum::<usize>() as f32, 0.0);
    for set in &mut sets {
        set.find_seams(|| {
            done += 1.0;
            reporter.report(MATCHING, done / all)
        })?;
    }
    Ok(Meeting { sets, apart })
}
