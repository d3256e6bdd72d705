//! Binary glTF.

use std::io::{self, Write};

use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use super::Piece;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
/// Of a position, and of a triangle.
const ELEMENT_BYTES: u64 = 12;

/// Pieces that share one mesh.
struct Node<'a> {
    origin: DVec3,
    pieces: &'a [Piece<'a>],
}

impl Node<'_> {
    fn positions(&self) -> impl Iterator<Item = Vec3> {
        self.pieces.iter().flat_map(|piece| piece.positions(self.origin)).map(|position| position.as_vec3())
    }
}

pub(super) fn write(pieces: &[Piece], out: &mut impl Write) -> io::Result<()> {
    let data_bytes: u64 = pieces.iter().map(|piece| (piece.vertex_count + piece.triangle_count) * ELEMENT_BYTES).sum();
    let length = |bytes: u64| {
        u32::try_from(bytes).map_err(|_| io::Error::other("the cut is over the 4 GiB that GLB holds, so write a .ply"))
    };
    length(data_bytes)?;
    // glTF has no doubles in its buffers, but a node's translation is JSON and keeps them.
    let nodes: Vec<Node> = if pieces.iter().any(|piece| piece.needs_doubles) {
        pieces.chunks(1).map(|pieces| Node { origin: pieces[0].world_from_mesh.translation, pieces }).collect()
    } else {
        pieces.chunks(usize::MAX).map(|pieces| Node { origin: DVec3::ZERO, pieces }).collect()
    };
    let mut text: Vec<u8> = describe(&nodes).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let data_chunk: u64 = if nodes.is_empty() { 0 } else { 8 + data_bytes };
    let header = [*b"glTF", 2_u32.to_le_bytes(), length(20 + text.len() as u64 + data_chunk)?.to_le_bytes()];
    out.write_all(header.as_flattened())?;
    out.write_all([length(text.len() as u64)?.to_le_bytes(), *b"JSON"].as_flattened())?;
    out.write_all(&text)?;
    if !nodes.is_empty() {
        out.write_all([length(data_bytes)?.to_le_bytes(), *b"BIN\0"].as_flattened())?;
    }
    for node in &nodes {
        node.positions().try_for_each(|position| out.write_all(bytemuck::bytes_of(&position)))?;
        let mut first: u32 = 0;
        for piece in node.pieces {
            piece.triangles(first).try_for_each(|triangle| out.write_all(bytemuck::bytes_of(&triangle)))?;
            first += piece.vertex_count as u32;
        }
    }
    Ok(())
}

fn describe(nodes: &[Node]) -> Value {
    let asset: Value = json!({ "version": "2.0", "generator": "vgeo" });
    if nodes.is_empty() {
        return json!({ "asset": asset, "scene": 0, "scenes": [{}] });
    }
    let (mut views, mut accessors, mut offset): (Vec<Value>, Vec<Value>, u64) = (Vec::new(), Vec::new(), 0);
    for node in nodes {
        let vertices: u64 = node.pieces.iter().map(|piece| piece.vertex_count).sum();
        let triangles: u64 = node.pieces.iter().map(|piece| piece.triangle_count).sum();
        let [min, max] = node.positions().fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        accessors.push(json!({
            "bufferView": views.len(), "componentType": FLOAT, "count": vertices, "type": "VEC3",
            "min": min.to_array(), "max": max.to_array(),
        }));
        accessors.push(json!({
            "bufferView": views.len() + 1, "componentType": UNSIGNED_INT, "count": triangles * 3, "type": "SCALAR",
        }));
        for (count, target) in [(vertices, ARRAY_BUFFER), (triangles, ELEMENT_ARRAY_BUFFER)] {
            views.push(
                json!({ "buffer": 0, "byteOffset": offset, "byteLength": count * ELEMENT_BYTES, "target": target }),
            );
            offset += count * ELEMENT_BYTES;
        }
    }
    let mesh = |nth: usize| json!({ "primitives": [{ "attributes": { "POSITION": 2 * nth }, "indices": 2 * nth + 1, "material": 0 }] });
    let node = |nth: usize| json!({ "mesh": nth, "translation": nodes[nth].origin.to_array() });
    json!({
        "asset": asset,
        "scene": 0,
        "scenes": [{ "nodes": (0..nodes.len()).collect::<Value>() }],
        "nodes": (0..nodes.len()).map(node).collect::<Value>(),
        "meshes": (0..nodes.len()).map(mesh).collect::<Value>(),
        "materials": [{ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0 } }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": offset }],
    })
}
