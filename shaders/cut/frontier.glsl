// The `frontier` traversal. The frontier is every group at which the cut stopped, whether by selecting a cluster or by
// culling one, so each path from the root to a leaf meets it. That is why starting from it misses nothing.

#include "atomics/frontier"

// Keeps the claims of groups kept for the next frame apart from those of groups queued in this one.
const uint KEPT = 1u << 31;

void keep_for_next_frame(uvec2 item) {
    if (claim(uvec2(item.x | KEPT, item.y))) {
        uint index;
        APPEND(index, frontier[0].x, )
        if (fits(index + 1)) {
            frontier[index + 1] = uvec2(visible_instances[item.x].instance, item.y);
        }
    }
}

void ascend(uint place, Words page, Words group, uint lane) {
    uint first = u32_at(page, HEADER_PARENTS_OFFSET) + u16_at(group, GROUP_FIRST_PARENT) * PARENT_BYTES;
    uint count = u16_at(group, GROUP_PARENT_COUNT);
    for (uint parent = lane; parent < count; parent += LANES) {
        uint at = first + parent * PARENT_BYTES;
        visit(uvec2(place, reference_to(u32_at(page, at + PARENT_PAGE), u16_at(page, at + PARENT_GROUP))));
    }
}

void expand(uvec2 item, uint lane) {
    VisibleInstance instance = visible_instances[item.x];
    uint page = outer_of(item.y), slot = slot_of(instance, page), reference = reference_to(slot, index_of(item.y));
    Words group = group_record(reference);
    Words cluster = cluster_record(reference_to(slot, u16_at(group, GROUP_FIRST_CLUSTER)));
    Lod lod = lod_at(instance, cluster, CLUSTER_PARENT_SPHERE, CLUSTER_PARENT_ERROR, CLUSTER_PARENT_DISTANCE);
    note_visit(instance, page);

    // This comes before any frustum test: a parent can reach into view when none of its children does.
    if (!is_too_coarse(lod, cut.lod_scales[PHASE])) {
        ascend(item.x, page_in(slot), group, lane);
        return;
    }
    // For the same reason the page must stay while its parents' sphere is in view, or they would come back clamped.
    uint culls = has(cut.flags, VIEW_KEEPS_CULLED) ? 0 : instance.flags;
    if (!has(culls, CULL_SPHERE | CULL_BOX) || sphere_clearance(instance, sphere_at(cluster, CLUSTER_PARENT_SPHERE)) >= 0) {
        want(instance, page, lod, IN_VIEW);
    }
    bool stops = true;
    if (has(culls, CULL_BOX) && instance.preload == 0 && box_clearance(instance, box_at(group, GROUP_BOUNDS)) < 0) {
        count_culled(lane == 0 ? CULL_BOX : 0);
    } else {
        stops = descend_from_group(item.x, reference, lane);
    }
    if (stops) {
        keep_for_next_frame(item);
    }
}
