//! Wavefront OBJ. The OBJ crates hold the whole file's faces, split polygons as fans, or give no line numbers.
//!
//! Each object or group is a mesh. The builder merges them again, which keeps their borders closed and smooth.

mod corners;
mod groups;
mod libraries;
mod materials;
mod mtl;

use std::collections::HashMap;
use std::path::Path;

use glam::Vec2;

use crate::allowed::Kind;
use crate::companion::Companions;
use crate::error::{Cause, Result, malformed, quoted};
use crate::input::{Input, Words, name, number};
use crate::inspect::Inspector;
use crate::limits;
use crate::model::{MeshSink, Model, Smoothing};
use crate::output::Output;
use crate::polygon::Splitter;
use crate::reference::unquoted;
use corners::{Corners, Indices};
use groups::{Groups, Style};
use libraries::Libraries;
use materials::Conversion;
use mtl::{Definition, LAST_TILE, Map, Tile};

pub(crate) fn read(path: &Path, companions: &mut Companions, sink: &mut dyn MeshSink) -> Result<Model> {
    let mut reader = Reader {
        output: Output::begin(path, sink)?,
        model: Model::default(),
        companions,
        corners: Corners::new(),
        groups: Groups::new(),
        smoothing: Smoothing::Group(0),
        splitter: Splitter::default(),
        face: Vec::new(),
        face_vertices: Vec::new(),
        face_positions: Vec::new(),
        libraries: Libraries::of(path),
        inspector: Inspector::default(),
        uses: Vec::new(),
        numbers: HashMap::new(),
        material_name: Vec::new(),
        definition: None,
        last_use: None,
    };
    let mut input = Input::open(path)?;
    for_each_statement(&mut input, |words, input| {
        reader.statement(words)?;
        reader.output.progress(input.line_number(), || input.fraction())
    })?;
    if reader.output.is_empty() {
        return Err(Cause::NoTriangles(if reader.corners.has_points() { ", only points or lines" } else { "" }).into());
    }
    reader.end_parts()?;
    let Reader { mut model, corners, groups, .. } = reader;
    corners.warnings().chain(groups.warning()).for_each(|warning| model.warn(warning));
    Ok(model)
}

pub(crate) fn seek_all(path: &Path, companions: &mut Companions) -> Result<()> {
    /// The rows of tiles that programs use.
    const ROWS: u16 = 100;
    let mut libraries = Libraries::of(path);
    let outcome = libraries.add_all(&mut Model::default(), companions);
    for definition in &libraries.definitions {
        for map in definition.all_maps() {
            for nth in 0..if map.is_tiled() { 10 * ROWS } else { 1 } {
                companions.find(&definition.library, &map.reference([nth % 10, nth / 10]), Kind::Look)?;
            }
        }
    }
    outcome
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
fn spaced_name(words: Words) -> Vec<u8> {
    Words(unquoted(words.rest())).collect::<Vec<_>>().join(&b' ')
}

/// A material of the model.
#[derive(Clone, Copy)]
struct Use {
    is_textured: bool,
    /// It states no colour but black, so it turns white under vertex colours.
    yields_colour: bool,
}

struct Reader<'a, 'b> {
    output: Output<'a>,
    model: Model,
    companions: &'a mut Companions<'b>,
    corners: Corners,
    groups: Groups,
    /// From the last `s`.
    smoothing: Smoothing,
    splitter: Splitter,
    face: Vec<Indices>,
    face_vertices: Vec<u32>,
    face_positions: Vec<[f64; 3]>,
    libraries: Libraries<'a>,
    inspector: Inspector,
    uses: Vec<Use>,
    /// The index of each of those, by name, definition and tile.
    numbers: HashMap<(Vec<u8>, Option<usize>, Tile), u16>,
    /// From the last `usemtl`.
    material_name: Vec<u8>,
    /// That name's definition, and whether it has tiles, once a face has needed it.
    definition: Option<(Option<usize>, bool)>,
    last_use: Option<(Tile, u16)>,
}

impl Reader<'_, '_> {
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
            b"usemtl" => (self.material_name, self.definition, self.last_use) = (spaced_name(words), None, None),
            b"mtllib" => self.libraries.add(&mut self.model, self.companions, words.rest())?,
            b"s" => self.smoothing = smoothing(without_comment(words)),
            b"o" => self.groups.begin_object(spaced_name(words)),
            b"g" => self.groups.begin_group(spaced_name(words)),
            b"#mrgb" => self.corners.paint(words.rest())?,
            b"surf" => self.model.warn("free-form surfaces are left out".into()),
            b"l" | b"p" | b"curv" => self.model.warn("points and lines are left out".into()),
            // Comments and the rest change no triangle.
            _ => {}
        }
        Ok(())
    }

    fn face(&mut self, words: Words) -> Result<()> {
        self.face.clear();
        for word in words {
            self.face.push(self.corners.parse(word)?);
            limits::CORNERS.check(self.face.len() as u64)?;
        }
        if self.face.len() < 3 {
            self.model.warn("faces with fewer than three corners are left out".into());
            return Ok(());
        }
        let style = Style { material: self.material()?, smoothing: self.smoothing };
        if self.groups.defer(&self.face, style)? { Ok(()) } else { self.send_face(style) }
    }

    /// Ends the first part's mesh, and sends those of the others. A part that has no name, or is alone, takes the file's.
    fn end_parts(&mut self) -> Result<()> {
        let mut first = self.output.end()?;
        let of_file = first.name.clone();
        first.name = self.groups.name(0).filter(|_| self.groups.len() > 1).unwrap_or(first.name);
        self.model.placements.push(first);
        for part in 1..self.groups.len() {
            self.output.begin_next(self.groups.name(part).unwrap_or_else(|| of_file.clone()))?;
            let mut next = self.groups.first_face(part);
            while let Some(nth) = next {
                let style;
                (style, next) = self.groups.face(nth, &mut self.face)?;
                self.send_face(style)?;
                self.output.progress(nth as u64, || 1.0)?;
            }
            self.model.placements.push(self.output.end()?);
        }
        Ok(())
    }

    fn send_face(&mut self, Style { material, smoothing }: Style) -> Result<()> {
        let used = self.uses[usize::from(material)];
        self.output.smoothing(smoothing)?;
        self.face_vertices.clear();
        self.face_positions.clear();
        for &indices in &self.face {
            let corner = self.corners.resolve(indices, used.is_textured, &mut self.output)?;
            self.face_vertices.push(corner.vertex);
            self.face_positions.push(corner.position);
            if corner.has_colour && used.yields_colour {
                self.model.materials[usize::from(material)].base_colour[..3].fill(1.0);
            }
        }
        for triangle in self.splitter.split(&self.face_positions) {
            self.output.triangle(material, triangle.map(|corner| self.face_vertices[corner]))?;
        }
        Ok(())
    }

    /// The material of the face, which is added to the model if it is new.
    fn material(&mut self) -> Result<u16> {
        let (index, is_tiled) = match self.definition {
            Some(known) => known,
            None => {
                let index = self.libraries.find(&mut self.model, self.companions, &self.material_name)?;
                let is_tiled = index.is_some_and(|at| self.libraries.definitions[at].drawn_maps().any(Map::is_tiled));
                *self.definition.insert((index, is_tiled))
            }
        };
        let tile = if is_tiled { self.tile()? } else { [0; 2] };
        if let Some((_, number)) = self.last_use.filter(|last| last.0 == tile) {
            return Ok(number);
        }
        let key = (self.material_name.clone(), index, tile);
        if !self.numbers.contains_key(&key) {
            limits::MATERIALS.check(self.uses.len() as u64 + 1)?;
            let (undefined, number) = (Definition::default(), self.uses.len() as u16);
            let definition = index.map_or(&undefined, |at| &self.libraries.definitions[at]);
            let (model, companions, inspector) = (&mut self.model, &mut *self.companions, &mut self.inspector);
            let conversion = Conversion { model, companions, inspector, definition, tile };
            let (material, is_textured) = conversion.material(name(&self.material_name))?;
            self.model.materials.push(material);
            let yields_colour = definition.diffuse.is_none_or(|colour| colour == [0.0; 3]);
            self.uses.push(Use { is_textured, yields_colour });
            self.numbers.insert(key.clone(), number);
        }
        Ok(self.last_use.insert((tile, self.numbers[&key])).1)
    }

    /// The tile that the middle of the face lies in.
    fn tile(&mut self) -> Result<Tile> {
        let (mut least, mut most) = (Vec2::MAX, Vec2::MIN);
        for &corner in &self.face {
            let uv = self.corners.uv(corner)?.map_or(Vec2::ZERO, |[u, v]| Vec2::new(u, 1.0 - v));
            (least, most) = (least.min(uv), most.max(uv));
        }
        let tile = ((least + most) / 2.0).floor().max(Vec2::ZERO).min(Vec2::from(LAST_TILE.map(f32::from)));
        if (tile - least).max(most - tile - 1.0).max_element() > 0.01 {
            self.model.warn("faces reach out of their UDIM tiles, and show the tile's edge there".into());
        }
        Ok(tile.to_array().map(|place| place as u16))
    }
}

/// An `s` statement. Groups past 65,535 share numbers, which at worst smooths a gentle edge.
fn smoothing(mut words: Words) -> Smoothing {
    let word = words.keyword();
    match number(word.bytes()) {
        Ok(0.0) => Smoothing::Flat,
        Ok(group) => Smoothing::Group((group as u64 % u64::from(u16::MAX)) as u16),
        Err(_) if word.bytes() == b"off" => Smoothing::Flat,
        Err(_) => Smoothing::Group(1),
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
