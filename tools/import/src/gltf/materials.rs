//! Materials and their textures. Only those that a drawn primitive uses are kept.

use std::collections::{HashMap, HashSet};

use glam::{Vec3, Vec4};
use vgeo_container::{Alpha, Material, TextureUse};

use super::buffers::Buffers;
use super::schema::{self, Primitive, SpecularGlossiness, TextureInfo, bounded, item};
use super::textures::{Found, Images};
use crate::error::Result;
use crate::inspect::Inspector;
use crate::limits;
use crate::mix::{Mix, Specular};
use crate::model::Model;
use crate::texture::{Content, EMISSIVE, SURFACE, Texture, go_without};

/// The alpha that stands for clear, wholly transmissive glass: enough to keep its reflections and its outline.
const GLASS_ALPHA: f32 = 0.25;

/// The file's index; with none, whether the vertices have colours.
type Key = (Option<usize>, bool);

fn key(primitive: &Primitive) -> Key {
    (primitive.material, primitive.material.is_none() && primitive.attributes.contains_key("COLOR_0"))
}

pub(super) struct Materials {
    numbers: HashMap<Key, u16>,
    images: Images,
    inspector: Inspector,
}

impl Materials {
    /// For these primitives and no others. Too many materials are refused here, before any geometry is read.
    pub fn of(drawn: &[&Primitive]) -> Result<Self> {
        limits::MATERIALS.check(drawn.iter().copied().map(key).collect::<HashSet<Key>>().len() as u64)?;
        Ok(Self { numbers: HashMap::new(), images: Images::default(), inspector: Inspector::default() })
    }

    /// The model's number for a primitive's material, which is added if it is new.
    pub fn number(&mut self, buffers: &mut Buffers, model: &mut Model, primitive: &Primitive) -> Result<u16> {
        let key @ (index, has_colours): Key = key(primitive);
        if let Some(&number) = self.numbers.get(&key) {
            return Ok(number);
        }
        let plain = Material { two_sided: false, ..Material::default() };
        let material = match index {
            Some(index) => {
                let source = item(&buffers.document.materials, index, "material")?;
                self.convert(buffers, model, source).map_err(|fault| fault.within(format_args!("material {index}")))?
            }
            None if has_colours => Material { base_colour: [1.0; 4], ..plain },
            None => plain,
        };
        let number = model.materials.len() as u16;
        model.materials.push(material);
        self.numbers.insert(key, number);
        Ok(number)
    }

    fn convert(&mut self, buffers: &mut Buffers, model: &mut Model, source: &schema::Material) -> Result<Material> {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, &source.extensions);
        let old = extensions.specular_glossiness.as_ref();
        let (colour, colour_info, surface_info) = match old {
            Some(old) => (old.diffuse_factor, &old.diffuse_texture, &old.specular_glossiness_texture),
            None => (pbr.base_color_factor, &pbr.base_color_texture, &pbr.metallic_roughness_texture),
        };
        let base_colour = colour.unwrap_or([1.0; 4]).map(|part| part.clamp(0.0, 1.0));
        let cutoff = bounded(source.alpha_cutoff.unwrap_or(0.5)).max(0.0);
        let (alpha, content) = match source.alpha_mode.to_ascii_uppercase().as_str() {
            "MASK" => (Alpha::Mask(cutoff), Content::Masked(cutoff / base_colour[3].max(f32::MIN_POSITIVE))),
            "BLEND" => (Alpha::Blend, Content::Blended),
            _ => (Alpha::Opaque, Content::Colour),
        };
        let strength = bounded(extensions.emissive.emissive_strength.unwrap_or(1.0)).max(0.0);
        let mut material = Material {
            name: source.name.clone().unwrap_or_default(),
            base_colour,
            emissive: source.emissive_factor.map(|part| bounded(part).max(0.0) * strength),
            metallic: unit(pbr.metallic_factor),
            roughness: unit(pbr.roughness_factor),
            normal_scale: bounded(source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0)),
            occlusion_strength: unit(source.occlusion_texture.as_ref().and_then(|info| info.strength)),
            alpha,
            two_sided: source.double_sided,
            unlit: extensions.unlit.is_some(),
            textures: [None; 5],
        };

        let mut find =
            |info: &Option<TextureInfo>| info.as_ref().map_or(Ok(None), |info| self.images.find(buffers, model, info));
        let (colour, surface) = (find(colour_info)?, find(surface_info)?);
        let plain = |found: &Option<Found>, content| {
            found.as_ref().map(|found| (Texture::plain(found.image.clone(), content), found.lookup))
        };
        let mut textures = [
            plain(&colour, content),
            plain(&surface, Content::Data),
            plain(&find(&source.normal_texture)?, Content::Data),
            plain(&find(&source.occlusion_texture)?, Content::Data),
            plain(&find(&source.emissive_texture)?, Content::Colour),
        ];
        let clear = unit(Some(extensions.transmission.transmission_factor));
        let clear_map = if clear > 0.0 { find(&extensions.transmission.transmission_texture)? } else { None };
        if let Some(old) = old {
            [textures[0], textures[SURFACE]] = from_specular(&mut material, old, [&colour, &surface], content);
        }
        for (slot, info) in [(SURFACE, surface_info), (EMISSIVE, &source.emissive_texture)] {
            if info.is_some() && textures[slot].is_none() {
                go_without(&mut material, slot);
            }
        }
        // Metal lets no light through, though a texture may say where the metal is.
        let clear = clear * if textures[SURFACE].is_some() { 1.0 } else { 1.0 - material.metallic };
        if let Some(glass) = self.make_glass(&mut material, clear, [&colour, &clear_map]) {
            textures[0] = Some(glass);
        }
        material.textures = textures.map(|used| used.map(|(texture, lookup)| model.use_texture(texture, lookup)));
        Ok(material)
    }

    /// Blends a material that lets `share` of the light through. Where the second of the maps makes that share vary,
    /// it gives a new base texture.
    fn make_glass(&mut self, material: &mut Material, share: f32, maps: [&Option<Found>; 2]) -> Option<Used> {
        let traits = maps[1].as_ref().and_then(|map| self.inspector.traits(&map.image));
        let [least, mean, most] = traits.map_or([u8::MAX; 3], |traits| traits.red);
        if share == 0.0 || most == 0 {
            return None;
        }
        // Tinted glass absorbs what its colour lacks, so it hides more.
        let clarity = material.base_colour[..3].iter().sum::<f32>() / 3.0;
        let clearness = share * (1.0 - GLASS_ALPHA) * (0.5 + 0.5 * clarity);
        let has_alpha = std::mem::replace(&mut material.alpha, Alpha::Blend) != Alpha::Opaque;
        if !has_alpha {
            material.base_colour[3] = 1.0;
        }
        if least < most && are_aligned(maps) {
            return mixed(maps, Mix::Transmission { clearness, has_alpha }, Content::Blended);
        }
        material.base_colour[3] *= 1.0 - clearness * f32::from(mean) / 255.0;
        None
    }
}

/// A texture, and how it is looked up.
type Used = (Texture, TextureUse);

fn unit(value: Option<f32>) -> f32 {
    value.unwrap_or(1.0).clamp(0.0, 1.0)
}

/// Whether two maps lie on the surface alike, so that one texture can be made of them.
fn are_aligned(maps: [&Option<Found>; 2]) -> bool {
    let [Some(one), Some(other)] = maps else { return true };
    (one.lookup.uv_set, one.lookup.transform) == (other.lookup.uv_set, other.lookup.transform)
}

fn mixed(maps: [&Option<Found>; 2], mix: Mix, content: Content) -> Option<Used> {
    let lookup = maps.into_iter().flatten().next()?.lookup;
    Some((Texture::mixed(maps.map(|map| map.as_ref().map(|map| map.image.clone())), mix, content), lookup))
}

/// Sets the factors that stand for a specular-glossiness material's, and gives its base and surface textures.
fn from_specular(
    material: &mut Material,
    old: &SpecularGlossiness,
    maps: [&Option<Found>; 2],
    content: Content,
) -> [Option<Used>; 2] {
    let mut factors = Specular {
        diffuse: Vec4::from(material.base_colour).truncate(),
        specular: Vec3::from(old.specular_factor.unwrap_or([1.0; 3])).clamp(Vec3::ZERO, Vec3::ONE),
        glossiness: unit(old.glossiness_factor),
    };
    let maps = if are_aligned(maps) { maps } else { [maps[0], &None] };
    // Without their texture the factors, which are usually 1, would make a mirror.
    if old.specular_glossiness_texture.is_some() && maps[1].is_none() {
        (factors.specular, factors.glossiness) = (Vec3::ZERO, factors.glossiness / 2.0);
    }
    if maps[1].is_some() || maps[0].is_some() && !factors.is_dielectric() {
        material.base_colour[..3].fill(1.0);
        (material.metallic, material.roughness) = (1.0, 1.0);
        let colour = mixed(maps, Mix::SpecularToColour(factors), content);
        return [colour, mixed(maps, Mix::SpecularToSurface(factors), Content::Data)];
    }
    material.base_colour[..3].copy_from_slice(&factors.base_colour().to_array());
    (material.metallic, material.roughness) = (factors.metallic(), 1.0 - factors.glossiness);
    [maps[0].as_ref().map(|map| (Texture::plain(map.image.clone(), content), map.lookup)), None]
}
