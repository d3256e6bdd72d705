use egui::{Color32, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use vgeo_scene::{Camera, Mode, SceneFile, Settings};

use super::rig::Rig;
use crate::panels::Pane;
use crate::ui::{heat, sentence, thousands};

#[test]
fn every_setting_has_a_row_that_resets_it() {
    let mut rig = Rig::open(&[]);
    let mut changed = Settings::default();
    for setting in Settings::TABLE {
        let others = ["off", "on", "7", "0.5", "100", "1024", "distance", "descent", "compute", "largest", "sun"];
        let differs = |value: &&str| {
            changed.set(setting.key, value).is_ok() && setting.get(&changed) != setting.get(&Settings::default())
        };
        let mut values = others
            .into_iter()
            .chain(if let vgeo_scene::Kind::Choice(words) = setting.kind { words } else { &[] }.iter().copied());
        assert!(values.find(differs).is_some(), "{}", setting.key);
    }
    rig.run(crate::command::Command::Edit("Test".into(), Box::new(move |document| document.settings = changed)));
    assert_eq!(rig.state().document().settings, changed, "showing a setting changes none");
    for setting in Settings::TABLE {
        rig.click(&format!("Reset {} to {}", setting.key, setting.get(&Settings::default())));
    }
    assert_eq!(rig.state().document().settings, Settings::default());
}

#[test]
fn the_threshold_and_the_culls_change_the_counters() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    let coarse = rig.counters().triangles_drawn;
    rig.enter("lod.threshold", "0");
    rig.editor().state.viewing.look_through(Camera::looking_at(glam::DVec3::Z * 1.2, glam::DVec3::ZERO));
    rig.steps();
    rig.settle();
    let removed = rig.counters().culled_sphere;
    assert!(removed > 0 && rig.shows(&format!("−{removed}")));
    rig.click("cull.enabled");
    rig.settle();
    let all = rig.counters();
    assert!(all.culled_sphere == 0 && all.triangles_drawn > 25_000 && coarse < 12_000);
    assert!(rig.shows(&thousands(all.triangles_drawn)) && !rig.state().is_unsaved());
}

#[test]
fn a_value_that_a_setting_does_not_take_is_refused_with_the_reason() {
    let (mut rig, mut out) = (Rig::open(&[]), crate::command::Commands::default());
    out.set("lod.threshold", -1);
    out.0.into_iter().for_each(|command| rig.run(command));
    assert!(rig.shows("lod.threshold cannot be '-1'") && rig.state().document().settings == Settings::default());
}

#[test]
fn a_starved_pool_says_why_the_picture_is_coarse() {
    let mut rig = Rig::start(super::rig::folder(), &["ball.vgeo"], |launch| {
        launch.settings = vec![("stream.slots".into(), "1".into()), ("lod.threshold".into(), "0".into())];
    });
    assert!(rig.shows("more pages than stream.slots"));
    rig.reveal(Pane::Pool);
    assert!(rig.shows("1 of 1 slots in use"));
}

#[test]
fn copy_as_command_names_the_inputs_or_a_copy_of_the_edited_scene() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click("cull.box");
    rig.click("Copy as command");
    let [width, height] = rig.state().size();
    let view = format!("--eye 0,0,8 --target 0,0,0 --fov 50 --size {width}x{height} --set cull.box=off -o view.png");
    assert_eq!(rig.copied(), format!("vgeo render {} {view}", rig.path("row.toml").display()));

    rig.click("left");
    rig.key(Key::I);
    rig.press(Modifiers::COMMAND, Key::K);
    rig.until(|rig| rig.copied().contains("views"));
    let copy = SceneFile::load(rig.copied().split(' ').nth(2).unwrap().as_ref()).unwrap();
    assert_eq!(copy.objects.iter().map(|object| object.hidden).collect::<Vec<_>>(), [true, false, true]);
}

#[test]
fn every_mode_can_be_picked_and_the_legend_has_the_pictures_colours() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    rig.enter("lod.threshold", "0");
    rig.click("cull.occlusion");
    rig.reveal(Pane::Overlays);
    rig.settle();
    let shaded = rig.image().clone();
    let hue = |colour: Color32| glam::Vec3::new(colour.r().into(), colour.g().into(), colour.b().into()).normalize();
    for &mode in &Mode::ALL[1..] {
        rig.harness.get_by_role_and_label(egui::accesskit::Role::Button, &sentence(mode.word())).click_accesskit();
        rig.steps();
        rig.settle();
        let image = rig.image();
        assert!(rig.picture().options.mode == mode && *image != shaded, "{mode:?}");
        if let Mode::Level | Mode::Error | Mode::Phase = mode {
            let middle = image[(image.width() / 2, image.height() / 2)];
            assert!(hue(middle).abs_diff_eq(hue(heat(0.0)), 0.02), "{mode:?} is {middle:?}");
        }
    }
}
