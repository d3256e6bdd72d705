//! MTL files, taken to the metallic-roughness model. Nothing that is wrong with one stops the model from loading.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use vgeo_container::{Alpha, Material, TextureUse, Wrap};

use super::{MaterialUse, for_each_statement, material_name, without_comment};
use crate::companion::why_absent;
use crate::error::{Result, quoted};
use crate::input::{Input, Words, name, number};
use crate::mips::Content;
use crate::model::Model;
use crate::texture::Texture;

/// A `map_` statement.
struct Map {
    file: String,
    scale: [f32; 2],
    offset: [f32; 2],
    strength: f32,
    wrap: Wrap,
}

/// What follows a `newmtl`.
#[derive(Default)]
struct Definition {
    library: PathBuf,
    diffuse: Option<[f32; 3]>,
    emissive: Option<[f32; 3]>,
    shininess: Option<f32>,
    roughness: Option<f32>,
    metallic: Option<f32>,
    opacity: Option<f32>,
    transparency: Option<f32>,
    diffuse_map: Option<Map>,
    opacity_map: Option<Map>,
    normal_map: Option<Map>,
    emissive_map: Option<Map>,
}

pub(super) fn add_materials(model: &mut Model, obj: &Path, libraries: &[String], uses: &[MaterialUse]) {
    let mut definitions = Vec::new();
    let mut all_found = true;
    // Some exporters name the library again for each object.
    let (mut named, mut read): (HashSet<&str>, HashSet<PathBuf>) = Default::default();
    for library in libraries.iter().filter(|library| !library.is_empty() && named.insert(library)) {
        // One name with spaces in it, or several names.
        let mut paths: Vec<_> = model.find(obj, library).into_iter().collect();
        if paths.is_empty() {
            paths.extend(library.split_ascii_whitespace().filter_map(|part| model.find(obj, part)));
        }
        if paths.is_empty() {
            let (name, reason) = (quoted(library), why_absent(library));
            model.warn(format!("the material file {name} {reason}, so its materials are plain"));
            all_found = false;
        }
        for path in paths.into_iter().filter(|path| read.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))) {
            if let Err(fault) = read_library(model, &path, &mut definitions) {
                model.warn(fault.in_file(&path).to_string());
            }
        }
    }
    let exact: HashMap<_, _> = definitions.iter().map(|(name, definition)| (name.clone(), definition)).collect();
    let any_case: HashMap<_, _> =
        definitions.iter().map(|(name, definition)| (name.to_lowercase(), definition)).collect();
    for used in uses {
        let definition = exact.get(&used.name).or_else(|| any_case.get(&used.name.to_lowercase()));
        if definition.is_none() && all_found && !libraries.is_empty() && !used.name.is_empty() {
            model.warn(format!("no material file defines {}, so it is plain", quoted(&used.name)));
        }
        let material = definition.copied().unwrap_or(&Definition::default()).material(model, used);
        model.materials.push(material);
    }
}

fn read_library(model: &mut Model, path: &Path, definitions: &mut Vec<(String, Definition)>) -> Result<()> {
    let first = definitions.len();
    for_each_statement(&mut Input::open(path)?, |mut words, input| {
        let keyword = words.keyword();
        if keyword.bytes() == b"newmtl" {
            definitions.push((material_name(words), Definition { library: path.to_owned(), ..Definition::default() }));
        } else if let Some((_, definition)) = definitions[first..].last_mut()
            && let Err(fault) = definition.read(keyword.bytes(), words)
        {
            model.warn(format!("{}, so the line is ignored", fault.at_line(input.line_number()).in_file(path)));
        }
        Ok(())
    })
}

impl Definition {
    fn read(&mut self, keyword: &[u8], words: Words) -> Result<()> {
        let mut numbers = without_comment(words.clone());
        match keyword {
            b"kd" => self.diffuse = Some(colour(numbers)?),
            b"ke" => self.emissive = Some(colour(numbers)?),
            b"ns" => self.shininess = Some(amount(numbers.number()?)),
            b"pr" => self.roughness = Some(amount(numbers.number()?)),
            b"pm" => self.metallic = Some(amount(numbers.number()?)),
            b"d" => self.opacity = Some(amount(numbers.number()?)),
            b"tr" => self.transparency = Some(amount(numbers.number()?)),
            b"map_kd" => self.diffuse_map = Map::read(words),
            b"map_d" => self.opacity_map = Map::read(words),
            b"map_ke" => self.emissive_map = Map::read(words),
            b"norm" | b"map_kn" => self.normal_map = Map::read(words),
            _ => {}
        }
        Ok(())
    }

    fn material(&self, model: &mut Model, used: &MaterialUse) -> Material {
        const CUTOFF: f32 = 0.5;
        let plain = Material::default();
        let mut find = |map: &Option<Map>| model.find_image(&self.library, &map.as_ref()?.file);
        let [diffuse, opacity, normal, emissive] =
            [&self.diffuse_map, &self.opacity_map, &self.normal_map, &self.emissive_map].map(&mut find);
        let is_masked = diffuse.is_some() && opacity.is_some();
        let mut texture = |map: &Option<Map>, image, opacity, content| {
            let map = map.as_ref()?;
            let plain = model.use_texture(Texture { opacity, ..Texture::new(&map.file, image?, content) });
            Some(TextureUse { wrap: [map.wrap; 2], transform: map.transform(), ..plain })
        };
        let content = if is_masked { Content::Masked(CUTOFF) } else { Content::Colour };
        let base = texture(&self.diffuse_map, diffuse, opacity, content);
        let normal = texture(&self.normal_map, normal, None, Content::Data);
        let glow = texture(&self.emissive_map, emissive, None, Content::Colour);

        // Maya writes black for a colour that a texture replaces.
        let stated = |colour: Option<[f32; 3]>, is_replaced: bool| {
            colour.filter(|colour| !is_replaced || *colour != [0.0; 3]).or(is_replaced.then_some([1.0; 3]))
        };
        let [red, green, blue] = stated(self.diffuse, base.is_some() || used.has_vertex_colours).unwrap_or([
            plain.base_colour[0],
            plain.base_colour[1],
            plain.base_colour[2],
        ]);
        // Exporters disagree on which end is opaque, and none means a surface to be invisible.
        let opacity = self.opacity.or(self.transparency.map(|value| 1.0 - value)).filter(|&value| value > 0.0);
        let opacity = if is_masked { 1.0 } else { opacity.unwrap_or(1.0).min(1.0) };
        // The microfacet width whose highlight matches a Blinn-Phong exponent is sqrt(2 / (exponent + 2)).
        let roughness = self.roughness.or(self.shininess.map(|exponent| (2.0 / (exponent + 2.0)).powf(0.25)));
        Material {
            name: used.name.clone(),
            base_colour: [red, green, blue, opacity].map(|part| part.min(1.0)),
            emissive: stated(self.emissive, glow.is_some()).unwrap_or_default(),
            metallic: self.metallic.unwrap_or(plain.metallic).min(1.0),
            roughness: roughness.unwrap_or(plain.roughness).min(1.0),
            normal_scale: self.normal_map.as_ref().map_or(1.0, |map| map.strength),
            alpha: match (is_masked, opacity < 1.0) {
                (true, _) => Alpha::Mask(CUTOFF),
                (_, true) => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            textures: [base, None, normal, None, glow],
            ..plain
        }
    }
}

/// Finite and not negative.
fn amount(value: f64) -> f32 {
    if value > 0.0 { value.min(1e6) as f32 } else { 0.0 }
}

/// Three numbers, or one for a grey.
fn colour(mut words: Words) -> Result<[f32; 3]> {
    Ok(if words.clone().count() == 1 { [words.number()?; 3] } else { words.vector()? }.map(amount))
}

impl Map {
    /// Options, and then a file name that may have spaces in it.
    fn read(mut words: Words) -> Option<Self> {
        let mut map =
            Self { file: String::new(), scale: [1.0; 2], offset: [0.0; 2], strength: 1.0, wrap: Wrap::Repeat };
        loop {
            let rest = words.rest();
            match words.keyword().bytes() {
                b"-s" => read_numbers(&mut words, &mut map.scale),
                b"-o" => read_numbers(&mut words, &mut map.offset),
                b"-bm" => read_numbers(&mut words, std::slice::from_mut(&mut map.strength)),
                b"-t" | b"-mm" | b"-boost" | b"-texres" => read_numbers(&mut words, &mut []),
                b"-clamp" => map.wrap = if words.keyword().bytes() == b"on" { Wrap::Clamp } else { Wrap::Repeat },
                b"-blendu" | b"-blendv" | b"-cc" | b"-imfchan" | b"-type" | b"-colorspace" => _ = words.next(),
                b"" => return None,
                _ => return Some(Self { file: name(rest), ..map }),
            }
        }
    }

    /// The file's scale and offset act on v counted from the bottom, and ours is counted from the top.
    fn transform(&self) -> [[f32; 3]; 2] {
        [[self.scale[0], 0.0, self.offset[0]], [0.0, self.scale[1], 1.0 - self.scale[1] - self.offset[1]]]
    }
}

/// Takes an option's numbers, and keeps as many as `values` has room for.
fn read_numbers(words: &mut Words, values: &mut [f32]) {
    let mut values = values.iter_mut();
    while let Some(value) = words.clone().next().and_then(|word| number(word).ok()).filter(|value| value.abs() < 1e9) {
        words.next();
        values.next().into_iter().for_each(|kept| *kept = value as f32);
    }
}
