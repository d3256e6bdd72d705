//! Standing objects on the surfaces of a scene.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, Vec3Swizzles};
use vgeo_measure::{Ground, Landing, MeasureError};
use vgeo_scene::{Object, transformed};

use super::{Brush, Key, name_of};
use crate::ui::counted;

/// Places that are tried for each copy of a scatter.
const TRIES: u32 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scatter {
    pub count: u32,
    /// Unless it is given, it leaves the copies room.
    pub radius: Option<f64>,
    /// The most by which a copy is larger or smaller, as a fraction.
    pub variety: f64,
    pub steepest_degrees: f64,
}

impl Default for Scatter {
    fn default() -> Self {
        Self { count: 20, radius: None, variety: 0.2, steepest_degrees: 35.0 }
    }
}

impl Scatter {
    pub const MOST: u32 = 2000;

    /// For things of this box.
    pub fn radius_for(&self, [min, max]: [DVec3; 2]) -> f64 {
        self.radius.unwrap_or((max - min).xz().max_element() * 1.5 * f64::from(self.count + 1).sqrt())
    }
}

#[derive(Clone, Copy)]
pub enum Placement {
    /// The first object goes where a ray meets a surface, and the others move with it, each onto its own ground.
    At {
        origin: DVec3,
        direction: DVec3,
    },
    Drop,
    Scatter(Scatter),
    /// Nothing moves: a terrain is edited where a ray meets it.
    Brush {
        origin: DVec3,
        direction: DVec3,
        brush: Brush,
    },
}

/// An object, with its model's box.
#[derive(Clone)]
pub struct Standing {
    pub key: Key,
    pub object: Object,
    pub bounds: [DVec3; 2],
}

pub struct Placing {
    pub placement: Placement,
    /// At least one. They are no ground for each other.
    pub objects: Vec<Standing>,
    pub leans: bool,
    /// The same one gives the same scatter.
    pub seed: u64,
}

#[derive(Default)]
pub struct Placed {
    pub label: &'static str,
    pub moved: Vec<Standing>,
    pub added: Vec<Object>,
    /// What could not be done.
    pub shortfall: Option<String>,
}

impl Standing {
    /// Whichever of the model's axes points most nearly up, in the world; and the middle of the box's face under it.
    fn up_and_foot(&self) -> (DVec3, DVec3) {
        let (placed, [min, max]) = (self.object.world_from_model(0.0), self.bounds);
        let rises = DVec3::from_array([0, 1, 2].map(|axis| placed.matrix3.col(axis).normalize().y));
        let (axis, mut foot) = (rises.abs().max_position(), min.midpoint(max));
        foot[axis] = if rises[axis] > 0.0 { min[axis] } else { max[axis] };
        let lowest_row = DVec3::Y * self.object.grid.half_span().y;
        (placed.matrix3.col(axis).normalize() * rises[axis].signum(), placed.transform_point3(foot) - lowest_row)
    }

    fn size(&self) -> DVec3 {
        let [min, max] = transformed(self.object.world_from_model(0.0).matrix3, self.bounds);
        max - min
    }

    fn put(mut self, on: Landing, leans: bool) -> Self {
        let (up, foot) = self.up_and_foot();
        let turn = if leans { DQuat::from_rotation_arc(up, on.normal) } else { DQuat::IDENTITY };
        self.object.position = on.point + turn * (self.object.position - foot);
        self.object.rotation = turn * self.object.rotation;
        self
    }

    /// The surface under its top, so that it stays in its room; or else the highest over it.
    fn ground_at(&self, ground: &Ground<'_>, foot: DVec3) -> Result<Option<Landing>, MeasureError> {
        let under = ground.along(foot + DVec3::Y * self.size().y, DVec3::NEG_Y)?;
        let sky = ground.world.bounds().map_or(foot.y, |[min, max]| max.y + min.distance(max) * 1e-3);
        under.map_or_else(|| ground.along(foot.with_y(sky), DVec3::NEG_Y), |under| Ok(Some(under)))
    }
}

impl Placing {
    pub fn on(self, ground: &Ground<'_>) -> Result<Placed, MeasureError> {
        match self.placement {
            Placement::At { origin, direction } => self.at(ground.along(origin, direction)?, ground),
            Placement::Brush { .. } => Ok(Placed::default()),
            Placement::Drop => self.dropped(ground),
            Placement::Scatter(scatter) => self.scattered(scatter, ground),
        }
    }

    fn at(mut self, landing: Option<Landing>, ground: &Ground<'_>) -> Result<Placed, MeasureError> {
        let Some(landing) = landing else { return Ok(Placed::default()) };
        let (first, leans) = (self.objects.remove(0), self.leans);
        let by = landing.point - first.up_and_foot().1;
        let mut moved = vec![first.put(landing, leans)];
        for mut other in self.objects {
            other.object.position += by;
            let under = other.ground_at(ground, other.up_and_foot().1)?;
            moved.push(under.into_iter().fold(other, |other, under| other.put(under, leans)));
        }
        Ok(Placed { label: "Put on a surface", moved, ..Placed::default() })
    }

    fn dropped(self, ground: &Ground<'_>) -> Result<Placed, MeasureError> {
        let mut placed = Placed { label: "Drop to the ground", ..Placed::default() };
        for standing in self.objects {
            match standing.ground_at(ground, standing.up_and_foot().1)? {
                Some(landing) => placed.moved.push(standing.put(landing, self.leans)),
                None => {
                    placed.shortfall = Some(format!("No surface lies under or over '{}'.", name_of(&standing.object)))
                }
            }
        }
        Ok(placed)
    }

    /// The copies are of each object in turn, round the first.
    fn scattered(self, scatter: Scatter, ground: &Ground<'_>) -> Result<Placed, MeasureError> {
        let (mut random, centre) = (fastrand::Rng::with_seed(self.seed), self.objects[0].up_and_foot().1);
        let radius = scatter.radius_for([DVec3::ZERO, self.objects[0].size()]);
        let footprint = |it: &Standing| (it.up_and_foot().1.xz(), it.size().xz().max_element() / 2.0);
        let (mut taken, mut added): (Vec<_>, _) = (self.objects.iter().map(footprint).collect(), Vec::new());
        for _ in 0..scatter.count * TRIES {
            let mut copy = self.objects[added.len() % self.objects.len()].clone();
            copy.object.scale *= 1.0 + scatter.variety * (2.0 * random.f64() - 1.0);
            let at = centre.xz() + DVec2::from_angle(TAU * random.f64()) * radius * random.f64().sqrt();
            let reach = footprint(&copy).1;
            if taken.iter().any(|&(other, its_reach)| at.distance(other) < reach + its_reach) {
                continue;
            }
            let is_fit = |on: &Landing| !on.is_water && on.normal.y >= scatter.steepest_degrees.to_radians().cos();
            let Some(landing) = copy.ground_at(ground, DVec3::new(at.x, centre.y, at.y))?.filter(is_fit) else {
                continue;
            };
            copy.object.rotation =
                DQuat::from_axis_angle(copy.up_and_foot().0, TAU * random.f64()) * copy.object.rotation;
            if !ground.has_room(&landing, copy.size())? {
                continue;
            }
            added.push(Object { locked: false, ..copy.put(landing, self.leans).object });
            taken.push((at, reach));
            if added.len() == scatter.count as usize {
                break;
            }
        }
        let shortfall = (added.len() < scatter.count as usize).then(|| {
            let found = counted(added.len() as u64, "place");
            format!("Found {found} of {}. A copy needs dry ground that is free, and not too steep.", scatter.count)
        });
        Ok(Placed { label: "Scatter copies", added, shortfall, ..Placed::default() })
    }
}
