//! The parts that `o` and `g` statements name. A file may return to any of them, so only the first is read straight through,
//! and the faces of the others wait for the end.

use bytemuck::{Pod, Zeroable};
use indexmap::IndexMap;

use super::corners::Indices;
use crate::error::Result;
use crate::input::name;
use crate::limits::{NODE_NAME_BYTES, OBJ_PARTS};
use crate::model::Smoothing;
use crate::table::Table;

/// What a face has besides its corners.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub material: u16,
    pub smoothing: Smoothing,
}

/// A face that waits.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Face {
    /// Its range of the table of corners.
    corners: [usize; 2],
    /// The next face of its part, or 0.
    next: usize,
    material: u32,
    /// Its smoothing group, or more than any if it is flat.
    smoothing: u32,
}

pub(super) struct Groups {
    object: Vec<u8>,
    group: Vec<u8>,
    /// The index of the part that those two name, once a face has needed it.
    current: Option<usize>,
    /// By name, the first and the last of each one's faces that wait.
    parts: IndexMap<Vec<u8>, Option<[usize; 2]>>,
    is_full: bool,
    faces: Table<Face>,
    corners: Table<Indices>,
}

impl Groups {
    pub fn new() -> Self {
        Self {
            object: Vec::new(),
            group: Vec::new(),
            current: None,
            parts: IndexMap::new(),
            is_full: false,
            faces: Table::new(),
            corners: Table::new(),
        }
    }

    /// It ends a group that has had faces. One that has not is the object's own, as Rhino names the group first.
    pub fn begin_object(&mut self, name: Vec<u8>) {
        if self.current.take().is_some() {
            self.group.clear();
        }
        self.object = name;
    }

    pub fn begin_group(&mut self, name: Vec<u8>) {
        (self.group, self.current) = (if name == b"default" { Vec::new() } else { name }, None);
    }

    fn current(&mut self) -> usize {
        *self.current.get_or_insert_with(|| {
            let mut names = vec![&self.object[..], &self.group[..]];
            names.retain(|name| !name.is_empty());
            names.dedup();
            let mut name = names.join(&b'/');
            name.truncate(NODE_NAME_BYTES);
            if self.parts.len() == OBJ_PARTS && !self.parts.contains_key(&name) {
                self.is_full = true;
                return OBJ_PARTS - 1;
            }
            let entry = self.parts.entry(name);
            let index = entry.index();
            entry.or_default();
            index
        })
    }

    /// Keeps a face for later, unless it is of the first part. Returns whether it did.
    pub fn defer(&mut self, corners: &[Indices], style: Style) -> Result<bool> {
        let (part, nth, first_corner) = (self.current(), self.faces.len(), self.corners.len());
        if part == 0 {
            return Ok(false);
        }
        corners.iter().try_for_each(|&corner| self.corners.push(corner))?;
        let smoothing = match style.smoothing {
            Smoothing::Flat => u32::MAX,
            Smoothing::Group(group) => group.into(),
        };
        let (corners, material) = ([first_corner, self.corners.len()], style.material.into());
        self.faces.push(Face { corners, next: 0, material, smoothing })?;
        let [_, last] = self.parts[part].get_or_insert([nth; 2]);
        if *last != nth {
            let before = self.faces.get(*last)?;
            self.faces.set(std::mem::replace(last, nth), Face { next: nth, ..before })?;
        }
        Ok(true)
    }

    /// How many parts have faces.
    pub fn len(&self) -> usize {
        self.parts.len()
    }

    /// Nothing for the faces outside any object and group.
    pub fn name(&self, part: usize) -> Option<String> {
        self.parts.get_index(part).map(|(bytes, _)| name(bytes)).filter(|name| !name.is_empty())
    }

    pub fn first_face(&self, part: usize) -> Option<usize> {
        self.parts[part].map(|[first, _]| first)
    }

    /// Reads a face that waited into `corners`. Returns its style, and the next face of its part.
    pub fn face(&mut self, nth: usize, corners: &mut Vec<Indices>) -> Result<(Style, Option<usize>)> {
        let Face { corners: [start, end], next, material, smoothing } = self.faces.get(nth)?;
        corners.clear();
        for corner in start..end {
            corners.push(self.corners.get(corner)?);
        }
        let smoothing = smoothing.try_into().map_or(Smoothing::Flat, Smoothing::Group);
        Ok((Style { material: material as u16, smoothing }, (next != 0).then_some(next)))
    }

    pub fn warning(&self) -> Option<String> {
        self.is_full
            .then(|| format!("it has over {OBJ_PARTS} objects and groups, and the rest are one part with the last"))
    }
}
