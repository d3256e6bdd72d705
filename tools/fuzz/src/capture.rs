//! Captures: the record, its scene, a bundled recipe, and a bundled excerpt with its index unpacked.
//!
//! Every name in the record is replaced by that of a file which is written here, so that it leads nowhere else.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use vgeo_container::Container;
use vgeo_measure::Capture;
use vgeo_scene::SceneFile;
use xxhash_rust::xxh3::xxh3_64;

use crate::container::{SOUND, frames, number, put, use_pages};
use crate::input::{file, joined, parts, toml_text};

const PART: &str = "a.vgeo-part";
const RECIPE: &str = "a.toml";

pub fn seeds() -> Vec<Vec<u8>> {
    let mut excerpt: Vec<u8> = Vec::new();
    let container: Container = crate::fixture::open_bytes(&SOUND).unwrap();
    container.write_excerpt(&mut excerpt, |page| page.0 != 1, |tile| tile == 0, |node| node < 4).unwrap();
    let (packed, frames) = excerpt[64..].split_at(number(&excerpt, 24, 8).unwrap());
    let index: Vec<u8> = zstd::decode_all(packed).unwrap();
    let record: &str = include_str!("../seeds/capture.json");
    let scene: &[u8] = b"[[object]]\nsource = 'a'\n[[object]]\nsource = 'b'\n[[object]]\nsource = 'c'\n";
    let recipe: &[u8] = b"[world]\n[[scatter]]\nsource = 'a'\nscale = 2\n";
    let seed = |record: &str| joined(&[record.as_bytes(), scene, recipe, &excerpt[..64], &index, frames]);
    vec![seed(record), seed(&record.replace("\"a.vgeo-part\"}", "\"a.toml\"}"))]
}

/// Gives up on an array in an object's place, from which serde would take the fields by position.
fn confine(record: &mut Value) -> Option<()> {
    for scene in record.get_mut("scenes")?.as_array_mut()? {
        scene.as_object_mut()?.extend([("file".into(), json!("scene.toml")), ("original".into(), Value::Null)]);
        for input in scene.get_mut("inputs")?.as_array_mut()? {
            let input = input.as_object_mut()?;
            let source: String = input.get("source")?.as_str()?.chars().filter(char::is_ascii_alphanumeric).collect();
            input.insert("source".into(), format!("demo:{source}").into());
            match input.get_mut("bundle").filter(|name| !name.is_null()) {
                Some(name) if name != RECIPE => *name = PART.into(),
                Some(_) => {}
                // One that was missing is not looked for.
                None => _ = input.insert("content_hash".into(), Value::Null),
            }
            let scatter = input.get_mut("scatter").and_then(Value::as_array_mut).into_iter().flatten();
            scatter.filter(|name| !name.is_null()).for_each(|name| *name = PART.into());
        }
    }
    Some(())
}

/// An excerpt whose sizes and hashes are true.
fn excerpt(head: &[u8], index: &[u8], kept: &[u8]) -> Vec<u8> {
    let (mut head, mut index, mut rest): (Vec<u8>, Vec<u8>, &[u8]) = (head.to_vec(), index.to_vec(), kept);
    for (entry, size) in frames(&index).unwrap_or_default() {
        if number(&index, entry + 8, 8) != Some(0) {
            put(&mut index, entry + 8, 8, rest.split_off(..size).map_or(1, xxh3_64) as usize);
        }
    }
    let packed: Vec<u8> = zstd::bulk::compress(&index, -5).unwrap();
    if head.len() == 64 {
        put(&mut head, 24, 8, packed.len());
        put(&mut head, 32, 8, index.len());
        put(&mut head, 40, 8, xxh3_64(&index) as usize);
    }
    [&head, &packed, kept].concat()
}

pub fn run(input: &[u8]) {
    let [record, scene, recipe, head, index, kept] = parts(input);
    if let Ok(excerpt) = Container::open_excerpt(&file(PART, &excerpt(head, index, kept))) {
        // The renderer asks only for mips that fit its budget, and a mip that was left out costs the file nothing.
        (0..).zip(excerpt.textures()).for_each(|(texture, info)| _ = excerpt.read_mip(texture, info.mips - 1));
        use_pages(&Arc::new(excerpt));
    }
    let (Ok(mut record), scene): (Result<Value, _>, String) = (serde_json::from_slice(record), toml_text(scene)) else {
        return;
    };
    let is_large = |scene: SceneFile| scene.objects.iter().any(|it| it.grid.copies() > crate::scene::MOST_COPIES);
    if confine(&mut record).is_none() || SceneFile::parse(&scene, Path::new("scene.toml")).is_ok_and(is_large) {
        return;
    }
    file("scene.toml", scene.as_bytes());
    file(RECIPE, toml_text(recipe).as_bytes());
    let Ok(capture) = Capture::open(&file("capture.json", record.to_string().as_bytes()), &|_| true) else { return };
    assert!(!capture.views.is_empty() && capture.views.iter().all(|view| view.scene < capture.scenes.len()));
    for scene in &capture.scenes {
        crate::scene::assert_finite(&scene.world);
        scene.warnings();
    }
}
