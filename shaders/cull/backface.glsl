// The back-face test, on a cluster's normal cone.

#include "reads/view"
#include "common/space.glsl"

// How far the line of sight runs along the cone's axis, how far it must for all to face away, and its length.
// Which side of a triangle is seen does not change under an affine map, so this works in the mesh's own space.
vec3 facing(VisibleInstance instance, vec4 cone, Box box) {
    bool is_parallel = view.orthographic != 0;
    float shrink = 1 / instance.scale;
    vec3 line = is_parallel ? -view.basis[2] : view_from_local(instance, (box.lower + box.upper) / 2) * shrink;
    // By Cramer's rule, which takes fewer registers than an inverse.
    vec3 across = cross(instance.linear[1] * shrink, instance.linear[2]) * shrink;
    vec2 first = vec2(dot(line, across), dot(instance.linear[0], across) * shrink);
    vec3 moment = cross(instance.linear[0], line) * shrink;
    vec3 sight = vec3(first.x, dot(instance.linear[2], moment) * shrink, -dot(instance.linear[1], moment) * shrink) / first.y;
    float radius = is_parallel ? 0 : length(box.upper - box.lower) / 2;
    return vec3(dot(sight, normalize(cone.xyz)), (cone.w + 1e-3) * length(sight) + radius * (1 + cone.w), length(sight));
}

bool faces_away(VisibleInstance instance, uint packed_cone, Box box) {
    vec4 cone = unpackSnorm4x8(packed_cone);
    vec3 sight = facing(instance, cone, box);
    return cone.w < 1 && sight.x > sight.y;
}
