//! Takes an MTL definition to the metallic-roughness model.

use vgeo_container::{Alpha, Material, TextureUse};

use super::mtl::{Definition, Map, Tile};
use crate::companion::Companions;
use crate::error::{Result, quoted};
use crate::inspect::{Cover, Inspector};
use crate::mix::{Channel, Mix};
use crate::model::Model;
use crate::texture::{Content, Image, Texture};

const CUTOFF: f32 = 0.5;

/// A map whose file was found.
struct Found<'a> {
    map: &'a Map,
    image: Image,
}

/// The making of one material, for the faces of one tile.
pub(super) struct Conversion<'a, 'b> {
    pub model: &'a mut Model,
    pub companions: &'a mut Companions<'b>,
    pub inspector: &'a mut Inspector,
    pub definition: &'a Definition,
    pub tile: Tile,
}

impl<'a> Conversion<'a, '_> {
    /// Also whether a texture gives its colour.
    pub fn material(mut self, name: String) -> Result<(Material, bool)> {
        let (stated, plain) = (self.definition, Material::default());
        let diffuse = self.find(&stated.diffuse_map)?;
        let is_textured = diffuse.is_some();
        let (base, cover) = self.base(diffuse)?;
        let (rough, metal) = (self.find(&stated.roughness_map)?, self.find(&stated.metallic_map)?);
        let (normal, normal_scale) = self.normals()?.unzip();
        let glow = self.find(&stated.emissive_map)?.map(|glow| self.plain(glow, Content::Colour));

        // Maya writes black for a colour that a texture replaces, and others write 0 for an amount.
        let factor = |amount: Option<f32>| amount.filter(|&amount| amount > 0.0).unwrap_or(1.0);
        let tint = |colour: Option<[f32; 3]>| colour.filter(|colour| *colour != [0.0; 3]).unwrap_or([1.0; 3]);
        let [clay @ .., _] = plain.base_colour;
        let [red, green, blue] = if is_textured { tint(stated.diffuse) } else { stated.diffuse.unwrap_or(clay) };
        // Exporters disagree on which end is opaque, and none means a surface to be invisible.
        let opacity = factor(stated.opacity.or(stated.transparency.map(|value| 1.0 - value)));
        let opacity = if cover == Cover::CutOut { 1.0 } else { opacity };
        // The microfacet width whose highlight matches a Blinn-Phong exponent is sqrt(2 / (exponent + 2)).
        let roughness = stated.roughness.or(stated.shininess.map(|exponent| (2.0 / (exponent + 2.0)).powf(0.25)));
        let material = Material {
            name,
            base_colour: [red, green, blue, opacity].map(|part| part.min(1.0)),
            emissive: match (glow, &stated.emissive_map) {
                (Some(_), _) => tint(stated.emissive),
                (None, Some(_)) => [0.0; 3],
                (None, None) => stated.emissive.unwrap_or_default(),
            },
            metallic: if metal.is_some() { factor(stated.metallic) } else { stated.metallic.unwrap_or(0.0) }.min(1.0),
            roughness: if rough.is_some() { factor(stated.roughness) } else { roughness.unwrap_or(plain.roughness) }
                .min(1.0),
            normal_scale: normal_scale.unwrap_or(1.0),
            alpha: match cover {
                Cover::CutOut => Alpha::Mask(CUTOFF),
                Cover::Whole if opacity >= 1.0 => Alpha::Opaque,
                _ => Alpha::Blend,
            },
            textures: [base, self.surface([rough, metal]), normal, None, glow],
            ..plain
        };
        Ok((material, is_textured))
    }

    fn find(&mut self, map: &'a Option<Map>) -> Result<Option<Found<'a>>> {
        let Some(map) = map else { return Ok(None) };
        let image = self.companions.find_image(self.model, &self.definition.library, &map.reference(self.tile))?;
        Ok(image.map(|image| Found { map, image }))
    }

    fn plain(&mut self, found: Found, content: Content) -> TextureUse {
        self.model.use_texture(Texture::plain(found.image, content), found.map.lookup(self.tile))
    }

    /// Two maps in one texture, which is looked up as the first of them is.
    fn mixed(&mut self, maps: [Option<Found>; 2], mix: Mix, content: Content) -> Option<TextureUse> {
        let lookup = maps.iter().flatten().next()?.map.lookup(self.tile);
        let images = maps.map(|found| found.map(|found| found.image));
        Some(self.model.use_texture(Texture::mixed(images, mix, content), lookup))
    }

    /// The colour, with `map_d` as its alpha.
    fn base(&mut self, diffuse: Option<Found>) -> Result<(Option<TextureUse>, Cover)> {
        let opacity = self.find(&self.definition.opacity_map)?;
        let (mut channel, mut cover) = (Channel::Alpha, Cover::Whole);
        if let Some(opacity) = &opacity {
            let is_own = diffuse.as_ref().is_some_and(|diffuse| diffuse.image == opacity.image);
            if let Some(traits) = self.inspector.traits(&opacity.image) {
                let likely = if is_own || traits.has_alpha { Channel::Alpha } else { Channel::Luminance };
                channel = opacity.map.channel.unwrap_or(likely);
                cover = traits.cover(channel);
            } else if !is_own {
                self.warn(opacity, "cannot be decoded");
            }
        }
        let content = match cover {
            Cover::Whole => return Ok((diffuse.map(|diffuse| self.plain(diffuse, Content::Colour)), cover)),
            Cover::CutOut => Content::Masked(CUTOFF),
            Cover::Translucent => Content::Blended,
        };
        Ok((self.mixed([diffuse, opacity], Mix::Opacity(channel), content), cover))
    }

    fn surface(&mut self, maps: [Option<Found>; 2]) -> Option<TextureUse> {
        let channels =
            maps.each_ref().map(|found| found.as_ref().and_then(|found| found.map.channel).unwrap_or_default());
        self.mixed(maps, Mix::Surface(channels), Content::Data)
    }

    /// With their strength. The format means `bump` for heights, and Blender puts its normal map there.
    fn normals(&mut self) -> Result<Option<(TextureUse, f32)>> {
        let mut found = self.find(&self.definition.normal_map)?;
        if found.is_none()
            && let Some(bump) = self.find(&self.definition.bump_map)?
        {
            match self.inspector.traits(&bump.image) {
                Some(traits) if traits.is_normal_map => found = Some(bump),
                Some(_) => self.warn(&bump, "holds heights and not normals"),
                None => self.warn(&bump, "cannot be decoded"),
            }
        }
        Ok(found.map(|found| {
            let strength = found.map.strength;
            (self.plain(found, Content::Data), strength)
        }))
    }

    fn warn(&mut self, found: &Found, reason: &str) {
        let name = quoted(found.map.reference(self.tile).shown());
        self.model.warn(format!("the texture {name} {reason}, so it is left out"));
    }
}
