//! Primitives packed by `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, DracoError, ErrorKind, Mesh, MeshDecoder, PointIndex};

use super::accessor::{Accessor, Component};
use super::buffers::Buffers;
use super::schema::{self, item};
use crate::error::{Cause, Fault, Result, malformed};
use crate::limits::{DRACO_BYTES, DRACO_TRIANGLES};

const WAY_OUT: &str = "export it without Draco compression";

/// A primitive, decoded whole: Draco has no way to read a part.
pub(super) struct Decoded<'a> {
    mesh: Mesh,
    extension: &'a schema::Draco,
}

impl<'a> Decoded<'a> {
    pub fn new(buffers: &mut Buffers, extension: &'a schema::Draco) -> Result<Self> {
        let view = buffers.view(extension.buffer_view)?;
        let encoded = view.read_all()?;
        let mut mesh = Mesh::new();
        let limits: DecodeLimits =
            DecodeLimits::default().with_max_faces(DRACO_TRIANGLES).with_max_decoded_bytes(DRACO_BYTES);
        let mut input = DecoderBuffer::new(&encoded).with_limits(limits);
        MeshDecoder::new().decode(&mut input, &mut mesh).map_err(refusal)?;
        Ok(Self { mesh, extension })
    }

    pub fn indices(&self) -> Accessor {
        let bytes: Vec<u8> = self.mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes()).collect();
        Accessor::packed(bytes.into(), Component::U32, 1, false)
    }

    /// The attribute that stands for accessor `index`, unless it was left unpacked.
    pub fn attribute(&self, document: &schema::Document, name: &str, index: usize) -> Result<Option<Accessor>> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let damaged = || malformed!("its Draco data has no usable {name} attribute: {WAY_OUT}");
        let attribute = self.mesh.attribute_by_unique_id(id).ok_or_else(damaged)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 => Component::I32,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return Err(damaged()),
        };
        let width =
            Some(u64::from(attribute.num_components())).filter(|width| (1..=4).contains(width)).ok_or_else(damaged)?;
        let (size, stride) = ((width * component.bytes()) as usize, attribute.byte_stride() as usize);
        let mut bytes = Vec::new();
        for point in 0..self.mesh.num_points() as u32 {
            let start = (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(stride);
            bytes.extend(attribute.buffer().data().get(start..start.saturating_add(size)).ok_or_else(damaged)?);
        }
        let is_normalised = item(&document.accessors, index, "accessor")?.normalized;
        Ok(Some(Accessor::packed(bytes.into(), component, width, is_normalised)))
    }
}

fn refusal(error: DracoError) -> Fault {
    let cause = match error.kind() {
        ErrorKind::LimitExceeded => format!(
            "a Draco primitive claims more than the limit of {DRACO_TRIANGLES} triangles or {DRACO_BYTES} bytes of \
             attributes: split the mesh, or {WAY_OUT}"
        ),
        ErrorKind::UnsupportedVersion
        | ErrorKind::UnknownVersion
        | ErrorKind::UnsupportedFeature
        | ErrorKind::BitstreamVersionUnsupported => {
            format!("its Draco data is of a kind that is not read ({error}): {WAY_OUT}")
        }
        _ => return malformed!("its Draco data is damaged or cut short ({error}): fetch the file again, or {WAY_OUT}"),
    };
    Cause::Unsupported(cause).into()
}
