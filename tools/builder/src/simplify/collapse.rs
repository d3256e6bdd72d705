//! One edge collapse: what it would do to the shape and to the attributes, and doing it.
//!
//! A collapse makes two points one and drops the triangles that had both. Whatever the topology, an edge that was used
//! an even number of times still is: a closed surface stays closed.

use glam::{Vec3A, Vec4};

use super::mesh::Mesh;
use crate::look::{Look, hidden_by};
use crate::shape::{Nearest, foot, nearest_on_edges};
use crate::surface::NONE;
use crate::topology::{next, previous};
use crate::wedge::Wedge;

/// A wedge that arrives at a point gives way to one there whose normal is this near: about 30 degrees.
const SIMILAR_NORMAL: f32 = 0.5;
/// The most wedges of the two points whose loss is measured.
const MOST_SECTORS: usize = 12;
/// A loss peaks at one point and fades over its sector, so it counts for this share of the sector's width. These three
/// weights only order the collapses: the error that is stored is measured afterwards.
const SECTOR_WIDTH: f32 = 0.1;
/// A seam that moves shows on one of its two sides.
const SEAM_WEIGHT: f32 = 0.5;
/// A slide peaks at one point too. At full weight, a leaf's texture would be kept at the cost of its outline.
const SLIDE_WEIGHT: f32 = 0.5;
/// Widening makes up for a loss of up to about this share of a thin thing's area.
const MENDABLE: f32 = 0.15;

/// The triangles that have one wedge at one of the two points.
#[derive(Clone, Copy)]
struct Sector {
    wedge: u32,
    /// Where that point was.
    from: Vec3A,
    /// Twice their area, and the square of their longest edge from there.
    area: f32,
    reach: f32,
    /// The survivor that now has its place, and what the wedge has that is no longer there.
    found: Option<(Member, Nearest)>,
    lost: (Vec3A, Vec4),
}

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
    sectors: Vec<Sector>,
}

/// What a collapse costs, in grid steps.
pub(super) struct Damage {
    /// How far the two points end from the new surface, and the new point from the old.
    pub distance: f32,
    /// An estimate of the change of normals, texture coordinates and colours, as the distance that would show as much.
    pub shading: f32,
    /// Whether a triangle turns over.
    pub flips: bool,
}

impl Collapse {
    /// Prepares to put both ends at `to`, and measures the damage. Distances under `enough` need not be the least.
    pub fn consider(&mut self, mesh: &Mesh, looks: &[Look], ends: [u32; 2], to: Vec3A, enough: f32) -> Damage {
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

        for from in from.into_iter().filter(|&from| from != to) {
            let found = locate(from, self.survivors.iter(), |_| to, enough);
            squared = squared.max(found.map_or(from.distance_squared(to), |(_, nearest)| nearest.squared));
            for nth in 0..self.sectors.len() {
                if self.sectors[nth].from == from {
                    let name = new_name(&self.renamed, self.sectors[nth].wedge).unwrap_or(self.sectors[nth].wedge);
                    let side = self.survivors.iter().filter(|member| member.wedge == name);
                    let is_on_side = found.is_some_and(|(member, _)| member.wedge == name);
                    self.sectors[nth].found =
                        if is_on_side { found } else { locate(from, side, |_| to, enough).or(found) };
                }
            }
        }
        self.fit(mesh);
        let shading =
            self.sectors.iter().map(|sector| self.change(mesh, looks, sector)).fold(self.tilt(mesh, looks), f32::max);
        Damage { distance: squared.sqrt(), shading, flips: self.survivors.iter().any(|member| flips(member, to)) }
    }

    /// Lists the triangles at both ends. Returns whether each end has one wedge.
    fn gather(&mut self, mesh: &Mesh) -> bool {
        self.survivors.clear();
        self.dying.clear();
        self.sectors.clear();
        let mut seamless = true;
        for (end, other) in [(self.ends[0], self.ends[1]), (self.ends[1], self.ends[0])] {
            let (from, mut only) = (mesh.positions[end as usize], None);
            for corner in mesh.fan(end) {
                let (far, wedge) = ([next(corner), previous(corner)], mesh.corner_wedges[corner]);
                seamless &= *only.get_or_insert(wedge) == wedge;
                let member = Member { corner, far: far.map(|corner| mesh.position(corner)), from, wedge };
                if from != self.to {
                    let [one, other] = member.far.map(|far| far - from);
                    let known =
                        self.sectors.iter().position(|sector| sector.wedge == wedge).unwrap_or(self.sectors.len());
                    if known == self.sectors.len() && known < MOST_SECTORS {
                        self.sectors.push(Sector {
                            wedge,
                            from,
                            area: 0.0,
                            reach: 0.0,
                            found: None,
                            lost: Default::default(),
                        });
                    }
                    if let Some(sector) = self.sectors.get_mut(known) {
                        sector.area += one.cross(other).length();
                        sector.reach = sector.reach.max(one.length_squared()).max(other.length_squared());
                    }
                }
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

    /// The wedges of a survivor's corners.
    fn wedges_of<'a>(&'a self, mesh: &'a Mesh, member: &Member) -> [&'a Wedge; 3] {
        [self.wedge(mesh, member.wedge), mesh.wedge(next(member.corner)), mesh.wedge(previous(member.corner))]
    }

    /// Finds what each sector loses, and fits the new wedges to the old ones by least squares. A sector counts by its area,
    /// so that a wide panel does not take on the normal of its narrow rim.
    fn fit(&mut self, mesh: &Mesh) {
        for nth in 0..self.sectors.len() {
            let Some((member, Nearest { weights, .. })) = self.sectors[nth].found else { continue };
            let (old, [a, b, c]) = (&mesh.wedges[self.sectors[nth].wedge as usize], self.wedges_of(mesh, &member));
            let normal =
                (a.direction() * weights.x + b.direction() * weights.y + c.direction() * weights.z).normalize_or_zero();
            let is_even = [a, b, c].iter().all(|wedge| wedge.colour == old.colour);
            let colour = if is_even {
                Vec4::ZERO
            } else {
                old.rgba() - (a.rgba() * weights.x + b.rgba() * weights.y + c.rgba() * weights.z)
            };
            self.sectors[nth].lost =
                (if old.is_flat() || a.is_flat() { Vec3A::ZERO } else { old.direction() - normal }, colour);
        }
        for (wedge, name) in self.fresh.iter_mut().zip(mesh.wedges.len() as u32..) {
            let weight = |sector: &Sector| sector.found.filter(|it| it.0.wedge == name).map(|it| it.1.weights.x);
            let (mut pull, mut stiffness, mut least) = ((Vec3A::ZERO, Vec4::ZERO), 0.0, f32::MAX);
            for (sector, weight) in self.sectors.iter().filter_map(|sector| Some((sector, weight(sector)?))) {
                pull =
                    (pull.0 + sector.lost.0 * (weight * sector.area), pull.1 + sector.lost.1 * (weight * sector.area));
                (stiffness, least) = (stiffness + weight * weight * sector.area, least.min(sector.area));
            }
            let step = (stiffness + least + 1e-6).recip();
            wedge.set_shading(wedge.direction() + pull.0 * step, wedge.rgba() + pull.1 * step);
            for sector in &mut self.sectors {
                let gained = weight(sector).unwrap_or(0.0) * step;
                sector.lost = (sector.lost.0 - pull.0 * gained, sector.lost.1 - pull.1 * gained);
            }
        }
    }

    /// How much a sector's loss shows.
    fn change(&self, mesh: &Mesh, looks: &[Look], sector: &Sector) -> f32 {
        let Some((member, nearest)) = sector.found else { return 0.0 };
        let (old, wedges) = (&mesh.wedges[sector.wedge as usize], self.wedges_of(mesh, &member));
        let [look, other] = [old, wedges[0]].map(|wedge| &looks[usize::from(wedge.material)]);
        let width = SECTOR_WIDTH * sector.area / sector.reach.sqrt().max(1.0);
        let deviation = look.deviation(sector.lost.0, sector.lost.1).max(look.contrast(other));
        let mut change = hidden_by(width, deviation);
        if self.sectors.len() > 2 {
            change = change.max(SEAM_WEIGHT * nearest.squared.sqrt());
        }
        if look.is_textured {
            let (new, length) = (
                Wedge::mix(wedges, nearest.weights),
                member.far[0].distance(self.to) + member.far[1].distance(self.to),
            );
            for set in 0..2 {
                let span =
                    wedges[0].uv(set).distance(wedges[1].uv(set)) + wedges[0].uv(set).distance(wedges[2].uv(set));
                let slide = length * new.uv(set).distance(old.uv(set)) / span.max(1e-12);
                change = change.max(SLIDE_WEIGHT * slide.min(2.0 * width));
            }
        }
        change
    }

    /// How much it shows that flat-shaded triangles turn.
    fn tilt(&self, mesh: &Mesh, looks: &[Look]) -> f32 {
        let turned =
            self.survivors.iter().filter(|member| member.from != self.to && mesh.wedge(member.corner).is_flat());
        let each = turned.map(|&Member { corner, far: [b, c], from, .. }| {
            let [old, new] = [from, self.to].map(|apex| (b - apex).cross(c - apex));
            let width = crate::look::width([self.to, b, c], old.length().min(new.length()) / 2.0);
            let turn = old.normalize_or_zero() - new.normalize_or_zero();
            hidden_by(width, looks[usize::from(mesh.wedge(corner).material)].deviation(turn, Vec4::ZERO))
        });
        each.fold(0.0, f32::max)
    }

    /// What losing or gaining so much area costs a thin thing. Widening makes up for a little, and for much only on average.
    pub fn wear(&self, lost_area: f32) -> f32 {
        let members = self.survivors.iter().chain(self.dying.iter().map(|(member, _)| member));
        let (area, reach) = members.fold((1e-6, 0.0_f32), |(area, reach), Member { far: [b, c], from, .. }| {
            (area + (*b - *from).cross(*c - *from).length() / 2.0, reach.max(b.distance(*from)))
        });
        let share = (lost_area / area).abs().min(1.0);
        2.0 * reach * share * (share / MENDABLE).min(1.0)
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
