//! The questions that the cut asked on its way to one cluster.

use glam::DVec3;
use vgeo_container::{BvhNode, ClusterRecord, Container, Page, PageId};
use vgeo_frame::{Answer, DrawnCluster, Question};
use vgeo_scene::surface::{children, corners, squared_from_origin, triangles_of};
use vgeo_scene::{Instance, Metric, Mode, TerrainPart, Traversal};

use super::sentences::About;
use super::{Chain, Decision, Frame};
use crate::{ClusterOfInstance, MeasureError};

/// A cluster, with what its page says of it.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub page: PageId,
    pub index: u16,
    group: u16,
    level: u16,
    record: ClusterRecord,
    child_page: Option<PageId>,
}

impl Link {
    /// `None` if the page has no such cluster of this mesh.
    pub fn new(page: &Page, mesh: u32, index: u16) -> Option<Self> {
        let mut groups = (0..).zip(page.groups()).filter(|(_, group)| group.mesh == mesh);
        let (group, found) = groups.find(|(_, group)| group.clusters().contains(&index.into()))?;
        let record: ClusterRecord = page.clusters()[usize::from(index)];
        let child_page: Option<PageId> = page.child_of(&record).map(|(child, _)| child);
        Some(Self { page: page.header().id, index, group, level: found.level, record, child_page })
    }

    pub fn centre(&self) -> DVec3 {
        let [min, max] = corners(&self.record.aabb);
        min.midpoint(max)
    }

    fn name(&self) -> String {
        format!("page {}, cluster {}", self.page.0, self.index)
    }
}

/// A cluster, its parent that is nearest to a point of the mesh, and so on up to a root.
pub(super) fn lineage(container: &Container, mesh: u32, first: Link, near: DVec3) -> Result<Vec<Link>, MeasureError> {
    let mut links: Vec<Link> = vec![first];
    loop {
        let Link { page, group, .. } = links[links.len() - 1];
        let (page, mut parents): (Page, Vec<(f64, Link)>) = (container.read_page(page)?, Vec::new());
        for run in
            page.parents()[page.groups()[usize::from(group)].parents()].chunk_by(|one, other| one.page == other.page)
        {
            let above: Page = container.read_page(run[0].page)?;
            for link in run.iter().filter_map(|parent| Link::new(&above, mesh, parent.cluster)) {
                let squares = triangles_of(&above, link.index.into(), &|_| true)
                    .map(|each| squared_from_origin(each.map(|at| at - near)));
                parents.push((squares.fold(f64::MAX, f64::min), link));
            }
        }
        let nearest: Option<Link> =
            parents.into_iter().min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, link)| link);
        // Levels rise towards a root in a sound container, and this keeps any other from leading round in a ring.
        match nearest.filter(|parent| parent.level > links[links.len() - 1].level) {
            Some(parent) => links.push(parent),
            None => return Ok(links),
        }
    }
}

/// The nodes below a BVH's root that lead to a group, the leaf last.
fn nodes_to<'a>(container: &'a Container, node: &BvhNode, link: &Link) -> Option<Vec<&'a BvhNode>> {
    children(container, node).iter().find_map(|child| {
        let is_it: bool = (child.link, child.count_or_group) == (link.page.0, link.group | BvhNode::LEAF);
        let below: Vec<&BvhNode> = if is_it { Vec::new() } else { nodes_to(container, child, link)? };
        Some([vec![child], below].concat())
    })
}

impl<'a> Frame<'a> {
    pub(super) fn instance(&self, index: u32) -> Result<(&'a Instance, &'a Container), MeasureError> {
        let instance: Option<&Instance> = self.world.instances().get(index as usize).and_then(Option::as_ref);
        let found = instance.and_then(|instance| Some((instance, &**self.world.model(instance.model)?)));
        found.ok_or_else(|| MeasureError::Impossible(format!("there is no instance {index}")))
    }

    pub(super) fn ask(&mut self, questions: &[Question]) -> Result<Vec<Answer>, MeasureError> {
        Ok(self.renderer.probe(self.world, self.view, questions)?)
    }

    pub(super) fn of_instance(&self, index: u32, instance: &Instance, answer: &Answer) -> Vec<Decision> {
        let about = About("instance", format!("instance {index}"));
        about.instance(answer, self.world.rules(instance.object), self.view.options.category_mask)
    }

    fn by_metric(&self, appearance: f32, distance: f32) -> f32 {
        if self.view.options.settings.lod_metric == Metric::Distance { distance } else { appearance }
    }

    /// About a cluster's own error and bounds, and about its parents' error.
    fn questions(&self, instance: u32, Link { record: it, .. }: &Link) -> [Question; 2] {
        let error: f32 = self.by_metric(it.self_error, it.self_distance);
        let own = Question { instance, sphere: it.self_sphere, aabb: it.aabb, error, cone: Some(it.normal_cone) };
        [own, Question { sphere: it.parent_sphere, error: self.by_metric(it.parent_error, it.parent_distance), ..own }]
    }

    /// The part of a lineage from the cluster at which the cut would stop, were nothing culled.
    pub(super) fn at_cut<'links>(&mut self, index: u32, links: &'links [Link]) -> Result<&'links [Link], MeasureError> {
        let questions: Vec<Question> = links.iter().map(|link| self.questions(index, link)[1]).collect();
        let (answers, model) = (self.ask(&questions)?, self.instance(index)?.0.model);
        let is_reached =
            |(link, parents): (&Link, &Answer)| parents.too_coarse && self.resident.contains(&(model, link.page));
        let wanted: usize = answers.iter().position(|parents| parents.too_coarse).unwrap_or(links.len() - 1);
        let reached: usize = links.iter().zip(&answers).position(is_reached).unwrap_or(wanted);
        // What is culled asks for no page, so a coarser cluster stands for it only if that one was drawn.
        let is_drawn: bool = self.drawn((index, links[reached].page, links[reached].index)).is_some();
        Ok(&links[if is_drawn { reached } else { wanted }..])
    }

    fn drawn(&self, cluster: ClusterOfInstance) -> Option<DrawnCluster> {
        let at = self.cut.binary_search_by_key(&cluster, |drawn| (drawn.instance, drawn.page, drawn.cluster));
        at.ok().map(|at| self.cut[at])
    }

    /// The decisions about the first cluster of a lineage.
    pub(super) fn chain(&mut self, index: u32, links: &[Link]) -> Result<Chain, MeasureError> {
        let ((instance, container), link) = (self.instance(index)?, &links[0]);
        let (cluster, threshold) = ((index, link.page, link.index), self.view.report().threshold_used);
        let drawn: Option<DrawnCluster> = self.drawn(cluster);
        let [own, parents]: [Answer; 2] = self.ask(&self.questions(index, link))?.try_into().expect("two were asked");
        let about = About("cluster", link.name());

        let mut decisions: Vec<Decision> = self.of_instance(index, instance, &own);
        // The `culled` mode walks on through what it would cull, to show it.
        if self.view.options.mode == Mode::Culled {
            decisions.retain(|decision| matches!(decision.test, "mask" | "distance" | "horizon"));
        }
        if links.len() > 1 {
            let then: &str =
                if parents.too_coarse { "they give way to it" } else { "a coarser cluster is drawn instead" };
            decisions.push(about.error("its parents' error", &parents, threshold, (parents.too_coarse, then)));
        }
        if self.view.options.mode != Mode::Culled {
            decisions.extend(self.way_down(index, links, drawn.is_some())?);
        }
        let is_missing = |page: &PageId| !self.resident.contains(&(instance.model, *page));
        if is_missing(&link.page) {
            decisions.push(about.missing(link.page, false, "it cannot be drawn yet"));
        }
        let lacking: Option<PageId> = link.child_page.filter(|page| own.too_coarse && is_missing(page));
        let outcome: (bool, &str) = match (link.child_page, own.too_coarse) {
            (None, _) => (true, "it is drawn as the source has it"),
            (_, false) => (true, "it is fine enough"),
            (_, true) if lacking.is_some() => (true, "its children should be drawn"),
            (_, true) => (false, "its children are drawn instead"),
        };
        decisions.push(about.error("its own error", &own, threshold, outcome));
        decisions
            .extend(lacking.map(|page| about.missing(page, true, "it is clamped, and stands in for its children")));
        decisions.extend(about.culls(&own, !container.materials()[usize::from(link.record.material)].two_sided));

        let failed: Option<usize> = decisions.iter().position(|decision| !decision.passed).filter(|_| drawn.is_none());
        decisions.truncate(failed.map_or(usize::MAX, |failed| failed + 1));
        let verdict: &str =
            if drawn.is_some() { "drawn" } else { failed.map_or("unexplained", |at| decisions[at].test) };
        let object: String = self.world.object(instance.object).map(|object| object.name.clone()).unwrap_or_default();
        let late: &str = if drawn.is_some_and(|drawn| drawn.late) { ", second phase" } else { "" };
        let title: String = match instance.in_terrain {
            Some(TerrainPart::Tile { .. }) => {
                format!("'{object}', {} (instance {index}, {}{late})", container.name(), link.name())
            }
            _ => format!("'{object}', instance {index}, {} (level {}{late})", link.name(), link.level),
        };
        Ok(Chain { title, object, cluster, verdict, decisions })
    }

    /// The culls of the traversal: those of the first subtree that failed one, or else of the last.
    fn way_down(&mut self, index: u32, links: &[Link], is_drawn: bool) -> Result<Vec<Decision>, MeasureError> {
        let (instance, container) = self.instance(index)?;
        let question = |sphere, aabb| Question { instance: index, sphere, aabb, ..Question::default() };
        let steps: Vec<(About, Question)> = if self.view.options.settings.cut_traversal == Traversal::Bvh {
            let root: &BvhNode = &container.nodes()[container.meshes()[instance.mesh as usize].bvh_root as usize];
            let nodes: Vec<&BvhNode> = nodes_to(container, root, &links[0]).unwrap_or_default();
            let name = |depth: usize| format!("BVH node {depth} of {} on the way to it", nodes.len());
            (1..)
                .zip(&nodes)
                .map(|(depth, node)| (About("node", name(depth)), question(node.sphere, node.aabb)))
                .collect()
        } else {
            let step = |link: &Link| {
                (
                    About("ancestor", format!("the subtree of {}", link.name())),
                    question(link.record.self_sphere, link.record.subtree_aabb),
                )
            };
            links[1..].iter().rev().map(step).collect()
        };
        let answers: Vec<Answer> = self.ask(&steps.iter().map(|(_, question)| *question).collect::<Vec<Question>>())?;
        let mut all = steps.iter().zip(&answers).map(|((about, _), answer)| about.culls(answer, false));
        let passes = |decisions: &Vec<Decision>| decisions.iter().all(|decision| decision.passed);
        // A group has several parents, and one that was drawn may have been reached through another.
        let last: Option<Vec<Decision>> = all.clone().next_back().filter(|last| !is_drawn || passes(last));
        Ok(all.find(|decisions| !is_drawn && !passes(decisions)).or(last).unwrap_or_default())
    }
}
