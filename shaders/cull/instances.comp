// Culls the instances of each block that passed, and places the rest in view space.

#include "common/launch.glsl"
#include "writes/placed"
#include "writes/memory"
#include "reads/live_blocks"
#include "reads/blocks"
#include "reads/members"
#include "reads/instances"
#include "reads/objects"
#include "reads/meshes"
#include "reads/page_table"
#include "reads/vetoed"
#include "cull/frustum.glsl"
#include "cull/occlusion.glsl"

layout(local_size_x = BLOCK_INSTANCES) in;

const uint WAS_IN_RANGE = 1u << 31;

bool is_masked(Object object, uint index) {
    bool is_vetoed = has(view.flags, VIEW_HAS_VETOES) && has(vetoed[index / 32], 1u << index % 32);
    bool is_exempt = has(object.flags, OBJECT_ALWAYS_VISIBLE);
    return has(object.flags, OBJECT_HIDDEN) || (!is_exempt && (is_vetoed || !has(object.category, view.mask)));
}

bool is_in_range(Object object, Box bounds, uint remembered) {
    float range = length(max(max(bounds.lower, -bounds.upper), 0));
    float leeway = has(remembered, WAS_IN_RANGE) ? view.hysteresis : 0;
    return range >= object.min_distance * (1 - leeway) && range / (1 + leeway) <= object.max_distance;
}

void main() {
    if (WORKGROUP_INDEX >= state.launches[LAUNCH_BLOCKS].count) {
        return;
    }
    uint block = live_blocks[WORKGROUP_INDEX];
    if (gl_LocalInvocationIndex >= blocks[block].count) {
        return;
    }
    uint index = members[block * BLOCK_INSTANCES + gl_LocalInvocationIndex];
    Instance instance = instances[index];
    Object object = objects[instance.object];
    // A mesh whose root page would not load has nothing to draw, and no page that a traversal could start in.
    Mesh mesh = meshes[instance.mesh];
    bool has_root = (page_table[mesh.first_page + (mesh.root_group >> IN_PAGE_BITS)] & NO_SLOT) != NO_SLOT;
    if (!has_root || is_masked(object, instance.object)) {
        atomicAdd(state.instances_masked, 1);
        return;
    }

    uint culls = has(object.flags, OBJECT_NO_CULLING) ? 0 : view.flags & CULL_ALL;
    uint own_culls = has(object.flags, OBJECT_ALWAYS_VISIBLE) ? 0 : culls;
    Box bounds = bounds_in_view(blocks[block].origin, instance.lower, instance.upper);
    bool in_range = !has(own_culls, CULL_DISTANCE) || is_in_range(object, bounds, memory[index]);
    memory[index] = in_range ? WAS_IN_RANGE : 0;
    if (!in_range) {
        atomicAdd(state.instances_distant, 1);
        return;
    }
    own_culls = has(view.flags, VIEW_KEEPS_CULLED) ? 0 : own_culls;
    float preload = object.preload < 0 ? view.preload : object.preload;
    if (bounds_are_outside(bounds, own_culls, preload)) {
        atomicAdd(state.instances_outside, 1);
        return;
    }

    uint flags = culls;
    flags |= determinant(instance.linear * (1 / instance.scale)) < 0 ? PLACED_MIRRORED : 0;
    flags |= has(object.flags, OBJECT_NO_STREAMING) ? PLACED_NO_STREAMING : 0;
    flags |= has(own_culls, CULL_OCCLUSION) && is_hidden(mat3(1), vec3(0), bounds, STAGE_EARLY) ? PLACED_DEFERRED : 0;
    uint place = offer(LAUNCH_PLACED, WORKGROUP, NONE);
    memory[index] = WAS_IN_RANGE | place;
    placed[place] = Placed(instance.linear, difference(instance.position, view.eye), instance.scale, flags, preload,
                           mesh, index, instance.object, bounds.lower, bounds.upper);
}
