//! Recipes and elevation rasters, and some of the ground that they make.

use std::path::Path;

use glam::DVec3;
use png::{BitDepth, ColorType};
use vgeo_container::PageId;
use vgeo_scene::{Camera, Object, Settings, Survey, Terrain, Viewer, World};
use vgeo_terrain::survey::Plan;
use vgeo_terrain::{Field, Raster, Recipe, open_raster, open_recipe, open_vox};
use xxhash_rust::xxh3::xxh3_64;

use crate::input::{file, toml_text};
use crate::write::{FLOAT, SIGNED, Tiff, UNSIGNED};

pub fn recipe_seeds() -> Vec<Vec<u8>> {
    let built_in = Recipe::BUILT_IN.map(|(_, text)| text);
    built_in.into_iter().chain([include_str!("../seeds/recipe.toml"), "[world]\n"]).map(Vec::from).collect()
}

pub fn vox_seeds() -> Vec<Vec<u8>> {
    let words = |numbers: &[u32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let chunk = |name: &str, content: Vec<u8>| [name.into(), words(&[content.len() as u32, 0]), content].concat();
    let pair = |key: &str, value: &str| [key, value].map(|it| [words(&[it.len() as u32]), it.into()].concat()).concat();
    let chunks = [
        chunk("SIZE", words(&[3, 3, 3])),
        chunk("XYZI", words(&[2, 0x0100_0000, 0x0202_0101])),
        chunk("nTRN", [words(&[0, 0, 1, 0, 0, 1, 2]), pair("_t", "1 -20 3"), pair("_r", "22")].concat()),
        chunk("nGRP", words(&[1, 0, 2, 2, 2])),
        chunk("nSHP", words(&[2, 0, 1, 0, 0])),
        chunk("LAYR", [words(&[1, 1]), pair("_hidden", "1")].concat()),
        chunk("MATL", [words(&[2, 2]), pair("_type", "_emit"), pair("_emit", "0.5")].concat()),
        chunk("RGBA", vec![9; 1024]),
    ];
    let whole = |chunks: &[Vec<u8>]| [b"VOX \x96\0\0\0MAIN".to_vec(), words(&[0, chunks.concat().len() as u32]), chunks.concat()].concat();
    [2, 7, 8].map(|count| whole(&chunks[..count])).into()
}

pub fn run_vox(input: &[u8]) {
    if let Ok(terrain) = open_vox(&file("model.vox", input))
        && xxh3_64(input).is_multiple_of(16)
    {
        make_tiles(terrain, Survey::default());
    }
}

pub fn plan_seeds() -> Vec<Vec<u8>> {
    let text = "world = {}\nroute = { from = [0, 0], to = [2, 0] }\nlake = [{ position = [900, 0] }]";
    let recipe = Recipe::parse(text, Path::new("recipe.toml")).unwrap();
    vec![Plan::text(&recipe, Recipe::ISLAND, Path::new("world.plan")).unwrap().into()]
}

pub fn run_plan(input: &[u8]) {
    _ = Plan::load(&file("world.plan", toml_text(input).as_bytes()));
}

pub fn run_recipe(input: &[u8]) {
    let text: String = toml_text(input);
    let Ok(recipe) = Recipe::parse(&text, Path::new("recipe.toml")) else { return };
    let (field, hash): (Field, u64) = (Field::new(&recipe), recipe.hash());
    let mut random = fastrand::Rng::with_seed(hash);
    for reach in [10.0, 300.0, 3000.0, 1e5, 1e9] {
        let [x, z]: [f64; 2] = [(); 2].map(|()| (random.f64() - 0.5) * reach);
        let at = DVec3::new(x, field.height(x, z), z);
        let [least, most] = field.interval([at - random.f64() * 8.0, at + random.f64() * 8.0]);
        assert!((least..=most).contains(&field.density(at)), "the density at {at} is outside {least} to {most}");
    }
    // Tiles take a thousand times as long as the rest.
    if hash % 64 == 0 {
        make_tiles(open_recipe("recipe", recipe, |_, _| Err("it is not opened".into())), Survey::default());
    }
}

pub fn raster_seeds() -> Vec<Vec<u8>> {
    let image = |colour: ColorType, depth: BitDepth| {
        let mut file: Vec<u8> = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 4, 3);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        encoder.set_palette((0..48).map(|at| at / 3).collect::<Vec<u8>>());
        encoder.set_compression(png::Compression::NoCompression);
        let row: usize = (4 * colour.samples() * depth as usize).div_ceil(8);
        encoder.write_header().unwrap().write_image_data(&[vec![1; row], vec![9; 2 * row]].concat()).unwrap();
        file
    };
    let samples: Vec<u16> = (0..256).map(|at| at * at).collect();
    let strips = Tiff::new([4, 4], SIGNED, &[&samples[..8], &samples[8..16]]).shorts(278, &[2]).text(42113, "-9999");
    let scale: &str = r#"<Item sample="0" role="scale">0.1</Item><Item sample="0" role="unittype">ft</Item>"#;
    let floats = Tiff::new([2, 2], FLOAT, &[&[1.0_f32, 2.0, f32::NAN, 4.0]]);
    let tiffs = [
        strips.geo_keys(&[[1024, 2], [4096, 5703]]).doubles(33550, &[1.0; 3]).doubles(33922, &[0.0; 6]),
        Tiff::new([20, 3], UNSIGNED, &[&samples, &[]]).shorts(322, &[16]).shorts(323, &[16]).text(42112, scale),
        Tiff::new([2, 2], UNSIGNED, &[&[7_u8; 16]]).shorts(262, &[2]).shorts(277, &[4]).shorts(338, &[2]),
        Tiff::new([2, 2], UNSIGNED, &[&samples[..4], &samples[..4]]).shorts(277, &[2]).shorts(284, &[2]),
        Tiff::new([40, 2], UNSIGNED, &[&[0xd9_u8, 1, 0xd9, 200]]).shorts(259, &[32773]).shorts(317, &[2]),
        floats.clone().geo_keys(&[[1024, 1], [3072, 3857], [3076, 9002]]).doubles(34264, &[1.0; 16]),
        floats.shorts(34735, &[1, 1, 0, 1, 1026, 34737, 12, 0]).text(34737, "a + b (ftUS)").doubles(33550, &[2.0; 3]),
    ];
    let kinds = [
        (ColorType::Grayscale, BitDepth::Sixteen),
        (ColorType::GrayscaleAlpha, BitDepth::Eight),
        (ColorType::Rgba, BitDepth::Sixteen),
        (ColorType::Indexed, BitDepth::Four),
    ];
    kinds.map(|(colour, depth)| image(colour, depth)).into_iter().chain(tiffs.map(Tiff::bytes)).collect()
}

fn repair_png(file: &mut [u8]) -> Option<()> {
    let mut rest: &mut [u8] = file.starts_with(b"\x89PNG").then_some(file)?.get_mut(8..)?;
    loop {
        let length: usize = u32::from_be_bytes(*rest.first_chunk()?) as usize;
        let (chunk, checksum) = rest.split_off_mut(..length + 12)?[4..].split_last_chunk_mut()?;
        *checksum = crc32fast::hash(chunk).to_be_bytes();
    }
}

pub fn run_raster(input: &[u8]) {
    let mut bytes: Vec<u8> = input.to_vec();
    repair_png(&mut bytes);
    let path = file("raster", &bytes);
    let Ok(raster) = Raster::load(&path) else { return };
    assert_eq!(raster.samples.len(), raster.size[0] as usize * raster.size[1] as usize);
    assert!(raster.samples.iter().any(|sample| sample.is_finite()) && raster.full_scale[0] < raster.full_scale[1]);
    let surveys: [Survey; 4] = [
        Survey { spacing: Some(1e-6), height_range: Some([1e9 - 1e-3, 1e9]), sea_level: None },
        Survey::default(),
        Survey { spacing: Some(1e-6), height_range: Some([1e9, -1e9]), sea_level: None },
        Survey { spacing: None, height_range: None, sea_level: Some(1e9) },
    ];
    if let Some(&survey) = surveys.get(xxh3_64(input) as usize % 64).filter(|_| raster.samples.len() < 1 << 16) {
        make_tiles(open_raster(&path).unwrap(), survey);
    }
}

/// Makes the tiles that a camera on the ground needs at once, and reads their pages through the container's checks.
fn make_tiles(terrain: Terrain, survey: Survey) {
    _ = (terrain.describe(&survey), terrain.warnings(&survey));
    let eye: DVec3 = DVec3::Y * (terrain.surface(&survey, 0.0, 0.0).unwrap_or(0.0) + 2.0);
    let viewer =
        Viewer { camera: Camera::looking_at(eye, eye + 1.0), size: [64; 2], threshold_px: 64.0, quad_px: 64.0 };
    let mut world: World = World::new();
    let model = world.add_model(terrain);
    if world.add(Object { terrain: Some(survey), ..Object::new(model) }).is_ok() {
        let mut settings: Settings = Settings::default();
        settings.terrain_memory_mib = 1.0;
        world.follow_terrain(&[viewer], &settings, true, false);
        crate::scene::assert_finite(&world);
        for (_, tile) in world.models() {
            (0..tile.page_count()).for_each(|page| _ = tile.read_page(PageId(page)).unwrap());
        }
    }
}
