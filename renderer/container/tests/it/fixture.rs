//! A small, valid container, worked out here without the builder.
//!
//! Page 0 holds the root group and its child. That has two clusters, whose child groups are pages 1 and 2.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use tempfile::TempDir;
use vgeo_container::*;

pub const STEP: f32 = 1.0 / 1024.0;

/// A bumpy square of `cells` by `cells` quads, with every attribute.
pub fn patch(left: i32, cells: u8, spacing: i32, random: &mut fastrand::Rng) -> Geometry {
    let side = cells + 1;
    let mut patch = Geometry { step: STEP, uv_step: 1.0 / 4096.0, ..Geometry::default() };
    for (row, column) in (0..side).flat_map(|row| (0..side).map(move |column| (row, column))) {
        let [x, y] = [left + i32::from(column) * spacing, i32::from(row) * spacing];
        patch.positions.push([x, y, random.i32(-3..=3)]);
        patch.normals.push(glam::Vec3::new(random.f32() * 0.1, random.f32() * 0.1, 1.0).normalize().into());
        patch.uvs[0].push([x as f32 / 512.0, y as f32 / 512.0]);
        patch.uvs[1].push([-(y as f32) / 64.0, 3.0]);
        patch.colours.push([row * 9, column * 9, 200, 255]);
        if row < cells && column < cells {
            let a = row * side + column;
            patch.triangles.extend([[a, a + 1, a + side + 1], [a, a + side + 1, a + side]]);
        }
    }
    patch
}

pub struct Fixture {
    pub pages: Vec<PageDraft>,
    pub tables: Tables,
    pub mips: Vec<Vec<u8>>,
}

/// The sphere, error and distance of the clusters of a level.
fn lod(level: u16) -> (Sphere, f32, f32) {
    let error = if level == 3 { ROOT_ERROR } else { f32::from(level) * 0.01 };
    (Sphere { centre: [0.25, 0.0, 0.0], radius: 1.0 + f32::from(level) }, error, error)
}

/// Appends a group of `clusters`, each with its child link and the box round what lies below it.
fn add_group(page: &mut PageDraft, level: u16, clusters: &[(Geometry, [u16; 2], Aabb)], parent: Option<ParentRecord>) {
    let first_cluster = page.clusters.len();
    for (geometry, link, below) in clusters {
        let PackedCluster { mut record, payload } = PackedCluster::new(geometry);
        (record.self_sphere, record.self_error, record.self_distance) = lod(level);
        (record.parent_sphere, record.parent_error, record.parent_distance) = lod(level + 1);
        [record.child_ref, record.child_group] = *link;
        record.subtree_aabb = record.aabb.union(below);
        page.clusters.push(record);
        page.payloads.extend(payload);
    }
    page.groups.push(GroupRecord {
        first_cluster: first_cluster as u16,
        cluster_count: clusters.len() as u16,
        first_parent: page.parents.len() as u16,
        parent_count: parent.is_some().into(),
        level,
        bounds: Aabb::round(page.clusters[first_cluster..].iter().map(|cluster| cluster.subtree_aabb)),
        ..GroupRecord::default()
    });
    page.parents.extend(parent);
}

impl Fixture {
    pub fn new() -> Self {
        Self::with_leaves([0, 1].map(|half| {
            let random = &mut fastrand::Rng::with_seed(half as u64);
            vec![patch(half * 256, 4, 32, random), patch(half * 256 + 128, 4, 32, random)]
        }))
    }

    /// The same hierarchy over any leaves. It validates if they lie near the origin.
    pub fn with_leaves(leaves: [Vec<Geometry>; 2]) -> Self {
        let random = &mut fastrand::Rng::with_seed(7);
        let mut pages: Vec<_> = (0..3).map(|id| PageDraft { id: PageId(id), ..PageDraft::default() }).collect();
        for (id, leaves) in (1..).zip(leaves) {
            let leaves: Vec<_> = leaves.into_iter().map(|leaf| (leaf, [ClusterRecord::LEAF, 0], Aabb::EMPTY)).collect();
            add_group(
                &mut pages[usize::from(id)],
                0,
                &leaves,
                Some(ParentRecord { page: PageId(0), group: 1, cluster: id }),
            );
        }
        let middle = [0, 1].map(|half| {
            (patch(half * 256, 2, 128, random), [half as u16, 0], pages[half as usize + 1].groups[0].bounds)
        });
        let below = Aabb::round(
            middle.iter().map(|(geometry, _, below)| PackedCluster::new(geometry).record.aabb.union(below)),
        );
        add_group(&mut pages[0], 2, &[(patch(0, 1, 512, random), [ClusterRecord::SAME_PAGE, 1], below)], None);
        add_group(&mut pages[0], 1, &middle, Some(ParentRecord::default()));
        pages[0].children = vec![PageId(1), PageId(2)];
        let mips = [16, 4, 2, 1].map(|texels| (0..texels * 4).map(|byte| byte / 4 + 100).collect()).into();
        Self { tables: tables(&pages), pages, mips }
    }

    pub fn write_to(&self, path: &Path, codec: Codec) -> Result<(), ContainerError> {
        let mut writer = Writer::create(path, codec)?;
        let texture = vgeo_container::TextureInfo::of_size([8, 2]);
        let row = |mip: u32, y: u32| {
            self.mips[mip as usize].as_chunks().0.chunks(texture.mip_size(mip)[0] as usize).nth(y as usize).unwrap()
        };
        writer.add_texture(texture, row(3, 0)[0]);
        writer.add_tile(&texture.cut_tile(0, row).encode(None, Codec::Zstd).unwrap())?;
        writer.add_pages(&self.pages)?;
        writer.finish(self.tables.clone())
    }

    pub fn write(&self, codec: Codec) -> Written {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("model.vgeo");
        self.write_to(&path, codec).unwrap();
        Written { bytes: std::fs::read(&path).unwrap(), path, folder }
    }
}

fn tables(pages: &[PageDraft]) -> Tables {
    let aabb = pages[0].groups[0].bounds;
    let (sphere, error, distance) = lod(3);
    let mut nodes = vec![BvhNode { aabb, sphere, error, distance, link: 1, count_or_group: 4, ..BvhNode::default() }];
    let mut levels = vec![Level::default(); 3];
    for (page, index, group) in pages.iter().flat_map(|page| (0..).zip(&page.groups).map(move |(i, g)| (page, i, g))) {
        let clusters = &page.clusters[group.clusters()];
        let parents =
            page.parents[group.parents()].iter().map(|parent| &pages[0].clusters[usize::from(parent.cluster)]);
        let ((sphere, error, distance), (_, least_error, least_distance)) = (lod(group.level + 1), lod(group.level));
        nodes.push(BvhNode {
            aabb: Aabb::round(clusters.iter().chain(parents).map(|cluster| cluster.aabb)),
            sphere,
            error,
            distance,
            least_error,
            least_distance,
            link: page.id.0,
            count_or_group: BvhNode::LEAF + index,
            child_mask: if group.level == 1 { 0b11 } else { 0 },
        });
        let level = &mut levels[usize::from(group.level)];
        level.clusters += clusters.len() as u64;
        level.triangles += clusters.iter().map(|cluster| u64::from(cluster.triangle_count)).sum::<u64>();
        level.pages += 1;
    }
    let transform = [[1.0, 0.0, 0.5], [0.0, 2.0, 0.0]];
    let texture =
        Some(TextureUse { texture: 0, uv_set: 1, wrap: [Wrap::Clamp, Wrap::Mirror], nearest: true, transform });
    let textures = [texture, None, None, None, texture];
    let triangles = levels[0].triangles;
    Tables {
        merged: Vec::new(),
        summary: Summary {
            source_triangles: triangles + 1,
            unique_triangles: triangles,
            non_finite_triangles: 3,
            bounds: [DVec3::splat(1e6), DVec3::splat(1e6 + 0.001)],
            focus: Some([DVec3::splat(1e6); 2]),
            root_triangles: 2,
            levels,
            stuck: vec![Stuck { mesh: 0, level: 1, sphere, triangles: 16, reason: "all border".into() }],
            warnings: vec!["façade.png is missing".into(), String::new()],
            ..Summary::default()
        },
        meshes: vec![Mesh {
            name: "tile".into(),
            aabb,
            step: STEP,
            rounding: 4.0 * STEP,
            root_clusters: 1,
            bvh_depth: 2,
            levels: 3,
            triangles,
            ..Mesh::default()
        }],
        placements: vec![Placement {
            name: "far".into(),
            mesh: 0,
            world_from_mesh: DAffine3::from_translation(DVec3::splat(1e6)),
            colour: [255, 128, 0, 200],
        }],
        materials: vec![Material {
            name: "leaf".into(),
            alpha: Alpha::Mask(0.4),
            unlit: true,
            textures,
            ..Material::default()
        }],
        nodes,
        root_pages: 1,
    }
}

/// A container in a folder of its own.
pub struct Written {
    pub folder: TempDir,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Written {
    pub fn open(&self) -> Container {
        Container::open_path(&self.path).unwrap()
    }
}

/// Bytes in memory as a page source, as an embedding engine might supply.
pub struct Memory(pub Vec<u8>);

impl PageSource for Memory {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        into.copy_from_slice(&self.0[offset as usize..][..into.len()]);
        Ok(())
    }
}

pub fn open_bytes(bytes: &[u8]) -> Result<Container, ContainerError> {
    Container::from_source("model.vgeo", Box::new(Memory(bytes.to_vec())))
}
