//! Levels halve down to a small root, and every cut through them is whole.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec2, Vec3};
use vgeo_container::{Container, PageId};

use crate::cut::{Cluster, Dag, Metric, View, is_closed};
use crate::models::{Source, ball, bolts, direction, foliage, panel, relief, scatter};
use crate::nearest::{Triangle, area};

/// Each level of over 2,000 triangles shrinks to 0.55, and no root has over 128 triangles of a material.
pub fn assert_no_tail(container: &Container) {
    let name = container.name();
    for pair in container.summary().levels.windows(2).filter(|pair| pair[0].triangles > 2000) {
        assert!(100 * pair[1].triangles <= 55 * pair[0].triangles, "{name}: {pair:?}");
    }
    for mesh in container.meshes() {
        let page = container.read_page(mesh.root_page).unwrap();
        let mut triangles = HashMap::<u16, u32>::new();
        for cluster in &page.clusters()[page.groups()[usize::from(mesh.root_group)].clusters()] {
            *triangles.entry(cluster.material).or_default() += u32::from(cluster.triangle_count);
        }
        assert!(triangles.values().all(|&count| count <= 128), "{name}: {triangles:?}");
    }
    if let [mesh] = container.meshes() {
        let entries = (0..container.page_count()).map(|page| container.entry(PageId(page)));
        assert!(entries.skip(2).all(|entry| entry.lowest_level == entry.highest_level), "{}", mesh.name);
    }
}

/// No level reaches past the source's bounds by more than a fifth of their diagonal.
pub fn assert_stays_near(dag: &Dag) {
    let [low, high] = dag.container.summary().bounds;
    let corners = dag.clusters.iter().flat_map(Cluster::triangles).flatten();
    let past = corners.map(|at| at.distance(at.clamp(low, high))).fold(0.0, f64::max) / low.distance(high);
    assert!(past <= 0.2, "{past} diagonals");
}

#[test]
fn merged_needles_stay_near_the_source() {
    assert_stays_near(&built_with_no_tail(&scatter(8000, &Source::soup([[DVec3::ZERO, DVec3::X, DVec3::Y / 100.0]]))));
}

fn built_with_no_tail(source: &Source) -> Dag {
    let dag = source.build();
    assert_no_tail(&dag.container);
    assert_eq!(dag.container.summary().levels[0].triangles, source.triangles.len() as u64);
    dag
}

#[test]
fn an_open_sheet_halves_with_nothing_stuck() {
    assert_eq!(built_with_no_tail(&panel(200)).container.summary().stuck, []);
}

#[test]
fn every_cut_of_a_closed_mesh_is_closed() {
    let mut random = fastrand::Rng::with_seed(3);
    // The first is welded in several chunks.
    for source in [ball(90, 1), ball(40, 6), ball(40, 1).faceted(), bolts(600)] {
        let dag = built_with_no_tail(&source);
        let mut sizes = Vec::new();
        for round in 0..24 {
            let metric = [Metric::Appearance, Metric::Distance][round % 2];
            let view = dag.view(direction(&mut random), 0.3 + 2.0 * random.f64(), metric);
            let drawn = dag.drawn(View { threshold_px: 0.05 * 1.5_f64.powi(round as i32), ..view });
            assert!(is_closed(&drawn) && !is_closed(&drawn[1..]), "round {round}");
            sizes.push(drawn.len());
        }
        sizes.dedup();
        assert!(sizes.len() >= 8, "too few different cuts: {sizes:?}");
    }
}

#[test]
fn hard_edges_survive_simplification() {
    let mut cube = Source::default();
    cube.add_cube(40, 1, |point| point);
    for source in [cube.faceted(), Source::soup(cube.corners())] {
        let dag = built_with_no_tail(&source);
        let view = dag.view(DVec3::Z, 4.0, Metric::Appearance);
        assert!(dag.drawn(view).len() <= 128);
        for cluster in dag.cut(view) {
            for ([a, b, c], vertices) in cluster.triangles().zip(&cluster.geometry.triangles) {
                let face = (b - a).cross(c - a).normalize().as_vec3();
                let shaded = vertices.iter().filter_map(|&vertex| cluster.geometry.normals.get(usize::from(vertex)));
                assert!(face.abs().max_element() > 0.9999, "a corner of the cube is cut off");
                assert!(shaded.into_iter().all(|&normal| Vec3::from(normal).dot(face) > 0.999));
            }
        }
    }
}

#[test]
fn ripples_keep_their_shading_in_a_coarse_cut() {
    const PITCH: f64 = 20.0;
    let mut sheet = Source::default();
    sheet.add_sheet(160, 0, |at| {
        let at = at / 80.0 - 1.0;
        at.extend(0.3 / PITCH * (PITCH * at.x).sin() * (PITCH * at.y).sin())
    });
    let dag = sheet.build();
    let coarse = |view: &View| dag.drawn(*view).len() < 4000;
    let view = (4..100).map(|radii| dag.view(DVec3::Z, radii.into(), Metric::Appearance)).find(coarse).unwrap();
    // The share of the true slope that the normals at the triangles' middles show.
    let (mut shown, mut whole) = (0.0, 0.0);
    for cluster in dag.cut(view) {
        for (corners, vertices) in cluster.triangles().zip(&cluster.geometry.triangles) {
            let normal: Vec3 = vertices.iter().map(|&at| Vec3::from(cluster.geometry.normals[usize::from(at)])).sum();
            let at = corners.iter().sum::<DVec3>() * PITCH / 3.0;
            let slope = 0.3 * at.x.cos() * at.y.sin();
            shown -= area(&corners) * slope * f64::from(normal.x / normal.z);
            whole += area(&corners) * slope * slope;
        }
    }
    assert!((0.7..1.1).contains(&(shown / whole)), "{}", shown / whole);
}

#[test]
fn many_uv_islands_halve_and_keep_their_seams() {
    const ISLANDS: u32 = 16;
    const SIDE: u32 = 12;
    // Island n of the surface has cell 77 n of the atlas, and fills the middle half of it.
    let cell_of = |number: u32| DVec2::new((number % ISLANDS).into(), (number / ISLANDS % ISLANDS).into());
    let on_surface = |island: u32, at: DVec2| (cell_of(island) + at) * 2.0 / f64::from(ISLANDS) - 1.0;
    let (mut source, mut uvs) = (Source::default(), Vec::new());
    for island in 0..ISLANDS * ISLANDS {
        source.add_sheet(SIDE, 0, |at| {
            let at = at / f64::from(SIDE);
            uvs.push((cell_of(77 * island) + 0.25 + at / 2.0).as_vec2().into());
            on_surface(island, at).extend(relief(on_surface(island, at)))
        });
    }
    let dag = Source { uvs, ..source }.build_textured();
    assert_no_tail(&dag.container);
    for radii in [3.0, 6.0, 12.0, 24.0] {
        let view = dag.view(DVec3::Z, radii, Metric::Appearance);
        assert!(dag.drawn(view).len() < 30_000);
        for cluster in dag.cut(view) {
            for (corners, vertices) in cluster.triangles().zip(&cluster.geometry.triangles) {
                let uvs = vertices.map(|vertex| Vec2::from(cluster.geometry.uvs[0][usize::from(vertex)]).as_dvec2());
                let cell = uvs[0].floor();
                assert!(uvs.iter().all(|uv| uv.floor() == cell), "a triangle spans two islands");
                let island = (0..ISLANDS * ISLANDS).find(|island| cell_of(77 * island) == cell).unwrap();
                for (corner, uv) in corners.into_iter().zip(uvs) {
                    let slide = on_surface(island, (uv - cell - 0.25) * 2.0).distance(corner.truncate());
                    assert!(view.pixels(slide, corner) < 2.0, "{radii}: {} px", view.pixels(slide, corner));
                }
            }
        }
    }
}

/// How many points of a fine lattice the triangles hide, seen along Z.
fn coverage(triangles: &[Triangle]) -> usize {
    const SIDE: usize = 768;
    let mut hidden = vec![false; SIDE * SIDE];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| (corner.truncate() / 3.0 + 0.5) * SIDE as f64);
        let (low, high) = (a.min(b).min(c).ceil(), a.max(b).max(c).min(DVec2::splat(SIDE as f64 - 1.0)));
        for y in low.y as usize..=high.y as usize {
            for x in low.x as usize..=high.x as usize {
                let point = DVec2::new(x as f64, y as f64);
                let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from));
                hidden[y * SIDE + x] |= sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0);
            }
        }
    }
    hidden.into_iter().filter(|&hidden| hidden).count()
}

#[test]
fn thousands_of_loose_parts_halve_and_cover_as_much_from_afar() {
    for source in [foliage(6000), bolts(2000)] {
        let (dag, wanted) = (built_with_no_tail(&source), coverage(&source.corners()) as f64);
        let mut fewest = usize::MAX;
        for radii in [8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 1024.0] {
            let drawn = dag.drawn(dag.view(DVec3::Z, radii, Metric::Appearance));
            let share = coverage(&drawn) as f64 / wanted;
            assert!((0.85..=1.15).contains(&share), "{share} from {radii} radii, with {} triangles", drawn.len());
            fewest = fewest.min(drawn.len());
        }
        assert!(fewest <= 128, "{fewest}");
    }
}
