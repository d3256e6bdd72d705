//! One cluster, with its group, its parents and its children, as read from its container.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};
use vgeo_container::{ClusterRecord, Container, ContainerError, Geometry, Page, PageId, Sphere};
use vgeo_frame::{Pick, ViewOptions};
use vgeo_scene::Foreshortening;

use crate::document::{Key, Member, part_transform};
use crate::state::State;

/// A cluster of an instance.
#[derive(Clone)]
pub struct Subject {
    pub key: Key,
    /// Among its object's copies.
    pub copy: usize,
    pub placement: u32,
    /// The part that was clicked, once its page has been read. A terrain has none.
    pub part: Option<u32>,
    /// Among the world's instances.
    pub instance: u32,
    /// Where it stood when it was picked, if it is part of a terrain.
    pub in_terrain: Option<DAffine3>,
    pub container: Arc<Container>,
    pub page: PageId,
    pub cluster: u16,
    /// How it was drawn, if it was clicked rather than stepped to.
    pub pick: Option<Pick>,
}

impl Subject {
    pub fn member(&self) -> Option<Member> {
        Some(Member { key: self.key, copy: self.copy, part: self.part? })
    }
}

pub struct Cluster {
    pub page: PageId,
    pub index: u16,
    pub record: ClusterRecord,
    /// Its group's index in the page.
    pub group: usize,
    pub level: u16,
    /// In the mesh's own space.
    pub triangles: Vec<[Vec3; 3]>,
    /// The edges that only one of its triangles has.
    pub border: Vec<[Vec3; 2]>,
}

pub struct Inspection {
    pub subject: Subject,
    pub cluster: Cluster,
    pub group_clusters: u16,
    pub parents: Vec<Cluster>,
    pub children: Vec<Cluster>,
}

impl Cluster {
    fn read(page: &Page, index: usize) -> Option<Self> {
        let group: usize = page.groups().iter().position(|group| group.clusters().contains(&index))?;
        let geometry: Geometry = page.geometry(index);
        let mut open: BTreeSet<[[i32; 3]; 2]> = BTreeSet::new();
        for &[a, b, c] in &geometry.triangles {
            for edge in [[a, b], [b, c], [c, a]] {
                let [from, to] = edge.map(|corner| geometry.positions[usize::from(corner)]);
                if !open.remove(&[from.min(to), from.max(to)]) {
                    open.insert([from.min(to), from.max(to)]);
                }
            }
        }
        Some(Self {
            page: page.header().id,
            index: index as u16,
            record: page.clusters()[index],
            group,
            level: page.groups()[group].level,
            triangles: geometry
                .triangles
                .iter()
                .map(|corners| corners.map(|at| geometry.position(at.into())))
                .collect(),
            border: open.iter().map(|ends| ends.map(|end| glam::IVec3::from(end).as_vec3() * geometry.step)).collect(),
        })
    }
}

impl Inspection {
    /// Reads the pages that it needs. It is `None` if there is no such cluster.
    pub fn read(mut subject: Subject) -> Result<Option<Self>, ContainerError> {
        let page: Page = subject.container.read_page(subject.page)?;
        let Some(cluster) = Cluster::read(&page, subject.cluster.into()) else { return Ok(None) };
        if let Some(pick) = subject.pick.filter(|_| subject.in_terrain.is_none()) {
            subject.part = subject.container.part_at(subject.placement, &page, subject.cluster, pick.triangle);
        }
        let group = &page.groups()[cluster.group];
        let (mut parents, mut children): (Vec<Cluster>, Vec<Cluster>) = Default::default();
        for run in page.parents()[group.parents()].chunk_by(|one, other| one.page == other.page) {
            let above: Page = subject.container.read_page(run[0].page)?;
            parents.extend(run.iter().filter_map(|parent| Cluster::read(&above, parent.cluster.into())));
        }
        if let Some((id, group)) = page.child_of(&cluster.record) {
            let below: Page = subject.container.read_page(id)?;
            let indices = below.groups().get(usize::from(group)).into_iter().flat_map(|group| group.clusters());
            children.extend(indices.filter_map(|index| Cluster::read(&below, index)));
        }
        Ok(Some(Self { group_clusters: group.cluster_count, subject, cluster, parents, children }))
    }

    /// `world_from_mesh` as the instance now stands; `None` once it is gone, or its container has been replaced.
    pub fn transform(&self, state: &State) -> Option<DAffine3> {
        let Subject { key, copy, part, container, .. } = &self.subject;
        let object = state.document().objects.get(*key)?;
        if self.subject.in_terrain.is_some() {
            return self.subject.in_terrain;
        }
        state.sources.get(&object.source)?.container().filter(|now| Arc::ptr_eq(now, container))?;
        part_transform(object, container, (*copy, (*part)?), state.viewing.seconds)
    }

    pub fn step_to(&self, relative: &Cluster) -> Subject {
        Subject { page: relative.page, cluster: relative.index, pick: None, ..self.subject.clone() }
    }
}

/// A sphere of a mesh, as its centre and radius in the world.
pub fn placed_sphere(world_from_mesh: &DAffine3, sphere: Sphere) -> (DVec3, f64) {
    (
        world_from_mesh.transform_point3(Vec3::from(sphere.centre).as_dvec3()),
        f64::from(sphere.radius) * stretch(world_from_mesh),
    )
}

fn stretch(world_from_mesh: &DAffine3) -> f64 {
    (0..3).map(|axis| world_from_mesh.matrix3.col(axis).length()).fold(0.0, f64::max)
}

/// An error in pixels, projected from the nearest point of its sphere. It is infinite from inside.
pub fn error_px(error: f32, sphere: Sphere, world_from_mesh: &DAffine3, view: &ViewOptions) -> f64 {
    let (centre, radius): (DVec3, f64) = placed_sphere(world_from_mesh, sphere);
    let camera = view.lod_camera.unwrap_or(view.camera);
    let range = Foreshortening::new(&camera, view.size, &view.settings).range(centre - camera.eye, radius);
    let range = if camera.is_orthographic() { 1.0 } else { range.max(0.0) };
    if error == 0.0 { 0.0 } else { f64::from(error) * stretch(world_from_mesh) * camera.focal_px(view.size[1]) / range }
}
