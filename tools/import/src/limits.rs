//! Every limit of import, with its reason. `docs/limits.md` lists the main ones for users.

use crate::error::{Cause, Result};

/// The most of something that a file may have.
#[derive(Clone, Copy)]
pub(crate) struct Limit(pub u64, &'static str);

/// Vertices are numbered in 32 bits. A billion triangles that share none have three billion.
pub(crate) const VERTICES: Limit = Limit(4_000_000_000, "vertices in a mesh");
/// Triangles are numbered in 32 bits too. Instances of a mesh count once.
pub(crate) const TRIANGLES: Limit = Limit(4_000_000_000, "triangles");
/// Each placement takes 128 bytes, so these take 2 GiB.
pub(crate) const INSTANCES: Limit = Limit(1 << 24, "instances");
/// A cluster names its material in 16 bits.
pub(crate) const MATERIALS: Limit = Limit(u16::MAX as u64, "materials");
/// Splitting a tangled polygon can take time that grows with the square of its corners.
pub(crate) const CORNERS: Limit = Limit(1 << 16, "corners in a polygon");
/// A line is held whole, and a file that is not text may have no line end at all.
pub(crate) const LINE_BYTES: Limit = Limit(1 << 26, "bytes in a line");
/// The largest image that desktop GPUs all sample. Decoded whole, it takes 1 GiB.
pub(crate) const TEXTURE_SIDE: Limit = Limit(1 << 14, "texels along a side");
/// A PNG at best stores 8,256 texels in a byte. Only WebP and KTX2 do better, and are not held to this.
pub(crate) const TEXELS_PER_BYTE: u64 = 8256;
/// A glTF accessor with no buffer view is all zeros, so the file's size does not bound it. Each use of one counts.
pub(crate) const UNSTORED_ELEMENTS: Limit = Limit(1 << 20, "elements in accessors that have no buffer view");
/// It is held whole, and several times over once parsed.
pub(crate) const JSON_BYTES: Limit = Limit(1 << 31, "bytes of JSON");
/// No meshopt codec packs tighter: a byte of header stands for at most 256 elements of four bytes.
pub(crate) const MESHOPT_RATIO: u64 = 1024;
/// A Draco primitive is decoded whole, and can pack to almost nothing, so the file's size does not bound it.
pub(crate) const DRACO_TRIANGLES: u64 = 512_000_000;
/// Of its attributes, likewise.
pub(crate) const DRACO_BYTES: u64 = 2 << 30;
/// Each instance of a node has a copy of its name, so a longer one is cut. So is that of an OBJ's part.
pub(crate) const NODE_NAME_BYTES: usize = 256;
/// Each part takes about 3 KB of a build's memory, and some programs give every face a group.
pub(crate) const OBJ_PARTS: usize = 1 << 18;

impl Limit {
    #[inline]
    pub fn check(self, count: u64) -> Result<()> {
        if count > self.0 { Err(Cause::TooLarge { limit: self.0, what: self.1 }.into()) } else { Ok(()) }
    }
}
