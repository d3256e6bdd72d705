//! Finds the tiles that nearer ground hides.
//!
//! The eye is above the ground, so a ray that passes under the lowest point of a patch has met the ground on the way.
//! Only ground counts as hiding, and never a feature, so nothing that is seen under an overhang is lost.
//! Past a tile with a hole in it that no longer holds, so no ground there hides anything.

use std::f64::consts::TAU;
use std::ops::Range;

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_scene::{HORIZON_BINS, Horizon};

use super::show::Held;
use super::sight::gap;
use super::tile::PATCHES;

const BINS: f64 = HORIZON_BINS as f64;
/// Far more, in radians, than the rasterisers move a vertex by.
const MARGIN: f64 = 2e-4;

/// A rectangle of ground as the eye sees it.
struct Sector {
    /// Its azimuths, in bins; the second may be past the last bin.
    bins: [f64; 2],
    nearest: f64,
    farthest: f64,
}

impl Sector {
    /// `None` if it is under the eye.
    fn new([low, high]: [DVec2; 2], eye: DVec2) -> Option<Self> {
        let nearest: f64 = Some(gap([low, high], eye)).filter(|&gap| gap > 0.0)?;
        let corners: [DVec2; 4] = [low, high, low.with_x(high.x), low.with_y(high.y)].map(|corner| corner - eye);
        let outermost = |way: f64| corners.into_iter().reduce(|a, b| if a.perp_dot(b) * way > 0.0 { b } else { a });
        let [first, last] = [outermost(-1.0)?, outermost(1.0)?].map(|corner| (corner.to_angle() / TAU + 0.5) * BINS);
        let farthest: f64 = (low - eye).abs().max((high - eye).abs()).length();
        Some(Self { bins: [first, if last < first { last + BINS } else { last }], nearest, farthest })
    }

    /// The bins that lie wholly within it.
    fn covered(&self) -> Range<i64> {
        (self.bins[0] + MARGIN * BINS).ceil() as i64..(self.bins[1] - MARGIN * BINS).floor() as i64
    }

    fn touched(&self) -> Range<i64> {
        self.bins[0].floor() as i64..self.bins[1].floor() as i64 + 1
    }

    /// The least and greatest slope of a ray that is this far above the eye somewhere over it.
    fn slopes(&self, rise: f64) -> [f64; 2] {
        let (near, far): (f64, f64) = (rise / self.nearest, rise / self.farthest);
        [near.min(far), near.max(far)]
    }
}

/// Adds to `horizon` those of `tiles` that the others hide. `slack` is how far a level's tiles may be drawn out of place.
pub(super) fn cull(tiles: &[&Held], eye: DVec3, slack: impl Fn(u8) -> f64, horizon: &mut Horizon) {
    let mut occluders: Vec<(Sector, f64)> = Vec::new();
    for Held { tile, .. } in tiles {
        let slack: f64 = slack(tile.key.level);
        // Patches have the highest floors, but far ones fill a bin only when several are taken together.
        for size in [1, 2, PATCHES] {
            let starts = || (0..PATCHES).step_by(size);
            for first in starts().flat_map(|row| starts().map(move |column| row * PATCHES + column)) {
                let patches = (0..size).flat_map(|row| &tile.floors[first + row * PATCHES..][..size]);
                let floor: f64 = patches.map(|&(_, floor)| floor).fold(f64::MAX, f64::min) - slack;
                let (low, high) =
                    (tile.floors[first].0[0] + slack, tile.floors[first + (size - 1) * (PATCHES + 1)].0[1] - slack);
                let sector = low.cmplt(high).all().then(|| Sector::new([low, high], eye.xz())).flatten();
                occluders
                    .extend(sector.filter(|sector| !sector.covered().is_empty()).map(|sector| (sector, floor - eye.y)));
            }
        }
    }
    let sectors =
        tiles.iter().filter_map(|&held| Some((Sector::new(held.tile.bounds.map(|it| it.xz()), eye.xz())?, held)));
    let mut sectors: Vec<(Sector, &Held)> = sectors.collect();
    sectors.sort_by(|one, other| one.0.nearest.total_cmp(&other.0.nearest));
    occluders.sort_by(|one, other| other.0.farthest.total_cmp(&one.0.farthest));

    let bin = |nth: i64| nth.rem_euclid(HORIZON_BINS as i64) as usize;
    let mut slopes: [f64; HORIZON_BINS] = [f64::MIN; HORIZON_BINS];
    let mut first_hole = [f64::INFINITY; HORIZON_BINS];
    for Held { tile, .. } in tiles.iter().filter(|held| held.tile.is_breached) {
        let area = [tile.seen[0].xz() - slack(tile.key.level), tile.seen[1].xz() + slack(tile.key.level)];
        let (bins, nearest) =
            Sector::new(area, eye.xz()).map_or((0..HORIZON_BINS as i64, 0.0), |it| (it.touched(), it.nearest));
        bins.for_each(|nth| first_hole[bin(nth)] = first_hole[bin(nth)].min(nearest));
    }
    for (sector, held) in sectors {
        // Only what is wholly nearer than a tile can hide it.
        while let Some((occluder, rise)) = occluders.pop_if(|(occluder, _)| occluder.farthest <= sector.nearest) {
            let [slope, _] = occluder.slopes(rise);
            let sure: f64 = slope - MARGIN * (1.0 + slope * slope);
            occluder
                .covered()
                .filter(|&nth| occluder.farthest <= first_hole[bin(nth)])
                .for_each(|nth| slopes[bin(nth)] = slopes[bin(nth)].max(sure));
        }
        let [_, top] = sector.slopes(held.tile.bounds[1].y - eye.y);
        if sector.touched().all(|nth| top < slopes[bin(nth)]) {
            horizon.tiles += 1;
            horizon.instances.extend(held.instances());
        }
    }
    horizon.slopes.iter_mut().zip(slopes).for_each(|(all, own)| *all = all.max(own as f32));
}
