//! Meshes made in code, each built once.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use glam::{DAffine3, DVec2, DVec3};
use vgeo_builder::{BuildOptions, MeshSink, Model, Placement, Vertices, build_with};
use vgeo_container::{Container, Material};

use crate::rays::Triangle;

pub struct Made {
    pub triangles: Vec<Triangle>,
    pub path: PathBuf,
    pub container: Arc<Container>,
}

/// A closed, bumpy, one-sided ball of 172,800 triangles and about radius 1.
pub static BALL: LazyLock<Made> =
    LazyLock::new(|| Made::new("ball", ball(120), Material { two_sided: false, ..Material::default() }));
/// A two-sided one of 19,200.
pub static PEBBLE: LazyLock<Made> = LazyLock::new(|| Made::new("pebble", ball(40), Material::default()));
/// Two triangles, from -1 to 1 in x and y, that face +Z.
pub static WALL: LazyLock<Made> = LazyLock::new(|| wall("wall", Material::default()));

pub fn wall(name: &str, material: Material) -> Made {
    Made::new(name, sheet(1, |at| at.extend(0.0)), material)
}

/// Beside the test program, wherever that has been copied to.
pub fn scratch(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(format!("frame-{name}"))
}

/// `place` is given points of the square from -1 to 1.
pub fn sheet(side: u32, place: impl Fn(DVec2) -> DVec3) -> Vec<Triangle> {
    let at = |x: u32, y: u32| place((2.0 * DVec2::new(x.into(), y.into()) - f64::from(side)) / f64::from(side));
    let squares = (0..side).flat_map(|y| (0..side).map(move |x| (x, y)));
    squares
        .flat_map(|(x, y)| [[at(x, y), at(x + 1, y), at(x + 1, y + 1)], [at(x, y), at(x + 1, y + 1), at(x, y + 1)]])
        .collect()
}

fn ball(side: u32) -> Vec<Triangle> {
    let face = |face: usize| {
        sheet(side, |at| {
            let sign = [1.0, -1.0][face / 3];
            let mut point = [at.x * sign + 0.0, at.y, sign];
            point.rotate_left(face % 3);
            let at = DVec3::from(point).normalize();
            let ripple = |pitch: f64| (at * pitch + DVec3::new(0.3, 1.1, 2.0)).map(f64::sin).element_product() / pitch;
            at * (1.0 + 0.5 * ripple(4.0) + 0.5 * ripple(19.0) + 0.2 * ripple(61.0))
        })
    };
    (0..6).flat_map(face).collect()
}

impl Made {
    pub fn new(name: &str, triangles: Vec<Triangle>, material: Material) -> Self {
        let path = scratch(&format!("{name}.vgeo"));
        let produce = |sink: &mut dyn MeshSink| {
            let positions: Vec<_> = triangles.iter().flatten().map(DVec3::to_array).collect();
            sink.begin_mesh(name)?;
            sink.vertices(Vertices { positions: &positions, ..Vertices::default() })?;
            sink.triangles(
                0,
                &(0..positions.len() as u32).step_by(3).map(|at| [at, at + 1, at + 2]).collect::<Vec<_>>(),
            )?;
            sink.end_mesh()?;
            let placement = Placement::default();
            Ok(Model { materials: vec![material], placements: vec![placement], ..Model::default() })
        };
        build_with(name, produce, &path, &BuildOptions::default(), &|_| true).unwrap();
        Self { container: Arc::new(Container::open_path(&path).unwrap()), triangles, path }
    }

    pub fn volume(&self) -> f64 {
        self.triangles.iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
    }

    pub fn moved(&self, transform: DAffine3) -> Vec<Triangle> {
        self.triangles.iter().map(|triangle| triangle.map(|corner| transform.transform_point3(corner))).collect()
    }
}
