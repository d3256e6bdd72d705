//! How much a change of shading shows on a material. The weights were chosen by the table of
//! picture quality in `docs/performance.md`.

use glam::{Vec3A, Vec4};
use rustc_hash::FxHashMap;
use vgeo_container::{Alpha, Material, linear_to_srgb, srgb_to_linear};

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
    /// Nothing if it is more than a colour and a finish, or is the model's only look.
    pub plain: Option<Plain>,
}

/// A material that a vertex colour on a white one can stand for, so that parts of many such can become one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plain {
    /// That white material.
    pub family: u16,
    /// Its base colour.
    linear: Vec3A,
}

impl Plain {
    /// In linear light, under a vertex colour out of 255.
    pub fn tinted(&self, colour: Vec4) -> Vec3A {
        self.linear * Vec3A::from_vec4(colour).map(|part| srgb_to_linear((part + 0.5) as u8))
    }
}

/// An opaque vertex colour.
pub(crate) fn encoded(linear: Vec3A) -> [u8; 4] {
    linear.extend(1.0).to_array().map(linear_to_srgb)
}

/// The white material with about this one's finish, if it is plain.
fn family(material: &Material) -> Option<Material> {
    let Material { metallic, roughness, two_sided, unlit, .. } = *material;
    let is_bare = material.textures.iter().all(Option::is_none) && material.emissive == [0.0; 3];
    (is_bare && material.alpha == Alpha::Opaque).then(|| Material {
        name: "merged parts".into(),
        base_colour: [1.0; 4],
        metallic: (metallic * 4.0).round() / 4.0,
        roughness: (roughness * 8.0).round() / 8.0,
        two_sided,
        unlit,
        ..Material::default()
    })
}

/// Appends the families that the materials lack, and gives each material's.
fn add_families(materials: &mut Vec<Material>) -> Vec<Option<u16>> {
    let (mut known, mut families) = (FxHashMap::default(), Vec::new());
    for (material, index) in materials.iter().zip(0..=u16::MAX).filter(|(it, _)| family(it).as_ref() == Some(it)) {
        known.entry(format!("{material:?}")).or_insert(Some(index));
    }
    while let Some(material) = materials.get(families.len()) {
        families.push(family(material).and_then(|white| {
            *known.entry(format!("{white:?}")).or_insert_with(|| {
                let index = u16::try_from(materials.len()).ok().filter(|&index| index < u16::MAX)?;
                materials.push(white);
                Some(index)
            })
        }));
    }
    families
}

/// The look of each material, and of the families that it appends. `means` has each texture's mean texel.
pub(crate) fn looks(materials: &mut Vec<Material>, means: &[[u8; 4]]) -> Vec<Look> {
    let nameless = |material: &Material| format!("{:?}", Material { name: String::new(), ..material.clone() });
    let is_varied = materials.windows(2).any(|pair| nameless(&pair[0]) != nameless(&pair[1]));
    let (families, mut firsts) = (if is_varied { add_families(materials) } else { Vec::new() }, FxHashMap::default());
    let look = |(material, index): (&Material, usize)| {
        let mean = |slot: usize| {
            let texel = material.textures[slot].and_then(|used| means.get(used.texture as usize));
            texel.map_or(Vec4::ONE, |texel| Vec4::from(texel.map(f32::from)) / 255.0)
        };
        let roughness = (material.roughness * mean(1).y).clamp(0.0, 1.0);
        let metallic = (material.metallic * mean(1).z).clamp(0.0, 1.0);
        let gloss = (1.0 + METAL_GLOSS * metallic) * (1.0 - roughness).powi(2);
        let linear = Vec3A::from_slice(&material.base_colour);
        Look {
            id: *firsts.entry(nameless(material)).or_insert(index as u16),
            normal_gain: if material.unlit { 0.0 } else { MATT_GAIN * (1.0 + GLOSS_GAIN * gloss) },
            colour: Vec4::from(material.base_colour.map(|part| f32::from(linear_to_srgb(part)))) * mean(0),
            is_textured: material.textures.iter().any(Option::is_some),
            is_two_sided: material.two_sided,
            is_opaque: material.alpha == Alpha::Opaque,
            plain: families.get(index).copied().flatten().map(|family| Plain { family, linear }),
        }
    };
    materials.iter().zip(0..).map(look).collect()
}

impl Look {
    /// Of a change of the unit normal, and of the colour out of 255.
    pub fn deviation(&self, normal: Vec3A, colour: Vec4) -> f32 {
        (self.normal_gain * normal.length()).max(colour.abs().max_element() / COLOUR_TOLERANCE)
    }

    /// The same between two plain materials of one family, each with its vertex colour.
    pub fn deviation_of_kin(&self, other: &Self, normal: Vec3A, [own, others]: [Vec4; 2]) -> Option<f32> {
        let (one, two) = self.plain.zip(other.plain).filter(|(one, two)| one.family == two.family)?;
        let [one, two] = [one.tinted(own), two.tinted(others)].map(|it| Vec4::from(encoded(it).map(f32::from)));
        Some(self.deviation(normal, one - two))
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
