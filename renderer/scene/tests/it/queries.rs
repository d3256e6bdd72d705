//! Queries against brute force over every triangle, near the origin and at 1e9.

use glam::{DAffine3, DMat3, DVec3};
use vgeo_scene::{Object, World};

use crate::models::{random_point, random_turn, vertices, world_with};

type Triangle = [DVec3; 3];

/// 300 tetrahedra about a place, and the category and the triangles of each, relative to that place.
fn crowd(random: &mut fastrand::Rng, place: DVec3) -> (World, Vec<(u32, Vec<Triangle>)>) {
    let (mut world, model) = world_with(1.0);
    let container = world.model(model).unwrap().clone();
    let corners = vertices(&container);
    let faces = container.read_page(vgeo_container::PageId(0)).unwrap().geometry(0).triangles;
    let mut all = Vec::new();
    for _ in 0..300 {
        let offset = (random_point(random, 12.0) * 1024.0).round() / 1024.0;
        let (rotation, scale) = (random_turn(random), random_point(random, 3.0).map(|it| it + it.signum() / 2.0));
        let (category, hidden) = (1 << random.u32(0..3), random.u32(0..10) == 0);
        world
            .add(Object { position: place + offset, rotation, scale, category, hidden, ..Object::new(model) })
            .unwrap();
        let placed = DAffine3::from_scale_rotation_translation(scale, rotation, offset)
            * container.placements()[0].world_from_mesh;
        let triangles = faces.iter().map(|face| face.map(|at| placed.transform_point3(corners[usize::from(at)])));
        all.push((if hidden { 0 } else { category }, triangles.collect()));
    }
    (world, all)
}

fn steps_to([a, b, c]: Triangle, origin: DVec3, direction: DVec3) -> f64 {
    let DVec3 { x, y, z } = DMat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a);
    if x.min(y).min(z) >= 0.0 && x + y <= 1.0 { z } else { f64::INFINITY }
}

/// The least of the distances to its plane, where that is met inside it, and to its edges.
fn distance(triangle @ [a, b, c]: Triangle, point: DVec3) -> f64 {
    let normal = (b - a).cross(c - a).normalize();
    let edges = [[a, b], [b, c], [c, a]].map(|[from, to]| {
        (from + (to - from) * ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0))
            .distance(point)
    });
    edges.into_iter().chain([normal, -normal].map(|way| steps_to(triangle, point, way))).fold(f64::INFINITY, f64::min)
}

/// Whether anything is left once it is clipped by a box's six planes.
fn is_in(triangle: Triangle, [min, max]: [DVec3; 2]) -> bool {
    let planes = (0..3).flat_map(|axis| [(axis, min[axis], 1.0), (axis, max[axis], -1.0)]);
    let left = planes.fold(triangle.to_vec(), |outline, (axis, at, way)| {
        let clipped = outline.iter().zip(outline.iter().cycle().skip(1)).flat_map(|(&from, &to)| {
            let [one, other] = [from, to].map(|point| (point[axis] - at) * way);
            (one >= 0.0)
                .then_some(from)
                .into_iter()
                .chain((one * other < 0.0).then(|| from.lerp(to, one / (one - other))))
        });
        clipped.collect()
    });
    !left.is_empty()
}

#[test]
fn every_query_agrees_with_brute_force() {
    let (mut random, mut found) = (fastrand::Rng::with_seed(20), [0; 3]);
    for place in [DVec3::ZERO, DVec3::new(1e9, -1e9, 1e9)] {
        let (world, all) = crowd(&mut random, place);
        for _ in 0..150 {
            let [point, half] = [14.0, 3.0].map(|reach| (random_point(&mut random, reach) * 64.0).round() / 64.0);
            let (mask, direction, half) = (random.u32(0..8), random_point(&mut random, 1.0), half.abs());
            let ranked = |value: &dyn Fn(Triangle) -> f64| {
                let counted = (0_u32..).zip(&all).filter(|(_, (category, _))| category & mask != 0);
                let mut least: Vec<_> = counted
                    .map(|(nth, it)| (nth, it.1.iter().copied().map(value).fold(f64::INFINITY, f64::min)))
                    .collect();
                least.sort_by(|one, other| one.1.total_cmp(&other.1));
                least
            };
            let under = |ranked: Vec<(u32, f64)>, most: f64| {
                ranked
                    .into_iter()
                    .filter(|it| it.1 <= most)
                    .map(|it| it.0)
                    .collect::<std::collections::BTreeSet<_>>()
                    .into_iter()
                    .collect::<Vec<_>>()
            };
            let agrees = |one: &(u32, f64), other: &(u32, f64)| one.0 == other.0 && (one.1 - other.1).abs() < 1e-5;
            let query = world.query(mask);

            let hit = query.cast_ray(place + point, direction).unwrap();
            let first = ranked(&|it| steps_to(it, point, direction)).into_iter().find(|it| it.1.is_finite());
            assert_eq!(
                hit.map(|hit| agrees(&(hit.instance, hit.steps), &first.unwrap()) && hit.normal.dot(direction) < 0.0),
                first.map(|_| true)
            );

            let by_distance = ranked(&|it| distance(it, point));
            let nearest = query.nearest(place + point, 5).unwrap();
            assert!(
                nearest.len() == by_distance.len().min(5)
                    && nearest.iter().zip(&by_distance).all(|(one, other)| agrees(one, other))
            );
            let in_sphere = query.overlap_sphere(place + point, half.x).unwrap();
            assert_eq!(in_sphere, under(by_distance, half.x));

            let in_box = query.overlap_box([place + point - half, place + point + half]).unwrap();
            assert_eq!(in_box, under(ranked(&|it| f64::from(!is_in(it, [point - half, point + half]))), 0.0));
            found = [found[0] + hit.iter().count(), found[1] + in_sphere.len(), found[2] + in_box.len()];
        }
    }
    assert!(found.iter().all(|&count| count > 30), "{found:?}");
}
