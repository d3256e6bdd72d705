//! Where the world has just changed, for what is kept from frame to frame.

use glam::{DVec3, DVec4};
use vgeo_container::Aabb;
use vgeo_scene::surface::corners;
use vgeo_scene::{Changes, World};

/// A change of more instances counts as one of everything.
const MOST_LISTED: usize = 4096;

#[derive(Default)]
pub(crate) struct Touched {
    /// The world's version before and after the last change that an update took.
    versions: [u64; 2],
    /// Round each instance that it changed, as it was and as it is.
    spheres: Vec<DVec4>,
    is_everywhere: bool,
    /// It only exchanged parts of a terrain, which moves nothing by more than its error.
    is_of_terrain: bool,
    /// With a radius of 0 for one that is gone.
    of_instances: Vec<DVec4>,
}

/// The centre and radius, in the world, of bounds that are relative to `origin`.
pub(crate) fn sphere_round(origin: DVec3, bounds: &Aabb) -> DVec4 {
    let [lower, upper] = corners(bounds);
    (origin + lower.midpoint(upper)).extend(lower.distance(upper) / 2.0)
}

impl Touched {
    pub fn take(&mut self, world: &World, changes: &Changes) {
        self.versions = [self.versions[1], world.version()];
        self.is_everywhere = !changes.objects.is_empty() || changes.instances.len() > MOST_LISTED;
        self.spheres.clear();
        self.of_instances.resize(world.instances().len(), DVec4::ZERO);
        for &index in &changes.instances {
            let instance = world.instances()[index as usize].as_ref();
            let now =
                instance.map_or(DVec4::ZERO, |it| sphere_round(world.blocks()[it.block as usize].origin, &it.bounds));
            let both = [std::mem::replace(&mut self.of_instances[index as usize], now), now];
            self.spheres.extend(both.into_iter().filter(|sphere| sphere.w > 0.0 && !self.is_everywhere));
        }
        let mut changed = changes.instances.iter().flat_map(|&index| &world.instances()[index as usize]).peekable();
        self.is_of_terrain =
            changes.objects.is_empty() && changed.peek().is_some() && changed.all(|it| it.in_terrain.is_some());
    }

    /// Whether anything in a region may have changed since the world had a version.
    pub fn has_touched(&self, since: u64, meets: impl Fn(DVec4) -> bool) -> bool {
        let is_met = || self.is_everywhere || self.spheres.iter().copied().any(meets);
        since != self.versions[1] && (since != self.versions[0] || is_met())
    }

    /// Whether anything but a terrain's tiles may have.
    pub fn has_moved(&self, since: u64) -> bool {
        since != self.versions[1] && (since != self.versions[0] || !self.is_of_terrain)
    }
}
