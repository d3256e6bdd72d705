//! What a GeoTIFF's tags say of where it lies and of the scale of its heights.

use std::io::{Read, Seek};

use glam::{DAffine2, DVec2, UVec2, dvec2};
use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::footprint::Footprint;
use super::grid::Calibration;
use super::system::System;

/// What a scene may give as a spacing.
const SPACINGS: std::ops::RangeInclusive<f64> = 1e-6..=1e9;

pub(super) struct Georeference {
    /// Takes a column and a row to the map's own units, east and north.
    map_from_raster: Option<DAffine2>,
    pixel_scale: Vec<f64>,
    tie_points: Vec<f64>,
    pub system: System,
}

/// Empty if the tag is absent.
pub(super) fn text<R: Read + Seek>(decoder: &mut Decoder<R>, tag: Tag) -> TiffResult<String> {
    match decoder.find_tag(tag) {
        // A name in an old encoding is no reason to refuse the heights.
        Err(tiff::TiffError::FormatError(_)) => Ok(String::new()),
        found => Ok(found?.and_then(|value| value.into_string().ok()).unwrap_or_default()),
    }
}

impl Georeference {
    pub fn read<R: Read + Seek>(decoder: &mut Decoder<R>) -> TiffResult<Self> {
        let mut numbers = |tag: Tag| decoder.find_tag(tag)?.map_or(Ok(Vec::new()), Value::into_f64_vec);
        let pixel_scale: Vec<f64> = numbers(Tag::ModelPixelScaleTag)?;
        let tie_points: Vec<f64> = numbers(Tag::ModelTiepointTag)?;
        let doubles: Vec<f64> = numbers(Tag::GeoDoubleParamsTag)?;
        let map_from_raster: Option<DAffine2> = match (&pixel_scale[..], &numbers(Tag::ModelTransformationTag)?[..]) {
            (&[across, down, ..], _) => {
                let scale: DVec2 = dvec2(across, -down);
                let origin: DVec2 = match tie_points[..] {
                    [column, row, _, east, north, ..] => dvec2(east, north) - dvec2(column, row) * scale,
                    _ => DVec2::ZERO,
                };
                Some(DAffine2::from_translation(origin) * DAffine2::from_scale(scale))
            }
            (_, &[a, b, _, east, c, d, _, north, ..]) => Some(DAffine2::from_cols_array(&[a, c, b, d, east, north])),
            _ => None,
        };
        let directory: Vec<u16> = decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
        let strings: String = text(decoder, Tag::GeoAsciiParamsTag)?;
        Ok(Self { map_from_raster, pixel_scale, tie_points, system: System { directory, doubles, strings } })
    }

    pub fn is_present(&self) -> bool {
        self.map_from_raster.is_some() || !self.system.directory.is_empty() || !self.tie_points.is_empty()
    }

    pub fn footprint(&self, size: [u32; 2], warnings: &mut Vec<String>) -> Option<Footprint> {
        let map = self.map_from_raster?;
        let middle = map.transform_point2(UVec2::from(size).as_dvec2() / 2.0);
        let to_sample = DAffine2::from_translation(DVec2::splat(if self.system.ties_samples() { 0.0 } else { 0.5 }));
        let is_tied = !self.tie_points.is_empty() || self.pixel_scale.is_empty();
        let mut footprint = Footprint {
            map_from_sample: map * to_sample,
            metres: self.system.metres_in_map_unit(middle.y),
            system: is_tied.then(|| self.system.identity()),
        };
        let is_usable = |spacing: [f64; 2]| spacing.iter().all(|step| SPACINGS.contains(step));
        if !(footprint.spacing().is_some_and(is_usable) && map.inverse().is_finite()) {
            warnings.push("the spacing that it states does not come to 1e-6 to 1e9 metres, and is ignored".into());
            footprint.metres = None;
        } else if !self.system.is_stated() && map.x_axis.length() < 0.1 && middle.abs().cmple(dvec2(360.0, 90.0)).all()
        {
            warnings.push(format!(
                "it names no coordinate system, and its spacing of {:.3e} looks like degrees but is read as metres; \
                 give the file its system, or [[terrain]] a 'spacing'",
                map.x_axis.length()
            ));
        }
        Some(footprint)
    }

    /// The scale and offset of heights, which the tags hold only if there is a vertical system.
    pub fn calibration(&self) -> Calibration {
        match (&self.pixel_scale[..], &self.tie_points[..]) {
            (&[_, _, scale], &[_, _, stored, _, _, height]) if self.system.has_vertical() && scale.is_normal() => {
                Calibration { scale, offset: height - stored * scale }
            }
            _ => Calibration::NONE,
        }
    }
}
