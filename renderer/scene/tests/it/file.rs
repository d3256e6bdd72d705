//! The scene file.

use std::fs;
use std::path::Path;

use glam::DVec3;
use vgeo_container::output::replace_file;
use vgeo_scene::{CameraPath, Object, Projection, SceneFile, SceneFileError};

/// A scene of format 1 with every key. It never changes: a later format gets a fixture of its own.
const EVERY_KEY: &str = include_str!("../../../../tests/fixtures/version-1/every-key.toml");

fn parse(text: &str) -> Result<SceneFile, SceneFileError> {
    SceneFile::parse(text, Path::new("/scenes/hall.toml")).map(|scene| SceneFile { object_lines: vec![], ..scene })
}

#[test]
fn every_key_is_read_and_written_back_as_it_was() {
    let scene = parse(EVERY_KEY).unwrap();
    assert_eq!(scene.objects[0].source, "/scenes/meshes/statue.vgeo");
    assert_eq!(scene.objects[0].position, DVec3::new(1_000_000_000.125, -0.1, 0.0));
    assert_eq!(scene.objects[1], Object { source: "demo".into(), ..Object::default() });
    assert_eq!(scene.cameras[1].camera.projection, Projection::Orthographic { height: 12.5 });
    assert_eq!((scene.settings.lod_threshold, scene.settings.cull_box), (0.1, false));
    assert_eq!(scene.to_text(Path::new("/scenes/hall.toml")), EVERY_KEY);
}

#[test]
fn terrains_keep_their_keys_their_order_among_objects_and_a_lighting_that_is_not_theirs() {
    let text = "version = 1\n\n[[terrain]]\nsource = \"dem.tif\"\nspacing = 30\nheight_range = [0, 1200.5]\nsea_level = 4\n\n\
                [[object]]\nsource = \"demo\"\n\n[[terrain]]\nsource = \"demo:island\"\n";
    assert_eq!(parse(text).unwrap().settings.shade_lighting, vgeo_scene::Lighting::Sun);
    for text in [text.to_owned(), format!("{text}\n[settings]\n\"shade.lighting\" = \"studio\"\n")] {
        assert_eq!(parse(&text).unwrap().to_text(Path::new("/scenes/hall.toml")), text);
    }
}

#[test]
fn the_ways_that_people_write_a_scene_give_the_same_one() {
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "  # note\n\n\t"),
        ("version", "\u{feff}version"),
        ("version = 1", ""),
        ("position", "Position"),
        ("[[camera]]", "[[CAMERA]]"),
        ("\"lod.threshold\"", "lod.threshold"),
        ("\"cull.box\" = \"off\"", "cull = { box = false }"),
        ("[15, 1, 3], spacing = [2.5, 2.5, 2.5]", "[15.0, 1, 3,], spacing = 2.5"),
        ("meshes/", "../scenes/./meshes/"),
    ] {
        assert_eq!(parse(&EVERY_KEY.replace(from, to)).unwrap(), parse(EVERY_KEY).unwrap(), "{to}");
    }
}

#[test]
fn an_error_names_the_file_the_line_and_the_key() {
    for (from, to, words) in [
        ("position =", "postion =", "unknown key 'postion' in [[object]]; did you mean 'position'?"),
        ("[[layer]]", "[[layers]]", "did you mean 'layer'?"),
        ("spacing =", "space =", "did you mean 'spacing'?"),
        ("pinned =", "pin =", "did you mean 'pinned'?"),
        ("\"lod.threshold\"", "\"lod.treshold\"", "did you mean 'lod.threshold'?"),
        ("= 512", "= 0", "stream.slots cannot be '0'"),
        ("version = 1", "version = 2\nfuture = 1", "'version' is 2"),
        ("[settings]", "[[terrain]]\n[settings]", "[[terrain]] needs the key 'source'"),
        ("[1, -2, 0.5]", "[1, 0, 1]", "'scale' cannot be zero"),
        ("-0.1, 0]", "nan, 0]", "'position' must be within"),
        ("[0, 1, 0, 1]", "[0, 90, 0]", "'rotation' must be a quaternion of four numbers"),
        ("[15, 1, 3]", "[15, -1, 3]", "'count' must be three whole numbers"),
        ("[15, 1, 3]", "[99999999999, 9999, 9999]", "the limit is 16777216"),
        ("radius = 2", "radius = -2", "'radius'"),
        ("min_distance = 0.3", "min_distance = nan", "'min_distance'"),
        ("seconds = 8", "seconds = 0", "'seconds'"),
        ("category = 6", "Layer = \"b\"", "'Layer' is given twice"),
        ("eye = [0, 1, 4]", "eye = [0, 1, 0]", "eye is on its target"),
        ("fov = 35", "fov = 180", "fov is 180"),
        ("name = \"plan\"", "name = \"close\"", "already taken"),
        ("\"close\", \"plan\"", "\"close\", \"plna\"", "'plna', which is no camera; did you mean 'plan'?"),
        ("[[object]]\nsource = \"demo\"", "[[object]]", "needs the key 'source'"),
        ("source = \"demo\"", "source = demo", "not valid TOML"),
    ] {
        let line = EVERY_KEY[..EVERY_KEY.find(from).unwrap()].matches('\n').count() + 1;
        let message = parse(&EVERY_KEY.replacen(from, to, 1)).unwrap_err().to_string();
        assert!(message.starts_with(&format!("/scenes/hall.toml, line {line}: ")), "line {line}: {message}");
        assert!(message.contains(words) && !message.contains('\n'), "{message}");
    }
}

#[test]
fn a_scene_past_a_limit_is_refused() {
    let layers = |count: u32| (0..count).map(|at| format!("[[layer]]\nname = '{at}'\n")).collect::<String>();
    assert_eq!(parse(&layers(4096)).unwrap().layers.len(), 4096);
    for (text, words) in [
        (layers(4097), "line 8193: a scene has at most 4096 layers"),
        (format!("a = {}{}", "[".repeat(81), "]".repeat(81)), "not valid TOML"),
        (format!("[settings]\n{}b = 1", "a.".repeat(81)), "not valid TOML"),
        ("[[object]]\nsource = 'a'\nposition = [2e15, 0, 0]".into(), "within ±1e15"),
        ("[[object]]\nsource = 'a'\nscale = 2e12".into(), "from 1e-12 to 1e12"),
    ] {
        let message = parse(&text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((256 << 20) + 1).unwrap();
    assert!(SceneFile::load(file.path()).unwrap_err().to_string().ends_with("over the limit of 256 MiB"));
    assert!(SceneFile::load(file.path().parent().unwrap()).unwrap_err().to_string().ends_with("not a plain file"));
}

#[test]
fn a_hint_is_found_among_very_long_names() {
    let name = |letter: &str| letter.repeat(1 << 20);
    let camera = |letter| format!("[[camera]]\nname = '{}'\neye = [0, 0, 1]\ntarget = [0, 0, 0]\n", name(letter));
    let text = format!("{}{}[[path]]\nname = 'p'\ncameras = ['{}c']", camera("a"), camera("b"), name("b"));
    assert!(parse(&text).unwrap_err().to_string().contains("did you mean 'bbb"));
}

#[test]
fn no_truncation_of_a_scene_panics() {
    let refused = EVERY_KEY.char_indices().filter(|&(end, _)| parse(&EVERY_KEY[..end]).is_err()).count();
    assert!(refused > EVERY_KEY.len() / 2);
}

#[cfg(unix)]
#[test]
fn a_scene_saved_elsewhere_still_finds_its_sources_even_through_a_link() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir_all(at("deep/inside")).unwrap();
    std::os::unix::fs::symlink(at("deep/inside"), at("link")).unwrap();
    fs::write(at("statue.vgeo"), "found").unwrap();
    fs::write(at("first.toml"), "[[object]]\nsource = 'statue.vgeo'\n[[object]]\nsource = 'gone.ply'").unwrap();
    SceneFile::load(&at("first.toml")).unwrap().save(&at("link/second.toml")).unwrap();
    assert!(fs::read_to_string(at("link/second.toml")).unwrap().contains("source = \"../../gone.ply\""));
    let second = SceneFile::load(&at("link/second.toml")).unwrap();
    assert_eq!(fs::read_to_string(&second.objects[0].source).unwrap(), "found");
}

#[test]
fn a_save_that_fails_spares_the_old_file_and_leaves_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("scene.toml");
    fs::write(&path, "# old").unwrap();
    let lost = CameraPath::through("lost".into(), vec!["gone".into()], false);
    let error = SceneFile { paths: vec![lost], ..SceneFile::default() }.save(&path).unwrap_err();
    assert!(error.to_string().contains("'gone', which is no camera"));
    let broken = replace_file(&path, |out| std::io::Write::write_all(out, &[0; 99_999]).and(fs::read(folder.path())));
    assert!(broken.is_err());
    assert_eq!(fs::read_to_string(&path).unwrap(), "# old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_long_scene_keeps_its_order_its_tables_and_the_lines_of_its_faults() {
    let object = |nth: usize| match nth {
        7000 => {
            "[[object]]\nsource = 'a'\n[[layer]]\nname = 'x'\n[object.grid]\ncount = [2, 1, 1]\nspacing = 1\n".into()
        }
        _ => format!(
            "  [[ object ]] # [\r\nsource = 'a'\nname = '''\n[[object]] {nth}'''\n[[object.part]]\nhidden = true\n\n"
        ),
    };
    let (text, path) = ((0..15_000).map(object).collect::<String>(), std::path::Path::new("long.toml"));
    let scene = SceneFile::parse(&text, path).unwrap();
    assert!(scene.objects.len() == 15_000 && scene.layers.len() == 1 && scene.objects[7000].grid.count == [2, 1, 1]);
    for (nth, object) in scene.objects.iter().enumerate().filter(|&(nth, _)| nth != 7000) {
        assert!(
            object.name == format!("[[object]] {nth}")
                && object.parts[0].hidden
                && scene.object_lines[nth] == 7 * nth + 1
        );
    }
    for nth in [3, 6999, 11_000, 14_999] {
        let slip = text.replace(&format!(" {nth}'''\n"), &format!(" {nth}''' x\n"));
        let error = SceneFile::parse(&slip, path).unwrap_err().to_string();
        assert!(error.contains(&format!("line {}:", 7 * nth + 4)), "{error}");
    }
    for (huge, limit) in [("[[object]]\n".repeat(2_000_001), "2000000 objects"), ("a=1\n".repeat(5 << 20), "8 MiB")] {
        assert!(SceneFile::parse(&huge, path).unwrap_err().to_string().contains(limit));
    }
}
