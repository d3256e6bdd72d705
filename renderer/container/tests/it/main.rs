//! The container's promises, held on files that the tests write themselves.

mod damage;
mod excerpt;
mod fixture;
#[cfg(feature = "http")]
mod http;
mod limits;
mod location;
mod oracle;
mod round_trip;
mod rules;
mod sources;
mod versions;
