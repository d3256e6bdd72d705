//! Excerpts.

use vgeo_container::{Codec, Container, PageId, Summary};

use crate::fixture::Fixture;

#[test]
fn an_excerpt_reads_as_its_container_does_where_it_has_the_part() {
    let written = Fixture::new().write(Codec::Zstd);
    let (whole, path, mut bytes) = (written.open(), written.folder.path().join("part"), Vec::new());
    whole.write_excerpt(&mut bytes, |page| page != PageId(1), |_| true, |node| node < 2).unwrap();
    std::fs::write(&path, &bytes).unwrap();
    let part = Container::open_excerpt(&path).unwrap();
    // A warning may name a folder, and an excerpt is passed on.
    let unwarned = Summary { warnings: Vec::new(), ..whole.summary().clone() };
    assert_eq!((part.content_hash(), part.summary()), (whole.content_hash(), &unwarned));
    let [first, absent, last] = &part.read_pages(&[0, 1, 2].map(PageId))[..] else { panic!() };
    assert_eq!([first, last].map(|page| page.clone().unwrap()), [0, 2].map(|id| whole.read_page(PageId(id)).unwrap()));
    assert!(absent.as_ref().unwrap_err().to_string().contains("has no page 1, as it is a capture's excerpt"));
    assert_eq!(part.read_mip(0, 1).unwrap(), whole.read_mip(0, 1).unwrap());
    assert!(part.nodes()[..2] == whole.nodes()[..2] && part.nodes()[2].error == 0.0);
    assert!(bytes.len() < written.bytes.len());
}

#[test]
fn a_damaged_excerpt_gives_errors_and_no_wrong_page() {
    let written = Fixture::new().write(Codec::Zstd);
    let (whole, path, mut bytes) = (written.open(), written.folder.path().join("part"), Vec::new());
    whole.write_excerpt(&mut bytes, |_| true, |_| true, |_| true).unwrap();
    for at in (0..64).chain((64..bytes.len()).step_by(37)) {
        std::fs::write(&path, &bytes[..at]).unwrap();
        assert!(Container::open_excerpt(&path).unwrap_err().to_string().contains("truncated"));
        let mut altered = bytes.clone();
        altered[at] ^= 0x41;
        std::fs::write(&path, altered).unwrap();
        for (part, id) in Container::open_excerpt(&path).iter().flat_map(|part| [0, 1, 2].map(|id| (part, PageId(id))))
        {
            assert!(part.read_page(id).ok().is_none_or(|page| page == whole.read_page(id).unwrap()));
        }
    }
}
