//! glTF 2.0 and GLB. The `gltf` crate is not used: it rounds node transforms to `f32`, which moves a surveyed
//! model by centimetres, needs whole buffers in memory, and refuses the accessors of Draco files.

mod accessor;
mod buffers;
mod draco;
mod materials;
mod mesh;
mod meshopt;
mod scene;
mod schema;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::bytes::Bytes;
use crate::error::{Cause, Fault, Result, malformed, quoted};
use crate::input::text_reader;
use crate::limits;
use crate::model::{MeshSink, Model};
use buffers::Buffers;
use schema::Document;

/// The extensions that a file may require.
const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
];

/// Extensions that only refine the lighting. A file that requires one is drawn without it, with a warning.
const LIGHTING_EXTENSIONS: &[&str] = &[
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_variants",
    "KHR_materials_volume",
];

pub(crate) fn read(path: &Path, sink: &mut dyn MeshSink) -> Result<Model> {
    let (document, binary) = open(path)?;
    let mut model = Model::default();
    for extension in document.extensions_required.iter().map(String::as_str) {
        if LIGHTING_EXTENSIONS.contains(&extension) {
            model.warn(format!("the extension {extension} is ignored"));
        } else if !EXTENSIONS.contains(&extension) {
            let name = quoted(extension);
            return Err(Cause::Unsupported(format!("it requires the extension {name}, which is not supported")).into());
        }
    }
    if !document.animations.is_empty() {
        model.warn("animations are ignored: the model is read at rest".into());
    }
    let mut buffers = Buffers::new(path, &document, binary);
    let meshes = scene::place(&document, &mut buffers, &mut model)?;
    mesh::send_all(&document, &meshes, &mut buffers, &mut model, sink)?;
    model.companions.append(&mut buffers.into_companions());
    Ok(model)
}

/// The JSON, and a GLB's binary chunk. The first bytes tell the two forms apart, whatever the file's name.
fn open(path: &Path) -> Result<(Document, Option<Bytes>)> {
    let file = Bytes::of_file(path)?;
    if !file.read(0, file.len().min(4))?.eq_ignore_ascii_case(b"glTF") {
        limits::JSON_BYTES.check(file.len())?;
        let mut text = Vec::new();
        text_reader(File::open(path)?).read_to_end(&mut text)?;
        return Ok((parse(&text, true)?, None));
    }
    let word = |at: u64| -> Result<u64> {
        let bytes = file.read(at, 4).map_err(|_| malformed!("the file ends too early"))?;
        Ok(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into())
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(unsupported_version(&version.to_string()));
    }
    if length > file.len() {
        return Err(malformed!(
            "its header claims {length} bytes, but the file holds {}: it may be cut short",
            file.len()
        ));
    }
    let chunk = |at: u64, kind: &[u8; 4]| -> Result<Option<Bytes>> {
        if at + 8 > file.len() || word(at + 4)? != u64::from(u32::from_le_bytes(*kind)) {
            return Ok(None);
        }
        file.part(at + 8, word(at)?).map(Some).map_err(|fault| fault.within("a chunk's header"))
    };
    let json = chunk(12, b"JSON")?.ok_or_else(|| malformed!("its first chunk is not JSON"))?;
    limits::JSON_BYTES.check(json.len())?;
    let text = json.read_all()?;
    // Some writers pad with zeros, not spaces.
    let end = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    Ok((parse(&text[..end], false)?, chunk(20 + json.len(), b"BIN\0")?))
}

fn parse(text: &[u8], has_lines: bool) -> Result<Document> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        asset: schema::Asset,
    }
    let check = |version: &str| match version.split('.').next() {
        Some("2") => Ok(()),
        Some("") => Err(malformed!("it is not a glTF file: it names no asset version")),
        _ => Err(unsupported_version(version)),
    };
    let text = String::from_utf8_lossy(text);
    match serde_json::from_str::<Document>(&text) {
        Ok(document) => check(&document.asset.version).map(|()| document),
        Err(error) => {
            // glTF 1 has another shape, and is best named as such.
            if let Ok(versioned) = serde_json::from_str::<Versioned>(&text) {
                check(&versioned.asset.version)?;
            }
            let reason = error.to_string();
            let reason = reason.rsplit_once(" at line ").map_or(reason.as_str(), |(reason, _)| reason);
            let fault = malformed!("its JSON is not valid glTF at column {}: {reason:.200}", error.column());
            Err(if has_lines { fault.at_line(error.line() as u64) } else { fault })
        }
    }
}

fn unsupported_version(version: &str) -> Fault {
    Cause::Unsupported(format!("it is glTF version {}, and only version 2 is read", quoted(version))).into()
}
