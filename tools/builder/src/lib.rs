//! Builds meshes into .vgeo containers.
