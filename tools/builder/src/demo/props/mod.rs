//! Models to scatter on terrain, in metres. Y is up, the origin is at the foot, and each is a few closed surfaces that
//! overlap. Their colours darken inside and underneath, to stand in for the shadows that they would cast on themselves.

mod digest;
mod oak;
mod palm;
mod pine;
mod rock;
mod solid;

use std::io;

use vgeo_import::{MeshSink, Model};

use super::shell::Shell;
use super::{send_model, white};

/// The names of the built-in models that [`cached_prop`](crate::cached_prop) makes.
pub const PROPS: &[&str] = &["pine", "oak", "palm", "rock"];

/// How far each reaches below its origin, so that no gap shows under it on a slope.
const FOOTING: f32 = 0.6;
/// The turn from one part to the next that never lines two up.
const GOLDEN_ANGLE: f32 = 2.399_963;

pub(crate) struct Prop {
    name: String,
    shells: Vec<Shell>,
}

impl Prop {
    pub fn named(name: &str) -> Option<Self> {
        let shells: Vec<Shell> = match name {
            "pine" => pine::grow(),
            "oak" => oak::grow(),
            "palm" => palm::grow(),
            "rock" => vec![rock::weather()],
            _ => return None,
        };
        Some(Self { name: name.into(), shells })
    }

    pub fn generate(&self, sink: &mut dyn MeshSink) -> io::Result<Model> {
        send_model(sink, &self.name, self.shells.iter().map(|shell| (shell, 0)), vec![white(&self.name, 0.0, 0.9)])
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::super::tests::{Kept, is_watertight};
    use super::*;

    #[test]
    fn each_prop_has_its_height_a_footing_and_a_few_thousand_triangles() {
        for (name, height) in PROPS.iter().zip([14.0, 10.0, 9.0, 1.5]) {
            let mut kept = Kept::default();
            assert_eq!(Prop::named(name).unwrap().generate(&mut kept).unwrap().materials.len(), 1);
            assert!((2000..=8000).contains(&kept.triangles.len()), "{name}: {}", kept.triangles.len());
            let [low, high] =
                [f64::min, f64::max].map(|pick| kept.positions.iter().map(|at| at[1]).reduce(pick).unwrap());
            assert!((-0.75..-0.5).contains(&low) && (high / height - 1.0).abs() < 0.08, "{name}: {low} to {high}");
        }
    }

    #[test]
    fn every_part_of_a_prop_is_watertight_and_faces_outwards() {
        for name in PROPS {
            for (part, shell) in Prop::named(name).unwrap().shells.iter().enumerate() {
                let mut kept = Kept::default();
                shell.send(&mut kept, 0, 0).unwrap();
                let corners =
                    kept.triangles.iter().map(|corners| corners.map(|at| DVec3::from(kept.positions[at as usize])));
                let volume: f64 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
                assert!(is_watertight(&kept.triangles) && volume > 0.0, "{name}, part {part}: {volume}");
            }
        }
    }

    #[test]
    fn the_digest_is_steady_and_follows_one_vertex_colour() {
        let mut prop = Prop::named("rock").unwrap();
        let digest = prop.digest();
        assert_eq!(Prop::named("rock").unwrap().digest(), digest);
        prop.shells[0].0[3][0].1.x += 0.1;
        assert_ne!(prop.digest(), digest);
        assert!(Prop::named("urn").is_none());
    }
}
