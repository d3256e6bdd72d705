//! Wavefront OBJ. The OBJ crates hold the whole file's faces, split polygons as fans, or give no line numbers.
//!
//! A file is one mesh, since its groups share vertices and their borders must stay closed.

mod corners;
mod mtl;

use std::collections::HashMap;
use std::path::Path;

use crate::error::{Cause, Result, malformed, quoted};
use crate::input::{Input, Words, name, number};
use crate::limits;
use crate::model::{MeshSink, Model};
use crate::output::Output;
use crate::polygon::Splitter;
use corners::Corners;

pub(crate) fn read(path: &Path, sink: &mut dyn MeshSink) -> Result<Model> {
    let mut reader = Reader {
        output: Output::begin(path, sink)?,
        model: Model::default(),
        corners: Corners::new(),
        splitter: Splitter::default(),
        face_vertices: Vec::new(),
        face_positions: Vec::new(),
        libraries: Vec::new(),
        materials: Vec::new(),
        material_numbers: HashMap::new(),
        material_name: String::new(),
        material: None,
    };
    let mut input = Input::open(path)?;
    for_each_statement(&mut input, |words, input| {
        reader.statement(words)?;
        reader.output.progress(input.line_number(), || input.fraction())
    })?;
    let Reader { output, mut model, corners, libraries, materials, .. } = reader;
    if output.is_empty() {
        return Err(Cause::NoTriangles(if corners.has_points() { ", only points or lines" } else { "" }).into());
    }
    corners.warnings().for_each(|warning| model.warn(warning));
    model.placements.push(output.end()?);
    mtl::add_materials(&mut model, path, &libraries, &materials);
    Ok(model)
}

/// Joins the lines that end in a backslash to the next, and names the line of any fault.
fn for_each_statement(input: &mut Input, mut act: impl FnMut(Words, &Input) -> Result<()>) -> Result<()> {
    let mut joined = Vec::new();
    while input.next_line()? {
        let line = input.line().trim_ascii();
        let outcome = match line {
            [] => Ok(()),
            [first, start @ .., b'\\'] if *first != b'#' => {
                joined.push(*first);
                joined.extend(start.iter().chain(b" "));
                limits::LINE_BYTES.check(joined.len() as u64)
            }
            [b'\\'] => Ok(()),
            _ if joined.is_empty() => act(Words(line), input),
            _ => {
                joined.extend(line);
                act(Words(&std::mem::take(&mut joined)), input)
            }
        };
        outcome.map_err(|fault| fault.at_line(input.line_number()))?;
    }
    act(Words(&joined), input).map_err(|fault| fault.at_line(input.line_number()))
}

/// A name with single spaces between its words, so that the OBJ and the MTL file need not agree on spacing.
fn material_name(words: Words) -> String {
    words.map(name).collect::<Vec<_>>().join(" ")
}

/// A material that faces use.
struct MaterialUse {
    name: String,
    has_vertex_colours: bool,
}

struct Reader<'a> {
    output: Output<'a>,
    model: Model,
    corners: Corners,
    splitter: Splitter,
    face_vertices: Vec<u32>,
    face_positions: Vec<[f64; 3]>,
    libraries: Vec<String>,
    materials: Vec<MaterialUse>,
    material_numbers: HashMap<String, u16>,
    /// From the last `usemtl`. It is given a number by the first face that uses it.
    material_name: String,
    material: Option<u16>,
}

impl Reader<'_> {
    fn statement(&mut self, mut words: Words) -> Result<()> {
        match words.keyword().bytes() {
            b"v" => {
                let mut words = without_comment(words);
                let position = words.vector()?;
                let mut extras = words.map_while(|word| number(word).ok());
                let colour = (|| Some([extras.next()?, extras.next()?, extras.next()?]))();
                self.corners.add_point(position, colour)?;
            }
            b"vt" => {
                let mut words = without_comment(words);
                let (u, v) = (words.number()?, words.next().map_or(Ok(0.0), number)?);
                self.corners.add_uv([u as f32, 1.0 - v as f32])?;
            }
            b"vn" => self.corners.add_normal(without_comment(words).vector()?.map(|part| part as f32))?,
            b"f" | b"fo" => self.face(without_comment(words))?,
            b"usemtl" => (self.material_name, self.material) = (material_name(words), None),
            b"mtllib" => self.libraries.push(name(words.rest())),
            b"#mrgb" => self.corners.paint(words.rest())?,
            b"surf" => self.model.warn("free-form surfaces are left out".into()),
            b"l" | b"p" | b"curv" => self.model.warn("points and lines are left out".into()),
            // Comments, groups, smoothing groups and the rest change no triangle.
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, words: Words) -> Result<()> {
        self.face_vertices.clear();
        self.face_positions.clear();
        let mut has_colour = false;
        for word in words {
            let corner = self.corners.resolve(word, &mut self.output)?;
            self.face_vertices.push(corner.vertex);
            self.face_positions.push(corner.position);
            has_colour |= corner.has_colour;
            limits::CORNERS.check(self.face_vertices.len() as u64)?;
        }
        if self.face_vertices.len() < 3 {
            self.model.warn("faces with fewer than three corners are left out".into());
            return Ok(());
        }
        let material = self.material()?;
        self.materials[usize::from(material)].has_vertex_colours |= has_colour;
        for triangle in self.splitter.split(&self.face_positions) {
            self.output.triangle(material, triangle.map(|corner| self.face_vertices[corner]))?;
        }
        Ok(())
    }

    fn material(&mut self) -> Result<u16> {
        if let Some(number) = self.material.or_else(|| self.material_numbers.get(&self.material_name).copied()) {
            return Ok(*self.material.insert(number));
        }
        limits::MATERIALS.check(self.materials.len() as u64 + 1)?;
        let number = self.materials.len() as u16;
        self.materials.push(MaterialUse { name: self.material_name.clone(), has_vertex_colours: false });
        self.material_numbers.insert(self.material_name.clone(), number);
        Ok(*self.material.insert(number))
    }
}

/// Cuts a line of numbers at a `#`, other than the one in "1.#QNAN".
fn without_comment(Words(line): Words) -> Words {
    let comment = memchr::memchr_iter(b'#', line).find(|&at| !line[..at].ends_with(b"1."));
    Words(&line[..comment.unwrap_or(line.len())])
}

/// An index from 1, or back from the end if negative, as an index from 0.
fn index(word: &[u8], count: usize, what: &str) -> Result<u32> {
    let written: i64 = (str::from_utf8(word).ok().and_then(|text| text.parse().ok()))
        .ok_or_else(|| malformed!("{} is not a {what} index", quoted(word)))?;
    match if written < 0 { written + count as i64 } else { written - 1 } {
        index if (0..count as i64).contains(&index) => Ok(index as u32),
        _ => Err(malformed!(
            "{what} index {written} is out of range: there are {count} before this line, counted from 1"
        )),
    }
}
