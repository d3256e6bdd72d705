use std::io;

use vgeo_import::{Cause, MeshSink, Vertices};

use crate::support::*;

/// A dart, whose fan from the first corner would cover the notch.
pub const DART: &str = "ply\nformat ascii 1.0\ncomment a dart\nelement vertex 4\nproperty float x\nproperty float y\n\
    property float z\nproperty uchar red\nproperty uchar green\nproperty uchar blue\nelement face 1\n\
    property list uchar int vertex_indices\nend_header\n\
    0 0 0 255 0 0\n2 1 0 0 255 0\n4 0 0 0 0 255\n2 3 0 9 9 9\n4 0 1 2 3\n";

const SURVEYED: [[f64; 3]; 3] = [[1e6, 2e6, 0.0], [1e6 + 0.001, 2e6, 0.0], [1e6, 2e6 + 0.001, 0.0]];

pub fn binary(is_big_endian: bool, faces_first: bool, line_end: &str) -> Vec<u8> {
    let double = |value: f64| if is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
    let short = |value: u16| if is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
    let mut elements = [
        // The body starts with a byte that looks like a line feed.
        ("element note 1\nproperty list uchar uchar text\n", vec![10; 11]),
        (
            "element vertex 3\nproperty double x\nproperty double y\nproperty double z\n",
            SURVEYED.into_iter().flatten().flat_map(double).collect(),
        ),
        (
            "element face 1\nproperty list ushort ushort vertex_index\nproperty ushort flags\n",
            [3, 0, 1, 2, 77].into_iter().flat_map(short).collect(),
        ),
    ];
    if faces_first {
        elements.swap(1, 2);
    }
    let order = if is_big_endian { "big" } else { "little" };
    let declared: String = elements.iter().map(|element| element.0).collect();
    let header = format!("ply\nformat binary_{order}_endian 1.0\n{declared}end_header\n").replace('\n', line_end);
    header.bytes().chain(elements.into_iter().flat_map(|element| element.1)).collect()
}

fn with_faces(faces: &str, body: &str) -> String {
    format!(
        "ply\nformat ascii 1.0\ncomment TextureFile skin.png\nelement vertex 4\nproperty float x\nproperty float y\n\
        property float z\n{faces}\nend_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n{body}\n"
    )
}

#[test]
fn a_concave_quad_keeps_its_area_and_its_colours_get_a_white_base() {
    let dart = read("dart.PLY", DART);
    assert_eq!((dart.area(), dart.area_facing_z()), (4.0, 4.0));
    assert_eq!(dart.meshes[0].vertices[1].colour, Some([0, 255, 0, 255]));
    assert_eq!((dart.model.materials[0].base_colour, dart.model.materials[0].two_sided), ([1.0; 4], true));
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    for bytes in respellings(DART) {
        assert_eq!(read("a.ply", bytes).meshes, read("a.ply", DART).meshes);
    }
}

#[test]
fn doubles_survive_in_both_byte_orders_and_either_order_of_elements() {
    for (is_big_endian, faces_first) in [(false, false), (false, true), (true, false), (true, true)] {
        for line_end in ["\n", "\r\n", "\r"] {
            let loaded = read("a.ply", binary(is_big_endian, faces_first, line_end));
            assert_eq!(loaded.triangles(), [SURVEYED.map(Into::into)]);
        }
    }
}

#[test]
fn binary_triangles_mix_with_quads_and_have_their_indices_checked() {
    for (order, word) in [("little", i32::to_le_bytes as fn(i32) -> [u8; 4]), ("big", i32::to_be_bytes)] {
        let file = |last: i32| {
            let mut bytes = format!(
                "ply\nformat binary_{order}_endian 1.0\nelement vertex 4\nproperty uchar x\nproperty uchar y\n\
                property uchar z\nelement face 3\nproperty list uchar int vertex_indices\nend_header\n"
            )
            .into_bytes();
            bytes.extend([0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]);
            for face in [&[0, 1, 2][..], &[0, 1, 2, 3], &[1, 2, last]] {
                bytes.push(face.len() as u8);
                bytes.extend(face.iter().copied().flat_map(word));
            }
            bytes
        };
        assert_eq!(read("a.ply", file(3)).meshes[0].triangles, [[0, 1, 2], [0, 1, 2], [0, 2, 3], [1, 2, 3]]);
        assert_refused("a.ply", file(4), &["face 3 of 3", "index 4 is out of range"]);
        assert_refused("a.ply", file(-1), &["index -1"]);
    }
}

#[test]
fn strips_restart_and_keep_their_winding() {
    let loaded =
        read("a.ply", with_faces("element tristrips 1\nproperty list int int vertex_indices", "8 0 1 2 3\n-1 0 1 2"));
    assert_eq!((loaded.triangles().len(), loaded.area_facing_z()), (3, 1.5));
}

#[test]
fn faces_may_bring_their_own_texture_coordinates_and_colours() {
    let faces = "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n\
        property float red\nproperty float green\nproperty float blue";
    let folder = Folder::new();
    folder.write("skin.png", png(1, 1, |_, _| [9; 4]));
    let text = with_faces(faces, "3 0 1 2 6 0 0 1 0 0 1 1 0 0\n3 2 1 3 6 0.5 0.25 1 0 1 1 0 0 1");
    let loaded = folder.load("a.ply", &text);
    let (first, second) = (loaded.corners(0)[2], loaded.corners(1)[0]);
    assert_eq!(first.position, second.position);
    assert_eq!((first.uvs[0], second.uvs[0], first.colour), (Some([0.0, 0.0]), Some([0.5, 0.75]), None));
    let bare = read("a.ply", text);
    assert_eq!([0, 1].map(|face| bare.corners(face)[0].colour), [Some([255, 0, 0, 255]), Some([0, 0, 255, 255])]);
    assert_eq!(decoded(&loaded.model.textures[0]).unwrap().as_flattened(), [9; 4]);
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    assert_refused("a.ply", DART.replace("4 0 1 2 3", "4 0 1 2 4"), &["line 18", "index 4 is out of range"]);
    assert_refused("a.ply", DART.replace("4 0 1 2 3", "4 0 1 2 -1"), &["line 18", "index -1"]);
    assert_refused("a.ply", DART.replace("2 1 0 0", "2,5 1 0 0"), &["line 15", "\"2,5\" is not a number"]);
    assert_refused("a.ply", DART.replace("4 0 1 2 3\n", ""), &["ends too early"]);
    assert_refused("a.ply", DART.replace("vertex 4", "vertex 3000000000"), &["claims 3000000000"]);
    assert_refused("a.ply", DART.replace("face 1", "face 0"), &["only points"]);
    assert_refused("a.ply", DART.replace("float y", "real y"), &["line 6", "\"real\""]);
    assert_refused("a.ply", "solid\n", &["not a PLY file"]);
    assert_refused("a.ply", "", &["empty"]);
    let whole = binary(false, false, "\n");
    assert_refused("a.ply", &whole[..whole.len() - 3], &["face 1 of 1", "ends too early"]);
}

fn many_triangles(count: usize) -> String {
    let header = format!(
        "ply\nformat ascii 1.0\nelement vertex {count}\nproperty float x\nproperty float y\nproperty float z\n\
        element face {count}\nproperty list uchar int vertex_indices\nend_header\n"
    );
    header + &"1.5 2.5 3.5\r\n".repeat(count) + &"3 0 1 2\r\n".repeat(count)
}

#[test]
fn a_large_mesh_arrives_in_batches() {
    let (folder, mut keeper) = (Folder::new(), Keeper::default());
    vgeo_import::read(&folder.write("a.ply", many_triangles(100_000)), &mut keeper).unwrap();
    assert_eq!((keeper.meshes[0].vertices.len(), keeper.meshes[0].triangles.len()), (100_000, 100_000));
    assert!(keeper.largest_batch < 20_000);
}

#[test]
fn a_sink_can_stop_the_read() {
    struct Impatient;
    impl MeshSink for Impatient {
        fn begin_mesh(&mut self, _: &str) -> io::Result<()> {
            Ok(())
        }
        fn vertices(&mut self, _: Vertices<'_>) -> io::Result<()> {
            Err(io::Error::other("enough"))
        }
        fn triangles(&mut self, _: u16, _: &[[u32; 3]]) -> io::Result<()> {
            unreachable!()
        }
        fn position(&mut self, _: u32) -> io::Result<[f64; 3]> {
            unreachable!()
        }
        fn end_mesh(&mut self) -> io::Result<()> {
            unreachable!()
        }
    }
    let error = vgeo_import::read(&Folder::new().write("a.ply", many_triangles(3)), &mut Impatient).unwrap_err();
    assert!(matches!(error.cause, Cause::Stopped(_)), "{error}");
}

/// The colours at the first corners of two triangles.
fn colours(kind: &str, of_vertices: [&str; 2], of_faces: [&str; 2]) -> [Option<[u8; 4]>; 2] {
    let declared = |values: [&str; 2]| match values[0] {
        "" => String::new(),
        _ => format!("property {kind} red\nproperty {kind} green\nproperty {kind} blue\n"),
    };
    let ([one, other], [first, second]) = (of_vertices, of_faces);
    let text = format!(
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n{}\
         element face 2\nproperty list uchar int vertex_indices\n{}end_header\n\
         0 0 0 {one}\n1 0 0 {one}\n0 1 0 {other}\n3 0 1 2 {first}\n3 2 1 0 {second}\n",
        declared(of_vertices),
        declared(of_faces)
    );
    let loaded = read("a.ply", text);
    [0, 1].map(|triangle| loaded.corners(triangle)[0].colour)
}

#[test]
fn the_range_of_colours_is_told_from_all_of_them() {
    for (kind, values) in [
        ("ushort", ["1 0 0", "255 51 0"]),
        ("ushort", ["255 0 0", "65535 13107 0"]),
        ("int", ["1 0 0", "255 51 0"]),
        ("double", ["1 0 0", "255 51 0"]),
        ("float", ["0.004 0 0", "1.01 0.2 0"]),
    ] {
        let expected = [Some([1, 0, 0, 255]), Some([255, 51, 0, 255])];
        assert_eq!(
            [colours(kind, values, [""; 2]), colours(kind, [""; 2], values)],
            [expected; 2],
            "{kind} {values:?}"
        );
    }
}

#[test]
fn of_vertex_and_face_colours_those_that_say_something_are_used() {
    let (painted, expected) = (["9 0 0", "0 0 9"], [Some([9, 0, 0, 255]), Some([0, 0, 9, 255])]);
    for blank in ["255 255 255", "192 192 192"] {
        assert_eq!([colours("uchar", [blank; 2], painted), colours("uchar", painted, [blank; 2])], [expected; 2]);
    }
}

#[test]
fn the_last_line_of_a_header_may_end_unlike_the_others() {
    let clean = binary(false, false, "\n");
    let at = clean.windows(11).position(|line| line == b"end_header\n").unwrap() + 10;
    assert_eq!(read("a.ply", [&clean[..at], b"\r", &clean[at..]].concat()).meshes, read("a.ply", clean).meshes);
}
