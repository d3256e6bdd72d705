//! `--timeout` against a server that stops answering. The container's own tests hold the rest of HTTP.

use vgeo_container::{Container, PageId};

use crate::server::{Reply, serve};
use crate::support::Folder;

#[test]
fn the_timeout_covers_the_opening_and_the_root_pages() {
    let folder = Folder::with_ring();
    let root = Container::open_path(&folder.at("ring.vgeo")).unwrap().entry(PageId(0)).offset as usize;
    let calls = [("info", 0), ("validate", root), ("render -o a.png", 0), ("render -o b.png --size 32x32", root)];
    for (call, stalled) in calls {
        let url = serve(folder.read("ring.vgeo"), move |at| if at == stalled { Reply::Stall } else { Reply::Range });
        let ran = folder.run(&format!("{call} {url} --timeout 2")).failed(1, &[]);
        assert!(
            ran.err.contains("did not answer in time (2 s)") || ran.err.contains("--timeout"),
            "{call}: {}",
            ran.err
        );
    }
}
