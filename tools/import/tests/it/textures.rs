use serde_json::{Value, json};
use vgeo_import::{ImportError, Mip};

use crate::gltf::File;
use crate::support::*;

fn mips(material: Value, image: &[u8]) -> Result<Vec<Mip>, ImportError> {
    Folder::new().load("a.gltf", File::textured(material, image).gltf()).model.textures[0].mips()
}

fn base_colour(alpha_mode: &str) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": alpha_mode, "alphaCutoff": 0.6})
}

#[test]
fn colours_are_averaged_as_light_and_data_as_numbers() {
    let image = png(2, 2, |x, _| if x == 0 { [255; 4] } else { [0, 0, 0, 255] });
    assert_eq!(mips(base_colour("OPAQUE"), &image).unwrap()[1].rgba, [188, 188, 188, 255]);
    assert_eq!(mips(json!({"normalTexture": {"index": 0}}), &image).unwrap()[1].rgba, [128, 128, 128, 255]);
}

#[test]
fn a_flat_colour_is_the_same_at_every_level() {
    let mips = mips(base_colour("OPAQUE"), &png(512, 2, |x, _| [(x / 2) as u8; 4])).unwrap();
    assert_eq!(mips[1].rgba, (0..=255).flat_map(|value| [value; 4]).collect::<Vec<u8>>());
}

#[test]
fn odd_sides_halve_down_to_one_texel_and_lose_no_row() {
    let mips =
        mips(json!({"occlusionTexture": {"index": 0}}), &png(11, 5, |_, y| [if y == 4 { 250 } else { 0 }; 4])).unwrap();
    assert_eq!(mips.iter().map(|mip| (mip.width, mip.height)).collect::<Vec<_>>(), [(11, 5), (5, 2), (2, 1), (1, 1)]);
    assert!(mips.iter().all(|mip| mip.rgba.len() as u32 == 4 * mip.width * mip.height));
    assert_eq!(mips[3].rgba, [50; 4]);
}

#[test]
fn invisible_texels_lend_no_colour() {
    let image = png(2, 1, |x, _| if x == 0 { [0, 255, 0, 255] } else { [255, 0, 0, 0] });
    assert_eq!(mips(base_colour("BLEND"), &image).unwrap()[1].rgba, [0, 255, 0, 128]);
}

#[test]
fn a_mask_keeps_its_coverage_where_a_plain_average_loses_it() {
    let coverage = |mip: &Mip| {
        let kept = mip.rgba.chunks(4).filter(|texel| f32::from(texel[3]) / 255.0 >= 0.6).count();
        kept as f32 / (mip.width * mip.height) as f32
    };
    let mut random = fastrand::Rng::with_seed(5);
    let speckled = png(128, 128, |_, _| [0, 99, 0, if random.f32() < 0.3 { 255 } else { 0 }]);
    let striped = png(128, 128, |x, _| [0, 99, 0, if x % 4 == 0 { 255 } else { 0 }]);
    for image in [speckled, striped] {
        let masked = mips(base_colour("MASK"), &image).unwrap();
        for mip in &masked {
            assert!((coverage(mip) - coverage(&masked[0])).abs() <= 0.501 / (mip.width * mip.height) as f32);
        }
        assert!(coverage(&mips(base_colour("BLEND"), &image).unwrap()[3]) < 0.01);
    }
}

#[test]
fn a_side_may_have_16384_texels_and_no_more() {
    assert_eq!(mips(base_colour("OPAQUE"), &png(16384, 1, |_, _| [7; 4])).unwrap().len(), 15);
    let error = mips(base_colour("OPAQUE"), &png(16385, 1, |_, _| [7; 4])).unwrap_err().to_string();
    assert!(error.contains("limit of 16384"), "{error}");
}

#[test]
fn a_damaged_image_is_named_when_it_is_decoded() {
    let error = mips(base_colour("OPAQUE"), &png(8, 8, |_, _| [7; 4])[..40]).unwrap_err().to_string();
    assert!(error.starts_with("image 0: it cannot be decoded"), "{error}");
}
