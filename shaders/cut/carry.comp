// Starts the `frontier` traversal from the groups at which the last frame's stopped.

#define FRONTIER

#include "writes/visible_instances"
#include "reads/cull_counts"
#include "reads/last_frontier"
#include "reads/history"
#include "cut/queues.glsl"

layout(local_size_x = WORKGROUP) in;

void enqueue(uvec2 item) {
    spill(item);
}

void carry(uvec2 kept) {
    uint place = low_bits(history[kept.x], INSTANCE_BITS);
    // An instance whose block was culled still remembers where it was listed before.
    if (place >= cull_counts.instance_count || visible_instances[place].instance != kept.x || has(visible_instances[place].flags, INSTANCE_DEFERRED)) {
        return;
    }
    atomicOr(visible_instances[place].flags, INSTANCE_CARRIED);
    // An evicted page took its parent table with it, so the way to its parents is from the root.
    visit(uvec2(place, slot_of(visible_instances[place], outer_of(kept.y)) == NO_SLOT ? visible_instances[place].mesh.root_group : kept.y));
}

void main() {
    uint count = has(cut.flags, VIEW_HAS_FRONTIER) ? last_frontier[0].x : 0;
    for (uint index = INVOCATION_INDEX; index < count; index += gl_NumWorkGroups.x * WORKGROUP) {
        carry(last_frontier[index + 1]);
    }
}
