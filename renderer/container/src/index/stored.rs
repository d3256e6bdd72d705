//! The index as bytes: a run of tables, each a 64-bit count and that many records, padded to eight bytes.

use std::ops::Not;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};

use super::{Index, PageLists};
use crate::error::require;
use crate::{Aabb, Alpha, Defect, Material, Mesh, PageId, Placement, Sphere, Stuck, Summary, Tables, TextureUse, Wrap};
use crate::{BuiltWith, Codec, MergedPart, TextureStorage};

const NO_TEXTURE: u32 = u32::MAX;
const TWO_SIDED: u16 = 1;
const UNLIT: u16 = 2;
/// The tags of sections. A reader skips one that it does not know, unless that starts with a capital.
const ROUNDINGS: [u8; 4] = *b"grid";
const FOCUS: [u8; 4] = *b"view";
const OPTIONS: [u8; 4] = *b"opts";
const TILES: [u8; 4] = *b"Tile";
const MEANS: [u8; 4] = *b"mean";
const USAGE: [u8; 4] = *b"used";
const PARTS: [u8; 4] = *b"Part";

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StoredOptions {
    /// 0 for none.
    precision: f64,
    is_packed: u32,
    is_lossless: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Counts {
    source_triangles: u64,
    unique_triangles: u64,
    non_finite_triangles: u64,
    root_triangles: u64,
    bounds: [[f64; 3]; 2],
    root_pages: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StoredMesh {
    triangles: u64,
    aabb: Aabb,
    step: f32,
    root_page: PageId,
    root_clusters: u32,
    bvh_root: u32,
    bvh_depth: u32,
    root_group: u16,
    levels: u16,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StoredPlacement {
    columns: [f64; 12],
    mesh: u32,
    /// What each channel lacks of 255.
    absorbed: [u8; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StoredPart {
    triangles: u64,
    index: u32,
    placement: u32,
    aabb: Aabb,
    reach: Aabb,
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
struct StoredUse {
    texture: u32,
    uv_set: u8,
    nearest: u8,
    wrap: [u8; 2],
    transform: [[f32; 3]; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StoredMaterial {
    base_colour: [f32; 4],
    emissive: [f32; 3],
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    alpha: u16,
    flags: u16,
    textures: [StoredUse; 5],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct StoredStuck {
    sphere: Sphere,
    mesh: u32,
    triangles: u32,
    level: u32,
}

impl Index {
    pub fn to_bytes(&self) -> Vec<u8> {
        let Tables { summary, meshes, placements, merged, materials, nodes, root_pages } = &self.tables;
        let counts = Counts {
            source_triangles: summary.source_triangles,
            unique_triangles: summary.unique_triangles,
            non_finite_triangles: summary.non_finite_triangles,
            root_triangles: summary.root_triangles,
            bounds: summary.bounds.map(Into::into),
            root_pages: (*root_pages).into(),
        };
        let mut out = Out(bytemuck::bytes_of(&counts).to_vec());
        out.table(&summary.levels);
        out.table(&self.directory);
        out.table(&self.parents.ends);
        out.table(&self.parents.pages);
        out.table(nodes);
        out.table(&self.textures);
        out.table(&self.mips);
        out.named(meshes, |mesh| (store_mesh(mesh), &mesh.name));
        out.named(placements, |&Placement { ref name, mesh, world_from_mesh, colour }| {
            (StoredPlacement { columns: world_from_mesh.to_cols_array(), mesh, absorbed: colour.map(Not::not) }, name)
        });
        out.named(materials, |material| (store_material(material), &material.name));
        out.named(&summary.stuck, |&Stuck { mesh, level, sphere, triangles, ref reason }| {
            (StoredStuck { sphere, mesh, triangles, level: level.into() }, reason)
        });
        out.texts(summary.warnings.iter());
        out.table(&[ROUNDINGS, FOCUS, OPTIONS, MEANS, TILES, USAGE, PARTS][..6 + usize::from(!merged.is_empty())]);
        out.table::<u8>(bytemuck::cast_slice(&meshes.iter().map(|mesh| mesh.rounding).collect::<Vec<_>>()));
        out.table::<u8>(bytemuck::cast_slice(summary.focus.as_slice()));
        out.table::<u8>(bytemuck::cast_slice(summary.build_options.map(store_options).as_slice()));
        out.table::<u8>(self.means.as_flattened());
        out.table::<u8>(bytemuck::cast_slice(&self.tiles));
        out.table::<u8>(bytemuck::cast_slice(&self.usage));
        if !merged.is_empty() {
            let mut section = Out(Vec::new());
            section.named(merged, |&MergedPart { ref name, index, placement, aabb, reach, triangles }| {
                (StoredPart { triangles, index, placement, aabb, reach }, name)
            });
            out.table(&section.0);
        }
        out.0
    }

    /// Reads the tables, which are still to be checked. Bytes after them are allowed if the file is `extended`.
    pub fn parse(bytes: &[u8], version: u32, extended: bool) -> Result<Self, Defect> {
        let mut rest = In(bytes);
        let counts: Counts = bytemuck::pod_read_unaligned(rest.take(size_of::<Counts>() as u64)?);
        let levels = rest.table()?;
        let directory = rest.table()?;
        let parents = PageLists { ends: rest.table()?, pages: rest.table()? };
        let nodes = rest.table()?;
        let textures = rest.table()?;
        let mips = rest.table()?;
        let meshes = rest.named(|stored, name| Ok(load_mesh(stored, name)))?;
        let placements = rest.named(|StoredPlacement { columns, mesh, absorbed }, name| {
            let (world_from_mesh, colour) = (DAffine3::from_cols_array(&columns), absorbed.map(Not::not));
            Ok(Placement { name, mesh, world_from_mesh, colour })
        })?;
        let materials = rest.named(load_material)?;
        let stuck = rest.named(|StoredStuck { sphere, mesh, triangles, level }, reason| {
            Ok(Stuck { mesh, level: narrow(level.into())?, sphere, triangles, reason })
        })?;
        let warnings = rest.texts()?;
        let summary = Summary {
            source_triangles: counts.source_triangles,
            unique_triangles: counts.unique_triangles,
            non_finite_triangles: counts.non_finite_triangles,
            root_triangles: counts.root_triangles,
            bounds: counts.bounds.map(DVec3::from),
            levels,
            stuck,
            warnings,
            ..Summary::default()
        };
        let root_pages = narrow(counts.root_pages)?;
        let tables = Tables { summary, meshes, placements, merged: Vec::new(), materials, nodes, root_pages };
        let mut index = Self { tables, directory, parents, textures, mips, ..Self::default() };
        for tag in if version > 1 { rest.table()? } else { Vec::new() } {
            load_section(tag, &rest.table()?, &mut index)?;
        }
        require!(extended || rest.0.is_empty(), "index", "{} bytes follow the last table", rest.0.len());
        Ok(index)
    }
}

fn load_section(tag: [u8; 4], bytes: &[u8], index: &mut Index) -> Result<(), Defect> {
    let (name, tables) = (tag.escape_ascii(), &mut index.tables);
    match tag {
        ROUNDINGS => {
            require!(bytes.len() == 4 * tables.meshes.len(), "index", "section {name} has the wrong size");
            let roundings = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
            tables.meshes.iter_mut().zip(roundings).for_each(|(mesh, rounding)| mesh.rounding = rounding);
        }
        FOCUS => {
            tables.summary.focus = bytemuck::try_pod_read_unaligned(bytes).ok();
            require!(tables.summary.focus.is_some() || bytes.is_empty(), "index", "section {name} has the wrong size");
        }
        OPTIONS => tables.summary.build_options = records(tag, bytes)?.pop().map(load_options),
        MEANS => index.means = records(tag, bytes)?,
        TILES => index.tiles = records(tag, bytes)?,
        USAGE => {
            index.usage = records(tag, bytes)?;
            let is_whole = [0, tables.materials.len()].contains(&index.usage.len());
            require!(is_whole, "index", "section {name} has the wrong size");
        }
        PARTS => {
            tables.merged = In(bytes).named(|StoredPart { triangles, index, placement, aabb, reach }, name| {
                Ok(MergedPart { name, index, placement, aabb, reach, triangles })
            })?;
        }
        _ => {
            require!(!tag[0].is_ascii_uppercase(), "index", "section {name} needs a later version of vgeo");
        }
    }
    Ok(())
}

fn records<T: Pod>(tag: [u8; 4], bytes: &[u8]) -> Result<Vec<T>, Defect> {
    require!(bytes.len().is_multiple_of(size_of::<T>()), "index", "section {} has the wrong size", tag.escape_ascii());
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

fn store_options(BuiltWith { codec, textures, precision }: BuiltWith) -> StoredOptions {
    let [is_packed, is_lossless] = [codec == Codec::Zstd, textures == TextureStorage::Lossless].map(u32::from);
    StoredOptions { precision: precision.unwrap_or(0.0), is_packed, is_lossless }
}

fn load_options(StoredOptions { precision, is_packed, is_lossless }: StoredOptions) -> BuiltWith {
    BuiltWith {
        codec: if is_packed == 0 { Codec::None } else { Codec::Zstd },
        textures: if is_lossless == 0 { TextureStorage::Compact } else { TextureStorage::Lossless },
        precision: (precision > 0.0).then_some(precision),
    }
}

fn narrow<T: TryFrom<u64>>(value: u64) -> Result<T, Defect> {
    T::try_from(value).map_err(|_| Defect::new("index", format!("{value} is too large for its field")))
}

fn store_mesh(mesh: &Mesh) -> StoredMesh {
    let &Mesh { aabb, step, root_page, root_group, root_clusters, bvh_root, bvh_depth, levels, triangles, .. } = mesh;
    StoredMesh { triangles, aabb, step, root_page, root_clusters, bvh_root, bvh_depth, root_group, levels }
}

fn load_mesh(mesh: StoredMesh, name: String) -> Mesh {
    let StoredMesh { triangles, aabb, step, root_page, root_clusters, bvh_root, bvh_depth, root_group, levels } = mesh;
    // Half of a cell's diagonal, unless a section says more.
    let rounding = step * 0.866_03;
    Mesh { name, aabb, step, rounding, root_page, root_group, root_clusters, bvh_root, bvh_depth, levels, triangles }
}

const UNUSED: StoredUse =
    StoredUse { texture: NO_TEXTURE, uv_set: 0, nearest: 0, wrap: [0; 2], transform: [[0.0; 3]; 2] };

fn store_material(material: &Material) -> StoredMaterial {
    let &Material { base_colour, emissive, metallic, roughness, normal_scale, occlusion_strength, .. } = material;
    let (alpha, alpha_cutoff) = match material.alpha {
        Alpha::Opaque => (0, 0.0),
        Alpha::Mask(cutoff) => (1, cutoff),
        Alpha::Blend => (2, 0.0),
    };
    let store_use = |TextureUse { texture, uv_set, wrap, nearest, transform }| StoredUse {
        texture,
        uv_set,
        nearest: nearest.into(),
        wrap: wrap.map(|wrap| wrap as u8),
        transform,
    };
    StoredMaterial {
        base_colour,
        emissive,
        metallic,
        roughness,
        normal_scale,
        occlusion_strength,
        alpha_cutoff,
        alpha,
        flags: (u16::from(material.two_sided) * TWO_SIDED) | (u16::from(material.unlit) * UNLIT),
        textures: material.textures.map(|used| used.map_or(UNUSED, store_use)),
    }
}

fn load_material(stored: StoredMaterial, name: String) -> Result<Material, Defect> {
    let StoredMaterial { base_colour, emissive, metallic, roughness, normal_scale, occlusion_strength, .. } = stored;
    let unknown = || Defect::new("material", format!("material {name:?} has a mode or flag that does not exist"));
    let alpha = match stored.alpha {
        0 => Alpha::Opaque,
        1 => Alpha::Mask(stored.alpha_cutoff),
        2 => Alpha::Blend,
        _ => return Err(unknown()),
    };
    if stored.flags & !(TWO_SIDED | UNLIT) != 0 {
        return Err(unknown());
    }
    let wrap = |code: u8| [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror].get(usize::from(code)).copied().ok_or_else(unknown);
    let mut textures = [None; 5];
    for (slot, used) in textures.iter_mut().zip(stored.textures).filter(|(_, used)| *used != UNUSED) {
        *slot = Some(TextureUse {
            texture: used.texture,
            uv_set: used.uv_set,
            nearest: [false, true].get(usize::from(used.nearest)).copied().ok_or_else(unknown)?,
            wrap: [wrap(used.wrap[0])?, wrap(used.wrap[1])?],
            transform: used.transform,
        });
    }
    Ok(Material {
        name,
        base_colour,
        emissive,
        metallic,
        roughness,
        normal_scale,
        occlusion_strength,
        alpha,
        two_sided: stored.flags & TWO_SIDED != 0,
        unlit: stored.flags & UNLIT != 0,
        textures,
    })
}

struct Out(Vec<u8>);

impl Out {
    fn table<T: Pod>(&mut self, records: &[T]) {
        self.0.extend_from_slice(&(records.len() as u64).to_le_bytes());
        self.0.extend_from_slice(bytemuck::cast_slice(records));
        self.0.resize(self.0.len().next_multiple_of(8), 0);
    }

    fn texts<'a>(&mut self, texts: impl Iterator<Item = &'a String> + Clone) {
        self.table(&texts.clone().map(|text| text.len() as u32).collect::<Vec<_>>());
        self.table(&texts.flat_map(|text| text.bytes()).collect::<Vec<_>>());
    }

    fn named<T, S: Pod>(&mut self, items: &[T], store: impl Fn(&T) -> (S, &String)) {
        let (records, names): (Vec<S>, Vec<&String>) = items.iter().map(store).unzip();
        self.table(&records);
        self.texts(names.into_iter());
    }
}

struct In<'a>(&'a [u8]);

impl<'a> In<'a> {
    fn take(&mut self, bytes: u64) -> Result<&'a [u8], Defect> {
        let taken = usize::try_from(bytes).ok().and_then(|bytes| self.0.split_off(..bytes));
        taken.ok_or_else(|| Defect::new("index", "a table claims more than the index holds"))
    }

    fn table<T: Pod>(&mut self) -> Result<Vec<T>, Defect> {
        let count: u64 = bytemuck::pod_read_unaligned(self.take(8)?);
        let bytes = self.take(count.saturating_mul(size_of::<T>() as u64))?;
        let padding = self.take((bytes.len().next_multiple_of(8) - bytes.len()) as u64)?;
        require!(padding.iter().all(|&byte| byte == 0), "reserved", "the padding of a table is set");
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }

    fn texts(&mut self) -> Result<Vec<String>, Defect> {
        let (lengths, bytes): (Vec<u32>, Vec<u8>) = (self.table()?, self.table()?);
        let total: u64 = lengths.iter().map(|&length| u64::from(length)).sum();
        require!(total == bytes.len() as u64, "index", "the lengths of its texts do not add up");
        let mut rest = In(&bytes);
        let text = |length: u32| {
            let bytes = rest.take(length.into())?;
            String::from_utf8(bytes.to_vec()).map_err(|_| Defect::new("index", "a text is not UTF-8"))
        };
        lengths.into_iter().map(text).collect()
    }

    fn named<T, S: Pod>(&mut self, load: impl Fn(S, String) -> Result<T, Defect>) -> Result<Vec<T>, Defect> {
        let (records, names): (Vec<S>, _) = (self.table()?, self.texts()?);
        require!(records.len() == names.len(), "index", "{} records have {} names", records.len(), names.len());
        records.into_iter().zip(names).map(|(record, name)| load(record, name)).collect()
    }
}
