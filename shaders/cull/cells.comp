// Culls the world's cells, a block of instances at a time, by category and by the frustum, and sets the far ones aside.

#include "shared/several_views"
#include "parameter/item_count"
#include "atomics/cull_counts"
#include "atomics/cut_args"
#include "atomics/live_blocks"
#include "atomics/far_args?"
#include "atomics/far_cells?"
#include "reads/blocks"
#include "common/indirect.glsl"
#include "far/rule.glsl"
#include "cull/frustum.glsl"

layout(local_size_x = WORKGROUP) in;

// Whether every member is sure to be drawn, and by its impostor. The margin lets each member pass through the band of
// hysteresis by itself.
bool is_far_cell(uint block, Box bounds) {
    float farthest = length(max(cut.range_eye - bounds.lower, bounds.upper - cut.range_eye));
    bool in_range = !has(cut.flags, CULL_DISTANCE) || (range_of(bounds) >= blocks[block].min_distance && farthest <= blocks[block].max_distance);
    return in_range && !has(cut.flags, VIEW_HAS_VETOES) && is_far(bounds, blocks[block].span, blocks[block].error, 1 / (1 + cut.far_hysteresis));
}

void main() {
    uint index = INVOCATION_INDEX, at;
    if (index >= ITEM_COUNT) {
        return;
    }
    uint count = blocks[index].count, culls = has(cut.flags, VIEW_KEEPS_CULLED) ? 0 : cut.flags;
    bool may_cull = blocks[index].always == 0;
    Box bounds = bounds_in_view(blocks[index].origin, blocks[index].lower, blocks[index].upper);
    if (may_cull && !has(blocks[index].mask, cut.mask)) {
        COUNT(cull_counts.instances_masked, count)
    } else if (may_cull && bounds_are_outside(bounds, culls, cut.widest_preload)) {
        COUNT(cull_counts.instances_outside, count)
    } else if (may_cull && count > 0 && is_far_cell(index, bounds)) {
        APPEND(at, cull_counts.far_cell_count, GROW(far_args[ARGS_FAR_CELLS], length, WORKGROUP))
        far_cells[at] = index;
    } else if (count > 0) {
        APPEND(at, cull_counts.block_count, GROW(cut_args[ARGS_BLOCKS], length, 1))
        live_blocks[at] = index;
    }
}
