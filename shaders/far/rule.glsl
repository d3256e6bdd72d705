// When an instance takes its impostor: it is small on screen, and the cut that the impostor shows is fine enough.

#include "reads/view"
#include "reads/impostors"
#include "cull/rules.glsl"

// The least depth of a box along the view axis.
float nearest_depth(Box bounds) {
    return -dot(view.basis[2], mix(bounds.lower, bounds.upper, greaterThan(view.basis[2], vec3(0))));
}

// `span` and `error` are lengths in the world, and `leeway` multiplies the size that is allowed.
bool is_far(Box bounds, float span, float error, float leeway) {
    float depth = nearest_depth(bounds), range = view.orthographic != 0 ? 1 : depth;
    bool is_small = span > 0 && span * cut.far_scale <= range * leeway && error * cut.lod_scales[PHASE_EARLY] <= range * min(leeway, 1);
    return has(cut.flags, VIEW_HAS_IMPOSTORS) && (depth > 0 || view.casts != 0) && is_small;
}

bool is_far(Instance instance, Box bounds, uint remembered) {
    if (!has(cut.flags, VIEW_HAS_IMPOSTORS) || has(instance.flags, INSTANCE_WITHOUT_EDITED | INSTANCE_ONLY_MOVED)) {
        return false;
    }
    float leeway = has(remembered, WAS_FAR) ? 1 + cut.far_hysteresis : 1;
    return is_far(bounds, impostors[instance.mesh].span * instance.scale, impostors[instance.mesh].error * instance.scale, leeway);
}
