//! One instance of an object: a part of its model, in one of its copies.

use glam::DVec3;
use vgeo_container::Container;
use vgeo_scene::{Grid, Object, PartEdit, transformed};

use super::{Document, Key, Sources, grid_step, part_transform};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    pub key: Key,
    pub copy: usize,
    pub part: u32,
}

impl Member {
    /// Its object and its model, unless an edit or a reload has left them without it.
    pub fn find<'a>(self, document: &'a Document, sources: &'a Sources) -> Option<(&'a Object, &'a Container)> {
        let object = document.objects.get(self.key)?;
        let container = sources.get(&object.source)?.container()?;
        let has_copy =
            (self.copy as u128) < object.grid.copies() && !object.gaps.contains(&grid_step(object, self.copy));
        (has_copy && self.part < container.part_count()).then_some((object, container))
    }

    pub fn bounds(self, document: &Document, sources: &Sources, seconds: f64) -> Option<[DVec3; 2]> {
        let (object, container) = self.find(document, sources)?;
        let (placed, aabb) =
            (part_transform(object, container, (self.copy, self.part), seconds)?, container.part(self.part).aabb);
        let own = [aabb.min, aabb.max].map(|corner| corner.map(f64::from).into());
        Some(transformed(placed.matrix3, own).map(|corner| corner + placed.translation))
    }

    pub fn is_hidden(self, object: &Object, container: &Container) -> bool {
        if container.part_count() > 1 { object.part(container, self.part).hidden } else { object.hidden }
    }

    /// Its object, with no other copy and every other part hidden.
    pub fn alone(self, document: &Document, sources: &Sources) -> Option<Object> {
        let (object, container) = self.find(document, sources)?;
        let edit = |part: u32| match part == self.part {
            true => PartEdit { hidden: false, ..object.part(container, part) },
            false => PartEdit { hidden: true, ..PartEdit::of(container, part) },
        };
        Some(Object {
            position: object.position + object.grid.offset(grid_step(object, self.copy)),
            grid: Grid::default(),
            gaps: Default::default(),
            hidden: false,
            parts: (0..container.part_count()).map(edit).collect(),
            ..object.clone()
        })
    }
}

/// A part's name, or if it has none its mesh's.
pub fn part_name(container: &Container, part: u32) -> &str {
    match container.part(part) {
        part if !part.name.is_empty() || part.is_merged => part.name,
        part => &container.meshes()[container.placements()[part.placement as usize].mesh as usize].name,
    }
}
