use vgeo_scene::{Gauge, Lighting, Pin, Quantity, SceneFile, Survey};

use super::rig::{self, Rig};
use crate::action::Action;
use crate::command::Command;
use crate::panels::Pane;

fn plain(lift: f64) -> String {
    format!(
        "[world]\nview_distance = 200\nstep = 2\n[[biome]]\nname = 'plain'\nhills = 0\nroughness = 0\nlift = {lift}\n\
         [route]\nfrom = [0, 0]\nto = [60, 0]\n[[camera]]\nname = 'down'\neye = [0, 100, 0]\ntarget = [0, 0, 0]\n"
    )
}

fn open_plain() -> Rig {
    let folder = rig::folder();
    std::fs::write(folder.path().join("plain.toml"), plain(10.0)).unwrap();
    Rig::start(folder, &["plain.toml"], |_| {})
}

#[test]
fn an_edited_recipe_is_drawn_and_a_broken_one_leaves_the_last_good_terrain() {
    let mut rig = open_plain();
    let is_at = |lift: f64| {
        move |rig: &Rig| rig.picture().depth_at([0.5, 0.5]).is_some_and(|it| (100.0 - it - lift).abs() < 0.1)
    };
    assert!(is_at(10.0)(&rig) && rig.state().file.is_none());
    std::fs::write(rig.path("plain.toml"), plain(30.0)).unwrap();
    rig.until(is_at(30.0));
    std::fs::write(rig.path("plain.toml"), plain(50.0).replace("hills", "hils")).unwrap();
    rig.until(|rig| rig.state().banner.as_ref().is_some_and(|text| text.contains("line 6") && text.contains("hils")));
    assert!(is_at(30.0)(&rig));
    std::fs::write(rig.path("plain.toml"), plain(50.0)).unwrap();
    rig.until(is_at(50.0));
    assert!(rig.state().banner.is_none() && !rig.state().is_unsaved());
}

#[test]
fn a_click_selects_the_terrain_and_its_route_is_flown() {
    let mut rig = open_plain();
    rig.click_at(rig.view().center());
    rig.until(|rig| rig.state().inspection.is_some());
    rig.reveal(Pane::Inspector);
    assert!(rig.shows("of level"));
    rig.reveal(Pane::Object);
    rig.click("Walk the route");
    rig.until(|rig| (rig.state().viewing.camera().eye - glam::DVec3::new(60.0, 11.7, 0.0)).length() < 1.0);
    rig.until(|rig| rig.state().viewing.walk.is_none());
    assert!(!rig.state().is_unsaved() && rig.state().document().cameras.len() == 1);
}

#[test]
fn a_raster_is_given_its_scale_in_the_object_panel_and_saved_as_terrain() {
    let folder = rig::folder();
    image::ImageBuffer::from_fn(9, 9, |x, z| image::Luma([(x * z) as u16 * 900]))
        .save(folder.path().join("dem.png"))
        .unwrap();
    let mut rig = Rig::start(folder, &["dem.png"], |_| {});
    rig.click("dem");
    rig.reveal(Pane::Object);
    rig.enter("Spacing", "30");
    rig.enter("Height of top", "500");
    rig.settle();
    assert!(rig.state().bounds().unwrap()[1].abs_diff_eq([240.0, 500.0, 240.0].into(), 1e-9), "the summit is at 500");
    rig.state().document().to_file().save(&rig.path("saved.toml")).unwrap();
    let saved = SceneFile::load(&rig.path("saved.toml")).unwrap().objects[0].terrain.unwrap();
    assert_eq!(saved, Survey { spacing: Some(30.0), sea_level: None, ..saved });
    assert_eq!(saved.height_range.unwrap().map(f64::round), [0.0, (500.0_f64 * 65_535.0 / 57_600.0).round()]);

    let pin = |at: [f64; 3]| Pin { object: 0, copy: [0; 3], part: None, at: at.into() };
    let gauge =
        Gauge { name: String::new(), kind: Quantity::Length, points: vec![pin([0.0; 3]), pin([0.0, 500.0, 0.0])] };
    rig.run(Command::Edit("Measure".into(), Box::new(|document| document.annotations.gauges.push(gauge))));
    rig.enter("Height of foot", "100");
    assert!((rig.lengths()[0] - 400.0).abs() < 1e-6, "a ruler follows the ground");
    rig.enter("Height of top", "50");
    assert!(rig.shows("above the foot, at 100"));
    rig.look_from([0.0, 800.0, 0.0], [120.0, 0.0, 120.0]);
    assert_eq!(rig.state().bounds().unwrap().map(|corner| corner.y.round()), [100.0, 500.0]);
}

#[test]
fn the_order_of_adding_does_not_decide_the_look_and_reset_keeps_the_sky() {
    let [first, second] = [["ball.vgeo", "plain.toml"], ["plain.toml", "ball.vgeo"]].map(|[opened, added]| {
        let folder = rig::folder();
        std::fs::write(folder.path().join("plain.toml"), plain(10.0)).unwrap();
        let mut rig = Rig::start(folder, &[opened], |_| {});
        rig.click("Reset all");
        assert_eq!(rig.state().history.undo_label(), None);
        rig.run(Command::Add(vec![rig.path(added).display().to_string()]));
        rig.until(|rig| rig.state().document().objects.len() == 2);
        rig.state().document().settings
    });
    assert!(first == second && first.shade_lighting == Lighting::Sun);
}

#[test]
fn settings_that_nobody_chose_follow_the_terrain_and_reset_goes_back_to_them() {
    let folder = rig::folder();
    std::fs::write(folder.path().join("plain.toml"), plain(10.0)).unwrap();
    let mut rig =
        Rig::start(folder, &["ball.vgeo"], |launch| launch.settings = vec![("stream.slots".into(), "999".into())]);
    let chosen =
        |rig: &Rig| (rig.state().document().settings.shade_lighting, rig.state().document().settings.stream_slots);
    rig.run(Command::Add(vec![rig.path("plain.toml").display().to_string()]));
    rig.until(|rig| rig.state().document().objects.len() == 2);
    assert!(chosen(&rig) == (Lighting::Sun, 999) && !rig.shows("without its"));
    rig.reveal(Pane::Settings);
    rig.click("Reset all");
    assert_eq!(chosen(&rig), (Lighting::Sun, 8192));
    rig.run(Command::Act(Action::Delete));
    assert_eq!(chosen(&rig), (Lighting::Studio, 4096));
}
