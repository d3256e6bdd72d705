//! Whatever happens to a file, reading it ends in a model that keeps the sink's contract or in one line of error.

use crate::support::*;
use crate::{gltf, obj, ply, poses, stl};

#[test]
fn a_cut_or_altered_file_never_panics() {
    let samples = [
        ("a.ply", ply::DART.into()),
        ("a.ply", ply::binary(true, true, "\n")),
        ("a.obj", obj::SQUARE.into()),
        ("a.stl", stl::TEXT.into()),
        ("a.stl", stl::binary(2)),
        ("a.glb", gltf::quantised_and_sparse().glb()),
        ("a.glb", poses::skinned().glb()),
        ("a.glb", gltf::instanced().glb()),
        ("a.glb", gltf::meshopt_packed().glb()),
        ("a.glb", gltf::draco_packed().glb()),
    ];
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(7));
    for (name, sample) in samples {
        let digits: Vec<usize> = (0..sample.len()).filter(|&at| sample[at].is_ascii_digit()).collect();
        let mut refused = 0;
        for round in 0..800 {
            let mut bytes: Vec<u8> = sample.clone();
            let (anywhere, near_the_end) = (random.usize(..bytes.len()), bytes.len() - random.usize(1..120));
            match (round % 4, random.choice(&digits)) {
                (0, _) => bytes.truncate(anywhere),
                (1, Some(&at)) => bytes[at] = random.u8(b'0'..=b'9'),
                (2, _) => bytes[near_the_end] = random.u8(..),
                _ => bytes[anywhere] = random.u8(..),
            }
            if let Err(error) = load(&folder.write(name, bytes)) {
                let message = error.to_string();
                assert!(message.contains(name) && !message.contains('\n'), "{message}");
                refused += 1;
            }
        }
        assert!(refused > 100, "only {refused} damaged copies of {name} were refused");
    }
}
