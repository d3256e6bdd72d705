//! A comparison as one HTML file that needs no other.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use html_escape::encode_safe;
use vgeo_container::Location;

use super::{Change, Comparison, Step};
use crate::Scene;
use crate::picture::write_png;

/// Its `{{name}}`s are filled in one pass, so that none is looked for in users' text.
const PAGE: &str = include_str!("report.html");
/// Inputs that a side's heading names.
const NAMED: usize = 6;

pub(super) fn write(out: &mut impl Write, comparison: &Comparison, scenes: [&Scene; 2]) -> io::Result<()> {
    let Comparison { shots, difference, steps, .. } = comparison;
    let size: [u32; 2] = shots[0].options.size;
    let picture = |rgba: &[u8]| -> io::Result<String> {
        let mut png: Vec<u8> = Vec::new();
        write_png(&mut png, size, rgba)?;
        Ok(format!("data:image/png;base64,{}", STANDARD.encode(png)))
    };
    for (nth, part) in PAGE.split("{{").flat_map(|part| part.splitn(2, "}}")).enumerate() {
        let html: String = match part {
            _ if nth % 2 == 0 => part.to_owned(),
            "a" => picture(&shots[0].picture)?,
            "b" => picture(&shots[1].picture)?,
            "flip" => picture(&difference.heat_map())?,
            "name_a" => encode_safe(&heading(scenes[0])).into_owned(),
            "name_b" => encode_safe(&heading(scenes[1])).into_owned(),
            "width" => size[0].to_string(),
            "summary" => encode_safe(&summary(comparison)).into_owned(),
            "changes" => table(["", "a", "b", "Change"], comparison.table().iter().map(Change::cells)),
            "steps" if steps.len() > 1 => {
                let headings = ["Step", "FLIP", "Changed pixels", "a, ms", "b, ms", "a, clamped", "b, clamped"];
                format!("<h2>Each step</h2>\n{}", table(headings, steps.iter().map(step)))
            }
            _ => String::new(),
        };
        out.write_all(html.as_bytes())?;
    }
    Ok(())
}

pub(super) fn heading(scene: &Scene) -> String {
    let file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let sources: BTreeSet<String> =
        scene.sources().map(|(source, _)| file_name(Path::new(Location::new(source).public()))).collect();
    let more: &str = if sources.len() > NAMED { " and others" } else { "" };
    let all = || sources.into_iter().take(NAMED).collect::<Vec<String>>().join(", ") + more;
    scene.file.as_deref().map_or_else(all, file_name)
}

fn summary(Comparison { shots, difference, steps, worst, moving, .. }: &Comparison) -> String {
    let ([width, height], device) = (shots[0].options.size, &shots[0].device);
    let (flip, changed, name) = (difference.flip_mean, difference.changed_pixels, &steps[*worst].name);
    let which: String = if steps.len() > 1 { format!(", the worst of {} steps", steps.len()) } else { String::new() };
    let covered = steps[*worst].flip_covered;
    let how: &str = if *moving { ", drawn in motion" } else { "" };
    format!(
        "Mean FLIP {flip:.5}, and {covered:.5} where there is a surface. Changed pixels: {changed} of {width}×{height}. \
         View: {name}{which}{how}. Device: {device}."
    )
}

fn step(step: &Step) -> [String; 7] {
    let [a_ms, b_ms] = step.frame_ms.map(|ms| format!("{ms:.2}"));
    let [a_clamped, b_clamped] = step.sides.each_ref().map(|side| side.counter("clamped").to_string());
    [
        step.name.clone(),
        format!("{:.5}", step.flip_mean),
        step.changed_pixels.to_string(),
        a_ms,
        b_ms,
        a_clamped,
        b_clamped,
    ]
}

fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let row = |tag: &str, cells: [&str; N]| {
        format!("<tr>{}</tr>\n", cells.map(|cell| format!("<{tag}>{}</{tag}>", encode_safe(cell))).concat())
    };
    let body: String = rows.map(|cells| row("td", cells.each_ref().map(String::as_str))).collect();
    format!("<table>\n{}{body}</table>", row("th", headings))
}
