//! The world's containers, and where the parts of each lie in the tables that all share.

use std::ops::Range;
use std::sync::Arc;

use range_alloc::RangeAllocator;
use vgeo_container::{Alpha, BvhNode, Container};
use vgeo_gpu::{GpuError, Graph};
use vgeo_scene::{Instance, ModelId};
use vgeo_shaders::constants::IN_PAGE_BITS;
use vgeo_shaders::layout::{Material, Mesh};

use crate::RenderError;
use crate::scene::limits::TABLES;
use crate::scene::materials::{packed, texturing};
use crate::scene::store::Store;

pub(crate) struct Model {
    pub id: ModelId,
    pub container: Arc<Container>,
    /// In each of [`TABLES`].
    ranges: [Range<u32>; 6],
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
    pub two_sided: bool,
    pub textures: bool,
    /// The `TEXTURING_` bits that their materials need.
    pub texturing: u32,
    pub impostors: bool,
    pub edited_parts: bool,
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
        self.features = self.iter().fold(Features::default(), |features, model| features.with(&model.container));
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
        self.list[id.index()] = Some(Model { id, container: container.clone(), ranges });
        Ok(())
    }
}

impl Features {
    fn with(self, container: &Container) -> Self {
        let alphas = || container.materials().iter().map(|material| material.alpha);
        Self {
            masks: self.masks || alphas().any(|alpha| matches!(alpha, Alpha::Mask(_))),
            blending: self.blending || alphas().any(|alpha| alpha == Alpha::Blend),
            one_sided: self.one_sided || container.materials().iter().any(|material| !material.two_sided),
            two_sided: self.two_sided || container.materials().iter().any(|material| material.two_sided),
            texturing: container.materials().iter().fold(self.texturing, |bits, material| bits | texturing(material)),
            textures: self.textures || !container.textures().is_empty(),
            impostors: false,
            edited_parts: false,
            bvh_depth: container.meshes().iter().map(|mesh| mesh.bvh_depth).fold(self.bvh_depth, u32::max),
        }
    }
}
