//! Meshes that share borders: in one model, and in containers that are built apart.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use vgeo_builder::{BuildError, BuildOptions, Built, Model, Placement, build_files, build_with};

use crate::cut::{Dag, Metric, is_closed};
use crate::models::{Source, ball, direction};
use crate::nearest::Tree;

/// The six faces of a ball, each about an origin of its own if they are `moved`, with where that lies.
fn faces(side: u32, moved: bool) -> Vec<(Source, DVec3)> {
    let face = |corners: &[[DVec3; 3]]| {
        let origin = if moved { corners[0][0] * 1.37 } else { DVec3::ZERO };
        (Source::soup(corners.iter().map(|it| it.map(|corner| (corner - origin).as_vec3().as_dvec3()))), origin)
    };
    ball(side, 1).corners().chunks(2 * (side * side) as usize).map(face).collect()
}

fn build(faces: &[(Source, DVec3)], output: &Path, options: &BuildOptions) -> Result<Built, BuildError> {
    let place = |(mesh, (_, origin)): (u32, &(Source, DVec3))| Placement {
        name: format!("face {mesh}"),
        mesh,
        world_from_mesh: DAffine3::from_translation(*origin),
        ..Placement::default()
    };
    let model = Model { placements: (0..).zip(faces).map(place).collect(), ..Model::default() };
    let produce =
        |sink: &mut dyn vgeo_builder::MeshSink| faces.iter().try_for_each(|it| it.0.send(sink)).map(|()| model);
    build_with("faces", produce, output, options, &|_| true)
}

/// In containers of one, two and three faces.
fn built_apart(faces: &[(Source, DVec3)], folder: &Path) -> Vec<PathBuf> {
    let each = [("a", 0..1), ("b", 1..3), ("c", 3..6)].map(|(name, some)| {
        let path = folder.join(name).with_extension("vgeo");
        build(&faces[some], &path, &BuildOptions::default()).map(|_| path).unwrap()
    });
    each.into()
}

fn assert_is_the_ball(dag: &Dag, side: u32) {
    let (source, mut random) = (ball(side, 1).corners(), fastrand::Rng::with_seed(5));
    let nearest = Tree::new(&source);
    assert_eq!(dag.leaves().len(), source.len());
    assert!(dag.container.summary().root_triangles <= 128 && dag.container.summary().stuck.is_empty());
    for radii in [0.7, 1.5, 4.0, 15.0, 60.0, 300.0] {
        let view = dag.view(direction(&mut random), radii, Metric::Distance);
        let drawn = dag.drawn(view);
        assert!(is_closed(&drawn), "from {radii} radii");
        for centre in drawn.iter().step_by(drawn.len() / 300 + 1).map(|[a, b, c]| (a + b + c) / 3.0) {
            assert!(view.pixels(nearest.distance(centre) - dag.rounding(), centre) <= 1.0, "from {radii} radii");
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
fn a_fan_is_halved_at_every_level_and_its_bounds_stay_tight() {
    let rim =
        |nth: u32| glam::DVec2::from_angle(f64::from(nth % 20_000) / 20_000.0 * std::f64::consts::TAU).extend(0.0);
    let dag = Source::soup((0..20_000).map(|nth| [DVec3::Z, rim(nth), rim(nth + 1)])).build();
    let view = dag.view(DVec3::X, 3.0, Metric::Distance);
    assert!(dag.container.summary().stuck.is_empty() && dag.drawn(view).len() <= 200, "{}", dag.drawn(view).len());
}
