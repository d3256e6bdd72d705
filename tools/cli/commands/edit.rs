//! `vgeo [INPUT…]`: the editor.

use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::{Args, CommandFactory};
use vgeo_container::Location;
use vgeo_gpu::GpuOptions;
use vgeo_scene::{DEMO, nearest};

use crate::options::{INPUT, LightArgs, values};
use crate::output::{Outcome, WrongCall};

#[derive(Args, Default, PartialEq)]
pub struct Edit {
    #[arg(value_name = "INPUT", help = INPUT, value_parser = values::input())]
    inputs: Vec<Location>,
    /// Start the editor with a setting changed, as often as needed
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::setting)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    light: LightArgs,
    /// Have the editor compile its shaders from this folder, and again whenever one changes
    #[arg(long, value_name = "DIR", value_parser = values::path())]
    shaders: Option<PathBuf>,
}

impl Edit {
    pub fn run(self, gpu: GpuOptions) -> anyhow::Result<Outcome> {
        let is_word = |input: &&str| *input != DEMO && input.chars().all(char::is_alphabetic);
        if let Some(word) =
            self.inputs.first().map(Location::public).filter(is_word).filter(|word| !Path::new(word).exists())
        {
            let cli: clap::Command = crate::Cli::command();
            let commands = cli.get_subcommands().filter(|command| !command.is_hide_set());
            let command: &str = nearest(word, commands.map(clap::Command::get_name)).unwrap_or_default();
            bail!(WrongCall::new(format_args!("there is no command or file '{word}'; did you mean '{command}'?")));
        }
        if let Some(folder) = self.shaders.as_ref().filter(|folder| !folder.is_dir()) {
            bail!("{}: there is no such folder of shaders", folder.display());
        }
        self.open(gpu)
    }

    #[cfg(feature = "editor")]
    fn open(self, gpu: GpuOptions) -> anyhow::Result<Outcome> {
        let Self { inputs, set: settings, shaders, light: LightArgs { environment, samples } } = self;
        let inputs: Vec<String> = inputs.iter().map(|input| input.expose_secrets().to_owned()).collect();
        let mut inputs = if inputs.is_empty() { vec![vgeo_measure::DEMO_SCENE.into()] } else { inputs };
        inputs.extend(environment.as_deref().map(vgeo_scene::source_of));
        vgeo_editor::run(vgeo_editor::Launch { inputs, gpu, shaders, settings, samples, ..Default::default() })?;
        Ok(Outcome::new(serde_json::json!({}), String::new()))
    }

    #[cfg(not(feature = "editor"))]
    fn open(self, _: GpuOptions) -> anyhow::Result<Outcome> {
        bail!("this vgeo was compiled without its feature `editor`; `vgeo render` draws with no window")
    }
}
