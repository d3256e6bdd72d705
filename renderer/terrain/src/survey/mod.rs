//! Checks of a world that need no GPU: the audit of its intervals, its hashes, walks across it, and its saved plan.

mod audit;
mod capsule;
mod drawn;
mod guide;
mod hashes;
mod plan;
mod route;
mod search;

use glam::DVec2;

use crate::{Feature, Field};
pub use audit::{Audit, Tally, audit};
pub use capsule::{CAPSULE_HEIGHT, CAPSULE_RADIUS, Sweep, sweep};
pub(crate) use drawn::blocked_routes;
pub use hashes::hashes;
pub use plan::Plan;
pub(crate) use route::Walk;
pub use route::{Route, route, routes};

/// Runs `work` so that what it does in parallel uses this many threads; by default, one for each core.
pub fn with_threads<T: Send>(threads: Option<usize>, work: impl FnOnce() -> T + Send) -> Result<T, String> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map(|pool| pool.install(work)).map_err(|cause| format!("threads cannot be started: {cause}"))
}

/// Every feature placed singly, and those placed by rule within `half` of the origin, or as far as is quick.
fn features_about_home(field: &Field, half: f64) -> Vec<Feature> {
    let half: f64 = half.min(field.feature_spacing() * 32.0);
    let mut features: Vec<Feature> = field.features([DVec2::splat(-half), DVec2::splat(half)]);
    features.extend_from_slice(field.singles());
    features.sort_by_key(|feature| feature.id);
    features.dedup_by_key(|feature| feature.id);
    features
}
