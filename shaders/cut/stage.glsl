// What the kernels of a cut share: the stage that they run, their lists, and their counters.

#include "common/launch.glsl"
#include "cull/frustum.glsl"
#include "cull/occlusion.glsl"

#define STAGE push.parameters.x

// Lanes that share the children of a node, or the clusters of a group.
const uint LANES = MAX_NODE_CHILDREN;

// Whether an index handed out by a list's counter is inside the list. If not, the cut has failed.
bool fits(uint index) {
    if (index >= view.capacity) {
        state.overflowed = 1;
    }
    return index < view.capacity;
}

uint items_in(uint launch) {
    return min(state.launches[launch].count, view.capacity);
}

// Rescues cull nothing by occlusion, since they have no second phase to put their mistakes right.
uint culls_of(Placed instance) {
    return instance.flags & (STAGE <= STAGE_LATE ? CULL_ALL : CULL_ALL & ~CULL_OCCLUSION);
}

// Each invocation counts for itself, and adds its counts to the frame's once.
Tally tally = Tally(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

void count_culled(uint test) {
    tally.sphere += uint(test == CULL_SPHERE);
    tally.aabb += uint(test == CULL_BOX);
    tally.backface += uint(test == CULL_BACKFACE);
    tally.occlusion += uint(test == CULL_OCCLUSION);
}

#define PUBLISH(counter) if (tally.counter != 0) { atomicAdd(state.tally.counter, tally.counter); }

void publish_tally() {
    PUBLISH(clusters) PUBLISH(triangles) PUBLISH(instances) PUBLISH(clamped) PUBLISH(late)
    PUBLISH(sphere) PUBLISH(aabb) PUBLISH(backface) PUBLISH(occlusion) PUBLISH(instances_occluded)
}
