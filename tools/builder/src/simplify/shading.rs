//! Fits a simplified surface's normals and colours to those of the surface that it was made of, and measures what is left.

use glam::{Mat2, Vec2, Vec3A, Vec4};

use crate::distance::Overlay;
use crate::look::{Look, hidden_by, width};
use crate::shape::{Barycentric, Shape};
use crate::surface::Surface;
use crate::wedge::Wedge;

/// Rounds of the fit, each of which leaves about 0.6 of what could still be gained.
const ROUNDS: usize = 3;
/// The best step for a diagonal that overstates the fit's matrix by a factor of 1 to 4.
const RELAXATION: f32 = 1.6;
/// The fit takes back part of what the level below lost, so this share of it is carried up.
const CARRIED: f32 = 0.7;
/// A group's error is this many times the mean of its triangles' by area, at a power of 1.5. What counts is the share of
/// pixels that are off, and the worst triangle alone would keep a whole group fine for a sliver...
const MEAN_WEIGHT: f32 = 3.2;
/// ...but none is ever more than ten times over.
const WORST_WEIGHT: f32 = 0.1;

/// What shading reads at a point.
#[derive(Clone, Copy, Default)]
struct Values {
    normal: Vec3A,
    colour: Vec4,
    uvs: Vec4,
}

impl Values {
    fn of(wedge: &Wedge) -> Self {
        Self { normal: wedge.direction(), colour: wedge.rgba(), uvs: wedge.all_uvs() }
    }

    /// A triangle with no normals is shaded with its `face`.
    fn mix([a, b, c]: [&Self; 3], weights: Vec3A, face: Vec3A) -> Self {
        Self {
            normal: (a.normal * weights.x + b.normal * weights.y + c.normal * weights.z).normalize_or(face),
            colour: a.colour + (b.colour - a.colour) * weights.y + (c.colour - a.colour) * weights.z,
            uvs: a.uvs + (b.uvs - a.uvs) * weights.y + (c.uvs - a.uvs) * weights.z,
        }
    }
}

/// A point of the old surface, and its place on the new.
struct Sample {
    was: Values,
    weights: Vec3A,
    old: u32,
    new: u32,
    /// What it stands for.
    area: f32,
    /// Of the piece that it lies in.
    width: f32,
}

/// One of the two surfaces.
struct Side<'a> {
    shape: &'a Shape,
    wedges: Vec<[usize; 3]>,
    values: Vec<Values>,
    materials: Vec<u16>,
}

impl<'a> Side<'a> {
    fn new(surface: &Surface, shape: &'a Shape) -> Self {
        Self {
            shape,
            wedges: surface.triangles.iter().map(|triangle| triangle.wedges.map(|wedge| wedge as usize)).collect(),
            values: surface.wedges.iter().map(Values::of).collect(),
            materials: surface.triangles.iter().map(|it| surface.wedges[it.wedges[0] as usize].material).collect(),
        }
    }

    fn at(&self, triangle: usize, weights: Vec3A) -> Values {
        Values::mix(self.wedges[triangle].map(|wedge| &self.values[wedge]), weights, self.shape.normals[triangle])
    }

    /// How far over a triangle its texture moves when its coordinates change. A change under `least` is none.
    fn slide(&self, triangle: usize, change: Vec4, least: f32) -> f32 {
        let ([a, b, c], corners) =
            (self.wedges[triangle].map(|wedge| self.values[wedge].uvs), self.shape.corners(triangle));
        let of_set = |set: fn(Vec4) -> Vec2| {
            if set(change).length_squared() < least * least {
                return 0.0;
            }
            let along = Mat2::from_cols(set(b - a), set(c - a)).inverse_or_zero() * set(change);
            let moved = (corners[1] - corners[0]) * along.x + (corners[2] - corners[0]) * along.y;
            if along == Vec2::ZERO { f32::INFINITY } else { moved.length() }
        };
        of_set(|uvs| Vec2::new(uvs.x, uvs.y)).max(of_set(|uvs| Vec2::new(uvs.z, uvs.w)))
    }
}

fn sample(overlay: &Overlay, old: &Side) -> Vec<Sample> {
    let [old_weights, new_weights] = [overlay.old, &overlay.new]
        .map(|shape| (0..shape.triangles.len()).map(|it| Barycentric::new(shape.corners(it))).collect::<Vec<_>>());
    let mut samples = Vec::with_capacity(2 * overlay.overlaps.len());
    for overlap in overlay.overlaps.iter().filter(|overlap| overlay.is_alike(overlap)) {
        let corners = overlay.corners(overlap);
        let centre = corners.iter().sum::<Vec3A>() / corners.len() as f32;
        let (mut across, mut reach, mut last) = (Vec3A::ZERO, 0.0_f32, corners[corners.len() - 1] - centre);
        for spoke in corners.iter().map(|&corner| corner - centre) {
            (across, reach, last) = (across + last.cross(spoke), reach.max(spoke.length_squared()), spoke);
        }
        let area = across.length() / 2.0;
        let mut add = |point: Vec3A, share: f32| {
            samples.push(Sample {
                was: old.at(overlap.old, old_weights[overlap.old].of(point)),
                weights: new_weights[overlap.new].of(point),
                old: overlap.old as u32,
                new: overlap.new as u32,
                area: area * share,
                width: area / reach.sqrt(),
            });
        };
        // One sample would not tell the slope of a piece that is most of its triangle.
        if area > 0.4 * overlay.new.areas[overlap.new] {
            corners.iter().for_each(|&corner| add(corner.midpoint(centre), (corners.len() as f32).recip()));
        } else if area > 0.0 {
            add(centre, 1.0);
        }
    }
    samples
}

/// Least squares, by damped Jacobi steps. Sampling the old values at the new points would blur them with every level.
fn fit(samples: &[Sample], old: &Side, new: &mut Side, is_free: &[bool]) {
    let mut sums = vec![(Vec3A::ZERO, Vec4::ZERO, 0.0); new.values.len()];
    for _ in 0..ROUNDS {
        for sample in samples.iter().filter(|it| old.materials[it.old as usize] == new.materials[it.new as usize]) {
            let now = new.at(sample.new as usize, sample.weights);
            let (normal, colour) = (sample.was.normal - now.normal, sample.was.colour - now.colour);
            for (wedge, weight) in
                new.wedges[sample.new as usize].into_iter().zip((sample.weights * sample.area).to_array())
            {
                let sum = &mut sums[wedge];
                *sum = (sum.0 + normal * weight, sum.1 + colour * weight, sum.2 + weight);
            }
        }
        for ((values, sum), &is_free) in new.values.iter_mut().zip(&mut sums).zip(is_free) {
            let (normal, colour, weight) = std::mem::take(sum);
            if is_free && weight > 0.0 {
                let step = RELAXATION / weight;
                if values.normal != Vec3A::ZERO {
                    values.normal = (values.normal + normal * step).normalize_or(values.normal);
                }
                values.colour = (values.colour + colour * step).clamp(Vec4::ZERO, Vec4::splat(255.0));
            }
        }
    }
}

/// Fits `simpler`'s wedges and sets its triangles' residuals. Returns the size of pixel that hides the difference, in grid
/// steps. A change of texture coordinates under `least_uv` is none.
pub(super) fn refit(overlay: &Overlay, source: &Surface, simpler: &mut Surface, looks: &[Look], least_uv: f32) -> f32 {
    let (old, mut new) = (Side::new(source, overlay.old), Side::new(simpler, &overlay.new));
    let samples = sample(overlay, &old);
    let mut is_free = vec![false; simpler.wedges.len()];
    for triangle in &simpler.triangles {
        (0..3).for_each(|k| {
            is_free[triangle.wedges[k] as usize] = simpler.points[triangle.points[k] as usize].share == 0
        });
    }
    fit(&samples, &old, &mut new, &is_free);
    for ((wedge, values), _) in simpler.wedges.iter_mut().zip(&new.values).zip(is_free).filter(|(_, is_free)| *is_free)
    {
        wedge.set_shading(values.normal, values.colour);
    }

    // For each triangle, its area, and over that the deviation and the slide.
    let (mut of_old, mut of_new) = (vec![Vec3A::ZERO; old.wedges.len()], vec![Vec3A::ZERO; new.wedges.len()]);
    for sample in &samples {
        let (from, to) = (sample.old as usize, sample.new as usize);
        let ([look, other], now) =
            ([old.materials[from], new.materials[to]].map(|it| &looks[usize::from(it)]), new.at(to, sample.weights));
        let own =
            look.deviation(sample.was.normal - now.normal, sample.was.colour - now.colour).max(look.contrast(other));
        // Where a piece has come to lie on another island, it is the seam that has moved.
        let slide = if look.is_textured {
            old.slide(from, sample.was.uvs - now.uvs, least_uv).min(2.0 * sample.width)
        } else {
            0.0
        };
        let before = source.triangles[from].bound;
        of_old[from] += Vec3A::new(1.0, own, slide) * sample.area;
        // What was past its tolerance is in the error of the level below, with its own width.
        let carried = [own.hypot(CARRIED * before.deviation.min(1.0)), slide.hypot(before.slide)];
        of_new[to] += Vec3A::new(1.0, carried[0], carried[1]) * sample.area;
    }
    for (triangle, sums) in simpler.triangles.iter_mut().zip(&of_new).filter(|(_, sums)| sums.x > 0.0) {
        (triangle.bound.deviation, triangle.bound.slide) = (sums.y / sums.x, sums.z / sums.x);
    }
    let error = |shape: &Shape, all: &[Vec3A]| {
        let each = all.iter().enumerate().filter(|(_, sums)| sums.x > 0.0).map(|(triangle, sums)| {
            let width = width(shape.corners(triangle), shape.areas[triangle]);
            (hidden_by(width, sums.y / sums.x).max(sums.z / sums.x), sums.x)
        });
        let each: Vec<_> = each.collect();
        let most = each.iter().map(|it| it.0).fold(1e-9, f32::max);
        let (sum, area) =
            each.iter().fold((0.0, 1e-9), |(s, a), it| (s + (it.0 / most) * (it.0 / most).sqrt() * it.1, a + it.1));
        most * WORST_WEIGHT.max(MEAN_WEIGHT * (sum / area).powf(2.0 / 3.0))
    };
    error(overlay.old, &of_old).max(error(&overlay.new, &of_new))
}
