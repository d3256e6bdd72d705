//! Skins and morph targets in their default pose, and hidden nodes.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec3, Mat4, Vec3};
use serde_json::json;

use crate::gltf::File;
use crate::support::*;

/// The square's bottom follows node 1, and its top follows nodes 1 and 2 by halves, from two sets of joints.
pub fn skinned() -> File {
    let mut file = File::square();
    for (name, accessor) in [
        ("JOINTS_0", file.accessor(&[[0_u8, 9, 9, 9]; 4], 5121, "VEC4")),
        ("WEIGHTS_0", file.accessor(&[[0.25_f32, 0.0, 0.0, 0.0]; 4], 5126, "VEC4")),
        ("JOINTS_1", file.accessor(&[[1_u16; 4]; 4], 5123, "VEC4")),
        ("WEIGHTS_1", file.accessor(&[0.0_f32, 0.0, 0.25, 0.25].map(|part| [0.0, 0.0, 0.0, part]), 5126, "VEC4")),
        ("NORMAL", file.accessor(&[[0.0_f32, 0.0, 1.0]; 4], 5126, "VEC3")),
    ] {
        file.primitive()["attributes"][name] = accessor.into();
    }
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Y)].map(|matrix| matrix.to_cols_array());
    file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": file.accessor(&binds, 5126, "MAT4")}]);
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [50, 0, 0]},
        {"children": [2], "rotation": [FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2]},
        {"translation": [0, 5, 0]},
    ]);
    file
}

#[test]
fn joints_move_each_vertex_by_its_weights_and_turn_its_normal() {
    let loaded = skinned().read();
    let corners = loaded.triangles()[0];
    let expected = [DVec3::ZERO, DVec3::X, DVec3::new(1.0, 0.0, 3.0)];
    assert!(corners.iter().zip(expected).all(|(corner, expected)| corner.abs_diff_eq(expected, 1e-9)), "{corners:?}");
    assert!(Vec3::from(loaded.corners(0)[2].normal.unwrap()).abs_diff_eq(Vec3::NEG_Y, 1e-6));
}

#[test]
fn a_mirrored_skin_keeps_its_front() {
    let mut file = skinned();
    file.json["nodes"][1] = json!({"children": [2], "scale": [-1, 1, 1]});
    let loaded = file.read();
    assert_eq!((loaded.area_facing_z(), loaded.corners(0)[0].normal), (3.0, Some([0.0, 0.0, 1.0])));
}

#[test]
fn a_joint_that_the_skin_lacks_is_refused() {
    let mut file = skinned();
    file.json["skins"][0]["joints"] = json!([1]);
    assert_refused("a.glb", file.glb(), &["mesh 0", "joint 1 is out of range"]);
}

#[test]
fn a_nodes_weights_come_before_its_meshs_and_like_poses_share_a_mesh() {
    let mut file = File::square();
    let [up, out] = [[0.0_f32, 2.0, 0.0], [0.0, 0.0, 4.0]].map(|by| file.accessor(&[by; 4], 5126, "VEC3"));
    file.primitive()["targets"] = json!([{"POSITION": up}, {"POSITION": out}]);
    file.json["meshes"][0]["weights"] = json!([0.5, 0]);
    file.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "weights": [-1, 0.25]}, {"mesh": 0, "weights": [0.5, 0]}]);
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let loaded = file.read();
    assert_eq!(loaded.model.placements.iter().map(|placement| placement.mesh).collect::<Vec<_>>(), [0, 1, 0]);
    assert_eq!([0, 1].map(|mesh| loaded.meshes[mesh].vertices[0].position), [[0.0, 1.0, 0.0], [0.0, -2.0, 1.0]]);
}

#[test]
fn a_hidden_node_hides_its_children_and_still_moves_a_skin() {
    let mut file = skinned();
    let visible = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    (file.json["nodes"][1]["extensions"], file.json["nodes"][2]["extensions"]) = (visible(false), visible(true));
    (file.json["nodes"][2]["mesh"], file.json["scenes"][0]["nodes"]) = (0.into(), json!([0, 1]));
    assert_eq!(file.read().triangles(), skinned().read().triangles());
}
