//! Meshes made in code, and building them.

use std::path::Path;

use glam::{DAffine3, DQuat, DVec2, DVec3};
use vgeo_builder::{
    BuildError, BuildOptions, Built, MeshSink, Model, Placement, Vertices, Watcher, build_file, build_with,
};

use crate::cut::Dag;
use crate::nearest::Triangle;

#[derive(Clone, Default)]
pub struct Source {
    pub positions: Vec<[f64; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    /// Each with its material.
    pub triangles: Vec<(u16, [u32; 3])>,
}

impl Source {
    /// Triangles that share no vertices.
    pub fn soup(triangles: impl IntoIterator<Item = Triangle>) -> Self {
        let positions: Vec<_> = triangles.into_iter().flatten().map(|corner| corner.to_array()).collect();
        let triangles = (0..positions.len() as u32).step_by(3).map(|at| (0, [at, at + 1, at + 2])).collect();
        Self { positions, triangles, ..Self::default() }
    }

    /// Adds `side` by `side` squares. `place` is given each vertex's column and row.
    pub fn add_sheet(&mut self, side: u32, material: u16, mut place: impl FnMut(DVec2) -> DVec3) {
        let first = self.positions.len() as u32;
        for (row, column) in (0..=side).flat_map(|row| (0..=side).map(move |column| (row, column))) {
            self.positions.push(place(DVec2::new(column.into(), row.into())).into());
            let at = first + row * (side + 1) + column;
            if row < side && column < side {
                self.triangles.push((material, [at, at + 1, at + side + 2]));
                self.triangles.push((material, [at, at + side + 2, at + side + 1]));
            }
        }
    }

    /// Adds the cube from -1 to 1, bent by `place`. Its faces take `materials` in turn.
    pub fn add_cube(&mut self, side: u32, materials: u16, place: impl Fn(DVec3) -> DVec3) {
        for face in 0..6_u16 {
            let sign = if face < 3 { 1.0 } else { -1.0 };
            self.add_sheet(side, face % materials, |at| {
                let flat = (2.0 * at - f64::from(side)) / f64::from(side);
                let mut point = [flat.x * sign, flat.y, sign];
                point.rotate_right(usize::from(face % 3));
                place(point.into())
            });
        }
    }

    pub fn corners(&self) -> Vec<Triangle> {
        self.triangles.iter().map(|(_, corners)| corners.map(|at| self.positions[at as usize].into())).collect()
    }

    /// The same triangles, each with its own vertices and its face's normal.
    pub fn faceted(&self) -> Self {
        let corners = self.corners();
        let normal = |&[a, b, c]: &Triangle| (b - a).cross(c - a).normalize().as_vec3().to_array();
        Self { normals: corners.iter().flat_map(|triangle| [normal(triangle); 3]).collect(), ..Self::soup(corners) }
    }

    pub fn send(&self, sink: &mut dyn MeshSink) -> std::io::Result<()> {
        sink.begin_mesh("made")?;
        let (positions, normals) = (&self.positions[..], &self.normals[..]);
        sink.vertices(Vertices { positions, normals, uvs: [&self.uvs, &[]], ..Vertices::default() })?;
        self.triangles.iter().try_for_each(|&(material, corners)| sink.triangles(material, &[corners]))?;
        sink.end_mesh()
    }

    pub fn write(&self, output: &Path, options: &BuildOptions, watcher: Watcher) -> Result<Built, BuildError> {
        build_with("made", |sink| self.send(sink).map(|()| placed(1)), output, options, watcher)
    }

    pub fn try_build(&self, options: &BuildOptions) -> Result<Dag, BuildError> {
        Dag::of(|output| self.write(output, options, &|_| true))
    }

    pub fn build(&self) -> Dag {
        self.try_build(&BuildOptions::default()).unwrap()
    }

    /// Through an OBJ, because coordinates may slide freely where no texture shows them.
    pub fn build_textured(&self) -> Dag {
        let (folder, mut obj) = (tempfile::tempdir().unwrap(), String::from("mtllib made.mtl\nusemtl map\n"));
        for ([x, y, z], [u, v]) in self.positions.iter().zip(&self.uvs) {
            obj += &format!("v {x} {y} {z}\nvt {u} {}\n", 1.0 - v);
        }
        for [a, b, c] in self.triangles.iter().map(|(_, corners)| corners.map(|at| at + 1)) {
            obj += &format!("f {a}/{a} {b}/{b} {c}/{c}\n");
        }
        let at = |name| folder.path().join(name);
        std::fs::write(at("made.obj"), obj).unwrap();
        std::fs::write(at("made.mtl"), "newmtl map\nmap_Kd map.png\n").unwrap();
        image::RgbImage::from_fn(16, 16, |x, y| [16 * x as u8, 16 * y as u8, 0].into()).save(at("map.png")).unwrap();
        Dag::of(|output| build_file(&at("made.obj"), output, &BuildOptions::default(), &|_| true)).unwrap()
    }
}

/// Each of so many meshes once, where it is.
pub fn placed(meshes: u32) -> Model {
    let place = |mesh| Placement { mesh, world_from_mesh: DAffine3::IDENTITY, ..Placement::default() };
    Model { placements: (0..meshes).map(place).collect(), ..Model::default() }
}

/// A closed, bumpy ball of `12 side²` triangles.
pub fn ball(side: u32, materials: u16) -> Source {
    let mut ball = Source::default();
    ball.add_cube(side, materials, |point| {
        let at = point.normalize();
        let bumps = |pitch: f64| (pitch * at.x).sin() * (pitch * at.y + 1.0).sin() * (pitch * at.z + 2.0).sin() / pitch;
        at * (1.0 + 0.6 * bumps(5.0) + 0.4 * bumps(23.0))
    });
    ball
}

pub fn relief(at: DVec2) -> f64 {
    let waves = |pitch: f64| (pitch * at.x + (0.7 * pitch * at.y).cos()).sin() * (pitch * at.y).cos() / pitch;
    0.2 * (waves(9.0) + waves(31.0) + waves(97.0))
}

/// An open square from -1 to 1 that faces +Z, of `2 side²` uneven triangles.
pub fn panel(side: u32) -> Source {
    let (mut panel, mut random) = (Source::default(), fastrand::Rng::with_seed(1));
    panel.add_sheet(side, 0, |at| {
        let at = (at + 0.4 * DVec2::new(random.f64(), random.f64())) * 2.0 / f64::from(side) - 1.0;
        at.extend(relief(at))
    });
    panel
}

/// Copies of a part, turned and scattered through the cube from -1 to 1.
pub fn scatter(count: u32, part: &Source) -> Source {
    let (mut random, corners) = (fastrand::Rng::with_seed(2), part.corners());
    let mut triangles = Vec::new();
    for _ in 0..count {
        let (turn, at) = (DQuat::from_rotation_arc(DVec3::Z, direction(&mut random)), point(&mut random));
        triangles.extend(corners.iter().map(|triangle| triangle.map(|corner| turn * corner + at)));
    }
    Source::soup(triangles)
}

fn point(random: &mut fastrand::Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

pub fn direction(random: &mut fastrand::Rng) -> DVec3 {
    point(random).normalize()
}

/// Open leaves of eight triangles each.
pub fn foliage(count: u32) -> Source {
    let mut leaf = Source::default();
    leaf.add_sheet(2, 0, |at| DVec3::new(0.02 * at.x, 0.01 * at.y, 0.004 * (at.y - 1.0).abs()));
    scatter(count, &leaf)
}

/// Closed bolts of 48 triangles each.
pub fn bolts(count: u32) -> Source {
    let mut bolt = Source::default();
    bolt.add_cube(2, 1, |point| point.normalize() * DVec3::new(0.008, 0.008, 0.035));
    scatter(count, &bolt)
}
