//! A panorama, made ready to light a world.

mod blur;
mod sphere;

use std::fmt;

use glam::Vec3;

use crate::SceneError;
use crate::world::error::require;
pub use blur::{GLOSSY_MAPS, MATT_SIDE, MIRROR_SIDE};
use sphere::Sphere;

/// The widest that a panorama is kept as a backdrop, and as a source of light.
const SEEN_WIDTH: usize = 4096;
const LIGHTING_WIDTH: usize = 1024;
/// The greatest value that a texel holds.
const BRIGHTEST: f32 = 65_408.0;
/// The main light is what lies within so many degrees of the brightest spot, and above so many times the mean.
const LIGHT_DEGREES: f32 = 10.0;
const LIGHT_CONTRAST: f32 = 6.0;

/// Light from all round. Its brightest spot is taken out as the main light, which casts the shadows.
pub struct Environment {
    name: String,
    content_hash: u64,
    /// Towards the main light.
    #[doc(hidden)]
    pub light: Vec3,
    /// What that gives a surface that faces it.
    #[doc(hidden)]
    pub light_colour: Vec3,
    /// The rest of the light, as octahedral maps for each roughness.
    #[doc(hidden)]
    pub radiance: Texels,
    /// All of it by longitude and latitude, with a column of the other edge at each side.
    #[doc(hidden)]
    pub panorama: Texels,
}

/// An image of Vulkan's `E5B9G9R9_UFLOAT_PACK32`, row by row from the top.
#[doc(hidden)]
pub struct Texels {
    pub size: [u32; 2],
    pub words: Vec<u32>,
}

impl Environment {
    /// From linear red, green and blue by longitude and latitude: the top row is +Y, the middle is -Z, and +X lies to its
    /// right. What is negative or no number counts as black. `name` is what a scene file calls it.
    pub fn new(name: &str, [width, height]: [usize; 2], mut pixels: Vec<f32>) -> Result<Self, SceneError> {
        let is_whole = !pixels.is_empty() && width.checked_mul(height).is_some_and(|count| count * 3 == pixels.len());
        require(is_whole, "environment", "must have three values for each of at least one pixel")?;
        // A sun that overflowed a file of halves is still the sun.
        let finite = |value: f32| if value.is_infinite() { value.min(BRIGHTEST) } else { value.min(1e12) };
        pixels.iter_mut().for_each(|value| *value = finite(value.max(0.0)));
        let mut hasher = rustc_hash::FxHasher::default();
        pixels.iter().for_each(|value| std::hash::Hasher::write_u32(&mut hasher, value.to_bits()));

        let within = |most: usize| [width.min(most), height.min(most / 2)];
        let pixels = pixels.as_chunks::<3>().0;
        let seen = Sphere::resized([width, height], |at| pixels[at].into(), within(SEEN_WIDTH));
        let mut rest = seen.resampled(within(LIGHTING_WIDTH));
        let (light, light_colour) = take_main_light(&mut rest);
        let wrapped = seen.rows().flat_map(|row| row.last().into_iter().chain(row).chain(row.first()));
        let size = [seen.size[0] as u32 + 2, seen.size[1] as u32];
        Ok(Self {
            name: name.to_owned(),
            content_hash: std::hash::Hasher::finish(&hasher),
            light,
            light_colour,
            radiance: blur::radiance_maps(rest),
            panorama: Texels { size, words: wrapped.copied().map(packed).collect() },
        })
    }

    /// What it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A hash of its pixels.
    pub fn content_hash(&self) -> u64 {
        self.content_hash
    }
}

impl PartialEq for Environment {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.content_hash) == (&other.name, other.content_hash)
    }
}

impl fmt::Debug for Environment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Environment").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Takes the brightest spot out of a panorama, and gives its direction and irradiance. An even one has none.
fn take_main_light(sphere: &mut Sphere) -> (Vec3, Vec3) {
    let coarse = sphere.resampled([64, 32]);
    let power = coarse.texels().map(|(_, solid_angle, colour)| colour.element_sum() * solid_angle).sum::<f32>();
    let limit = LIGHT_CONTRAST * power / (4.0 * std::f32::consts::PI);
    let brightest = coarse.texels().max_by(|one, other| one.2.element_sum().total_cmp(&other.2.element_sum()));
    let spot = brightest.map_or(Vec3::Y, |(direction, ..)| direction);
    let (mut toward, mut taken) = (Vec3::ZERO, Vec3::ZERO);
    sphere.edit(|direction, solid_angle, colour| {
        if direction.dot(spot) > LIGHT_DEGREES.to_radians().cos() && colour.element_sum() > limit {
            let excess = *colour * (1.0 - limit / colour.element_sum());
            *colour -= excess;
            taken += excess * solid_angle;
            toward += direction * excess.element_sum() * solid_angle;
        }
    });
    (toward.normalize_or(Vec3::Y), taken)
}

/// Three mantissas of nine bits, under an exponent that they share.
fn packed(colour: Vec3) -> u32 {
    let colour = colour.min(Vec3::splat(BRIGHTEST));
    // The margin keeps the largest from rounding up to a tenth bit.
    let exponent = ((colour.max_element() * (1024.0 / 1023.0)).to_bits() >> 23).saturating_sub(111).min(31);
    let mantissas = (colour * (24.0 - exponent as f32).exp2()).round().min(Vec3::splat(511.0)).as_uvec3();
    exponent << 27 | mantissas.z << 18 | mantissas.y << 9 | mantissas.x
}
