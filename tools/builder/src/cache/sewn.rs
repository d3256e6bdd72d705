//! Copies of a scene's tiles that meet without cracks.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::{Cache, FINGERPRINT};
use crate::join::{Sewing, Tile};
use crate::{BuildError, Progress, Watcher};

/// So many sets of tiles have the keys of their copies remembered, each in the file that its hash chooses.
const REMEMBERED: u64 = 256;
/// The seams of fewer pages are found again at once.
const FEWEST_PAGES: u64 = 256;

/// The containers of [adjoining](crate::adjoining) tiles, changed so that they meet without cracks at every level. They
/// come in the tiles' order, and are kept as [`cached`](super::cached) keeps a mesh's. Nothing for one that shares no
/// point with another.
pub fn cached_sewn(tiles: &[Tile], watcher: Watcher) -> Result<Vec<Option<PathBuf>>, BuildError> {
    let (cache, sewing) = (Cache::of_user()?, OnceCell::new());
    if tiles.iter().map(|tile| tile.container.bytes()).sum::<u64>() > cache.limit.bytes / 2 {
        let cause = "their copies would fill over half of the cache; join them with `vgeo build`".into();
        return Err(BuildError::Unbuildable { name: "tiles that meet".into(), cause });
    }
    let matching = |Progress { stage, .. }| watcher(Progress { stage, fraction: 0.0 });
    let seams = || sewing.get().map_or_else(|| Sewing::new(tiles, &matching).map(|new| sewing.get_or_init(|| new)), Ok);
    let keys =
        remembered(&cache.folder, tiles, || seams().map(|it| (0..tiles.len()).map(|tile| it.key(tile)).collect()))?;
    let sewn = |(tile, key): (usize, Option<u64>)| {
        let watcher = &|_| watcher(Progress { stage: "sewing", fraction: tile as f32 / tiles.len() as f32 });
        let build = |output: &Path| seams()?.write(tile, output, watcher);
        key.map(|key| cache.entry(&format!("sewn_{key:016x}"), None, watcher, build)).transpose()
    };
    keys.into_iter().enumerate().map(sewn).collect()
}

/// A file has each tile's key or 0, and then a hash of those and of the tiles.
fn remembered(
    folder: &Path,
    tiles: &[Tile],
    find: impl FnOnce() -> Result<Vec<Option<u64>>, BuildError>,
) -> Result<Vec<Option<u64>>, BuildError> {
    if tiles.iter().map(|tile| tile.container.summary().pages).sum::<u64>() < FEWEST_PAGES {
        return find();
    }
    let all: Vec<_> = tiles.iter().map(|tile| (tile.container.content_hash(), tile.shift)).collect();
    let hash = |keys: &[u64]| xxh3_64(format!("{:?}", (env!("CARGO_PKG_VERSION"), FINGERPRINT, &all, keys)).as_bytes());
    let path = folder.join(format!("{}.vgeo-seams", hash(&[]) % REMEMBERED));
    let known: Vec<u64> = bytemuck::pod_collect_to_vec(&fs::read(&path).unwrap_or_default());
    if let Some((_, keys)) = known.split_last().filter(|&(&last, keys)| keys.len() == tiles.len() && last == hash(keys))
    {
        return Ok(keys.iter().map(|&key| (key != 0).then_some(key)).collect());
    }
    find().inspect(|found| {
        let mut words: Vec<_> = found.iter().map(|key| key.unwrap_or(0)).collect();
        words.push(hash(&words));
        // Failing costs only the next asker's time.
        _ = fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytemuck::cast_slice(&words)));
    })
}
