//! The benchmark's mesh: a carved square from -1 to 1 in x and y, which faces +Z and has detail at every scale.

use std::f64::consts::TAU;
use std::io;

use glam::DVec2;
use vgeo_builder::{MeshSink, Model, Placement, Vertices};
use vgeo_container::Material;
use xxhash_rust::xxh3::xxh3_64;

/// Sends the panel with the nearest possible number of triangles, a row at a time.
pub(super) fn generate(triangles: u32, sink: &mut dyn MeshSink) -> io::Result<Model> {
    let side: u32 = (f64::from(triangles) / 2.0).sqrt().round().max(1.0) as u32;
    sink.begin_mesh("panel")?;
    for row in 0..=side {
        let positions: Vec<[f64; 3]> = (0..=side).map(|column| vertex([column, row], side)).collect();
        sink.vertices(Vertices { positions: &positions, ..Vertices::default() })?;
    }
    for row in 0..side {
        let square = |low: u32| [[low, low + 1, low + side + 2], [low, low + side + 2, low + side + 1]];
        sink.triangles(0, &(row * (side + 1)..).take(side as usize).flat_map(square).collect::<Vec<[u32; 3]>>())?;
    }
    sink.end_mesh()?;
    let placement = Placement { name: "panel".into(), ..Placement::default() };
    Ok(Model { materials: vec![Material::default()], placements: vec![placement], ..Model::default() })
}

/// Each vertex is moved off its grid, as a scan's are, since a regular grid simplifies and compresses too well.
fn vertex(cell: [u32; 2], side: u32) -> [f64; 3] {
    let chance: [u32; 2] = bytemuck::cast(xxh3_64(bytemuck::bytes_of(&cell)));
    let [x, y]: [f64; 2] = std::array::from_fn(|axis| {
        let nudge: f64 = 0.4 * (f64::from(chance[axis]) / f64::from(u32::MAX) - 0.5);
        (2.0 * (f64::from(cell[axis]) + nudge) / f64::from(side) - 1.0).clamp(-1.0, 1.0)
    });
    [x, y, medallions(DVec2::new(x, y)) + chisel_marks(DVec2::new(x, y))]
}

/// Sixteen discs of fluted rings.
fn medallions(at: DVec2) -> f64 {
    let from_centre: DVec2 = (2.0 * at).rem_euclid(DVec2::ONE) - 0.5;
    let radius: f64 = (2.0 * from_centre.length()).min(1.0);
    let flutes: f64 = (7.0 * from_centre.to_angle() + 4.0 * radius).cos().abs();
    0.012 * (radius * TAU / 2.0).sin().sqrt() * flutes * (2.0 * TAU * radius).sin()
}

/// Five sizes of wavering stroke, each at its own angle and all equally steep.
fn chisel_marks(at: DVec2) -> f64 {
    let stroke = |size: i32| {
        let pitch: f64 = 64.0 * 2.05_f64.powi(size);
        let turned: DVec2 = DVec2::from_angle(1.1 * f64::from(size)).rotate(at) * pitch;
        0.18 * (turned.x + 1.8 * (0.55 * turned.y).sin()).sin() * (turned.y + 1.8 * (0.5 * turned.x).sin()).cos()
            / pitch
    };
    (0..5).map(stroke).sum()
}
