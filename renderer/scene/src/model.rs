//! The kinds of thing that an object can show.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use glam::DVec3;
use vgeo_container::{Container, Placement};

use crate::{Survey, Terrain};

/// What objects show. Copies share it, and are equal; two that were opened apart are not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// Meshes that were built beforehand, and are streamed by the page.
    Container(Arc<Container>),
    /// Ground whose tiles are made as the views need them.
    Terrain(Arc<Terrain>),
}

impl Model {
    /// Its path, or its URL without any secrets.
    pub fn name(&self) -> &str {
        match self {
            Self::Container(container) => container.name(),
            Self::Terrain(terrain) => terrain.name(),
        }
    }

    /// What opens it again: its name, with a URL's secrets.
    pub(crate) fn source(&self) -> &str {
        self.container().map_or(self.name(), |container| container.location().expose_secrets())
    }

    /// A hash of all that it was made from.
    pub fn content_hash(&self) -> u64 {
        match self {
            Self::Container(container) => container.content_hash(),
            Self::Terrain(terrain) => terrain.content_hash(),
        }
    }

    /// The box to frame it by, in its own space. Only a terrain heeds the survey.
    pub fn bounds(&self, survey: Option<Survey>) -> [DVec3; 2] {
        match self {
            Self::Container(container) => container.summary().focus.unwrap_or(container.summary().bounds),
            Self::Terrain(terrain) => terrain.bounds(&survey.unwrap_or_default()),
        }
    }

    /// Each copy of an object gets an instance for each of these. A terrain has none, as it places its own tiles.
    pub fn placements(&self) -> &[Placement] {
        self.container().map_or(&[], |container| container.placements())
    }

    /// The container, if it is one.
    pub fn container(&self) -> Option<&Arc<Container>> {
        if let Self::Container(container) = self { Some(container) } else { None }
    }

    /// The terrain, if it is one.
    pub fn terrain(&self) -> Option<&Arc<Terrain>> {
        if let Self::Terrain(terrain) = self { Some(terrain) } else { None }
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Container(one), Self::Container(other)) => Arc::ptr_eq(one, other),
            (Self::Terrain(one), Self::Terrain(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }
}

impl Eq for Model {}

impl Hash for Model {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.container().map(Arc::as_ptr), self.terrain().map(Arc::as_ptr)).hash(state);
    }
}

impl From<Arc<Container>> for Model {
    fn from(container: Arc<Container>) -> Self {
        Self::Container(container)
    }
}

impl From<Container> for Model {
    fn from(container: Container) -> Self {
        Arc::new(container).into()
    }
}

impl From<Arc<Terrain>> for Model {
    fn from(terrain: Arc<Terrain>) -> Self {
        Self::Terrain(terrain)
    }
}

impl From<Terrain> for Model {
    fn from(terrain: Terrain) -> Self {
        Arc::new(terrain).into()
    }
}
