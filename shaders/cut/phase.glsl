// What the kernels of a cut share: the phase that they run, their lists, and their counters.

#include "shared/several_views"
#include "atomics/cut_counts"
#include "common/indirect.glsl"
#include "cull/frustum.glsl"

// Lanes that share the children of a node, or the clusters of a group.
const uint LANES = MAX_NODE_CHILDREN;

#ifdef RESCUE
uint PHASE;
const uint CUT = 1;

// The rescue has counted its clusters before it lists them.
bool fits(uint index) {
    return index < cut.capacity;
}
#else
#include "parameter/phase"
#include "atomics/cut_args"
#include "cull/occlusion.glsl"

const uint CUT = 0;

// Gives the cut up. The rescue's dispatches have their size already, and lack only their layers.
void fail() {
    cut_counts.failed = 1;
    cut_args[ARGS_RESCUE].z = gl_NumWorkGroups.z;
}

// Whether an index handed out by a list's counter is inside the list. If not, the cut has failed.
bool fits(uint index) {
    if (index >= cut.capacity) {
        cut_counts.overflowed = 1;
        fail();
    }
    return index < cut.capacity;
}
#endif

// Each invocation counts for itself, and its subgroup adds the counts to the frame's once.
Tally tally = Tally(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

void count_culled(uint test) {
    tally.sphere += uint(test == CULL_SPHERE);
    tally.aabb += uint(test == CULL_BOX);
    tally.backface += uint(test == CULL_BACKFACE);
    tally.occlusion += uint(test == CULL_OCCLUSION);
}

#define PUBLISH(counter) COUNT(cut_counts.tallies[CUT].counter, tally.counter)

void publish_tally() {
    PUBLISH(clusters) PUBLISH(triangles) PUBLISH(drawn_instances) PUBLISH(clamped) PUBLISH(late)
    PUBLISH(sphere) PUBLISH(aabb) PUBLISH(backface) PUBLISH(occlusion) PUBLISH(instances_occluded)
}
