//! Decides which groups share a page, and the order of the pages.
//!
//! Each mesh is cut, from the root down, into a crown that goes into a root page, a neck of as many further levels as
//! fit one page, and single levels. Pages are ordered in those tiers, so that a page's parents all come before it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use vgeo_container::{Aabb, PAGE_BYTES, PageHeader};

use super::tiling::{self, Item};
use super::{Dag, GroupId};

/// The bytes of a page that groups can use. So many cluster records are fewer than a page may hold.
pub(super) const PAGE_ROOM: usize = PAGE_BYTES - size_of::<PageHeader>();

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Crown,
    Neck,
    Level(Reverse<u16>),
}

/// Groups of one mesh that go into a page together, parents first.
struct Bundle {
    groups: Vec<GroupId>,
    bytes: usize,
    /// Whether it is all that its mesh has in its tier. Only such bundles share a page with other meshes, since a
    /// page is resident only with the ancestors of all that it holds, and theirs are few.
    alone: bool,
}

/// Returns each page's groups, and how many of the pages are root pages. `meshes` lists groups by falling level.
pub(super) fn pack(dag: &Dag, meshes: &[Vec<GroupId>], sizes: &[usize]) -> (Vec<Vec<GroupId>>, u32) {
    // Root pages are pinned, so levels below the roots get only a share of one page between them.
    let crown_room = PAGE_ROOM / meshes.len().max(1);
    let cut: Vec<_> = meshes.par_iter().map(|groups| bundles(dag, groups, sizes, crown_room)).collect();
    let mut tiers: BTreeMap<Tier, Vec<Bundle>> = BTreeMap::new();
    for (tier, bundle) in cut.into_iter().flatten() {
        tiers.entry(tier).or_default().push(bundle);
    }
    let (mut pages, mut root_pages) = (Vec::new(), 0);
    for (tier, bundles) in tiers {
        share(bundles, &mut pages);
        if tier == Tier::Crown {
            root_pages = pages.len() as u32;
        }
    }
    (pages, root_pages)
}

fn bundles(dag: &Dag, groups: &[GroupId], sizes: &[usize], crown_room: usize) -> Vec<(Tier, Bundle)> {
    let bytes = |groups: &[GroupId]| groups.iter().map(|group| sizes[group.index()]).sum::<usize>();
    let mut levels = groups.chunk_by(|&a, &b| dag.group(a).level == dag.group(b).level).peekable();
    let mut bundles = Vec::new();
    for (tier, room) in [(Tier::Crown, crown_room.max(bytes(&groups[..1]))), (Tier::Neck, PAGE_ROOM)] {
        let mut bundle = Bundle { groups: Vec::new(), bytes: 0, alone: true };
        while let Some(level) = levels.next_if(|level| bundle.bytes + bytes(level) <= room) {
            bundle.groups.extend(level);
            bundle.bytes += bytes(level);
        }
        if !bundle.groups.is_empty() {
            bundles.push((tier, bundle));
        }
    }
    // From the finest level up, since a group's footprint takes in those of the pages that hold its children.
    let mut page_footprints: FxHashMap<GroupId, Aabb> = FxHashMap::default();
    for level in levels.rev() {
        let item = |&id: &GroupId| {
            let own = dag.group(id).aabb;
            let below = dag.children_of(id).iter().filter_map(|&child| page_footprints.get(&child?).copied());
            Item { id, centre: own.centre(), footprint: Aabb::round(below).union(&own), bytes: sizes[id.index()] }
        };
        let tiles = tiling::tile(&mut level.iter().map(item).collect::<Vec<_>>(), PAGE_ROOM);
        let (tier, alone) = (Tier::Level(Reverse(dag.group(level[0]).level)), tiles.len() == 1);
        for tile in tiles {
            let footprint = Aabb::round(tile.iter().map(|item| item.footprint));
            let groups: Vec<GroupId> = tile.iter().map(|item| item.id).collect();
            page_footprints.extend(groups.iter().map(|&group| (group, footprint)));
            bundles.push((tier, Bundle { bytes: bytes(&groups), groups, alone }));
        }
    }
    bundles
}

/// Appends a tier's pages. A bundle that may share goes into the fullest shared page that has room for it.
fn share(bundles: Vec<Bundle>, pages: &mut Vec<Vec<GroupId>>) {
    let mut room_and_page = BTreeSet::new();
    for bundle in bundles {
        if !bundle.alone {
            pages.push(bundle.groups);
            continue;
        }
        let (room, page) = room_and_page.range((bundle.bytes, 0)..).next().copied().unwrap_or_else(|| {
            pages.push(Vec::new());
            (PAGE_ROOM, pages.len() - 1)
        });
        room_and_page.remove(&(room, page));
        room_and_page.insert((room - bundle.bytes, page));
        pages[page].extend(bundle.groups);
    }
}
