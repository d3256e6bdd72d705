// Culls the world's cells, a block of instances at a time, by category and by the frustum.

#include "common/launch.glsl"
#include "writes/live_blocks"
#include "reads/blocks"
#include "cull/frustum.glsl"

layout(local_size_x = WORKGROUP) in;

#define BLOCK_COUNT push.parameters.x

void main() {
    if (INVOCATION_INDEX >= BLOCK_COUNT) {
        return;
    }
    Block block = blocks[INVOCATION_INDEX];
    uint culls = has(view.flags, VIEW_KEEPS_CULLED) ? 0 : view.flags;
    if (block.always == 0 && !has(block.mask, view.mask)) {
        atomicAdd(state.instances_masked, block.count);
    } else if (block.always == 0 && bounds_are_outside(bounds_in_view(block.origin, block.lower, block.upper), culls, view.widest_preload)) {
        atomicAdd(state.instances_outside, block.count);
    } else if (block.count > 0) {
        live_blocks[offer(LAUNCH_BLOCKS, 1, NONE)] = INVOCATION_INDEX;
    }
}
