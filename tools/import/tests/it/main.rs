//! Import's promises, held on small files that the tests write and on the shared data.

mod companions;
mod damage;
mod gltf;
mod limits;
mod mtl;
mod obj;
mod ply;
mod poses;
mod samples;
mod shared_data;
mod stl;
mod support;
mod textures;
