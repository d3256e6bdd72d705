//! Pictures along a path, or round a model, as an MP4 of H.264.

use std::io::{self, Write};

use muxide::api::{MuxerBuilder, VideoCodec};
use openh264::OpenH264API;
use openh264::encoder::{Encoder, EncoderConfig, FrameRate, FrameType, IntraFramePeriod, MatrixCoefficients};
use openh264::encoder::{QpRange, RateControlMode, VuiConfig};
use openh264::formats::{RgbaSliceU8, YUVBuffer};
use vgeo_frame::{Background, View, ViewOptions};

use crate::pose::require_poses;
use crate::progress::tell;
use crate::{Folder, MeasureError, Measurement, Pose, Stage, Watcher};

/// Its name in its folder.
pub const FILM: &str = "video.mp4";
/// The encoder's limits, for a picture that lies or stands.
const SIDES: [u32; 3] = [16, 2160, 3840];

/// What a film is of.
#[derive(Clone, Copy, Debug)]
pub struct Reel<'a> {
    /// One for each frame.
    pub poses: &'a [Pose],
    /// Frames in a second.
    pub fps: u32,
    /// Whether it shows the scene's measurements and notes.
    pub is_labelled: bool,
}

/// Draws `options` from each pose, once streaming has settled, as one frame of a film. Gives each frame's measurement.
pub fn film(
    stage: &mut Stage,
    options: &ViewOptions,
    Reel { poses, fps, is_labelled }: Reel<'_>,
    mut folder: Folder,
    watcher: Watcher<'_>,
) -> Result<Vec<Measurement>, MeasureError> {
    require_poses(poses)?;
    let ([width, height], [least, short, long]) = (options.size, SIDES);
    if (width | height) & 1 != 0 || !(least..=short).contains(&width.min(height)) || width.max(height) > long {
        let why = format!(
            "a film cannot be {width}x{height}: its sides must be even, from {least}x{least} to {long}x{short}"
        );
        return Err(MeasureError::Impossible(why));
    }
    if options.background == Background::Transparent {
        return Err(MeasureError::Impossible(
            "a film cannot be transparent: give it a colour, or capture its pictures".into(),
        ));
    }
    let (mut view, mut measurements, mut failure) = (View::new(options.clone()), Vec::new(), None);
    let mut draw = |nth: usize, pose: &Pose| -> Result<_, MeasureError> {
        tell(watcher, "drawing", &pose.name, [nth, poses.len()])?;
        view.options = stage.go_to(pose, options);
        let measurement = Measurement::take(&mut stage.renderer, &mut stage.scene.world, &mut view, stage.timing)?;
        let mut shot = stage.read(&view, measurement)?;
        if is_labelled {
            shot.label(&stage.scene);
        }
        measurements.push(shot.measurement);
        Ok(shot.picture)
    };
    let frames =
        poses.iter().enumerate().map_while(|(nth, pose)| draw(nth, pose).map_err(|it| failure = Some(it)).ok());
    let written = folder.write(FILM, |out| encode(out, options.size, fps, frames).map_err(io::Error::other));
    failure.map_or(written, Err)?;
    folder.finish().map(|()| measurements)
}

fn encode(
    out: impl Write,
    [width, height]: [u32; 2],
    fps: u32,
    frames: impl Iterator<Item = Vec<u8>>,
) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let config = EncoderConfig::new()
        .skip_frames(false)
        .rate_control_mode(RateControlMode::Bufferbased)
        // That would leave specks of a moving outline on a plain backdrop.
        .background_detection(false)
        .bitrate(openh264::encoder::BitRate::from_bps((width * height / 2).saturating_mul(fps).min(200_000_000)))
        .qp(QpRange::new(16, 20))
        .max_frame_rate(FrameRate::from_hz(fps as f32))
        .intra_frame_period(IntraFramePeriod::from_num_frames(2 * fps))
        // The matrix by which the crate turns RGB into YUV.
        .vui(VuiConfig::bt709().matrix_coefficients(MatrixCoefficients::Smpte170M));
    let mut encoder = Encoder::with_api_config(OpenH264API::from_source(), config)?;
    let mut muxer =
        MuxerBuilder::new(out).video(VideoCodec::H264, width, height, fps.into()).with_fast_start(true).build()?;
    for (nth, rgba) in (0_u32..).zip(frames) {
        let coded = encoder
            .encode(&YUVBuffer::from_rgba8_source(RgbaSliceU8::new(&rgba, (width as usize, height as usize))))?;
        muxer.write_video(f64::from(nth) / f64::from(fps), &coded.to_vec(), coded.frame_type() == FrameType::IDR)?;
    }
    Ok(muxer.finish()?)
}
