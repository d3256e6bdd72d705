//! Why something was drawn or culled.

use egui::{CollapsingHeader, RichText, Ui};
use egui_phosphor::regular as icons;
use vgeo_measure::{Decision, Explanation};
use vgeo_scene::Mode;

use super::planning::{STALE, job_button, sentence_in};
use crate::action::Action;
use crate::command::Commands;
use crate::measuring::Job;
use crate::render::Question;
use crate::state::State;
use crate::ui::{GOOD, WARNING, action_button, hint};

const HOW: &str = "Freeze the cut, move away, and click where something is missing. Or, with Explain on, click any \
                   pixel. The numbers are those that the GPU's own tests worked with.";

pub fn show(ui: &mut Ui, state: &State, out: &mut Commands) {
    ui.horizontal_wrapped(|ui| offer(ui, state, out));
    let Some(explained) = &state.findings.explained else { return hint(ui, HOW) };
    let explanation: &Explanation = &explained.explanation;
    if !explained.fits(state) {
        hint(ui, STALE);
    }
    sentence_in(ui, ui.visuals().strong_text_color(), &explanation.summary);
    ui.spacing_mut().item_spacing.y = 2.0;
    for (nth, chain) in explanation.chains.iter().enumerate() {
        let is_drawn: bool = chain.verdict == "drawn";
        let title =
            RichText::new(format!("{}: {}", chain.title, chain.outcome())).color(if is_drawn { GOOD } else { WARNING });
        // The test that ended a chain is the answer, so it shows while the rest is folded.
        let passed = CollapsingHeader::new(title)
            .id_salt((nth, chain.cluster))
            .default_open(explanation.chains.len() == 1 && is_drawn);
        passed.show(ui, |ui| chain.decisions.iter().filter(|it| it.passed).for_each(|it| decision(ui, it)));
        ui.indent(nth, |ui| chain.decisions.iter().filter(|it| !it.passed).for_each(|it| decision(ui, it)));
    }
}

fn decision(ui: &mut Ui, Decision { passed, sentence, .. }: &Decision) {
    let (glyph, colour) =
        if *passed { (icons::CHECK, ui.visuals().weak_text_color()) } else { (icons::X, ui.visuals().text_color()) };
    sentence_in(ui, colour, &format!("{glyph} {sentence}"));
}

fn offer(ui: &mut Ui, state: &State, out: &mut Commands) {
    [Action::ExplainTool, Action::FreezeCut].into_iter().for_each(|action| action_button(ui, action, state, out));
    let mut shown: bool = state.viewing.mode == Mode::Culled;
    if ui.checkbox(&mut shown, "Show culled clusters").on_hover_text(Mode::Culled.meaning()).changed() {
        out.view(move |viewing| viewing.mode = if shown { Mode::Culled } else { Mode::Shaded });
    }
    let objects = state.primary().map(|_| Job::Explain(Question::Objects(state.viewing.selection.clone())));
    job_button(
        ui,
        ("The selection", "Explains the selected objects: how each of their instances fared."),
        objects,
        out,
    );
    let inspected = state.inspection.as_ref().filter(|it| it.transform(state).is_some()).map(|it| &it.subject);
    let cluster = inspected.map(|it| Job::Explain(Question::Cluster((it.instance, it.page, it.cluster))));
    job_button(ui, ("The inspected cluster", "Explains the cluster that the Inspector shows."), cluster, out);
}
