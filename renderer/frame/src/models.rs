//! The world's containers, and where the parts of each lie in the tables that all share.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Zeroable;
use range_alloc::RangeAllocator;
use vgeo_container::{Alpha, BvhNode, Container};
use vgeo_gpu::{Gpu, Recorder};
use vgeo_scene::{Instance, ModelId};
use vgeo_shaders::constants::{CLASS_BLENDED, CLASS_MASKED, CLASS_OPAQUE, IN_PAGE_BITS, NONE};
use vgeo_shaders::constants::{MATERIAL_MAPS_SHIFT, MATERIAL_TWO_SIDED, MATERIAL_UNLIT};
use vgeo_shaders::glsl::Array;
use vgeo_shaders::layout::{Material, Mesh, TextureUse};

use crate::RenderError;
use crate::store::Store;

/// What each shared table holds, and the most entries that keep it within the 128 MiB that every device can bind.
const TABLES: [(&str, u32); 5] =
    [("pages", 1 << 23), ("BVH nodes", 1 << 30), ("meshes", 1 << 22), ("materials", 1 << 18), ("textures", 1 << 20)];

pub(crate) struct Model {
    pub id: ModelId,
    pub container: Arc<Container>,
    /// In each of [`TABLES`].
    ranges: [Range<u32>; 5],
}

impl Model {
    pub fn first_page(&self) -> u32 {
        self.ranges[0].start
    }

    pub fn pages(&self) -> Range<u32> {
        self.first_page()..self.first_page() + self.container.page_count()
    }

    pub fn first_mesh(&self) -> u32 {
        self.ranges[2].start
    }

    pub fn first_texture(&self) -> u32 {
        self.ranges[4].start
    }
}

/// What the models have between them, so that a frame can leave out the passes that nothing needs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Features {
    pub masks: bool,
    pub blending: bool,
    pub textures: bool,
    pub stand_ins: bool,
    pub bvh_depth: u32,
}

pub(crate) struct Models {
    /// By the index of their ids.
    list: Vec<Option<Model>>,
    spaces: [RangeAllocator<u32>; 5],
    pub features: Features,
    pub nodes: Store,
    pub meshes: Store,
    pub materials: Store,
}

impl Models {
    pub fn new() -> Self {
        Self {
            list: Vec::new(),
            spaces: TABLES.map(|(_, limit)| RangeAllocator::new(0..limit)),
            features: Features::default(),
            nodes: Store::default(),
            meshes: Store::default(),
            materials: Store::default(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Model> {
        self.list.iter().flatten()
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

    /// Finds room for a container's tables, and uploads them.
    pub fn add(
        &mut self,
        gpu: &Gpu,
        frame: &mut Recorder<'_>,
        id: ModelId,
        container: &Arc<Container>,
    ) -> Result<&Model, RenderError> {
        let (nodes, meshes, materials) = (container.nodes(), container.meshes(), container.materials());
        let counts =
            [container.page_count() as usize, nodes.len(), meshes.len(), materials.len(), container.textures().len()];
        let mut ranges: [Range<u32>; 5] = Default::default();
        for (table, range) in ranges.iter_mut().enumerate() {
            let found = self.spaces[table].allocate_range(counts[table].max(1) as u32);
            *range = found.map_err(|_| RenderError::TooMany(TABLES[table].0))?;
        }
        let [first_page, first_node, first_mesh, first_material, first_texture] =
            ranges.clone().map(|range| range.start);
        let meshes = meshes.iter().map(|mesh| Mesh {
            first_page,
            first_node,
            first_material,
            root_node: mesh.bvh_root,
            root_group: mesh.root_page.0 << IN_PAGE_BITS | u32::from(mesh.root_group),
        });
        let materials: Vec<Material> = materials.iter().map(|material| packed(material, first_texture)).collect();
        self.nodes.reserve::<BvhNode>(gpu, frame, "BVH nodes", ranges[1].end as usize)?;
        self.nodes.write(frame, first_node as usize, nodes)?;
        self.meshes.reserve::<Mesh>(gpu, frame, "meshes", ranges[2].end as usize)?;
        self.meshes.write(frame, first_mesh as usize, &meshes.collect::<Vec<Mesh>>())?;
        self.materials.reserve::<Material>(gpu, frame, "materials", ranges[3].end as usize)?;
        self.materials.write(frame, first_material as usize, &materials)?;

        self.features = self.features.with(container);
        self.list.resize_with(self.list.len().max(id.index() + 1), || None);
        Ok(self.list[id.index()].insert(Model { id, container: container.clone(), ranges }))
    }
}

impl Features {
    fn with(self, container: &Container) -> Self {
        let alphas = || container.materials().iter().map(|material| material.alpha);
        Self {
            masks: self.masks || alphas().any(|alpha| matches!(alpha, Alpha::Mask(_))),
            blending: self.blending || alphas().any(|alpha| alpha == Alpha::Blend),
            textures: self.textures || !container.textures().is_empty(),
            stand_ins: false,
            bvh_depth: container.meshes().iter().map(|mesh| mesh.bvh_depth).fold(self.bvh_depth, u32::max),
        }
    }
}

fn packed(material: &vgeo_container::Material, first_texture: u32) -> Material {
    let (class, cutoff): (u32, f32) = match material.alpha {
        Alpha::Opaque => (CLASS_OPAQUE, 0.0),
        Alpha::Mask(cutoff) => (CLASS_MASKED, cutoff),
        Alpha::Blend => (CLASS_BLENDED, 0.0),
    };
    let present: u32 = material.textures.iter().rev().fold(0, |bits, map| bits << 1 | u32::from(map.is_some()));
    let maps: [TextureUse; 5] = material.textures.map(|map| match map {
        None => TextureUse { index: NONE, ..TextureUse::zeroed() },
        Some(map) => TextureUse {
            index: first_texture + map.texture,
            uv_set: map.uv_set.into(),
            wrap: map.wrap.map(|wrap| wrap as u32),
            row_u: map.transform[0],
            row_v: map.transform[1],
        },
    });
    Material {
        flags: class
            | present << MATERIAL_MAPS_SHIFT
            | flags([(material.two_sided, MATERIAL_TWO_SIDED), (material.unlit, MATERIAL_UNLIT)]),
        base_colour: material.base_colour,
        emissive: material.emissive,
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        cutoff,
        maps: Array(maps),
    }
}

/// The OR of the bits whose conditions hold.
pub(crate) fn flags<const N: usize>(bits: [(bool, u32); N]) -> u32 {
    bits.into_iter().filter(|(holds, _)| *holds).fold(0, |all, (_, bit)| all | bit)
}
