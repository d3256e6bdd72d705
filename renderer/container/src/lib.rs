//! The `.vgeo` container: records, writer, reader, validator and page sources. `docs/format.md` specifies the file.

mod material;
mod records;

pub use material::{Alpha, Material, TextureUse, Wrap};
pub use records::*;
