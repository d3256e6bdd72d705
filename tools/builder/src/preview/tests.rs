use glam::{DAffine3, DVec3};
use vgeo_container::PageId;
use vgeo_import::{Placement, Vertices};

use super::*;

/// As far out as a survey's coordinates.
const FAR: DVec3 = DVec3::new(4e6, -1e6, 300.0);

fn height(x: f64, y: f64) -> f64 {
    0.05 * (7.0 * x).sin() * (5.0 * y).cos()
}

/// A wavy unit square of `2 side²` triangles in no order, with a vertex that is not finite; then a placed triangle.
fn preview(side: u32, watcher: Watcher) -> std::result::Result<Option<Container>, BuildError> {
    let read = |sink: &mut Sink| {
        let point = |at: u32| [at % (side + 1), at / (side + 1)].map(|step| f64::from(step) / f64::from(side));
        let mut positions: Vec<[f64; 3]> =
            (0..(side + 1).pow(2)).map(point).map(|[x, y]| (FAR + DVec3::new(x, y, height(x, y))).into()).collect();
        positions[(side * side / 2) as usize] = [f64::NAN; 3];
        let corners = (0..side * side).map(|square| square + square / side);
        let mut triangles: Vec<_> =
            corners.flat_map(|at| [[at, at + 1, at + side + 2], [at, at + side + 2, at + side + 1]]).collect();
        fastrand::Rng::with_seed(3).shuffle(&mut triangles);
        let lone = vec![[0.0, 0.0, 0.0], [0.001, 0.0, 0.0], [0.0, 0.001, 0.0]];
        for (positions, triangles) in [(positions, triangles), (lone, vec![[0, 1, 2]])] {
            sink.begin_mesh("")?;
            sink.vertices(Vertices { positions: &positions, ..Vertices::default() })?;
            sink.triangles(0, &triangles)?;
            sink.end_mesh()?;
        }
        let place =
            |mesh, at| Placement { mesh, world_from_mesh: DAffine3::from_translation(at), ..Placement::default() };
        let mut model = Model::default();
        model.placements.extend([place(0, DVec3::ZERO), place(1, FAR + 2.0 * DVec3::Z)]);
        Ok(model)
    };
    build("sheet", read, tempfile::tempdir().unwrap().path(), watcher)
}

#[test]
fn a_preview_is_the_whole_model_in_its_place_with_few_triangles() {
    let container = preview(720, &|_| true).unwrap().unwrap();
    let summary = container.summary();
    assert!((TRIANGLES / 2..TRIANGLES * 2).contains(&summary.unique_triangles), "{}", summary.unique_triangles);
    let [min, max] = summary.bounds.map(|corner| corner - FAR);
    assert!(min.abs_diff_eq(DVec3::new(0.0, 0.0, -0.05), 0.005) && max.abs_diff_eq(DVec3::new(1.0, 1.0, 2.0), 0.005));

    let (mut area_from_above, world_from_mesh) = (0.0, container.placements()[0].world_from_mesh);
    for page in (0..container.page_count()).map(|page| container.read_page(PageId(page)).unwrap()) {
        let leaves = (0..page.clusters().len()).filter(|&at| page.clusters()[at].self_error == 0.0);
        for geometry in leaves.map(|at| page.geometry(at)) {
            let corner = |at: u8| world_from_mesh.transform_point3(geometry.position(at.into()).into()) - FAR;
            let of_sheet = geometry.triangles.iter().filter(|&&triangle| geometry.part_of(triangle) == Some(0));
            for [a, b, c] in of_sheet.map(|triangle| triangle.map(corner)) {
                assert!((a.z - height(a.x, a.y)).abs() < 1e-4, "{a}");
                area_from_above += (b - a).cross(c - a).z / 2.0;
            }
        }
    }
    assert!((0.99..=1.0).contains(&area_from_above), "{area_from_above}");
}

#[test]
fn a_small_model_has_no_preview_and_a_large_one_s_can_be_cancelled() {
    assert!(preview(300, &|_| true).unwrap().is_none());
    assert!(matches!(preview(720, &|progress| progress.stage != "previewing"), Err(BuildError::Cancelled)));
}
