//! The parts of the inputs that a capture's pictures need.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use glam::{DVec3, DVec4, Vec3};
use vgeo_container::{BvhNode, Container, PageId};
use vgeo_frame::{View, ViewOptions};
use vgeo_scene::surface::{children, corners, placed};
use vgeo_scene::{Camera, Foreshortening, Instance, Mode, Model, ModelId, Origin, World, frustum, path_of};
use vgeo_terrain::{Recipe, open_recipe};

use super::record::Input;
use super::{hex, sharing};
use crate::{Folder, MeasureError, Stage, terrain};

/// By content hash.
#[derive(Default)]
pub(super) struct Bundle {
    parts: BTreeMap<u64, Part>,
}

#[derive(Default)]
struct Part {
    pages: BTreeSet<PageId>,
    /// Of textures.
    tiles: BTreeSet<u32>,
    /// Whether the cut may have tested each BVH node.
    nodes: Vec<bool>,
}

pub(super) const PART_EXTENSION: &str = ".vgeo-part";

/// Names an input's files in the bundle. A terrain is kept whole, since any part of it may be needed to plan its tiles.
pub(super) fn keep_source(
    source: &str,
    model: &Model,
    input: &mut Input,
    folder: &mut Folder,
) -> Result<(), MeasureError> {
    let Some(terrain) = model.terrain() else {
        input.bundle = Some(file_name(model.content_hash()));
        return Ok(());
    };
    let (Origin { bytes, extension, models }, hash) = match terrain::recipe_of(source, terrain) {
        Some((recipe, origin)) => {
            let text = recipe.text_to_share(&sharing::name);
            // A recipe's hash follows the names of its models, so the copy has its own.
            let model = |nth: usize, _: &str| origin.models[nth].clone().ok_or_else(String::new);
            let hash = open_recipe(source, Recipe::parse(&text, &path_of(source))?, model).content_hash();
            (Origin { bytes: text.into_bytes(), ..origin }, hash)
        }
        None => {
            // So has a raster's, which has lost its notes.
            let origin = terrain.origin().map_err(MeasureError::writing(folder.path()))?;
            let hash = xxhash_rust::xxh3::xxh3_64(&origin.bytes);
            (origin, hash)
        }
    };
    let name: String = format!("{}.{extension}", hex(hash));
    // Two sources may hold the same.
    if !folder.has(&name) {
        folder.write(&name, |out| out.write_all(&bytes))?;
    }
    input.scatter = models.iter().map(|model| model.as_ref().map(|model| file_name(model.content_hash()))).collect();
    (input.bundle, input.content_hash) = (Some(name), Some(hex(hash)));
    Ok(())
}

fn file_name(content_hash: u64) -> String {
    hex(content_hash) + PART_EXTENSION
}

impl Bundle {
    /// Adds what a view that has just settled needs.
    pub fn add(&mut self, stage: &Stage, view: &View) {
        let world: &World = &stage.scene.world;
        let container = |model: ModelId| world.model(model).expect("what was just drawn has its model");
        for slot in stage.renderer.slots().flatten() {
            self.part(container(slot.model)).pages.insert(slot.page);
        }
        for slot in stage.renderer.texture_slots().flatten().filter(|slot| slot.is_wanted) {
            self.part(container(slot.model)).tiles.insert(slot.tile);
        }
        for reach in view.cuts().map(|options| Reach::new(world, options)) {
            for instance in world.instances().iter().flatten() {
                reach.mark(world, instance, &mut self.part(container(instance.model)).nodes);
            }
        }
    }

    pub fn write(mut self, world: &World, folder: &mut Folder) -> Result<(), MeasureError> {
        // Tiles are made again from their terrain.
        for (_, container) in world.models().filter(|(_, container)| !container.placements().is_empty()) {
            let Some(Part { pages, tiles, nodes }) = self.parts.remove(&container.content_hash()) else { continue };
            let has_page = |page: PageId| page.0 < container.root_pages() || pages.contains(&page);
            let has_tile = |tile: u32| tiles.contains(&tile);
            let name: String = file_name(container.content_hash());
            folder.write(&name, |out| container.write_excerpt(out, has_page, has_tile, |node| nodes[node]))?;
        }
        Ok(())
    }

    fn part(&mut self, container: &Container) -> &mut Part {
        let new = || Part { nodes: vec![false; container.nodes().len()], ..Part::default() };
        self.parts.entry(container.content_hash()).or_insert_with(new)
    }
}

/// Which BVH nodes a view's cut could go into. It errs widely towards yes, so that it need not round as the GPU does.
struct Reach<'a> {
    options: &'a ViewOptions,
    culling: Camera,
    detail: Camera,
    planes: [DVec4; 5],
}

impl<'a> Reach<'a> {
    fn new(world: &World, options: &'a ViewOptions) -> Self {
        let culling: Camera = options.cull_camera.unwrap_or(options.camera);
        let planes = options.cut_planes(frustum::near(&culling, world));
        Self {
            options,
            culling,
            detail: options.lod_camera.unwrap_or(culling),
            planes: planes.map(|plane| plane.as_dvec4()),
        }
    }

    fn mark(&self, world: &World, instance: &Instance, tested: &mut [bool]) {
        let ((container, world_from_mesh), rules) = (placed(world, instance), world.rules(instance.object));
        let (settings, scale): (_, f64) = (&self.options.settings, instance.scale.into());
        let culls: bool = settings.cull_enabled && rules.culling && self.options.mode != Mode::Culled;
        let margin: f64 = 0.01 + f64::from(rules.preload_degrees.unwrap_or(settings.stream_preload)).to_radians().sin();
        let is_outside = |centre: DVec3, radius: f64| {
            let centre: DVec3 = world_from_mesh.transform_point3(centre) - self.culling.eye;
            let slack: f64 = radius * scale + margin * (centre.length() + 2.0 * radius * scale);
            self.planes.iter().any(|plane| plane.dot(centre.extend(1.0)) < -slack)
        };
        let foreshortening = Foreshortening::new(&self.detail, self.options.cut_size(), settings);
        let opens = |node: &BvhNode| {
            let (centre, radius): (DVec3, f64) = (Vec3::from(node.sphere.centre).as_dvec3(), node.sphere.radius.into());
            let range =
                foreshortening.range(world_from_mesh.transform_point3(centre) - self.detail.eye, radius * scale * 1.01);
            let size: f64 =
                f64::from(node.error.max(node.distance)) * scale * self.detail.focal_px(self.options.cut_size()[1]);
            let [min, max] = corners(&node.aabb);
            let is_culled: bool = settings.cull_sphere && is_outside(centre, radius)
                || settings.cull_box && is_outside(min.midpoint(max), min.distance(max) / 2.0);
            size >= 0.5 * f64::from(settings.lod_threshold) * if self.detail.is_orthographic() { 1.0 } else { range }
                && !(culls && is_culled)
        };
        let mut stack: Vec<usize> = vec![container.meshes()[instance.mesh as usize].bvh_root as usize];
        let root: usize = stack[0];
        while let Some(at) = stack.pop() {
            let node: &BvhNode = &container.nodes()[at];
            tested[at] = true;
            if at == root || opens(node) {
                stack.extend((node.link as usize..).take(children(container, node).len()));
            }
        }
    }
}
