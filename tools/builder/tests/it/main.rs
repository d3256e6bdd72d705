//! The builder's promises, held on what is read back from its containers.

mod awkward;
mod cut;
mod distance;
mod joining;
mod layout;
mod levels;
mod models;
mod nearest;
mod output;
mod shared_data;
mod textures;
