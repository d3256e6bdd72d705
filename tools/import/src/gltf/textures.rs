//! Finds the image that a material's texture stands for, and how it is looked up.

use std::collections::hash_map::{Entry, HashMap};

use vgeo_container::{TextureUse, Wrap};

use super::buffers::{Buffers, Uri};
use super::schema::{self, TextureInfo, bounded, item};
use crate::error::{Cause, Result};
use crate::model::Model;
use crate::reference::Reference;
use crate::texture::Image;

const NEAREST: u32 = 9728;

pub(super) struct Found {
    pub image: Image,
    pub lookup: TextureUse,
}

/// The images that have been sought, by their index. Nothing for one that is missing.
#[derive(Default)]
pub(super) struct Images(HashMap<usize, Option<Image>>);

impl Images {
    pub fn find(&mut self, buffers: &mut Buffers, model: &mut Model, info: &TextureInfo) -> Result<Option<Found>> {
        let document = buffers.document;
        let texture = item(&document.textures, info.index, "texture")?;
        let transform = &info.extensions.transform;
        let uv_set = transform.tex_coord.unwrap_or(info.tex_coord);
        if uv_set > 1 {
            model.warn(format!(
                "texture {} is left out: it reads TEXCOORD_{uv_set}, and only two sets are kept",
                info.index
            ));
            return Ok(None);
        }
        let Some(source) = texture.source.or(texture.extensions.webp.source).or(texture.extensions.basisu.source)
        else {
            model.warn(format!("texture {} is left out: it has no PNG, JPEG, WebP or KTX2 image", info.index));
            return Ok(None);
        };
        let described = item(&document.images, source, "image")?;
        if let Entry::Vacant(entry) = self.0.entry(source) {
            let image = find_image(buffers, model, source, described).or_else(|fault| match fault.cause() {
                Cause::Outside(_) => Err(fault),
                cause => {
                    model.warn(format!("image {source} is left out: {cause}"));
                    Ok(None)
                }
            })?;
            entry.insert(image);
        }
        let Some(image) = self.0[&source].clone() else { return Ok(None) };
        let plain = schema::Sampler::default();
        let sampler = texture.sampler.map_or(Ok(&plain), |index| item(&document.samplers, index, "sampler"))?;
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let ([width, height], [left, top]) =
            (transform.scale.unwrap_or([1.0; 2]).map(bounded), transform.offset.map(bounded));
        let (sine, cosine) = bounded(transform.rotation).sin_cos();
        let transform = [[cosine * width, sine * height, left], [-sine * width, cosine * height, top]];
        let nearest = sampler.mag_filter.or(sampler.min_filter) == Some(NEAREST);
        Ok(Some(Found { image, lookup: TextureUse { texture: 0, uv_set: uv_set as u8, wrap, nearest, transform } }))
    }
}

fn find_image(buffers: &mut Buffers, model: &mut Model, index: usize, image: &schema::Image) -> Result<Option<Image>> {
    // Exporters often name an image by the path that it came from.
    let name = image.name.as_ref().map(|name| Reference::written(name.as_bytes()).shown());
    let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| format!("image {index}"));
    Ok(match (image.buffer_view, Uri::parse(image.uri.as_deref().unwrap_or_default())?) {
        (Some(view), _) => Some(Image::Embedded(name, buffers.view(view)?)),
        (None, Uri::Data(bytes)) => Some(Image::Embedded(name, bytes)),
        (None, Uri::File(file)) => buffers.companions.find_image(model, buffers.path, &file)?,
    })
}
