// Fills a stage's first queue: from the instances, or from a list that the stage takes up again.

#include "writes/placed"
#include "cut/traversal.glsl"

layout(local_size_x = WORKGROUP) in;

// LAUNCH_STARTS or LAUNCH_RESUME.
#define SOURCE push.parameters.z

void enqueue(uvec2 item) {
    spill(item);
}

void seed_instance(uint place) {
    Placed instance = placed[place];
    bool is_deferred = has(instance.flags, PLACED_DEFERRED);
    if (STAGE == STAGE_ROOTS) {
        uint page = outer_of(instance.mesh.root_group);
        note_visit(instance, page);
        reach_group(place, slot_of(instance, page), index_of(instance.mesh.root_group));
    } else if (STAGE == STAGE_LATE && is_deferred && is_hidden(mat3(1), vec3(0), Box(instance.lower, instance.upper), STAGE)) {
        tally.instances_occluded++;
    } else if (STAGE == STAGE_EARLY ? !has(instance.flags, PLACED_DEFERRED | PLACED_CARRIED) : STAGE != STAGE_LATE || is_deferred) {
        start(place);
    }
}

#ifdef FRONTIER
#include "reads/last_frontier"
#include "reads/memory"

void carry(uvec2 kept) {
    uint place = low_bits(memory[kept.x], PLACED_BITS);
    // An instance whose block was culled still remembers where it was placed before.
    if (place >= state.launches[LAUNCH_PLACED].count || placed[place].instance != kept.x || has(placed[place].flags, PLACED_DEFERRED)) {
        return;
    }
    atomicOr(placed[place].flags, PLACED_CARRIED);
    // An evicted page took its parent table with it, so the way to its parents is from the root.
    visit(uvec2(place, slot_of(placed[place], outer_of(kept.y)) == NO_SLOT ? placed[place].mesh.root_group : kept.y));
}
#endif

void main() {
    uint index = INVOCATION_INDEX;
    if (index >= state.launches[SOURCE].count) {
        return;
    }
    if (SOURCE == LAUNCH_STARTS) {
        seed_instance(index);
#ifdef FRONTIER
    } else if (STAGE == STAGE_EARLY) {
        carry(last_frontier[index + 1]);
#endif
    } else {
        retry(deferred[index]);
    }
    publish_tally();
}
