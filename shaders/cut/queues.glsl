// The lists through which a traversal hands its work on, from one dispatch to the next.

#include "parameter/queue"
#include "writes/walk_counts"
#include "atomics/queue_out"
#include "atomics/groups"
#include "atomics/deferred?"
#include "cut/traversal.glsl"

// Of the queue that this dispatch fills, among those of both phases.
#define QUEUE_INDEX (PHASE * QUEUES + QUEUE)

// Leaves an item for the next dispatch. The last one has none after it.
void spill(uvec2 item) {
    if (QUEUE == cut.dispatches) {
        COUNT(walk_counts.left_over, 1u)
        fail();
        return;
    }
    uint index;
    APPEND(index, walk_counts.queue_counts[QUEUE_INDEX], GROW(cut_args[ARGS_QUEUE + QUEUE_INDEX], min(length, cut.capacity), FIRST_ITEMS))
    if (fits(index)) {
        queue_out[index] = item;
    }
}

void reach_group(uint place, uint slot, uint group) {
    uint index;
    APPEND(index, walk_counts.group_counts[PHASE], GROW(cut_args[ARGS_GROUPS + PHASE], min(length, cut.capacity), WORKGROUP / LANES))
    if (fits(index)) {
        groups[index] = uvec2(place, reference_to(slot, group));
    }
}

bool defers(VisibleInstance instance, Box box, uvec2 item) {
    bool hidden = is_hidden(instance.linear, instance.position, box, PHASE);
    count_culled(hidden && PHASE == PHASE_LATE ? CULL_OCCLUSION : 0);
    if (hidden && PHASE == PHASE_EARLY) {
        uint index;
        APPEND(index, walk_counts.deferred_count, GROW(cut_args[ARGS_SEED + PHASE_LATE], min(length, cut.capacity), WORKGROUP))
        if (fits(index)) {
            deferred[index] = item;
        }
    }
    return hidden;
}
