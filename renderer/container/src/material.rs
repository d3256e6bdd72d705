//! Materials, in glTF's metallic-roughness model.

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    /// It is ignored.
    #[default]
    Opaque,
    /// The surface exists only where alpha reaches this cutoff.
    Mask(f32),
    /// The surface is blended over what lies behind it.
    Blend,
}

/// What a texture gives outside 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat = 0,
    /// Its edge continues.
    Clamp = 1,
    /// It tiles, with every other copy mirrored.
    Mirror = 2,
}

/// A material's use of a texture. (0, 0) is the top left of the image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse {
    /// An index into the textures.
    pub texture: u32,
    /// Which set of texture coordinates it reads: 0 or 1.
    pub uv_set: u8,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Whether its texels show as flat squares when it is magnified.
    pub nearest: bool,
    /// Two rows, each applied to (u, v, 1).
    pub transform: [[f32; 3]; 2],
}

/// How a surface looks. Colours are linear. Make one from `..Material::default()`, as it will gain fields.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Its name in the source, or empty.
    pub name: String,
    /// Red, green, blue and alpha.
    pub base_colour: [f32; 4],
    /// Light that it gives off.
    pub emissive: [f32; 3],
    /// From 0 for a dielectric to 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Scales x and y of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// What alpha means.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub two_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// Base colour (sRGB), metallic-roughness, normal, occlusion and emissive (sRGB), in that order.
    pub textures: [Option<TextureUse>; 5],
}

impl Material {
    /// Its maps that hold numbers, and not colours.
    #[doc(hidden)]
    pub fn data_maps(&self) -> impl Iterator<Item = &TextureUse> {
        self.textures[1..4].iter().flatten()
    }
}

impl Default for Material {
    /// Pale two-sided clay: the look of a mesh that names no material.
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: [0.62, 0.58, 0.52, 1.0],
            emissive: [0.0; 3],
            metallic: 0.0,
            roughness: 0.5,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha: Alpha::Opaque,
            two_sided: true,
            unlit: false,
            textures: [None; 5],
        }
    }
}
