use glam::{DVec2, DVec3};
use vgeo_terrain::{Feature, Field};

use crate::{CONTINENTS, ISLAND, inside, plain, world};

fn within(field: &Field, half: f64) -> Vec<Feature> {
    field.features([DVec2::splat(-half), DVec2::splat(half)])
}

fn ids(features: impl IntoIterator<Item = Feature>) -> Vec<u64> {
    let mut ids: Vec<u64> = features.into_iter().map(|it| it.id).collect();
    ids.sort_unstable();
    ids
}

#[test]
fn each_feature_is_in_exactly_one_of_the_areas_that_tile_the_island() {
    let field = world(ISLAND).1;
    let whole = ids(within(&field, 3000.0));
    assert!((36..=200).contains(&whole.len()) && whole.windows(2).all(|pair| pair[0] != pair[1]));
    // Borders of these pass through the anchor of the arch that is placed singly.
    let anchor = within(&field, 3000.0)[0].anchor;
    let corners = (0..80 * 80).map(|nth| anchor + DVec2::new((nth % 80 - 40).into(), (nth / 80 - 40).into()) * 125.0);
    assert_eq!(ids(corners.flat_map(|low| field.features([low, low + 125.0]))), whole);
}

#[test]
fn a_rule_of_another_kind_changes_no_id() {
    let (stacks, arches) = ("[[feature]]\nkind = 'stack'\n", "[[feature]]\nkind = 'arch'\n");
    let before = ids(within(&plain(stacks).1, 1000.0));
    let after = within(&plain(&format!("{arches}{stacks}")).1, 1000.0);
    assert!(before.len() > 10 && after.len() > before.len());
    assert_eq!(ids(after.into_iter().filter(|it| it.kind() == "stack")), before);
}

#[test]
fn rules_keep_to_their_heights() {
    let text = CONTINENTS.replace("height = [-500, 5000]", "height = [20, 60]");
    let field = world(&text).1;
    let stacks: Vec<Feature> = within(&field, 4000.0).into_iter().filter(|it| it.kind() == "stack").collect();
    assert!(stacks.len() > 5);
    assert!(stacks.iter().all(|it| (60.0..=100.0).contains(&field.height(it.anchor.x, it.anchor.y))));
}

#[test]
fn features_keep_to_their_boxes_and_intervals_and_reach_the_ground() {
    let mut random = fastrand::Rng::with_seed(4);
    for (text, half) in [(ISLAND, 3000.0), (CONTINENTS, 1200.0)] {
        let field = world(text).1;
        assert!(within(&field, half).len() > 30);
        for feature in within(&field, half) {
            let [low, high] = feature.bounds;
            assert!((high - low).max_element() <= 64.0);
            let (mut rooted, mut proved) = (false, 0);
            for nth in 0..900 {
                let at = inside(&mut random, feature.bounds);
                rooted |= feature.density(at) > 0.0 && at.y < field.height(at.x, at.z);
                let mut face = at;
                face[nth % 3] = feature.bounds[nth / 3 % 2][nth % 3];
                assert!(feature.density(face) < 0.0, "{face}");
                let cell = [at, at + feature.thickness / f64::from(1 << (nth % 6))];
                let [least, most] = feature.interval(cell);
                assert!((least..=most).contains(&feature.density(inside(&mut random, cell))));
                proved += usize::from(least > 0.0 || most < 0.0);
            }
            assert!(rooted && proved > 450, "{} at {}: {proved}", feature.kind(), feature.anchor);
        }
    }
}

#[test]
fn every_kind_overhangs() {
    for kind in ["arch", "ledge", "stack"] {
        let field = plain(&format!("[[feature]]\nkind = '{kind}'\nposition = [-500, -500]\nsize = 30")).1;
        let sheltered = (0..40 * 40).filter(|nth| {
            let foot = DVec3::new(f64::from(nth % 40) - 520.0, 0.2, f64::from(nth / 40) - 520.0);
            field.density(foot) < 0.0 && (1..40).any(|up| field.density(foot.with_y(up.into())) > 0.0)
        });
        assert!(sheltered.count() > 15, "{kind}");
    }
}
