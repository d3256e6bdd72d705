//! The two tags that GDAL adds to a GeoTIFF: the no-data value, and the first band's scale, offset and unit.

use std::io::{Read, Seek};

use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::geo::{Georeference, text};
use super::grid::Calibration;
use super::system::{FOOT, SURVEY_FOOT};

const METADATA: Tag = Tag::Unknown(42112);

pub(super) struct Notes {
    no_data: String,
    /// XML, a list of such as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
    metadata: String,
}

impl Notes {
    pub fn read<R: Read + Seek>(decoder: &mut Decoder<R>) -> TiffResult<Self> {
        Ok(Self { no_data: text(decoder, Tag::GdalNodata)?, metadata: text(decoder, METADATA)? })
    }

    /// The stored value that marks a gap.
    pub fn no_data(&self, warnings: &mut Vec<String>) -> Option<f64> {
        let text: &str = self.no_data.trim();
        let value: Option<f64> = text.replace(',', ".").parse().ok();
        if value.is_none() && !text.is_empty() {
            warnings.push(format!("its no-data value, {text:?}, is not a number and is ignored"));
        }
        value
    }

    /// Takes stored samples to metres upwards. What GDAL states comes before what the GeoTIFF keys do.
    pub fn calibration(&self, georeference: &Georeference, warnings: &mut Vec<String>) -> Calibration {
        let number = |role: &str| self.item(role)?.parse::<f64>().ok().filter(|value| value.is_finite());
        let stated: Calibration = match (number("scale").filter(|&scale| scale != 0.0), number("offset")) {
            (None, None) => georeference.calibration(),
            (scale, offset) => Calibration { scale: scale.unwrap_or(1.0), offset: offset.unwrap_or(0.0) },
        };
        let unit: Option<&str> = self.item("unittype").filter(|name| !name.is_empty());
        let system = &georeference.system;
        let metres = unit.and_then(metres_in).or(system.height_unit_metres()).unwrap_or_else(|| {
            // A survey in feet has its heights in feet. No one gives heights in a map's kilometres.
            let ground = system.ground_unit_metres().filter(|&metres| metres < 1.0);
            let assumed = ground.map_or("metres".into(), |metres| format!("the ground's unit, of {metres:.4} m"));
            warnings.extend(match unit {
                Some(name) => Some(format!("its heights are in an unknown unit, {name:?}, read as {assumed}")),
                None => ground.map(|_| format!("it states no unit for its heights, so they are read in {assumed}")),
            });
            ground.unwrap_or(1.0)
        });
        let metres = if system.is_depth() { -metres } else { metres };
        Calibration { scale: stated.scale * metres, offset: stated.offset * metres }
    }

    fn item(&self, role: &str) -> Option<&str> {
        let role: String = format!("role=\"{role}\"");
        self.metadata.split("<Item").find_map(|item| {
            let (attributes, rest): (&str, &str) = item.split_once('>')?;
            (attributes.contains(&role) && attributes.contains("sample=\"0\""))
                .then_some(rest.split_once('<')?.0.trim())
        })
    }
}

fn metres_in(unit: &str) -> Option<f64> {
    match unit.to_lowercase().as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => Some(1.0),
        "ft" | "foot" | "feet" | "international foot" => Some(FOOT),
        "us survey foot" | "us survey feet" | "ftus" | "us-ft" | "foot_us" => Some(SURVEY_FOOT),
        "km" => Some(1000.0),
        "dm" => Some(0.1),
        "cm" => Some(0.01),
        "mm" => Some(0.001),
        _ => None,
    }
}
