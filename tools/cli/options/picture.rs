//! What to draw, and how: all of a view but its camera.

use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use glam::DVec3;
use vgeo_container::Location;
use vgeo_frame::{Background, Section, ViewOptions};
use vgeo_measure::{Scene, Timing, planes_of};
use vgeo_scene::{Camera, Mode, Sections, Settings, source_of};

use super::{CameraArgs, Inputs, LightArgs, values};
use crate::output::WrongCall;

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureArgs {
    #[command(flatten)]
    pub inputs: Inputs,
    /// Go on when a source of a scene, or a model of a recipe, cannot be opened
    #[arg(long)]
    pub allow_missing: bool,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1258x646", value_parser = values::size)]
    pub size: [u32; 2],
    /// Start from one of the scene's presets, in place of its settings
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Change a setting, as often as needed; `vgeo settings` lists them
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::setting)]
    set: Vec<(String, String)>,
    /// The shaded picture, or an overlay
    #[arg(long, value_name = "NAME", default_value = "shaded", value_parser = modes(), ignore_case = true)]
    mode: Mode,
    #[command(flatten)]
    pub light: LightArgs,
    /// What lies behind the scene: `transparent`, or a colour as in '#ffffff' [default: the studio or the sky]
    #[arg(long, value_name = "COLOUR")]
    background: Option<Background>,
    /// Cull as from another camera: its name, or `eye=X,Y,Z:target=X,Y,Z[:up=X,Y,Z][:fov=50|:ortho=HEIGHT]`
    #[arg(long, value_name = "CAMERA", value_parser = CameraArgs::parse_word)]
    cull_camera: Option<CameraArgs>,
    /// Choose detail as from another camera, given in the same way
    #[arg(long, value_name = "CAMERA", value_parser = CameraArgs::parse_word)]
    lod_camera: Option<CameraArgs>,
    /// Keep only what lies on the normal's side of a plane through a point; up to 8 times
    #[arg(long, value_name = "X,Y,Z:NX,NY,NZ", value_parser = values::plane, allow_hyphen_values = true)]
    section: Vec<[DVec3; 2]>,
    /// Keep only what lies in the box between two corners; it counts as 6 sections
    #[arg(long, value_name = "X,Y,Z:X,Y,Z", value_parser = values::corners, allow_hyphen_values = true)]
    clip_box: Option<[DVec3; 2]>,
    /// Draw only the objects whose category shares a bit with this [default: all]
    #[arg(long, value_name = "MASK", value_parser = values::mask)]
    categories: Option<u32>,
    /// Outline the objects of this name, as the editor does a selection
    #[arg(long, value_name = "NAME")]
    outline: Vec<String>,
    /// The time at which objects that spin or follow a path stand
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = values::time, allow_hyphen_values = true)]
    pub time: f64,
    /// The longest wait for a server, and for streaming to settle
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = values::duration)]
    pub timeout: Duration,
    /// Frames to time once it has settled; the median is reported [default: 1; to compare, sweep or profile, 7]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    frames: Option<u32>,
}

fn modes() -> impl TypedValueParser<Value = Mode> {
    let words = Mode::ALL.iter().map(|mode| PossibleValue::new(mode.word()).help(mode.meaning()));
    PossibleValuesParser::new(words).map(|word: String| Mode::from_word(&word).unwrap_or_default())
}

impl PictureArgs {
    /// Refuses what is wrong whatever the input holds.
    pub fn check(&self) -> Result<(), WrongCall> {
        match self.sections().len() {
            ..=Sections::MAX_PLANES => Ok(()),
            planes => {
                Err(WrongCall::new(format_args!("a view takes {} section planes, not {planes}", Sections::MAX_PLANES)))
            }
        }
    }

    /// All that it reads by name, which no output may replace.
    pub fn files(&self) -> Vec<Location> {
        self.inputs
            .each
            .iter()
            .cloned()
            .chain(self.light.environment.as_deref().map(|path| source_of(path).into()))
            .collect()
    }

    pub fn timing(&self, usual_frames: u32) -> Timing {
        Timing { timeout: self.timeout, frames: self.frames.unwrap_or(usual_frames) }
    }

    /// A scene's settings, with those of the flags over them.
    pub fn settings(&self, scene: &Scene) -> anyhow::Result<Settings> {
        let mut settings = self.preset.as_ref().map_or(Ok(scene.settings), |name| scene.preset(name))?;
        self.set.iter().try_for_each(|(key, value)| settings.set(key, value))?;
        Ok(settings)
    }

    /// The view of a scene from a camera.
    pub fn options(&self, scene: &Scene, camera: Camera) -> anyhow::Result<ViewOptions> {
        let other = |args: &Option<CameraArgs>| args.as_ref().map(|args| args.camera(scene, self.size)).transpose();
        let mut options: ViewOptions = ViewOptions::new(camera, self.size);
        options.settings = self.settings(scene)?;
        (options.mode, options.samples) = (self.mode, self.light.samples.unwrap_or(1));
        options.cull_camera = other(&self.cull_camera)?;
        options.lod_camera = other(&self.lod_camera)?;
        options.background = self.background.unwrap_or_default();
        let given = Some(self.sections()).filter(|planes| !planes.is_empty());
        options.sections = given.unwrap_or_else(|| planes_of(&scene.annotations.sections));
        options.category_mask = self.categories.unwrap_or(u32::MAX);
        for name in &self.outline {
            options.outlined.extend(scene.objects_named(name)?);
        }
        Ok(options)
    }

    fn sections(&self) -> Vec<Section> {
        let faces = self.clip_box.iter().flat_map(|&[min, max]| DVec3::AXES.map(|axis| [[min, axis], [max, -axis]]));
        self.section
            .iter()
            .copied()
            .chain(faces.flatten())
            .map(|[point, normal]| Section { point, normal: normal.normalize().as_vec3() })
            .collect()
    }
}
