//! The cluster that was clicked, and the way to its parents and children.

use egui::{Color32, RichText, Ui};
use glam::{DAffine3, Vec3};
use vgeo_container::{Aabb, ROOT_ERROR, Sphere};

use super::{material, part};
use crate::command::{Command, Commands};
use crate::document::part_name;
use crate::inspect::{Cluster, Inspection, error_px};
use crate::state::State;
use crate::ui::{CHILD, PARENT, counted, fact, hint, number, point, section, thousands};

/// All of one kind, or one of them by its index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relative {
    Parents(Option<usize>),
    Children(Option<usize>),
}

pub fn show(ui: &mut Ui, state: &State, lit: &mut Option<Relative>, out: &mut Commands) {
    let was_lit: Option<Relative> = lit.take();
    let Some((inspection, placed)) = state.inspection.as_ref().and_then(|it| Some((it, it.transform(state)?))) else {
        let container = state.primary().and_then(|(key, it)| Some((key, state.sources.get(&it.source)?.container()?)));
        if let Some(((key, container), index)) = container.zip(state.viewing.material) {
            return material::show(ui, key, container, index.into(), state, out);
        }
        return hint(ui, "Click a pixel for its material, instance, cluster, group, page, level, errors and bounds.");
    };
    ui.spacing_mut().item_spacing.y = 3.0;
    let subject = &inspection.subject;
    if subject.in_terrain.is_none() {
        material::show(ui, subject.key, &subject.container, inspection.cluster.record.material.into(), state, out);
    }
    subject.member().into_iter().for_each(|member| part::show(ui, member, state, out));
    identity(ui, inspection, state);
    relatives(
        ui,
        inspection,
        ("Parents", "None: it is a root.", PARENT),
        &inspection.parents,
        Relative::Parents,
        lit,
        out,
    );
    relatives(
        ui,
        inspection,
        ("Children", "None: it is a leaf.", CHILD),
        &inspection.children,
        Relative::Children,
        lit,
        out,
    );
    section(ui, "Errors", |ui| errors(ui, &inspection.cluster, &placed, state));
    section(ui, "Bounds, in the mesh's space", |ui| {
        let record = &inspection.cluster.record;
        let sphere = |sphere: Sphere| {
            format!("{}\nradius {}", point(Vec3::from(sphere.centre).as_dvec3()), number(sphere.radius.into()))
        };
        let aabb = |aabb: Aabb| [aabb.min, aabb.max].map(|corner| point(Vec3::from(corner).as_dvec3())).join("\n");
        fact(ui, "Own box", "The least and greatest corner round its own vertices.", aabb(record.aabb));
        fact(ui, "Subtree box", "Round it and all the clusters below it.", aabb(record.subtree_aabb));
        fact(ui, "Own sphere", "Its own error is projected from this.", sphere(record.self_sphere));
        fact(ui, "Parent sphere", "Its parents' error is projected from this.", sphere(record.parent_sphere));
    });
    if *lit != was_lit {
        ui.ctx().request_repaint();
    }
}

fn identity(ui: &mut Ui, Inspection { subject, cluster, group_clusters, .. }: &Inspection, state: &State) {
    let object: &str = state.document().objects.get(subject.key).map_or("", |object| &object.name);
    let part: &str = subject.part.map_or(subject.container.name(), |part| part_name(&subject.container, part));
    let names: Vec<&str> = [object, part].into_iter().filter(|name| !name.is_empty()).collect();
    fact(
        ui,
        "Instance",
        "Its index in the world, its object and its part.",
        format!("{}: {}", thousands(subject.instance.into()), names.join(", ")),
    );
    let triangles: String = counted(cluster.record.triangle_count.into(), "triangle");
    fact(ui, "Cluster", "Its index in its page, and its size.", format!("#{}, with {triangles}", cluster.index));
    let members: String = counted((*group_clusters).into(), "cluster");
    fact(
        ui,
        "Group",
        "The clusters that are replaced together with it, by index in its page.",
        format!("#{}, with {members}", cluster.group),
    );
    fact(ui, "Page", "The unit of streaming that holds it.", cluster.page.0.to_string());
    fact(ui, "Level", "Its group's level; 0 is the source's own triangles.", cluster.level.to_string());
    if let Some(pick) = &subject.pick {
        let phase: &str = if pick.cluster.late { "second phase" } else { "first phase" };
        let how: String =
            format!("triangle {}, {phase}{}", pick.triangle, if pick.cluster.clamped { ", clamped" } else { "" });
        fact(ui, "Drawn as", "The triangle under the click, and the occlusion phase that drew it.", how);
        fact(ui, "Point", "Where the click met the surface, in the world.", point(pick.position));
    }
}

fn relatives(
    ui: &mut Ui,
    inspection: &Inspection,
    (name, none, colour): (&str, &str, Color32),
    all: &[Cluster],
    relative: fn(Option<usize>) -> Relative,
    lit: &mut Option<Relative>,
    out: &mut Commands,
) {
    let whole = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 4.0;
        ui.colored_label(colour, format!("{name} "));
        if all.is_empty() {
            ui.weak(none);
        }
        for (index, cluster) in all.iter().enumerate() {
            let button = ui.button(RichText::new(cluster.index.to_string()).small());
            let tip: String =
                format!("Step to cluster {} of page {}, level {}", cluster.index, cluster.page.0, cluster.level);
            button.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("{name} {index}")));
            if button.hovered() {
                *lit = Some(relative(Some(index)));
            }
            if button.on_hover_text(tip).clicked() {
                out.push(Command::Inspect(Some(inspection.step_to(cluster))));
            }
        }
    });
    if lit.is_none() && ui.rect_contains_pointer(whole.response.rect) {
        *lit = Some(relative(None));
    }
}

fn errors(ui: &mut Ui, cluster: &Cluster, placed: &DAffine3, state: &State) {
    let record = &cluster.record;
    let rows: [(&str, &str, f32, Sphere); 4] = [
        (
            "Own error",
            "How far it looks from the source. It is drawn while this is within the threshold.",
            record.self_error,
            record.self_sphere,
        ),
        (
            "Parent error",
            "Its parents' error. They are drawn instead once this is within the threshold.",
            record.parent_error,
            record.parent_sphere,
        ),
        (
            "Own distance",
            "The bound on its distance from the source, which lod.metric=distance selects by.",
            record.self_distance,
            record.self_sphere,
        ),
        ("Parent distance", "The same bound for its parents.", record.parent_distance, record.parent_sphere),
    ];
    for (name, meaning, error, sphere) in rows {
        let value: String = match error_px(error, sphere, placed, &state.options()) {
            _ if error == ROOT_ERROR => "none: it is a root".to_owned(),
            px if px.is_finite() => format!("{px:.2} px ({})", number(error.into())),
            _ => format!("eye inside ({})", number(error.into())),
        };
        fact(ui, name, meaning, value);
    }
}
