//! One point of a sweep, and what it costs.

use vgeo_frame::ViewOptions;

use super::Sweep;
use crate::MeasureError;
use crate::measurement::{median, spread};

/// What quality is paid for in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cost {
    /// Milliseconds for a frame.
    #[default]
    Time,
    /// Triangles drawn.
    Triangles,
    /// Pages needed.
    Pages,
}

impl Cost {
    /// All three, in order.
    pub const ALL: [Self; 3] = [Self::Time, Self::Triangles, Self::Pages];

    /// Its name in the JSON and the CSV.
    pub fn key(self) -> &'static str {
        ["frame_ms", "triangles_drawn", "pages_needed"][self as usize]
    }

    /// Its name on an axis.
    pub fn label(self) -> &'static str {
        ["Frame time, ms", "Triangles drawn", "Pages needed"][self as usize]
    }
}

/// One combination of values. Along a path its FLIP, time and triangles are means, and its pages the most.
#[derive(Clone, Debug, Default)]
pub struct SweepPoint {
    /// Each varied setting's key and value.
    pub settings: Vec<(String, String)>,
    /// The mean FLIP against the finest picture.
    pub flip_mean: f64,
    /// The same over the pixels that either covers.
    pub flip_covered: f64,
    /// The highest threshold that it was drawn at.
    pub threshold_used: f32,
    /// The triangles and the pages.
    pub(super) counts: [f64; 2],
    /// Its frame's milliseconds in each round of timing.
    pub(super) rounds_ms: Vec<f64>,
}

impl SweepPoint {
    /// What it costs. A time is the median of its rounds.
    pub fn cost(&self, cost: Cost) -> f64 {
        match cost {
            Cost::Time => median(self.rounds_ms.clone()),
            Cost::Triangles => self.counts[0],
            Cost::Pages => self.counts[1],
        }
    }

    /// The least and the most that it was found to cost. Only times vary.
    pub fn spread(&self, cost: Cost) -> [f64; 2] {
        if cost == Cost::Time { spread(&self.rounds_ms) } else { [self.cost(cost); 2] }
    }

    /// Whether it costs less than another beyond doubt: in time, if even its slowest round beat the other's fastest.
    pub(super) fn is_cheaper(&self, other: &Self, cost: Cost) -> bool {
        (cost != Cost::Time || self.rounds_ms.len() >= Sweep::LEAST_ROUNDS)
            && self.spread(cost)[1] < other.spread(cost)[0]
    }

    pub(super) fn set_in(&self, options: &ViewOptions) -> Result<ViewOptions, MeasureError> {
        let mut options = options.clone();
        self.settings.iter().try_for_each(|(key, value)| options.settings.set(key, value))?;
        Ok(options)
    }

    /// Its settings as `KEY=VALUE`, with spaces between.
    pub fn label(&self) -> String {
        self.settings.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<String>>().join(" ")
    }
}
