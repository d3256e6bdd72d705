//! The `vgeo` command: it parses arguments, calls a library and prints. `docs/reference.md` is generated from its help.

#![forbid(unsafe_code)]

mod commands;
mod interrupt;
mod options;
mod output;
mod peak;
mod progress;
mod stage;
mod text;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use vgeo_gpu::GpuOptions;

use commands::*;
use output::{Outcome, WrongCall};

/// Builds, draws and inspects meshes that are too large to draw whole. With no command, it opens the editor.
#[derive(Parser)]
#[command(name = "vgeo", version, after_help = EXAMPLES)]
#[command(override_usage = "vgeo [OPTIONS] [INPUT]...\n       vgeo <COMMAND> [OPTIONS]")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    editor: edit::Edit,
    /// Print one JSON object, and nothing else, on standard output
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// The Vulkan device, by its index or part of its name [default: the best]
    #[arg(long, global = true, help_heading = "General")]
    device: Option<String>,
}

const EXAMPLES: &str = "\
Examples:
  vgeo                                  Open the editor on the demo scene
  vgeo statue.ply                       Open a mesh, which is built into the cache on first use
  vgeo build statue.ply -o statue.vgeo  Build a container to keep or to serve
  vgeo render statue.vgeo -o statue.png

Exit status: 0 success, 1 bad input or a failed check, 2 a wrong call.";

#[derive(Subcommand)]
enum Command {
    Build(build::Build),
    Info(info::Info),
    Validate(validate::Validate),
    Render(render::Render),
    Export(export::Export),
    Tour(tour::Tour),
    Audit(audit::Audit),
    Explain(explain::Explain),
    Parts(parts::Parts),
    Profile(profile::Profile),
    Capture(capture::Capture),
    Compare(compare::Compare),
    Sweep(sweep::Sweep),
    Replay(replay::Replay),
    Terrain(terrain::Terrain),
    Bench(bench::Bench),
    Settings(settings::ListSettings),
    Devices(devices::Devices),
    Shaders(shaders::Shaders),
    Completions(completions::Completions),
}

impl Cli {
    fn run(self) -> anyhow::Result<Outcome> {
        let mut gpu: GpuOptions = GpuOptions::default();
        gpu.device = self.device;
        let Some(command) = self.command else { return self.editor.run(gpu) };
        if self.editor != edit::Edit::default() {
            anyhow::bail!(WrongCall::new("the command comes first, and its inputs and flags after it"));
        }
        interrupt::listen()?;
        match command {
            Command::Build(build) => build.run(),
            Command::Info(info) => info.run(),
            Command::Validate(validate) => validate.run(),
            Command::Render(render) => render.run(&gpu),
            Command::Export(export) => export.run(&gpu),
            Command::Tour(tour) => tour.run(&gpu),
            Command::Audit(audit) => audit.run(&gpu),
            Command::Explain(explain) => explain.run(&gpu),
            Command::Parts(parts) => parts.run(&gpu),
            Command::Profile(profile) => profile.run(&gpu),
            Command::Capture(capture) => capture.run(&gpu),
            Command::Compare(compare) => compare.run(&gpu),
            Command::Sweep(sweep) => sweep.run(&gpu),
            Command::Replay(replay) => replay.run(&gpu),
            Command::Settings(settings) => Ok(settings.run()),
            Command::Devices(devices) => devices.run(),
            Command::Shaders(shaders) => shaders.run(&gpu),
            Command::Completions(completions) => Ok(completions.run()),
            Command::Bench(bench) => bench.run(&gpu),
            Command::Terrain(terrain) => terrain.run(),
        }
    }
}

fn main() -> ExitCode {
    let cli: Cli = Cli::try_parse_from(wild::args_os()).unwrap_or_else(|error| output::refuse_arguments(&error));
    let json: bool = cli.json;
    let result: anyhow::Result<Outcome> = cli.run();
    interrupt::obey();
    output::finish(result, json)
}
