//! `vgeo build`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{anyhow, bail};
use clap::{Args, ValueEnum};
use indicatif::HumanBytes;
use vgeo_builder::{
    BuildOptions, Built, Codec, Progress, TextureStorage, Watcher, build_files, cached_demo, is_mesh_path,
};
use vgeo_container::output::{FileKind, replace_file};
use vgeo_container::{Container, Summary};
use vgeo_measure::{check_output, is_toml, summary_json};
use vgeo_scene::{DEMO, is_demo, source_of};

use crate::options::{CompanionArgs, values};
use crate::output::{Outcome, WrongCall, warn};
use crate::peak;
use crate::progress::Bar;
use crate::text::{counted, plain};

/// Build meshes into a container, or join containers into one
#[derive(Args)]
#[command(after_help = "\
Examples:
  vgeo build statue.ply -o statue.vgeo
  vgeo build statue.ply -o survey.vgeo --precision 0.0005 --memory 1GB --threads 4
  vgeo build tiles/ -o survey.vgeo
  vgeo build north.vgeo south.vgeo -o survey.vgeo")]
pub struct Build {
    /// glTF, GLB, OBJ, PLY or STL files; or containers; or folders of either; or `demo`
    #[arg(value_name = "MESH", required = true, value_parser = values::path())]
    meshes: Vec<PathBuf>,
    /// The container to write; a failed or interrupted build leaves the old one, and a long one resumes
    #[arg(short, long, value_name = "OUT.vgeo", value_parser = values::path())]
    output: PathBuf,
    /// Threads to use, which never change the result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Memory to aim for, by spilling to unnamed files beside the output [default: 2GB]
    #[arg(long, value_name = "SIZE", value_parser = values::bytes)]
    memory: Option<u64>,
    /// The most that a vertex may move, in the mesh's units [default: 1/16 of an edge or 1/65536 of the diagonal]
    #[arg(long, value_name = "LENGTH", value_parser = values::length, allow_hyphen_values = true)]
    precision: Option<f64>,
    /// How textures are stored
    #[arg(long, value_enum, default_value_t = TexturesName::Compact, ignore_case = true)]
    textures: TexturesName,
    /// How pages and exact tiles of textures are packed
    #[arg(long, value_enum, default_value_t = CodecName::Zstd, ignore_case = true)]
    codec: CodecName,
    #[command(flatten)]
    companions: CompanionArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum CodecName {
    Zstd,
    None,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum TexturesName {
    /// With as much loss as is hard to see; alpha is exact
    Compact,
    /// Exactly, in several times the bytes
    Lossless,
}

impl Build {
    pub fn run(self) -> anyhow::Result<Outcome> {
        if is_mesh_path(&self.output) || is_toml(&self.output.to_string_lossy()) {
            bail!(WrongCall::new(format_args!("{}: a container's name ends in .vgeo", self.output.display())));
        }
        check_output(
            &self.output,
            FileKind::Container,
            &Vec::from_iter(self.meshes.iter().map(|it| source_of(it).into())),
        )?;
        let start: Instant = Instant::now();
        let source = match &self.meshes[..] {
            [only] => only.display().to_string(),
            _ => self.output.display().to_string(),
        };
        let bar: Bar = Bar::logged();
        let Built { resumed, files, .. } =
            self.build(&|Progress { stage, fraction, .. }| bar.hear(stage, &source, fraction))?;
        drop(bar);
        let seconds: f64 = start.elapsed().as_secs_f64();

        let container: Container = Container::open_path(&self.output)?;
        let summary: &Summary = container.summary();
        summary.warnings.iter().for_each(|warning| warn(&format!("{source}: {warning}")));
        let mut json = summary_json(summary);
        if let Some((peak, cap)) = peak::resident_bytes().zip(self.memory).filter(|(peak, cap)| peak > cap) {
            let [peak, cap]: [u64; 2] = [peak.div_ceil(1_000_000), cap / 1_000_000];
            let warning = format!(
                "the build took {peak} MB, which is over the {cap} MB of --memory: a reader's own tables, and \
                 images other than plain PNG and JPEG, are not capped"
            );
            warn(&warning);
            json["warnings"].as_array_mut().into_iter().for_each(|all| all.push(warning.as_str().into()));
        }
        json["seconds"] = seconds.into();
        json["resumed"] = resumed.into();
        let text: String = format!(
            "{} {}{} in {seconds:.1} s: {}, {}, {}, {}\n",
            if resumed { "Resumed and built" } else { "Built" },
            plain(container.name()),
            if files > 1 { format!(" from {}", counted(files as u64, "file")) } else { String::new() },
            counted(summary.source_triangles, "triangle"),
            counted(summary.levels.len() as u64, "level"),
            counted(summary.pages, "page"),
            HumanBytes(summary.bytes),
        );
        Ok(Outcome::new(json, text))
    }

    fn build(&self, watcher: Watcher) -> anyhow::Result<Built> {
        if matches!(&self.meshes[..], [only] if only.as_os_str() == DEMO) {
            if self.precision.is_some() || self.codec != CodecName::Zstd {
                bail!(WrongCall::new("the demo is copied from the cache, and takes no --precision or --codec"));
            }
            return copy(&cached_demo(watcher)?, &self.output).map(|()| Built::default());
        }
        if let Some(demo) = self.meshes.iter().map(|it| source_of(it)).find(|it| is_demo(it)) {
            bail!(WrongCall::new(format_args!("{demo}: of what is built in, only 'demo' by itself can be built")));
        }
        let mut options: BuildOptions = BuildOptions::default();
        options.threads = self.threads.map(usize::from);
        options.precision = self.precision;
        options.codec = if self.codec == CodecName::Zstd { Codec::Zstd } else { Codec::None };
        options.textures = match self.textures {
            TexturesName::Compact => TextureStorage::Compact,
            TexturesName::Lossless => TextureStorage::Lossless,
        };
        options.memory_bytes = self.memory;
        options.allowed = self.companions.allowed();
        Ok(build_files(&self.meshes, &self.output, &options, watcher)?)
    }
}

fn copy(from: &Path, to: &Path) -> anyhow::Result<()> {
    let copied = replace_file(to, |out| std::io::copy(&mut File::open(from)?, out));
    copied.map(drop).map_err(|cause| anyhow!("{}: the file cannot be written: {cause}", to.display()))
}
