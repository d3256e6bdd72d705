//! Reading from files, and how reads are joined.

use std::sync::{Arc, Mutex};

use vgeo_container::{Codec, Container, FileSource, PageId, PageSource, SourceError};

use crate::fixture::Fixture;

/// A container of the same size and layout as the usual one, with another colour on one vertex of page 1.
pub fn lookalike() -> Fixture {
    let mut fixture = Fixture::new();
    *fixture.pages[1].payloads.last_mut().unwrap() ^= 1;
    fixture
}

struct Logged(FileSource, Arc<Mutex<Vec<usize>>>);

impl PageSource for Logged {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<(), SourceError> {
        self.1.lock().unwrap().push(into.len());
        self.0.read(offset, into)
    }
}

#[test]
fn opening_takes_two_reads_and_neighbouring_pages_take_one() {
    let written = Fixture::new().write(Codec::Zstd);
    let log = Arc::new(Mutex::new(Vec::new()));
    let source = Logged(FileSource::open(&written.path).unwrap(), log.clone());
    let container = Container::from_source("logged", Box::new(source)).unwrap();
    let reads = || log.lock().unwrap().len();
    assert_eq!(reads(), 2);
    for (asked, reads_so_far) in [(vec![2, 0, 1, 2], 3), (vec![2, 0], 5), (vec![], 5)] {
        let pages = container.read_pages(&asked.iter().copied().map(PageId).collect::<Vec<_>>());
        assert_eq!(pages.into_iter().map(|page| page.unwrap().header().id.0).collect::<Vec<_>>(), asked);
        assert_eq!(reads(), reads_so_far);
    }
    assert_eq!(container.bytes_read() as usize, log.lock().unwrap().iter().sum::<usize>());
}

#[test]
fn asking_for_what_is_not_there_is_an_error() {
    let container = Fixture::new().write(Codec::Zstd).open();
    assert!(container.read_page(PageId(3)).unwrap_err().to_string().ends_with("has no page 3"));
    assert!(container.read_mip(0, 4).unwrap_err().to_string().ends_with("has no mip 4 of texture 0"));
    assert!(container.read_mip(1, 0).is_err());
}

#[test]
fn a_file_replaced_by_renaming_goes_on_giving_its_own_pages() {
    let written = Fixture::new().write(Codec::None);
    let container = written.open();
    let before = container.read_page(PageId(1)).unwrap();
    lookalike().write_to(&written.path, Codec::None).unwrap();
    assert_eq!(container.read_page(PageId(1)).unwrap(), before);
    assert_ne!(written.open().read_page(PageId(1)).unwrap(), before);
    assert_ne!(written.open().content_hash(), container.content_hash());
}

#[test]
fn a_file_rewritten_in_place_never_gives_another_files_page() {
    let written = Fixture::new().write(Codec::None);
    let container = written.open();
    let other = lookalike().write(Codec::None).bytes;
    assert_eq!(other.len(), written.bytes.len());
    std::fs::write(&written.path, other).unwrap();
    let error = container.read_page(PageId(1)).unwrap_err().to_string();
    assert!(error.ends_with("has changed since it was opened"), "{error}");
    std::fs::write(&written.path, []).unwrap();
    assert!(container.read_page(PageId(2)).unwrap_err().to_string().ends_with("has changed since it was opened"));
}
