//! Mip chains, made in bands of rows. The `image` crate's resizing is not used: it averages sRGB bytes as they are, which
//! darkens detail, and lets the colour of invisible texels bleed into visible ones.

use std::io;

use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use vgeo_container::{linear_to_srgb, srgb_to_linear};
use vgeo_import::{Content, unit_to_byte};

use super::plane::{Plane, Scratch, Texel};

const BAND_ROWS: u32 = 32;
/// A mask is never tested against the last mips, which have under 16 texels a side. They keep the mean alpha.
const UNMASKED_MIPS: usize = 4;
/// Lets wholly invisible texels keep their mean colour, which bilinear filtering still reads.
const LEAST_WEIGHT: f32 = 1e-5;

/// The least alpha that passes a mask; 0 where all do.
pub(super) fn least_kept(content: Content) -> u8 {
    let Content::Masked(cutoff) = content else { return 0 };
    (0..=u8::MAX).find(|&alpha| f32::from(alpha) / 255.0 >= cutoff).unwrap_or(0)
}

/// All the mips, finest first. Gutters are filled from the mip `first_filled` on. `go_on` is asked before each band.
pub(super) fn chain(
    finest: Plane,
    content: Content,
    first_filled: Option<usize>,
    scratch: Scratch,
    go_on: &dyn Fn() -> io::Result<()>,
) -> io::Result<Vec<Plane>> {
    let mut mips = vec![finest];
    while let Some(last) = mips.last_mut().filter(|last| last.size != [1, 1]) {
        let half = halve(last, content, scratch, go_on)?;
        mips.push(half);
    }
    for finer in (first_filled.unwrap_or(usize::MAX)..mips.len() - 1).rev() {
        let [finer, coarser] = mips.get_disjoint_mut([finer, finer + 1]).expect("both are mips");
        fill_gutters(finer, coarser, go_on)?;
    }
    // Only now, so that each mip is filtered from true alphas.
    if let least @ 1.. = least_kept(content) {
        for finer in 1..mips.len().saturating_sub(UNMASKED_MIPS) {
            let [finer, coarser] = mips.get_disjoint_mut([finer, finer + 1]).expect("both are mips");
            dither_mask(finer, coarser, least)?;
        }
    }
    Ok(mips)
}

/// The first texel that one of a halved side covers, and the weights of that and the next ones.
fn footprint(side: u32, texel: u32) -> (usize, Vec<f32>) {
    let weights = match side {
        1 => vec![1.0],
        _ if side.is_multiple_of(2) => vec![0.5; 2],
        _ => [side / 2 - texel, side / 2, texel + 1].map(|share| share as f32 / side as f32).to_vec(),
    };
    (2 * texel as usize, weights)
}

/// A box filter by area, so that an odd side loses no row or column.
fn halve(
    finer: &mut Plane,
    content: Content,
    scratch: Scratch,
    go_on: &dyn Fn() -> io::Result<()>,
) -> io::Result<Plane> {
    let (mut half, [width, height]) = (Plane::new(finer.size.map(|side| (side / 2).max(1)), scratch)?, finer.size);
    let unit: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let linear = if content == Content::Data { unit } else { std::array::from_fn(|byte| srgb_to_linear(byte as u8)) };
    let areas = unit.map(|used| used.max(LEAST_WEIGHT.powi(2)));
    let by_alpha = unit.map(|alpha| if content.has_alpha() { alpha.max(LEAST_WEIGHT) } else { 1.0 });
    let columns: Vec<_> = (0..half.size[0]).map(|x| footprint(width, x)).collect();
    for band in half.bands(BAND_ROWS) {
        go_on()?;
        let source = finer.read(2 * band.start..height.min(2 * band.end + 1))?;
        let mut made = bytemuck::zeroed_vec::<Texel>(band.len() * columns.len());
        made.par_chunks_mut(columns.len()).enumerate().for_each(|(nth, row)| {
            let row_weights = footprint(height, band.start + nth as u32).1;
            for (made, (left, column_weights)) in row.iter_mut().zip(&columns) {
                // The colour beside its weight; and the area, with what is opaque and kept of that.
                let (mut colour, mut shares) = (Vec4::ZERO, Vec3A::ZERO);
                for (y, row_weight) in (2 * nth..).zip(&row_weights) {
                    for (texel, column_weight) in source[y * width as usize + left..].iter().zip(column_weights) {
                        let [red, green, blue, alpha] = texel.rgba.map(usize::from);
                        let area = row_weight * column_weight * areas[usize::from(texel.used)];
                        colour += Vec4::new(linear[red], linear[green], linear[blue], 1.0) * (area * by_alpha[alpha]);
                        shares += Vec3A::new(1.0, unit[alpha], unit[usize::from(texel.kept)]) * area;
                    }
                }
                let mean = (colour.truncate() / colour.w).to_array();
                let [red, green, blue] =
                    if content == Content::Data { mean.map(unit_to_byte) } else { mean.map(linear_to_srgb) };
                let [alpha, kept] = [shares.y, shares.z].map(|share| unit_to_byte(share / shares.x));
                *made = Texel { rgba: [red, green, blue, alpha], kept, used: (shares.x * 255.0 + 0.999) as u8 };
            }
        });
        half.write(band.start, &made)?;
    }
    Ok(half)
}

/// Filters read past an island's edge, so each unused texel takes the mean of its used neighbours, or with none, the
/// coarser mip's texel.
fn fill_gutters(mip: &mut Plane, coarser: &mut Plane, go_on: &dyn Fn() -> io::Result<()>) -> io::Result<()> {
    let (width, [last_x, last_y]) = (mip.width(), coarser.size.map(|side| side - 1));
    let around = |at: usize, side: usize| at.saturating_sub(1)..(at + 2).min(side);
    for band in mip.bands(BAND_ROWS) {
        go_on()?;
        let (top, first_above) = (band.start.saturating_sub(1), (band.start / 2).min(last_y));
        let source = mip.read(top..mip.size[1].min(band.end + 1))?;
        let above = coarser.read(first_above..(band.end / 2).min(last_y) + 1)?;
        let mut made = source[(band.start - top) as usize * width..][..band.len() * width].to_vec();
        made.par_chunks_mut(width).zip(band.clone()).for_each(|(row, y)| {
            let above = &above[((y / 2).min(last_y) - first_above) as usize * (last_x as usize + 1)..];
            for (x, texel) in row.iter_mut().enumerate().filter(|(_, texel)| texel.used == 0) {
                let rows = around((y - top) as usize, source.len() / width);
                let (mut sums, mut weight) = ([0; 5], 0);
                for near in rows.flat_map(|row| &source[row * width..][around(x, width)]).filter(|near| near.used > 0) {
                    let [red, green, blue, alpha] = near.rgba;
                    sums.iter_mut()
                        .zip([red, green, blue, alpha, near.kept])
                        .for_each(|(sum, part)| *sum += u32::from(part) * u32::from(near.used));
                    weight += u32::from(near.used);
                }
                *texel = if weight == 0 {
                    Texel { used: 0, ..above[(x / 2).min(last_x as usize)] }
                } else {
                    let [rgba @ .., kept] = sums.map(|sum| ((sum + weight / 2) / weight) as u8);
                    Texel { rgba, kept, used: 0 }
                };
            }
        });
        mip.write(band.start, &made)?;
    }
    Ok(())
}

/// Lets as many texels pass the mask, in each part of the mip, as do there at full detail: Floyd and Steinberg's error
/// diffusion, with none lost at the edges. A fine grating averages to one alpha, which no threshold could split. The
/// outline of a solid shape is left clean.
fn dither_mask(mip: &mut Plane, coarser: &mut Plane, least_kept: u8) -> io::Result<()> {
    let (width, height) = (mip.width(), mip.size[1]);
    let (mut owed, mut owed_below) = (vec![0.0_f32; width], vec![0.0; width]);
    for band in mip.bands(BAND_ROWS) {
        let mut texels = mip.read(band.clone())?;
        for (y, row) in band.clone().zip(texels.chunks_mut(width)) {
            let outlines = outlines(coarser, y / 2)?;
            // Rows run each way in turn.
            let at = |step: usize| (step < width).then(|| if y % 2 == 0 { step } else { width - 1 - step });
            for (step, x) in (0..width).filter_map(|step| Some((step, at(step)?))) {
                let Texel { rgba: [.., alpha], kept, .. } = &mut row[x];
                if outlines[(x / 2).min(outlines.len() - 1)] {
                    *alpha = if *kept >= 128 { least_kept.max(*alpha) } else { (least_kept - 1).min(*alpha) };
                    continue;
                }
                let wanted = f32::from(*kept) / 255.0 + owed[x];
                let passes = *kept == u8::MAX || *kept > 0 && wanted >= 0.5;
                *alpha = match (*kept, passes) {
                    (u8::MAX, _) => least_kept.max(*alpha),
                    (0, _) => (least_kept - 1).min(*alpha),
                    (_, passes) => u8::from(passes) * u8::MAX,
                };
                let below =
                    [(step.wrapping_sub(1), 3.0), (step, 5.0), (step + 1, 1.0)].into_iter().filter(|_| y + 1 < height);
                let below = below.filter_map(|(step, weight)| Some((at(step)?, weight)));
                let weights = below.clone().map(|it| it.1).sum::<f32>() + at(step + 1).map_or(0.0, |_| 7.0);
                let error = (wanted - f32::from(passes)) / weights;
                below.for_each(|(x, weight)| owed_below[x] += error * weight);
                at(step + 1).into_iter().for_each(|x| owed[x] += error * 7.0);
            }
            std::mem::swap(&mut owed, &mut owed_below);
            owed_below.fill(0.0);
        }
        mip.write(band.start, &texels)?;
    }
    Ok(())
}

/// For each texel of a row, whether it has both a solid neighbour and an empty one.
fn outlines(mip: &mut Plane, row: u32) -> io::Result<Vec<bool>> {
    let (width, row) = (mip.width(), row.min(mip.size[1] - 1));
    let texels = mip.read(row.saturating_sub(1)..mip.size[1].min(row + 2))?;
    let is_outline = |x: usize| {
        let near = texels.chunks(width).flat_map(|row| &row[x.saturating_sub(1)..width.min(x + 2)]);
        near.clone().any(|texel| texel.kept == u8::MAX) && near.clone().any(|texel| texel.kept == 0)
    };
    Ok((0..width).map(is_outline).collect())
}
