//! The editor as a user drives it: through egui_kittest with the real renderer, and in a real window under Xvfb.

mod annotations;
mod brush;
mod bursts;
mod cameras;
mod comparing;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod devices;
mod faults;
mod fields;
mod files;
mod inspecting;
mod jobs;
mod keeping;
mod layout;
mod light;
mod measuring;
mod parts;
mod placing;
mod previews;
mod rig;
mod saving;
mod scans;
mod scene;
mod secrets;
mod selecting;
mod settings;
mod terrain;
mod version_1;
#[cfg(target_os = "linux")]
mod wayland;
mod window;
