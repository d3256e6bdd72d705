//! The arrangement of the panels.

use std::collections::BTreeSet;

use egui::{Color32, Stroke, Style, Ui, Visuals, WidgetText};
use egui_tiles::{
    Behavior, Container, Linear, LinearDir, SimplificationOptions, TabState, Tabs, Tile, TileId, Tiles, Tree,
    UiResponse,
};
use serde::{Deserialize, Serialize};

use crate::command::Commands;
use crate::panels::{Pane, Scratch};
use crate::state::State;

/// The arrangement as it is remembered. Each part of a row or a column comes with its share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    Row(Vec<(f32, Layout)>),
    Column(Vec<(f32, Layout)>),
    /// The index of the one in front, and all of them.
    Tabs(usize, Vec<Layout>),
    Pane(Pane),
}

const GROUPS: [&[Pane]; 6] = [
    &[Pane::Outliner, Pane::Cameras, Pane::Notes],
    &[Pane::Object, Pane::Overrides, Pane::Place, Pane::Brush],
    &[Pane::View],
    &[
        Pane::Counters,
        Pane::Costs,
        Pane::Plots,
        Pane::Pool,
        Pane::Messages,
        Pane::Explain,
        Pane::Audit,
        Pane::Compare,
        Pane::Sweep,
        Pane::Profile,
        Pane::Deviation,
        Pane::Capture,
    ],
    &[Pane::Settings, Pane::Overlays, Pane::Present],
    &[Pane::Inspector, Pane::Container, Pane::Measure, Pane::Sections],
];

impl Default for Layout {
    fn default() -> Self {
        let [scene, object, view, counters, settings, inspector] =
            GROUPS.map(|panes| Self::Tabs(0, panes.iter().copied().map(Self::Pane).collect()));
        let column = |share: f32, above: Self, below: Self| Self::Column(vec![(share, above), (1.0 - share, below)]);
        Self::Row(vec![
            (0.195, column(0.44, scene, object)),
            (0.565, column(0.7, view, counters)),
            (0.24, column(0.54, settings, inspector)),
        ])
    }
}

impl Layout {
    pub fn is_sound(&self) -> bool {
        self.check(&mut BTreeSet::new())
    }

    fn check(&self, seen: &mut BTreeSet<Pane>) -> bool {
        match self {
            Self::Row(parts) | Self::Column(parts) => {
                parts.iter().all(|(share, part)| (1e-6..1e6).contains(share) && part.check(seen))
            }
            Self::Tabs(_, tabs) => tabs.iter().all(|tab| tab.check(seen)),
            Self::Pane(pane) => seen.insert(*pane),
        }
    }

    fn insert(&self, tiles: &mut Tiles<Pane>) -> TileId {
        match self {
            Self::Row(parts) | Self::Column(parts) => {
                let way: LinearDir =
                    if matches!(self, Self::Row(_)) { LinearDir::Horizontal } else { LinearDir::Vertical };
                let mut linear: Linear = Linear::new(way, Vec::new());
                let total: f32 = parts.iter().map(|(share, _)| share).sum();
                for (share, part) in parts {
                    let id: TileId = part.insert(tiles);
                    linear.add_child(id);
                    // A panel that is dropped in gets a share of 1, so the others must average 1.
                    linear.shares.set_share(id, share / total * parts.len() as f32);
                }
                tiles.insert_container(linear)
            }
            Self::Tabs(front, tabs) => {
                let mut tabs: Tabs = Tabs::new(tabs.iter().map(|tab| tab.insert(tiles)).collect());
                tabs.active = tabs.children.get(*front).copied();
                tiles.insert_container(tabs)
            }
            Self::Pane(pane) => tiles.insert_pane(*pane),
        }
    }

    fn of(tiles: &Tiles<Pane>, id: TileId) -> Option<Self> {
        Some(match tiles.get(id)? {
            Tile::Pane(pane) => Self::Pane(*pane),
            Tile::Container(Container::Linear(linear)) => {
                let parts =
                    linear.children.iter().filter_map(|&id| Some((linear.shares[id].max(1e-3), Self::of(tiles, id)?)));
                if linear.dir == LinearDir::Horizontal {
                    Self::Row(parts.collect())
                } else {
                    Self::Column(parts.collect())
                }
            }
            Tile::Container(container) => {
                let front = |id: &TileId| matches!(container, Container::Tabs(tabs) if tabs.is_active(*id));
                let tabs: Vec<Self> = container.children().filter_map(|&id| Self::of(tiles, id)).collect();
                Self::Tabs(container.children().position(front).unwrap_or(0), tabs)
            }
        })
    }
}

pub struct Dock {
    tree: Tree<Pane>,
    /// Those that were in front in the last frame.
    shown: BTreeSet<Pane>,
}

impl Dock {
    pub fn new(layout: &Layout) -> Self {
        let mut tiles: Tiles<Pane> = Tiles::default();
        let root: TileId = layout.insert(&mut tiles);
        Self { tree: Tree::new("dock", root, tiles), shown: [Pane::View].into() }
    }

    /// A layout from when there were only so many kinds of panel. The others join their usual neighbours, behind them.
    pub fn with_newer_panes(layout: &Layout, known: usize) -> Self {
        let mut dock = Self::new(layout);
        Pane::ALL.into_iter().skip(known).for_each(|pane| _ = dock.has(pane) || dock.add_to_neighbours(pane));
        dock
    }

    pub fn layout(&self) -> Layout {
        self.tree.root.and_then(|root| Layout::of(&self.tree.tiles, root)).unwrap_or(Layout::Row(Vec::new()))
    }

    pub fn shows(&self, pane: Pane) -> bool {
        self.shown.contains(&pane)
    }

    pub fn has(&self, pane: Pane) -> bool {
        self.tree.tiles.find_pane(&pane).is_some()
    }

    pub fn close(&mut self, pane: Pane) {
        self.tree.tiles.find_pane(&pane).map(|id| self.tree.remove_recursively(id));
    }

    /// Brings a panel to the front. One that was closed joins its usual neighbours, or else stands at the right.
    pub fn reveal(&mut self, pane: Pane) {
        if !self.has(pane) && !self.add_to_neighbours(pane) {
            *self = Self::new(&Layout::Row(vec![(0.78, self.layout()), (0.22, Layout::Pane(pane))]));
        }
        self.tree.make_active(|_, tile| *tile == Tile::Pane(pane));
    }

    /// False if none of them is open.
    fn add_to_neighbours(&mut self, pane: Pane) -> bool {
        let tiles = &mut self.tree.tiles;
        let mut neighbours = GROUPS.into_iter().filter(|group| group.contains(&pane)).flatten();
        let Some(parent) = neighbours.find_map(|other| tiles.parent_of(tiles.find_pane(other)?)) else { return false };
        let id = tiles.insert_pane(pane);
        if let Some(Tile::Container(container)) = tiles.get_mut(parent) {
            container.add_child(id);
        }
        true
    }

    pub fn show(&mut self, ui: &mut Ui, state: &State, scratch: &mut Scratch, out: &mut Commands) {
        let mut panes = Panes { state, scratch, out, shown: BTreeSet::new() };
        self.tree.ui(&mut panes, ui);
        panes.scratch.lit.take_if(|_| !panes.shown.contains(&Pane::Inspector));
        self.shown = panes.shown;
    }
}

struct Panes<'a> {
    state: &'a State,
    scratch: &'a mut Scratch,
    out: &'a mut Commands,
    shown: BTreeSet<Pane>,
}

impl Behavior<Pane> for Panes<'_> {
    fn pane_ui(&mut self, ui: &mut Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        self.shown.insert(*pane);
        ui.shrink_clip_rect(ui.max_rect());
        pane.show(ui, self.state, self.scratch, self.out);
        UiResponse::None
    }

    fn tab_title_for_pane(&mut self, pane: &Pane) -> WidgetText {
        format!("{pane:?}").into()
    }

    fn on_tab_button(&mut self, tiles: &mut Tiles<Pane>, id: TileId, response: egui::Response) -> egui::Response {
        match tiles.get_pane(&id) {
            Some(pane) => response.on_hover_text(pane.meaning()),
            None => response,
        }
    }

    fn simplification_options(&self) -> SimplificationOptions {
        SimplificationOptions { all_panes_must_have_tabs: true, ..Default::default() }
    }

    fn min_size(&self) -> f32 {
        80.0
    }

    fn tab_title_spacing(&self, _: &Visuals) -> f32 {
        6.0
    }

    fn gap_width(&self, _: &Style) -> f32 {
        2.0
    }

    fn tab_bar_color(&self, visuals: &Visuals) -> Color32 {
        visuals.extreme_bg_color
    }

    fn tab_bar_hline_stroke(&self, _: &Visuals) -> Stroke {
        Stroke::NONE
    }

    fn tab_outline_stroke(&self, _: &Visuals, _: &Tiles<Pane>, _: TileId, _: &TabState) -> Stroke {
        Stroke::NONE
    }

    fn tab_text_color(&self, visuals: &Visuals, _: &Tiles<Pane>, _: TileId, tab: &TabState) -> Color32 {
        if tab.active { visuals.strong_text_color() } else { visuals.weak_text_color() }
    }
}
