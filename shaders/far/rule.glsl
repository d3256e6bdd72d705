// When an instance takes its stand-in: it is small on screen, and its root is fine enough.

#include "reads/lens"
#include "reads/stand_ins"
#include "cull/rules.glsl"

// The least depth of a box along the view axis.
float nearest_depth(Box bounds) {
    return -dot(lens.basis[2], mix(bounds.lower, bounds.upper, greaterThan(lens.basis[2], vec3(0))));
}

// `span` and `error` are lengths in the world, and `leeway` multiplies the size that is allowed.
bool is_far(Box bounds, float span, float error, float leeway) {
    float depth = nearest_depth(bounds), range = lens.orthographic != 0 ? 1 : depth;
    bool is_small = span > 0 && span * view.far_reach <= range * leeway && error * view.reach[STAGE_EARLY] <= range * min(leeway, 1);
    return has(view.flags, VIEW_HAS_STAND_INS) && depth > 0 && is_small;
}

bool is_far(Instance instance, Box bounds, uint remembered) {
    if (!has(view.flags, VIEW_HAS_STAND_INS)) {
        return false;
    }
    float leeway = has(remembered, WAS_FAR) ? 1 + view.far_hysteresis : 1;
    return is_far(bounds, stand_ins[instance.mesh].span * instance.scale, stand_ins[instance.mesh].error * instance.scale, leeway);
}
