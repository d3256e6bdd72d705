//! Decides what the container's meshes and placements are: some of the source's meshes are divided, and many merged.

use glam::DAffine3;
use rayon::prelude::*;
use vgeo_container::{MAX_PARTS, MergedPart, Placement};

use crate::error::{Fault, Result};
use crate::focus::{Body, focus};
use crate::gather::{Candidate, gather};
use crate::pages::{Contents, MeshDraft};
use crate::pipeline::Context;
use crate::source::apart;
use crate::source::grid::Grid;
use crate::source::merge::{self, Member};
use crate::source::sink::SourceMesh;
use crate::source::survey::{Bounds, Survey, survey};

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
        let mut transforms = vec![Vec::new(); meshes.len()];
        for placement in &model.placements {
            let cause = || Fault::Unbuildable(format!("it places mesh {}, which it does not have", placement.mesh));
            transforms.get_mut(placement.mesh as usize).ok_or_else(cause)?.push(placement.world_from_mesh);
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
                contents.warn_of_no_area(&name);
            }
            of_meshes.push(pieces.len()..pieces.len() + own.len());
            pieces.extend(own);
        }
        contents.bounds = [world.min, world.max];

        let (mut parts, mut bodies, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
        for vgeo_import::Placement { name, mesh, world_from_mesh: world_from_source, colour } in model.placements {
            let is_alone = transforms[mesh as usize].len() == 1;
            for piece in of_meshes[mesh as usize].clone() {
                let (SourceMesh { triangles, .. }, ref surveyed) = pieces[piece];
                let scale = world_from_source.matrix3.determinant().abs().cbrt();
                let bounds = surveyed.bounds.placed(&world_from_source);
                if is_alone && colour == [u8::MAX; 4] && scale.is_normal() && bounds.diagonal().is_normal() {
                    let edge = surveyed.typical_edge.unwrap_or(0.0) * scale;
                    candidates.push(Candidate::new(parts.len(), bounds, edge, context.precision.map(|it| it * scale)));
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
        let sources = plan.arrange(pieces, &candidates);
        Ok((plan, sources))
    }

    /// Lists the meshes, and points each part at its own, in place of its piece.
    fn arrange(&mut self, pieces: Vec<(SourceMesh, Survey)>, candidates: &[Candidate]) -> Vec<Source> {
        let (mut sources, mut mesh_of) = (Vec::new(), vec![0; pieces.len()]);
        let mut pieces: Vec<_> = pieces.into_iter().map(Some).collect();
        for set in gather(candidates.to_vec()) {
            let member = |index: usize| {
                let Part { mesh: piece, world_from_source, .. } = self.parts[index];
                let (mesh, Survey { bounds, .. }) = pieces[piece].take().expect("a candidate is placed once");
                mesh_of[piece] = sources.len();
                let step = candidates[candidates.partition_point(|it| it.index < index)].step;
                Member { mesh, part: index as u32, world_from_mesh: world_from_source, bounds, step }
            };
            let members: Vec<_> = set.into_iter().map(member).collect();
            let (frame, triangles) = (merge::frame(&members), members.iter().map(|it| it.mesh.triangles).sum());
            for member in
                members.iter().filter(|member| self.parts[member.part as usize].name.is_empty()).collect::<Vec<_>>()
            {
                self.parts[member.part as usize].name.clone_from(&member.mesh.name);
            }
            self.meshes.push(Planned { name: String::new(), triangles, frame: Some(frame) });
            sources.push(Source::Merged { members, frame });
        }
        for (piece, mesh) in pieces.into_iter().zip(&mut mesh_of) {
            let Some(piece) = piece else { continue };
            *mesh = sources.len();
            self.meshes.push(Planned { name: piece.0.name.clone(), triangles: piece.0.triangles, frame: None });
            sources.push(Source::One(piece.into()));
        }
        self.parts.iter_mut().for_each(|part| part.mesh = mesh_of[part.mesh]);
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
        for (Planned { name, triangles, frame }, grid) in meshes.iter().zip(grids) {
            let number = contents.meshes.len() as u32;
            numbers.push(number);
            let Some(grid) = grid else {
                contents.warn_of_no_area(name);
                continue;
            };
            if grid.coarsened {
                contents.warn(format!(
                    "{} is too wide for its detail, and lies on a grid of {:e} units",
                    called(name),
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

fn called(name: &str) -> String {
    if name.is_empty() { "a mesh".into() } else { format!("mesh \"{name}\"") }
}

impl Contents {
    /// Only the first of very many are kept.
    pub fn warn(&mut self, warning: String) {
        const MOST: usize = 200;
        match self.warnings.len() {
            ..MOST => self.warnings.push(warning),
            MOST => self.warnings.push("further warnings are not shown".into()),
            _ => {}
        }
    }

    fn warn_of_no_area(&mut self, name: &str) {
        self.warn(format!("{} is left out, as none of its triangles has any area", called(name)));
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
