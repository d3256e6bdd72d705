//! The parts of glTF 2.0's JSON that are read. Every index here is unchecked: look it up with [`item`].

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{Result, malformed};

pub(super) fn item<'a, T>(items: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    items.get(index).ok_or_else(|| malformed!("{what} index {index} is out of range: there are {}", items.len()))
}

/// JSON has no infinity, but a large number becomes one as an `f32`.
pub(super) fn bounded(value: f32) -> f32 {
    value.clamp(-1e9, 1e9)
}

/// Declares JSON objects whose keys are in camel case and may all be left out.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attribute])* pub $field: $type),*
        }
    )*};
}

objects! {
    Document {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
        samplers: Vec<Sampler>,
        skins: Vec<Skin>,
        animations: Vec<Nothing>,
        extensions: DocumentExtensions,
    }
    DocumentExtensions {
        #[serde(rename = "CESIUM_RTC")]
        origin: Origin,
    }
    Origin { center: [f64; 3] }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Nothing {}
    Asset { version: String, min_version: Option<String> }
    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f64>>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: BTreeMap<String, usize> }
    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Draco>,
    }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: u64,
        component_type: u32,
        normalized: bool,
        count: u64,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: u64, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: u64, component_type: u32 }
    View { buffer: usize, byte_offset: u64, byte_length: u64, byte_stride: u64, extensions: ViewExtensions }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: u64,
        byte_length: u64,
        byte_stride: u64,
        count: u64,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String>, byte_length: u64 }
    Material {
        name: Option<String>,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        occlusion_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<Nothing>,
        #[serde(rename = "KHR_materials_emissive_strength")]
        emissive: Emissive,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<SpecularGlossiness>,
    }
    Emissive { emissive_strength: Option<f32> }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureInfo> }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    TextureInfo {
        index: usize,
        tex_coord: u32,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureInfoExtensions,
    }
    TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32> }
    Texture { sampler: Option<usize>, source: Option<usize>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        webp: TextureSource,
        #[serde(rename = "KHR_texture_basisu")]
        basisu: TextureSource,
    }
    TextureSource { source: Option<usize> }
    Image { name: Option<String>, uri: Option<String>, buffer_view: Option<usize> }
    Sampler { wrap_s: u32, wrap_t: u32, mag_filter: Option<u32>, min_filter: Option<u32> }
}
