//! Gathers a level's patches into groups.

use std::io;

use meshopt::VertexDataAdapter;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::pages::MAX_GROUP_BYTES;
use crate::patch::StoredPatch;
use crate::split::widest_axis;
use crate::surface::NONE;

/// The most patches whose borders are in memory together, in one thread.
const BLOCK_PATCHES: usize = 4096;

/// A part of more triangles is simplified by itself, to an error of its own...
const OWN_GROUPS: usize = 128;
/// ...unless others hold it by a point for every so many of them.
const TRIANGLES_FOR_A_LOCK: usize = 16;
/// A part of more patches has most groups to itself anyway.
const MOST_OWN_PATCHES: usize = 256;

/// As [`partition`], where a merged mesh's parts come together only once little is left of them.
pub(crate) fn partition_by_part(
    mut patches: Vec<StoredPatch>,
    size: usize,
    level: u16,
) -> io::Result<Vec<Vec<StoredPatch>>> {
    if patches.iter().all(|patch| patch.part == NONE) {
        return partition(patches, size, level);
    }
    patches.sort_by_key(|patch| patch.part);
    let parts: Vec<_> = patches.chunk_by(|a, b| a.part == b.part).collect();
    let kinds = parts.into_par_iter().map(|own| Ok((own.len(), stands_alone(own)?))).collect::<io::Result<Vec<_>>>()?;
    let (mut all, mut alone, mut together) = (patches.into_iter(), Vec::new(), Vec::new());
    for (count, stands_alone) in kinds {
        let own = all.by_ref().take(count);
        if stands_alone { alone.push(own.collect()) } else { together.extend(own) }
    }
    drop(all);
    alone.extend((!together.is_empty()).then_some(together));
    let groups = alone.into_par_iter().map(|patches| partition(patches, size, level));
    Ok(groups.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn stands_alone(part: &[StoredPatch]) -> io::Result<bool> {
    let triangles: usize = part.iter().map(|patch| usize::from(patch.triangles)).sum();
    if part[0].part == NONE || triangles <= OWN_GROUPS || part.len() > MOST_OWN_PATCHES {
        return Ok(false);
    }
    let mut shares = FxHashMap::<_, u64>::default();
    for patch in part {
        patch.shared()?.into_iter().for_each(|shared| *shares.entry(shared.position).or_default() ^= shared.share);
    }
    Ok(TRIANGLES_FOR_A_LOCK * shares.values().filter(|&&share| share != 0).count() < triangles)
}

/// Groups of about `size` patches, in spatial order. Patches with a long border in common go together first, and so
/// what the level below had to lock lies inside a group now.
fn partition(mut patches: Vec<StoredPatch>, size: usize, level: u16) -> io::Result<Vec<Vec<StoredPatch>>> {
    if patches.len() <= size + size / 3 && page_bytes(&patches) <= MAX_GROUP_BYTES {
        return Ok(vec![patches]);
    }
    if patches.len() > BLOCK_PATCHES {
        // No group crosses this cut, so it must not fall where it did at the levels just below.
        let percent = [50, 39, 58, 45, 63][usize::from(level) % 5];
        let at = patches.len() * percent / 100;
        let above = split_off(&mut patches, at);
        let (below, above) = rayon::join(|| partition(patches, size, level), || partition(above, size, level));
        return Ok(below?.into_iter().chain(above?).collect());
    }

    let borders: Vec<_> = patches.par_iter().map(|patch| patch.shared()).collect::<io::Result<_>>()?;
    let mut numbers = FxHashMap::default();
    let (mut positions, mut indices, mut counts) = (Vec::<[f32; 3]>::new(), Vec::new(), Vec::new());
    for (patch, border) in patches.iter().zip(borders) {
        counts.push(border.len() as u32 + 1);
        indices.push(positions.len() as u32);
        positions.push(patch.centre());
        indices.extend(border.iter().map(|shared| {
            *numbers.entry(shared.position).or_insert_with(|| {
                positions.push(shared.position.map(|part| part as f32));
                positions.len() as u32 - 1
            })
        }));
    }
    let vertices = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<[f32; 3]>(), 0)
        .expect("positions are whole vertices");
    let mut group_of = vec![0; patches.len()];
    let count = meshopt::partition_clusters_with_positions(&mut group_of, &indices, &counts, &vertices, size);

    let mut groups: Vec<Vec<StoredPatch>> = (0..count).map(|_| Vec::new()).collect();
    for (patch, group) in patches.into_iter().zip(group_of) {
        groups[group as usize].push(patch);
    }
    let mut fitting = Vec::with_capacity(count);
    groups.into_iter().for_each(|group| fit_in_pages(group, &mut fitting));
    Ok(fitting)
}

pub(crate) fn page_bytes(patches: &[StoredPatch]) -> usize {
    patches.iter().map(|patch| patch.page_bytes as usize).sum()
}

fn fit_in_pages(mut group: Vec<StoredPatch>, fitting: &mut Vec<Vec<StoredPatch>>) {
    if page_bytes(&group) <= MAX_GROUP_BYTES {
        return fitting.push(group);
    }
    let half = group.len() / 2;
    let above = split_off(&mut group, half);
    fit_in_pages(group, fitting);
    fit_in_pages(above, fitting);
}

/// Keeps the first `count` patches along the widest axis, and returns the rest.
fn split_off(patches: &mut Vec<StoredPatch>, count: usize) -> Vec<StoredPatch> {
    let axis = widest_axis(patches.iter().map(|patch| patch.centre().into()));
    patches.select_nth_unstable_by(count, |a, b| a.centre()[axis].total_cmp(&b.centre()[axis]));
    let rest = patches.split_off(count);
    patches.shrink_to_fit();
    rest
}
