// The frustum tests. Each gives a clearance, which is negative only if its bound is wholly outside a plane.

#include "reads/cut"
#include "common/space.glsl"

// More than the rounding of any sum that starts from this point.
float rounding_near(vec3 point) {
    precise float slack = exact_dot(abs(point), vec3(1e-6));
    return slack;
}

float sphere_clearance(VisibleInstance instance, vec4 sphere) {
    vec3 centre = view_from_local(instance, sphere.xyz);
    precise float least = 3e38;
    [[unroll]] for (int i = 0; i < 5; i++) {
        least = min(least, exact_dot(cut.planes[i].xyz, centre) + cut.planes[i].w);
    }
    precise float clearance = least + (sphere.w * instance.scale + rounding_near(instance.position));
    return clearance;
}

// Moved parts of a merged mesh have nothing in a sphere that misses their bounds.
bool misses_moved_parts(VisibleInstance instance, vec4 sphere) {
    if (!has(instance.flags, INSTANCE_ONLY_MOVED)) {
        return false;
    }
    vec3 centre = view_from_local(instance, sphere.xyz), outside = max(instance.lower - centre, centre - instance.upper);
    return max(outside.x, max(outside.y, outside.z)) > sphere.w * instance.scale + rounding_near(instance.position);
}

float box_clearance(VisibleInstance instance, Box box) {
    float least = 3e38;
    [[unroll]] for (int i = 0; i < 5; i++) {
        least = min(least, farthest_corner(instance, box, cut.planes[i]));
    }
    precise float clearance = least + rounding_near(instance.position);
    return clearance;
}

// How far bounds in view space reach past a plane. With only the sphere test on, it is the sphere round them that does.
float bounds_height(Box box, uint culls, vec4 plane) {
    vec3 centre = (box.lower + box.upper) / 2, extent = (box.upper - box.lower) / 2;
    return dot(plane.xyz, centre) + plane.w + (has(culls, CULL_BOX) ? dot(abs(plane.xyz), extent) : length(extent));
}

// Whether the bounds of a block or an instance are outside the frustum and its preload margin.
bool bounds_are_outside(Box box, uint culls, float preload) {
    vec3 centre = (box.lower + box.upper) / 2, extent = (box.upper - box.lower) / 2;
    float least = 3e38;
    [[unroll]] for (int i = 0; i < 5; i++) {
        least = min(least, bounds_height(box, culls, cut.planes[i]));
    }
    vec3 farthest = abs(centre) + extent;
    return has(culls, CULL_BOX | CULL_SPHERE) && least < -(preload * length(farthest) + rounding_near(farthest));
}

// Moves bounds that are relative to `origin` into view space, keeping all that they held.
Box bounds_in_view(Split origin, vec3 lower, vec3 upper) {
    vec3 offset = difference(origin, cut.eye);
    float slack = rounding_near(abs(offset) + max(abs(lower), abs(upper)));
    return Box(offset + lower - slack, offset + upper + slack);
}
