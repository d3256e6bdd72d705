//! Makes a texel of the metallic-roughness model from those of two images that a source keeps apart.

use glam::Vec3;
use vgeo_container::linear_to_srgb;

use crate::colour::unit_to_byte;

/// The part of a texel that holds a single amount.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    #[default]
    Luminance,
}

impl Channel {
    pub fn of(self, texel: [u8; 4]) -> u8 {
        match self {
            Self::Luminance => {
                let [red, green, blue, _] = texel.map(u32::from);
                ((2126 * red + 7152 * green + 722 * blue + 5000) / 10_000) as u8
            }
            channel => texel[channel as usize],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mix {
    /// A colour, and its opacity.
    Opacity(Channel),
    /// Roughness, and metalness.
    Surface([Channel; 2]),
    /// A colour, and glTF's transmission, which takes away at most `clearness` of the opacity.
    Transmission { clearness: f32, has_alpha: bool },
    /// Diffuse, and specular with glossiness, to the base colour.
    SpecularToColour(Specular),
    /// The same, to roughness and metalness.
    SpecularToSurface(Specular),
}

impl Mix {
    /// Which of the two images hold colours, and not amounts.
    pub fn reads_colours(self) -> [bool; 2] {
        match self {
            Self::Opacity(_) | Self::Transmission { .. } => [true, false],
            Self::Surface(_) => [false; 2],
            Self::SpecularToColour(_) | Self::SpecularToSurface(_) => [true; 2],
        }
    }

    pub fn apply(self, first: [u8; 4], second: [u8; 4]) -> [u8; 4] {
        let unit = |byte: u8| f32::from(byte) / 255.0;
        let linear = |texel: [u8; 4]| Vec3::from([0, 1, 2].map(|part| vgeo_container::srgb_to_linear(texel[part])));
        let scaled = |factors: Specular| Specular {
            diffuse: factors.diffuse * linear(first),
            specular: factors.specular * linear(second),
            glossiness: factors.glossiness * unit(second[3]),
        };
        let [red, green, blue, alpha] = first;
        match self {
            Self::Opacity(channel) => [red, green, blue, channel.of(second)],
            Self::Surface([rough, metal]) => [u8::MAX, rough.of(first), metal.of(second), u8::MAX],
            Self::Transmission { clearness, has_alpha } => {
                let own = if has_alpha { unit(alpha) } else { 1.0 };
                [red, green, blue, unit_to_byte(own * (1.0 - clearness * unit(second[0])))]
            }
            Self::SpecularToColour(factors) => {
                let [red, green, blue] = scaled(factors).base_colour().to_array().map(linear_to_srgb);
                [red, green, blue, alpha]
            }
            Self::SpecularToSurface(factors) => {
                let texel = scaled(factors);
                [u8::MAX, unit_to_byte(1.0 - texel.glossiness), unit_to_byte(texel.metallic()), u8::MAX]
            }
        }
    }
}

/// A surface in the specular-glossiness model. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Specular {
    pub diffuse: Vec3,
    pub specular: Vec3,
    pub glossiness: f32,
}

/// What a dielectric reflects head on.
const DIELECTRIC: f32 = 0.04;

impl Specular {
    pub fn is_dielectric(self) -> bool {
        brightness(self.specular) <= DIELECTRIC
    }

    /// The base colour times the share that is no metal.
    fn scattered(self) -> Vec3 {
        self.diffuse * (1.0 - self.specular.max_element()) / (1.0 - DIELECTRIC)
    }

    /// The `m` for which one base colour gives both `scattered = base × (1 − m)` and
    /// `specular = DIELECTRIC × (1 − m) + base × m`: the positive root of a quadratic.
    pub fn metallic(self) -> f32 {
        if self.is_dielectric() {
            return 0.0;
        }
        let excess = brightness(self.specular) - DIELECTRIC;
        let slope = brightness(self.scattered()) + excess - DIELECTRIC;
        (2.0 * excess / (slope + (slope * slope + 4.0 * DIELECTRIC * excess).sqrt())).clamp(0.0, 1.0)
    }

    /// The sum of those two equations, which holds at every `m`.
    pub fn base_colour(self) -> Vec3 {
        if self.is_dielectric() {
            return self.diffuse;
        }
        (self.scattered() + self.specular - DIELECTRIC * (1.0 - self.metallic())).clamp(Vec3::ZERO, Vec3::ONE)
    }
}

fn brightness(colour: Vec3) -> f32 {
    colour.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
