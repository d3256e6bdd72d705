// The back-face test, on a cluster's normal cone.

#include "reads/lens"
#include "common/space.glsl"

// How far the line of sight runs along the cone's axis, how far it must for all to face away, and its length.
// Which side of a triangle is seen does not change under an affine map, so this works in the mesh's own space.
vec3 facing(Placed instance, vec4 cone, Box box) {
    mat3 local_from_view = inverse(instance.linear * (1 / instance.scale));
    bool is_parallel = lens.orthographic != 0;
    vec3 sight = local_from_view * (is_parallel ? -lens.basis[2] : view_from_local(instance, (box.lower + box.upper) / 2) / instance.scale);
    float radius = is_parallel ? 0 : length(box.upper - box.lower) / 2;
    return vec3(dot(sight, normalize(cone.xyz)), (cone.w + 1e-3) * length(sight) + radius * (1 + cone.w), length(sight));
}

bool faces_away(Placed instance, uint packed_cone, Box box) {
    vec4 cone = unpackSnorm4x8(packed_cone);
    vec3 sight = facing(instance, cone, box);
    return cone.w < 1 && sight.x > sight.y;
}
