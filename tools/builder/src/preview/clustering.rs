//! Vertex clustering: the vertices in each cell of a grid become one, and a triangle stays if its corners stay apart.
//! It takes one sweep over the vertices and one over the triangles, in whatever order the file has them.

use std::io;

use glam::{DVec3, I64Vec3, U64Vec4};
use rustc_hash::{FxHashMap, FxHashSet};
use vgeo_import::{MeshSink, Vertices};

use crate::source::sink::{BLOCK_TRIANGLES, SourceMesh, SourceTriangle};
use crate::store::item;
use crate::surface::NONE;
use crate::topology::{are_distinct, least_rotation};
use crate::wedge::Wedge;

/// How many triangles of the sample should stay. Their count then tells the mesh's to about a tenth.
const SAMPLE_SURVIVORS: u64 = 128;

/// Asked between blocks, and fails to cancel.
type GoOn<'a> = &'a (dyn Fn() -> io::Result<()> + Sync);

/// A mesh after clustering.
pub(super) struct Coarse {
    name: String,
    cells: Vec<Cell>,
    triangles: Vec<SourceTriangle>,
}

/// Sums over the vertices in a cell.
#[derive(Clone, Copy, Default)]
struct Cell {
    position: DVec3,
    colour: U64Vec4,
    count: u64,
}

impl Coarse {
    /// Leaves about `wanted` triangles.
    pub fn of(mesh: &SourceMesh, wanted: u64, go_on: GoOn) -> io::Result<Self> {
        let (cells, cell_of): (Vec<Cell>, Vec<u32>) = merge_vertices(mesh, cells_per_unit(mesh, wanted)?, go_on)?;
        let mut seen: FxHashSet<[u32; 3]> = FxHashSet::default();
        let mut triangles: Vec<SourceTriangle> = Vec::new();
        for block in &mesh.triangle_blocks {
            go_on()?;
            for bytes in block.read()?.chunks_exact(size_of::<SourceTriangle>()) {
                let [a, b, c, material]: SourceTriangle = item(bytes, 0);
                let [a, b, c]: [u32; 3] = [a, b, c].map(|vertex| cell_of[vertex as usize]);
                if are_distinct([a, b, c]) && ![a, b, c].contains(&NONE) && seen.insert(least_rotation([a, b, c])) {
                    triangles.push([a, b, c, material]);
                }
            }
        }
        Ok(Self { name: mesh.name.clone(), cells, triangles })
    }

    pub fn send(&self, sink: &mut dyn MeshSink) -> io::Result<()> {
        let positions: Vec<[f64; 3]> =
            self.cells.iter().map(|cell| (cell.position / cell.count as f64).to_array()).collect();
        let colours: Vec<[u8; 4]> =
            self.cells.iter().map(|cell| (cell.colour / cell.count).as_u8vec4().to_array()).collect();
        sink.begin_mesh(&self.name)?;
        sink.vertices(Vertices { positions: &positions, colours: &colours, ..Vertices::default() })?;
        self.triangles.iter().try_for_each(|&[a, b, c, material]| sink.triangles(material as u16, &[[a, b, c]]))?;
        sink.end_mesh()
    }
}

fn cell_at(position: DVec3, cells_per_unit: f64) -> I64Vec3 {
    (position * cells_per_unit).floor().as_i64vec3()
}

/// How fine a grid leaves `wanted` triangles, by bisection on a sample. Counting, unlike an area or a box, is not misled
/// by slivers, a ground plane or a stray vertex.
fn cells_per_unit(mesh: &SourceMesh, wanted: u64) -> io::Result<f64> {
    const BYTES: usize = size_of::<SourceTriangle>();
    let stride: usize = (wanted / SAMPLE_SURVIVORS).max(1) as usize;
    let (count, mut random) = (mesh.triangles as usize, fastrand::Rng::with_seed(1));
    let mut sample: Vec<[DVec3; 3]> = Vec::new();
    for first in (0..count).step_by(stride) {
        let nth: usize = random.usize(first..count.min(first + stride));
        let bytes = mesh.triangle_blocks[nth / BLOCK_TRIANGLES].read_part(nth % BLOCK_TRIANGLES * BYTES, BYTES)?;
        let [a, b, c, _]: SourceTriangle = item(&bytes, 0);
        let corners: [DVec3; 3] = [mesh.position(a)?, mesh.position(b)?, mesh.position(c)?];
        sample.extend(corners.iter().all(|corner| corner.is_finite()).then_some(corners));
    }
    // At the finest, a coordinate of the sample still fits a cell's number.
    let reach: f64 = sample.iter().flatten().map(|corner| corner.abs().max_element()).fold(f64::MIN_POSITIVE, f64::max);
    let (mut coarse, mut fine): (f64, f64) = (-reach.log2(), 50.0 - reach.log2());
    for _ in 0..12 {
        let middle: f64 = coarse.midpoint(fine);
        let scale: f64 = middle.exp2();
        let staying: usize = sample.iter().filter(|corners| are_distinct(corners.map(|at| cell_at(at, scale)))).count();
        if (staying * stride) as u64 >= wanted { fine = middle } else { coarse = middle }
    }
    Ok(fine.exp2())
}

/// The cells that hold vertices, and each vertex's cell: [`NONE`] if it is not finite.
fn merge_vertices(mesh: &SourceMesh, cells_per_unit: f64, go_on: GoOn) -> io::Result<(Vec<Cell>, Vec<u32>)> {
    let mut numbers: FxHashMap<I64Vec3, u32> = FxHashMap::default();
    let (mut cells, mut cell_of): (Vec<Cell>, Vec<u32>) = (Vec::new(), Vec::with_capacity(mesh.vertices as usize));
    for block in &mesh.vertex_blocks {
        go_on()?;
        let wedges = block.wedges.as_ref().map(|blob| blob.read()).transpose()?;
        for (nth, bytes) in block.positions.read()?.chunks_exact(size_of::<DVec3>()).enumerate() {
            let position: DVec3 = item(bytes, 0);
            if !position.is_finite() {
                cell_of.push(NONE);
                continue;
            }
            let number: u32 = *numbers.entry(cell_at(position, cells_per_unit)).or_insert_with(|| {
                cells.push(Cell::default());
                cells.len() as u32 - 1
            });
            let colour: [u8; 4] = wedges.as_ref().map_or(Wedge::PLAIN, |bytes| item(bytes, nth)).colour;
            let cell: &mut Cell = &mut cells[number as usize];
            cell.position += position;
            cell.colour += U64Vec4::from_array(colour.map(u64::from));
            cell.count += 1;
            cell_of.push(number);
        }
    }
    Ok((cells, cell_of))
}
