//! Patches: what waits in the store between one level and the next.
//!
//! A patch is one cluster, or a few small ones where materials meet, and it is what groups are made of. It carries its
//! own vertices and its shares in its border, so that a group needs nothing but its patches.

use std::io;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3A};
use vgeo_container::{ClusterRecord, Geometry};

use crate::bounds::grid_extent;
use crate::look::Look;
use crate::pages::GroupId;
use crate::split::split;
use crate::store::{Blob, Store, put_array, take_array};
use crate::surface::{Bound, NONE, Surface, Triangle, Welder};
use crate::wedge::{Kind, Wedge};

/// A patch's share in a point that others use too: see [`Point::share`](crate::surface::Point::share).
#[repr(C, packed(4))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Shared {
    pub position: [i32; 3],
    pub share: u64,
}

pub(crate) struct Patch {
    shared: Vec<Shared>,
    positions: Vec<[i32; 3]>,
    wedges: Vec<Wedge>,
    /// Those of one kind together.
    triangles: Vec<[u8; 3]>,
    /// Empty for the source's own triangles.
    bounds: Vec<Bound>,
}

/// A stored patch, and the little that grouping needs to know of it.
pub(crate) struct StoredPatch {
    pub blob: Blob,
    /// Its least and greatest corner.
    pub extent: [IVec3; 2],
    /// If it has only one.
    pub material: Option<u16>,
    /// If it has only one, or else [`NONE`].
    pub part: u32,
    has_colours: bool,
    pub triangles: u8,
    /// At least what its clusters take in a page.
    pub page_bytes: u16,
    /// The group that it was simplified from.
    pub child: Option<GroupId>,
}

/// The same without its blob and its child, as a log holds it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PatchEntry {
    extent: [IVec3; 2],
    pub bytes: u32,
    material: u32,
    part: u32,
    page_bytes: u16,
    triangles: u8,
    has_colours: u8,
}

/// Cuts a surface into patches, and deals out its shares among them. `seed` is not used twice in one mesh.
pub(crate) fn cut_and_store(surface: &Surface, seed: u64, store: &Store) -> io::Result<Vec<StoredPatch>> {
    store_runs(surface, split(surface), seed, store)
}

/// The same, with a patch for each of these runs of triangles.
pub(crate) fn store_runs(
    surface: &Surface,
    runs: Vec<Vec<u32>>,
    seed: u64,
    store: &Store,
) -> io::Result<Vec<StoredPatch>> {
    let mut random = fastrand::Rng::with_seed(xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()));
    let mut shares: Vec<u64> = surface.points.iter().map(|point| point.share).collect();
    // The first and the latest patch to use each point. The first takes what is left of the share.
    let mut users = vec![(NONE, NONE); surface.points.len()];
    let mut local = vec![(NONE, 0_u8); surface.wedges.len()];
    let mut patches: Vec<Patch> = Vec::new();
    for (index, mut run) in (0..).zip(runs) {
        run.sort_unstable_by_key(|&triangle| (surface.kind(&surface.triangles[triangle as usize]), triangle));
        let mut patch = Patch::with_capacity(run.len());
        for triangle in run.iter().map(|&triangle| &surface.triangles[triangle as usize]) {
            let corners = [0, 1, 2].map(|corner| {
                let (point, wedge) = (triangle.points[corner] as usize, triangle.wedges[corner] as usize);
                if local[wedge].0 != index {
                    let position = surface.points[point].position.into();
                    local[wedge] = (index, patch.positions.len() as u8);
                    patch.positions.push(position);
                    patch.wedges.push(surface.wedges[wedge]);
                    let (first, latest) = users[point];
                    if first != NONE && latest != index {
                        let share = random.u64(1..);
                        shares[point] ^= share;
                        patch.shared.push(Shared { position, share });
                    }
                    users[point] = (first.min(index), index);
                }
                local[wedge].1
            });
            patch.triangles.push(corners);
            patch.bounds.push(triangle.bound);
        }
        patches.push(patch);
    }
    let centres: Vec<Vec3A> = patches.iter().map(Patch::centre).collect();
    for ((point, share), (first, _)) in
        surface.points.iter().zip(shares).zip(users).filter(|((_, share), _)| *share != 0)
    {
        // A border point that lost all its triangles here still has to be given up, or it would stay locked for ever.
        let range = |patch: usize| centres[patch].distance_squared(point.position.as_vec3a());
        let nearest = || (0..centres.len()).min_by(|&a, &b| range(a).total_cmp(&range(b)));
        if let Some(holder) = if first == NONE { nearest() } else { Some(first as usize) } {
            patches[holder].shared.push(Shared { position: point.position.into(), share });
        }
    }
    let stored = patches.iter().map(|patch| {
        Ok(StoredPatch {
            blob: store.put(&patch.to_bytes())?,
            extent: patch.extent().into(),
            material: patch.materials().next().filter(|&first| patch.materials().all(|other| other == first)),
            part: if patch.part_bits() == 0 { patch.wedges[0].part } else { NONE },
            has_colours: has_colours(&patch.wedges),
            triangles: patch.len() as u8,
            page_bytes: patch.page_bytes() as u16,
            child: None,
        })
    });
    stored.collect()
}

impl StoredPatch {
    pub fn entry(&self) -> PatchEntry {
        let &Self { extent, material, part, has_colours, triangles, page_bytes, .. } = self;
        let (bytes, material) = (self.blob.len() as u32, material.map_or(NONE, u32::from));
        PatchEntry { extent, bytes, material, part, page_bytes, triangles, has_colours: has_colours.into() }
    }

    pub fn of_entry(entry: PatchEntry, blob: Blob, child: Option<GroupId>) -> Self {
        let PatchEntry { extent, material, part, page_bytes, triangles, has_colours, .. } = entry;
        Self {
            blob,
            extent,
            material: material.try_into().ok(),
            part,
            has_colours: has_colours != 0,
            triangles,
            page_bytes,
            child,
        }
    }

    pub fn with_child(self, child: Option<GroupId>) -> Self {
        Self { child, ..self }
    }

    pub fn centre(&self) -> [f32; 3] {
        ((self.extent[0] + self.extent[1]).as_vec3() / 2.0).into()
    }

    /// The id of its look, if all of it has one and the same colour.
    pub fn plain_look(&self, looks: &[Look]) -> Option<u16> {
        let look = &looks[usize::from(self.material?)];
        (!look.is_textured && !self.has_colours).then_some(look.id)
    }

    pub fn shared(&self) -> io::Result<Vec<Shared>> {
        Ok(take_array(&mut &self.blob.read()?[..]))
    }

    pub fn load(&self) -> io::Result<Patch> {
        let bytes = self.blob.read()?;
        let bytes = &mut &bytes[..];
        let (shared, positions) = (take_array(bytes), take_array(bytes));
        let (brief, mut wedges) = (take_array::<[i16; 4]>(bytes), take_array::<Wedge>(bytes));
        let parts = take_array::<u32>(bytes);
        wedges.extend(brief.iter().zip(parts.iter().cycle()).map(|(&[x, y, z, m], &part)| Wedge {
            normal: [x, y, z],
            material: m as u16,
            part,
            ..Wedge::PLAIN
        }));
        Ok(Patch { shared, positions, wedges, triangles: take_array(bytes), bounds: take_array(bytes) })
    }
}

impl Patch {
    /// With room for the vertices that so many triangles usually have.
    fn with_capacity(triangles: usize) -> Self {
        Self {
            shared: Vec::with_capacity(triangles / 2),
            positions: Vec::with_capacity(triangles),
            wedges: Vec::with_capacity(triangles),
            triangles: Vec::with_capacity(triangles),
            bounds: Vec::with_capacity(triangles),
        }
    }

    fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(4096);
        put_array(&mut bytes, &self.shared);
        put_array(&mut bytes, &self.positions);
        let is_brief = |wedge: &Wedge| Wedge { normal: [0; 3], material: 0, part: NONE, ..*wedge } == Wedge::PLAIN;
        let brief = self.wedges.iter().all(is_brief);
        let (brief, full): (&[Wedge], &[Wedge]) = if brief { (&self.wedges, &[]) } else { (&[], &self.wedges) };
        let shorten = |&Wedge { normal: [x, y, z], material, .. }| [x, y, z, material as i16];
        put_array(&mut bytes, &brief.iter().map(shorten).collect::<Vec<_>>());
        put_array(&mut bytes, full);
        let parts = if self.part_bits() == 0 { &brief[..brief.len().min(1)] } else { brief };
        put_array(&mut bytes, &parts.iter().map(|wedge| wedge.part).collect::<Vec<_>>());
        put_array(&mut bytes, &self.triangles);
        let exact = self.bounds.iter().all(|&bound| bound == Bound::default());
        put_array(&mut bytes, if exact { &[] } else { &self.bounds[..] });
        bytes
    }

    /// How many triangles it has.
    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    /// Whether another patch has a point here too.
    pub fn shares(&self, position: [i32; 3]) -> bool {
        self.shared.iter().any(|shared| { shared.position } == position)
    }

    pub fn corners(&self, triangle: usize) -> [IVec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions[usize::from(vertex)].into())
    }

    pub fn wedges(&self, triangle: usize) -> [&Wedge; 3] {
        self.triangles[triangle].map(|vertex| &self.wedges[usize::from(vertex)])
    }

    fn extent(&self) -> (IVec3, IVec3) {
        grid_extent(self.positions.iter().map(|&position| position.into()))
    }

    fn centre(&self) -> Vec3A {
        let (low, high) = self.extent();
        (low + high).as_vec3a() / 2.0
    }

    fn kinds(&self) -> impl Iterator<Item = &[[u8; 3]]> {
        let kind = |triangle: &[u8; 3]| self.wedges[usize::from(triangle[0])].kind();
        self.triangles.chunk_by(move |a, b| kind(a) == kind(b))
    }

    /// What it takes to tell its parts apart.
    fn part_bits(&self) -> u32 {
        let (low, high) = self.wedges.iter().fold((NONE, 0), |(low, high), it| (low.min(it.part), high.max(it.part)));
        32 - (high - low).leading_zeros()
    }

    fn page_bytes(&self) -> usize {
        /// The headers and the padding of all of a payload's sections.
        const OVERHEAD: usize = 56;
        let (low, high) = self.extent();
        let position_bits: u32 =
            ((high - low) >> spare_bits(&self.positions)).to_array().iter().map(|size| 32 - size.leading_zeros()).sum();
        let uv_sets = (0..2).filter(|&set| has_uvs(&self.wedges, set)).count();
        let words = usize::from(has_colours(&self.wedges)) + usize::from(has_tangents(&self.wedges));
        let vertex_bits = (position_bits + self.part_bits()) as usize + 22 + 48 * uv_sets + 32 * words;
        self.kinds().count() * (size_of::<ClusterRecord>() + OVERHEAD)
            + self.triangles.len() * 3
            + self.positions.len() * vertex_bits / 8
    }

    /// The material of each triangle.
    pub fn materials(&self) -> impl Iterator<Item = u16> {
        self.triangles.iter().map(|triangle| self.wedges[usize::from(triangle[0])].material)
    }

    /// The kind and the geometry of each of its clusters, on the coarsest grid that holds it.
    pub fn clusters(&self, step: f32, uv_step: f32) -> impl Iterator<Item = (Kind, Geometry)> {
        self.kinds().map(move |triangles| {
            // Vertices are in order of first use and no two kinds share one, so a kind's are a range.
            let corners = triangles.as_flattened();
            let (first, last) = (corners[0], corners.iter().copied().max().unwrap_or(corners[0]));
            let vertices = usize::from(first)..usize::from(last) + 1;
            let wedges = &self.wedges[vertices.clone()];
            let present = |present: bool| wedges[..if present { wedges.len() } else { 0 }].iter();
            let spare = spare_bits(&self.positions[vertices.clone()]);
            let geometry = Geometry {
                step: step * (1 << spare) as f32,
                positions: self.positions[vertices].iter().map(|position| position.map(|part| part >> spare)).collect(),
                triangles: triangles.iter().map(|triangle| triangle.map(|vertex| vertex - first)).collect(),
                normals: present(!wedges[0].is_flat()).map(|wedge| wedge.direction().into()).collect(),
                uvs: [0, 1].map(|set| present(has_uvs(wedges, set)).map(|wedge| wedge.uvs[set]).collect()),
                uv_step,
                colours: present(has_colours(wedges)).map(|wedge| wedge.colour).collect(),
                tangents: present(has_tangents(wedges)).map(Wedge::signed_tangent).collect(),
                parts: present(wedges[0].part != NONE).map(|wedge| wedge.part).collect(),
            };
            (wedges[0].kind(), geometry)
        })
    }
}

/// How many low bits are 0 in every coordinate.
pub(crate) fn spare_bits(positions: &[[i32; 3]]) -> u32 {
    positions.as_flattened().iter().fold(1 << 23, |all, part| all | part).trailing_zeros()
}

fn has_tangents(wedges: &[Wedge]) -> bool {
    wedges.iter().any(|wedge| wedge.tangent != Wedge::PLAIN.tangent)
}

fn has_uvs(wedges: &[Wedge], set: usize) -> bool {
    wedges.iter().any(|wedge| wedge.uvs[set] != Wedge::PLAIN.uvs[set])
}

fn has_colours(wedges: &[Wedge]) -> bool {
    wedges.iter().any(|wedge| wedge.colour != Wedge::PLAIN.colour)
}

/// Joins patches into one surface.
pub(crate) fn weld(patches: &[Patch]) -> Surface {
    let mut welder = Welder::with_capacity(patches.iter().map(|patch| patch.positions.len()).sum());
    let mut vertices = Vec::new();
    for patch in patches {
        vertices.clear();
        vertices.extend(patch.positions.iter().zip(&patch.wedges).map(|(&position, wedge)| {
            let point = welder.point(position);
            (point, welder.wedge(point, wedge))
        }));
        for shared in &patch.shared {
            let point = welder.point(shared.position);
            welder.surface.points[point as usize].share ^= shared.share;
        }
        welder.surface.triangles.extend(patch.triangles.iter().enumerate().map(|(index, corners)| Triangle {
            points: corners.map(|vertex| vertices[usize::from(vertex)].0),
            wedges: corners.map(|vertex| vertices[usize::from(vertex)].1),
            bound: patch.bounds.get(index).copied().unwrap_or_default(),
        }));
    }
    welder.surface
}
