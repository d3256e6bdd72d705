//! Blurs a panorama as surfaces of each roughness do, into octahedral maps in one image.
//!
//! The mirror's map lies at the left. The others lie in a column beside it, a quarter of its side apart.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::sphere::{Sphere, place_of};
use super::{Texels, packed};

/// Texels along each side of the map for a mirror.
pub const MIRROR_SIDE: u32 = 512;
/// The same for the roughest maps.
pub const MATT_SIDE: u32 = 32;
/// The maps for even steps of roughness from 0 to 1. The one for matt surfaces follows them.
pub const GLOSSY_MAPS: u32 = 6;
const PITCH: u32 = MIRROR_SIDE / 4;
/// Directions in a glossy lobe. Each reads a copy of the panorama that is as coarse as they are apart.
const LOBE_SAMPLES: u32 = 128;

pub(super) fn radiance_maps(finest: Sphere) -> Texels {
    let matt: Vec<_> = finest.resampled([64, 32]).texels().collect();
    let halved =
        |sphere: &Sphere| (sphere.size[0] > 16).then(|| sphere.resampled(sphere.size.map(|it| it.div_ceil(2))));
    let copies: Vec<_> = std::iter::successors(Some(finest), halved).collect();
    let size = [MIRROR_SIDE + PITCH, GLOSSY_MAPS * PITCH];
    let mut image = Texels { size, words: vec![0; (size[0] * size[1]) as usize] };
    paint(&mut image, 0, |direction| copies[0].at(place_of(direction)));
    for map in 1..GLOSSY_MAPS {
        let lobe = lobe_of(map as f32 / (GLOSSY_MAPS - 1) as f32, &copies);
        paint(&mut image, map, |axis| {
            let (across, up) = axis.any_orthonormal_pair();
            mean(lobe.iter().map(|(way, copy)| (copy.at(place_of(across * way.x + up * way.y + axis * way.z)), way.z)))
        });
    }
    paint(&mut image, GLOSSY_MAPS, |normal| {
        mean(matt.iter().map(|&(way, solid_angle, colour)| (colour, way.dot(normal).max(0.0) * solid_angle)))
    });
    image
}

fn mean(weighted: impl Iterator<Item = (Vec3, f32)>) -> Vec3 {
    let sum = weighted.map(|(colour, weight)| colour.extend(1.0) * weight).sum::<Vec4>();
    sum.truncate() / sum.w
}

/// Where GGX reflects a ray that comes straight down +Z, with the copy that each direction reads.
fn lobe_of(roughness: f32, copies: &[Sphere]) -> Vec<(Vec3, &Sphere)> {
    let alpha_2 = roughness.powi(4);
    let sample = |nth: u32| {
        let share = (nth as f32 + 0.5) / LOBE_SAMPLES as f32;
        let cosine_2 = (1.0 - share) / (1.0 + (alpha_2 - 1.0) * share);
        let density = alpha_2 / (4.0 * PI * (cosine_2 * (alpha_2 - 1.0) + 1.0).powi(2));
        let around = Vec2::from_angle(nth as f32 * 0.618_034 * TAU) * 2.0 * (cosine_2 * (1.0 - cosine_2)).sqrt();
        let texels = 4.0 * PI * density * LOBE_SAMPLES as f32;
        let copy = copies.iter().rfind(|copy| (copy.size[0] * copy.size[1]) as f32 >= texels / 2.0);
        (around.extend(2.0 * cosine_2 - 1.0), copy.unwrap_or(&copies[0]))
    };
    (0..LOBE_SAMPLES).map(sample).filter(|(way, _)| way.z > 0.0).collect()
}

/// +Y is at a map's middle, and the middles of its outer texels lie on its edge, so that it needs no border.
fn paint(image: &mut Texels, map: u32, colour_along: impl Fn(Vec3) -> Vec3) {
    let (side, [left, top]) = match map {
        0 => (MIRROR_SIDE, [0, 0]),
        _ => ((MIRROR_SIDE >> (map + 1)).max(MATT_SIDE), [MIRROR_SIDE, (map - 1) * PITCH]),
    };
    for (x, y) in (0..side * side).map(|at| (at % side, at / side)) {
        let at = Vec2::new(x as f32, y as f32) * 2.0 / (side - 1) as f32 - 1.0;
        let height = 1.0 - at.abs().element_sum();
        let flat = if height >= 0.0 { at } else { (1.0 - Vec2::new(at.y, at.x).abs()) * at.signum() };
        let colour = colour_along(Vec3::new(flat.x, height, flat.y).normalize());
        image.words[((top + y) * image.size[0] + left + x) as usize] = packed(colour);
    }
}
