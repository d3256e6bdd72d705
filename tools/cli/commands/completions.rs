//! `vgeo completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use serde_json::json;

use crate::output::Outcome;

/// Print the script that completes vgeo's commands and flags in a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo completions bash > ~/.local/share/bash-completion/completions/vgeo
  vgeo completions fish > ~/.config/fish/completions/vgeo.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let mut script: Vec<u8> = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "vgeo", &mut script);
        let script: String = String::from_utf8_lossy(&script).into_owned();
        Outcome::new(json!({ "script": script }), script)
    }
}
