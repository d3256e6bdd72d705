use crate::support::*;

pub const TEXT: &str = "solid two parts\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1e0 0 0\nvertex 0 1 0\n\
    endloop\nendfacet\nendsolid two parts\nsolid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 2\nvertex 1 0 2\n\
    vertex 0 1 2\nendloop\nendfacet\nendsolid\n";

/// The triangles of [`TEXT`], under a header that says "solid".
pub fn binary(claimed: u32) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid, and yet binary").into_bytes();
    bytes.extend(claimed.to_le_bytes());
    for z in [0.0, 2.0] {
        bytes.extend([0.0, 0.0, 1.0, 0.0, 0.0, z, 1.0, 0.0, z, 0.0, 1.0, z].into_iter().flat_map(f32::to_le_bytes));
        bytes.extend([0, 0]);
    }
    bytes
}

#[test]
fn text_and_binary_give_the_same_triangles_however_they_were_saved() {
    let clean = read("a.stl", TEXT);
    assert_eq!((clean.area_facing_z(), clean.bounds()), (1.0, [[0.0; 3], [1.0, 1.0, 2.0]]));
    let padded = [binary(2), vec![0; 7]].concat();
    for bytes in respellings(TEXT).into_iter().chain([binary(2), binary(0), padded]) {
        assert_eq!(read("a.STL", bytes).meshes, clean.meshes);
    }
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    assert_refused("a.stl", binary(4_000_000_000), &["claims 4000000000 triangles", "holds 2"]);
    assert_refused("a.stl", &binary(2)[..150], &["claims 2 triangles"]);
    assert_refused("a.stl", TEXT.replace("1e0", "one"), &["line 5", "\"one\" is not a number"]);
    assert_refused("a.stl", TEXT.replace("vertex 0 1 0\n", ""), &["line 6", "2 vertices"]);
    assert_refused("a.stl", TEXT.strip_suffix("endsolid\n").unwrap(), &["ends too early"]);
    assert_refused("a.stl", "solid\nendsolid\n", &["no triangles"]);
}

#[test]
fn facet_colours_are_read_as_each_program_writes_them() {
    let (red, blue, stated) = (Some([230, 25, 0, 255]), Some([0, 25, 230, 255]), Some([1, 2, 3, 255]));
    let (low, high, top) = (28 | 3 << 5, 28 << 10 | 3 << 5, 1_u16 << 15);
    let magics = &b"made here COLOR=\x01\x02\x03\xff"[..];
    for (header, words, expected) in [
        (&b"VisCAM"[..], [top | high, top | low], [red, blue]),
        (b"solid", [0x2020, top | low], [None, blue]),
        (magics, [low, high], [red, blue]),
        (magics, [top, high], [stated, blue]),
        (magics, [0, 0], [stated; 2]),
        (b"COLOR=\x7f\x7f\x7f MATERIAL=", [top | low, top | high], [red, blue]),
    ] {
        let mut bytes = binary(2);
        bytes[..header.len()].copy_from_slice(header);
        (0..2).for_each(|facet| bytes[132 + 50 * facet..][..2].copy_from_slice(&words[facet].to_le_bytes()));
        let loaded = read("a.stl", bytes);
        for (facet, colour) in expected.into_iter().enumerate() {
            assert_eq!(loaded.corners(facet).map(|corner| corner.colour), [colour; 3]);
            let material = &loaded.model.materials[usize::from(loaded.meshes[0].materials[facet])];
            assert_eq!(material.base_colour == [1.0; 4], colour.is_some());
        }
    }
}
