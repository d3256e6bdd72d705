//! Binary PLY.

use std::io::{self, Write};

use glam::DVec3;

use super::Piece;

pub(super) fn write(pieces: &[Piece], out: &mut impl Write) -> io::Result<()> {
    let vertices: u64 = pieces.iter().map(|piece| piece.vertex_count).sum();
    let triangles: u64 = pieces.iter().map(|piece| piece.triangle_count).sum();
    if i32::try_from(vertices).is_err() {
        return Err(io::Error::other(format!("the cut has {vertices} vertices, and PLY's indices reach {}", i32::MAX)));
    }
    let doubles: bool = pieces.iter().any(|piece| piece.needs_doubles);
    let number: &str = if doubles { "double" } else { "float" };
    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment a cut drawn by vgeo\nelement vertex {vertices}")?;
    writeln!(out, "property {number} x\nproperty {number} y\nproperty {number} z")?;
    writeln!(out, "element face {triangles}\nproperty list uchar int vertex_indices\nend_header")?;
    for position in pieces.iter().flat_map(|piece| piece.positions(DVec3::ZERO)) {
        if doubles {
            out.write_all(bytemuck::bytes_of(&position))?;
        } else {
            out.write_all(bytemuck::bytes_of(&position.as_vec3()))?;
        }
    }
    let mut first: u32 = 0;
    for piece in pieces {
        for triangle in piece.triangles(first) {
            out.write_all(&[3])?;
            out.write_all(bytemuck::bytes_of(&triangle))?;
        }
        first += piece.vertex_count as u32;
    }
    Ok(())
}
