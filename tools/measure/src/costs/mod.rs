//! What each part, mesh and material of a scene costs in a view.

mod map;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use vgeo_container::output::replace_file;
use vgeo_container::{BvhNode, Container, Location, PageId};
use vgeo_frame::{DrawnCluster, Renderer, View};
use vgeo_scene::{Instance, ModelId, ObjectId, World, path_of};

use crate::MeasureError;
pub use map::CostMap;
use vgeo_scene::surface::children;

/// A row of a table.
#[derive(Clone, Debug, Default)]
pub struct Costed {
    /// Its name in the source, or else a number.
    pub name: String,
    /// A part's object; the file of a mesh or a material.
    pub of: String,
    /// Over all its copies. A terrain has none, and a container of version 1 gives none for its materials.
    pub source_triangles: Option<u64>,
    /// Those that the cut gave to a rasteriser.
    pub triangles_drawn: u64,
    /// Those at which it is the nearest surface.
    pub pixels: u64,
    /// Its share of its container's pages: by mesh or by material, and among the parts of a mesh by their triangles.
    pub bytes: Option<u64>,
    /// Its share of the tiles of textures that the view has on the GPU, by its pixels.
    pub texture_bytes: u64,
    /// Where to look at it: for a mesh or a material, the part that shows most of it.
    pub example: Option<Example>,
    /// Its pixels, counted row by row.
    covers: Vec<u32>,
}

/// Something of a scene that a row is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example {
    /// Its object.
    pub object: ObjectId,
    /// Its part, unless that is a terrain.
    pub part: Option<u32>,
    /// The material, in a row of that table.
    pub material: Option<u16>,
}

/// A column of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(usize);

impl Column {
    /// Their names in JSON and CSV.
    pub const KEYS: [&str; 5] = ["source_triangles", "triangles_drawn", "pixels", "bytes", "texture_bytes"];
    /// All of them, in that order.
    pub const ALL: [Self; 5] = [Self(0), Self(1), Self(2), Self(3), Self(4)];
    /// The one that a table is first sorted by.
    pub const DRAWN: Self = Self(1);

    /// One of [`Self::KEYS`].
    pub fn key(self) -> &'static str {
        Self::KEYS[self.0]
    }

    /// What a table for people calls it.
    pub fn heading(self) -> &'static str {
        ["Source triangles", "Drawn", "Pixels", "Bytes", "Texture bytes"][self.0]
    }

    /// A row's number, if that is known.
    pub fn of(self, row: &Costed) -> Option<u64> {
        [row.source_triangles, Some(row.triangles_drawn), Some(row.pixels), row.bytes, Some(row.texture_bytes)][self.0]
    }
}

/// Three tables, each with the row of most triangles drawn first.
#[derive(Clone, Debug)]
pub struct Costs {
    /// A row for each part of each object, with all the object's copies. A terrain is one row.
    pub parts: Vec<Costed>,
    /// One for each mesh of each file.
    pub meshes: Vec<Costed>,
    /// One for each material of each file.
    pub materials: Vec<Costed>,
}

/// What the triangles of one kind did in the view.
#[derive(Default)]
struct Tally {
    triangles: u64,
    pixels: Vec<u32>,
    texture_bytes: f64,
}

/// Triangles that lie in the same row of every table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    object: ObjectId,
    model: ModelId,
    part: Option<u32>,
    mesh: u32,
    material: u16,
}

impl Costs {
    /// Of a view's last frame.
    pub fn of(renderer: &mut Renderer, world: &World, view: &View) -> Result<Self, MeasureError> {
        let mut kinds = tally(renderer, world, view)?;
        share_textures(renderer, world, &mut kinds);
        let (mut parts, mut meshes, mut materials) = (BTreeMap::new(), BTreeMap::new(), BTreeMap::new());
        let mut users = BTreeMap::<ModelId, u64>::new();
        world.objects().filter_map(|(_, object)| object.model).for_each(|model| *users.entry(model).or_default() += 1);
        let mut bytes = BTreeMap::new();
        for (id, object) in world.objects() {
            let file = path_of(Location::new(&object.source).public());
            let file = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let owner = if object.name.is_empty() { file.clone() } else { object.name.clone() };
            let Some((model, container)) = object.model.and_then(|model| Some((model, world.model(model)?))) else {
                let example = Some(Example { object: id, part: None, material: None });
                parts.insert((id, None), Costed { name: owner.clone(), of: owner, example, ..Costed::default() });
                continue;
            };
            let (mesh_bytes, placed) = bytes.entry(model).or_insert_with(|| bytes_of_meshes(container));
            for (index, part) in (0..).zip(container.parts()) {
                let (mesh, copies) = (container.placements()[part.placement as usize].mesh, object.copies() as u64);
                let (mesh_name, triangles) = (&container.meshes()[mesh as usize].name, part.triangles * copies);
                let names = [part.name, if part.is_merged { "" } else { mesh_name }];
                let share = part.triangles as f64 / (placed[mesh as usize] * users[&model]).max(1) as f64;
                let example = Some(Example { object: id, part: Some(index), material: None });
                let row = Costed {
                    example,
                    source_triangles: Some(triangles),
                    bytes: Some((mesh_bytes[mesh as usize] * share).round() as u64),
                    ..named(&names, "part", index, &owner)
                };
                parts.insert((id, Some(index)), row);
                let new = || Costed {
                    example,
                    bytes: Some(mesh_bytes[mesh as usize].round() as u64),
                    ..named(&[mesh_name], "mesh", mesh, &file)
                };
                *meshes.entry((model, mesh)).or_insert_with(new).source_triangles.get_or_insert(0) += triangles;
            }
            for (index, material) in (0_u32..).zip(container.materials()) {
                let example = Some(Example { object: id, part: None, material: Some(index as u16) });
                let new = || Costed { example, ..named(&[&material.name], "material", index, &file) };
                let row = materials.entry((model, index)).or_insert_with(new);
                if let Some(usage) = container.usage(index as usize) {
                    let triangles = usage.triangles.saturating_mul(object.copies() as u64);
                    row.source_triangles = Some(triangles.saturating_add(row.source_triangles.unwrap_or(0)));
                    row.bytes = Some(usage.bytes);
                }
            }
        }
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_by_key(|(_, tally)| (tally.pixels.len(), tally.triangles));
        for (kind, tally) in kinds {
            let (mesh, material) = ((kind.model, kind.mesh), (kind.model, kind.material.into()));
            let rows = [parts.get_mut(&(kind.object, kind.part)), meshes.get_mut(&mesh), materials.get_mut(&material)];
            for row in rows.into_iter().flatten() {
                row.triangles_drawn += tally.triangles;
                row.pixels += tally.pixels.len() as u64;
                row.covers.extend(&tally.pixels);
                row.example = row.example.map(|it| Example { object: kind.object, part: kind.part, ..it });
                row.texture_bytes += tally.texture_bytes.round() as u64;
            }
        }
        Ok(Self { parts: ranked(parts), meshes: ranked(meshes), materials: ranked(materials) })
    }

    /// The parts, the meshes and the materials.
    pub fn tables(&self) -> [&[Costed]; 3] {
        [&self.parts, &self.meshes, &self.materials]
    }

    /// The object that `vgeo parts --json` prints.
    pub fn json(&self) -> Value {
        let row = |it: &Costed| {
            let mut row = json!({ "name": it.name, "of": it.of });
            Column::ALL.into_iter().for_each(|column| row[column.key()] = column.of(it).into());
            row
        };
        let [parts, meshes, materials] = self.tables().map(|rows| rows.iter().map(row).collect::<Value>());
        json!({ "parts": parts, "meshes": meshes, "materials": materials })
    }
}

/// Writes one table as CSV.
pub fn save_costs<'a>(path: &Path, rows: impl IntoIterator<Item = &'a Costed>) -> Result<(), MeasureError> {
    replace_file(path, |out| write_costs(out, rows)).map_err(MeasureError::writing(path))
}

/// The same into a stream.
pub fn write_costs<'a>(out: impl Write, rows: impl IntoIterator<Item = &'a Costed>) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["name", "of"].into_iter().chain(Column::KEYS))?;
    for row in rows {
        let numbers = Column::ALL.map(|column| column.of(row).map(|it| it.to_string()).unwrap_or_default());
        csv.write_record([text_cell(&row.name), text_cell(&row.of)].into_iter().chain(numbers))?;
    }
    csv.flush()
}

/// A spreadsheet runs a cell that starts with one of these as a formula, unless a quote comes first.
pub(crate) fn text_cell(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}

/// A row with the first of some names that is not empty.
fn named(names: &[&str], noun: &str, index: u32, of: &str) -> Costed {
    let name =
        names.iter().find(|name| !name.is_empty()).map_or_else(|| format!("{noun} {index}"), |&name| name.to_owned());
    Costed { name, of: of.to_owned(), ..Costed::default() }
}

fn ranked<K>(rows: BTreeMap<K, Costed>) -> Vec<Costed> {
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|row| std::cmp::Reverse((row.triangles_drawn, row.pixels)));
    rows
}

/// Reads each page that the view drew from, once.
fn tally(renderer: &mut Renderer, world: &World, view: &View) -> Result<BTreeMap<Kind, Tally>, MeasureError> {
    let instance = |drawn: &DrawnCluster| -> &Instance {
        world.instances()[drawn.instance as usize].as_ref().expect("what was just drawn is in the world")
    };
    let whole = renderer.read_cut(view)?.into_iter().map(|drawn| (drawn, None));
    let seen = renderer.read_coverage(view)?.into_iter().map(|it| (it.cluster, Some((it.triangle, it.pixels))));
    let mut all: Vec<_> = whole.chain(seen).collect();
    let page_of = |(drawn, _): &(DrawnCluster, _)| (instance(drawn).model, drawn.page);
    all.sort_unstable_by_key(|it| (page_of(it), it.0.cluster));
    let mut kinds = BTreeMap::<Kind, Tally>::new();
    for of_page in all.chunk_by(|one, next| page_of(one) == page_of(next)) {
        let (model, page) = page_of(&of_page[0]);
        let container = world.model(model).expect("a live instance has a model");
        let page = container.read_page(page)?;
        for of_cluster in of_page.chunk_by(|one, next| one.0.cluster == next.0.cluster) {
            let cluster = usize::from(of_cluster[0].0.cluster);
            let (geometry, material) = (page.geometry(cluster), page.clusters()[cluster].material);
            let parts: Vec<_> = geometry.triangles.iter().map(|&triangle| geometry.part_of(triangle)).collect();
            for (drawn, seen) in of_cluster {
                let it = instance(drawn);
                let own = container.part_of(it.placement);
                let kind = |merged: Option<u32>| {
                    let part = merged.or(own).filter(|_| it.in_terrain.is_none());
                    Kind { object: it.object, model, part, mesh: it.mesh, material }
                };
                if let Some((triangle, pixels)) = seen {
                    kinds.entry(kind(parts[usize::from(*triangle)])).or_default().pixels.extend(pixels);
                }
                for run in
                    parts.chunk_by(|one, next| one == next).filter(|run| seen.is_none() && world.shows(it, run[0]))
                {
                    kinds.entry(kind(run[0])).or_default().triangles += run.len() as u64;
                }
            }
        }
    }
    Ok(kinds)
}

/// Shares the tiles of each texture that the view wants among the pixels whose materials have it.
fn share_textures(renderer: &Renderer, world: &World, kinds: &mut BTreeMap<Kind, Tally>) {
    let textures_of = |kind: &Kind| {
        let (model, maps) =
            (kind.model, world.model(kind.model).map(|it| it.materials()[usize::from(kind.material)].textures));
        maps.into_iter().flatten().flatten().map(move |map| (model, map.texture))
    };
    let mut bytes_and_pixels = BTreeMap::<_, [u64; 2]>::new();
    for tile in renderer.texture_slots().flatten().filter(|tile| tile.is_wanted) {
        bytes_and_pixels.entry((tile.model, tile.texture)).or_default()[0] += tile.bytes;
    }
    for (kind, tally) in kinds.iter() {
        textures_of(kind)
            .for_each(|texture| bytes_and_pixels.entry(texture).or_default()[1] += tally.pixels.len() as u64);
    }
    for (kind, tally) in kinds {
        let per_pixel = textures_of(kind)
            .map(|it| bytes_and_pixels[&it])
            .map(|[bytes, pixels]| bytes as f64 / pixels.max(1) as f64);
        tally.texture_bytes = per_pixel.sum::<f64>() * tally.pixels.len() as f64;
    }
}

/// For each mesh: the bytes of the file that its groups take, with a page shared evenly among its groups; and the triangles
/// of all its parts.
fn bytes_of_meshes(container: &Container) -> (Vec<f64>, Vec<u64>) {
    let of_mesh = |root: u32| {
        let (mut stack, mut bytes) = (vec![&container.nodes()[root as usize]], 0.0);
        while let Some(node) = stack.pop() {
            stack.extend(children(container, node));
            if node.count_or_group & BvhNode::LEAF != 0 {
                let entry = container.entry(PageId(node.link));
                bytes += f64::from(entry.fetch_size) / f64::from(entry.group_count.max(1));
            }
        }
        bytes
    };
    let mut placed = vec![0; container.meshes().len()];
    container
        .parts()
        .for_each(|part| placed[container.placements()[part.placement as usize].mesh as usize] += part.triangles);
    (container.meshes().iter().map(|mesh| of_mesh(mesh.bvh_root)).collect(), placed)
}
