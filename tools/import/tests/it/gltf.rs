use std::io::ErrorKind;
use std::net::TcpListener;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytemuck::{Pod, cast_slice};
use serde_json::{Value, json};
use vgeo_container::{Alpha, Wrap};

use crate::support::*;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];

/// A file in the making, with one buffer.
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    /// One node with a unit square: accessor 0 has its positions and accessor 1 its indices.
    pub fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "bufferViews": [],
            "accessors": [], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.accessor(&SQUARE, 5126, "VEC3");
        file.accessor(&[0_u16, 1, 2, 0, 2, 3], 5123, "SCALAR");
        file
    }

    pub fn push(&mut self, array: &str, value: Value) -> usize {
        let array = self.json[array].as_array_mut().unwrap();
        array.push(value);
        array.len() - 1
    }

    pub fn view<T: Pod>(&mut self, items: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(items)});
        self.binary.extend(cast_slice(items));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: Pod>(&mut self, items: &[T], component: u32, kind: &str) -> usize {
        let view = self.view(items);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": kind, "count": items.len()}),
        )
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// The square with one material, which may use texture 0.
    pub fn textured(material: Value, image: &[u8]) -> Self {
        let mut file = Self::square();
        file.primitive()["attributes"]["TEXCOORD_0"] = file.accessor(&[[0.25_f32, 0.5]; 4], 5126, "VEC2").into();
        file.primitive()["material"] = 0.into();
        file.json["images"] = json!([{"bufferView": file.view(image)}]);
        file.json["textures"] = json!([{"source": 0}]);
        file.json["materials"] = json!([material]);
        file
    }

    pub fn with_buffer(&self, uri: Option<String>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len(), "uri": uri}, {"byteLength": 1000}]);
        json.to_string()
    }

    pub fn gltf(&self) -> String {
        self.with_buffer(Some(format!("data:application/octet-stream;base64,{}", STANDARD.encode(&self.binary))))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.with_buffer(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let (length, binary) = (28 + json.len() + self.binary.len(), &self.binary);
        [
            &b"glTF"[..],
            &word(2),
            &word(length),
            &word(json.len()),
            b"JSON",
            &json,
            &word(binary.len()),
            b"BIN\0",
            binary,
        ]
        .concat()
    }

    pub fn read(&self) -> Loaded {
        read("a.glb", self.glb())
    }
}

#[test]
fn a_buffer_may_be_embedded_binary_or_a_file_of_its_own() {
    let (file, folder) = (File::square(), Folder::new());
    let buffer = folder.write("é b.bin", &file.binary);
    let external = folder.load("a.gltf", format!("\u{feff}{}", file.with_buffer(Some("%C3%A9%20b.bin".into()))));
    assert_eq!((external.area_facing_z(), &external.model.companions[..]), (1.0, &[buffer][..]));
    assert_eq!(file.read().meshes, external.meshes);
    assert_eq!(read("a.gltf", file.gltf()).meshes, external.meshes);
}

#[test]
fn only_the_default_scene_is_placed_in_doubles_and_shared_meshes_stay_instances() {
    let mut file = File::square();
    let primitive = file.primitive().clone();
    let lines = json!({"attributes": {"POSITION": 0}, "mode": 1});
    file.json["meshes"] =
        json!([{"primitives": [primitive]}, {"primitives": [lines]}, {"primitives": [primitive, lines, primitive]}]);
    file.json["nodes"] = json!([
        {"mesh": 0},
        {"translation": [1_000_000.001, 0, 0], "children": [2, 3], "mesh": 1},
        {"mesh": 2, "name": "turned", "rotation": [0, 0, 1, 0], "scale": [2, 1, 1]},
        {"mesh": 2, "skin": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]},
    ]);
    (file.json["scenes"], file.json["scene"]) = (json!([{"nodes": [0]}, {"nodes": [1]}]), 1.into());
    let loaded = file.read();
    assert_eq!((loaded.meshes.len(), loaded.model.placements.len(), loaded.triangles().len()), (1, 2, 8));
    assert_eq!(loaded.bounds(), [[1_000_000.001 - 2.0, -1.0, 0.0], [1_000_000.001 + 1.0, 1.0, 5.0]]);
    assert_eq!(loaded.model.placements[0].name, "turned");
    assert!(loaded.warns("lines are left out"));
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, [0_u8, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut file = File::square();
        file.primitive()["indices"] = file.accessor(&indices, 5121, "SCALAR").into();
        file.primitive()["mode"] = mode.into();
        assert_eq!(file.read().area_facing_z(), 1.0);
    }
}

pub fn quantised_and_sparse() -> File {
    let mut file = File::square();
    // A position, a gap and a colour.
    let view =
        file.view(&SQUARE.map(|[x, y, _]| [(x * 32767.0) as i16, (y * 32767.0) as i16, -32768, 0, 0x37ff, -32768]));
    file.json["bufferViews"][view]["byteStride"] = 12.into();
    let sparse = json!({
        "count": 1, "indices": {"bufferView": file.view(&[2_u8]), "componentType": 5121},
        "values": {"bufferView": file.view(&[32767_i16, 32767, 0])},
    });
    file.json["accessors"][0] = json!({"bufferView": view, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 4, "sparse": sparse});
    let colours = json!({"bufferView": view, "byteOffset": 8, "componentType": 5121, "normalized": true, "type": "VEC4", "count": 4});
    file.primitive()["attributes"]["COLOR_0"] = file.push("accessors", colours).into();
    file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    file
}

#[test]
fn accessors_may_be_interleaved_quantised_and_sparse() {
    let loaded = quantised_and_sparse().read();
    assert_eq!(loaded.corners(0).map(|corner| corner.position), [[0.0, 0.0, -1.0], [1.0, 0.0, -1.0], [1.0, 1.0, 0.0]]);
    // Linear 55 is 128 in sRGB, and alpha stays linear.
    assert_eq!(loaded.corners(0)[0].colour, Some([255, 128, 0, 128]));
    assert_eq!(loaded.model.materials[0].base_colour, [1.0; 4]);
}

pub fn instanced() -> File {
    let mut file = File::square();
    let attributes = json!({
        "TRANSLATION": file.accessor(&[[0.0_f32; 3], [0.0, 0.0, 3.0]], 5126, "VEC3"),
        "ROTATION": file.accessor(&[[0.0_f32, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]], 5126, "VEC4"),
        "SCALE": file.accessor(&[[1.0_f32; 3], [4.0, 1.0, 1.0]], 5126, "VEC3"),
    });
    file.json["nodes"][0] =
        json!({"mesh": 0, "scale": [1, 1, 2], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    file
}

#[test]
fn gpu_instances_are_placed_within_their_node() {
    let loaded = instanced().read();
    assert_eq!((loaded.meshes.len(), loaded.bounds()), (1, [[-4.0, -1.0, 0.0], [1.0, 1.0, 6.0]]));
}

pub fn meshopt_packed() -> File {
    let mut file = File::square();
    let exponential = meshopt::encode_filter_exp(&SQUARE, 15, meshopt::EncodeExpMode::SharedVector);
    let streams = [
        (meshopt::encode_vertex_buffer(&exponential).unwrap(), "ATTRIBUTES", "EXPONENTIAL", 12, 4),
        (meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4).unwrap(), "TRIANGLES", "NONE", 2, 6),
    ];
    for (view, (bytes, mode, filter, stride, count)) in streams.into_iter().enumerate() {
        let packed = file.view(&bytes);
        let mut extension = file.json["bufferViews"][packed].clone();
        (extension["mode"], extension["filter"]) = (mode.into(), filter.into());
        (extension["byteStride"], extension["count"]) = (stride.into(), count.into());
        file.json["bufferViews"][view] =
            json!({"buffer": 1, "byteLength": stride * count, "extensions": {"EXT_meshopt_compression": extension}});
    }
    file.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    file
}

#[test]
fn meshopt_views_are_decoded_and_filtered() {
    assert_eq!(meshopt_packed().read().meshes, File::square().read().meshes);
}

pub fn draco_packed() -> File {
    /// A 2×1 rectangle with red, green, blue and white corners, written by Google's encoder.
    const ENCODED: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/ARECAAAA/wAAAQICAwEAAQEACQMAAQIBAQEAAwMBMAEQAwAkgpEmAAAAAP8AAAAB\
        AQEADwMBIAEQKwEQAwAUkAgA/n8AQAAAAAAA/z8AAAAAAAAAAAAAAAAAAAAAAEAO";
    let mut file = File::square();
    let extension = json!({"bufferView": file.view(&STANDARD.decode(ENCODED).unwrap()), "attributes": {"POSITION": 1, "COLOR_0": 0}});
    file.json["accessors"] = json!([
        {"componentType": 5126, "type": "VEC3", "count": 4},
        {"componentType": 5123, "type": "SCALAR", "count": 6},
        {"componentType": 5121, "type": "VEC3", "count": 4, "normalized": true},
    ]);
    file.primitive()["attributes"]["COLOR_0"] = 2.into();
    file.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": extension});
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file
}

#[test]
fn draco_primitives_are_decoded() {
    let loaded = draco_packed().read();
    assert!((loaded.area_facing_z() - 2.0).abs() < 1e-3);
    let corner = loaded.meshes[0].vertices.iter().find(|vertex| vertex.position == [2.0, 0.0, 0.0]).unwrap();
    assert_eq!(corner.colour, Some([0, 255, 0, 255]));
}

#[test]
fn a_material_keeps_its_factors_extensions_and_texture_transform() {
    let transform = json!({"offset": [0.5, 0.25], "scale": [2, 3], "rotation": std::f64::consts::FRAC_PI_2});
    let material = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.5, 0.25, 1, 1], "roughnessFactor": 0.25,
            "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}},
        },
        "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 0.5, 0],
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    });
    let mut file = File::textured(material, &png(1, 1, |_, _| [1; 4]));
    (file.json["samplers"], file.json["textures"][0]["sampler"]) =
        (json!([{"wrapS": 33071, "wrapT": 33648}]), 0.into());
    let loaded = file.read();
    let material = &loaded.model.materials[0];
    assert_eq!((material.base_colour, material.emissive), ([0.5, 0.25, 1.0, 1.0], [4.0, 2.0, 0.0]));
    assert_eq!((material.metallic, material.roughness, material.alpha), (1.0, 0.25, Alpha::Mask(0.25)));
    assert!(material.unlit && !material.two_sided);
    let used = material.textures[0].unwrap();
    assert_eq!(used.wrap, [Wrap::Clamp, Wrap::Mirror]);
    // A quarter turn anticlockwise in the image takes +u to -v.
    assert_eq!(
        used.transform.map(|row| row.map(|value| (value * 4.0).round() / 4.0)),
        [[0.0, 3.0, 0.5], [-2.0, 0.0, 0.25]]
    );
    assert_eq!(loaded.corners(0)[0].uvs, [Some([0.25, 0.5]), None]);
}

#[test]
fn glass_is_blended_and_metal_is_not() {
    let with_metal = |metallic: f32| {
        let extensions = json!({"KHR_materials_transmission": {"transmissionFactor": 1}});
        let file = File::textured(
            json!({"pbrMetallicRoughness": {"metallicFactor": metallic}, "extensions": extensions}),
            &[],
        );
        let material = file.read().model.materials.remove(0);
        (material.alpha, material.base_colour[3])
    };
    assert_eq!([with_metal(0.0), with_metal(1.0)], [(Alpha::Blend, 0.25), (Alpha::Opaque, 1.0)]);
}

#[test]
fn references_start_no_network_request() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = format!("http://{}/a", server.local_addr().unwrap());
    let mut file = File::textured(json!({"emissiveTexture": {"index": 0}}), &[]);
    file.json["images"][0] = json!({"uri": format!("{address}.png")});
    assert!(file.read().warns("never fetched"));
    assert_refused("a.gltf", file.with_buffer(Some(format!("{address}.bin"))), &["never fetched"]);
    assert!(read("a.obj", format!("mtllib {address}.mtl\n{}", crate::obj::SQUARE)).warns("never fetched"));
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let refused = |mut file: File, pointer: &str, value: Value, words: &[&str]| {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        file.json.pointer_mut(parent).unwrap()[key] = value;
        assert_refused("a.glb", file.glb(), words);
    };
    let square = File::square;
    refused(square(), "/extensionsRequired", json!(["EXT_texture_avif"]), &["requires", "EXT_texture_avif"]);
    refused(square(), "/accessors/0/count", 3.into(), &["mesh 0", "vertex index 3 is out of range"]);
    refused(square(), "/accessors/0/count", u64::MAX.into(), &["accessor 0", "claimed"]);
    refused(square(), "/meshes/0/primitives/0/mode", 1.into(), &["only points or lines"]);
    refused(square(), "/nodes/0/mesh", 1.into(), &["mesh index 1 is out of range"]);
    refused(square(), "/nodes/0/children", json!([0]), &["node 0", "cycle"]);
    refused(square(), "/asset/version", "1.0".into(), &["version \"1.0\""]);
    let doubling = (1..60).map(|next| json!({"children": [next, next]})).chain([json!({"mesh": 0})]).collect();
    refused(square(), "/nodes", doubling, &["reached twice"]);
    let extension = "/bufferViews/0/extensions/EXT_meshopt_compression";
    refused(
        meshopt_packed(),
        &format!("{extension}/count"),
        4_000_000_000_u64.into(),
        &["4000000000 elements are claimed"],
    );
    refused(meshopt_packed(), &format!("{extension}/byteStride"), 7.into(), &["7 bytes"]);

    let mut bomb = square();
    let zeros = bomb.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 10_000_000}));
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": zeros}}}});
    bomb.json["nodes"] = json!([node, node]);
    refused(bomb, "/scenes/0/nodes", json!([0, 1]), &["limit of 16777216 instances"]);

    assert_refused("a.glb", &square().glb()[..200], &["header claims", "holds 200"]);
    assert_refused("a.gltf", square().with_buffer(Some("gone.bin".into())), &["\"gone.bin\" is missing"]);
    assert_refused("a.gltf", "{\n\"nodes\": [\n{\"mesh\": -1}]}", &["line 3", "not valid glTF"]);
}

#[test]
fn a_transmission_texture_says_where_the_glass_is() {
    let glass = json!({"transmissionFactor": 1, "transmissionTexture": {"index": 0}});
    let material =
        json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": {"KHR_materials_transmission": glass}});
    let loaded = read("a.gltf", File::textured(material, &png(2, 1, |x, _| [255 * x as u8, 9, 9, 255])).gltf());
    assert_eq!((loaded.model.materials[0].alpha, loaded.model.materials[0].base_colour), (Alpha::Blend, [1.0; 4]));
    assert_eq!(loaded.texels(0, 0), [[255; 4], [255, 255, 255, 64]]);
}

#[test]
fn a_specular_texture_says_where_the_metal_is() {
    let old = json!({"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": {"index": 0}});
    // Gold that is nearly smooth, and a dielectric's 4% that is rough.
    let image = png(2, 1, |x, _| [[255, 227, 158, 205], [56, 56, 56, 55]][x as usize]);
    let file = File::textured(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}), &image);
    let loaded = read("a.gltf", file.gltf());
    let material = &loaded.model.materials[0];
    assert_eq!((material.base_colour, material.metallic, material.roughness), ([1.0; 4], 1.0, 1.0));
    assert_eq!(loaded.texels(0, 0), [[255, 227, 158, 255], [0, 0, 0, 255]]);
    assert_eq!(loaded.texels(0, 1), [[255, 50, 255, 255], [255, 200, 0, 255]]);
}

#[test]
fn whole_numbers_may_be_written_as_decimals_and_fractions_may_not() {
    let text = File::square().gltf().replace("\"mesh\":0", "\"mesh\":0.0").replace("5126", "5.126e3");
    assert_eq!(read("a.gltf", &text).area_facing_z(), 1.0);
    assert_refused("a.gltf", text.replace("\"indices\":1", "\"indices\":1.5"), &["not valid glTF", "1.5"]);
}

#[test]
fn damaged_draco_data_is_refused_with_a_way_out() {
    let mut file = draco_packed();
    file.json["bufferViews"][2]["byteLength"] = 40.into();
    assert_refused("a.glb", file.glb(), &["mesh 0", "Draco data is damaged", "export it without Draco compression"]);
}
