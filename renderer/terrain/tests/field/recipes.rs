use std::path::Path;

use vgeo_terrain::{Recipe, TerrainError};

use crate::{ISLAND, world};

fn hash(text: &str) -> u64 {
    world(text).0.hash()
}

#[test]
fn how_a_recipe_is_written_does_not_change_its_hash() {
    let expected = Recipe::island().hash();
    let reversed = |block: &str| {
        let (head, keys): (Vec<&str>, Vec<&str>) = block.lines().partition(|line| line.starts_with(['[', '#']));
        head.into_iter().chain(keys.into_iter().rev()).collect::<Vec<&str>>().join("\n")
    };
    let shouted = |line: &str| line.split_once('=').map_or(line.into(), |(key, it)| key.to_uppercase() + "=" + it);
    for text in [
        ISLAND.replace('\n', "\r\n"),
        ISLAND.replace(" = ", "\t=\t\t"),
        format!("\u{feff}{ISLAND}"),
        ISLAND.replace("[world]", "[ World ] # note"),
        ISLAND.split("\n\n").map(reversed).collect::<Vec<String>>().join("\n"),
        ISLAND.lines().map(shouted).collect::<Vec<String>>().join("\n"),
        ISLAND.replace("sea_level = 0", "sea_level = -0.0").replace("8000", "8e3"),
        ISLAND.replace("step = 0.25\n", "").replace("version = 1\n", ""),
        ISLAND.replace("8000", "8000.0004"),
    ] {
        assert!(text != ISLAND && Recipe::is_recipe(&text));
        assert_eq!(hash(&text), expected, "{text}");
    }
}

#[test]
fn every_number_of_the_island_is_in_its_hash() {
    let (expected, mut changed) = (hash(ISLAND), 0);
    for (at, _) in ISLAND.match_indices(|letter: char| letter.is_ascii_digit()) {
        let mut text = ISLAND.to_owned();
        text.replace_range(at..=at, if &ISLAND[at..=at] == "1" { "2" } else { "1" });
        let is_comment = ISLAND[..at].rsplit('\n').next().unwrap().starts_with('#');
        if let (Ok(recipe), false) = (Recipe::parse(&text, Path::new("a.toml")), is_comment) {
            assert_ne!(recipe.hash(), expected, "{}", &text[..=at]);
            changed += 1;
        }
    }
    assert!(changed > 300, "{changed}");
}

#[test]
fn where_the_file_lies_does_not_change_its_hash() {
    let text = "[world]\n[[scatter]]\nsource = 'models/tree.glb'";
    let [here, there] = ["a/x.toml", "/b/c/y.toml"].map(|path| Recipe::parse(text, Path::new(path)).unwrap().hash());
    assert!(here == there && here != hash(&text.replace("tree", "bush")));
}

#[test]
fn each_error_names_its_line_and_key() {
    let many =
        |table: &str, count: usize| (0..count).map(|nth| table.replace('N', &nth.to_string())).collect::<String>();
    for (rest, line, words) in [
        ("stpe = 1", 2, "'stpe' in [world]; did you mean 'step'"),
        ("step = 0.3", 2, "'step' must be a power of two"),
        ("step = 1\nSTEP = 2", 3, "'STEP' is given twice"),
        ("seed = -1", 2, "'seed' must be a whole number"),
        ("view_distance = nan", 2, "'view_distance' must be a number from 100 to 100000"),
        ("view_distance = '8 km'", 2, "'view_distance'"),
        ("sea_level = inf", 2, "'sea_level'"),
        ("sea_level = 5\nceiling = 5", 3, "'ceiling' must be above"),
        ("\n[beach]", 3, "'beach' needs a sea"),
        ("sea_level = 0\n[coast]\nradius = 500\nland = 1", 5, "'land' is for continents"),
        ("[mountain]", 2, "did you mean 'mountains'"),
        ("[mountains]\ninland = [9, 3]", 3, "'inland' must be [least, greatest]"),
        ("[mountains]\ninland = 9", 3, "'inland' must be two distances"),
        ("[biome]\nname = 'a'", 2, "'biome' must be a list of tables"),
        ("[[biome]]\nhills = 1", 2, "needs the key 'name'"),
        ("[[biome]]\nname = 'a'\n[[biome]]\nname = 'A'", 5, "'name' is 'A', which is already taken"),
        ("[[biome]]\nname = 'a'\ncolour = '#+12345'", 4, "'colour' must be an sRGB colour"),
        (&many("[[biome]]\nname = 'N'\n", 33), 66, "'biome' is given 33 times"),
        (&many("[[feature]]\n", 257), 258, "'feature' is given 257 times"),
        (&many("[[scatter]]\n", 17), 18, "'scatter' is given 17 times"),
        (&many("[[camera]]\n", 257), 258, "'camera' is given 257 times"),
        (&format!("[[biome]]\nname = '{}'", "a".repeat(65)), 3, "1 to 64 bytes"),
        (&format!("[[scatter]]\nsource = '{}'", "a".repeat(4097)), 3, "1 to 4096 bytes"),
        (&format!("seed = {}", "[".repeat(1000)), 2, "not valid TOML"),
        ("[[feature]]\nkind = 'cave'", 3, "'kind' must be arch, ledge or stack"),
        ("[[feature]]\nkind = 'arch'\nsize = 65", 4, "'size'"),
        ("[[feature]]\nkind = 'arch'\nposition = [0, 0]\nchance = 1", 5, "'chance' is for features placed by rule"),
        ("[[feature]]\nkind = 'arch'\nposition = [0, 0, 0]", 4, "'position' must be [x, z]"),
        (&many("[[feature]]\nkind = 'arch'\nposition = [1, 2]\n", 2), 7, "'position' already has"),
        (&many("[[feature]]\nkind = 'arch'\n", 9), 18, "at most 8 features may lack a 'position'"),
        ("[[scatter]]\nsource = ''", 3, "'source'"),
        ("[[scatter]]\nsource = 'a'\nspacing = 0.5", 4, "'spacing'"),
        (
            "[[scatter]]\nsource = 'a'\nbiomes = ['gras']",
            4,
            "'biomes' names 'gras', which is no biome; did you mean 'grass'",
        ),
        ("[route]\nto = [1, 2]", 3, "'to' is one end"),
        ("[[camera]]\nname = 'a'\neye = [0, 0, 0]\ntarget = [0, 0, 0]", 4, "eye"),
        ("\nstep = = 1", 3, "not valid TOML"),
    ] {
        for ending in ["\n", "\r\n"] {
            let text = format!("\u{feff}[world]\n{rest}").replace('\n', ending);
            let error = Recipe::parse(&text, Path::new("bad.toml")).unwrap_err().to_string();
            assert!(error.starts_with(&format!("bad.toml, line {line}: ")) && error.contains(words), "{rest}: {error}");
            assert!(Recipe::is_recipe(&text), "{rest}");
        }
    }
}

#[test]
fn a_newer_version_is_refused_before_its_keys_are() {
    let error = Recipe::parse("rivers = 1\nversion = 2\n[world]", Path::new("new.toml")).unwrap_err();
    assert_eq!(error.to_string(), "new.toml, line 2: 'version' is 2, and this vgeo reads version 1");
}

#[test]
fn a_scene_is_not_a_recipe() {
    for text in ["[[terrain]]\nsource = 'world'", "# [world]\n[[object]]\nsource = ", "[settings.world]", ""] {
        assert!(!Recipe::is_recipe(text) && Recipe::parse(text, Path::new("scene.toml")).is_err(), "{text}");
    }
}

#[test]
fn files_that_are_no_recipes_are_refused_with_the_reason() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    assert!(matches!(Recipe::load(&path), Err(TerrainError::File { .. })));
    for (bytes, words) in [(vec![], "empty"), (vec![b'#', 0xE9, b'['], "UTF-8"), (vec![b'#'; (1 << 20) + 1], "1 MiB")] {
        std::fs::write(&path, bytes).unwrap();
        assert!(Recipe::load(&path).unwrap_err().to_string().contains(words), "{words}");
    }
    let marked = format!("\u{feff}{ISLAND}");
    for bytes in
        [ISLAND.into(), marked.clone().into_bytes(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Recipe::load(&path).unwrap().hash(), Recipe::island().hash());
    }
}
