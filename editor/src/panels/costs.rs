//! Tables of what the parts, meshes and materials cost. Only the rows in sight are drawn.

use std::sync::Arc;

use egui::{Button, Label, Rect, RichText, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, WidgetType, vec2};
use egui_phosphor::regular as icons;
use vgeo_measure::{Column, Costed};

use super::Pane;
use super::planning::{job_button, switch};
use crate::action::Action;
use crate::command::{Command, Commands};
use crate::document::{Key, Member, nth_copy};
use crate::measuring::{Job, TABLES};
use crate::render::Priced;
use crate::state::State;
use crate::ui::{bytes, cells, counted, elided, hint, thousands};

const ROW_HEIGHT: f32 = 17.0;
const SHARES: [f32; 7] = [0.25, 0.14, 0.15, 0.11, 0.1, 0.11, 0.14];
const MEANINGS: [&str; 5] = [
    "Over all its copies. A material leaves out those with no area.",
    "The triangles that the cut gave to a rasteriser.",
    "Those at which it is the nearest surface.",
    "Its share of its container's pages.",
    "Its share of the textures that this view has on the GPU.",
];

#[derive(Clone, Default, PartialEq)]
struct Order {
    /// Otherwise it is by the plan's column, greatest first.
    is_by_name: bool,
    is_reversed: bool,
    search: String,
}

#[derive(Default)]
pub struct Listing {
    order: Order,
    /// Indices into the table.
    rows: Arc<[usize]>,
    /// What those were made from.
    listed: Option<(Arc<Priced>, usize, Column, Order)>,
    /// The table and the row that were clicked.
    lit: Option<(usize, usize)>,
}

pub fn cost_text(column: Column, value: u64) -> String {
    if column.key().contains("bytes") { bytes(value) } else { thousands(value) }
}

impl Listing {
    pub fn show(&mut self, ui: &mut Ui, state: &State, out: &mut Commands) {
        let Some(priced) = state.findings.priced.as_ref().filter(|_| !state.document().objects.is_empty()) else {
            return hint(ui, "Costs are counted once a view rests, and while nothing is compared.");
        };
        self.list(priced, state);
        ui.horizontal(|ui| self.tools(ui, state, out));
        let (table, width) = (priced.costs.tables()[state.plan.costs.table], ui.available_width().min(1100.0) - 10.0);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.spacing_mut().button_padding = vec2(0.0, 0.0);
        cells(ui, (width, ROW_HEIGHT), &SHARES, 2, |ui, nth| self.heading(ui, nth, state, out));
        let rows = self.rows.clone();
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows.len(), |ui, lines| {
            for &index in &rows[lines] {
                let (place, row) = ((state.plan.costs.table, index), &table[index]);
                let is_lit = self.lit == Some(place) && state.plan.costs.is_held && state.primary().is_some();
                if ui.push_id(index, |ui| line(ui, width, row, is_lit)).inner {
                    self.lit = Some(place);
                    look_at(row, priced, state, out);
                }
            }
        });
    }

    fn list(&mut self, priced: &Arc<Priced>, state: &State) {
        let (plan, order) = (state.plan.costs, &self.order);
        let is_listed = |(old, table, column, by): &(Arc<Priced>, usize, Column, Order)| {
            Arc::ptr_eq(old, priced) && (*table, *column, by) == (plan.table, plan.column, order)
        };
        if self.listed.as_ref().is_some_and(is_listed) {
            return;
        }
        let (table, lower) = (priced.costs.tables()[plan.table], order.search.trim().to_lowercase());
        let is_found =
            |row: &Costed| lower.is_empty() || [&row.name, &row.of].iter().any(|it| it.to_lowercase().contains(&lower));
        let mut rows: Vec<_> = (0..table.len()).filter(|&row| is_found(&table[row])).collect();
        match order.is_by_name {
            true => rows.sort_by_cached_key(|&row| table[row].name.to_lowercase()),
            false => rows.sort_by_key(|&row| std::cmp::Reverse(plan.column.of(&table[row]))),
        }
        order.is_reversed.then(|| rows.reverse());
        (self.rows, self.listed) = (rows.into(), Some((priced.clone(), plan.table, plan.column, order.clone())));
    }

    fn tools(&mut self, ui: &mut Ui, state: &State, out: &mut Commands) {
        let plan = state.plan.costs;
        for (table, name) in TABLES.into_iter().enumerate() {
            if ui.selectable_label(plan.table == table, name).clicked() {
                out.plan(move |plan| plan.costs.table = table);
            }
        }
        let label =
            ("Heat map", "Colours the model by the column of numbers that was last sorted by.\nvgeo parts --heat");
        switch(ui, label, plan.shows_heat, |plan, on| plan.costs.shows_heat = on, out);
        let label = ("Follow the view", "Counts again whenever the view rests. Clicking a row holds the table.");
        switch(ui, label, !plan.is_held, |plan, on| plan.costs.is_held = !on, out);
        let meaning = "Writes these rows as CSV into the Capture panel's folder.";
        job_button(ui, ("Save the table", meaning), Some(Job::SaveCosts(self.rows.clone())), out);
        let field = ui.add(TextEdit::singleline(&mut self.order.search).hint_text("Filter").desired_width(110.0));
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Filter"));
        ui.add(Label::new(RichText::new(counted(self.rows.len() as u64, "row")).weak()).truncate());
    }

    fn heading(&mut self, ui: &mut Ui, nth: usize, state: &State, out: &mut Commands) {
        let (column, order) = (nth.checked_sub(2).map(|nth| Column::ALL[nth]), &mut self.order);
        if nth == 1 {
            return drop(ui.weak(if state.plan.costs.table == 0 { "Object" } else { "File" }));
        }
        let is_sorted =
            column.map_or(order.is_by_name, |column| !order.is_by_name && column == state.plan.costs.column);
        let name = column.map_or("Name", Column::heading);
        let caret = if order.is_reversed == order.is_by_name { icons::CARET_DOWN } else { icons::CARET_UP };
        let text =
            if is_sorted { RichText::new(format!("{name} {caret}")).strong() } else { RichText::new(name).weak() };
        let response = ui.add(Button::new(text).frame(false).truncate());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, format!("Sort by {name}")));
        if response.on_hover_text(column.map_or("Its name in the source.", |_| MEANINGS[nth - 2])).clicked() {
            (order.is_by_name, order.is_reversed) = (column.is_none(), is_sorted && !order.is_reversed);
            column.into_iter().for_each(|column| out.plan(move |plan| plan.costs.column = column));
        }
    }
}

/// Says whether it was clicked.
fn line(ui: &mut Ui, width: f32, row: &Costed, is_lit: bool) -> bool {
    let rect = Rect::from_min_size(ui.cursor().min, vec2(width, ROW_HEIGHT));
    let response = ui.interact(rect, ui.id().with("row"), Sense::click());
    response
        .widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_lit, format!("{} of {}", row.name, row.of)));
    if is_lit || response.contains_pointer() {
        let fill = if is_lit { ui.visuals().selection.bg_fill } else { ui.visuals().widgets.inactive.bg_fill };
        ui.painter().rect_filled(rect, 2.0, fill);
    }
    cells(ui, (width, ROW_HEIGHT), &SHARES, 2, |ui, nth| {
        let text = match nth {
            0 | 1 => elided(ui, [&row.name, &row.of][nth], ui.available_width() - 6.0),
            _ => Column::ALL[nth - 2].of(row).map(|value| cost_text(Column::ALL[nth - 2], value)).unwrap_or_default(),
        };
        ui.add(Label::new(RichText::new(text).size(12.0)).truncate());
    });
    response.on_hover_text_at_pointer(format!("{}\n{}\nClick to select and frame it.", row.name, row.of)).clicked()
}

fn look_at(row: &Costed, priced: &Priced, state: &State, out: &mut Commands) {
    let Some((example, key)) = row.example.and_then(|it| Some((it, *priced.keys.get(it.object.index())?))) else {
        return;
    };
    let Some(object) = state.document().objects.get(key) else { return };
    let member = |key: Key| Some(Member { key, copy: nth_copy(object, 0), part: example.part? });
    let member = member(key)
        .filter(|member| member.find(state.document(), &state.sources).is_some() && state.sources.parts(object) > 1);
    out.plan(|plan| plan.costs.is_held = true);
    out.view(move |viewing| {
        viewing.select([key]);
        (viewing.member, viewing.material) = (member, example.material);
    });
    out.push(Command::Inspect(None));
    out.0.extend(example.material.map(|_| Command::Reveal(Pane::Inspector)));
    out.act(Action::FrameSelection);
}
