//! Puts a model's textures into the container, and chooses how finely texture coordinates are kept.

mod mips;
mod plane;
mod sink;
mod tiles;
mod used;

use std::io;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use vgeo_container::Material;
use vgeo_import::Model;

use crate::BuildOptions;
use crate::error::Result;
use crate::progress::Reporter;
pub(crate) use plane::Scratch;
pub(crate) use sink::{Added, Sink};
use tiles::Tiler;
pub(crate) use used::Coordinates;

/// Each texture is shared out among the threads too, so more at once would only take more memory.
const MOST_AT_ONCE: usize = 8;
/// What the bands of rows of the widest texture take, with its map of used texels.
const WORKING_BYTES: u64 = 64 << 20;

/// Adds every texture that the sink's journal lacks, within the memory of `scratch`. One that cannot be decoded becomes a
/// warning, and a texel that no material reads.
pub(crate) fn add(
    model: &mut Model,
    coordinates: &Coordinates,
    options: &BuildOptions,
    scratch: Scratch,
    sink: &mut Sink,
    reporter: &Reporter,
) -> Result<()> {
    let all = Vec::from_iter(std::mem::take(&mut model.textures));
    let affordable = (scratch.memory_bytes / 2 / WORKING_BYTES).max(1) as usize;
    let at_once = rayon::current_num_threads().min(MOST_AT_ONCE).min(affordable);
    let scratch = Scratch { memory_bytes: scratch.memory_bytes / 2 / at_once as u64, ..scratch };
    let tiler =
        Tiler { coordinates, storage: options.textures, codec: options.codec, scratch, turn: Default::default() };
    for textures in all[sink.count()..].chunks(at_once) {
        let (first, thousandths): (_, Vec<_>) = (sink.count(), textures.iter().map(|_| AtomicU32::new(0)).collect());
        let tiled = textures.par_iter().enumerate().map(|(nth, texture)| {
            tiler.tile((first + nth) as u32, texture, &|done| {
                thousandths[nth].store((done * 1000.0) as u32, Relaxed);
                let done = first as f32 + thousandths.iter().map(|it| it.load(Relaxed) as f32 / 1000.0).sum::<f32>();
                reporter.report_textures(done / all.len() as f32).map_err(|_| io::Error::other("cancelled"))
            })
        });
        for tiled in tiled.collect::<io::Result<Vec<_>>>()? {
            match tiled {
                Ok(tiled) => sink.add(tiled, "")?,
                Err(error) => sink.add(tiler.white()?, &error.to_string())?,
            }
        }
    }
    sink.failures().for_each(|(_, warning)| model.warn(warning.into()));
    model.abandon_textures(&sink.failures().map(|(texture, _)| texture).collect());
    Ok(())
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
