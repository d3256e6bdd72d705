//! STL, binary and text. The STL crates take a file that starts with "solid" for text, or insist on lower case and
//! on one solid, and give no line numbers.
//!
//! Facet normals are not read: many exporters leave them zero, and the winding says the same.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use vgeo_container::Material;

use crate::error::{Cause, Result, malformed, quoted};
use crate::input::{Input, Words, text_reader};
use crate::limits;
use crate::model::{MeshSink, Model};
use crate::output::{Layout, Output, Vertex};
use crate::polygon::Splitter;

const HEADER_BYTES: u64 = 84;
const FACET_BYTES: u64 = 50;

pub(crate) fn read(path: &Path, sink: &mut dyn MeshSink) -> Result<Model> {
    let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
    let size = file.get_ref().metadata()?.len();
    let mut header = [0; HEADER_BYTES as usize];
    let claimed = if size >= HEADER_BYTES {
        file.read_exact(&mut header)?;
        header.last_chunk().map(|&count| u64::from(u32::from_le_bytes(count)))
    } else {
        None
    };
    let mut model = Model::default();
    let mut output = Output::begin(path, sink)?;
    let held = size.saturating_sub(HEADER_BYTES) / FACET_BYTES;
    // A binary header may say "solid" too, so the size decides first.
    if claimed.is_none_or(|count| size != HEADER_BYTES + count * FACET_BYTES) && starts_as_text(path)? {
        model.materials.push(Material::default());
        let mut input = Input::open(path)?;
        read_text(&mut input, &mut output).map_err(|fault| fault.at_line(input.line_number()))?;
    } else {
        let count = match claimed {
            None => return Err(malformed!("it is too short to be a binary STL file, and is not text")),
            Some(count) if count > held => {
                return Err(malformed!(
                    "its header claims {count} triangles, but the file holds {held}: it may be cut short"
                ));
            }
            // A writer that cannot seek leaves the count at zero.
            Some(0) if (size - HEADER_BYTES).is_multiple_of(FACET_BYTES) => held,
            Some(count) => count,
        };
        if count < held {
            model.warn(format!(
                "{} bytes after the last triangle are ignored",
                size - HEADER_BYTES - count * FACET_BYTES
            ));
        }
        limits::VERTICES.check(3 * count)?;
        let paint = Paint::of(&header, &mut file, count)?;
        read_binary(&mut file, count, paint, &mut output, &mut model)?;
    }
    if output.is_empty() {
        return Err(Cause::NoTriangles("").into());
    }
    model.placements.push(output.end()?);
    Ok(model)
}

/// A binary file's count and first facets all but always hold a zero byte, and text never does.
fn starts_as_text(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    text_reader(File::open(path)?).take(512).read_to_end(&mut start)?;
    Ok(!start.contains(&0))
}

fn send_corner(output: &mut Output, position: [f64; 3], colour: Option<[u8; 4]>) -> Result<u32> {
    let layout = Layout { colour: colour.is_some(), ..Layout::default() };
    output.vertex(layout, &Vertex { position, colour: colour.unwrap_or_default(), ..Vertex::default() })
}

/// What the two bytes after each facet mean: three channels of five bits, and a top bit.
#[derive(Clone, Copy)]
enum Paint {
    /// VisCAM's and SolidView's: blue comes lowest, and the top bit says that there is a colour.
    BlueFirst,
    /// Materialise Magics': red comes lowest, and the top bit says that the facet has the header's colour.
    RedFirst([u8; 4]),
    /// MeshLab's copy of that, which sets the top bit on every facet.
    AlwaysRedFirst,
    /// The header's colour, in a file that leaves all the bytes at zero.
    Whole([u8; 4]),
}

impl Paint {
    /// Leaves `file` at the first facet.
    fn of(header: &[u8], file: &mut BufReader<File>, count: u64) -> Result<Self> {
        let stated = memchr::memmem::find(header, b"COLOR=").map(|at| &header[at + 6..]);
        let Some(stated @ &[red, green, blue, ..]) = stated else { return Ok(Self::BlueFirst) };
        if stated.starts_with(b"\x7f\x7f\x7f MATERIAL=") {
            return Ok(Self::AlwaysRedFirst);
        }
        let (colour, mut facet) = ([red, green, blue, u8::MAX], [0; FACET_BYTES as usize]);
        for _ in 0..count {
            file.read_exact(&mut facet)?;
            if !facet.ends_with(&[0, 0]) {
                break;
            }
        }
        file.seek(SeekFrom::Start(HEADER_BYTES))?;
        Ok(if facet.ends_with(&[0, 0]) { Self::Whole(colour) } else { Self::RedFirst(colour) })
    }

    fn colour(self, word: u16) -> Option<[u8; 4]> {
        let [low, middle, high] = [0, 5, 10].map(|shift| (((word >> shift & 31) * 255 + 15) / 31) as u8);
        match (self, word >> 15 == 1) {
            (Self::BlueFirst, is_set) => is_set.then_some([high, middle, low, u8::MAX]),
            (Self::Whole(colour), _) | (Self::RedFirst(colour), true) => Some(colour),
            (Self::RedFirst(_), false) | (Self::AlwaysRedFirst, true) => Some([low, middle, high, u8::MAX]),
            (Self::AlwaysRedFirst, false) => None,
        }
    }
}

fn read_binary(file: &mut impl Read, count: u64, paint: Paint, output: &mut Output, model: &mut Model) -> Result<()> {
    let mut facet = [0; FACET_BYTES as usize];
    // Clay for the facets with no colour, and white for the others.
    let mut materials = [None; 2];
    for index in 0..count {
        file.read_exact(&mut facet)?;
        let colour = paint.colour(u16::from_le_bytes([facet[48], facet[49]]));
        let (floats, _) = facet[12..].as_chunks::<4>();
        let mut corners = [0; 3];
        for (corner, floats) in corners.iter_mut().zip(floats.as_chunks::<3>().0) {
            *corner = send_corner(output, floats.map(|bytes| f32::from_le_bytes(bytes).into()), colour)?;
        }
        let material = *materials[usize::from(colour.is_some())].get_or_insert_with(|| {
            let clay = Material::default();
            model.materials.push(if colour.is_some() { Material { base_colour: [1.0; 4], ..clay } } else { clay });
            model.materials.len() as u16 - 1
        });
        output.triangle(material, corners)?;
        output.progress(index, || index as f32 / count as f32)?;
    }
    Ok(())
}

fn read_text(input: &mut Input, output: &mut Output) -> Result<()> {
    let (mut positions, mut corners, mut splitter) = (Vec::new(), Vec::new(), Splitter::default());
    let (mut in_solid, mut in_facet) = (false, false);
    while input.next_line()? {
        let mut words = Words(input.line());
        loop {
            match words.keyword().bytes() {
                b"" => break,
                // The rest of the line is a name.
                word if word.starts_with(b"solid") || word.starts_with(b"endsolid") => {
                    in_solid = word[0] == b's';
                    break;
                }
                b"end" if words.clone().keyword().bytes() == b"solid" => {
                    in_solid = false;
                    break;
                }
                b"facet" => in_facet = true,
                b"normal" => {
                    while words.clone().next().is_some_and(|word| !word.eq_ignore_ascii_case(b"outer")) {
                        words.next();
                    }
                }
                b"outer" | b"loop" if positions.is_empty() => {}
                b"vertex" => {
                    positions.push(words.vector()?);
                    limits::CORNERS.check(positions.len() as u64)?;
                }
                b"endloop" => {
                    if positions.len() < 3 {
                        return Err(malformed!("a facet has {} vertices, and needs three", positions.len()));
                    }
                    corners.clear();
                    for &position in &positions {
                        corners.push(send_corner(output, position, None)?);
                    }
                    for triangle in splitter.split(&positions) {
                        output.triangle(0, triangle.map(|at| corners[at]))?;
                    }
                    positions.clear();
                }
                b"endfacet" if positions.is_empty() => in_facet = false,
                b"color" | [b'#' | 0x1a, ..] => break,
                b"outer" | b"loop" | b"endfacet" => return Err(malformed!("\"endloop\" is missing")),
                other => return Err(malformed!("{} is not a word of an STL file", quoted(other))),
            }
        }
        output.progress(input.line_number(), || input.fraction())?;
    }
    if in_solid || in_facet || !positions.is_empty() {
        return Err(malformed!("the file ends too early, before \"endsolid\""));
    }
    Ok(())
}
