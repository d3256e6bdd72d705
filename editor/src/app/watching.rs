//! Follows the files of what is open as they change on disk.

use std::collections::BTreeSet;
use std::path::PathBuf;

use vgeo_container::Location;

use super::jobs::{Jobs, Message};
use crate::document::Sources;
use crate::files::{Watched, Watcher};
use crate::state::{Severity, State};

pub struct Watching {
    watcher: Watcher,
    shaders: Option<PathBuf>,
    /// The inputs, the sources with side b's among them, and the environment that are being watched.
    open: Option<(Vec<Location>, Vec<Sources>, Option<String>)>,
}

impl Watching {
    pub fn start(shaders: Option<PathBuf>, jobs: &Jobs) -> Self {
        let post = jobs.post();
        let watcher = Watcher::start(move |change| {
            post.send(change.map_or_else(|why| Message::Say(Severity::Warning, why), Message::FileChanged));
        });
        Self { watcher, shaders, open: None }
    }

    pub fn follow(&mut self, state: &State) {
        let other = state.plan.b_input.as_ref();
        let inputs = state.inputs.iter().chain(other.map(|other| &other.name)).cloned();
        let sources = [&state.sources].into_iter().chain(other.map(|other| &other.sources)).cloned();
        let panorama = state.document().panorama.as_ref().map(|it| it.source.clone());
        let open = (inputs.collect(), sources.collect(), panorama);
        if self.open.as_ref() == Some(&open) {
            return;
        }
        let (inputs, sources, panorama) = &*self.open.insert(open);
        let names: BTreeSet<_> = sources.iter().flat_map(Sources::names).collect();
        // A recipe is a source.
        let is_scene = |input: &&str| vgeo_measure::is_toml(input) && !names.contains(input);
        let scenes = inputs.iter().map(Location::public).filter(is_scene).map(|scene| Watched::Scene(scene.into()));
        let sources = names.iter().flat_map(|&name| [Watched::Source(name.into()), Watched::Beside(name.into())]);
        let sources = sources.chain(panorama.clone().map(Watched::Source));
        self.watcher.watch(scenes.chain(sources).chain(self.shaders.clone().map(Watched::Shaders)).collect());
    }
}
