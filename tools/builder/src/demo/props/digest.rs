//! A hash of all that a prop sends to the builder, which names its entry in the cache.

use std::io;

use bytemuck::cast_slice;
use vgeo_import::{MeshSink, Model, Vertices};
use xxhash_rust::xxh3::Xxh3;

use super::Prop;

#[derive(Default)]
struct Digest {
    hasher: Xxh3,
    positions: Vec<[f64; 3]>,
}

impl Prop {
    pub fn digest(&self) -> u64 {
        let mut digest: Digest = Digest::default();
        let model: Model = self.generate(&mut digest).expect("only a sink can fail, and this one does not");
        digest.hasher.update(format!("{:?} {:?}", model.materials, model.placements).as_bytes());
        digest.hasher.digest()
    }
}

impl MeshSink for Digest {
    fn begin_mesh(&mut self, name: &str) -> io::Result<()> {
        self.hasher.update(name.as_bytes());
        Ok(())
    }

    fn vertices(&mut self, vertices: Vertices<'_>) -> io::Result<()> {
        let Vertices { positions, normals, uvs, colours, tangents } = vertices;
        self.hasher.update(cast_slice(positions));
        self.hasher.update(cast_slice(normals));
        self.hasher.update(cast_slice(&uvs.concat()));
        self.hasher.update(cast_slice(colours));
        self.hasher.update(cast_slice(tangents));
        self.positions.extend(positions);
        Ok(())
    }

    fn triangles(&mut self, material: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
        self.hasher.update(&material.to_le_bytes());
        self.hasher.update(cast_slice(triangles));
        Ok(())
    }

    fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]> {
        Ok(self.positions[vertex as usize])
    }

    fn end_mesh(&mut self) -> io::Result<()> {
        Ok(())
    }
}
