//! The most that one renderer can index. `docs/limits.md` lists these for users.

use vgeo_container::Container;
use vgeo_scene::World;
use vgeo_shaders::constants::{MAX_LIST, NO_SLOT};
use vgeo_shaders::layout::{Demand, Impostor, Material, Texture};

use crate::RenderError;

/// The bytes of a buffer that every device can bind.
const BINDABLE: usize = 128 << 20;

/// Something that all of a world's containers have between them.
pub(crate) struct Limit {
    what: &'static str,
    pub most: u32,
    count: fn(&Container) -> usize,
}

/// The tables that the models share.
pub(crate) const TABLES: [Limit; 6] = [
    // These are reached by address, and not bound.
    Limit { what: "BVH nodes", most: 1 << 30, count: |container| container.nodes().len() },
    Limit::bound::<Demand>("pages", 1 << 23, |container| container.page_count() as usize),
    // Each has a `Mesh` too, which is smaller.
    Limit::bound::<Impostor>("meshes", 1 << 21, |container| container.meshes().len()),
    Limit::bound::<Texture>("textures", 1 << 20, |container| container.textures().len()),
    Limit::bound::<Material>("materials", 1 << 18, |container| container.materials().len()),
    Limit::bound::<u32>("tiles of textures", 1 << 25, Container::tile_count),
];

/// Each takes a slot for good.
const ROOT_PAGES: Limit = Limit { what: "root pages", most: NO_SLOT, count: |it| it.root_pages() as usize };

impl Limit {
    const fn bound<Entry>(what: &'static str, most: u32, count: fn(&Container) -> usize) -> Self {
        assert!(most as usize * size_of::<Entry>() <= BINDABLE);
        Self { what, most, count }
    }

    /// What a container takes. A range cannot be empty.
    pub fn share(&self, container: &Container) -> u32 {
        (self.count)(container).max(1) as u32
    }

    pub fn refusal(&self) -> RenderError {
        RenderError::TooMany { what: self.what, limit: self.most }
    }
}

/// Reads no page, and allocates nothing.
pub(crate) fn check_models(world: &World) -> Result<(), RenderError> {
    let total = |limit: &Limit| world.models().map(|(_, container)| u64::from(limit.share(container))).sum::<u64>();
    let passed: Option<&Limit> = TABLES.iter().chain([&ROOT_PAGES]).find(|limit| total(limit) > limit.most.into());
    passed.map_or(Ok(()), |limit| Err(limit.refusal()))
}

/// The last rescue of a cut draws the roots, so its lists must have room for those.
pub(crate) fn check_instances(world: &World) -> Result<(), RenderError> {
    let (count, limit) = (world.root_clusters(), MAX_LIST);
    (count <= limit.into()).then_some(()).ok_or_else(|| {
        let worst = world.with_most_root_clusters().map(|object| object.source.clone()).filter(|name| !name.is_empty());
        RenderError::TooManyRoots { count, limit, worst: worst.unwrap_or("one object".into()) }
    })
}
