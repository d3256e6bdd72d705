//! Meshes that share borders: in one model, and in containers that are built apart.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DQuat, DVec3, Vec3, dvec3};
use vgeo_builder::{BuildError, BuildOptions, Built, Model, Placement, build_files, build_with};

use crate::cut::{Dag, Metric, View, is_closed};
use crate::models::{Source, ball, direction};
use crate::nearest::Tree;

/// A mesh, and where it is placed.
type Face = (Source, DAffine3);

/// The six faces of a ball, each in the space of its own that `place` gives for its number and one of its points.
fn faces_of(ball: &Source, place: impl Fn(usize, DVec3) -> DAffine3) -> Vec<Face> {
    let face = |(nth, corners): (usize, &[[DVec3; 3]])| {
        let placed = place(nth, corners[0][0]);
        let wound = |&[a, b, c]: &[DVec3; 3]| if placed.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
        let own = |corner: DVec3| placed.inverse().transform_point3(corner).as_vec3().as_dvec3();
        (Source::soup(corners.iter().map(|it| wound(it).map(own))), placed)
    };
    ball.corners().chunks(ball.triangles.len() / 6).enumerate().map(face).collect()
}

/// Each about an origin of its own if they are `moved`.
fn faces(side: u32, moved: bool) -> Vec<Face> {
    faces_of(&ball(side, 1), |_, point| DAffine3::from_translation(if moved { point * 1.37 } else { DVec3::ZERO }))
}

fn build(faces: &[Face], output: &Path, options: &BuildOptions) -> Result<Built, BuildError> {
    let place = |(mesh, &(_, world_from_mesh)): (u32, &Face)| Placement {
        name: format!("face {mesh}"),
        mesh,
        world_from_mesh,
        ..Placement::default()
    };
    let model = Model { placements: (0..).zip(faces).map(place).collect(), ..Model::default() };
    let produce =
        |sink: &mut dyn vgeo_builder::MeshSink| faces.iter().try_for_each(|it| it.0.send(sink)).map(|()| model);
    build_with("faces", produce, output, options, &|_| true)
}

/// In containers of one, two and three faces.
fn built_apart(faces: &[Face], folder: &Path) -> Vec<PathBuf> {
    let each = [("a", 0..1), ("b", 1..3), ("c", 3..6)].map(|(name, some)| {
        let path = folder.join(name).with_extension("vgeo");
        build(&faces[some], &path, &BuildOptions::default()).map(|_| path).unwrap()
    });
    each.into()
}

/// The faces as one build, and as the join of a build of each.
fn built_and_joined(faces: &[Face], options: &BuildOptions) -> [Dag; 2] {
    let folder = tempfile::tempdir().unwrap();
    let files = Vec::from_iter((0..faces.len()).map(|nth| folder.path().join(format!("face {nth}.vgeo"))));
    faces.chunks(1).zip(&files).for_each(|(face, file)| _ = build(face, file, options).unwrap());
    let joined = Dag::of(|output| build_files(&files, output, &BuildOptions::default(), &|_| true));
    [Dag::of(|output| build(faces, output, options)).unwrap(), joined.unwrap()]
}

fn assert_is_the_ball(dag: &Dag, side: u32) {
    let (source, mut random) = (ball(side, 1).corners(), fastrand::Rng::with_seed(5));
    let nearest = Tree::new(&source);
    let rounding = dag.rounding() * dag.container.placements()[0].world_from_mesh.matrix3.x_axis.length();
    assert_eq!(dag.leaves().len(), source.len());
    assert!(dag.container.summary().root_triangles <= 128 && dag.container.summary().stuck.is_empty());
    for radii in [0.7, 1.5, 4.0, 15.0, 60.0, 300.0] {
        let view = dag.view(direction(&mut random), radii, Metric::Distance);
        let drawn = dag.drawn(view);
        assert!(is_closed(&drawn), "from {radii} radii");
        for centre in drawn.iter().step_by(drawn.len() / 300 + 1).map(|[a, b, c]| (a + b + c) / 3.0) {
            assert!(view.pixels(nearest.distance(centre) - rounding, centre) <= 1.0, "from {radii} radii");
        }
    }
}

#[test]
fn meshes_of_one_model_stay_closed_and_keep_their_parts_wherever_their_origins_lie() {
    for moved in [false, true] {
        let dag = Dag::of(|output| build(&faces(40, moved), output, &BuildOptions::default())).unwrap();
        assert_is_the_ball(&dag, 40);
        let mut counts = [0; 6];
        for geometry in dag.clusters.iter().filter(|it| it.record.self_error == 0.0).map(|it| &it.geometry) {
            geometry.triangles.iter().for_each(|&triangle| counts[geometry.part_of(triangle).unwrap() as usize] += 1);
        }
        assert_eq!((counts, dag.container.part(4).name), ([3200; 6], "face 4"));
    }
}

#[test]
fn containers_that_are_built_apart_join_into_one_closed_model_whatever_the_threads() {
    for (side, moved) in [(120, false), (70, true)] {
        let folder = tempfile::tempdir().unwrap();
        let files = built_apart(&faces(side, moved), folder.path());
        let [one, many] = [1, 5].map(|threads| {
            let mut options = BuildOptions::default();
            options.threads = Some(threads);
            Dag::of(|output| build_files(&files, output, &options, &|_| true)).unwrap()
        });
        assert_is_the_ball(&one, side);
        assert_eq!(one.container.content_hash(), many.container.content_hash());
        let names: Vec<_> = one.container.parts().map(|part| part.name).collect();
        assert_eq!(names, ["a", "b/face 0", "b/face 1", "c/face 0", "c/face 1", "c/face 2"]);
    }
}

#[test]
fn meshes_that_are_turned_scaled_or_mirrored_differently_meet_and_keep_their_normals() {
    let scales = [DVec3::splat(0.001), DVec3::splat(39.37), dvec3(-1.0, 1.0, 1.0), dvec3(0.6, 1.0, 1.7)];
    let place = |nth: usize, point: DVec3| {
        let turn = DQuat::from_scaled_axis(dvec3(0.7, 1.0, -0.4) * nth as f64);
        scales.get(nth).map_or(DAffine3::IDENTITY, |&it| DAffine3::from_scale_rotation_translation(it, turn, point))
    };
    for dag in built_and_joined(&faces_of(&ball(90, 1), place), &BuildOptions::default()) {
        assert_is_the_ball(&dag, 90);
        for cluster in dag.clusters.iter().filter(|it| it.record.self_error == 0.0) {
            for ([a, b, c], corners) in cluster.triangles().zip(&cluster.geometry.triangles) {
                let normal = Vec3::from(cluster.geometry.normals[usize::from(corners[0])]).as_dvec3();
                assert!((b - a).cross(c - a).angle_between(cluster.world_from_mesh.matrix3 * normal) < 0.4);
            }
        }
    }
}

#[test]
fn meshes_that_are_too_fine_for_one_grid_stay_closed_where_they_share_a_border() {
    // The inside of the last face is blown up, and its border stays.
    let mut balloon = ball(40, 1);
    for (column, row) in (1..40).flat_map(|row| (1..40).map(move |column| (column, row))) {
        balloon.positions[(5 * 41 + row) * 41 + column].iter_mut().for_each(|part| *part *= 8000.0);
    }
    for dag in built_and_joined(&faces_of(&balloon, |_, _| DAffine3::IDENTITY), &BuildOptions::default()) {
        assert_eq!(dag.leaves().len(), balloon.triangles.len());
        for height in [2.0, 30.0, 1e3, 1e5, 1e7] {
            let view = View { eye: DVec3::Y * height, threshold_px: 1.0, metric: Metric::Appearance };
            assert!(is_closed(&dag.drawn(view)), "from {height}");
        }
    }
}

#[test]
fn borders_that_no_grid_can_close_are_warned_of_and_the_remedy_closes_them() {
    for (precision, is_apart) in [(1e-8, true), (3.0 / 4e6, false)] {
        let mut options = BuildOptions::default();
        options.precision = Some(precision);
        for dag in &built_and_joined(&faces(20, false), &options)[..if is_apart { 2 } else { 1 }] {
            let warnings = &dag.container.summary().warnings;
            let is_warned =
                warnings.iter().any(|it| ["face 0", "may crack", "--precision"].iter().all(|word| it.contains(word)));
            assert_eq!((is_warned, dag.container.meshes().len() > 1), (is_apart, is_apart), "{warnings:?}");
            assert!(is_apart || is_closed(&dag.leaves()));
        }
    }
}

#[test]
fn parts_that_lie_in_scraps_among_each_other_stay_closed_and_simplify() {
    let corners = ball(50, 1).corners();
    let part = |nth: usize| (Source::soup(corners.iter().copied().skip(nth).step_by(7)), DAffine3::IDENTITY);
    let dag = Dag::of(|output| build(&Vec::from_iter((0..7).map(part)), output, &BuildOptions::default())).unwrap();
    assert_is_the_ball(&dag, 50);
}

#[test]
fn a_mesh_with_no_name_that_is_left_out_is_called_by_its_node() {
    let place = |mesh: u32| Placement { name: format!("node {mesh}"), mesh, ..Placement::default() };
    let produce = |sink: &mut dyn vgeo_builder::MeshSink| {
        ball(2, 1).send(sink)?;
        sink.begin_mesh("").and_then(|()| sink.end_mesh())?;
        Ok(Model { placements: vec![place(0), place(1)], ..Model::default() })
    };
    let dag = Dag::of(|output| build_with("two", produce, output, &BuildOptions::default(), &|_| true)).unwrap();
    assert!(dag.container.summary().warnings[0].starts_with("the mesh of \"node 1\" is left out"));
}

#[test]
fn a_file_that_is_left_out_lends_no_vertices_to_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["a.ply", "b.obj"].map(|name| folder.path().join(name));
    let one_edge = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n7 7 7\n9 7 7\n7 9 7\n2 0 1\n";
    std::fs::write(&files[0], one_edge).unwrap();
    std::fs::write(&files[1], "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
    let dag = Dag::of(|output| build_files(&files, output, &BuildOptions::default(), &|_| true)).unwrap();
    assert!(dag.container.summary().warnings[0].starts_with("a is left out"));
    assert_eq!(dag.container.summary().bounds, [DVec3::ZERO, dvec3(1.0, 1.0, 0.0)]);
}

#[test]
fn a_fan_is_halved_at_every_level_and_its_bounds_stay_tight() {
    let rim =
        |nth: u32| glam::DVec2::from_angle(f64::from(nth % 20_000) / 20_000.0 * std::f64::consts::TAU).extend(0.0);
    let dag = Source::soup((0..20_000).map(|nth| [DVec3::Z, rim(nth), rim(nth + 1)])).build();
    let view = dag.view(DVec3::X, 3.0, Metric::Distance);
    assert!(dag.container.summary().stuck.is_empty() && dag.drawn(view).len() <= 200, "{}", dag.drawn(view).len());
}
