//! Makes containers of containers: one of many that were built apart, or for each of a scene's tiles one that meets the others.
//!
//! Only the groups that lie over a seam are simplified again, and those above them. All others are copied.

mod copy;
mod layout;
mod pose;
mod sets;
mod sewing;

use std::path::{Path, PathBuf};

use glam::DAffine3;
use vgeo_container::{BuiltWith, Container, MAX_PARTS, Material, PageId};

use crate::error::{BuildError, Fault, Result};
use crate::files::{Materials, short_names};
use crate::hierarchy::{self, Front};
use crate::pages::{Assembler, Contents};
use crate::pipeline::{self, Context, DEFAULT_MEMORY_BYTES};
use crate::progress::{COPYING, Reporter, Watcher};
use crate::textures::Added;
use crate::{BuildOptions, Built, layers, limits};
use copy::{Input, Loose};
use layout::Layout;
pub(crate) use sewing::Sewing;
pub use sewing::{Tile, adjoining};

/// Joins containers into one. `name` stands for them in errors.
pub(crate) fn join(
    name: &str,
    files: &[PathBuf],
    output: &Path,
    options: &BuildOptions,
    watcher: Watcher,
) -> std::result::Result<Built, BuildError> {
    let reporter = Reporter::new(watcher);
    let run = || {
        if options.precision.is_some() || options.textures != Default::default() {
            return Err(Fault::Unbuildable(
                "containers keep their precision and their textures, so give neither option".into(),
            ));
        }
        let opened = files.iter().map(|file| Ok(Container::open_path(file)?)).collect::<Result<Vec<_>>>()?;
        if opened.iter().map(|container| container.part_count() as usize).sum::<usize>() > MAX_PARTS {
            return Err(Fault::Unbuildable(format!("they have more than {MAX_PARTS} parts between them")));
        }
        let names = short_names(files);
        let tile = |(container, name): (_, _)| Tile { name, container, world_from_model: DAffine3::IDENTITY };
        let tiles: Vec<_> = opened.iter().zip(names.iter().map(String::as_str)).map(tile).collect();
        limits::check_cap(options.memory_bytes, opened.iter().map(|it| it.summary().unique_triangles).sum())?;
        limits::check_disk(pipeline::folder_of(output), opened.iter().map(disk_needed).sum(), 0)?;
        pipeline::thread_pool(options)?.install(|| {
            let meeting = sets::sets(&tiles, &reporter)?;
            write(Layout::joined(&tiles, &meeting), output, options, &reporter)
        })
    };
    run().map_err(|fault| fault.named(name, output, &reporter))
}

/// For its copy, and for its pages while they wait.
fn disk_needed(container: &Container) -> u64 {
    let pages = (0..container.page_count()).map(|page| u64::from(container.entry(PageId(page)).decoded_size));
    container.bytes() + pages.sum::<u64>()
}

fn write(layout: Layout, output: &Path, options: &BuildOptions, reporter: &Reporter) -> Result<Built> {
    let (mut inputs, contents, targets, placed) = layout.finish();
    let mut assembler = Assembler::create(output, options.codec)?;
    let (materials, added) = copy_materials(&mut inputs, &mut assembler, reporter)?;
    let store = pipeline::store(pipeline::folder_of(output), options.memory_bytes.unwrap_or(DEFAULT_MEMORY_BYTES));
    let context = Context::new(store, reporter, materials, &added);

    let mut loose: Vec<_> = targets.iter().map(|_| Loose::default()).collect();
    let (pages, mut done, mut seeds) = (inputs.iter().map(|it| it.container.summary().pages).sum::<u64>(), 0, 0);
    for input in &inputs {
        input.copy(&mut assembler, (&mut loose, &context.store), seeds, |more| {
            done += more;
            reporter.report(COPYING, done as f32 / pages as f32)
        })?;
        seeds += input.routes.len() as u64;
    }
    let (roots, mut drawn): (Vec<_>, Vec<_>) = targets.into_iter().map(|target| (target.root, target.drawn)).unzip();
    drawn.iter_mut().zip(&mut loose).for_each(|(mesh, loose)| mesh.patches = std::mem::take(&mut loose.patches));
    let placed: Vec<_> = placed.into_iter().filter(|it| !drawn[it.mesh].patches.is_empty()).collect();
    layers::keep_apart(&context, &mut drawn, &placed)?;
    let fronts = drawn.into_iter().zip(loose).zip(roots);
    let fronts = fronts.map(|((mesh, loose), root)| Front::new(mesh.grid, loose.recesses, root, mesh.patches));
    hierarchy::build(&context, fronts.collect(), 0, &mut assembler, None)?;

    let each = inputs.iter().map(|input| input.container.summary().build_options.unwrap_or_default());
    let agreed = each.reduce(|all, own| BuiltWith {
        textures: if all.textures == own.textures { all.textures } else { Default::default() },
        precision: all.precision.filter(|_| all.precision == own.precision),
        ..all
    });
    let mut built_with = BuiltWith { codec: options.codec, ..agreed.unwrap_or_default() };
    built_with.precision.take_if(|most| contents.meshes.iter().any(|mesh| f64::from(mesh.rounding) > 1.001 * *most));
    context.finish(assembler, Contents { built_with, ..contents })
}

/// Copies every texture as it is stored, and tells each input the new numbers of its materials.
fn copy_materials(
    inputs: &mut [Input],
    assembler: &mut Assembler,
    reporter: &Reporter,
) -> Result<(Vec<Material>, Added)> {
    let (mut materials, mut added) = (Materials::default(), Added::default());
    for Input { container, materials: numbers, .. } in inputs {
        let first = added.sides.len() as u32;
        for (texture, &info) in (0..).zip(container.textures()) {
            reporter.report(COPYING, 0.0)?;
            let old = || {
                Fault::Unbuildable(format!("{} has textures of format version 1, so build it again", container.name()))
            };
            let mean = container.mean_texel(texture).ok_or_else(old)?;
            added.begin(assembler.writer(), info, mean);
            for tile in container.first_tile(texture)..container.first_tile(texture + 1) {
                assembler.writer().add_tile(&container.read_tile_frame(tile)?)?;
            }
        }
        let own = container.materials().iter().map(|material| materials.add(material.clone(), |own| first + own));
        *numbers = own.collect::<Result<_>>()?;
    }
    Ok((materials.all, added))
}
