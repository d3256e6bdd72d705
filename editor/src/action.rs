//! The table of actions. The menus, the shortcuts, the tool bar and the help sheet all come from it.

use egui::{Key, KeyboardShortcut, Modifiers};

use crate::state::State;
use crate::viewing::{Tool, Viewing};

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

macro_rules! actions {
    ($($menu:literal { $($action:ident $label:literal $(($modifiers:ident $key:ident))? $meaning:literal;)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action,)+)+ }

        impl Action {
            pub const MENUS: &[(&str, &[Self])] = &[$(($menu, &[$(Self::$action),+])),+];

            pub fn label(self) -> &'static str {
                [$($($label,)+)+][self as usize]
            }

            pub fn meaning(self) -> &'static str {
                [$($($meaning,)+)+][self as usize]
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self { $($(Self::$action => None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?,)+)+ }
            }
        }
    };
}

actions! {
    "File" {
        New "New" (CTRL N) "Closes the scene.";
        Open "Open…" (CTRL O) "Opens a mesh, container, scene, terrain or URL in place of this scene.";
        Add "Add…" (CTRL_SHIFT O) "Adds a mesh, container, scene, terrain or URL to this scene.";
        OpenDemo "Open the demo" "Opens a carved urn that is generated on first use.";
        OpenDemoScene "Open the demo scene" "Opens a court of those urns, off the beach of an island.";
        Save "Save" (CTRL S) "Writes the scene, with its cameras and settings, to its file.";
        SaveAs "Save as…" (CTRL_SHIFT S) "Writes the scene to another file.";
        CopyCommand "Copy as command" (CTRL K) "Copies the `vgeo render` or `vgeo compare` line that draws this view.";
        Quit "Quit" (CTRL Q) "Closes the editor.";
    }
    "Edit" {
        Undo "Undo" (CTRL Z) "Takes back the last edit.";
        Redo "Redo" (CTRL_SHIFT Z) "Makes the last undone edit again.";
        Duplicate "Duplicate" (CTRL D) "Puts a copy of the selection beside it.";
        MakeGrid "Make a grid" (CTRL G) "Repeats the selection in rows; the Object panel sets how many.";
        Upright "Stand upright" (PLAIN U) "Turns Z-up models so that Z points up: the selection, or else everything.";
        Drop "Drop to the ground" (PLAIN End) "Stands the selection on the surface under it, or over it if it is buried.";
        Scatter "Scatter copies" "Puts copies of the selection on the ground round it; the Place panel sets how many.";
        Lock "Lock" (CTRL L) "Keeps the selection from being moved or deleted, or frees it again.";
        Delete "Delete" (PLAIN Delete) "Removes the selected objects or camera.";
        Hide "Hide" (PLAIN H) "Hides the selection, or shows it again.";
        Isolate "Isolate" (PLAIN I) "Shows only the selection, or everything again.";
        Deselect "Select nothing" (PLAIN Escape) "Takes back a drag, or else clears the selection and the inspector.";
    }
    "Camera" {
        FrameSelection "Frame the selection" (PLAIN F) "Fits the selection in the view, or else everything.";
        FrameAll "Frame everything" (PLAIN Home) "Fits all that is not hidden in the view.";
        Front "Front" (PLAIN Num1) "Looks from +Z.";
        Back "Back" (CTRL Num1) "Looks from -Z.";
        Right "Right" (PLAIN Num3) "Looks from +X.";
        Left "Left" (CTRL Num3) "Looks from -X.";
        Top "Top" (PLAIN Num7) "Looks from +Y.";
        Bottom "Bottom" (CTRL Num7) "Looks from -Y.";
        Orthographic "Orthographic" (PLAIN Num5) "Switches between perspective and an orthographic lens.";
        SaveCamera "Save camera" (PLAIN K) "Keeps this view as a camera of the scene.";
        WalkRoute "Walk the route" "Plans the selected recipe's route, and flies along it at eye height.";
        Split "Split the view" (PLAIN V) "Shows two cameras side by side.";
        FreezeCut "Freeze the cut" (SHIFT F) "Freezes culling and LOD together: fly out to see just what this camera drew.";
        FreezeCulling "Freeze culling" (SHIFT C) "Keeps culling for this camera while you fly out to look.";
        FreezeLod "Freeze LOD" (SHIFT L) "Keeps choosing detail for this camera while you fly out to look.";
        FreezeStreaming "Freeze streaming" (SHIFT P) "Keeps the pages that are resident, and loads no others.";
    }
    "Tools" {
        SelectTool "Select" (PLAIN Q) "A click selects an object and inspects its cluster.";
        MoveTool "Move" (PLAIN W) "Drag an arrow, or the middle, to move the selection.";
        TurnTool "Turn" (PLAIN E) "Drag a ring to turn the selection.";
        ScaleTool "Scale" (PLAIN R) "Drag a handle, or the middle, to scale the selection.";
        PlaceTool "Put on a surface" (PLAIN G) "Click or drag to stand the selection on the surface under the pointer.";
        BrushTool "Brush" (PLAIN B) "Click or drag to carve or fill a terrain, or to remove or place blocks. Ctrl does the other.";
        Snap "Snap" (PLAIN S) "Moves, turns and scales in the steps that the Place panel sets.";
        MeasureTool "Measure" (PLAIN M) "Click points for a length, an angle or an area, as the Measure panel says.";
        NoteTool "Pin a note" (PLAIN N) "Click the surface to pin a note to it, with this view.";
        CutTool "Cut through a point" (SHIFT X) "Click the surface to put a section plane through it.";
        LightTool "Raking light" (PLAIN L) "Drag to move the light; towards the edge of the view it grazes the surface.";
        ExplainTool "Explain" (PLAIN X) "Click anywhere to read why what lies there was drawn or culled.";
        Compare "Compare" (PLAIN C) "Draws the view twice, with two settings or two inputs.";
        Audit "Audit the view" (SHIFT A) "Counts wrongly culled pixels, and measures the true error.";
        Capture "Take a capture" (PLAIN F12) "Saves the picture with all that is needed to repeat it.";
        Restart "Restart the renderer" (PLAIN F5) "Opens the device again, with an empty pool of pages.";
        Animate "Animate" (PLAIN T) "Lets time run for objects that spin or follow a path.";
    }
    "Help" {
        Help "Shortcuts" (PLAIN F1) "Lists the keys and the mouse's buttons.";
    }
}

impl Action {
    pub const TOOLS: [(Self, Tool); 11] = [
        (Self::SelectTool, Tool::Select),
        (Self::MoveTool, Tool::Move),
        (Self::TurnTool, Tool::Turn),
        (Self::ScaleTool, Tool::Scale),
        (Self::PlaceTool, Tool::Place),
        (Self::BrushTool, Tool::Brush),
        (Self::MeasureTool, Tool::Measure),
        (Self::NoteTool, Tool::Note),
        (Self::CutTool, Tool::Cut),
        (Self::LightTool, Tool::Light),
        (Self::ExplainTool, Tool::Explain),
    ];

    pub fn tool(self) -> Option<Tool> {
        Self::TOOLS.into_iter().find(|(action, _)| *action == self).map(|(_, tool)| tool)
    }

    pub fn is_enabled(self, state: &State) -> bool {
        let selected: bool = state.primary().is_some();
        match self {
            Self::Undo => state.history.undo_label().is_some(),
            Self::Redo => state.history.redo_label().is_some(),
            // These act on whole objects, and so on more than is selected.
            Self::Duplicate | Self::MakeGrid | Self::Upright | Self::Delete if state.viewing.member.is_some() => false,
            Self::Lock => selected && state.viewing.member.is_none(),
            Self::Duplicate | Self::MakeGrid | Self::Hide | Self::Drop | Self::Scatter => selected,
            Self::WalkRoute => state.primary().is_some_and(|(_, object)| object.terrain.is_some()),
            Self::Delete => selected || state.viewing.selected_camera.is_some(),
            Self::Isolate => selected || state.viewing.isolated.is_some(),
            Self::Upright | Self::CopyCommand | Self::Compare | Self::Audit | Self::Capture => {
                !state.document().objects.is_empty()
            }
            _ => true,
        }
    }

    /// Whether what it switches is on.
    pub fn is_on(self, viewing: &Viewing) -> bool {
        match self {
            Self::Isolate => viewing.isolated.is_some(),
            Self::Orthographic => viewing.camera().is_orthographic(),
            Self::Split => viewing.split,
            Self::Compare => viewing.comparing,
            Self::FreezeCut => viewing.frozen_culling.and(viewing.frozen_lod).is_some(),
            Self::FreezeCulling => viewing.frozen_culling.is_some(),
            Self::FreezeLod => viewing.frozen_lod.is_some(),
            Self::FreezeStreaming => viewing.frozen_streaming,
            Self::Snap => viewing.snap.is_on,
            Self::Animate => viewing.animating,
            _ => self.tool() == Some(viewing.tool),
        }
    }
}
