//! Environments, and the samples of a view that rests.

use std::time::Duration;

use super::rig::{Rig, folder};
use crate::action::Action;
use crate::command::Command;

/// A Radiance file of one colour.
fn panorama(rgbe: [u8; 4]) -> Vec<u8> {
    [&b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"[..], &rgbe.repeat(8)].concat()
}

fn middle(rig: &Rig) -> [u8; 4] {
    let image = rig.image();
    image[(image.width() / 2, image.height() / 2)].to_array()
}

#[test]
fn a_panorama_lights_the_scene_is_saved_follows_its_file_and_outlasts_a_damaged_one() {
    let mut rig = Rig::open(&["row.toml"]);
    let (studio, sky) = (middle(&rig), rig.path("sky.hdr"));
    std::fs::write(&sky, panorama([200, 10, 10, 128])).unwrap();
    rig.run(Command::Open(vec![sky.display().to_string()]));
    rig.settle();
    let red = middle(&rig);
    assert!(red[0] > red[1] + 100 && rig.state().document().objects.iter().count() == 3 && rig.state().is_unsaved());

    std::fs::write(rig.path("bad.hdr"), &panorama([10, 200, 10, 128])[..50]).unwrap();
    rig.run(Command::Open(vec![rig.path("bad.hdr").display().to_string()]));
    rig.settle();
    assert!(rig.state().banner.as_ref().is_some_and(|text| text.contains("bad.hdr")) && middle(&rig) == red);

    for (action, due) in [(Action::Undo, studio), (Action::Redo, red), (Action::Save, red)] {
        rig.run(Command::Act(action));
        rig.settle();
        assert_eq!(middle(&rig), due);
    }
    rig.until(|rig| !rig.state().is_unsaved());
    let mut rig = rig.restart(&["row.toml"]);
    assert_eq!(middle(&rig), red);
    std::fs::write(&sky, "#?RADIANCE").unwrap();
    rig.until(|rig| rig.state().banner.as_ref().is_some_and(|text| text.contains("sky.hdr")));
    assert_eq!(middle(&rig), red);
    std::fs::write(&sky, panorama([10, 10, 200, 128])).unwrap();
    rig.until(|rig| middle(rig)[2] > 150 && middle(rig)[0] < 100);
    assert!(!rig.state().is_unsaved());
}

#[test]
fn a_view_that_rests_gathers_its_samples_and_then_draws_no_more() {
    let mut rig = Rig::start(folder(), &["ball.vgeo"], |launch| launch.samples = None);
    let (frames, smooth) = (rig.state().samples.len(), rig.image().clone());
    std::thread::sleep(Duration::from_millis(400));
    rig.steps();
    assert!(frames > 16 && rig.state().samples.len() == frames && !rig.state().drawing);

    let mut stage = vgeo_measure::Stage::new(
        &vgeo_gpu::Gpu::new(&Default::default()).unwrap(),
        rig.state().stage().to_scene().unwrap(),
    )
    .unwrap();
    let still = stage.shoot(&rig.state().options()).unwrap().1;
    assert!(still.options.samples == 16 && still.picture == smooth.as_raw());

    rig.run(Command::Edit("Set".into(), Box::new(|document| document.settings.shade_temporal = false)));
    rig.settle();
    assert!(rig.state().samples.len() < frames + 8 && *rig.image() != smooth);
}
