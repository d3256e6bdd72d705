// What the three traversals share. Each defines:
//   FIRST_ITEMS, LOCAL_ITEMS  items that a workgroup starts with, and that it can keep for its next step
//   start(place)              queues an instance's root
//   expand(item, lane)        does one lane's share of an item
//   retry(item)               takes up again what the first phase deferred
// An item is a placed instance and a node or group of it. The kernel defines `enqueue`.

#include "writes/demand"
#include "writes/deferred"
#include "writes/groups"
#include "writes/queue_out"
#include "reads/placed"
#include "reads/page_table"
#include "cut/stage.glsl"
#include "cut/lod.glsl"
#include "common/page.glsl"

// The index of the queue that this dispatch fills.
#define NEXT_QUEUE push.parameters.y

void enqueue(uvec2 item);

uint slot_of(Placed instance, uint page) {
    return page_table[instance.mesh.first_page + page] & NO_SLOT;
}

// Under pressure, the cut looks a little further than it draws, to tell the host what a lower threshold would need.
float probe_reach() {
    return STAGE <= STAGE_LATE ? view.probe_reach : view.reach[STAGE];
}

// Where a subtree stands.
const uint REJECTED = 0, IN_MARGIN = 1, IN_VIEW = 2;

// Tests a subtree's sphere, then its box, then whether it is hidden, in which case the first phase defers `item`.
uint test_subtree(Placed instance, vec4 sphere, Box box, uvec2 item) {
    uint culls = has(view.flags, VIEW_KEEPS_CULLED) ? 0 : culls_of(instance);
    float by_sphere = has(culls, CULL_SPHERE) ? sphere_clearance(instance, sphere) : 0;
    float by_box = has(culls, CULL_BOX) ? box_clearance(instance, box) : 0;
    if (min(by_sphere, by_box) < 0) {
        count_culled(by_sphere < 0 ? CULL_SPHERE : CULL_BOX);
        float range = length(view_from_local(instance, (box.lower + box.upper) / 2)) + length(box.upper - box.lower) / 2 * instance.scale;
        return min(by_sphere, by_box) >= -instance.preload * range ? IN_MARGIN : REJECTED;
    }
    if (!has(culls, CULL_OCCLUSION) || !is_hidden(instance.linear, instance.position, box, STAGE)) {
        return IN_VIEW;
    }
    if (STAGE == STAGE_LATE) {
        count_culled(CULL_OCCLUSION);
    } else {
        uint index = atomicAdd(state.deferred_count, 1);
        if (fits(index)) {
            deferred[index] = item;
        }
    }
    return REJECTED;
}

// Asks for a page whose group's parents have the error `lod`, or asks that it stay.
void want(Placed instance, uint page, Lod lod, uint standing) {
    uint rank = standing == IN_MARGIN ? WANT_PRELOAD : is_too_coarse(lod, view.reach[STAGE]) ? WANT_NEEDED : WANT_PROBE;
    uint word = rank << WANT_RANK_SHIFT | floatBitsToUint(in_pixels(lod)) >> 1;
    bool may_ask = !has(instance.flags, PLACED_NO_STREAMING) || slot_of(instance, page) != NO_SLOT;
    if (may_ask && demand[instance.mesh.first_page + page].want < word) {
        atomicMax(demand[instance.mesh.first_page + page].want, word);
    }
}

void note_visit(Placed instance, uint page) {
    demand[instance.mesh.first_page + page].visited = 1;
}

// Hands a resident group on, to have its clusters tested.
void reach_group(uint place, uint slot, uint group) {
    uint index = offer(LAUNCH_GROUPS, WORKGROUP / LANES, view.capacity);
    if (fits(index)) {
        groups[index] = uvec2(place, reference_to(slot, group));
    }
}

#ifdef BVH
#include "cut/bvh.glsl"
#else
#include "cut/dag.glsl"
#endif

// Leaves an item for the next dispatch.
void spill(uvec2 item) {
    uint index = offer(LAUNCH_QUEUE + NEXT_QUEUE, FIRST_ITEMS, view.capacity);
    if (fits(index)) {
        queue_out[index] = item;
    }
}
