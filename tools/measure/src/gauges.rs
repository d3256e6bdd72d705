//! A scene's measurements and notes, as they now stand.

use std::io::{self, Write};

use glam::DVec3;
use vgeo_scene::{ObjectId, Pin, Quantity};

use crate::Scene;
use crate::costs::text_cell;

impl Scene {
    /// Where a pin is in the world.
    pub fn place_of(&self, pin: &Pin) -> Option<DVec3> {
        let object = self.world.object(ObjectId::from_index(pin.object as u32))?;
        let container = object.model.and_then(|model| self.world.model(model)).map(|it| &**it);
        Some(pin.world_from_model(object, container, self.world.time()).transform_point3(pin.at))
    }

    /// Writes them as CSV, each with the place of its first point.
    #[doc(hidden)]
    pub fn write_gauges(&self, out: impl Write) -> io::Result<()> {
        let (mut csv, unit) = (csv::Writer::from_writer(out), self.annotations.unit.map(|unit| unit.symbol()));
        csv.write_record(["kind", "text", "value", "unit", "x", "y", "z"])?;
        let mut write = |words: [String; 4], at: DVec3| {
            csv.write_record(words.into_iter().chain(at.to_array().map(|it| it.to_string())))
        };
        for gauge in &self.annotations.gauges {
            let Some(points) = gauge.points.iter().map(|pin| self.place_of(pin)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let unit = match gauge.kind {
                Quantity::Angle => Some("degrees".to_owned()),
                Quantity::Area => unit.map(|unit| format!("{unit}2")),
                _ => unit.map(str::to_owned),
            };
            let value = gauge.kind.of(&points).to_string();
            write([gauge.kind.word().to_owned(), text_cell(&gauge.name), value, unit.unwrap_or_default()], points[0])?;
        }
        for (note, at) in self.annotations.notes.iter().filter_map(|note| Some((note, self.place_of(&note.pin)?))) {
            write(["note".to_owned(), text_cell(&note.text), String::new(), String::new()], at)?;
        }
        csv.flush()
    }
}
