//! What a reader hands on: geometry in batches, so that no mesh has to fit in memory, and then all the rest.

use std::io;
use std::path::PathBuf;

use vgeo_container::Material;
pub use vgeo_container::Placement;

/// A run of vertices. Each attribute is empty or as long as `positions`, and may come and go between runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vertices<'a> {
    /// In the mesh's own space. They may be non-finite.
    pub positions: &'a [[f64; 3]],
    /// Of any length; a zero or non-finite one counts as missing.
    pub normals: &'a [[f32; 3]],
    /// Two sets of texture coordinates, with (0, 0) at the top left of an image.
    pub uvs: [&'a [[f32; 2]]; 2],
    /// Red, green and blue in sRGB, and a linear alpha.
    pub colours: &'a [[u8; 4]],
    /// As glTF has them: a direction, and the sign of the bitangent.
    pub tangents: &'a [[f32; 4]],
}

/// How the normals that a source lacks are to be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothing {
    /// Each triangle has its own.
    Flat,
    /// They are shared across gentle edges between triangles of this group. A mesh starts in group 0.
    Group(u16),
}

/// Receives a file's meshes, one after another. Any error stops the read.
pub trait MeshSink {
    /// Starts the next mesh. Its vertices are numbered from 0 in the order that they arrive.
    fn begin_mesh(&mut self, name: &str) -> io::Result<()>;
    /// Adds vertices to the mesh.
    fn vertices(&mut self, vertices: Vertices<'_>) -> io::Result<()>;
    /// Adds counter-clockwise triangles of one material, whose vertices have all arrived. They may have no area.
    fn triangles(&mut self, material: u16, triangles: &[[u32; 3]]) -> io::Result<()>;
    /// Applies to the triangles that follow in this mesh, where their vertices have no normals.
    fn smoothing(&mut self, _smoothing: Smoothing) {}
    /// Gives back a position that has arrived, to at least `f32` precision within the mesh, for splitting a polygon.
    fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]>;
    /// Ends the mesh.
    fn end_mesh(&mut self) -> io::Result<()>;
    /// Hears what fraction of the file has been read.
    fn progress(&mut self, _fraction: f32) -> io::Result<()> {
        Ok(())
    }
}

/// Everything in a file other than its geometry.
#[derive(Debug, Default)]
pub struct Model {
    /// What [`MeshSink::triangles`] indexes.
    pub materials: Vec<Material>,
    /// What the materials index. Each is decoded only when asked.
    pub textures: indexmap::IndexSet<crate::Texture>,
    /// Those of the file's default scene, at least one for each mesh. Meshes are counted in the order of
    /// [`MeshSink::begin_mesh`].
    pub placements: Vec<Placement>,
    /// What was skipped or assumed, a sentence each.
    pub warnings: Vec<String>,
    /// The other files that were read or looked for, since a change to one of them changes the model.
    /// [`locate`](crate::locate) tells which file each leads to.
    pub companions: Vec<PathBuf>,
}

impl Model {
    /// Adds a warning, once.
    #[doc(hidden)]
    pub fn warn(&mut self, warning: String) {
        add_warning(&mut self.warnings, warning);
    }
}

/// Adds a warning to a list that lacks it. Only the first of very many are kept.
#[doc(hidden)]
pub fn add_warning(warnings: &mut Vec<String>, warning: String) {
    /// More than anyone reads, and each is stored in the container.
    const MOST: usize = 100;
    if warnings.len() <= MOST && !warnings.contains(&warning) {
        warnings.push(if warnings.len() < MOST { warning } else { "further warnings are not shown".into() });
    }
}

/// A sink that keeps nothing.
pub(crate) struct Discard;

impl MeshSink for Discard {
    fn begin_mesh(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn vertices(&mut self, _: Vertices<'_>) -> io::Result<()> {
        Ok(())
    }

    fn triangles(&mut self, _: u16, _: &[[u32; 3]]) -> io::Result<()> {
        Ok(())
    }

    fn position(&mut self, _: u32) -> io::Result<[f64; 3]> {
        Ok([0.0; 3])
    }

    fn end_mesh(&mut self) -> io::Result<()> {
        Ok(())
    }
}
