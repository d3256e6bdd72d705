//! Carries the capsule along a walk through the triangles of the finest tiles, edits included.

use glam::{DVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use vgeo_container::PageId;
use vgeo_scene::surface::{Triangle, hit, squared_from_origin};
use vgeo_scene::{CUBE, Edits};

use super::capsule::{CAPSULE_HEIGHT, CAPSULE_RADIUS, Sweep, lift};
use crate::field::{column_of, meets, reach_of};
use crate::ground::{Ground, Grown};
use crate::tiles::{GROUND, Key};

/// Stations that share one list of triangles.
const STRETCH: usize = 48;
/// How far the drawn floor may be from the planned one, beyond a step.
const LEEWAY: f64 = 0.6;

/// Stands the capsule on the drawn floor nearest to each of `feet`. In blocks it steps up by a cell.
pub(super) fn sweep_drawn(grown: &Grown, edits: &Edits, feet: &[DVec3], max_slope: f64) -> Sweep {
    let (layout, step) = (grown.layout(), grown.layout().step.x);
    let (reach, lift) = (LEEWAY + step, lift(max_slope) + if grown.blocks.is_some() { step } else { 0.0 });
    let round = |foot: DVec3| {
        [
            foot - DVec3::new(CAPSULE_RADIUS, reach, CAPSULE_RADIUS),
            foot + DVec3::new(CAPSULE_RADIUS, reach + lift + CAPSULE_HEIGHT, CAPSULE_RADIUS),
        ]
    };
    let stretches: Vec<_> = feet
        .chunks(STRETCH)
        .map(|feet| feet.iter().copied().map(round).reduce(vgeo_scene::union).expect("it has a foot"))
        .collect();
    // A feature belongs to the tile of its anchor, however far it reaches.
    let keys_of = |&[low, high]: &[DVec3; 2]| {
        let [first, last] = [low, high].map(|corner| layout.key_at(corner.xz(), 0).at);
        let anchors =
            grown.field.features_over([low.xz(), high.xz()]).into_iter().map(|it| layout.key_at(it.anchor, 0));
        (first.y..=last.y)
            .flat_map(move |z| (first.x..=last.x).map(move |x| Key { level: 0, at: [x, z].into() }))
            .chain(anchors)
    };
    let keys: Vec<_> = stretches.iter().flat_map(keys_of).collect::<FxHashSet<_>>().into_iter().collect();
    let near = |key: Key| {
        let tile = grown.tile(key, edits);
        let own: Vec<_> = stretches.iter().enumerate().filter(|(_, bounds)| meets(**bounds, tile.bounds)).collect();
        let mut found = Vec::new();
        for page in
            tile.container.iter().flat_map(|it| (0..it.page_count()).map(|id| it.read_page(PageId(id)))).flatten()
        {
            let clusters =
                page.groups().iter().filter(|group| group.mesh < tile.bodies).flat_map(|group| group.clusters());
            for geometry in clusters.filter(|&it| page.clusters()[it].material == GROUND).map(|it| page.geometry(it)) {
                for triangle in geometry
                    .triangles
                    .iter()
                    .map(|it| it.map(|at| geometry.position(at.into()).as_dvec3() + tile.origin))
                {
                    found.extend(own.iter().filter(|it| meets(*it.1, bounds_of(&triangle))).map(|it| (it.0, triangle)));
                }
            }
        }
        found
    };
    let mut triangles = vec![Vec::new(); stretches.len()];
    keys.into_par_iter()
        .flat_map_iter(near)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|(nth, triangle)| triangles[nth].push(triangle));

    let stand = |(nth, &foot): (usize, &DVec3)| {
        let near = triangles[nth / STRETCH].iter().filter(|it| meets(round(foot), bounds_of(it)));
        let near: Vec<Triangle> = near.map(|it| it.map(|corner| corner - foot)).collect();
        let floors = near
            .iter()
            .filter(|[a, b, c]| (b - a).cross(c - a).y > 0.0)
            .map(|it| reach - hit(it, DVec3::Y * reach, DVec3::NEG_Y));
        let floor = floors.filter(|y| y.abs() <= reach).min_by(|one, other| one.abs().total_cmp(&other.abs()));
        let bottom = floor.unwrap_or(0.0) + lift + CAPSULE_RADIUS;
        let mut spheres =
            (0..=8).map(|nth| DVec3::Y * (bottom + (CAPSULE_HEIGHT - 2.0 * CAPSULE_RADIUS) * f64::from(nth) / 8.0));
        let touches = |centre: DVec3| {
            near.iter().any(|it| squared_from_origin(it.map(|corner| corner - centre)) < CAPSULE_RADIUS.powi(2))
        };
        Sweep::at(foot, spheres.any(touches), floor.is_none())
    };
    feet.par_iter().enumerate().map(stand).reduce(Sweep::default, Sweep::plus)
}

fn bounds_of(&[a, b, c]: &Triangle) -> [DVec3; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

/// See [`TerrainSource::blocked_routes`](vgeo_scene::TerrainSource::blocked_routes). Only the stations near an edit are swept.
pub(crate) fn blocked_routes(grown: &Grown, edits: &Edits, within: [DVec3; 2]) -> Vec<String> {
    let (cube, max_slope) = (CUBE as f64 * grown.layout().step.x, grown.recipe.course.max_slope);
    let cubes = edits.cubes.keys().map(|at| DVec3::from(at.map(|it| it as f64)) * cube).map(|low| [low, low + cube]);
    let changes: Vec<_> = edits.strokes.iter().map(reach_of).chain(cubes).filter(|it| meets(*it, within)).collect();
    let is_near = |foot: &DVec3| {
        let round = [foot - 2.0 * CAPSULE_HEIGHT, foot + 2.0 * CAPSULE_HEIGHT];
        meets(round, column_of(within.map(|it| it.xz()))) && changes.iter().any(|&change| meets(change, round))
    };
    let walks = if changes.is_empty() { &[] } else { grown.recipe.routes(&grown.field) };
    let closed = walks.iter().filter_map(|walk| {
        let feet: Vec<_> = walk.feet.iter().flatten().copied().filter(is_near).collect();
        let (now, failures) = (sweep_drawn(grown, edits, &feet, max_slope), |it: Sweep| it.blocked + it.unsupported);
        let first =
            now.first.filter(|_| failures(now) > failures(sweep_drawn(grown, &Edits::default(), &feet, max_slope)))?;
        Some(format!("an edit blocks the route '{}', at {first:.1}", walk.name))
    });
    closed.collect()
}
