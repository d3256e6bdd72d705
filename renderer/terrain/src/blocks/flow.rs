//! Changes cells, and lets the water round them run until it rests.

use std::collections::VecDeque;

use glam::{I64Vec2, I64Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use vgeo_scene::{CUBE, Edits, Stroke, Voxel};

use super::cells::EDIT_LAYERS;
use super::light::WAYS;
use super::{Cells, Volume};
use crate::ground::Layout;

/// The most cells along a side of the box of one change.
const WIDEST: i64 = 64;
/// The most cells that the water of one change may alter.
const MOST_FLOWS: usize = 100_000;

struct Editor<'a> {
    volume: &'a dyn Volume,
    layout: &'a Layout,
    edits: Edits,
    /// The volume's own, by column of cubes.
    columns: FxHashMap<I64Vec2, Cells>,
    /// Cells beside a change.
    waiting: VecDeque<I64Vec3>,
}

/// See [`TerrainSource::set_blocks`](vgeo_scene::TerrainSource::set_blocks). After an error the edits are as they were.
pub(crate) fn set(
    volume: &dyn Volume,
    layout: &Layout,
    edits: &mut Edits,
    stroke: &Stroke,
    voxel: Voxel,
) -> Result<(), String> {
    let [low, high] = stroke.bounds().map(|corner| (corner / layout.step.x).floor().as_i64vec3());
    if high.saturating_sub(low).max_element() > WIDEST {
        return Err(format!("one change of blocks is at most {WIDEST} cells across"));
    }
    let mut editor =
        Editor { volume, layout, edits: edits.clone(), columns: FxHashMap::default(), waiting: VecDeque::new() };
    let rows = (low.y..=high.y).flat_map(|y| (low.z..=high.z).map(move |z| (y, z)));
    for cell in rows.flat_map(|(y, z)| (low.x..=high.x).map(move |x| I64Vec3::new(x, y, z))) {
        if stroke.depth((cell.as_dvec3() + 0.5) * layout.step.x) >= 0.0 {
            editor
                .holds(cell)
                .then(|| editor.set(cell, voxel))
                .ok_or("that is too far from the volume's own blocks")?;
        }
    }
    let mut flows = 0;
    while let Some(cell) = editor.waiting.pop_front() {
        let old = editor.get(cell);
        if let Some(new) = (!old.is_solid() && old != Voxel::SOURCE).then(|| editor.fed(cell)).filter(|&new| new != old)
        {
            editor.set(cell, new);
            flows += 1;
        }
        if flows > MOST_FLOWS {
            return Err("that would flood more than 100,000 cells".into());
        }
    }
    *edits = editor.edits;
    Ok(())
}

impl Editor<'_> {
    fn column(&mut self, cell: I64Vec3) -> &Cells {
        let first = cell.xz().div_euclid(I64Vec2::splat(CUBE)) * CUBE;
        self.columns.entry(first).or_insert_with(|| self.volume.cells([first, first + CUBE], 0, &self.edits.strokes))
    }

    fn holds(&mut self, cell: I64Vec3) -> bool {
        let (layers, at) = (self.column(cell).layers(), (cell.xz().as_dvec2() + 0.5) * self.layout.step);
        self.layout.has(self.layout.key_at(at, 0))
            && (layers.start - EDIT_LAYERS / 2..layers.end + EDIT_LAYERS / 2).contains(&cell.y)
    }

    fn get(&mut self, cell: I64Vec3) -> Voxel {
        self.edits.cell(cell).unwrap_or_else(|| self.column(cell).get(cell))
    }

    fn set(&mut self, cell: I64Vec3, voxel: Voxel) {
        let is_own = self.column(cell).get(cell) == voxel;
        self.edits.set_cell(cell, (!is_own).then_some(voxel));
        // What rests on it may now spread, or stop spreading.
        let above = WAYS[..4].iter().map(|way| way + WAYS[5]);
        self.waiting.extend(WAYS.into_iter().chain(above).map(|way| cell + way.as_i64vec3()).chain([cell]));
    }

    /// What the water round a cell puts in it. Water spreads only where it cannot fall, and between two sources lies a third.
    fn fed(&mut self, cell: I64Vec3) -> Voxel {
        // Water that falls out of a volume is lost.
        let floor = (self.layout.heights[0] / self.layout.step.x) as i64 - CUBE;
        if !self.holds(cell) || self.layout.is_centred && cell.y < floor {
            return Voxel::AIR;
        }
        let bears = |voxel: Voxel| voxel.is_solid() || voxel == Voxel::SOURCE;
        let beside =
            [0, 1, 2, 3].map(|way| cell + WAYS[way].as_i64vec3()).map(|at| (self.get(at), self.get(at - I64Vec3::Y)));
        let spreads = |&(voxel, under): &(Voxel, Voxel)| voxel == Voxel::SOURCE || under.is_solid();
        if beside.iter().filter(|it| it.0 == Voxel::SOURCE).count() >= 2 && bears(self.get(cell - I64Vec3::Y)) {
            Voxel::SOURCE
        } else if self.get(cell + I64Vec3::Y).level() > 0 {
            Voxel::FALLING
        } else {
            Voxel::flowing(
                beside.into_iter().filter(spreads).map(|it| it.0.level()).max().unwrap_or(0).saturating_sub(1),
            )
        }
    }
}
