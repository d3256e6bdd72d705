//! Materials and their textures. Only those that a drawn primitive uses are kept.

use std::collections::{HashMap, HashSet};

use vgeo_container::{Alpha, Material, TextureUse, Wrap};

use super::buffers::{Buffers, Uri};
use super::schema::{self, Primitive, TextureInfo, item};
use crate::error::Result;
use crate::limits;
use crate::mips::Content;
use crate::model::Model;
use crate::texture::{Image, Texture};

/// The alpha that stands for clear, wholly transmissive glass: enough to keep its reflections and its outline.
const GLASS_ALPHA: f32 = 0.25;

/// The file's index; with none, whether the vertices have colours.
type Key = (Option<usize>, bool);

fn key(primitive: &Primitive) -> Key {
    (primitive.material, primitive.material.is_none() && primitive.attributes.contains_key("COLOR_0"))
}

pub(super) struct Materials {
    numbers: HashMap<Key, u16>,
    /// With its name, or nothing for one that is missing.
    images: HashMap<usize, Option<(String, Image)>>,
}

impl Materials {
    /// For these primitives and no others. Too many materials are refused here, before any geometry is read.
    pub fn of(drawn: &[&Primitive]) -> Result<Self> {
        limits::MATERIALS.check(drawn.iter().copied().map(key).collect::<HashSet<Key>>().len() as u64)?;
        Ok(Self { numbers: HashMap::new(), images: HashMap::new() })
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
        let (colour, colour_texture, metallic, roughness, surface_texture) = match &extensions.specular_glossiness {
            // Its gloss texture is not read, and the factor alone, usually 1, would make a mirror of everything.
            Some(old) => {
                let gloss = if old.specular_glossiness_texture.is_some() { 0.5 } else { 1.0 };
                let roughness = 1.0 - gloss * old.glossiness_factor.unwrap_or(1.0);
                (old.diffuse_factor, &old.diffuse_texture, Some(0.0), Some(roughness), &None)
            }
            None => (
                pbr.base_color_factor,
                &pbr.base_color_texture,
                pbr.metallic_factor,
                pbr.roughness_factor,
                &pbr.metallic_roughness_texture,
            ),
        };
        let unit = |value: Option<f32>| value.unwrap_or(1.0).clamp(0.0, 1.0);
        let mut base_colour = colour.unwrap_or([1.0; 4]).map(|part| part.clamp(0.0, 1.0));
        let cutoff = bounded(source.alpha_cutoff.unwrap_or(0.5)).max(0.0);
        let (mut alpha, content) = match source.alpha_mode.to_ascii_uppercase().as_str() {
            "MASK" => (Alpha::Mask(cutoff), Content::Masked(cutoff / base_colour[3].max(f32::MIN_POSITIVE))),
            "BLEND" => (Alpha::Blend, Content::Blended),
            _ => (Alpha::Opaque, Content::Colour),
        };
        // Metal lets no light through, though a texture may say where the metal is.
        let metal = if surface_texture.is_some() { 0.0 } else { unit(metallic) };
        let transmission = extensions.transmission.transmission_factor.clamp(0.0, 1.0) * (1.0 - metal);
        if transmission > 0.0 {
            // Tinted glass absorbs what its colour lacks, so it hides more.
            let clarity = (base_colour[0] + base_colour[1] + base_colour[2]) / 3.0;
            let own = if alpha == Alpha::Opaque { 1.0 } else { base_colour[3] };
            base_colour[3] = own * (1.0 - transmission * (1.0 - GLASS_ALPHA) * (0.5 + 0.5 * clarity));
            alpha = Alpha::Blend;
        }
        let strength = bounded(extensions.emissive.emissive_strength.unwrap_or(1.0)).max(0.0);
        let mut texture = |info: &Option<TextureInfo>, content| {
            info.as_ref().map_or(Ok(None), |info| self.texture(buffers, model, info, content))
        };
        Ok(Material {
            name: source.name.clone().unwrap_or_default(),
            base_colour,
            emissive: source.emissive_factor.map(|part| bounded(part).max(0.0) * strength),
            metallic: unit(metallic),
            roughness: unit(roughness),
            normal_scale: bounded(source.normal_texture.as_ref().and_then(|info| info.scale).unwrap_or(1.0)),
            occlusion_strength: unit(source.occlusion_texture.as_ref().and_then(|info| info.strength)),
            alpha,
            two_sided: source.double_sided,
            unlit: extensions.unlit.is_some(),
            textures: [
                texture(colour_texture, content)?,
                texture(surface_texture, Content::Data)?,
                texture(&source.normal_texture, Content::Data)?,
                texture(&source.occlusion_texture, Content::Data)?,
                texture(&source.emissive_texture, Content::Colour)?,
            ],
        })
    }

    fn texture(
        &mut self,
        buffers: &mut Buffers,
        model: &mut Model,
        info: &TextureInfo,
        content: Content,
    ) -> Result<Option<TextureUse>> {
        let document = buffers.document;
        let texture = item(&document.textures, info.index, "texture")?;
        let transform = &info.extensions.transform;
        let uv_set = transform.tex_coord.unwrap_or(info.tex_coord);
        if uv_set > 1 {
            model.warn(format!(
                "texture {} is left out: it reads TEXCOORD_{uv_set}, and only two sets are kept",
                info.index
            ));
            return Ok(None);
        }
        let Some(source) = texture.source.or(texture.extensions.webp.source) else {
            model.warn(format!("texture {} is left out: it has no PNG, JPEG or WebP image", info.index));
            return Ok(None);
        };
        let described = item(&document.images, source, "image")?;
        let found = self.images.entry(source).or_insert_with(|| {
            find_image(buffers, model, source, described).unwrap_or_else(|fault| {
                model.warn(format!("image {source} is left out: {}", fault.cause()));
                None
            })
        });
        let Some((name, image)) = found else { return Ok(None) };
        let sampler = texture.sampler.map(|index| item(&document.samplers, index, "sampler")).transpose()?;
        let wrap = sampler.map_or([0; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]).map(|mode| match mode {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let ([width, height], [left, top]) =
            (transform.scale.unwrap_or([1.0; 2]).map(bounded), transform.offset.map(bounded));
        let (sine, cosine) = bounded(transform.rotation).sin_cos();
        let transform = [[cosine * width, sine * height, left], [-sine * width, cosine * height, top]];
        let plain = model.use_texture(Texture::new(name, image.clone(), content));
        Ok(Some(TextureUse { uv_set: uv_set as u8, wrap, transform, ..plain }))
    }
}

fn find_image(
    buffers: &mut Buffers,
    model: &mut Model,
    index: usize,
    image: &schema::Image,
) -> Result<Option<(String, Image)>> {
    let name = image.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("image {index}"));
    Ok(match (image.buffer_view, Uri::parse(image.uri.as_deref().unwrap_or_default())?) {
        (Some(view), _) => Some((name, Image::Embedded(buffers.view(view)?))),
        (None, Uri::Data(bytes)) => Some((name, Image::Embedded(bytes))),
        (None, Uri::File(file)) => model.find_image(buffers.path, &file).map(|image| (file, image)),
    })
}

/// JSON has no infinity, but a large number becomes one as an `f32`.
fn bounded(value: f32) -> f32 {
    value.clamp(-1e9, 1e9)
}
