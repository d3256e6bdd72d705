// One dispatch of a traversal. Each workgroup walks on from a few items by itself, a step at a time, and leaves to the
// next dispatch what it has no room or no steps for. No workgroup waits for another.

#include "reads/queue_in"
#include "cut/queues.glsl"

layout(local_size_x = WORKGROUP) in;

// A step reads one half and fills the other. With three counts, one barrier for each step is enough.
shared uvec2 local_items[2][LOCAL_ITEMS];
shared uint local_counts[3];
uint next_step;

void enqueue(uvec2 item) {
    uint index = next_step < cut.steps ? atomicAdd(local_counts[next_step % 3], 1) : LOCAL_ITEMS;
    if (index < LOCAL_ITEMS) {
        local_items[next_step % 2][index] = item;
    } else {
        spill(item);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex, first = WORKGROUP_INDEX * FIRST_ITEMS;
    uint queued = min(walk_counts.queue_counts[QUEUE_INDEX - 1], cut.capacity);
    uint mine = min(queued - min(first, queued), FIRST_ITEMS);
    if (thread < mine) {
        local_items[0][thread] = queue_in[first + thread];
    }
    if (thread < 3) {
        local_counts[thread] = thread == 0 ? mine : 0;
    }
    for (uint step = 0; step < cut.steps; step++) {
        barrier();
        uint count = min(local_counts[step % 3], LOCAL_ITEMS);
        if (count == 0) {
            break;
        }
        if (thread == 0) {
            local_counts[(step + 2) % 3] = 0;
        }
        next_step = step + 1;
        for (uint index = thread / LANES; index < count; index += WORKGROUP / LANES) {
            expand(local_items[step % 2][index], thread % LANES);
        }
    }
    publish_tally();
}
