//! Where the standard tour stops, found from the geometry itself.

use glam::{DAffine3, DVec3};
use vgeo_scene::surface::{Triangle, finest_groups, finest_triangles, placed};
use vgeo_scene::{Camera, Instance, NamedCamera, Object, ObjectId, World};

use crate::MeasureError;

const PLACES: usize = 8;
const LAPS: usize = 2;
/// Points of the surface that the places are chosen from.
const SAMPLES: usize = 96;
/// In bounding radii.
const CLOSE: f64 = 0.12;
const FRAMING: f64 = 2.8;
/// From the surface's normal.
const OBLIQUE_DEGREES: f64 = 60.0;

#[derive(Clone, Copy)]
struct Spot {
    point: DVec3,
    normal: DVec3,
}

/// Eight places on the surface, twice round, seen face on and obliquely by turns from 0.12 bounding radii; then `rest`,
/// at the first again, and `framing`, from 2.8 radii. The same world always gives the same stops.
pub(crate) fn standard_stops(world: &World) -> Result<Vec<NamedCamera>, MeasureError> {
    let [min, max] = world.extent().ok_or(MeasureError::NoSurface)?;
    let (centre, radius): (DVec3, f64) = ((min + max) / 2.0, min.distance(max) / 2.0);
    // The first surface met on coming from outside, towards a point and against a direction.
    let approach = |point: DVec3, outward: DVec3| -> Result<DVec3, MeasureError> {
        let start: DVec3 = point + outward * 2.0 * radius;
        Ok(world.query(u32::MAX).cast_ray(start, -outward)?.map_or(point, |hit| start - outward * hit.steps))
    };

    let (mut open, mut covered): (Vec<Spot>, Vec<Spot>) = (Vec::new(), Vec::new());
    for spot in samples(world)? {
        let point: DVec3 = approach(spot.point, spot.normal)?;
        if point.distance(spot.point) < 1e-3 * radius { &mut open } else { &mut covered }.push(Spot { point, ..spot });
    }
    if open.len() < PLACES {
        open.append(&mut covered);
    }
    let mut places: [Spot; PLACES] = spread(&open).ok_or(MeasureError::NoSurface)?;
    let thinnest: usize = (max - min).min_position();
    let angle =
        |spot: &Spot| (spot.point - centre)[(thinnest + 2) % 3].atan2((spot.point - centre)[(thinnest + 1) % 3]);
    places.sort_by(|one, other| angle(one).total_cmp(&angle(other)));

    let mut lap: Vec<(&str, Camera)> = Vec::new();
    for (nth, Spot { point, normal }) in places.into_iter().enumerate() {
        // Leaning away from the centre puts the rest of the model behind the place.
        let away: DVec3 = (point - centre).reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        let (kind, lean): (&str, f64) = if nth % 2 == 0 { ("facing", 0.0) } else { ("oblique", OBLIQUE_DEGREES) };
        let outward: DVec3 = normal * lean.to_radians().cos() + away * lean.to_radians().sin();
        let target: DVec3 = approach(point, outward)?;
        let up: DVec3 = if lean == 0.0 { DVec3::Y } else { normal };
        lap.push((kind, Camera { up, ..Camera::looking_at(target + outward * CLOSE * radius, target) }));
    }
    let laps = (0..LAPS * PLACES).map(|nth| {
        let (kind, camera) = lap[nth % PLACES];
        (format!("{}.{} {kind}", nth / PLACES + 1, nth % PLACES + 1), camera)
    });
    let back: DVec3 = Camera::framing([min, max], 1.0).basis().z_axis;
    let ends =
        [("rest".into(), lap[0].1), ("framing".into(), Camera::looking_at(centre + back * FRAMING * radius, centre))];
    Ok(laps.chain(ends).map(|(name, camera)| NamedCamera { name, camera }).collect())
}

/// Points spread over the instances that are not hidden, and over each one's groups.
fn samples(world: &World) -> Result<Vec<Spot>, MeasureError> {
    let shown = world.instances().iter().flatten().filter(|instance| !world.rules(instance.object).hidden);
    let shown: Vec<&Instance> = shown.filter(|instance| instance.in_terrain.is_none()).collect();
    let mut spots: Vec<Spot> = world.objects().filter_map(|(id, _)| terrain_spots(world, id)).flatten().collect();
    for sample in 0..SAMPLES {
        // Steps of an irrational length spread evenly, and fall in with no grid.
        let pick = |step: f64, count: usize| (((sample as f64 + 0.5) * step).fract() * count as f64) as usize;
        let Some(instance) = shown.get(pick(0.754_877_666, shown.len())) else { break };
        let (container, world_from_mesh): (_, DAffine3) = placed(world, instance);
        let groups = finest_groups(container, instance.mesh);
        let Some(group) = groups.get(pick(1.0 / SAMPLES as f64, groups.len())) else { continue };
        let triangles: Vec<Triangle> = finest_triangles(container, group, &|part| world.shows(instance, part))?;
        let Some(chosen) = triangles.get(pick(0.569_840_291, triangles.len())) else { continue };
        let linear = world_from_mesh.matrix3;
        let area = |[a, b, c]: &Triangle| (linear * (b - a)).cross(linear * (c - a)) * linear.determinant().signum();
        let alike = triangles.iter().map(area).filter(|other| other.dot(area(chosen)) > 0.0);
        let point: DVec3 = world_from_mesh.transform_point3(chosen.iter().sum::<DVec3>() / 3.0);
        spots.extend(alike.sum::<DVec3>().try_normalize().map(|normal| Spot { point, normal }));
    }
    Ok(spots)
}

/// Points on a lattice over the middle of a terrain that is not hidden.
fn terrain_spots(world: &World, id: ObjectId) -> Option<Vec<Spot>> {
    let object: &Object = world.object(id).filter(|_| !world.rules(id).hidden)?;
    let (terrain, survey) = (world.kind(object.model?)?.terrain()?, object.terrain.unwrap_or_default());
    let ([min, max], side): ([DVec3; 2], usize) = (terrain.bounds(&survey), SAMPLES.isqrt());
    let spot = |nth: usize| {
        let part = DVec3::new((nth % side) as f64, 0.0, (nth / side) as f64) / (side - 1) as f64;
        let at: DVec3 = min + (max - min) * (0.15 + 0.7 * part);
        Some(Spot { point: at.with_y(terrain.surface(&survey, at.x, at.z)?) + object.position, normal: DVec3::Y })
    };
    Some((0..side * side).filter_map(spot).collect())
}

/// Spots that each stand in the middle of their share of all: the farthest apart, then relaxed by Lloyd's method.
fn spread(spots: &[Spot]) -> Option<[Spot; PLACES]> {
    let nearest = |among: &[Spot], to: DVec3| {
        (0..among.len())
            .min_by(|&one, &other| among[one].point.distance(to).total_cmp(&among[other].point.distance(to)))
    };
    let mut places: [Spot; PLACES] = [*spots.first()?; PLACES];
    for nth in 1..PLACES {
        let gap =
            |spot: &Spot| places[..nth].iter().map(|place| place.point.distance(spot.point)).fold(f64::MAX, f64::min);
        places[nth] = *spots.iter().max_by(|one, other| gap(one).total_cmp(&gap(other)))?;
    }
    for _ in 0..PLACES {
        places = std::array::from_fn(|nth| {
            let share: Vec<Spot> =
                spots.iter().copied().filter(|spot| nearest(&places, spot.point) == Some(nth)).collect();
            let middle: DVec3 = share.iter().map(|spot| spot.point).sum::<DVec3>() / share.len() as f64;
            nearest(&share, middle).map_or(places[nth], |index| share[index])
        });
    }
    Some(places)
}
