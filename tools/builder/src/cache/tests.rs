use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;

use super::*;

const TRIANGLE: &str = "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

struct Fixture {
    home: TempDir,
    cache: Cache,
}

impl Fixture {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        Self { cache: Cache { folder: home.path().join("cache"), limit_bytes: u64::MAX }, home }
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.home.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// The container, and whether it had to be built.
    fn get(&self, mesh: &Path) -> (PathBuf, bool) {
        let was_built = AtomicBool::new(false);
        let watcher = |progress: Progress| {
            was_built.fetch_or(progress.stage != "waiting", Ordering::Relaxed);
            true
        };
        (self.cache.mesh(mesh, &watcher).unwrap(), was_built.into_inner())
    }

    fn open(&self, mesh: &Path) -> (Container, bool) {
        let (path, was_built) = self.get(mesh);
        (Container::open_path(&path).unwrap(), was_built)
    }
}

#[test]
fn an_entry_is_reused_with_its_warnings_until_the_mesh_or_a_companion_changes() {
    let fixture = Fixture::new();
    let mesh = fixture.write("a.obj", TRIANGLE);
    assert!(fixture.get(&mesh).1);
    let (container, was_built) = fixture.open(&fixture.home.path().join("cache/../a.obj"));
    assert!(!was_built && container.summary().warnings.iter().any(|warning| warning.contains("a.mtl")));

    for (library, red) in [("newmtl paint\nKd 1 0 0", 1.0), ("newmtl paint\nKd 0.5 0 0", 0.5)] {
        fixture.write("a.mtl", library);
        assert_eq!(fixture.open(&mesh).0.materials()[0].base_colour[0], red);
    }
    fixture.write("a.obj", &format!("{TRIANGLE}v 1 1 0\nf 2 4 3"));
    assert_eq!(fixture.open(&mesh).0.summary().source_triangles, 2);
    assert!(!fixture.get(&mesh).1);
}

#[test]
fn a_damaged_entry_is_built_again_and_a_failed_build_leaves_nothing() {
    let fixture = Fixture::new();
    let mesh = fixture.write("a.obj", TRIANGLE);
    fs::write(fixture.get(&mesh).0, "damaged").unwrap();
    assert!(fixture.open(&mesh).1);
    fixture.write("a.obj", "f 1 2 3");
    assert!(matches!(fixture.cache.mesh(&mesh, &|_| true), Err(BuildError::Import(_))));
    assert_eq!(fs::read_dir(&fixture.cache.folder).unwrap().count(), 0);
}

#[test]
fn of_those_who_ask_at_once_one_builds() {
    let fixture = Fixture::new();
    let mesh = fixture.write("a.obj", TRIANGLE);
    let builds = thread::scope(|scope| {
        let askers = [(); 4].map(|()| scope.spawn(|| fixture.open(&mesh).1));
        askers.map(|asker| u32::from(asker.join().unwrap()))
    });
    assert_eq!(builds.iter().sum::<u32>(), 1);
}

#[test]
fn waiting_for_another_build_can_be_cancelled() {
    let fixture = Fixture::new();
    let mesh = fixture.write("a.obj", TRIANGLE);
    let _held = lock(&fixture.get(&mesh).0.with_extension(RECORD_EXTENSION), &|_| true).unwrap();
    assert!(matches!(fixture.cache.mesh(&mesh, &|_| false), Err(BuildError::Cancelled)));
}

#[test]
fn the_limit_removes_the_longest_unused_and_never_the_entry_asked_for_or_a_stranger() {
    let mut fixture = Fixture::new();
    let meshes = ["a.obj", "b.obj", "c.obj"].map(|name| fixture.write(name, TRIANGLE));
    let entries = meshes.each_ref().map(|mesh| fixture.get(mesh).0);
    let stranger = fixture.write("cache/mine.vgeo", "not the cache's");
    let age = |entry: usize, hours: u64| {
        let record = File::options().write(true).open(entries[entry].with_extension(RECORD_EXTENSION)).unwrap();
        record.set_modified(SystemTime::now() - Duration::from_hours(hours)).unwrap();
    };
    let mut left_after_asking_for_the_first = |limit_bytes| {
        fixture.cache.limit_bytes = limit_bytes;
        fixture.get(&meshes[0]);
        entries.each_ref().map(|entry| entry.exists())
    };
    assert_eq!(left_after_asking_for_the_first(0), [true; 3], "all were used a moment ago");
    for (entry, hours) in [(0, 9), (1, 1), (2, 5)] {
        age(entry, hours);
    }
    assert_eq!(left_after_asking_for_the_first(entries[0].metadata().unwrap().len() * 5 / 2), [true, true, false]);
    assert_eq!(left_after_asking_for_the_first(0), [true, false, false]);
    assert!(stranger.exists());
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_fingerprint_is_that_of_what_this_builder_writes() {
    let mut text = String::from("mtllib a.mtl\n");
    let at = |x: i32, y: i32| 1 + x + 61 * y;
    for (x, y) in (0..61 * 61).map(|index| (index % 61, index / 61)) {
        text += &format!("v {x} {y} {}e-2\nvt {x}e-2 {y}e-2\n", (x * x + 3 * x * y) % 400);
    }
    for (x, y) in (0..60 * 60).map(|index| (index % 60, index / 60)) {
        let corners = [at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)].map(|at| format!("{at}/{at}"));
        text += &format!("usemtl m{}\nf {}\n", y / 40, corners.join(" "));
    }
    // Loose parts.
    for index in 0..400 {
        let (x, y) = (index % 20 * 3, index / 20 * 3);
        text += &format!("v {x} {y} 9\nv {} {y} 9\nv {x} {} 10\nf -3 -2 -1\n", x + 1, y + 1);
    }
    let fixture = Fixture::new();
    fixture.write("a.mtl", "newmtl m0\nKd 1 0 0\nnewmtl m1\nKd 0 1 0\n");
    let hash = fixture.open(&fixture.write("a.obj", &text)).0.content_hash();
    assert_eq!(hash, FINGERPRINT, "the output has changed: set FINGERPRINT to {hash:#018x}, to renew users' caches");
}
