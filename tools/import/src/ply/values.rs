//! The numbers of a PLY body, in each of its three formats.

use super::header::{Element, Property, Scalar};
use crate::error::{Fault, Result, malformed};
use crate::input::{Input, Words};

pub(super) trait Values {
    fn input(&self) -> &Input;

    fn begin_record(&mut self) -> Result<()> {
        Ok(())
    }

    /// Lets a list, such as a strip of a whole mesh, run on over several lines.
    fn continue_record(&mut self) -> Result<()> {
        Ok(())
    }

    /// Every count and index that is in range is exact in `f64`.
    fn next(&mut self, scalar: Scalar) -> Result<f64>;

    /// A short cut through nearly every face of a large file: a byte that says 3, and three 32-bit indices under
    /// `limit`. Anything else is left unread.
    fn plain_triangle(&mut self, _limit: u32) -> Option<[u32; 3]> {
        None
    }

    /// Says where in the file a fault was met.
    fn locate(&self, fault: Fault, element: &Element, record: u64) -> Fault;

    /// How many values a property has in this record.
    #[inline(always)]
    fn count(&mut self, property: &Property) -> Result<u32> {
        let Some(scalar) = property.length else { return Ok(1) };
        let length = self.next(scalar)?;
        if f64::from(length as u32) == length {
            Ok(length as u32)
        } else {
            Err(malformed!("a list has {length} items"))
        }
    }

    fn skip(&mut self, property: &Property) -> Result<()> {
        (0..self.count(property)?).try_for_each(|_| self.next(property.scalar).map(drop))
    }
}

/// A record to a line. Values past the last property are ignored.
pub(super) struct Text {
    input: Input,
    unread_bytes: usize,
}

impl Text {
    pub fn new(input: Input) -> Self {
        Self { input, unread_bytes: 0 }
    }

    fn words(&self) -> Words<'_> {
        let line = self.input.line();
        Words(&line[line.len() - self.unread_bytes..])
    }
}

impl Values for Text {
    fn input(&self) -> &Input {
        &self.input
    }

    fn begin_record(&mut self) -> Result<()> {
        while self.input.next_line()? {
            self.unread_bytes = self.input.line().len();
            if !self.words().rest().is_empty() {
                return Ok(());
            }
        }
        Err(malformed!("the file ends too early"))
    }

    fn continue_record(&mut self) -> Result<()> {
        if self.words().rest().is_empty() { self.begin_record() } else { Ok(()) }
    }

    fn next(&mut self, _: Scalar) -> Result<f64> {
        let mut words = self.words();
        let value = words.number();
        self.unread_bytes = words.0.len();
        value
    }

    fn locate(&self, fault: Fault, _: &Element, _: u64) -> Fault {
        fault.at_line(self.input.line_number())
    }
}

pub(super) struct Binary<const BIG_ENDIAN: bool>(pub Input);

impl<const BIG_ENDIAN: bool> Values for Binary<BIG_ENDIAN> {
    fn input(&self) -> &Input {
        &self.0
    }

    #[inline(always)]
    fn next(&mut self, scalar: Scalar) -> Result<f64> {
        macro_rules! read {
            ($type:ty) => {{
                let bytes = self.0.bytes()?;
                (if BIG_ENDIAN { <$type>::from_be_bytes(bytes) } else { <$type>::from_le_bytes(bytes) }) as f64
            }};
        }
        Ok(match scalar {
            Scalar::I8 => read!(i8),
            Scalar::U8 => read!(u8),
            Scalar::I16 => read!(i16),
            Scalar::U16 => read!(u16),
            Scalar::I32 => read!(i32),
            Scalar::U32 => read!(u32),
            Scalar::I64 => read!(i64),
            Scalar::U64 => read!(u64),
            Scalar::F32 => read!(f32),
            Scalar::F64 => read!(f64),
        })
    }

    #[inline(always)]
    fn plain_triangle(&mut self, limit: u32) -> Option<[u32; 3]> {
        self.0.take_if(|[count, indices @ ..]: &[u8; 13]| {
            let corners =
                bytemuck::cast::<_, [u32; 3]>(*indices).map(if BIG_ENDIAN { u32::from_be } else { u32::from_le });
            (*count == 3 && corners.iter().all(|&corner| corner < limit)).then_some(corners)
        })
    }

    fn locate(&self, fault: Fault, element: &Element, record: u64) -> Fault {
        fault.within(format_args!("{} {} of {}", element.name.escape_debug(), record + 1, element.count))
    }
}
