//! Decoded clusters, kept while they are in use and a while after.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use vgeo_container::{ClusterRecord, ContainerError, Geometry, GroupRecord, Page, PageId};
use vgeo_scene::surface::Triangle;
use vgeo_scene::{ModelId, World};

use super::tree::{Bounds, Tree, round};

/// Pages in each of the cache's two generations. A page takes about 200 KiB here.
const GENERATION: usize = 1024;
/// Pages that one worker keeps at hand.
const AT_HAND: usize = 64;

type Key = (ModelId, PageId);
type Pages = HashMap<Key, Arc<Decoded>>;

/// A cluster's triangles. Its bounds come from them, since those of its record are what is being audited.
pub(super) struct Patch {
    pub record: ClusterRecord,
    pub bounds: Bounds,
    /// With no attribute but its parts.
    geometry: Geometry,
    tree: OnceLock<Tree>,
}

pub(super) struct Decoded {
    /// The patches of each group, and the box round them.
    pub groups: Vec<(Range<usize>, Bounds)>,
    pub patches: Vec<Patch>,
}

impl Patch {
    fn new(page: &Page, cluster: usize) -> Self {
        let Geometry { step, positions, triangles, parts, .. } = page.geometry(cluster);
        let geometry = Geometry { step, positions, triangles, parts, ..Geometry::default() };
        let bounds = round((0..geometry.positions.len()).map(|vertex| [geometry.position(vertex); 2]));
        Self { record: page.clusters()[cluster], bounds, geometry, tree: OnceLock::new() }
    }

    pub fn triangle(&self, index: usize) -> Triangle {
        self.geometry.triangles[index].map(|corner| self.geometry.position(corner.into()).as_dvec3())
    }

    pub fn part(&self, triangle: usize) -> Option<u32> {
        self.geometry.part_of(self.geometry.triangles[triangle])
    }

    pub fn tree(&self) -> &Tree {
        let bounds = |triangle: &[u8; 3]| round(triangle.map(|corner| [self.geometry.position(corner.into()); 2]));
        self.tree.get_or_init(|| Tree::new(&self.geometry.triangles.iter().map(bounds).collect::<Vec<Bounds>>()))
    }
}

/// The newer generation, then the older, which goes when the newer is full.
#[derive(Default)]
pub(super) struct Cache(Mutex<[Pages; 2]>);

/// One worker's way into the cache.
pub(super) struct Reader<'a> {
    world: &'a World,
    cache: &'a Cache,
    at_hand: Vec<(Key, Arc<Decoded>)>,
}

impl<'a> Reader<'a> {
    pub fn new(world: &'a World, cache: &'a Cache) -> Self {
        Self { world, cache, at_hand: Vec::new() }
    }

    pub fn page(&mut self, key: Key) -> Result<Arc<Decoded>, ContainerError> {
        if let Some((_, decoded)) = self.at_hand.iter().rfind(|(known, _)| *known == key) {
            return Ok(decoded.clone());
        }
        let lock = || self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let kept: Option<Arc<Decoded>> = lock().iter().find_map(|generation| generation.get(&key).cloned());
        let decoded: Arc<Decoded> = kept.map_or_else(|| self.decode(key), Ok)?;
        let mut generations = lock();
        generations[0].insert(key, decoded.clone());
        if generations[0].len() >= GENERATION {
            generations[1] = std::mem::take(&mut generations[0]);
        }
        if self.at_hand.len() == AT_HAND {
            self.at_hand.clear();
        }
        self.at_hand.push((key, decoded.clone()));
        Ok(decoded)
    }

    fn decode(&self, (model, page): Key) -> Result<Arc<Decoded>, ContainerError> {
        let page: Page = self.world.model(model).expect("a live instance has a model").read_page(page)?;
        let patches: Vec<Patch> = (0..page.clusters().len()).map(|cluster| Patch::new(&page, cluster)).collect();
        let group =
            |group: &GroupRecord| (group.clusters(), round(patches[group.clusters()].iter().map(|patch| patch.bounds)));
        Ok(Arc::new(Decoded { groups: page.groups().iter().map(group).collect(), patches }))
    }
}
