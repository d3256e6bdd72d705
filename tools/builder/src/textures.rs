//! Puts a model's textures into the container, and chooses how finely texture coordinates are kept.

use rayon::prelude::*;
use vgeo_container::Material;
use vgeo_import::{Mip, Model};

use crate::error::Result;
use crate::pages::Assembler;
use crate::progress::{Reporter, TEXTURING};

/// Adds every texture, `at_once` at a time, and returns the longer side of each. One that cannot be decoded becomes a
/// warning, and a texel that no material reads.
pub(crate) fn add(
    model: &mut Model,
    at_once: usize,
    assembler: &mut Assembler,
    reporter: &Reporter,
) -> Result<Vec<u32>> {
    let (all, mut sides) = (std::mem::take(&mut model.textures), Vec::new());
    for textures in all.chunks(at_once) {
        reporter.report(TEXTURING, sides.len() as f32 / all.len() as f32)?;
        for mips in textures.par_iter().map(|texture| texture.mips()).collect::<Vec<_>>() {
            let mips = mips.unwrap_or_else(|error| {
                let warning = error.to_string();
                if !model.warnings.contains(&warning) {
                    model.warnings.push(warning);
                }
                model.abandon_texture(sides.len() as u32);
                vec![Mip { width: 1, height: 1, rgba: vec![255; 4] }]
            });
            sides.push(mips[0].width.max(mips[0].height));
            assembler.add_texture(&mips)?;
        }
    }
    Ok(sides)
}

/// A power of two: at most an eighth of a texel of any texture as a material reads it, and at most 2^-14.
pub(crate) fn uv_step(materials: &[Material], sides: &[u32]) -> f32 {
    let texels = materials.iter().flat_map(|material| material.textures.iter().flatten()).map(|used| {
        let stretch = used.transform.iter().map(|row| row[0].abs() + row[1].abs()).fold(0.0, f32::max);
        sides.get(used.texture as usize).map_or(0.0, |&side| side as f32 * stretch)
    });
    let steps = (8.0 * texels.fold(0.0, f32::max)) as u32;
    (steps.clamp(1 << 14, 1 << 24).next_power_of_two() as f32).recip()
}
