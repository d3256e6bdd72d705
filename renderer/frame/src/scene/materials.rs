//! A container's material, as the shaders read it.

use bytemuck::Zeroable;
use vgeo_container::{Alpha, TextureInfo};
use vgeo_shaders::constants::{CLASS_BLENDED, CLASS_MASKED, CLASS_OPAQUE, NONE};
use vgeo_shaders::constants::{MAP_NEAREST, MAP_SECOND_SET, MAP_TRANSFORMED, MAP_WRAP_SHIFT};
use vgeo_shaders::constants::{MATERIAL_BACK_CASTS, MATERIAL_MAPS_SHIFT, MATERIAL_TWO_SIDED, MATERIAL_UNLIT};
use vgeo_shaders::constants::{TEXTURING_DATA_MAPS, TEXTURING_NORMAL_MAPS, TEXTURING_SECOND_SET};
use vgeo_shaders::glsl::Array;
use vgeo_shaders::layout::{Material, TextureUse};

use vgeo_shaders::flags;

/// Of `Material::textures`.
pub(crate) const NORMAL_MAP: usize = 2;

/// The `TEXTURING_` bits that it needs.
pub(crate) fn texturing(material: &vgeo_container::Material) -> u32 {
    flags([
        (material.textures[NORMAL_MAP].is_some(), TEXTURING_NORMAL_MAPS),
        (material.data_maps().next().is_some(), TEXTURING_DATA_MAPS),
        (material.textures.iter().flatten().any(|map| map.uv_set == 1), TEXTURING_SECOND_SET),
    ])
}

/// A drawn outline is a black shell that is turned inside out. If its back cast, it would shade all that it holds.
pub(crate) fn may_be_outline(material: &vgeo_container::Material) -> bool {
    !material.two_sided && material.base_colour[..3].iter().all(|&channel| channel < 0.03)
}

pub(crate) fn packed(material: &vgeo_container::Material, textures: &[TextureInfo], first_texture: u32) -> Material {
    let (class, cutoff): (u32, f32) = match material.alpha {
        Alpha::Opaque => (CLASS_OPAQUE, 0.0),
        Alpha::Mask(cutoff) => (CLASS_MASKED, cutoff),
        Alpha::Blend => (CLASS_BLENDED, 0.0),
    };
    let present: u32 = material.textures.iter().rev().fold(0, |bits, map| bits << 1 | u32::from(map.is_some()));
    let maps: [TextureUse; 5] = material.textures.map(|map| match map {
        None => TextureUse { word: NONE, ..TextureUse::zeroed() },
        Some(map) => TextureUse {
            word: (first_texture + map.texture)
                | (map.wrap[0] as u32 | (map.wrap[1] as u32) << 2) << MAP_WRAP_SHIFT
                | flags([
                    (map.uv_set == 1, MAP_SECOND_SET),
                    (map.nearest, MAP_NEAREST),
                    (map.transform != [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], MAP_TRANSFORMED),
                ]),
            size: textures[map.texture as usize].width | textures[map.texture as usize].height << 16,
            row_u: map.transform[0],
            row_v: map.transform[1],
        },
    });
    Material {
        flags: class
            | present << MATERIAL_MAPS_SHIFT
            | flags([
                (!may_be_outline(material), MATERIAL_BACK_CASTS),
                (material.two_sided, MATERIAL_TWO_SIDED),
                (material.unlit, MATERIAL_UNLIT),
            ]),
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
