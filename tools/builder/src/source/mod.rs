//! From a reader's batches to welded chunks: store, survey, choose the grid, route to chunks, weld, add normals.

pub(crate) mod apart;
pub(crate) mod batch;
pub(crate) mod border;
pub(crate) mod chunk;
mod facets;
pub(crate) mod grid;
pub(crate) mod merge;
mod normals;
pub(crate) mod route;
pub(crate) mod sink;
pub(crate) mod survey;
mod winding;
