//! The `.vgeo` container: records, writer, reader, validator and page sources. `docs/format.md` specifies the file.

#![forbid(unsafe_code)]

mod bits;
mod bounds;
mod codec;
mod error;
mod excerpt;
mod generated;
mod geometry;
mod header;
mod index;
mod material;
mod page;
mod payload;
mod reader;
mod records;
mod source;
mod srgb;
mod staged;
mod tables;
mod validate;
mod writer;

pub use codec::Codec;
pub use error::{Cause, ContainerError, Defect};
pub use geometry::{Geometry, PackedCluster};
pub use material::{Alpha, Material, TextureUse, Wrap};
pub use page::{Page, PageDraft};
pub use reader::Container;
pub use records::*;
pub use source::{FileSource, PageSource, SourceError, is_url};
#[cfg(feature = "http")]
pub use source::{HttpOptions, HttpSource};
pub use srgb::linear_to_srgb;
pub use tables::{DirectoryEntry, Level, Mesh, Placement, Stuck, Summary, Tables, TextureInfo};
pub use writer::Writer;

const _: () = assert!(cfg!(target_endian = "little"), "records are read and written as they lie in memory");
