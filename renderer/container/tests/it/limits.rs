//! What is past a limit of the format is neither written nor read.

use vgeo_container::{BvhNode, Codec, Container, Level, Material, PageId, Tables, Writer};

use crate::damage::forged;
use crate::fixture::{Fixture, open_bytes};

/// Puts `count` more inner nodes between the root and the leaves.
fn deepen(tables: &mut Tables, count: u32) {
    let root = tables.nodes[0];
    let chain = (1..=count).map(|link| BvhNode { link, count_or_group: 1, ..root });
    tables.nodes.splice(..1, chain.chain([BvhNode { link: count + 1, ..root }]));
    tables.meshes[0].bvh_depth += count;
}

/// The writer holds its index to the reader's checks.
#[test]
fn tables_past_their_limits_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.vgeo");
    let write = |alter: fn(&mut Tables)| {
        let mut fixture = Fixture::new();
        alter(&mut fixture.tables);
        fixture.write_to(&path, Codec::None).map_err(|error| error.to_string())
    };
    assert_eq!(write(|tables| deepen(tables, 12)), Ok(()));
    assert!(write(|tables| deepen(tables, 13)).unwrap_err().contains("15 nodes deep"));
    let materials = write(|tables| tables.materials.resize(65_537, Material::default()));
    assert!(materials.unwrap_err().contains("65537 materials"));
    assert!(
        write(|tables| tables.summary.levels.resize(65_536, Level::default())).unwrap_err().contains("65536 levels")
    );

    let (mut writer, fixture) = (Writer::create(&path, Codec::None).unwrap(), Fixture::new());
    writer.add_texture(vgeo_container::TextureInfo::of_size([32_769, 1]), [0; 4]);
    writer.add_pages(&fixture.pages).unwrap();
    assert!(writer.finish(fixture.tables).unwrap_err().to_string().contains("a side is 1 to 32768"));
}

#[test]
fn pages_past_their_limits_are_refused() {
    let sound = forged(&[]);
    // After the counts and the three levels.
    let entry = u64::from_le_bytes(sound[32..40].try_into().unwrap()) as usize + 88 + 8 + 3 * 24 + 8;
    let frame = open_bytes(&sound).unwrap().entry(PageId(0)).offset as usize;
    let refusal = |file: &[u8]| open_bytes(file).and_then(|open| open.read_page(PageId(0))).unwrap_err().to_string();
    assert!(refusal(&forged(&[(entry + 20, &65_540_u32.to_le_bytes())])).contains("65540 decoded"));
    assert!(refusal(&forged(&[(entry + 30, &513_u16.to_le_bytes())])).contains("513 clusters"));
    assert!(refusal(&forged(&[(frame + 12, &1_048_577_u32.to_le_bytes())])).contains("claims 1048577 bytes"));

    let mut fixture = Fixture::new();
    fixture.pages[0].clusters[0].triangle_count = 129;
    assert!(refusal(&fixture.write(Codec::None).bytes).contains("129 triangles"));
    let mut fixture = Fixture::new();
    fixture.pages[0].clusters[0].aabb.max[0] = crate::fixture::STEP * 8_388_609.0;
    assert!(refusal(&fixture.write(Codec::None).bytes).contains("off the grid"));
}

#[test]
fn an_excerpt_with_too_large_an_index_is_refused() {
    let written = Fixture::new().write(Codec::Zstd);
    let (path, mut bytes) = (written.folder.path().join("part"), Vec::new());
    written.open().write_excerpt(&mut bytes, |_| true, |_| true, |_| true).unwrap();
    bytes[32..40].copy_from_slice(&(1_u64 << 30 | 1).to_le_bytes());
    std::fs::write(&path, bytes).unwrap();
    assert!(Container::open_excerpt(&path).unwrap_err().to_string().contains("its index is over 1073741824 bytes"));
}
