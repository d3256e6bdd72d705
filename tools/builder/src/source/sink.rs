//! Takes meshes from a reader into the store, as they are.

use std::io;
use std::sync::Arc;

use glam::{DVec3, Vec3A};
use vgeo_import::{MeshSink, Model, Smoothing, Vertices};

use crate::error::Result;
use crate::progress::{READING, Reporter};
use crate::store::{Blob, Store, item};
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
}

impl SourceMesh {
    /// A mesh that shares this one's vertices.
    pub fn without_triangles(&self) -> Self {
        let (name, vertex_blocks) = (self.name.clone(), self.vertex_blocks.clone());
        Self { name, vertex_blocks, triangle_blocks: Vec::new(), triangles: 0, ..*self }
    }

    /// Of a vertex in one of the blocks.
    pub fn position(&self, vertex: u32) -> io::Result<DVec3> {
        let (block, index) = (vertex as usize / BLOCK_VERTICES, vertex as usize % BLOCK_VERTICES);
        Ok(item(&self.vertex_blocks[block].positions.read_part(index * size_of::<DVec3>(), size_of::<DVec3>())?, 0))
    }
}

/// Has `read` put a model's meshes into the store.
pub(crate) fn fill(
    store: &Store,
    reporter: &Reporter,
    read: impl FnOnce(&mut Sink) -> Result<Model>,
) -> Result<(Vec<SourceMesh>, Model)> {
    reporter.report(READING, 0.0)?;
    let (meshes, mesh, positions, wedges, triangles) = Default::default();
    let mut sink = Sink { store, reporter, meshes, spill_error: None, group: 0, mesh, positions, wedges, triangles };
    let model: Result<Model> = read(&mut sink);
    Ok((sink.meshes, sink.spill_error.map_or(model, |error| Err(error.into()))?))
}

pub(crate) struct Sink<'a> {
    store: &'a Store,
    reporter: &'a Reporter<'a>,
    pub meshes: Vec<SourceMesh>,
    /// A failure of the store, which is no fault of the file being read.
    spill_error: Option<io::Error>,
    /// The smoothing group of the triangles to come.
    group: u16,
    mesh: SourceMesh,
    positions: Vec<[f64; 3]>,
    /// Stops short where the rest are plain.
    wedges: Vec<Wedge>,
    triangles: Vec<SourceTriangle>,
}

impl Sink<'_> {
    fn flush_vertices(&mut self) -> io::Result<()> {
        if !self.positions.is_empty() {
            let positions = put(self.store, &self.positions, &mut self.spill_error)?;
            let mut wedges = None;
            if !self.wedges.is_empty() {
                self.wedges.resize(self.positions.len(), Wedge::PLAIN);
                wedges = Some(put(self.store, &self.wedges, &mut self.spill_error)?);
            }
            self.mesh.vertex_blocks.push(Arc::new(VertexBlock { positions, wedges }));
            self.positions.clear();
            self.wedges.clear();
        }
        Ok(())
    }

    fn flush_triangles(&mut self) -> io::Result<()> {
        if !self.triangles.is_empty() {
            self.mesh.triangle_blocks.push(put(self.store, &self.triangles, &mut self.spill_error)?);
            self.triangles.clear();
        }
        Ok(())
    }

    fn check_vertex(&self, vertex: u32) -> io::Result<()> {
        if u64::from(vertex) < self.mesh.vertices {
            return Ok(());
        }
        Err(io::Error::other(format!("a triangle uses vertex {vertex} of a mesh that has {}", self.mesh.vertices)))
    }
}

fn put<T: bytemuck::Pod>(store: &Store, items: &[T], failure: &mut Option<io::Error>) -> io::Result<Blob> {
    store.put(bytemuck::cast_slice(items)).map_err(|error| failure.insert(error).kind().into())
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
        (self.mesh.name, self.group) = (name.into(), 0);
        Ok(())
    }

    fn smoothing(&mut self, smoothing: Smoothing) {
        self.group = match smoothing {
            Smoothing::Flat => FLAT_GROUP,
            Smoothing::Group(group) => group % FLAT_GROUP,
        };
    }

    fn vertices(&mut self, vertices: Vertices<'_>) -> io::Result<()> {
        self.mesh.vertices += vertices.positions.len() as u64;
        if self.mesh.vertices > u64::from(u32::MAX) {
            return Err(io::Error::other(format!("a mesh has more than {} vertices", u32::MAX)));
        }
        let plain =
            vertices.normals.is_empty() && vertices.colours.is_empty() && vertices.uvs.iter().all(|set| set.is_empty());
        for (index, &position) in vertices.positions.iter().enumerate() {
            if !plain {
                self.wedges.resize(self.positions.len(), Wedge::PLAIN);
                self.wedges.push(wedge_of(&vertices, index));
            }
            self.positions.push(position);
            if self.positions.len() == BLOCK_VERTICES {
                self.flush_vertices()?;
            }
        }
        Ok(())
    }

    fn triangles(&mut self, material: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
        for &[a, b, c] in triangles {
            self.check_vertex(a.max(b).max(c))?;
            self.mesh.triangles += 1;
            self.mesh.highest_material = self.mesh.highest_material.max(material);
            self.triangles.push([a, b, c, u32::from(self.group) << 16 | u32::from(material)]);
            if self.triangles.len() == BLOCK_TRIANGLES {
                self.flush_triangles()?;
            }
        }
        Ok(())
    }

    fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]> {
        self.check_vertex(vertex)?;
        match (vertex as usize).checked_sub(self.mesh.vertex_blocks.len() * BLOCK_VERTICES) {
            Some(pending) => Ok(self.positions[pending]),
            None => self.mesh.position(vertex).map(Into::into),
        }
    }

    fn end_mesh(&mut self) -> io::Result<()> {
        self.flush_vertices()?;
        self.flush_triangles()?;
        self.meshes.push(std::mem::take(&mut self.mesh));
        Ok(())
    }

    fn progress(&mut self, fraction: f32) -> io::Result<()> {
        self.reporter.report(READING, fraction).map_err(|_| io::Error::other("cancelled"))
    }
}
