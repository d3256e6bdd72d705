//! One libFuzzer program for all of vgeo's parsers. `FUZZ_TARGET` picks one, and `tools/fuzz/run` sets it.
//!
//! An input is a fault if it panics, takes a second of CPU time, or makes one allocation that is far more than its codecs
//! could expand it to. Other crates' decoders run too, but guide the search only where they are generic. A capture's PNG
//! and EXR pictures are not fuzzed.

#![no_main]

#[cfg(feature = "capture")]
mod capture;
mod container;
mod input;
mod mesh;
mod mutate;
mod scene;
mod terrain;
mod watch;

// The crates' own tests supply the seeds, and the second reader of pages.
macro_rules! from_tests {
    ($($name:ident $path:literal)*) => { $(#[allow(dead_code, unused_imports)] #[path = $path] mod $name;)* };
}
from_tests! {
    fixture "../../../renderer/container/tests/it/fixture.rs"
    oracle "../../../renderer/container/tests/it/oracle.rs"
    write "../../../renderer/terrain/tests/raster/write.rs"
    support "../../import/tests/it/support.rs"
    gltf "../../import/tests/it/gltf.rs"
    obj "../../import/tests/it/obj.rs"
    ply "../../import/tests/it/ply.rs"
    stl "../../import/tests/it/stl.rs"
}

use std::path::PathBuf;
use std::sync::LazyLock;

/// A parser, and what is done with all that it accepts.
struct Target {
    name: &'static str,
    seeds: fn() -> Vec<Vec<u8>>,
    run: fn(&[u8]),
    /// The bytes of one allocation that each byte of input pays for: the most that its codecs can expand.
    expansion: usize,
}

const TARGETS: &[Target] = &[
    Target { name: "container", seeds: container::file_seeds, run: container::run_file, expansion: 1 << 15 },
    Target { name: "page", seeds: container::page_seeds, run: container::run_page, expansion: 0 },
    Target { name: "scene", seeds: scene::seeds, run: scene::run, expansion: 0 },
    Target { name: "recipe", seeds: terrain::recipe_seeds, run: terrain::run_recipe, expansion: 0 },
    Target { name: "raster", seeds: terrain::raster_seeds, run: terrain::run_raster, expansion: 1 << 17 },
    Target { name: "vox", seeds: terrain::vox_seeds, run: terrain::run_vox, expansion: 1 << 15 },
    Target { name: "plan", seeds: terrain::plan_seeds, run: terrain::run_plan, expansion: 0 },
    Target { name: "ply", seeds: mesh::ply_seeds, run: mesh::run_ply, expansion: 0 },
    Target { name: "obj", seeds: mesh::obj_seeds, run: mesh::run_obj, expansion: 1 << 15 },
    Target { name: "stl", seeds: mesh::stl_seeds, run: mesh::run_stl, expansion: 0 },
    Target { name: "gltf", seeds: mesh::gltf_seeds, run: mesh::run_gltf, expansion: 1 << 15 },
    #[cfg(feature = "capture")]
    Target { name: "capture", seeds: capture::seeds, run: capture::run, expansion: 1 << 15 },
];

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name: String = setting("FUZZ_TARGET");
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| panic!("there is no target '{name}'"))
});

/// Holds the target's corpus, its faults and the files that it is given to read.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| setting("FUZZ_FOLDER").into());

fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: start this through tools/fuzz/run"))
}

libfuzzer_sys::fuzz_target!(
    init: {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
        for (nth, seed) in (TARGET.seeds)().iter().enumerate() {
            std::fs::write(FOLDER.join(format!("corpus/seed-{nth}")), seed).unwrap();
        }
        watch::start();
    },
    |input: &[u8]| -> libfuzzer_sys::Corpus { watch::run(*TARGET, input) }
);

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::mutate(data, size, most, seed)
});
