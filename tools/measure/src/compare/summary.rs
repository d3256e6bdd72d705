//! A comparison as one picture and a few lines of Markdown, for a pull request.

use std::path::Path;

use image::imageops::crop_imm;
use vgeo_container::Location;
use vgeo_scene::{Object, Quantity, Settings};

use super::report::heading;
use super::{Comparison, SIDES};
use crate::Scene;
use crate::command::{path, view_flags};
use crate::sheet::{Area, INK, Sheet, picture};

const MARK: [u8; 4] = [90, 220, 255, 255];
/// The worst crop spans this share of the picture's shorter side.
const CROP: u32 = 6;

pub(super) struct Summary<'a> {
    comparison: &'a Comparison,
    /// What sets each side apart.
    labels: [String; 2],
    /// A name, and its value on each side.
    figures: Vec<[String; 3]>,
    verdict: String,
    command: String,
}

impl<'a> Summary<'a> {
    pub fn new(comparison: &'a Comparison, scenes: [&Scene; 2]) -> Self {
        let shots = comparison.shots.each_ref();
        let settings = shots.map(|shot| shot.options.settings);
        let differing = || Settings::TABLE.iter().filter(|it| it.get(&settings[0]) != it.get(&settings[1]));
        let own =
            settings.map(|side| differing().map(|it| format!("{}={}", it.key, it.get(&side))).collect::<Vec<_>>());
        let (names, is_one_input) = (scenes.map(heading), scenes[0].to_file().objects == scenes[1].to_file().objects);
        let labels = [0, 1].map(|side| {
            let name = (!is_one_input || own[side].is_empty()).then(|| names[side].clone());
            format!("{}: {}", SIDES[side], name.into_iter().chain(own[side].clone()).collect::<Vec<_>>().join(" "))
        });

        let mut shared = shots[0].options.clone();
        differing().for_each(|it| _ = shared.settings.set(it.key, &it.get(&scenes[0].settings)));
        let is_aligned = comparison.alignment.is_some();
        let input = |side: usize| path(&input_of(scenes[side], SIDES[side], is_aligned && side == 1));
        let inputs = (0..if is_one_input && !is_aligned { 1 } else { 2 }).map(input);
        let mut words: Vec<_> = ["vgeo compare".to_owned()].into_iter().chain(inputs).collect();
        words.extend(is_aligned.then(|| "--align".to_owned()));
        words.extend(comparison.deviation.as_ref().map(|_| "--deviation".to_owned()));
        let is_apart = |flag: &String| differing().any(|it| flag.starts_with(&format!("--set {}=", it.key)));
        words.extend(
            view_flags(&scenes[0].settings, &shared, shots[0].seconds).into_iter().filter(|flag| !is_apart(flag)),
        );
        words.extend(scenes[0].panorama().map(|it| format!("--environment {}", path(&file_name(&it.source)))));
        words.extend(
            (0..2)
                .filter(|&side| !own[side].is_empty())
                .map(|side| format!("--{} {}", SIDES[side], own[side].join(" "))),
        );

        let sides = shots.map(|shot| &shot.measurement);
        let row = |name: &str, [a, b]: [String; 2]| [name.to_owned(), a, b];
        let counters = [("Triangles", "triangles_drawn"), ("Pages", "pages_needed")];
        let times = sides
            .map(|it| format!("{:.2} ({:.2} to {:.2})", it.frame_ms(), it.frame_spread_ms[0], it.frame_spread_ms[1]));
        let figures = counters.map(|(name, key)| row(name, sides.map(|side| side.counter(key).to_string())));
        let figures = figures.into_iter().chain([row("Frame, ms", times)]).collect();
        let ([a, b], step) = (sides.map(|side| side.frame_spread_ms), &comparison.steps[comparison.worst]);
        let speed = match (a[1] < b[0], b[1] < a[0]) {
            _ if a[0] == a[1] => "One frame of each does not tell which is faster.",
            (true, _) => "Side a is faster.",
            (_, true) => "Side b is faster.",
            _ => "The times are within the noise.",
        };
        let (flip, covered, changed) = (step.flip_mean, step.flip_covered, step.changed_pixels);
        let verdict = format!("Mean FLIP {flip:.4}, and {covered:.4} on surfaces. Changed pixels: {changed}. {speed}");
        let deviation = comparison.deviation.iter().map(|it| {
            let [min, median, max] =
                [it.min, it.median, it.max].map(|it| scenes[0].annotations.text_of(Quantity::Length, it));
            format!(" Deviation: median {median}, from {min} to {max}.")
        });
        let verdict = verdict + &deviation.collect::<String>();
        Self { comparison, labels, figures, verdict, command: words.join(" ") + " -o again" }
    }

    /// Users' text stands only in blocks of code, whose fence it cannot hold.
    pub fn markdown(&self) -> String {
        let code = |text: &str| {
            let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            format!("{fence}text\n{text}\n{fence}")
        };
        let rows: String = self.figures.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
        let (labels, command) = (code(&self.labels.join("\n")), code(&self.command));
        let device = html_escape::encode_text(&self.comparison.shots[0].device);
        format!(
            "![Sides a and b, their difference, and where it is greatest](summary.png)\n\n{labels}\n\n{}\n\n\
             | | a | b |\n|---|---:|---:|\n{rows}\nOn {device}. To repeat it, with its inputs in this folder:\n\n{command}\n",
            self.verdict
        )
    }

    /// RGBA8.
    pub fn picture(&self, [width, height]: [u32; 2]) -> Vec<u8> {
        let mut sheet = Sheet::new([width, height], (height / 40).min(width / 66).max(8));
        let (line, gap) = (sheet.line, sheet.line / 2);
        let (half, whole) = (width.saturating_sub(3 * gap) / 2, width.saturating_sub(2 * gap));
        let letters: Vec<_> = self.command.chars().collect();
        let command = letters.chunks(((whole as f32 / sheet.pitch()) as usize).max(1)).take(4).map(String::from_iter);
        let rows = self.figures.iter().map(|[name, a, b]| format!("{name:<10} a {a:<32} b {b}"));
        let footer: Vec<_> = [self.verdict.clone()].into_iter().chain(rows).chain(command).collect();
        let high = height.saturating_sub((footer.len() as u32 + 2) * line + 4 * gap) / 2;
        let (Comparison { shots, difference, .. }, size) = (self.comparison, self.comparison.shots[0].options.size);
        let mut cell = |[left, top, width]: [u32; 3], label: &str, image: &image::RgbaImage| {
            sheet.write([left, top, width], label, INK);
            sheet.place([left, top + line, width, high], image)
        };
        let (sides, crop) = (shots.each_ref().map(|shot| picture(size, &shot.picture)), self.worst_crop());
        let (below, quarter) = (2 * gap + line + high, half.saturating_sub(gap) / 2);
        for (nth, (label, side)) in (0..).zip(self.labels.iter().zip(&sides)) {
            cell([gap + nth * (half + gap), gap, half], label, side);
            let magnified = crop_imm(side, crop[0], crop[1], crop[2], crop[3]).to_image();
            let label = format!("{} at {},{}", SIDES[nth as usize], crop[0], crop[1]);
            cell([2 * gap + half + nth * (quarter + gap), below, quarter], &label, &magnified);
        }
        let map = cell([gap, below, half], "FLIP, and the worst crop", &picture(size, &difference.heat_map()));
        let [x, y, side, _] = crop.map(|length| length * map[2] / size[0]);
        let (left, top) = (map[0] + x, map[1] + y);
        for edge in
            [[left, top, side, 1], [left, top + side, side + 1, 1], [left, top, 1, side], [left + side, top, 1, side]]
        {
            sheet.fill(edge, MARK);
        }
        for (nth, text) in (0..).zip(&footer) {
            sheet.write([gap, below + high + gap + (nth + 1) * line, whole], text, INK);
        }
        sheet.image.into_raw()
    }

    /// The square with the most FLIP in it, of those that start at steps of a quarter of its side.
    fn worst_crop(&self) -> Area {
        let ([width, height], flip) = (self.comparison.shots[0].options.size, &self.comparison.difference.flip);
        let side = width.min(height).div_ceil(CROP);
        let starts = move |length: u32| (0..length - side).step_by(side.div_ceil(4) as usize).chain([length - side]);
        let sum = |x: u32, y: u32| {
            (y..y + side).flat_map(|row| &flip[(row * width + x) as usize..][..side as usize]).sum::<f32>()
        };
        let all = starts(height).flat_map(|y| starts(width).map(move |x| (sum(x, y), [x, y, side, side])));
        all.max_by(|one, other| one.0.total_cmp(&other.0)).map_or([0, 0, side, side], |(_, area)| area)
    }
}

/// A side's input, without its folder: the user's scene or model, or else the copy of its scene that lies with the summary.
fn input_of(scene: &Scene, side: &str, is_aligned: bool) -> String {
    let is_as_opened = |object: &Object| {
        *object
            == Object {
                name: object.name.clone(),
                source: object.source.clone(),
                terrain: object.terrain,
                ..Object::default()
            }
    };
    match (&scene.file, &scene.to_file().objects[..]) {
        (Some(file), _) => file_name(&file.to_string_lossy()),
        (_, [only]) if is_aligned || is_as_opened(only) => file_name(&only.source),
        _ => format!("{side}.toml"),
    }
}

fn file_name(source: &str) -> String {
    let location = Location::new(source);
    let name = Path::new(location.public()).file_name().filter(|_| !location.is_url());
    name.map_or(location.public().to_owned(), |name| name.to_string_lossy().into_owned())
}
