use egui::accesskit::Role;
use egui::{Key, Modifiers};
use egui_kittest::kittest::{NodeT, Queryable, by};

use super::rig::{self, Rig};
use crate::action::Action;
use crate::files::Remembered;
use crate::panels::Pane;
use crate::ui::Layout;

fn with_state(text: &str) -> Rig {
    let folder = rig::folder();
    std::fs::create_dir(folder.path().join("state")).unwrap();
    std::fs::write(folder.path().join("state/editor.json"), text).unwrap();
    Rig::start(folder, &[], |_| {})
}

#[test]
fn the_layout_and_recent_files_are_remembered() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.reveal(Pane::Cameras);
    rig.click("Panels");
    rig.harness.get_by_role_and_label(Role::CheckBox, "Settings").click_accesskit();
    rig.steps();
    rig.press(Modifiers::COMMAND, Key::Q);
    let mut rig = rig.restart(&[]);
    assert!(rig.shows("Join the cameras") && !rig.shows("Reset all"));
    rig.click("row.toml");
    rig.reveal(Pane::Settings);
    rig.settle();
    assert!(rig.shows("Reset all") && rig.counters().instances_drawn == 3);
}

#[test]
fn unreadable_state_falls_back_to_the_defaults() {
    let good = include_str!("../../../tests/fixtures/version-1/state/editor.json");
    let changes =
        [("\"version\": 1", "\"version\": 2"), ("pool", "view"), ("0.7", "-1"), ("1.0", "0"), ("pool", "pond")];
    let folder = rig::folder();
    for text in
        changes.map(|(old, new)| good.replace(old, new)).iter().map(String::as_str).chain(["", "[]", &good[..60]])
    {
        std::fs::write(folder.path().join("editor.json"), text).unwrap();
        assert!(Remembered::read(folder.path()).is_err(), "{text}");
    }
    let rig = with_state("{");
    assert!(rig.shows("the defaults are used") && rig.shows("Outliner") && Layout::default().is_sound());
}

#[test]
fn no_two_actions_share_a_shortcut_and_the_help_sheet_lists_them() {
    let mut rig = Rig::open(&[]);
    rig.key(Key::F1);
    let bound: Vec<&Action> =
        Action::MENUS.iter().flat_map(|menu| menu.1).filter(|action| action.shortcut().is_some()).collect();
    for action in &bound {
        assert_eq!(bound.iter().filter(|other| other.shortcut() == action.shortcut()).count(), 1);
        assert!(rig.shows(action.label()) && rig.shows(&rig.harness.ctx.format_shortcut(&action.shortcut().unwrap())));
    }
}

#[test]
fn in_every_panel_each_control_has_a_name_and_none_runs_out_of_its_column() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.key(Key::K);
    rig.click_at(rig.place_of([3.0, 0.0, 0.9]));
    rig.until(|rig| rig.state().inspection.is_some());
    for size in [[1280.0, 720.0], [2560.0, 1440.0]] {
        rig.harness.set_size(size.into());
        for pane in Pane::ALL {
            rig.reveal(pane);
            let view = rig.view();
            let roles = [
                Role::Button,
                Role::CheckBox,
                Role::ComboBox,
                Role::Slider,
                Role::SpinButton,
                Role::TextInput,
                Role::Label,
            ];
            for node in rig.harness.query_all(by().predicate(move |node| roles.contains(&node.role()))) {
                let (rect, inner) = (node.rect(), node.accesskit_node());
                let name = inner.label().or(inner.value().filter(|_| inner.role() == Role::Label));
                assert!(name.is_some(), "{pane:?}: a {:?} at {rect:?} has no name", inner.role());
                let crosses = |edge: f32| rect.min.x < edge - 1.0 && rect.max.x > edge + 1.0;
                let is_in_a_bar = rect.max.y < 26.0 || (size[1] - 26.0..size[1]).contains(&rect.center().y);
                assert!(
                    is_in_a_bar || ![view.min.x, view.max.x, size[0]].into_iter().any(crosses),
                    "{pane:?}: {name:?} at {rect:?}"
                );
            }
        }
    }
}

#[test]
fn an_idle_editor_asks_for_no_frames() {
    let mut rig = Rig::open(&["row.toml"]);
    rig.until(|rig| rig.path("state/editor.json").exists());
    let frames = rig.state().samples.len();
    (0..10).for_each(|_| rig.steps());
    assert!(!rig.harness.ctx.has_requested_repaint() && rig.state().samples.len() == frames);
}
