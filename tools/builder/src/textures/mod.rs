//! Puts a model's textures into the container, and chooses how finely texture coordinates are kept.

mod used;

use rayon::prelude::*;
use vgeo_container::Material;
use vgeo_import::{Mip, Model};

use crate::error::Result;
use crate::pages::Assembler;
use crate::progress::{Reporter, TEXTURING};
pub(crate) use used::Coordinates;

/// What later stages need of each texture.
#[derive(Default)]
pub(crate) struct Added {
    /// Its longer side.
    pub sides: Vec<u32>,
    /// Its mean texel.
    pub means: Vec<[u8; 4]>,
}

/// Adds every texture, `at_once` at a time. One that cannot be decoded becomes a
/// warning, and a texel that no material reads.
pub(crate) fn add(
    model: &mut Model,
    coordinates: Coordinates,
    at_once: usize,
    assembler: &mut Assembler,
    reporter: &Reporter,
) -> Result<Added> {
    let (all, Added { mut sides, mut means }) = (std::mem::take(&mut model.textures), Added::default());
    for textures in all.chunks(at_once) {
        reporter.report(TEXTURING, sides.len() as f32 / all.len() as f32)?;
        let decoded = textures.par_iter().enumerate().map(|(nth, texture)| {
            let mut failure = Ok(());
            let used = |size| coordinates.used_texels((sides.len() + nth) as u32, size);
            let mips = texture.mips_of_used(|size| used(size).map_err(|error| failure = Err(error)).ok().flatten());
            failure.map(|()| mips)
        });
        for mips in decoded.collect::<std::io::Result<Vec<_>>>()? {
            let mips = mips.unwrap_or_else(|error| {
                let warning = error.to_string();
                if !model.warnings.contains(&warning) {
                    model.warnings.push(warning);
                }
                model.abandon_texture(sides.len() as u32);
                vec![Mip { width: 1, height: 1, rgba: vec![255; 4] }]
            });
            sides.push(mips[0].width.max(mips[0].height));
            means.push(mips[mips.len() - 1].rgba.as_chunks().0[0]);
            assembler.add_texture(&mips)?;
        }
    }
    Ok(Added { sides, means })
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
