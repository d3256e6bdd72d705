//! From a pixel, an object or a cluster to the chains that tell of it.

use std::collections::BTreeMap;

use glam::DVec3;
use vgeo_container::{BvhNode, ClusterRecord, Page, PageId};
use vgeo_frame::{Pick, Question};
use vgeo_scene::surface::{corners, finest_groups, hit, instances_along, placed, triangles_of};
use vgeo_scene::{Instance, Mode, ObjectId};

use super::chain::{Link, lineage};
use super::sentences::rounded;
use super::{Chain, Explanation, Frame, outcome};
use crate::{ClusterOfInstance, MeasureError};

/// Instances along a pixel's ray that are explained, besides the one that is seen.
const ALONG_RAY: usize = 4;

impl Frame<'_> {
    pub(super) fn cluster(&mut self, cluster: ClusterOfInstance) -> Result<Explanation, MeasureError> {
        let chain: Chain = self.chain_of(cluster)?;
        Ok(Explanation {
            summary: format!("{} is {}.", chain.title, chain.outcome()),
            drawn: chain.verdict == "drawn",
            chains: vec![chain],
        })
    }

    pub(super) fn pixel(&mut self, [x, y]: [u32; 2]) -> Result<Explanation, MeasureError> {
        let options = &self.view.options;
        let [width, height]: [u32; 2] = options.size;
        if x >= width || y >= height {
            return Err(MeasureError::Impossible(format!("pixel {x},{y} is outside a picture of {width}x{height}")));
        }
        let pick: Option<Pick> = self.renderer.pick(self.view, [x, y])?;
        let mut found: Vec<(f64, Chain)> = Vec::new();
        if let Some(Pick { cluster, depth, .. }) = pick {
            found.push((depth.into(), self.chain_of((cluster.instance, cluster.page, cluster.cluster))?));
        }
        let part = pick.map(|pick| self.part_named(pick)).transpose()?.flatten();
        let seen: Option<String> = found.first().map(|(depth, chain)| {
            let culled: String =
                if chain.verdict == "drawn" { String::new() } else { format!(", which is {}", chain.outcome()) };
            let part = part.map(|name| format!("the part '{}' of ", name.escape_debug())).unwrap_or_default();
            format!("shows {part}{} at depth {}{culled}", chain.title, rounded(*depth as f32))
        });
        let (origin, direction) = options.camera.ray(options.size, [x, y].map(|at| f64::from(at) + 0.5));
        let mut others: usize = 0;
        for (_, index, _) in instances_along(self.world, origin, direction) {
            let Some((depth, leaf, point)) = self.first_leaf(index, origin, direction)? else { continue };
            let chain: Chain = self.chain_at(index, leaf, point)?;
            // Where the instance that is seen is met in a drawn cluster, that is the one seen, or its neighbour.
            if !matches!(chain.verdict, "drawn" | "far") || pick.is_none_or(|pick| pick.cluster.instance != index) {
                others += 1;
                found.extend(found.iter().all(|(_, known)| known.cluster != chain.cluster).then_some((depth, chain)));
            }
            if others == ALONG_RAY {
                break;
            }
        }
        found.sort_by(|one, other| one.0.total_cmp(&other.0));
        let front: f64 = pick.filter(|_| options.mode != Mode::Culled).map_or(f64::INFINITY, |pick| pick.depth.into());
        let lost = found.iter().find(|(depth, chain)| *depth < front && !matches!(chain.verdict, "drawn" | "far"));
        let lost = lost.map(|(depth, chain)| {
            format!(" At depth {} its ray meets {}, which is {}.", rounded(*depth as f32), chain.title, chain.outcome())
        });
        let summary: String =
            format!("Pixel {x},{y} {}.{}", seen.unwrap_or("shows the backdrop".into()), lost.unwrap_or_default());
        Ok(Explanation { summary, drawn: pick.is_some(), chains: found.into_iter().map(|(_, chain)| chain).collect() })
    }

    /// The name of the part that was picked, if it has one and its model has others.
    fn part_named(&self, Pick { cluster, triangle, .. }: Pick) -> Result<Option<String>, MeasureError> {
        let (instance, container) = self.instance(cluster.instance)?;
        if instance.in_terrain.is_some() || container.part_count() < 2 {
            return Ok(None);
        }
        let part =
            container.part_at(instance.placement, &container.read_page(cluster.page)?, cluster.cluster, triangle);
        Ok(part.map(|part| container.part(part).name.to_owned()).filter(|name| !name.is_empty()))
    }

    pub(super) fn objects(&mut self, objects: &[ObjectId]) -> Result<Explanation, MeasureError> {
        let indices: Vec<u32> = objects.iter().flat_map(|&object| self.world.instances_of(object)).copied().collect();
        // For each verdict, how many instances had it, and the first.
        let mut fared: BTreeMap<&str, (usize, u32)> = BTreeMap::new();
        for some in indices.chunks(1 << 16) {
            let questions: Vec<Question> =
                some.iter().map(|&instance| Question { instance, ..Question::default() }).collect();
            for (&index, answer) in some.iter().zip(self.ask(&questions)?) {
                let tests: [(&str, bool); 7] = [
                    ("drawn", self.cut.binary_search_by_key(&index, |drawn| drawn.instance).is_ok()),
                    ("mask", answer.masked),
                    ("distance", answer.range.is_some_and(|(_, is_within)| !is_within)),
                    ("frustum", answer.instance_frustum.is_some_and(|clearance| clearance.outside)),
                    ("horizon", answer.below_horizon),
                    ("far", answer.far),
                    ("occlusion", answer.instance_occlusion.is_some_and(|occlusion| occlusion.hidden)),
                ];
                let verdict: &str =
                    tests.into_iter().find(|(_, holds)| *holds).map_or("clusters", |(verdict, _)| verdict);
                fared.entry(verdict).or_insert((0, index)).0 += 1;
            }
        }
        let chains: Vec<Chain> =
            fared.values().map(|&(_, index)| self.typical_chain(index)).collect::<Result<_, _>>()?;
        let words = |verdict: &str| if verdict == "clusters" { "culled cluster by cluster" } else { outcome(verdict) };
        let counts: Vec<String> =
            fared.iter().map(|(verdict, (count, _))| format!("{count} {}", words(verdict))).collect();
        let name: &str =
            objects.first().and_then(|&object| self.world.object(object)).map_or("", |object| &object.name);
        let summary: String = match &chains[..] {
            [] => format!("'{name}' is not drawn, as its source is missing."),
            [only] if indices.len() == 1 => format!("'{name}' is {}.", only.outcome()),
            _ => format!("'{name}' has {} instances: {}.", indices.len(), counts.join(", ")),
        };
        Ok(Explanation { summary, drawn: fared.contains_key("drawn") || fared.contains_key("far"), chains })
    }

    fn chain_of(&mut self, (index, page, cluster): ClusterOfInstance) -> Result<Chain, MeasureError> {
        let (instance, container) = self.instance(index)?;
        let absent =
            || MeasureError::Impossible(format!("page {} has no cluster {cluster} of instance {index}", page.0));
        let link: Link = Link::new(&container.read_page(page)?, instance.mesh, cluster).ok_or_else(absent)?;
        self.chain(index, &lineage(container, instance.mesh, link, link.centre())?)
    }

    /// Of the cluster that the threshold chooses above a leaf, near a point of the mesh.
    fn chain_at(&mut self, index: u32, leaf: Link, near: DVec3) -> Result<Chain, MeasureError> {
        let (instance, container) = self.instance(index)?;
        let links: Vec<Link> = lineage(container, instance.mesh, leaf, near)?;
        let from_cut: &[Link] = self.at_cut(index, &links)?;
        self.chain(index, from_cut)
    }

    /// Of a drawn cluster of an instance, a clamped one if there is any; or else of the one nearest the line of sight.
    fn typical_chain(&mut self, index: u32) -> Result<Chain, MeasureError> {
        if let Some(&drawn) = self.cut.iter().filter(|drawn| drawn.instance == index).min_by_key(|drawn| !drawn.clamped)
        {
            return self.chain_of((index, drawn.page, drawn.cluster));
        }
        let (instance, container) = self.instance(index)?;
        let (world_from_mesh, options) = (placed(self.world, instance).1, &self.view.options);
        let camera = options.cull_camera.unwrap_or(options.camera);
        let centrality = |leaf: &&BvhNode| {
            let [min, max] = corners(&leaf.aabb);
            (world_from_mesh.transform_point3(min.midpoint(max)) - camera.eye)
                .normalize_or_zero()
                .dot(camera.target - camera.eye)
        };
        let central = finest_groups(container, instance.mesh)
            .into_iter()
            .max_by(|one, other| centrality(one).total_cmp(&centrality(other)));
        let leaf: Option<Link> = central
            .map(|group| self.leaves(instance, group))
            .transpose()?
            .and_then(|(_, leaves)| leaves.first().copied());
        let leaf: Link = leaf.ok_or_else(|| MeasureError::Impossible(format!("instance {index} has no triangles")))?;
        self.chain_at(index, leaf, leaf.centre())
    }

    fn leaves(&self, instance: &Instance, group: &BvhNode) -> Result<(Page, Vec<Link>), MeasureError> {
        let page: Page = placed(self.world, instance).0.read_page(PageId(group.link))?;
        let clusters = page.groups()[usize::from(group.count_or_group & !BvhNode::LEAF)].clusters();
        let leaves = clusters.filter(|&cluster| page.clusters()[cluster].child_ref == ClusterRecord::LEAF);
        let leaves: Vec<Link> = leaves.filter_map(|cluster| Link::new(&page, instance.mesh, cluster as u16)).collect();
        Ok((page, leaves))
    }

    /// Where a ray first meets an instance's finest triangles: the depth, the leaf, and the point in the mesh.
    fn first_leaf(
        &self,
        index: u32,
        origin: DVec3,
        direction: DVec3,
    ) -> Result<Option<(f64, Link, DVec3)>, MeasureError> {
        let (instance, container) = self.instance(index)?;
        let inverse = placed(self.world, instance).1.matrix3.inverse();
        let (origin, direction): (DVec3, DVec3) = (inverse * (origin - instance.position), inverse * direction);
        let mut first: Option<(f64, Link, DVec3)> = None;
        // Groups are found by their spheres, so that a box that is wrong cannot hide the fault that it causes.
        let crosses = |group: &&BvhNode| {
            let offset: DVec3 = glam::Vec3::from(group.sphere.centre).as_dvec3() - origin;
            offset.reject_from(direction).length() <= f64::from(group.sphere.radius) * 1.0001
        };
        for group in finest_groups(container, instance.mesh).into_iter().filter(crosses) {
            // A page that cannot be read hides only its own triangles from the search.
            let Ok((page, leaves)) = self.leaves(instance, group) else { continue };
            for leaf in leaves {
                let depth: f64 = triangles_of(&page, leaf.index.into(), &|part| self.world.shows(instance, part))
                    .map(|each| hit(&each, origin, direction))
                    .fold(f64::INFINITY, f64::min);
                if depth < first.map_or(f64::INFINITY, |(nearest, ..)| nearest) {
                    first = Some((depth, leaf, origin + direction * depth));
                }
            }
        }
        Ok(first)
    }
}
