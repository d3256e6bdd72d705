//! Layers, objects and instances. Only the rows in sight are drawn, and instances have no rows in memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Align, Button, Id, Layout, Response, RichText, ScrollArea, TextEdit, Ui, WidgetInfo, WidgetType, vec2};
use egui_phosphor::regular as icons;
use vgeo_container::Location;
use vgeo_scene::{Layer, Model, Object};

use crate::action::Action;
use crate::command::{Command, Commands};
use crate::document::{Document, Key, Member, Sources, name_of, nth_copy, part_name, unused_name};
use crate::state::State;
use crate::ui::{ERROR, action_button, action_icon, counted, elided, hint, icon, text_field, thousands};

const ROW_HEIGHT: f32 = 20.0;

#[derive(Clone, Copy, PartialEq)]
enum Row {
    /// An index into the document's layers.
    Layer(usize),
    Object(Key),
}

#[derive(Default)]
pub struct Outliner {
    search: String,
    /// The object whose instances are listed, and its row.
    unfolded: Option<(Key, usize)>,
    /// Where a run that is selected with Shift starts.
    anchor: Option<usize>,
    rows: Vec<Row>,
    /// The parts whose names match the search, for each source that has any.
    found: BTreeMap<String, Vec<usize>>,
    /// What `rows` and `found` were made from.
    listed: Option<(String, Arc<Document>, Sources)>,
}

fn contains(text: &str, lower: &str) -> bool {
    match text.is_ascii() {
        true => text.as_bytes().windows(lower.len()).any(|part| part.eq_ignore_ascii_case(lower.as_bytes())),
        false => text.to_lowercase().contains(lower),
    }
}

/// Whether the search finds an object by its own name or its layer's.
fn is_named(object: &Object, lower: &str) -> bool {
    lower.is_empty() || contains(&name_of(object), lower) || contains(&object.layer, lower)
}

fn parts_named(sources: &Sources, lower: &str) -> BTreeMap<String, Vec<usize>> {
    let in_source = |source: &str| {
        let container = sources.get(source)?.container()?;
        let parts = (0..container.part_count()).filter(|&part| contains(part_name(container, part), lower));
        let found: Vec<_> = parts.map(|part| part as usize).collect();
        (!found.is_empty()).then(|| (source.to_owned(), found))
    };
    sources.names().filter(|_| !lower.is_empty()).filter_map(in_source).collect()
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, state: &State, out: &mut Commands) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 1.0;
                ui.spacing_mut().button_padding.x = 3.0;
                action_icon(ui, Action::Isolate, icons::CROSSHAIR, state, out);
                if icon(ui, icons::STACK_PLUS, "New layer, holding the selection").clicked() {
                    new_layer(state, out);
                }
                action_icon(ui, Action::Add, icons::PLUS, state, out);
                let field: Response =
                    ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY));
                ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Search"));
            });
        });
        self.list(state.document(), &state.sources);
        if self.rows.is_empty() {
            return hint(
                ui,
                if state.document().objects.is_empty() { "The scene is empty." } else { "Nothing matches." },
            );
        }
        let unfolded = self.unfolded.and_then(|(key, row)| Some((key, row, state.document().objects.get(key)?)));
        let (after, instances): (usize, usize) =
            unfolded.map_or((0, 0), |(_, row, object)| (row, self.listed_instances(object, state)));
        ui.spacing_mut().item_spacing = vec2(0.0, 1.0);
        ui.spacing_mut().button_padding.x = 3.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            self.rows.len() + instances,
            |ui, lines| {
                for line in lines {
                    let size = vec2(ui.available_width(), ROW_HEIGHT);
                    ui.push_id(line, |ui| {
                        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
                            ui.set_min_size(size);
                            match unfolded.filter(|_| (after + 1..=after + instances).contains(&line)) {
                                Some((key, _, object)) => instance(
                                    ui,
                                    key,
                                    object,
                                    self.nth_listed(object, line - after - 1, state),
                                    state,
                                    out,
                                ),
                                None => self.row(ui, if line > after { line - instances } else { line }, state, out),
                            }
                        });
                    });
                }
            },
        );
    }

    /// The parts to list, of an object that the search found by their names alone.
    fn found_in(&self, object: &Object) -> Option<&Vec<usize>> {
        let (lower, ..) = self.listed.as_ref()?;
        self.found.get(&object.source).filter(|_| !is_named(object, lower))
    }

    fn listed_instances(&self, object: &Object, state: &State) -> usize {
        let some: Option<u128> = self.found_in(object).map(|found| found.len() as u128 * object.copies());
        some.unwrap_or_else(|| state.sources.parts(object)) as usize
    }

    /// Which of an object's instances is at this place in its list.
    fn nth_listed(&self, object: &Object, place: usize, state: &State) -> usize {
        match self.found_in(object).zip(state.sources.get(&object.source).and_then(Model::container)) {
            Some((found, container)) => {
                place / found.len() * container.part_count() as usize + found[place % found.len()]
            }
            None => place,
        }
    }

    /// Lists the rows again only if a name, a layer, a source or the search has changed, which moving an object does not.
    fn list(&mut self, document: &Arc<Document>, sources: &Sources) {
        let lower: String = self.search.trim().to_lowercase();
        let is_current: bool = self.listed.as_ref().is_some_and(|(searched, old, old_sources)| {
            let filed = |object: &Object| (object.name.clone(), object.layer.clone(), object.source.clone());
            let mut changed = document.objects.differences(&old.objects);
            *searched == lower
                && old_sources == sources
                && old.layers.keys().eq(document.layers.keys())
                && changed.all(|key| old.objects.get(key).map(filed) == document.objects.get(key).map(filed))
        });
        if !is_current {
            let matches = |text: &str| lower.is_empty() || contains(text, &lower);
            let mut members: BTreeMap<&str, Vec<Row>> =
                document.layers.keys().map(|name| (name.as_str(), Vec::new())).collect();
            self.rows.clear();
            self.found = parts_named(sources, &lower);
            let mut first_by_instance: Option<Key> = None;
            for (key, object) in document.objects.iter() {
                if !is_named(object, &lower) {
                    if !self.found.contains_key(&object.source) {
                        continue;
                    }
                    first_by_instance = first_by_instance.or((sources.parts(object) > 1).then_some(key));
                }
                members.get_mut(object.layer.as_str()).unwrap_or(&mut self.rows).push(Row::Object(key));
            }
            for (index, (_, rows)) in
                members.into_iter().enumerate().filter(|(_, (name, rows))| matches(name) || !rows.is_empty())
            {
                self.rows.push(Row::Layer(index));
                self.rows.extend(rows);
            }
            let row_of = |key: Key| self.rows.iter().position(|row| *row == Row::Object(key));
            let is_new: bool = self.listed.as_ref().is_none_or(|(searched, ..)| *searched != lower);
            let unfolded: Option<Key> = first_by_instance.filter(|_| is_new).or(self.unfolded.map(|(key, _)| key));
            (self.unfolded, self.anchor) = (unfolded.and_then(|key| Some((key, row_of(key)?))), None);
        }
        self.listed = Some((lower, document.clone(), sources.clone()));
    }

    fn row(&mut self, ui: &mut Ui, index: usize, state: &State, out: &mut Commands) {
        let document: &Document = state.document();
        match self.rows[index] {
            Row::Layer(nth) => {
                document.layers.iter().nth(nth).into_iter().for_each(|(name, it)| layer(ui, name, it, state, out))
            }
            Row::Object(key) => {
                document.objects.get(key).into_iter().for_each(|object| self.object(ui, index, key, object, state, out))
            }
        }
    }

    fn object(&mut self, ui: &mut Ui, index: usize, key: Key, object: &Object, state: &State, out: &mut Commands) {
        if eye(ui, object.hidden, &name_of(object)) {
            out.edit("Hide", move |document| {
                document.objects.get_mut(key).into_iter().for_each(|object| object.hidden ^= true)
            });
        }
        if object.locked && icon(ui, icons::LOCK_SIMPLE, &format!("Unlock {}", name_of(object))).clicked() {
            out.edit("Unlock", move |document| _ = document.objects.get_mut(key).map(|object| object.locked = false));
        }
        let instances: u64 = state.sources.parts(object) as u64;
        let missing: Option<&str> = state.sources.why_missing(&object.source);
        let is_unfolded: bool = self.unfolded.is_some_and(|(other, _)| other == key);
        let response: Response = ui
            .with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add_space(if object.layer.is_empty() { 0.0 } else { 10.0 });
                let caret: &str = if is_unfolded { icons::CARET_DOWN } else { icons::CARET_RIGHT };
                if instances < 2 {
                    ui.add_space(19.0);
                } else if icon(ui, caret, &format!("Instances of {}", name_of(object))).clicked() {
                    self.unfolded = (!is_unfolded).then_some((key, index));
                }
                let is_shown: bool =
                    state.viewing.isolated.as_ref().map_or(!object.hidden, |shown| shown.contains(&key));
                let count = if instances > 1 { thousands(instances) } else { String::new() };
                let is_selected = state.viewing.selection.contains(&key) && state.viewing.member.is_none();
                named(ui, (&name_of(object), &count), is_selected, |name| match name {
                    name if missing.is_some() => name.color(ERROR),
                    name if !is_shown => name.weak(),
                    name => name,
                })
            })
            .inner
            .on_hover_text(missing.map_or_else(
                || {
                    format!(
                        "{}\n{}\n{}",
                        name_of(object),
                        Location::new(&object.source),
                        counted(instances, "instance")
                    )
                },
                str::to_owned,
            ));
        let modifiers = ui.input(|input| input.modifiers);
        if let Some(anchor) = self.anchor.filter(|_| response.clicked() && modifiers.shift) {
            let run = self.rows[anchor.min(index)..=anchor.max(index)].iter();
            let keys: Vec<Key> =
                run.filter_map(|row| if let Row::Object(key) = row { Some(*key) } else { None }).collect();
            out.view(|viewing| viewing.select(keys));
        } else if response.clicked()
            || response.secondary_clicked()
                && (!state.viewing.selection.contains(&key) || state.viewing.member.is_some())
        {
            self.anchor = Some(index);
            out.view(
                move |viewing| if modifiers.command { viewing.toggle_selected(key) } else { viewing.select([key]) },
            );
        }
        if response.double_clicked() {
            out.act(Action::FrameSelection);
        }
        response.context_menu(|ui| {
            let actions = [
                Action::FrameSelection,
                Action::Isolate,
                Action::Duplicate,
                Action::MakeGrid,
                Action::Upright,
                Action::Drop,
                Action::Lock,
                Action::Delete,
            ];
            actions.into_iter().for_each(|action| action_button(ui, action, state, out));
        });
    }
}

/// A row's button, with as much of its name as fits beside a count.
fn named(
    ui: &mut Ui,
    (name, count): (&str, &str),
    is_selected: bool,
    style: impl Fn(RichText) -> RichText,
) -> Response {
    let shown = elided(ui, name, ui.available_width() - 14.0 - 6.5 * count.len() as f32);
    let button = Button::selectable(is_selected, style(shown.into())).right_text(RichText::new(count).small());
    let response = wide(ui, button);
    response.widget_info(|| {
        WidgetInfo::selected(WidgetType::Button, true, is_selected, format!("{name} {count}").trim_end())
    });
    response
}

fn wide(ui: &mut Ui, button: Button<'_>) -> Response {
    ui.add(button.truncate().min_size(vec2(ui.available_width(), 0.0)))
}

fn eye(ui: &mut Ui, hidden: bool, name: &str) -> bool {
    let (glyph, verb): (&str, &str) = if hidden { (icons::EYE_SLASH, "Show") } else { (icons::EYE, "Hide") };
    icon(ui, glyph, &format!("{verb} {name}")).clicked()
}

fn new_layer(state: &State, out: &mut Commands) {
    let keys = state.viewing.selection.clone();
    out.edit("New layer", move |document| {
        let name: String = unused_name("layer 1", |name| document.layers.contains_key(name));
        document.each(&keys, |object| object.layer.clone_from(&name));
        document.layers.insert(name, Layer::default());
    });
}

fn layer(ui: &mut Ui, name: &str, layer: &Layer, state: &State, out: &mut Commands) {
    let own: String = name.to_owned();
    if eye(ui, layer.hidden, &format!("layer {name}")) {
        return out.edit("Hide a layer", move |document| document.layers.entry(own).or_default().hidden ^= true);
    }
    let title: RichText = RichText::new(format!("{} {name}", icons::STACK)).strong();
    let button: Button<'_> = Button::selectable(false, title).right_text(egui::Atom::default());
    let response: Response = ui.with_layout(Layout::left_to_right(Align::Center), |ui| wide(ui, button)).inner;
    if response.clicked() {
        let members = state.document().objects.iter().filter(|(_, object)| object.layer == name);
        let keys: Vec<Key> = members.map(|(key, _)| key).collect();
        out.view(|viewing| viewing.select(keys));
    }
    let response: Response = response.on_hover_text("Click to select its objects; right-click to rename or remove it.");
    egui::Popup::context_menu(&response).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_width(220.0);
        let renamed: Option<String> =
            text_field(ui, "Layer name", "An existing name joins the two layers.", Id::new(("layer", name)), name);
        if renamed.is_some() || ui.button("Remove the layer, keeping its objects").clicked() {
            out.edit("Change a layer", move |document| document.rename_layer(&own, renamed.as_deref()));
            ui.close();
        }
    });
}

fn instance(ui: &mut Ui, key: Key, object: &Object, nth: usize, state: &State, out: &mut Commands) {
    let Some(container) = state.sources.get(&object.source).and_then(|model| model.container()) else { return };
    let parts = container.part_count() as usize;
    let (copy, index) = (nth_copy(object, nth / parts), (nth % parts) as u32);
    let (member, nth) = (Member { key, copy, part: index }, copy * parts + index as usize);
    let hidden = member.is_hidden(object, container);
    let inspected = state.inspection.as_ref().and_then(|it| it.subject.member());
    let is_lit = state.viewing.member.or(inspected) == Some(member);
    let name: String = format!("#{} {}", thousands(nth as u64), part_name(container, index));
    if eye(ui, hidden, name.trim_end()) {
        out.hide_member(member, !hidden);
    }
    let inner = ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.add_space(34.0);
        named(ui, (name.trim_end(), ""), is_lit, RichText::weak)
    });
    if inner.inner.on_hover_text(format!("{name}\nClick to select and frame it.")).clicked() {
        out.view(move |viewing| viewing.select_member(member));
        out.push(Command::Inspect(None));
        out.act(Action::FrameSelection);
    }
}
