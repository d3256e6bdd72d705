// Fills a phase's first queue: from the instances, and in the second phase from what the first one deferred.

#include "reads/cull_counts"
#include "cut/queues.glsl"

layout(local_size_x = WORKGROUP) in;

void enqueue(uvec2 item) {
    spill(item);
}

void seed_instance(uint place) {
    uint flags = visible_instances[place].flags;
    bool is_due = PHASE == PHASE_EARLY ? !has(flags, INSTANCE_DEFERRED | INSTANCE_CARRIED) : has(flags, INSTANCE_DEFERRED);
    if (is_due && PHASE == PHASE_LATE && is_hidden(mat3(1), vec3(0), Box(visible_instances[place].lower, visible_instances[place].upper), PHASE)) {
        tally.instances_occluded++;
    } else if (is_due) {
        start(place);
    }
}

void main() {
    uint index = INVOCATION_INDEX;
    if (index < cull_counts.instance_count) {
        seed_instance(index);
    }
    if (PHASE == PHASE_LATE && index < min(walk_counts.deferred_count, cut.capacity)) {
        retry(deferred[index]);
    }
    publish_tally();
}
