//! From a reader's batches to welded chunks: store, survey, choose the grid, route to chunks, weld, add normals.

pub(crate) mod batch;
pub(crate) mod chunk;
pub(crate) mod grid;
mod normals;
pub(crate) mod route;
pub(crate) mod sink;
pub(crate) mod survey;
