//! Meshes that break builders: each gives a sound container, or an error that names the cause.

use std::f64::consts::TAU;
use std::fmt::Write;

use glam::DVec3;
use vgeo_builder::{BuildOptions, build_file};

use crate::cut::Dag;
use crate::levels::assert_no_tail;
use crate::models::{Source, ball, direction, panel, scatter};
use crate::nearest::{Tree, Triangle, area};

const TRIANGLE: Triangle = [DVec3::ZERO, DVec3::X, DVec3::Y];

fn refusal(source: &Source) -> String {
    source.try_build(&BuildOptions::default()).err().expect("it is refused").to_string()
}

fn on_circle(index: u32, count: u32) -> DVec3 {
    let (sine, cosine) = (TAU * f64::from(index % count) / f64::from(count)).sin_cos();
    DVec3::new(cosine, sine, 0.0)
}

#[test]
fn one_triangle_is_its_own_root() {
    let dag = Source::soup([TRIANGLE]).build();
    assert_eq!((dag.container.page_count(), dag.container.summary().root_triangles), (1, 1));
    assert_eq!(dag.leaves().iter().map(area).collect::<Vec<_>>(), [0.5]);
}

#[test]
fn a_mesh_with_nothing_to_draw_is_refused_with_the_cause() {
    let flat = Source::soup([[DVec3::ZERO, DVec3::X, DVec3::X * 2.0], [DVec3::Y; 3]]);
    let message = refusal(&flat);
    assert!(message.starts_with("cannot build made: every triangle has zero area, as its corners"), "{message}");
    assert!(message.contains("export the mesh again"), "{message}");
    assert!(refusal(&Source::soup([[DVec3::NAN, DVec3::X, DVec3::Y]])).contains("not a finite number"));
    assert!(refusal(&Source::default()).contains("no triangles"));
    assert!(refusal(&Source::soup([TRIANGLE.map(|corner| corner * 1e60)])).contains("32-bit floats cannot draw"));
}

#[test]
fn triangles_that_are_not_finite_are_dropped_and_counted() {
    let mut source = panel(30);
    // Six triangles meet at each of these.
    source.positions[100][0] = f64::NAN;
    source.positions[500][2] = f64::INFINITY;
    let dag = source.build();
    let summary = dag.container.summary();
    assert_eq!((summary.source_triangles, summary.non_finite_triangles, dag.leaves().len()), (1800, 12, 1788));
    assert!(summary.warnings[0].ends_with(": 12") && summary.bounds[1].z < 1.0);
}

#[test]
fn fans_that_are_not_manifold_and_repeated_triangles_reach_a_root() {
    let on_one_edge = (0..5000).map(|at| [DVec3::ZERO, DVec3::Z, on_circle(at, 5000)]);
    let at_one_point = (0..5000).map(|at| [DVec3::ZERO, on_circle(at, 5000), on_circle(at, 5000) + DVec3::Z]);
    let disc = (0..5000).map(|at| [DVec3::ZERO, on_circle(at, 5000), on_circle(at + 1, 5000)]);
    let both_sides = ball(20, 1).corners().into_iter().flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]);
    let sources = [on_one_edge.collect(), at_one_point.collect(), disc.collect(), both_sides.collect()];
    for triangles in sources.into_iter().chain([vec![TRIANGLE; 3000]]) {
        let dag = Source::soup(triangles.clone()).build();
        assert_eq!(dag.leaves().len(), triangles.len());
        assert!((1..=128).contains(&dag.container.summary().root_triangles));
    }
}

#[test]
fn a_material_for_every_part_reaches_a_root() {
    let mut source = scatter(3000, &Source::soup([TRIANGLE.map(|corner| corner / 20.0)]));
    (0..).zip(&mut source.triangles).for_each(|(material, triangle)| triangle.0 = material);
    let dag = source.build();
    assert_no_tail(&dag.container);
    assert_eq!((dag.container.materials().len(), dag.leaves().len()), (3000, 3000));
}

#[test]
fn groups_that_are_all_border_are_reported_with_their_place_and_cause() {
    let mut random = fastrand::Rng::with_seed(6);
    let points: Vec<DVec3> = (0..400).map(|_| direction(&mut random)).collect();
    let dag = Source::soup((0..12_000).map(|_| [(); 3].map(|()| points[random.usize(..400)]))).build();
    let summary = dag.container.summary();
    assert!(summary.root_triangles <= 128);
    let first = &summary.stuck[0];
    assert!(first.level == 0 && first.triangles > 128 && (0.1..4.0).contains(&first.sphere.radius), "{first:?}");
    assert!(first.reason.contains("shared with other groups"), "{first:?}");
}

#[test]
fn millimetres_survive_at_survey_coordinates() {
    let mut ground = Source::default();
    ground.add_sheet(60, 0, |at| {
        DVec3::new(1_234_567.891, 5_432_109.876, 345.678) + (at * 0.01).extend(0.001 * ((at.x + 2.0 * at.y) % 3.0))
    });
    let (vertices, faces) = (ground.positions.len(), ground.triangles.len());
    let mut text = format!("ply\nformat ascii 1.0\nelement vertex {vertices}\n");
    text += "property double x\nproperty double y\nproperty double z\n";
    writeln!(text, "element face {faces}\nproperty list uchar int vertex_indices\nend_header").unwrap();
    ground.positions.iter().for_each(|[x, y, z]| writeln!(text, "{x} {y} {z}").unwrap());
    ground.triangles.iter().for_each(|(_, [a, b, c])| writeln!(text, "3 {a} {b} {c}").unwrap());
    let file = tempfile::Builder::new().suffix(".ply").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();

    let dag = Dag::of(|output| build_file(file.path(), output, &BuildOptions::default(), &|_| true)).unwrap();
    let built = Tree::new(&dag.leaves());
    assert!(ground.positions.iter().all(|&position| built.distance(position.into()) < 1e-5));
}

#[test]
fn a_spindle_whose_tips_lie_in_many_chunks_stays_closed() {
    let rim = |nth: u32| glam::DVec2::from_angle(f64::from(nth % 200_000) * std::f64::consts::TAU / 2e5).extend(0.0);
    let tip = glam::DVec3::new(0.01, 0.02, 0.7);
    let dag = Source::soup(
        (0..200_000).flat_map(|nth| [[tip, rim(nth), rim(nth + 1)], [-tip * 0.01, rim(nth + 1), rim(nth)]]),
    )
    .build();
    for threshold_px in [0.0, 1e-3, 1.0] {
        let view = crate::cut::View { threshold_px, ..dag.view(glam::DVec3::X, 3.0, crate::cut::Metric::Distance) };
        assert!(crate::cut::is_closed(&dag.drawn(view)), "{threshold_px}");
    }
    assert!(dag.container.summary().root_triangles <= 128 && dag.container.summary().stuck.is_empty());
}
