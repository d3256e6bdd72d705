// Culls the instances of each block that passed, and lists the rest in view space.

#include "shared/several_views"
#include "writes/cull_counts"
#include "writes/history"
#include "atomics/cut_args"
#include "atomics/visible_instances"
#include "atomics/far_args?"
#include "atomics/far_instances?"
#include "reads/horizon_culled?"
#include "reads/live_blocks"
#include "reads/blocks"
#include "reads/members"
#include "reads/instances"
#include "reads/objects"
#include "reads/meshes"
#include "reads/solids?"
#include "reads/page_table"
#include "common/indirect.glsl"
#include "cull/frustum.glsl"
#include "cull/occlusion.glsl"
#include "far/rule.glsl"

layout(local_size_x = BLOCK_INSTANCES) in;

void grow_over_instances(uint count) {
    GROW(cut_args[ARGS_SEED + PHASE_EARLY], count, WORKGROUP)
    GROW(cut_args[ARGS_SEED + PHASE_LATE], count, WORKGROUP)
    GROW(cut_args[ARGS_RESCUE], count, 1)
}

// Whether a section may leave a cap in an instance.
bool is_capped(uint mesh, Box bounds) {
    bool is_cut = false, is_kept = view.has_caps != 0;
    for (uint i = 0; is_kept && i < view.section_count; i++) {
        is_cut = is_cut || bounds_height(bounds, CULL_BOX, -view.sections[i]) > 0;
        is_kept = bounds_height(bounds, CULL_BOX, view.sections[i]) > 0;
    }
    return is_cut && is_kept && solids[mesh] != 0;
}

void main() {
    if (WORKGROUP_INDEX >= cull_counts.block_count) {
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
        COUNT(cull_counts.instances_masked, 1u)
        return;
    }

    uint culls = cluster_culls(object), own_culls = instance_culls(object);
    Box bounds = bounds_in_view(blocks[block].origin, instance.lower, instance.upper);
    uint remembered = history[index];
    bool in_range = !has(own_culls, CULL_DISTANCE) || is_in_range(object, bounds, remembered);
    bool takes_impostor = is_far(instance, bounds, remembered);
    history[index] = (in_range ? WAS_IN_RANGE : 0) | (takes_impostor ? WAS_FAR : 0);
    if (!in_range) {
        COUNT(cull_counts.instances_distant, 1u)
        return;
    }
    own_culls = has(cut.flags, VIEW_KEEPS_CULLED) ? 0 : own_culls;
    float preload = preload_of(object);
    if (bounds_are_outside(bounds, own_culls, preload)) {
        COUNT(cull_counts.instances_outside, 1u)
        return;
    }

    bool is_below_horizon = has(cut.flags, VIEW_HAS_HORIZON) && has(horizon_culled[index / 32], 1u << index % 32);
    if (is_below_horizon && !has(cut.flags, VIEW_KEEPS_CULLED)) {
        return;
    }
    uint place;
    if (takes_impostor) {
        COUNT(cull_counts.instances_far, 1u)
        APPEND(place, cull_counts.far_instance_count, GROW(far_args[ARGS_FAR_INSTANCES], length, WORKGROUP))
        far_instances[place] = block * BLOCK_INSTANCES + gl_LocalInvocationIndex;
        return;
    }

    if (is_capped(instance.mesh, bounds)) {
        culls = culls & ~(CULL_BACKFACE | CULL_OCCLUSION) | INSTANCE_CAPPED;
        own_culls &= ~CULL_OCCLUSION;
    }
    uint flags = culls | (is_below_horizon ? INSTANCE_HORIZON_CULLED : 0);
    flags |= has(object.flags, OBJECT_NO_STREAMING) ? INSTANCE_NO_STREAMING : 0;
    flags |= has(own_culls, CULL_OCCLUSION) && is_hidden(mat3(1), vec3(0), bounds, PHASE_EARLY) ? INSTANCE_DEFERRED : 0;
    APPEND(place, cull_counts.instance_count, grow_over_instances(length))
    history[index] = WAS_IN_RANGE | place;
    // Read again, which takes fewer registers than keeping them through the occlusion test.
    instance = instances[index];
    mesh = meshes[instance.mesh];
    mesh.first_material = first_material_of(objects[instance.object], mesh);
    flags |= instance_flags(instance);
    visible_instances[place] = VisibleInstance(instance.linear, origin_in_view(instance, cut.eye), instance.scale, flags, preload,
                                               mesh, index, instance.object, instance.colour, instance.parts, bounds.lower, bounds.upper);
}
