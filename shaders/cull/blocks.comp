// Culls the world's cells, a block of instances at a time, by category and by the frustum, and sets the far ones aside.

#include "common/launch.glsl"
#include "writes/live_blocks"
#include "writes/far_cells"
#include "reads/blocks"
#include "far/rule.glsl"
#include "cull/frustum.glsl"

layout(local_size_x = WORKGROUP) in;

#define BLOCK_COUNT push.parameters.x

// Whether every member is sure to be drawn, and by its stand-in. The margin lets each member pass through the band of
// hysteresis by itself.
bool is_far_cell(Block block, Box bounds) {
    float farthest = length(max(-bounds.lower, bounds.upper));
    bool in_range = !has(view.flags, CULL_DISTANCE) || (range_of(bounds) >= block.min_distance && farthest <= block.max_distance);
    return block.always == 0 && in_range && !has(view.flags, VIEW_HAS_VETOES) && is_far(bounds, block.span, block.error, 1 / (1 + view.far_hysteresis));
}

void main() {
    if (INVOCATION_INDEX >= BLOCK_COUNT) {
        return;
    }
    Block block = blocks[INVOCATION_INDEX];
    uint culls = has(view.flags, VIEW_KEEPS_CULLED) ? 0 : view.flags;
    Box bounds = bounds_in_view(block.origin, block.lower, block.upper);
    if (block.always == 0 && !has(block.mask, view.mask)) {
        atomicAdd(state.instances_masked, block.count);
    } else if (block.always == 0 && bounds_are_outside(bounds, culls, view.widest_preload)) {
        atomicAdd(state.instances_outside, block.count);
    } else if (block.count > 0 && is_far_cell(block, bounds)) {
        far_cells[offer(LAUNCH_FAR_CELLS, WORKGROUP, NONE)] = INVOCATION_INDEX;
    } else if (block.count > 0) {
        live_blocks[offer(LAUNCH_BLOCKS, 1, NONE)] = INVOCATION_INDEX;
    }
}
