//! Builds meshes into .vgeo containers.

mod pages;
