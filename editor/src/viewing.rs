//! How the scene is being looked at. None of it is saved with the scene, or undone.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use vgeo_frame::{Section, ViewOptions};
use vgeo_scene::{Camera, Mode, Settings};

use crate::document::Key;
use crate::render::Lines;

/// What the left button does in the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Move,
    Turn,
    Scale,
    Measure,
    Light,
    Explain,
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
    /// An index into the scene's cameras. No object is selected with it.
    pub selected_camera: Option<usize>,
    pub isolated: Option<Arc<BTreeSet<Key>>>,
    pub categories: u32,
    pub planes: Vec<Section>,
    pub clip_box: Option<[DVec3; 2]>,
    /// The ends of the ruler that have been picked.
    pub ruler: Vec<DVec3>,
    pub playhead: Option<Playhead>,
    pub walk: Option<Walk>,
    /// The time that moving objects stand at.
    pub seconds: f64,
    pub animating: bool,
    /// Whether a slow device draws fewer pixels while things move.
    pub adaptive: bool,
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
            lines: BTreeSet::from([Lines::Frusta]),
            line_opacity: 0.9,
            frozen_culling: None,
            frozen_lod: None,
            frozen_streaming: false,
            selection: Arc::default(),
            selected_camera: None,
            isolated: None,
            categories: u32::MAX,
            planes: Vec::new(),
            clip_box: None,
            ruler: Vec::new(),
            playhead: None,
            walk: None,
            seconds: 0.0,
            animating: false,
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
        (self.selection, self.selected_camera) = (Arc::new(keys.into_iter().collect()), None);
    }

    pub fn toggle_selected(&mut self, key: Key) {
        let selection: &mut BTreeSet<Key> = Arc::make_mut(&mut self.selection);
        if !selection.remove(&key) {
            selection.insert(key);
        }
        self.selected_camera = None;
    }

    pub fn select_camera(&mut self, index: usize) {
        (self.selection, self.selected_camera) = (Arc::default(), Some(index));
    }

    /// How many more section planes a view can take. The clip box is six.
    pub fn spare_planes(&self) -> usize {
        8_usize.saturating_sub(self.planes.len() + self.clip_box.map_or(0, |_| 6))
    }

    pub fn options(&self, half: usize, size: [u32; 2], settings: Settings) -> ViewOptions {
        let mut options: ViewOptions = ViewOptions::new(self.cameras[half], self.fixed_size.unwrap_or(size));
        (options.settings, options.mode, options.category_mask) = (settings, self.mode, self.categories);
        options.cull_camera = self.frozen_culling;
        // The renderer would take detail from the camera that culls, and each freezes alone.
        options.lod_camera = self.frozen_lod.or(self.frozen_culling.map(|_| self.cameras[half]));
        options.sections = self.planes.clone();
        for (corners, axis) in self.clip_box.iter().flat_map(|corners| glam::Vec3::AXES.map(|axis| (corners, axis))) {
            options.sections.push(Section { point: corners[0], normal: axis });
            options.sections.push(Section { point: corners[1], normal: -axis });
        }
        options
    }
}
