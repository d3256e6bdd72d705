//! Textures, which stay encoded until their mips are asked for.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageFormat, imageops};
use vgeo_container::{TextureUse, Wrap};

use crate::bytes::Bytes;
use crate::decode::decode;
use crate::error::{Fault, ImportError};
use crate::mips::{self, Content, Mip};
use crate::model::Model;

/// Where an encoded image lies.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Image {
    File(PathBuf),
    Embedded(Bytes),
}

/// An image, and what the materials that use it take it to mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Its name in the source, or its file's.
    pub name: String,
    pub(crate) image: Image,
    /// Another image that supplies alpha.
    pub(crate) opacity: Option<Image>,
    pub(crate) content: Content,
}

impl Texture {
    pub(crate) fn new(name: &str, image: Image, content: Content) -> Self {
        Self { name: name.to_owned(), image, opacity: None, content }
    }

    /// Decodes the image and filters it down to 1×1, finest first. Level `n` has sides of `max(1, side >> n)`.
    pub fn mips(&self) -> Result<Vec<Mip>, ImportError> {
        let mut texels = self.decode(&self.image)?.into_rgba8();
        let (width, height) = texels.dimensions();
        if let Some(opacity) = &self.opacity {
            let opacity = self.decode(opacity)?;
            let has_alpha = opacity.has_alpha();
            let mut opacity = opacity.into_luma_alpha8();
            if opacity.dimensions() != (width, height) {
                opacity = imageops::resize(&opacity, width, height, imageops::FilterType::Triangle);
            }
            // A grey mask is often saved with an alpha channel that says nothing.
            let is_own_image = self.opacity.as_ref() == Some(&self.image);
            let channel = usize::from(is_own_image || has_alpha && opacity.pixels().any(|texel| texel[1] < u8::MAX));
            texels.pixels_mut().zip(opacity.pixels()).for_each(|(texel, mask)| texel[3] = mask[channel]);
        }
        Ok(mips::chain(Mip { width, height, rgba: texels.into_raw() }, self.content))
    }

    fn decode(&self, image: &Image) -> Result<DynamicImage, ImportError> {
        match image {
            Image::File(path) => {
                crate::refuse_lfs_pointer(path)?;
                (File::open(path).map_err(Fault::from))
                    .and_then(|file| decode(BufReader::new(file), ImageFormat::from_path(path).ok()))
                    .map_err(|fault| fault.in_file(path))
            }
            Image::Embedded(bytes) => (bytes.read_all())
                .and_then(|bytes| decode(Cursor::new(bytes), None))
                .map_err(|fault| fault.in_file(Path::new(&self.name))),
        }
    }
}

impl Model {
    /// A plain, tiling use of a texture, which is added unless the model has it already.
    pub(crate) fn use_texture(&mut self, texture: Texture) -> TextureUse {
        let index = self.textures.iter().position(|known| *known == texture).unwrap_or_else(|| {
            self.textures.push(texture);
            self.textures.len() - 1
        });
        let transform = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        TextureUse { texture: index as u32, uv_set: 0, wrap: [Wrap::Repeat; 2], transform }
    }
}
