// Tests each cluster of the groups that the traversal reached. Every traversal ends here, so all select alike.

#include "writes/deferred_clusters"
#include "reads/groups"
#include "reads/page_table"
#include "cull/backface.glsl"
#include "cut/emit.glsl"
#include "cut/lod.glsl"

layout(local_size_x = WORKGROUP) in;

uint first_failed_test(Placed instance, Words cluster) {
    uint culls = culls_of(instance);
    Box box = box_at(cluster, CLUSTER_AABB);
    if (has(instance.flags, PLACED_SUNK)) {
        return CULLED_BY_HORIZON;
    }
    if (has(culls, CULL_SPHERE) && sphere_clearance(instance, sphere_at(cluster, CLUSTER_SELF_SPHERE)) < 0) {
        return CULL_SPHERE;
    }
    if (has(culls, CULL_BOX) && box_clearance(instance, box) < 0) {
        return CULL_BOX;
    }
    if (has(culls, CULL_BACKFACE) && !has(material_flags(instance, cluster), MATERIAL_TWO_SIDED) && faces_away(instance, u32_at(cluster, CLUSTER_NORMAL_CONE), box)) {
        return CULL_BACKFACE;
    }
    return has(culls, CULL_OCCLUSION) && is_hidden(instance.linear, instance.position, box, STAGE) ? CULL_OCCLUSION : 0;
}

void test_cluster(uvec2 entry, Placed instance) {
    Words cluster = cluster_record(entry.y);
    bool is_leaf = u16_at(cluster, CLUSTER_CHILD_REF) == LEAF_CLUSTER;
    if (STAGE != STAGE_ROOTS && !is_leaf && is_too_coarse(self_lod(instance, cluster), view.reach[STAGE])) {
        if ((page_table[instance.mesh.first_page + child_page(entry.y)] & NO_SLOT) != NO_SLOT) {
            return;
        }
        entry.x |= TAG_CLAMPED;
    }
    uint failed = first_failed_test(instance, cluster);
    if (failed == CULL_OCCLUSION && STAGE == STAGE_EARLY) {
        uint index = atomicAdd(state.deferred_cluster_count, 1);
        if (fits(index)) {
            deferred_clusters[index] = entry;
        }
    } else {
        emit(entry, instance, failed);
    }
}

void main() {
    uint index = INVOCATION_INDEX / LANES;
    if (index >= items_in(LAUNCH_GROUPS)) {
        return;
    }
    uvec2 item = groups[index];
    Placed instance = placed[item.x];
    Words group = group_record(item.y);
    uint first = reference_to(outer_of(item.y), u16_at(group, GROUP_FIRST_CLUSTER)), count = u16_at(group, GROUP_CLUSTER_COUNT);
    for (uint cluster = gl_LocalInvocationIndex % LANES; cluster < count; cluster += LANES) {
        test_cluster(uvec2(item.x, first + cluster), instance);
    }
    publish_tally();
}
