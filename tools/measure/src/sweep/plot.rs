//! A sweep as an SVG: FLIP against each cost, side by side.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::{Cost, Sweep, SweepPoint};

const BEST: RGBColor = RGBColor(0x1f, 0x6f, 0xd0);
const OTHER: RGBColor = RGBColor(0x90, 0x90, 0x90);
const CHOSEN: RGBColor = RGBColor(0xd9, 0x5f, 0x02);
const FONT: &str = "sans-serif";
/// About what one character of a label takes, in pixels.
const CHARACTER: (i32, i32) = (7, 14);

type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

pub(super) fn svg(sweep: &Sweep, max_flip: f64, paid_in: Cost) -> io::Result<String> {
    let mut svg: String = String::new();
    let mut draw = || -> Drawn {
        let page = SVGBackend::with_string(&mut svg, (1260, 460)).into_drawing_area();
        page.fill(&WHITE)?;
        let keys: Vec<&str> = sweep.points[0].settings.iter().map(|(key, _)| key.as_str()).collect();
        let advice = match sweep.contenders(max_flip, paid_in).len() {
            2.. => "No winner beyond the spread of",
            _ => "Orange: the least",
        };
        let title = format!(
            "{}. Blue: best trade-offs. {advice} {} within a FLIP of {max_flip}.",
            keys.join(", "),
            paid_in.key()
        );
        let (panels, chosen) =
            (page.titled(&title, (FONT, 20))?.split_evenly((1, 3)), sweep.recommend(max_flip, paid_in));
        panels.iter().zip(Cost::ALL).try_for_each(|(area, cost)| panel(area, sweep, cost, max_flip, chosen))?;
        page.present()
    };
    draw().map_err(io::Error::other)?;
    Ok(svg)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    sweep: &Sweep,
    cost: Cost,
    max_flip: f64,
    chosen: Option<&SweepPoint>,
) -> Drawn {
    let place = |point: &SweepPoint| (point.cost(cost), point.flip_mean);
    let most = |(right, top): (f64, f64), (x, y): (f64, f64)| (right.max(x * 1.2), top.max(y * 1.12));
    let (right, top): (f64, f64) =
        sweep.points.iter().map(|point| (point.spread(cost)[1], point.flip_mean)).fold((1.0, 1e-3), most);
    let mut builder = ChartBuilder::on(area);
    let mut chart =
        builder.margin(12).x_label_area_size(44).y_label_area_size(68).build_cartesian_2d(0.0..right, 0.0..top)?;
    let short = |&value: &f64| match value {
        1e6.. => format!("{}M", value / 1e6),
        1e3.. => format!("{}k", value / 1e3),
        _ => (value as f32).to_string(),
    };
    let mut axes = chart.configure_mesh();
    axes.x_desc(cost.label()).y_desc("Mean FLIP against the finest picture").x_labels(6).y_labels(7).max_light_lines(0);
    axes.x_label_formatter(&short).y_label_formatter(&short).label_style((FONT, 15)).draw()?;

    let mut best: Vec<(f64, f64)> = sweep.points.iter().filter(|point| sweep.is_best(point, cost)).map(place).collect();
    best.sort_by(|one, other| one.0.total_cmp(&other.0));
    let limit = (max_flip <= top).then(|| PathElement::new([(0.0, max_flip), (right, max_flip)], CHOSEN.mix(0.6)));
    chart.draw_series(limit.into_iter().chain([PathElement::new(best, BEST.stroke_width(2))]))?;
    let bar = |point: &SweepPoint| PathElement::new(point.spread(cost).map(|end| (end, point.flip_mean)), OTHER);
    chart.draw_series(sweep.points.iter().filter(|_| cost == Cost::Time).map(bar))?;
    // Where labels would overlap, the recommended point keeps its own, and then the best trade-offs.
    let mut ranked: Vec<&SweepPoint> = sweep.points.iter().collect();
    ranked.sort_by_key(|&point| (!chosen.is_some_and(|it| std::ptr::eq(it, point)), !sweep.is_best(point, cost)));
    let mut labels: Labels = Labels::default();
    let label = |point| (point, labels.admit(chart.backend_coord(&place(point)), point));
    let labelled: Vec<(&SweepPoint, String)> = ranked.into_iter().map(label).collect();
    chart.draw_series(labelled.into_iter().rev().map(|(point, label)| {
        let dot = Circle::new((0, 0), 4, if sweep.is_best(point, cost) { BEST } else { OTHER }.filled());
        EmptyElement::at(place(point)) + dot + Text::new(label, (8, -17), (FONT, 15))
    }))?;
    chart.draw_series(chosen.map(|point| Circle::new(place(point), 8, CHOSEN.stroke_width(2))))?;
    Ok(())
}

/// The left, right and baseline of each label so far.
#[derive(Default)]
struct Labels(Vec<[i32; 3]>);

impl Labels {
    /// A point's values, or nothing if they would cover an earlier label.
    fn admit(&mut self, (x, y): (i32, i32), point: &SweepPoint) -> String {
        let text: String = point.settings.iter().map(|(_, value)| value.as_str()).collect::<Vec<&str>>().join(", ");
        let end: i32 = x + CHARACTER.0 * text.len() as i32;
        if self.0.iter().any(|&[left, right, line]| x < right && left < end && (line - y).abs() < CHARACTER.1) {
            return String::new();
        }
        self.0.push([x, end, y]);
        text
    }
}
