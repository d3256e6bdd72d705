//! The surface that an object would stand on.

use glam::DVec3;
use vgeo_frame::Section;
use vgeo_scene::{Hit, Instance, ObjectId, TerrainPart, World};

use crate::MeasureError;

/// A point of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    /// Where it is.
    pub point: DVec3,
    /// Of unit length, and on the side that the ray came from.
    pub normal: DVec3,
    /// It is a terrain's water.
    pub is_water: bool,
    /// What it is of.
    pub object: ObjectId,
}

/// The surfaces of a world that something can be put on: all that is drawn but what a terrain scatters.
pub struct Ground<'a> {
    /// A terrain counts once it has been drawn.
    pub world: &'a World,
    /// What these cut away does not count.
    pub sections: &'a [Section],
    /// Nor do the objects whose category shares no bit with this.
    pub categories: u32,
    /// Nor those that fail this.
    pub counts: &'a dyn Fn(ObjectId) -> bool,
}

impl Ground<'_> {
    /// The first point of the finest level that a ray meets.
    pub fn along(&self, origin: DVec3, direction: DVec3) -> Result<Option<Landing>, MeasureError> {
        let [first, last] = kept_steps(self.sections, origin, direction);
        let origin = origin + direction * first;
        let counts = |it: &Instance| it.in_terrain != Some(TerrainPart::Scatter) && (self.counts)(it.object);
        let hit = self.world.query(self.categories).filter(&counts).cast_ray(origin, direction)?;
        Ok(hit.filter(|hit| first + hit.steps <= last).and_then(|Hit { steps, instance, normal, .. }| {
            let instance = self.world.instances()[instance as usize].as_ref()?;
            let drawn = Landing { point: origin + direction * steps, normal, is_water: false, object: instance.object };
            self.on_terrain(instance, drawn).or(Some(drawn))
        }))
    }

    /// Whether a thing of this size can stand there: on something much wider, and clear of all other objects.
    pub fn has_room(&self, on: &Landing, size: DVec3) -> Result<bool, MeasureError> {
        let half = DVec3::splat(size.x.max(size.z) / 2.0).with_y(0.0);
        let is_wide = self
            .world
            .object_bounds(on.object)
            .is_some_and(|[min, max]| (max - min).with_y(0.0).max_element() > 6.0 * half.x);
        let is_other = |it: &Instance| it.in_terrain.is_none() && it.object != on.object && (self.counts)(it.object);
        let room = [on.point - half + DVec3::Y * size.y / 4.0, on.point + half + DVec3::Y * size.y];
        Ok(is_wide && self.world.query(self.categories).filter(&is_other).overlap_box(room)?.is_empty())
    }

    /// A tile is only as fine as the view needs, so the terrain itself is asked, unless it is more than heights here.
    fn on_terrain(&self, tile: &Instance, drawn: Landing) -> Option<Landing> {
        let near = drawn.point;
        let object = self.world.object(tile.object)?;
        let (terrain, survey) = (self.world.kind(object.model?)?.terrain()?, object.terrain.unwrap_or_default());
        let (at, width) = (near - object.position, f64::from(tile.bounds.max[0] - tile.bounds.min[0]));
        let height = |by: DVec3| terrain.surface(&survey, at.x + by.x, at.z + by.z);
        let y = height(DVec3::ZERO).filter(|y| (y - at.y).abs() < width / 8.0)?;
        let is_water = terrain.is_water(&survey, at.x, at.z);
        if matches!(tile.in_terrain, Some(TerrainPart::Tile { is_near: true, .. })) {
            return Some(Landing { is_water, ..drawn });
        }
        let step = (width / 64.0).min(1.0);
        let slope = |way: DVec3| Some((height(way * step)? - height(way * -step)?) / (2.0 * step));
        Some(Landing {
            point: near.with_y(y + object.position.y),
            normal: DVec3::new(-slope(DVec3::X)?, 1.0, -slope(DVec3::Z)?).normalize(),
            is_water,
            ..drawn
        })
    }
}

/// The first and the last step of a ray that some sections keep. The last is less if they keep none.
pub(crate) fn kept_steps(sections: &[Section], origin: DVec3, direction: DVec3) -> [f64; 2] {
    sections.iter().fold([0.0, f64::INFINITY], |[first, last], section| {
        let normal = section.normal.as_dvec3();
        let (height, rise) = (normal.dot(origin - section.point), normal.dot(direction));
        match rise {
            0.0 => [first, if height < 0.0 { -1.0 } else { last }],
            ..0.0 => [first, last.min(-height / rise)],
            _ => [first.max(-height / rise), last],
        }
    })
}
