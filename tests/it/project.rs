//! A folder with one small input of each kind, and each kind of file that an input names.

use serde_json::json;

use crate::mesh::Mesh;
use crate::support::Folder;

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";

/// The positions that [`gltf`] expects in its buffer.
pub fn corners() -> Vec<u8> {
    [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].into_iter().flat_map(f32::to_le_bytes).collect()
}

/// One textured triangle.
pub fn gltf(buffer: &str, texture: &str) -> String {
    let accessor = |kind: &str| json!({ "bufferView": 0, "componentType": 5126, "count": 3, "type": kind });
    let model = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": texture }],
        "accessors": [accessor("VEC3"), accessor("VEC2")],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": buffer, "byteLength": 36 }],
    });
    model.to_string()
}

/// A small picture, which is also a raster.
pub fn ramp() -> Vec<u8> {
    let mut png = std::io::Cursor::new(Vec::new());
    let ramp = image::ImageBuffer::from_fn(9, 9, |x, _| image::Luma([x as u16]));
    ramp.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

/// A recipe that is quick to draw.
pub fn recipe(scattered: &str) -> String {
    format!("[world]\nview_distance = 100\n[[scatter]]\nsource = '{scattered}'\nspacing = 40\n")
}

/// Each input of [`project`], and a file that reading it reads.
pub const READS: &[(&str, &str)] = &[
    ("torus.ply", "torus.ply"),
    ("torus.vgeo", "torus.vgeo"),
    ("dem.png", "dem.png"),
    ("model.obj", "model.obj"),
    ("model.obj", "model.mtl"),
    ("model.obj", "maps/paint.png"),
    ("model.gltf", "model.bin"),
    ("model.gltf", "skin.png"),
    ("land.toml", "land.toml"),
    ("land.toml", "torus.ply"),
    ("scene.toml", "scene.toml"),
    ("scene.toml", "torus.vgeo"),
    ("scene.toml", "dem.png"),
    ("scene.toml", "skin.png"),
    ("scene.toml", "maps/paint.png"),
    ("scene.toml", "torus.ply"),
];

pub fn project() -> Folder {
    let folder = Folder::new();
    folder.write("torus.ply", Mesh::torus(9, 5).ply());
    folder.json("build torus.ply -o torus.vgeo");
    ["dem.png", "skin.png", "maps/paint.png"].into_iter().for_each(|name| folder.write(name, ramp()));
    folder.write("model.obj", format!("mtllib model.mtl\nusemtl paint\n{TRIANGLE}"));
    folder.write("model.mtl", "newmtl paint\nmap_Kd Maps\\PAINT.png\n");
    folder.write("model.gltf", gltf("model.bin", "skin.png"));
    folder.write("model.bin", corners());
    folder.write("land.toml", recipe("torus.ply"));
    folder.write(
        "scene.toml",
        "object = [{ source = 'torus.vgeo' }, { source = 'model.gltf' }, { source = 'model.obj', hidden = true }]\n\
         terrain = [{ source = 'dem.png' }, { source = 'land.toml' }]",
    );
    folder
}
