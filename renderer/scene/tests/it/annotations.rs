//! Measurements and sections in a scene file.

use std::path::Path;

use glam::{DVec3, Vec3};
use vgeo_scene::{Plane, SceneFile};

const OBJECTS: &str = "[[object]]\nname = 'urn'\nsource = 'a.vgeo'\n[[terrain]]\nsource = 'dem.png'\n\
    [[object]]\nname = 'urn'\nsource = 'a.vgeo'\nposition = [10, 0, 0]\nscale = 2\n\
    grid = { count = [3, 1, 1], spacing = 5 }\n";

fn parse(rest: &str) -> Result<SceneFile, String> {
    SceneFile::parse(&format!("{OBJECTS}{rest}"), Path::new("/scenes/hall.toml")).map_err(|error| error.to_string())
}

#[test]
fn measurements_and_sections_are_read_and_written_whole() {
    let scene = parse(
        r#"[[measurement]]
        kind = "length"
        name = "rim \"to\"\nfoot"
        points = [{ object = "urn", nth = 2, copy = [2, 0, 0], part = "", part_nth = 3, at = [1, 0.5, 0] },
            { object = "", at = [0, 0, 0] }]
        [[section]]
        point = [1, 2, 3]
        normal = [0.1, 0, -1]
        [clip_box]
        min = [-1, -2, -3]
        max = [4, 5, 6]"#,
    )
    .unwrap();
    let (pins, sections) = (&scene.annotations.gauges[0].points, &scene.annotations.sections);
    assert_eq!((pins[0].object, pins[1].object, &pins[0].part), (2, 1, &Some((String::new(), 3))));
    let placed = pins[0].world_from_model(&scene.objects[2], None, 0.0).transform_point3(pins[0].at);
    assert_eq!(placed, DVec3::new(17.0, 1.0, 0.0));
    assert_eq!(sections.planes, [Plane { point: DVec3::new(1.0, 2.0, 3.0), normal: Vec3::new(0.1, 0.0, -1.0) }]);
    assert_eq!((sections.all().count(), sections.spare_planes()), (7, 1));

    let path = Path::new("/scenes/again.toml");
    assert_eq!(SceneFile::parse(&scene.to_text(path), path).unwrap().annotations, scene.annotations);
    assert_eq!(scene.annotations.among([1, 2].into_iter()).gauges[0].points[0].object, 1);
    assert!(scene.annotations.among([0, 2].into_iter()).gauges.is_empty());
    let plain = parse("").unwrap().to_text(path);
    assert!(["measurement", "section", "clip_box"].iter().all(|key| !plain.contains(key)), "{plain}");
}

#[test]
fn notes_presets_materials_gaps_and_legs_are_read_and_written_whole() {
    let rest = r#"locked = true
        gaps = [[1, 0, 0]]
        [[object.material]]
        name = "glaze"
        nth = 2
        base_colour = [0.1, 0.2, 0.3]
        roughness = 0.7
        [[note]]
        text = "a \"chip\"\nhere"
        point = { object = "urn", at = [0, 1, 0] }
        camera = { eye = [0, 1, 4], target = [0, 1, 0], ortho = 3 }
        [[camera]]
        name = "a"
        eye = [0, 0, 1]
        target = [0, 0, 0]
        [[path]]
        name = "round"
        cameras = ["a", "a"]
        loop = true
        seconds = [1, 2.5]
        [[preset]]
        name = "coarse"
        settings = { lod.threshold = 8 }"#;
    let path = Path::new("/scenes/hall.toml");
    let scene = SceneFile::parse(&format!("unit = 'UM'\n{OBJECTS}{rest}"), path).unwrap();
    let urn = &scene.objects[2];
    assert!(urn.locked && urn.copies() == 2 && urn.materials[0].roughness == Some(0.7));
    assert_eq!(
        (scene.annotations.unit.unwrap().metres(), &*scene.annotations.notes[0].text),
        (1e-6, "a \"chip\"\nhere")
    );
    assert_eq!((scene.paths[0].seconds(), scene.presets["coarse"].over(scene.settings).lod_threshold), (3.5, 8.0));
    let again = SceneFile::parse(&scene.to_text(path), path).unwrap();
    assert_eq!((&again.objects, &again.annotations), (&scene.objects, &scene.annotations));
    assert_eq!((&again.paths, &again.presets), (&scene.paths, &scene.presets));
    for (right, wrong, words) in [
        ("[1, 2.5]", "[1]", "'seconds'"),
        ("[1, 2.5]", "[1, 0]", "'seconds'"),
        ("= 0.7", "= 1.5", "'roughness'"),
        ("threshold = 8", "treshold = 8", "lod.threshold"),
        ("ortho = 3", "ortho = 0", "ortho height"),
    ] {
        let error = parse(&rest.replace(right, wrong)).unwrap_err();
        assert!(error.contains(words) && error.contains(", line "), "{error}");
    }
}

#[test]
fn a_wrong_measurement_or_section_is_refused_with_its_line_and_key() {
    let length = |points: &str| format!("[[measurement]]\nkind = 'length'\npoints = [{points}]");
    let plane = "[[section]]\npoint = [0, 0, 0]\nnormal = [1, 0, 0]\n";
    for (text, words) in [
        ("[[measurement]]\nkind = 'volume'".into(), "line 13: 'kind' must be \"length\""),
        (length("{ object = 'urn', at = [0, 0, 0] }"), "line 14: 'points' must be two for a length"),
        (length("{ object = 'urn', nth = 3, at = [0, 0, 0] }"), "line 14: 'object' names 'urn' number 3"),
        (length("{ object = 'urn', nth = 0, at = [0, 0, 0] }"), "line 14: 'nth' must be"),
        (length(&"{ object = 'urn', at = [nan, 0, 0] },".repeat(2)), "'at' must be within"),
        (plane.replace("[1,", "[0,"), "line 14: 'normal' must be a direction"),
        (plane.repeat(3) + "[clip_box]\nmin = [0, 0, 0]\nmax = [1, 1, 1]", "eight planes"),
        ("[clip_box]\nmin = [0, 0, 0]\nmax = [1, -1, 1]".into(), "line 14: 'max' cannot be less"),
    ] {
        let error = parse(&text).unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}
