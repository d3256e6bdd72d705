//! Two scans of one thing, and how far apart they are.

use std::collections::BTreeSet;
use std::sync::Arc;

use egui::TextureHandle;
use vgeo_measure::{Deviation, Shot};

use super::Occasion;
use crate::document::Key;
use crate::render::Stage;
use crate::state::State;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scans {
    /// The reference and the scan, if the user has chosen them.
    pub chosen: Option<[Key; 2]>,
    /// It holds for as long as the reference is isolated.
    pub shows_deviation: bool,
    /// Where the colours end, if the user has said.
    pub range: Option<f64>,
}

pub struct ScanPair {
    pub stage: Stage,
    /// The reference, and the scan.
    pub keys: [Key; 2],
}

impl ScanPair {
    pub fn alone(&self, side: usize) -> Stage {
        Stage { isolated: Some(Arc::new([self.keys[side]].into())), isolated_member: None, ..self.stage.clone() }
    }
}

pub struct Deviated {
    /// With the picture of the reference.
    pub measured: Arc<(Deviation, Shot)>,
    pub map: TextureHandle,
    pub of: Occasion,
    pub scans: Scans,
}

impl State {
    /// The two that were chosen, or else the first two models.
    pub fn scan_pair(&self) -> Option<ScanPair> {
        let objects = &self.document().objects;
        let mut models = objects.iter().filter(|(_, object)| object.terrain.is_none()).map(|(key, _)| key);
        let chosen = self.plan.scans.chosen.filter(|keys| keys.iter().all(|&key| objects.get(key).is_some()));
        Some(ScanPair { keys: chosen.or_else(|| Some([models.next()?, models.next()?]))?, stage: self.stage() })
    }

    pub fn shows_deviation(&self) -> bool {
        let is_alone = |pair: ScanPair| self.viewing.isolated.as_deref() == Some(&BTreeSet::from([pair.keys[0]]));
        self.plan.scans.shows_deviation && !self.viewing.comparing && self.scan_pair().is_some_and(is_alone)
    }

    /// The deviation that lies over the view, if one does.
    pub fn deviation(&self) -> Option<&Deviated> {
        let fits = |it: &&Deviated| it.scans == self.plan.scans && it.of.is_now(self) && self.shows_deviation();
        self.findings.deviated.as_ref().filter(fits)
    }

    /// Whether the view has come to rest where its deviation has yet to be asked for.
    pub fn lacks_deviation(&self) -> bool {
        let is_asked = |(of, scans): &(Occasion, Scans)| *scans == self.plan.scans && of.is_now(self);
        let rests = !self.drawing && !self.dragging && !self.sources.has_previews();
        rests && self.shows_deviation() && !self.findings.deviation_asked.as_ref().is_some_and(is_asked)
    }
}
