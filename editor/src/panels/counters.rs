//! The funnel from instances to triangles, and every counter.

use egui::{Align, Color32, Label, Layout, Rect, RichText, Sense, Sides, Ui, vec2};
use vgeo_frame::Counters;

use crate::state::State;
use crate::ui::{ACCENT, GOOD, WARNING, bytes, hint, section, thousands};

const ROW_HEIGHT: f32 = 16.0;

/// A stage of a funnel: its name, what it means, and how many it took.
type Test = (&'static str, &'static str, u64);

fn meaning(name: &str) -> &'static str {
    Counters::MEANINGS.iter().find(|(known, _)| *known == name).map_or("", |(_, meaning)| meaning)
}

pub fn show(ui: &mut Ui, state: &State) {
    let Some(report) = state.report().filter(|report| report.counters.instances_total > 0) else {
        return hint(ui, "Counters appear once something is drawn.");
    };
    let counters: &Counters = &report.counters;
    report
        .warnings()
        .iter()
        .for_each(|warning| _ = ui.colored_label(WARNING, format!("The picture is coarser than asked: {warning}.")));
    ui.spacing_mut().item_spacing = vec2(18.0, 2.0);
    if ui.available_width() > 520.0 {
        ui.columns_const(|[left, right]| {
            instances(left, counters);
            clusters(right, counters, report.threshold_used);
        });
    } else {
        instances(ui, counters);
        clusters(ui, counters, report.threshold_used);
    }
    ui.spacing_mut().item_spacing.x = 6.0;
    if !report.shadow_views.is_empty() {
        section(ui, "Shadow views", |ui| {
            for (nth, view) in (1..).zip(report.shadow_views.iter().rev()) {
                let ([width, height], counters) = (view.size, &view.counters);
                let drawn = format!(
                    "{} clusters, {} triangles",
                    thousands(counters.clusters_drawn),
                    thousands(counters.triangles_drawn)
                );
                let meaning = format!("Its texels are {} wide. overlay.shadow_view={nth} shows its cut.", view.texel);
                total(ui, &format!("{nth}: {width}×{height}"), &meaning, drawn);
            }
        });
    }
    section(ui, "All counters", |ui| {
        let all: Vec<(&str, u64)> = counters.entries().collect();
        let columns: usize = ((ui.available_width() / 220.0) as usize).clamp(1, 6);
        ui.spacing_mut().item_spacing.x = 18.0;
        ui.columns(columns, |uis| {
            for (ui, entries) in uis.iter_mut().zip(all.chunks(all.len().div_ceil(columns))) {
                for &(name, count) in entries {
                    total(
                        ui,
                        name,
                        meaning(name),
                        if name.contains("bytes") { bytes(count) } else { thousands(count) },
                    );
                }
            }
        });
    });
}

fn instances(ui: &mut Ui, counters: &Counters) {
    let mut tests: Vec<Test> = vec![
        ("hidden", meaning("instances_masked"), counters.instances_masked),
        ("frustum", meaning("instances_outside"), counters.instances_outside),
        ("distance", meaning("culled_distance"), counters.culled_distance),
        ("occlusion", meaning("instances_occluded"), counters.instances_occluded),
    ];
    let far: [Test; 2] = [
        ("horizon", meaning("culled_horizon"), counters.culled_horizon),
        ("impostor", meaning("instances_far"), counters.instances_far),
    ];
    tests.extend(far.into_iter().filter(|test| test.2 > 0));
    let rest: u64 = counters
        .instances_total
        .saturating_sub(tests.iter().map(|test| test.2).sum::<u64>() + counters.instances_drawn);
    tests.push(("no cluster", "Instances that passed those tests, and then had every cluster culled.", rest));
    funnel(
        ui,
        ("Instances", meaning("instances_total")),
        &tests,
        (meaning("instances_drawn"), counters.instances_drawn),
    );
    total(ui, "pages needed", meaning("pages_needed"), thousands(counters.pages_needed));
    total(ui, "pages resident", meaning("pages_resident"), thousands(counters.pages_resident));
}

fn clusters(ui: &mut Ui, counters: &Counters, threshold_px: f32) {
    let occluded: u64 = counters.culled_occlusion.saturating_sub(counters.instances_occluded);
    let tests: [Test; 4] = [
        ("sphere", meaning("culled_sphere"), counters.culled_sphere),
        ("box", meaning("culled_box"), counters.culled_box),
        ("back face", meaning("culled_backface"), counters.culled_backface),
        ("occlusion", "Subtrees and clusters that the second phase found hidden.", occluded),
    ];
    let tested: &str = "Clusters drawn, and clusters and subtrees removed. A whole subtree counts as one.";
    funnel(ui, ("Clusters", tested), &tests, (meaning("clusters_drawn"), counters.clusters_drawn));
    total(ui, "triangles drawn", "The triangles of the clusters drawn.", thousands(counters.triangles_drawn));
    total(ui, "clusters clamped", meaning("clamped"), thousands(counters.clamped));
    let used: String = if threshold_px == f32::MAX { "roots only".to_owned() } else { format!("{threshold_px:.2} px") };
    total(ui, "threshold used", "The error that this cut allows; it rises when pages or lists run short.", used);
}

fn total(ui: &mut Ui, name: &str, meaning: &str, value: String) {
    Sides::new().height(ROW_HEIGHT).show(
        ui,
        |ui| ui.weak(name).on_hover_text(meaning),
        |ui| ui.label(value).on_hover_text(meaning),
    );
}

fn funnel(ui: &mut Ui, (name, meaning): (&str, &str), tests: &[Test], (kept_meaning, kept): (&str, u64)) {
    let all: u64 = kept + tests.iter().map(|test| test.2).sum::<u64>();
    let part = |count: u64| count as f32 / all.max(1) as f32;
    stage(ui, RichText::new(name).strong(), meaning, thousands(all), [1.0, 1.0], ACCENT);
    let mut left: u64 = all;
    for &(test, meaning, taken) in tests {
        left -= taken;
        let count: String = if taken == 0 { "0".to_owned() } else { format!("−{}", thousands(taken)) };
        stage(
            ui,
            RichText::new(test).weak(),
            meaning,
            count,
            [part(left), part(left + taken)],
            ACCENT.gamma_multiply(0.5),
        );
    }
    stage(ui, RichText::new("drawn").strong(), kept_meaning, thousands(kept), [part(kept); 2], GOOD);
}

/// A bar of what is left, and after it what this stage took.
fn stage(ui: &mut Ui, name: RichText, meaning: &str, count: String, [left, before]: [f32; 2], colour: Color32) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    let bar: Rect = Rect::from_x_y_ranges(
        rect.min.x + 70.0..=(rect.max.x - 72.0).max(rect.min.x + 70.0),
        rect.y_range().shrink(3.5),
    );
    let span = |from: f32, to: f32| Rect::from_min_max(bar.lerp_inside([from, 0.0]), bar.lerp_inside([to, 1.0]));
    ui.painter().rect_filled(bar, 1.0, ui.visuals().extreme_bg_color);
    for (span, colour) in
        [(span(0.0, left), colour), (span(left, before), WARNING)].into_iter().filter(|(span, _)| span.is_positive())
    {
        ui.painter().rect_filled(span, 1.0, colour);
    }
    for (text, layout) in
        [(name, Layout::left_to_right(Align::Center)), (count.into(), Layout::right_to_left(Align::Center))]
    {
        ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(layout)).add(Label::new(text)).on_hover_text(meaning);
    }
    response.on_hover_text(meaning);
}
