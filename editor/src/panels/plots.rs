//! The last frames, as lines.

use egui::{Color32, Label, RichText, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot, PlotPoints};
use vgeo_frame::Counters;

use crate::state::{Sample, State};
use crate::ui::{ACCENT, CHILD, ERROR, PARENT, SELECTED, hint};

/// The passes that have no colour of their own share the last.
const COLOURS: [Color32; 6] = [ACCENT, SELECTED, CHILD, PARENT, ERROR, Color32::GRAY];

/// A name, and a value for each sample.
type Series = (&'static str, Vec<f64>);

fn each(state: &State, value: impl Fn(&Sample) -> f64) -> Vec<f64> {
    state.samples.iter().map(value).collect()
}

/// The passes that cost most over all the samples, and the rest together.
fn passes(state: &State, last: &Sample) -> Vec<Series> {
    let time = |is_counted: &dyn Fn(&str) -> bool| {
        each(state, |sample| {
            sample.report.passes.iter().filter(|pass| is_counted(pass.0)).map(|pass| f64::from(pass.1)).sum()
        })
    };
    let mut all: Vec<Series> =
        last.report.passes.iter().map(|&(name, _)| (name, time(&|other| other == name))).collect();
    all.sort_by(|one, other| other.1.iter().sum::<f64>().total_cmp(&one.1.iter().sum()));
    all.truncate(COLOURS.len() - 1);
    all.sort_by_key(|(name, _)| *name);
    let rest: Vec<f64> = time(&|name| all.iter().all(|(shown, _)| *shown != name));
    all.push(("others", rest));
    all
}

pub fn show(ui: &mut Ui, state: &State) {
    let Some(last) = state.samples.back() else { return hint(ui, "Plots appear once something is drawn.") };
    let counter = |count: fn(&Counters) -> u64| each(state, |sample| count(&sample.report.counters) as f64);
    let gains = |totals: Vec<f64>| {
        [0.0].into_iter().chain(totals.windows(2).map(|pair| (pair[1] - pair[0]).max(0.0))).collect()
    };
    let plots: [(&str, &str, Vec<Series>); 4] = [
        (
            "Frame, ms",
            "Each frame by the clock, with the GPU's work finished.",
            vec![("frame", each(state, |sample| sample.frame_ms.into()))],
        ),
        ("Passes, ms", "The GPU's time in the passes that cost most.", passes(state, last)),
        (
            "Pages",
            "Pages in the pool, those that the view needs, and those that the cut read.",
            vec![
                ("resident", counter(|counters| counters.pages_resident)),
                ("needed", counter(|counters| counters.pages_needed)),
                ("visited", counter(|counters| counters.pages_visited)),
            ],
        ),
        (
            "Pages a frame",
            "Pages fetched and evicted since the frame before.",
            vec![
                ("fetched", gains(counter(|counters| counters.pages_fetched))),
                ("evicted", gains(counter(|counters| counters.pages_evicted))),
            ],
        ),
    ];
    let columns: usize = if ui.available_width() > ui.available_height() * 2.0 { 4 } else { 2 };
    let height: f32 = ui.available_height() / (4 / columns) as f32 - 4.0;
    ui.spacing_mut().item_spacing.x = 12.0;
    for row in plots.chunks(columns) {
        ui.columns(columns, |uis| {
            for (ui, (title, meaning, series)) in uis.iter_mut().zip(row) {
                ui.strong(*title).on_hover_text(*meaning);
                plot(ui, title, series, last.number, (height - 48.0).max(30.0));
                legend(ui, series);
            }
        });
    }
}

fn legend(ui: &mut Ui, series: &[Series]) {
    ui.spacing_mut().interact_size.y = 12.0;
    ui.spacing_mut().item_spacing = [7.0, 0.0].into();
    ui.horizontal_wrapped(|ui| {
        for ((name, values), colour) in series.iter().zip(COLOURS) {
            let latest: String = format!("{:.2} in the last frame", values.last().copied().unwrap_or(0.0));
            ui.add(Label::new(RichText::new(*name).small().color(colour)).extend()).on_hover_text(latest);
        }
    });
}

/// Two to five lines, at round values.
fn round_marks(GridInput { bounds: (_, top), .. }: GridInput) -> Vec<GridMark> {
    let unit: f64 = 10_f64.powf((top / 5.0).log10().floor());
    let step: f64 = [1.0, 2.0, 5.0, 10.0]
        .map(|times| times * unit)
        .into_iter()
        .find(|step| top / step <= 4.0)
        .unwrap_or(unit * 20.0);
    (0..5)
        .map(|line| GridMark { value: f64::from(line) * step, step_size: top })
        .filter(|mark| mark.value < top * 0.97)
        .collect()
}

fn plot(ui: &mut Ui, title: &str, series: &[Series], last_frame: u64, height: f32) {
    let plot = Plot::new(title).height(height).min_size([20.0, 20.0].into()).include_y(0.0).include_y(3.0);
    let plot = plot.show_axes([false, true]).show_grid([false, true]).grid_color(Color32::from_gray(56));
    let plot =
        plot.y_axis_min_width(24.0).y_grid_spacer(round_marks).y_axis_formatter(|mark, _| format!("{:.0}", mark.value));
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    plot.allow_axis_zoom_drag(false).show(ui, |plot| {
        for ((name, values), colour) in series.iter().zip(COLOURS) {
            let frames = (last_frame + 1 - values.len() as u64..).map(|frame| frame as f64);
            let points: PlotPoints<'_> = frames.zip(values).map(|(frame, value)| [frame, *value]).collect();
            plot.line(Line::new(*name, points).color(colour).width(1.3));
        }
    });
}
