//! Shadows, against a ray tracer and against themselves.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};
use image::{Rgba, RgbaImage};
use vgeo_container::Material;
use vgeo_frame::View;
use vgeo_scene::{Camera, Grid, Mode, ObjectId, Projection, Survey};

use crate::land::raster;
use crate::materials::{square, unlit};
use crate::models::{BALL, Made, PEBBLE, WALL, wall};
use crate::rays::{Eye, Sun, Triangle};
use crate::rig::{Rig, differing, from};

/// A rig that shows its shadows, with the triangles that it has been given.
struct Yard {
    rig: Rig,
    triangles: Vec<Triangle>,
    sun: DVec3,
    /// Where its origin lies in the world.
    origin: DVec3,
}

impl Yard {
    fn new(azimuth: f64, elevation: f64, origin: DVec3) -> Self {
        let mut rig = Rig::new();
        rig.set("shade.shadows=on shade.lighting=sun shade.antialias=off stream.slots=1024")
            .set(&format!("shade.light_azimuth={azimuth} shade.light_elevation={elevation}"));
        (rig.view.options.mode, rig.view.options.size) = (Mode::Shadow, [480, 320]);
        let sun = DQuat::from_rotation_y(azimuth.to_radians()) * DQuat::from_rotation_x(-elevation.to_radians());
        Self { rig, triangles: Vec::new(), sun: sun * DVec3::Z, origin }
    }

    /// Nine statues on a ground, and one that stands out of sight.
    fn of_statues(origin: DVec3) -> Self {
        let mut yard = Self::new(-65.0, 35.0, origin);
        yard.ground(30.0);
        for nth in 0..9 {
            let place = DVec3::new(f64::from(nth % 3 - 1) * 3.2, 1.4, f64::from(nth / 3 - 1) * 3.5);
            yard.add(&PEBBLE, place, DQuat::from_rotation_y(nth.into()), DVec3::new(0.8, 1.5, 0.8));
        }
        yard.add(&BALL, DVec3::new(-1.0, 0.0, 6.0) + yard.sun * 20.0, DQuat::IDENTITY, DVec3::ONE);
        yard.look([1.0, 5.5, 11.0], [0.0, 0.0, 1.5]);
        yard
    }

    fn add(&mut self, made: &Made, position: DVec3, rotation: DQuat, scale: DVec3) -> ObjectId {
        self.triangles.extend(made.moved(DAffine3::from_scale_rotation_translation(scale, rotation, position)));
        let position = position + self.origin;
        self.rig.add(&made.container, |it| (it.position, it.rotation, it.scale) = (position, rotation, scale))
    }

    fn ground(&mut self, half_side: f64) {
        self.add(&WALL, DVec3::ZERO, DQuat::from_rotation_x(-FRAC_PI_2), DVec3::splat(half_side));
    }

    fn look(&mut self, eye: [f64; 3], target: [f64; 3]) -> &mut Rig {
        self.rig.look(Camera::looking_at(self.origin + DVec3::from(eye), self.origin + DVec3::from(target)))
    }

    fn eye(&self) -> Eye {
        let camera = self.rig.view.options.camera;
        let local = Camera { eye: camera.eye - self.origin, target: camera.target - self.origin, ..camera };
        Eye::new(&local, self.rig.view.options.size)
    }

    /// For each pixel that faces the sun, whether it is lit.
    fn traced(&self) -> Vec<Option<bool>> {
        let (eye, sun) = (self.eye(), Sun::new(self.sun, &self.triangles));
        let ranges = eye.trace(&self.triangles, false).into_iter().enumerate();
        ranges.map(|(at, range)| sun.reaches(eye.point(at, range)).filter(|_| range > 0.0)).collect()
    }

    fn agreement(&mut self, traced: &[Option<bool>]) -> f64 {
        let pairs =
            self.rig.settle().picture().into_iter().zip(traced).filter_map(|(drawn, lit)| Some((drawn, (*lit)?)));
        let agrees: Vec<_> = pairs.map(|(drawn, is_lit)| (drawn[1] > 127) == is_lit).collect();
        agrees.iter().filter(|it| **it).count() as f64 / agrees.len() as f64
    }

    /// How much light the picture shows at some points.
    fn light_at<const N: usize>(&mut self, points: [[f64; 3]; N]) -> [u8; N] {
        let (picture, width) = (self.rig.settle().picture(), self.rig.view.options.size[0] as usize);
        points
            .map(|point| self.eye().pixel(point.into()).unwrap())
            .map(|at| picture[at.y as usize * width + at.x as usize][1])
    }
}

#[test]
fn a_yard_agrees_with_a_ray_tracer_here_and_at_1e9() {
    let traced = Yard::of_statues(DVec3::ZERO).traced();
    for origin in [DVec3::ZERO, DVec3::new(1e9, -1e9, 1e9)] {
        let mut yard = Yard::of_statues(origin);
        let agreement = yard.agreement(&traced);
        assert!(agreement >= 0.985, "{agreement} at {origin}");
        assert_eq!(yard.light_at([[-1.0, 0.0, 6.0]]), [0], "a caster out of sight");
        let picture = yard.rig.picture();
        assert_eq!(differing(&yard.rig.set("cull.enabled=off").settle().picture(), &picture), 0);
        yard.rig.set("shade.shadows=off");
        assert!(yard.agreement(&traced) < 0.9, "the tracer tells");
    }
}

#[test]
fn no_effect_changes_the_depth_even_in_a_full_pool_and_none_runs_when_off() {
    let mut yard = Yard::of_statues(DVec3::ZERO);
    yard.rig.view.options.mode = Mode::Shaded;
    yard.rig.set("shade.shadows=off").settle();
    let is_of_effect =
        |(pass, _): &(&str, f32)| pass.starts_with("shadow") || ["ambient_occlusion", "temporal"].contains(pass);
    assert!(!yard.rig.view.report().passes.iter().any(is_of_effect) && yard.rig.counters().shadow_views == 0);
    let slots = format!("stream.slots={}", yard.rig.counters().pages_needed);
    for (settings, is_short) in [(slots.as_str(), true), ("stream.slots=1024", false)] {
        yard.rig.view.options.samples = 1;
        let depth = yard.rig.set("shade.shadows=off shade.ambient_occlusion=off").set(settings).settle().depth();
        yard.rig.view.options.samples = 3;
        yard.rig.set("shade.shadows=on shade.ambient_occlusion=on shadow.cache=off shadow.threshold=0.1");
        assert_eq!(differing(&yard.rig.settle().depth(), &depth), 0);
        let report = yard.rig.view.report();
        assert_eq!(report.passes.iter().filter(|pass| is_of_effect(pass)).count(), 5, "{:?}", report.passes);
        let warns = report.warnings().iter().any(|warning| warning.contains("shadows"));
        assert_eq!([report.counters.shadow_clamped > 0, warns], [is_short; 2]);
    }
}

#[test]
fn a_shadow_view_is_drawn_again_only_when_something_in_it_changes() {
    let mut yard = Yard::of_statues(DVec3::ZERO);
    let far = yard.add(&PEBBLE, DVec3::new(0.0, 1.0, -25.0), DQuat::IDENTITY, DVec3::ONE);
    let (before, views) = (yard.rig.settle().picture(), yard.rig.counters().shadow_views);
    assert_eq!(yard.rig.frame().set("shade.exposure=1").frame().counters().shadow_views_drawn, 0);
    assert_eq!(yard.look([1.001, 5.5, 11.0], [0.001, 0.0, 1.5]).frame().counters().shadow_views_drawn, 0);
    yard.rig.edit(far, |object| object.position.x += 3.0);
    let drawn = yard.rig.frame().counters().shadow_views_drawn;
    assert!((1..views).contains(&drawn), "{drawn} of {views}");

    let kept = yard.rig.settle().picture();
    yard.rig.view = View::new(yard.rig.view.options.clone());
    assert!(differing(&yard.rig.settle().picture(), &kept) == 0 && differing(&kept, &before) > 50);
    assert_eq!(yard.rig.set("shade.light_azimuth=-64").frame().counters().shadow_views_drawn, views);
}

#[test]
fn shadows_stay_where_they_are_as_the_camera_slides() {
    for origin in [DVec3::ZERO, DVec3::splat(1e9)] {
        let mut yard = Yard::of_statues(origin);
        // From above, 20 pixels to a unit.
        let [first, second] = [0.0, 5.35].map(|x| {
            let camera = Camera::looking_at(origin + DVec3::new(x, 9.0, 0.0), origin + DVec3::X * x);
            yard.rig.look(Camera { projection: Projection::Orthographic { height: 16.0 }, ..camera });
            assert_eq!(yard.rig.frame().counters().shadow_views_drawn, 1);
            yard.rig.settle().picture()
        });
        let pairs = first.chunks(480).zip(second.chunks(480)).flat_map(|(one, other)| one[107..].iter().zip(other));
        assert!(first.iter().filter(|pixel| (20..235).contains(&pixel[1])).count() > 2000, "it has edges");
        let moved = pairs.filter(|(one, other)| one[1].abs_diff(other[1]) > 8).count();
        assert!(moved < 100, "{moved} pixels at {origin}");
    }
}

#[test]
fn no_pair_of_levels_gives_acne() {
    let mut yard = Yard::new(-50.0, 30.0, DVec3::ZERO);
    yard.add(&BALL, DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE);
    yard.look([0.0, 0.0, 2.6], [0.0; 3]);
    let (traced, eye) = (yard.traced(), yard.eye());
    for levels in ["lod.threshold=1", "lod.threshold=8 shadow.threshold=0", "lod.threshold=0 shadow.threshold=4"] {
        let (depth, picture) = (yard.rig.set(levels).settle().depth(), yard.rig.picture());
        let is_sunny = |&at: &usize| traced[at] == Some(true) && eye.point(at, depth[at].into()).dot(yard.sun) > 0.6;
        let sunny: Vec<_> = (0..depth.len()).filter(is_sunny).collect();
        let dim = sunny.iter().filter(|&&at| picture[at][1] < 230).count();
        assert!(sunny.len() > 10_000 && dim < sunny.len() / 100, "{levels}: {dim} of {}", sunny.len());
    }
}

#[test]
fn a_wall_lets_no_light_under_its_foot_and_casts_from_its_back() {
    let one_sided = wall("one-sided-wall", Material { two_sided: false, ..Material::default() });
    // A pixel there is 0.012 wide, and a low sun draws each texel out along the ground.
    for (elevation, foot) in [(4.0, 0.15), (35.0, 0.035)] {
        let mut yard = Yard::new(170.0, elevation, DVec3::ZERO);
        yard.ground(10.0);
        yard.add(&one_sided, DVec3::Y, DQuat::IDENTITY, DVec3::ONE);
        yard.look([0.0, 3.0, 3.0], [0.0; 3]);
        let [foot, shade, open] = yard.light_at([[0.0, 0.0, foot], [0.0, 0.0, 1.0], [2.0, 0.0, 0.5]]);
        assert!(foot < 32 && shade == 0 && open == 255, "{foot} {shade} {open} at {elevation}");
    }
}

#[test]
fn a_black_shell_that_draws_an_outline_does_not_shade_what_it_holds() {
    let inside_out = PEBBLE.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect::<Vec<_>>();
    for (grey, due) in [(0.01, 255), (0.5, 0)] {
        let material = Material { base_colour: [grey, grey, grey, 1.0], two_sided: false, ..Material::default() };
        let mut yard = Yard::new(0.0, 20.0, DVec3::ZERO);
        yard.add(&PEBBLE, DVec3::ZERO, DQuat::IDENTITY, DVec3::ONE);
        yard.add(
            &Made::new(&format!("shell-{grey}"), inside_out.clone(), material),
            DVec3::ZERO,
            DQuat::IDENTITY,
            DVec3::splat(1.1),
        );
        assert_eq!(yard.light_at([[0.0; 3]]), [due]);
    }
}

#[test]
fn a_coin_and_a_distant_hill_both_have_their_shadows() {
    let mut yard = Yard::new(90.0, 30.0, DVec3::ZERO);
    yard.add(&WALL, DVec3::NEG_Z * 10_010.0, DQuat::from_rotation_x(-FRAC_PI_2), DVec3::splat(10_000.0));
    yard.ground(10.0);
    yard.add(&PEBBLE, DVec3::new(0.0, 0.01, 0.0), DQuat::IDENTITY, DVec3::splat(0.01));
    yard.add(&PEBBLE, DVec3::new(300.0, 500.0, -3000.0), DQuat::IDENTITY, DVec3::splat(400.0));
    yard.add(&PEBBLE, DVec3::new(-600.0, 300.0, -3000.0), DQuat::IDENTITY, DVec3::splat(250.0));
    yard.look([0.0, 0.03, 0.08], [0.0, 0.02, 0.0]);
    assert_eq!(yard.light_at([[-0.02, 0.0, 0.0], [0.02, 0.0, 0.0]]), [0, 255]);
    assert!(yard.rig.counters().shadow_views >= 17);
    let traced = yard.traced();
    assert!(yard.agreement(&traced) > 0.98);
}

#[test]
fn terrain_casts_on_itself_and_on_its_water() {
    let survey = Survey { spacing: Some(0.25), height_range: Some([-4.0, 6.0]), sea_level: Some(0.0) };
    // A ridge along z, whose foot is in a sea that deepens to the east.
    let height = |x: u32, _| Some((65_535.0 * (1.0 - (f64::from(x) - 30.0).abs() / 100.0).powi(6)) as u16);
    let (mut rig, _) = raster("ridge", [129, 129], survey, height);
    rig.set("shade.shadows=on shade.lighting=sun shade.light_azimuth=-90 shade.light_elevation=25 shade.haze=0");
    let mut yard = Yard { rig, ..Yard::new(0.0, 0.0, DVec3::ZERO) };
    yard.look([18.0, 30.0, 16.1], [18.0, 0.0, 16.0]).view.options.mode = Mode::Shadow;
    // The crest is 6 high at x = 7.5, so its shadow ends at 20.4.
    assert_eq!(
        yard.light_at([[6.5, 3.8, 16.0], [9.0, 2.9, 16.0], [19.0, 0.0, 16.0], [22.0, 0.0, 16.0]]),
        [255, 0, 0, 255]
    );
    yard.rig.view.options.mode = Mode::Shaded;
    let [shaded, sunny] = yard.light_at([[19.5, 0.0, 16.0], [21.5, 0.0, 16.0]]);
    yard.rig.set("shade.shadows=off");
    let [shallow, deep] = yard.light_at([[11.3, 0.0, 16.0], [28.0, 0.0, 16.0]]);
    assert!(sunny > shaded + 5 && shallow > deep + 20, "{shaded} {sunny} {shallow} {deep}");
}

#[test]
fn a_mask_casts_through_its_holes_and_glass_casts_nothing() {
    let halves = |left: u8| RgbaImage::from_fn(64, 64, |x, _| Rgba([255, 255, 255, if x < 32 { left } else { 255 }]));
    for (mode, left, due) in [("MASK", 0, [255, 0]), ("BLEND", 100, [255, 0]), ("OPAQUE", 0, [0, 0])] {
        let mut yard = Yard::new(0.0, 45.0, DVec3::ZERO);
        yard.ground(10.0);
        yard.rig.add(&square(unlit(mode), &halves(left)), |it| it.position = DVec3::new(0.0, 5.0, 5.0));
        yard.look([0.0, 4.0, 0.1], [0.0; 3]);
        assert_eq!(yard.light_at([[-0.5, 0.0, 0.0], [0.5, 0.0, 0.0]]), due, "{mode}");
    }
}

#[test]
fn impostors_cast_as_much_as_their_meshes_in_a_world_of_many_instances() {
    let mut yard = Yard::new(0.0, 60.0, DVec3::ZERO);
    yard.ground(400.0);
    let grid = Grid { count: [260, 1, 260], spacing: DVec3::splat(4.0) };
    yard.rig.add(&PEBBLE.container, |it| (it.position, it.grid) = (DVec3::Y * 300.0, grid));
    yard.rig.view.options.size = [120, 80];
    yard.look([0.0, 30.0, 0.1], [0.0; 3]);
    let [by_impostors, by_meshes] = ["far.enabled=on", "far.enabled=off"].map(|setting| {
        let shade = yard.rig.set(setting).settle().picture().iter().map(|it| 255.0 - f64::from(it[1])).sum::<f64>();
        (shade / (255.0 * 120.0 * 80.0), yard.rig.view.report().shadow_views[0].counters.instances_far)
    });
    assert!(by_impostors.1 > 50 || !yard.rig.gpu.info().atomics_64);
    // A ball's shadow is pi over the sine of the elevation, in each 16 of ground.
    assert!(
        [by_impostors.0, by_meshes.0].iter().all(|share| (share - 0.227).abs() < 0.04),
        "{by_impostors:?} {by_meshes:?}"
    );
}

#[test]
fn what_is_hidden_too_far_or_cut_away_casts_nothing() {
    let mut yard = Yard::new(0.0, 90.0, DVec3::ZERO);
    yard.ground(10.0);
    let cloud = yard.add(&PEBBLE, DVec3::Y * 20.0, DQuat::IDENTITY, DVec3::ONE);
    yard.look([0.0, 3.0, 3.0], [0.0; 3]);
    for (max_distance, hidden, due) in [(17.5, false, 0), (15.0, false, 255), (17.5, false, 0), (17.5, true, 255)] {
        yard.rig.edit(cloud, |it| (it.overrides.max_distance, it.hidden) = (Some(max_distance), hidden));
        assert_eq!(yard.light_at([[0.0; 3]]), [due], "{max_distance} {hidden}");
    }
    yard.rig.edit(cloud, |it| it.hidden = false);
    yard.rig.view.options.sections.push(vgeo_frame::Section { point: DVec3::Y * 5.0, normal: glam::Vec3::NEG_Y });
    assert_eq!(yard.light_at([[0.0; 3]]), [255]);
}

#[test]
fn the_cut_of_a_shadow_view_can_be_frozen_and_looked_at() {
    let mut yard = Yard::of_statues(DVec3::ZERO);
    let views = yard.rig.set("cull.occlusion=off").settle().view.report().shadow_views.clone();
    yard.rig.view.options.cull_camera = Some(yard.rig.view.options.camera);
    yard.rig.look(from([20.0, 20.0, 20.0])).view.options.mode = Mode::Clusters;
    for (nth, view) in (1..).zip(views[1..].iter().rev()) {
        let counters = yard.rig.set(&format!("overlay.shadow_view={nth}")).settle().counters();
        assert_eq!((counters.triangles_drawn, counters.shadow_views), (view.counters.triangles_drawn, 0));
        assert!(yard.rig.depth().iter().any(|&depth| depth > 0.0));
    }
}
