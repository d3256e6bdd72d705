//! What a PLY file's colours mean. The format gives them no range and lets both vertices and faces have them, so
//! where the header leaves doubt, they are read once beforehand.

use std::path::Path;

use super::header::{Element, Format, Header, Role, Scalar};
use super::values::{Binary, Text, Values};
use crate::colour::unit_to_byte;
use crate::error::Result;
use crate::input::Input;

/// The values that stand for white, and for opaque.
#[derive(Clone, Copy)]
pub(super) struct Scale([f64; 2]);

impl Scale {
    const BYTES: Self = Self([255.0; 2]);

    #[inline]
    pub fn byte(self, channel: usize, value: f64) -> u8 {
        unit_to_byte((value / self.0[channel / 3]) as f32)
    }
}

/// The colours that are used: at most one of the two.
#[derive(Clone, Copy)]
pub(super) struct Colours {
    pub of_vertices: Option<Scale>,
    pub of_faces: Option<Scale>,
}

impl Colours {
    pub fn survey(path: &Path, header: &Header, vertex_at: usize) -> Result<Self> {
        let elements = &header.elements;
        let has_colours = |index: &usize| elements[*index].has_all(Role::Colour, 3);
        let face_at = (0..elements.len()).filter(|&index| elements[index].is_surface()).find(has_colours);
        let places = [Some(vertex_at).filter(has_colours), face_at];
        let [of_vertices, of_faces] = match places {
            [Some(at), None] | [None, Some(at)] if channels(&elements[at]).all(|scalar| scalar == Scalar::U8) => {
                places.map(|place| place.map(|_| Scale::BYTES))
            }
            [None, None] => [None; 2],
            _ => {
                let mut input = Input::open(path)?;
                Header::read(&mut input)?;
                let elements = &elements[..=places[0].max(places[1]).unwrap_or(0)];
                let spans = match header.format {
                    Format::Text => spans(Text::new(input), elements),
                    Format::LittleEndian => spans(Binary::<false>(input), elements),
                    Format::BigEndian => spans(Binary::<true>(input), elements),
                }?;
                match places.map(|place| place.map(|at| spans[at])) {
                    // Programs that colour faces also write the one colour that every vertex starts with.
                    [Some(vertices), Some(faces)] if vertices.is_white() || vertices.is_even() && !faces.is_even() => {
                        [None, Some(faces.scale())]
                    }
                    [Some(vertices), _] => [Some(vertices.scale()), None],
                    [None, faces] => [None, faces.map(Span::scale)],
                }
            }
        };
        Ok(Self { of_vertices, of_faces })
    }
}

fn channels(element: &Element) -> impl Iterator<Item = Scalar> {
    let colours = element.properties.iter().filter(|property| matches!(property.role, Role::Colour(_)));
    colours.map(|property| property.scalar)
}

/// The least and the greatest value of each channel of an element.
#[derive(Clone, Copy)]
struct Span {
    least: [f64; 4],
    most: [f64; 4],
    is_float: [bool; 4],
}

impl Span {
    /// The narrowest of the usual ranges that holds the values. Floats may overshoot 1 a little.
    fn scale(self) -> Scale {
        let range = |most: f64, is_float: bool| match most {
            ..2.0 if is_float => 1.0,
            _ if most < if is_float { 512.0 } else { 256.0 } => 255.0,
            _ => 65535.0,
        };
        let [red, green, blue, alpha] = self.most;
        Scale([range(red.max(green).max(blue), self.is_float[0]), range(alpha, self.is_float[3])])
    }

    fn is_even(self) -> bool {
        self.least[..3] == self.most[..3]
    }

    fn is_white(self) -> bool {
        (0..3).all(|channel| self.scale().byte(channel, self.least[channel]) == u8::MAX)
    }
}

fn spans<V: Values>(mut values: V, elements: &[Element]) -> Result<Vec<Span>> {
    let mut span_of = |element: &Element| {
        let mut span = Span { least: [f64::MAX; 4], most: [0.0; 4], is_float: [false; 4] };
        let mut read_record = |values: &mut V| {
            values.begin_record()?;
            element.properties.iter().try_for_each(|property| match property.role {
                Role::Colour(channel) => {
                    let value = values.next(property.scalar)?;
                    if value.is_finite() {
                        span.least[channel] = span.least[channel].min(value);
                        span.most[channel] = span.most[channel].max(value);
                    }
                    span.is_float[channel] = matches!(property.scalar, Scalar::F32 | Scalar::F64);
                    Ok(())
                }
                Role::Corners if element.name == "tristrips" => (0..values.count(property)?)
                    .try_for_each(|_| values.continue_record().and_then(|()| values.next(property.scalar).map(drop))),
                _ => values.skip(property),
            })
        };
        for record in (0..element.count).take_while(|_| !element.properties.is_empty()) {
            read_record(&mut values).map_err(|fault| values.locate(fault, element, record))?;
        }
        Ok(span)
    };
    elements.iter().map(&mut span_of).collect()
}
