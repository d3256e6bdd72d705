//! Lakes and rivers, held against their rules at many places.

use std::path::Path;

use glam::{DVec2, DVec3};
use vgeo_terrain::{Field, Recipe};

use crate::world;

fn top(field: &Field, at: DVec2) -> Option<f64> {
    Some(field.water_depth(at.x, at.y)).filter(|&depth| depth > 0.0).map(|depth| field.height(at.x, at.y) + depth)
}

#[test]
fn a_lake_is_flat_a_river_only_falls_and_both_meet_a_bank_that_no_cave_opens() {
    let mut falls = 0;
    for seed in 0..5 {
        let land = format!("world = {{ seed = {seed} }}\nmountains = {{ height = 150, wavelength = 500 }}\n");
        let waters = "lake = [{ position = [0, 0], radius = 30 }]\nriver = [{ points = [[0, 0], [0, 200], [0, 400]], meander = 0 }]\n";
        let (_, field) = world(&format!("{land}{waters}cavern = {{ floor = -20, roof = 180, cap = 1, open = 1 }}"));
        let level = top(&field, DVec2::ZERO).unwrap();
        let line: Vec<_> = (0..800).map(|nth| top(&field, DVec2::Y * f64::from(nth) / 2.0).unwrap()).collect();
        assert!(line.windows(2).all(|pair| pair[1] <= pair[0] + 1e-9), "seed {seed}");
        falls += line.windows(2).filter(|pair| pair[0] - pair[1] > 1.0).count();

        for at in
            (-200..200).flat_map(|x| (-100..400).map(move |z| DVec2::new(x.into(), z.into()) * DVec2::new(0.25, 0.5)))
        {
            let Some(surface) = top(&field, at) else { continue };
            assert!(at.y > 0.0 || (surface - level).abs() < 1e-9, "seed {seed}, {at}");
            assert!(field.density(DVec3::new(at.x, field.height(at.x, at.y) - 2.5, at.y)) > 0.0, "seed {seed}, {at}");
            for beside in
                [DVec2::X, DVec2::NEG_X].map(|way| at + way * 0.25).into_iter().filter(|&it| top(&field, it).is_none())
            {
                let bank = field.height(beside.x, beside.y);
                // Beside a fall the bank drops as steeply as the water.
                assert!(
                    bank > surface - 0.8 && field.density(DVec3::new(beside.x, bank - 0.01, beside.y)) > 0.0,
                    "seed {seed}, {at}"
                );
            }
        }
    }
    assert!(falls > 5, "{falls}");
}

#[test]
fn water_that_cannot_lie_so_is_refused_with_its_line() {
    let lakes =
        "[world]\nsea_level = 0\n[[lake]]\nposition = [0, 0]\nlevel = 5\n[[lake]]\nposition = [400, 0]\nlevel = 50\n";
    for (text, words) in [
        (format!("{lakes}[[river]]\npoints = [[0, 0], [400, 0]]"), "line 10: this river would run uphill"),
        (lakes.replace("400", "140"), "line 7: this lake has no room"),
        (lakes.replace("level = 5\n", "level = -1\n"), "line 4: this lake's level"),
        (format!("{lakes}[[river]]\npoints = [[0, 0], [0, 0]]"), "line 10: 'points'"),
    ] {
        let error = Recipe::parse(&text, Path::new("wet.toml")).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
