//! Input past a limit is refused, and a small file cannot ask for much.

use serde_json::{Value, json};

use crate::gltf::File;
use crate::obj::SQUARE;
use crate::support::*;

/// The refusal of a file that goes on with zeros, which take no room on the disk, up to `size` bytes.
#[cfg(unix)]
fn refusal_of_sparse(name: &str, start: &[u8], size: u64) -> String {
    let folder = Folder::new();
    let path = folder.write(name, start);
    std::fs::File::options().write(true).open(&path).unwrap().set_len(size).unwrap();
    load(&path).unwrap_err().to_string()
}

fn instanced(attribute: &str, count: u64) -> File {
    let mut file = File::square();
    let zeros = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": count}));
    file.json["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {attribute: zeros}}});
    file
}

fn texture_refusal(image: &[u8]) -> String {
    let file = File::textured(json!({"emissiveTexture": {"index": 0}}), image);
    decoded(&read("a.gltf", file.gltf()).model.textures[0]).unwrap_err().to_string()
}

#[cfg(unix)]
#[test]
fn a_huge_file_is_refused_by_its_header_or_its_size() {
    let ply = |vertices: u64, faces: u64| {
        format!(
            "ply\nformat binary_little_endian 1.0\nelement vertex {vertices}\nproperty char x\nproperty char y\n\
             property char z\nelement face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
        )
        .into_bytes()
    };
    let stl = [&[0; 80][..], &1_333_333_334_u32.to_le_bytes()].concat();
    let glb = [&b"glTF\x02\0\0\0\0\0\0\0"[..], &(1_u32 << 31 | 1).to_le_bytes(), b"JSON"].concat();
    for (name, start, size, words) in [
        ("a.ply", ply(4_000_000_001, 1), 13 << 30, "limit of 4000000000 vertices"),
        ("a.ply", ply(3, 4_000_000_001), 4 << 30, "limit of 4000000000 triangles"),
        ("a.stl", stl, 63 << 30, "limit of 4000000000 vertices"),
        ("a.gltf", b"{".to_vec(), (2 << 30) + 1, "limit of 2147483648 bytes of JSON"),
        ("a.glb", glb, 3 << 30, "limit of 2147483648 bytes of JSON"),
        ("a.obj", b"#".to_vec(), (64 << 20) + 1, "limit of 67108864 bytes in a line"),
    ] {
        let message = refusal_of_sparse(name, &start, size);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_model_may_use_65535_materials_and_no_more() {
    let using =
        |count: u32| (0..count).fold("v 0 0 0\n".to_owned(), |text, at| text + &format!("usemtl {at}\nf 1 1 1\n"));
    assert_eq!(read("a.obj", using(65_535)).model.materials.len(), 65_535);
    assert_refused("a.obj", using(65_536), &["limit of 65535 materials"]);
}

#[test]
fn a_gltf_file_is_refused_for_the_triangles_that_it_states() {
    let mut file = File::square();
    file.json["accessors"][1]["count"] = 12_000_000_003_u64.into();
    assert_refused("a.glb", file.glb(), &["limit of 4000000000 triangles"]);
}

#[test]
fn elements_that_no_buffer_holds_are_limited_over_all_their_uses() {
    let words = ["limit of 1048576 elements"];
    assert_refused("a.glb", instanced("TRANSLATION", (1 << 20) + 1).glb(), &words);
    assert_refused("a.glb", instanced("_ID", (1 << 20) + 1).glb(), &words);
    let mut file = File::square();
    let zeros = file.push("accessors", json!({"componentType": 5126, "type": "VEC3", "count": 30_000}));
    file.json["meshes"][0]["primitives"] = vec![json!({"attributes": {"POSITION": zeros}, "indices": 1}); 35].into();
    assert_refused("a.glb", file.glb(), &words);
}

#[test]
fn a_long_name_is_cut_before_each_instance_gets_a_copy() {
    let mut file = instanced("TRANSLATION", 2);
    file.json["nodes"][0]["name"] = "€".repeat(1000).into();
    assert_eq!(read("a.glb", file.glb()).model.placements[1].name, "€".repeat(85));
}

#[test]
fn meshopt_views_cannot_decode_the_same_bytes_without_end() {
    let mut file = File::square();
    let packed = file.view(&meshopt::encode_vertex_buffer(&vec![[0.0_f32; 3]; 30_000]).unwrap());
    let mut extension = file.json["bufferViews"][packed].clone();
    (extension["mode"], extension["byteStride"], extension["count"]) = ("ATTRIBUTES".into(), 12.into(), 30_000.into());
    let primitive = |_| {
        let view = file.push("bufferViews", json!({"extensions": {"EXT_meshopt_compression": extension}}));
        let accessor = json!({"bufferView": view, "componentType": 5126, "type": "VEC3", "count": 4});
        json!({"attributes": {"POSITION": file.push("accessors", accessor)}, "indices": 1})
    };
    file.json["meshes"][0]["primitives"] = (0..100).map(primitive).collect::<Value>();
    assert_refused("a.glb", file.glb(), &["decode to more than buffer 0 can hold"]);
}

#[test]
fn a_library_that_is_named_again_is_not_read_again() {
    let folder = Folder::new();
    folder.write("a.mtl", "newmtl m\nPm 0.25\n");
    folder.write("b.mtl", "newmtl m\nPm 0.5\n");
    let loaded = folder.load("a.obj", format!("mtllib a.mtl\nmtllib b.mtl\nmtllib a.mtl ./a.mtl\nusemtl m\n{SQUARE}"));
    assert_eq!(loaded.model.materials[0].metallic, 0.5);
}

#[test]
fn an_image_is_refused_for_more_texels_than_it_can_hold() {
    let mut image = Vec::new();
    png::Encoder::new(&mut image, 16_384, 16_384).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0]).unwrap();
    assert!(texture_refusal(&image).contains("claims 16384 by 16384 texels, more than"));
}

#[test]
fn a_png_with_part_of_a_colour_in_its_palette_is_refused() {
    let mut image = Vec::new();
    let mut encoder = png::Encoder::new(&mut image, 1, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(vec![0; 4]);
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    assert!(texture_refusal(&image).contains("palette"));
}

#[test]
fn a_gltf_file_is_refused_for_its_materials_before_its_geometry_is_read() {
    let using = |count: usize| {
        let mut file = File::square();
        file.json["materials"] = vec![json!({}); count].into();
        let primitive = |nth| json!({"attributes": {"POSITION": 0}, "indices": 1, "material": nth});
        file.json["meshes"][0]["primitives"] = (0..count).map(primitive).collect::<Value>();
        file
    };
    assert_eq!(using(65_535).read().model.materials.len(), 65_535);
    let mut file = using(65_536);
    file.json["accessors"][0]["bufferView"] = 99.into();
    assert_refused("a.glb", file.glb(), &["limit of 65535 materials"]);
}

#[test]
fn a_draco_primitive_is_refused_by_its_header() {
    let varint = |value: u32| [0, 7, 14, 21, 28].map(|shift| (value >> shift) as u8 & 127 | u8::from(shift < 28) << 7);
    let count = varint(512_000_001);
    // Edgebreaker's counts of vertices, faces, attributes, symbols and splits.
    let header = [&b"DRACO\x02\x02\x01\x01\0\0\0"[..], &count, &count, &[0], &count, &[0; 9]].concat();
    let mut file = crate::gltf::draco_packed();
    let view = file.view(&header);
    file.json["meshes"][0]["primitives"][0]["extensions"]["KHR_draco_mesh_compression"]["bufferView"] = view.into();
    assert_refused("a.glb", file.glb(), &["mesh 0", "limit of 512000000 triangles", "split the mesh"]);
}
