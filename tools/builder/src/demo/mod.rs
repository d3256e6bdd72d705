//! The demo: a carved marble urn with bronze handles, made of three closed surfaces. Y is up, and it faces +Z.
//! The props that are scattered on terrain are made the same way.

mod handle;
mod ornament;
mod props;
mod shell;
mod stone;
mod urn;

use std::io;

use vgeo_container::Material;
use vgeo_import::{MeshSink, Model, Placement};

pub use props::PROPS;
pub(crate) use props::Prop;
use shell::Shell;

/// The length of an edge, on an urn a little over 3 high. It sets the number of triangles.
const EDGE: f32 = 0.0049;

pub(crate) fn generate(sink: &mut dyn MeshSink) -> io::Result<Model> {
    let shells = [urn::carve(), handle::cast(1.0), handle::cast(-1.0)];
    let materials = vec![white("marble", 0.0, 0.42), white("bronze", 0.8, 0.38)];
    send_model(sink, "urn", shells.iter().zip([0, 1, 1]), materials)
}

/// A one-sided material that takes its colour from the vertices.
fn white(name: &str, metallic: f32, roughness: f32) -> Material {
    Material { name: name.into(), base_colour: [1.0; 4], metallic, roughness, two_sided: false, ..Material::default() }
}

/// Sends shells, each with its material, as one mesh that is placed once.
fn send_model<'a>(
    sink: &mut dyn MeshSink,
    name: &str,
    shells: impl Iterator<Item = (&'a Shell, u16)>,
    materials: Vec<Material>,
) -> io::Result<Model> {
    sink.begin_mesh(name)?;
    let mut first_vertex = 0;
    for (shell, material) in shells {
        first_vertex += shell.send(sink, first_vertex, material)?;
    }
    sink.end_mesh()?;
    Ok(Model {
        materials,
        placements: vec![Placement { name: name.into(), ..Placement::default() }],
        ..Model::default()
    })
}

/// 0 below `from`, 1 past `to`, and smooth between. `to` may be the lower.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

/// A point of a cubic Bézier curve.
fn bezier([a, b, c, d]: [glam::Vec2; 4], at: f32) -> glam::Vec2 {
    let (ab, bc, cd) = (a.lerp(b, at), b.lerp(c, at), c.lerp(d, at));
    ab.lerp(bc, at).lerp(bc.lerp(cd, at), at)
}

/// Points about [`EDGE`] apart along a curve over 0..1, with both of its ends.
fn evenly_spaced(curve: impl Fn(f32) -> glam::Vec2) -> Vec<glam::Vec2> {
    const STEPS: usize = 2048;
    let points: Vec<_> = (0..=STEPS).map(|step| curve(step as f32 / STEPS as f32)).collect();
    let mut lengths = vec![0.0];
    for pair in points.windows(2) {
        lengths.push(lengths[lengths.len() - 1] + pair[0].distance(pair[1]));
    }
    let count = (lengths[STEPS] / EDGE).ceil() as usize;
    let point = |index: usize| {
        let wanted = lengths[STEPS] * index as f32 / count as f32;
        let after = lengths.partition_point(|&length| length < wanted).clamp(1, STEPS);
        points[after - 1].lerp(points[after], (wanted - lengths[after - 1]) / (lengths[after] - lengths[after - 1]))
    };
    (0..=count).map(point).collect()
}

#[cfg(test)]
mod tests {
    use glam::DVec3;
    use vgeo_import::Vertices;

    use super::*;

    #[derive(Default)]
    pub(super) struct Kept {
        pub positions: Vec<[f64; 3]>,
        pub triangles: Vec<[u32; 3]>,
    }

    impl MeshSink for Kept {
        fn begin_mesh(&mut self, _: &str) -> io::Result<()> {
            Ok(())
        }
        fn vertices(&mut self, vertices: Vertices<'_>) -> io::Result<()> {
            self.positions.extend(vertices.positions);
            Ok(())
        }
        fn triangles(&mut self, _: u16, triangles: &[[u32; 3]]) -> io::Result<()> {
            self.triangles.extend(triangles);
            Ok(())
        }
        fn position(&mut self, vertex: u32) -> io::Result<[f64; 3]> {
            Ok(self.positions[vertex as usize])
        }
        fn end_mesh(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    /// Each edge is used once in each direction.
    pub(super) fn is_watertight(triangles: &[[u32; 3]]) -> bool {
        let edges = || triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let (mut forward, mut backward): (Vec<_>, Vec<_>) = edges().partition(|(from, to)| from < to);
        backward.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        forward.sort_unstable();
        backward.sort_unstable();
        forward == backward && forward.is_sorted_by(|a, b| a < b)
    }

    #[test]
    fn the_demo_is_over_two_million_triangles_that_are_watertight_and_face_outwards() {
        let mut kept = Kept::default();
        generate(&mut kept).unwrap();
        assert!((2_000_000..2_500_000).contains(&kept.triangles.len()), "{}", kept.triangles.len());
        assert!(is_watertight(&kept.triangles) && !is_watertight(&kept.triangles[1..]));
        let corners = kept.triangles.iter().map(|triangle| triangle.map(|at| DVec3::from(kept.positions[at as usize])));
        let volume: f64 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        // The bowl is close to a ball of radius 1.
        assert!((4.0..6.0).contains(&volume), "{volume}");
    }
}
