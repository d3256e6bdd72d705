// Culls the instances of each block that passed, and places the rest in view space.

#include "common/launch.glsl"
#include "writes/placed"
#include "writes/memory"
#include "writes/far_instances"
#include "reads/sunk"
#include "reads/live_blocks"
#include "reads/blocks"
#include "reads/members"
#include "reads/instances"
#include "reads/objects"
#include "reads/meshes"
#include "reads/page_table"
#include "cull/frustum.glsl"
#include "cull/occlusion.glsl"
#include "far/rule.glsl"

layout(local_size_x = BLOCK_INSTANCES) in;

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

    uint culls = cluster_culls(object), own_culls = instance_culls(object);
    Box bounds = bounds_in_view(blocks[block].origin, instance.lower, instance.upper);
    uint remembered = memory[index];
    bool in_range = !has(own_culls, CULL_DISTANCE) || is_in_range(object, bounds, remembered);
    bool takes_stand_in = is_far(instance, bounds, remembered);
    memory[index] = (in_range ? WAS_IN_RANGE : 0) | (takes_stand_in ? WAS_FAR : 0);
    if (!in_range) {
        atomicAdd(state.instances_distant, 1);
        return;
    }
    own_culls = has(view.flags, VIEW_KEEPS_CULLED) ? 0 : own_culls;
    float preload = preload_of(object);
    if (bounds_are_outside(bounds, own_culls, preload)) {
        atomicAdd(state.instances_outside, 1);
        return;
    }

    bool is_sunk = has(view.flags, VIEW_HAS_HORIZON) && has(sunk[index / 32], 1u << index % 32);
    if (is_sunk && !has(view.flags, VIEW_KEEPS_CULLED)) {
        return;
    }
    if (takes_stand_in) {
        atomicAdd(state.instances_far, 1);
        far_instances[offer(LAUNCH_FAR_INSTANCES, WORKGROUP, NONE)] = block * BLOCK_INSTANCES + gl_LocalInvocationIndex;
        return;
    }

    uint flags = culls | placed_flags(instance) | (is_sunk ? PLACED_SUNK : 0);
    flags |= has(object.flags, OBJECT_NO_STREAMING) ? PLACED_NO_STREAMING : 0;
    flags |= has(own_culls, CULL_OCCLUSION) && is_hidden(mat3(1), vec3(0), bounds, STAGE_EARLY) ? PLACED_DEFERRED : 0;
    uint place = offer(LAUNCH_PLACED, WORKGROUP, NONE);
    memory[index] = WAS_IN_RANGE | place;
    placed[place] = Placed(instance.linear, origin_in_view(instance, view.eye), instance.scale, flags, preload,
                           mesh, index, instance.object, bounds.lower, bounds.upper);
}
