//! Mip chains. The `image` crate's resizing is not used: it averages sRGB bytes as they are, which darkens detail,
//! and lets the colour of invisible texels bleed into visible ones.

use vgeo_container::linear_to_srgb;

use crate::colour::{LINEAR, unit_to_byte};

/// One level of a texture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mip {
    /// In texels.
    pub width: u32,
    /// In texels.
    pub height: u32,
    /// Four bytes a texel, in rows from the top.
    pub rgba: Vec<u8>,
}

/// What a texture's channels mean, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Content {
    /// Linear numbers, such as normals or roughness.
    Data,
    /// An sRGB colour whose alpha is ignored.
    Colour,
    /// An sRGB colour that counts as much as its alpha.
    Blended,
    /// The same, and the share of texels whose alpha reaches this cutoff is kept at each level.
    Masked(f32),
}

pub(crate) fn chain(finest: Mip, content: Content) -> Vec<Mip> {
    let mut mips = vec![finest];
    while let Some(last) = mips.last().filter(|last| last.width > 1 || last.height > 1) {
        mips.push(halve(last, content));
    }
    // Only now, so that each level is filtered from true alphas.
    if let Content::Masked(cutoff) = content
        && let Some(least_kept) = (0..=u8::MAX).find(|&alpha| f32::from(alpha) / 255.0 >= cutoff)
        && least_kept > 0
    {
        let counts = alpha_counts(&mips[0]);
        let coverage = counts[least_kept.into()..].iter().sum::<u64>() as f64 / counts.iter().sum::<u64>() as f64;
        mips[1..].iter_mut().for_each(|mip| restore_coverage(mip, least_kept, coverage));
    }
    mips
}

/// For each texel of a halved side, the first texel that it covers and the weights of up to three.
fn footprints(side: u32) -> Vec<(usize, Vec<f32>)> {
    let half = (side / 2).max(1);
    let weights = |texel: u32| match side {
        1 => vec![1.0],
        _ if side.is_multiple_of(2) => vec![0.5; 2],
        _ => [half - texel, half, texel + 1].map(|share| share as f32 / side as f32).to_vec(),
    };
    (0..half).map(|texel| (2 * texel as usize, weights(texel))).collect()
}

/// A box filter by area, so that an odd side loses no row or column.
fn halve(source: &Mip, content: Content) -> Mip {
    /// Lets wholly invisible texels keep their mean colour, which bilinear filtering still reads.
    const LEAST_WEIGHT: f32 = 1e-5;
    let unit: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let linear = if content == Content::Data { &unit } else { &*LINEAR };
    let weigh_by_alpha = matches!(content, Content::Blended | Content::Masked(_));
    let (columns, rows) = (footprints(source.width), footprints(source.height));
    let (texels, _) = source.rgba.as_chunks::<4>();
    let mut rgba = Vec::with_capacity(columns.len() * rows.len() * 4);
    for (top, row_weights) in &rows {
        for (left, column_weights) in &columns {
            let (mut colour, mut colour_weight, mut alpha) = (glam::Vec3A::ZERO, 0.0, 0.0);
            for (row, row_weight) in (*top..).zip(row_weights) {
                for (texel, column_weight) in texels[row * source.width as usize + left..].iter().zip(column_weights) {
                    let [red, green, blue, opacity] = texel.map(usize::from);
                    let area = row_weight * column_weight;
                    let weight = if weigh_by_alpha { area * unit[opacity].max(LEAST_WEIGHT) } else { area };
                    colour += glam::vec3a(linear[red], linear[green], linear[blue]) * weight;
                    colour_weight += weight;
                    alpha += area * unit[opacity];
                }
            }
            let mean = (colour / colour_weight).to_array();
            let [red, green, blue] =
                if content == Content::Data { mean.map(unit_to_byte) } else { mean.map(linear_to_srgb) };
            rgba.extend_from_slice(&[red, green, blue, unit_to_byte(alpha)]);
        }
    }
    Mip { width: columns.len() as u32, height: rows.len() as u32, rgba }
}

fn alpha_counts(mip: &Mip) -> [u64; 256] {
    let mut counts = [0; 256];
    mip.rgba.chunks_exact(4).for_each(|texel| counts[usize::from(texel[3])] += 1);
    counts
}

/// Scales alpha so that the most opaque `coverage` of the texels, and no others, reach `least_kept`.
fn restore_coverage(mip: &mut Mip, least_kept: u8, coverage: f64) {
    let counts = alpha_counts(mip);
    let wanted = (coverage * counts.iter().sum::<u64>() as f64).round() as u64;
    if counts[least_kept.into()..].iter().sum::<u64>() == wanted {
        return;
    }
    // Texels over `border` are kept, and `tied_wanted` of those that equal it.
    let (mut border, mut tied_wanted) = (255, wanted);
    while counts[border] < tied_wanted {
        tied_wanted -= counts[border];
        border -= 1;
    }
    let scale = f32::from(least_kept) / border.max(1) as f32;
    // A fine pattern averages to one alpha everywhere, which no scale can split: ties are dealt out evenly.
    let mut owed = 0;
    for texel in mip.rgba.chunks_exact_mut(4) {
        let mut is_kept = usize::from(texel[3]) > border;
        if usize::from(texel[3]) == border {
            owed += tied_wanted;
            is_kept = owed >= counts[border];
            owed %= counts[border];
        }
        let scaled = (f32::from(texel[3]) * scale).round() as u8;
        texel[3] = if is_kept { scaled.max(least_kept) } else { scaled.min(least_kept - 1) };
    }
}
