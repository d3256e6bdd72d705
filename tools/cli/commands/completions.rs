//! `vgeo completions`.

use clap::{Arg, Args, Command, CommandFactory, ValueHint};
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
        clap_complete::generate(self.shell, &mut hinted(crate::Cli::command()), "vgeo", &mut script);
        let script: String = String::from_utf8_lossy(&script).into_owned();
        Outcome::new(json!({ "script": script }), script)
    }
}

/// Shells offer file names for any value, unless told that it is something else. A flag that takes a path has a hint.
fn hinted(command: Command) -> Command {
    let hint = |arg: Arg| {
        let is_flag_with_value: bool = !arg.is_positional() && arg.get_action().takes_values();
        let is_plain: bool = is_flag_with_value && arg.get_value_hint() == ValueHint::Unknown;
        if is_plain { arg.value_hint(ValueHint::Other) } else { arg }
    };
    command.mut_args(hint).mut_subcommands(hinted)
}
