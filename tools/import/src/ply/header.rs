//! The header of a PLY file.

use crate::error::{Result, malformed, quoted};
use crate::input::{Input, Words, name};
use crate::reference::Reference;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    fn named(name: &[u8]) -> Result<Self> {
        Ok(match name {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return Err(malformed!("{} is not a PLY type", quoted(name))),
        })
    }

    fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// What a property is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Position(usize),
    Normal(usize),
    Uv(usize),
    Colour(usize),
    Corners,
    CornerUvs,
    TextureNumber,
    Unused,
}

impl Role {
    fn named(name: &[u8], is_list: bool) -> Self {
        match (name, is_list) {
            (b"vertex_indices" | b"vertex_index", true) => Self::Corners,
            (b"texcoord", true) => Self::CornerUvs,
            (_, true) => Self::Unused,
            (&[axis @ b'x'..=b'z'], _) => Self::Position((axis - b'x').into()),
            (&[b'n', axis @ b'x'..=b'z'], _) => Self::Normal((axis - b'x').into()),
            (b"s" | b"u" | b"texture_s" | b"texture_u", _) => Self::Uv(0),
            (b"t" | b"v" | b"texture_t" | b"texture_v", _) => Self::Uv(1),
            (b"red" | b"r" | b"diffuse_red", _) => Self::Colour(0),
            (b"green" | b"g" | b"diffuse_green", _) => Self::Colour(1),
            (b"blue" | b"b" | b"diffuse_blue", _) => Self::Colour(2),
            (b"alpha" | b"diffuse_alpha", _) => Self::Colour(3),
            (b"texnumber", _) => Self::TextureNumber,
            _ => Self::Unused,
        }
    }
}

pub(super) struct Property {
    pub role: Role,
    pub scalar: Scalar,
    /// The type of a list's length.
    pub length: Option<Scalar>,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

impl Element {
    pub fn has(&self, role: Role) -> bool {
        self.properties.iter().any(|property| property.role == role)
    }

    pub fn has_all(&self, role: fn(usize) -> Role, count: usize) -> bool {
        (0..count).all(|index| self.has(role(index)))
    }

    pub fn is_surface(&self) -> bool {
        matches!(self.name.as_str(), "face" | "tristrips") && self.count > 0
    }
}

pub(super) struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    /// From MeshLab's `comment TextureFile` lines.
    pub texture_files: Vec<Reference>,
}

impl Header {
    /// Leaves `input` at the first record.
    pub fn read(input: &mut Input) -> Result<Self> {
        while input.next_line()? && input.line().trim_ascii().is_empty() {}
        if Words(input.line()).keyword().bytes() != b"ply" {
            return Err(malformed!("it is not a PLY file: it does not start with \"ply\""));
        }
        let mut header = Self { format: Format::Text, elements: Vec::new(), texture_files: Vec::new() };
        loop {
            if !input.next_line()? {
                return Err(malformed!("the file ends inside its header"));
            }
            if !header.read_line(Words(input.line())).map_err(|fault| fault.at_line(input.line_number()))? {
                break;
            }
        }
        if header.format != Format::Text {
            input.begin_binary()?;
        }
        header.check_size(input.remaining())?;
        Ok(header)
    }

    /// False at the last line.
    fn read_line(&mut self, mut words: Words) -> Result<bool> {
        match words.keyword().bytes() {
            b"end_header" => return Ok(false),
            b"format" => {
                self.format = match words.keyword().bytes() {
                    b"ascii" => Format::Text,
                    b"binary_little_endian" => Format::LittleEndian,
                    b"binary_big_endian" => Format::BigEndian,
                    other => return Err(malformed!("{} is not a PLY format", quoted(other))),
                }
            }
            b"element" => {
                let element = name(words.keyword().bytes());
                let count = words.next().unwrap_or_default();
                let count = name(count).parse().map_err(|_| malformed!("{} is not a count", quoted(count)))?;
                self.elements.push(Element { name: element, count, properties: Vec::new() });
            }
            b"property" => {
                let (mut scalar, mut length) = (words.keyword(), None);
                if scalar.bytes() == b"list" {
                    length = Some(Scalar::named(words.keyword().bytes())?);
                    scalar = words.keyword();
                }
                let role = Role::named(words.keyword().bytes(), length.is_some());
                let element = self.elements.last_mut().ok_or_else(|| malformed!("a property has no element"))?;
                element.properties.push(Property { role, scalar: Scalar::named(scalar.bytes())?, length });
            }
            b"comment" if words.keyword().bytes() == b"texturefile" => {
                self.texture_files.push(Reference::written(words.rest()))
            }
            // Comments, `obj_info`, and the bare lines with which some exporters sign a header.
            _ => {}
        }
        Ok(true)
    }

    fn check_size(&self, available: u64) -> Result<()> {
        let mut needed: u64 = 0;
        for element in &self.elements {
            let least_bytes = |property: &Property| match self.format {
                Format::Text => 1,
                _ => property.length.unwrap_or(property.scalar).bytes(),
            };
            needed =
                needed.saturating_add(element.count.saturating_mul(element.properties.iter().map(least_bytes).sum()));
            if needed > available {
                return Err(malformed!(
                    "its header claims {} {} elements, more than the file holds: it may be cut short",
                    element.count,
                    quoted(&element.name)
                ));
            }
        }
        Ok(())
    }
}
