//! One tile, made from the ground.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use vgeo_container::{Container, PackedCluster};

use super::clusters::{GROUND, Grid, materials};
use super::sheets::{PATCH, Sheets};
use super::solid::Solid;
use super::{Key, QUADS, SIDE};
use crate::ground::{Ground, Layout, Vertex, within_quad};
use crate::{Feature, Field};

/// Patches along a tile's side.
pub(super) const PATCHES: usize = QUADS / PATCH;
/// Clusters of a feature in one mesh. At their largest, these fill a page.
const MESH_CLUSTERS: usize = 15;
/// A tile wider than this many squares of the lattice of features takes it for granted that it has some.
const MOST_SQUARES: f64 = 64.0;
/// A feature's mesh is within about this part of a cell of its surface.
const CELL_ERROR: f64 = 0.2;

pub(crate) struct Tile {
    pub key: Key,
    /// `None` if it has no data at all.
    pub container: Option<Arc<Container>>,
    /// Where the origin of its meshes lies.
    pub origin: DVec3,
    /// Its first meshes, which are drawn whenever it is.
    pub bodies: u32,
    /// The mesh of each side's skirt.
    pub skirts: [Option<u32>; 4],
    /// Round all that it can draw.
    pub bounds: [DVec3; 2],
    /// Round what can be seen of it, from above the water.
    pub seen: [DVec3; 2],
    pub error: f64,
    pub is_open_sea: bool,
    /// Part of it is meshed from the 3D field.
    pub is_near: bool,
    /// The area of each patch, and the height that all its surface is above.
    pub floors: [([DVec2; 2], f64); PATCHES * PATCHES],
    /// Of its vertices as they are drawn: x along the first row, z down the first column, and every y.
    lines: [DVec2; SIDE],
    heights: Vec<f32>,
}

impl Tile {
    pub fn build(ground: &dyn Ground, key: Key) -> Self {
        let (layout, vertices): (&Layout, Vec<Vertex>) = (ground.layout(), ground.vertices(key));
        let heights = || vertices.iter().map(|vertex| vertex.position.y);
        let (lowest, highest) = (heights().fold(f64::NAN, f64::min), heights().fold(f64::NAN, f64::max));
        let [lowest, highest]: [f64; 2] = if lowest.is_nan() { layout.heights } else { [lowest, highest] };
        let [low, high]: [DVec2; 2] = layout.area(key);
        let middle: f64 = lowest.midpoint(layout.awash(highest));
        let grid = Grid::new(DVec3::new(low.x, middle, low.y), layout.grid_step(key.level));
        let sheets: Sheets = Sheets::new(ground, key, grid, &vertices);

        let mut meshes: Vec<Vec<PackedCluster>> =
            Some(sheets.body()).filter(|body| !body.is_empty()).into_iter().collect();
        let (ground_meshes, mut error): (usize, f64) = (meshes.len(), ground.error(key, &vertices));
        let mut seen: [DVec3; 2] =
            [(low, lowest), (high, highest)].map(|(at, y)| DVec3::new(at.x, layout.awash(y), at.y));
        if let Some(grown) = ground.grown() {
            error = error.max(add_features(&grown.field, layout, key, grid, &mut meshes, &mut seen));
        }
        let bodies: usize = meshes.len();
        let skirts: [Option<u32>; 4] = std::array::from_fn(|side| {
            let skirt: Vec<PackedCluster> = Some(sheets.skirt(side)).filter(|skirt| !skirt.is_empty())?;
            meshes.push(skirt);
            Some(meshes.len() as u32 - 1)
        });
        let name: String = format!("tile {},{} of level {}", key.at.x, key.at.y, key.level);
        let container =
            (bodies > 0).then(|| Arc::new(Container::generated(&name, grid.step as f32, &meshes, materials())));
        let bounds = container.as_ref().map_or(seen, |it| it.summary().bounds.map(|corner| corner + grid.origin));

        let drawn = |at: usize| (grid.steps(vertices[at].position) * grid.step).as_vec3();
        let drawn: Vec<Vec3> = (0..vertices.len()).map(drawn).collect();
        let lines: [DVec2; SIDE] =
            std::array::from_fn(|nth| drawn[nth * (SIDE + 1)].xz().as_dvec2() + grid.origin.xz());
        let floor = |patch: usize| {
            let (column, row): (usize, usize) = (patch % PATCHES * PATCH, patch / PATCHES * PATCH);
            let inside = (row..=row + PATCH).flat_map(|row| &drawn[row * SIDE + column..][..=PATCH]);
            let least: f64 = f64::from(inside.map(|vertex| vertex.y).fold(f32::MAX, f32::min)) + grid.origin.y;
            ([0, PATCH].map(|on| DVec2::new(lines[column + on].x, lines[row + on].y)), least)
        };
        Self {
            key,
            container,
            origin: grid.origin,
            bodies: bodies as u32,
            skirts: skirts.map(|skirt| skirt.filter(|_| bodies > 0)),
            // A tile is placed for an eye that is rounded to its grid.
            bounds: [bounds[0] - 2.0 * grid.step, bounds[1] + 2.0 * grid.step],
            seen,
            error,
            is_open_sea: sheets.is_open_sea() && bodies == ground_meshes,
            is_near: bodies > ground_meshes,
            floors: std::array::from_fn(floor),
            lines,
            heights: drawn.iter().map(|vertex| vertex.y).collect(),
        }
    }

    /// What it counts for in the budget.
    pub fn pages(&self) -> u32 {
        self.container.as_ref().map_or(1, |container| container.page_count())
    }

    /// The height of its ground as drawn, or NaN where it has none.
    pub fn height(&self, at: DVec2) -> f64 {
        let quad = |axis: usize| self.lines.partition_point(|line| line[axis] < at[axis]).clamp(1, QUADS) - 1;
        let (column, row): (usize, usize) = (quad(0), quad(1));
        let [low, high]: [DVec2; 2] = [0, 1].map(|on| DVec2::new(self.lines[column + on].x, self.lines[row + on].y));
        let corners: [f64; 4] = [0, 1, SIDE, SIDE + 1].map(|on| self.heights[row * SIDE + column + on].into());
        self.origin.y + within_quad(corners, (at - low) / (high - low))
    }
}

/// Meshes the features that are anchored in a tile, if it is fine enough to show them, and gives their error.
///
/// A feature belongs whole to one tile, so no border of tiles runs through it.
fn add_features(
    field: &Field,
    layout: &Layout,
    key: Key,
    grid: Grid,
    meshes: &mut Vec<Vec<PackedCluster>>,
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
        let solid: Solid = Solid::new(field, feature, step);
        let clusters: Vec<PackedCluster> = grid.pack(&solid.vertices, solid.triangles.iter().copied(), GROUND);
        meshes.extend(clusters.chunks(MESH_CLUSTERS).map(<[PackedCluster]>::to_vec));
        error = error.max(solid.cell() * CELL_ERROR);
    }
    error
}
