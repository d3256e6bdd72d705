//! Whole containers, and single pages inside a sound one. Their hashes are made true again after each change.

use std::sync::{Arc, LazyLock};

use vgeo_container::{BvhNode, Codec, Container, MAX_BVH_DEPTH, PageId};
use vgeo_scene::{Camera, Object, Settings, World, reference_cut};
use xxhash_rust::xxh3::xxh3_64;

use crate::fixture::{Fixture, open_bytes};
use crate::input::{joined, parts};

const STREAMS: usize = 12;

pub static SOUND: LazyLock<Vec<u8>> = LazyLock::new(|| Fixture::new().write(Codec::Zstd).bytes);

pub fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..size)?.iter().rev().fold(0, |value, &byte| value << 8 | usize::from(byte)))
}

pub fn put(bytes: &mut [u8], at: usize, size: usize, value: usize) {
    bytes[at..at + size].copy_from_slice(&value.to_le_bytes()[..size]);
}

/// Where an index lists each frame, and the frame's size: the mips, and then the pages.
pub fn frames(index: &[u8]) -> Option<Vec<(usize, usize)>> {
    let (mut at, mut found): (usize, Vec<(usize, usize)>) = (88, Vec::new());
    for (record, size_bytes) in [(24, 0), (32, 4), (4, 0), (4, 0), (64, 0), (12, 0), (24, 8)] {
        let count: usize = number(index, at, 8).filter(|&count| count < index.len())?;
        let entries = (0..count).map(|nth| at + 8 + nth * record).filter(|_| size_bytes > 0);
        let sized = entries.map(|entry| Some((entry, number(index, entry + 16, size_bytes)?)));
        found.splice(..0, sized.collect::<Option<Vec<(usize, usize)>>>()?);
        at += 8 + (count * record).next_multiple_of(8);
    }
    Some(found)
}

fn repair(file: &mut [u8]) -> Option<()> {
    let start: usize = number(file, 32, 8).filter(|start| (64..=file.len()).contains(start))?;
    for (entry, size) in frames(&file[start..]).unwrap_or_default() {
        let frame: Option<&[u8]> = file.get(number(file, start + entry, 8)?..).and_then(|rest| rest.get(..size));
        put(file, start + entry + 8, 8, frame.map_or(0, xxh3_64) as usize);
    }
    put(file, 40, 8, file.len() - start);
    put(file, 48, 8, xxh3_64(&file[start..]) as usize);
    Some(())
}

fn open_repaired(mut file: Vec<u8>) -> Option<Container> {
    repair(&mut file);
    let hash: u64 = xxh3_64(file.get(..56)?);
    file.get_mut(56..64).into_iter().for_each(|place| place.copy_from_slice(&hash.to_le_bytes()));
    open_bytes(&file).ok()
}

pub fn file_seeds() -> Vec<Vec<u8>> {
    vec![SOUND.clone(), Fixture::new().write(Codec::None).bytes]
}

pub fn run_file(input: &[u8]) {
    // Once as it is, for the sizes in the header that repairing replaces.
    _ = open_bytes(input);
    open_repaired(input.to_vec()).into_iter().for_each(|container| use_all(&Arc::new(container)));
}

/// A page's id and its form; then the page, the page's streams, or a frame's body with its streams compressed.
pub fn page_seeds() -> Vec<Vec<u8>> {
    let container: Container = open_bytes(&SOUND).unwrap();
    let forms = |id: u8| {
        let entry = container.entry(PageId(id.into()));
        let frame: &[u8] = &SOUND[entry.offset as usize..][..entry.fetch_size as usize];
        let body: &[u8] = &frame[8..frame.len() - usize::from(frame[4])];
        let mut rest: &[u8] = &body[8 * STREAMS..];
        let streams: [Vec<u8>; STREAMS] = std::array::from_fn(|nth| {
            let [stored, plain] = [0, 4].map(|at| number(body, 8 * nth + at, 4).unwrap());
            let bytes: &[u8] = rest.split_off(..stored).unwrap();
            if stored == plain { bytes.to_vec() } else { zstd::bulk::decompress(bytes, plain).unwrap() }
        });
        [
            joined(&[&[id, 0], container.read_page(PageId(id.into())).unwrap().bytes()]),
            joined(&[&[id, 1], &joined(&streams.each_ref().map(Vec::as_slice))]),
            joined(&[&[id, 2], &streams[0], body]),
        ]
    };
    (0..3).flat_map(forms).collect()
}

pub fn run_page(input: &[u8]) {
    let [&[id, form], streams @ ..] = parts::<{ STREAMS + 1 }>(input) else { return };
    let lengths = streams.iter().flat_map(|stream| [(stream.len() as u32).to_le_bytes(); 2]).flatten();
    let body: Vec<u8> = match form % 3 {
        0 => streams[0].to_vec(),
        1 => lengths.chain(streams.concat()).collect(),
        _ => streams[1].to_vec(),
    };
    let padding: usize = body.len().next_multiple_of(8) - body.len();
    let frame: Vec<u8> =
        [&[(form % 3).min(1), 0, 0, 0, padding as u8, 0, 0, 0], &body[..], &[0; 8][..padding]].concat();

    let start: usize = number(&SOUND, 32, 8).unwrap();
    let (mut file, mut index): (Vec<u8>, Vec<u8>) = (SOUND[..64].to_vec(), SOUND[start..].to_vec());
    let listed: Vec<(usize, usize)> = frames(&index).unwrap();
    for (nth, &(entry, size)) in listed.iter().enumerate() {
        let old: usize = number(&index, entry, 8).unwrap();
        put(&mut index, entry, 8, file.len());
        if nth != listed.len() - 3 + usize::from(id % 3) {
            file.extend(&SOUND[old..old + size]);
            continue;
        }
        file.extend(&frame);
        put(&mut index, entry + 16, 4, frame.len());
        // The directory takes the page's own word for its size and its clusters.
        put(&mut index, entry + 20, 4, number(streams[0], 28, 4).unwrap_or(0));
        put(&mut index, entry + 30, 2, number(streams[0], 4, 2).unwrap_or(0));
    }
    let end: usize = file.len();
    put(&mut file, 32, 8, end);
    let Some(container) = open_repaired([file, index].concat()) else { return };
    if use_page(&container, PageId((id % 3).into())) {
        container.validate().unwrap();
    }
}

fn use_page(container: &Container, id: PageId) -> bool {
    let Ok(page) = container.read_page(id) else { return false };
    assert!(crate::oracle::follow(container, page.bytes()).is_some(), "a shader would read out of bounds");
    (0..page.clusters().len()).for_each(|cluster| _ = page.geometry(cluster));
    true
}

fn walk(container: &Container, node: u32, depth: u32) {
    let node: BvhNode = container.nodes()[node as usize];
    assert!(depth <= MAX_BVH_DEPTH);
    match node.count_or_group.checked_sub(BvhNode::LEAF) {
        Some(group) => assert!(group < container.entry(PageId(node.link)).group_count),
        None => (0..node.count_or_group.into()).for_each(|child| walk(container, node.link + child, depth + 1)),
    }
}

fn use_all(container: &Arc<Container>) {
    for used in container.materials().iter().flat_map(|material| material.textures).flatten() {
        let [width, height] = container.textures()[used.texture as usize].mip_size(0).map(|side| side as usize);
        assert!(container.read_mip(used.texture, 0).ok().is_none_or(|texels| texels.len() == width * height * 4));
    }
    _ = container.validate();
    use_pages(container);
}

/// Follows every link as the renderer would, and cuts it in a world.
pub fn use_pages(container: &Arc<Container>) {
    container.meshes().iter().for_each(|mesh| walk(container, mesh.bvh_root, 1));
    (0..container.page_count()).for_each(|id| _ = use_page(container, PageId(id)));
    let mut world: World = World::new();
    let model = world.add_model(container.clone());
    if let Some(bounds) = world.add(Object::new(model)).ok().and_then(|_| world.extent()) {
        crate::scene::assert_finite(&world);
        _ = reference_cut(&world, &Camera::framing(bounds, 1.0), [64; 2], &Settings::default(), |_, _| true);
    }
}
