//! The editor as a user drives it: through egui_kittest with the real renderer, and in a real window under Xvfb.

mod bursts;
mod cameras;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod devices;
mod faults;
mod files;
mod inspecting;
mod layout;
mod measuring;
mod parts;
mod previews;
mod rig;
mod saving;
mod scene;
mod secrets;
mod settings;
mod terrain;
mod version_1;
#[cfg(target_os = "linux")]
mod wayland;
mod window;
