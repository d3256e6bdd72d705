//! A second reader, of raw bytes at the offsets of `docs/format.md`. It shares no code with the crate.

use vgeo_container::{Container, PageId};
use xxhash_rust::xxh3::xxh3_64;

/// The field of `width` bits at bit `at`, unless that is past the end.
fn bits(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    (width <= 32)
        .then_some(0..width)?
        .try_fold(0, |value, bit| Some(value | usize::from(bytes.get((at + bit) / 8)? >> ((at + bit) % 8) & 1) << bit))
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(bytes.get(at..at + size)?.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

fn float(bytes: &[u8], at: usize) -> Option<f32> {
    Some(f32::from_bits(number(bytes, at, 4)? as u32)).filter(|value| value.is_finite())
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Corner {
    pub position: [f32; 3],
    pub normal: Option<[f32; 3]>,
    pub uvs: [Option<[f32; 2]>; 2],
    pub colour: Option<[u8; 4]>,
}

/// A cluster's triangles as a shader reads them. None if that would read outside its payload or its vertices.
pub fn triangles(page: &[u8], cluster: usize) -> Option<Vec<[Corner; 3]>> {
    let record = page.get(32 + 128 * cluster..)?.get(..128)?;
    let payload = page.get(number(record, 96, 4)?..)?.get(..number(record, 100, 4)?)?;
    let flags = number(record, 92, 4)?;
    let power = |biased: usize| 2f32.powi(biased as i32 - 127);
    let mut corners = vec![Corner::default(); record[104].into()];
    let mut at = 0;
    let mut next = |width: usize| {
        // A width of 32 stands for the padding to the next word.
        let (start, width) = if width == 32 { (at, (32 - at % 32) % 32) } else { (at, width) };
        at += width;
        bits(payload, start, width)
    };
    for corner in &mut corners {
        for axis in 0..3 {
            let steps = next(flags >> (5 * axis) & 31)?;
            corner.position[axis] = float(record, 64 + 4 * axis)? + steps as f32 * power(flags >> 24);
        }
    }
    next(32)?;
    let indices: Vec<usize> = (0..3 * usize::from(record[105])).map(|_| next(8)).collect::<Option<_>>()?;
    next(32)?;
    if flags >> 15 & 1 == 1 {
        let [base_u, base_v, width_u, width_v] = [next(12)?, next(12)?, next(4)?, next(4)?];
        for corner in &mut corners {
            let [u, v] = [base_u + next(width_u)?, base_v + next(width_v)?].map(|stored| stored as f32 / 511.0 - 1.0);
            let z = 1.0 - u.abs() - v.abs();
            let [x, y] = if z < 0.0 { [(1.0 - v.abs()) * u.signum(), (1.0 - u.abs()) * v.signum()] } else { [u, v] };
            corner.normal = Some([x, y, z].map(|part| part / (x * x + y * y + z * z).sqrt()));
        }
        next(32)?;
    }
    for set in (0..2).filter(|set| flags >> (16 + set) & 1 == 1) {
        let base = [next(16)? | next(16)? << 16, next(16)? | next(16)? << 16].map(|base| i64::from(base as i32));
        let [width_u, width_v, exponent, _] = [next(8)?, next(8)?, next(8)?, next(8)?];
        for corner in &mut corners {
            let steps = [base[0] + next(width_u)? as i64, base[1] + next(width_v)? as i64];
            corner.uvs[set] = Some(steps.map(|steps| steps as f32 * power(exponent)));
        }
        next(32)?;
    }
    if flags >> 18 & 1 == 1 {
        for corner in &mut corners {
            corner.colour = Some([next(8)?, next(8)?, next(8)?, next(8)?].map(|channel| channel as u8));
        }
    }
    let corner = |index: usize| corners.get(index).cloned();
    indices.chunks(3).map(|three| Some([corner(three[0])?, corner(three[1])?, corner(three[2])?])).collect()
}

/// Follows every index in a page as the shaders do. None if one leads outside its table or a number is not finite.
pub fn follow(container: &Container, page: &[u8]) -> Option<()> {
    let below = |index: usize, count: usize| (index < count).then_some(());
    let entry = |id: usize| (id < container.page_count() as usize).then(|| *container.entry(PageId(id as u32)));
    let id = number(page, 0, 4)?;
    for group in 0..number(page, 6, 2)? {
        let group = page.get(number(page, 8, 4)? + 40 * group..)?;
        let [first, count, first_parent, parents] = [0, 2, 4, 6].map(|at| number(group, at, 2));
        below(number(group, 8, 4)?, container.meshes().len())?;
        for parent in first_parent?..first_parent? + parents? {
            let parent = page.get(number(page, 20, 4)? + 8 * parent..)?;
            let above = entry(number(parent, 0, 4)?)?;
            below(number(parent, 4, 2)?, above.group_count.into())?;
            below(number(parent, 6, 2)?, above.cluster_count.into())?;
        }
        for cluster in first?..first? + count? {
            below(triangles(page, cluster)?.len(), 129)?;
            let record = &page[32 + 128 * cluster..];
            (0..88).step_by(4).chain([112, 116]).try_for_each(|at| float(record, at).map(drop))?;
            below(number(record, 106, 2)?, container.materials().len())?;
            let child = match number(record, 88, 2)? {
                0xFFFF => continue,
                0xFFFE => id,
                listed => {
                    below(listed, number(page, 16, 4)?).and(number(page, number(page, 12, 4)? + 4 * listed, 4))?
                }
            };
            below(number(record, 90, 2)?, entry(child)?.group_count.into())?;
        }
    }
    Some(())
}

/// Where the hashes lie in a sound file with one tile: each one's place and bytes, and what it covers.
pub struct Hashes(Vec<(usize, usize, std::ops::Range<usize>)>);

impl Hashes {
    pub fn locate(file: &[u8]) -> Self {
        let word = |at: usize| number(file, at, 8).unwrap();
        let mut hashes = vec![(file.len() - 8, 4, 64..64 + number(file, file.len() - 4, 4).unwrap())];
        let mut at = word(32) + 88;
        // The tables up to the mips: each one's record size and, where it lists frames, the size of their size.
        for (record, size_bytes) in [(24, 0), (32, 4), (4, 0), (4, 0), (64, 0), (12, 0), (24, 8)] {
            for entry in (0..word(at)).map(|index| at + 8 + index * record).filter(|_| size_bytes > 0) {
                hashes.push((entry + 8, 8, word(entry)..word(entry) + number(file, entry + 16, size_bytes).unwrap()));
            }
            at += 8 + (word(at) * record).next_multiple_of(8);
        }
        hashes.extend([(48, 8, word(32)..file.len()), (56, 8, 0..56)]);
        Self(hashes)
    }

    /// Makes them true of an altered copy.
    pub fn repair(&self, file: &mut [u8]) {
        for (at, bytes, range) in &self.0 {
            let hash = xxh3_64(&file[range.clone()]);
            file[*at..*at + bytes].copy_from_slice(&hash.to_le_bytes()[..*bytes]);
        }
    }
}
