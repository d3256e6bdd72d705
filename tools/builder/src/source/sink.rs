//! Takes meshes from a reader into the store, as they are.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Vec3A};
use vgeo_import::{MeshSink, Model, Smoothing, Vertices};

use crate::error::Result;
use crate::progress::{READING, Reporter};
use crate::store::{Blob, Store, item};
use crate::surface::NONE;
use crate::wedge::Wedge;

pub(crate) const BLOCK_VERTICES: usize = 1 << 14;
pub(crate) const BLOCK_TRIANGLES: usize = 1 << 16;

/// Three vertices, and a material in 16 bits under a smoothing group.
pub(crate) type SourceTriangle = [u32; 4];

/// The smoothing group of triangles that are shaded flat.
pub(crate) const FLAT_GROUP: u16 = u16::MAX;

pub(crate) struct VertexBlock {
    /// An array of `[f64; 3]`.
    pub positions: Blob,
    /// An array of [`Wedge`]s, unless they are all plain.
    pub wedges: Option<Blob>,
}

/// A mesh as the file has it. Every block but the last of each kind is full.
#[derive(Default)]
pub(crate) struct SourceMesh {
    pub name: String,
    pub vertex_blocks: Vec<Arc<VertexBlock>>,
    /// Arrays of [`SourceTriangle`]s.
    pub triangle_blocks: Vec<Blob>,
    pub vertices: u64,
    pub triangles: u64,
    pub highest_material: u16,
    /// What the materials of its blocks stand for, where several files' were put together.
    pub materials: Option<Arc<[u16]>>,
    /// If it is merged: the runs of its triangles, each with where it ends and its part.
    pub parts: Vec<(u64, u32)>,
}

impl SourceMesh {
    /// A mesh that shares this one's vertices.
    pub fn without_triangles(&self) -> Self {
        let (name, vertex_blocks) = (self.name.clone(), self.vertex_blocks.clone());
        let materials = self.materials.clone();
        Self { name, vertex_blocks, triangle_blocks: Vec::new(), triangles: 0, materials, parts: Vec::new(), ..*self }
    }

    /// How many of its vertices have more than a position.
    pub fn wedges(&self) -> u64 {
        self.vertex_blocks
            .iter()
            .flat_map(|block| &block.wedges)
            .map(|blob| (blob.len() / size_of::<Wedge>()) as u64)
            .sum()
    }

    /// What it takes in the store.
    pub fn bytes(&self) -> u64 {
        let [position, wedge, triangle] =
            [size_of::<DVec3>(), size_of::<Wedge>(), size_of::<SourceTriangle>()].map(|it| it as u64);
        position * self.vertices + wedge * self.wedges() + triangle * self.triangles
    }

    pub fn triangles_in(&self, blocks: &Range<usize>) -> u64 {
        self.triangles.min((blocks.end * BLOCK_TRIANGLES) as u64) - (blocks.start * BLOCK_TRIANGLES) as u64
    }

    pub fn part_of(&self, triangle: u64) -> u32 {
        self.parts.get(self.parts.partition_point(|&(end, _)| end <= triangle)).map_or(NONE, |&(_, part)| part)
    }

    /// Of a vertex in one of the blocks.
    pub fn position(&self, vertex: u32) -> io::Result<DVec3> {
        let (block, index) = (vertex as usize / BLOCK_VERTICES, vertex as usize % BLOCK_VERTICES);
        Ok(item(&self.vertex_blocks[block].positions.read_part(index * size_of::<DVec3>(), size_of::<DVec3>())?, 0))
    }
}

/// Puts one mesh after another into the store, a block at a time.
pub(crate) struct MeshWriter<'a> {
    store: &'a Store,
    mesh: SourceMesh,
    positions: Vec<DVec3>,
    /// Stops short where the rest are plain.
    wedges: Vec<Wedge>,
    triangles: Vec<SourceTriangle>,
}

impl<'a> MeshWriter<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, mesh: SourceMesh::default(), positions: Vec::new(), wedges: Vec::new(), triangles: Vec::new() }
    }

    /// How many the mesh has so far.
    pub fn vertices(&self) -> u64 {
        self.mesh.vertices
    }

    #[inline]
    pub fn add_vertex(&mut self, position: DVec3, wedge: Option<Wedge>) -> io::Result<()> {
        if let Some(wedge) = wedge {
            self.wedges.resize(self.positions.len(), Wedge::PLAIN);
            self.wedges.push(wedge);
        }
        self.positions.push(position);
        self.mesh.vertices += 1;
        if self.positions.len() == BLOCK_VERTICES { self.flush_vertices() } else { Ok(()) }
    }

    #[inline]
    pub fn add_triangle(&mut self, triangle: SourceTriangle) -> io::Result<()> {
        self.mesh.triangles += 1;
        self.mesh.highest_material = self.mesh.highest_material.max(triangle[3] as u16);
        self.triangles.push(triangle);
        if self.triangles.len() == BLOCK_TRIANGLES { self.flush_triangles() } else { Ok(()) }
    }

    pub fn finish(&mut self) -> io::Result<SourceMesh> {
        self.flush_vertices()?;
        self.flush_triangles()?;
        Ok(std::mem::take(&mut self.mesh))
    }

    fn flush_vertices(&mut self) -> io::Result<()> {
        if !self.positions.is_empty() {
            let positions = self.store.put(bytemuck::cast_slice(&self.positions))?;
            let mut wedges = None;
            if !self.wedges.is_empty() {
                self.wedges.resize(self.positions.len(), Wedge::PLAIN);
                wedges = Some(self.store.put(bytemuck::cast_slice(&self.wedges))?);
            }
            self.mesh.vertex_blocks.push(Arc::new(VertexBlock { positions, wedges }));
            self.positions.clear();
            self.wedges.clear();
        }
        Ok(())
    }

    fn flush_triangles(&mut self) -> io::Result<()> {
        if !self.triangles.is_empty() {
            self.mesh.triangle_blocks.push(self.store.put(bytemuck::cast_slice(&self.triangles))?);
            self.triangles.clear();
        }
        Ok(())
    }
}

/// Has `read` put a model's meshes into the store.
pub(crate) fn fill(
    store: &Store,
    reporter: &Reporter,
    read: impl FnOnce(&mut Sink) -> Result<Model>,
) -> Result<(Vec<SourceMesh>, Model)> {
    reporter.report(READING, 0.0)?;
    let writer = MeshWriter::new(store);
    let mut sink = Sink { writer, reporter, meshes: Vec::new(), span: 0.0..1.0, spill_error: None, group: 0 };
    let model: Result<Model> = read(&mut sink);
    Ok((sink.meshes, sink.spill_error.map_or(model, |error| Err(error.into()))?))
}

pub(crate) struct Sink<'a> {
    writer: MeshWriter<'a>,
    reporter: &'a Reporter<'a>,
    pub meshes: Vec<SourceMesh>,
    /// The part of all reading that the present file is.
    pub span: Range<f32>,
    /// A failure of the store, which is no fault of the file being read.
    spill_error: Option<io::Error>,
    /// The smoothing group of the triangles to come.
    group: u16,
}

impl Sink<'_> {
    /// Drops the meshes from this one on, and the vertices of one that a reader began and did not end.
    pub fn discard_from(&mut self, first_mesh: usize) {
        self.meshes.truncate(first_mesh);
        self.writer = MeshWriter::new(self.writer.store);
    }

    fn check_vertex(&self, vertex: u32) -> io::Result<()> {
        if u64::from(vertex) < self.writer.vertices() {
            return Ok(());
        }
        Err(io::Error::other(format!("a triangle uses vertex {vertex} of a mesh that has {}", self.writer.vertices())))
    }

    fn spilled<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.map_err(|error| self.spill_error.insert(error).kind().into())
    }
}

fn wedge_of(vertices: &Vertices<'_>, index: usize) -> Wedge {
    /// Past this, `f32` holds no fraction of a texture.
    const UV_LIMIT: f32 = (1 << 24) as f32;
    let usable = |part: f32| if part.is_finite() { part.clamp(-UV_LIMIT, UV_LIMIT) } else { 0.0 };
    Wedge {
        normal: vertices.normals.get(index).map_or([0; 3], |&normal| Wedge::pack_normal(Vec3A::from(normal))),
        uvs: vertices.uvs.map(|set| set.get(index).map_or([0.0; 2], |uv| uv.map(usable))),
        colour: vertices.colours.get(index).copied().unwrap_or(Wedge::PLAIN.colour),
        ..vertices.tangents.get(index).map_or(Wedge::PLAIN, |&tangent| Wedge::of_tangent(tangent))
    }
}

impl MeshSink for Sink<'_> {
    fn begin_mesh(&mut self, name: &str) -> io::Result<()> {
        (self.writer.mesh.name, self.group) = (name.into(), 0);
        Ok(())
    }

    fn smoothing(&mut self, smoothing: Smoothing) {
        self.group = match smoothing {
            Smoothing::Flat => FLAT_GROUP,
            Smoothing::Group(group) => group % FLAT_GROUP,
        };
    }

    fn vertices(&mut self, vertices: Vertices<'_>) -> io::Result<()> {
        if self.writer.vertices() + vertices.positions.len() as u64 > u64::from(u32::MAX) {
            return Err(io::Error::other(format!("a mesh has more than {} vertices", u32::MAX)));
        }
        let plain =
            vertices.normals.is_empty() && vertices.colours.is_empty() && vertices.uvs.iter().all(|set| set.is_empty());
        let added = vertices.positions.iter().enumerate().try_for_each(|(index, &position)| {
            self.writer.add_vertex(position.into(), (!plain).then(|| wedge_of(&vertices, index)))
        });
        self.spilled(added)
    }

    fn triangles(&mut self, material: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
        triangles.as_flattened().iter().max().map_or(Ok(()), |&last| self.check_vertex(last))?;
        let look = u32::from(self.group) << 16 | u32::from(material);
        let added = triangles.iter().try_for_each(|&[a, b, c]| self.writer.add_triangle([a, b, c, look]));
        self.spilled(added)
    }

    fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]> {
        self.check_vertex(vertex)?;
        match (vertex as usize).checked_sub(self.writer.mesh.vertex_blocks.len() * BLOCK_VERTICES) {
            Some(pending) => Ok(self.writer.positions[pending].into()),
            None => self.writer.mesh.position(vertex).map(Into::into),
        }
    }

    fn end_mesh(&mut self) -> io::Result<()> {
        let mesh = self.writer.finish();
        self.spilled(mesh).map(|mesh| self.meshes.push(mesh))
    }

    fn progress(&mut self, fraction: f32) -> io::Result<()> {
        let done = self.span.start + fraction * (self.span.end - self.span.start);
        self.reporter.report(READING, done).map_err(|_| io::Error::other("cancelled"))
    }
}
