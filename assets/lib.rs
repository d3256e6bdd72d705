//! The text of the scene and the recipes that are built into vgeo, such as `demo:scene` and `demo:island`.
//!
//! They are a crate because a package can hold only what is in its own folder. Only vgeo's other crates need it.

#![forbid(unsafe_code)]

#[doc(hidden)]
pub const DEMO_SCENE: &str = include_str!("demo.toml");

#[doc(hidden)]
pub const ISLAND: &str = include_str!("island.toml");

#[doc(hidden)]
pub const CAVES: &str = include_str!("caves.toml");

#[doc(hidden)]
pub const BLOCKS: &str = include_str!("blocks.toml");
