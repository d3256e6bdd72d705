//! The last frames, as lines.

use egui::{Color32, RichText, Ui};
use egui_plot::{Line, Plot, PlotPoints};

use crate::state::{Sample, State};
use crate::ui::{ACCENT, CHILD, ERROR, FROZEN, GOOD, PARENT, SELECTED, hint};

const COLOURS: [Color32; 8] = [ACCENT, SELECTED, CHILD, PARENT, ERROR, GOOD, FROZEN, Color32::GRAY];

/// A name, and a value for each sample given the one before it.
type Series<'a> = (&'a str, Box<dyn Fn(&Sample, &Sample) -> f64 + 'a>);

pub fn show(ui: &mut Ui, state: &State) {
    let Some(last) = state.samples.back() else { return hint(ui, "Plots appear once something is drawn.") };
    let pass = |name: &'static str| -> Series<'_> {
        (
            name,
            Box::new(move |_, now| {
                now.report.passes.iter().find(|pass| pass.0 == name).map_or(0.0, |pass| pass.1.into())
            }),
        )
    };
    let gained = |count: fn(&vgeo_frame::Counters) -> u64| -> Box<dyn Fn(&Sample, &Sample) -> f64> {
        Box::new(move |before, now| count(&now.report.counters).saturating_sub(count(&before.report.counters)) as f64)
    };
    let plots: [(&str, &str, Vec<Series<'_>>); 4] = [
        (
            "Frame, ms",
            "Each frame by the clock, with the GPU's work finished.",
            vec![("frame", Box::new(|_, now| now.frame_ms.into()))],
        ),
        ("Passes, ms", "The GPU's time in each pass.", last.report.passes.iter().map(|(name, _)| pass(name)).collect()),
        (
            "Pages",
            "Pages in the pool, those that the view needs, and those that the cut read.",
            vec![
                ("resident", Box::new(|_, now| now.report.counters.pages_resident as f64)),
                ("needed", Box::new(|_, now| now.report.counters.pages_needed as f64)),
                ("visited", Box::new(|_, now| now.report.counters.pages_visited as f64)),
            ],
        ),
        (
            "Pages a frame",
            "Pages fetched and evicted since the frame before.",
            vec![
                ("fetched", gained(|counters| counters.pages_fetched)),
                ("evicted", gained(|counters| counters.pages_evicted)),
            ],
        ),
    ];
    let columns: usize = if ui.available_width() > ui.available_height() * 2.0 { 4 } else { 2 };
    let height: f32 = ui.available_height() / (4 / columns) as f32 - 4.0;
    for row in plots.chunks(columns) {
        ui.columns(columns, |uis| {
            for (ui, (title, meaning, series)) in uis.iter_mut().zip(row) {
                let top: f32 = ui.cursor().top();
                ui.strong(*title).on_hover_text(*meaning);
                ui.scope(|ui| {
                    ui.spacing_mut().interact_size.y = 12.0;
                    ui.spacing_mut().item_spacing.y = 0.0;
                    ui.horizontal_wrapped(|ui| {
                        for ((name, _), colour) in series.iter().zip(COLOURS.iter().cycle()) {
                            ui.add(egui::Label::new(RichText::new(*name).small().color(*colour)).extend());
                        }
                    });
                });
                plot(ui, title, series, state, (height - (ui.cursor().top() - top)).max(30.0));
            }
        });
    }
}

fn plot(ui: &mut Ui, title: &str, series: &[Series<'_>], state: &State, height: f32) {
    let samples = &state.samples;
    let plot =
        Plot::new(title).height(height).include_y(0.0).include_y(1.0).show_axes([false, true]).show_grid([false, true]);
    let plot = plot.min_size([20.0, 20.0].into()).y_axis_min_width(26.0).grid_spacing(14.0..=40.0);
    plot.allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .show(ui, |plot| {
            for ((name, value), colour) in series.iter().zip(COLOURS.iter().cycle()) {
                let befores = samples.front().into_iter().chain(samples);
                let points = befores.zip(samples).map(|(before, now)| [now.number as f64, value(before, now)]);
                plot.line(Line::new(*name, points.collect::<PlotPoints<'_>>()).color(*colour).width(1.3));
            }
        });
}
