//! Decides what the container's meshes and placements are: some of the source's meshes are divided, and many merged.

use std::collections::BTreeSet;

use glam::DAffine3;
use rayon::prelude::*;
use vgeo_container::{MAX_PARTS, MergedPart, Placement};

use crate::bounds::Bounds;
use crate::error::{Fault, Result, listed};
use crate::focus::{Body, focus};
use crate::gather::{Candidate, Gathered, IsNear, gather, warning_of_apart};
use crate::pages::{Contents, MeshDraft};
use crate::pipeline::Context;
use crate::source::apart;
use crate::source::border::border;
use crate::source::grid::Grid;
use crate::source::merge::{self, Member};
use crate::source::sink::SourceMesh;
use crate::source::survey::{Survey, survey};

/// What one of the container's meshes is made of.
pub(crate) enum Source {
    One(Box<(SourceMesh, Survey)>),
    Merged { members: Vec<Member>, frame: DAffine3 },
}

/// One of the source's instances of a mesh that has any area, or of a piece of a divided one.
struct Part {
    name: String,
    triangles: u64,
    /// An index into the plan's meshes.
    mesh: usize,
    world_from_source: DAffine3,
    colour: [u8; 4],
}

/// One of the container's meshes, unless nothing is left of it on its grid.
struct Planned {
    name: String,
    /// The name of the first of the source's instances that has one.
    node: String,
    triangles: u64,
    /// If it is merged, its one transform.
    frame: Option<DAffine3>,
}

pub(crate) struct Plan {
    contents: Contents,
    /// The merged ones come first.
    meshes: Vec<Planned>,
    /// In the source's order.
    parts: Vec<Part>,
}

impl Plan {
    /// Returns the source of each of its meshes too.
    pub fn new(context: &Context, meshes: Vec<SourceMesh>, model: vgeo_import::Model) -> Result<(Self, Vec<Source>)> {
        let mut contents = Contents { warnings: model.warnings, ..Contents::default() };
        let (mut transforms, mut nodes) = (vec![Vec::new(); meshes.len()], vec![""; meshes.len()]);
        for placement in &model.placements {
            let cause = || Fault::Unbuildable(format!("it places mesh {}, which it does not have", placement.mesh));
            transforms.get_mut(placement.mesh as usize).ok_or_else(cause)?.push(placement.world_from_mesh);
            if let node @ &mut "" = &mut nodes[placement.mesh as usize] {
                *node = &placement.name;
            }
        }
        let divided = meshes.into_par_iter().zip(&transforms).map(|(mesh, placed)| {
            let surveyed = survey(context, &mesh, placed)?;
            let whole = (mesh.name.clone(), mesh.triangles, surveyed.non_finite, surveyed.world);
            Ok((whole, if surveyed.has_area() { apart::divide(context, mesh, surveyed)? } else { Vec::new() }))
        });
        let (mut pieces, mut of_meshes, mut world) = (Vec::new(), Vec::new(), Bounds::EMPTY);
        for (((name, triangles, non_finite, bounds), own), placed) in
            divided.collect::<Result<Vec<_>>>()?.into_iter().zip(&transforms)
        {
            contents.source_triangles += triangles * placed.len() as u64;
            contents.unique_triangles += triangles;
            contents.non_finite_triangles += non_finite;
            world = world.union(bounds);
            if own.is_empty() {
                contents.warn_of_no_area(&name, nodes[of_meshes.len()]);
            }
            of_meshes.push(pieces.len()..pieces.len() + own.len());
            pieces.extend(own);
        }
        contents.bounds = [world.min, world.max];

        let (mut parts, mut bodies, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        for Placement { name, mesh, world_from_mesh: world_from_source, colour } in model.placements {
            let is_alone = transforms[mesh as usize].len() == 1;
            for piece in of_meshes[mesh as usize].clone() {
                let (SourceMesh { triangles, .. }, ref surveyed) = pieces[piece];
                let scale = world_from_source.matrix3.determinant().abs().cbrt();
                let bounds = surveyed.bounds.placed(&world_from_source);
                if is_alone && colour == [u8::MAX; 4] && scale.is_normal() && bounds.diagonal().is_normal() {
                    let edge = surveyed.typical_edge.unwrap_or(0.0) * scale;
                    let exact_step = context.precision.map(|precision| precision * scale / 2.0);
                    candidates.push((parts.len(), Candidate::new(mesh as usize, bounds, edge, exact_step)));
                }
                bodies.push(Body { bounds, triangles, area: surveyed.area * scale * scale });
                parts.push(Part { name: name.clone(), triangles, mesh: piece, world_from_source, colour });
            }
        }
        if !(parts.is_empty() || world.min.is_finite() && world.max.is_finite()) {
            return Err(Fault::Unbuildable("its transforms take it out of the range of numbers".into()));
        }
        contents.focus = focus(&mut bodies, world);
        candidates.retain(|_| parts.len() <= MAX_PARTS);
        let mut plan = Self { contents, meshes: Vec::new(), parts };
        let sets = plan.gather(context, &pieces, &candidates)?;
        let sources = plan.arrange(pieces, sets);
        Ok((plan, sources))
    }

    /// The sets of candidates, each with its part, that are merged. Warns of the borders that lie between two.
    fn gather(
        &mut self,
        context: &Context,
        pieces: &[(SourceMesh, Survey)],
        candidates: &[(usize, Candidate)],
    ) -> Result<Vec<Vec<(usize, Candidate)>>> {
        let (bare, part) =
            (Vec::from_iter(candidates.iter().map(|it| it.1)), |nth: usize| &self.parts[candidates[nth].0]);
        let mesh = |nth: usize| &pieces[part(nth).mesh].0;
        let border = |nth: usize, is_near: IsNear| border(context, mesh(nth), &part(nth).world_from_source, is_near);
        let Gathered { sets, apart } = gather(&bare, bare.iter().map(|it| it.step).fold(f64::MAX, f64::min), border)?;
        if !apart.is_empty() {
            let names = BTreeSet::from_iter(apart.into_flattened())
                .into_iter()
                .map(|it| called(&mesh(it).name, &part(it).name));
            self.contents.warn(warning_of_apart(&listed(names)));
        }
        Ok(sets.into_iter().map(|set| set.into_iter().map(|nth| candidates[nth]).collect()).collect())
    }

    /// Lists the meshes, and points each part at its own, in place of its piece.
    fn arrange(&mut self, pieces: Vec<(SourceMesh, Survey)>, sets: Vec<Vec<(usize, Candidate)>>) -> Vec<Source> {
        let (mut sources, mut mesh_of) = (Vec::new(), vec![0; pieces.len()]);
        let mut pieces: Vec<_> = pieces.into_iter().map(Some).collect();
        for set in sets {
            let member = |(index, Candidate { step, .. }): (usize, Candidate)| {
                let Part { mesh: piece, world_from_source, ref mut name, .. } = self.parts[index];
                let (mesh, Survey { bounds, .. }) = pieces[piece].take().expect("a candidate is placed once");
                mesh_of[piece] = sources.len();
                if name.is_empty() {
                    name.clone_from(&mesh.name);
                }
                Member { mesh, part: index as u32, world_from_mesh: world_from_source, bounds, step }
            };
            let members: Vec<_> = set.into_iter().map(member).collect();
            let (frame, triangles) = (merge::frame(&members), members.iter().map(|it| it.mesh.triangles).sum());
            self.meshes.push(Planned { name: String::new(), node: String::new(), triangles, frame: Some(frame) });
            sources.push(Source::Merged { members, frame });
        }
        for (piece, mesh) in pieces.into_iter().zip(&mut mesh_of) {
            let Some(piece) = piece else { continue };
            *mesh = sources.len();
            let (name, triangles) = (piece.0.name.clone(), piece.0.triangles);
            self.meshes.push(Planned { name, node: String::new(), triangles, frame: None });
            sources.push(Source::One(piece.into()));
        }
        for part in &mut self.parts {
            part.mesh = mesh_of[part.mesh];
            let Planned { node, frame, .. } = &mut self.meshes[part.mesh];
            if node.is_empty() && frame.is_none() {
                node.clone_from(&part.name);
            }
        }
        sources
    }

    /// All of the container but its groups, materials and textures. Of each mesh, it takes the grid if anything is left on it.
    pub fn contents(self, context: &Context, grids: &[Option<Grid>]) -> Result<Contents> {
        let (Self { mut contents, meshes, parts }, mut numbers) = (self, Vec::new());
        let placed = |mesh: u32, grid: &Grid, world_from_source: DAffine3| Placement {
            mesh,
            world_from_mesh: world_from_source * DAffine3::from_translation(grid.origin),
            ..Placement::default()
        };
        for (Planned { name, node, triangles, frame }, grid) in meshes.iter().zip(grids) {
            let number = contents.meshes.len() as u32;
            numbers.push(number);
            let Some(grid) = grid else {
                contents.warn_of_no_area(name, node);
                continue;
            };
            if grid.coarsened {
                contents.warn(format!(
                    "{} is too wide for its detail, and lies on a grid of {:e} units",
                    called(name, node),
                    grid.step
                ));
            }
            let (step, triangles) = (grid.step as f32, *triangles);
            contents.meshes.push(MeshDraft { name: name.clone(), step, rounding: grid.rounding() * step, triangles });
            contents.placements.extend(frame.map(|frame| placed(number, grid, frame)));
        }
        let has_merged = !contents.placements.is_empty();
        for (index, Part { name, triangles, mesh, world_from_source, colour }) in (0..).zip(parts) {
            match (&grids[mesh], meshes[mesh].frame) {
                (Some(grid), None) => {
                    contents.placements.push(Placement {
                        name,
                        colour,
                        ..placed(numbers[mesh], grid, world_from_source)
                    });
                }
                (Some(_), Some(_)) => {
                    contents.merged.push(MergedPart {
                        name,
                        index,
                        placement: numbers[mesh],
                        triangles,
                        ..MergedPart::default()
                    });
                }
                // Vertices name their parts already, so one of which nothing is left has to keep its place.
                (None, _) => {
                    contents.merged.extend(has_merged.then(|| MergedPart { name, index, ..MergedPart::default() }))
                }
            }
        }
        if contents.placements.is_empty() {
            return Err(Fault::Unbuildable(why_empty(context, &contents).into()));
        }
        if contents.non_finite_triangles > 0 {
            let count = contents.non_finite_triangles;
            contents.warnings.push(format!("triangles dropped for a position that is not a finite number: {count}"));
        }
        Ok(contents)
    }
}

/// What a warning calls a mesh, given its name and that of an instance.
fn called(name: &str, node: &str) -> String {
    match (name, node) {
        ("", "") => "a mesh".into(),
        ("", _) => format!("the mesh of \"{node}\""),
        _ if node.is_empty() || node == name => format!("mesh \"{name}\""),
        _ => format!("mesh \"{name}\" of \"{node}\""),
    }
}

impl Contents {
    fn warn_of_no_area(&mut self, name: &str, node: &str) {
        self.warn(format!("{} is left out, as none of its triangles has any area", called(name, node)));
    }
}

fn why_empty(context: &Context, contents: &Contents) -> &'static str {
    if contents.unique_triangles == 0 {
        "it has no triangles"
    } else if !contents.meshes.is_empty() {
        "none of its drawable meshes is placed"
    } else if contents.non_finite_triangles == contents.unique_triangles {
        "every triangle has a position that is not a finite number"
    } else if context.precision.is_some() {
        "every triangle has zero area at that precision: give a smaller --precision, or none"
    } else {
        "every triangle has zero area, as its corners coincide or lie in a line: export the mesh again with its faces, \
         at a scale above zero and with enough digits"
    }
}
