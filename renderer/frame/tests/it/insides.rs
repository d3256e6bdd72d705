//! Caves, edits and blocks, as they are drawn.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3Swizzles};
use vgeo_scene::{Camera, Edits, Object, Shape, Stroke, TerrainPart, Voxel};

use crate::land::recipe;
use crate::rig::{Rig, covered, differing};

const PLAIN: &str = "biome = [{ name = 'flat', hills = 0, roughness = 0 }]\n";

fn edit(rig: &mut Rig, change: impl FnOnce(&mut Edits)) {
    let id = rig.world.objects().next().unwrap().0;
    rig.edit(id, |object: &mut Object| {
        object.terrain = Some(Default::default());
        change(object.edits_mut());
    });
}

fn hashes(rig: &Rig) -> BTreeSet<u64> {
    rig.parts(|part| part != TerrainPart::Scatter)
        .iter()
        .map(|it| rig.world.model(it.model).unwrap().content_hash())
        .collect()
}

#[test]
fn a_flight_from_the_sky_into_a_cave_shows_no_hole_in_any_frame() {
    for blocks in [false, true] {
        let cave = "cave = [{ position = [0, 0], length = 150, depth = 30, width = [7, 9], shafts = 0 }]";
        let text = format!("world = {{ seed = 2, view_distance = 2000, blocks = {blocks} }}\n{cave}");
        let (mut rig, _) = recipe(&text);
        let walk = vgeo_terrain::Recipe::parse(&text, "cave.toml".as_ref()).unwrap().walk().unwrap();
        let mouth = walk[0].eye;
        // Each looks down or into the rock, so every pixel must show a surface.
        let descent = (0..12)
            .map(|nth| mouth + DVec3::Y * 600.0 * 0.6_f64.powi(nth))
            .map(|eye| Camera::looking_at(eye, eye - DVec3::Y));
        let inside = walk[8..].iter().map(|it| Camera { target: it.target + DVec3::Y * 3.0, ..*it });
        rig.set("terrain.uploads=16 terrain.transitions=4");
        for (nth, camera) in descent.chain(inside).enumerate() {
            assert_eq!(covered(&rig.look(camera).frame().depth()), 256 * 160, "frame {nth}, blocks {blocks}");
        }
        // Coarse tiles have their levels' borders near the eye.
        for threshold in [16, 4] {
            rig.set(&format!("lod.threshold={threshold}"));
            for camera in &walk[14..].iter().step_by(5).collect::<Vec<_>>() {
                assert_eq!(covered(&rig.look(**camera).settle().depth()), 256 * 160, "{threshold}, blocks {blocks}");
            }
        }
    }
}

#[test]
fn an_entrance_shows_from_afar_as_it_does_near_by() {
    let (mut rig, field) =
        recipe(&format!("world = {{ step = 0.5 }}\n{PLAIN}cave = [{{ position = [0, 0], heading = 0, shafts = 0 }}]"));
    let hollow = (-40..40).flat_map(|x| (-40..200).map(move |z| DVec3::new(x.into(), -2.0, z.into()) / 2.0));
    let open = hollow.filter(|&at| [0.0, 0.5, 0.99].iter().all(|up| field.density(at + DVec3::Y * up) < 0.0)).count()
        as f64
        / 4.0;
    for height in [100.0, 400.0] {
        let camera = Camera {
            projection: vgeo_scene::Projection::Orthographic { height },
            ..Camera::looking_at(DVec3::new(0.0, 50.0, 20.0), DVec3::Z * 20.0)
        };
        let deep = rig.look(camera).settle().depth().iter().filter(|&&depth| depth > 51.0).count() as f64;
        let area = deep * (height / 160.0).powi(2);
        assert!((area / open - 1.0).abs() < 0.25, "{area}, not {open}, from {height}");
    }
}

#[test]
fn the_horizon_hides_nothing_that_is_seen_through_a_tunnel() {
    let (mut rig, field) = recipe(crate::land::ALPS);
    let eye = DVec3::Y * (field.height(0.0, 0.0) + 3.0);
    let ways = (0..32).map(|nth| DVec2::from_angle(f64::from(nth) / 5.0).extend(0.0).xzy() * 400.0);
    let far =
        eye + ways.max_by(|one, other| field.height(one.x, one.z).total_cmp(&field.height(other.x, other.z))).unwrap();
    let closed = rig.look(Camera::looking_at(eye, far)).settle().depth();
    edit(&mut rig, |edits| {
        edits.strokes.push(Stroke {
            at: eye.lerp(far, 0.1),
            shape: Shape::Capsule(eye.lerp(far, 2.0), 25.0),
            fills: false,
        })
    });
    let open = rig.settle().depth();
    assert!(open[80 * 256 + 128] > 790.0 || open[80 * 256 + 128] == 0.0 && closed[80 * 256 + 128] > 0.0);
    assert_eq!(differing(&rig.set("cull.enabled=off").settle().depth(), &open), 0);
}

#[test]
fn an_edit_shows_in_the_next_frame_as_a_fresh_build_has_it_and_remakes_only_its_tiles() {
    let strokes = [
        Stroke { at: DVec3::ZERO, shape: Shape::Box(DVec3::splat(6.0)), fills: false },
        Stroke { at: DVec3::new(2.0, -3.0, 0.0), shape: Shape::Sphere(1.0), fills: true },
    ];
    for blocks in [false, true] {
        let text = format!("world = {{ view_distance = 1000, blocks = {blocks} }}\n{PLAIN}");
        let change = |edits: &mut Edits| match blocks {
            true => (-3..0).for_each(|y| {
                (0..4).for_each(|nth| edits.set_cell([-(nth & 1), y, -(nth >> 1)].into(), Some(Voxel::AIR)))
            }),
            false => edits.strokes.extend(strokes),
        };
        let [mut rig, mut fresh] = [(); 2].map(|()| recipe(&text).0);
        let camera = Camera::looking_at(DVec3::new(0.0, 12.0, 0.01), DVec3::ZERO);
        let (before, tiles, built) = (rig.look(camera).settle().depth(), hashes(&rig), rig.counters().tiles_built);
        edit(&mut rig, change);
        let depth = rig.frame().depth();
        assert!((depth[80 * 256 + 128] - 15.0).abs() < 0.02 && (before[80 * 256 + 128] - 12.0).abs() < 0.01);
        assert!(blocks || (depth[80 * 256 + 128 + 24] - 14.0).abs() < 0.1, "the fill goes over the carving");
        // The tiles round the origin, of each of nine levels.
        assert!(
            rig.counters().tiles_built - built <= 48 && built > 100,
            "{} after {built}",
            rig.counters().tiles_built
        );
        edit(&mut fresh, change);
        assert_eq!(differing(&fresh.look(camera).settle().picture(), &rig.settle().picture()), 0);
        assert!(hashes(&fresh) == hashes(&rig) && hashes(&rig) != tiles);
        edit(&mut rig, |edits| *edits = Edits::default());
        assert_eq!(differing(&rig.settle().depth(), &before), 0);
    }
}

#[test]
fn a_room_is_as_dark_inside_a_fill_as_under_the_ground() {
    let (mut rig, _) = recipe(&format!("world = {{ view_distance = 300 }}\n{PLAIN}"));
    let block = |y: f64, size: f64, fills| Stroke { at: DVec3::Y * y, shape: Shape::Box(DVec3::splat(size)), fills };
    let strokes = [block(30.0, 60.0, true), block(30.0, 12.0, false), block(-30.0, 12.0, false)];
    edit(&mut rig, |edits| edits.strokes.extend(strokes));
    let [above, below] = [30.0, -30.0].map(|y| {
        let picture = rig.look(Camera::looking_at(DVec3::Y * y, DVec3::new(1.0, y - 6.0, 0.0))).settle().picture();
        picture.iter().map(|pixel| f64::from(pixel[1])).sum::<f64>()
    });
    assert!((above / below - 1.0).abs() < 0.25, "{above} and {below}");
}

#[test]
fn a_raster_is_carved_too() {
    let survey = vgeo_scene::Survey { spacing: Some(1.0), height_range: Some([0.0, 1.0]), sea_level: None };
    let (mut rig, _) = crate::land::raster("carved", [50, 50], survey, |x, z| (x + z > 4).then_some(0));
    let id = rig.world.objects().next().unwrap().0;
    rig.edit(id, |object| {
        object.edits_mut().strokes.push(Stroke {
            at: DVec3::new(25.0, 0.0, 25.0),
            shape: Shape::Sphere(22.0),
            fills: false,
        })
    });
    let depth =
        rig.look(Camera::looking_at(DVec3::new(25.0, 10.0, 25.01), DVec3::new(25.0, 0.0, 25.0))).settle().depth();
    assert!((depth[80 * 256 + 128] - 32.0).abs() < 0.1 && covered(&depth) == 256 * 160);
}

fn plants(rig: &Rig) -> Vec<DVec3> {
    rig.parts(|part| part == TerrainPart::Scatter).iter().map(|it| it.position).collect()
}

#[test]
fn scatter_follows_the_edited_ground_and_keeps_off_a_route() {
    let (mut rig, _) = recipe(&format!(
        "world = {{ view_distance = 300 }}\n{PLAIN}route = {{ from = [-40, 0], to = [-20, 0] }}\nscatter = [{{ source = 'a', spacing = 3, scale = 1 }}]"
    ));
    let bowl = Stroke { at: DVec3::Y * 10.0, shape: Shape::Sphere(14.0), fills: false };
    edit(&mut rig, |edits| edits.strokes.push(bowl));
    let all = plants(rig.look(Camera::looking_at(DVec3::new(0.0, 10.0, 25.0), DVec3::ZERO)).settle());
    let inside: Vec<_> = all.iter().filter(|at| at.xz().length() < 8.0).collect();
    assert!(inside.len() > 15 && inside.iter().all(|&&at| bowl.depth(at).abs() < 0.15), "{inside:?}");
    let beside = |within: f64| all.iter().filter(|at| (at.x + 30.0).abs() < 10.0 && at.z.abs() < within).count();
    assert!(beside(1.4) == 0 && beside(6.0) > 8);
}

#[test]
fn dense_scatter_thins_smoothly_and_counts_in_the_budget() {
    let text = format!("world = {{ view_distance = 400, step = 1 }}\n{PLAIN}");
    let camera = Camera::looking_at(DVec3::Y * 20.0, DVec3::new(100.0, 0.0, 0.0));
    let (mut bare, mut rig) =
        (recipe(&text).0, recipe(&format!("{text}scatter = [{{ source = 'a', spacing = 1, scale = 8 }}]")).0);
    let all = plants(rig.look(camera).settle());
    let ahead: Vec<_> = all.iter().filter(|at| at.z.abs() < at.x / 2.0).map(|at| at.distance(camera.eye)).collect();
    // With a density that falls as the square of the distance, rings of one ratio hold one number.
    let ring = |nth: i32| {
        ahead
            .iter()
            .filter(|&&range| (0.0..1.0).contains(&((range / 70.0).ln() / 1.15_f64.ln() - f64::from(nth))))
            .count() as f64
    };
    let rings: Vec<_> = (0..9).map(ring).collect();
    assert!(rings.windows(2).all(|pair| pair[0] > 200.0 && (pair[1] / pair[0] - 1.0).abs() < 0.2), "{rings:?}");
    let more = rig.counters().terrain_bytes - bare.look(camera).settle().counters().terrain_bytes;
    assert!(more > 300 * all.len() as u64, "{more}");
    let budget = rig.counters().terrain_bytes >> 21;
    rig.set(&format!("terrain.memory_mib={budget}")).settle();
    let (left, bytes) = (plants(&rig).len(), rig.counters().terrain_bytes);
    assert!(left < all.len() * 3 / 4 && bytes <= budget << 20, "{left} of {}, in {bytes}", all.len());
}
