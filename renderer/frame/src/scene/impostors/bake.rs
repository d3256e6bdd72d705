//! Draws a mesh's root, or a cut just under it, from all round, into pictures that name its triangles.
//! `shaders/far/impostor.glsl` reads them.

use glam::{Vec2, Vec3, Vec3Swizzles};
use vgeo_container::{Alpha, ClusterRecord, Container, Geometry, MAX_CLUSTER_TRIANGLES, Material, Mesh, Page};
use vgeo_scene::Settings;
use vgeo_shaders::constants::{SPRITE_SIDE, SPRITE_VIEWS};
use vgeo_shaders::layout::Impostor;

use super::mask::Mask;

const SIDE: usize = SPRITE_SIDE as usize;
/// A flat mesh gets a box this thick, as a part of its diagonal.
const THINNEST: f32 = 1e-3;
/// An impostor spans at most this many times its root's clusters, since each that is drawn takes an entry for all of them.
const MOST_GROWTH: usize = 4;

struct Cluster {
    /// Counted from the impostor's first.
    nth: usize,
    geometry: Geometry,
    /// In the space where the mesh's box runs from -1 to 1.
    points: Vec<Vec3>,
    two_sided: bool,
    mask: Option<Mask>,
}

/// `None` for a mesh with a blended material, which one sample cannot stand for, or whose root cannot be read.
pub(super) fn bake(container: &Container, mesh: u32) -> Option<(Impostor, Vec<u32>)> {
    let Mesh { aabb, root_page, root_group, .. } = &container.meshes()[mesh as usize];
    let page: Page = container.read_page(*root_page).ok()?;
    let size: Vec3 = Vec3::from(aabb.max) - Vec3::from(aabb.min);
    let (centre, shrink): (Vec3, Vec3) = (aabb.centre(), 2.0 / size.max(Vec3::splat(size.length() * THINNEST)));
    // Views share it, whatever their settings, so it is made for the usual size.
    let cut = fine_enough(&page, *root_group, size.length() / Settings::default().far_size);
    let (&first, &last) = cut.first().zip(cut.last())?;
    let cluster = |index: usize| {
        let material: &Material = &container.materials()[usize::from(page.clusters()[index].material)];
        let geometry: Geometry = page.geometry(index);
        let points = (0..geometry.positions.len()).map(|vertex| (geometry.position(vertex) - centre) * shrink);
        let mask: Option<Mask> = match material.alpha {
            Alpha::Opaque => None,
            Alpha::Mask(cutoff) => Some(Mask::read(container, material, cutoff)?),
            Alpha::Blend => return None,
        };
        Some(Cluster { nth: index - first, points: points.collect(), geometry, two_sided: material.two_sided, mask })
    };
    let clusters: Vec<Cluster> =
        cut.iter().copied().map(cluster).collect::<Option<_>>().filter(|_| shrink.is_finite())?;

    let views: usize = SPRITE_VIEWS as usize;
    let mut texels: Vec<u32> = vec![0; 6 * views * views * SIDE * SIDE];
    for (sprite, picture) in texels.chunks_mut(SIDE * SIDE).enumerate() {
        let slopes = Vec2::new((sprite % views) as f32, (sprite / views % views) as f32) / (views / 2) as f32 - 1.0;
        draw(&clusters, sprite / (views * views), slopes, picture);
    }
    let impostor = Impostor {
        first_texel: 0,
        span: size.length(),
        error: cut.iter().map(|&it| error_of(&page.clusters()[it])).fold(0.0, f32::max),
        centre: centre.into(),
        shrink: shrink.into(),
        first_cluster: first as u32,
        clusters: (last + 1 - first) as u32,
    };
    Some((impostor, texels))
}

fn error_of(record: &ClusterRecord) -> f32 {
    record.self_error.max(record.self_distance)
}

/// The coarsest cut with at most this error, or as near to that as the root's page allows: only that is always resident.
/// Its clusters ascend.
fn fine_enough(page: &Page, root: u16, error: f32) -> Vec<usize> {
    let (records, roots) = (page.clusters(), page.groups()[usize::from(root)].clusters());
    let finer = |cut: &Vec<usize>| {
        let coarsest = cut.iter().map(|&it| &records[it]).max_by(|a, b| error_of(a).total_cmp(&error_of(b)))?;
        let child = page.child_of(coarsest).filter(|it| it.0 == page.header().id && error_of(coarsest) > error)?;
        let group = &page.groups()[usize::from(child.1)];
        let mut finer: Vec<_> = cut.iter().copied().filter(|&it| page.child_of(&records[it]) != Some(child)).collect();
        let is_whole = cut.len() - finer.len() == group.parents().len();
        finer.extend(group.clusters());
        finer.sort_unstable();
        (is_whole && finer.last()? - finer[0] < MOST_GROWTH * roots.len()).then_some(finer)
    };
    // Only a damaged page could offer a group twice.
    std::iter::successors(Some(roots.clone().collect()), finer).take(page.groups().len()).last().unwrap_or_default()
}

/// `face` is twice the axis that the rays run along, and one more if they run back.
fn draw(clusters: &[Cluster], face: usize, slopes: Vec2, picture: &mut [u32]) {
    let forward: f32 = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
    let mut nearest: [f32; SIDE * SIDE] = [f32::MAX; SIDE * SIDE];
    for Cluster { nth, geometry, points, two_sided, mask } in clusters {
        // Texel centres lie at whole numbers, and z is the place along the axis.
        let project = |point: &Vec3| {
            let turned: Vec3 = [*point, point.yzx(), point.zxy()][face / 2];
            let at: Vec2 = (turned.yz() - slopes * turned.x) / (1.0 + slopes.abs());
            ((at + 1.0) * (SIDE as f32 / 2.0) - 0.5).extend(turned.x)
        };
        let projected: Vec<Vec3> = points.iter().map(project).collect();
        for (triangle, corners) in geometry.triangles.iter().enumerate() {
            let [a, b, c]: [Vec3; 3] = corners.map(|corner| projected[usize::from(corner)]);
            let area: f32 = (b - a).xy().perp_dot((c - a).xy());
            if area == 0.0 || (area * forward > 0.0 && !two_sided) {
                continue;
            }
            let (first, end) = ((a.min(b).min(c) + 0.999).as_usizevec3(), (a.max(b).max(c) + 1.0).as_usizevec3());
            for (x, y) in (first.y..end.y.min(SIDE)).flat_map(|y| (first.x..end.x.min(SIDE)).map(move |x| (x, y))) {
                let [to_a, to_b, to_c]: [Vec2; 3] = [a, b, c].map(|corner| corner.xy() - Vec2::new(x as f32, y as f32));
                let weights = Vec3::new(to_b.perp_dot(to_c), to_c.perp_dot(to_a), to_a.perp_dot(to_b)) / area;
                let along: f32 = weights.dot(Vec3::new(a.z, b.z, c.z));
                if weights.min_element() >= -1e-5
                    && along * forward < nearest[y * SIDE + x]
                    && mask.as_ref().is_none_or(|mask| mask.keeps(geometry, *corners, weights))
                {
                    nearest[y * SIDE + x] = along * forward;
                    let depth: u32 = (((along + 1.0) * 32_768.0) as u32).clamp(1, 0xFFFF);
                    picture[y * SIDE + x] = depth << 16 | (nth * MAX_CLUSTER_TRIANGLES + triangle) as u32;
                }
            }
        }
    }
}
