//! What a container says of itself, and what the validator says of it.

use std::sync::Arc;

use egui::{Align2, FontId, Rect, Sense, Ui, vec2};
use vgeo_container::{Container, Level, Summary};

use crate::command::{Command, Commands};
use crate::render::Lines;
use crate::state::{State, file_name};
use crate::ui::{ERROR, GOOD, WARNING, bytes, counted, fact, heat, hint, point, section, thousands};

/// Of defects and of stuck groups.
const MOST_LISTED: usize = 20;

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    let object = state.primary().or_else(|| state.document().objects.iter().next());
    let Some((source, model)) =
        object.and_then(|(_, object)| Some((&object.source, state.sources.get(&object.source)?)))
    else {
        return hint(ui, "Select an object to see its container.");
    };
    let Some(container) = model.container() else {
        return hint(ui, "A terrain has no container: its tiles are made as the view needs them.");
    };
    if state.sources.previewed().any(|previewed| previewed == source) {
        return hint(ui, "Its container is still being built.");
    }
    let summary: &Summary = container.summary();
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.add(egui::Label::new(egui::RichText::new(file_name(source)).strong()).truncate())
        .on_hover_text(container.name());
    validator(ui, container, state, out);
    section(ui, "Triangles by level", |ui| levels(ui, &summary.levels));
    section(ui, "Header", |ui| {
        for (name, meaning, count) in [
            ("Triangles", "Of the source, with each instance counted.", summary.source_triangles),
            ("Unique", "Triangles, with each mesh counted once.", summary.unique_triangles),
            ("Root triangles", "In the coarsest cut.", summary.root_triangles),
            ("Clusters", "Of all levels.", summary.clusters),
            ("Groups", "Of all levels.", summary.groups),
            ("Pages", "Units of streaming, of at most 64 KiB decoded.", summary.pages),
            ("Meshes", "Each has a DAG of its own.", container.meshes().len() as u64),
            ("Placements", "The source's instances of those meshes.", summary.instances),
            ("Materials", "That clusters name.", container.materials().len() as u64),
            ("Textures", "Each with its mips.", container.textures().len() as u64),
        ] {
            fact(ui, name, meaning, thousands(count));
        }
        fact(ui, "Size", "Of the file.", bytes(summary.bytes));
        fact(
            ui,
            "Bounds",
            "The least and greatest corner, in the source's world.",
            summary.bounds.map(point).join("\n"),
        );
        fact(ui, "Hash", "It follows from every byte of the file.", format!("{:016x}", container.content_hash()));
        summary.warnings.iter().take(MOST_LISTED).for_each(|warning| _ = ui.colored_label(WARNING, warning));
    });
    section(ui, "Stuck groups", |ui| {
        if summary.stuck.is_empty() {
            return hint(ui, "No group stuck.");
        }
        let (kind, mut on): (Lines, bool) = (Lines::StuckGroups, state.viewing.lines.contains(&Lines::StuckGroups));
        if ui.checkbox(&mut on, format!("Show {} on the model", counted(summary.stuck.len() as u64, "group"))).changed()
        {
            out.view(move |viewing| _ = if on { viewing.lines.insert(kind) } else { viewing.lines.remove(&kind) });
        }
        for stuck in summary.stuck.iter().take(MOST_LISTED) {
            hint(
                ui,
                &format!("Level {}, {}: {}", stuck.level, counted(stuck.triangles.into(), "triangle"), stuck.reason),
            );
        }
    });
}

fn validator(ui: &mut Ui, container: &Arc<Container>, state: &State, out: &mut Commands) {
    let validation = state.validations.iter().find(|(other, _)| other.as_ptr() == Arc::as_ptr(container));
    let findings: Option<&Option<Vec<String>>> = validation.map(|(_, findings)| findings);
    ui.horizontal_wrapped(|ui| {
        let button = ui.add_enabled(!matches!(findings, Some(None)), egui::Button::new("Validate"));
        if button.on_hover_text("Reads every page, and checks every rule of the format.").clicked() {
            out.push(Command::Validate(container.clone()));
        }
        findings.map(|findings| match findings {
            None => ui.weak("Reading every page…"),
            Some(defects) if defects.is_empty() => ui.colored_label(GOOD, "No defects."),
            Some(defects) => ui.colored_label(ERROR, counted(defects.len() as u64, "defect")),
        });
    });
    findings.into_iter().flatten().flatten().take(MOST_LISTED).for_each(|defect| _ = ui.colored_label(ERROR, defect));
}

/// On a logarithmic scale, where levels that each halve make a straight stair.
fn levels(ui: &mut Ui, levels: &[Level]) {
    let height = |level: &Level| (level.triangles as f32 + 1.0).ln();
    let tallest: f32 = levels.iter().map(height).fold(1.0, f32::max);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(1.0), 78.0), Sense::hover());
    let (step, floor): (f32, f32) = (rect.width() / levels.len().max(1) as f32, rect.max.y - 14.0);
    for (index, level) in levels.iter().enumerate() {
        let left: f32 = rect.min.x + step * index as f32;
        let bar = Rect::from_x_y_ranges(left..=left + step * 0.85, floor - height(level) / tallest * 62.0..=floor);
        ui.painter().rect_filled(bar, 1.0, heat(index as f32 / 12.0));
        if index.is_multiple_of((16.0 / step).ceil().max(1.0) as usize) {
            ui.painter().text(
                bar.center_bottom() + vec2(0.0, 1.0),
                Align2::CENTER_TOP,
                index,
                FontId::proportional(10.0),
                ui.visuals().weak_text_color(),
            );
        }
    }
    if let [finest, .., coarsest] = levels {
        ui.small(format!("From {} to {}, on a log scale.", thousands(finest.triangles), thousands(coarsest.triangles)));
    }
    let index: Option<usize> = response.hover_pos().map(|at| ((at.x - rect.min.x) / step) as usize);
    if let Some((index, level)) = index.and_then(|index| Some((index, levels.get(index)?))) {
        let counts = [(level.triangles, "triangle"), (level.clusters, "cluster"), (level.pages, "page")];
        response.on_hover_text_at_pointer(format!(
            "Level {index}: {}",
            counts.map(|(count, noun)| counted(count, noun)).join(", ")
        ));
    }
}
