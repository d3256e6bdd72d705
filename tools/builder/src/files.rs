//! The files of a build: finding them in folders, and reading several as one model.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

use vgeo_container::Material;
use vgeo_container::output::refuse_inputs;
use vgeo_import::{Allowed, Cause, IMPORT_REVISION, ImportError, Model, Placement, is_mesh_path, locate};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_128;

use crate::error::{BuildError, Fault, Result, listed};
use crate::source::sink::Sink;
use crate::{BuildOptions, cache};

/// Whether a file's name ends in `.vgeo`, in any letter case.
pub(crate) fn is_container_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vgeo"))
}

/// What the paths of a build stand for.
pub(crate) struct Expanded {
    /// Each once.
    pub files: Vec<PathBuf>,
    /// Names the containers that lie among a folder's meshes, unless there is none but the output.
    pub warning: Option<String>,
}

/// A folder stands for the meshes in it and below it, by name, or if it has none for its containers. Those beside meshes
/// are mostly builds of them, which nothing tells for sure. Hidden files and folders are left out.
pub(crate) fn expand(paths: &[PathBuf], output: &Path) -> std::result::Result<Expanded, BuildError> {
    let (mut files, mut left_out) = (Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let refusal = |cause: String| BuildError::Unbuildable { name: path.display().to_string(), cause };
        let is_seen =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_seen);
        let entries = entries.collect::<walkdir::Result<Vec<_>>>().map_err(|error| refusal(error.to_string()))?;
        let found = entries.into_iter().map(walkdir::DirEntry::into_path).filter(|it| !it.is_dir());
        let (containers, meshes): (Vec<_>, Vec<_>) =
            found.filter(|it| is_mesh_path(it) || is_container_path(it)).partition(|it| is_container_path(it));
        if meshes.is_empty() && containers.is_empty() {
            return Err(refusal("the folder holds no glTF, GLB, OBJ, PLY or STL file, and no container".into()));
        }
        if meshes.is_empty() {
            files.extend(containers);
            continue;
        }
        files.extend(meshes);
        let others = containers.iter().filter(|container| refuse_inputs(output, [container]).is_ok());
        left_out.extend(others.map(|other| other.strip_prefix(path).unwrap_or(other).display().to_string()));
    }
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    let warning = (!left_out.is_empty()).then(|| {
        format!(
            "the containers that lie among the meshes are left out ({}): to add one, give it to `vgeo build` with this \
             build's output",
            listed(left_out)
        )
    });
    Ok(Expanded { files, warning })
}

/// What errors call a build of these paths.
pub(crate) fn name_of(paths: &[PathBuf]) -> String {
    match paths {
        [] => "nothing".into(),
        [only] => only.display().to_string(),
        [first, rest @ ..] => format!("{} and {} more", first.display(), rest.len()),
    }
}

/// What each of several files is called: its path from the folder that holds them all, without its extension.
pub(crate) fn short_names(files: &[PathBuf]) -> Vec<String> {
    let whole: Vec<_> = files.iter().map(|file| std::path::absolute(file).unwrap_or_else(|_| file.clone())).collect();
    let mut folders = whole.first().into_iter().flat_map(|first| first.ancestors().skip(1));
    let common = folders.find(|folder| whole.iter().all(|file| file.starts_with(folder))).unwrap_or(Path::new(""));
    let name = |file: &PathBuf| {
        let rest = file.strip_prefix(common).unwrap_or(file).with_extension("");
        rest.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
    };
    whole.iter().map(name).collect()
}

/// What a part is called when its file is one of several.
pub(crate) fn part_name(file: &str, own: &str, is_alone: bool) -> String {
    if is_alone || own.is_empty() { file.into() } else { format!("{file}/{own}") }
}

/// Differs once any of the files has changed, come or gone.
pub(crate) fn stamp<'a>(files: impl Iterator<Item = Option<&'a Path>>) -> u128 {
    let stamps: Vec<_> = files.map(|file| file?.metadata().ok().as_ref().map(cache::stamp)).collect();
    xxh3_128(format!("{stamps:?}").as_bytes())
}

/// Equal for two builds only if they write the same container.
pub(crate) fn key(of_meshes: u128, companions: &[PathBuf], options: &BuildOptions) -> u128 {
    let located: Vec<_> = companions.iter().map(|sought| locate(sought)).collect();
    let stamps = (of_meshes, stamp(located.iter().map(Option::as_deref)));
    let builder = (env!("CARGO_PKG_VERSION"), cache::FINGERPRINT, IMPORT_REVISION);
    xxh3_128(format!("{:?}", (stamps, builder, options.precision, options.codec, options.textures)).as_bytes())
}

/// The materials of several files, of which those that are alike in all, their names too, are one.
#[derive(Default)]
pub(crate) struct Materials {
    pub all: Vec<Material>,
    numbers: HashMap<String, u16>,
}

impl Materials {
    /// `texture` gives the number among all of one of the material's own textures.
    pub fn add(&mut self, mut material: Material, texture: impl Fn(u32) -> u32) -> Result<u16> {
        material.textures.iter_mut().flatten().for_each(|used| used.texture = texture(used.texture));
        let fresh = self.all.len() as u16;
        let number = *self.numbers.entry(format!("{material:?}")).or_insert(fresh);
        if number == u16::MAX {
            return Err(Fault::Unbuildable(format!("they have more than {} materials between them", u16::MAX)));
        }
        self.all.extend((number == fresh).then_some(material));
        Ok(number)
    }
}

/// Reads mesh files as one model.
pub(crate) fn read(files: &[PathBuf], allowed: &Allowed, sink: &mut Sink) -> Result<Model> {
    if let [only] = files {
        return Ok(vgeo_import::read_within(only, allowed, sink)?);
    }
    // A file that is missing should not wait for thousands to be read before it.
    let size = |file: &PathBuf| {
        let size = file.metadata().map(|metadata| metadata.len());
        size.map_err(|cause: io::Error| BuildError::Unreadable { path: file.clone(), cause })
    };
    let sizes = files.iter().map(size).collect::<std::result::Result<Vec<_>, _>>().map_err(Fault::Named)?;
    let (mut all, mut materials) = (Model::default(), Materials::default());
    let (total, mut done) = (sizes.iter().sum::<u64>().max(1) as f32, 0);
    for ((file, size), name) in files.iter().zip(sizes).zip(short_names(files)) {
        sink.span = done as f32 / total..(done + size) as f32 / total;
        done += size;
        let first_mesh = sink.meshes.len();
        let model = match vgeo_import::read_within(file, allowed, sink) {
            Err(ImportError { cause: cause @ Cause::NoTriangles(_), .. }) => {
                sink.discard_from(first_mesh);
                all.warn(format!("{name} is left out, as {cause}"));
                continue;
            }
            read => read?,
        };
        let textures: Vec<_> =
            model.textures.into_iter().map(|texture| all.textures.insert_full(texture).0 as u32).collect();
        let used =
            sink.meshes[first_mesh..].iter().map(|mesh| usize::from(mesh.highest_material) + 1).max().unwrap_or(0);
        let own = model.materials.into_iter().chain(std::iter::repeat_with(Material::default)).take(used);
        let numbers: std::sync::Arc<[u16]> =
            own.map(|material| materials.add(material, |own| textures[own as usize])).collect::<Result<_>>()?;
        for mesh in &mut sink.meshes[first_mesh..] {
            (mesh.materials, mesh.highest_material) = (Some(numbers.clone()), 0);
        }
        let is_alone = model.placements.len() == 1;
        all.placements.extend(model.placements.into_iter().map(|placement| Placement {
            name: part_name(&name, &placement.name, is_alone),
            mesh: first_mesh as u32 + placement.mesh,
            ..placement
        }));
        model.warnings.into_iter().for_each(|warning| all.warn(format!("{name}: {warning}")));
        all.companions.extend(model.companions);
    }
    all.companions.sort_unstable();
    all.companions.dedup();
    Ok(Model { materials: materials.all, ..all })
}
