//! The statements of an MTL file. Nothing that is wrong with one stops the model from loading.

use std::path::{Path, PathBuf};

use vgeo_container::{TextureUse, Wrap};

use super::{for_each_statement, spaced_name, without_comment};
use crate::error::Result;
use crate::input::{Input, Words, number};
use crate::mix::Channel;
use crate::model::Model;
use crate::reference::Reference;
use crate::texture::TILING;

/// What follows a `newmtl`.
#[derive(Default)]
pub(super) struct Definition {
    pub name: Vec<u8>,
    pub library: PathBuf,
    pub diffuse: Option<[f32; 3]>,
    pub emissive: Option<[f32; 3]>,
    pub shininess: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub opacity: Option<f32>,
    pub transparency: Option<f32>,
    pub diffuse_map: Option<Map>,
    pub opacity_map: Option<Map>,
    pub normal_map: Option<Map>,
    /// Heights, or normals.
    pub bump_map: Option<Map>,
    pub roughness_map: Option<Map>,
    pub metallic_map: Option<Map>,
    pub emissive_map: Option<Map>,
    /// Those that are not drawn.
    other_maps: Vec<Map>,
}

pub(super) fn read_library(model: &mut Model, path: &Path, definitions: &mut Vec<Definition>) {
    let (first, mut is_blenders) = (definitions.len(), false);
    let name = Path::new(path.file_name().unwrap_or_default());
    let outcome = Input::open(path).and_then(|mut input| {
        for_each_statement(&mut input, |mut words, input| {
            let keyword = words.keyword();
            if keyword.bytes() == b"newmtl" {
                definitions.push(Definition { name: spaced_name(words), library: path.into(), ..Default::default() });
            } else if let Some(definition) = definitions[first..].last_mut() {
                if let Err(fault) = definition.read(keyword.bytes(), words, is_blenders) {
                    model.warn(format!("{}, so the line is ignored", fault.at_line(input.line_number()).in_file(name)));
                }
            } else {
                is_blenders |= keyword.bytes() == b"#" && words.keyword().bytes() == b"blender";
            }
            Ok(())
        })
    });
    if let Err(fault) = outcome {
        model.warn(fault.in_file(name).to_string());
    }
}

impl Definition {
    fn read(&mut self, keyword: &[u8], words: Words, is_blenders: bool) -> Result<()> {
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
            b"map_d" | b"map_opacity" => self.opacity_map = Map::read(words),
            b"map_ke" => self.emissive_map = Map::read(words),
            b"norm" | b"map_kn" | b"map_norm" | b"map_normal" => self.normal_map = Map::read(words),
            b"bump" | b"map_bump" => self.bump_map = Map::read(words),
            b"map_pr" => self.roughness_map = Map::read(words),
            b"map_pm" => self.metallic_map = Map::read(words),
            // Blender borrows these two, unless it is told to write the statements above.
            b"map_ns" if is_blenders => self.roughness_map = Map::read(words),
            b"map_refl" | b"refl" if is_blenders => self.metallic_map = Map::read(words),
            [b'm', b'a', b'p', b'_', ..] | b"disp" | b"decal" | b"refl" => self.other_maps.extend(Map::read(words)),
            _ => {}
        }
        Ok(())
    }

    pub fn drawn_maps(&self) -> impl Iterator<Item = &Map> {
        let colours = [&self.diffuse_map, &self.emissive_map];
        let amounts = [&self.opacity_map, &self.roughness_map, &self.metallic_map];
        colours.into_iter().chain(amounts).chain([&self.normal_map, &self.bump_map]).flatten()
    }

    pub fn all_maps(&self) -> impl Iterator<Item = &Map> {
        self.drawn_maps().chain(&self.other_maps)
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

/// One unit square of texture coordinates, counted along u and v from the bottom left.
pub(super) type Tile = [u16; 2];

/// UDIM numbers have four digits, and there are ten to a row.
pub(super) const LAST_TILE: Tile = [9, 899];

/// Writes a tile's number.
type Numbering = fn(Tile) -> String;

/// What stands for a tile's number in a file's name.
const TILE_MARKS: [(&[u8], Numbering); 3] =
    [(b"<udim>", udim), (b"%(udim)d", udim), (b"<uvtile>", |[u, v]| format!("u{}_v{}", u + 1, v + 1))];

fn udim([u, v]: Tile) -> String {
    (1001 + u + 10 * v).to_string()
}

/// A `map_` statement.
pub(super) struct Map {
    file: Vec<u8>,
    scale: [f32; 2],
    offset: [f32; 2],
    wrap: Wrap,
    pub strength: f32,
    pub channel: Option<Channel>,
}

impl Map {
    /// A file's name, which may have spaces in it, with options before it or after it.
    fn read(mut words: Words) -> Option<Self> {
        let mut map = Self {
            file: Vec::new(),
            scale: [1.0; 2],
            offset: [0.0; 2],
            wrap: Wrap::Repeat,
            strength: 1.0,
            channel: None,
        };
        while map.read_option(&mut words) {}
        let rest = words.rest();
        let mut name_end = 0;
        while words.next().is_some() {
            name_end = rest.len() - words.0.trim_ascii_end().len();
            while map.read_option(&mut words) {}
            // A name may hold a `#`, but not after its extension.
            let is_whole = image::ImageFormat::from_path(&*String::from_utf8_lossy(&rest[..name_end])).is_ok();
            if is_whole && words.rest().starts_with(b"#") {
                break;
            }
        }
        (name_end > 0).then(|| Self { file: rest[..name_end].to_vec(), ..map })
    }

    /// False if the next word is no option, and then it is left unread.
    fn read_option(&mut self, line: &mut Words) -> bool {
        let mut words = line.clone();
        match words.keyword().bytes() {
            b"-s" => read_numbers(&mut words, &mut self.scale),
            b"-o" => read_numbers(&mut words, &mut self.offset),
            b"-bm" => read_numbers(&mut words, std::slice::from_mut(&mut self.strength)),
            b"-t" | b"-mm" | b"-boost" | b"-texres" => read_numbers(&mut words, &mut []),
            b"-clamp" => self.wrap = if words.keyword().bytes() == b"on" { Wrap::Clamp } else { Wrap::Repeat },
            b"-imfchan" => {
                self.channel = match words.keyword().bytes() {
                    b"r" => Some(Channel::Red),
                    b"g" => Some(Channel::Green),
                    b"b" => Some(Channel::Blue),
                    b"m" => Some(Channel::Alpha),
                    _ => None,
                }
            }
            b"-blendu" | b"-blendv" | b"-cc" | b"-type" | b"-colorspace" => _ = words.next(),
            _ => return false,
        }
        *line = words;
        true
    }

    /// Whether it names a file for each tile.
    pub fn is_tiled(&self) -> bool {
        self.tile_mark().is_some()
    }

    fn tile_mark(&self) -> Option<(std::ops::Range<usize>, Numbering)> {
        TILE_MARKS.iter().find_map(|&(mark, write)| {
            let at = self.file.windows(mark.len()).position(|part| part.eq_ignore_ascii_case(mark))?;
            Some((at..at + mark.len(), write))
        })
    }

    pub fn reference(&self, tile: Tile) -> Reference {
        let mut file = self.file.clone();
        if let Some((mark, write)) = self.tile_mark() {
            file.splice(mark, write(tile).into_bytes());
        }
        Reference::written(&file)
    }

    /// The file's scale and offset act on v counted from the bottom, and ours is counted from the top.
    pub fn lookup(&self, tile: Tile) -> TextureUse {
        let ([width, height], [left, bottom], wrap) = match self.is_tiled() {
            true => ([1.0; 2], tile.map(|place| -f32::from(place)), Wrap::Clamp),
            false => (self.scale, self.offset, self.wrap),
        };
        TextureUse { wrap: [wrap; 2], transform: [[width, 0.0, left], [0.0, height, 1.0 - height - bottom]], ..TILING }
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
