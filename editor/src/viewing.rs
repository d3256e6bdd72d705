//! How the scene is being looked at. None of it is saved with the scene, or undone.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use vgeo_frame::{Background, ViewOptions};
use vgeo_measure::planes_of;
use vgeo_scene::{Camera, Mode, Pin, Plane, Quantity};

use crate::document::{Brush, Document, Key, Member, Scatter, Snap};
use crate::render::Lines;

/// What the left button does in the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Move,
    Turn,
    Scale,
    Place,
    Brush,
    Measure,
    Note,
    Cut,
    Light,
    Explain,
}

/// What an object turns and scales about, by gizmo and by number alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pivot {
    Centre,
    /// The middle of the bottom of its box.
    Base,
    Origin,
    /// The centre of all that is selected.
    Selection,
}

/// What a new section plane lies across.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Across {
    Axis(usize),
    View,
}

impl Across {
    pub const ALL: [(Self, &str); 4] =
        [(Self::Axis(0), "X"), (Self::Axis(1), "Y"), (Self::Axis(2), "Z"), (Self::View, "the view")];

    /// The plane through a point that removes the side nearer to a camera.
    pub fn plane(self, point: DVec3, camera: &Camera) -> Plane {
        let back = camera.basis().z_axis;
        let way = if let Self::Axis(axis) = self { DVec3::AXES[axis] } else { back };
        let towards_eye = if camera.is_orthographic() { back } else { camera.eye - point };
        Plane { point, normal: (-way * way.dot(towards_eye).signum() + 0.0).as_vec3() }
    }
}

/// A place on one of the scene's camera paths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playhead {
    pub path: usize,
    pub seconds: f64,
    pub playing: bool,
}

#[derive(Clone, PartialEq)]
pub struct Viewing {
    /// The second is shown while the view is split.
    pub cameras: [Camera; 2],
    pub split: bool,
    /// The first camera is drawn twice, as the plan's sides a and b. The view is not split meanwhile.
    pub comparing: bool,
    /// The size that pictures are drawn at, whatever the view's, as for a capture that was opened again.
    pub fixed_size: Option<[u32; 2]>,
    /// The half that commands apply to.
    pub active: usize,
    pub mode: Mode,
    pub tool: Tool,
    pub lines: BTreeSet<Lines>,
    pub line_opacity: f32,
    pub frozen_culling: Option<Camera>,
    pub frozen_lod: Option<Camera>,
    pub frozen_streaming: bool,
    pub selection: Arc<BTreeSet<Key>>,
    /// One instance of the only selected object, which is then what is framed, hidden and isolated.
    pub member: Option<Member>,
    /// A material of the only selected object, which the Inspector then shows.
    pub material: Option<u16>,
    pub pivot: Pivot,
    pub snap: Snap,
    /// What is put on a surface leans with it.
    pub leans: bool,
    pub scatter: Scatter,
    pub brush: Brush,
    /// An index into the scene's cameras. No object is selected with it.
    pub selected_camera: Option<usize>,
    pub isolated: Option<Arc<BTreeSet<Key>>>,
    /// The one instance that is shown of the isolated object.
    pub isolated_member: Option<Member>,
    pub categories: u32,
    /// What the ruler measures, and the points that it has so far.
    pub quantity: Quantity,
    pub draft: Vec<Pin>,
    pub across: Across,
    pub background: Background,
    pub playhead: Option<Playhead>,
    pub walk: Option<Walk>,
    /// The time that moving objects stand at.
    pub seconds: f64,
    pub animating: bool,
    /// Whether a slow device draws fewer pixels while things move.
    pub adaptive: bool,
    /// Of each pixel of a shaded picture that rests, with `shade.temporal`.
    pub samples: u32,
}

/// A flight along a recipe's route. It is no part of the scene, which would otherwise gain hundreds of cameras.
#[derive(Clone, PartialEq)]
pub struct Walk {
    pub stops: Arc<[Camera]>,
    pub seconds: f64,
    /// From 0 to 1.
    pub done: f64,
}

impl Default for Viewing {
    fn default() -> Self {
        Self {
            cameras: [Camera::framing([DVec3::NEG_ONE, DVec3::ONE], 1.0); 2],
            split: false,
            comparing: false,
            fixed_size: None,
            active: 0,
            mode: Mode::default(),
            tool: Tool::Select,
            brush: Brush::default(),
            lines: BTreeSet::from([Lines::Frusta]),
            line_opacity: 0.9,
            frozen_culling: None,
            frozen_lod: None,
            frozen_streaming: false,
            selection: Arc::default(),
            member: None,
            material: None,
            pivot: Pivot::Centre,
            snap: Snap::default(),
            leans: false,
            scatter: Scatter::default(),
            selected_camera: None,
            isolated: None,
            isolated_member: None,
            categories: u32::MAX,
            quantity: Quantity::Length,
            draft: Vec::new(),
            across: Across::Axis(1),
            background: Background::Scene,
            playhead: None,
            walk: None,
            seconds: 0.0,
            animating: false,
            samples: 16,
            adaptive: true,
        }
    }
}

impl Viewing {
    pub fn camera(&self) -> Camera {
        self.cameras[self.active]
    }

    /// Moves the active camera, unless that would leave it with no picture.
    pub fn look_through(&mut self, camera: Camera) {
        if camera.check().is_ok() {
            self.cameras[self.active] = camera;
        }
    }

    pub fn select(&mut self, keys: impl IntoIterator<Item = Key>) {
        self.selection = Arc::new(keys.into_iter().collect());
        (self.selected_camera, self.member, self.material) = (None, None, None);
    }

    pub fn select_member(&mut self, member: Member) {
        self.select([member.key]);
        self.member = Some(member);
    }

    pub fn toggle_selected(&mut self, key: Key) {
        let selection: &mut BTreeSet<Key> = Arc::make_mut(&mut self.selection);
        if !selection.remove(&key) {
            selection.insert(key);
        }
        (self.selected_camera, self.member, self.material) = (None, None, None);
    }

    pub fn select_camera(&mut self, index: usize) {
        self.select([]);
        self.selected_camera = Some(index);
    }

    pub fn options(&self, half: usize, size: [u32; 2], document: &Document) -> ViewOptions {
        let settings = document.settings;
        let mut options: ViewOptions = ViewOptions::new(self.cameras[half], self.fixed_size.unwrap_or(size));
        (options.settings, options.mode, options.category_mask) = (settings, self.mode, self.categories);
        options.samples = if settings.shade_temporal && self.mode == Mode::Shaded { self.samples } else { 1 };
        options.background = self.background;
        options.cull_camera = self.frozen_culling;
        // The renderer would take detail from the camera that culls, and each freezes alone.
        options.lod_camera = self.frozen_lod.or(self.frozen_culling.map(|_| self.cameras[half]));
        options.sections = planes_of(&document.annotations.sections);
        options
    }
}
