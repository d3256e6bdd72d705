//! The state folder of format version 1, which every release must read the same.

use std::path::Path;

use glam::DVec3;

use super::rig::{self, Rig};
use crate::files::{Orphan, Remembered, WindowPlace};
use crate::panels::Pane::{Counters, Pool, Settings, View};
use crate::ui::Layout::{Column, Pane, Row, Tabs};

#[test]
fn the_state_and_the_recovery_file_of_version_1_are_read_whole() {
    let folder = tempfile::tempdir().unwrap();
    rig::copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/version-1"), folder.path());
    let kept = Remembered::read(&folder.path().join("state")).unwrap();
    assert_eq!(kept.window, Some(WindowPlace { size: [1400, 800], position: Some([20, 40]), maximised: false }));
    let (left, right) = (Column(vec![(2.0, Pane(View)), (1.0, Pane(Counters))]), vec![Pane(Settings), Pane(Pool)]);
    assert_eq!(kept.layout, Row(vec![(0.7, left), (0.3, Tabs(1, right))]));
    assert!(kept.zoom == 1.0 && kept.recent == ["/scans/court.toml"]);
    assert!(format!("{:?}", Orphan::find(&folder.path().join("state")).unwrap().stamp).contains("1234567890123456789"));

    let mut rig = Rig::start(folder, &[], |_| {});
    assert!(rig.shows("The pool is empty") && !rig.shows("Outliner") && rig.state().messages.is_empty());
    assert!(rig.shows("without saving /scans/court.toml"));
    rig.click("Recover");
    rig.settle();
    let document = rig.state().document();
    let objects: Vec<_> = document.objects.iter().map(|(_, object)| (object.name.as_str(), object.position)).collect();
    assert_eq!((objects, document.settings.lod_threshold), (vec![("rescued", DVec3::new(1.0, 2.0, 3.0))], 0.5));
    assert!(rig.counters().instances_drawn == 1 && rig.state().title() == "court.toml* - vgeo");
}
