//! glTF 2.0 and GLB. The `gltf` crate is not used: it rounds node transforms to `f32`, which moves a surveyed
//! model by centimetres, needs whole buffers in memory, and refuses the accessors of Draco files.

mod accessor;
mod buffers;
mod draco;
mod materials;
mod mesh;
mod meshopt;
mod pose;
mod scene;
mod schema;
mod stretch;
mod textures;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use crate::allowed::Kind;
use crate::bytes::Bytes;
use crate::companion::Companions;
use crate::error::{Cause, Fault, Result, malformed, quoted};
use crate::input::text_reader;
use crate::limits;
use crate::model::{MeshSink, Model};
use buffers::{Buffers, Uri};
use schema::Document;

/// The extensions that a file may require.
const EXTENSIONS: &[&str] = &[
    "CESIUM_RTC",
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
    "KHR_node_visibility",
    "KHR_texture_basisu",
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

pub(crate) fn read(path: &Path, companions: &mut Companions, sink: &mut dyn MeshSink) -> Result<Model> {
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
        model.warn("animations are ignored: the model is in its default pose".into());
    }
    let mut buffers = Buffers::new(path, &document, binary, companions);
    let placed = scene::place(&document, &mut buffers, &mut model)?;
    mesh::send_all(&document, &placed, &mut buffers, &mut model, sink)?;
    Ok(model)
}

pub(crate) fn seek_all(path: &Path, companions: &mut Companions) -> Result<()> {
    let (document, _) = open(path)?;
    let images = document.images.iter().map(|image| &image.uri);
    for uri in document.buffers.iter().map(|buffer| &buffer.uri).chain(images).flatten() {
        if let Some(file) = Uri::file(uri) {
            companions.find(path, &file, Kind::Geometry)?;
        }
    }
    Ok(())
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
    let text = String::from_utf8_lossy(text);
    let parsed = serde_json::from_str::<Document>(&text).or_else(|error| {
        // JSON has one kind of number, so 4.0 is an index as 4 is.
        if !error.to_string().starts_with("invalid type: floating point") {
            return Err(error);
        }
        let mut value = serde_json::from_str(&text)?;
        make_whole(&mut value);
        serde_json::from_value(value)
    });
    match parsed {
        Ok(document) => check_version(&document.asset).map(|()| document),
        Err(error) => {
            // glTF 1 has another shape, and is best named as such.
            if let Ok(versioned) = serde_json::from_str::<Versioned>(&text) {
                check_version(&versioned.asset)?;
            }
            let reason = error.to_string();
            let Some((reason, _)) = reason.rsplit_once(" at line ") else {
                return Err(malformed!("its JSON is not valid glTF: {reason:.200}"));
            };
            let fault = malformed!("its JSON is not valid glTF at column {}: {reason:.200}", error.column());
            Err(if has_lines { fault.at_line(error.line() as u64) } else { fault })
        }
    }
}

/// Turns each number that has no fraction into an integer.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&real| real == (real as u64) as f64) {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}

/// A later minor version is read too, unless the file says that a reader must know it.
fn check_version(asset: &schema::Asset) -> Result<()> {
    match (asset.version.split('.').next(), asset.min_version.as_deref()) {
        (Some(""), _) => Err(malformed!("it is not a glTF file: it names no asset version")),
        (Some("2"), Some(least)) if least.parse::<f64>().is_ok_and(|least| least > 2.0) => {
            let cause = format!("it needs a reader of glTF {least}, and only 2.0 is read: export it as glTF 2.0");
            Err(Cause::Unsupported(cause).into())
        }
        (Some("2"), _) => Ok(()),
        _ => Err(unsupported_version(&asset.version)),
    }
}

fn unsupported_version(version: &str) -> Fault {
    Cause::Unsupported(format!("it is glTF version {}, and only version 2 is read", quoted(version))).into()
}
