//! Fits a simplified surface's normals and colours to those of the surface that it was made of, and measures what is left.

use glam::{Mat2, Vec2, Vec3A, Vec4};

use crate::distance::Overlay;
use crate::look::{Look, hidden_by, width};
use crate::shape::{Barycentric, Shape};
use crate::surface::{Surface, Triangle};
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

/// Where one part has taken another's place, a few pixels of it may be picked, hidden or moved with the wrong one.
const DRIFT_WEIGHT: f32 = 0.25;

/// What shading reads at a wedge.
#[derive(Clone, Copy, Default)]
struct Values {
    normal: Vec3A,
    colour: Vec4,
    uvs: Vec4,
}

/// A point of the old surface, and its place on the new.
struct Sample {
    /// The old surface's.
    normal: Vec3A,
    /// In the old triangle, and in the new.
    weights: [Vec3A; 2],
    old: u32,
    new: u32,
    /// What it stands for.
    area: f32,
    /// Of the piece that it lies in.
    width: f32,
}

struct Face {
    wedges: [u32; 3],
    material: u16,
    part: u32,
}

/// One of the two surfaces.
struct Side<'a> {
    shape: &'a Shape,
    faces: Vec<Face>,
    values: Vec<Values>,
    /// Whether all of it has one vertex colour.
    is_even: bool,
}

impl<'a> Side<'a> {
    fn new(surface: &Surface, shape: &'a Shape) -> Self {
        let face = |&Triangle { wedges, .. }: &Triangle| {
            let Wedge { material, part, .. } = surface.wedges[wedges[0] as usize];
            Face { wedges, material, part }
        };
        let values = |wedge: &Wedge| Values { normal: wedge.direction(), colour: wedge.rgba(), uvs: wedge.all_uvs() };
        Self {
            shape,
            faces: surface.triangles.iter().map(face).collect(),
            values: surface.wedges.iter().map(values).collect(),
            is_even: surface.wedges.windows(2).all(|pair| pair[0].colour == pair[1].colour),
        }
    }

    #[inline]
    fn corners(&self, triangle: usize) -> [&Values; 3] {
        let [a, b, c] = self.faces[triangle].wedges;
        [&self.values[a as usize], &self.values[b as usize], &self.values[c as usize]]
    }

    /// A triangle with no normals is shaded with its own.
    #[inline]
    fn normal(&self, triangle: usize, weights: Vec3A) -> Vec3A {
        let [a, b, c] = self.corners(triangle);
        (a.normal * weights.x + b.normal * weights.y + c.normal * weights.z).normalize_or(self.shape.normals[triangle])
    }

    /// Taken from the first corner, so that equal values stay exactly equal.
    #[inline]
    fn mix(&self, triangle: usize, weights: Vec3A, of: impl Fn(&Values) -> Vec4) -> Vec4 {
        let [a, b, c] = self.corners(triangle);
        of(a) + (of(b) - of(a)) * weights.y + (of(c) - of(a)) * weights.z
    }

    /// How far over a triangle its texture moves when its coordinates change. A change under `least` is none.
    fn slide(&self, triangle: usize, change: Vec4, least: f32) -> f32 {
        let ([a, b, c], corners) = (self.corners(triangle).map(|values| values.uvs), self.shape.corners(triangle));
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
    let mut samples = Vec::with_capacity(overlay.overlaps.len() * 3 / 2);
    for overlap in overlay.overlaps.iter().filter(|overlap| overlay.is_alike(overlap)) {
        let corners = overlay.corners(overlap);
        let centre = corners.iter().sum::<Vec3A>() / corners.len() as f32;
        let (mut across, mut reach, mut last) = (Vec3A::ZERO, 0.0_f32, corners[corners.len() - 1] - centre);
        for spoke in corners.iter().map(|&corner| corner - centre) {
            (across, reach, last) = (across + last.cross(spoke), reach.max(spoke.length_squared()), spoke);
        }
        let area = across.length() / 2.0;
        let mut add = |point: Vec3A, share: f32| {
            let weights = [old_weights[overlap.old].of(point), new_weights[overlap.new].of(point)];
            samples.push(Sample {
                normal: old.normal(overlap.old, weights[0]),
                weights,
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

/// A new triangle's samples, summed for each of its corners by their area and that corner's weight.
#[derive(Clone, Copy, Default)]
struct Moments {
    weights: [Vec3A; 3],
    normals: [Vec3A; 3],
    colours: [Vec4; 3],
}

/// Least squares, by damped Jacobi steps. Sampling the old values at the new points would blur them with every level.
fn fit(samples: &[Sample], old: &Side, new: &mut Side, is_free: &[bool]) {
    let mut moments = vec![Moments::default(); new.faces.len()];
    for sample in samples.iter().filter(|it| old.faces[it.old as usize].material == new.faces[it.new as usize].material)
    {
        let (sums, [was, weights]) = (&mut moments[sample.new as usize], sample.weights);
        let (shares, [a, b, c]) = ((weights * sample.area).to_array(), new.corners(sample.new as usize));
        // Shading scales a mixed normal to unit length, so only its direction has to fit.
        let normal = sample.normal * (a.normal * weights.x + b.normal * weights.y + c.normal * weights.z).length();
        for (k, share) in shares.into_iter().enumerate() {
            (sums.weights[k], sums.normals[k]) = (sums.weights[k] + weights * share, sums.normals[k] + normal * share);
        }
        if !old.is_even {
            let colour = old.mix(sample.old as usize, was, |values| values.colour);
            sums.colours.iter_mut().zip(shares).for_each(|(sum, share)| *sum += colour * share);
        }
    }
    let mut sums = vec![(Vec3A::ZERO, Vec4::ZERO, 0.0); new.values.len()];
    for _ in 0..ROUNDS {
        for (triangle, Moments { weights, normals, colours }) in moments.iter().enumerate() {
            let [a, b, c] = new.corners(triangle);
            for (k, mass) in weights.iter().enumerate() {
                let sum = &mut sums[new.faces[triangle].wedges[k] as usize];
                sum.0 += normals[k] - (a.normal * mass.x + b.normal * mass.y + c.normal * mass.z);
                sum.1 += colours[k] - (a.colour * mass.x + b.colour * mass.y + c.colour * mass.z);
                sum.2 += mass.element_sum();
            }
        }
        for ((values, sum), &is_free) in new.values.iter_mut().zip(&mut sums).zip(is_free) {
            let (normal, colour, weight) = std::mem::take(sum);
            if is_free && weight > 0.0 {
                let step = RELAXATION / weight;
                if values.normal != Vec3A::ZERO {
                    values.normal = (values.normal + normal * step).normalize_or(values.normal);
                }
                if !old.is_even {
                    values.colour = (values.colour + colour * step).clamp(Vec4::ZERO, Vec4::splat(255.0));
                }
            }
        }
    }
}

/// Fits `simpler`'s wedges and sets its triangles' residuals. Returns the size of pixel that hides the difference, in grid
/// steps. `painted` wedges stay as they are. A change of texture coordinates under `least_uv` is none.
pub(super) fn refit(
    overlay: &Overlay,
    source: &Surface,
    simpler: &mut Surface,
    painted: &[u32],
    looks: &[Look],
    least_uv: f32,
) -> f32 {
    let (old, mut new) = (Side::new(source, overlay.old), Side::new(simpler, &overlay.new));
    let samples = sample(overlay, &old);
    let mut is_free = vec![false; simpler.wedges.len()];
    for triangle in &simpler.triangles {
        (0..3).for_each(|k| {
            is_free[triangle.wedges[k] as usize] = simpler.points[triangle.points[k] as usize].share == 0
        });
    }
    painted.iter().for_each(|&wedge| is_free[wedge as usize] = false);
    fit(&samples, &old, &mut new, &is_free);
    for ((wedge, values), _) in simpler.wedges.iter_mut().zip(&new.values).zip(is_free).filter(|(_, is_free)| *is_free)
    {
        wedge.set_shading(values.normal, values.colour);
    }

    // For each triangle, its area, and over that the deviation and the slide.
    let (mut of_old, mut of_new) = (vec![Vec3A::ZERO; old.faces.len()], vec![Vec3A::ZERO; new.faces.len()]);
    let mut drift = 0.0;
    for sample in &samples {
        let (from, to, [was, now]) = (sample.old as usize, sample.new as usize, sample.weights);
        let (look, other) =
            (&looks[usize::from(old.faces[from].material)], &looks[usize::from(new.faces[to].material)]);
        let both = |of: fn(&Values) -> Vec4| [old.mix(from, was, of), new.mix(to, now, of)];
        let turn = sample.normal - new.normal(to, now);
        let own = if old.is_even && look.id == other.id && painted.is_empty() {
            look.deviation(turn, Vec4::ZERO)
        } else {
            let colours = both(|values| values.colour);
            let of_kin = if look.id == other.id { None } else { look.deviation_of_kin(other, turn, colours) };
            of_kin.unwrap_or_else(|| look.deviation(turn, colours[0] - colours[1]).max(look.contrast(other)))
        };
        if old.faces[from].part != new.faces[to].part {
            drift = sample.width.max(drift);
        }
        // Where a piece has come to lie on another island, it is the seam that has moved.
        let slide = if look.is_textured {
            let [before, after] = both(|values| values.uvs);
            old.slide(from, before - after, least_uv).min(2.0 * sample.width)
        } else {
            0.0
        };
        let before = source.triangles[from].bound;
        of_old[from] += Vec3A::new(1.0, own, slide) * sample.area;
        // What was past its tolerance is in the error of the level below, with its own width.
        let carried = Vec3A::new(0.0, CARRIED * before.deviation.min(1.0), before.slide);
        let added = Vec3A::new(1.0, own, slide);
        of_new[to] += (added * added + carried * carried).sqrt() * sample.area;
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
    error(overlay.old, &of_old).max(error(&overlay.new, &of_new)).max(DRIFT_WEIGHT * drift)
}
