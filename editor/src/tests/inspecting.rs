use egui::{Key, PointerButton, vec2};
use glam::Vec3;

use super::rig::{self, Rig};
use crate::inspect::Inspection;
use crate::panels::{Pane, Relative};
use crate::render::{Figure, Lines};

fn inspection(rig: &Rig) -> &Inspection {
    rig.state().inspection.as_ref().unwrap()
}

#[test]
fn a_click_finds_the_cluster_there_and_steps_to_its_relatives() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.click_at(rig.place_of([-3.0, 0.6, 0.8]));
    rig.until(|rig| rig.state().inspection.is_some());
    let clicked = &inspection(&rig).cluster;
    let (own, level, aabb) = ((clicked.page, clicked.index), clicked.level, clicked.record.aabb);
    let point = Vec3::new(0.0, 0.6, 0.8);
    assert!(point.clamp(aabb.min.into(), aabb.max.into()).distance(point) < 0.03 && level > 0 && rig.shows(": left"));

    rig.harness.hover_at(rig.node("Children 0").rect().center());
    rig.steps();
    assert_eq!(rig.editor().scratch.lit, Some(Relative::Children(Some(0))));
    rig.click("Children 0");
    rig.until(|rig| inspection(rig).cluster.level < level);
    let back = inspection(&rig).parents.iter().position(|parent| (parent.page, parent.index) == own).unwrap();
    rig.click(&format!("Parents {back}"));
    rig.until(|rig| (inspection(rig).cluster.page, inspection(rig).cluster.index) == own);
}

#[test]
fn a_section_plane_and_the_clip_box_cut_the_model() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.reveal(Pane::Sections);
    let depth = |rig: &mut Rig, label: &str| {
        rig.click(label);
        rig.settle();
        rig.picture().depth_at([0.5, 0.5]).map(f64::round)
    };
    assert_eq!(depth(&mut rig, "Z"), Some(8.0));
    assert_eq!(depth(&mut rig, "shade.caps"), Some(9.0));
    assert_eq!(depth(&mut rig, "Keep the other side of plane 1"), Some(7.0));
    assert_eq!(depth(&mut rig, "Clip box"), None);
    assert_eq!(depth(&mut rig, "Clip box"), Some(7.0));
}

#[test]
fn the_raking_light_follows_a_drag() {
    // In the row, its neighbours would shade it.
    let mut rig = Rig::open(&["ball.vgeo"]);
    rig.look_from([0.0, 0.0, 8.0], [0.0; 3]);
    rig.key(Key::L);
    let centre = rig.view().center();
    for side in [-1.0, 1.0] {
        rig.drag(PointerButton::Primary, centre, centre + vec2(300.0 * side, 0.0));
        rig.settle();
        let image = rig.image();
        let brightness = |across: f32| image[((image.width() as f32 / 2.0 + across) as usize, image.height() / 2)].g();
        assert!(brightness(35.0 * side) > brightness(-35.0 * side) + 20);
    }
}

#[test]
fn lines_bound_what_is_drawn() {
    let mut rig = Rig::open(&["ball.vgeo"]);
    rig.reveal(Pane::Overlays);
    Lines::ALL[..6].iter().for_each(|(_, name, _)| rig.click(name));
    rig.settle();
    let figures = rig.state().frame.as_ref().unwrap().figures.clone();
    for figures in figures.iter().filter(|figures| figures.kind < Lines::Cells) {
        let holds = |figure: &Figure, point: glam::DVec3| match *figure {
            Figure::Box(corners) => point.clamp(corners[0], corners[7]).distance(point) < 1e-3,
            Figure::Sphere(centre, radius) => centre.distance(point) < radius + 1e-3,
        };
        let seen = [[0.5, 0.5], [0.4, 0.6], [0.6, 0.35]].map(|at| rig.picture().point_at(at).unwrap());
        assert!(
            seen.iter().all(|&point| figures.shown.iter().any(|figure| holds(figure, point))),
            "{:?}",
            figures.kind
        );
    }
    assert!(
        figures.len() == 6
            && rig.shows(&format!("Own boxes: {}", rig.counters().clusters_drawn))
            && rig.shows("Cells: 1")
    );
}

#[test]
fn the_validator_passes_a_sound_container_and_names_damage() {
    let folder = rig::folder();
    let container = vgeo_container::Container::open_path(&folder.path().join("ball.vgeo")).unwrap();
    let last = container.page_count() - 1;
    let mut bytes = rig::BALL.clone();
    bytes[container.entry(vgeo_container::PageId(last)).offset as usize + 40] ^= 1;
    std::fs::write(folder.path().join("bad.vgeo"), bytes).unwrap();
    let mut rig = Rig::start(folder, &["ball.vgeo"], |_| {});
    rig.reveal(Pane::Container);
    rig.click("Validate");
    rig.until(|rig| rig.shows("No defects."));
    rig.send(egui::Event::Paste(rig.path("bad.vgeo").display().to_string()));
    rig.settle();
    assert!(!rig.shows("No defects."));
    rig.click("Validate");
    rig.until(|rig| rig.shows(" defect") && rig.shows(&format!("page {last}")));
}
