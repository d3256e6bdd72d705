//! A build from start to end: read, textures, leaves, layers, levels, pages.

use std::path::Path;

use rayon::prelude::*;
use vgeo_container::{BuiltWith, Material};
use vgeo_import::Model;

use crate::error::{BuildError, Fault, Result};
use crate::hierarchy::saved::{self, Resumed};
use crate::hierarchy::{self, Front, Root};
use crate::journal::{self, Journal};
use crate::layers::{self, Placed};
use crate::leaves::{Drawn, leaves};
use crate::look::{self, Look};
use crate::pages::{Assembler, Contents};
use crate::plan::{Plan, Source};
use crate::progress::{Reporter, Tally, Watcher};
use crate::source::sink::{self, Sink, SourceMesh};
use crate::store::Store;
use crate::textures::Added;
use crate::{BuildOptions, Built, files, limits, textures};

/// What a build keeps to when it is given no cap.
pub(crate) const DEFAULT_MEMORY_BYTES: u64 = 2_000_000_000;
/// About what one thread holds while it welds a chunk. A cap also limits the threads, to a half of it together.
const THREAD_BYTES: u64 = 32 << 20;
/// Far more threads than any machine has: a guard against a slip of the keyboard.
const MAX_THREADS: usize = 1024;

/// About as many triangles take as long to build as a texture of 4,096 a side.
const TRIANGLES_LIKE_A_TEXTURE: u64 = 300_000;
/// A build of less work is over in seconds, and keeps no journal.
pub(crate) const LONG_BUILD_TRIANGLES: u64 = if cfg!(test) { 20_000 } else { 4_000_000 };

/// What every stage needs.
pub(crate) struct Context<'a> {
    pub store: Store,
    pub reporter: &'a Reporter<'a>,
    pub tally: Tally,
    /// What one thread may spend on a batch of source triangles.
    pub batch_bytes: u64,
    pub precision: Option<f64>,
    pub uv_step: f32,
    /// Of each material.
    pub looks: Vec<Look>,
    materials: Vec<Material>,
    /// How many of those, from the last, the builder has added.
    spare_materials: usize,
}

impl<'a> Context<'a> {
    /// For a model that has these materials and textures, and no source triangles to go through.
    pub fn new(store: Store, reporter: &'a Reporter<'a>, mut materials: Vec<Material>, textures: &Added) -> Self {
        let (own_materials, uv_step) = (materials.len(), textures::uv_step(&materials, &textures.sides));
        let looks = look::looks(&mut materials, &textures.means);
        let (tally, spare_materials) = (Tally::default(), materials.len() - own_materials);
        Self { store, reporter, tally, batch_bytes: 0, precision: None, uv_step, looks, materials, spare_materials }
    }

    /// Writes the container, once the assembler has all its groups.
    pub fn finish(self, assembler: Assembler, contents: Contents) -> Result<Built> {
        let (Self { materials, spare_materials, reporter, .. }, warnings) = (self, contents.warnings.clone());
        assembler.finish(Contents { materials, spare_materials, ..contents }, reporter)?;
        Ok(Built { warnings, ..Built::default() })
    }
}

/// Where a build's model comes from.
pub(crate) struct Input<'a, R> {
    /// What errors call it.
    pub name: &'a str,
    pub read: R,
    /// Differs once its files have changed. A model that has none cannot be resumed.
    pub stamp: Option<u128>,
}

pub(crate) fn build(
    input: Input<'_, impl FnOnce(&mut Sink) -> Result<Model>>,
    output: &Path,
    options: &BuildOptions,
    watcher: Watcher,
) -> std::result::Result<Built, BuildError> {
    let (reporter, name, mut journal) = (Reporter::new(watcher), input.name, None);
    let built =
        run(input, output, options, &reporter, &mut journal).map_err(|fault| fault.named(name, output, &reporter));
    match (built, journal) {
        (Ok(built), journal) => {
            journal.or_else(|| Journal::existing(output)).into_iter().for_each(Journal::remove);
            Ok(built)
        }
        (Err(error @ (BuildError::Io { .. } | BuildError::Container(_))), Some(journal)) if journal.bytes() > 0 => {
            Err(BuildError::Resumable {
                cause: error.into(),
                folder: journal::folder_of(output),
                bytes: journal.bytes(),
            })
        }
        (Err(error), journal) => {
            journal.filter(|_| !matches!(error, BuildError::Cancelled)).into_iter().for_each(Journal::remove);
            Err(error)
        }
    }
}

fn run(
    input: Input<'_, impl FnOnce(&mut Sink) -> Result<Model>>,
    output: &Path,
    options: &BuildOptions,
    reporter: &Reporter,
    journal: &mut Option<Journal>,
) -> Result<Built> {
    if let Some(precision) = options.precision.filter(|precision| !(precision.is_finite() && *precision > 0.0)) {
        return Err(Fault::Unbuildable(format!("the precision must be a length above zero, not {precision}")));
    }
    let (pool, folder) = (thread_pool(options)?, folder_of(output));
    let memory_bytes = options.memory_bytes.unwrap_or(DEFAULT_MEMORY_BYTES);
    let mut assembler = Assembler::create(output, options.codec)?;
    let store = store(folder, memory_bytes);
    let (meshes, mut model) = sink::fill(&store, reporter, input.read)?;

    let total = |of: fn(&SourceMesh) -> u64| meshes.iter().map(of).sum::<u64>();
    let (triangles, of_textures) =
        (total(|mesh| mesh.triangles), model.textures.len() as u64 * TRIANGLES_LIKE_A_TEXTURE);
    reporter.expect_textures((of_textures as f32 / (of_textures + triangles + 1) as f32).min(0.95));
    let companions = std::mem::take(&mut model.companions);
    if let Some(stamp) = input.stamp.filter(|_| triangles + of_textures >= LONG_BUILD_TRIANGLES) {
        *journal = Journal::open(output, files::key(stamp, &companions, options))?;
    }
    let journal = journal.as_ref();
    let held = total(SourceMesh::bytes).saturating_sub(store.budget_bytes()) + journal.map_or(0, Journal::bytes);
    limits::check_disk(folder, limits::disk_needed(triangles, total(SourceMesh::wedges), journal.is_some()), held)?;

    pool.install(|| {
        // A generated model need not list the materials that it uses.
        let materials = meshes.iter().map(|mesh| usize::from(mesh.highest_material) + 1).max().unwrap_or(0);
        model.materials.resize(materials.max(model.materials.len()), Material::default());
        let coordinates = textures::Coordinates::gather(&meshes, &model.materials, &store)?;
        let scratch = textures::Scratch { folder, memory_bytes: memory_bytes / 2 };
        let mut sink = textures::Sink::new(assembler.writer(), journal)?;
        textures::add(&mut model, &coordinates, options, scratch, &mut sink, reporter)?;
        drop(coordinates);
        let (added, materials) = (sink.finish(), std::mem::take(&mut model.materials));
        let context = Context {
            tally: Tally::of(triangles),
            batch_bytes: memory_bytes / 4 / rayon::current_num_threads() as u64,
            precision: options.precision,
            ..Context::new(store, reporter, materials, &added)
        };

        let (plan, sources) = Plan::new(&context, meshes, model)?;
        let start = start(&context, plan, sources, &mut assembler, journal)?;
        hierarchy::build(&context, start.fronts, start.level, &mut assembler, journal)?;
        let built_with = BuiltWith { codec: options.codec, textures: options.textures, precision: options.precision };
        let built = context.finish(assembler, Contents { built_with, ..start.contents })?;
        Ok(Built { companions, resumed: start.is_resumed || added.is_resumed, ..built })
    })
}

/// The lowest level that is still to be built.
struct Start {
    contents: Contents,
    fronts: Vec<Front>,
    level: u16,
    is_resumed: bool,
}

/// Takes it from the journal if an earlier build got as far, and else makes the leaves.
fn start(
    context: &Context,
    plan: Plan,
    sources: Vec<Source>,
    assembler: &mut Assembler,
    journal: Option<&Journal>,
) -> Result<Start> {
    if let Some(journal) = journal {
        assembler.keep_groups_in(journal.log("groups")?);
        if let Some(Resumed { level, fronts, is_drawn }) = saved::resume(journal, assembler)? {
            let mut grids = fronts.iter().map(|front| front.grid);
            let grids: Vec<_> =
                is_drawn.iter().map(|&is_drawn| if is_drawn == 0 { None } else { grids.next() }).collect();
            return Ok(Start { contents: plan.contents(context, &grids)?, fronts, level, is_resumed: true });
        }
    }
    let mut drawn: Vec<Drawn> = sources.into_par_iter().map(|source| leaves(context, source)).collect::<Result<_>>()?;
    let grids: Vec<_> = drawn.iter().map(|mesh| (!mesh.patches.is_empty()).then_some(mesh.grid)).collect();
    drawn.retain(|mesh| !mesh.patches.is_empty());
    let contents = plan.contents(context, &grids)?;
    let placed: Vec<_> = contents.placements.iter().map(|it| Placed::new(it, &drawn[it.mesh as usize])).collect();
    let recesses = layers::separate(context, &mut drawn, &placed)?;
    let front = |(Drawn { grid, patches, .. }, recesses)| Front::new(grid, recesses, Root::Usual, patches);
    let mut fronts: Vec<_> = drawn.into_iter().zip(recesses).map(front).collect();
    if let Some(journal) = journal {
        let is_drawn: Vec<_> = grids.iter().map(|grid| u8::from(grid.is_some())).collect();
        saved::save_leaves(journal, &mut fronts, &is_drawn, assembler)?;
    }
    Ok(Start { contents, fronts, level: 0, is_resumed: false })
}

pub(crate) fn folder_of(output: &Path) -> &Path {
    output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// It holds a quarter of the cap, as the allocator may keep what one stage frees while the next takes as much again.
pub(crate) fn store(folder: &Path, memory_bytes: u64) -> Store {
    Store::new(folder, usize::try_from(memory_bytes / 4).unwrap_or(usize::MAX))
}

pub(crate) fn thread_pool(options: &BuildOptions) -> Result<rayon::ThreadPool> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let affordable = options.memory_bytes.map_or(u64::MAX, |bytes| (bytes / 2 / THREAD_BYTES).max(1));
    let threads = options.threads.filter(|&threads| threads > 0).unwrap_or_else(cores).min(MAX_THREADS);
    let builder = rayon::ThreadPoolBuilder::new().num_threads(affordable.min(threads as u64) as usize);
    let builder = builder.thread_name(|index| format!("vgeo-build-{index}"));
    builder.build().map_err(|cause| Fault::Unbuildable(format!("its threads did not start: {cause}")))
}
