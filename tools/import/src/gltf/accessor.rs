//! Accessors: typed arrays over a buffer view, perhaps interleaved, quantised or sparse.

use std::ops::Range;

use glam::DMat4;

use super::buffers::Buffers;
use super::schema::{self, item};
use crate::bytes::Bytes;
use crate::error::{Result, malformed, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
}

impl Component {
    fn numbered(number: u32) -> Result<Self> {
        Ok(match number {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5124 => Self::I32,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(malformed!("{number} is not a component type")),
        })
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    #[inline]
    fn value(self, bytes: &[u8], is_normalised: bool) -> f64 {
        let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
        let (value, one): (f64, f64) = match self {
            Self::I8 => (bytes[0].cast_signed().into(), i8::MAX.into()),
            Self::U8 => (bytes[0].into(), u8::MAX.into()),
            Self::I16 => (i16::from_le_bytes([bytes[0], bytes[1]]).into(), i16::MAX.into()),
            Self::U16 => (u16::from_le_bytes([bytes[0], bytes[1]]).into(), u16::MAX.into()),
            Self::I32 => (i32::from_le_bytes(word()).into(), i32::MAX.into()),
            Self::U32 => (u32::from_le_bytes(word()).into(), u32::MAX.into()),
            Self::F32 => return f32::from_le_bytes(word()).into(),
        };
        if is_normalised { (value / one).max(-1.0) } else { value }
    }
}

/// An accessor whose range is known to lie within its bytes.
#[derive(Clone)]
pub(super) struct Accessor {
    pub count: u64,
    pub width: u64,
    component: Component,
    is_normalised: bool,
    stride: u64,
    /// Without any, every element is zero.
    bytes: Option<Bytes>,
    /// Elements that replace the stored ones, by ascending index.
    sparse: Vec<(u64, [f64; 4])>,
}

impl Accessor {
    /// Elements with no gaps between them.
    pub fn packed(bytes: Bytes, component: Component, width: u64, is_normalised: bool) -> Self {
        let stride = width * component.bytes();
        let count = bytes.len() / stride;
        Self { count, width, component, is_normalised, stride, bytes: Some(bytes), sparse: Vec::new() }
    }

    pub fn open(buffers: &mut Buffers, index: usize) -> Result<Self> {
        let described = item(&buffers.document.accessors, index, "accessor")?;
        Self::described(buffers, described).map_err(|fault| fault.within(format_args!("accessor {index}")))
    }

    fn described(buffers: &mut Buffers, accessor: &schema::Accessor) -> Result<Self> {
        let (count, is_normalised) = (accessor.count, accessor.normalized);
        let component = Component::numbered(accessor.component_type)?;
        let width = match accessor.r#type.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            other => return Err(malformed!("the type {} is not a scalar or a vector", quoted(other))),
        };
        let size = width * component.bytes();
        let (mut stride, mut bytes) = (size, None);
        if let Some(view) = accessor.buffer_view {
            let all = buffers.view(view)?;
            stride = buffers.document.buffer_views[view].byte_stride.max(size);
            let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            bytes = Some(all.part(accessor.byte_offset, length)?);
        } else {
            buffers.count_unstored(count)?;
        }
        let mut sparse = Vec::new();
        if let Some(changes) = &accessor.sparse {
            let mut part = |part: &schema::SparsePart, component: Component, width: u64, is_normalised| {
                let length = changes.count.saturating_mul(width * component.bytes());
                let bytes = buffers.view(part.buffer_view)?.part(part.byte_offset, length)?;
                Self::packed(bytes, component, width, is_normalised).read(0..changes.count, |element| element)
            };
            let indices = part(&changes.indices, Component::numbered(changes.indices.component_type)?, 1, false)?;
            let values = part(&changes.values, component, width, is_normalised)?;
            sparse.extend(indices.iter().map(|index| index[0] as u64).zip(values));
            sparse.sort_by_key(|change| change.0);
            if let Some((index, _)) = sparse.last().filter(|change| change.0 >= count) {
                return Err(malformed!("sparse index {index} is out of range: there are {count} elements"));
            }
        }
        Ok(Self { count, width, component, is_normalised, stride, bytes, sparse })
    }

    /// Converts a range of elements, each padded with zeros to four components.
    pub fn read<T: Clone>(&self, range: Range<u64>, convert: impl Fn([f64; 4]) -> T) -> Result<Vec<T>> {
        let count = range.end - range.start;
        let Some(bytes) = self.bytes.as_ref().filter(|_| count > 0) else {
            return Ok(self.with_sparse(vec![convert([0.0; 4]); count as usize], range, convert));
        };
        let size = self.component.bytes() as usize;
        let bytes = bytes.read(range.start * self.stride, (count - 1) * self.stride + self.width * size as u64)?;
        let elements = bytes.chunks(self.stride as usize).map(|bytes| {
            let mut element = [0.0; 4];
            for (at, value) in element[..self.width as usize].iter_mut().enumerate() {
                *value = self.component.value(&bytes[at * size..], self.is_normalised);
            }
            convert(element)
        });
        Ok(self.with_sparse(elements.collect(), range, &convert))
    }

    fn with_sparse<T>(&self, mut elements: Vec<T>, range: Range<u64>, convert: impl Fn([f64; 4]) -> T) -> Vec<T> {
        let first = self.sparse.partition_point(|change| change.0 < range.start);
        for &(index, value) in self.sparse[first..].iter().take_while(|change| change.0 < range.end) {
            elements[(index - range.start) as usize] = convert(value);
        }
        elements
    }
}

/// The first `count` elements of an accessor of 4×4 matrices.
pub(super) fn matrices(buffers: &mut Buffers, index: usize, count: usize) -> Result<Vec<DMat4>> {
    let accessor = item(&buffers.document.accessors, index, "accessor")?;
    let is_plain = accessor.r#type == "MAT4" && accessor.component_type == 5126 && accessor.sparse.is_none();
    let Some(view) = accessor.buffer_view.filter(|_| is_plain && accessor.count >= count as u64) else {
        return Err(malformed!("accessor {index} does not store a matrix of floats for each of {count} joints"));
    };
    let (bytes, stride) = (buffers.view(view)?, buffers.document.buffer_views[view].byte_stride.max(64));
    let length = (count as u64).checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(64));
    let bytes = bytes.read(accessor.byte_offset, length)?;
    let value = |matrix: &[u8], at: usize| Component::F32.value(&matrix[4 * at..], false);
    let matrix = |matrix: &[u8]| DMat4::from_cols_array(&std::array::from_fn(|at| value(matrix, at)));
    Ok(bytes.chunks(stride as usize).map(matrix).collect())
}

/// A range in parts of at most one batch.
pub(super) fn batches(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    const SIZE: u64 = crate::output::BATCH as u64;
    range.clone().step_by(SIZE as usize).map(move |start| start..range.end.min(start + SIZE))
}
