//! Moves a node's uneven scale into its mesh. Normals, the grid and the errors are all kept in the mesh's own space, and
//! are only as good as that is like the world's.

use glam::{DAffine3, DMat3, DVec3};

use crate::model::Placement;

/// Under this unevenness, a normal of ten bits on each axis stays within a degree.
const HARMLESS: f64 = 3.0;

/// At least 1, and about the ratio of a matrix's greatest stretch to its least. Not a number if it has no inverse.
fn unevenness(linear: DMat3) -> f64 {
    let size = |matrix: DMat3| matrix.to_cols_array().iter().map(|entry| entry * entry).sum::<f64>().sqrt();
    if linear.determinant() == 0.0 { f64::NAN } else { size(linear) * size(linear.inverse()) / 3.0 }
}

/// What is left of a matrix without its rotation, mirror and even scale: the triangle of its QR decomposition.
fn stretch_of(linear: DMat3) -> DMat3 {
    let x = linear.x_axis.normalize();
    let y = linear.y_axis.reject_from_normalized(x).normalize();
    let triangle = DMat3::from_cols(
        DVec3::X * linear.x_axis.length(),
        DVec3::new(linear.y_axis.dot(x), linear.y_axis.dot(y), 0.0),
        DVec3::new(linear.z_axis.dot(x), linear.z_axis.dot(y), linear.z_axis.dot(x.cross(y)).abs()),
    );
    triangle / triangle.determinant().cbrt()
}

/// Takes the stretch of each mesh's first placement out of all its placements, where that leaves the most uneven of
/// them more even. Gives what must then be applied to each mesh.
pub(super) fn take_out(placements: &mut [Placement], mesh_count: usize) -> Vec<Option<DMat3>> {
    let mut stretches = vec![None; mesh_count];
    // The worst unevenness as they are, and without the stretch.
    let mut worst = vec![[0.0_f64; 2]; mesh_count];
    for &Placement { mesh, world_from_mesh: DAffine3 { matrix3: linear, .. }, .. } in &*placements {
        let before = unevenness(linear);
        if before.is_finite() {
            let stretch: &mut DMat3 = stretches[mesh as usize].get_or_insert_with(|| stretch_of(linear));
            let [kept, taken] = worst[mesh as usize];
            worst[mesh as usize] = [kept.max(before), taken.max(unevenness(linear * stretch.inverse()))];
        }
    }
    for (stretch, [kept, taken]) in stretches.iter_mut().zip(worst) {
        stretch.take_if(|stretch| kept < HARMLESS.max(2.0 * taken) || !stretch.is_finite());
    }
    for placement in placements {
        if let Some(stretch) = stretches[placement.mesh as usize] {
            placement.world_from_mesh.matrix3 *= stretch.inverse();
        }
    }
    stretches
}
