//! A renderer with a world and a view, which fails its test on any validation message.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use fastrand::Rng;
use glam::{DQuat, DVec3};
use vgeo_container::{Container, Geometry, PageId};
use vgeo_frame::{Counters, DrawnCluster, Renderer, View, ViewOptions};
use vgeo_gpu::{Gpu, GpuOptions};
use vgeo_scene::{Camera, Model, ModelId, Object, ObjectId, Projection, World};

pub const PATIENCE: Duration = Duration::from_secs(120);
/// Settings that select the root. Off the axis, a sphere as wide as a root's counts as reaching the eye.
pub const COARSEST: &str = "lod.threshold=10000 lod.off_axis=off";

/// What a rig starts with, so that a pixel's colour follows from its own surface.
pub const NO_EFFECTS: &str = "shade.shadows=off shade.ambient_occlusion=off";

pub struct Rig {
    pub world: World,
    pub view: View,
    pub renderer: Renderer,
    pub gpu: Gpu,
}

impl Rig {
    pub fn new() -> Self {
        Self::on(|_| {})
    }

    pub fn on(edit: impl FnOnce(&mut GpuOptions)) -> Self {
        let mut options = GpuOptions::default();
        options.validate = true;
        edit(&mut options);
        let gpu = Gpu::new(&options).unwrap();
        let view = View::new(ViewOptions::new(from([0.0, 0.0, 3.0]), [256, 160]));
        let mut rig = Self { world: World::new(), view, renderer: Renderer::new(&gpu).unwrap(), gpu };
        // `tools/gpu-check` runs the tests again for each path that a device has.
        rig.set("stream.slots=256")
            .set("far.instances=0")
            .set(NO_EFFECTS)
            .set(&std::env::var("VGEO_TEST_SETTINGS").unwrap_or_default());
        rig
    }

    pub fn with(container: &(impl Clone + Into<Model>)) -> Self {
        let mut rig = Self::new();
        rig.add(container, |_| {});
        rig
    }

    pub fn model(&mut self, model: &(impl Clone + Into<Model>)) -> ModelId {
        let model = model.clone().into();
        let known = self.world.kinds().find(|&(_, known)| *known == model).map(|(id, _)| id);
        known.unwrap_or_else(|| self.world.add_model(model))
    }

    pub fn add(&mut self, container: &(impl Clone + Into<Model>), edit: impl FnOnce(&mut Object)) -> ObjectId {
        let mut object = Object::new(self.model(container));
        edit(&mut object);
        self.world.add(object).unwrap()
    }

    pub fn edit(&mut self, id: ObjectId, edit: impl FnOnce(&mut Object)) {
        let mut object = self.world.object(id).unwrap().clone();
        edit(&mut object);
        self.world.replace(id, object).unwrap();
    }

    /// Takes `KEY=VALUE` pairs with spaces between them.
    pub fn set(&mut self, pairs: &str) -> &mut Self {
        set(&mut self.view.options, pairs);
        self
    }

    pub fn look(&mut self, camera: Camera) -> &mut Self {
        self.view.options.camera = camera;
        self
    }

    pub fn try_settle(&mut self) -> bool {
        self.renderer.settle(&mut self.world, &mut [&mut self.view], PATIENCE).unwrap().settled
    }

    pub fn settle(&mut self) -> &mut Self {
        assert!(self.try_settle(), "{:?} {:?}", self.view.report(), self.renderer.messages());
        self
    }

    /// One frame, whatever has arrived.
    pub fn frame(&mut self) -> &mut Self {
        self.renderer.render(&mut self.world, &mut [&mut self.view]).unwrap();
        self.renderer.finish(&mut [&mut self.view]).unwrap();
        self
    }

    /// One frame of this view and another.
    pub fn frame_with(&mut self, other: &mut View) {
        self.renderer.render(&mut self.world, &mut [&mut self.view, other]).unwrap();
        self.renderer.finish(&mut [&mut self.view, other]).unwrap();
    }

    /// Loads every page, for good.
    pub fn pin_all(&mut self) -> &mut Self {
        let mut overrides = self.world.global_overrides().clone();
        overrides.pinned = Some(true);
        self.world.set_global_overrides(overrides).unwrap();
        self.settle()
    }

    pub fn counters(&self) -> Counters {
        self.view.report().counters
    }

    pub fn depth(&mut self) -> Vec<f32> {
        self.renderer.read_depth(&self.view).unwrap()
    }

    pub fn picture(&mut self) -> Vec<[u8; 4]> {
        bytemuck::cast_slice(&self.renderer.read_picture(&self.view).unwrap()).to_vec()
    }

    pub fn cut(&mut self) -> Vec<DrawnCluster> {
        self.renderer.read_cut(&self.view).unwrap()
    }

    pub fn resident(&self) -> BTreeSet<(ModelId, PageId)> {
        self.renderer.slots().flatten().map(|page| (page.model, page.page)).collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.renderer.finish(&mut []).unwrap();
            assert_eq!(self.gpu.validation_messages(), [""; 0]);
        }
    }
}

pub fn set(options: &mut ViewOptions, pairs: &str) {
    for (key, value) in pairs.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        options.settings.set(key, value).unwrap();
    }
}

/// Looks at the origin.
pub fn from(eye: [f64; 3]) -> Camera {
    Camera::looking_at(eye.into(), DVec3::ZERO)
}

pub fn in_cube(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

pub fn any_turn(rng: &mut Rng) -> DQuat {
    DQuat::from_scaled_axis(in_cube(rng) * 3.0)
}

/// From inside a scene of this radius, from its edge or from afar; one in five is orthographic.
pub fn any_camera(rng: &mut Rng, radius: f64) -> Camera {
    let eye = in_cube(rng).normalize() * radius * (0.6 + 4.0 * rng.f64().powi(3));
    let projection = match rng.u8(..5) {
        0 => Projection::Orthographic { height: radius * (0.2 + 2.0 * rng.f64()) },
        _ => Projection::Perspective { fov_degrees: 15.0 + 90.0 * rng.f64() },
    };
    Camera { projection, ..Camera::looking_at(eye, in_cube(rng) * radius * 0.8) }
}

pub fn differing<T: PartialEq>(one: &[T], other: &[T]) -> usize {
    assert_eq!(one.len(), other.len());
    one.iter().zip(other).filter(|(one, other)| one != other).count()
}

pub fn covered(depth: &[f32]) -> usize {
    depth.iter().filter(|&&depth| depth > 0.0).count()
}

/// Every cluster of a container, decoded.
pub struct Decoded(pub BTreeMap<(PageId, u16), Geometry>);

impl Decoded {
    pub fn new(container: &Container) -> Self {
        let pages = (0..container.page_count()).map(|id| (PageId(id), container.read_page(PageId(id)).unwrap()));
        let clusters = pages
            .flat_map(|(id, page)| (0..page.clusters().len()).map(move |nth| ((id, nth as u16), page.geometry(nth))));
        Self(clusters.collect())
    }

    /// Of a closed mesh's cut: each edge is walked as often one way as the other, so there is no hole, and the cut
    /// encloses about the mesh's volume, so it is not there twice.
    pub fn assert_closed(&self, cut: &[DrawnCluster], volume: f64) {
        let mut edges = HashMap::new();
        let mut enclosed = 0.0;
        for geometry in cut.iter().map(|drawn| &self.0[&(drawn.page, drawn.cluster)]) {
            for triangle in &geometry.triangles {
                let corners = triangle.map(|corner| geometry.position(corner.into()));
                enclosed += f64::from(corners[0].dot(corners[1].cross(corners[2]))) / 6.0;
                let keys = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
                for (from, to) in [(keys[0], keys[1]), (keys[1], keys[2]), (keys[2], keys[0])] {
                    *edges.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
                }
            }
        }
        assert_eq!(edges.values().filter(|&&balance| balance != 0).count(), 0, "open edges");
        assert!((0.75..1.1).contains(&(enclosed / volume)), "{enclosed} against {volume}");
        assert!(cut.windows(2).all(|pair| (pair[0].page, pair[0].cluster) != (pair[1].page, pair[1].cluster)));
    }
}
