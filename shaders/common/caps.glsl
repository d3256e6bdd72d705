// Where a ray passes into what the sections keep. A pixel shows a cap if that point lies inside a solid.
//
// The rasterisers count a solid's faces along the ray: a back face beyond the point adds one to the low half of the
// pixel's word in `windings`, a front face before it one to the high half, and the other faces take one away. Either
// half is the winding number of a closed surface. One of them still is where the ray leaves through a hole.

#include "common/ray.glsl"

const uint CAP_CLUSTER_BITS = 25;

struct Entry {
    // Along the ray. It is 0 if the ray starts inside the sections, or never gets there.
    float steps;
    vec4 plane;
};

Entry entry_of(Ray ray) {
    Entry entry = Entry(0, vec4(0));
    float leaves = 3e38;
    for (uint i = 0; i < view.section_count; i++) {
        float height = dot(view.sections[i], vec4(ray.origin, 1)), rise = dot(view.sections[i].xyz, ray.direction);
        float steps = -height / (rise == 0 ? -1e-30 : rise);
        leaves = rise <= 0 ? min(leaves, steps) : leaves;
        if (rise > 0 && steps > entry.steps) {
            entry = Entry(steps, view.sections[i]);
        }
    }
    entry.steps = entry.steps < leaves ? entry.steps : 0;
    return entry;
}

bool is_inside(uint halves) {
    int beyond = bitfieldExtract(int(halves), 0, 16);
    return beyond > 0 || int(halves) - beyond > 0;
}
