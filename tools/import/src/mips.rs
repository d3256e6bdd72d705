//! Mip chains. The `image` crate's resizing is not used: it averages sRGB bytes as they are, which darkens detail,
//! and lets the colour of invisible texels bleed into visible ones.

use glam::{U8Vec4, UVec4};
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

/// A level, and how much of each texel a surface shows, out of 255. With no shares, it shows all.
struct Level {
    mip: Mip,
    used: Option<Vec<u8>>,
}

impl Level {
    fn share(&self, texel: usize) -> u8 {
        self.used.as_ref().map_or(u8::MAX, |used| used[texel])
    }
}

pub(crate) fn chain(finest: Mip, content: Content, used: Option<Vec<u8>>) -> Vec<Mip> {
    let mut mips = vec![Level { mip: finest, used }];
    while let Some(last) = mips.last().filter(|last| last.mip.width > 1 || last.mip.height > 1) {
        mips.push(halve(last, content));
    }
    for finer in (1..mips.len().max(2) - 1).rev() {
        let [finer, coarser] = mips.get_disjoint_mut([finer, finer + 1]).expect("both are levels");
        fill_gutters(finer, &coarser.mip);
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
    mips.into_iter().map(|level| level.mip).collect()
}

/// Filters read past an island's edge, so each unused texel takes the mean of its used neighbours, or with none, the
/// coarser level's colour.
fn fill_gutters(Level { mip, used }: &mut Level, coarser: &Mip) {
    let Some(used) = used else { return };
    let ([width, height], texels) = ([mip.width, mip.height].map(|side| side as usize), mip.rgba.as_chunks_mut().0);
    let ([last_x, last_y], above) = ([coarser.width, coarser.height].map(|side| side as usize - 1), &coarser.rgba);
    let around = |at: usize, side: usize| at.saturating_sub(1)..(at + 2).min(side);
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).filter(|(x, y)| used[y * width + x] == 0) {
        let (mut sum, mut weight) = (UVec4::ZERO, 0);
        for at in around(y, height).flat_map(|row| around(x, width).map(move |column| row * width + column)) {
            sum += U8Vec4::from_array(texels[at]).as_uvec4() * u32::from(used[at]);
            weight += u32::from(used[at]);
        }
        texels[y * width + x] = match weight {
            0 => above.as_chunks().0[(y / 2).min(last_y) * (last_x + 1) + (x / 2).min(last_x)],
            _ => ((sum + weight / 2) / weight).as_u8vec4().to_array(),
        };
    }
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
fn halve(level: &Level, content: Content) -> Level {
    /// Lets wholly invisible texels keep their mean colour, which bilinear filtering still reads.
    const LEAST_WEIGHT: f32 = 1e-5;
    let source = &level.mip;
    let mut used = level.used.as_ref().map(|_| Vec::new());
    let unit: [f32; 256] = std::array::from_fn(|byte| byte as f32 / 255.0);
    let linear = if content == Content::Data { &unit } else { &*LINEAR };
    let weigh_by_alpha = matches!(content, Content::Blended | Content::Masked(_));
    let (columns, rows) = (footprints(source.width), footprints(source.height));
    let (texels, _) = source.rgba.as_chunks::<4>();
    let mut rgba = Vec::with_capacity(columns.len() * rows.len() * 4);
    for (top, row_weights) in &rows {
        for (left, column_weights) in &columns {
            let (mut colour, mut colour_weight, mut alpha) = (glam::Vec3A::ZERO, 0.0, 0.0);
            let mut shown = 0.0;
            for (row, row_weight) in (*top..).zip(row_weights) {
                for (at, column_weight) in (row * source.width as usize + left..).zip(column_weights) {
                    let [red, green, blue, opacity] = texels[at].map(usize::from);
                    let area =
                        row_weight * column_weight * unit[usize::from(level.share(at))].max(LEAST_WEIGHT.powi(2));
                    shown += area;
                    let weight = if weigh_by_alpha { area * unit[opacity].max(LEAST_WEIGHT) } else { area };
                    colour += glam::vec3a(linear[red], linear[green], linear[blue]) * weight;
                    colour_weight += weight;
                    alpha += area * unit[opacity];
                }
            }
            let mean = (colour / colour_weight).to_array();
            let [red, green, blue] =
                if content == Content::Data { mean.map(unit_to_byte) } else { mean.map(linear_to_srgb) };
            rgba.extend_from_slice(&[red, green, blue, unit_to_byte(alpha / shown)]);
            used.iter_mut().for_each(|used| used.push((shown * 255.0 - 1e-3).ceil() as u8));
        }
    }
    Level { mip: Mip { width: columns.len() as u32, height: rows.len() as u32, rgba }, used }
}

/// Of the texels that are used.
fn alpha_counts(level: &Level) -> [u64; 256] {
    let mut counts = [0; 256];
    for (at, texel) in level.mip.rgba.chunks_exact(4).enumerate() {
        counts[usize::from(texel[3])] += u64::from(level.share(at) > 0);
    }
    counts
}

/// Scales alpha so that the most opaque `coverage` of the texels, and no others, reach `least_kept`.
fn restore_coverage(level: &mut Level, least_kept: u8, coverage: f64) {
    let counts = alpha_counts(level);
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
    for texel in level.mip.rgba.chunks_exact_mut(4) {
        let mut is_kept = usize::from(texel[3]) > border;
        if usize::from(texel[3]) == border {
            owed += tied_wanted;
            is_kept = owed >= counts[border].max(1);
            owed %= counts[border].max(1);
        }
        let scaled = (f32::from(texel[3]) * scale).round() as u8;
        texel[3] = if is_kept { scaled.max(least_kept) } else { scaled.min(least_kept - 1) };
    }
}
