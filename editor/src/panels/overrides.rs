//! The overrides that the selection follows, each with the level that it comes from.

use egui::{Button, Checkbox, Response, RichText, Ui};
use egui_phosphor::regular as icons;
use glam::DVec3;
use vgeo_scene::{CustomBounds, Level, Object, Overrides};

use crate::command::Commands;
use crate::document::Document;
use crate::state::State;
use crate::ui::{ACCENT, choice, drag, hint, icon, row, vector};

/// The level that edits go to, where the user has chosen one.
#[derive(Default)]
pub struct Editing(Option<Level>);

type Field<T> = fn(&mut Overrides) -> &mut Option<T>;

const SWITCHES: [(&str, &str, Field<bool>, bool); 6] = [
    (
        "Always visible",
        "No test removes its instances; their clusters are still culled.",
        |it| &mut it.always_visible,
        false,
    ),
    ("Culling", "Off switches every cull off for it.", |it| &mut it.culling, true),
    ("Streaming", "Off keeps it from asking for pages.", |it| &mut it.streaming, true),
    ("Never unload", "Its pages stay once loaded.", |it| &mut it.never_unload, false),
    ("Pinned", "All its pages are loaded, and stay.", |it| &mut it.pinned, false),
    ("Protected", "An application updates it on every tick, seen or not.", |it| &mut it.protected, false),
];

fn name_of(level: Level) -> &'static str {
    match level {
        Level::Object => "object",
        Level::Layer => "layer",
        Level::Scene | Level::Global => "scene",
    }
}

struct Levels<'a> {
    state: &'a State,
    /// The first that sets a value wins.
    all: Vec<(Level, Overrides)>,
    editing: Level,
}

pub fn show(ui: &mut Ui, state: &State, editing: &mut Editing, out: &mut Commands) {
    let (document, object): (&Document, Option<&Object>) =
        (state.document(), state.primary().map(|(_, object)| object));
    let all = [
        object.map(|object| (Level::Object, object.overrides.clone())),
        object
            .and_then(|object| document.layers.get(&object.layer))
            .map(|layer| (Level::Layer, layer.overrides.clone())),
        Some((Level::Scene, document.overrides.clone())),
    ];
    let all: Vec<(Level, Overrides)> = all.into_iter().flatten().collect();
    let has = |level: &Level| all.iter().any(|(other, _)| other == level);
    let chosen: Level = editing.0.filter(has).unwrap_or(all[0].0);
    ui.horizontal_wrapped(|ui| {
        ui.weak("Set on the");
        for level in [Level::Object, Level::Layer, Level::Scene] {
            let button: Response = ui.add_enabled(has(&level), Button::new(name_of(level)).selected(level == chosen));
            if button.on_hover_text("The object wins over its layer, and the layer over the scene.").clicked() {
                editing.0 = Some(level);
            }
        }
    });
    let mut levels = Levels { state, all, editing: chosen };
    for (name, meaning, field, usual) in SWITCHES {
        levels.row(ui, (name, meaning), field, usual, out, |ui, _, mut on| {
            let response: Response = ui.add(Checkbox::without_text(&mut on));
            response.widget_info(|| egui::WidgetInfo::selected(egui::WidgetType::Checkbox, true, on, name));
            response.changed().then_some(on)
        });
    }
    let reach: f64 = state.bounds().map_or(1.0, |[min, max]| min.distance(max));
    let numbers: [(&str, &str, Field<f32>, f32, f64); 3] = [
        ("Min distance", "It is not drawn nearer than this.", |it| &mut it.min_distance, 0.0, reach / 200.0),
        ("Max distance", "It is not drawn farther than this.", |it| &mut it.max_distance, f32::INFINITY, reach / 200.0),
        (
            "Preload",
            "Degrees that stand for stream.preload.",
            |it| &mut it.preload_degrees,
            document.settings.stream_preload,
            0.2,
        ),
    ];
    for (name, meaning, field, usual, speed) in numbers {
        levels.row(ui, (name, meaning), field, usual, out, |ui, _, value| match value.is_finite() {
            true => drag(ui, name, value.into(), speed).map(|value| value.max(0.0) as f32),
            false => ui.button("no limit").on_hover_text("Click to set one.").clicked().then_some((reach * 4.0) as f32),
        });
    }
    levels.bounds(ui, object, out);
    if object.is_none() {
        hint(ui, "Select an object to set its own overrides, or its layer's.");
    }
}

impl Levels<'_> {
    fn resolve<T: Copy>(&mut self, field: Field<T>) -> Option<(T, Level)> {
        self.all.iter_mut().find_map(|(level, overrides)| Some(((*field(overrides))?, *level)))
    }

    fn own<T: Copy>(&mut self, field: Field<T>) -> Option<T> {
        self.all.iter_mut().filter(|(level, _)| *level == self.editing).find_map(|(_, overrides)| *field(overrides))
    }

    /// The control shows the value at the level being set, or else the one that the object follows.
    fn row<T: Copy + 'static>(
        &mut self,
        ui: &mut Ui,
        (name, meaning): (&str, &str),
        field: Field<T>,
        usual: T,
        out: &mut Commands,
        control: impl FnOnce(&mut Ui, &Response, T) -> Option<T>,
    ) {
        let (own, followed): (Option<T>, Option<(T, Level)>) = (self.own(field), self.resolve(field));
        row(ui, name, meaning, |ui, label| {
            ui.spacing_mut().item_spacing.x = 4.0;
            if let Some(value) = control(ui, label, own.or(followed.map(|(value, _)| value)).unwrap_or(usual)) {
                self.set(name, field, Some(value), out);
            }
            let from: RichText = match followed {
                Some((_, level)) => RichText::new(format!("from {}", name_of(level))).color(ACCENT),
                None => RichText::new("default").weak(),
            };
            ui.add(egui::Label::new(from.small()).extend()).on_hover_text("The level whose value is followed.");
            if own.is_some() && icon(ui, icons::X, &format!("Unset {name} on the {}", name_of(self.editing))).clicked()
            {
                self.set(name, field, None, out);
            }
        });
    }

    fn set<T: Copy + 'static>(&self, name: &str, field: Field<T>, value: Option<T>, out: &mut Commands) {
        let (level, keys) = (self.editing, self.state.viewing.selection.clone());
        let layer: String = self.state.primary().map(|(_, object)| object.layer.clone()).unwrap_or_default();
        out.edit(format!("Override {name}"), move |document| match level {
            Level::Object => document.each(&keys, |object| *field(&mut object.overrides) = value),
            Level::Layer => *field(&mut document.layers.entry(layer).or_default().overrides) = value,
            Level::Scene | Level::Global => *field(&mut document.overrides) = value,
        });
    }

    fn bounds(&mut self, ui: &mut Ui, object: Option<&Object>, out: &mut Commands) {
        const FIELD: Field<CustomBounds> = |it| &mut it.bounds;
        let bounds = object.and_then(|object| Some(self.state.sources.get(&object.source)?.bounds(object.terrain)));
        let [min, max]: [DVec3; 2] = bounds.unwrap_or([DVec3::NEG_ONE, DVec3::ONE]);
        let shapes = [
            CustomBounds::Box { min, max },
            CustomBounds::Sphere { centre: min.midpoint(max), radius: min.distance(max) / 2.0 },
        ];
        let is_set: bool = self.resolve(FIELD).is_some();
        let meaning: &str = "A box or a sphere, in the model's space, that stands for it when instances are culled.";
        self.row(ui, ("Bounds", meaning), FIELD, shapes[0], out, |ui, label, bounds| {
            let shown: &str = if !is_set {
                "own"
            } else if matches!(bounds, CustomBounds::Box { .. }) {
                "box"
            } else {
                "sphere"
            };
            let chosen = ui.allocate_ui([68.0, 19.0].into(), |ui| choice(ui, label, shown, &["box", "sphere"]));
            chosen.inner.map(|index| shapes[index])
        });
        let speed: f64 = min.distance(max) / 300.0;
        let changed: Option<CustomBounds> = match self.own(FIELD) {
            Some(CustomBounds::Box { min, max }) => {
                let (least, most) = (
                    vector(ui, "Least corner", meaning, min, speed),
                    vector(ui, "Greatest corner", meaning, max, speed),
                );
                least.or(most).map(|_| CustomBounds::Box {
                    min: least.unwrap_or(min).min(max),
                    max: most.unwrap_or(max).max(min),
                })
            }
            Some(CustomBounds::Sphere { centre, radius }) => {
                let moved: Option<DVec3> = vector(ui, "Centre", meaning, centre, speed);
                let grown: Option<f64> = row(ui, "Radius", meaning, |ui, _| drag(ui, "Radius", radius, speed));
                let sphere =
                    CustomBounds::Sphere { centre: moved.unwrap_or(centre), radius: grown.unwrap_or(radius).max(0.0) };
                (moved.is_some() || grown.is_some()).then_some(sphere)
            }
            None => None,
        };
        changed.into_iter().for_each(|bounds| self.set("Bounds", FIELD, Some(bounds), out));
    }
}
