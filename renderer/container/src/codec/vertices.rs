//! Codes a cluster's vertices as what is left after predicting each from those before it.

use glam::{I64Vec3, IVec3};

use super::front::Sources;
use super::streams::{Stream, StreamReader, StreamWriter, zigzag};
use crate::bits::width_of;
use crate::error::require;
use crate::payload::{MAX_STEPS, Quantised};
use crate::{Defect, NORMAL_BITS};

const POSITION_STREAMS: [Stream; 3] = [Stream::X, Stream::Y, Stream::Z];
const NORMAL_ZERO: i64 = (1 << (NORMAL_BITS - 1)) - 1;

/// What a cluster's vertices carry, as bits of its shape. `FACE_GUESS` predicts normals from the triangles.
pub(super) mod has {
    pub const NORMALS: u8 = 1;
    pub const UVS: [u8; 2] = [2, 4];
    pub const COLOURS: u8 = 8;
    pub const FACE_GUESS: u8 = 16;
    pub const TANGENTS: u8 = 32;
    pub const PARTS: u8 = 64;
}

/// Completes the parallelogram over the gate.
fn parallelogram([from, to, behind]: [i32; 3]) -> i32 {
    from.wrapping_add(to).wrapping_sub(behind)
}

/// The middle of the gate, for what varies too fast to extrapolate.
fn midpoint([from, to, _]: [i32; 3]) -> i32 {
    from.wrapping_add(to) >> 1
}

/// The first vertex is predicted as 0.
fn residuals<const N: usize>(
    values: &[[i32; N]],
    axis: usize,
    sources: &[Sources],
    rule: impl Fn([i32; 3]) -> i32,
) -> impl Iterator<Item = i32> {
    values.iter().zip(sources).enumerate().map(move |(vertex, (value, sources))| match vertex {
        0 => value[axis],
        _ => value[axis].wrapping_sub(rule(sources.map(|source| values[usize::from(source)][axis]))),
    })
}

fn write<const N: usize>(
    values: &[[i32; N]],
    sources: &[Sources],
    rule: impl Fn([i32; 3]) -> i32,
    streams: [Stream; N],
    out: &mut StreamWriter,
) {
    for (axis, stream) in streams.into_iter().enumerate() {
        residuals(values, axis, sources, &rule).for_each(|residual| out.residual(stream, residual));
    }
}

fn read<const N: usize>(
    sources: &[Sources],
    rule: impl Fn([i32; 3]) -> i32,
    streams: [Stream; N],
    input: &mut StreamReader,
) -> Result<Vec<[i32; N]>, Defect> {
    // The first vertex's sources are itself, which is still 0.
    let mut values = vec![[0; N]; sources.len()];
    for (axis, stream) in streams.into_iter().enumerate() {
        for (vertex, (residual, sources)) in input.residuals(stream, sources.len())?.zip(sources).enumerate() {
            values[vertex][axis] = rule(sources.map(|source| values[usize::from(source)][axis])).wrapping_add(residual);
        }
    }
    Ok(values)
}

/// Each vertex's normal as its triangles suggest it. Integers keep it the same on every machine.
fn face_guesses(cluster: &Quantised) -> Vec<[i32; 2]> {
    let mut sums = vec![I64Vec3::ZERO; cluster.positions.len()];
    for triangle in &cluster.triangles {
        let [a, b, c] = triangle.map(|vertex| IVec3::from(cluster.positions[usize::from(vertex)]).as_i64vec3());
        let normal = (b - a).cross(c - a);
        triangle.iter().for_each(|&vertex| sums[usize::from(vertex)] += normal);
    }
    let fold = |sum: I64Vec3| {
        let length = sum.abs().element_sum().max(1);
        let shift = length.ilog2().saturating_sub(20);
        let [u, v] = [sum.x, sum.y].map(|part| ((part.abs() >> shift) * NORMAL_ZERO) as u32 / (length >> shift) as u32);
        let [u, v] = if sum.z < 0 { [v, u].map(|part| NORMAL_ZERO - i64::from(part)) } else { [u, v].map(i64::from) };
        [(u, sum.x), (v, sum.y)].map(|(size, sign)| (NORMAL_ZERO + if sign < 0 { -size } else { size }) as i32)
    };
    sums.into_iter().map(fold).collect()
}

pub(super) fn is_in_range(positions: &[[i32; 3]]) -> bool {
    positions.as_flattened().iter().map(|steps| steps.unsigned_abs()).max() <= Some(MAX_STEPS)
}

/// Returns the bits of [`has`]. The positions must be in range.
pub(super) fn encode(cluster: &Quantised, sources: &[Sources], out: &mut StreamWriter) -> u8 {
    let mut carried = 0;
    write(&cluster.positions, sources, parallelogram, POSITION_STREAMS, out);
    if !cluster.normals.is_empty() {
        let (normals, guesses) = (&cluster.normals, &face_guesses(cluster));
        let from_faces =
            |axis: usize| normals.iter().zip(guesses).map(move |(normal, guess)| normal[axis] - guess[axis]);
        let from_faces: Vec<i32> = from_faces(0).chain(from_faces(1)).collect();
        let from_gates: Vec<i32> = (0..2).flat_map(|axis| residuals(normals, axis, sources, midpoint)).collect();
        let cost = |residuals: &[i32]| residuals.iter().map(|&residual| width_of(zigzag(residual))).sum::<u32>();
        let (bits, best) = match cost(&from_faces) < cost(&from_gates) {
            true => (has::NORMALS | has::FACE_GUESS, from_faces),
            false => (has::NORMALS, from_gates),
        };
        best.into_iter().for_each(|residual| out.residual(Stream::Normals, residual));
        carried |= bits;
    }
    for (set, bit) in cluster.uvs.iter().zip(has::UVS).filter(|(set, _)| !set.is_empty()) {
        write(set, sources, parallelogram, [Stream::Uvs; 2], out);
        carried |= bit;
    }
    if !cluster.colours.is_empty() {
        // Red and blue mostly move with green.
        let colours = cluster.colours.iter().map(|colour| colour.map(i32::from));
        let colours: Vec<_> =
            colours.map(|[red, green, blue, alpha]| [red - green, green, blue - green, alpha]).collect();
        write(&colours, sources, midpoint, [Stream::Colours; 4], out);
        carried |= has::COLOURS;
    }
    if !cluster.tangents.is_empty() {
        let tangents: Vec<_> = cluster.tangents.iter().map(|tangent| tangent.map(i32::from)).collect();
        write(&tangents, sources, midpoint, [Stream::Normals; 4], out);
        carried |= has::TANGENTS;
    }
    if !cluster.parts.is_empty() {
        write(&cluster.parts, sources, midpoint, [Stream::Colours], out);
        carried |= has::PARTS;
    }
    carried
}

/// Fills in the vertices of a cluster whose triangles are known.
pub(super) fn decode(
    cluster: &mut Quantised,
    carried: u8,
    sources: &[Sources],
    input: &mut StreamReader,
) -> Result<(), Defect> {
    cluster.positions = read(sources, parallelogram, POSITION_STREAMS, input)?;
    require!(is_in_range(&cluster.positions), "frame", "a position is off the grid");
    if carried & has::NORMALS != 0 {
        if carried & has::FACE_GUESS != 0 {
            cluster.normals = face_guesses(cluster);
            for axis in 0..2 {
                for (residual, normal) in input.residuals(Stream::Normals, sources.len())?.zip(&mut cluster.normals) {
                    normal[axis] = normal[axis].wrapping_add(residual);
                }
            }
        } else {
            cluster.normals = read(sources, midpoint, [Stream::Normals; 2], input)?;
        }
    }
    for (set, _) in cluster.uvs.iter_mut().zip(has::UVS).filter(|(_, bit)| carried & bit != 0) {
        *set = read(sources, parallelogram, [Stream::Uvs; 2], input)?;
    }
    if carried & has::COLOURS != 0 {
        let colours = read(sources, midpoint, [Stream::Colours; 4], input)?.into_iter().map(|c| c.map(|v| v as u8));
        cluster.colours = colours.map(|[r, g, b, alpha]| [r.wrapping_add(g), g, b.wrapping_add(g), alpha]).collect();
    }
    if carried & has::TANGENTS != 0 {
        let tangents = read(sources, midpoint, [Stream::Normals; 4], input)?;
        cluster.tangents = tangents.into_iter().map(|tangent| tangent.map(|part| part as i8)).collect();
    }
    if carried & has::PARTS != 0 {
        cluster.parts = read(sources, midpoint, [Stream::Colours], input)?;
    }
    Ok(())
}
