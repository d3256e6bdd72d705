// Tests each far cell against the HZB, and chooses the cheaper way to draw it: a ray for each of its pixels, or an
// impostor for each of its members. Either way it costs no more than a few tests for each pixel that it spans.

#include "common/indirect.glsl"
#include "writes/cull_counts"
#include "atomics/far_args"
#include "reads/cut_counts"
#include "writes/traced_pixels"
#include "writes/far_instances"
#include "reads/far_cells"
#include "reads/members"
#include "reads/instances"
#include "cull/occlusion.glsl"
#include "far/cover.glsl"

layout(local_size_x = WORKGROUP) in;

// Lists the members that have a pixel's centre in their cover. Far enough off, most have none.
void list_members(uint block, uint count) {
    vec3 offset = difference(blocks[block].origin, cut.eye);
    float slack = rounding_near(abs(offset));
    uvec2 found = uvec2(0);
    for (uint member = 0; member < count; member++) {
        uint index = members[block * BLOCK_INSTANCES + member];
        ivec2 size = cover_of(Box(offset + instances[index].lower - slack, offset + instances[index].upper + slack)).size;
        uint bit = uint(size.x * size.y > 0) << member % 32;
        found |= member < 32 ? uvec2(bit, 0) : uvec2(0, bit);
    }
    uint listed = bitCount(found.x) + bitCount(found.y), total = subgroupAdd(listed), first = 0;
    if (total > 0 && subgroupElect()) {
        first = atomicAdd(cull_counts.far_instance_count, total);
        GROW(far_args[ARGS_FAR_INSTANCES], first + total, WORKGROUP)
    }
    for (uint at = subgroupBroadcastFirst(first) + subgroupExclusiveAdd(listed); found != uvec2(0); at++) {
        far_instances[at] = block * BLOCK_INSTANCES + take_lowest(found);
    }
}

void main() {
    if (INVOCATION_INDEX >= cull_counts.far_cell_count) {
        return;
    }
    uint block = far_cells[INVOCATION_INDEX], count = blocks[block].count;
    Box bounds = bounds_of_block(block);
    Cover cover = cover_of(bounds);
    uint pixels = cover.size.x * cover.size.y;
    bool has_hzb = has(cut.flags, CULL_OCCLUSION) && cut_counts.failed == 0;
    if (pixels > 0 && has_hzb && is_hidden(mat3(1), vec3(0), bounds, PHASE_LATE)) {
        COUNT(cull_counts.far_occluded, count)
        return;
    }
    COUNT(cull_counts.instances_far, count)
    if (pixels * RAY_COST >= count) {
        list_members(block, count);
    } else if (pixels > 0) {
        COUNT(cull_counts.traced_cell_count, 1u)
        for (uint pixel = 0, at; pixel < pixels; pixel++) {
            APPEND(at, cull_counts.traced_pixel_count, GROW(far_args[ARGS_TRACED_PIXELS], length, WORKGROUP))
            traced_pixels[at] = block * MOST_TRACED_PIXELS + pixel;
        }
    }
}
