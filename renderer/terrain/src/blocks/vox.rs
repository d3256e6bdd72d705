//! MagicaVoxel's `.vox`. The `dot_vox` crate passes over damaged chunks in silence and drops the ids of nodes, so a
//! damaged file would open as another model.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use glam::{DAffine3, DMat3, DVec3, I64Vec3};
use vgeo_scene::BlockKind;

use super::light::FULL;
use super::stored::{Cubes, Stored};
use crate::recipe::linear;

const MAX_BYTES: u64 = 1 << 30;
/// Visits to nodes, voxels as they are placed, and cubes that hold any.
const MAX_VISITS: usize = 1 << 20;
const MAX_VOXELS: usize = 1 << 28;
const MAX_CUBES: usize = 1 << 17;
/// From the origin, on each axis.
const MAX_REACH: i64 = 2000;

type Read<T> = Result<T, String>;
type Attributes = BTreeMap<String, String>;

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, count: usize) -> Read<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| "it is cut short".into())
    }

    fn number(&mut self) -> Read<u32> {
        Ok(u32::from_le_bytes(self.take(4)?.try_into().expect("four were taken")))
    }

    /// A count, and then so many things of a size.
    fn counted(&mut self, size: usize) -> Read<&'a [u8]> {
        let count = self.number()? as usize;
        self.take(count.saturating_mul(size))
    }

    fn list<T>(&mut self, each: impl Fn(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        (0..self.number()?).map(|_| each(self)).collect()
    }

    fn attributes(&mut self) -> Read<Attributes> {
        let text = |bytes: &mut Self| bytes.counted(1).map(|text| String::from_utf8_lossy(text).into_owned());
        Ok(self.list(|bytes| Ok((text(bytes)?, text(bytes)?)))?.into_iter().collect())
    }
}

enum Node {
    Transform {
        child: u32,
        layer: u32,
        place: DAffine3,
    },
    Group(Vec<u32>),
    /// A model's number.
    Shape(u32),
    Hidden,
}

#[derive(Default)]
struct Chunks<'a> {
    size: Option<[u32; 3]>,
    /// Each voxel is x, y, z and its block.
    models: Vec<([u32; 3], &'a [[u8; 4]])>,
    nodes: BTreeMap<u32, Node>,
    hidden_layers: BTreeSet<u32>,
    colours: Option<&'a [[u8; 4]]>,
    materials: BTreeMap<u32, Attributes>,
    is_animated: bool,
}

/// The file's bytes, its voxels as its scene graph places them, and what was left out.
pub(crate) fn read_vox(path: &Path) -> Read<(Vec<u8>, Stored, Vec<String>)> {
    let found = path.metadata().map_err(|error| error.to_string())?;
    if !found.is_file() || found.len() > MAX_BYTES {
        return Err("a .vox must be a file of at most 1 GiB".into());
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let chunks = Chunks::read(&bytes)?;
    let (mut cubes, mut used, mut bounds) = (Cubes::default(), [false; 256], [I64Vec3::MAX, I64Vec3::MIN]);
    for (place, nth) in chunks.placements()? {
        let (size, voxels) = chunks.models[nth];
        let pivot = DVec3::from(size.map(|side| f64::from(side / 2))) - 0.5;
        for &[x, y, z, block] in voxels.iter().filter(|voxel| voxel[3] != 0) {
            let at = place.transform_point3(DVec3::from([x, y, z].map(f64::from)) - pivot);
            let cell = DVec3::new(at.x, at.z, -at.y).floor().as_i64vec3();
            if cell.min_element() < -MAX_REACH || cell.max_element() > MAX_REACH || cubes.count() > MAX_CUBES {
                return Err(format!("its voxels must lie within ±{MAX_REACH}, in at most {MAX_CUBES} cubes of 16³"));
            }
            cubes.set(cell, block);
            (used[usize::from(block)], bounds) = (true, [bounds[0].min(cell), bounds[1].max(cell + 1)]);
        }
    }
    if cubes.count() == 0 {
        return Err("it has no voxels that are shown".into());
    }
    let has_glass = (1..256).any(|block| used[block as usize] && chunks.kind(block) == "_glass");
    let warnings = [
        (has_glass, "its glass is drawn opaque"),
        (chunks.is_animated, "only the first frame of its animation is drawn"),
    ];
    let warnings = warnings.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).collect();
    let stored = Stored::new(cubes, bounds, (1..256).map(|block| chunks.block(block)).collect());
    Ok((bytes, stored, warnings))
}

impl<'a> Chunks<'a> {
    fn read(file: &'a [u8]) -> Read<Self> {
        let (mut chunks, mut bytes) = (Self::default(), Bytes(file));
        if !file.starts_with(b"VOX ") || !bytes.take(12)?.ends_with(b"MAIN") {
            return Err("it is not a MagicaVoxel file".into());
        }
        let [own, children] = [bytes.number()?, bytes.number()?].map(|size| size as usize);
        bytes.take(own)?;
        let mut bytes = Bytes(bytes.take(children)?);
        while !bytes.0.is_empty() {
            let (name, [own, children]) =
                (bytes.take(4)?, [bytes.number()?, bytes.number()?].map(|size| size as usize));
            if !name.iter().all(u8::is_ascii_alphanumeric) {
                return Err("a chunk's name is damaged".into());
            }
            let read = bytes
                .take(own)
                .and_then(|content| chunks.add(name, Bytes(content)))
                .and_then(|()| bytes.take(children));
            read.map_err(|why| format!("its chunk {} is damaged: {why}", name.escape_ascii()))?;
        }
        Ok(chunks)
    }

    fn add(&mut self, name: &[u8], mut bytes: Bytes<'a>) -> Read<()> {
        match name {
            b"SIZE" => self.size = Some([bytes.number()?, bytes.number()?, bytes.number()?]),
            b"XYZI" => {
                let (size, voxels) =
                    (self.size.take().ok_or("it has no size before it")?, bytes.counted(4)?.as_chunks().0);
                if voxels.iter().any(|voxel: &[u8; 4]| (0..3).any(|axis| u32::from(voxel[axis]) >= size[axis])) {
                    return Err("a voxel lies outside its model".into());
                }
                self.models.push((size, voxels));
            }
            b"RGBA" => self.colours = Some(bytes.take(4 * 255)?.as_chunks().0),
            b"MATL" | b"LAYR" | b"nTRN" | b"nGRP" | b"nSHP" => {
                let (id, attributes) = (bytes.number()?, bytes.attributes()?);
                let is_hidden = attributes.get("_hidden").is_some_and(|it| it == "1");
                if name == b"MATL" {
                    self.materials.insert(id, attributes);
                } else if name == b"LAYR" {
                    self.hidden_layers.extend(is_hidden.then_some(id));
                } else {
                    let node = if is_hidden { Node::Hidden } else { self.node(name, bytes)? };
                    self.nodes.insert(id, node).map_or(Ok(()), |_| Err(format!("node {id} is given twice")))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn node(&mut self, name: &[u8], mut bytes: Bytes<'a>) -> Read<Node> {
        Ok(match name {
            b"nGRP" => Node::Group(bytes.list(Bytes::number)?),
            b"nSHP" => {
                let models = bytes.list(|bytes| Ok((bytes.number()?, bytes.attributes()?)))?;
                self.is_animated |= models.len() > 1;
                Node::Shape(models.first().ok_or("it has no model")?.0)
            }
            _ => {
                let ([child, _, layer], frames) =
                    ([bytes.number()?, bytes.number()?, bytes.number()?], bytes.list(Bytes::attributes)?);
                self.is_animated |= frames.len() > 1;
                let place =
                    frames.first().map_or(Some(DAffine3::IDENTITY), frame).ok_or("its place or its turn is not one")?;
                Node::Transform { child, layer, place }
            }
        })
    }

    /// Each model that is shown, with where it lies. A later one goes over an earlier. With no graph there is only the first.
    fn placements(&self) -> Read<Vec<(DAffine3, usize)>> {
        if self.nodes.is_empty() {
            let standing =
                |&([.., tall], _): &([u32; 3], _)| (DAffine3::from_translation(DVec3::Z * f64::from(tall / 2)), 0);
            return Ok(self.models.first().map(standing).into_iter().collect());
        }
        let (mut waiting, mut placed, mut voxels, mut visits) = (vec![(DAffine3::IDENTITY, 0)], Vec::new(), 0, 0);
        while let Some((above, id)) = waiting.pop() {
            match self.nodes.get(&id).ok_or_else(|| format!("its scene graph names node {id}, which it lacks"))? {
                Node::Transform { child, layer, place } if !self.hidden_layers.contains(layer) => {
                    waiting.push((above * *place, *child))
                }
                Node::Group(children) => {
                    waiting.extend(children.iter().rev().take(MAX_VISITS).map(|&child| (above, child)))
                }
                &Node::Shape(model) => {
                    voxels += self
                        .models
                        .get(model as usize)
                        .ok_or_else(|| format!("its scene graph names model {model}, which it lacks"))?
                        .1
                        .len();
                    placed.push((above, model as usize));
                }
                _ => {}
            }
            visits += 1;
            if visits + waiting.len() > MAX_VISITS || voxels > MAX_VOXELS {
                return Err(format!(
                    "its scene graph runs in a circle, or places over {MAX_VISITS} nodes or {MAX_VOXELS} voxels"
                ));
            }
        }
        Ok(placed)
    }

    fn kind(&self, block: u32) -> &str {
        self.materials.get(&block).and_then(|it| it.get("_type")).map_or("", String::as_str)
    }

    fn block(&self, block: u32) -> BlockKind {
        let of_file = |colours: &[[u8; 4]]| u32::from_be_bytes(colours[block as usize - 1]) >> 8;
        let emission =
            self.materials.get(&block).and_then(|it| it.get("_emit").or(it.get("_weight"))?.parse::<f32>().ok());
        let light = emission
            .filter(|_| self.kind(block) == "_emit")
            .map_or(0, |it| (it.clamp(0.0, 1.0).sqrt() * f32::from(FULL)) as u8);
        BlockKind {
            name: format!("colour {block}"),
            colour: linear(self.colours.map_or_else(|| usual_colour(block), of_file)),
            light,
        }
    }
}

/// `_r` gives the column and the sign of the one entry in each row.
fn frame(attributes: &Attributes) -> Option<DAffine3> {
    let numbers = attributes.get("_t").map_or("0 0 0", String::as_str).split_whitespace();
    let shift: [i32; 3] = numbers.map(|it| it.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let bits: u8 = attributes.get("_r").map_or(Some(4), |it| it.trim().parse().ok())?;
    let [first, second] =
        Some([bits & 3, bits >> 2 & 3]).filter(|[first, second]| first != second && first.max(second) < &3)?;
    let row =
        |nth: u8, column: u8| DVec3::AXES[usize::from(column)] * if bits >> (4 + nth) & 1 == 1 { -1.0 } else { 1.0 };
    let turn = DMat3::from_cols(row(0, first), row(1, second), row(2, 3 - first - second)).transpose();
    Some(DAffine3::from_mat3_translation(turn, shift.map(f64::from).into()))
}

/// The palette of a file that has none: a cube of six shades of each channel, without black, and then ten each of red,
/// green, blue and grey.
fn usual_colour(block: u32) -> u32 {
    match block - 1 {
        nth @ ..215 => {
            [nth / 36, nth / 6 % 6, nth % 6].into_iter().fold(0, |colour, shade| colour << 8 | (0xFF - 0x33 * shade))
        }
        nth => {
            [0xEE, 0xDD, 0xBB, 0xAA, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11][(nth as usize - 215) % 10]
                * [0x1_0000, 0x100, 1, 0x1_0101][(nth as usize - 215) / 10]
        }
    }
}
