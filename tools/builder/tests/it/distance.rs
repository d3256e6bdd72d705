//! The distance bound, against distances that are found by search.

use glam::DVec3;
use rayon::prelude::*;

use crate::cut::{Dag, Metric, View};
use crate::models::{Source, ball, bolts, direction, foliage, panel};
use crate::nearest::{Tree, Triangle, lattice, to_triangle};

/// A source, ready to be measured against.
pub struct Truth {
    triangles: Vec<Triangle>,
    tree: Tree,
    /// About how many points to try on each surface, if its corners are not more.
    points: usize,
}

impl Truth {
    pub fn new(triangles: Vec<Triangle>, points: usize) -> Self {
        Self { tree: Tree::new(&triangles), triangles, points }
    }

    /// In pixels and ascending: from points all over a cut to the source, and from the source to the cut. What rounding
    /// to the grid alone could cause counts as nothing.
    pub fn errors_px(&self, dag: &Dag, view: View) -> [Vec<f64>; 2] {
        let drawn = dag.drawn(view);
        [(&drawn, &self.tree), (&self.triangles, &Tree::new(&drawn))].map(|(from, to)| {
            let steps = (2 * self.points / from.len()).isqrt().saturating_sub(1).clamp(1, 16) as u32;
            let points = from.par_iter().flat_map_iter(|triangle| lattice(triangle, steps));
            let gaps = points.map(|point| (to.distance(point), point));
            let mut errors: Vec<f64> =
                gaps.map(|(gap, point)| if gap > dag.rounding() { view.pixels(gap, point) } else { 0.0 }).collect();
            errors.par_sort_unstable_by(f64::total_cmp);
            errors
        })
    }

    /// The greatest error either way, over the threshold.
    pub fn worst(&self, dag: &Dag, view: View) -> f64 {
        self.errors_px(dag, view).iter().map(|errors| errors[errors.len() - 1]).fold(0.0, f64::max) / view.threshold_px
    }
}

/// A plane with a few tall needles, which a mean of squared distances hardly notices.
fn needles() -> Source {
    let mut sheet = Source::default();
    sheet.add_sheet(80, 0, |at| (at / 40.0).extend(if at.x % 17.0 == 8.0 && at.y % 23.0 == 9.0 { 0.2 } else { 0.0 }));
    sheet
}

#[test]
fn no_point_of_a_cut_by_distance_is_over_the_threshold_from_the_source_nor_the_reverse() {
    let mut random = fastrand::Rng::with_seed(4);
    for source in [ball(40, 3), panel(100), needles(), foliage(1000), bolts(200)] {
        let (dag, truth) = (source.build(), Truth::new(source.corners(), 50_000));
        let mut closest = 0.0_f64;
        for (radii, threshold_px) in [(0.7, 2.0), (2.0, 1.0), (1.2, 30.0), (6.0, 4.0), (40.0, 3.0)] {
            let view = View { threshold_px, ..dag.view(direction(&mut random), radii, Metric::Distance) };
            let worst = truth.worst(&dag, view);
            assert!(worst <= 1.0, "{worst} thresholds at {view:?}");
            closest = closest.max(worst);
        }
        assert!(closest > 0.3, "the bound is needlessly loose: {closest}");
    }
}

#[test]
fn a_shrunken_bound_is_caught() {
    let source = ball(40, 1);
    let (mut dag, truth) = (source.build(), Truth::new(source.corners(), 50_000));
    let view = dag.view(DVec3::Z, 10.0, Metric::Distance);
    assert!(truth.worst(&dag, view) <= 1.0);
    for cluster in &mut dag.clusters {
        cluster.record.self_distance /= 3.0;
        cluster.record.parent_distance /= 3.0;
    }
    assert!(truth.worst(&dag, view) > 1.0);
}

#[test]
fn the_search_finds_what_trying_every_triangle_does() {
    let triangle = [DVec3::ZERO, DVec3::X, DVec3::Y];
    for (point, distance) in [([0.2, 0.2, -2.0], 2.0), ([0.5, -3.0, 4.0], 5.0), ([4.0, -4.0, 0.0], 5.0)] {
        assert_eq!(to_triangle(point.into(), &triangle), distance);
    }
    let (triangles, mut random) = (ball(10, 1).corners(), fastrand::Rng::with_seed(5));
    let tree = Tree::new(&triangles);
    for _ in 0..200 {
        let point = direction(&mut random) * 2.0 * random.f64();
        let least = triangles.iter().map(|triangle| to_triangle(point, triangle)).fold(f64::MAX, f64::min);
        assert!((tree.distance(point) - least).abs() < 1e-12);
    }
}
