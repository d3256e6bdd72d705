//! Turns OBJ's corners, which index position, texture coordinates and normal apart, into vertices.

use bytemuck::{Pod, Zeroable};

use super::index;
use crate::colour::unit_to_byte;
use crate::error::Result;
use crate::limits;
use crate::output::{Layout, Output, Vertex};
use crate::table::Table;

/// No index.
const NONE: u32 = u32::MAX;
/// Corners on seams that are remembered. One that was forgotten is sent again, and the builder welds the two.
const SEAM_CORNERS: usize = 1 << 16;

/// A `v` line, and the first vertex that was made from it in the latest mesh to use it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    position: [f64; 3],
    /// Its colour if the file's colours run to 1, and if they run to 255.
    colours: [[u8; 4]; 2],
    has_colour: u16,
    /// Whether that vertex has the colour.
    sent_colour: u16,
    uv_and_normal: [u32; 2],
    vertex: u32,
}

/// A corner as a face names it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Indices {
    point: u32,
    uv: u32,
    normal: u32,
}

pub(super) struct Corner {
    pub vertex: u32,
    pub position: [f64; 3],
    pub has_colour: bool,
}

pub(super) struct Corners {
    points: Table<Point>,
    uvs: Table<[f32; 2]>,
    normals: Table<[f32; 3]>,
    /// Point, texture coordinates, normal and whether it has its colour, and their vertex.
    seams: Vec<([u32; 4], u32)>,
    colours_run_to_255: bool,
    painted: usize,
    /// Whether a face has indexed texture coordinates, and normals, while there were none at all.
    lacks: [bool; 2],
}

impl Corners {
    pub fn new() -> Self {
        Self {
            points: Table::new(),
            uvs: Table::new(),
            normals: Table::new(),
            seams: vec![([NONE; 4], NONE); SEAM_CORNERS],
            colours_run_to_255: false,
            painted: 0,
            lacks: [false; 2],
        }
    }

    pub fn has_points(&self) -> bool {
        self.points.len() > 0
    }

    /// A sentence for each kind of attribute that faces index and the file does not give.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let lacking = [("texture coordinates", "vt"), ("normals", "vn")].into_iter().zip(self.lacks);
        lacking.filter(|(_, lacks)| *lacks).map(|((what, keyword), _)| {
            format!("faces index {what} with no {keyword} line before them, and are read without")
        })
    }

    pub fn add_point(&mut self, position: [f64; 3], colour: Option<[f64; 3]>) -> Result<()> {
        let [red, green, blue] = colour.unwrap_or_default();
        self.colours_run_to_255 |= red.max(green).max(blue) >= 2.0;
        let colours =
            [1.0, 255.0].map(|white| [red, green, blue, white].map(|part| unit_to_byte((part / white) as f32)));
        let has_colour = colour.is_some().into();
        self.points.push(Point {
            position,
            colours,
            has_colour,
            sent_colour: 0,
            uv_and_normal: [NONE; 2],
            vertex: NONE,
        })?;
        limits::VERTICES.check(self.points.len() as u64)
    }

    pub fn add_uv(&mut self, uv: [f32; 2]) -> Result<()> {
        self.uvs.push(uv)?;
        limits::VERTICES.check(self.uvs.len() as u64)
    }

    pub fn add_normal(&mut self, normal: [f32; 3]) -> Result<()> {
        self.normals.push(normal)?;
        limits::VERTICES.check(self.normals.len() as u64)
    }

    /// ZBrush's polypaint: eight hexadecimal digits (mask, red, green, blue) for each point in turn.
    pub fn paint(&mut self, digits: &[u8]) -> Result<()> {
        let values =
            digits.chunks_exact(8).map_while(|digits| u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        for value in values.take(self.points.len() - self.painted) {
            let [_, red, green, blue] = value.to_be_bytes();
            let point = self.points.get(self.painted)?;
            self.points
                .set(self.painted, Point { colours: [[red, green, blue, u8::MAX]; 2], has_colour: 1, ..point })?;
            self.painted += 1;
        }
        Ok(())
    }

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    pub fn parse(&mut self, word: &[u8]) -> Result<Indices> {
        let mut parts = word.split(|&byte| byte == b'/');
        let at = index(parts.next().unwrap_or_default(), self.points.len(), "vertex")?;
        let mut optional = |count: usize, what, lacks: &mut bool| match parts.next() {
            None | Some([]) => Ok(NONE),
            // Some exporters write all three indices, whatever they have.
            Some(_) if count == 0 => {
                *lacks = true;
                Ok(NONE)
            }
            Some(part) => index(part, count, what),
        };
        let uv = optional(self.uvs.len(), "texture coordinate", &mut self.lacks[0])?;
        let normal = optional(self.normals.len(), "normal", &mut self.lacks[1])?;
        Ok(Indices { point: at, uv, normal })
    }

    pub fn uv(&mut self, corner: Indices) -> Result<Option<[f32; 2]>> {
        (corner.uv != NONE).then(|| self.uvs.get(corner.uv as usize)).transpose()
    }

    /// A corner's vertex, which is sent to `output` if it is new. A texture replaces its colour.
    pub fn resolve(&mut self, corner: Indices, is_textured: bool, output: &mut Output) -> Result<Corner> {
        let Indices { point: at, uv, normal } = corner;
        let mut point = self.points.get(at as usize)?;
        let colour = if is_textured && uv != NONE { 0 } else { point.has_colour };
        let has_colour = std::mem::replace(&mut point.has_colour, colour);
        let vertex = if point.vertex == NONE || !output.is_of_this_mesh(point.vertex) {
            let vertex = self.send(&point, uv, normal, output)?;
            let sent = Point { has_colour, sent_colour: colour, uv_and_normal: [uv, normal], vertex, ..point };
            self.points.set(at as usize, sent)?;
            vertex
        } else if point.uv_and_normal == [uv, normal] && point.sent_colour == colour {
            point.vertex
        } else {
            let key = [at, uv, normal, colour.into()];
            let hash = key.iter().fold(0_u32, |hash, &part| (hash ^ part).wrapping_mul(0x9e37_79b1));
            let place = (hash >> (32 - SEAM_CORNERS.ilog2())) as usize;
            if self.seams[place].0 != key || !output.is_of_this_mesh(self.seams[place].1) {
                self.seams[place] = (key, self.send(&point, uv, normal, output)?);
            }
            self.seams[place].1
        };
        Ok(Corner { vertex, position: point.position, has_colour: point.has_colour != 0 })
    }

    fn send(&mut self, point: &Point, uv: u32, normal: u32, output: &mut Output) -> Result<u32> {
        let layout = Layout { normal: normal != NONE, uv: uv != NONE, colour: point.has_colour != 0 };
        let vertex = Vertex {
            position: point.position,
            normal: if layout.normal { self.normals.get(normal as usize)? } else { [0.0; 3] },
            uv: if layout.uv { self.uvs.get(uv as usize)? } else { [0.0; 2] },
            colour: point.colours[usize::from(self.colours_run_to_255)],
        };
        output.vertex(layout, &vertex)
    }
}
