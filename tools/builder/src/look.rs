//! How much a change of shading shows on a material. `docs/building.md` says how the figures were chosen.

use glam::{Vec3A, Vec4};
use vgeo_container::{Alpha, Material, linear_to_srgb};

/// A colour's tolerance, out of 255: the difference at which `vgeo audit` calls a pixel off.
const COLOUR_TOLERANCE: f32 = 16.0;
/// Tolerances for each radian on a matt surface. Under the default light, a third of a radian moves a mid grey by about one.
const MATT_GAIN: f32 = 3.0;
/// What a perfect polish adds to that, as a multiple: a highlight moves twice as fast as its normal, and is brighter.
const GLOSS_GAIN: f32 = 4.0;
/// What being metal adds to gloss, as a multiple: all of a metal's light is reflection.
const METAL_GLOSS: f32 = 2.0;
/// Two materials of one mean colour still differ in gloss or in pattern.
const LEAST_CONTRAST: f32 = 2.0;
/// A region that deviates by its tolerance shows where it is over three pixels wide, which is this over two.
const WIDTH_SHARE: f32 = 0.6;

/// What the builder knows of a material's appearance. Deviations are in tolerances: at 1, one starts to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    /// The first material that looks just as this one does.
    pub id: u16,
    /// Tolerances for each radian that a normal turns.
    pub normal_gain: f32,
    /// Its mean colour in sRGB, from 0 to 255.
    colour: Vec4,
    pub is_textured: bool,
    pub is_two_sided: bool,
    pub is_opaque: bool,
}

/// The look of each material. `means` has each texture's mean texel.
pub(crate) fn looks(materials: &[Material], means: &[[u8; 4]]) -> Vec<Look> {
    let mut firsts = rustc_hash::FxHashMap::default();
    let look = |(material, index): (&Material, u32)| {
        let mean = |slot: usize| {
            let texel = material.textures[slot].and_then(|used| means.get(used.texture as usize));
            texel.map_or(Vec4::ONE, |texel| Vec4::from(texel.map(f32::from)) / 255.0)
        };
        let roughness = (material.roughness * mean(1).y).clamp(0.0, 1.0);
        let metallic = (material.metallic * mean(1).z).clamp(0.0, 1.0);
        let gloss = (1.0 + METAL_GLOSS * metallic) * (1.0 - roughness).powi(2);
        let nameless = format!("{:?}", Material { name: String::new(), ..material.clone() });
        Look {
            id: *firsts.entry(nameless).or_insert(index as u16),
            normal_gain: if material.unlit { 0.0 } else { MATT_GAIN * (1.0 + GLOSS_GAIN * gloss) },
            colour: Vec4::from(material.base_colour.map(|part| f32::from(linear_to_srgb(part)))) * mean(0),
            is_textured: material.textures.iter().any(Option::is_some),
            is_two_sided: material.two_sided,
            is_opaque: material.alpha == Alpha::Opaque,
        }
    };
    materials.iter().zip(0..).map(look).collect()
}

impl Look {
    /// Of a change of the unit normal, and of the colour out of 255.
    pub fn deviation(&self, normal: Vec3A, colour: Vec4) -> f32 {
        (self.normal_gain * normal.length()).max(colour.abs().max_element() / COLOUR_TOLERANCE)
    }

    /// The deviation where another material takes this one's place.
    pub fn contrast(&self, other: &Self) -> f32 {
        if self.id == other.id {
            0.0
        } else {
            self.deviation(Vec3A::ZERO, self.colour - other.colour).max(LEAST_CONTRAST)
        }
    }
}

/// The size of pixel that hides a deviation over a region of some width. One under its tolerance hardly shows however
/// wide it is. One far over it shows even where it is narrower than a pixel, but saturates, so only its fourth root counts.
pub(crate) fn hidden_by(width: f32, deviation: f32) -> f32 {
    let squared = deviation * deviation;
    WIDTH_SHARE * width * squared / (1.0 + squared / deviation.max(f32::MIN_POSITIVE).sqrt().sqrt())
}

/// A triangle's least altitude.
pub(crate) fn width([a, b, c]: [Vec3A; 3], area: f32) -> f32 {
    2.0 * area / a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
}
