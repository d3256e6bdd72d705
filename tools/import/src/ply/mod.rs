//! PLY. The PLY crates build a map or a struct for each record of a whole element, and take the header's counts on
//! trust; this format brings the largest inputs, so it is streamed here.

mod colours;
mod header;
mod values;

use std::path::Path;

use vgeo_container::Material;

use crate::allowed::Kind;
use crate::companion::Companions;
use crate::error::{Cause, Result, malformed};
use crate::input::Input;
use crate::limits;
use crate::model::{MeshSink, Model};
use crate::output::{Layout, Output, Vertex};
use crate::polygon::Splitter;
use crate::reference::Reference;
use crate::table::Table;
use crate::texture::{Content, TILING, Texture};
use colours::{Colours, Scale};
use header::{Element, Format, Header, Property, Role, Scalar};
use values::{Binary, Text, Values};

pub(crate) fn read(path: &Path, companions: &mut Companions, sink: &mut dyn MeshSink) -> Result<Model> {
    let mut input = Input::open(path)?;
    let header = Header::read(&mut input)?;
    let elements = &header.elements;
    let surfaces = || elements.iter().filter(|element| element.is_surface());
    let vertex_at =
        (elements.iter().position(|element| element.name == "vertex" && element.has_all(Role::Position, 3)))
            .ok_or_else(|| malformed!("its header has no vertex element with x, y and z"))?;
    let vertices = &elements[vertex_at];
    let no_triangles = Cause::NoTriangles(if vertices.count > 0 { ", only points or lines" } else { "" });
    if surfaces().next().is_none() {
        return Err(no_triangles.into());
    }
    if let Some(element) = surfaces().find(|element| !element.has(Role::Corners)) {
        return Err(malformed!("its {} element has no vertex_indices list", element.name));
    }
    limits::VERTICES.check(vertices.count)?;
    surfaces().try_for_each(|element| limits::TRIANGLES.check(element.count))?;

    let colours = Colours::survey(path, &header, vertex_at)?;
    let mut layout = Layout {
        normal: vertices.has_all(Role::Normal, 3),
        uv: vertices.has_all(Role::Uv, 2),
        colour: colours.of_vertices.is_some(),
    };
    let face_colours = colours.of_faces.is_some();
    let corner_uvs = surfaces().any(|element| element.has(Role::CornerUvs));
    let mut model = Model::default();
    let texture_files = if layout.uv || corner_uvs { &header.texture_files[..] } else { &[] };
    add_materials(&mut model, companions, path, texture_files, layout.colour || face_colours)?;
    let textured: Vec<_> = model.materials.iter().map(|material| material.textures[0].is_some()).collect();
    // A texture replaces colours. Where only some faces have one, each face needs vertices of its own.
    layout.colour &= !layout.uv || textured.contains(&false);
    let is_mixed = layout.colour && textured.contains(&true);

    let mut mesh = Mesh {
        output: Output::begin(path, sink)?,
        layout,
        colours,
        vertex_count: vertices.count as u32,
        textured,
        held: (face_colours || corner_uvs || is_mixed).then(Table::new),
        face: Face::default(),
        splitter: Splitter::default(),
    };
    // A sink takes vertices first, so faces that come before them wait for a second pass.
    let passes = if elements[..vertex_at].iter().any(Element::is_surface) { 2 } else { 1 };
    let mut first_input = Some(input);
    for number in 0..passes {
        let input = match first_input.take() {
            Some(input) => input,
            None => Input::open(path).and_then(|mut input| Header::read(&mut input).map(|_| input))?,
        };
        let pass = Pass { number, passes, vertex_at };
        match header.format {
            Format::Text => mesh.read_body(Text::new(input), elements, pass),
            Format::LittleEndian => mesh.read_body(Binary::<false>(input), elements, pass),
            Format::BigEndian => mesh.read_body(Binary::<true>(input), elements, pass),
        }?;
    }
    if mesh.output.is_empty() {
        return Err(no_triangles.into());
    }
    model.placements.push(mesh.output.end()?);
    Ok(model)
}

pub(crate) fn seek_all(path: &Path, companions: &mut Companions) -> Result<()> {
    let header = Header::read(&mut Input::open(path)?)?;
    header.texture_files.iter().try_for_each(|file| companions.find(path, file, Kind::Look).map(drop))
}

/// One material for each texture file, or one in all.
fn add_materials(
    model: &mut Model,
    companions: &mut Companions,
    path: &Path,
    texture_files: &[Reference],
    has_colours: bool,
) -> Result<()> {
    limits::MATERIALS.check(texture_files.len() as u64)?;
    for index in 0..texture_files.len().max(1) {
        let mut material = Material::default();
        if let Some(file) = texture_files.get(index)
            && let Some(image) = companions.find_image(model, path, file)?
        {
            material.textures[0] = Some(model.use_texture(Texture::plain(image, Content::Colour), TILING));
        }
        if has_colours || material.textures[0].is_some() {
            material.base_colour = [1.0; 4];
        }
        model.materials.push(material);
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Pass {
    number: u8,
    passes: u8,
    vertex_at: usize,
}

#[derive(Default)]
struct Face {
    corners: Vec<u32>,
    positions: Vec<[f64; 3]>,
    uvs: Vec<f32>,
    colour: [u8; 4],
    material: u16,
}

struct Mesh<'a> {
    output: Output<'a>,
    layout: Layout,
    colours: Colours,
    vertex_count: u32,
    /// For each material, whether it has a texture.
    textured: Vec<bool>,
    /// The vertices, where faces add attributes of their own to them.
    held: Option<Table<Vertex>>,
    face: Face,
    splitter: Splitter,
}

impl Mesh<'_> {
    fn read_body<V: Values>(&mut self, mut values: V, elements: &[Element], pass: Pass) -> Result<()> {
        let reads_vertices = |index: usize| index == pass.vertex_at && pass.number == 0;
        let reads_surface = |index: usize| elements[index].is_surface() && pass.number + 1 == pass.passes;
        let last = (0..elements.len()).rfind(|&index| reads_vertices(index) || reads_surface(index)).unwrap_or(0);
        for (index, element) in elements[..=last].iter().enumerate() {
            let values = &mut values;
            if reads_vertices(index) {
                self.read_records(values, element, pass, Self::read_vertex)?;
            } else if reads_surface(index) && element.name == "face" {
                self.read_records(values, element, pass, Self::read_face)?;
            } else if reads_surface(index) {
                self.read_records(values, element, pass, Self::read_strips)?;
            } else if !element.properties.is_empty() {
                self.read_records(values, element, pass, |_, values, properties| {
                    properties.iter().try_for_each(|property| values.skip(property))
                })?;
            }
        }
        Ok(())
    }

    fn read_records<V: Values>(
        &mut self,
        values: &mut V,
        element: &Element,
        pass: Pass,
        read: impl Fn(&mut Self, &mut V, &[Property]) -> Result<()>,
    ) -> Result<()> {
        for record in 0..element.count {
            let outcome = values.begin_record().and_then(|()| read(self, values, &element.properties));
            outcome.map_err(|fault| values.locate(fault, element, record))?;
            let fraction = || (f32::from(pass.number) + values.input().fraction()) / f32::from(pass.passes);
            self.output.progress(record, fraction)?;
        }
        Ok(())
    }

    #[inline]
    fn read_vertex<V: Values>(&mut self, values: &mut V, properties: &[Property]) -> Result<()> {
        let mut vertex = Vertex { colour: [u8::MAX; 4], ..Vertex::default() };
        for property in properties {
            match property.role {
                Role::Position(axis) => vertex.position[axis] = values.next(property.scalar)?,
                Role::Normal(axis) => vertex.normal[axis] = values.next(property.scalar)? as f32,
                Role::Uv(axis) => vertex.uv[axis] = values.next(property.scalar)? as f32,
                Role::Colour(channel) => {
                    vertex.colour[channel] = read_channel(values, property, channel, self.colours.of_vertices)?
                }
                _ => values.skip(property)?,
            }
        }
        vertex.uv[1] = 1.0 - vertex.uv[1];
        match &mut self.held {
            Some(held) => held.push(vertex),
            None => self.output.vertex(self.layout, &vertex).map(drop),
        }
    }

    #[inline]
    fn read_face<V: Values>(&mut self, values: &mut V, properties: &[Property]) -> Result<()> {
        if let [Property { length: Some(Scalar::U8), scalar: Scalar::I32 | Scalar::U32, .. }] = properties
            && self.held.is_none()
            && let Some(corners) = values.plain_triangle(self.vertex_count.min(1 << 31))
        {
            return self.output.triangle(0, corners);
        }
        self.face.uvs.clear();
        self.face.colour = [u8::MAX; 4];
        for property in properties {
            match property.role {
                Role::Corners => {
                    let count = values.count(property)?;
                    limits::CORNERS.check(count.into())?;
                    self.face.corners.clear();
                    for _ in 0..count {
                        let corner = self.vertex_number(values.next(property.scalar)?)?;
                        self.face.corners.push(corner);
                    }
                }
                Role::CornerUvs => {
                    let count = values.count(property)?;
                    limits::CORNERS.check(u64::from(count) / 2)?;
                    for _ in 0..count {
                        self.face.uvs.push(values.next(property.scalar)? as f32);
                    }
                }
                Role::Colour(channel) => {
                    self.face.colour[channel] = read_channel(values, property, channel, self.colours.of_faces)?
                }
                Role::TextureNumber => {
                    self.face.material = (values.next(property.scalar)? as usize).min(self.textured.len() - 1) as u16;
                }
                _ => values.skip(property)?,
            }
        }
        self.send_face()
    }

    /// Strips, with -1 between one and the next.
    fn read_strips<V: Values>(&mut self, values: &mut V, properties: &[Property]) -> Result<()> {
        self.face = Face { colour: [u8::MAX; 4], corners: std::mem::take(&mut self.face.corners), ..Face::default() };
        for property in properties {
            if property.role != Role::Corners {
                values.skip(property)?;
                continue;
            }
            let (mut window, mut length) = ([0; 3], 0_u32);
            for step in 1..=values.count(property)? {
                values.continue_record()?;
                let index = values.next(property.scalar)?;
                if index == -1.0 {
                    length = 0;
                    continue;
                }
                window = [window[1], window[2], self.vertex_number(index)?];
                length += 1;
                if length >= 3 {
                    self.face.corners.clear();
                    self.face.corners.extend(if length % 2 == 1 { window } else { [window[1], window[0], window[2]] });
                    self.send_face()?;
                }
                self.output.progress(step.into(), || values.input().fraction())?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn vertex_number(&self, index: f64) -> Result<u32> {
        let number = index as u32;
        if number < self.vertex_count && f64::from(number) == index {
            Ok(number)
        } else {
            Err(malformed!("vertex index {index} is out of range: there are {} vertices", self.vertex_count))
        }
    }

    #[inline]
    fn send_face(&mut self) -> Result<()> {
        match (&self.held, &self.face.corners[..]) {
            (None, &[a, b, c]) => self.output.triangle(self.face.material, [a, b, c]),
            _ => self.send_polygon(),
        }
    }

    fn send_polygon(&mut self) -> Result<()> {
        let Face { corners, positions, uvs, colour, material } = &mut self.face;
        positions.clear();
        for (index, corner) in corners.iter_mut().enumerate() {
            let Some(held) = &mut self.held else {
                positions.push(self.output.position(*corner)?);
                continue;
            };
            let (mut vertex, mut layout) = (held.get(*corner as usize)?, self.layout);
            if let Some(&[u, v]) = uvs.get(2 * index..2 * index + 2) {
                (vertex.uv, layout.uv) = ([u, 1.0 - v], true);
            }
            if self.colours.of_faces.is_some() {
                (vertex.colour, layout.colour) = (*colour, true);
            }
            layout.colour &= !(layout.uv && self.textured[usize::from(*material)]);
            positions.push(vertex.position);
            *corner = self.output.vertex(layout, &vertex)?;
        }
        let triangles = self.splitter.split(positions);
        triangles.iter().try_for_each(|triangle| self.output.triangle(*material, triangle.map(|at| corners[at])))
    }
}

#[inline]
fn read_channel(values: &mut impl Values, property: &Property, channel: usize, scale: Option<Scale>) -> Result<u8> {
    let value = values.next(property.scalar)?;
    Ok(scale.map_or(u8::MAX, |scale| scale.byte(channel, value)))
}
