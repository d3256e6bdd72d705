//! A view as the command line that draws it again.

use glam::DVec3;
use vgeo_container::Location;
use vgeo_frame::{Background, ViewOptions};
use vgeo_scene::{Camera, Mode, Projection, Settings};

/// The `vgeo render` line, for this system's shell, that draws `view` of `inputs` at a time in seconds into `output`.
///
/// `of_inputs` are the settings that the inputs give by themselves. Names stay text, whatever they hold, and numbers
/// keep every bit. The selection's outline is left out, and so are a URL's secrets.
pub fn render_command(
    inputs: &[impl AsRef<str>],
    of_inputs: &Settings,
    view: &ViewOptions,
    seconds: f64,
    output: &str,
) -> String {
    let mut words: Vec<String> = vec!["vgeo render".into()];
    words.extend(inputs.iter().map(|input| path(Location::new(input.as_ref()).public())));
    words.extend(view_flags(of_inputs, view, seconds));
    words.push(format!("-o {}", path(output)));
    words.join(" ")
}

/// The flags of a view.
pub(crate) fn view_flags(of_inputs: &Settings, view: &ViewOptions, seconds: f64) -> Vec<String> {
    let mut words = Vec::new();
    words.extend(pose(&view.camera).map(|(key, value)| format!("--{key} {}", own(&value))));
    words.push(format!("--size {}x{}", view.size[0], view.size[1]));
    if view.mode != Mode::default() {
        words.push(format!("--mode {}", view.mode.word()));
    }
    for setting in Settings::TABLE {
        let value: String = setting.get(&view.settings);
        // One that the inputs already give is written too, so that the line outlives a change to their files.
        if value != setting.get(of_inputs) || value != setting.get(&Settings::default()) {
            words.push(format!("--set {}={value}", setting.key));
        }
    }
    for (flag, camera) in [("cull", &view.cull_camera), ("lod", &view.lod_camera)] {
        if let Some(camera) = camera {
            let parts: Vec<String> = pose(camera).map(|(key, value)| format!("{key}={value}")).collect();
            words.push(format!("--{flag}-camera {}", own(&parts.join(":"))));
        }
    }
    words.extend(
        view.sections
            .iter()
            .map(|plane| format!("--section {}", own(&[plane.point, plane.normal.into()].map(point).join(":")))),
    );
    if view.category_mask != u32::MAX {
        words.push(format!("--categories {:#x}", view.category_mask));
    }
    if view.background != Background::default() {
        words.push(format!("--background {}", path(&view.background.to_string())));
    }
    if view.samples > 1 {
        words.push(format!("--samples {}", view.samples));
    }
    if seconds != 0.0 {
        words.push(format!("--time {}", number(seconds)));
    }
    words
}

/// Quoted for the shell, and kept from being read as a flag.
pub(crate) fn path(text: &str) -> String {
    let text: String = if text.starts_with('-') { format!("./{text}") } else { text.to_owned() };
    if cfg!(windows) {
        return quote_for_windows(&text);
    }
    shlex::Quoter::new().allow_nul(true).quote(&text).expect("only NUL is ever refused").into_owned()
}

/// A value of vgeo's own making. Only PowerShell gives its commas a meaning.
fn own(text: &str) -> String {
    if cfg!(windows) { quote_for_windows(text) } else { text.to_owned() }
}

/// PowerShell and cmd.exe both take double quotes, but each expands some characters inside them. Text with one of those is
/// quoted for PowerShell alone, which takes typographic quotes for plain ones.
fn quote_for_windows(text: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_./\\:=-".contains(letter);
    if text.starts_with(char::is_alphabetic) && text.chars().all(is_plain) {
        text.to_owned()
    } else if !text.contains(['$', '`', '%', '!', '"', '“', '”', '„']) && !text.ends_with('\\') {
        format!("\"{text}\"")
    } else {
        let doubled = |letter: char| std::iter::repeat_n(letter, if "'‘’‚‛".contains(letter) { 2 } else { 1 });
        format!("'{}'", text.chars().flat_map(doubled).collect::<String>())
    }
}

/// [`render_command`] for `vgeo compare`, where `view` is side a, and side b has the settings `of_b`.
pub fn compare_command(
    inputs: &[impl AsRef<str>],
    of_inputs: &Settings,
    view: &ViewOptions,
    of_b: &Settings,
    seconds: f64,
    output: &str,
) -> String {
    let inputs = inputs.iter().map(|input| path(Location::new(input.as_ref()).public()));
    let of_b = of_b.chosen(&view.settings).map(|setting| format!("--b {}={}", setting.key, setting.get(of_b)));
    let words: Vec<_> = inputs.chain(view_flags(of_inputs, view, seconds)).chain(of_b).collect();
    format!("vgeo compare {} -o {}", words.join(" "), path(output))
}

fn pose(camera: &Camera) -> impl Iterator<Item = (&'static str, String)> {
    let lens: (&str, String) = match camera.projection {
        Projection::Perspective { fov_degrees } => ("fov", number(fov_degrees)),
        Projection::Orthographic { height } => ("ortho", number(height)),
    };
    let up: Option<(&str, String)> = (camera.up != DVec3::Y).then(|| ("up", point(camera.up)));
    [("eye", point(camera.eye)), ("target", point(camera.target))].into_iter().chain(up).chain([lens])
}

fn point(point: DVec3) -> String {
    point.to_array().map(number).join(",")
}

fn number(number: f64) -> String {
    if number != 0.0 && number.abs() < 1e-5 { format!("{number:e}") } else { number.to_string() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_stays_text_in_the_shells_of_windows() {
        for (text, quoted) in [
            (r"C:\scans\statue.ply", r"C:\scans\statue.ply"),
            (r"C:\my scans\a&b's.ply", r#""C:\my scans\a&b's.ply""#),
            ("-1,2,3", r#""-1,2,3""#),
            ("#ffffff", r##""#ffffff""##),
            ("$(calc)'’.ply", "'$(calc)''’’.ply'"),
            ("%PATH%.ply", "'%PATH%.ply'"),
        ] {
            assert_eq!(super::quote_for_windows(text), quoted);
        }
    }
}
