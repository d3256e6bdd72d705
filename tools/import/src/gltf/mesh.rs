//! Sends each mesh's primitives to the sink, as one mesh.

use std::ops::Range;

use glam::{DAffine3, DVec3, Vec4};
use vgeo_container::Material;

use super::accessor::{Accessor, batches};
use super::buffers::Buffers;
use super::draco;
use super::materials::Materials;
use super::pose::{Morphed, Skeleton, turn_normal};
use super::scene::{Placed, Posed};
use super::schema::{Document, Primitive, item};
use crate::colour::rgba_to_bytes;
use crate::error::{Fault, Result, malformed};
use crate::limits;
use crate::model::{MeshSink, Model, Smoothing, Vertices};
use crate::texture::NORMAL;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// As the JSON states it: none for points and lines.
pub(super) fn triangle_count(document: &Document, primitive: &Primitive) -> Result<u64> {
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(0) };
    let corners = item(&document.accessors, primitive.indices.unwrap_or(positions), "accessor")?.count;
    match primitive.mode.unwrap_or(TRIANGLES) {
        0..TRIANGLES => Ok(0),
        TRIANGLES => Ok(corners / 3),
        STRIP | FAN => Ok(corners.saturating_sub(2)),
        mode => Err(malformed!("{mode} is not a primitive mode")),
    }
}

pub(super) fn send_all(
    document: &Document,
    placed: &Placed,
    buffers: &mut Buffers,
    model: &mut Model,
    sink: &mut dyn MeshSink,
) -> Result<()> {
    let (mut total, mut drawn): (u64, Vec<&Primitive>) = (0, Vec::new());
    for primitive in placed.meshes.iter().flat_map(|posed| &document.meshes[posed.mesh].primitives) {
        let triangles: u64 = triangle_count(document, primitive)?;
        total = total.saturating_add(triangles);
        drawn.extend((triangles > 0).then_some(primitive));
    }
    limits::TRIANGLES.check(total)?;
    let mut materials: Materials = Materials::of(&drawn)?;
    let mut sender = Sender { sink, vertex_count: 0, triangles_sent: 0, total };
    for posed in &placed.meshes {
        let (index, mesh) = (posed.mesh, &document.meshes[posed.mesh]);
        let skeleton = placed.skeleton(buffers, posed)?;
        sender.sink.begin_mesh(mesh.name.as_deref().unwrap_or_default()).map_err(Fault::stopped)?;
        sender.vertex_count = 0;
        for primitive in &mesh.primitives {
            if triangle_count(document, primitive)? == 0 {
                model.warn("points and lines are left out".into());
                continue;
            }
            let material: u16 = materials.number(buffers, model, primitive)?;
            Arrays::open(buffers, primitive, &model.materials[usize::from(material)], posed, skeleton.as_ref())
                .and_then(|arrays| sender.send(&arrays, material))
                .map_err(|fault| fault.within(format_args!("mesh {index}")))?;
        }
        sender.sink.end_mesh().map_err(Fault::stopped)?;
    }
    Ok(())
}

/// A primitive's accessors. Every attribute is at least as long as `positions`.
struct Arrays<'a> {
    mode: u32,
    indices: Option<Accessor>,
    positions: Morphed,
    normals: Option<Morphed>,
    uvs: [Option<Morphed>; 2],
    colours: Option<Morphed>,
    tangents: Option<Morphed>,
    stretch: Option<DAffine3>,
    /// Joints and their weights, four to a set.
    influences: Vec<[Accessor; 2]>,
    skeleton: Option<&'a Skeleton>,
}

impl<'a> Arrays<'a> {
    fn open(
        buffers: &mut Buffers,
        primitive: &Primitive,
        material: &Material,
        posed: &Posed,
        skeleton: Option<&'a Skeleton>,
    ) -> Result<Self> {
        let packed =
            primitive.extensions.draco.as_ref().map(|packed| draco::Decoded::new(buffers, packed)).transpose()?;
        let (mode, indices) = match &packed {
            Some(packed) => (TRIANGLES, Some(packed.indices())),
            None => {
                let indices = primitive.indices.map(|index| Accessor::open(buffers, index)).transpose()?;
                (primitive.mode.unwrap_or(TRIANGLES), indices)
            }
        };
        let mut open = |name: &str, least_width: u64, least_count: u64| {
            let Some(&index) = primitive.attributes.get(name) else { return Ok(None) };
            let unpacked = packed.as_ref().map(|packed| packed.attribute(buffers.document, name, index)).transpose()?;
            let accessor = unpacked.flatten().map_or_else(|| Accessor::open(buffers, index), Ok)?;
            if accessor.width < least_width || accessor.count < least_count {
                return Err(malformed!("accessor {index} has too few elements or components for {name}"));
            }
            let mut targets = Vec::new();
            for (target, &weight) in primitive.targets.iter().zip(posed.weights).filter(|(_, weight)| **weight != 0.0) {
                let Some(&index) = target.get(name) else { continue };
                let target = Accessor::open(buffers, index)?;
                if target.count < accessor.count {
                    return Err(malformed!("accessor {index} has too few elements for a morph target of {name}"));
                }
                targets.push((target, weight));
            }
            Ok(Some(Morphed { base: accessor, targets }))
        };
        let positions = open("POSITION", 3, 0)?.expect("a primitive with triangles has positions");
        let count = positions.base.count;
        let mut uvs = [None, None];
        // Attributes that nothing reads would only cost bytes, and seams that hold simplification back.
        for set in (0..2).filter(|&set| material.textures.iter().flatten().any(|texture| texture.uv_set == set)) {
            uvs[usize::from(set)] = open(&format!("TEXCOORD_{set}"), 2, count)?;
        }
        let mut influences = Vec::new();
        while skeleton.is_some()
            && let Some(joints) = open(&format!("JOINTS_{}", influences.len()), 1, count)?
            && let Some(weights) = open(&format!("WEIGHTS_{}", influences.len()), 1, count)?
        {
            influences.push([joints.base, weights.base]);
        }
        let normals = open("NORMAL", 3, count)?;
        // The specification has tangents ignored where there are no normals.
        let has_frames = normals.is_some() && material.textures[NORMAL].is_some();
        Ok(Self {
            tangents: if has_frames { open("TANGENT", 3, count)? } else { None },
            stretch: posed.stretch.map(DAffine3::from_mat3),
            influences,
            skeleton,
            mode,
            indices,
            positions,
            normals,
            uvs,
            colours: open("COLOR_0", 3, count)?,
        })
    }

    fn corner_count(&self) -> u64 {
        self.indices.as_ref().unwrap_or(&self.positions.base).count
    }

    fn corners(&self, batch: Range<u64>) -> Result<Vec<u64>> {
        match &self.indices {
            Some(indices) => indices.read(batch, |element| (element[0] as i64).cast_unsigned()),
            None => Ok(batch.collect()),
        }
    }

    /// The run of vertices that the indices reach: primitives often share one large accessor.
    fn used_vertices(&self) -> Result<Range<u64>> {
        let (mut least, mut greatest, count) = (u64::MAX, 0, self.positions.base.count);
        for batch in batches(0..self.corner_count()) {
            for corner in self.corners(batch)? {
                (least, greatest) = (least.min(corner), greatest.max(corner));
            }
        }
        if greatest >= count {
            return Err(malformed!(
                "vertex index {} is out of range: there are {count} vertices",
                greatest.cast_signed()
            ));
        }
        Ok(least.min(greatest)..greatest + 1)
    }
}

struct Sender<'a> {
    sink: &'a mut dyn MeshSink,
    vertex_count: u64,
    triangles_sent: u64,
    total: u64,
}

impl Sender<'_> {
    fn send(&mut self, arrays: &Arrays, material: u16) -> Result<()> {
        let used = arrays.used_vertices()?;
        let first_vertex = self.vertex_count;
        self.vertex_count += used.end - used.start;
        limits::VERTICES.check(self.vertex_count)?;
        for batch in batches(used.clone()) {
            self.send_vertices(arrays, batch)?;
        }
        // The placement of a skin does not tell that its joints mirror it.
        let first = arrays.skeleton.map(|skeleton| skeleton.transforms(&arrays.influences, used.start..used.start + 1));
        let is_mirrored = first.transpose()?.is_some_and(|first| first[0].matrix3.determinant() < 0.0);
        // The specification asks for flat normals where there are none.
        self.sink.smoothing(if arrays.normals.is_some() { Smoothing::Group(0) } else { Smoothing::Flat });
        let (mut hub, mut window, mut triangles) = (0, [0; 3], Vec::new());
        for batch in batches(0..arrays.corner_count()) {
            triangles.clear();
            for (step, corner) in batch.clone().zip(arrays.corners(batch)?) {
                let vertex = (first_vertex + corner.saturating_sub(used.start)) as u32;
                window = [window[1], window[2], vertex];
                match (arrays.mode, step) {
                    (_, 0) => hub = vertex,
                    (_, 1) => {}
                    (STRIP, _) if step % 2 == 0 => triangles.push(window),
                    (STRIP, _) => triangles.push([window[0], window[2], window[1]]),
                    (FAN, _) => triangles.push([window[1], window[2], hub]),
                    _ if step % 3 == 2 => triangles.push(window),
                    _ => {}
                }
            }
            if is_mirrored {
                triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
            self.sink.triangles(material, &triangles).map_err(Fault::stopped)?;
            self.triangles_sent += triangles.len() as u64;
            self.report_progress()?;
        }
        Ok(())
    }

    fn send_vertices(&mut self, arrays: &Arrays, batch: Range<u64>) -> Result<()> {
        fn read<T: Clone>(
            accessor: &Option<Morphed>,
            batch: &Range<u64>,
            convert: impl Fn([f64; 4]) -> T,
        ) -> Result<Vec<T>> {
            accessor.as_ref().map_or(Ok(Vec::new()), |accessor| accessor.read(batch.clone(), convert))
        }
        let has_alpha = arrays.colours.as_ref().is_some_and(|colours| colours.base.width == 4);
        let uvs = |set: usize| read(&arrays.uvs[set], &batch, |[u, v, ..]| [u as f32, v as f32]);
        let mut positions = arrays.positions.read(batch.clone(), |[x, y, z, _]| [x, y, z])?;
        let mut normals = read(&arrays.normals, &batch, |[x, y, z, _]| [x as f32, y as f32, z as f32])?;
        let mut tangents = read(&arrays.tangents, &batch, |tangent| tangent.map(|part| part as f32))?;
        let transforms = match (arrays.skeleton, arrays.stretch) {
            (Some(skeleton), _) => skeleton.transforms(&arrays.influences, batch.clone())?,
            (None, Some(_)) => vec![DAffine3::IDENTITY; positions.len()],
            (None, None) => Vec::new(),
        };
        for (nth, transform) in transforms.into_iter().enumerate() {
            let transform = arrays.stretch.map_or(transform, |stretch| stretch * transform);
            positions[nth] = transform.transform_point3(positions[nth].into()).into();
            if let Some(normal) = normals.get_mut(nth) {
                *normal = turn_normal(&transform, DVec3::from(normal.map(f64::from))).as_vec3().into();
            }
            if let Some(tangent) = tangents.get_mut(nth) {
                let along = transform.matrix3 * Vec4::from(*tangent).truncate().as_dvec3();
                let sign = tangent[3] * transform.matrix3.determinant().signum() as f32;
                *tangent = along.normalize_or_zero().as_vec3().extend(sign).into();
            }
        }
        let vertices = Vertices {
            positions: &positions,
            normals: &normals,
            uvs: [&uvs(0)?, &uvs(1)?],
            colours: &read(&arrays.colours, &batch, |colour| rgba_to_bytes(colour, has_alpha))?,
            tangents: &tangents,
        };
        self.sink.vertices(vertices).map_err(Fault::stopped)?;
        self.report_progress()
    }

    fn report_progress(&mut self) -> Result<()> {
        self.sink.progress((self.triangles_sent as f32 / self.total as f32).min(1.0)).map_err(Fault::stopped)
    }
}
