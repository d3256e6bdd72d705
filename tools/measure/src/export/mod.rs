//! The triangles of a cut as a mesh file, in world space.

mod glb;
mod ply;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use glam::{DAffine3, DVec3};
use vgeo_container::output::{FileKind, replace_file};
use vgeo_container::{Container, Geometry, Page, PageId};
use vgeo_scene::surface::{corners, placed, shown_geometry};
use vgeo_scene::{Instance, ModelId, Shown, World, transformed};

use crate::MeasureError;
use crate::source::has_extension;

/// A cluster of one instance: the instance's index, the page, and the cluster's index there.
pub type ClusterOfInstance = (u32, PageId, u16);

/// The kinds of file that a cut is written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    /// Binary PLY, with doubles where floats would lose detail.
    Ply,
    /// Binary glTF. Where floats would lose detail, each instance is a node with its own origin.
    Glb,
}

impl MeshFormat {
    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        [("ply", Self::Ply), ("glb", Self::Glb)]
            .into_iter()
            .find(|(name, _)| has_extension(path, name))
            .map(|(_, it)| it)
    }

    /// The only kind of file that it may replace.
    pub fn kind(self) -> FileKind {
        match self {
            Self::Ply => FileKind::Ply,
            Self::Glb => FileKind::Glb,
        }
    }
}

/// The drawn clusters of one instance.
struct Piece<'a> {
    world_from_mesh: DAffine3,
    clusters: Vec<(&'a Page, usize)>,
    world: &'a World,
    instance: &'a Instance,
    /// Rounding its world positions to f32 would move one by over an eighth of a grid step.
    needs_doubles: bool,
    vertex_count: u64,
    triangle_count: u64,
}

impl Piece<'_> {
    /// Without the parts that it does not draw, nor their vertices.
    fn geometries(&self) -> impl Iterator<Item = Geometry> {
        self.clusters.iter().map(|&(page, cluster)| {
            if self.instance.shown == Shown::Whole {
                return page.geometry(cluster);
            }
            let mut geometry = shown_geometry(page, cluster, &|part| self.world.shows(self.instance, part));
            let (all, mut renamed) = (std::mem::take(&mut geometry.positions), [None; 256]);
            for vertex in geometry.triangles.as_flattened_mut() {
                *vertex = *renamed[usize::from(*vertex)].get_or_insert_with(|| {
                    geometry.positions.push(all[usize::from(*vertex)]);
                    (geometry.positions.len() - 1) as u8
                });
            }
            geometry
        })
    }

    /// With its counts. Only one that hides parts is decoded for them.
    fn counted(self) -> Self {
        let add =
            |[vertices, triangles]: [u64; 2], more: [usize; 2]| [vertices + more[0] as u64, triangles + more[1] as u64];
        let records = self.clusters.iter().map(|&(page, at)| &page.clusters()[at]);
        let [vertex_count, triangle_count] = match self.instance.shown {
            Shown::Whole => records.map(|it| [it.vertex_count, it.triangle_count].map(usize::from)).fold([0; 2], add),
            _ => self.geometries().map(|it| [it.positions.len(), it.triangles.len()]).fold([0; 2], add),
        };
        Self { vertex_count, triangle_count, ..self }
    }

    /// Relative to `origin`. A vertex that clusters share decodes to the same bits, and so comes out the same here.
    fn positions(&self, origin: DVec3) -> impl Iterator<Item = DVec3> {
        let (linear, offset) = (self.world_from_mesh.matrix3, self.world_from_mesh.translation - origin);
        self.geometries().flat_map(move |geometry| {
            (0..geometry.positions.len()).map(move |vertex| linear * geometry.position(vertex).as_dvec3() + offset)
        })
    }

    /// Counter-clockwise from the front, mirrored or not, with vertices counted from `first`.
    fn triangles(&self, mut first: u32) -> impl Iterator<Item = [u32; 3]> {
        let mirrored: bool = self.world_from_mesh.matrix3.determinant() < 0.0;
        self.geometries().flat_map(move |geometry| {
            let base = first;
            first += geometry.positions.len() as u32;
            let wound =
                geometry.triangles.into_iter().map(move |[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] });
            wound.map(move |triangle| triangle.map(|corner| base + u32::from(corner)))
        })
    }
}

/// Writes the clusters that a view drew, sorted by instance, with the world as it stood then. Returns the triangles
/// written. Each cluster has its own vertices; welding by exact position closes what was closed.
pub fn export_cut(
    world: &World,
    cut: &[ClusterOfInstance],
    format: MeshFormat,
    path: &Path,
) -> Result<u64, MeasureError> {
    let stale = || MeasureError::writing(path)(io::Error::other("the scene has changed since the cut was drawn"));
    let instance = |index: u32| world.instances().get(index as usize).and_then(Option::as_ref).ok_or_else(stale);
    let mut wanted: BTreeMap<ModelId, BTreeSet<PageId>> = BTreeMap::new();
    for &(index, page, _) in cut {
        wanted.entry(instance(index)?.model).or_default().insert(page);
    }
    let mut pages: BTreeMap<(ModelId, PageId), Page> = BTreeMap::new();
    for (model, ids) in wanted {
        let (container, ids): (&Container, Vec<PageId>) = (world.model(model).ok_or_else(stale)?, Vec::from_iter(ids));
        for (&id, page) in ids.iter().zip(container.read_pages(&ids)) {
            pages.insert((model, id), page?);
        }
    }

    let mut pieces: Vec<Piece> = Vec::new();
    for run in cut.chunk_by(|one, next| one.0 == next.0) {
        let instance: &Instance = instance(run[0].0)?;
        let (container, world_from_mesh) = placed(world, instance);
        let clusters: Vec<(&Page, usize)> =
            run.iter().map(|&(_, page, cluster)| (&pages[&(instance.model, page)], usize::from(cluster))).collect();
        if clusters.iter().any(|&(page, cluster)| cluster >= page.clusters().len()) {
            return Err(stale());
        }
        let (mesh, linear) = (&container.meshes()[instance.mesh as usize], world_from_mesh.matrix3);
        let [min, max] = transformed(linear, corners(&mesh.aabb)).map(|corner| (corner + instance.position).abs());
        let least_stretch: f64 = linear.determinant().abs() / f64::from(instance.scale).powi(2);
        let rounding: f64 = min.max(max).max_element() * f64::from(f32::EPSILON) / 2.0;
        let piece = Piece {
            world_from_mesh,
            clusters,
            world,
            instance,
            needs_doubles: rounding > f64::from(mesh.rounding) * least_stretch / 7.0,
            vertex_count: 0,
            triangle_count: 0,
        };
        pieces.extend(Some(piece.counted()).filter(|piece| piece.triangle_count > 0));
    }
    let written = replace_file(path, |out| match format {
        MeshFormat::Ply => ply::write(&pieces, out),
        MeshFormat::Glb => glb::write(&pieces, out),
    });
    written.map_err(MeasureError::writing(path))?;
    Ok(pieces.iter().map(|piece| piece.triangle_count).sum())
}
