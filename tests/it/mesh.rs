//! Plain triangles, with oracles that share no code with the product.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::DVec3;

use crate::support::Folder;

#[derive(Clone)]
pub struct Mesh {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub const RING_TRIANGLES: u64 = 2 * 480 * 160;

    /// A closed, knobbly torus round the Y axis, of radii 1 and about 0.3.
    pub fn ring() -> Self {
        Self::torus(480, 160)
    }

    pub fn torus(around: u32, across: u32) -> Self {
        let cells = || (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
        let position = |(i, j): (u32, u32)| {
            let (u, v) = (TAU * f64::from(i) / f64::from(around), TAU * f64::from(j) / f64::from(across));
            let tube = 0.3 + 0.04 * (9.0 * u + 1.0).sin() * (4.0 * v).cos() + 0.008 * (47.0 * u + 15.0 * v).sin();
            let reach = 1.0 + tube * v.cos();
            DVec3::new(reach * u.cos(), tube * v.sin(), reach * u.sin()).as_vec3().as_dvec3()
        };
        let at = |i: u32, j: u32| i % around * across + j % across;
        let quad = |(i, j)| [[at(i, j), at(i, j + 1), at(i + 1, j + 1)], [at(i, j), at(i + 1, j + 1), at(i + 1, j)]];
        Self { positions: cells().map(position).collect(), triangles: cells().flat_map(quad).collect() }
    }

    pub fn mapped(&self, map: impl Fn(DVec3) -> DVec3) -> Self {
        Self { positions: self.positions.iter().copied().map(map).collect(), triangles: self.triangles.clone() }
    }

    pub fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|corner| self.positions[corner as usize]))
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        [DVec3::min, DVec3::max].map(|pick| self.positions.iter().copied().reduce(pick).unwrap())
    }

    pub fn ply(&self) -> Vec<u8> {
        let (vertices, faces) = (self.positions.len(), self.triangles.len());
        let mut bytes = format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\nproperty float x\nproperty float y\n\
             property float z\nelement face {faces}\nproperty list uchar uint vertex_indices\nend_header\n"
        )
        .into_bytes();
        bytes.extend(self.positions.iter().flat_map(|at| at.as_vec3().to_array()).flat_map(f32::to_le_bytes));
        for triangle in &self.triangles {
            bytes.push(3);
            bytes.extend(triangle.iter().flat_map(|corner| corner.to_le_bytes()));
        }
        bytes
    }

    /// Writes `NAME.gltf` and `NAME.bin`. Its material, glTF's default, is one-sided.
    pub fn write_gltf(&self, folder: &Folder, name: &str) {
        let mut bytes: Vec<u8> =
            self.positions.iter().flat_map(|at| at.as_vec3().to_array()).flat_map(f32::to_le_bytes).collect();
        let (split, [min, max]) = (bytes.len(), self.bounds().map(|corner| corner.to_array()));
        bytes.extend(self.triangles.as_flattened().iter().flat_map(|corner| corner.to_le_bytes()));
        let gltf = serde_json::json!({
            "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
            "accessors": [
                { "bufferView": 0, "componentType": 5126, "count": self.positions.len(), "type": "VEC3", "min": min, "max": max },
                { "bufferView": 1, "componentType": 5125, "count": self.triangles.len() * 3, "type": "SCALAR" },
            ],
            "bufferViews": [{ "buffer": 0, "byteLength": split }, { "buffer": 0, "byteOffset": split, "byteLength": bytes.len() - split }],
            "buffers": [{ "uri": format!("{name}.bin"), "byteLength": bytes.len() }],
        });
        folder.write(&format!("{name}.gltf"), gltf.to_string());
        folder.write(&format!("{name}.bin"), bytes);
    }

    /// The distance from a point to the nearest triangle, by trying them all.
    pub fn distance(&self, point: DVec3) -> f64 {
        let to_edge = |from: DVec3, to: DVec3| {
            point.distance(
                from + (to - from) * ((point - from).dot(to - from) / (to - from).length_squared()).clamp(0.0, 1.0),
            )
        };
        self.corners().fold(f64::MAX, |best, [a, b, c]| {
            if point.distance(a) - a.distance(b).max(a.distance(c)) > best {
                return best;
            }
            let weights =
                glam::DMat3::from_cols(b - a, c - a, (b - a).cross(c - a).normalize()).inverse() * (point - a);
            let is_over = weights.x >= 0.0 && weights.y >= 0.0 && weights.x + weights.y <= 1.0;
            best.min(if is_over { weights.z.abs() } else { to_edge(a, b).min(to_edge(b, c)).min(to_edge(c, a)) })
        })
    }

    /// Reads binary PLY that holds only positions and triangles.
    pub fn from_ply(bytes: &[u8]) -> Self {
        let end = bytes.windows(11).position(|window| window == b"end_header\n").unwrap() + 11;
        let header = std::str::from_utf8(&bytes[..end]).unwrap();
        let count = |element: &str| -> usize {
            header.lines().find_map(|line| line.strip_prefix(element)).unwrap().trim().parse().unwrap()
        };
        let width = if header.contains("double x") { 8 } else { 4 };
        let (vertices, faces) = bytes[end..].split_at(count("element vertex") * 3 * width);
        assert_eq!(faces.len(), count("element face") * 13);
        let number = |bytes: &[u8]| match bytes.try_into() {
            Ok(double) => f64::from_le_bytes(double),
            Err(_) => f32::from_le_bytes(bytes.try_into().unwrap()).into(),
        };
        let numbers: Vec<f64> = vertices.chunks(width).map(number).collect();
        let triangle = |face: &[u8]| [1, 5, 9].map(|at| u32::from_le_bytes(face[at..at + 4].try_into().unwrap()));
        let positions = numbers.chunks(3).map(DVec3::from_slice).collect();
        Self { positions, triangles: faces.chunks(13).map(triangle).collect() }
    }

    /// Edges, welded by exact position, that are not crossed as often in one direction as in the other.
    pub fn open_edges(&self) -> usize {
        let mut balance: HashMap<[[u64; 3]; 2], i32> = HashMap::new();
        for corners in self.corners() {
            let keys = corners.map(|corner| (corner + 0.0).to_array().map(f64::to_bits));
            for (from, to) in (0..3).map(|edge| (keys[edge], keys[(edge + 1) % 3])) {
                *balance.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
            }
        }
        balance.values().filter(|&&balance| balance != 0).count()
    }

    pub fn volume(&self) -> f64 {
        self.corners().map(|[a, b, c]| (a - self.positions[0]).dot((b - a).cross(c - a)) / 6.0).sum()
    }

    /// The depth at which a ray through each pixel's centre meets the mesh, which must lie in front of the eye.
    /// The lens is of 50 degrees, with +Y up.
    pub fn trace(&self, eye: DVec3, target: DVec3, [width, height]: [usize; 2]) -> Vec<f32> {
        let forward = (target - eye).normalize();
        let right = forward.cross(DVec3::Y).normalize();
        let (down, focal) = (forward.cross(right), height as f64 / 2.0 / 25_f64.to_radians().tan());
        let middle = DVec3::new(width as f64 / 2.0 - 0.5, height as f64 / 2.0 - 0.5, 0.0);
        let mut depth = vec![0.0; width * height];
        for corners in self.corners() {
            let [a, b, c] = corners.map(|at| DVec3::from_array([right, down, forward].map(|axis| axis.dot(at - eye))));
            let pixels = [a, b, c].map(|at| at * focal / at.z + middle);
            let [least, most] = [DVec3::min, DVec3::max].map(|pick| pixels.into_iter().reduce(pick).unwrap());
            for y in least.y as usize..height.min(most.y as usize + 1) {
                for x in least.x as usize..width.min(most.x as usize + 1) {
                    let ray = (DVec3::new(x as f64, y as f64, focal) - middle) / focal;
                    let sides = [a.cross(b), b.cross(c), c.cross(a)].map(|plane| plane.dot(ray));
                    let hit = (a.dot(b.cross(c)) / sides.iter().sum::<f64>()) as f32;
                    let inside = sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
                    let nearest = &mut depth[y * width + x];
                    if inside && hit > 0.0 && (*nearest == 0.0 || hit < *nearest) {
                        *nearest = hit;
                    }
                }
            }
        }
        depth
    }
}

#[test]
fn the_oracle_of_closure_sees_one_missing_triangle() {
    let mut torus = Mesh::torus(12, 8);
    assert_eq!(torus.open_edges(), 0);
    torus.triangles.pop();
    assert_eq!(torus.open_edges(), 3);
}
