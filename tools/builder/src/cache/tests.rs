use std::sync::atomic::{AtomicBool, Ordering};

use tempfile::TempDir;

use super::*;

const TRIANGLE: &str = "mtllib a.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

struct Fixture {
    home: TempDir,
    cache: Cache,
}

/// Changes a file in place, and leaves its size and its time of modification as they were.
fn edit_unseen(path: &Path, edit: impl FnOnce(&mut [u8])) {
    let (time, mut bytes) = (path.metadata().unwrap().modified().unwrap(), fs::read(path).unwrap());
    edit(&mut bytes);
    fs::write(path, bytes).unwrap();
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

impl Fixture {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        Self { cache: Cache { folder: home.path().join("cache"), limit: Limit { bytes: u64::MAX, process: 0 } }, home }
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

    /// A triangle whose material has this texture.
    fn textured(&self, texture: &str) -> PathBuf {
        self.write("a.mtl", &format!("newmtl paint\nmap_Kd {texture}"));
        self.write("a.obj", &TRIANGLE.replace("f 1 2 3", "vt 0 0\nf 1/1 2/1 3/1"))
    }

    fn write_picture(&self, name: impl AsRef<Path>) -> PathBuf {
        let path = self.home.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, include_bytes!("../../../../tests/fixtures/version-1/ramp.png")).unwrap();
        path
    }

    fn red(&self, mesh: &Path) -> f32 {
        self.open(mesh).0.materials()[0].base_colour[0]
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
fn an_edit_that_keeps_size_and_time_is_seen_in_new_files_and_in_old() {
    let fixtures = [(); 4].map(|()| Fixture::new());
    for fixture in &fixtures {
        fixture.write("a.mtl", "newmtl paint\nKd 1 0 0");
        fixture.get(&fixture.write("a.obj", TRIANGLE));
    }
    for (nth, fixture) in fixtures.iter().enumerate() {
        if nth == 1 {
            // From here on the files are old enough for their stamps to be believed.
            thread::sleep(Duration::from_millis(2100));
        }
        let [mesh, library] = ["a.obj", "a.mtl"].map(|name| fixture.home.path().join(name));
        let (entry, was_built) = fixture.get(&mesh);
        assert!(!was_built);
        if nth != 2 && nth != 3 {
            edit_unseen(&library, |bytes| bytes[16] = b'0');
            assert_eq!(fixture.red(&mesh), 0.0);
        }
        if nth != 1 && nth != 3 {
            edit_unseen(&mesh, |bytes| bytes[TRIANGLE.find("1 0 0").unwrap()] = b'7');
            assert_eq!(fixture.open(&mesh).0.summary().bounds[1].x.round(), 7.0);
        }
        if nth != 1 && nth != 2 {
            // The first page, which opening a container does not read.
            edit_unseen(&entry, |bytes| bytes[70] ^= 1);
            assert_eq!(fixture.open(&mesh).0.validate().unwrap(), []);
        }
    }
}

#[test]
fn a_texture_that_comes_or_goes_is_seen_however_it_is_spelt() {
    for (named, stored) in
        [("a.png", "A.PNG"), ("maps/a.png", "Maps/a.png"), ("C:\\b\\a.png", "A.png"), ("é.png", "e\u{301}.png")]
    {
        let fixture = Fixture::new();
        let mesh = fixture.textured(named);
        let textures = || fixture.open(&mesh).0.textures().len();
        assert_eq!(textures(), 0);
        let picture = fixture.write_picture(stored);
        assert_eq!((textures(), fixture.get(&mesh).1), (1, false), "{stored}");
        fs::remove_file(picture).unwrap();
        assert_eq!(textures(), 0, "{stored}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_link_that_is_turned_to_another_file_is_seen_in_a_folder_of_any_name() {
    use std::os::unix::ffi::OsStrExt;
    let fixture = Fixture::new();
    let folder = fixture.home.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9\n"));
    fs::create_dir(&folder).unwrap();
    let [mesh, link] = ["a.obj", "a.mtl"].map(|name| folder.join(name));
    fs::write(&mesh, TRIANGLE).unwrap();
    for (library, red) in
        [0.0, 1.0].map(|red| (fixture.write(&format!("{red}"), &format!("newmtl paint\nKd {red} 1 1")), red))
    {
        _ = fs::remove_file(&link);
        std::os::unix::fs::symlink(library, &link).unwrap();
        assert_eq!((fixture.red(&mesh), fixture.get(&mesh).1), (red, false));
    }
}

#[test]
fn a_file_that_changes_comes_or_goes_during_the_build_is_seen_by_the_next_asker() {
    let [red, black] = ["newmtl paint\nKd 0.5 0 0", "newmtl paint\nKd 0 0 0"].map(Some);
    for (before, after) in [(red, black), (None, black), (black, None)] {
        let fixture = Fixture::new();
        let set = |text: Option<&str>| match text {
            Some(text) => _ = fixture.write("a.mtl", text),
            None => _ = fs::remove_file(fixture.home.path().join("a.mtl")),
        };
        let mesh = fixture.write("a.obj", TRIANGLE);
        set(before);
        let build =
            |output: &Path| build_file(&mesh, output, &BuildOptions::default(), &|_| true).inspect(|_| set(after));
        fixture.cache.entry("a", Some(&mesh), &|_| true, build).unwrap();
        assert_eq!(fixture.red(&mesh) == 0.0, after.is_some());
    }
}

#[test]
fn an_entry_outlasts_its_mesh_being_away_broken_or_written_again() {
    let fixture = Fixture::new();
    let mesh = fixture.write("a.obj", TRIANGLE);
    fixture.get(&mesh);
    let is_refused = || matches!(fixture.cache.mesh(&mesh, &|_| true), Err(BuildError::Import(_)));
    fs::remove_file(&mesh).unwrap();
    assert!(is_refused());
    fixture.write("a.obj", "f 1 2 3");
    assert!(is_refused());
    fixture.write("a.obj", &TRIANGLE.replace('1', "-3"));
    assert!(matches!(fixture.cache.mesh(&mesh, &|_| false), Err(BuildError::Cancelled)));
    fixture.write("a.obj", TRIANGLE);
    assert!(!fixture.get(&mesh).1);
}

#[test]
fn an_entry_that_is_damaged_or_swapped_is_built_again() {
    let fixture = Fixture::new();
    let (mesh, other) = (fixture.write("a.obj", TRIANGLE), fixture.write("b.obj", &TRIANGLE.replace("v 1", "v 2")));
    let entry = fixture.get(&mesh).0;
    let (sound, record) = (fs::read(&entry).unwrap(), entry.with_extension(RECORD_EXTENSION));
    let other = fs::read(fixture.get(&other).0).unwrap();
    for (file, bytes) in [(&entry, &b"damaged"[..]), (&entry, &sound[..99]), (&entry, &other), (&record, b"\0\0end")] {
        fs::write(file, bytes).unwrap();
        assert!(fixture.get(&mesh).1 && fs::read(&entry).unwrap() == sound);
    }
}

#[test]
fn a_first_build_that_fails_leaves_nothing() {
    let fixture = Fixture::new();
    assert!(matches!(fixture.cache.mesh(&fixture.write("a.obj", "f 1 2 3"), &|_| true), Err(BuildError::Import(_))));
    assert_eq!(fs::read_dir(&fixture.cache.folder).unwrap().count(), 0);
}

#[test]
fn the_folder_is_listed_only_when_the_ledger_says_that_it_is_full() {
    let mut fixture = Fixture::new();
    let meshes = ["a.obj", "b.obj", "c.obj"].map(|name| fixture.write(name, TRIANGLE));
    fixture.cache.limit.bytes = size(&fixture.get(&meshes[0]).0) * 5 / 2;
    // Any listing would remove this entry, which is old and alone passes the limit.
    let bait = fixture.write("cache/bait.vgeo", &" ".repeat(1 << 20));
    File::create(bait.with_extension(RECORD_EXTENSION)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let is_left = [0, 1, 1, 2].map(|nth| {
        fixture.cache.limit.process += 1;
        fixture.get(&meshes[nth]);
        bait.exists()
    });
    assert_eq!(is_left, [true, true, true, false]);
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
        fixture.cache.limit = Limit { bytes: limit_bytes, process: fixture.cache.limit.process + 1 };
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
