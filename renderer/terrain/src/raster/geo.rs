//! What a GeoTIFF's tags and keys say of its spacing, its orientation and its heights.

use std::f64::consts::{FRAC_PI_2, PI};
use std::io::{Read, Seek};

use glam::{DAffine2, DVec2, dvec2};
use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::grid::Calibration;

/// In metres.
pub(super) const FOOT: f64 = 0.3048;
pub(super) const SURVEY_FOOT: f64 = 1200.0 / 3937.0;
/// The ellipsoid of WGS 84.
const EARTH_RADIUS: f64 = 6_378_137.0;
const EARTH_INVERSE_FLATTENING: f64 = 298.257_223_563;

/// What a scene may give as a spacing.
const SPACINGS: std::ops::RangeInclusive<f64> = 1e-6..=1e9;

/// GeoTIFF's keys, by their numbers.
#[derive(Clone, Copy)]
enum Key {
    ModelType = 1024,
    Citation = 1026,
    GeographicSystem = 2048,
    AngularUnit = 2054,
    SemiMajorAxis = 2057,
    ProjectedSystem = 3072,
    LinearUnit = 3076,
    LinearUnitMetres = 3077,
    VerticalSystem = 4096,
    VerticalUnit = 4099,
}

pub(super) struct Georeference {
    /// Takes a column and a row to the map's own units, east and north.
    map_from_raster: Option<DAffine2>,
    pixel_scale: Vec<f64>,
    tie_points: Vec<f64>,
    /// Four numbers of header, then four for each key: its number, the tag that holds it, a count, and a value or index.
    directory: Vec<u16>,
    doubles: Vec<f64>,
    strings: String,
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
        Ok(Self { map_from_raster, pixel_scale, tie_points, directory, doubles, strings })
    }

    pub fn is_present(&self) -> bool {
        self.map_from_raster.is_some() || !self.directory.is_empty() || !self.tie_points.is_empty()
    }

    /// Whether the columns run west, and whether the rows run north.
    pub fn mirrored(&self) -> [bool; 2] {
        self.map_from_raster.map_or([false; 2], |map| {
            // A rotated raster is mirrored only if it would otherwise show the land back to front.
            let is_back_to_front: bool = map.matrix2.determinant() > 0.0;
            let runs_west: bool = map.x_axis.x < 0.0 && !is_rotated(map);
            [runs_west, is_back_to_front != runs_west]
        })
    }

    /// Metres between columns and between rows, at the raster's middle.
    pub fn spacing(&self, size: [u32; 2], warnings: &mut Vec<String>) -> Option<[f64; 2]> {
        let map: DAffine2 = self.map_from_raster?;
        if is_rotated(map) {
            warnings.push("it is rotated or sheared on the map, and is laid out along its own rows and columns".into());
        }
        let middle: DVec2 = map.transform_point2(dvec2(size[0].into(), size[1].into()) / 2.0);
        let spacing: Option<[f64; 2]> = (self.metres_in_map_unit(middle.y))
            .map(|metres| [map.x_axis, map.y_axis].map(|step| (step * metres).length()))
            .filter(|spacing| spacing.iter().all(|step| SPACINGS.contains(step)));
        if spacing.is_none() {
            warnings.push("the spacing that it states does not come to 1e-6 to 1e9 metres, and is ignored".into());
        }
        spacing
    }

    /// The scale and offset of heights, which the tags hold only if there is a vertical system.
    pub fn calibration(&self) -> Calibration {
        match (self.code(Key::VerticalSystem), &self.pixel_scale[..], &self.tie_points[..]) {
            (Some(_), &[_, _, scale], &[_, _, stored, _, _, height]) if scale.is_normal() => {
                Calibration { scale, offset: height - stored * scale }
            }
            _ => Calibration::NONE,
        }
    }

    pub fn height_unit_metres(&self) -> Option<f64> {
        let of_system = || match self.code(Key::VerticalSystem)? {
            5702 | 6360 => Some(SURVEY_FOOT),
            8228 => Some(FOOT),
            _ => feet_in_name(self.string(Key::Citation)?.split_once(" + ")?.1),
        };
        self.code(Key::VerticalUnit).and_then(metres_in).or_else(of_system)
    }

    /// East and north, at the map's coordinate `north`.
    fn metres_in_map_unit(&self, north: f64) -> Option<DVec2> {
        let is_geographic: bool = match self.code(Key::ModelType) {
            Some(model @ (1 | 2)) => model == 2,
            _ => self.code(Key::GeographicSystem).is_some() && self.code(Key::ProjectedSystem).is_none(),
        };
        if is_geographic {
            let radians: f64 = match self.code(Key::AngularUnit) {
                Some(9101) => 1.0,
                Some(9103) => PI / 10_800.0,
                Some(9104) => PI / 648_000.0,
                Some(9105) => PI / 200.0,
                _ => PI / 180.0,
            };
            return self.metres_in_radian(north * radians).map(|metres| metres * radians);
        }
        // Web Mercator's metres are true only at the equator.
        if self.code(Key::ProjectedSystem) == Some(3857) {
            return Some(DVec2::splat(1.0 / (north / EARTH_RADIUS).cosh()));
        }
        let metres: f64 = match self.code(Key::LinearUnit) {
            Some(code) => metres_in(code).or(self.double(Key::LinearUnitMetres))?,
            // GeoTIFF 1.1 leaves the unit to the system's code, but the system's name gives it away.
            None => self.string(Key::Citation).and_then(|name| feet_in_name(name.split(" + ").next()?)).unwrap_or(1.0),
        };
        Some(DVec2::splat(metres))
    }

    /// Of longitude and of latitude. Another body than the Earth is told by its radius, and taken as a sphere.
    fn metres_in_radian(&self, latitude: f64) -> Option<DVec2> {
        let radius: f64 = self.double(Key::SemiMajorAxis).unwrap_or(EARTH_RADIUS);
        let is_earth: bool = (radius / EARTH_RADIUS - 1.0).abs() < 1e-3;
        let flattening: f64 = if is_earth { 1.0 / EARTH_INVERSE_FLATTENING } else { 0.0 };
        let eccentricity_squared: f64 = flattening * (2.0 - flattening);
        let squash: f64 = 1.0 - eccentricity_squared * latitude.sin().powi(2);
        (latitude.abs() < FRAC_PI_2)
            .then(|| dvec2(latitude.cos(), (1.0 - eccentricity_squared) / squash) * radius / squash.sqrt())
    }

    /// A key's count and its value or index, if the tag numbered `home` holds it. 0 is the directory itself.
    fn entry(&self, key: Key, home: u16) -> Option<(usize, u16)> {
        let mut entries: std::slice::Iter<[u16; 4]> = self.directory.get(4..)?.as_chunks().0.iter();
        entries.find(|entry| entry[..2] == [key as u16, home]).map(|entry| (entry[2].into(), entry[3]))
    }

    fn code(&self, key: Key) -> Option<u16> {
        Some(self.entry(key, 0)?.1)
    }

    fn double(&self, key: Key) -> Option<f64> {
        self.doubles.get(usize::from(self.entry(key, Tag::GeoDoubleParamsTag.to_u16())?.1)).copied()
    }

    fn string(&self, key: Key) -> Option<&str> {
        let (count, start): (usize, u16) = self.entry(key, Tag::GeoAsciiParamsTag.to_u16())?;
        self.strings.get(start.into()..usize::from(start) + count)
    }
}

fn is_rotated(map: DAffine2) -> bool {
    map.x_axis.y.abs() > 1e-6 * map.x_axis.x.abs() || map.y_axis.x.abs() > 1e-6 * map.y_axis.y.abs()
}

/// By the unit's EPSG code.
fn metres_in(unit: u16) -> Option<f64> {
    match unit {
        9001 => Some(1.0),
        9002 => Some(FOOT),
        9003 => Some(SURVEY_FOOT),
        9005 => Some(0.304_797_265_4),
        9036 => Some(1000.0),
        _ => None,
    }
}

/// The length of the foot that an EPSG name such as `NAVD88 height (ftUS)` ends with.
fn feet_in_name(name: &str) -> Option<f64> {
    [("(ftUS)", SURVEY_FOOT), ("(ft)", FOOT)].into_iter().find(|foot| name.contains(foot.0)).map(|foot| foot.1)
}
