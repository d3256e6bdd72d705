//! The inputs of a command.

use std::fmt;

use clap::Args;
use vgeo_container::Location;

use super::{INPUT, values};

/// They display as a list, with no URL's secrets.
#[derive(Args)]
pub struct Inputs {
    #[arg(value_name = "INPUT", required = true, help = INPUT, help_heading = None, value_parser = values::input())]
    pub each: Vec<Location>,
}

impl fmt::Display for Inputs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.each.iter().map(Location::public).collect::<Vec<_>>().join(", "))
    }
}
