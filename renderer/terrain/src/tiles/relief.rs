//! Makes a tile of ground that has heights: its quads, its water, its features, and what caves and edits make of it.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use vgeo_container::PackedCluster;
use vgeo_scene::{Edits, Stroke};

use super::carver::Carver;
use super::clusters::{GROUND, Grid, WATER, materials};
use super::pools::Pools;
use super::scatter::expected_plants;
use super::sheets::{PATCH, Sheets};
use super::solid::Solid;
use super::tile::{Mesh, PATCHES, meshes_of};
use super::{Key, QUADS, SIDE, Tile};
use crate::field::{column_of, shore};
use crate::ground::{Layout, Relief, Vertex, sculpt};
use crate::{Feature, Field};

/// A tile wider than this many squares of the lattice of features takes it for granted that it has some.
const MOST_SQUARES: f64 = 64.0;
/// A feature's mesh is within about this part of a cell of its surface.
const CELL_ERROR: f64 = 0.2;
/// Steps of its grid from a tile's origin within which caves and edits are meshed. A cluster holds 2²³.
const GRID_REACH: f64 = 7e6;
/// Nothing stands on edited ground that rises by more than this for each unit.
const STEEPEST: f64 = 1.2;

impl Tile {
    pub fn of_relief(ground: &dyn Relief, key: Key, edits: &Edits) -> Self {
        let (layout, vertices, grown) = (ground.layout(), ground.vertices(key), ground.grown());
        let heights = || vertices.iter().map(|vertex| vertex.position.y);
        let (lowest, highest) = (heights().fold(f64::NAN, f64::min), heights().fold(f64::NAN, f64::max));
        let [lowest, highest] = if lowest.is_nan() { layout.heights } else { [lowest, highest] };
        let (area @ [low, high], step) = (layout.area(key), layout.step_at(key.level));
        let middle = lowest.midpoint(layout.awash(highest));
        let grid = Grid::new(DVec3::new(low.x, middle, low.y), layout.grid_step(key.level));
        let mut seen = [(low, lowest), (high, highest)].map(|(at, y)| DVec3::new(at.x, layout.awash(y), at.y));

        let field = grown.map(|grown| &grown.field);
        let wet = field.filter(|field| field.waters.heights(area)[0].is_finite());
        let waters: Vec<_> =
            vertices.iter().map(|it| wet.and_then(|field| field.waters.at(it.position.xz()))).collect();
        let mut pools = wet.map(|field| Pools::new(field, &vertices, &waters, step));
        let sculpt = sculpt(ground, &edits.strokes, column_of([low - 3.0 * step, high + 3.0 * step]));
        let shores: Vec<_> =
            heights().zip(&waters).map(|(height, &water)| shore(height, layout.sea_level, water)).collect();
        let limits = [-GRID_REACH, GRID_REACH].map(|steps| middle + steps * grid.step);
        let mut carver = (!sculpt.is_empty()).then(|| Carver::new(ground, &vertices, &shores, step, limits));

        let sheets = Sheets::new(ground, key, grid, &vertices);
        let carved = carver.as_mut().map_or(Vec::new(), |carver| {
            let triangles = carver.surfaces(&sculpt);
            grid.pack(&carver.vertices, triangles.into_iter(), GROUND)
        });
        let body = sheets.body(carver.as_ref().map_or(&[], |carver| &carver.is_gone));
        let mut meshes: Vec<_> = Some(body).filter(|body| !body.is_empty()).into_iter().collect();
        if let Some(pools) = &mut pools {
            let triangles = pools.surface();
            meshes.extend(meshes_of(&grid.pack(&pools.vertices, triangles.into_iter(), WATER)));
            seen[1].y = pools.vertices.iter().map(|vertex| vertex.position.y).fold(seen[1].y, f64::max);
        }
        let (far_meshes, mut error) = (meshes.len(), ground.error(key, &vertices).max(sculpt.error(step)));
        meshes.extend(meshes_of(&carved));
        if let Some([least, most]) = sculpt.heights() {
            (seen[0].y, seen[1].y) = (seen[0].y.min(least), seen[1].y.max(most));
        }
        if let Some(field) = field {
            error = error.max(add_features(field, &edits.strokes, layout, key, grid, &mut meshes, &mut seen));
        }
        let skirts = std::array::from_fn(|side| {
            let (depth, lean) = sheets.hem(side);
            let cap = carver.as_mut().and_then(|carver| {
                let triangles = carver.cap(side, &sculpt, depth, lean)?;
                Some(grid.pack(&carver.vertices, triangles.into_iter(), GROUND))
            });
            let pool = pools.as_mut().map(|pools| {
                let triangles = pools.skirt(side, lean);
                grid.pack(&pools.vertices, triangles.into_iter(), WATER)
            });
            let own: Vec<PackedCluster> = sheets.skirt(side, cap.is_none().then_some(depth), lean);
            [own, cap.unwrap_or_default(), pool.unwrap_or_default()].concat()
        });

        let drawn: Vec<Vec3> = vertices.iter().map(|it| (grid.steps(it.position) * grid.step).as_vec3()).collect();
        let lines: [DVec2; SIDE] =
            std::array::from_fn(|nth| drawn[nth * (SIDE + 1)].xz().as_dvec2() + grid.origin.xz());
        let floor = |patch: usize| {
            let (column, row): (usize, usize) = (patch % PATCHES * PATCH, patch / PATCHES * PATCH);
            let inside = (row..=row + PATCH).flat_map(|row| &drawn[row * SIDE + column..][..=PATCH]);
            let least: f64 = f64::from(inside.map(|vertex| vertex.y).fold(f32::MAX, f32::min)) + grid.origin.y;
            ([0, PATCH].map(|on| DVec2::new(lines[column + on].x, lines[row + on].y)), least)
        };
        let mut heights: Vec<_> = drawn.iter().map(|vertex| vertex.y).collect();
        for (at, top) in carver.iter().flat_map(|carver| changed_tops(carver, &vertices, step)) {
            heights[at] = (top - grid.origin.y) as f32;
        }
        let is_near = meshes.len() > far_meshes;
        Self {
            error,
            is_open_sea: sheets.is_open_sea() && !is_near,
            is_near,
            strokes: carver.as_ref().map(|_| sculpt.strokes().copied().collect()),
            is_breached: carver.is_some_and(|carver| carver.is_gone.contains(&true)),
            plants: [0, 1].map(|finer| {
                grown.map_or(0, |grown| expected_plants(grown, key, key.level.saturating_sub(finer), &vertices))
            }),
            floors: std::array::from_fn(floor),
            lines,
            heights,
            ..Self::new(key, grid, meshes, skirts, materials(), seen)
        }
    }
}

/// The vertices over which the highest surface is no longer the ground, each with its height; NaN where that is steep.
fn changed_tops(carver: &Carver<'_>, ground: &[Vertex], step: f64) -> Vec<(usize, f64)> {
    let top = |at: usize| {
        let quad = (at / SIDE).min(QUADS - 1) * SIDE + (at % SIDE).min(QUADS - 1);
        if carver.is_gone[quad] { carver.tops[at] } else { carver.tops[at].max(ground[at].position.y) }
    };
    let is_steep = |at: usize| {
        let beside = [
            (!at.is_multiple_of(SIDE), at.wrapping_sub(1)),
            (at % SIDE < QUADS, at + 1),
            (at >= SIDE, at.wrapping_sub(SIDE)),
        ];
        let beside = beside.into_iter().chain([(at / SIDE < QUADS, at + SIDE)]).filter(|it| it.0);
        beside.map(|(_, other)| (top(other) - top(at)).abs()).any(|rise| rise > STEEPEST * step)
    };
    let changed = (0..ground.len()).filter(|&at| top(at) != ground[at].position.y);
    changed.map(|at| (at, if is_steep(at) { f64::NAN } else { top(at) })).collect()
}

/// Meshes the features that are anchored in a tile, if it is fine enough to show them, and gives their error.
///
/// A feature belongs whole to one tile, so no border of tiles runs through it.
fn add_features(
    field: &Field,
    strokes: &[Stroke],
    layout: &Layout,
    key: Key,
    grid: Grid,
    meshes: &mut Vec<Mesh>,
    seen: &mut [DVec3; 2],
) -> f64 {
    let step: f64 = layout.step_at(key.level);
    if step * QUADS as f64 > MOST_SQUARES * field.feature_spacing() && key.level > 0 {
        return field.largest_feature();
    }
    let mut error: f64 = 0.0;
    for feature in &field.features(layout.area(key)) {
        let Feature { bounds: [low, high], .. } = feature;
        *seen = vgeo_scene::union(*seen, feature.bounds);
        if step > (high - low).max_element() && key.level > 0 {
            error = error.max(high.y - low.y);
            continue;
        }
        let solid: Solid = Solid::new(field, feature, strokes, step);
        meshes.extend(meshes_of(&grid.pack(&solid.vertices, solid.triangles.iter().copied(), GROUND)));
        error = error.max(solid.cell() * CELL_ERROR);
    }
    error
}
