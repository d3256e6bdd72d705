// The tests of one cluster of a group that a traversal reached.

#include "reads/page_table"
#include "reads/materials"
#include "cull/backface.glsl"
#include "cut/phase.glsl"
#include "cut/lod.glsl"
#include "common/page.glsl"

// Whether a cluster is in the cut, and does not give way to its children. It is tagged if it only stands in for them.
bool is_selected(inout uvec2 entry, VisibleInstance instance) {
    Words cluster = cluster_record(entry.y);
    bool is_leaf = u16_at(cluster, CLUSTER_CHILD_REF) == LEAF_CLUSTER;
    if (PHASE != PHASE_ROOTS && !is_leaf && is_too_coarse(self_lod(instance, cluster), cut.lod_scales[PHASE])) {
        entry.x |= TAG_CLAMPED;
        return (page_table[instance.mesh.first_page + child_page(entry.y)] & NO_SLOT) == NO_SLOT;
    }
    return true;
}

// The CULL_ bit of the frustum test that removes a cluster, or 0. These tests round alike in every kernel.
uint failed_frustum_test(VisibleInstance instance, Words cluster) {
    if (has(instance.flags, INSTANCE_HORIZON_CULLED)) {
        return CULLED_BY_HORIZON;
    }
    if (has(instance.flags, CULL_SPHERE) && sphere_clearance(instance, sphere_at(cluster, CLUSTER_SELF_SPHERE)) < 0) {
        return CULL_SPHERE;
    }
    return has(instance.flags, CULL_BOX) && box_clearance(instance, box_at(cluster, CLUSTER_AABB)) < 0 ? CULL_BOX : 0;
}

// The same for all the tests but occlusion.
uint failed_test(VisibleInstance instance, Words cluster) {
    uint failed = failed_frustum_test(instance, cluster);
    bool may_face_away = failed == 0 && has(instance.flags, CULL_BACKFACE)
        && !has(materials[instance.mesh.first_material + u16_at(cluster, CLUSTER_MATERIAL)].flags, MATERIAL_TWO_SIDED);
    return may_face_away && faces_away(instance, u32_at(cluster, CLUSTER_NORMAL_CONE), box_at(cluster, CLUSTER_AABB)) ? CULL_BACKFACE : failed;
}

// The reference of a group's first cluster, and how many it has.
uvec2 clusters_of(uint group) {
    Words record = group_record(group);
    return uvec2(reference_to(outer_of(group), u16_at(record, GROUP_FIRST_CLUSTER)), u16_at(record, GROUP_CLUSTER_COUNT));
}
