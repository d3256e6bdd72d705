//! The lines in which section planes meet the finest triangles.

mod drawing;

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;
use serde_json::{Value, json};
use vgeo_frame::Section;
use vgeo_scene::surface::{Triangle, children, corners, finest_triangles, is_finest, placed};
use vgeo_scene::{Instance, Quantity, World};

use crate::ground::kept_steps;
use crate::progress::tell;
use crate::{MeasureError, Watcher};
pub use drawing::DrawingFormat;

type Segment = [DVec3; 2];

/// A line in a plane.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The index of its plane.
    pub plane: usize,
    /// The name of its object.
    pub object: String,
    /// In the world. A closed line ends on its first.
    pub points: Vec<DVec3>,
}

impl Outline {
    /// Whether it goes all round.
    pub fn is_closed(&self) -> bool {
        self.points.len() > 3 && self.points.first() == self.points.last()
    }

    /// Along it.
    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|ends| Quantity::Length.of(ends)).sum()
    }

    /// Inside it, if it is closed.
    pub fn area(&self) -> Option<f64> {
        self.is_closed().then(|| Quantity::Area.of(&self.points))
    }
}

/// Those of a world's meshes, with the planes that made them. A terrain has none.
#[derive(Clone, Debug)]
pub struct Outlines {
    /// By plane, and within that the longest first.
    pub lines: Vec<Outline>,
    planes: Vec<Section>,
}

impl Outlines {
    /// Of the objects that are not hidden and share a bit with `categories`. Each plane cuts the others' lines short.
    pub fn cut(world: &World, planes: &[Section], categories: u32, watcher: Watcher<'_>) -> Result<Self, MeasureError> {
        if planes.is_empty() {
            return Err(MeasureError::Impossible("there is no section plane to take an outline of".into()));
        }
        let is_shown = |it: &&Instance| it.in_terrain.is_none() && world.rules(it.object).is_shown(categories);
        let (instances, mut lines): (Vec<_>, _) =
            (world.instances().iter().flatten().filter(is_shown).collect(), Vec::new());
        for (plane, section) in planes.iter().enumerate() {
            let others = [&planes[..plane], &planes[plane + 1..]].concat();
            let of_instances = instances.par_iter().map(|instance| {
                tell(watcher, "cutting", "the outlines", [plane, planes.len()])?;
                let object = &world.object(instance.object).expect("a live instance has an object").name;
                let kept = segments(world, instance, section)?.into_iter().filter_map(|it| clipped(it, &others));
                let outline = |points| Outline { plane, object: object.clone(), points };
                Ok(chained(&kept.collect::<Vec<_>>()).into_iter().map(outline).collect())
            });
            let mut of_plane = of_instances.collect::<Result<Vec<Vec<_>>, MeasureError>>()?.concat();
            of_plane.sort_by_cached_key(|line| std::cmp::Reverse(line.length().to_bits()));
            lines.append(&mut of_plane);
        }
        if lines.is_empty() {
            return Err(MeasureError::Impossible("the section planes meet no mesh; a terrain has no outline".into()));
        }
        Ok(Self { lines, planes: planes.to_vec() })
    }

    /// What `vgeo export --json` prints of them.
    pub fn json(&self) -> Value {
        let line =
            |it: &Outline| json!({ "plane": it.plane, "object": it.object, "length": it.length(), "area": it.area() });
        self.lines.iter().map(line).collect()
    }
}

/// It reads only the groups whose boxes the plane crosses.
fn segments(world: &World, instance: &Instance, section: &Section) -> Result<Vec<Segment>, MeasureError> {
    let ((container, world_from_mesh), normal) = (placed(world, instance), section.normal.as_dvec3());
    let (way, base) =
        (world_from_mesh.matrix3.transpose() * normal, normal.dot(world_from_mesh.translation - section.point));
    let height = |point: DVec3| way.dot(point) + base;
    let (mut stack, mut found) =
        (vec![&container.nodes()[container.meshes()[instance.mesh as usize].bvh_root as usize]], Vec::new());
    while let Some(node) = stack.pop() {
        let [min, max] = corners(&node.aabb);
        if height(min.midpoint(max)).abs() > way.abs().dot(max - min) * 0.500_001 {
            continue;
        }
        stack.extend(children(container, node));
        if is_finest(node) {
            let triangles = finest_triangles(container, node, &|part| world.shows(instance, part))?;
            let crossings = triangles.iter().filter_map(|triangle| crossing(triangle, height));
            found.extend(crossings.map(|ends| ends.map(|end| world_from_mesh.transform_point3(end))));
        }
    }
    Ok(found)
}

/// Each end is worked out from the kept corner of its edge, so the two triangles of an edge give the same bits.
fn crossing(&[a, b, c]: &Triangle, height: impl Fn(DVec3) -> f64) -> Option<Segment> {
    let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter_map(|(one, other)| {
        let (kept, cut) = if height(one) >= 0.0 { (one, other) } else { (other, one) };
        let (above, below) = (height(kept), height(cut));
        (above >= 0.0 && below < 0.0).then(|| kept + (cut - kept) * (above / (above - below)))
    });
    Some([ends.next()?, ends.next()?]).filter(|[from, to]| from != to)
}

fn clipped([from, to]: Segment, planes: &[Section]) -> Option<Segment> {
    let [first, last] = kept_steps(planes, from, to - from);
    (first < last.min(1.0))
        .then(|| [from + (to - from) * first, if last < 1.0 { from + (to - from) * last } else { to }])
}

/// Joins segments at their ends, whichever way their triangles were wound.
fn chained(segments: &[Segment]) -> Vec<Vec<DVec3>> {
    let key = |point: DVec3| (point + 0.0).to_array().map(f64::to_bits);
    let mut meeting = HashMap::<_, Vec<usize>>::new();
    for (nth, ends) in segments.iter().enumerate() {
        ends.iter().for_each(|&end| meeting.entry(key(end)).or_default().push(nth));
    }
    let (mut is_taken, mut lines) = (vec![false; segments.len()], Vec::new());
    for (first, ends) in segments.iter().enumerate() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        let mut line = ends.to_vec();
        for _ in 0..2 {
            while let Some(&end) = line.last().filter(|&&end| end != line[0])
                && let Some(next) = meeting.get_mut(&key(end)).and_then(Vec::pop)
            {
                if !std::mem::replace(&mut is_taken[next], true) {
                    line.push(segments[next][usize::from(segments[next][0] == end)]);
                }
            }
            line.reverse();
        }
        lines.push(line);
    }
    lines
}
