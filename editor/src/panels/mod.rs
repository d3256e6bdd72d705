//! The panels. Each draws the state and emits commands.

mod audit;
mod cameras;
mod capture;
mod compare;
mod container;
mod counters;
mod explain;
mod inspector;
mod measure;
mod messages;
mod object;
mod outliner;
mod overlays;
mod overrides;
mod part;
mod paths;
mod planning;
mod plots;
mod pool;
mod settings;
mod sweep;
mod terrain;

use egui::{Frame, ScrollArea, Ui, vec2};
use serde::{Deserialize, Serialize};

use crate::command::Commands;
use crate::state::State;
use crate::view::{self, ViewScratch};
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
}

/// What panels keep between frames that nothing else depends on.
#[derive(Default)]
pub struct Scratch {
    pub view: ViewScratch,
    /// The inspector's relatives that the pointer is over.
    pub lit: Option<Relative>,
    outliner: outliner::Outliner,
    overrides: overrides::Editing,
    pool: pool::Shown,
}

impl Pane {
    pub const ALL: [Self; 19] = [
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
            Self::Measure => "Distances, section planes, the clip box and the raking light.",
            Self::Counters => "What each test removed, and every counter.",
            Self::Plots => "Times, pages and fetches over the last frames.",
            Self::Pool => "The page, or the tile of a texture, in each of the GPU's slots.",
            Self::Messages => "All that the editor has said.",
            Self::Explain => "Why something was drawn or culled, test by test.",
            Self::Audit => "Whether culling changed a pixel, and how far off the picture really is.",
            Self::Compare => "Two settings or two inputs from one camera, and what differs.",
            Self::Sweep => "Picture quality against cost, over the values of a setting.",
            Self::Capture => "Pictures saved with all that is needed to repeat them.",
        }
    }

    pub fn show(self, ui: &mut Ui, state: &State, scratch: &mut Scratch, out: &mut Commands) {
        if self == Self::View {
            return view::show(ui, state, scratch, out);
        }
        ui.painter().rect_filled(ui.max_rect(), 0.0, ui.visuals().panel_fill);
        Frame::new().inner_margin(vec2(8.0, 6.0)).show(ui, |ui| match self {
            Self::Outliner => scratch.outliner.show(ui, state, out),
            Self::Plots => plots::show(ui, state),
            Self::Pool => pool::show(ui, state, &mut scratch.pool),
            Self::Messages => messages::show(ui, state),
            Self::Audit => audit::show(ui, state, out),
            Self::Compare => compare::show(ui, state, out),
            Self::Sweep => sweep::show(ui, state, out),
            Self::Capture => capture::show(ui, state, out),
            _ => {
                _ = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.show_scrolled(ui, state, scratch, out))
            }
        });
    }

    fn show_scrolled(self, ui: &mut Ui, state: &State, scratch: &mut Scratch, out: &mut Commands) {
        match self {
            Self::Cameras => cameras::show(ui, state, out),
            Self::Object => object::show(ui, state, out),
            Self::Overrides => overrides::show(ui, state, &mut scratch.overrides, out),
            Self::Settings => settings::show(ui, state, out),
            Self::Overlays => overlays::show(ui, state, out),
            Self::Inspector => inspector::show(ui, state, &mut scratch.lit, out),
            Self::Container => container::show(ui, state, out),
            Self::Measure => measure::show(ui, state, out),
            Self::Counters => counters::show(ui, state),
            Self::Explain => explain::show(ui, state, out),
            Self::View | Self::Outliner | Self::Plots | Self::Pool | Self::Messages => {}
            Self::Audit | Self::Compare | Self::Sweep | Self::Capture => {}
        }
    }
}
