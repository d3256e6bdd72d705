//! The vgeo renderer, for an engine to embed.
