//! Rasters of one map, laid side by side and joined. A scene keeps only their positions, and the joins follow from those.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};
use vgeo_scene::{Model, Object, Site, Surroundings, Terrain, World};

/// A map in degrees, or a Mercator map, has another scale at each latitude. Past this ratio, a raster keeps its own.
const MAX_STRETCH: f64 = 1.5;

/// An object of a raster that knows its place, and whose scale the scene leaves to the file.
struct Sheet<'a> {
    object: &'a Object,
    terrain: &'a Terrain,
    site: Site,
}

impl Sheet<'_> {
    /// Where a raster lies in the world if it is on this one's map.
    fn position_of(&self, other: &Site) -> Option<DVec3> {
        let away = (other.corner - self.site.corner) * self.site.metres;
        (other.system == self.site.system).then(|| self.object.position + DVec3::new(away.x, 0.0, -away.y))
    }

    fn holds_in_place(&self, other: &Sheet) -> bool {
        let slack = (other.site.step * other.site.metres).abs().min_element() / 100.0;
        let stretch = other.site.metres / self.site.metres;
        self.position_of(&other.site).is_some_and(|position| position.distance(other.object.position) <= slack)
            && stretch.max(stretch.recip()).max_element() <= MAX_STRETCH
    }
}

fn sheets(world: &World) -> impl Iterator<Item = Sheet<'_>> {
    world.objects().filter_map(|(_, object)| {
        object.terrain.filter(|survey| survey.spacing.is_none() && survey.height_range.is_none())?;
        let terrain = world.kind(object.model?)?.terrain()?;
        Some(Sheet { object, terrain, site: terrain.site()? })
    })
}

/// Where a raster belongs, by the first one in the world that is on the same map. If all are on other maps, it would lie on
/// top of them, and the error is the source of one.
pub(crate) fn position_on_map(world: &World, model: &Model) -> Result<Option<DVec3>, String> {
    let Some(site) = model.terrain().and_then(|terrain| terrain.site()) else { return Ok(None) };
    match sheets(world).find_map(|sheet| sheet.position_of(&site)) {
        None => sheets(world).next().map_or(Ok(None), |sheet| Err(sheet.object.source.clone())),
        found => Ok(found),
    }
}

/// The sources whose rasters must change to meet their neighbours, each with its new model.
pub(crate) fn joins(world: &World) -> Vec<(String, Model)> {
    let (mut mosaics, mut shaped) = (Vec::<Vec<Sheet>>::new(), BTreeSet::new());
    for sheet in sheets(world) {
        // The objects of one source share its model, which the first of them shapes.
        if !shaped.insert(sheet.object.model) {
            continue;
        }
        match mosaics.iter_mut().find(|mosaic| mosaic[0].holds_in_place(&sheet)) {
            Some(mosaic) => mosaic.push(sheet),
            None => mosaics.push(vec![sheet]),
        }
    }
    let mut changed = Vec::new();
    for mosaic in &mosaics {
        let heights = mosaic.iter().flat_map(|sheet| sheet.site.heights);
        let heights = heights.fold([f64::MAX, f64::MIN], |[least, most], it| [least.min(it), most.max(it)]);
        // A raster that reaches this one's edge already leaves no gap, and neither does this one itself.
        let height_beyond = |edge: DVec2, beyond: DVec2| {
            let mut apart = mosaic.iter().filter(|sheet| !sheet.site.spans(edge));
            apart.find_map(|sheet| sheet.terrain.height_on_map(beyond))
        };
        let around = Surroundings { metres: mosaic[0].site.metres, heights, height_beyond: &height_beyond };
        let joined = |sheet: &Sheet| Some((sheet.object.source.clone(), sheet.terrain.joined(&around)?.into()));
        changed.extend(mosaic.iter().filter_map(joined));
    }
    changed
}
