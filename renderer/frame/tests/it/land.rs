//! Small terrains, and what a world holds of their tiles.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_container::{Container, PageId};
use vgeo_scene::{Camera, Instance, ObjectId, Survey, TerrainPart, TerrainReport};
use vgeo_terrain::{Field, Recipe, open_raster, open_recipe};

use crate::models::{PEBBLE, scratch};
use crate::rays::Triangle;
use crate::rig::Rig;

/// Mountains without end, and no sea.
pub const ALPS: &str = "[world]\nseed = 3\nview_distance = 3000\n[mountains]\nheight = 500\nwavelength = 900\n";

pub fn recipe(text: &str) -> (Rig, Field) {
    let recipe = Recipe::parse(text, Path::new("land.toml")).unwrap();
    let field = Field::new(&recipe);
    let mut rig = Rig::with(&Arc::new(open_recipe("land", recipe, |_, _| Ok(PEBBLE.container.clone()))));
    rig.set("stream.slots=2048");
    (rig, field)
}

/// The built-in island, bare.
pub fn island() -> (Rig, Field, Recipe) {
    let mut rig = Rig::with(&Arc::new(open_recipe("island", Recipe::island(), |_, _| Err("left out".into()))));
    rig.set("stream.slots=2048");
    (rig, Field::new(&Recipe::island()), Recipe::island())
}

/// A 16-bit PNG as a terrain, with the triangles between its samples. A sample of `None` has no data.
pub fn raster(
    name: &str,
    [width, depth]: [u32; 2],
    survey: Survey,
    sample: impl Fn(u32, u32) -> Option<u16>,
) -> (Rig, Vec<Triangle>) {
    let path = scratch(&format!("{name}.png"));
    let texel = |x, z| image::LumaA(sample(x, z).map_or([0, 0], |value| [value, u16::MAX]));
    image::ImageBuffer::from_fn(width, depth, texel).save(&path).unwrap();
    (raster_at(&path, survey), triangles([width, depth], survey, sample))
}

pub fn raster_at(path: &Path, survey: Survey) -> Rig {
    let mut rig = Rig::new();
    rig.add(&Arc::new(open_raster(path).unwrap()), |object| object.terrain = Some(survey));
    rig.set("stream.slots=2048");
    rig
}

pub fn triangles([width, depth]: [u32; 2], survey: Survey, sample: impl Fn(u32, u32) -> Option<u16>) -> Vec<Triangle> {
    let ([low, high], spacing) = (survey.height_range.unwrap(), survey.spacing.unwrap());
    let at = |x: u32, z: u32| {
        let y = low + (high - low) * f64::from(sample(x, z)?) / 65_535.0;
        Some(DVec3::new(f64::from(x) * spacing, y, f64::from(z) * spacing))
    };
    let quads = (0..depth - 1).flat_map(|z| (0..width - 1).map(move |x| (x, z)));
    let both = quads.flat_map(|(x, z)| [[(x, z), (x, z + 1), (x + 1, z)], [(x + 1, z), (x, z + 1), (x + 1, z + 1)]]);
    both.filter_map(|[a, b, c]| Some([at(a.0, a.1)?, at(b.0, b.1)?, at(c.0, c.1)?])).collect()
}

/// This high over the ground or the sea, looking along a bearing and a little down.
pub fn over(field: &Field, at: DVec2, height: f64, radians: f64) -> Camera {
    let eye = DVec3::new(at.x, field.height(at.x, at.y) + field.water_depth(at.x, at.y) + height, at.y);
    Camera::looking_at(eye, eye + DVec3::new(radians.cos(), -0.15, radians.sin()) * 100.0)
}

/// A tile that owns its ground, as its instances and their vertices show it.
pub struct Owner {
    pub level: u8,
    pub area: [DVec2; 2],
    pub container: Arc<Container>,
    pub origin: DVec3,
    /// The box of each skirt.
    pub skirts: Vec<[DVec3; 2]>,
}

impl Owner {
    /// Of its ground alone.
    pub fn triangles(&self) -> Vec<Triangle> {
        let page = self.container.read_page(PageId(0)).unwrap();
        let ground = page.groups()[0].clusters().filter(|&nth| page.clusters()[nth].material == 0);
        let placed = |geometry: vgeo_container::Geometry| {
            let corner = |at: u8| geometry.position(at.into()).as_dvec3() + self.origin;
            geometry.triangles.iter().map(|corners| corners.map(corner)).collect::<Vec<_>>()
        };
        ground.flat_map(|nth| placed(page.geometry(nth))).collect()
    }

    pub fn holds(&self, at: DVec2) -> bool {
        at.cmpge(self.area[0]).all() && at.cmplt(self.area[1]).all()
    }

    /// The border that it shares with another, if that is longer than a point.
    pub fn border(&self, other: &Self) -> Option<[DVec2; 2]> {
        let (low, high) = (self.area[0].max(other.area[0]), self.area[1].min(other.area[1]));
        ((high - low).min_element() == 0.0 && low != high).then_some([low, high])
    }
}

impl Rig {
    /// For a recipe with no features.
    pub fn owners(&self) -> Vec<Owner> {
        let mut owners: BTreeMap<_, Vec<&Instance>> = BTreeMap::new();
        self.parts(|part| part != TerrainPart::Scatter)
            .into_iter()
            .for_each(|it| owners.entry(it.model).or_default().push(it));
        let owner = |mut instances: Vec<&Instance>| {
            instances.sort_by_key(|instance| instance.mesh);
            let (first, container) = (instances[0], self.world.model(instances[0].model).unwrap().clone());
            let Some(TerrainPart::Tile { level, .. }) = first.in_terrain else { unreachable!() };
            let mut boxes = instances.iter().map(|instance| {
                let aabb = container.meshes()[instance.mesh as usize].aabb;
                [aabb.min, aabb.max].map(|corner| glam::Vec3::from(corner).as_dvec3() + instance.position)
            });
            let area = boxes.next().unwrap().map(|corner| corner.xz());
            Owner { level, area, skirts: boxes.collect(), origin: first.position, container }
        };
        owners.into_values().map(owner).collect()
    }

    pub fn parts(&self, wanted: impl Fn(TerrainPart) -> bool) -> Vec<&Instance> {
        self.world.instances().iter().flatten().filter(|instance| instance.in_terrain.is_some_and(&wanted)).collect()
    }

    pub fn terrain(&self) -> (ObjectId, TerrainReport) {
        self.world.terrain_reports().map(|(id, report)| (id, report.clone())).next().unwrap()
    }

    /// The pixels that show the backdrop though their rays go under the ground within `range`.
    pub fn sky_in_ground(&mut self, field: &Field, range: f64) -> usize {
        let (camera, size) = (self.view.options.camera, self.view.options.size);
        let is_hole = |&(at, &depth): &(u32, &f32)| {
            let (origin, ray) = camera.ray(size, [f64::from(at % size[0]) + 0.5, f64::from(at / size[0]) + 0.5]);
            let end = origin + ray.normalize() * range;
            // A coarse tile may cut a peak off, but none lies lower than the lowest ground.
            depth == 0.0 && end.y < field.sea_level().unwrap_or(-60.0)
        };
        (0..).zip(&self.depth()).filter(is_hole).count()
    }

    /// The pixels that show the backdrop under a pixel that does not. Seen upright, heights alone have none.
    pub fn sky_under_ground(&mut self) -> usize {
        let (width, depth) = (self.view.options.size[0] as usize, self.depth());
        (width..depth.len()).filter(|&at| depth[at] == 0.0 && depth[at - width] != 0.0).count()
    }
}
