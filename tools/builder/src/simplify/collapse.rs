//! One edge collapse: what it would do to the shape and to the attributes, and doing it.
//!
//! A collapse makes two points one and drops the triangles that had both. Whatever the topology, an edge that was used
//! an even number of times still is: a closed surface stays closed.

use glam::Vec3A;

use super::mesh::Mesh;
use crate::shape::{Nearest, foot, nearest_on_edges};
use crate::surface::NONE;
use crate::topology::{next, previous};
use crate::wedge::Wedge;

/// A wedge that arrives at a point gives way to one there whose normal is this near: about 30 degrees.
const SIMILAR_NORMAL: f32 = 0.5;
/// A normal that turns by one radian costs as much as moving the surface by this share of the triangle's size.
const NORMAL_WEIGHT: f32 = 0.15;
/// The share of its least-squares correction that a new normal takes. It is over 1, as the neighbours take none.
const SHARPENING: f32 = 1.5;
/// The most wedges of one point whose loss is measured.
const WEDGES_MEASURED: usize = 8;

/// A triangle at one of the two points, turned so that its corner there comes first.
#[derive(Clone, Copy)]
struct Member {
    corner: usize,
    /// Its other two corners.
    far: [Vec3A; 2],
    /// Where its first corner was.
    from: Vec3A,
    /// The wedge that its first corner will have.
    wedge: u32,
}

/// A collapse being considered. Its lists are used again for the next.
#[derive(Default)]
pub(super) struct Collapse {
    ends: [u32; 2],
    to: Vec3A,
    survivors: Vec<Member>,
    /// Each with its corner at the second point.
    dying: Vec<(Member, usize)>,
    /// Old wedges, and what they become.
    renamed: Vec<(u32, u32)>,
    /// New wedges, numbered on from the mesh's.
    fresh: Vec<Wedge>,
}

/// What a collapse costs, in grid steps.
pub(super) struct Damage {
    /// How far the two points end from the new surface, and the new point from the old.
    pub distance: f32,
    /// The change of normals, texture coordinates and colours, as the length that would show as much.
    pub attributes: f32,
    /// Whether a triangle turns over.
    pub flips: bool,
}

impl Collapse {
    /// Prepares to put both ends at `to`, and measures the damage. Distances under `enough` need not be the least.
    pub fn consider(&mut self, mesh: &Mesh, ends: [u32; 2], to: Vec3A, enough: f32) -> Damage {
        (self.ends, self.to) = (ends, to);
        let seamless = self.gather(mesh);
        let from = ends.map(|end| mesh.positions[end as usize]);
        let mut squared = 0.0_f32;

        let mut landing = None;
        if !from.contains(&to) {
            let members = self.survivors.iter().chain(self.dying.iter().map(|(member, _)| member));
            landing = locate(to, members, |member| member.from, enough);
            squared = landing.map_or(0.0, |(_, nearest)| nearest.squared);
        }
        let sampled = landing.filter(|_| seamless).map(|(Member { corner, .. }, nearest)| {
            Wedge::mix([corner, next(corner), previous(corner)].map(|corner| mesh.wedge(corner)), nearest.weights)
        });
        self.rename(mesh, from, sampled);

        let mut attributes = 0.0_f32;
        // The sums of a least-squares fit of the new normal to the two old ones, and to its own sample.
        let (mut pull, mut stiffness) = (Vec3A::ZERO, 1.0);
        for (end, from) in ends.into_iter().zip(from).filter(|&(_, from)| from != to) {
            let Some(found) = locate(from, self.survivors.iter(), |_| to, enough) else {
                squared = squared.max(from.distance_squared(to));
                continue;
            };
            squared = squared.max(found.1.squared);
            if seamless {
                let (member, other) = self.dying[0];
                let (change, lost) = self.change(mesh, if end == ends[0] { member.corner } else { other }, found);
                let weight = found.1.weights.x;
                attributes = attributes.max(change);
                (pull, stiffness) = (pull + lost * weight, stiffness + weight * weight);
            } else {
                attributes = attributes.max(self.change_at_seam(mesh, end, from, enough));
            }
        }
        if let [wedge] = &mut self.fresh[..]
            && seamless
            && !wedge.is_flat()
        {
            // Sampling alone would blur the shading a little more with every collapse.
            wedge.turn(pull * (SHARPENING / stiffness));
        }
        Damage { distance: squared.sqrt(), attributes, flips: self.survivors.iter().any(|member| flips(member, to)) }
    }

    /// Lists the triangles at both ends. Returns whether each end has one wedge.
    fn gather(&mut self, mesh: &Mesh) -> bool {
        self.survivors.clear();
        self.dying.clear();
        let mut seamless = true;
        for (end, other) in [(self.ends[0], self.ends[1]), (self.ends[1], self.ends[0])] {
            let (from, mut only) = (mesh.positions[end as usize], None);
            for corner in mesh.fan(end) {
                let (far, wedge) = ([next(corner), previous(corner)], mesh.corner_wedges[corner]);
                seamless &= *only.get_or_insert(wedge) == wedge;
                let member = Member { corner, far: far.map(|corner| mesh.position(corner)), from, wedge };
                match far.into_iter().find(|&corner| mesh.corner_points[corner] == other) {
                    None => self.survivors.push(member),
                    Some(at_other) if end == self.ends[0] => self.dying.push((member, at_other)),
                    Some(_) => {}
                }
            }
        }
        seamless && !self.dying.is_empty()
    }

    /// Chooses each survivor's wedge. The two wedges of a dying triangle become one, so each side of a seam keeps to
    /// its own, and an end that does not move keeps all of its wedges.
    fn rename(&mut self, mesh: &Mesh, from: [Vec3A; 2], sampled: Option<Wedge>) {
        self.renamed.clear();
        self.fresh.clear();
        let stays = from.iter().position(|&from| from == self.to);
        for &(member, other) in &self.dying {
            let pair = [member.wedge, mesh.corner_wedges[other]];
            let known = pair.map(|wedge| new_name(&self.renamed, wedge));
            let name = stays.map(|end| pair[end]).or(known[0]).or(known[1]).unwrap_or_else(|| {
                self.fresh.push(sampled.unwrap_or_else(|| {
                    let edge = from[1] - from[0];
                    let along = ((self.to - from[0]).dot(edge) / edge.length_squared().max(1.0)).clamp(0.0, 1.0);
                    let [a, b] = pair.map(|wedge| &mesh.wedges[wedge as usize]);
                    Wedge::mix([a, b, b], Vec3A::new(1.0 - along, along, 0.0))
                }));
                (mesh.wedges.len() + self.fresh.len() - 1) as u32
            });
            self.renamed.extend((0..2).filter(|&end| known[end].is_none()).map(|end| (pair[end], name)));
        }
        for index in 0..self.survivors.len() {
            let Member { wedge, from, .. } = self.survivors[index];
            if from != self.to {
                self.survivors[index].wedge = new_name(&self.renamed, wedge).unwrap_or_else(|| {
                    // Left alone, such strays would pile up until the coarse levels had three vertices a triangle.
                    let settled = |&(at, member): &(usize, &Member)| at < index || member.from == self.to;
                    let others =
                        self.survivors.iter().enumerate().take(32).filter(settled).map(|(_, other)| other.wedge);
                    let own = &mesh.wedges[wedge as usize];
                    others
                        .into_iter()
                        .find(|&other| self.wedge(mesh, other).matches(own, SIMILAR_NORMAL))
                        .unwrap_or(wedge)
                });
                if self.renamed.len() < 32 && new_name(&self.renamed, wedge).is_none() {
                    self.renamed.push((wedge, self.survivors[index].wedge));
                }
            }
        }
    }

    fn wedge<'a>(&'a self, mesh: &'a Mesh, name: u32) -> &'a Wedge {
        mesh.wedges.get(name as usize).unwrap_or_else(|| &self.fresh[name as usize - mesh.wedges.len()])
    }

    /// How much what `corner` had differs from what the new surface has at the point found for it, and its
    /// normal less the one there.
    fn change(&self, mesh: &Mesh, corner: usize, (member, nearest): (Member, Nearest)) -> (f32, Vec3A) {
        let old = mesh.wedge(corner);
        let wedges =
            [self.wedge(mesh, member.wedge), mesh.wedge(next(member.corner)), mesh.wedge(previous(member.corner))];
        let weights = nearest.weights.to_array();
        let edges = member.far.map(|far| far - self.to);
        // A change of shading shows over the whole triangle.
        let size = edges[0].cross(edges[1]).length().sqrt();
        let normal: Vec3A = (0..3).map(|k| wedges[k].direction() * weights[k]).sum();
        let lost = old.direction() - normal.normalize_or_zero();
        let mut change = NORMAL_WEIGHT * size * lost.length();
        if wedges.iter().any(|wedge| wedge.colour != old.colour || wedge.uvs != old.uvs) {
            let new = Wedge::mix(wedges, nearest.weights);
            change = change.max(0.5 / 255.0 * size * (new.rgba() - old.rgba()).abs().max_element());
            let length = edges[0].length() + edges[1].length();
            for set in 0..2 {
                // How far the texture slides over the surface.
                let span =
                    wedges[0].uv(set).distance(wedges[1].uv(set)) + wedges[0].uv(set).distance(wedges[2].uv(set));
                let slide = length * new.uv(set).distance(old.uv(set)) / span.max(1e-12);
                change = change.max(0.5 * slide.min(size));
            }
        }
        (change, lost)
    }

    /// The greatest [`Self::change`] of an end's wedges, each looked for on its own side of the seam.
    fn change_at_seam(&self, mesh: &Mesh, end: u32, from: Vec3A, enough: f32) -> f32 {
        let mut measured = [NONE; WEDGES_MEASURED];
        let (mut count, mut change) = (0, 0.0_f32);
        for corner in mesh.fan(end) {
            let old = mesh.corner_wedges[corner];
            if count < WEDGES_MEASURED && !measured.contains(&old) {
                (measured[count], count) = (old, count + 1);
                let name = new_name(&self.renamed, old).unwrap_or(old);
                let side = self.survivors.iter().filter(|member| member.wedge == name);
                if let Some(found) = locate(from, side, |_| self.to, enough) {
                    change = change.max(self.change(mesh, corner, found).0);
                }
            }
        }
        change
    }

    /// How many triangles it removes.
    pub fn deaths(&self) -> usize {
        self.dying.len()
    }

    /// By how much it lessens the area.
    pub fn lost_area(&self) -> f32 {
        let area = |member: &Member, at: Vec3A| (member.far[0] - at).cross(member.far[1] - at).length() / 2.0;
        let kept: f32 = self.survivors.iter().map(|member| area(member, member.from) - area(member, self.to)).sum();
        kept + self.dying.iter().map(|(member, _)| area(member, member.from)).sum::<f32>()
    }

    /// Does what was last considered. The second end lives on.
    pub fn apply(&self, mesh: &mut Mesh) {
        for (member, _) in &self.dying {
            // A survivor on one of its edges: the dead triangle's ground is now that one's, or near.
            let beside = |other: &&Member| other.far.iter().any(|far| member.far.contains(far));
            let heir = self.survivors.iter().take(32).find(beside).or(self.survivors.first());
            mesh.kill(member.corner / 3, heir.map_or(NONE, |heir| (heir.corner / 3) as u32));
        }
        mesh.wedges.extend_from_slice(&self.fresh);
        for member in &self.survivors {
            mesh.corner_wedges[member.corner] = member.wedge;
        }
        mesh.positions[self.ends[1] as usize] = self.to;
        mesh.set_fan(self.ends[0], std::iter::empty());
        mesh.set_fan(self.ends[1], self.survivors.iter().map(|member| member.corner));
    }
}

fn new_name(renamed: &[(u32, u32)], wedge: u32) -> Option<u32> {
    renamed.iter().find(|&&(old, _)| old == wedge).map(|&(_, new)| new)
}

/// The member nearest to a point, with its first corner at `apex`, or the first found that is within `enough`.
fn locate<'a>(
    point: Vec3A,
    members: impl Iterator<Item = &'a Member> + Clone,
    apex: impl Fn(&Member) -> Vec3A,
    enough: f32,
) -> Option<(Member, Nearest)> {
    let corners = |member: &Member| [apex(member), member.far[0], member.far[1]];
    let mut best: Option<(&Member, Nearest)> = None;
    for member in members.clone() {
        if let Some(nearest) = foot(point, corners(member)) {
            if nearest.squared <= enough * enough {
                return Some((*member, nearest));
            }
            best = best.filter(|(_, best)| best.squared <= nearest.squared).or(Some((member, nearest)));
        }
    }
    for member in members {
        let nearest = nearest_on_edges(point, corners(member));
        best = best.filter(|(_, best)| best.squared <= nearest.squared).or(Some((member, nearest)));
    }
    best.map(|(member, nearest)| (*member, nearest))
}

/// Whether a triangle turns by more than about 75 degrees, or loses all its area, when its first corner moves.
fn flips(member: &Member, to: Vec3A) -> bool {
    let base = member.far[1] - member.far[0];
    // Scaled so that no product below overflows on the largest grid.
    let [old, new] = [member.from, to].map(|apex| base.cross(apex - member.far[0]) * (1.0 / (1 << 20) as f32));
    let agreement = old.dot(new);
    old != Vec3A::ZERO && agreement * agreement.abs() <= 0.0625 * old.length_squared() * new.length_squared()
}
