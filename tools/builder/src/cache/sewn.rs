//! Copies of a scene's tiles that meet without cracks.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use bytemuck::{Pod, Zeroable};
use vgeo_container::Container;
use xxhash_rust::xxh3::xxh3_64;

use super::{Cache, FINGERPRINT};
use crate::error::listed;
use crate::gather::warning_of_apart;
use crate::join::{Sewing, Tile};
use crate::{BuildError, Progress, Watcher};

/// So many sets of tiles have the keys of their copies remembered, each in the file that its hash chooses.
const REMEMBERED: u64 = 256;
/// The seams of fewer pages are found again at once.
const FEWEST_PAGES: u64 = 256;
/// A copy needs all of its tile, so tiles on servers are sewn only while they take one part in so many of the cache. Larger
/// ones are there to be streamed.
const CACHE_FOR_REMOTE: u64 = 128;

/// What sewing has made of some tiles.
#[derive(Default)]
pub struct Copies {
    /// Each with the index of its tile. One that shares no point with another has none.
    pub containers: Vec<(usize, Container)>,
    /// A sentence for each reason that some may still crack, with their names and the remedy.
    pub warnings: Vec<String>,
}

/// What the seams mean for one tile.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Found {
    /// Of its copy, or 0.
    key: u64,
    is_apart: u64,
}

/// The containers of [adjoining](crate::adjoining) tiles, changed so that they meet without cracks at every level. They
/// are kept as [`cached`](super::cached) keeps a mesh's. Nothing if the watcher cancels.
pub fn cached_sewn(tiles: &[Tile], watcher: Watcher) -> Option<Copies> {
    let mut copies = Copies::default();
    match Cache::of_user().and_then(|cache| sew(&cache, tiles, watcher, &mut copies)) {
        Ok(()) => {}
        Err(BuildError::Cancelled) => return None,
        Err(error) => copies.warnings.push(may_crack(tiles.iter(), &error.to_string())),
    }
    Some(copies)
}

fn may_crack<'a>(tiles: impl Iterator<Item = &'a Tile<'a>>, why: &str) -> String {
    format!("borders that {} share with other tiles, if any, may crack: {why}", listed(tiles.map(|tile| tile.name)))
}

fn sew(cache: &Cache, all: &[Tile], watcher: Watcher, copies: &mut Copies) -> Result<(), BuildError> {
    const REMEDY: &str = "join the tiles with `vgeo build`, or raise VGEO_CACHE_LIMIT_MIB";
    let is_remote = |tile: &&Tile| tile.container.location().is_url();
    let (remote_bytes, most) = (
        all.iter().filter(is_remote).map(|it| it.container.bytes()).sum::<u64>(),
        cache.limit.bytes / CACHE_FOR_REMOTE,
    );
    if remote_bytes > most {
        let why = format!("sewing would download over {} KiB; {REMEDY}", most >> 10);
        copies.warnings.push(may_crack(all.iter().filter(is_remote), &why));
    }
    let taken = all.iter().enumerate().filter(|(_, tile)| remote_bytes <= most || !is_remote(tile));
    let (indices, tiles): (Vec<usize>, Vec<Tile>) = taken.unzip();
    if tiles.len() < 2 {
        return Ok(());
    }
    if tiles.iter().map(|tile| tile.container.bytes()).sum::<u64>() > cache.limit.bytes / 2 {
        copies
            .warnings
            .push(may_crack(tiles.iter(), &format!("their copies would fill over half of the cache; {REMEDY}")));
        return Ok(());
    }
    let (sewing, matching) = (OnceCell::new(), |Progress { stage, .. }| watcher(Progress { stage, fraction: 0.0 }));
    let seams =
        || sewing.get().map_or_else(|| Sewing::new(&tiles, &matching).map(|new| sewing.get_or_init(|| new)), Ok);
    let of = |seams: &Sewing, tile: usize| Found {
        key: seams.key(tile).unwrap_or(0),
        is_apart: seams.is_apart(tile).into(),
    };
    let found =
        remembered(&cache.folder, &tiles, || seams().map(|it| (0..tiles.len()).map(|tile| of(it, tile)).collect()))?;
    if found.iter().any(|found| found.is_apart != 0) {
        let apart = tiles.iter().zip(&found).filter(|(_, found)| found.is_apart != 0);
        copies.warnings.push(warning_of_apart(&listed(apart.map(|(tile, _)| tile.name))));
    }
    let sewn = |(tile, Found { key, .. }): (usize, &Found)| {
        let watcher = &|_| watcher(Progress { stage: "sewing", fraction: tile as f32 / tiles.len() as f32 });
        let build = |output: &Path| seams()?.write(tile, output, watcher);
        Ok((indices[tile], cache.entry(&format!("sewn_{key:016x}"), None, watcher, build)?))
    };
    let paths = found.iter().enumerate().filter(|(_, found)| found.key != 0).map(sewn);
    let paths: Vec<(usize, PathBuf)> = paths.collect::<Result<_, BuildError>>()?;
    let opened = paths.into_iter().map(|(tile, path)| Container::open_path(&path).map(|copy| (tile, copy)));
    copies.containers = opened.collect::<Result<_, _>>()?;
    Ok(())
}

/// A file has what was found for each tile, and then a hash of that and of the tiles.
fn remembered(
    folder: &Path,
    tiles: &[Tile],
    find: impl FnOnce() -> Result<Vec<Found>, BuildError>,
) -> Result<Vec<Found>, BuildError> {
    let are_local = tiles.iter().all(|tile| !tile.container.location().is_url());
    if are_local && tiles.iter().map(|tile| tile.container.summary().pages).sum::<u64>() < FEWEST_PAGES {
        return find();
    }
    let all: Vec<_> = tiles.iter().map(|tile| (tile.container.content_hash(), tile.world_from_model)).collect();
    let hash = |found: &[u8]| {
        xxh3_64(format!("{:?}", (env!("CARGO_PKG_VERSION"), FINGERPRINT, &all, xxh3_64(found))).as_bytes())
    };
    let path = folder.join(format!("{}.vgeo-seams", hash(&[]) % REMEMBERED));
    let known = fs::read(&path).unwrap_or_default();
    if let Some((found, last)) = known.split_at_checked(tiles.len() * size_of::<Found>())
        && last == hash(found).to_le_bytes()
    {
        return Ok(bytemuck::pod_collect_to_vec(found));
    }
    find().inspect(|found| {
        let found = bytemuck::cast_slice(found);
        // Failing costs only the next asker's time.
        _ = fs::create_dir_all(folder).and_then(|()| fs::write(&path, [found, &hash(found).to_le_bytes()].concat()));
    })
}
