// Tests each far cell against the pyramid, and chooses the cheaper way to draw it: a ray for each of its pixels, or a
// stand-in for each of its members. Either way it costs no more than a few tests for each pixel that it spans.

#include "common/launch.glsl"
#include "writes/traced_cells"
#include "writes/far_instances"
#include "reads/far_cells"
#include "reads/members"
#include "reads/instances"
#include "cull/occlusion.glsl"
#include "far/cover.glsl"

layout(local_size_x = WORKGROUP) in;

// A ray through a cell costs about as much as this many single stand-ins.
const uint RAY_COST = 12;

// Lists the members that have a pixel's centre in their cover. Far enough off, most have none.
void list_members(uint block, uint count) {
    vec3 offset = difference(blocks[block].origin, view.eye);
    float slack = rounding_near(abs(offset));
    uvec2 found = uvec2(0);
    for (uint member = 0; member < count; member++) {
        uint index = members[block * BLOCK_INSTANCES + member];
        ivec2 size = cover_of(Box(offset + instances[index].lower - slack, offset + instances[index].upper + slack)).size;
        uint bit = uint(size.x * size.y > 0) << member % 32;
        found |= member < 32 ? uvec2(bit, 0) : uvec2(0, bit);
    }
    uint listed = bitCount(found.x) + bitCount(found.y);
    for (uint at = listed > 0 ? offer_many(LAUNCH_FAR_INSTANCES, WORKGROUP, NONE, listed) : 0; found != uvec2(0); at++) {
        far_instances[at] = block * BLOCK_INSTANCES + take_lowest(found);
    }
}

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
        list_members(block, count);
    } else if (pixels > 0) {
        traced_cells[offer(LAUNCH_TRACED_CELLS, WORKGROUP, NONE)] = block;
    }
}
