//! A page as streams of what cannot be predicted. It decodes to the very bytes that were encoded.

use std::io;

use super::streams::{Stream, StreamReader, StreamWriter, inflate};
use super::{front, vertices};
use crate::error::require;
use crate::payload::{Payload, Quantised};
use crate::{ClusterRecord, Defect, MAX_PAGE_CLUSTERS, PageHeader};

const RECORD_BYTES: usize = size_of::<ClusterRecord>();
/// For each cluster: vertices, triangles, what the vertices carry, and the exponents of its three steps.
const SHAPE_BYTES: usize = 6;

/// Guesses a record from the one before it, and from what its own payload settles.
fn guess(before: &ClusterRecord, packed: &ClusterRecord, payload_offset: usize) -> ClusterRecord {
    ClusterRecord {
        subtree_aabb: packed.aabb,
        aabb: packed.aabb,
        encoding_flags: packed.encoding_flags,
        extras: packed.extras,
        payload_offset: payload_offset as u32,
        payload_size: packed.payload_size,
        vertex_count: packed.vertex_count,
        triangle_count: packed.triangle_count,
        ..*before
    }
}

/// Codes a page with `count` clusters whose payloads start at `payloads`. None if it would not decode to the same.
pub(super) fn encode(page: &[u8], count: usize, payloads: usize) -> io::Result<Option<Vec<u8>>> {
    let mut out = StreamWriter::default();
    let (header, rest) = page[..payloads].split_at(size_of::<PageHeader>());
    let (records, tables) = rest.split_at(count * RECORD_BYTES);
    *out.bytes(Stream::Tables) = [header, tables].concat();
    let mut columns = vec![0; records.len()];
    let (mut before, mut offset) = (ClusterRecord::default(), payloads);
    for (index, bytes) in records.chunks(RECORD_BYTES).enumerate() {
        let record: ClusterRecord = bytemuck::pod_read_unaligned(bytes);
        let payload = page[offset..].get(..record.payload_size as usize);
        let Some(packed) = payload.and_then(|payload| encode_cluster(&record, payload, &mut out)) else {
            return Ok(None);
        };
        let guessed = guess(&before, &packed, offset);
        for (column, (byte, guessed)) in bytes.iter().zip(bytemuck::bytes_of(&guessed)).enumerate() {
            columns[column * count + index] = byte ^ guessed;
        }
        (before, offset) = (record, offset + packed.payload_size as usize);
    }
    *out.bytes(Stream::Records) = columns;
    if offset == page.len() { out.finish() } else { Ok(None) }
}

fn encode_cluster(record: &ClusterRecord, payload: &[u8], out: &mut StreamWriter) -> Option<ClusterRecord> {
    let cluster = Quantised::from(&Payload::parse(record, payload).ok()?);
    let mut again = Vec::with_capacity(payload.len());
    let packed = cluster.pack(&mut again);
    if again != payload || !vertices::is_in_range(&cluster.positions) {
        return None;
    }
    let mut given = std::mem::take(out.bytes(Stream::Given));
    let sources = front::encode(&cluster, out.bytes(Stream::Moves), &mut given)?;
    *out.bytes(Stream::Given) = given;
    let carried = vertices::encode(&cluster, &sources, out);
    let steps =
        [cluster.step_exponent, cluster.uv_exponents[0], cluster.uv_exponents[1]].map(|exponent| exponent as u8);
    out.bytes(Stream::Shapes).extend([[record.vertex_count, record.triangle_count, carried], steps].as_flattened());
    Some(packed)
}

/// Decodes a page of `size` bytes, which is still to be checked.
pub(super) fn decode(body: &[u8], size: usize) -> Result<Vec<u8>, Defect> {
    let streams = inflate(body)?;
    let mut input = StreamReader::new(&streams);
    let shapes = input.take_all(Stream::Shapes).as_chunks::<SHAPE_BYTES>().0;
    let count = shapes.len();
    require!(count <= MAX_PAGE_CLUSTERS, "frame", "it holds {count} clusters");
    let columns = input.take(Stream::Records, count * RECORD_BYTES)?;
    let mut moves = input.take_all(Stream::Moves).iter().copied();
    let mut given = input.take_all(Stream::Given).iter().copied();

    let mut page = Vec::with_capacity(size);
    page.extend_from_slice(input.take(Stream::Tables, size_of::<PageHeader>())?);
    page.resize(page.len() + columns.len(), 0);
    page.extend_from_slice(input.take_all(Stream::Tables));
    let mut before = ClusterRecord::default();
    for (index, &[vertices, triangles, carried, step, uv_step, second_uv_step]) in shapes.iter().enumerate() {
        let offset = page.len();
        require!(offset < size && offset.is_multiple_of(4), "frame", "a payload starts at byte {offset}");
        let (triangles, sources) = front::decode([vertices, triangles], &mut moves, &mut given)?;
        let uv_exponents = [uv_step.into(), second_uv_step.into()];
        let mut cluster = Quantised { step_exponent: step.into(), uv_exponents, triangles, ..Quantised::default() };
        vertices::decode(&mut cluster, carried, &sources, &mut input)?;
        before = guess(&before, &cluster.pack(&mut page), offset);
        for (column, byte) in bytemuck::bytes_of_mut(&mut before).iter_mut().enumerate() {
            *byte ^= columns[column * count + index];
        }
        page[size_of::<PageHeader>() + index * RECORD_BYTES..][..RECORD_BYTES]
            .copy_from_slice(bytemuck::bytes_of(&before));
    }
    Ok(page)
}
