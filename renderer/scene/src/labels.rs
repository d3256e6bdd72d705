//! What a picture shows of a scene's measurements and notes, whoever draws it.

use glam::DVec3;

use crate::{Annotations, Pin, Quantity, readable};

/// A note's label has at most so many letters of its first line.
const LONGEST_LABEL: usize = 40;

/// Points of the world, joined by a line, with some words.
#[derive(Clone, Debug)]
pub struct Label {
    /// An area's first point is also its last. A note has one.
    pub points: Vec<DVec3>,
    /// Where the words stand.
    pub at: DVec3,
    /// One line.
    pub text: String,
}

impl Annotations {
    /// A value with its unit.
    pub fn text_of(&self, kind: Quantity, value: f64) -> String {
        match (kind, self.unit) {
            (Quantity::Angle, _) => format!("{value:.2}°"),
            (Quantity::Length, Some(unit)) => format!("{} {}", readable(value), unit.symbol()),
            (Quantity::Area, Some(unit)) => format!("{} {}²", readable(value), unit.symbol()),
            (Quantity::Length, None) => readable(value),
            (Quantity::Area, None) => format!("area {}", readable(value)),
        }
    }

    /// One for each measurement and note whose points all have a place.
    pub fn labels(&self, place_of: impl Fn(&Pin) -> Option<DVec3>) -> Vec<Label> {
        let of_gauges = self.gauges.iter().filter_map(|gauge| {
            let mut points: Vec<_> = gauge.points.iter().map(&place_of).collect::<Option<_>>()?;
            let (text, middle) =
                (self.text_of(gauge.kind, gauge.kind.of(&points)), points.iter().sum::<DVec3>() / points.len() as f64);
            let at = if gauge.kind == Quantity::Angle { points[1] } else { middle };
            points.extend((gauge.kind == Quantity::Area).then_some(points[0]));
            Some(Label { points, at, text })
        });
        let of_notes = self.notes.iter().filter_map(|note| {
            let (at, whole) = (place_of(&note.pin)?, note.text.trim());
            let start: String = whole.lines().next().unwrap_or_default().chars().take(LONGEST_LABEL).collect();
            Some(Label { points: vec![at], at, text: if start == whole { start } else { start + "…" } })
        });
        of_gauges.chain(of_notes).collect()
    }

    /// The longest round length that is within `most`, and its words.
    pub fn scale_bar(&self, most: f64) -> (f64, String) {
        let power = 10_f64.powf(most.log10().floor());
        let length = [5.0, 2.0].map(|times| times * power).into_iter().find(|&it| it <= most).unwrap_or(power);
        (length, self.text_of(Quantity::Length, length))
    }
}
