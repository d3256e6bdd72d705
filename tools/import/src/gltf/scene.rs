//! Walks the default scene's nodes and places their meshes.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::{Accessor, batches};
use super::buffers::Buffers;
use super::mesh::triangle_count;
use super::pose::Skeleton;
use super::schema::{Document, Instancing, Node, item};
use super::stretch;
use crate::colour::rgba_to_bytes;
use crate::error::{Cause, Result, malformed};
use crate::limits;
use crate::model::{Model, Placement};

/// One of the file's meshes in one pose.
pub(super) struct Posed<'a> {
    pub mesh: usize,
    /// Of its morph targets.
    pub weights: &'a [f64],
    /// What is applied to its vertices in place of its nodes' uneven scale.
    pub stretch: Option<DMat3>,
    /// Its skin, and the transform of its node.
    skin: Option<(usize, DAffine3)>,
}

/// What is drawn of a file.
pub(super) struct Placed<'a> {
    /// In the order of the placements' numbers.
    pub meshes: Vec<Posed<'a>>,
    world_from_nodes: Vec<DAffine3>,
}

impl Placed<'_> {
    pub fn skeleton(&self, buffers: &mut Buffers, posed: &Posed) -> Result<Option<Skeleton>> {
        posed.skin.map(|(skin, unbound)| Skeleton::new(buffers, skin, &self.world_from_nodes, unbound)).transpose()
    }
}

/// Adds the placements.
pub(super) fn place<'a>(document: &'a Document, buffers: &mut Buffers, model: &mut Model) -> Result<Placed<'a>> {
    let mut has_triangles = vec![None; document.meshes.len()];
    let (mut drawn, mut total) = (Vec::new(), 0_u64);
    let (nodes, world_from_nodes) = nodes_with_meshes(document)?;
    // Everything is counted before anything is placed.
    for &(node, mesh, world_from_node) in &nodes {
        let primitives = &item(&document.meshes, mesh, "mesh")?.primitives;
        if has_triangles[mesh].is_none() {
            let counts = primitives.iter().map(|primitive| triangle_count(document, primitive));
            has_triangles[mesh] = Some(counts.collect::<Result<Vec<_>>>()?.iter().any(|&count| count > 0));
        }
        let count = instancing(node).map_or(Ok(1), |instancing| instance_count(document, instancing))?;
        if has_triangles[mesh] == Some(false) {
            model.warn("points and lines are left out".into());
        } else if count > 0 {
            total = total.saturating_add(count);
            limits::INSTANCES.check(total)?;
            drawn.push((node, mesh, world_from_node, count));
        }
    }

    let (mut meshes, mut numbers) = (Vec::new(), HashMap::new());
    let origin = DAffine3::from_translation(document.extensions.origin.center.into());
    for (node, mesh, world_from_node, count) in drawn {
        let described = &document.meshes[mesh];
        let has_joints = || described.primitives.iter().any(|primitive| primitive.attributes.contains_key("JOINTS_0"));
        let skin = node.skin.filter(|_| has_joints());
        let weights = node.weights.as_deref().unwrap_or(&described.weights);
        let weights = &weights[..weights.iter().rposition(|&weight| weight != 0.0).map_or(0, |last| last + 1)];
        let key = (mesh, skin, weights.iter().map(|weight| weight.to_bits()).collect::<Vec<_>>());
        let (skin, mut number) = (skin.map(|skin| (skin, world_from_node)), None);
        // Joints place a skin, and its node does not.
        let world_from_node = origin * if skin.is_some() { DAffine3::IDENTITY } else { world_from_node };
        let name: &str = node.name.as_deref().unwrap_or_default();
        let name: &str = &name[..name.floor_char_boundary(limits::NODE_NAME_BYTES)];
        let mut add = |world_from_mesh: DAffine3, colour: [u8; 4]| {
            if !world_from_mesh.is_finite() {
                return model.warn("instances whose transforms are not finite are left out".into());
            }
            let mesh = *number.get_or_insert_with(|| {
                *numbers.entry(key.clone()).or_insert_with(|| {
                    meshes.push(Posed { mesh, weights, stretch: None, skin });
                    meshes.len() as u32 - 1
                })
            });
            model.placements.push(Placement { name: name.to_owned(), mesh, world_from_mesh, colour });
        };
        match instancing(node) {
            None => add(world_from_node, Placement::default().colour),
            Some(instancing) => for_each_instance(buffers, instancing, count, |node_from_mesh, colour| {
                add(world_from_node * node_from_mesh, colour)
            })?,
        }
    }
    if meshes.is_empty() {
        let only_lines = has_triangles.contains(&Some(false));
        return Err(
            Cause::NoTriangles(if only_lines { ", only points or lines" } else { " in its default scene" }).into()
        );
    }
    let stretches = stretch::take_out(&mut model.placements, meshes.len());
    meshes.iter_mut().zip(stretches).for_each(|(posed, stretch)| posed.stretch = stretch);
    Ok(Placed { meshes, world_from_nodes })
}

/// A node with its mesh and its transform.
type Drawn<'a> = (&'a Node, usize, DAffine3);

/// The visible nodes of the scene that have meshes, depth first, and the transform of every node: a joint may be
/// hidden, or lie outside the scene. A node may be reached only once, which rules out cycles, and trees that double at
/// every level.
fn nodes_with_meshes(document: &Document) -> Result<(Vec<Drawn<'_>>, Vec<DAffine3>)> {
    let count = document.nodes.len();
    let mut is_root = vec![true; count];
    for &child in document.nodes.iter().flat_map(|node| &node.children).filter(|&&child| child < count) {
        is_root[child] = false;
    }
    let all_roots: Vec<_> = (0..count).filter(|&node| is_root[node]).collect();
    let roots = match document.scenes.is_empty() {
        true => &all_roots,
        false => &item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes,
    };
    let (mut found, mut worlds) = (Vec::new(), vec![None; count]);
    for (roots, is_scene) in [(roots, true), (&all_roots, false)] {
        let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, DAffine3::IDENTITY, is_scene)).collect();
        while let Some((index, world_from_parent, is_parent_shown)) = waiting.pop() {
            // What is wrong outside the scene does no harm.
            if !is_scene && worlds.get(index).is_none_or(Option::is_some) {
                continue;
            }
            let node = item(&document.nodes, index, "node")?;
            let parent_from_node = match node.matrix {
                Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
                None => transform(node.translation, node.rotation.unwrap_or_default(), node.scale.unwrap_or([1.0; 3])),
            };
            let world_from_node = world_from_parent * parent_from_node;
            if worlds[index].replace(world_from_node).is_some() {
                return Err(malformed!("node {index} is reached twice: it has two parents, or is part of a cycle"));
            }
            let is_shown = is_parent_shown && node.extensions.visibility.visible != Some(false);
            found.extend(node.mesh.filter(|_| is_shown).map(|mesh| (node, mesh, world_from_node)));
            waiting.extend(node.children.iter().rev().map(|&child| (child, world_from_node, is_shown)));
        }
    }
    Ok((found, worlds.into_iter().map(|world| world.unwrap_or(DAffine3::IDENTITY)).collect()))
}

/// A rotation that is nearly of unit length, as a quantised one is, is used as it stands, which is what other
/// viewers do. Any other is normalised, and a zero one turns nothing.
fn transform(translation: [f64; 3], rotation: [f64; 4], scale: [f64; 3]) -> DAffine3 {
    let rotation = DVec4::from(rotation);
    let is_unit = (rotation.length() - 1.0).abs() < 1e-3;
    let rotation = DQuat::from_vec4(if is_unit { rotation } else { rotation.normalize_or(DVec4::W) });
    DAffine3::from_scale_rotation_translation(DVec3::from(scale), rotation, DVec3::from(translation))
}

fn instancing(node: &Node) -> Option<&Instancing> {
    node.extensions.instancing.as_ref().filter(|instancing| !instancing.attributes.is_empty())
}

fn instance_count(document: &Document, instancing: &Instancing) -> Result<u64> {
    let mut count = None;
    for &accessor in instancing.attributes.values() {
        let own = item(&document.accessors, accessor, "accessor")?.count;
        if *count.get_or_insert(own) != own {
            return Err(malformed!("accessor {accessor} has another count than the other attributes of its instances"));
        }
    }
    Ok(count.unwrap_or(1))
}

fn for_each_instance(
    buffers: &mut Buffers,
    instancing: &Instancing,
    count: u64,
    mut add: impl FnMut(DAffine3, [u8; 4]),
) -> Result<()> {
    let mut open = |name| instancing.attributes.get(name).map(|&index| Accessor::open(buffers, index)).transpose();
    let (translations, rotations, scales) = (open("TRANSLATION")?, open("ROTATION")?, open("SCALE")?);
    let colours = open("_COLOR_0")?.filter(|colours| colours.width >= 3);
    if translations.is_none() && rotations.is_none() && scales.is_none() {
        buffers.count_unstored(count)?;
    }
    for batch in batches(0..count) {
        let read = |accessor: &Option<Accessor>, absent: f64| match accessor {
            Some(accessor) => accessor.read(batch.clone(), |element| element),
            None => Ok(vec![[absent; 4]; (batch.end - batch.start) as usize]),
        };
        let (translations, rotations, scales) =
            (read(&translations, 0.0)?, read(&rotations, 0.0)?, read(&scales, 1.0)?);
        let has_alpha = colours.as_ref().is_some_and(|colours| colours.width == 4);
        for (nth, colour) in read(&colours, 1.0)?.into_iter().enumerate() {
            let ([x, y, z, _], [width, height, depth, _]) = (translations[nth], scales[nth]);
            add(transform([x, y, z], rotations[nth], [width, height, depth]), rgba_to_bytes(colour, has_alpha));
        }
    }
    Ok(())
}
