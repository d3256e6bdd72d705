// Tests each far cell against the pyramid, and chooses the cheaper way to draw it: a ray for each of its pixels, or a
// stand-in for each of its members. Either way it costs no more than a few tests for each pixel that it spans.

#include "common/launch.glsl"
#include "writes/traced_cells"
#include "writes/far_instances"
#include "reads/far_cells"
#include "cull/occlusion.glsl"
#include "far/cover.glsl"

layout(local_size_x = WORKGROUP) in;

// A ray through a cell costs about as much as this many single stand-ins.
const uint RAY_COST = 2;

void main() {
    if (INVOCATION_INDEX >= state.launches[LAUNCH_FAR_CELLS].count) {
        return;
    }
    uint block = far_cells[INVOCATION_INDEX], count = blocks[block].count;
    Box bounds = bounds_of_block(block);
    Cover cover = cover_of(bounds);
    uint pixels = cover.size.x * cover.size.y;
    bool has_pyramid = has(view.flags, CULL_OCCLUSION) && state.stage <= STAGE_LATE;
    if (pixels > 0 && has_pyramid && is_hidden(mat3(1), vec3(0), bounds, STAGE_LATE)) {
        atomicAdd(state.far_occluded, count);
        return;
    }
    atomicAdd(state.instances_far, count);
    if (pixels * RAY_COST >= count) {
        uint first = offer_many(LAUNCH_FAR_INSTANCES, WORKGROUP, NONE, count);
        for (uint member = 0; member < count; member++) {
            far_instances[first + member] = block * BLOCK_INSTANCES + member;
        }
    } else if (pixels > 0) {
        traced_cells[offer(LAUNCH_TRACED_CELLS, WORKGROUP, NONE)] = block;
    }
}
