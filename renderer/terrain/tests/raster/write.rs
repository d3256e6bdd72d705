//! Writes the files that the tests read.

use std::collections::BTreeMap;

use png::{BitDepth, ColorType};

pub fn png(size: [u32; 2], colour: ColorType, depth: BitDepth, samples: &[u16], key: Option<u16>) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, size[0], size[1]);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if let Some(key) = key {
        encoder.set_trns(key.to_be_bytes().to_vec());
    }
    let skipped = usize::from(depth == BitDepth::Eight);
    let bytes: Vec<u8> = samples.iter().flat_map(|sample| sample.to_be_bytes().into_iter().skip(skipped)).collect();
    encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
    file
}

/// An uncompressed little-endian TIFF, with any tags at all.
#[derive(Clone)]
pub struct Tiff {
    /// Each tag's type, count and bytes.
    tags: BTreeMap<u16, (u16, usize, Vec<u8>)>,
    chunks: Vec<Vec<u8>>,
}

pub const UNSIGNED: u16 = 1;
pub const SIGNED: u16 = 2;
pub const FLOAT: u16 = 3;

impl Tiff {
    pub fn new<T: bytemuck::Pod>(size: [u32; 2], format: u16, chunks: &[&[T]]) -> Self {
        let chunks = chunks.iter().map(|chunk| bytemuck::cast_slice(chunk).to_vec()).collect();
        let tiff = Self { tags: BTreeMap::new(), chunks }.tag(256, 4, &size[..1]).tag(257, 4, &size[1..]);
        tiff.shorts(258, &[8 * size_of::<T>() as u16]).shorts(262, &[1]).shorts(339, &[format])
    }

    fn tag<T: bytemuck::Pod>(mut self, tag: u16, kind: u16, values: &[T]) -> Self {
        self.tags.insert(tag, (kind, values.len(), bytemuck::cast_slice(values).to_vec()));
        self
    }

    pub fn shorts(self, tag: u16, values: &[u16]) -> Self {
        self.tag(tag, 3, values)
    }

    pub fn doubles(self, tag: u16, values: &[f64]) -> Self {
        self.tag(tag, 12, values)
    }

    pub fn text(self, tag: u16, text: &str) -> Self {
        self.tag(tag, 2, format!("{text}\0").as_bytes())
    }

    pub fn geo_keys(self, keys: &[[u16; 2]]) -> Self {
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        self.shorts(34735, &[1, 1, 0, keys.len() as u16].into_iter().chain(entries).collect::<Vec<_>>())
    }

    pub fn bytes(self) -> Vec<u8> {
        let mut file = b"II*\0\0\0\0\0".to_vec();
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for chunk in &self.chunks {
            offsets.push(file.len() as u32);
            lengths.push(chunk.len() as u32);
            file.extend(chunk);
        }
        let places = if self.tags.contains_key(&322) { [324, 325] } else { [273, 279] };
        let tags = self.tag(places[0], 4, &offsets).tag(places[1], 4, &lengths).tags;
        let mut directory = (tags.len() as u16).to_le_bytes().to_vec();
        for (tag, (kind, count, mut bytes)) in tags {
            if bytes.len() > 4 {
                let offset = file.len() as u32;
                file.append(&mut bytes);
                bytes.extend(offset.to_le_bytes());
            }
            bytes.resize(4, 0);
            directory
                .extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &bytes].concat());
        }
        let start = file.len() as u32;
        file[4..8].copy_from_slice(&start.to_le_bytes());
        [file, directory, vec![0; 4]].concat()
    }
}
