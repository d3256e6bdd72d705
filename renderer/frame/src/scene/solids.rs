//! Tells a solid, whose cut gets a cap, from a sheet or a room, whose cut does not.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use vgeo_container::{Alpha, Container, Page};

/// A solid is looked at from so many sides, through a square of so many rays each way.
const SIDES: u32 = 12;
const RAYS: usize = 24;
/// The least share of the rays that must leave as often as they enter. A bust with an open base has about 0.85, and a
/// bowl of one sheet 0.35.
const LEAST_BALANCED: f32 = 0.75;

/// For each mesh: whether its root encloses a volume, but for a few holes, and faces outwards. One whose root cannot be
/// read does not.
pub(super) fn solids(container: &Container) -> Vec<u32> {
    let mut order: Vec<_> = container.meshes().iter().zip(0..).collect();
    order.sort_by_key(|(mesh, _)| mesh.root_page);
    let mut solids = vec![0; order.len()];
    for of_page in order.chunk_by(|one, next| one.0.root_page == next.0.root_page) {
        let Ok(page) = container.read_page(of_page[0].0.root_page) else { continue };
        for &(mesh, index) in of_page {
            let radius = Vec3::from(mesh.aabb.max).distance(mesh.aabb.min.into()) / 2.0;
            let triangles = opaque_triangles(container, &page, mesh.root_group);
            let triangles: Vec<_> =
                triangles.map(|it| it.map(|corner| (corner - mesh.aabb.centre()) / radius)).collect();
            solids[index] = is_solid(&triangles).into();
        }
    }
    solids
}

fn opaque_triangles(container: &Container, page: &Page, group: u16) -> impl Iterator<Item = [Vec3; 3]> {
    let alpha = |cluster: usize| container.materials()[usize::from(page.clusters()[cluster].material)].alpha;
    let clusters = page.groups()[usize::from(group)].clusters().filter(move |&cluster| alpha(cluster) != Alpha::Blend);
    clusters.map(|cluster| page.geometry(cluster)).flat_map(|geometry| {
        (0..geometry.triangles.len()).map(move |nth| geometry.triangles[nth].map(|it| geometry.position(it.into())))
    })
}

fn is_solid(triangles: &[[Vec3; 3]]) -> bool {
    let (mut met, mut balanced, mut volume) = (0, 0, 0.0);
    for side in 0..SIDES {
        // A spiral over half a sphere, as a ray counts the same both ways.
        let height = (side as f32 + 0.5) / SIDES as f32;
        let towards = (Vec2::from_angle(side as f32 * 2.399_963 + 0.3) * (1.0 - height * height).sqrt()).extend(height);
        let across = towards.any_orthonormal_vector();
        let seen_from_mesh = Mat3::from_cols(across, towards.cross(across), towards).transpose();
        let seen: Vec<_> = triangles.iter().map(|it| it.map(|corner| seen_from_mesh * corner)).collect();
        for Ray { faces, depth } in cast(&seen).into_iter().flatten() {
            met += 1;
            balanced += u32::from(faces == 0);
            volume += if faces == 0 { depth } else { 0.0 };
        }
    }
    // The root of a thin wall may have no thickness left.
    met > 0 && balanced as f32 >= LEAST_BALANCED * met as f32 && volume >= -0.01 * balanced as f32
}

/// Sums over the faces that a ray meets, where a front face counts for 1 and a back face for -1.
#[derive(Clone, Copy, Default)]
struct Ray {
    faces: i32,
    depth: f32,
}

/// Rays along z, over all that the triangles cover. `None` for one that meets nothing.
fn cast(triangles: &[[Vec3; 3]]) -> Vec<Option<Ray>> {
    let corners = || triangles.iter().flatten().map(|corner| corner.xy());
    let (least, most) = (corners().fold(Vec2::MAX, Vec2::min), corners().fold(Vec2::MIN, Vec2::max));
    let mut rays = vec![None::<Ray>; RAYS * RAYS];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| (corner.xy() - least) / (most - least) * RAYS as f32 - 0.5);
        let (first, last) = (a.min(b).min(c).ceil().as_usizevec2(), a.max(b).max(c).as_usizevec2());
        for (x, y) in
            (first.y..=last.y.min(RAYS - 1)).flat_map(|y| (first.x..=last.x.min(RAYS - 1)).map(move |x| (x, y)))
        {
            let at = Vec2::new(x as f32, y as f32);
            let weights = Vec3::from([(b, c), (c, a), (a, b)].map(|(from, to)| (from - at).perp_dot(to - at)));
            if weights.min_element() > 0.0 || weights.max_element() < 0.0 {
                let ray = rays[y * RAYS + x].get_or_insert_default();
                ray.faces += weights.x.signum() as i32;
                ray.depth += weights.dot(triangle.map(|corner| corner.z).into()) / weights.element_sum().abs();
            }
        }
    }
    rays
}
