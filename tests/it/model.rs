//! Models made of parametric sheets, as glTF, PLY and STL, and the pictures that the command draws of them.

use std::f64::consts::{PI, TAU};
use std::fmt::Write;

use glam::{DVec3, dvec3};
use image::{Rgb, RgbImage};
use serde_json::{Value, json};

use crate::support::{Folder, counter, number};

pub const FULL: &str = "--set lod.threshold=0";
pub const WHITE: [f64; 3] = [0.8; 3];
pub const RED: [f64; 3] = [0.8, 0.02, 0.02];

#[derive(Clone, Default)]
pub struct Part {
    /// Each vertex's two parameters, from 0 to 1.
    parameters: Vec<[f64; 2]>,
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    attributes: Vec<(&'static str, usize, Vec<f64>)>,
    material: usize,
}

impl Part {
    /// It faces the way of the cross product of its two directions.
    pub fn sheet([across, up]: [u32; 2], point: impl Fn(f64, f64) -> DVec3) -> Self {
        let share = |at: u32, of: u32| f64::from(at) / f64::from(of);
        let parameters: Vec<_> =
            (0..=up).flat_map(|row| (0..=across).map(move |column| [share(column, across), share(row, up)])).collect();
        let firsts = (0..up).flat_map(|row| (0..across).map(move |column| row * (across + 1) + column));
        let triangles =
            firsts.flat_map(|a| [[a, a + 1, a + across + 2], [a, a + across + 2, a + across + 1]]).collect();
        Self {
            points: parameters.iter().map(|&[u, v]| point(u, v)).collect(),
            parameters,
            triangles,
            ..Self::default()
        }
    }

    pub fn quad(corner: DVec3, across: DVec3, up: DVec3) -> Self {
        Self::sheet([1, 1], |u, v| corner + across * u + up * v)
    }

    pub fn block(low: DVec3, size: DVec3) -> Self {
        let [x, y, z] = DVec3::AXES.map(|axis| axis * size);
        let sides = [[x, y, z], [y, z, x], [z, x, y]];
        Self::join(sides.into_iter().flat_map(|[a, b, c]| [Self::quad(low + c, a, b), Self::quad(low, b, a)]))
    }

    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.triangles.extend(part.triangles.iter().map(|it| it.map(|at| at + whole.points.len() as u32)));
            whole.points.extend(part.points);
            whole.parameters.extend(part.parameters);
            if whole.attributes.is_empty() {
                whole.attributes = part.attributes;
            } else {
                whole.attributes.iter_mut().zip(part.attributes).for_each(|(all, more)| all.2.extend(more.2));
            }
        }
        whole
    }

    pub fn with<const N: usize>(mut self, name: &'static str, value: impl Fn(f64, f64) -> [f64; N]) -> Self {
        self.attributes.push((name, N, self.parameters.iter().flat_map(|&[u, v]| value(u, v)).collect()));
        self
    }

    pub fn of(self, material: usize) -> Self {
        Self { material, ..self }
    }

    /// In doubles.
    pub fn ply(&self) -> String {
        let (points, faces) = (self.points.len(), self.triangles.len());
        let mut text = format!(
            "ply\nformat ascii 1.0\nelement vertex {points}\nproperty double x\nproperty double y\nproperty double z\n\
             element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        );
        self.points.iter().for_each(|DVec3 { x, y, z }| writeln!(text, "{x} {y} {z}").unwrap());
        self.triangles.iter().for_each(|[a, b, c]| writeln!(text, "3 {a} {b} {c}").unwrap());
        text
    }

    pub fn stl(&self) -> Vec<u8> {
        let mut bytes = [&[0; 80][..], &(self.triangles.len() as u32).to_le_bytes()].concat();
        for triangle in &self.triangles {
            let corners = triangle.iter().flat_map(|&at| self.points[at as usize].as_vec3().to_array());
            bytes.extend([0.0; 3].into_iter().chain(corners).flat_map(f32::to_le_bytes).chain([0; 2]));
        }
        bytes
    }
}

/// The unit sphere, facing outwards.
pub fn globe(u: f64, v: f64) -> DVec3 {
    dvec3((v * PI).sin() * (u * TAU).cos(), (v * PI).cos(), (v * PI).sin() * (u * TAU).sin())
}

pub fn paint([red, green, blue]: [f64; 3]) -> Value {
    json!({ "pbrMetallicRoughness": { "baseColorFactor": [red, green, blue, 1], "metallicFactor": 0, "roughnessFactor": 0.9 } })
}

pub fn unlit(mut material: Value) -> Value {
    material["extensions"] = json!({ "KHR_materials_unlit": {} });
    material
}

pub struct Gltf {
    pub json: Value,
    bytes: Vec<u8>,
}

impl Gltf {
    /// With a node for each mesh.
    pub fn new(meshes: &[&[Part]], materials: &[Value]) -> Self {
        let nodes: Vec<_> = (0..meshes.len()).map(|mesh| json!({ "mesh": mesh })).collect();
        let json = json!({
            "asset": { "version": "2.0" }, "materials": materials, "nodes": nodes, "accessors": [], "bufferViews": [],
            "scenes": [{ "nodes": (0..meshes.len()).collect::<Vec<_>>() }],
        });
        let mut file = Self { json, bytes: Vec::new() };
        let mut primitives = |parts: &[Part]| parts.iter().map(|part| file.primitive(part)).collect::<Vec<_>>();
        let meshes: Vec<_> = meshes.iter().map(|parts| json!({ "primitives": primitives(parts) })).collect();
        file.json["meshes"] = meshes.into();
        file
    }

    fn primitive(&mut self, part: &Part) -> Value {
        let points: Vec<_> = part.points.iter().flat_map(|point| point.to_array()).collect();
        let mut attributes = json!({ "POSITION": self.floats(3, &points) });
        part.attributes.iter().for_each(|(name, width, values)| attributes[name] = self.floats(*width, values).into());
        let indices = self.accessor(5125, 1, part.triangles.iter().flatten().map(|at| at.to_le_bytes()).collect());
        json!({ "attributes": attributes, "indices": indices, "material": part.material })
    }

    pub fn floats(&mut self, width: usize, values: &[f64]) -> usize {
        self.accessor(5126, width, values.iter().map(|&value| (value as f32).to_le_bytes()).collect())
    }

    fn accessor(&mut self, kind: u32, width: usize, words: Vec<[u8; 4]>) -> usize {
        let (index, shape) = (self.json["accessors"].as_array().unwrap().len(), ["SCALAR", "VEC2", "VEC3", "VEC4"]);
        let view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": 4 * words.len() });
        let accessor = json!({ "bufferView": index, "componentType": kind, "count": words.len() / width, "type": shape[width - 1] });
        self.json["bufferViews"].as_array_mut().unwrap().push(view);
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.bytes.extend(words.as_flattened());
        index
    }

    /// Gives it one texture.
    pub fn textured(mut self, folder: &Folder, image: &RgbImage) -> Self {
        image.save(folder.at("texture.png")).unwrap();
        (self.json["images"], self.json["textures"]) = (json!([{ "uri": "texture.png" }]), json!([{ "source": 0 }]));
        self
    }

    /// As `model.gltf`.
    pub fn write(mut self, folder: &Folder) {
        self.json["buffers"] = json!([{ "uri": "model.bin", "byteLength": self.bytes.len() }]);
        folder.write("model.bin", self.bytes);
        folder.write("model.gltf", self.json.to_string());
    }
}

pub struct Drawn {
    pub picture: RgbImage,
    pub covered: f64,
    pub triangles: u64,
}

impl Drawn {
    /// At 240 by 160.
    #[track_caller]
    pub fn of(folder: &Folder, arguments: &str) -> Self {
        let report = folder.json(&format!("render {arguments} --size 240x160 -o out.png"));
        let (covered, triangles) = (number(&report["covered_pixels"]), counter(&report, "triangles_drawn"));
        Self { picture: folder.picture("out.png"), covered, triangles }
    }

    /// At full detail, and by default, which must take under half the triangles.
    #[track_caller]
    pub fn both(folder: &Folder, arguments: &str) -> [Self; 2] {
        let [full, cut] = [FULL, ""].map(|detail| Self::of(folder, &format!("{arguments} {detail}")));
        assert!(2 * cut.triangles < full.triangles, "{} of {} triangles", cut.triangles, full.triangles);
        [full, cut]
    }

    pub fn red(&self) -> f64 {
        self.picture.pixels().filter(|pixel| is_red(pixel)).count() as f64
    }

    /// The share of its covered pixels in which a channel differs by more than `tolerance`.
    pub fn off(&self, other: &Self, tolerance: u8) -> f64 {
        let differs = |(a, b): &(&Rgb<u8>, &Rgb<u8>)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance);
        self.picture.pixels().zip(other.picture.pixels()).filter(differs).count() as f64 / self.covered
    }

    /// By how many degrees a pixel of `--mode normals` is off.
    pub fn degrees_off(&self, [x, y]: [u32; 2], normal: DVec3) -> f64 {
        (DVec3::from(self.picture[(x, y)].0.map(f64::from)) / 127.5 - 1.0).angle_between(normal).to_degrees()
    }
}

pub fn is_red(&Rgb([red, green, blue]): &Rgb<u8>) -> bool {
    u32::from(red) > 2 * u32::from(green.max(blue)) && red > 50
}
