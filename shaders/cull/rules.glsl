// The tests that an object's rules make of each of its instances.

#include "reads/cut"
#include "reads/vetoed?"

const uint WAS_IN_RANGE = 1u << 31, WAS_FAR = 1u << 30;

bool is_masked(Object object, uint index) {
    bool is_vetoed = has(cut.flags, VIEW_HAS_VETOES) && has(vetoed[index / 32], 1u << index % 32);
    bool is_exempt = has(object.flags, OBJECT_ALWAYS_VISIBLE);
    return has(object.flags, OBJECT_HIDDEN) || (!is_exempt && (is_vetoed || !has(object.category, cut.mask)));
}

uint cluster_culls(Object object) {
    return has(object.flags, OBJECT_NO_CULLING) ? 0 : cut.flags & CULL_ALL;
}

uint instance_culls(Object object) {
    return has(object.flags, OBJECT_ALWAYS_VISIBLE) ? 0 : cluster_culls(object);
}

float preload_of(Object object) {
    return object.preload < 0 ? cut.preload : object.preload;
}

float range_of(Box bounds) {
    return length(max(max(bounds.lower - cut.range_eye, cut.range_eye - bounds.upper), 0));
}

bool is_in_range(Object object, Box bounds, uint remembered) {
    float range = range_of(bounds), leeway = has(remembered, WAS_IN_RANGE) ? cut.hysteresis : 0;
    return range >= object.min_distance * (1 - leeway) && range / (1 + leeway) <= object.max_distance;
}
