//! The bounds behind a frame, as boxes and spheres in the world.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use vgeo_container::{Aabb, BvhNode, ClusterRecord, PageId};
use vgeo_frame::{RenderError, Renderer, View};
use vgeo_scene::{Instance, ModelId, World};

use crate::inspect::placed_sphere;

/// Of one kind. More would hide the model, and slow the panels on a software device.
const MOST_FIGURES: usize = 200;
/// Pages whose records are kept between frames, at up to 64 KiB each.
const MOST_PAGES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lines {
    LodSpheres,
    OwnBoxes,
    SubtreeBoxes,
    BvhNodes,
    Cells,
    StuckGroups,
    Frusta,
}

impl Lines {
    /// Each kind with its name and meaning, in the order that they are declared.
    pub const ALL: [(Self, &str, &str); 7] = [
        (Self::LodSpheres, "LOD spheres", "The sphere that each drawn cluster's error is projected from."),
        (Self::OwnBoxes, "Own boxes", "The box round each drawn cluster's own vertices."),
        (Self::SubtreeBoxes, "Subtree boxes", "The box round each drawn cluster and all the finer ones below it."),
        (Self::BvhNodes, "BVH nodes", "The inner nodes, from the root down, of the drawn instances' trees."),
        (Self::Cells, "Cells", "The cells of the spatial hash that hold instances."),
        (Self::StuckGroups, "Stuck groups", "Groups that the builder could not simplify as far as it should."),
        (Self::Frusta, "Frusta", "The scene's cameras and paths, the frozen cameras, and the other half's."),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Whether it comes from the frame, and not from the document.
    pub fn is_traced(self) -> bool {
        self != Self::Frusta
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Figure {
    /// Bits 0, 1 and 2 of a corner's index choose its side along x, y and z.
    Box([DVec3; 8]),
    Sphere(DVec3, f64),
}

impl Figure {
    pub fn between([min, max]: [DVec3; 2]) -> Self {
        Self::placed(&DAffine3::IDENTITY, min, max)
    }

    pub fn of_aabb(world_from_mesh: &DAffine3, aabb: &Aabb) -> Self {
        Self::placed(world_from_mesh, Vec3::from(aabb.min).as_dvec3(), Vec3::from(aabb.max).as_dvec3())
    }

    fn placed(world_from_box: &DAffine3, min: DVec3, max: DVec3) -> Self {
        let corner = |index: usize| DVec3::select([1, 2, 4].map(|bit| index & bit != 0).into(), max, min);
        Self::Box(std::array::from_fn(|index| world_from_box.transform_point3(corner(index))))
    }

    pub fn of_sphere(world_from_mesh: &DAffine3, sphere: vgeo_container::Sphere) -> Self {
        let (centre, radius): (DVec3, f64) = placed_sphere(world_from_mesh, sphere);
        Self::Sphere(centre, radius)
    }

    pub fn centre(&self) -> DVec3 {
        match self {
            Self::Box(corners) => corners[0].midpoint(corners[7]),
            Self::Sphere(centre, _) => *centre,
        }
    }
}

/// Those of one kind that lie nearest the camera's target.
pub struct Figures {
    pub kind: Lines,
    pub shown: Vec<Figure>,
    /// How many there are in all.
    pub total: usize,
}

#[derive(Default)]
pub struct Tracer {
    records: BTreeMap<(ModelId, PageId), Vec<ClusterRecord>>,
}

/// The few whose places lie nearest a point, nearest first.
fn nearest<T>(to: DVec3, all: impl Iterator<Item = T>, place: impl Fn(&T) -> DVec3) -> (Vec<T>, usize) {
    let mut all: Vec<(f64, T)> = all.map(|each| (place(&each).distance_squared(to), each)).collect();
    let total: usize = all.len();
    if total > MOST_FIGURES {
        all.select_nth_unstable_by(MOST_FIGURES, |one, other| one.0.total_cmp(&other.0));
        all.truncate(MOST_FIGURES);
    }
    all.sort_by(|one, other| one.0.total_cmp(&other.0));
    (all.into_iter().map(|(_, each)| each).collect(), total)
}

fn world_from_mesh(instance: &Instance) -> DAffine3 {
    let linear: DMat3 = instance.linear.as_dmat3();
    DAffine3::from_mat3_translation(linear, instance.position)
}

impl Tracer {
    pub fn trace(
        &mut self,
        kinds: &BTreeSet<Lines>,
        renderer: &mut Renderer,
        world: &World,
        view: &View,
    ) -> Result<Vec<Figures>, RenderError> {
        if !kinds.iter().any(|kind| kind.is_traced()) {
            self.records.clear();
            return Ok(Vec::new());
        }
        let target: DVec3 = view.options.camera.target;
        let instance = |index: u32| world.instances().get(index as usize)?.as_ref();
        let cut = renderer.read_cut(view)?;
        let drawn =
            cut.chunk_by(|one, other| one.instance == other.instance).filter_map(|run| instance(run[0].instance));
        let centre = |instance: &&Instance| {
            let mesh =
                world.model(instance.model).map(|container| container.meshes()[instance.mesh as usize].aabb.centre());
            world_from_mesh(instance).transform_point3(mesh.unwrap_or_default().as_dvec3())
        };
        let (instances, _): (Vec<&Instance>, usize) = nearest(target, drawn, centre);

        let mut clusters: Vec<(&Instance, &ClusterRecord)> = Vec::new();
        if kinds.iter().any(|kind| *kind <= Lines::SubtreeBoxes) {
            let pages = cut.iter().filter_map(|drawn| Some((instance(drawn.instance)?.model, drawn.page)));
            self.read_records(world, pages.collect());
            let records = cut.iter().filter_map(|drawn| {
                let instance: &Instance = instance(drawn.instance)?;
                Some((instance, self.records.get(&(instance.model, drawn.page))?.get(usize::from(drawn.cluster))?))
            });
            let place = |(instance, record): &(&Instance, &ClusterRecord)| {
                world_from_mesh(instance).transform_point3(record.aabb.centre().as_dvec3())
            };
            clusters = nearest(target, records, place).0;
        }
        let of_clusters = |figure: fn(&DAffine3, &ClusterRecord) -> Figure| {
            (clusters.iter().map(|(instance, record)| figure(&world_from_mesh(instance), record)).collect(), cut.len())
        };
        let figures = kinds.iter().filter_map(|&kind| {
            let (shown, total): (Vec<Figure>, usize) = match kind {
                Lines::LodSpheres => of_clusters(|placed, record| Figure::of_sphere(placed, record.self_sphere)),
                Lines::OwnBoxes => of_clusters(|placed, record| Figure::of_aabb(placed, &record.aabb)),
                Lines::SubtreeBoxes => of_clusters(|placed, record| Figure::of_aabb(placed, &record.subtree_aabb)),
                Lines::BvhNodes => bvh_nodes(world, &instances),
                Lines::Cells => cells(world, target),
                Lines::StuckGroups => nearest(target, stuck_groups(world, &instances), Figure::centre),
                Lines::Frusta => return None,
            };
            Some(Figures { kind, shown, total })
        });
        Ok(figures.collect())
    }

    /// A page that cannot be read is left out; the renderer reports it when it next needs it.
    fn read_records(&mut self, world: &World, wanted: BTreeSet<(ModelId, PageId)>) {
        // A tile's id may have gone to another tile.
        self.records.retain(|(model, _), _| !world.is_generated(*model));
        if self.records.len() > MOST_PAGES {
            self.records.retain(|page, _| wanted.contains(page));
        }
        for (model, container) in world.models() {
            let missing = wanted.iter().filter(|page| page.0 == model && !self.records.contains_key(page));
            let pages: Vec<PageId> = missing.map(|page| page.1).collect();
            for page in container.read_pages(&pages).into_iter().flatten() {
                self.records.insert((model, page.header().id), page.clusters().to_vec());
            }
        }
    }
}

/// Breadth first through all the trees at once, so that the limit cuts off the smallest nodes.
fn bvh_nodes(world: &World, instances: &[&Instance]) -> (Vec<Figure>, usize) {
    let roots = instances.iter().filter_map(|instance| {
        let container = world.model(instance.model)?;
        Some((*instance, container.nodes(), container.meshes()[instance.mesh as usize].bvh_root))
    });
    let mut queue: VecDeque<(&Instance, &[BvhNode], u32)> = roots.collect();
    let (mut shown, mut total): (Vec<Figure>, usize) = (Vec::new(), 0);
    while let Some((instance, nodes, index)) = queue.pop_front() {
        let node: &BvhNode = &nodes[index as usize];
        total += 1;
        if shown.len() < MOST_FIGURES {
            shown.push(Figure::of_aabb(&world_from_mesh(instance), &node.aabb));
        }
        let children = node.link..node.link + u32::from(node.count_or_group);
        let inner = children.filter(|&child| nodes[child as usize].count_or_group & BvhNode::LEAF == 0);
        queue.extend(inner.map(|child| (instance, nodes, child)));
    }
    (shown, total)
}

fn cells(world: &World, target: DVec3) -> (Vec<Figure>, usize) {
    let used = world.blocks().iter().filter(|block| !block.members().is_empty());
    let cells: BTreeMap<[u64; 4], [DVec3; 2]> = used
        .map(|block| {
            let [x, y, z]: [u64; 3] = block.origin.to_array().map(f64::to_bits);
            ([x, y, z, block.cell_size().to_bits()], [-0.5, 0.5].map(|side| block.origin + side * block.cell_size()))
        })
        .collect();
    nearest(target, cells.into_values().map(Figure::between), Figure::centre)
}

fn stuck_groups<'a>(world: &'a World, instances: &'a [&Instance]) -> impl Iterator<Item = Figure> + 'a {
    instances.iter().flat_map(move |instance| {
        let all = world.model(instance.model).into_iter().flat_map(|container| &container.summary().stuck);
        let own = all.filter(move |stuck| stuck.mesh == instance.mesh);
        own.map(move |stuck| Figure::of_sphere(&world_from_mesh(instance), stuck.sphere))
    })
}
