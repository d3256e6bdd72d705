//! The main light, and the sky that follows it.

use glam::{DQuat, DVec3, Vec3};
use vgeo_scene::{Camera, Lighting, Settings, World};

/// The sun at 40 degrees, and the share of each colour that a further atmosphere's thickness of air takes from it.
const SUN: Vec3 = Vec3::new(3.1, 2.85, 2.45);
const EXTINCTION: Vec3 = Vec3::new(0.04, 0.095, 0.2);
/// The sine of the angle under the horizon at which the sun is gone.
const SETTING: f32 = 0.03;
const KEY_LIGHT: Vec3 = Vec3::new(2.7, 2.55, 2.35);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Light {
    /// Towards it.
    pub direction: DVec3,
    /// Which way is up in its shadow views.
    pub up: DVec3,
    pub colour: Vec3,
    /// `ShadingUniforms` says what these are.
    pub zenith: Vec3,
    pub skyline: Vec3,
    pub glow: Vec3,
    pub ground: Vec3,
    pub bounce: f32,
}

impl Light {
    /// `camera` is the one that the studio's lights move with.
    pub fn new(settings: &Settings, camera: &Camera, world: &World) -> Self {
        let [azimuth, elevation, turn] =
            [settings.shade_light_azimuth, settings.shade_light_elevation, settings.shade_environment_turn]
                .map(|degrees| f64::from(degrees).to_radians());
        let aimed = DVec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), azimuth.cos() * elevation.cos());
        // In steps, so that rounding does not turn the shadow views of a camera that only slides.
        let steady = |direction: DVec3| ((direction * 16_384.0).round()).normalize();
        match world.environment() {
            Some(panorama) => {
                let direction = DQuat::from_rotation_y(turn) * panorama.light.as_dvec3().normalize();
                Self { colour: panorama.light_colour, ..Self::sun(direction) }
            }
            None if settings.shade_lighting == Lighting::Sun => Self::sun(aimed),
            None => {
                let (direction, up) = (steady(camera.basis() * aimed), steady(camera.basis().y_axis));
                Self { direction, up, colour: KEY_LIGHT, bounce: bounce(camera, world), ..Self::sun(DVec3::Y) }
            }
        }
    }

    /// A low sun is dimmer and redder, and so is the sky on its side. Under the horizon it leaves a twilight.
    fn sun(direction: DVec3) -> Self {
        let (height, air) = (direction.y as f32, |height: f32| 1.0 / (height.max(0.0) + 0.06));
        let risen = (1.0 + height / SETTING).clamp(0.0, 1.0);
        let colour = SUN * risen * (-EXTINCTION * (air(height) - air(40_f32.to_radians().sin()))).exp();
        let dusk = (1.0 - height / 0.55).clamp(0.0, 1.0).powi(2);
        let day = (1.0 + 4.0 * height).clamp(0.2, 1.0);
        let red = Vec3::new(1.0, 0.36, 0.08);
        Self {
            direction,
            up: DVec3::Y,
            bounce: 0.0,
            colour,
            zenith: Vec3::new(0.21, 0.37, 0.71).lerp(Vec3::new(0.09, 0.16, 0.38), dusk) * day,
            skyline: Vec3::new(0.58, 0.66, 0.77).lerp(Vec3::new(0.36, 0.33, 0.42), dusk) * day,
            glow: Vec3::new(0.2, 0.18, 0.13).lerp(red * 0.8, dusk) * day * day,
            ground: Vec3::new(0.22, 0.2, 0.175).lerp(Vec3::new(0.07, 0.055, 0.05), dusk) * day,
        }
    }
}

/// The share of the studio's main light that its shadows keep. It rises as the eye enters the world's bounds, since a room
/// lies wholly in them and must still show its form.
fn bounce(camera: &Camera, world: &World) -> f32 {
    let Some([lower, upper]) = world.bounds() else { return 0.0 };
    let outside = ((camera.eye - camera.eye.clamp(lower, upper)) / (upper - lower).max(DVec3::splat(1e-30))).length();
    0.4 - 0.3 * (4.0 * outside).min(1.0) as f32
}
