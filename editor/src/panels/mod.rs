//! The panels. Each draws the state and emits commands.

mod audit;
mod brush;
mod cameras;
mod capture;
mod compare;
mod container;
mod costs;
mod counters;
mod deviation;
mod explain;
mod inspector;
mod material;
mod measure;
mod messages;
mod notes;
mod object;
mod outliner;
mod overlays;
mod overrides;
mod part;
mod paths;
mod place;
mod planning;
mod plots;
mod pool;
mod present;
mod presets;
mod profile;
mod sections;
mod settings;
mod sweep;
mod terrain;

use egui::{Frame, ScrollArea, Ui, vec2};
use serde::{Deserialize, Serialize};

use crate::command::Commands;
use crate::state::State;
use crate::view::{self, ViewScratch};
pub use costs::cost_text;
pub use inspector::Relative;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    View,
    Outliner,
    Cameras,
    Object,
    Overrides,
    Settings,
    Overlays,
    Inspector,
    Container,
    Measure,
    Counters,
    Plots,
    Pool,
    Messages,
    Explain,
    Audit,
    Compare,
    Sweep,
    Capture,
    Costs,
    Profile,
    Place,
    Sections,
    Notes,
    Deviation,
    Present,
    Brush,
}

/// What panels keep between frames that nothing else depends on.
#[derive(Default)]
pub struct Scratch {
    pub view: ViewScratch,
    /// The inspector's relatives that the pointer is over.
    pub lit: Option<Relative>,
    /// The newest note takes the keys.
    pub writes_note: bool,
    costs: costs::Listing,
    outliner: outliner::Outliner,
    overrides: overrides::Editing,
    pool: pool::Shown,
}

impl Pane {
    /// New kinds go at the end, as a remembered layout counts those that it knew.
    pub const ALL: [Self; 27] = [
        Self::View,
        Self::Outliner,
        Self::Cameras,
        Self::Object,
        Self::Overrides,
        Self::Settings,
        Self::Overlays,
        Self::Inspector,
        Self::Container,
        Self::Measure,
        Self::Counters,
        Self::Plots,
        Self::Pool,
        Self::Messages,
        Self::Explain,
        Self::Audit,
        Self::Compare,
        Self::Sweep,
        Self::Capture,
        Self::Costs,
        Self::Profile,
        Self::Place,
        Self::Sections,
        Self::Notes,
        Self::Deviation,
        Self::Present,
        Self::Brush,
    ];

    pub fn meaning(self) -> &'static str {
        match self {
            Self::View => "The picture.",
            Self::Outliner => "The scene's layers, objects and parts.",
            Self::Cameras => "Saved cameras, paths through them, and freezing.",
            Self::Object => "The selected object's place, grid and layer.",
            Self::Overrides => "How the selection is culled and streamed, and which level says so.",
            Self::Settings => "Every setting of the renderer.",
            Self::Overlays => "Modes that colour the picture, and lines drawn over it.",
            Self::Inspector => "The cluster that was clicked, with its parents and children.",
            Self::Container => "The selected model's header, levels and stuck groups, and the validator.",
            Self::Measure => "The unit; lengths, angles and areas; and the raking light.",
            Self::Counters => "What each test removed, and every counter.",
            Self::Plots => "Times, pages and fetches over the last frames.",
            Self::Pool => "The page, or the tile of a texture, in each of the GPU's slots.",
            Self::Messages => "All that the editor has said.",
            Self::Explain => "Why something was drawn or culled, test by test.",
            Self::Audit => "Whether culling changed a pixel, and how far off the picture really is.",
            Self::Compare => "Two settings or two inputs from one camera, and what differs.",
            Self::Sweep => "Picture quality against cost, over the values of a setting.",
            Self::Capture => "Pictures saved with all that is needed to repeat them.",
            Self::Costs => "What each part, mesh and material costs in this view.",
            Self::Profile => "What each cull saves, in triangles and in time.",
            Self::Place => "Snapping, standing objects on the ground, and scattering copies.",
            Self::Sections => "Section planes and the clip box, and their outlines.",
            Self::Notes => "Notes that are pinned to the surface, with their views.",
            Self::Deviation => "Aligns one scan on another, and shows how far apart they are.",
            Self::Present => "Stills and films.",
            Self::Brush => "Carving and filling a terrain, and placing blocks.",
        }
    }

    pub fn show(self, ui: &mut Ui, state: &State, scratch: &mut Scratch, out: &mut Commands) {
        if self == Self::View {
            return view::show(ui, state, scratch, out);
        }
        ui.painter().rect_filled(ui.max_rect(), 0.0, ui.visuals().panel_fill);
        Frame::new().inner_margin(vec2(8.0, 6.0)).show(ui, |ui| match self {
            Self::View => {}
            Self::Outliner => scratch.outliner.show(ui, state, out),
            Self::Costs => scratch.costs.show(ui, state, out),
            Self::Plots => plots::show(ui, state),
            Self::Pool => pool::show(ui, state, &mut scratch.pool),
            Self::Messages => messages::show(ui, state),
            Self::Audit => audit::show(ui, state, out),
            Self::Compare => compare::show(ui, state, scratch.view.pointed.take(), out),
            Self::Sweep => sweep::show(ui, state, out),
            Self::Profile => profile::show(ui, state, out),
            Self::Deviation => deviation::show(ui, state, out),
            Self::Capture => capture::show(ui, state, out),
            Self::Cameras => scrolled(ui, |ui| cameras::show(ui, state, out)),
            Self::Notes => scrolled(ui, |ui| notes::show(ui, state, &mut scratch.writes_note, out)),
            Self::Object => scrolled(ui, |ui| object::show(ui, state, out)),
            Self::Overrides => scrolled(ui, |ui| overrides::show(ui, state, &mut scratch.overrides, out)),
            Self::Brush => scrolled(ui, |ui| brush::show(ui, state, out)),
            Self::Place => scrolled(ui, |ui| place::show(ui, state, out)),
            Self::Settings => scrolled(ui, |ui| settings::show(ui, state, out)),
            Self::Overlays => scrolled(ui, |ui| overlays::show(ui, state, out)),
            Self::Present => scrolled(ui, |ui| present::show(ui, state, out)),
            Self::Inspector => scrolled(ui, |ui| inspector::show(ui, state, &mut scratch.lit, out)),
            Self::Container => scrolled(ui, |ui| container::show(ui, state, out)),
            Self::Measure => scrolled(ui, |ui| measure::show(ui, state, out)),
            Self::Sections => scrolled(ui, |ui| sections::show(ui, state, out)),
            Self::Counters => scrolled(ui, |ui| counters::show(ui, state)),
            Self::Explain => scrolled(ui, |ui| explain::show(ui, state, out)),
        });
    }
}

fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(ui, contents);
}

/// Takes an entry out of a list, unless an earlier command of the same frame has.
fn remove<T>(list: &mut Vec<T>, index: usize) {
    if index < list.len() {
        list.remove(index);
    }
}
