//! Many samples of a pixel: of a view that rests, and of one that moves.

use glam::{DQuat, DVec2, DVec3};
use image::{Rgba, RgbaImage};
use vgeo_frame::View;
use vgeo_scene::{Camera, ObjectId};

use crate::materials::{head_on, square, srgb, unlit};
use crate::models::BALL;
use crate::rig::{Rig, differing, from};

fn card(rig: &mut Rig, colour: [u8; 4], position: DVec3, scale: f64) -> ObjectId {
    let container = square(unlit("OPAQUE"), &RgbaImage::from_pixel(4, 4, Rgba(colour)));
    rig.add(&container, |it| (it.position, it.scale) = (position, DVec3::splat(scale)))
}

#[test]
fn an_edge_gets_the_share_of_each_pixel_that_it_covers() {
    let mut rig = Rig::new();
    card(&mut rig, [0, 0, 0, 255], DVec3::NEG_Z, 2.0);
    let white = card(&mut rig, [255; 4], DVec3::ZERO, 0.6);
    rig.edit(white, |it| it.rotation = DQuat::from_rotation_z(0.3));
    let covered = |at: usize| {
        let corner = DVec2::new((at % 128) as f64, (at / 128) as f64);
        let points = (0..1024)
            .map(|nth| (corner + (DVec2::new(f64::from(nth % 32), f64::from(nth / 32)) + 0.5) / 32.0) / 64.0 - 1.0);
        points.filter(|point| DVec2::from_angle(0.3).rotate(*point).abs().max_element() < 0.6).count() as f64 / 1024.0
    };
    let edge: Vec<_> =
        (0..128 * 128).map(|at| (at, covered(at))).filter(|(_, share)| (0.1..0.9).contains(share)).collect();
    let [one, many] = [1, 32].map(|samples| {
        head_on(&mut rig).view.options.samples = samples;
        let picture = rig.settle().picture();
        edge.iter().map(|&(at, share)| f64::from(picture[at][1].abs_diff(srgb(share)))).sum::<f64>() / edge.len() as f64
    });
    assert!(edge.len() > 200 && many < 5.0 && one > 40.0, "{one} {many}");
}

#[test]
fn a_view_settles_on_the_same_bytes_whatever_came_before_and_then_stays() {
    let mut rig = Rig::with(&BALL.container);
    rig.set("shade.shadows=on shade.ambient_occlusion=on").view.options.samples = 8;
    let first = rig.settle().picture();
    rig.look(from([0.5, 0.0, 2.5])).frame().frame().look(from([0.0, 0.0, 3.0]));
    let frames = (1..100).find(|_| rig.frame().view.report().settled).unwrap();
    assert!((8..16).contains(&frames), "{frames}");
    assert_eq!(differing(&rig.picture(), &first), 0);
    assert!(rig.frame().frame().view.report().settled && differing(&rig.picture(), &first) == 0);
}

#[test]
fn a_moving_view_is_smoother_for_its_past_and_shows_no_ghost() {
    let mut rig = Rig::new();
    let blocks = |x: u32, y: u32| Rgba([0, ((x / 8 + y / 8) % 2 * 255) as u8, 60, 255]);
    let wall = square(unlit("OPAQUE"), &RgbaImage::from_fn(256, 256, blocks));
    rig.add(&wall, |it| (it.position, it.scale) = (DVec3::NEG_Z * 2.0, DVec3::splat(6.0)));
    let red = card(&mut rig, [255, 0, 0, 255], DVec3::Z, 0.3);
    rig.edit(red, |it| it.rotation = DQuat::from_rotation_z(0.1));
    rig.set("shade.antialias=off").view.options.samples = 16;
    let at = |step: u32| {
        Camera::looking_at(DVec3::new(f64::from(step) * 0.031, 0.0, 3.0), DVec3::X * f64::from(step) * 0.031)
    };
    // Red where a picture drawn afresh has none within two pixels.
    let ghosts = |rig: &mut Rig| {
        let picture = rig.picture();
        let mut afresh = View::new(rig.view.options.clone());
        rig.renderer.settle(&mut rig.world, &mut [&mut afresh], crate::rig::PATIENCE).unwrap();
        let clean = rig.renderer.read_picture(&afresh).unwrap();
        let is_clear = |at: usize| (0..25).all(|nth| clean[4 * (at + nth / 5 * 256 + nth % 5 - 514)] < 8);
        let error =
            picture.iter().zip(clean.chunks(4)).map(|(one, other)| f64::from(one[0].abs_diff(other[0]))).sum::<f64>();
        ((514..256 * 158 - 2).filter(|&at| picture[at][0] > 8 && is_clear(at)).count(), error)
    };
    let [with, without] = ["shade.temporal=on", "shade.temporal=off"].map(|setting| {
        rig.set(setting).look(at(0)).settle();
        (1..=12).for_each(|step| _ = rig.look(at(step)).frame());
        ghosts(&mut rig)
    });
    assert!(with.0 == 0 && with.1 < 0.8 * without.1, "{with:?} {without:?}");

    rig.set("shade.temporal=on").settle().edit(red, |it| it.position.y += 0.2);
    assert_eq!(ghosts(rig.look(at(13)).frame()).0, 0);
}
