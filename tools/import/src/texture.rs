//! Textures, which stay encoded until their rows are asked for.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use image::{ImageFormat, RgbaImage, imageops};
use vgeo_container::{Material, TextureUse, Wrap};

use crate::bytes::Bytes;
use crate::decode::{Decoding, RowSink, decode};
use crate::error::{Fault, ImportError};
use crate::mix::Mix;
use crate::model::Model;

/// Places in [`Material::textures`].
pub(crate) const SURFACE: usize = 1;
pub(crate) const NORMAL: usize = 2;
pub(crate) const EMISSIVE: usize = 4;

/// Where an encoded image lies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Image {
    File(PathBuf),
    /// With its name in the source.
    Embedded(String, Bytes),
}

/// What a texture's channels mean, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// Linear numbers, such as normals or roughness.
    Data,
    /// An sRGB colour whose alpha is ignored.
    Colour,
    /// An sRGB colour that counts as much as its alpha.
    Blended,
    /// The same, and the share of texels whose alpha reaches this cutoff is kept in each mip.
    Masked(f32),
}

impl Content {
    /// Whether its alpha means anything.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Blended | Self::Masked(_))
    }
}

impl Image {
    /// An error names the image with no folder, since it becomes a warning that the container keeps.
    pub fn read_rows(&self, decoding: &mut Decoding) -> Result<(), ImportError> {
        match self {
            Self::File(path) => {
                let name = Path::new(path.file_name().unwrap_or_default());
                crate::refuse_lfs_pointer(path).map_err(|error| ImportError { path: name.into(), ..error })?;
                (File::open(path).map_err(Fault::from))
                    .and_then(|mut file| decode(&mut file, ImageFormat::from_path(path).ok(), decoding))
                    .map_err(|fault| fault.in_file(name))
            }
            Self::Embedded(name, bytes) => (bytes.read_all())
                .and_then(|bytes| decode(&mut Cursor::new(bytes), None, decoding))
                .map_err(|fault| fault.in_file(Path::new(name))),
        }
    }

    fn decode(&self, is_colour: bool) -> Result<RgbaImage, ImportError> {
        let (mut size, mut rgba) = ([0; 2], Vec::new());
        let sink = &mut |whole: [u32; 2], rows: &[[u8; 4]]| {
            size = whole;
            rgba.extend_from_slice(rows.as_flattened());
            true
        };
        self.read_rows(&mut Decoding { sink, is_colour, turn: &Mutex::default() })?;
        Ok(RgbaImage::from_raw(size[0], size[1], rgba).expect("all its rows came"))
    }
}

/// An image, or two that make one, and what the materials that use it take it to mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// One that is absent counts as white.
    images: [Option<Image>; 2],
    mix: Option<Mix>,
    content: Content,
}

impl Eq for Texture {}

impl Hash for Texture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.images.hash(state);
    }
}

impl Texture {
    pub(crate) fn plain(image: Image, content: Content) -> Self {
        Self { images: [Some(image), None], mix: None, content }
    }

    pub(crate) fn mixed(images: [Option<Image>; 2], mix: Mix, content: Content) -> Self {
        Self { images, mix: Some(mix), content }
    }

    /// What its channels mean.
    #[doc(hidden)]
    pub fn content(&self) -> Content {
        self.content
    }

    /// Gives `sink` the size and the next rows of RGBA, from the top, until it returns false. `turn` is held while an
    /// image has to be in memory whole.
    #[doc(hidden)]
    pub fn read_rows(&self, turn: &Mutex<()>, sink: RowSink) -> Result<(), ImportError> {
        let are_colours = self.mix.map_or([self.content != Content::Data; 2], Mix::reads_colours);
        let mut decoding = Decoding { sink, is_colour: are_colours[0], turn };
        let Some(mix) = self.mix else {
            return self.images.iter().flatten().try_for_each(|image| image.read_rows(&mut decoding));
        };
        let _alone = decoding.turn();
        let decode = |nth: usize| self.images[nth].as_ref().map(|image| image.decode(are_colours[nth])).transpose();
        let images = [decode(0)?, decode(1)?];
        let sizes = images.iter().flatten().map(RgbaImage::dimensions);
        let (width, height) = sizes.fold((1, 1), |most, size| (most.0.max(size.0), most.1.max(size.1)));
        let [first, second] = images.map(|image| match image {
            Some(image) if image.dimensions() != (width, height) => {
                Some(imageops::resize(&image, width, height, imageops::FilterType::Triangle).into_raw())
            }
            image => image.map(RgbaImage::into_raw),
        });
        let mut rgba = first.unwrap_or_else(|| vec![u8::MAX; width as usize * height as usize * 4]);
        let others = second.iter().flat_map(|second| second.as_chunks().0).chain(std::iter::repeat(&[u8::MAX; 4]));
        rgba.as_chunks_mut().0.iter_mut().zip(others).for_each(|(texel, other)| *texel = mix.apply(*texel, *other));
        rgba.as_chunks().0.chunks(width as usize).all(|row| (decoding.sink)([width, height], row));
        Ok(())
    }
}

/// Mends a material whose texture in `slot` is missing or damaged. A factor of 1 is usual beside a texture, and by
/// itself would make the whole surface glow, or metal.
pub(crate) fn go_without(material: &mut Material, slot: usize) {
    material.textures[slot] = None;
    match slot {
        SURFACE => material.metallic = 0.0,
        EMISSIVE => material.emissive = [0.0; 3],
        _ => {}
    }
}

impl Model {
    /// Takes textures that cannot be decoded out of the materials. The textures keep their numbers.
    #[doc(hidden)]
    pub fn abandon_textures(&mut self, textures: &BTreeSet<u32>) {
        for material in &mut self.materials {
            for (slot, used) in material.textures.into_iter().enumerate() {
                if used.is_some_and(|used| textures.contains(&used.texture)) {
                    go_without(material, slot);
                }
            }
        }
    }

    /// Adds a texture unless the model has it already, and gives `lookup` for that texture.
    pub(crate) fn use_texture(&mut self, texture: Texture, lookup: TextureUse) -> TextureUse {
        TextureUse { texture: self.textures.insert_full(texture).0 as u32, ..lookup }
    }
}

/// The plain way to look a texture up.
pub(crate) const TILING: TextureUse = TextureUse {
    texture: 0,
    uv_set: 0,
    wrap: [Wrap::Repeat; 2],
    nearest: false,
    transform: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]],
};
