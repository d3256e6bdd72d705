//! Textures, which stay encoded until their mips are asked for.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};

use image::{ImageFormat, RgbaImage, imageops};
use vgeo_container::{Material, TextureUse, Wrap};

use crate::bytes::Bytes;
use crate::decode::decode;
use crate::error::{Fault, ImportError};
use crate::mips::{self, Content, Mip};
use crate::mix::Mix;
use crate::model::Model;

/// Places in [`Material::textures`].
pub(crate) const SURFACE: usize = 1;
pub(crate) const NORMAL: usize = 2;
pub(crate) const EMISSIVE: usize = 4;

/// Where an encoded image lies.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Image {
    File(PathBuf),
    /// With its name in the source.
    Embedded(String, Bytes),
}

impl Image {
    /// An error names the image with no folder, since it becomes a warning that the container keeps.
    pub fn decode(&self, is_colour: bool) -> Result<RgbaImage, ImportError> {
        match self {
            Self::File(path) => {
                let name = Path::new(path.file_name().unwrap_or_default());
                crate::refuse_lfs_pointer(path).map_err(|error| ImportError { path: name.into(), ..error })?;
                (File::open(path).map_err(Fault::from))
                    .and_then(|file| decode(BufReader::new(file), ImageFormat::from_path(path).ok(), is_colour))
                    .map_err(|fault| fault.in_file(name))
            }
            Self::Embedded(name, bytes) => (bytes.read_all())
                .and_then(|bytes| decode(Cursor::new(bytes), None, is_colour))
                .map_err(|fault| fault.in_file(Path::new(name))),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            Self::Embedded(name, _) => name.clone(),
        }
    }
}

/// An image, or two that make one, and what the materials that use it take it to mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Its name in the source, or its file's.
    pub name: String,
    /// One that is absent counts as white.
    images: [Option<Image>; 2],
    mix: Option<Mix>,
    content: Content,
}

impl Texture {
    pub(crate) fn plain(image: Image, content: Content) -> Self {
        Self { name: image.name(), images: [Some(image), None], mix: None, content }
    }

    pub(crate) fn mixed(images: [Option<Image>; 2], mix: Mix, content: Content) -> Self {
        let name = images.iter().flatten().next().map(Image::name).unwrap_or_default();
        Self { name, images, mix: Some(mix), content }
    }

    /// Decodes the image and filters it down to 1×1, finest first. Level `n` has sides of `max(1, side >> n)`.
    pub fn mips(&self) -> Result<Vec<Mip>, ImportError> {
        self.mips_of_used(|_| None)
    }

    /// The same from only the texels that a surface shows, so that an atlas's gutters do not bleed into them. `used` is
    /// given the size, and may answer with 255 for each such texel and 0 for each other.
    pub fn mips_of_used(&self, used: impl FnOnce([u32; 2]) -> Option<Vec<u8>>) -> Result<Vec<Mip>, ImportError> {
        let are_colours = self.mix.map_or([self.content != Content::Data; 2], Mix::reads_colours);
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
        if let Some(mix) = self.mix {
            let others = second.iter().flat_map(|second| second.as_chunks().0).chain(std::iter::repeat(&[u8::MAX; 4]));
            rgba.as_chunks_mut().0.iter_mut().zip(others).for_each(|(texel, other)| *texel = mix.apply(*texel, *other));
        }
        Ok(mips::chain(Mip { width, height, rgba }, self.content, used([width, height])))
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
    /// Takes a texture that cannot be decoded out of the materials. The textures keep their numbers.
    #[doc(hidden)]
    pub fn abandon_texture(&mut self, texture: u32) {
        for material in &mut self.materials {
            for (slot, used) in material.textures.into_iter().enumerate() {
                if used.is_some_and(|used| used.texture == texture) {
                    go_without(material, slot);
                }
            }
        }
    }

    /// Adds a texture unless the model has it already, and gives `lookup` for that texture.
    pub(crate) fn use_texture(&mut self, texture: Texture, lookup: TextureUse) -> TextureUse {
        let index = self.textures.iter().position(|known| *known == texture).unwrap_or_else(|| {
            self.textures.push(texture);
            self.textures.len() - 1
        });
        TextureUse { texture: index as u32, ..lookup }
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
