//! Import's promises, held on small files that the tests write and on the shared data.

mod damage;
mod gltf;
mod limits;
mod obj;
mod ply;
mod shared_data;
mod stl;
mod support;
mod textures;
