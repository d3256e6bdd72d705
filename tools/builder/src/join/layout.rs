//! The meshes, placements and parts of a container that is made of others.

use std::collections::HashMap;

use glam::DAffine3;
use vgeo_container::{Container, MergedPart, Placement};

use super::Tile;
use super::copy::{Input, Route};
use super::pose::Pose;
use super::sets::{Meeting, Member, Set, grid_of};
use crate::bounds::Bounds;
use crate::error::listed;
use crate::files::part_name;
use crate::gather::warning_of_apart;
use crate::hierarchy::Root;
use crate::layers::Placed;
use crate::leaves::{Drawn, PartSize};
use crate::pages::{Contents, MeshDraft};
use crate::source::grid::Grid;

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub inputs: Vec<Input<'a>>,
    /// Without its materials, and without the placements that are one part each.
    contents: Contents,
    single: Vec<Placement>,
    meshes: Vec<Target>,
}

/// One of the new container's meshes.
pub(super) struct Target {
    /// With no patches yet.
    pub drawn: Drawn,
    pub root: Root,
    /// Its one transform, if it lies on the grid of a set.
    frame: Option<DAffine3>,
    /// Its placement, once it has merged parts.
    placement: Option<u32>,
}

impl<'a> Layout<'a> {
    /// Each set becomes one mesh. Parts are named for their tiles.
    pub fn joined(tiles: &[Tile<'a>], Meeting { sets, apart }: &'a Meeting) -> Self {
        let (mut layout, mut members) = (Self::default(), HashMap::new());
        if !apart.is_empty() {
            layout.contents.warn(warning_of_apart(&listed(apart.iter().map(|&tile| tiles[tile].name))));
        }
        for set in sets {
            // Any member gives the same transform, and one that is not turned gives it exactly.
            let plainest = set.members.iter().min_by_key(|member| member.pose.is_turned());
            let mesh = layout.add_mesh("", set.grid, Root::Usual, plainest.map(|it| it.model_from_grid(&set.grid)));
            members.extend(set.members.iter().map(|member| ((member.input, member.mesh_index()), (mesh, set, member))));
        }
        let mut first_part = 0;
        for (input, &Tile { container, name, .. }) in tiles.iter().enumerate() {
            let route = |mesh: u32| match members.get(&(input, mesh)) {
                Some(&(mesh, set, member)) => Route {
                    part: container.part_of(member.placement).map(|part| first_part + part),
                    ..route(mesh, set, member)
                },
                None => layout.unchanged(container, mesh),
            };
            let routes = (0..container.meshes().len() as u32).map(route).collect();
            layout.add(Input { container, routes, first_part, materials: Vec::new() }, Some(name));
            first_part += container.part_count();
        }
        let triangles = |tile: &Tile| tile.container.summary().source_triangles;
        let is_all_others = |it: &&Tile| tiles.len() > 2 && 2 * triangles(it) == layout.contents.source_triangles;
        if let Some(Tile { name: file, .. }) = tiles.iter().find(is_all_others) {
            layout
                .contents
                .warn(format!("{file} has as many triangles as all the others: if it is their join, leave it out"));
        }
        layout
    }

    /// One container, whose `members` move to the grids of their sets.
    pub fn sewn(container: &'a Container, members: &[(&'a Set, &'a Member)]) -> Self {
        let mut layout = Self::default();
        let route = |mesh: u32| match members.iter().find(|(_, member)| member.mesh_index() == mesh) {
            Some((set, member)) => {
                let name = &container.meshes()[mesh as usize].name;
                route(layout.add_mesh(name, set.grid, Root::Sewn, Some(member.model_from_grid(&set.grid))), set, member)
            }
            None => layout.unchanged(container, mesh),
        };
        let routes = (0..container.meshes().len() as u32).map(route).collect();
        layout.add(Input { container, routes, first_part: 0, materials: Vec::new() }, None);
        layout
    }

    fn add_mesh(&mut self, name: &str, grid: Grid, root: Root, frame: Option<DAffine3>) -> u32 {
        self.contents.meshes.push(MeshDraft { name: name.into(), step: grid.step as f32, rounding: 0.0, triangles: 0 });
        let drawn = Drawn { grid, bounds: Bounds::EMPTY, triangles: 0, parts: Default::default(), patches: Vec::new() };
        self.meshes.push(Target { drawn, root, frame, placement: None });
        self.meshes.len() as u32 - 1
    }

    fn unchanged(&mut self, container: &Container, mesh: u32) -> Route<'a> {
        let own = &container.meshes()[mesh as usize];
        let (grid, pose) = (grid_of(own), Pose::IDENTITY);
        Route {
            mesh: self.add_mesh(&own.name, grid, Root::Usual, None),
            grid,
            pose,
            part: None,
            seam: None,
            seam_moved: 0.0,
        }
    }

    fn add(&mut self, input: Input<'a>, file: Option<&str>) {
        let (container, contents) = (input.container, &mut self.contents);
        for (own, route) in container.meshes().iter().zip(&input.routes) {
            let (mesh, drawn) =
                (&mut contents.meshes[route.mesh as usize], &mut self.meshes[route.mesh as usize].drawn);
            (mesh.rounding, mesh.triangles) = (mesh.rounding.max(route.rounding(own)), mesh.triangles + own.triangles);
            drawn.bounds = drawn.bounds.union(route.pose.about(-route.grid.origin).bounds(own.aabb));
            drawn.triangles = mesh.triangles;
        }
        for (index, part) in (input.first_part..).zip(container.parts()) {
            let own = &container.placements()[part.placement as usize];
            let route = &input.routes[own.mesh as usize];
            let target = &mut self.meshes[route.mesh as usize];
            let name =
                file.map_or_else(|| part.name.into(), |file| part_name(file, part.name, container.part_count() == 1));
            let world_from_mesh = target.frame.unwrap_or(own.world_from_mesh);
            let placed = Placement { name: String::new(), mesh: route.mesh, world_from_mesh, colour: own.colour };
            if !part.is_merged && route.part.is_none() {
                self.single.push(Placement { name, ..placed });
                continue;
            }
            let placement = *target.placement.get_or_insert_with(|| {
                contents.placements.push(placed);
                contents.placements.len() as u32 - 1
            });
            let (diagonal, triangles) = (route.pose.bounds(part.aabb).diagonal(), part.triangles);
            target.drawn.parts.insert(index, PartSize { diagonal, triangles });
            contents.merged.push(MergedPart { name, index, placement, triangles, ..MergedPart::default() });
        }
        let summary = container.summary();
        contents.source_triangles += summary.source_triangles;
        contents.unique_triangles += summary.unique_triangles;
        contents.non_finite_triangles += summary.non_finite_triangles;
        let from = file.map(|name| format!("{name}: ")).unwrap_or_default();
        summary.warnings.iter().for_each(|warning| contents.warn(format!("{from}{warning}")));
        self.inputs.push(input);
    }

    /// All of the container but its groups, materials and textures; its meshes; and where those lie.
    pub fn finish(self) -> (Vec<Input<'a>>, Contents, Vec<Target>, Vec<Placed>) {
        let Self { inputs, mut contents, single, meshes } = self;
        contents.placements.extend(single);
        let summaries = inputs.iter().map(|input| input.container.summary());
        let corners = |Bounds { min, max }| [min, max];
        contents.bounds = corners(Bounds::of(summaries.clone().flat_map(|summary| summary.bounds)));
        let framed = Bounds::of(summaries.flat_map(|summary| summary.focus.unwrap_or(summary.bounds)));
        contents.focus = Some(corners(framed)).filter(|&framed| framed != contents.bounds);
        let placed =
            contents.placements.iter().map(|placement| Placed::new(placement, &meshes[placement.mesh as usize].drawn));
        let placed = placed.collect();
        (inputs, contents, meshes, placed)
    }
}

fn route<'a>(mesh: u32, set: &Set, member: &'a Member) -> Route<'a> {
    let (grid, seam) = (set.grid, Some(&member.seam));
    Route { mesh, grid, pose: member.pose.about(grid.origin), part: None, seam, seam_moved: member.moved }
}
