//! Commands whose names are set aside, and which this version does not have.

use clap::Args;

use crate::output::{Outcome, WrongCall};

/// It takes any arguments, so that no complaint about one of them hides the reason.
#[derive(Args)]
#[command(hide = true, disable_help_flag = true)]
pub struct Absent {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

impl Absent {
    pub fn run(self, name: &str, instead: &str) -> anyhow::Result<Outcome> {
        anyhow::bail!(WrongCall::new(format_args!("`vgeo {name}` is not in this version; {instead}")))
    }
}
