//! A file of each format version is kept as it was written, and must read the same for ever.

use std::path::Path;

use vgeo_container::{Container, PageId, TextureInfo};
use xxhash_rust::xxh3::Xxh3;

use crate::oracle;

#[test]
fn a_container_of_version_1_still_reads_the_same() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures/version-1/container.vgeo");
    assert_eq!(std::fs::read(&path).unwrap()[8..12], 1_u32.to_le_bytes());
    let container = Container::open_path(&path).unwrap();
    assert_eq!(container.validate().unwrap(), []);
    let summary = container.summary();
    assert_eq!((summary.pages, summary.groups, summary.clusters, summary.instances), (3, 4, 7, 1));
    assert_eq!(container.textures(), [TextureInfo { width: 8, height: 2, mips: 4 }]);

    let mut decoded = Xxh3::new();
    for page in (0..3).map(|id| container.read_page(PageId(id)).unwrap()) {
        assert!(oracle::follow(&container, page.bytes()).is_some());
        decoded.update(page.bytes());
    }
    (0..4).for_each(|mip| decoded.update(&container.read_mip(0, mip).unwrap()));
    assert_eq!(decoded.digest(), 0x9104_0573_97e0_c860);
}
