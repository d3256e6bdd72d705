//! Mesh files, read into a sink that holds the reader to its contract.

use std::io;
use std::path::Path;

use serde_json::json;
use vgeo_import::{MeshSink, Vertices};

use crate::input::{confined, file, find, joined, parts};
use crate::{gltf, obj, ply, stl, support};

/// Vertices or triangles after which reading is stopped: more would only be slow.
const MOST: usize = 100_000;

#[derive(Default)]
struct Sink {
    positions: Vec<[f64; 3]>,
    meshes: u32,
    materials: usize,
    received: usize,
}

impl Sink {
    fn count(&mut self, more: usize) -> io::Result<()> {
        self.received += more;
        if self.received > MOST { Err(io::Error::other("enough")) } else { Ok(()) }
    }
}

impl MeshSink for Sink {
    fn begin_mesh(&mut self, _: &str) -> io::Result<()> {
        self.positions.clear();
        Ok(())
    }

    fn vertices(&mut self, run: Vertices<'_>) -> io::Result<()> {
        let lengths: [usize; 4] = [run.normals.len(), run.uvs[0].len(), run.uvs[1].len(), run.colours.len()];
        assert!(lengths.iter().all(|&length| length == 0 || length == run.positions.len()));
        self.positions.extend(run.positions);
        self.count(run.positions.len())
    }

    fn triangles(&mut self, material: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
        assert!(triangles.as_flattened().iter().all(|&vertex| (vertex as usize) < self.positions.len()));
        self.materials = self.materials.max(usize::from(material) + 1);
        self.count(triangles.len())
    }

    fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]> {
        Ok(self.positions[vertex as usize])
    }

    fn end_mesh(&mut self) -> io::Result<()> {
        self.meshes += 1;
        Ok(())
    }

    fn progress(&mut self, fraction: f32) -> io::Result<()> {
        assert!((0.0..=1.0).contains(&fraction));
        Ok(())
    }
}

fn read(path: &Path) {
    let mut sink: Sink = Sink::default();
    let model = match vgeo_import::read(path, &mut sink) {
        Ok(model) => model,
        Err(error) => return assert!(!error.to_string().contains('\n'), "{error}"),
    };
    assert!(sink.materials <= model.materials.len() && !model.placements.is_empty());
    assert!(model.placements.iter().all(|it| it.mesh < sink.meshes && it.world_from_mesh.is_finite()));
    for material in &model.materials {
        let uses = material.textures.iter().flatten();
        assert!(uses.clone().all(|used| (used.texture as usize) < model.textures.len() && used.uv_set < 2));
        let scalars: [f32; 4] =
            [material.metallic, material.roughness, material.normal_scale, material.occlusion_strength];
        let transforms = uses.flat_map(|used| used.transform.as_flattened());
        let mut numbers = scalars.iter().chain(&material.base_colour).chain(&material.emissive).chain(transforms);
        assert!(numbers.all(|number| number.is_finite()), "{material:?}");
    }
    for texture in model.textures.iter().take(3) {
        _ = texture.read_rows(&Default::default(), &mut |[width, _], rows| {
            assert!(rows.len().is_multiple_of(width as usize));
            true
        });
    }
}

pub fn ply_seeds() -> Vec<Vec<u8>> {
    let text: [&str; 2] = [ply::DART, include_str!("../seeds/mesh.ply")];
    let header: &[u8] = b"ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty char x\nproperty short y\n\
        property float z\nelement face 2\nproperty list uchar int vertex_indices\nend_header\n";
    let plain: Vec<u8> = [header, &[7; 21], &[3, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0].repeat(2)].concat();
    text.map(Vec::from)
        .into_iter()
        .chain([plain, ply::binary(true, true, "\n"), ply::binary(false, false, "\r\n")])
        .collect()
}

pub fn run_ply(input: &[u8]) {
    // With a byte order mark, the header does not end where its bytes seem to.
    let end: Option<usize> = find(input, b"\nend_header\n").filter(|_| input.starts_with(b"ply"));
    let (header, body) = input.split_at(end.unwrap_or(input.len()));
    read(&file("a.ply", &[&confined(header), body].concat()));
}

/// An OBJ file, its MTL file and a TGA image, which has no checksum.
pub fn obj_seeds() -> Vec<Vec<u8>> {
    let mut image = io::Cursor::new(Vec::new());
    let texels = image::RgbaImage::from_fn(5, 3, |x, y| [9, 99, 200, (x * 40 + y * 30) as u8].into());
    texels.write_to(&mut image, image::ImageFormat::Tga).unwrap();
    let whole = joined(&[include_bytes!("../seeds/mesh.obj"), include_bytes!("../seeds/mesh.mtl"), image.get_ref()]);
    support::respellings(obj::SQUARE).into_iter().chain([whole]).collect()
}

pub fn run_obj(input: &[u8]) {
    let [mesh, library, image] = parts(input);
    if find(&mesh.to_ascii_lowercase(), b"mtllib").is_some() {
        file("m", &confined(library));
        // A model may name this as its library too.
        file("t.tga", &confined(image));
    }
    read(&file("a.obj", &confined(mesh)));
}

pub fn stl_seeds() -> Vec<Vec<u8>> {
    let corners: String =
        ["0 0 0", "4 0 0", "4 4 0", "2 1 0", "2 1 0", "0 4 0"].map(|at| format!("vertex {at}\n")).concat();
    let polygon: String = format!("solid\nfacet\nouter loop\n{corners}endloop\nendfacet\nend solid\n");
    support::respellings(stl::TEXT).into_iter().chain([stl::binary(2), stl::binary(0), polygon.into()]).collect()
}

pub fn run_stl(input: &[u8]) {
    read(&file("a.stl", input));
}

/// A whole file; or its JSON and its binary chunk, which are put in a GLB whose sizes are true.
pub fn gltf_seeds() -> Vec<Vec<u8>> {
    let transform = json!({"KHR_texture_transform": {"offset": [0, 1], "rotation": 1, "scale": [2, 2], "texCoord": 0}});
    let material = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0, "extensions": transform}},
        "normalTexture": {"index": 0, "scale": 1}, "emissiveFactor": [1, 0, 0], "alphaMode": "MASK", "alphaCutoff": 0.5,
        "extensions": {
            "KHR_materials_transmission": {"transmissionFactor": 0}, "KHR_materials_emissive_strength": {"emissiveStrength": 2},
        },
    });
    let mut nested: gltf::File = gltf::File::square();
    nested.json["nodes"] = json!([
        {"children": [1], "translation": [1, 2, 3], "rotation": [0, 0, 0, 1]},
        {"mesh": 0, "name": "a", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]},
    ]);
    nested.json["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0, "NORMAL": 0}, "mode": 5});
    let textured: gltf::File = gltf::File::textured(material, &support::png(3, 2, |x, _| [x as u8 * 90; 4]));
    let files = [
        nested,
        textured,
        gltf::quantised_and_sparse(),
        gltf::instanced(),
        gltf::meshopt_packed(),
        gltf::draco_packed(),
    ];
    let split = |file: &gltf::File| {
        let glb: Vec<u8> = file.glb();
        let (json, binary) = glb[20..].split_at(crate::container::number(&glb, 12, 4).unwrap());
        joined(&[json, &binary[8..]])
    };
    files.iter().map(split).chain([files[0].glb(), files[0].gltf().into()]).collect()
}

pub fn run_gltf(input: &[u8]) {
    let [json, binary] = parts(input);
    let json: Vec<u8> = confined(json);
    let [whole, text, data] =
        [28 + json.len() + binary.len(), json.len(), binary.len()].map(|size| (size as u32).to_le_bytes());
    let glb = || [b"glTF\x02\0\0\0", &whole[..], &text, b"JSON", &json, &data, b"BIN\0", binary].concat();
    read(&file("a.glb", &if binary.is_empty() { json.clone() } else { glb() }));
}
