//! Files that are not what they should be give one sentence, and nothing unchecked comes out of them.

use vgeo_container::{BvhNode, Codec, Container, MAX_BVH_DEPTH, PageId};

use crate::fixture::{Fixture, open_bytes};
use crate::oracle::{Hashes, follow};

fn refusal(bytes: &[u8]) -> String {
    let sentence = open_bytes(bytes).unwrap_err().to_string();
    assert!(sentence.starts_with("model.vgeo: ") && !sentence.contains('\n'), "{sentence}");
    sentence
}

/// A sound file with some bytes replaced and its hashes made true again.
pub fn forged(changes: &[(usize, &[u8])]) -> Vec<u8> {
    let mut file = Fixture::new().write(Codec::Zstd).bytes;
    let hashes = Hashes::locate(&file);
    for &(at, bytes) in changes {
        file[at..at + bytes.len()].copy_from_slice(bytes);
    }
    hashes.repair(&mut file);
    file
}

#[test]
fn missing_empty_and_foreign_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let missing = folder.path().join("absent.vgeo");
    assert_eq!(
        Container::open_path(&missing).unwrap_err().to_string(),
        format!("{}: there is no such file", missing.display())
    );
    assert!(Container::open_path(folder.path()).unwrap_err().to_string().ends_with("not a plain file"));
    assert!(refusal(&[]).contains("empty"));
    assert!(refusal(&[b"VGEO".as_slice(), &[0; 500]].concat()).contains("another engine's .vgeo"));
}

#[test]
fn a_file_cut_anywhere_is_truncated_and_a_longer_one_is_damaged() {
    let file = Fixture::new().write(Codec::Zstd).bytes;
    for length in 1..file.len() {
        assert!(refusal(&file[..length]).contains("truncated"), "at {length} bytes");
    }
    assert!(refusal(&[file, vec![0; 8]].concat()).contains("8 bytes follow its end"));
}

#[test]
fn newer_files_open_only_where_they_say_that_they_may() {
    assert!(refusal(&forged(&[(8, &[3]), (12, &[3])])).contains("needs format version 3"));
    assert!(refusal(&forged(&[(16, &[4])])).contains("flags 0x4"));
    for change in [(8, &[3][..]), (20, &[1])] {
        assert_eq!(open_bytes(&forged(&[change])).unwrap().validate().unwrap(), []);
    }
}

#[test]
fn sizes_beyond_the_file_are_refused_before_they_are_allocated() {
    let file = forged(&[]);
    let index = u64::from_le_bytes(file[32..40].try_into().unwrap()) as usize;
    assert!(refusal(&forged(&[(40, &(1u64 << 50).to_le_bytes())])).contains("its index is over"));
    assert!(
        refusal(&forged(&[(index + 88, &(1u64 << 50).to_le_bytes())])).contains("claims more than the index holds")
    );
}

#[test]
fn a_change_to_any_byte_is_noticed() {
    for codec in [Codec::None, Codec::Zstd] {
        let mut file = Fixture::new().write(codec).bytes;
        for at in 0..file.len() {
            file[at] ^= 1 << (at % 8);
            let defects = open_bytes(&file).and_then(|container| container.validate());
            assert!(!defects.is_ok_and(|defects| defects.is_empty()), "byte {at} under {codec:?}");
            file[at] ^= 1 << (at % 8);
        }
    }
}

#[test]
fn a_damaged_page_spoils_no_other() {
    let written = Fixture::new().write(Codec::Zstd);
    let mut file = written.bytes.clone();
    file[written.open().entry(PageId(1)).offset as usize + 40] ^= 1;
    let container = open_bytes(&file).unwrap();
    let pages = container.read_pages(&[0, 1, 2].map(PageId));
    assert!(pages[0].is_ok() && pages[2].is_ok());
    let error = pages[1].as_ref().unwrap_err();
    assert!(error.to_string().contains("page 1, rule hash") && !error.is_transient(), "{error}");
    assert_eq!(container.validate().unwrap().len(), 1);
}

/// Uses all that a container gives out, as a renderer would. Returns how many of its pages could be read.
fn use_all(container: &Container) -> usize {
    fn walk(container: &Container, node: u32, depth: u32) {
        let node = container.nodes()[node as usize];
        assert!(depth <= MAX_BVH_DEPTH && node.sphere.radius.is_finite());
        match node.count_or_group.checked_sub(BvhNode::LEAF) {
            Some(group) => assert!(group < container.entry(PageId(node.link)).group_count),
            None => (0..node.count_or_group.into()).for_each(|child| walk(container, node.link + child, depth + 1)),
        }
    }
    for placement in container.placements() {
        let mesh = &container.meshes()[placement.mesh as usize];
        assert!(
            mesh.root_page.0 < container.root_pages() && mesh.root_group < container.entry(mesh.root_page).group_count
        );
        walk(container, mesh.bvh_root, 1);
    }
    for used in container.materials().iter().flat_map(|material| material.textures).flatten() {
        let texture = container.textures()[used.texture as usize];
        let texels = container.read_mip(used.texture, 0);
        assert!(
            used.uv_set < 2
                && texels.ok().is_none_or(|texels| texels.len() as u32 == texture.width * texture.height * 4)
        );
    }
    container.validate().unwrap();
    let pages = container.read_pages(&(0..container.page_count()).map(PageId).collect::<Vec<_>>());
    pages.iter().flatten().inspect(|page| assert!(follow(container, page.bytes()).is_some())).count()
}

#[test]
fn nothing_unchecked_comes_out_of_a_file_whose_hashes_were_repaired() {
    let random = &mut fastrand::Rng::with_seed(5);
    for codec in [Codec::None, Codec::Zstd] {
        let sound = Fixture::new().write(codec).bytes;
        let hashes = Hashes::locate(&sound);
        let mut outcomes = [0; 4];
        for (at, kind) in (0..sound.len()).flat_map(|at| (0..4).map(move |kind| (at, kind))) {
            let mut file = sound.clone();
            match kind {
                0 => file[at] = file[at].wrapping_add(1),
                1 => file[at..].iter_mut().take(1 << random.u32(..4)).for_each(|byte| *byte = 0xFF),
                2 => file[at..].iter_mut().take(1 << random.u32(..4)).for_each(|byte| *byte = 0),
                _ => file[at..].iter_mut().take(random.usize(1..12)).for_each(|byte| *byte = random.u8(..)),
            }
            hashes.repair(&mut file);
            outcomes[open_bytes(&file).map_or(0, |container| use_all(&container))] += 1;
        }
        // The changes got past the hashes: some were refused at opening, some with their page, and some were harmless.
        assert!([0, 2, 3].iter().all(|&pages| outcomes[pages] > 500), "{outcomes:?}");
    }
}

#[test]
fn the_second_reader_rejects_a_stray_index() {
    let container = Fixture::new().write(Codec::None).open();
    let sound = container.read_page(PageId(0)).unwrap().bytes().to_vec();
    assert!(follow(&container, &sound).is_some());
    // The first cluster's child group, vertex count and material.
    for (at, value) in [(90, 2), (104, 2), (106, 1)] {
        let mut page = sound.clone();
        page[32 + at] = value;
        assert!(follow(&container, &page).is_none(), "byte {at}");
    }
}
