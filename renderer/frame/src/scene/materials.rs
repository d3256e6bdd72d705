//! A container's material, as the shaders read it.

use bytemuck::Zeroable;
use vgeo_container::Alpha;
use vgeo_shaders::constants::{CLASS_BLENDED, CLASS_MASKED, CLASS_OPAQUE, NONE};
use vgeo_shaders::constants::{MATERIAL_MAPS_SHIFT, MATERIAL_TWO_SIDED, MATERIAL_UNLIT};
use vgeo_shaders::glsl::Array;
use vgeo_shaders::layout::{Material, TextureUse};

use vgeo_shaders::flags;

pub(crate) fn packed(material: &vgeo_container::Material, first_texture: u32) -> Material {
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
            is_nearest: map.nearest.into(),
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
