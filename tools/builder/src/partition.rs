//! Gathers a level's patches into groups.

use std::io;

use meshopt::VertexDataAdapter;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::hierarchy::Waiting;
use crate::pages::MAX_GROUP_BYTES;
use crate::split::widest_axis;

/// The most patches whose borders are in memory together, in one thread.
const BLOCK_PATCHES: usize = 4096;

/// Groups of about `size` patches, in spatial order. Patches with a long border in common go together first, and so
/// what the level below had to lock lies inside a group now.
pub(crate) fn partition(mut patches: Vec<Waiting>, size: usize, level: u16) -> io::Result<Vec<Vec<Waiting>>> {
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

    let borders: Vec<_> = patches.par_iter().map(|waiting| waiting.patch.shared()).collect::<io::Result<_>>()?;
    let mut numbers = FxHashMap::default();
    let (mut positions, mut indices, mut counts) = (Vec::<[f32; 3]>::new(), Vec::new(), Vec::new());
    for (waiting, border) in patches.iter().zip(borders) {
        counts.push(border.len() as u32 + 1);
        indices.push(positions.len() as u32);
        positions.push(waiting.patch.centre());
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

    let mut groups: Vec<Vec<Waiting>> = (0..count).map(|_| Vec::new()).collect();
    for (waiting, group) in patches.into_iter().zip(group_of) {
        groups[group as usize].push(waiting);
    }
    let mut fitting = Vec::with_capacity(count);
    groups.into_iter().for_each(|group| fit_in_pages(group, &mut fitting));
    Ok(fitting)
}

pub(crate) fn page_bytes(patches: &[Waiting]) -> usize {
    patches.iter().map(|waiting| waiting.patch.page_bytes as usize).sum()
}

fn fit_in_pages(mut group: Vec<Waiting>, fitting: &mut Vec<Vec<Waiting>>) {
    if page_bytes(&group) <= MAX_GROUP_BYTES {
        return fitting.push(group);
    }
    let half = group.len() / 2;
    let above = split_off(&mut group, half);
    fit_in_pages(group, fitting);
    fit_in_pages(above, fitting);
}

/// Keeps the first `count` patches along the widest axis, and returns the rest.
fn split_off(patches: &mut Vec<Waiting>, count: usize) -> Vec<Waiting> {
    let axis = widest_axis(patches.iter().map(|waiting| waiting.patch.centre().into()));
    patches.select_nth_unstable_by(count, |a, b| a.patch.centre()[axis].total_cmp(&b.patch.centre()[axis]));
    let rest = patches.split_off(count);
    patches.shrink_to_fit();
    rest
}
