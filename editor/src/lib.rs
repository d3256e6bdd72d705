//! The vgeo editor.
