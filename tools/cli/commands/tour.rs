//! `vgeo tour`.

use anyhow::{Context, anyhow};
use clap::Args;
use vgeo_frame::View;
use vgeo_gpu::GpuOptions;
use vgeo_measure::{MeasureError, Measurement, Route, Stage};

use crate::options::PictureArgs;
use crate::output::Outcome;
use crate::progress::Bar;
use crate::stage::{conclude, open, pass_times};
use crate::text::{count, table};

/// The counters that the text shows, with their headings; the JSON has them all.
const COLUMNS: [(&str, &str); 9] = [
    ("triangles_drawn", "Triangles"),
    ("clusters_drawn", "Clusters"),
    ("clamped", "Clamped"),
    ("pages_visited", "Visited"),
    ("pages_needed", "Needed"),
    ("pages_resident", "Resident"),
    ("pages_fetched", "Fetched"),
    ("pages_evicted", "Evicted"),
    ("installs_refused", "Refused"),
];

/// Fly the standard tour, or a path of the scene, and report each stop
#[derive(Args)]
#[command(after_help = "\
The standard tour goes twice round eight places close to the surface, then rests, then frames the whole.

Examples:
  vgeo tour statue.vgeo --set stream.slots=1024
  vgeo tour demo:scene --path walk --leg-frames 2 --json")]
pub struct Tour {
    /// One of the scene's paths, whose cameras are the stops
    #[arg(long, value_name = "NAME")]
    path: Option<String>,
    /// Frames drawn on the way from each stop to the next, with no wait for pages
    #[arg(long, value_name = "N", default_value_t = Route::FRAMES_PER_LEG)]
    leg_frames: u32,
    #[command(flatten)]
    picture: PictureArgs,
}

impl Tour {
    pub fn run(self, gpu: &GpuOptions) -> anyhow::Result<Outcome> {
        let mut stage: Stage = open(&self.picture.inputs.each, &self.picture, gpu)?;
        let route: Route = match Route::of(&stage.scene, self.path.as_deref()) {
            Err(error @ MeasureError::NoSurface) => return Err(anyhow!("{}: {error}", self.picture.inputs)),
            route => Route { frames_per_leg: self.leg_frames, ..route? },
        };
        let first = route.stops.first().context("the tour has no stops")?;
        let mut view: View = View::new(self.picture.options(&stage.scene, first.camera)?);
        let (bar, mut reached): (Bar, usize) = (Bar::new(), 0);
        let arrived = |name: &str, _: &Measurement| {
            reached += 1;
            bar.show("reached", name, reached as f32 / route.stops.len() as f32);
            true
        };
        let (renderer, world) = (&mut stage.renderer, &mut stage.scene.world);
        let tour = vgeo_measure::Tour::fly(renderer, world, &mut view, &route, stage.timing, arrived)?;
        drop(bar);

        let total: Measurement = tour.total().context("the tour has no stops")?;
        let stops = tour.stops.iter().map(|(name, stop)| (name.as_str(), stop));
        let rows: Vec<(&str, &Measurement)> = stops.chain([("Total", &total)]).collect();
        let device: &str = &stage.gpu().info().name;
        let text: String = format!("{device}\n\n{}\n{}", counters(&rows), pass_times(&rows));
        Ok(conclude(stage.gpu(), &self.picture.inputs, [&total], Outcome::new(tour.json(device), text)))
    }
}

fn counters(stops: &[(&str, &Measurement)]) -> String {
    let headings = ["Stop", "Frames to settle", "Threshold"].into_iter().chain(COLUMNS.map(|(_, heading)| heading));
    let mut rows: Vec<Vec<String>> = vec![headings.map(String::from).collect()];
    rows.extend(stops.iter().map(|&(name, stop)| {
        let frames: String = if stop.settled { stop.frames_to_settle.to_string() } else { "never".into() };
        let first: [String; 3] = [name.to_owned(), frames, stop.threshold_text()];
        first.into_iter().chain(COLUMNS.map(|(key, _)| count(stop.counter(key)))).collect()
    }));
    table(&rows)
}
