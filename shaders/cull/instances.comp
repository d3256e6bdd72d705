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
#include "cull/frustum.glsl"
#include "cull/occlusion.glsl"
#include "cull/rules.glsl"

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
    bool in_range = !has(own_culls, CULL_DISTANCE) || is_in_range(object, bounds, memory[index]);
    memory[index] = in_range ? WAS_IN_RANGE : 0;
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

    uint flags = culls;
    flags |= determinant(instance.linear * (1 / instance.scale)) < 0 ? PLACED_MIRRORED : 0;
    flags |= has(object.flags, OBJECT_NO_STREAMING) ? PLACED_NO_STREAMING : 0;
    flags |= has(own_culls, CULL_OCCLUSION) && is_hidden(mat3(1), vec3(0), bounds, STAGE_EARLY) ? PLACED_DEFERRED : 0;
    uint place = offer(LAUNCH_PLACED, WORKGROUP, NONE);
    memory[index] = WAS_IN_RANGE | place;
    placed[place] = Placed(instance.linear, difference(instance.position, view.eye), instance.scale, flags, preload,
                           mesh, index, instance.object, bounds.lower, bounds.upper);
}
