// What the three traversals share. Each defines:
//   FIRST_ITEMS, LOCAL_ITEMS  items that a workgroup starts with, and that it can keep for its next step
//   start(place)              queues an instance's root
//   expand(item, lane)        does one lane's share of an item
//   retry(item)               takes up again what the first phase deferred
// An item is a visible instance and a node or group of it. The kernel defines `enqueue`, `reach_group` and `defers`.

#include "reads/visible_instances"
#include "reads/page_table"
#include "cut/phase.glsl"
#include "cut/lod.glsl"
#include "common/page.glsl"

// Leaves an item to be expanded.
void enqueue(uvec2 item);
// Hands a resident group on, to have its clusters tested.
void reach_group(uint place, uint slot, uint group);
// Whether a subtree's box is hidden, in which case the first phase keeps `item` for the second.
bool defers(VisibleInstance instance, Box box, uvec2 item);

uint slot_of(VisibleInstance instance, uint page) {
    return page_table[instance.mesh.first_page + page] & NO_SLOT;
}

// Under pressure, the cut looks a little further than it draws, to tell the host what a lower threshold would need.
float probe_scale() {
    return PHASE <= PHASE_LATE ? cut.probe_scale : cut.lod_scales[PHASE];
}

// Where a subtree stands.
const uint REJECTED = 0, IN_MARGIN = 1, IN_VIEW = 2;

// Tests a subtree's sphere, then its box, then whether it is hidden.
uint test_subtree(VisibleInstance instance, vec4 sphere, Box box, uvec2 item) {
    uint culls = has(cut.flags, VIEW_KEEPS_CULLED) ? 0 : instance.flags;
#ifdef RESCUE
    // It has no registers to spare, and its rasterisers leave out the other parts all the same.
    float by_sphere = has(culls, CULL_SPHERE) ? sphere_clearance(instance, sphere) : 0;
#else
    float by_sphere = has(culls, CULL_SPHERE) ? (misses_moved_parts(instance, sphere) ? -3e38 : sphere_clearance(instance, sphere)) : 0;
#endif
    float by_box = has(culls, CULL_BOX) ? box_clearance(instance, box) : 0;
    if (min(by_sphere, by_box) < 0) {
        count_culled(by_sphere < 0 ? CULL_SPHERE : CULL_BOX);
        float range = length(view_from_local(instance, (box.lower + box.upper) / 2)) + length(box.upper - box.lower) / 2 * instance.scale;
        return min(by_sphere, by_box) >= -instance.preload * range ? IN_MARGIN : REJECTED;
    }
    return has(culls, CULL_OCCLUSION) && defers(instance, box, item) ? REJECTED : IN_VIEW;
}

#ifdef ASKS_FOR_NOTHING
void want(VisibleInstance instance, uint page, Lod lod, uint standing) {}
void note_visit(VisibleInstance instance, uint page) {}
#else
#include "atomics/demand"

// Asks for a page whose group's parents have the error `lod`, or asks that it stay.
void want(VisibleInstance instance, uint page, Lod lod, uint standing) {
    uint rank = standing == IN_MARGIN ? WANT_PRELOAD : is_too_coarse(lod, cut.lod_scales[PHASE]) ? WANT_NEEDED : WANT_PROBE;
    uint word = rank << WANT_RANK_SHIFT | floatBitsToUint(in_pixels(lod)) >> 1;
    bool may_ask = !has(instance.flags, INSTANCE_NO_STREAMING) || slot_of(instance, page) != NO_SLOT;
    if (may_ask && demand[instance.mesh.first_page + page].want < word) {
        atomicMax(demand[instance.mesh.first_page + page].want, word);
    }
}

void note_visit(VisibleInstance instance, uint page) {
    demand[instance.mesh.first_page + page].visited = 1;
}
#endif

#ifdef BVH
#include "cut/bvh.glsl"
#else
#include "cut/dag.glsl"
#endif
