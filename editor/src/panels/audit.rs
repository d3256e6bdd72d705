//! What an audit of the view found.

use egui::{Color32, Ui};
use vgeo_measure::{Audit, TrueError, heat};

use super::planning::{STALE, form_and_findings, job_button, sentence_in, switch};
use crate::action::Action;
use crate::command::Commands;
use crate::measuring::{AuditMap, Job};
use crate::render::Question;
use crate::state::State;
use crate::ui::{ERROR, GOOD, WARNING, action_button, fact, hint, opaque, ramp, sentence, swatch, thousands};

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    form_and_findings(ui, state, out, [&form, &findings]);
}

fn form(ui: &mut Ui, state: &State, out: &mut Commands) {
    let audited = state.findings.audited.as_ref();
    let fits: bool = audited.is_some_and(|audited| audited.fits(state));
    ui.horizontal_wrapped(|ui| {
        action_button(ui, Action::Audit, state, out);
        let meaning: &str = "Writes the pictures, the maps and the JSON into the Capture panel's folder.";
        job_button(ui, ("Save the audit", meaning), audited.map(|_| Job::SaveAudit), out);
    });
    let Some(audited) = audited else { return };
    let audit: &Audit = &audited.audit;
    if fits {
        let label =
            ("Heat map over the view", "Shows the map that is chosen below, for as long as the view stays as it is.");
        switch(ui, label, state.plan.shows_audit, |plan, on| plan.shows_audit = on, out);
    } else {
        hint(ui, STALE);
    }
    ui.horizontal_wrapped(|ui| {
        for (map, label, meaning) in [
            (AuditMap::Picture, "Picture error", "Where the picture differs from the source's."),
            (AuditMap::Distance, "Surface error", "How far the drawn surface is from the source's, in pixels."),
        ] {
            if ui.radio(state.plan.audit_map == map, label).on_hover_text(meaning).clicked() {
                out.plan(move |plan| plan.audit_map = map);
            }
        }
    });
    let colour = |part: f32| opaque(heat(part));
    let worst = if state.plan.audit_map == AuditMap::Picture {
        ramp(ui, |part| colour(0.55 + 0.45 * part), "off by 16", "by 64 of 255");
        audit.picture.worst_pixel
    } else {
        ramp(ui, colour, "0 px", &format!("{} px, the threshold", audit.threshold_px()));
        swatch(ui, Color32::CYAN, "wrongly culled");
        audit.error.worst_pixel
    };
    let middle = |pixel: [u32; 2]| [0, 1].map(|axis| (pixel[axis] as f32 + 0.5) / audit.shot.options.size[axis] as f32);
    let worst = worst.filter(|_| fits).map(|pixel| Job::Explain(Question::At(middle(pixel))));
    job_button(
        ui,
        ("Explain the worst pixel", "Says what was drawn where the error is greatest, and why."),
        worst,
        out,
    );
    if !fits {
        ui.add(
            egui::Image::new(audited.map(state.plan.audit_map))
                .max_width(ui.available_width())
                .alt_text("The audit's heat map"),
        );
    }
}

fn findings(ui: &mut Ui, state: &State, _: &mut Commands) {
    let Some(audit) = state.findings.audited.as_ref().map(|audited| &audited.audit) else {
        return hint(
            ui,
            "An audit draws the view with and without culls, and counts the pixels that differ. It then \
             measures, at each pixel, how far the drawn surface and the finest level are from each other, and how \
             much their pictures differ.",
        );
    };
    let faults: Vec<String> = audit.faults();
    if faults.is_empty() {
        ui.colored_label(GOOD, "Passed")
    } else {
        ui.colored_label(ERROR, "Failed")
    };
    faults.iter().for_each(|fault| sentence_in(ui, ERROR, &sentence(fault)));
    audit.warnings().iter().for_each(|warning| sentence_in(ui, WARNING, &sentence(warning)));
    let pixels = |count: usize| {
        if audit.is_at_one_threshold() { format!("{} px", thousands(count as u64)) } else { "unknown".to_owned() }
    };
    let TrueError { median, p99, max, samples, .. } = &audit.error;
    fact(
        ui,
        "Wrongly culled",
        "Pixels that the lossless culls change. It must be 0.",
        pixels(audit.wrongly_culled_pixels),
    );
    fact(
        ui,
        "Lost to distances",
        "Pixels that objects' own distances remove, as was asked.",
        pixels(audit.lossy_pixels),
    );
    fact(ui, "Slivers", "Pixels of triangles that face away, which snapping turned over.", pixels(audit.sliver_pixels));
    let metric: &str = audit.shot.options.settings.lod_metric.word();
    fact(ui, "Threshold", "The error that was promised.", format!("{} px, by {metric}", audit.threshold_px()));
    let meaning: String = format!("Of {} samples, in both directions.", thousands(*samples as u64));
    fact(ui, "True error", &meaning, format!("median {median:.2}, p99 {p99:.2}, most {max:.2} px"));
    let meaning =
        "Of the covered pixels, those that differ from the source's by over 16 of 255, with aliasing averaged out.";
    fact(ui, "Pixels off", meaning, format!("{:.1}%", 100.0 * audit.picture.off_share));
    fact(ui, "FLIP", "Its mean over the covered pixels.", format!("{:.4}", audit.picture.flip_covered));
}
