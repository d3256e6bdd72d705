//! Copies a container's groups on to other grids. Those that lie over a seam are dissolved, to be built again.

use glam::{DVec3, IVec3, Vec3A};
use rayon::prelude::*;
use vgeo_container::{ClusterRecord, Container, Geometry, GroupRecord, Mesh, PackedCluster, Page, PageId, ROOT_ERROR};

use super::pose::Pose;
use super::sets::{Seam, spot};
use crate::error::Result;
use crate::group::leaf_sphere;
use crate::layers::Recesses;
use crate::pages::{Assembler, ClusterDraft, GroupDraft, GroupId, Lod, MAX_GROUP_BYTES};
use crate::patch::{StoredPatch, spare_bits, store_runs};
use crate::source::grid::{Grid, ROUNDING};
use crate::sphere::{GROWTH, in_mesh_units};
use crate::store::Store;
use crate::surface::{Bound, NONE, Triangle, Welder};
use crate::topology::are_distinct;
use crate::wedge::{MAX_RANK, Wedge};

/// Pages that are read and packed again together.
const BATCH_PAGES: usize = 128;

/// Where one of a container's meshes goes.
pub(super) struct Route<'a> {
    /// Among the new container's meshes.
    pub mesh: u32,
    pub grid: Grid,
    /// From its own space to that of the grid, whose origin is taken off.
    pub pose: Pose,
    /// What its vertices are to name, if they name no part yet.
    pub part: Option<u32>,
    /// Nothing if it stays a mesh by itself, as it is.
    pub seam: Option<&'a Seam>,
    /// The farthest that a point of its seam moves.
    pub seam_moved: f64,
}

impl Route<'_> {
    /// The farthest that any other vertex moves.
    pub fn moved(&self, mesh: &Mesh) -> f32 {
        let is_whole = (self.pose.transform.translation / self.grid.step).fract() == DVec3::ZERO;
        let is_exact = !self.pose.is_turned() && f64::from(mesh.step) >= self.grid.step && is_whole;
        if is_exact { 0.0 } else { (ROUNDING * self.grid.step) as f32 }
    }

    /// As [`Mesh::rounding`], of the copy.
    pub fn rounding(&self, mesh: &Mesh) -> f32 {
        self.pose.length(mesh.rounding) + self.moved(mesh).max(self.seam_moved as f32)
    }

    fn position(&self, geometry: &Geometry, vertex: usize) -> [i32; 3] {
        (self.pose.point(geometry.position(vertex)) / self.grid.step).round().as_ivec3().into()
    }
}

/// A container, and what becomes of the things that it numbers.
pub(super) struct Input<'a> {
    pub container: &'a Container,
    /// For each mesh.
    pub routes: Vec<Route<'a>>,
    pub first_part: u32,
    pub materials: Vec<u16>,
}

/// What is left of a mesh above its copied groups: a whole surface, of clusters of many levels.
#[derive(Default)]
struct Cut {
    welder: Welder,
    /// Of each cluster.
    runs: Vec<Vec<u32>>,
    children: Vec<Option<GroupId>>,
}

/// The patches of one of the new container's meshes.
#[derive(Default)]
pub(super) struct Loose {
    pub patches: Vec<StoredPatch>,
    pub recesses: Recesses,
}

impl Input<'_> {
    /// Hands the groups that stay to the assembler, and adds the rest to the new meshes' `loose` patches. Each mesh takes a
    /// seed from `seeds`. `report` hears of each page that is done.
    pub fn copy(
        &self,
        assembler: &mut Assembler,
        (loose, store): (&mut [Loose], &Store),
        seeds: u64,
        mut report: impl FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        let mut cuts: Vec<_> = self.routes.iter().map(|_| Cut::default()).collect();
        // For each page and group, what it has become, unless it was dissolved.
        let mut copies: Vec<Vec<Option<GroupId>>> = vec![Vec::new(); self.container.page_count() as usize];
        let ids: Vec<_> = (0..self.container.page_count()).rev().map(PageId).collect();
        for batch in ids.chunks(BATCH_PAGES) {
            let read = |&id: &PageId| {
                let page = self.container.read_page(id)?;
                Ok((page.groups().iter().map(|group| self.repacked(&page, group)).collect::<Vec<_>>(), page))
            };
            for (groups, page) in batch.par_iter().map(read).collect::<Result<Vec<_>>>()? {
                let id = page.header().id.0 as usize;
                copies[id] = vec![None; groups.len()];
                for (nth, (group, clusters)) in page.groups().iter().zip(groups).enumerate().rev() {
                    let copy = |(page, group): (PageId, u16)| *copies[page.0 as usize].get(usize::from(group))?;
                    let children: Vec<_> =
                        page.clusters()[group.clusters()].iter().map(|it| page.child_of(it).map(copy)).collect();
                    let draft = clusters.filter(|_| !children.contains(&Some(None))).map(|mut clusters| {
                        clusters.iter_mut().zip(&children).for_each(|(cluster, child)| cluster.child = child.flatten());
                        self.group(group, &page.clusters()[group.clusters().start], clusters, assembler)
                    });
                    if let Some(draft) = draft {
                        copies[id][nth] = Some(assembler.add_group(draft)?);
                        continue;
                    }
                    let route = &self.routes[group.mesh as usize];
                    for (cluster, child) in group.clusters().zip(children).filter(|(_, child)| *child != Some(None)) {
                        let record = &page.clusters()[cluster];
                        let recess = &mut loose[route.mesh as usize].recesses[usize::from(record.rank.min(MAX_RANK))];
                        *recess = recess.max(route.pose.length(record.recess) / route.grid.step as f32);
                        self.loosen(
                            &mut cuts[group.mesh as usize],
                            group.mesh,
                            record,
                            &route.pose.turned(page.geometry(cluster)),
                            child.flatten(),
                        );
                    }
                }
            }
            report(batch.len())?;
        }
        for ((cut, route), seed) in cuts.into_iter().zip(&self.routes).zip(seeds..) {
            let patches = store_runs(&cut.welder.surface, cut.runs, seed, store)?.into_iter().zip(cut.children);
            loose[route.mesh as usize].patches.extend(patches.map(|(patch, child)| patch.with_child(child)));
        }
        Ok(())
    }

    fn parts(&self, route: &Route, geometry: &Geometry) -> Vec<u32> {
        match route.part {
            Some(part) => vec![part; geometry.positions.len()],
            None => geometry.parts.iter().map(|part| self.first_part + part).collect(),
        }
    }

    /// A group's clusters on their new grid. Nothing if it has to be dissolved, whatever becomes of its children.
    fn repacked(&self, page: &Page, group: &GroupRecord) -> Option<Vec<ClusterDraft>> {
        let route = &self.routes[group.mesh as usize];
        if route.seam.is_some() && group.parent_count == 0 {
            return None;
        }
        let repacked = |cluster: usize| {
            let (record, old) = (&page.clusters()[cluster], route.pose.turned(page.geometry(cluster)));
            let (vertices, is_leaf) = (0..old.positions.len(), record.child_ref == ClusterRecord::LEAF);
            let seam = route.seam.filter(|seam| is_leaf && !seam.is_empty());
            if seam.is_some_and(|seam| vertices.clone().any(|vertex| seam.contains_key(&spot(old.position(vertex))))) {
                return None;
            }
            let mut positions: Vec<_> = vertices.map(|vertex| route.position(&old, vertex)).collect();
            let spare = spare_bits(&positions);
            positions.as_flattened_mut().iter_mut().for_each(|part| *part >>= spare);
            let step = route.grid.step as f32 * (1 << spare) as f32;
            let geometry = Geometry { step, positions, parts: self.parts(route, &old), ..old };
            let mut packed = PackedCluster::new(&geometry);
            (packed.record.rank, packed.record.recess) = (record.rank, route.pose.length(record.recess));
            let leaf_sphere = if is_leaf { leaf_sphere(&geometry) } else { record.self_sphere };
            Some(ClusterDraft {
                packed,
                material: self.materials[usize::from(record.material)],
                child: None,
                leaf_sphere,
            })
        };
        let clusters: Vec<_> = group.clusters().map(repacked).collect::<Option<_>>()?;
        let bytes: usize = clusters.iter().map(|it| size_of::<ClusterRecord>() + it.packed.payload.len()).sum();
        (bytes <= MAX_GROUP_BYTES).then_some(clusters)
    }

    /// `first` is the old record of one of its clusters.
    fn group(
        &self,
        old: &GroupRecord,
        first: &ClusterRecord,
        clusters: Vec<ClusterDraft>,
        assembler: &Assembler,
    ) -> GroupDraft {
        let route = &self.routes[old.mesh as usize];
        let (moved, step) = (route.moved(&self.container.meshes()[old.mesh as usize]), route.grid.step as f32);
        let exact = route.pose.point(first.parent_sphere.centre.into()) / route.grid.step;
        let centre = exact.as_vec3a();
        let slack = moved / step + exact.distance(centre.as_dvec3()) as f32;
        let mut radius = (route.pose.length(first.parent_sphere.radius) / step + slack).next_up();
        let [mut error, mut distance] =
            [first.parent_error, first.parent_distance].map(|it| (route.pose.length(it) + moved).min(ROOT_ERROR));
        for cluster in &clusters {
            let own =
                cluster.child.map_or(Lod { sphere: cluster.leaf_sphere, ..Lod::default() }, |it| assembler.lod(it));
            let reach = (Vec3A::from(own.sphere.centre) / step).distance(centre) + own.sphere.radius / step;
            (radius, error) = (radius.max(reach * GROWTH), error.max(own.error * GROWTH));
            distance = distance.max(own.distance * GROWTH);
        }
        let lod = Lod { sphere: in_mesh_units((centre, radius), step), error, distance };
        GroupDraft { mesh: route.mesh, level: old.level, lod, clusters, stuck: None }
    }

    /// Adds a cluster of a dissolved group to its mesh's cut.
    fn loosen(&self, cut: &mut Cut, mesh: u32, record: &ClusterRecord, geometry: &Geometry, child: Option<GroupId>) {
        let (route, mesh, welder) =
            (&self.routes[mesh as usize], &self.container.meshes()[mesh as usize], &mut cut.welder);
        let (parts, material) = (self.parts(route, geometry), self.materials[usize::from(record.material)]);
        let wedge = |vertex: usize| Wedge {
            material,
            part: parts.get(vertex).copied().unwrap_or(NONE),
            ..Wedge::of_vertex(geometry, vertex).with_rank(record.rank.min(MAX_RANK))
        };
        let mut vertices = Vec::with_capacity(geometry.positions.len());
        for vertex in 0..geometry.positions.len() {
            let shared =
                route.seam.filter(|_| child.is_none()).and_then(|seam| seam.get(&spot(geometry.position(vertex))));
            let point = welder.point(shared.map_or_else(|| route.position(geometry, vertex), |shared| shared.position));
            shared.inspect(|shared| welder.surface.points[point as usize].share = shared.share);
            vertices.push((point, welder.wedge(point, &wedge(vertex))));
        }
        let off = if child.is_some() {
            route.pose.length(record.self_distance) + route.moved(mesh)
        } else {
            route.rounding(mesh)
        };
        let off = (off / route.grid.step as f32 - route.grid.rounding()).max(0.0);
        let bound = Bound { to_source: off, from_source: off, ..Bound::default() };
        let triangle = |corners: [(u32, u32); 3]| Triangle {
            points: corners.map(|it| it.0),
            wedges: corners.map(|it| it.1),
            bound,
        };
        let triangles = geometry.triangles.iter().map(|corners| triangle(corners.map(|it| vertices[usize::from(it)])));
        let mut triangles: Vec<_> = triangles.filter(|triangle| are_distinct(triangle.points)).collect();
        if triangles.is_empty() && child.is_some() {
            // The new grid is too coarse for it, but the group below needs a parent.
            let corner = IVec3::from(route.position(geometry, 0));
            let points = [IVec3::ZERO, IVec3::X, IVec3::Y].map(|way| welder.point((corner + way).into()));
            triangles.push(triangle(points.map(|point| (point, welder.wedge(point, &wedge(0))))));
        }
        if !triangles.is_empty() {
            let first = welder.surface.triangles.len() as u32;
            cut.runs.push((first..first + triangles.len() as u32).collect());
            cut.children.push(child);
            welder.surface.triangles.extend(triangles);
        }
    }
}
