use serde_json::json;
use vgeo_import::ImportError;

use crate::gltf::File;
use crate::support::*;

fn texels(image: &[u8]) -> Result<Vec<[u8; 4]>, ImportError> {
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "BLEND"});
    decoded(&Folder::new().load("a.gltf", File::textured(material, image).gltf()).model.textures[0])
}

/// One mip, laid out as the KTX 2.0 specification says, with a data format descriptor that has no samples.
fn ktx2(format: u32, [width, height]: [u32; 2], faces: u32, level: &[u8]) -> Vec<u8> {
    let (bytes, descriptor) = (level.len() as u32, [28, 0, 24 << 16 | 2, 1, 0, 0, 0]);
    let words = [
        &[format, 1, width, height, 0, 0, faces, 1, 0, 104, 28, 0, 0, 0, 0, 0, 0, 132, 0, bytes, 0, bytes, 0],
        &descriptor[..],
    ];
    [b"\xABKTX 20\xBB\r\n\x1A\n", &words.concat().into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>()[..], level]
        .concat()
}

#[test]
fn a_ktx2_file_of_bytes_or_blocks_gives_its_texels() {
    const SRGB: u32 = 29;
    const BC1: u32 = 132;
    assert_eq!(texels(&ktx2(SRGB, [2, 1], 1, &[1, 2, 3, 4, 5, 6])).unwrap(), [[1, 2, 3, 255], [4, 5, 6, 255]]);
    // Red and blue as 5:6:5, then rows that take them in turn.
    let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]];
    let block = [0x00, 0xF8, 0x1F, 0x00, 0x00, 0x55, 0x00, 0x55];
    assert_eq!(texels(&ktx2(BC1, [3, 2], 1, &block)).unwrap(), [red, red, red, blue, blue, blue]);

    let refusal = |file: Vec<u8>| texels(&file).unwrap_err().to_string();
    assert!(refusal(ktx2(SRGB, [1, 1], 6, &[0; 18])).contains("cube map"));
    assert!(refusal(ktx2(SRGB, [2, 2], 1, &[0; 9])).contains("wrong size"));
    assert!(refusal(ktx2(SRGB, [16385, 16385], 1, &[0; 9])).contains("limit of 16384"));
}

#[test]
fn a_jpeg_with_no_end_marker_is_whole() {
    let (image, mut jpeg) = (image::RgbImage::from_fn(70, 50, |x, y| [3 * x as u8, 5 * y as u8, 0].into()), Vec::new());
    image.write_to(&mut std::io::Cursor::new(&mut jpeg), image::ImageFormat::Jpeg).unwrap();
    let cut = texels(&jpeg[..jpeg.len() - 2]).unwrap();
    assert!(cut == texels(&jpeg).unwrap() && cut[70 * 50 - 1][1] > 235);
}

#[test]
fn a_side_may_have_16384_texels_and_no_more() {
    assert_eq!(texels(&png(16384, 1, |_, _| [7; 4])).unwrap(), [[7; 4]; 16384]);
    let error = texels(&png(16385, 1, |_, _| [7; 4])).unwrap_err().to_string();
    assert!(error.contains("limit of 16384"), "{error}");
}

#[test]
fn a_damaged_image_is_named_when_it_is_decoded() {
    let error = texels(&png(8, 8, |_, _| [7; 4])[..40]).unwrap_err().to_string();
    assert!(error.starts_with("image 0: it cannot be decoded"), "{error}");
}
