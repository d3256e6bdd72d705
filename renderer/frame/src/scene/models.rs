//! The world's containers, and where the parts of each lie in the tables that all share.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use range_alloc::RangeAllocator;
use vgeo_container::{Alpha, BvhNode, Container};
use vgeo_gpu::{GpuError, Graph};
use vgeo_scene::{Instance, ModelId, ObjectId, World};
use vgeo_shaders::constants::{IN_PAGE_BITS, NONE};
use vgeo_shaders::layout::{Material, Mesh};

use crate::RenderError;
use crate::scene::limits::TABLES;
use crate::scene::materials::{may_be_outline, packed, texturing};
use crate::scene::solids::solids;
use crate::scene::store::Store;

pub(crate) struct Model {
    pub id: ModelId,
    pub container: Arc<Container>,
    /// In each of [`TABLES`].
    ranges: [Range<u32>; 6],
    /// Whether any of its meshes is a solid, once a view with caps has asked.
    has_solids: Option<bool>,
}

impl Model {
    pub fn first_page(&self) -> u32 {
        self.ranges[1].start
    }

    pub fn pages(&self) -> Range<u32> {
        self.first_page()..self.first_page() + self.container.page_count()
    }

    pub fn first_mesh(&self) -> u32 {
        self.ranges[2].start
    }

    pub fn first_texture(&self) -> u32 {
        self.ranges[3].start
    }

    /// Those of its textures.
    pub fn tiles(&self) -> Range<u32> {
        self.ranges[5].start..self.ranges[5].start + self.container.tile_count() as u32
    }
}

/// What the models have between them, so that a frame can leave out the passes that nothing needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Features {
    pub masks: bool,
    pub blending: bool,
    pub one_sided: bool,
    /// Some of those stay one-sided in a shadow view.
    pub outlines: bool,
    pub two_sided: bool,
    pub textures: bool,
    /// The `TEXTURING_` bits that their materials need.
    pub texturing: u32,
    /// For each root cluster; 0 if no mesh has an impostor.
    pub impostor_entries: u32,
    pub edited_parts: bool,
    /// Of the meshes that have been looked at.
    pub solids: bool,
    pub bvh_depth: u32,
}

pub(crate) struct Models {
    /// By the index of their ids.
    list: Vec<Option<Model>>,
    spaces: [RangeAllocator<u32>; 6],
    pub features: Features,
    pub nodes: Store,
    pub meshes: Store,
    pub materials: Store,
    pub solids: Store,
    /// The copy of its model's materials that each object has which edits any.
    edited_materials: HashMap<ObjectId, Range<u32>>,
}

impl Models {
    pub fn new() -> Self {
        Self {
            list: Vec::new(),
            spaces: TABLES.map(|table| RangeAllocator::new(0..table.most)),
            features: Features::default(),
            nodes: Store::default(),
            meshes: Store::default(),
            materials: Store::default(),
            solids: Store::default(),
            edited_materials: HashMap::new(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Model> {
        self.list.iter().flatten()
    }

    pub fn textured(&self) -> impl Iterator<Item = &Model> {
        self.iter().filter(|model| !model.container.textures().is_empty())
    }

    /// One past the last tile of any texture.
    pub fn tile_count(&self) -> u32 {
        self.textured().map(|model| model.tiles().end).max().unwrap_or(0)
    }

    pub fn get(&self, id: ModelId) -> Option<&Model> {
        self.list.get(id.index())?.as_ref()
    }

    /// An instance's index into `meshes`.
    pub fn mesh_of(&self, instance: &Instance) -> u32 {
        self.get(instance.model).expect("models are added first").first_mesh() + instance.mesh
    }

    /// One past the greatest such index that there has been.
    pub fn mesh_count(&self) -> usize {
        self.meshes.get().map_or(0, |buffer| buffer.size() as usize / size_of::<Mesh>())
    }

    /// Takes out the models that fail a test, and gives them back.
    pub fn retain(&mut self, keep: impl Fn(&Model) -> bool) -> Vec<Model> {
        let gone: Vec<Model> = self.list.iter_mut().filter_map(|slot| slot.take_if(|model| !keep(model))).collect();
        for model in &gone {
            std::iter::zip(&mut self.spaces, model.ranges.clone()).for_each(|(space, range)| space.free_range(range));
        }
        let solids = self.iter().any(|model| model.has_solids == Some(true));
        self.features = self
            .iter()
            .fold(Features { solids, ..Features::default() }, |features, model| features.with(&model.container));
        gone
    }

    /// Gives each table a buffer, even with no model.
    pub fn reserve(&mut self, graph: &mut Graph) -> Result<(), GpuError> {
        self.nodes.reserve::<BvhNode>(graph, "BVH nodes", 1)?;
        self.meshes.reserve::<Mesh>(graph, "meshes", 1)?;
        self.materials.reserve::<Material>(graph, "materials", 1)
    }

    /// Finds room for a container's tables, and uploads them.
    pub fn add(&mut self, graph: &mut Graph, id: ModelId, container: &Arc<Container>) -> Result<(), RenderError> {
        let (nodes, meshes, materials) = (container.nodes(), container.meshes(), container.materials());
        let mut ranges: [Range<u32>; 6] = Default::default();
        for ((table, space), range) in TABLES.iter().zip(&mut self.spaces).zip(&mut ranges) {
            // The totals fit, so only gaps can fail this, and the next frame starts again with none.
            *range = space.allocate_range(table.share(container)).map_err(|_| table.refusal())?;
        }
        let [first_node, first_page, first_mesh, first_texture, first_material, _] =
            ranges.clone().map(|range| range.start);
        let meshes = meshes.iter().map(|mesh| Mesh {
            first_page,
            first_node,
            first_material,
            root_node: mesh.bvh_root,
            root_group: mesh.root_page.0 << IN_PAGE_BITS | u32::from(mesh.root_group),
            rounding: mesh.rounding,
        });
        let materials: Vec<Material> =
            materials.iter().map(|material| packed(material, container.textures(), first_texture)).collect();
        self.nodes.reserve::<BvhNode>(graph, "BVH nodes", ranges[0].end as usize)?;
        self.nodes.write(graph, first_node as usize, nodes)?;
        self.meshes.reserve::<Mesh>(graph, "meshes", ranges[2].end as usize)?;
        self.meshes.write(graph, first_mesh as usize, &meshes.collect::<Vec<Mesh>>())?;
        self.materials.reserve::<Material>(graph, "materials", ranges[4].end as usize)?;
        self.materials.write(graph, first_material as usize, &materials)?;

        self.features = self.features.with(container);
        self.list.resize_with(self.list.len().max(id.index() + 1), || None);
        self.list[id.index()] = Some(Model { id, container: container.clone(), ranges, has_solids: None });
        Ok(())
    }

    /// Looks at the meshes that are new since the last call. Nothing of a terrain is a solid.
    pub fn find_solids(&mut self, graph: &mut Graph, world: &World) -> Result<(), GpuError> {
        let count = self.mesh_count();
        self.solids.reserve::<u32>(graph, "solid meshes", count)?;
        for model in self.list.iter_mut().flatten().filter(|model| model.has_solids.is_none()) {
            let container = &model.container;
            let solids =
                if world.is_generated(model.id) { vec![0; container.meshes().len()] } else { solids(container) };
            self.solids.write(graph, model.first_mesh() as usize, &solids)?;
            self.features.solids |= *model.has_solids.insert(solids.contains(&1));
        }
        Ok(())
    }

    /// Uploads an object's materials if it edits any, and gives their first index; else `NONE`.
    pub fn edit_materials(&mut self, graph: &mut Graph, world: &World, id: ObjectId) -> Result<u32, RenderError> {
        self.edited_materials.remove(&id).into_iter().for_each(|old| self.spaces[4].free_range(old));
        let Some(object) = world.object(id).filter(|object| !object.materials.is_empty()) else { return Ok(NONE) };
        let Some(model) = object.model.and_then(|model| self.get(model)) else { return Ok(NONE) };
        let (container, first_texture) = (model.container.clone(), model.first_texture());
        let pack = |material: &vgeo_container::Material| packed(material, container.textures(), first_texture);
        let mut materials: Vec<_> = container.materials().iter().map(pack).collect();
        for (index, edit) in object.materials.iter().filter_map(|edit| Some((edit.material_in(&container)?, edit))) {
            // Its flags stay, since the frame's passes were chosen by them.
            materials[index] =
                Material { flags: materials[index].flags, ..pack(&edit.over(&container.materials()[index])) };
        }
        let range = self.spaces[4].allocate_range(TABLES[4].share(&container)).map_err(|_| TABLES[4].refusal())?;
        self.edited_materials.insert(id, range.clone());
        self.materials.reserve::<Material>(graph, "materials", range.end as usize)?;
        self.materials.write(graph, range.start as usize, &materials)?;
        Ok(range.start)
    }
}

impl Features {
    fn with(self, container: &Container) -> Self {
        let alphas = || container.materials().iter().map(|material| material.alpha);
        Self {
            masks: self.masks || alphas().any(|alpha| matches!(alpha, Alpha::Mask(_))),
            blending: self.blending || alphas().any(|alpha| alpha == Alpha::Blend),
            one_sided: self.one_sided || container.materials().iter().any(|material| !material.two_sided),
            outlines: self.outlines || container.materials().iter().any(may_be_outline),
            two_sided: self.two_sided || container.materials().iter().any(|material| material.two_sided),
            texturing: container.materials().iter().fold(self.texturing, |bits, material| bits | texturing(material)),
            textures: self.textures || !container.textures().is_empty(),
            impostor_entries: 0,
            edited_parts: false,
            solids: self.solids,
            bvh_depth: container.meshes().iter().map(|mesh| mesh.bvh_depth).fold(self.bvh_depth, u32::max),
        }
    }
}
