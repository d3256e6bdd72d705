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
mod location;
mod material;
#[doc(hidden)]
pub mod output;
mod page;
mod parts;
mod payload;
mod reader;
mod records;
mod source;
mod srgb;
mod tables;
mod texture;
mod usage;
mod validate;
mod writer;

pub use codec::{Codec, TextureStorage};
pub use error::{Cause, ContainerError, Defect};
pub use location::Location;
pub use material::{Alpha, Material, TextureUse, Wrap};
pub use parts::Part;
pub use reader::Container;
pub use records::{Aabb, PageId, Sphere};
pub use source::{PageSource, SourceError};
pub use tables::{BuiltWith, Level, Mesh, Placement, Stuck, Summary};
pub use texture::TextureInfo;
pub use usage::Usage;
// For vgeo's own crates. They may change in any release.
#[doc(hidden)]
pub use {
    codec::Tolerance,
    geometry::{Geometry, PackedCluster},
    location::is_url,
    page::{Page, PageDraft},
    parts::{MAX_PARTS, MergedPart},
    records::{BvhNode, ClusterRecord, GroupRecord, PageHeader, ParentRecord, encoding},
    records::{MAX_BVH_DEPTH, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, MAX_NODE_CHILDREN},
    records::{NORMAL_BITS, PAGE_BYTES, ROOT_ERROR},
    source::FileSource,
    srgb::{linear_to_srgb, srgb_to_linear},
    tables::{DirectoryEntry, Tables},
    texture::{TAIL_MIPS, TILE_BORDER, TILE_SIDE, Tile},
    writer::Writer,
};

pub(crate) use records::MAX_PAGE_CLUSTERS;

const _: () = assert!(cfg!(target_endian = "little"), "records are read and written as they lie in memory");
