//! The `vgeo` command.
fn main() {}
