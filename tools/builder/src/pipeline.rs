//! A build from start to end: read, textures, leaves, layers, levels, pages.

use std::path::Path;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use vgeo_container::{BuiltWith, Material, Placement};
use vgeo_import::Model;

use crate::error::{BuildError, Fault, Result};
use crate::focus::{Body, focus};
use crate::hierarchy::{self, Front};
use crate::layers::{self, Placed};
use crate::leaves::{Drawn, Leaves, Tally, leaves};
use crate::look::{self, Look};
use crate::pages::{Assembler, Contents, MeshDraft};
use crate::progress::{Reporter, WRITING, Watcher};
use crate::source::sink::{self, Sink, SourceMesh};
use crate::source::survey::Bounds;
use crate::store::Store;
use crate::{BuildOptions, Built, textures};

/// What a build keeps to when it is given no cap.
pub(crate) const DEFAULT_MEMORY_BYTES: u64 = 2_000_000_000;
/// About what one thread holds while it welds a chunk. A cap also limits the threads, to a half of it together.
const THREAD_BYTES: u64 = 32 << 20;
/// Far more threads than any machine has: a guard against a slip of the keyboard.
const MAX_THREADS: usize = 1024;

/// For the progress: about as many triangles take as long to build as a texture of 4,096 a side.
const TRIANGLES_LIKE_A_TEXTURE: f32 = 300_000.0;

/// What every stage needs.
pub(crate) struct Context<'a> {
    pub store: Store,
    pub reporter: &'a Reporter<'a>,
    /// What one thread may spend on a batch of source triangles.
    pub batch_bytes: u64,
    pub precision: Option<f64>,
    pub uv_step: f32,
    /// Of each material.
    pub looks: Vec<Look>,
}

pub(crate) fn build(
    name: &str,
    read: impl FnOnce(&mut Sink) -> Result<Model>,
    output: &Path,
    options: &BuildOptions,
    watcher: Watcher,
) -> std::result::Result<Built, BuildError> {
    let reporter = Reporter::new(watcher);
    run(read, output, options, &reporter).map_err(|fault| fault.named(name, output, &reporter))
}

fn run(
    read: impl FnOnce(&mut Sink) -> Result<Model>,
    output: &Path,
    options: &BuildOptions,
    reporter: &Reporter,
) -> Result<Built> {
    if let Some(precision) = options.precision.filter(|precision| !(precision.is_finite() && *precision > 0.0)) {
        return Err(Fault::Unbuildable(format!("the precision must be a length above zero, not {precision}")));
    }
    let pool = thread_pool(options)?;
    let memory_bytes = options.memory_bytes.unwrap_or(DEFAULT_MEMORY_BYTES);
    let mut assembler = Assembler::create(output, options.codec)?;
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let store: Store = store(folder, memory_bytes);
    let (meshes, mut model): (Vec<SourceMesh>, Model) = sink::fill(&store, reporter, read)?;

    pool.install(|| {
        let threads = rayon::current_num_threads();
        let triangles: u64 = meshes.iter().map(|mesh| mesh.triangles).sum();
        let as_triangles = model.textures.len() as f32 * TRIANGLES_LIKE_A_TEXTURE;
        reporter.expect_textures((as_triangles / (as_triangles + triangles as f32 + 1.0)).min(0.95));
        // A generated model need not list the materials that it uses.
        let materials = meshes.iter().map(|mesh| usize::from(mesh.highest_material) + 1).max().unwrap_or(0);
        model.materials.resize(materials.max(model.materials.len()), Material::default());
        let coordinates = textures::Coordinates::gather(&meshes, &model.materials, &store)?;
        let scratch = textures::Scratch { folder, memory_bytes: memory_bytes / 2 };
        let added = textures::add(&mut model, &coordinates, options, scratch, assembler.writer(), reporter)?;
        drop(coordinates);
        let (uv_step, looks) =
            (textures::uv_step(&model.materials, &added.sides), look::looks(&model.materials, &added.means));
        let batch_bytes = memory_bytes / 4 / threads as u64;
        let context = Context { store, reporter, batch_bytes, precision: options.precision, uv_step, looks };

        let companions = std::mem::take(&mut model.companions);
        let (mut contents, fronts) = prepare(&context, meshes, model)?;
        contents.stuck = hierarchy::build(&context, fronts, &mut assembler)?;
        contents.built_with =
            BuiltWith { codec: options.codec, textures: options.textures, precision: options.precision };
        let warnings = contents.warnings.clone();
        assembler.finish(contents, &|done| reporter.report(WRITING, done).is_ok())?;
        Ok(Built { warnings, companions })
    })
}

/// It holds a quarter of the cap, as the allocator may keep what one stage frees while the next takes as much again.
pub(crate) fn store(folder: &Path, memory_bytes: u64) -> Store {
    Store::new(folder, usize::try_from(memory_bytes / 4).unwrap_or(usize::MAX))
}

fn thread_pool(options: &BuildOptions) -> Result<rayon::ThreadPool> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let affordable = options.memory_bytes.map_or(u64::MAX, |bytes| (bytes / 2 / THREAD_BYTES).max(1));
    let threads = options.threads.filter(|&threads| threads > 0).unwrap_or_else(cores).min(MAX_THREADS);
    let builder = rayon::ThreadPoolBuilder::new().num_threads(affordable.min(threads as u64) as usize);
    let builder = builder.thread_name(|index| format!("vgeo-build-{index}"));
    builder.build().map_err(|cause| Fault::Unbuildable(format!("its threads did not start: {cause}")))
}

/// Makes the leaves of every mesh, and all of the container but its groups and textures.
fn prepare(context: &Context, meshes: Vec<SourceMesh>, model: Model) -> Result<(Contents, Vec<Front>)> {
    let mut contents = Contents { materials: model.materials, warnings: model.warnings, ..Contents::default() };
    let mut transforms = vec![Vec::new(); meshes.len()];
    for placement in &model.placements {
        let cause = || Fault::Unbuildable(format!("it places mesh {}, which it does not have", placement.mesh));
        transforms.get_mut(placement.mesh as usize).ok_or_else(cause)?.push(placement.world_from_mesh);
    }
    let tally = Tally { done: 0.into(), all: meshes.iter().map(|mesh| mesh.triangles).sum() };
    let all = meshes.into_par_iter().zip(&transforms).map(|(mesh, placed)| leaves(context, mesh, placed, &tally));
    let all: Vec<Leaves> = all.collect::<Result<_>>()?;

    let (mut drawn, mut kept, mut world): (Vec<Drawn>, Vec<_>, _) = (Vec::new(), Vec::new(), Bounds::EMPTY);
    for (mesh, placed) in all.into_iter().zip(&transforms) {
        contents.source_triangles += mesh.triangles * placed.len() as u64;
        contents.unique_triangles += mesh.triangles;
        contents.non_finite_triangles += mesh.non_finite;
        world = world.union(mesh.world);
        kept.push(drawn.len()..drawn.len() + mesh.drawn.len());
        let called = if mesh.name.is_empty() { "a mesh".into() } else { format!("mesh \"{}\"", mesh.name) };
        if mesh.drawn.is_empty() {
            contents.warnings.push(format!("{called} is left out, as none of its triangles has any area"));
        }
        if let Some(step) = mesh.drawn.iter().find(|part| part.grid.coarsened).map(|part| part.grid.step) {
            contents
                .warnings
                .push(format!("{called} is too wide for its detail, and lies on a grid of {step:e} units"));
        }
        contents.meshes.extend(mesh.drawn.iter().map(|Drawn { grid, triangles, .. }| MeshDraft {
            name: mesh.name.clone(),
            step: grid.step as f32,
            rounding: grid.rounding() * grid.step as f32,
            triangles: *triangles,
        }));
        drawn.extend(mesh.drawn);
    }
    let (mut bodies, mut placed) = (Vec::new(), Vec::new());
    for vgeo_import::Placement { name, mesh, world_from_mesh: world_from_source, colour } in model.placements {
        for mesh in kept[mesh as usize].clone() {
            let Drawn { grid, bounds, area, triangles, .. } = drawn[mesh];
            let world_from_mesh = world_from_source * DAffine3::from_translation(grid.origin);
            let area = area * world_from_mesh.matrix3.determinant().abs().cbrt().powi(2);
            bodies.push(Body { bounds: bounds.placed(&world_from_source), triangles, area });
            placed.push(Placed {
                mesh,
                world_from_grid: world_from_mesh * DAffine3::from_scale(DVec3::splat(grid.step)),
                colour,
            });
            contents.placements.push(Placement { name: name.clone(), mesh: mesh as u32, world_from_mesh, colour });
        }
    }
    contents.bounds = [world.min, world.max];
    if contents.placements.is_empty() {
        return Err(Fault::Unbuildable(why_empty(context, &contents).into()));
    }
    if !(world.min.is_finite() && world.max.is_finite()) {
        return Err(Fault::Unbuildable("its transforms take it out of the range of numbers".into()));
    }
    if contents.non_finite_triangles > 0 {
        let count = contents.non_finite_triangles;
        contents.warnings.push(format!("triangles dropped for a position that is not a finite number: {count}"));
    }
    contents.focus = focus(&mut bodies, world);
    drop(bodies);
    let recesses = layers::separate(context, &mut drawn, &placed)?;
    Ok((contents, drawn.into_iter().zip(recesses).map(|(mesh, recesses)| Front::of_leaves(mesh, recesses)).collect()))
}

fn why_empty(context: &Context, contents: &Contents) -> &'static str {
    if contents.unique_triangles == 0 {
        "it has no triangles"
    } else if !contents.meshes.is_empty() {
        "none of its drawable meshes is placed"
    } else if contents.non_finite_triangles == contents.unique_triangles {
        "every triangle has a position that is not a finite number"
    } else if context.precision.is_some() {
        "every triangle has zero area at that precision: give a smaller --precision, or none"
    } else {
        "every triangle has zero area, as its corners coincide or lie in a line: export the mesh again with its faces, \
         at a scale above zero and with enough digits"
    }
}
