//! Buffers and buffer views, each found and decoded when it is first needed.

use std::collections::HashMap;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::meshopt;
use super::schema::{Document, item};
use crate::allowed::Kind;
use crate::bytes::Bytes;
use crate::companion::Companions;
use crate::error::{Cause, Result, malformed, quoted};
use crate::limits;
use crate::reference::Reference;

pub(super) struct Buffers<'a, 'b> {
    pub path: &'a Path,
    pub document: &'a Document,
    /// A GLB's binary chunk.
    binary: Option<Bytes>,
    buffers: HashMap<usize, Bytes>,
    /// Kept, because gltfpack packs many meshes into one view.
    decoded_views: HashMap<usize, Bytes>,
    /// The bytes that have been decoded from each buffer. Views may overlap, so each one's own size bounds nothing.
    decoded_bytes: HashMap<usize, u64>,
    unstored_elements: u64,
    pub companions: &'a mut Companions<'b>,
}

impl<'a, 'b> Buffers<'a, 'b> {
    pub fn new(
        path: &'a Path,
        document: &'a Document,
        binary: Option<Bytes>,
        companions: &'a mut Companions<'b>,
    ) -> Self {
        Self {
            path,
            document,
            binary,
            buffers: HashMap::new(),
            decoded_views: HashMap::new(),
            decoded_bytes: HashMap::new(),
            unstored_elements: 0,
            companions,
        }
    }

    /// Notes a use of elements that no buffer holds.
    pub fn count_unstored(&mut self, elements: u64) -> Result<()> {
        self.unstored_elements = self.unstored_elements.saturating_add(elements);
        limits::UNSTORED_ELEMENTS.check(self.unstored_elements)
    }

    pub fn view(&mut self, index: usize) -> Result<Bytes> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let within = |fault: crate::error::Fault| fault.within(format_args!("buffer view {index}"));
        let Some(packed) = &view.extensions.meshopt else {
            return self.buffer(view.buffer)?.part(view.byte_offset, view.byte_length).map_err(within);
        };
        if !self.decoded_views.contains_key(&index) {
            let buffer: Bytes = self.buffer(packed.buffer)?.clone();
            let encoded: Bytes = buffer.part(packed.byte_offset, packed.byte_length).map_err(within)?;
            let decoded: Vec<u8> = meshopt::decode(packed, &encoded.read_all()?).map_err(within)?;
            let total: &mut u64 = self.decoded_bytes.entry(packed.buffer).or_default();
            *total += decoded.len() as u64;
            if *total > buffer.len() * limits::MESHOPT_RATIO {
                return Err(malformed!("its meshopt views decode to more than buffer {} can hold", packed.buffer));
            }
            self.decoded_views.insert(index, decoded.into());
        }
        Ok(self.decoded_views[&index].clone())
    }

    fn buffer(&mut self, index: usize) -> Result<&Bytes> {
        if !self.buffers.contains_key(&index) {
            let buffer = item(&self.document.buffers, index, "buffer")?;
            let bytes = match buffer.uri.as_deref().map(Uri::parse).transpose()? {
                None => self
                    .binary
                    .clone()
                    .filter(|_| index == 0)
                    .ok_or_else(|| malformed!("buffer {index} has no data"))?,
                Some(Uri::Data(bytes)) => bytes,
                Some(Uri::File(name)) => match self.companions.find(self.path, &name, Kind::Geometry)? {
                    Some(path) => {
                        let pointer = |cause: Cause| malformed!("its buffer {}: {cause}", name.shown());
                        crate::refuse_lfs_pointer(&path).map_err(|error| pointer(error.cause))?;
                        Bytes::of_file(&path)?
                    }
                    None => return Err(malformed!("its buffer {}", name.absence())),
                },
            };
            if bytes.len() < buffer.byte_length {
                let name =
                    buffer.uri.as_deref().and_then(Uri::file).map_or(index.to_string(), |file| quoted(file.shown()));
                let (claimed, held) = (buffer.byte_length, bytes.len());
                return Err(malformed!(
                    "it claims {claimed} bytes of buffer {name}, which holds {held} and may be cut short"
                ));
            }
            self.buffers.insert(index, bytes);
        }
        Ok(&self.buffers[&index])
    }
}

pub(super) enum Uri {
    Data(Bytes),
    File(Reference),
}

impl Uri {
    /// Nothing for a data URI.
    pub fn file(uri: &str) -> Option<Reference> {
        let is_data = uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"));
        (!is_data).then(|| Reference::uri(uri.as_bytes()))
    }

    pub fn parse(uri: &str) -> Result<Self> {
        if let Some(file) = Self::file(uri) {
            return Ok(Self::File(file));
        }
        (uri.split_once(";base64,"))
            .and_then(|(_, digits)| STANDARD_NO_PAD.decode(digits.trim_end_matches('=')).ok())
            .map(|bytes| Self::Data(bytes.into()))
            .ok_or_else(|| malformed!("a data URI is not valid base64"))
    }
}
