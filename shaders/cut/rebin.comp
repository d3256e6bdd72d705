// Bins a finished cut again, to be drawn through another lens or with its culled clusters.

#include "writes/visible"
#include "reads/placed"
#include "cut/bins.glsl"

layout(local_size_x = WORKGROUP) in;

#define ONLY_CULLED (push.parameters.x != 0)

void main() {
    uint index = INVOCATION_INDEX;
    if (index >= state.launches[LAUNCH_VISIBLE].count) {
        return;
    }
    uvec2 entry = visible[index];
    if (!ONLY_CULLED || entry.x >> TAG_CULLED_SHIFT != 0) {
        visible[index].x = (entry.x & ~TAG_HARDWARE) | bin(index, placed[placed_of(entry)], cluster_record(entry.y));
    }
}
