//! Makes a tile of the cubes over its area, each with a halo of one cell.
//!
//! A rectangle gets a vertex wherever another's corner lies on its edge, and at every cell along the tile's sides. So no edge
//! ends in the middle of another, and rasterising opens no pinhole.

use glam::{DVec2, DVec3, I64Vec2, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;
use vgeo_container::{Material, PackedCluster};
use vgeo_scene::{CUBE, Edits, Voxel};

use super::faces::{Corner, Lit, Rectangle, axes, merge};
use super::light::{FULL, WAYS, spread};
use super::{Cells, Volume};
use crate::ground::{Layout, Vertex};
use crate::tiles::{
    GROUND, Grid, Key, QUADS, RECIPE_OPAQUE_DEPTH, SIDE, Tile, WATER, materials, meshes_of, water_colour,
};

/// What is left of the light in a corner, by [`Corner::open`].
const OCCLUSION: [f32; 4] = [0.55, 0.72, 0.87, 1.0];
const LAMPLIGHT: Vec3 = Vec3::new(2.6, 2.1, 1.4);
/// What shows of a face that no light reaches.
const GLOW: Vec3 = Vec3::new(0.2, 0.22, 0.27);
const BED: Vec3 = Vec3::new(0.3, 0.3, 0.22);
/// Stands for a block that the palette lacks.
const UNKNOWN: Vec3 = Vec3::new(0.8, 0.0, 0.8);

pub(crate) fn tile(volume: &dyn Volume, layout: &Layout, key: Key, edits: &Edits) -> Tile {
    let (first, step) = (key.at * QUADS as i64, layout.step_at(key.level));
    let area = |halo: i64| [first - halo, first + QUADS as i64 + halo];
    let (lit_area, own) = (area(FULL.into()), if key.level == 0 { edits } else { &Edits::default() });
    let is_open = volume.is_open(lit_area, &edits.strokes) && own.cells_over(lit_area).next().is_none();
    let cells = volume.cells(if is_open { area(1) } else { lit_area }, key.level, &edits.strokes).edited(own);
    let light = if is_open { Vec::new() } else { spread(&cells, volume.palette()) };
    let (lit, low) = (Lit { cells: &cells, light: &light }, (first - cells.first.xz()).extend(0).xzy().as_ivec3());

    let (bodies, caps) = rectangles(&lit, low);
    let middle = (cells.first.y + i64::from(cells.size.y) / 2) as f64 * step;
    let grid = Grid::new((first.as_dvec2() * step).extend(middle).xzy(), layout.grid_step(key.level));
    let all = bodies.iter().chain(caps.iter().flatten());
    let corners = all.filter(|it| it.face.voxel.is_solid()).flat_map(|it| outline(it, |_| false)).collect();
    let mesher = Mesher { volume, cells: &cells, grid, step, low, corners };
    let meshes = meshes_of(&mesher.clusters(&bodies, false)).collect();
    let [ground, water] = materials().try_into().expect("there are two");
    let seen = layout.area(key).map(|corner| corner.extend(middle).xzy());
    let tile = Tile::new(
        key,
        grid,
        meshes,
        caps.map(|caps| mesher.clusters(&caps, true)),
        vec![Material { two_sided: false, ..ground }, water],
        seen,
    );

    let top = |nth: usize| {
        let at = first + I64Vec2::new((nth % SIDE) as i64, (nth / SIDE) as i64);
        let dry = cells.top(at).filter(|&top| cells.get(at.extend(top).xzy()) == Voxel::AIR);
        dry.map_or(f32::NAN, |top| (top as f64 * step - grid.origin.y) as f32)
    };
    Tile {
        seen: [0, 1].map(|end| seen[end].with_y(tile.bounds[end].y)),
        is_near: true,
        is_void: bodies.is_empty(),
        is_stepped: true,
        is_breached: true,
        lines: std::array::from_fn(|nth| seen[0].xz() + DVec2::splat(nth as f64 * step)),
        heights: (0..SIDE * SIDE).map(top).collect(),
        ..tile
    }
}

/// Those of the tile that starts at a cell, cube by cube; and the caps of its four sides.
fn rectangles(lit: &Lit<'_>, low: IVec3) -> (Vec<Rectangle>, [Vec<Rectangle>; 4]) {
    let (cube, cells, mut bodies, mut caps) = (CUBE as i32, lit.cells, Vec::new(), <[Vec<Rectangle>; 4]>::default());
    // The first layer and the last are only a halo.
    let is_inner = |cell: &IVec3| (1..cells.size.y - 1).contains(&cell.y);
    let bottoms = (-cells.first.y.rem_euclid(CUBE) as i32..cells.size.y).step_by(CUBE as usize);
    for (nth, y) in (0..4).flat_map(|nth| bottoms.clone().map(move |y| (nth, y))) {
        let first = low + IVec3::new(nth & 1, 0, nth >> 1) * cube + IVec3::Y * y;
        let slices = exposed_slices(cells, first);
        for (way, normal) in WAYS.into_iter().enumerate() {
            for slice in (0..cube).filter(|slice| slices[way] >> slice & 1 == 1) {
                merge(
                    first + normal.abs() * slice,
                    way,
                    |cell| lit.face(Some(cell).filter(is_inner)?, way),
                    &mut bodies,
                );
            }
            if way < 4 && nth >> (way / 2) & 1 == way as i32 % 2 {
                let side = first + normal.max(IVec3::ZERO) * (cube - 1);
                merge(side, way, |cell| lit.cap(Some(cell).filter(is_inner)?, way), &mut caps[way]);
            }
        }
    }
    (bodies, caps)
}

/// For each way, a bit for each slice of a cube that may have a face. Most have none.
fn exposed_slices(cells: &Cells, first: IVec3) -> [u16; 6] {
    let (cube, mut slices) = (CUBE as i32, [0; 6]);
    let strides = WAYS.map(|way| ((way.z * cells.size.x + way.x) * cells.size.y + way.y) as isize);
    for (x, z) in (0..cube).flat_map(|z| (0..cube).map(move |x| (x, z))) {
        for y in first.y.max(1)..(first.y + cube).min(cells.size.y - 1) {
            let index = cells.index(IVec3::new(first.x + x, y, first.z + z));
            let voxel = cells.voxels[index];
            for way in (0..6).filter(|_| voxel != Voxel::AIR) {
                let shows = !voxel.is_solid() || !cells.voxels[index.wrapping_add_signed(strides[way])].is_solid();
                slices[way] |= u16::from(shows) << [x, z, y - first.y][way / 2];
            }
        }
    }
    slices
}

/// The corners of a rectangle on the lattice, anticlockwise about its positive axis, and the points between that `is_wanted`.
fn outline(&Rectangle { way, cell, size, .. }: &Rectangle, is_wanted: impl Fn(IVec3) -> bool) -> Vec<IVec3> {
    let ([across, up], mut at, mut points) = (axes(way), cell + WAYS[way].max(IVec3::ZERO), Vec::with_capacity(4));
    for (step, count) in [(across, size[0]), (up, size[1]), (-across, size[0]), (-up, size[1])] {
        points.extend((0..count).filter(|&nth| nth == 0 || is_wanted(at + step * nth)).map(|nth| at + step * nth));
        at += step * count;
    }
    points
}

struct Mesher<'a> {
    volume: &'a dyn Volume,
    cells: &'a Cells,
    grid: Grid,
    step: f64,
    /// The tile's first cell.
    low: IVec3,
    /// Of all its blocks' rectangles.
    corners: FxHashSet<IVec3>,
}

impl Mesher<'_> {
    fn clusters(&self, rectangles: &[Rectangle], are_caps: bool) -> Vec<PackedCluster> {
        let (mut vertices, mut triangles) = (Vec::new(), [Vec::new(), Vec::new()]);
        let is_on_a_side = |at: IVec3| (at - self.low).xz().to_array().iter().any(|along| along % QUADS as i32 == 0);
        // A cap meets the other faces only beside air.
        let is_by_air = |at: IVec3| {
            let round = (0..8).map(|nth| at - IVec3::new(nth & 1, nth >> 1 & 1, nth >> 2));
            round.map(|cell| self.cells.voxels[self.cells.index(cell)]).any(|voxel| !voxel.is_solid())
        };
        let is_shared = |at: IVec3| if are_caps { is_by_air(at) } else { is_on_a_side(at) };
        for rectangle in rectangles {
            let is_solid = rectangle.face.voxel.is_solid();
            let points = outline(rectangle, |at| is_solid && (is_shared(at) || self.corners.contains(&at)));
            let (first, count) = (vertices.len(), points.len());
            vertices.extend(points.iter().map(|point| self.vertex(rectangle, point.as_dvec3())));
            let facing =
                |[a, b, c]: [usize; 3]| if rectangle.way % 2 == 1 { [a, b, c] } else { [a, c, b] }.map(|at| first + at);
            let out = &mut triangles[usize::from(!is_solid)];
            if count == 4 {
                // The diagonal joins the brighter corners, so that one dark corner does not streak across the face.
                let [a, b, c, d] = rectangle.face.corners.map(|corner| corner.open);
                out.extend(if a + d >= b + c { [[0, 1, 2], [0, 2, 3]] } else { [[1, 2, 3], [1, 3, 0]] }.map(facing));
            } else {
                let [across, up] = axes(rectangle.way);
                let middle =
                    points[0].as_dvec3() + (across * rectangle.size[0] + up * rectangle.size[1]).as_dvec3() / 2.0;
                vertices.push(self.vertex(rectangle, middle));
                out.extend((0..count).map(|nth| facing([count, nth, (nth + 1) % count])));
            }
        }
        let packed = triangles.into_iter().zip([GROUND, WATER]);
        packed.flat_map(|(triangles, material)| self.grid.pack(&vertices, triangles.into_iter(), material)).collect()
    }

    fn vertex(&self, &Rectangle { way, cell, size, face }: &Rectangle, mut point: DVec3) -> Vertex {
        let [u, v] =
            [0, 1].map(|nth| (point - cell.as_dvec3()).dot(axes(way)[nth].as_dvec3()) as f32 / size[nth] as f32);
        let of = |corner: Corner| {
            Vec3::new(OCCLUSION[usize::from(corner.open)], corner.light[0].into(), corner.light[1].into())
        };
        let [a, b, c, d] = face.corners.map(of);
        let Vec3 { x: open, y: sky, z: lamp } = a.lerp(b, u).lerp(c.lerp(d, u), v);
        let [sky, lamp] = [sky, lamp].map(|light| (light / f32::from(4 * FULL)).powi(2));
        if face.span != [0, 16] && way != 4 {
            point.y = f64::from(cell.y) + f64::from(face.span[usize::from(point.y > f64::from(cell.y))]) / 16.0;
        }
        let position = (self.cells.first.as_dvec3() + point) * self.step;
        let kind = self.volume.palette().get(usize::from(face.voxel.0) - 1);
        let colour = match kind {
            Some(kind) => kind.colour,
            None if face.voxel.is_solid() => UNKNOWN,
            None if face.voxel == Voxel::FALLING || way < 4 => water_colour(0.1, BED).lerp(Vec3::ONE, 0.3),
            None => water_colour((f64::from(face.depth) + 0.3) * self.step / RECIPE_OPAQUE_DEPTH, BED),
        };
        let vertex = Vertex::new(position, WAYS[way].as_vec3(), colour);
        if let Some(kind) = kind.filter(|kind| kind.light > 0) {
            return Vertex { daylit: 1.0 - f32::from(kind.light) / f32::from(FULL), ..vertex };
        }
        let daylight = sky + (1.0 - sky) * self.volume.least_daylight();
        Vertex { colour: colour * open, ..vertex }.lit(daylight, (GLOW + LAMPLIGHT * lamp) * (1.0 - daylight))
    }
}
