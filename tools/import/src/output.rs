//! Gathers single vertices and triangles into the batches that a sink takes.

use std::path::Path;

use bytemuck::{Pod, Zeroable};

use crate::error::{Fault, Result};
use crate::limits;
use crate::model::{MeshSink, Placement, Smoothing, Vertices};

/// Vertices or triangles in a batch: enough to hide the call, and few enough to stay in cache.
pub(crate) const BATCH: usize = 1 << 14;

/// Which attributes a run of vertices has.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Layout {
    pub normal: bool,
    pub uv: bool,
    pub colour: bool,
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    pub position: [f64; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub colour: [u8; 4],
}

/// The meshes of a PLY, OBJ or STL file, on their way to the sink. Vertices are numbered through all of them.
pub(crate) struct Output<'a> {
    sink: &'a mut dyn MeshSink,
    /// Of the present mesh, as the next two are.
    placement: Placement,
    first_vertex: u32,
    smoothing: Smoothing,
    layout: Layout,
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    colours: Vec<[u8; 4]>,
    vertices_sent: u64,
    material: u16,
    triangles: Vec<[u32; 3]>,
    triangles_sent: u64,
}

impl<'a> Output<'a> {
    /// Begins a mesh that is named after its file.
    pub fn begin(path: &Path, sink: &'a mut dyn MeshSink) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        sink.begin_mesh(&name).map_err(Fault::stopped)?;
        Ok(Self {
            sink,
            placement: Placement { name, ..Placement::default() },
            first_vertex: 0,
            smoothing: Smoothing::Group(0),
            layout: Layout::default(),
            positions: Vec::new(),
            normals: Vec::new(),
            uvs: Vec::new(),
            colours: Vec::new(),
            vertices_sent: 0,
            material: 0,
            triangles: Vec::new(),
            triangles_sent: 0,
        })
    }

    /// Adds a vertex and returns its number.
    #[inline]
    pub fn vertex(&mut self, layout: Layout, vertex: &Vertex) -> Result<u32> {
        if layout != self.layout || self.positions.len() == BATCH {
            self.send_vertices()?;
            self.layout = layout;
        }
        let number = self.vertices_sent + self.positions.len() as u64;
        self.positions.push(vertex.position);
        if layout.normal {
            self.normals.push(vertex.normal);
        }
        if layout.uv {
            self.uvs.push(vertex.uv);
        }
        if layout.colour {
            self.colours.push(vertex.colour);
        }
        Ok(number as u32)
    }

    pub fn is_of_this_mesh(&self, vertex: u32) -> bool {
        vertex >= self.first_vertex
    }

    #[inline]
    pub fn triangle(&mut self, material: u16, corners: [u32; 3]) -> Result<()> {
        if material != self.material || self.triangles.len() == BATCH {
            self.send_triangles()?;
            self.material = material;
        }
        self.triangles.push(corners.map(|vertex| vertex - self.first_vertex));
        Ok(())
    }

    /// Applies to the triangles that follow.
    pub fn smoothing(&mut self, smoothing: Smoothing) -> Result<()> {
        if smoothing != self.smoothing {
            self.send_triangles()?;
            self.sink.smoothing(smoothing);
            self.smoothing = smoothing;
        }
        Ok(())
    }

    pub fn position(&mut self, vertex: u32) -> Result<[f64; 3]> {
        self.send_vertices()?;
        self.sink.position(vertex - self.first_vertex).map_err(Fault::stopped)
    }

    /// Reports progress once for each batch of `step`s.
    #[inline]
    pub fn progress(&mut self, step: u64, fraction: impl FnOnce() -> f32) -> Result<()> {
        if step.is_multiple_of(BATCH as u64) { self.sink.progress(fraction()).map_err(Fault::stopped) } else { Ok(()) }
    }

    pub fn is_empty(&self) -> bool {
        self.triangles_sent == 0 && self.triangles.is_empty()
    }

    /// Ends the mesh and places it at the origin.
    pub fn end(&mut self) -> Result<Placement> {
        self.send_triangles()?;
        self.sink.end_mesh().map_err(Fault::stopped)?;
        Ok(self.placement.clone())
    }

    /// Begins another mesh, after the end of one.
    pub fn begin_next(&mut self, name: String) -> Result<()> {
        self.sink.begin_mesh(&name).map_err(Fault::stopped)?;
        self.placement = Placement { name, mesh: self.placement.mesh + 1, ..Placement::default() };
        (self.first_vertex, self.smoothing) = (self.vertices_sent as u32, Smoothing::Group(0));
        Ok(())
    }

    fn send_vertices(&mut self) -> Result<()> {
        if self.positions.is_empty() {
            return Ok(());
        }
        self.vertices_sent += self.positions.len() as u64;
        limits::VERTICES.check(self.vertices_sent)?;
        let (positions, normals, colours) = (&self.positions, &self.normals, &self.colours);
        self.sink
            .vertices(Vertices { positions, normals, uvs: [&self.uvs, &[]], colours, tangents: &[] })
            .map_err(Fault::stopped)?;
        self.positions.clear();
        self.normals.clear();
        self.uvs.clear();
        self.colours.clear();
        Ok(())
    }

    fn send_triangles(&mut self) -> Result<()> {
        if self.triangles.is_empty() {
            return Ok(());
        }
        self.send_vertices()?;
        self.triangles_sent += self.triangles.len() as u64;
        limits::TRIANGLES.check(self.triangles_sent)?;
        self.sink.triangles(self.material, &self.triangles).map_err(Fault::stopped)?;
        self.triangles.clear();
        Ok(())
    }
}
